"""Floats of each type, held in Python's own."""

import math
import struct
from enum import IntEnum
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from ..ir.types import FLOAT_WIDTHS
from . import small_floats
from .values import unsigned

# Per type of IEEE's pattern: bits of precision, and the largest exponent.
_IEEE = {"f16": (11, 15), "bf16": (8, 127), "f32": (24, 127), "f64": (53, 1023)}
# How `struct` packs one, and the bits of that which it lacks.
_PACKING = {"f16": ("<e", 0), "bf16": ("<f", 16), "f32": ("<f", 0), "f64": ("<d", 0)}


class Rounding(IntEnum):
    """As arith numbers them."""

    NEAREST_EVEN = 0
    DOWNWARD = 1
    UPWARD = 2
    TOWARD_ZERO = 3
    NEAREST_AWAY = 4


class Format(NamedTuple):
    precision: int
    least_normal: float
    largest: float


@cache
def format_of(type: str) -> Format:
    if type not in _IEEE:
        return Format(*small_floats.limits(type))
    precision, exponent = _IEEE[type]
    return Format(precision, 2.0 ** (1 - exponent), (2 - 2.0 ** (1 - precision)) * 2.0**exponent)


def least_normal(type: str) -> float:
    return format_of(type).least_normal


def is_small(type: str) -> bool:
    """Of eight bits or fewer. Such a type may lack infinities, NaN, a sign or a zero."""
    return type not in _IEEE


def round_float(value: float, type: str) -> float:
    """The nearest value of the type, ties to even. An int is rounded once, not by way of a double.

    A small type puts something else in place of what it lacks.
    """
    if type not in _IEEE:
        return small_floats.coerced(rounded(value, type), type)
    precision, max_exponent = _IEEE[type]
    if isinstance(value, int):
        return float(value) if abs(value).bit_length() <= precision else rounded(value, type)
    if type == "f64" or not value or not math.isfinite(value):
        return value
    if abs(value) >= 2.0 ** (max_exponent + 1):
        return math.copysign(math.inf, value)
    quantum = max(math.frexp(value)[1], 2 - max_exponent) - precision
    nearest = math.ldexp(round(math.ldexp(value, -quantum)), quantum)
    return math.copysign(math.inf if abs(nearest) >= 2.0 ** (max_exponent + 1) else nearest, value)


def rounded(value: float | Fraction, type: str, mode: Rounding = Rounding.NEAREST_EVEN) -> float:
    """Correctly, and as if the type had both signs, zeros, infinities and NaN."""
    if not value or (isinstance(value, float) and not math.isfinite(value)):
        return float(value)
    precision, least, largest = format_of(type)
    size = abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    quantum = Fraction(2) ** (max(exponent, math.frexp(least)[1] - 1) - precision + 1)
    steps, outward = size / quantum, Rounding.UPWARD if value > 0 else Rounding.DOWNWARD
    is_inward = mode not in (Rounding.NEAREST_EVEN, Rounding.NEAREST_AWAY, outward)
    if mode is Rounding.NEAREST_EVEN:
        size = round(steps) * quantum
    elif mode is Rounding.NEAREST_AWAY:
        size = math.floor(steps + Fraction(1, 2)) * quantum
    else:
        size = (math.floor(steps) if is_inward else math.ceil(steps)) * quantum
    result = float(size) if size <= largest else largest if is_inward else math.inf
    return result if value > 0 else -result


def holds(value: float | Fraction, type: str) -> bool:
    """Whether the type has this very value. One zero stands for both."""
    nearest = round_float(rounded(value, type) if isinstance(value, Fraction) else value, type)
    return nearest == value or (nearest != nearest and value != value)


def float_bits(value: float, type: str) -> int:
    if type not in _PACKING:
        return small_floats.bits_of(value, type)
    code, lacking = _PACKING[type]
    return int.from_bytes(struct.pack(code, value), "little") >> lacking


def float_from_bits(bits: int, type: str) -> float:
    bits = unsigned(bits, FLOAT_WIDTHS[type])
    if type not in _PACKING:
        return small_floats.values_of(type)[bits]
    code, lacking = _PACKING[type]
    return struct.unpack(code, (bits << lacking).to_bytes(struct.calcsize(code), "little"))[0]
