"""Buffers and accesses. Every memref in scope is initialised, and each dynamic size is at least two."""

import itertools
from collections.abc import Generator
from contextlib import contextmanager

from ...oracle.execution.literals import scalar_text
from ...oracle.ir import Op, Value
from ...oracle.ir.types import Extent, MemRefType, float_width, is_memref, memref_type
from ..core.registry import builder
from ..kinds.buffer import allocate
from ..kinds.context import Context

LEAST_DYNAMIC_SIZE = 2
_ARGUMENT_SHAPES = ((4,), (8,), (None,), (2, 4), (4, 4), (), (None, 2))


def type_of(memref: Value) -> MemRefType:
    type = memref_type(memref.type)
    assert type
    return type


def extents(memref: Value) -> list[int]:
    """Per dimension, how many elements are sure to be there."""
    return [LEAST_DYNAMIC_SIZE if size is None else size for size in type_of(memref).shape]


def some_memref(ctx: Context) -> Value | None:
    """One in scope, or else a new one where that is allowed."""
    memrefs = [value for values in ctx.by_type.values() for value in values if is_memref(value.type)]
    if memrefs:
        return memrefs[-1 - ctx.choices.below(len(memrefs))]
    return new_buffer(ctx) if ctx.may_write else None


def argument_types(ctx: Context) -> list[str]:
    """Up to two memrefs for a function to take."""
    types: list[str] = []
    for _ in range(2):
        if ctx.option("memref-arguments", 0.3 if ctx.depth else 0.7):
            types.append(str(MemRefType(ctx.choices.pick(_ARGUMENT_SHAPES), ctx.scalar_type())))
    return types


def may_be_returned(ctx: Context) -> bool:
    """A stack buffer must not leave its function, and any memref might be one."""
    return "stack-buffers" not in ctx.unit.enabled and ctx.option("returned-buffers", 0.5)


@contextmanager
def hidden(ctx: Context) -> Generator[None]:
    """Keep builders from the memrefs that are in scope."""
    saved = {type: ctx.by_type.pop(type) for type in list(ctx.by_type) if is_memref(type)}
    yield
    for type, values in saved.items():
        ctx.by_type[type] = values + ctx.by_type.get(type, [])


def index_below(ctx: Context, limit: int) -> Value:
    if limit > 1 and ctx.option("dynamic-indices", 0.4):
        return ctx.arith("remui", ctx.variable("index"), ctx.constant(limit, "index"))
    return ctx.constant(ctx.choices.below(min(limit, 2) if ctx.choices.chance(0.6) else limit), "index")


def indices(ctx: Context, memref: Value) -> list[Value]:
    return [index_below(ctx, extent) for extent in extents(memref)]


def load_from(ctx: Context, memref: Value) -> Op:
    return ctx.emit("memref.load", (memref, *indices(ctx, memref)), (type_of(memref).element,))


def new_buffer(
    ctx: Context, shape: tuple[Extent, ...] | None = None, element: str = "", name: str = "memref.alloca"
) -> Value:
    if shape is None:
        shape = ctx.choices.pick(((), (), (1,), (2,), (2,), (None,), (4,), (2, 2), (1, 2)))
    type = MemRefType(shape, element or ctx.scalar_type())
    sizes = [ctx.constant(LEAST_DYNAMIC_SIZE, "index") for size in shape if size is None]
    return fill(ctx, allocate(ctx, name, type, sizes))


def fill(ctx: Context, memref: Value) -> Value:
    numbers = [ctx.constant(i, "index") for i in range(max(extents(memref), default=0))]
    for position in itertools.product(*map(range, extents(memref))):
        ctx.emit("memref.store", (ctx.value(type_of(memref).element), memref, *(numbers[i] for i in position)))
    return memref


@builder("alloca", writes=True)
def alloca(ctx: Context) -> None:
    memref = new_buffer(ctx)
    if ctx.choices.chance(0.25):  # allocations look like twins, and are not
        load_from(ctx, new_buffer(ctx, type_of(memref).shape, type_of(memref).element))
    ctx.statements(ctx.choices.below(3))
    load_from(ctx, memref)


@builder("alloc", writes=True)
def alloc(ctx: Context) -> None:
    """A heap buffer, some statements, and its free. No memref made between outlives that."""
    mark = len(ctx.scope)
    memref = new_buffer(ctx, name="memref.alloc")
    ctx.statements(ctx.choices.below(3))
    if not ctx.choices.chance(0.15):
        load_from(ctx, memref)
    ctx.emit("memref.dealloc", (memref,))
    ctx.offer([value for value in ctx.withdraw(mark) if not is_memref(value.type)])


@builder("load")
def load(ctx: Context) -> None:
    if memref := some_memref(ctx):
        load_from(ctx, memref)


@builder("store", writes=True)
def store(ctx: Context) -> None:
    if memref := some_memref(ctx):
        value = ctx.value(type_of(memref).element)
        ctx.emit("memref.store", (value, memref, *indices(ctx, memref)))


@builder("reload", writes=True)
def reload(ctx: Context) -> None:
    """The same load twice, with something between that may or may not write."""
    if memref := some_memref(ctx):
        first = load_from(ctx, memref)
        if ctx.choices.chance(0.3):
            ctx.emit("memref.store", (ctx.any_constant(first.result.type), *first.operands))
        else:
            ctx.statements(ctx.choices.below(3))
        ctx.emit("memref.load", first.operands, (first.result.type,))


@builder("copy", writes=True)
def copy(ctx: Context) -> None:
    source = some_memref(ctx)
    if source and None not in (type := type_of(source)).shape:
        target = allocate(ctx, "memref.alloca", MemRefType(type.shape, type.element))
        ctx.emit("memref.copy", (source, target))
        if ctx.choices.chance(0.4):
            ctx.statements(1)
            ctx.emit("memref.copy", (target, ctx.choices.pick((source, target))))
        load_from(ctx, target)


@builder("global")
def global_(ctx: Context) -> None:
    element, name = ctx.scalar_type(), ctx.unit.fresh_name("global")
    first = ctx.choices.between(-3, 2)
    numbers = [float(n) if float_width(element) else n for n in (first, first + ctx.choices.below(2))]
    items = list(dict.fromkeys(scalar_text(number, element).partition(" :")[0] for number in numbers))
    listed = items[0] if len(items) == 1 else f"[{', '.join(items)}]"
    constant = ctx.choices.chance(0.4)
    props = {"constant": ""} if constant else {}
    props |= {"initial_value": f"dense<{listed}> : tensor<2x{element}>", "sym_name": f'"{name}"'}
    props |= {"sym_visibility": '"private"'} if ctx.choices.chance(0.5) else {}
    ctx.unit.symbols.append(Op("memref.global", props={**props, "type": f"memref<2x{element}>"}))
    mark = len(ctx.scope)
    memref = ctx.emit("memref.get_global", (), (f"memref<2x{element}>",), {"name": f"@{name}"}).result
    if constant:  # nothing may store to it
        ctx.withdraw(mark)
    load_from(ctx, memref)
