"""The ops of the math dialect that have one right result. The others are in `math_inexact.py`."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..execution.floats import least_normal
from ..execution.literals import width_of
from ..execution.registry import OPS, Compute, computes
from ..execution.stops import OpenEachTime, OpenOrUndefined
from ..execution.values import POISON, Datum, unsigned, wrap
from ..ir import Op
from .rounding import correctly_rounded, float_type, with_fast_math


def _on_integers(function: Callable[..., int]) -> Compute:
    """The function gets the width first."""

    def make(op: Op) -> Callable[..., int]:
        width = width_of(op.result.type)

        def compute(*operands: int) -> int:
            return wrap(function(width, *operands), width)

        return compute

    return make


def _power(width: int, base: int, exponent: int) -> int:
    if exponent >= 0:
        return pow(base, exponent, 1 << width)
    if base == 0:
        raise OpenOrUndefined("a negative power of zero")
    return base ** (exponent & 1) if abs(base) == 1 else 0


def _absolute(width: int, a: int) -> int:
    return abs(a)


def _leading_zeros(width: int, a: int) -> int:
    return width - unsigned(a, width).bit_length()


def _trailing_zeros(width: int, a: int) -> int:
    return (a & -a).bit_length() - 1 if a else width


def _ones(width: int, a: int) -> int:
    return unsigned(a, width).bit_count()


computes("math.absi")(_on_integers(_absolute))
computes("math.ctlz")(_on_integers(_leading_zeros))
computes("math.cttz")(_on_integers(_trailing_zeros))
computes("math.ctpop")(_on_integers(_ones))
computes("math.ipowi")(_on_integers(_power))


def _to_whole(function: Callable[[float], int]) -> Compute:
    def whole(a: float) -> float:
        return math.copysign(function(a), a) if math.isfinite(a) else a

    return correctly_rounded(whole)


def _half_away(a: float) -> int:
    return math.floor(abs(Fraction(a)) + Fraction(1, 2))


def _copy_sign(a: float, b: float) -> float:
    if math.isnan(b) and not math.isnan(a):
        raise OpenEachTime("bits of a NaN")
    return math.copysign(a, b)


def _root(a: float) -> float:
    return math.nan if a < 0 else math.sqrt(a)


def _fused(a: Any, b: Any, c: Any) -> Any:
    """A finite product cannot cancel an infinity, even where a double has no room for it."""
    return c if isinstance(c, float) and math.isinf(c) and math.isfinite(a) and math.isfinite(b) else a * b + c


fused_multiply_add = correctly_rounded(_fused, needs_all_digits=True)

computes("math.absf")(correctly_rounded(abs))
computes("math.copysign")(correctly_rounded(_copy_sign))
computes("math.ceil")(_to_whole(math.ceil))
computes("math.floor")(_to_whole(math.floor))
computes("math.trunc")(_to_whole(math.trunc))
computes("math.round")(_to_whole(_half_away))
computes("math.roundeven")(_to_whole(round))
computes("math.sqrt")(correctly_rounded(_root, fuses=True))
computes("math.fma", family="fma")(fused_multiply_add)


def _tests(test: Callable[[float, str], bool]) -> Compute:
    def make(op: Op) -> Callable[..., Datum]:
        type = float_type(op.operands[0].type)

        def classify(a: float) -> int:
            return -test(a, type)

        return with_fast_math(op, classify)

    return make


computes("math.isnan")(_tests(lambda a, _: math.isnan(a)))
computes("math.isinf")(_tests(lambda a, _: math.isinf(a)))
computes("math.isfinite")(_tests(lambda a, _: math.isfinite(a)))
computes("math.isnormal")(_tests(lambda a, type: least_normal(type) <= abs(a) < math.inf))


@computes("math.clampf")
def clampf(op: Op) -> Callable[..., Datum]:
    """As trunk defines it. 22 has the bounds the other way round; see `models/liberties.py`."""
    minimum, maximum = OPS["arith.minimumf"].compute, OPS["arith.maximumf"].compute
    assert minimum and maximum
    at_most, at_least = minimum(op), maximum(op)

    def clamp(a: float, low: float, high: float) -> Datum:
        return POISON if low > high or (capped := at_most(a, high)) is POISON else at_least(capped, low)

    return clamp
