"""The `listener` check: the drivers inside a pass tell their listener the truth, and its patterns their driver."""

from collections.abc import Sequence

from ...oracle.execution.reasons import Reason
from ...oracle.execution.registry import entry_of
from ...oracle.execution.stops import Inconclusive
from ...oracle.ir import Module
from ...oracle.listener import (
    INVARIANTS,
    Event,
    Violation,
    check_contract,
    check_session,
    erasures_outside_root,
    sessions,
)
from ...oracle.listener.prediction import unexpected_cse_events
from ...oracle.listener.trace import FOLD, UNNAMED
from ..passes.patterns import short_name
from ..passes.pipeline import Pipeline
from ..targets import Target
from ..targets.probe import NoProbe, Recording, probe_of
from ..wording.reasons import Obstacle
from .case import Case, Report
from .close_looks import closely, is_blurred
from .findings import Finding, Signature
from .variants import anchors, unregistered_in, variant_of

_MATERIALIZATION = "builtin.unrealized_conversion_cast"


def violations_in(events: Sequence[Event], erasure_rule: str | None = None) -> list[Violation]:
    """The erasure rule is the walk driver's own. Another driver is held to it only if one is named."""
    found: list[Violation] = []
    for session in sessions(events):
        found += check_session(session) + check_contract(session)
        if erasure_rule or session.driver == "walk":
            found += erasures_outside_root(session, erasure_rule or "current")
    return sorted(found, key=lambda violation: violation.position)


def against_model(target: Target, module: Module, pipeline: Pipeline, events: Sequence[Event]) -> list[Violation]:
    """If the pipeline starts with CSE. Raises Inconclusive on an op that the model does not know."""
    variant = variant_of(target)
    if pipeline[0].name not in ("cse", "mlirfuzz-cse") or not variant:
        return []
    root = module.op.clone()
    unregistered = unregistered_in(target, root)
    whole = [session for session in sessions(events) if session.events[-1]["event"] == "end"]
    pairs = zip(whole, anchors(root, pipeline[0]), strict=False)
    return [found for session, op in pairs for found in unexpected_cse_events(session, op, variant, unregistered)]


def _kind_of(name: str) -> str:
    entry = entry_of(name)
    if entry.constant or entry.poison:
        return "a constant"
    return "a branch" if entry.branch else "a block" if name == "block" else "an op"


def _culprit(violation: Violation) -> str:
    names = sorted({short_name(each) for each in (violation.pattern or "", *violation.partners)})
    return " and ".join(name if name.startswith((FOLD, UNNAMED)) else f"the pattern {name}" for name in names)


def findings_of(
    events: Sequence[Event], violations: Sequence[Violation], pipeline: Pipeline, program: str
) -> list[Finding]:
    """One for each invariant and culprit."""
    found: dict[str, Finding] = {}
    for violation in violations:
        driver = next(e["driver"] for e in reversed(events[: violation.position + 1]) if e["event"] == "begin")
        if driver == "conversion" and violation.name == _MATERIALIZATION and violation.invariant.startswith("silent"):
            violation = violation._replace(pattern=None)  # the driver makes those, whichever pattern needs one
        culprit = _culprit(violation) if violation.pattern else f"the {driver} driver"
        # Outside any pattern, the kind of op is all that tells the driver's helpers apart.
        victim = "" if violation.pattern or driver == "cse" else f" of {_kind_of(violation.name)}"
        signature = f"{violation.invariant}{victim} by {culprit}"
        message = f"{violation.invariant}: {INVARIANTS[violation.invariant]} Here it is {violation.name}, by {culprit}"
        message += f": {violation.detail}" * bool(violation.detail)
        extra = {"invariant": violation.invariant, "pattern": violation.pattern, "driver": driver}
        found.setdefault(
            signature, Finding("listener", "listener", pipeline, program, message, Signature(signature), extra=extra)
        )
    return list(found.values())


def judged(recording: Recording, doubts: list[Reason], erasure_rule: str | None = None) -> list[Violation]:
    """Those of a live pass. `doubts` gains what the recording leaves open."""
    outcome, events = recording
    found = violations_in(events, erasure_rule)
    if outcome.status != "ok" and (invalid := [each for each in found if each.invariant == "invalid-after-rewrite"]):
        found.remove(invalid[-1])  # nothing has repaired it, so `verify` has it
    if outcome.status in ("crash", "hang") or any(event["event"] == "truncated" for event in events):
        doubts.append(Obstacle.TRACE_CUT_SHORT.about())
    if any(event.get("large") for event in events):
        doubts += [Obstacle.LARGE_TRACE.about()] * any(event.get("driver") == "greedy" for event in events)
        # What is pinned on a pattern in one place is not the driver's in those that nobody has looked at closely.
        pinned = {each.invariant for each in found if each.pattern}
        found = [each for each in found if not (each.invariant in pinned and is_blurred(each, events))]
    return found


def check(target: Target, cases: Sequence[Case], pipeline: Pipeline, reports: Sequence[Report], timeout: float) -> None:
    probe = probe_of(target)
    if any(each.name != "cse" for each in pipeline) and not probe.sees_into_passes:
        raise NoProbe(
            f"{target.name} is linked statically, so only CSE can be traced.\nTry the default target, or conda:21"
        )
    recordings = probe.record([case.text for case in cases], pipeline, timeout)
    for case, recording, report in zip(cases, recordings, reports, strict=True):
        outcome, events = recording = closely(probe, case.text, pipeline, recording, violations_in, timeout)
        if outcome.status == "rejected":
            report.rejected = outcome.diagnostics
            continue
        if outcome.status == "lost":
            report.inconclusive.append(Obstacle.LOST.about(outcome.diagnostics))
            continue
        violations = judged(recording, report.inconclusive)
        try:
            violations += against_model(target, case.module, pipeline, events)
        except Inconclusive as raised:
            report.inconclusive.append(raised.reason)
        if not events and outcome.status == "ok":
            report.inconclusive.append(Obstacle.NO_DRIVER.about())
        report.findings += findings_of(events, violations, pipeline, case.text)
        report.changed = sum(event["event"] == "snapshot" for event in events) > len(sessions(events))
        report.survived = outcome.status == "ok"
