"""The `semantics` check: the output refines the input."""

from collections.abc import Sequence

from ...oracle.buffers import contracts
from ...oracle.heap import HeapFault
from ...oracle.refinement import Mismatch
from ...oracle.repeats import only_drops_repeats
from ...oracle.runs import Alias
from ...oracle.runtime import POISON, Datum
from ..catalogue import contract_of, promises_of
from ..targets import Target
from . import cse, witness
from .case import Trial


def check(target: Target, trial: Trial) -> None:
    promises = promises_of(trial.pipeline)
    if trial.unchanged and not promises.frees_everything:
        return
    if trial.case.is_ours and cse.applies(trial.pipeline) and only_drops_repeats(trial.case.module, trial.output):
        return
    # A deallocation pass may hand a callee a copy, which shows only if the callee writes.
    verdict = trial.case.reference(callees_write=not promises.frees_everything).judge(trial.output, promises)
    trial.report.inconclusive += verdict.inconclusive
    if mismatch := verdict.mismatch:
        stop = mismatch.actual.stop
        kind = stop.kind if isinstance(stop, HeapFault) else "leak" if mismatch.aspect == "leak" else "miscompile"
        trial.find(
            kind,
            "semantics",
            witness.sentence(mismatch),
            signature=_signature(mismatch),
            witness=witness.to_json(mismatch),
            call=witness.call(mismatch),
        )
        if contracts.ALIASES in contract_of(trial.pipeline) and Alias in map(type, mismatch.args):
            finding = trial.report.findings[-1]
            finding.extra["contract"] = [contracts.ALIASES]
            finding.message += f". This is outside the pass's contract: {contracts.ALIASES}"


def _signature(mismatch: Mismatch) -> str:
    """Where a wrong value ends up is chance, but whether it is poison or undefined is the bug's doing."""
    expected, actual = mismatch.expected, mismatch.actual
    problem = str(actual.stop) if mismatch.aspect in ("ub", "heap") else ""
    if "poison" in problem or _poisoned(actual.results, expected.results):
        return "poison"
    if any(
        _poisoned(contents.elements, expected.buffers.get(name, contents).elements)
        for name, contents in actual.buffers.items()
    ):
        return "poison"
    if "out of bounds" in problem:  # what a wrong index leads to
        return ""
    return problem or {"aliasing": "aliases an argument", "sharing": "shares a buffer"}.get(mismatch.aspect, "")


def _poisoned(actual: Sequence[Datum], expected: Sequence[Datum]) -> bool:
    return any(new is POISON and old is not POISON for new, old in zip(actual, expected, strict=False))
