"""Two or three transfers on one memref or tensor. Each repeats the last, or differs from it in one respect."""

from typing import NamedTuple

from ...oracle.ir import Value, attributes
from ...oracle.ir.affine import AffineMap, Input
from ...oracle.ir.types import MemRefType, memref_type, shape_of, shaped_type
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.vector import Scalable, Shape, fresh, is_fixed, vector
from .chains import any_size, emit_maskable, stored_element

_BROADCAST = -1


class _Place(NamedTuple):
    holder: Value
    start: tuple[int | Value, ...]
    """A value is at most one."""
    axes: tuple[int, ...]
    """Of the holder, for each dimension of the vector."""
    shape: Shape
    mask: Value | None = None

    def mask_shape(self) -> Shape:
        return tuple(size for axis, size in sorted(zip(self.axes, self.shape, strict=True)) if axis != _BROADCAST)


def element_in(holder: Value) -> str:
    type = memref_type(holder.type) or shaped_type(holder.type)
    assert type
    return type.element


def new_holder(ctx: Context, shape: Shape, element: str, *, tensors: bool = True) -> Value | None:
    """Only a function that takes arguments can have a memref, whose contents its caller then sees."""
    if tensors and ctx.option("vector-tensors", 0.9):
        return fresh(ctx, vector(shape, element, "tensor"))
    return ctx.argument(str(MemRefType(shape, element))) if ctx.takes_arguments else None


def _any_holder(ctx: Context) -> Value | None:
    shape = tuple(
        any_size(ctx) + ctx.choices.pick((0, 0, 1)) for _ in range(ctx.choices.pick((2, 1, 2, 1, 3, 2, 3, 0)))
    )
    if shape and ctx.takes_arguments and ctx.option("odd-holders", 0.7):
        strides = tuple(2 * (stride or 0) for stride in MemRefType(shape, "").layout())
        odd = MemRefType((None, *shape[1:]), "") if ctx.choices.chance(0.5) else MemRefType(shape, "", strides, 1)
        return ctx.argument(str(odd._replace(element=stored_element(ctx))))
    return new_holder(ctx, shape, stored_element(ctx))


def _extents(holder: Value) -> Shape:
    return tuple(size or 2 for size in shape_of(holder.type))


def _start(ctx: Context, extent: int, *, is_spanned: bool) -> int | Value:
    if extent > 1 and ctx.option("dynamic-positions", 0.3):
        return ctx.arith("andi", ctx.unknown("index"), ctx.constant(1, "index"))
    if is_spanned and ctx.option("extreme-starts", 0.4):
        return ctx.choices.pick((2**63 - 1, extent, 2**32, 2**31))
    return ctx.choices.pick((0, 0, ctx.choices.below(extent)))


def _axes(ctx: Context, rank: int) -> tuple[int, ...]:
    count = ctx.choices.pick((rank, rank, max(rank - 1, min(rank, 1)), ctx.choices.between(0, rank)))
    return tuple(
        ctx.choices.shuffled(range(rank))[:count]
        if ctx.option("permuted-transfers", 0.7)
        else range(rank - count, rank)
    )


def _new_place(ctx: Context, holder: Value) -> _Place:
    extents = _extents(holder)
    axes, is_whole = _axes(ctx, len(extents)), ctx.choices.chance(0.4)
    shape = tuple(extents[axis] if is_whole else any_size(ctx) for axis in axes)
    if shape and ctx.option("scalable-lanes", 0.7):
        at = ctx.choices.pick((len(shape) - 1, 0))
        shape = (*shape[:at], Scalable(shape[at]), *shape[at + 1 :])
    start = tuple(0 if is_whole else _start(ctx, n, is_spanned=axis in axes) for axis, n in enumerate(extents))
    return _masked(ctx, _Place(holder, start, axes, shape))


def _masked(ctx: Context, place: _Place) -> _Place:
    has_one = place.mask_shape() and ctx.option("mask-operands", 0.55)
    return place._replace(mask=ctx.value(vector(place.mask_shape(), "i1")) if has_one else None)


def _varied(ctx: Context, place: _Place) -> _Place:
    choices, extents, roll = ctx.choices, _extents(place.holder), ctx.choices.below(12)
    if roll < 5 or not extents:
        return place
    if roll == 5:
        axis = choices.below(len(extents))
        moved = _start(ctx, extents[axis], is_spanned=axis in place.axes) or extents[axis] - 1
        return place._replace(start=(*place.start[:axis], moved, *place.start[axis + 1 :]))
    if roll == 6 and place.shape:
        axis = choices.below(len(place.shape))
        size = max(1, place.shape[axis] + choices.pick((-1, 1)))
        return _masked(ctx, place._replace(shape=(*place.shape[:axis], size, *place.shape[axis + 1 :])))
    if roll == 7:
        order = choices.shuffled(range(len(place.axes)))
        shape = tuple(place.shape[i] for i in order) if choices.chance(0.6) else place.shape
        return _masked(ctx, place._replace(axes=tuple(place.axes[i] for i in order), shape=shape))
    if roll < 10:
        return place._replace(holder=new_holder(ctx, extents, element_in(place.holder)) or place.holder)
    return _masked(ctx, place) if roll == 10 else _new_place(ctx, place.holder)


def _emit(ctx: Context, place: _Place, written: Value | None) -> list[Value]:
    holder, extents = place.holder, _extents(place.holder)
    start = [each if isinstance(each, Value) else ctx.constant(each, "index") for each in place.start]
    is_marked = ctx.choices.chance(0.7)

    def is_in_bounds(axis: int, size: int) -> bool:
        if axis == _BROADCAST:
            return is_marked or ctx.unit.release < 20
        first = place.start[axis]
        return is_marked and is_fixed([size]) and (1 if isinstance(first, Value) else first) + size <= extents[axis]

    flags = ", ".join(str(is_in_bounds(*each)).lower() for each in zip(place.axes, place.shape, strict=True))
    results = tuple(0 if axis == _BROADCAST else Input(axis) for axis in place.axes)
    mask = [place.mask] if place.mask else []
    groups = ([written], [holder], start, mask) if written else ([holder], start, [ctx.value(element_in(holder))], mask)
    props = {"in_bounds": f"[{flags}]", **attributes.segment_sizes(*groups)}
    props["permutation_map"] = str(AffineMap(len(extents), len(extents), results))
    types = [holder.type] * bool(shaped_type(holder.type)) if written else [vector(place.shape, element_in(holder))]
    name, operands = "vector.transfer_write" if written else "vector.transfer_read", [v for g in groups for v in g]
    return emit_maskable(ctx, name, operands, types, props, place.mask_shape()).results


def _read(ctx: Context, place: _Place) -> Value:
    if len(place.axes) < 3 and ctx.option("broadcast-transfers", 0.5):
        at = ctx.choices.below(len(place.axes) + 1)
        axes, shape = list(place.axes), list(place.shape)
        axes.insert(at, _BROADCAST)
        shape.insert(at, any_size(ctx))
        place = place._replace(axes=tuple(axes), shape=tuple(shape))
    return _emit(ctx, place, None)[0]


@builder("vector-transfers", writes=True, needs="vector", kind="vector")
def transfers(ctx: Context) -> None:
    if not (holder := _any_holder(ctx)):
        return
    place, last = _new_place(ctx, holder), None
    for letter in ctx.choices.pick(("r", "wr", "rw", "ww", "w", "wr", "rw", "wwr", "wrw", "rr", "r")):
        if letter == "r":
            last = _read(ctx, place)
        else:
            type = vector(place.shape, element_in(holder))
            written = last if last and last.type == type and ctx.choices.chance(0.85) else ctx.value(type)
            for tensor in _emit(ctx, place, written):
                place = place._replace(holder=tensor)
        mark = len(ctx.scope)
        place = _varied(ctx, place)
        ctx.withdraw(mark)  # the next may be none, and then the last result is to stay the last value
