"""Tensors of up to three small dimensions, which may be dynamic.

The generator knows what each dynamic size will be, and says so for the arguments. Only a tensor that control flow
has carried has sizes that nobody knows, and each of those is at least one.
"""

import math
from collections.abc import Iterable, Sequence

from ...oracle.execution.reference import Effort
from ...oracle.ir import Attributes, Region, Value, attributes
from ...oracle.ir.core import NO_ATTRIBUTES
from ...oracle.ir.types import ShapedType, element_of, int_width, shaped_type
from ..core.kind import Kind, Tuning
from ..core.registry import kind
from ..core.unit import Unit
from .context import Context
from .vector import Shape, dense

MOST_ELEMENTS = 48
_SIZES = ((2,), (2, 3), (1, 2), (1, 2, 3), (2, 2, 4), (3, 4), (1, 3, 3), (1, 2, 3, 4))


class Dynamic(int):
    """A size, an offset or a stride that its type or attribute leaves open. It stays so wherever a builder moves it."""

    __slots__ = ()


def tensor(shape: Sequence[int], element: str) -> str:
    return str(ShapedType("tensor", tuple(None if isinstance(n, Dynamic) else n for n in shape), element))


def is_tensor(type: str) -> bool:
    return (shaped := shaped_type(type)) is not None and shaped.name == "tensor"


def is_static(numbers: Iterable[int]) -> bool:
    return Dynamic not in map(type, numbers)


def derived(number: int, *sources: int) -> int:
    """It is dynamic if any of the numbers that it is computed from is."""
    return int(number) if is_static(sources) else Dynamic(number)


@kind("tensor")
class Tensors(Kind):
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.sizes = unit.choices.pick(_SIZES)
        self.elements = [type for type in unit.int_types if type in ("i8", "i16", "i32", "i64")][:1] or ["i32"]
        if "float-elements" in unit.enabled:
            unit.used.add("float-elements")
            self.elements = ["f32"]
        self.tuning = Tuning(
            Effort(4, 20_000, 20_000, 6 * (unit.tuning.effort.scouts > 0)),
            reused_conditions=0.6,
            join_arguments=(1, 0, 1, 2),
            other_arguments=(1, 0, 1, 0),
            plain_memrefs=False,
            plain_functions="branching-functions" not in unit.enabled,
        )
        self.known: dict[Value, Shape] = {}
        self.scalars: list[Value] = []
        """Those that have filled or padded something."""

    def owns(self, type: str) -> bool:
        return is_tensor(type)

    def make(self, ctx: Context, type: str) -> Value:
        if ctx.choices.chance(0.8) and (value := ctx.existing(type)):
            return value
        shaped = shaped_type(type)
        assert shaped
        return fresh(ctx, [size or Dynamic(ctx.choices.pick(self.sizes)) for size in shaped.shape], shaped.element)

    def observe(self, ctx: Context, value: Value) -> list[Value]:
        shape = least_shape(ctx, value)
        points = dict.fromkeys(tuple(map(ctx.choices.below, shape)) for _ in range(3))
        places = [[ctx.constant(index, "index") for index in point] for point in points]
        lanes = [ctx.emit("tensor.extract", (value, *place), (element_of(value.type),)).result for place in places]
        return lanes + [size_of(ctx, value, axis) for axis, size in enumerate(shape) if isinstance(size, Dynamic)][:1]

    def carried_type(self, ctx: Context) -> str | None:
        if not ctx.choices.chance(0.85):
            return None
        present = [value.type for value in ctx.scope if is_tensor(value.type)]
        return ctx.choices.pick(present) if present else tensor(any_shape(ctx, 1, 2), self.elements[0])

    def argument_types(self, ctx: Context, types: list[str]) -> list[str]:
        """A callee gets no argument later on. It may get one tensor twice."""
        if not ctx.depth:
            return types
        present = [arg.type for arg in self.known] or [tensor(any_shape(ctx, 1, 2), self.elements[0])]
        return [*types[:1], *[ctx.choices.pick(present)] * ctx.choices.pick((1, 1, 2, 0))]

    def result_types(self, ctx: Context, types: list[str], buffers: bool) -> list[str]:
        """Old values too, which a write in place would spoil."""
        present = [value.type for value in ctx.scope if is_tensor(value.type)]
        while present and len(types) < 6 and ctx.option("old-values", 0.55):
            types = [*types, ctx.choices.pick(present)]
        return types


def tensors_of(ctx: Context) -> Tensors:
    return next(each for each in ctx.unit.kinds if isinstance(each, Tensors))


def sizes_in(ctx: Context, value: Value) -> Shape | None:
    """None for anything but a tensor whose sizes we know."""
    shaped = shaped_type(value.type) if is_tensor(value.type) else None
    return shaped and (tensors_of(ctx).known.get(value) if None in shaped.shape else shaped.sizes())


def least_shape(ctx: Context, value: Value) -> Shape:
    shaped = shaped_type(value.type)
    assert shaped
    return sizes_in(ctx, value) or tuple(size or Dynamic(1) for size in shaped.shape)


def loosened(ctx: Context, number: int, chance: float = 0.35) -> int:
    is_dynamic = ctx.option("dynamic-shapes", chance) or (chance > 0.3 and ctx.option("wholly-dynamic", 0.9))
    return Dynamic(number) if is_dynamic else number


def any_size(ctx: Context) -> int:
    return loosened(ctx, ctx.choices.pick(tensors_of(ctx).sizes))


def any_shape(ctx: Context, least: int = 0, most: int = 3) -> Shape:
    rank = min(most, max(least, ctx.choices.pick((1, 2, 2, 1, 2, 3, 1, 2, 3, 0))))
    rank = least if ctx.option("without-dimensions", 0.9) else rank
    return tuple(any_size(ctx) if axis < 2 else min(2, any_size(ctx)) for axis in range(rank))


def size_of(ctx: Context, value: Value, axis: int) -> Value:
    return ctx.emit("tensor.dim", (value, ctx.constant(axis, "index")), ("index",)).result


def index_of(ctx: Context, number: int) -> Value:
    """A constant, an argument that is meant to be this number, or such a size of a tensor."""
    roll, meant = ctx.choices.below(8), ctx.unit.meant
    if roll < 2:
        return ctx.constant(number, "index")
    if roll == 2:
        for value in reversed(ctx.scope):
            if number in (shape := sizes_in(ctx, value) or ()):
                return size_of(ctx, value, shape.index(number))
    if roll < 6 and (earlier := next((arg for arg in ctx.entry.args if meant.get(arg) == number), None)):
        return earlier
    if not ctx.takes_arguments:
        return ctx.constant(number, "index")
    meant[argument := ctx.new_argument("index")] = int(number)
    return argument


def dynamic_operands(ctx: Context, numbers: Iterable[int]) -> list[Value]:
    return [index_of(ctx, number) for number in numbers if isinstance(number, Dynamic)]


def static_list(numbers: Iterable[int]) -> str:
    return attributes.array_text((attributes.DYNAMIC if isinstance(n, Dynamic) else n for n in numbers), "i64")


def made(
    ctx: Context,
    name: str,
    operands: Iterable[Value],
    shape: Sequence[int],
    element: str,
    props: Attributes = NO_ATTRIBUTES,
    regions: Sequence[Region] = (),
) -> Value:
    """The result of a new op, whose sizes are then known."""
    value = ctx.emit(name, operands, (tensor(shape, element),), props, regions).result
    tensors_of(ctx).known[value] = tuple(shape)
    return value


def shared_scalar(ctx: Context, element: str) -> Value:
    """To fill or to pad with. Rewrites look for the same one in both."""
    scalars = tensors_of(ctx).scalars
    seen = [value for value in scalars if value.type == element and ctx.sees(value)]
    if not (seen and ctx.choices.chance(0.8)):
        is_constant = ctx.choices.chance(0.35)
        seen.append(ctx.constant(ctx.choices.pick((0, 0, 1, -3, 7)), element) if is_constant else ctx.unknown(element))
        scalars.append(seen[-1])
    return seen[-1]


def empty(ctx: Context, shape: Sequence[int], element: str) -> Value:
    sizes = dynamic_operands(ctx, shape)
    if ctx.option("tensor-allocations", 0.4):
        return made(ctx, "bufferization.alloc_tensor", sizes, shape, element, attributes.segment_sizes(sizes, (), ()))
    return made(ctx, "tensor.empty", sizes, shape, element)


def of_sizes(ctx: Context, shape: Sequence[int], element: str, chance: float = 0.4) -> Value:
    """One in scope that has just this type and these sizes, or a new one."""
    alike = [value for value in ctx.by_type.get(tensor(shape, element), ()) if sizes_in(ctx, value) == tuple(shape)]
    alike = [value for value in alike if not (value.op and value.op.name.endswith(("empty", "alloc_tensor")))]
    return (
        alike[-1 - ctx.choices.below(len(alike))]
        if alike and ctx.choices.chance(chance)
        else fresh(ctx, shape, element)
    )


def fresh(ctx: Context, shape: Sequence[int], element: str) -> Value:
    """An argument, a constant, or one that is made of scalars."""
    choices, shape, roll = ctx.choices, tuple(shape), ctx.choices.below(16)
    if roll < 10 and ctx.takes_arguments:
        value = ctx.argument(tensor(shape, element))
        tensors_of(ctx).known[value] = shape
        ctx.unit.meant.update({} if is_static(shape) else {value: tuple(map(int, shape))})
        return value
    if roll >= 14 and math.prod(shape) <= 4 and is_static(shape):
        return made(ctx, "tensor.from_elements", [ctx.value(element) for _ in range(math.prod(shape))], shape, element)
    if roll >= 13:
        return made(ctx, "tensor.splat", (shared_scalar(ctx, element), *dynamic_operands(ctx, shape)), shape, element)
    first, count = choices.between(1, 9), 1 if roll == 12 else math.prod(shape)
    numbers = [(first + lane) * (-1 if lane % 3 == 2 and int_width(element) != 1 else 1) for lane in range(count)]
    value = dense(ctx, tensor(tuple(map(int, shape)), element), numbers)
    return value if is_static(shape) else made(ctx, "tensor.cast", (value,), shape, element)
