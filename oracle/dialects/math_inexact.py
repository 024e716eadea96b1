"""The functions of the math dialect, for which MLIR promises no accuracy.

A result is a plain float only where C fixes it: a NaN, a pole, the value at a zero or an infinity, and what lies far
beyond the type's range. Any other is `Inexact`. So no rounding can look like wrong code.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..execution.floats import format_of, holds, is_small, rounded
from ..execution.registry import Compute, computes
from ..execution.stops import Approximated, OpenResult
from ..execution.values import Inexact
from ..ir import Op, attributes
from .rounding import fitted, float_type, with_fast_math

Function = Callable[..., float]
Meaning = Callable[..., float | Inexact]
"""Takes the type, and then the operands."""
_FAR = 0.97
"""A result that is still out of range at this part of its exponent is so by more than any rounding."""


def _total(function: Function, poles: dict[float, float] | None = None, *, odd: bool = False) -> Function:
    """Python raises where C gives a NaN or an infinity."""

    def total(a: float) -> float:
        try:
            return poles[a] if poles and a in poles else function(a)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.copysign(math.inf, a if odd else 1)

    return total


def _is_beyond(value: float, type: str) -> bool:
    return abs(rounded(value, type)) in (0, math.inf)


def _unary(name: str, function: Function, *, grows: bool = False, periodic: bool = False) -> Meaning:
    def meaning(type: str, a: float) -> float | Inexact:
        value = function(a)
        is_edge = abs(a) in (0, math.inf) and value.is_integer()
        is_edge |= abs(a) in (0, 1, math.inf) and abs(value) in (0, math.inf)
        if math.isnan(value) or is_edge or (grows and _is_beyond(value, type) and _is_beyond(function(_FAR * a), type)):
            return fitted(value, type)
        # Near a root or a pole, the sign depends on how well the period is known.
        has_sign = not periodic or (abs(a) < 1000 and 0.01 < abs(value) < 100) or abs(a) < 1
        return Inexact(value, name, type, a, has_sign=has_sign)

    return meaning


def _pow(a: float, b: float) -> float:
    """`b` may be an int that no double holds."""
    is_odd = math.isfinite(b) and b % 2 == 1
    if a < 0 and math.isfinite(a) and not math.isinf(b) and b % 1:  # of a NaN too
        return math.nan
    try:
        size = math.pow(abs(a), b)
    except (OverflowError, ValueError):
        size = math.inf
    return math.copysign(size, a) if is_odd else size


def _power(type: str, a: float, b: float) -> float | Inexact:
    b = b if isinstance(b, float) or abs(b) < 2**1000 else (2**1000 + b % 2) * (1 if b > 0 else -1)
    value = _pow(a, b)
    is_edge = a == 1 or abs(a) in (0, math.inf) or abs(b) in (0, math.inf)
    if is_small(type) and b < 0 and not is_edge and _pow(abs(a), -b) > format_of(type).largest / 2:
        raise OpenResult("a result near the end of its type's range")  # so is the power that it is the inverse of
    # Repeated squaring rounds at each step, as if the base were a little nearer to one.
    slack = 2.0 ** (1 - format_of(type).precision)
    base = max(1.0, abs(a) * (1 - slack)) if abs(a) > 1 else min(1.0, abs(a) * (1 + slack))
    if math.isnan(value) or is_edge or (_is_beyond(value, type) and _is_beyond(_pow(base, _FAR * b), type)):
        return fitted(value, type)
    is_small_and_exact = b % 1 == 0 and abs(b) <= 16 and 2**-8 <= abs(value) <= 2**12 and not is_small(type)
    if is_small_and_exact and holds(Fraction(a) ** int(b), type):
        return Inexact(value, "pow", type, a, float(b), slack=2.0 ** (6 - format_of(type).precision))
    return Inexact(value, "pow", type, a, b)


def _atan2(type: str, y: float, x: float) -> float | Inexact:
    if x == y == 0:
        raise OpenResult("atan2 of two zeros")
    value = math.atan2(y, x)
    is_fixed = math.isnan(value) or (value == 0 and (y == 0 or math.isinf(x)))
    return fitted(value, type) if is_fixed else Inexact(value, "atan2", type, y, x)


def _reciprocal_root(a: float) -> float:
    return 1 / math.sqrt(a) if a else math.copysign(math.inf, a)


def _approximates(*meanings: Meaning) -> Compute:
    """One meaning per result."""

    def make(op: Op) -> Callable[..., Any]:
        type = float_type(op.results[0].type)
        is_bounded = is_small(type) or "ninf" in attributes.flags(op.get("fastmath"))

        def compute(*operands: float) -> Any:
            results = [meaning(type, *operands) for meaning in meanings]
            inexact = [result for result in results if isinstance(result, Inexact)]
            if is_bounded and any(
                abs(each.value) > format_of(type).largest / 2 or not holds(rounded(each.value, type), type)
                for each in inexact
            ):
                raise OpenResult("a result near the end of its type's range")
            if inexact:
                raise Approximated(*results)
            return results[0] if len(results) == 1 else tuple(results)

        return with_fast_math(op, compute)

    return make


_LOGARITHM = {0.0: -math.inf}
_PLAIN: dict[str, Function] = {
    **{name: _total(getattr(math, name)) for name in ("acos", "acosh", "asin", "asinh", "atan", "cbrt", "erf", "tanh")},
    **{name: _total(getattr(math, name), _LOGARITHM) for name in ("log", "log2", "log10")},
    "log1p": _total(math.log1p, {-1.0: -math.inf}),
    "atanh": _total(math.atanh, {1.0: math.inf, -1.0: -math.inf}),
    "rsqrt": _total(_reciprocal_root),
}
_GROWING: dict[str, Function] = {
    **{name: _total(getattr(math, name)) for name in ("exp", "exp2", "expm1", "cosh", "erfc")},
    "sinh": _total(math.sinh, odd=True),
}
_MEANINGS = {
    **{name: _unary(name, function) for name, function in _PLAIN.items()},
    **{name: _unary(name, function, grows=True) for name, function in _GROWING.items()},
    **{name: _unary(name, _total(getattr(math, name)), periodic=True) for name in ("sin", "cos", "tan")},
}
UNARY = tuple(f"math.{name}" for name in _MEANINGS)

for _name, _meaning in {**_MEANINGS, "atan2": _atan2, "powf": _power, "fpowi": _power}.items():
    computes(f"math.{_name}")(_approximates(_meaning))
computes("math.sincos")(_approximates(_MEANINGS["sin"], _MEANINGS["cos"]))
