"""From the exact result of a float op to its value: rounding, the limits of small types, and fast-math flags."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..execution.floats import Rounding, format_of, holds, is_small, round_float, rounded
from ..execution.registry import Compute
from ..execution.stops import OpenResult, unknown_type
from ..execution.values import POISON
from ..ir import Op, attributes
from ..ir.types import float_width


def float_type(type: str) -> str:
    if not float_width(type):
        raise unknown_type(type)
    return type


def fitted(exact: float | Fraction, type: str, mode: Rounding | None = None) -> float:
    """Without a `mode`, rounding is left to the target. For the common types that is always to the nearest even."""
    if not is_small(type):
        if mode or isinstance(exact, Fraction):
            return rounded(exact, type, mode or Rounding.NEAREST_EVEN)
        return round_float(exact, type)
    result = rounded(exact, type, mode or Rounding.NEAREST_EVEN)
    if not holds(result, type):
        raise OpenResult("a value that a small float type lacks")
    if mode is None and math.isfinite(result) and result != exact:
        neighbours = rounded(exact, type, Rounding.DOWNWARD), rounded(exact, type, Rounding.UPWARD)
        if format_of(type).precision == 1 or sum(neighbours) == 2 * exact:  # a bare exponent is cut off, not rounded
            raise OpenResult("rounding to a small float type")
    return round_float(result, type)


def _mode(op: Op) -> Rounding | None:
    text = op.get("roundingmode")
    return None if text is None else Rounding(attributes.integer(text))


def rounder(op: Op, type: str) -> Callable[[float | Fraction], float]:
    mode = _mode(op)
    return lambda exact: fitted(exact, type, mode)


def with_fast_math(op: Op, function: Callable[..., Any]) -> Callable[..., Any]:
    """`contract` alone leaves a result fixed, if the function sees to what fusing could change."""
    flags = attributes.flags(op.get("fastmath"))
    if not flags:
        return function

    def is_ruled_out(value: object) -> bool:
        return isinstance(value, float) and not math.isfinite(value) and ("nnan" if value != value else "ninf") in flags

    def checked(*operands: float) -> Any:
        if flags - {"nnan", "ninf", "contract"}:
            raise OpenResult("fast-math")
        results: Any = POISON if any(map(is_ruled_out, operands)) else function(*operands)
        if len(op.results) > 1:
            return results if results and not any(map(is_ruled_out, results)) else (POISON,) * len(op.results)
        return POISON if is_ruled_out(results) else results

    return checked


def correctly_rounded(function: Callable[..., Any], *, fuses: bool = False, needs_all_digits: bool = False) -> Compute:
    """For a function that takes fractions too. An op that `fuses` may hand its result on unrounded.

    A double holds over twice the digits of the narrower types, so for one operation rounding twice does no harm.
    """

    def make(op: Op) -> Callable[..., Any]:
        type, mode = float_type(op.result.type), _mode(op)
        float_type(op.operands[0].type)
        may_fuse = fuses and "contract" in attributes.flags(op.get("fastmath"))

        def plainly(*operands: float) -> float:
            return round_float(function(*operands), type)

        def carefully(*operands: float) -> float:
            exact = function(*operands)
            is_pole = not (math.isfinite(exact) or all(operands))
            if (mode or may_fuse or needs_all_digits) and all(map(math.isfinite, operands)) and not is_pole:
                precise = function(*map(Fraction, operands))
                if mode is Rounding.DOWNWARD and not precise and len(operands) > 1:
                    raise OpenResult("the sign of a zero when rounding downward")
                exact = precise if precise or (needs_all_digits and exact) else exact
            if may_fuse and not holds(exact, type):
                raise OpenResult("fast-math")
            return fitted(exact, type, mode)

        return with_fast_math(op, carefully if mode or may_fuse or needs_all_digits or is_small(type) else plainly)

    return make
