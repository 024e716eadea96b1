"""The `dominance` check: MLIR's verifier, DominanceInfo and PostDominanceInfo answer as we do.

Without the probe, only the verifier can be asked.
"""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from ...oracle.analysis.dominance import Dominance
from ...oracle.execution.reasons import Reason, Why
from ...oracle.execution.reference import THOROUGH
from ...oracle.execution.registry import OPS
from ...oracle.ir import Block, Op, Value, describe
from ...oracle.listener import Event
from ..passes.pipeline import Pass, Pipeline
from ..targets import Outcome, Target
from ..targets.probe import NoProbe, probe_of
from ..wording.reasons import Obstacle
from .case import Case, Report
from .findings import Finding, Signature
from .variants import unregistered_in, variant_of

MAX_OPS = 1500
"""For the relations, which have an entry for each pair."""
_SAMPLED_PAIRS = 300
_DUMP_AND_CSE = (Pass("mlirfuzz-dominance", "", ()), Pass("cse", "", ()))


def check(target: Target, cases: Sequence[Case], pipeline: Pipeline, reports: Sequence[Report], timeout: float) -> None:
    valid: list[tuple[Case, Report]] = []
    for case, outcome, report in zip(cases, target.run([case.text for case in cases], ()), reports, strict=True):
        _against_verifier(target, case, outcome, report)
        if outcome.status == "ok" and case.module.size() > MAX_OPS:
            report.inconclusive.append(Obstacle.TOO_MANY_PAIRS.about(MAX_OPS))
        elif outcome.status == "ok":
            valid.append((case, report))
    with contextlib.suppress(NoProbe):
        recordings = probe_of(target).record([case.text for case, _ in valid], _DUMP_AND_CSE, timeout)
        for (case, report), (outcome, events) in zip(valid, recordings, strict=True):
            if not events:
                report.inconclusive.append(Obstacle.NO_PROBE_ANSWERS.about(outcome.status))
                continue
            _against_analyses(target, case, events[0], report)
            if stale := events[-1].get("stale"):
                message = f"after CSE, DominanceInfo still has entries for {stale} erased region{'s' * (stale > 1)}"
                report.findings.append(
                    Finding("dominance", "dominance", (), case.text, message, Signature("stale entries after CSE"))
                )


def _unknown_region_op(target: Target, root: Op) -> Reason | None:
    """Whether the regions of an op that we do not know are graph regions is anyone's guess."""
    unknown = {op.name for op in root.walk() if op.regions} - OPS.keys() - unregistered_in(target, root)
    return Reason(Why.UNKNOWN_OP, min(unknown)) if unknown else None


def _named(thing: Op | Block | Value) -> str:
    if isinstance(thing, Value):
        return f"a value of {_named(thing.op or thing.block)}"
    if isinstance(thing, Op):
        return describe(thing)
    assert thing.region and thing.parent
    return f"^bb{thing.region.blocks.index(thing)} of {describe(thing.parent)}"


def _against_analyses(target: Target, case: Case, answers: Event, report: Report) -> None:
    variant, root = variant_of(target), case.module.op
    if not variant:
        report.inconclusive.append(Obstacle.NO_VARIANT.about())
        return
    ops, blocks = root.walk()[1:], root.blocks()
    values = [
        v for op in [root, *ops] for v in (*op.results, *(a for r in op.regions for b in r.blocks for a in b.args))
    ]
    itself = variant.graph_block_dominates_itself
    forward, backward = (Dominance(post=post, graph_block_dominates_itself=itself) for post in (False, True))
    relations: dict[str, tuple[Sequence[Any], Sequence[Any], Callable[[Any, Any], bool]]] = {
        "blocks": (blocks, blocks, forward.block_properly_dominates),
        "post-blocks": (blocks, blocks, backward.block_properly_dominates),
        "ops": (ops, ops, forward.op_properly_dominates),
        "post-ops": (ops, ops, backward.op_properly_dominates),
        "values": (values, ops, forward.value_properly_dominates),
    }
    for name, (rows, columns, ours) in relations.items():
        # The answers for ops and values mostly follow from those for blocks, so a campaign samples them.
        everything = case.effort == THOROUGH or name.endswith("blocks")
        stride = 1 if everything else len(answers[name]) // _SAMPLED_PAIRS | 1
        pairs = itertools.islice(zip(itertools.product(rows, columns), answers[name], strict=True), 0, None, stride)
        if wrong := next(((a, b, digit) for (a, b), digit in pairs if ours(a, b) != (digit == "1")), None):
            if reason := _unknown_region_op(target, root):
                report.inconclusive.append(reason)
                return
            verb = f"{'does' if wrong[2] == '1' else 'does not'} properly {'post-' * ('post' in name)}dominate"
            message = f"MLIR says that {_named(wrong[0])} {verb} {_named(wrong[1])}, and we say otherwise"
            report.findings.append(Finding("dominance", "dominance", (), case.text, message, Signature(name)))
            return


def _against_verifier(target: Target, case: Case, outcome: Outcome, report: Report) -> None:
    refused = outcome.status == "rejected" and "does not dominate this use" in outcome.diagnostics
    if outcome.status == "lost":
        report.inconclusive.append(Obstacle.LOST.about(outcome.diagnostics))
        return
    if outcome.status != "ok" and not refused:
        report.rejected = outcome.diagnostics
        return
    dominance, root = Dominance(), case.module.op
    illegal = [op for op in root.walk() for value in op.operands if not dominance.verifier_accepts(value, op)]
    if bool(illegal) == refused:
        return
    if refused and (reason := _unknown_region_op(target, root)):
        report.inconclusive.append(reason)
    elif illegal:
        message = f"the verifier accepts {describe(illegal[0])}, though an operand does not dominate it"
        report.findings.append(Finding("dominance", "dominance", (), case.text, message, Signature("accepts")))
    else:
        message = "the verifier rejects a use that its definition dominates"
        report.findings.append(
            Finding("dominance", "dominance", (), case.text, message, Signature("rejects"), detail=outcome.diagnostics)
        )
