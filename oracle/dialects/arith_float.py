"""The floating-point half of arith. All NaNs are one value, so their sign and payload are open."""

import math
import operator
from collections.abc import Callable
from typing import Any

from ..execution.floats import float_bits, float_from_bits, least_normal
from ..execution.literals import width_of
from ..execution.registry import Compute, Simplification, computes
from ..execution.stops import OpenEachTime, OpenResult
from ..execution.values import POISON, Datum, unsigned, wrap
from ..ir import Op, attributes
from ..ir.types import float_width
from .rounding import correctly_rounded, fitted, float_type, rounder, with_fast_math

PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
"""In the order of their numbers in `arith.cmpf`."""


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


computes("arith.addf", commutative=True)(correctly_rounded(operator.add))
computes("arith.subf")(correctly_rounded(operator.sub))
computes("arith.mulf", commutative=True)(correctly_rounded(operator.mul, fuses=True))
computes("arith.divf")(correctly_rounded(_divide, fuses=True))
computes("arith.remf")(correctly_rounded(_remainder))
computes("arith.negf", keeps_sign=True)(correctly_rounded(operator.neg))
computes("arith.minimumf", commutative=True, associative=True)(correctly_rounded(_extremum(min, skips_nan=False)))
computes("arith.maximumf", commutative=True, associative=True)(correctly_rounded(_extremum(max, skips_nan=False)))
computes("arith.minnumf", commutative=True, family="float-extremum")(correctly_rounded(_extremum(min, skips_nan=True)))
computes("arith.maxnumf", commutative=True, family="float-extremum")(correctly_rounded(_extremum(max, skips_nan=True)))
for _name in ("arith.extf", "arith.truncf", "arith.convertf"):
    computes(_name, keeps_sign=True)(correctly_rounded(operator.pos, fuses=True))


def _scaling(function: Callable[[float, float], float], *, narrows: bool) -> Compute:
    """The work is done in the wider of the two types. A scale is a power of two, and how it gets there is open."""

    def make(op: Op) -> Callable[..., Datum]:
        source, _, target = (float_type(value.type) for value in (*op.operands, op.result))
        wide, finish = source if narrows else target, rounder(op, target)

        def scale(a: float, factor: float) -> float:
            if not math.isnan(factor) and math.frexp(factor)[0] != 0.5:
                raise OpenResult("a scale that is no power of two")
            return finish(fitted(function(fitted(a, wide), fitted(fitted(factor, "f8E8M0FNU"), wide)), wide))

        return with_fast_math(op, scale)

    return make


def _unscaled(name: str) -> Callable[[Op], list[Simplification]]:
    def edit(op: Op, _: object) -> None:
        op.name = name
        op.set_operands(op.operands[:1])

    return lambda _: [edit]


computes("arith.scaling_extf", simpler=_unscaled("arith.extf"))(_scaling(operator.mul, narrows=False))
computes("arith.scaling_truncf", simpler=_unscaled("arith.truncf"))(_scaling(_divide, narrows=True))


@computes("arith.flush_denormals")
def flush_denormals(op: Op) -> Callable[..., Datum]:
    least = least_normal(float_type(op.result.type))

    def flush(a: float) -> float:
        return fitted(math.copysign(0.0, a), op.result.type) if abs(a) < least else a

    return with_fast_math(op, flush)


@computes("arith.cmpf")
def cmpf(op: Op) -> Callable[..., Datum]:
    float_type(op.operands[0].type)
    predicate = PREDICATES[attributes.integer(op["predicate"])]
    if_unordered = predicate == "true" or predicate.startswith("u")
    relation: Callable[[float, float], bool] | None = getattr(operator, predicate[1:], None)

    def compare(a: float, b: float) -> int:
        if math.isnan(a) or math.isnan(b):
            return -if_unordered
        return -(relation(a, b) if relation else predicate in ("ord", "true"))

    return with_fast_math(op, compare)


def _from_integer(*, signed: bool) -> Compute:
    def make(op: Op) -> Callable[[int], Datum]:
        width, type = width_of(op.operands[0].type), float_type(op.result.type)
        if op.get("nonNeg") is not None:
            return lambda a: POISON if a < 0 else fitted(a, type)
        return lambda a: fitted(a if signed else unsigned(a, width), type)

    return make


def _to_integer(*, signed: bool) -> Compute:
    def make(op: Op) -> Callable[[float], int]:
        float_type(op.operands[0].type)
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
