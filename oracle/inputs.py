"""Chooses the arguments that a function is run on. The choice depends on the module alone."""

import itertools
import math
import random
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from .interpreter import Contents
from .ir import Op
from .ir.syntax import ParseError, scan_list
from .ir.types import FLOAT_WIDTHS, int_width, memref_type
from .literals import unsupported
from .runtime import Datum, Inconclusive, round_float, wrap

Arguments = tuple[Datum, ...]
MAX_ARGUMENT_ELEMENTS = 4096
_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 3.0, 0.1, 255.0, 1e-7, 16777217.0, 1e38, 1e-40)
_SPECIAL_FLOATS = (math.inf, -math.inf, math.nan)
_CONSTANT_HOLDERS = {"value", "cases", "case_values", "map", "condition", "upperBoundMap"}


def constants_in(ops: Sequence[Op]) -> list[int]:
    found: list[int] = []
    for op in ops:
        for name in op.props:
            if name in _CONSTANT_HOLDERS:
                found += _numbers(op.props[name])
    return sorted(set(found))


@lru_cache(maxsize=2048)
def _numbers(text: str) -> list[int]:
    values = text[:500].rpartition(" : ")[0] if text.startswith("dense") else text[:500]
    return [int(number) for number in re.findall(r"(?<![\w.+-])-?\d{1,40}(?![\w.])", values)]


@lru_cache(maxsize=256)
def boundaries(width: int) -> list[int]:
    """The ends of the type's range, and of the narrower types that it may be cast to."""
    edges = [1 << (width - 1)] * 3 + [1 << bits for bits in (7, 8, 15, 16, 31, 32) if bits < width - 1]
    return [wrap(edge + step, width) for edge in edges for step in (0, -1)] + [-1, wrap(edges[0] + 1, width)]


def choose(types: Sequence[str], constants: Sequence[int]) -> Iterator[Arguments]:
    """Distinct argument lists: all of them where there are few, else without end."""
    if len(types) <= 8 and all(type == "i1" for type in types):
        yield from itertools.product((0, -1), repeat=len(types))
        return
    picker = _Picker(constants, sum(constants[:100]) + len(types))
    only_integers = all(map(int_width, types))
    seen: set[object] = set()
    repeats = 0
    for round_ in itertools.count():
        args: list[Datum] = []
        flags = round_  # booleans count up in binary, so that their combinations all occur
        for type in types:
            if type == "i1" and round_ < 16:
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


def _hashable(arg: Datum) -> object:
    return arg if type(arg) is int else repr(arg) if type(arg) is float else tuple(arg.elements)


# Seeding a generator costs as much as running a small function, so all pickers read from one table.
_RANDOM = [generator.random() for generator in [random.Random(0)] for _ in range(8191)]


class _Picker:
    def __init__(self, constants: Sequence[int], seed: int) -> None:
        self.constants = constants or [0]
        start = seed * 7919 % len(_RANDOM)
        self.random = itertools.chain(
            map(_RANDOM.__getitem__, range(start, len(_RANDOM))), itertools.cycle(_RANDOM)
        ).__next__

    def one_of(self, items: Sequence[Datum]) -> Datum:
        return items[int(self.random() * len(items))]

    def value(self, type: str, round_: int) -> Datum:
        if width := int_width(type):
            return wrap(self.integer(width, round_), width)
        if type in FLOAT_WIDTHS:
            kind = self.random()
            value = self.one_of(_FLOATS if kind < 0.7 else _SPECIAL_FLOATS)
            return round_float(value if kind < 0.85 else (self.random() - 0.5) * 1000, type)
        # All dynamic sizes of a call agree, since functions tend to assume so.
        size = 2 + (round_ + 2) % 3
        if round_ < 12:
            return _stock_contents(type, size, int(self.random() * 32))
        return self.contents(type, size)

    def contents(self, type: str, dynamic_size: int) -> Contents:
        memref = memref_type(type)
        if not memref or (not int_width(memref.element) and memref.element not in FLOAT_WIDTHS):
            raise unsupported(memref.element if memref else type)
        sizes = tuple(dynamic_size if size is None else size for size in memref.shape)
        if math.prod(sizes) > MAX_ARGUMENT_ELEMENTS:
            raise Inconclusive("memref argument too large")
        return Contents(sizes, [self.value(memref.element, 4) for _ in range(math.prod(sizes))])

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


@lru_cache(maxsize=2048)
def _stock_contents(type: str, dynamic_size: int, number: int) -> Contents:
    return _Picker((-5, 9, 12, 100), number).contents(type, dynamic_size)


def parse_arguments(text: str, types: Sequence[str]) -> Arguments:
    """From text such as `3, -1, 0.5, [1, 2]`. Raises ValueError where it does not fit the types."""
    try:
        items = scan_list(f"({text})", 0)[0]
    except ParseError:
        raise ValueError("the brackets do not match") from None
    if len(items) != len(types):
        raise ValueError(f"expected {len(types)} arguments ({', '.join(types)}), got {len(items)}")
    return tuple(_parse_value(item, type) for item, type in zip(items, types, strict=True))


def _parse_value(text: str, type: str) -> Datum:
    memref = memref_type(type)
    if memref:
        sizes: list[int] = []
        level = [text]
        for expected in memref.shape or (1,):
            rows = [scan_list(row, 0)[0] if row.startswith("[") else [] for row in level]
            sizes.append(len(rows[0]) if rows else expected or 0)
            if any(len(row) != sizes[-1] for row in rows) or expected not in (None, sizes[-1]):
                raise ValueError(f"{text} does not have the shape of {type}")
            level = [item for row in rows for item in row]
        return Contents(tuple(sizes[: len(memref.shape)]), [_parse_value(x, memref.element) for x in level])
    width = int_width(type)
    try:
        if type in FLOAT_WIDTHS:
            return round_float(float(text), type)
        value = {"true": 1, "false": 0}[text] if text in ("true", "false") else int(text, 0)
    except ValueError:
        raise ValueError(f"{text!r} is no value of type {type}") from None
    if not width or not -(1 << (width - 1)) <= value < 1 << width:
        raise ValueError(f"{text} does not fit in {type}")
    return wrap(value, width)
