"""The `semantics` check: the output refines the input."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ...oracle.execution.differences import Promises
from ...oracle.execution.heap import HeapFault
from ...oracle.execution.reasons import Reason, Why
from ...oracle.execution.reference import Reference
from ...oracle.execution.refinement import Mismatch, judge
from ...oracle.execution.registry import OPS
from ...oracle.execution.runs import Seen
from ...oracle.execution.stops import OutOfBounds, Undefined, UndefinedByPoison
from ...oracle.execution.values import POISON, Shaped
from ...oracle.ir import Module
from ...oracle.ir.symbols import is_schedule, loose_code
from ...oracle.models import contracts, liberties
from ...oracle.models.repeats import only_drops_repeats
from ..passes.catalogue import contract_of, is_upstream, promises_of
from ..passes.pipeline import Pipeline
from ..targets import Target
from ..wording import witness
from . import cse
from .case import Case, Trial
from .findings import Precision, Signature


def check(target: Target, trial: Trial) -> None:
    promises, report = promises_of(trial.pipeline), trial.report
    is_modelled = trial.case.is_ours and cse.applies(trial.pipeline)
    if (trial.unchanged and not promises.frees_everything) or (
        is_modelled and only_drops_repeats(trial.case.module, trial.output)
    ):
        report.judged = True
        return
    reference = reference_for(target, trial.case, trial.pipeline, trial.output)
    verdict = judge(reference, trial.output, promises_on(target, trial.pipeline))
    loose = [] if verdict.mismatch or is_modelled or trial.case.function else loose_code(reference.module)
    if loose and loose != loose_code(trial.output):
        verdict.inconclusive = verdict.inconclusive if reference.functions else []
        verdict.give_up(Reason(Why.LOOSE_CODE_CHANGED))
    report.inconclusive += verdict.inconclusive
    report.judged = verdict.judged
    if verdict.mismatch:
        find(trial, verdict.mismatch)


def reference_for(target: Target, case: Case, pipeline: Pipeline, output: Module) -> Reference:
    """An op that MLIR does not know is an unknown call, unless a pass may know it by name and has rewritten it."""
    before = Counter[str]() if case.is_ours else _strangers(case.module)
    names = target.undefined_ops(before)
    if names and not is_upstream(pipeline):
        after = _strangers(output)
        names = frozenset(name for name in names if before[name] == after[name])
    # These passes may hand a callee a copy, which shows only if the callee writes.
    may_copy = promises_of(pipeline).frees_everything or contracts.REWRITES_RESULT in contract_of(pipeline)
    return case.reference(callees_write=not may_copy, unregistered=names)


def _strangers(module: Module) -> Counter[str]:
    return Counter(op.name for op in module.op.walk() if op.name not in OPS and not is_schedule(op))


def promises_on(target: Target, pipeline: Pipeline) -> Promises:
    promises = promises_of(pipeline)
    return replace(promises, liberties=promises.liberties + liberties.of_release(target.major))


def find(trial: Trial, mismatch: Mismatch) -> None:
    trial.find(
        kind_of(mismatch),
        "semantics",
        witness.sentence(mismatch),
        signature=Signature(_signature(mismatch), Precision.VAGUE),
        witness=witness.to_json(mismatch),
        call=witness.call(mismatch),
        mismatch=mismatch,
    )


def kind_of(mismatch: Mismatch) -> str:
    stop = mismatch.actual.stop
    return stop.kind if isinstance(stop, HeapFault) else "leak" if mismatch.aspect == "leak" else "miscompile"


def _signature(mismatch: Mismatch) -> str:
    """Where a wrong value ends up is chance, but whether it is poison or undefined is the bug's doing."""
    expected, actual = mismatch.expected, mismatch.actual
    fault = actual.stop if isinstance(actual.stop, Undefined) else None
    if isinstance(fault, UndefinedByPoison) or _poisoned(actual.results, expected.results):
        return "poison"
    if any(
        _poisoned(contents.elements, expected.buffers.get(name, contents).elements)
        for name, contents in actual.buffers.items()
    ):
        return "poison"
    if isinstance(fault, OutOfBounds):  # what a wrong index leads to
        return ""
    return (
        str(fault)
        if fault
        else {"aliasing": "aliases an argument", "sharing": "shares a buffer"}.get(mismatch.aspect, "")
    )


def _poisoned(actual: Sequence[Seen], expected: Sequence[Seen]) -> bool:
    return any(
        _poisoned(new.elements, old.elements)
        if isinstance(new, Shaped) and isinstance(old, Shaped)
        else new is POISON and old is not POISON
        for new, old in zip(actual, expected, strict=False)
    )
