"""Statements on the buffers of `kinds/buffer.py`.

A buffer is written once, at its allocation, unless the program has the builder `rewrite`.
"""

from ...oracle.dialects.func import function_op
from ...oracle.ir import Block, Region, Value, attributes
from ...oracle.ir.types import MemRefType
from ..core.registry import builder
from ..kinds.buffer import allocate, buffer_type, dynamic_sizes, fresh, initialised, size, type_text, write
from ..kinds.context import Context
from .memory import type_of


@builder("scratch")
def scratch(ctx: Context) -> None:
    """A stack buffer that flows nowhere. In a region, any other might outlive its scope."""
    sizes = dynamic_sizes(ctx)
    mark = len(ctx.scope)
    value = ctx.read(initialised(ctx, allocate(ctx, "memref.alloca", buffer_type(ctx), sizes)))
    ctx.withdraw(mark)
    ctx.offer([value])


def some_buffer(ctx: Context) -> Value:
    existing = ctx.existing(type_text(buffer_type(ctx)))
    return existing if existing and ctx.choices.chance(0.65) else fresh(ctx)


builder("allocate")(fresh)
builder("size")(size)


@builder("read")
def read(ctx: Context) -> None:
    ctx.read(some_buffer(ctx))


@builder("rewrite", writes=True)
def rewrite(ctx: Context) -> None:
    buffer = some_buffer(ctx)
    write(ctx, buffer, ctx.value(type_of(buffer).element))


@builder("buffer-select")
def select(ctx: Context) -> None:
    operands = ctx.condition(), some_buffer(ctx), some_buffer(ctx)
    ctx.emit("arith.select", operands, (operands[1].type,))


@builder("buffer-view")
def view(ctx: Context) -> None:
    """Through another type and back."""
    buffer = some_buffer(ctx)
    type, mark = type_of(buffer), len(ctx.scope)
    if type.shape == (2,) and ctx.choices.chance(0.5):
        props = attributes.segment_sizes([buffer], (), (), ())
        props |= {f"static_{name}": f"array<i64: {n}>" for name, n in (("offsets", 0), ("sizes", 2), ("strides", 1))}
        other = ctx.emit("memref.subview", (buffer,), (str(type._replace(strides=(1,))),), props).result
    else:
        other = ctx.emit("memref.cast", (buffer,), (str(MemRefType((None,), type.element, (None,), None)),)).result
    ctx.withdraw(mark)
    ctx.emit("memref.cast", (other,), (buffer.type,))


@builder("buffer-call", nests=True)
def call(ctx: Context) -> None:
    """A callee that reads its buffer, and may return that one or another."""
    unit, buffer = ctx.unit, some_buffer(ctx)
    inner = Context(unit, Block([buffer.type, "i1"]), ctx.depth + 2)
    entry, name = inner.block, unit.fresh_name("callee")
    results = [inner.read(entry.args[0])]
    if not {"rewrite", "stack-buffers"} & unit.enabled and ctx.option("returned-buffers", 0.6):
        inner.statements(1)
        results.append(some_buffer(inner))
    inner.emit("func.return", results)
    types = [result.type for result in results]
    unit.symbols.append(function_op(name, [buffer.type, "i1"], types, Region(entry), public=False))
    ctx.emit("func.call", (buffer, ctx.condition()), types, {"callee": f"@{name}"})
