"""Loads and stores of vectors, in which no lane that is set leaves the buffer."""

from ...oracle.ir import Value, attributes
from ...oracle.ir.types import MemRefType, element_of, float_width, int_width, memref_type, shape_of
from ..core.registry import builder
from ..kinds.buffer import allocate
from ..kinds.context import Context
from ..kinds.vector import Shape, dense, vector, vectors_of
from .chains import emit_maskable, stored_element
from .vector_transfers import element_in, new_holder


def _holder(ctx: Context, *, tensors: bool = False) -> Value | None:
    """The last one again, or a new one with rows of four."""
    for value in reversed(ctx.scope if ctx.choices.chance(0.7) else ()):
        if (type := memref_type(value.type)) and type.is_plain and type.shape in ((4,), (2, 4)):
            return value
    return new_holder(ctx, ctx.choices.pick(((4,), (4,), (2, 4))), stored_element(ctx), tensors=tensors)


def _start(ctx: Context, holder: Value, span: Shape) -> list[Value]:
    extents = shape_of(holder.type)
    room = map(int.__sub__, extents, (1,) * (len(extents) - len(span)) + span)
    return [ctx.constant(ctx.choices.below(each + 1), "index") for each in room]


def _alignment(ctx: Context, holder: Value) -> dict[str, str]:
    width = float_width(element_in(holder)) or int_width(element_in(holder))
    is_given = (
        ctx.unit.release >= 22 and width in (8, 16, 32, 64) and memref_type(holder.type) and ctx.choices.chance(0.15)
    )
    return {"alignment": f"{width // 8} : i64"} if is_given else {}


def _span(ctx: Context, holder: Value, *, flat: bool) -> Shape:
    extents = shape_of(holder.type)
    return tuple(ctx.choices.between(1, extent) for extent in extents[-1 if flat or ctx.choices.chance(0.6) else 0 :])


@builder("vector-access", writes=True, needs="vector", kind="vector")
def access(ctx: Context) -> None:
    if holder := _holder(ctx):
        span = _span(ctx, holder, flat=False) if ctx.choices.chance(0.9) else ()
        span = span or (() if ctx.unit.release >= 20 else (1,))
        type, props = vector(span, element_in(holder)), _alignment(ctx, holder)
        props |= {"nontemporal": "true"} if ctx.choices.chance(0.1) else {}
        if ctx.choices.chance(0.5):
            ctx.emit("vector.load", (holder, *_start(ctx, holder, span)), (type,), props)
        else:
            ctx.emit("vector.store", (ctx.value(type), holder, *_start(ctx, holder, span)), (), props)


@builder("vector-masked-access", writes=True, needs="vector", kind="vector")
def masked_access(ctx: Context) -> None:
    """Its last lane may lie outside, and is then clear."""
    if not (holder := _holder(ctx)):
        return
    name = ctx.choices.pick(("maskedload", "maskedstore", "expandload", "compressstore"))
    span = _span(ctx, holder, flat="masked" not in name or ctx.unit.release < 20)
    start = _start(ctx, holder, span)
    if len(span) == 1 and ctx.choices.chance(0.25):
        bound, span = ctx.constant(span[0], "index"), (span[0] + 1,)
        mask = ctx.emit("vector.create_mask", (bound,), (vector(span, "i1"),)).result
    else:
        mask = ctx.value(vector(span, "i1"))
    value = ctx.value(vector(span, element_in(holder)))
    types = [value.type] * name.endswith("load")
    ctx.emit(f"vector.{name}", (holder, *start, mask, value), types, _alignment(ctx, holder))


def _offsets(ctx: Context, shape: Shape, *, distinct: bool) -> Value:
    """Below four: in order, nearly so, or any."""
    roll, type = ctx.choices.below(8), vector(shape, ctx.choices.pick(("i32", "index", "i64", "i8")))
    if roll < 2 and len(shape) == 1 and element_of(type) == "index":
        return ctx.emit("vector.step", (), (type,)).result
    if roll >= 6 and not distinct:
        return ctx.arith("andi", ctx.value(type), dense(ctx, type, [3]))
    return dense(ctx, type, range(4) if roll < 3 else ctx.choices.shuffled(range(4)))


@builder("vector-gather", writes=True, needs="vector", kind="vector")
def gather(ctx: Context) -> None:
    scatters = ctx.choices.chance(0.35)
    if not (holder := _holder(ctx, tensors=not scatters or ctx.unit.release >= 22)):
        return
    is_flat = (scatters and ctx.unit.release < 21) or ctx.choices.chance(0.7)
    shape = (ctx.choices.between(1, 4),) if is_flat else (ctx.choices.between(1, 2), 2)
    operands = [holder, *_start(ctx, holder, (4,)), _offsets(ctx, shape, distinct=scatters)]
    operands += [ctx.value(vector(shape, "i1")), ctx.value(vector(shape, element_in(holder)))]
    if scatters:
        ctx.emit("vector.scatter", operands, [holder.type] * (not memref_type(holder.type)), _alignment(ctx, holder))
    else:
        lanes = shape if ctx.unit.newest < 24 else ()
        emit_maskable(ctx, "vector.gather", operands, [operands[-1].type], _alignment(ctx, holder), lanes)


@builder("vector-type-cast", writes=True, needs="vector", kind="vector")
def type_cast(ctx: Context) -> None:
    """Natively, that is right only for rows whose length is a power of two."""
    shape = (*vectors_of(ctx).shape(ctx, 0, 1, fixed=True), ctx.choices.pick((2, 4, 1)))
    if holder := new_holder(ctx, shape, stored_element(ctx), tensors=False):
        type, mark = vector(shape, element_in(holder)), len(ctx.scope)
        view = ctx.emit("vector.type_cast", (holder,), (str(MemRefType((), type)),)).result
        ctx.withdraw(mark)
        if ctx.choices.chance(0.5):
            ctx.emit("memref.store", (ctx.value(type), view))
        else:
            ctx.emit("memref.load", (view,), (type,))


@builder("vector-elements-in-memory", writes=True, needs="vector", kind="vector")
def elements_in_memory(ctx: Context) -> None:
    """A buffer of two vectors, which is filled and read again, whole or from a start on."""
    choices, lanes, element = ctx.choices, (ctx.choices.pick((2, 4, 1)),), stored_element(ctx)
    row, both, mark = vector(lanes, element), vector((2, *lanes), element), len(ctx.scope)
    buffer = allocate(ctx, "memref.alloca", MemRefType((2,), row))
    ctx.withdraw(mark)
    places = [ctx.constant(index, "index") for index in range(2)]
    transfer = {"in_bounds": "[false]", "permutation_map": "affine_map<(d0) -> (d0)>"}
    if choices.chance(0.5):
        for place in places:
            ctx.emit("vector.store", (ctx.value(row), buffer, place))
    else:
        operands = ctx.value(both), buffer, places[0]
        ctx.emit("vector.transfer_write", operands, (), transfer | attributes.segment_sizes(*zip(operands), ()))
    if choices.chance(0.5):
        ctx.emit("vector.load", (buffer, choices.pick(places)), (row,))
    else:
        operands = buffer, choices.pick(places), ctx.value(row)
        ctx.emit("vector.transfer_read", operands, (both,), transfer | attributes.segment_sizes(*zip(operands), ()))


@builder("vector-tensor-lanes", needs="tensor", kind="vector")
def tensor_lanes(ctx: Context) -> None:
    """The ways to make a tensor and to reach its elements."""
    element, size, roll = stored_element(ctx), ctx.choices.between(1, 3), ctx.choices.below(4)
    type, place = vector((size,), element, "tensor"), ctx.constant(ctx.choices.below(size), "index")
    if roll == 3:
        tensor = ctx.emit("tensor.empty", (), (type,)).result
        tensor = ctx.emit("tensor.insert", (ctx.value(element), tensor, place), (type,)).result
    else:
        name, count = ("tensor.splat", 1) if roll == 2 else ("tensor.from_elements", size)
        tensor = ctx.emit(name, [ctx.value(element) for _ in range(count)], (type,)).result
    if ctx.choices.chance(0.3):
        mark = len(ctx.scope)
        tensor = ctx.emit("tensor.cast", (tensor,), (f"tensor<?x{element}>",)).result
        ctx.withdraw(mark)
        ctx.emit("tensor.dim", (tensor, ctx.constant(0, "index")), ("index",))
    ctx.emit("tensor.extract", (tensor, place), (element,))
