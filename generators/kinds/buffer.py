"""Heap buffers that flow through control flow and are never freed: the input of the buffer passes.

All of a program's buffers have one type, so that any can take another's place. Only the first element is used.
"""

from collections.abc import Sequence
from functools import lru_cache

from ...oracle.execution.reference import COVERING
from ...oracle.ir import Value, attributes
from ...oracle.ir.types import MemRefType, int_width, is_memref
from ..core.kind import Kind, Tuning
from ..core.registry import kind
from ..core.unit import Unit
from .context import Context


@kind("buffer")
class Buffers(Kind):
    # What goes wrong with a buffer depends on the path that it takes.
    tuning = Tuning(
        effort=COVERING,
        reused_conditions=0.8,
        join_arguments=(1, 0, 1, 2),
        other_arguments=(1, 0, 1, 2),
        plain_memrefs=False,
    )

    def __init__(self, unit: Unit) -> None:
        dynamic = "dynamic-sizes" in unit.enabled
        if dynamic:
            unit.used.add("dynamic-sizes")
        unit.buffer_type = MemRefType((None if dynamic else 2,), unit.int_types[0])
        self.type = type_text(unit.buffer_type)

    def owns(self, type: str) -> bool:
        return is_memref(type)

    def make(self, ctx: Context, type: str) -> Value:
        if not ctx.by_type.get(type) or ctx.choices.chance(0.35):
            return fresh(ctx)
        return ctx.existing(type) or ctx.by_type[type][0]

    def observe(self, ctx: Context, value: Value) -> list[Value]:
        return ctx.emit("memref.load", (value, _first(ctx)), (buffer_type(ctx).element,)).results

    def carried_type(self, ctx: Context) -> str | None:
        return self.type if ctx.choices.chance(0.8) else None

    def argument_types(self, ctx: Context, types: list[str]) -> list[str]:
        """In place of the scalars so far, one number and two conditions: a few inputs then take every path."""
        types = [ctx.unit.int_types[0], "i1", "i1"]
        return [*types, self.type] if ctx.option("memref-arguments", 1) else types

    def result_types(self, ctx: Context, types: list[str], buffers: bool) -> list[str]:
        return [*types, self.type] if buffers and ctx.choices.chance(0.7) else types

    def before_exit(self, ctx: Context, mark: int) -> None:
        """Some buffers stay unused, which a pass must handle too."""
        for value in ctx.scope[mark:]:
            if is_memref(value.type) and not value.users and ctx.choices.chance(0.6):
                self.observe(ctx, value)


def buffer_type(ctx: Context) -> MemRefType:
    assert ctx.unit.buffer_type
    return ctx.unit.buffer_type


@lru_cache(maxsize=1024)
def type_text(type: MemRefType) -> str:
    """Cached, since nearly every statement on a buffer needs it."""
    return str(type)


def allocate(ctx: Context, name: str, type: MemRefType, sizes: Sequence[Value] = ()) -> Value:
    return ctx.emit(name, sizes, (type_text(type),), attributes.segment_sizes(sizes, ())).result


def size(ctx: Context) -> Value:
    """One from further up, which lets the allocation move that far, or one made here, which pins it."""
    known = [value for value in ctx.by_type.get("index", ()) if value in ctx.sizes]
    if known and ctx.choices.chance(0.6):
        return ctx.choices.pick(known)
    bit = ctx.arith("andi", ctx.variable("index"), ctx.constant(1, "index"))
    ctx.sizes.add(made := ctx.arith("addi", bit, ctx.constant(2, "index")))
    return made


def dynamic_sizes(ctx: Context) -> list[Value]:
    return [size(ctx) for extent in buffer_type(ctx).shape if extent is None]


def fresh(ctx: Context) -> Value:
    type, sizes = buffer_type(ctx), dynamic_sizes(ctx)
    if not sizes and ctx.option("byte-views", 0.3):
        return initialised(ctx, _view_of_bytes(ctx, type))
    on_stack = not ctx.depth and ctx.option("stack-buffers", 0.3)
    return initialised(ctx, allocate(ctx, "memref.alloca" if on_stack else "memref.alloc", type, sizes))


def _view_of_bytes(ctx: Context, type: MemRefType) -> Value:
    element_size = (int_width(type.element) + 7) // 8
    mark = len(ctx.scope)
    raw = allocate(ctx, "memref.alloc", MemRefType((4 * element_size,), "i8"))
    ctx.withdraw(mark)
    shift = ctx.constant(element_size * ctx.choices.below(3), "index")
    return ctx.emit("memref.view", (raw, shift), (str(type),)).result


def initialised(ctx: Context, buffer: Value) -> Value:
    """With a number that no other buffer holds."""
    write(ctx, buffer, ctx.constant(ctx.unit.fresh_number(), buffer_type(ctx).element))
    return buffer


def write(ctx: Context, buffer: Value, value: Value) -> None:
    ctx.emit("memref.store", (value, buffer, _first(ctx)))


def _first(ctx: Context) -> Value:
    return ctx.constant(0, "index")
