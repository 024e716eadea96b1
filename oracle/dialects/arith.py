"""The integer half of arith."""

import operator
from collections.abc import Callable
from functools import partial

from ..execution.literals import literal_text, width_of
from ..execution.registry import Compute, Role, computes
from ..execution.values import POISON, Datum, Shaped, unsigned, wrap
from ..ir import Op, attributes
from . import integers
from .integers import divides, division, exact, on_unsigned, wrapping

computes("arith.constant")(integers.constant)

_any_order = partial(computes, commutative=True, associative=True, role=Role.ARITHMETIC)
_any_order("arith.addi", family="sum")(wrapping(operator.add))
computes("arith.subi", role=Role.ARITHMETIC, family="sum")(wrapping(operator.sub))
_any_order("arith.muli", role=Role.SUSPECT)(wrapping(operator.mul))
_any_order("arith.andi")(exact(int.__and__))
_any_order("arith.ori")(exact(int.__or__))
_any_order("arith.xori")(exact(int.__xor__))
_any_order("arith.minsi", family="signed-extremum")(exact(min))
_any_order("arith.maxsi", family="signed-extremum")(exact(max))
_any_order("arith.minui", family="unsigned-extremum")(on_unsigned(min))
_any_order("arith.maxui", family="unsigned-extremum")(on_unsigned(max))

computes("arith.shli", family="shift")(integers.shift_left)
computes("arith.shrsi", family="shift")(integers.shift_right_signed)
computes("arith.shrui", family="shift")(integers.shift_right_unsigned)

divides("arith.divsi")(division(integers.truncated_quotient, signed=True))
divides("arith.divui")(division(int.__floordiv__, signed=False))
divides("arith.remsi", family="remainder")(division(integers.truncated_remainder, signed=True))
divides("arith.remui", family="remainder")(division(operator.mod, signed=False))
divides("arith.ceildivsi")(division(integers.ceiling_quotient, signed=True))
divides("arith.ceildivui")(division(integers.ceiling_quotient, signed=False))
divides("arith.floordivsi")(division(int.__floordiv__, signed=True))

_casts = partial(computes, cast=True, role=Role.ARITHMETIC)
_casts("arith.extsi")(integers.cast(signed=True))
_casts("arith.extui")(integers.cast(signed=False))
_casts("arith.trunci")(integers.cast(signed=True))
_casts("arith.index_cast")(integers.cast(signed=True))
_casts("arith.index_castui", family="arith.index_cast")(integers.cast(signed=False))


def literal_op(text: str, type: str) -> Op:
    return Op("arith.constant", (), (type,), {"value": text})


def constant_op(value: float | Shaped, type: str) -> Op:
    return literal_op(literal_text(value, type), type)


@computes("arith.cmpi", role=Role.COMPARISON)
def cmpi(op: Op) -> integers.Binary:
    return integers.comparison(integers.PREDICATES[attributes.integer(op["predicate"])], op.operands[0].type)


@computes("arith.select", aliases=(1, 2), takes_poison=True, role=Role.PLUMBING)
def select(op: Op) -> Callable[[int | None, Datum, Datum], Datum]:
    return lambda condition, if_true, if_false: POISON if condition is POISON else if_true if condition else if_false


def _extended(function: Callable[[int, int], int], *, signed: bool) -> Compute:
    """The low half, and what did not fit in it."""

    def make(op: Op) -> Callable[[int, int], tuple[int, int]]:
        width, high_width = (width_of(result.type) for result in op.results)

        def halves(a: int, b: int) -> tuple[int, int]:
            full = function(a, b) if signed else function(unsigned(a, width), unsigned(b, width))
            return wrap(full, width), wrap(full >> width, high_width)

        return halves

    return make


computes("arith.addui_extended", commutative=True)(_extended(operator.add, signed=False))
computes("arith.subui_extended")(_extended(operator.sub, signed=False))
computes("arith.mulsi_extended", commutative=True)(_extended(operator.mul, signed=True))
computes("arith.mului_extended", commutative=True)(_extended(operator.mul, signed=False))
