"""Chooses the arguments that a function is run on. The choice depends on the module alone."""

import itertools
import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from ..ir import Op
from ..ir.affine import DIVISIONS, is_map
from ..ir.llvm_types import as_given
from ..ir.symbols import argument_types
from ..ir.syntax import scan_list
from ..ir.types import ShapedType, element_of, family_of, float_width, int_width, is_scalar, memref_type, shaped_type
from .arguments import can_alias
from .floats import float_bits, float_from_bits, format_of, round_float
from .heap import MAX_ELEMENTS
from .literals import scalar
from .machine import VSCALES
from .runs import Alias, Argument, Arguments
from .stops import Inconclusive, unknown_type
from .values import Shaped, wrap

T = TypeVar("T")
Fit = Mapping[int, int | tuple[int, ...]]
"""By their positions, the values of some arguments that are indices, and the sizes of some that have dynamic ones."""
_MANY_ELEMENTS = 4096
"""An argument with more holds only small whole numbers, and dynamic sizes stay below that."""
_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 3.0, 0.1, 255.0, 1e-7, 16777217.0, 1e38, 1e-40)
_EDGY_FLOATS = (-0.0, -0.5, 1.5, 2.5, -1.5, -2.0, -3.0, 4.0, 0.25, -0.375, 2.875, -1e-7, -1e38)
"""On which rounding to an integer, a power or a narrow type go wrong."""
_SPECIAL_FLOATS = (math.inf, -math.inf, math.nan)
_SINGULAR_FLOATS = (0.0, -0.0, 0.0, -0.0, 1.0, -1.0, *_SPECIAL_FLOATS)
_SIZES = (0, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 33, 65, 130)
"""Of a dynamic dimension: empty, a single element, and on either side of the usual tiles and unroll factors."""
_CONSTANT_HOLDERS = {"value", "cases", "case_values", "map", "condition", "upperBoundMap", "initial_value"}


def constants_in(ops: Sequence[Op]) -> list[float]:
    """The integers, and then the floats."""
    found: list[float] = []
    for op in ops:
        for name in op.props:
            if name in _CONSTANT_HOLDERS:
                found += _numbers(op.props[name])
    floats = {number for number in found if isinstance(number, float)}
    return (
        [*sorted({number for number in found if isinstance(number, int)}), *sorted(floats)]
        if floats
        else sorted(set(found))
    )


@lru_cache(maxsize=2048)
def _numbers(text: str) -> Sequence[float]:
    if typed := re.search(r"[ x<](b?f\d+)>?$", text[-12:]):
        items = re.findall(
            r"(?<![\w\"])(?:0x[0-9A-F]{4,16}\b|-?\d+\.\d*(?:[eE][-+]?\d+)?)", text[:500].partition(" : ")[0]
        )
        floats = [scalar(item, typed[1]) for item in items] if float_width(typed[1]) else []
        return [number for number in floats if math.isfinite(number)]
    values = text[:500].rpartition(" : ")[0] if text.startswith("dense") else text[:500]
    return [int(number) for number in re.findall(r"(?<![\w.+-])-?\d{1,40}(?![\w.])", values)]


@lru_cache(maxsize=256)
def boundaries(width: int) -> list[int]:
    """The ends of the type's range, and of the narrower types that it may be cast to."""
    edges = [1 << (width - 1)] * 3 + [1 << bits for bits in (7, 8, 15, 16, 31, 32) if bits < width - 1]
    return [wrap(edge + step, width) for edge in edges for step in (0, -1)] + [-1, wrap(edges[0] + 1, width)]


def choose(
    types: Sequence[str], constants: Sequence[float], *, many: bool = False, fit: Fit | None = None
) -> Iterator[Arguments]:
    """Distinct argument lists: all of them where there are few, else some thousands, or with `many` no end of them."""
    types = list(map(as_given, types))
    if len(types) <= 8 and all(type == "i1" for type in types):
        yield from itertools.product((0, -1), repeat=len(types))
        return
    picker = _Picker(constants, len(types))
    if many:
        picker.random = random.Random(0).random
    only_integers = all(map(int_width, types))
    seen: set[object] = set()
    repeats = 0
    for round_ in itertools.count():
        args: list[Argument] = []
        picker.sizes, picker.is_singular = (), round_ % 6 == 4
        flags = round_  # booleans count up in binary, so that their combinations all occur
        for position, type in enumerate(types):
            if fit and position in fit:
                wanted = fit[position]
                args.append(wanted if isinstance(wanted, int) else picker.shaped(type, wanted, round_))
            elif type == "i1" and round_ < 16:
                args.append(-(flags & 1))
                flags >>= 1
            else:
                args.append(picker.value(type, round_))
        key = tuple(args) if only_integers else tuple(map(_hashable, args))
        repeats = repeats + 1 if key in seen else 0
        if repeats > 100:
            return
        if not repeats:
            seen.add(key)
            yield tuple(args)


def _hashable(arg: Argument) -> object:
    return repr(arg) if type(arg) is float else arg


# Seeding a generator costs as much as running a small function, so all pickers read from one table.
_RANDOM = [generator.random() for generator in [random.Random(0)] for _ in range(8191)]


class _Picker:
    def __init__(self, constants: Sequence[float], seed: int) -> None:
        integers = [number for number in constants if isinstance(number, int)]
        self.floats = constants[len(integers) :]
        self.constants = [*integers, *(int(number) for number in self.floats if abs(number) < 2**64)] or [0]
        self.sizes: Sequence[int] = ()
        """What the dynamic sizes of the present call are drawn from."""
        self.is_singular = False
        """All floats of the present call are zeros, infinities or the like, which seldom meet by chance."""
        start = (sum(integers[:100]) + seed) * 7919 % len(_RANDOM)
        self.random = itertools.chain(
            map(_RANDOM.__getitem__, range(start, len(_RANDOM))), itertools.cycle(_RANDOM)
        ).__next__

    def one_of(self, items: Sequence[T]) -> T:
        return items[int(self.random() * len(items))]

    def value(self, type: str, round_: int) -> int | float | Shaped:
        if width := int_width(type):
            return wrap(self.integer(width, round_), width)
        if float_width(type):
            return self.floating(type)
        shape = _shape_of(type, VSCALES[round_ % len(VSCALES)])
        if None in shape:
            sizes = self.sizes = self.sizes or self.choose_sizes(round_)
            dynamic = tuple([self.one_of(sizes) if size is None else size for size in shape])
            too_large = math.prod(dynamic) > _MANY_ELEMENTS
            shape = tuple(
                min(new, 2) if old is None and too_large else new for old, new in zip(shape, dynamic, strict=True)
            )
        return self.shaped(type, shape, round_)

    def shaped(self, type: str, shape: tuple[int, ...], round_: int) -> Shaped:
        _shape_of(type, 1)  # which turns down elements that are no scalars
        memref, count = memref_type(type), math.prod(shape)
        element = memref.element if memref else element_of(type)
        is_tame = (round_ % 6 == 3 and float_width(element)) if memref else round_ % 3 == 0
        if (is_tame or count > _MANY_ELEMENTS) and count <= MAX_ELEMENTS:
            return _tame_contents(element, shape, int(self.random() * 32))
        is_stock = round_ < 12 and not (self.is_singular and float_width(element_of(type)))
        return _stock_contents(type, shape, int(self.random() * 32)) if is_stock else self.contents(type, shape)

    def choose_sizes(self, round_: int) -> Sequence[int]:
        """Functions tend to assume that sizes agree, so a call has only one or two. The first calls have plain ones."""
        if round_ < 6:
            return ((4,), (2,), (3,), (2, 3), (5, 2), (3, 4))[round_]
        near = [number + step for number in self.constants if 0 < number < 200 for step in (0, 1)]
        pools = [near if near and self.random() < 0.3 else _SIZES for _ in range(1 + round_ % 2)]
        return [self.one_of(pool) for pool in pools] if round_ > 6 else (0,)

    def floating(self, type: str) -> float:
        if self.is_singular:
            return round_float(self.one_of(_SINGULAR_FLOATS), type)
        kind = self.random()
        if kind < 0.4 and (self.floats or kind < 0.05):  # a constant of the program, or the next value beside it
            value = round_float(self.one_of(self.floats or self.constants) * self.one_of((1, 1, 1, -1)), type)
            return float_from_bits(float_bits(value, type) + self.one_of((0, 0, 1, -1)), type)
        if kind < 0.2 or 0.4 <= kind < 0.5:
            return self.edgy(type)
        value = self.one_of(_FLOATS if kind < 0.75 else _SPECIAL_FLOATS)
        return round_float(value if kind < 0.87 else (self.random() - 0.5) * 1000, type)

    def edgy(self, type: str) -> float:
        """Also ties of narrower types, beside a half, and where whole numbers stop being exact."""
        if (kind := self.random()) < 0.6:
            return round_float(self.one_of(_EDGY_FLOATS), type)
        if kind < 0.72:
            return round_float(1 + self.one_of((1, 3)) / 2 ** self.one_of((2, 3, 4, 5, 8, 11, 24)), type)
        whole = 2.0 ** format_of(type).precision
        value = round_float(self.one_of((0.5, 0.5, 1.5, whole / 2, whole)) * self.one_of((1, -1)), type)
        return float_from_bits(float_bits(value, type) + self.one_of((-1, -1, 1)), type)

    def contents(self, type: str, sizes: tuple[int, ...]) -> Shaped:
        parsed = memref_type(type) or shaped_type(type)
        assert parsed
        if math.prod(sizes) > MAX_ELEMENTS:
            raise Inconclusive(f"{family_of(type)} argument too large")
        return Shaped(sizes, tuple([self.value(parsed.element, 4) for _ in range(math.prod(sizes))]))

    def integer(self, width: int, round_: int) -> int:
        # The first rounds each stay with one kind of value. Later ones mix the kinds.
        kind = (0.0, 0.45, 0.6, 0.2)[round_] if round_ < 4 and self.random() < 0.8 else self.random()
        if kind < 0.15:
            return self.one_of((0, 0, 1))
        if kind < 0.4:
            return self.one_of((-3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8, 10))
        if kind < 0.55:
            return self.one_of(boundaries(width))
        if kind < 0.8:
            return self.one_of(self.constants) + self.one_of((0, 0, 1, -1))
        if kind < 0.85:  # equal to a constant only once it is truncated
            return self.one_of(self.constants) + (1 << self.one_of((8, 16, 32, 32)))
        bits = min(self.one_of((6, 8, width, width)), 1000)
        return int((self.random() - 0.5) * 2**bits) ^ int(self.random() * 64)


@lru_cache(maxsize=1024)
def _shape_of(type: str, vscale: int) -> tuple[Any, ...]:
    parsed = memref_type(type) or shaped_type(type)
    if not parsed or not is_scalar(parsed.element):
        raise unknown_type(parsed.element if parsed else type)
    return parsed.sizes(vscale) if isinstance(parsed, ShapedType) and parsed.scalable else parsed.shape


@lru_cache(maxsize=2048)
def _stock_contents(type: str, sizes: tuple[int, ...], number: int) -> Shaped:
    return _Picker((-5, 9, 12, 100), number).contents(type, sizes)


@lru_cache(maxsize=512)
def _tame_contents(element: str, sizes: tuple[int, ...], number: int) -> Shaped:
    """Small whole numbers that differ, so that a misplaced one shows and a float sum is exact. Some masks are full."""
    count, width = math.prod(sizes), int_width(element)
    if width == 1:
        return Shaped(sizes, tuple(-(number < 12 or (lane + number) % 3 > 0) for lane in range(count)))
    numbers = [(1 + (lane * 5 + number) % 31) * (1 if (lane + number) % 4 else -1) for lane in range(min(count, 124))]
    period = tuple(wrap(n, width) if width else round_float(n, element) for n in numbers)
    return Shaped(sizes, (period * (count // 124 + 1))[:count])


def distinct(types: Sequence[str], args: Arguments) -> Arguments:
    """The call with other contents, in which a cell that is taken for another shows. Odd ones survive products."""
    numbers = itertools.count(3, 2)

    def contents(element: str, count: int) -> tuple[float, ...]:
        taken = itertools.islice(numbers, count)
        return tuple(wrap(n, width) if (width := int_width(element)) else round_float(n, element) for n in taken)

    return tuple(
        arg._replace(elements=contents(memref.element, len(arg.elements)))
        if isinstance(arg, Shaped) and (memref := memref_type(type))
        else arg
        for type, arg in zip(types, args, strict=True)
    )


def divides(function: Op) -> bool:
    """Two affine expressions that divide can agree on most inputs, and mostly differ on some small ones."""
    texts = (text for op in function.walk() for text in (*op.props.values(), *op.attrs.values()) if is_map(text))
    return any(division in text for text in texts for division in DIVISIONS)


def grid(function: Op, args: Arguments, points: int) -> Iterator[Arguments]:
    """The call again, with about so many combinations of small indices."""
    entry = function.regions[0].entry.args
    if axes := [i for i, arg in enumerate(entry) if arg.type == "index" and arg.users][:4]:
        side = min(64, max(3, round(points ** (1 / len(axes)))))
        for point in itertools.product(range(-(side // 5), side - side // 5), repeat=len(axes)):
            chosen = dict(zip(axes, point, strict=True))
            yield tuple(chosen.get(i, arg) for i, arg in enumerate(args))


def with_aliases(function: Op, calls: Sequence[Arguments]) -> Iterator[Arguments]:
    """The calls again, each with one memref in the buffer of another. An argument marked `noalias` is spared."""
    types = list(map(as_given, argument_types(function)))
    memrefs = [i for i, type in enumerate(types) if memref_type(type)]
    if len(memrefs) > 1 and (marks := function.get("arg_attrs")):
        memrefs = [i for i in memrefs if not re.search("noalias|restrict", scan_list(marks, 0)[0][i])]
    options = [(i, Alias(other, shift)) for shift in (0, 1) for other, i in itertools.permutations(memrefs[:12], 2)]
    for number, args in enumerate(calls if options else ()):
        if fitting := [(i, alias) for i, alias in options if can_alias(types[i], alias, types, args)]:
            position, alias = fitting[number % len(fitting)]
            yield (*args[:position], alias, *args[position + 1 :])
