"""What the vector builders share. Each statement mostly takes the result of the last, so that they form chains."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...oracle.ir import Attributes, Block, Op, Region, Value, attributes
from ...oracle.ir.types import element_of, int_width, is_scalar, vector_type
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.vector import Shape, fresh, is_fixed, lanes_of, vector, vectors_of

Step = TypeVar("Step", bound=Callable[[Context, Value], object])


def any_element(ctx: Context) -> str:
    return ctx.choices.pick(vectors_of(ctx).elements)


def stored_element(ctx: Context) -> str:
    """Natively, a vector of any other width is packed in memory, and a memref is not."""
    element = any_element(ctx)
    return element if int_width(element) in (0, 8, 16, 32, 64) else "i32"


def any_size(ctx: Context) -> int:
    return ctx.choices.pick(vectors_of(ctx).sizes)


def source(ctx: Context, least: int = 0, most: int = 4, *, fixed: bool = False) -> Value:
    """A vector whose rank lies in this range."""

    def fits(value: Value) -> bool:
        shape = lanes_of(value.type)
        return bool(vector_type(value.type)) and least <= len(shape) <= most and (is_fixed(shape) or not fixed)

    if (present := [value for value in ctx.scope[-24:] if fits(value)]) and not ctx.choices.chance(0.12):
        return ctx.choices.pick(present) if ctx.choices.chance(0.15) else present[-1]
    return fresh(ctx, vector(vectors_of(ctx).shape(ctx, least, most, fixed=fixed), any_element(ctx)))


def step(name: str, least: int = 0, most: int = 4, *, fixed: bool = False, until: int = 0) -> Callable[[Step], Step]:
    """Register a builder that goes on from a vector. `until` is the last release that has its op."""

    def register(extend: Step) -> Step:
        @builder(name, needs="vector", kind="vector")
        def _(ctx: Context) -> None:
            if not until or ctx.unit.newest <= until:
                extend(ctx, source(ctx, least, most, fixed=fixed))

        return extend

    return register


def or_its_lane(ctx: Context, value: Value) -> Value:
    """The scalar that a vector op has just given, if one has."""
    last = ctx.scope[-1]
    is_lane = is_scalar(last.type) and last.op and any(vector_type(each.type) for each in last.op.operands)
    return last if is_lane and ctx.choices.chance(0.7) else value


def made_by(value: Value, *names: str) -> Op | None:
    return value.op if value.op and value.op.name.removeprefix("vector.") in names else None


def near(ctx: Context, wanted: Sequence[int], limits: Sequence[int]) -> list[int]:
    """Numbers from 0 to their limits: those wanted, or with one of them off by one. Any, where none is wanted."""
    numbers = [wanted[i] if wanted[i:] and wanted[i] >= 0 else ctx.choices.below(n + 1) for i, n in enumerate(limits)]
    if numbers and ctx.choices.chance(0.35):
        numbers[ctx.choices.below(len(numbers))] += ctx.choices.pick((1, -1))
    return [max(0, min(number, limit)) for number, limit in zip(numbers, limits, strict=True)]


def listed(items: Sequence[int]) -> str:
    return attributes.integers_text(map(int, items), is_array=False)


def versioned(ctx: Context, items: Sequence[int]) -> str:
    """A list that became an array in 20."""
    return attributes.integers_text(map(int, items), is_array=ctx.unit.release >= 20)


def shaped_or_scalar(shape: Shape, element: str) -> str:
    return vector(shape, element) if shape else element


def other(ctx: Context, shape: Sequence[int], like: Value) -> Value:
    return ctx.value(vector(shape, element_of(like.type)))


def emit_maskable(
    ctx: Context, name: str, operands: Sequence[Value], types: Sequence[str], props: Attributes, lanes: Shape
) -> Op:
    """The op, perhaps in the region of a mask that has these `lanes`."""
    if not (lanes and ctx.option("mask-regions", 0.6)):
        return ctx.emit(name, operands, types, props)
    if types and ctx.option("unmasked-twins", 0.7):
        ctx.emit(name, operands, types, props)
    mask, body = ctx.value(vector(lanes, "i1")), Block()
    body.append(Op("vector.yield", body.append(Op(name, operands, types, props)).results))
    return ctx.emit("vector.mask", (mask,), types, regions=[Region(body)])
