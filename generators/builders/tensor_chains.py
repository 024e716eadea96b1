"""What the tensor builders share. Each statement mostly takes the result of the last, so that they form chains."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from ...oracle.ir import Op, Value, attributes
from ...oracle.ir.types import element_of
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.tensor import MOST_ELEMENTS, any_shape, dynamic_operands, fresh, made, sizes_in, static_list, tensors_of
from ..kinds.vector import Shape


class Source(NamedTuple):
    value: Value
    shape: Shape
    element: str

    def maker(self, *names: str) -> Op | None:
        """Its op, if that has one of these names in any dialect."""
        return self.value.op if self.value.op and self.value.op.name.partition(".")[2] in names else None


Step = TypeVar("Step", bound=Callable[[Context, Source], object])
STEPS: dict[str, Callable[[Context, Source], object]] = {}


def known(ctx: Context, value: Value) -> Source:
    shape = sizes_in(ctx, value)
    assert shape is not None
    return Source(value, shape, element_of(value.type))


def source(ctx: Context, least: int = 0, most: int = 4) -> Source:
    """A tensor of known sizes whose rank lies in this range. Its contents are defined."""

    def fits(value: Value) -> bool:
        shape, is_blank = sizes_in(ctx, value), value.op and value.op.name.endswith(("empty", "alloc_tensor"))
        is_usable = element_of(value.type) not in ("index", "i1") and not is_blank
        return shape is not None and least <= len(shape) <= most and math.prod(shape) <= MOST_ELEMENTS and is_usable

    if (present := [value for value in ctx.scope[-40:] if fits(value)]) and not ctx.choices.chance(0.07):
        return known(ctx, ctx.choices.pick(present) if ctx.option("old-values", 0.45) else present[-1])
    return known(ctx, fresh(ctx, any_shape(ctx, least, most), tensors_of(ctx).elements[0]))


def step(
    name: str, least: int = 0, most: int = 4, *, needs: str = "tensor", nests: bool = False
) -> Callable[[Step], Step]:
    """Register a builder that goes on from a tensor."""

    def register(extend: Step) -> Step:
        @builder(name, needs=needs, kind="tensor", nests=nests)
        def _(ctx: Context) -> None:
            extend(ctx, source(ctx, least, most))

        STEPS[name] = extend
        return extend

    return register


def listed(numbers: Sequence[int]) -> str:
    return attributes.array_text(map(int, numbers), "i64")


class Part(NamedTuple):
    """A slice. An offset may be a value, such as a loop's index."""

    offsets: Sequence[int | Value]
    sizes: Shape
    steps: Shape
    shape: Shape
    """The sizes, less some unit ones."""

    def operands(self, ctx: Context, *leading: Value) -> tuple[list[Value], dict[str, str]]:
        offsets = [
            v for each in self.offsets for v in ([each] if isinstance(each, Value) else dynamic_operands(ctx, [each]))
        ]
        groups = [
            *([each] for each in leading),
            offsets,
            dynamic_operands(ctx, self.sizes),
            dynamic_operands(ctx, self.steps),
        ]
        props = attributes.segment_sizes(*groups)
        props["static_offsets"] = static_list(attributes.DYNAMIC if isinstance(n, Value) else n for n in self.offsets)
        props |= {"static_sizes": static_list(self.sizes), "static_strides": static_list(self.steps)}
        return [value for group in groups for value in group], props

    def taken_from(self, ctx: Context, whole: Value) -> Value:
        operands, props = self.operands(ctx, whole)
        return made(ctx, "tensor.extract_slice", operands, self.shape, element_of(whole.type), props)

    def put_into(self, ctx: Context, whole: Source, part: Value) -> Value:
        operands, props = self.operands(ctx, part, whole.value)
        return made(ctx, "tensor.insert_slice", operands, whole.shape, whole.element, props)
