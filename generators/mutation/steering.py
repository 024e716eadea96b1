"""Runs a new program, and repairs what makes it undefined on most of its inputs."""

from ...oracle.execution.literals import scalar_text
from ...oracle.execution.refinement import Effort, Reference
from ...oracle.execution.runs import Run
from ...oracle.execution.values import POISON, OutOfFuel, Undefined
from ...oracle.ir import Module, Op

_PROMISES = ("overflowFlags", "fastmath", "isExact")


def steer(module: Module, effort: Effort) -> Reference:
    reference = Reference(module, effort)
    for _ in range(3):
        runs = [run for name in reference.functions for _, run in reference.runs(name)]
        spoiled = [
            run
            for run in runs
            if isinstance(run.stop, Undefined | OutOfFuel) or run.maybe_undefined or POISON in run.results
        ]
        if 2 * len(spoiled) < len(runs) or not _repair(module, spoiled):
            break
        reference = Reference(module, effort)
    return reference


def _repair(module: Module, spoiled: list[Run]) -> bool:
    repaired = False
    for op in module.op.walk():
        if op.name == "scf.for" and op.props and any(isinstance(run.stop, OutOfFuel) for run in spoiled):
            op.props, repaired = {}, True  # as unsigned, a negative bound is huge
        elif any(name in op.props for name in _PROMISES) and any(_makes_poison(op, run) for run in spoiled):
            op.props = {name: value for name, value in op.props.items() if name not in _PROMISES}
            repaired = True
        elif op.name == "ub.poison":
            op.name, op.props, repaired = "arith.constant", {"value": scalar_text(0, op.result.type)}, True
        elif ("div" in op.name or "rem" in op.name) and any(run.stop and run.stop.op is op for run in spoiled):
            three = Op("arith.constant", (), (op.result.type,), {"value": scalar_text(3, op.result.type)})
            assert op.block
            op.block.insert(op.block.ops.index(op), three)
            op.set_operand(1, three.result)
            repaired = True
    return repaired


def _makes_poison(op: Op, run: Run) -> bool:
    """A promise that fails only now and then is worth keeping, but a loop hides where poison began."""
    return run.values.get(op.result, 0) is POISON
