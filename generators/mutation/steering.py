"""Runs a new program, and repairs what makes it undefined on most of its inputs."""

from ...oracle.dialects.arith import constant_op
from ...oracle.execution.reference import Reference
from ...oracle.execution.registry import entry_of
from ...oracle.execution.runs import Run
from ...oracle.execution.stops import OutOfFuel, Undefined
from ...oracle.execution.values import POISON
from ...oracle.ir import Module, Op
from ...oracle.ir.types import is_scalar

_PROMISES = ("overflowFlags", "fastmath", "isExact")


def steer(reference: Reference) -> Reference:
    module = reference.module
    for _ in range(3):
        runs = [run for name in reference.functions for _, run in reference.runs(name)]
        spoiled = [
            run
            for run in runs
            if isinstance(run.stop, Undefined | OutOfFuel) or run.maybe_undefined or POISON in run.results
        ]
        if 2 * len(spoiled) < len(runs) or not _repair(module, spoiled):
            break
        reference = Reference(module, reference.effort, meant=reference.meant)
    return reference


def _repair(module: Module, spoiled: list[Run]) -> bool:
    repaired = False
    for op in module.op.walk():
        entry = entry_of(op.name)
        if entry.bounds and "unsignedCmp" in op.props and any(isinstance(run.stop, OutOfFuel) for run in spoiled):
            op.props, repaired = {}, True  # as unsigned, a negative bound is huge
        elif any(name in op.props for name in _PROMISES) and any(_makes_poison(op, run) for run in spoiled):
            op.props = {name: value for name, value in op.props.items() if name not in _PROMISES}
            repaired = True
        elif entry.poison and is_scalar(op.result.type):
            zero = constant_op(0, op.result.type)
            op.name, op.props, repaired = zero.name, zero.props, True
        elif (
            entry.divisor is not None
            and is_scalar(op.result.type)
            and any(run.stop and run.stop.op is op for run in spoiled)
        ):
            three = constant_op(3, op.result.type)
            assert op.block
            op.block.insert(op.block.ops.index(op), three)
            op.set_operand(entry.divisor, three.result)
            repaired = True
    return repaired


def _makes_poison(op: Op, run: Run) -> bool:
    """A promise that fails only now and then is worth keeping, but a loop hides where poison began."""
    return run.values.get(op.result, 0) is POISON
