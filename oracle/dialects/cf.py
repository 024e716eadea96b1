from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..execution.literals import dense
from ..execution.registry import Effect, executes
from ..execution.values import Aborted, Datum, Jump
from ..ir import Op
from .control import consecutive, decided

if TYPE_CHECKING:
    from ..execution.interpreter import Machine

_after_selector = consecutive(1)


@executes("cf.br", terminator=True, forwarded=consecutive(0))
def br(machine: Machine, op: Op, operands: Sequence[Datum]) -> Jump:
    return Jump((op.successors[0], operands))


@executes("cf.cond_br", terminator=True, forwarded=_after_selector)
def cond_br(machine: Machine, op: Op, operands: Sequence[Datum]) -> Jump:
    if_true, if_false = op.successors
    split = 1 + len(if_true.args)
    return Jump((if_true, operands[1:split]) if decided(operands[0]) else (if_false, operands[split:]))


@executes("cf.switch", terminator=True, forwarded=_after_selector)
def switch(machine: Machine, op: Op, operands: Sequence[Datum]) -> Jump:
    selector, cases = decided(operands[0]), case_values(op)
    taken = cases.index(selector) + 1 if selector in cases else 0
    positions = _after_selector(op)[taken]
    return Jump((op.successors[taken], operands[positions.start : positions.stop]))


def case_values(switch: Op) -> Sequence[int]:
    count = len(switch.successors) - 1
    return dense(switch["case_values"], switch.operands[0].type, count) if count else ()


@executes("cf.assert", effects=Effect.WRITE)
def assert_(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    if not decided(operands[0]):
        raise Aborted("assertion failed")
    return ()
