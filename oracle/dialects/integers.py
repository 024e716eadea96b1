"""Integer operations, shared by the arith and index dialects. Each makes a function for one op."""

import operator
from collections.abc import Callable
from functools import partial

from ..execution.literals import literal, width_of
from ..execution.registry import Compute, computes
from ..execution.stops import (
    OpenResult,
    OversizedShift,
    PoisonOrUndefined,
    Undefined,
    UndefinedByPoison,
)
from ..execution.values import POISON, Datum, unsigned, wrap
from ..ir import Op, attributes

Binary = Callable[[int, int], int]
divides = partial(computes, takes_poison=True, divisor=1)


def constant(op: Op) -> Callable[[], Datum]:
    value = literal(op["value"], op.result.type)
    return lambda: value


def exact(function: Binary) -> Compute:
    """An operation whose result always fits."""

    def make(op: Op) -> Binary:
        width_of(op.result.type)
        return function

    return make


def on_unsigned(function: Binary) -> Compute:
    def make(op: Op) -> Binary:
        width = width_of(op.result.type)
        half, mask = 1 << (width - 1), (1 << width) - 1
        return lambda a, b: ((function(a & mask, b & mask) + half) & mask) - half

    return make


def wrapping(function: Binary) -> Compute:
    """An operation that wraps, or gives poison where its overflow flags say that it does not."""

    def make(op: Op) -> Callable[[int, int], Datum]:
        width = width_of(op.result.type)
        half, mask = 1 << (width - 1), (1 << width) - 1
        least, flags = -half, attributes.flags(op.get("overflowFlags"))
        if not flags:
            return lambda a, b: n if least <= (n := function(a, b)) < half else ((n + half) & mask) - half

        def checked(a: int, b: int) -> Datum:
            if "nsw" in flags and not -half <= function(a, b) < half:
                return POISON
            if "nuw" in flags and not 0 <= function(a & mask, b & mask) <= mask:
                return POISON
            return wrap(function(a, b), width)

        return checked

    return make


def shift(direction: Compute, *, right: bool) -> Compute:
    def make(op: Op) -> Callable[[int, int], Datum]:
        width, shifted = width_of(op.result.type), direction(op)
        must_be_exact = right and op.get("isExact") is not None

        def checked(a: int, amount: int) -> Datum:
            if unsigned(amount, width) >= width:
                raise OversizedShift
            return POISON if must_be_exact and a & ((1 << amount) - 1) else shifted(a, amount)

        return checked

    return make


shift_left = shift(wrapping(int.__lshift__), right=False)
shift_right_signed = shift(exact(int.__rshift__), right=True)
shift_right_unsigned = shift(on_unsigned(int.__rshift__), right=True)


def truncated_quotient(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def truncated_remainder(a: int, b: int) -> int:
    return a - b * truncated_quotient(a, b)


def ceiling_quotient(a: int, b: int) -> int:
    return -(-a // b)


def division(function: Binary, *, signed: bool) -> Compute:
    """It takes poison: a poison divisor might be zero, and a poison dividend the minimum."""

    def make(op: Op) -> Callable[[int | None, int | None], Datum]:
        width = width_of(op.result.type)
        minimum = -(1 << (width - 1))
        must_be_exact = op.get("isExact") is not None

        def divide(a: int | None, b: int | None) -> Datum:
            if b is None:
                raise UndefinedByPoison("division by poison")
            if b == 0:
                raise Undefined("division by zero")
            if a is None:
                if signed and b == -1 and function is not truncated_remainder:
                    raise PoisonOrUndefined("division of poison by -1")
                return POISON
            if not signed:
                a, b = unsigned(a, width), unsigned(b, width)
            elif a == minimum and b == -1:
                if function is truncated_remainder:  # MLIR's docs are silent; LLVM's srem traps
                    raise OpenResult("remainder of the minimum by -1")
                raise Undefined("signed division overflow")
            return POISON if must_be_exact and a % b else wrap(function(a, b), width)

        return divide

    return make


PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
"""In the order of their numbers in `arith.cmpi`."""


def comparison(predicate: str, type: str) -> Binary:
    holds: Callable[[int, int], bool] = getattr(operator, predicate[-2:])
    mask = (1 << width_of(type)) - 1
    if predicate.startswith("u"):
        return lambda a, b: -holds(a & mask, b & mask)
    return lambda a, b: -holds(a, b)


def cast(*, signed: bool) -> Compute:
    """Extends or truncates."""

    def make(op: Op) -> Callable[[int], Datum]:
        source, target = width_of(op.operands[0].type), width_of(op.result.type)
        flags = attributes.flags(op.get("overflowFlags"))
        non_negative = op.get("nonNeg") is not None
        lossless = op.get("isExact") is not None
        if signed and source <= target and not (flags or non_negative):
            return int

        def convert(a: int) -> Datum:
            result = wrap(a if signed else unsigned(a, source), target)
            if ("nsw" in flags or (lossless and signed)) and result != a:
                return POISON
            if ("nuw" in flags or (lossless and not signed)) and unsigned(a, source) >> target:
                return POISON
            return POISON if non_negative and a < 0 else result

        return convert

    return make
