"""The `listener` check: the drivers inside a pass tell their listener the truth."""

from collections.abc import Sequence

from ...oracle.execution.registry import entry_of
from ...oracle.execution.stops import Inconclusive
from ...oracle.ir import Module
from ...oracle.listener import INVARIANTS, Event, Violation, check_session, erasures_outside_root, sessions
from ...oracle.listener.prediction import unexpected_cse_events
from ..passes.patterns import short_name
from ..passes.pipeline import Pipeline
from ..targets import Target
from ..targets.probe import NoProbe, probe_of
from ..wording.reasons import Obstacle
from .case import Case, Report
from .findings import Finding, Signature
from .variants import anchors, unregistered_in, variant_of


def violations_in(events: Sequence[Event], erasure_rule: str | None = None) -> list[Violation]:
    """The erasure rule is the walk driver's own. Another driver is held to it only if one is named."""
    found: list[Violation] = []
    for session in sessions(events):
        found += check_session(session)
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


def findings_of(
    events: Sequence[Event], violations: Sequence[Violation], pipeline: Pipeline, program: str
) -> list[Finding]:
    """One for each invariant and culprit."""
    found: dict[str, Finding] = {}
    for violation in violations:
        driver = next(e["driver"] for e in reversed(events[: violation.position + 1]) if e["event"] == "begin")
        culprit = f"the pattern {short_name(violation.pattern)}" if violation.pattern else f"the {driver} driver"
        # Outside any pattern, the kind of op is all that tells the driver's helpers apart.
        victim = "" if violation.pattern or driver == "cse" else f" of {_kind_of(violation.name)}"
        signature = f"{violation.invariant}{victim} by {culprit}"
        message = f"{violation.invariant}: {INVARIANTS[violation.invariant]} Here it is {violation.name}, by {culprit}"
        extra = {"invariant": violation.invariant, "pattern": violation.pattern, "driver": driver}
        found.setdefault(
            signature, Finding("listener", "listener", pipeline, program, message, Signature(signature), extra=extra)
        )
    return list(found.values())


def check(target: Target, cases: Sequence[Case], pipeline: Pipeline, reports: Sequence[Report], timeout: float) -> None:
    probe = probe_of(target)
    if any(each.name != "cse" for each in pipeline) and not probe.sees_into_passes:
        raise NoProbe(
            f"{target.name} is linked statically, so only CSE can be traced.\nTry the default target, or conda:21"
        )
    recordings = probe.record([case.text for case in cases], pipeline, timeout)
    for case, (outcome, events), report in zip(cases, recordings, reports, strict=True):
        if outcome.status == "rejected":
            report.rejected = outcome.diagnostics
            continue
        if outcome.status == "lost":
            report.inconclusive.append(Obstacle.LOST.about(outcome.diagnostics))
            continue
        violations = violations_in(events)
        try:
            violations += against_model(target, case.module, pipeline, events)
        except Inconclusive as raised:
            report.inconclusive.append(raised.reason)
        if not events and outcome.status == "ok":
            report.inconclusive.append(Obstacle.NO_DRIVER.about())
        report.findings += findings_of(events, violations, pipeline, case.text)
        report.changed = sum(event["event"] == "snapshot" for event in events) > len(sessions(events))
        report.survived = outcome.status == "ok"
