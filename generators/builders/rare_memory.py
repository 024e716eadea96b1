"""The rarer ops of memref."""

import math

from ...oracle.dialects.combiners import COMBINERS
from ...oracle.ir import Block, Region, Value, attributes
from ...oracle.ir.types import MemRefType, float_width, int_width
from ..core.registry import builder
from ..kinds.buffer import allocate
from ..kinds.context import Context
from .memory import extents, fill, index_below, indices, load_from, new_buffer, some_memref, type_of

_SINCE = {"xori": 22}


@builder("atomic", writes=True)
def atomic(ctx: Context) -> None:
    memref = some_memref(ctx)
    if not memref or (element := type_of(memref).element) == "index":
        return
    is_float, place, value = bool(float_width(element)), indices(ctx, memref), ctx.value(element)
    if ctx.unit.release and ctx.choices.chance(0.7):
        kinds = [each for each in COMBINERS if not each.op or each.name.endswith("f") == is_float]
        kind = ctx.choices.pick([each for each in kinds if _SINCE.get(each.name, 0) <= ctx.unit.release])
        ctx.emit("memref.atomic_rmw", (value, memref, *place), (element,), {"kind": f"{kind.attribute} : i64"})
    else:
        body = Block([element])
        with ctx.inside(body):
            ctx.emit("memref.atomic_yield", (ctx.arith("subf" if is_float else "subi", body.args[0], value),))
        ctx.emit("memref.generic_atomic_rmw", (memref, *place), (element,), regions=[Region(body)])
    ctx.emit("memref.load", (memref, *place), (element,))


@builder("realloc", writes=True)
def realloc(ctx: Context) -> None:
    """To more or to fewer elements."""
    mark = len(ctx.scope)
    memref = new_buffer(ctx, ctx.choices.pick(((2,), (4,), (None,))), name="memref.alloc")
    element = type_of(memref).element
    for _ in range(ctx.choices.between(1, 2)):
        size = ctx.choices.pick((None, None, 2, 3, 6))
        if size and size < (old := type_of(memref).shape[0] or 0) and not ctx.option("static-shrinks", 1):
            size = old + size
        dynamic = [] if size else [ctx.arith("addi", index_below(ctx, 5), ctx.constant(2, "index"))]
        memref = ctx.emit("memref.realloc", (memref, *dynamic), (str(MemRefType((size,), element)),)).result
    results = [
        ctx.emit("memref.load", (memref, index_below(ctx, 2)), (element,)).result,
        ctx.emit("memref.dim", (memref, ctx.constant(0, "index")), ("index",)).result,
    ]
    ctx.emit("memref.dealloc", (memref,))
    ctx.withdraw(mark)
    ctx.offer(results)


@builder("reshape", writes=True)
def reshape(ctx: Context) -> None:
    """By a shape that lies in memory."""
    source = new_buffer(ctx, ctx.choices.pick(((4,), (2, 2), (2, 3))))
    count, size_type = math.prod(extents(source)), ctx.choices.pick(("index", "index", "i32", "i64", "i8"))
    sizes = ctx.choices.pick(((count,), (2, count // 2), (count // 2, 2), (1, count // 2, 2)))
    mark = len(ctx.scope)
    shape = allocate(ctx, "memref.alloca", MemRefType((len(sizes),), size_type))
    ctx.withdraw(mark)
    for axis, size in enumerate(sizes):
        ctx.emit("memref.store", (ctx.constant(size, size_type), shape, ctx.constant(axis, "index")))
    static = tuple(None if size > 1 and ctx.choices.chance(0.5) else size for size in sizes)
    load_from(
        ctx, ctx.emit("memref.reshape", (source, shape), (str(MemRefType(static, type_of(source).element)),)).result
    )


@builder("dynamic-expansion", writes=True)
def dynamic_expansion(ctx: Context) -> None:
    """Into two sizes of which neither follows from the source's."""
    source, is_wide = new_buffer(ctx, (6,)), ctx.condition()
    mark, element = len(ctx.scope), type_of(source).element
    flat = ctx.emit("memref.cast", (source,), (str(MemRefType((None,), element)),)).result
    two, three = ctx.constant(2, "index"), ctx.constant(3, "index")
    sizes = [ctx.emit("arith.select", (is_wide, *pair), ("index",)).result for pair in ((two, three), (three, two))]
    props = {"reassociation": "[[0, 1]]", "static_output_shape": attributes.array_text([attributes.DYNAMIC] * 2, "i64")}
    grid = ctx.emit("memref.expand_shape", (flat, *sizes), (str(MemRefType((None, None), element)),), props).result
    place = index_below(ctx, 2), index_below(ctx, 2)
    ctx.withdraw(mark)
    ctx.emit("memref.load", (grid, *place), (element,))


@builder("byte-view", writes=True)
def byte_view(ctx: Context) -> None:
    element = ctx.scalar_type()
    if (float_width(element) or int_width(element)) % 8:
        return
    mark, shape = len(ctx.scope), ctx.choices.pick(((2,), (None,), (2, 2), (None, 2), (2, None)))
    raw = allocate(ctx, "memref.alloca", MemRefType((64,), "i8"))
    ctx.withdraw(mark)
    shift = ctx.arith("muli", index_below(ctx, 3), ctx.constant(8, "index"))
    sizes = [ctx.constant(2, "index") for size in shape if size is None]
    view = ctx.emit("memref.view", (raw, shift, *sizes), (str(MemRefType(shape, element)),)).result
    fill(ctx, view)
    load_from(ctx, view)


@builder("dynamic-view")
def dynamic_view(ctx: Context) -> None:
    """A subview whose sizes and strides are operands, and which may run backwards."""
    source = some_memref(ctx)
    if not source or min(sizes := extents(source), default=0) < 2:
        return
    groups: list[list[Value]] = [[], [], []]
    for extent in sizes:
        step = ctx.choices.pick((1, -1, extent - 1, 1 - extent))
        count = ctx.choices.between(2, (extent - 1) // abs(step) + 1)
        for group, number in zip(groups, (0 if step > 0 else extent - 1, count, step), strict=True):
            group.append(ctx.constant(number, "index"))
    dynamic, unknown = attributes.array_text([attributes.DYNAMIC] * len(sizes), "i64"), (None,) * len(sizes)
    props = attributes.segment_sizes([source], *groups)
    props |= dict.fromkeys(("static_offsets", "static_sizes", "static_strides"), dynamic)
    type = MemRefType(unknown, type_of(source).element, unknown, None)
    load_from(ctx, ctx.emit("memref.subview", (source, *groups[0], *groups[1], *groups[2]), (str(type),), props).result)
