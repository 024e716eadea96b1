"""Which elements of a shape a slice has, and the sizes that ops on tensors demand of each other."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..execution.heap import row_major
from ..execution.literals import element_count
from ..execution.stops import Inconclusive, Misfit, PoisonPlace, unknown_type
from ..execution.values import POISON, Datum, Operands, Shaped
from ..ir import Op, Value, attributes
from ..ir.types import ShapedType, shape_of, shaped_type

LISTS = ("static_offsets", "static_sizes", "static_strides")


def ranked(value: Value) -> ShapedType:
    if not (type := shaped_type(value.type)):
        raise unknown_type(value.type)
    return type


def known(numbers: Operands) -> Operands:
    """Operands that are sizes or places."""
    if any(number is POISON for number in numbers):
        raise PoisonPlace("a size or a place that is poison")
    return numbers


def agree(these: Iterable[int], those: Iterable[int | None], problem: str) -> None:
    """None agrees with any size."""
    for one, other in zip(these, those, strict=True):
        if other is not None and one != other:
            raise Misfit(problem, one, other)


def checked_sizes(value: Value, sizes: Sequence[int]) -> tuple[int, ...]:
    """Those of a tensor that is about to be made."""
    for size in sizes:
        if size < 0:
            raise Misfit("a tensor of a negative size", 0, size, is_bound=True)
    agree(sizes, ranked(value).shape, "a tensor does not have the sizes of its type")
    element_count(tuple(size or 1 for size in sizes))  # even an empty tensor has loops
    return tuple(sizes)


def sizes_from(value: Value, dynamic: Operands) -> tuple[int, ...]:
    """From an operand for each size that its type leaves open."""
    given = iter(known(dynamic))
    return checked_sizes(value, [next(given) if size is None else size for size in ranked(value).shape])


class Slice(NamedTuple):
    offsets: Sequence[int]
    sizes: Sequence[int]
    steps: Sequence[int]

    @classmethod
    def of(cls, op: Op, operands: Operands) -> "Slice":
        dynamic = iter(known(operands))
        return cls(*(attributes.mixed(op[name], dynamic) for name in LISTS))

    @classmethod
    def dense(cls, offsets: Sequence[int], sizes: Sequence[int]) -> "Slice":
        return cls(offsets, sizes, [1] * len(sizes))

    def positions(self, extents: tuple[int, ...]) -> list[int]:
        """Of its elements within a whole of these sizes, both in row-major order."""
        for start, size, step, extent in zip(*self, extents, strict=True):
            if size < 0:
                raise Misfit("a slice of a negative size", 0, size, is_bound=True)
            last = start + (size - 1) * step
            if size and not (0 <= start < extent and 0 <= last < extent):
                raise Misfit("slice out of bounds", extent, max(start, last) + 1, (start, size, step), is_bound=True)
            if size > 1 and not step:
                raise Inconclusive("a slice with a stride of zero")
        found = [0]
        for start, size, step, stride in zip(*self, row_major(extents), strict=True):
            row = [(start + index * step) * stride for index in range(size)]
            found = [position + each for position in found for each in row]
        return found


def kept_axes(op: Op, part: Value) -> list[int]:
    """A slice's axes without the static unit ones that the type of the `part` drops. Which those are is all one."""
    wanted, sizes, kept = shape_of(part.type), attributes.array(op["static_sizes"]), list[int]()
    for axis, static in enumerate(sizes):
        missing = len(wanted) - len(kept)
        if missing and (static != 1 or wanted[len(kept)] == 1 or missing == len(sizes) - axis):
            kept.append(axis)
    return kept


def kept_sizes(op: Op, sizes: Sequence[int], part: Value) -> tuple[int, ...]:
    ranked(part)
    return tuple(sizes[axis] for axis in kept_axes(op, part))


def updated(tensor: Shaped, positions: Iterable[int], elements: Iterable[Datum]) -> Shaped:
    cells = list(tensor.elements)
    for position, element in zip(positions, elements, strict=True):
        cells[position] = element
    return Shaped(tensor.sizes, tuple(cells))
