"""The floating-point half of arith. All NaNs are one value, so their sign and payload are open."""

import math
import operator
from collections.abc import Callable
from typing import Any

from ..execution.floats import float_bits, float_from_bits, least_normal, round_float
from ..execution.literals import width_of
from ..execution.registry import Compute, computes
from ..execution.stops import Inconclusive, OpenEachTime, OpenResult, unknown_type
from ..execution.values import POISON, Datum, unsigned, wrap
from ..ir import Op, attributes
from ..ir.types import float_width

PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
"""In the order of their numbers in `arith.cmpf`."""


def _float_type(type: str) -> str:
    if not float_width(type):
        raise unknown_type(type)
    return type


def _with_fast_math(op: Op, function: Callable[..., float]) -> Callable[..., Datum]:
    if op.get("roundingmode") not in (None, "0 : i32"):
        raise Inconclusive("rounding mode")
    flags = attributes.flags(op.get("fastmath"))
    if not flags:
        return function

    def checked(*operands: float) -> Datum:
        if flags - {"nnan", "ninf"}:
            raise OpenResult("fast-math")
        result = function(*operands)
        for value in (*operands, result):
            if ("nnan" in flags and math.isnan(value)) or ("ninf" in flags and math.isinf(value)):
                return POISON
        return result

    return checked


def _rounded(function: Callable[..., float]) -> Compute:
    """A double holds over twice the digits of the narrower types, so rounding twice does no harm."""

    def make(op: Op) -> Callable[..., Datum]:
        type = _float_type(op.result.type)
        _float_type(op.operands[0].type)

        def compute(*operands: float) -> float:
            return round_float(function(*operands), type)

        return _with_fast_math(op, compute)

    return make


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _remainder(a: float, b: float) -> float:
    return math.nan if b == 0 or math.isinf(a) else math.fmod(a, b)


def _extremum(pick: Callable[..., float], *, skips_nan: bool) -> Callable[[float, float], float]:
    def order(value: float) -> tuple[float, float]:
        return value, math.copysign(1, value)

    def choose(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return (b if math.isnan(a) else a) if skips_nan else math.nan
        if skips_nan and a == b and order(a) != order(b):
            raise OpenResult("minnum or maxnum of both zeros")
        return pick(a, b, key=order)

    return choose


computes("arith.addf", commutative=True)(_rounded(operator.add))
computes("arith.subf")(_rounded(operator.sub))
computes("arith.mulf", commutative=True)(_rounded(operator.mul))
computes("arith.divf")(_rounded(_divide))
computes("arith.remf")(_rounded(_remainder))
computes("arith.negf")(_rounded(float.__neg__))
computes("arith.minimumf", commutative=True, associative=True)(_rounded(_extremum(min, skips_nan=False)))
computes("arith.maximumf", commutative=True, associative=True)(_rounded(_extremum(max, skips_nan=False)))
computes("arith.minnumf", commutative=True, family="float-extremum")(_rounded(_extremum(min, skips_nan=True)))
computes("arith.maxnumf", commutative=True, family="float-extremum")(_rounded(_extremum(max, skips_nan=True)))
computes("arith.extf")(_rounded(float))
computes("arith.truncf")(_rounded(float))
computes("arith.convertf")(_rounded(float))


@computes("arith.flush_denormals")
def flush_denormals(op: Op) -> Callable[..., Datum]:
    least = least_normal(_float_type(op.result.type))

    def flush(a: float) -> float:
        return math.copysign(0.0, a) if abs(a) < least else a

    return _with_fast_math(op, flush)


@computes("arith.cmpf")
def cmpf(op: Op) -> Callable[..., Datum]:
    _float_type(op.operands[0].type)
    predicate = PREDICATES[attributes.integer(op["predicate"])]
    if_unordered = predicate == "true" or predicate.startswith("u")
    relation: Callable[[float, float], bool] | None = getattr(operator, predicate[1:], None)

    def compare(a: float, b: float) -> int:
        if math.isnan(a) or math.isnan(b):
            return -if_unordered
        return -(relation(a, b) if relation else predicate in ("ord", "true"))

    return _with_fast_math(op, compare)


def _from_integer(*, signed: bool) -> Compute:
    def make(op: Op) -> Callable[[int], Datum]:
        width, type = width_of(op.operands[0].type), _float_type(op.result.type)
        if op.get("nonNeg") is not None:
            return lambda a: POISON if a < 0 else round_float(a, type)
        return lambda a: round_float(a if signed else unsigned(a, width), type)

    return make


def _to_integer(*, signed: bool) -> Compute:
    def make(op: Op) -> Callable[[float], int]:
        _float_type(op.operands[0].type)
        width = width_of(op.result.type)
        low = -(1 << (width - 1)) if signed else 0

        def convert(a: float) -> int:
            if not math.isfinite(a) or not low <= int(a) < low + (1 << width):
                raise OpenResult("float out of an integer's range")
            return wrap(int(a), width)

        return convert

    return make


computes("arith.sitofp", family="int-to-float")(_from_integer(signed=True))
computes("arith.uitofp", family="int-to-float")(_from_integer(signed=False))
computes("arith.fptosi")(_to_integer(signed=True))
computes("arith.fptoui")(_to_integer(signed=False))


@computes("arith.bitcast")
def bitcast(op: Op) -> Callable[[float], Datum]:
    source, target = op.operands[0].type, op.result.type
    width = float_width(source) or width_of(source)
    if not float_width(target):
        width_of(target)

    def convert(a: Any) -> Datum:
        if float_width(source):
            if math.isnan(a):
                raise OpenEachTime("bits of a NaN")
            a = float_bits(a, source)
        return float_from_bits(a, target) if float_width(target) else wrap(a, width)

    return convert
