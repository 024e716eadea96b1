"""Vectors of up to four small dimensions, and the tensors that they are written to.

A program has few sizes, since equal sizes turn what would be invalid IR into wrong code.
"""

import math
from collections.abc import Sequence

from ...oracle.execution.floats import round_float
from ...oracle.execution.literals import literal_text, scalar_text
from ...oracle.execution.values import Shaped, wrap
from ...oracle.ir import Value, attributes
from ...oracle.ir.types import ShapedType, element_of, float_width, int_width, shaped_type, vector_type
from ..core.kind import Kind
from ..core.registry import kind
from ..core.unit import Unit
from .context import Context

Shape = tuple[int, ...]
MOST_LANES = 36
_SIZES = ((2,), (1, 2), (2, 3), (1, 2, 3), (1, 2, 2), (2, 2, 4), (1, 3, 3), (1, 2, 2, 2))


class Scalable(int):
    """A size that is multiplied by `vscale`. It stays so wherever a builder moves it."""

    __slots__ = ()


def vector(shape: Sequence[int], element: str, name: str = "vector") -> str:
    scalable = frozenset(axis for axis, size in enumerate(shape) if isinstance(size, Scalable))
    return str(ShapedType(name, tuple(map(int, shape)), element, scalable))


def lanes_of(type: str) -> Shape:
    """The shape, which is empty for a scalar."""
    shaped = shaped_type(type)
    return tuple(Scalable(n) if i in shaped.scalable else n for i, n in enumerate(shaped.sizes())) if shaped else ()


def is_fixed(shape: Sequence[int]) -> bool:
    return Scalable not in map(type, shape)


def like(type: str, element: str) -> str:
    """The same shape, or scalar, with other elements."""
    return str(shaped._replace(element=element)) if (shaped := shaped_type(type)) else element


@kind("vector")
class Vectors(Kind):
    def __init__(self, unit: Unit) -> None:
        choices = unit.choices
        self.sizes = choices.pick(_SIZES)
        self.elements = list(unit.int_types)
        if "float-lanes" in unit.enabled:
            unit.used.add("float-lanes")
            halves = ("f16", "bf16")
            floats = halves if "half-floats" in unit.enabled else ("f32", "f32", "f64", *halves)
            self.elements = [unit.float_type or choices.pick(floats)] * 5 + self.elements[:1]

    def owns(self, type: str) -> bool:
        return shaped_type(type) is not None

    def shape(self, ctx: Context, least: int = 0, most: int = 4, *, fixed: bool = False) -> Shape:
        rank = min(most, max(least, ctx.choices.pick((1, 2, 2, 2, 3, 1, 2, 3, 3, 1, 2, 0, 4))))
        shape = [ctx.choices.pick(self.sizes) for _ in range(rank)]
        while math.prod(shape) > MOST_LANES // 2:
            shape[shape.index(max(shape))] -= 1
        if shape and not fixed and ctx.option("scalable-lanes", 0.7):
            shape[-1] = Scalable(ctx.choices.pick((2, 1, 4)))
        return tuple(shape)

    def make(self, ctx: Context, type: str) -> Value:
        return (ctx.choices.chance(0.45) and ctx.existing(type)) or fresh(ctx, type)

    def observe(self, ctx: Context, value: Value) -> list[Value]:
        shape, element = lanes_of(value.type), element_of(value.type)
        points = dict.fromkeys(tuple(map(ctx.choices.below, shape)) for _ in range(3))
        if not vector_type(value.type):
            places = [[ctx.constant(index, "index") for index in point] for point in points]
            return [ctx.emit("tensor.extract", (value, *place), (element,)).result for place in places]
        if not shape:
            value, points = ctx.emit("vector.broadcast", (value,), (vector((1,), element),)).result, [(0,)]
        if int_width(element) > 1 and is_fixed(shape) and math.prod(shape) > 3:
            return [_weighted_sum(ctx, value)]
        positions = [{"static_position": attributes.array_text(point, "i64")} for point in points]
        return [ctx.emit("vector.extract", (value,), (element,), position).result for position in positions]

    def carried_type(self, ctx: Context) -> str | None:
        if not ctx.choices.chance(0.7):
            return None
        present = [value.type for value in ctx.scope if vector_type(value.type)]
        return ctx.choices.pick(present) if present else vector(self.shape(ctx), ctx.choices.pick(self.elements))


def vectors_of(ctx: Context) -> Vectors:
    return next(each for each in ctx.unit.kinds if isinstance(each, Vectors))


def _weighted_sum(ctx: Context, value: Value) -> Value:
    count, element = math.prod(lanes_of(value.type)), element_of(value.type)
    if (flat := vector((count,), element)) != value.type:
        value = ctx.emit("vector.shape_cast", (value,), (flat,)).result
    weighted = ctx.arith("muli", value, dense(ctx, flat, range(1, 2 * count, 2)))
    return ctx.emit("vector.reduction", (weighted,), (element,), {"kind": "#vector.kind<add>"}).result


def has_one_form(ctx: Context) -> bool:
    """Whether all targets write a shuffle's mask and the like in one way. They became arrays in 20."""
    return ctx.unit.release >= 20 or ctx.unit.newest < 20


def dense(ctx: Context, type: str, numbers: Sequence[float]) -> Value:
    """A constant that repeats these numbers. A scalable one has only the first."""
    shape, element = lanes_of(type), element_of(type)
    fitted = [round_float(n, element) if float_width(element) else wrap(int(n), int_width(element)) for n in numbers]
    if not shaped_type(type):
        return ctx.constant(fitted[0], type)
    lanes = tuple(fitted[lane % len(fitted) if is_fixed(shape) else 0] for lane in range(math.prod(shape)))
    return ctx.emit("arith.constant", (), (type,), {"value": literal_text(Shaped(shape, lanes), type)}).result


def _sparse(ctx: Context, type: str) -> Value:
    point = [ctx.choices.below(size) for size in lanes_of(type)]
    number = scalar_text(ctx.choices.between(1, 3), element_of(type)).partition(" : ")[0]
    place = [point] if len(set(point)) > 1 else point[0]  # as MLIR prints it
    return ctx.emit("arith.constant", (), (type,), {"value": f"sparse<{place}, {number}> : {type}"}).result


def fresh(ctx: Context, type: str) -> Value:
    """An argument, a constant of any form, or one scalar in all lanes."""
    choices, shape, element = ctx.choices, lanes_of(type), element_of(type)
    is_vector, roll = bool(vector_type(type)), choices.below(16)
    if element == "i1" and is_vector and roll >= 7:
        return fresh_mask(ctx, shape)
    if roll < 12 and ctx.takes_arguments:
        return ctx.argument(type)
    if is_vector and ctx.option("poison-lanes", 0.6):
        return ctx.emit("ub.poison", (), (type,), {"value": "#ub.poison"}).result
    if shape and is_fixed(shape) and ctx.option("sparse-constants", 0.7):
        return _sparse(ctx, type)
    if roll == 12 or roll < 6:
        first = choices.between(1, 9)
        return dense(ctx, type, [(first + lane) * (-1 if lane % 3 == 2 else 1) for lane in range(math.prod(shape))])
    if roll < 14 or not is_vector:
        return dense(ctx, type, [choices.pick((0, 0, 1, -1, 2, 5))])
    name = "vector.splat" if ctx.unit.newest < 22 and choices.chance(0.4) else "vector.broadcast"
    return ctx.emit(name, (ctx.value(element),), (type,)).result


def _bound(ctx: Context, size: int) -> Value:
    roll = ctx.choices.below(8)
    if isinstance(size, Scalable) and roll >= 5:
        scale = ctx.emit("vector.vscale", (), ("index",)).result
        return ctx.arith("muli", scale, ctx.constant(size + ctx.choices.pick((0, 0, -1, 1)), "index"))
    if roll < 4:
        return ctx.constant(ctx.choices.pick((size, size - 1, size, 1, 0, size + 1, -1)), "index")
    return (
        ctx.unknown("index") if roll < 6 else ctx.arith("remui", ctx.unknown("index"), ctx.constant(size + 1, "index"))
    )


def fresh_mask(ctx: Context, shape: Shape) -> Value:
    """Full, empty or partial, as a constant or from bounds."""
    choices, type, roll = ctx.choices, vector(shape, "i1"), ctx.choices.below(8)
    if roll < 3:
        return ctx.emit("vector.create_mask", [_bound(ctx, size) for size in shape or (1,)], (type,)).result
    if roll < 6 and has_one_form(ctx):
        bounds = [int(n) if isinstance(n, Scalable) or choices.chance(0.5) else choices.between(1, n) for n in shape]
        bounds = [0] * len(bounds or [0]) if choices.chance(0.15) else bounds or [1]
        props = {"mask_dim_sizes": attributes.integers_text(bounds, is_array=ctx.unit.release >= 20)}
        return ctx.emit("vector.constant_mask", (), (type,), props).result
    return dense(ctx, type, choices.pick(((1,), (0,), (1, 0), (0, 1, 1), (1, 1, 0))))
