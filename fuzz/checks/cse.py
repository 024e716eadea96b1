"""The `cse` check: MLIR's output is structurally the model's."""

from collections.abc import Collection

from ...oracle.execution.reasons import Reason
from ...oracle.execution.registry import entry_of
from ...oracle.execution.stops import Inconclusive
from ...oracle.ir import Module, Op, diff, equal, parse
from ...oracle.models.cse import eliminate
from ...oracle.models.versions import Variant
from ..passes.pipeline import Pipeline
from ..targets import Target
from ..wording.reasons import Obstacle
from .case import Trial
from .findings import Signature
from .variants import anchors, unregistered_in, variant_of


def applies(pipeline: Pipeline) -> bool:
    return bool(pipeline) and all(each.name == "cse" for each in pipeline)


def check(target: Target, trial: Trial) -> None:
    variant = variant_of(target)
    if not variant:
        trial.report.inconclusive.append(Obstacle.NO_VARIANT.about())
        return
    model = trial.case.scratch_module()
    _compare(target, trial, variant, model.op, trial.output.op)
    model.dispose()


def _compare(target: Target, trial: Trial, variant: Variant, model: Op, actual: Op) -> None:
    unregistered = unregistered_in(target, model)
    unknown: dict[Op, Reason] = {}
    try:
        for each in trial.pipeline:
            for root in anchors(model, each):
                _eliminate_what_we_can(root, variant, unregistered, unknown)
    except Inconclusive as raised:
        trial.report.inconclusive.append(raised.reason)
        return
    trial.report.inconclusive += unknown.values()
    pairs = _comparable(model, actual, unknown) if unknown else [(model, actual)]
    for ours, theirs in pairs:
        if not equal(ours, theirs) and not _is_respelled(target, model, trial):
            surplus = len(theirs.walk()) - len(ours.walk())
            how = "keeps more ops than" if surplus > 0 else "keeps fewer ops than" if surplus else "differs from"
            message = f"MLIR's CSE {how} the model"
            trial.find(
                "oracle-mismatch", "cse", message, signature=Signature(how), detail=diff(ours, theirs, "model", "MLIR")
            )
            return


def _is_respelled(target: Target, model: Op, trial: Trial) -> bool:
    """MLIR simplifies an affine expression a little further each time that it reads one."""
    if "affine_" not in trial.case.text:
        return False
    read = target.run_one(str(Module(model)))
    return read.status == "ok" and equal(parse(read.text), trial.output)


def _eliminate_what_we_can(
    root: Op, variant: Variant, unregistered: Collection[str], unknown: dict[Op, Reason]
) -> None:
    """Where a module holds only symbols, an unknown op spoils its own function and no other."""
    try:
        eliminate(root, variant, unregistered)
    except Inconclusive as raised:
        parts = root.regions[0].entry.ops if entry_of(root.name).module else []
        if parts and all(entry_of(part.name).symbol for part in parts):
            for part in parts:
                _eliminate_what_we_can(part, variant, unregistered, unknown)
        elif root.block:
            unknown[root] = raised.reason
        else:
            raise


def _comparable(ours: Op, theirs: Op, unknown: Collection[Op]) -> list[tuple[Op, Op]]:
    if ours in unknown:
        return []
    if ours.name == theirs.name and entry_of(ours.name).module and any(op in unknown for op in ours.walk()):
        mine, others = ours.regions[0].entry.ops, theirs.regions[0].entry.ops
        if len(mine) == len(others):
            return [pair for a, b in zip(mine, others, strict=True) for pair in _comparable(a, b, unknown)]
    return [(ours, theirs)]
