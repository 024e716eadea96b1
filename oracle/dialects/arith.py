"""The integer half of arith."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..execution.literals import width_of
from ..execution.registry import Execute, computes, executes
from ..execution.values import POISON, Datum, unsigned, wrap
from ..ir import Op, attributes
from . import integers
from .integers import division, exact, on_unsigned, wrapping

if TYPE_CHECKING:
    from ..execution.interpreter import Machine

computes("arith.constant")(integers.constant)

computes("arith.addi", commutative=True)(wrapping(operator.add))
computes("arith.subi")(wrapping(operator.sub))
computes("arith.muli", commutative=True)(wrapping(operator.mul))
computes("arith.andi", commutative=True)(exact(int.__and__))
computes("arith.ori", commutative=True)(exact(int.__or__))
computes("arith.xori", commutative=True)(exact(int.__xor__))
computes("arith.minsi", commutative=True)(exact(min))
computes("arith.maxsi", commutative=True)(exact(max))
computes("arith.minui", commutative=True)(on_unsigned(min))
computes("arith.maxui", commutative=True)(on_unsigned(max))

computes("arith.shli")(integers.shift_left)
computes("arith.shrsi")(integers.shift_right_signed)
computes("arith.shrui")(integers.shift_right_unsigned)

computes("arith.divsi", takes_poison=True)(division(integers.truncated_quotient, signed=True))
computes("arith.divui", takes_poison=True)(division(int.__floordiv__, signed=False))
computes("arith.remsi", takes_poison=True)(division(integers.truncated_remainder, signed=True))
computes("arith.remui", takes_poison=True)(division(operator.mod, signed=False))
computes("arith.ceildivsi", takes_poison=True)(division(integers.ceiling_quotient, signed=True))
computes("arith.ceildivui", takes_poison=True)(division(integers.ceiling_quotient, signed=False))
computes("arith.floordivsi", takes_poison=True)(division(int.__floordiv__, signed=True))

computes("arith.extsi")(integers.cast(signed=True))
computes("arith.extui")(integers.cast(signed=False))
computes("arith.trunci")(integers.cast(signed=True))
computes("arith.index_cast")(integers.cast(signed=True))
computes("arith.index_castui")(integers.cast(signed=False))


@computes("arith.cmpi")
def cmpi(op: Op) -> integers.Binary:
    return integers.comparison(integers.PREDICATES[attributes.integer(op["predicate"])], op.operands[0].type)


@computes("arith.select", aliases=(1, 2), takes_poison=True)
def select(op: Op) -> Callable[[Datum, Datum, Datum], Datum]:
    return lambda condition, if_true, if_false: POISON if condition is POISON else if_true if condition else if_false


def _extended(function: Callable[[int, int], int], *, signed: bool) -> Execute:
    """The low half, and what did not fit in it."""

    def execute(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
        width = width_of(op.result.type)
        if POISON in operands:
            return POISON, POISON
        full = function(*(operands if signed else [unsigned(value, width) for value in operands]))
        return wrap(full, width), wrap(full >> width, width_of(op.results[1].type))

    return execute


executes("arith.addui_extended", commutative=True)(_extended(operator.add, signed=False))
executes("arith.subui_extended")(_extended(operator.sub, signed=False))
executes("arith.mulsi_extended", commutative=True)(_extended(operator.mul, signed=True))
executes("arith.mului_extended", commutative=True)(_extended(operator.mul, signed=False))
