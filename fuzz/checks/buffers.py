"""The `buffers` check: upstream places allocations, copies and frees where the models do."""

from collections.abc import Callable

from ...oracle.execution.registry import OPS
from ...oracle.execution.stops import Inconclusive, unknown_op
from ...oracle.ir import Op, diff, equal
from ...oracle.ir.types import is_memref
from ...oracle.models.deallocation import deallocate
from ...oracle.models.hoisting import hoist, hoist_from_loops
from ...oracle.models.placement import difference
from ..passes.pipeline import Pipeline
from ..targets import Target
from ..wording.reasons import Obstacle
from .case import Trial
from .findings import Signature
from .variants import anchors, hoists, unregistered_in

_DEALLOCATION = "buffer-deallocation"
_MODELS: dict[str, Callable[[Op], None]] = {
    "buffer-hoisting": hoist,
    "buffer-loop-hoisting": hoist_from_loops,
    _DEALLOCATION: deallocate,
}


def applies(pipeline: Pipeline) -> bool:
    return bool(pipeline) and all(each.name in _MODELS for each in pipeline)


def check(target: Target, trial: Trial) -> None:
    """A hoisting must be the model's. A deallocation may be safe in other ways, which are only counted."""
    report, frees = trial.report, any(each.name == _DEALLOCATION for each in trial.pipeline)
    if report.findings:  # the heap fault says more
        return
    if not hoists(target):
        report.inconclusive.append(Obstacle.NO_VARIANT.about())
        return
    ours, theirs = trial.case.module.op.clone(), trial.output.op.clone()
    unknown = {op.name for op in ours.walk() if _may_carry_buffers(op)} - OPS.keys() - unregistered_in(target, ours)
    try:
        if unknown:
            raise unknown_op(min(unknown))
        for each in trial.pipeline:
            for function in anchors(ours, each):
                _MODELS[each.name](function)
    except Inconclusive as raised:
        if trial.requested or not frees:
            report.inconclusive.append(raised.reason)
        return
    how = difference(ours, theirs) if frees else None if equal(ours, theirs) else "an allocation in another place"
    if how and frees and not trial.requested:
        report.differences.append(how)
    elif how:
        message = f"against the model, MLIR has {how}"
        trial.find(
            "oracle-mismatch", "buffers", message, signature=Signature(how), detail=diff(ours, theirs, "model", "MLIR")
        )


def _may_carry_buffers(op: Op) -> bool:
    """An op that only takes buffers, and gives none, is a use like any other."""
    return bool(op.regions or op.successors) or any(is_memref(result.type) for result in op.results)
