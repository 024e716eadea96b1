"""Arguments that are listed and not picked: all that there are, and those with poison in them."""

import itertools
import math
from collections.abc import Iterator, Sequence

from ..ir.types import float_width, int_width, shaped_type
from .floats import float_from_bits
from .runs import Argument, Arguments
from .values import POISON, Shaped

MOST_BITS = 16
_MOST_ELEMENTS = 8
"""Of one argument, that get a call in which they alone are poison."""


def bits_in(types: Sequence[str]) -> float:
    """Infinite for a memref, a dynamic or scalable size or a type that we do not know."""
    return sum(map(_bits, types))


def _bits(type: str) -> float:
    if shaped := shaped_type(type):
        sizes = [size for size in shaped.shape if size is not None]
        return math.prod(sizes) * _bits(shaped.element) if all(shaped.shape) and not shaped.scalable else math.inf
    return int_width(type) or float_width(type) or math.inf


def every_input(types: Sequence[str]) -> Iterator[Arguments]:
    """For types of at most `MOST_BITS` in all. Small values come first."""
    return itertools.product(*map(_every_value, types))


def _every_value(type: str) -> Sequence[Argument]:
    if shaped := shaped_type(type):
        sizes = tuple(size or 0 for size in shaped.shape)
        rows = itertools.product(_every_scalar(shaped.element), repeat=math.prod(sizes))
        return [Shaped(sizes, row) for row in rows]
    return _every_scalar(type)


def _every_scalar(type: str) -> Sequence[int | float]:
    if width := int_width(type):
        return sorted(range(-(1 << (width - 1)), 1 << (width - 1)), key=lambda value: (abs(value), value < 0))
    return [float_from_bits(bits, type) for bits in range(1 << float_width(type))]


def with_poison(args: Arguments) -> Iterator[Arguments]:
    """The call with poison in one element, in one argument, in two, and in all."""
    positions = range(len(args))
    for position in positions:
        if isinstance(arg := args[position], Shaped):
            for index in range(min(len(arg.elements), _MOST_ELEMENTS)):
                elements = (*arg.elements[:index], POISON, *arg.elements[index + 1 :])
                yield (*args[:position], Shaped(arg.sizes, elements), *args[position + 1 :])
    subsets = [subset for size in (1, 2) for subset in itertools.combinations(positions, size)]
    for subset in subsets + [tuple(positions)] * (len(positions) > 2):
        yield tuple(_poisoned(arg) if i in subset else arg for i, arg in enumerate(args))


def has_poison(args: Arguments) -> bool:
    return any(arg is POISON or (isinstance(arg, Shaped) and POISON in arg.elements) for arg in args)


def _poisoned(arg: Argument) -> Argument:
    return Shaped(arg.sizes, (POISON,) * len(arg.elements)) if isinstance(arg, Shaped) else POISON
