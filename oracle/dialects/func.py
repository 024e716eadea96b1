from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..execution.registry import Effect, declare, executes
from ..execution.values import POISON, Datum, Undefined
from ..ir import Op, attributes
from .control import leave

if TYPE_CHECKING:
    from ..execution.interpreter import Machine

declare("func.func", effects=Effect.UNKNOWN, isolated=True, symbol=True)
executes("func.return", terminator=True)(leave)


def _invoke(machine: Machine, op: Op, callee: Op, args: Sequence[Datum]) -> Sequence[Datum]:
    if callee.regions and callee.regions[0].blocks:
        return machine.call(callee, args)
    return machine.call_external(op, attributes.symbol(callee["sym_name"]), args)


@executes("func.call", effects=Effect.UNKNOWN)
def call(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    return _invoke(machine, op, machine.interpreter.lookup(op, op["callee"]), operands)


@executes("func.constant")
def constant(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    return (machine.interpreter.lookup(op, op["value"]),)


@executes("func.call_indirect", effects=Effect.UNKNOWN)
def call_indirect(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    if operands[0] is POISON:
        raise Undefined("call of poison")
    return _invoke(machine, op, operands[0], operands[1:])
