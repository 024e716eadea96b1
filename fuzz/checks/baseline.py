"""Tells what a build has broken from what an earlier build, the baseline, gets wrong too."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ...oracle.execution.reasons import Reason
from ...oracle.execution.reference import Effort
from ...oracle.execution.refinement import Judge, Mismatch
from ...oracle.ir import Module, ParseError, parse
from ..errors import UserError
from ..passes.catalogue import promises_of
from ..passes.pipeline import Pipeline
from ..targets import Outcome, Target, Unusable, open_target
from ..wording import witness
from ..wording.reasons import Obstacle
from . import semantics
from .case import Case, Report, Trial
from .checker import ON_REQUEST, WITNESS, Checker
from .findings import Finding

_FAILURES = ("crash", "hang", "invalid-ir")
_TRIES, _FLAKY_TRIES = 8, 40
"""Freed memory may spare the baseline by chance, so it must pass this often before the target is blamed."""


def open_baseline(name: str, beside: Target) -> Target:
    """With the options of the target, and closed along with it."""
    baseline = open_target(replace(beside.spec, name=name))
    beside.dependents.append(baseline)
    return baseline


def why_dropped(finding: Finding) -> Reason | None:
    """Why a campaign does not report it, if it does not."""
    return {True: Obstacle.INHERITED.about(), None: Obstacle.NO_BASELINE.about(), False: None}[finding.inherited]


def checker_for(
    target: Target, baseline: Target | None, checks: Collection[str], timeout: float | None = None
) -> Checker:
    return AgainstBaseline(target, baseline, checks, timeout) if baseline else Checker(target, checks, timeout=timeout)


class AgainstBaseline(Checker):
    """Each of its findings says whether it is `inherited`."""

    def __init__(
        self, target: Target, baseline: Target, checks: Collection[str] = (), timeout: float | None = None
    ) -> None:
        super().__init__(target, checks, timeout=timeout)
        self.baseline = baseline

    def reports(self, cases: Sequence[Case], pipeline: Pipeline) -> Iterator[Report]:
        for case, report in zip(cases, super().reports(cases, pipeline), strict=True):
            report.findings = [self._marked(finding, case) for finding in report.findings]
            yield report

    def again(self, finding: Finding, effort: Effort = WITNESS) -> Finding | None:
        found = super().again(finding, effort)
        return self._marked(found, Case(None, text=found.program)) if found and found.is_on_reading else found

    def confirm(self, finding: Finding, effort: Effort = WITNESS) -> Finding | None:
        found = super().confirm(finding, effort)
        return found and self.settled(found, Case(None, effort, text=found.program, call=found.call))

    def settled(self, finding: Finding, case: Case) -> Finding:
        """Marked on several tries of the baseline."""
        for _ in range(1 if finding.kind == "hang" else _FLAKY_TRIES if finding.flaky else _TRIES):
            finding = self._marked(finding, case)
            if finding.inherited is not False:
                break
        return finding

    def shared(self, cases: Sequence[Case], pipeline: Pipeline) -> list[Report | None]:
        """A report on each case that the two builds treat alike, so that no regression can lie there."""
        if not pipeline or ON_REQUEST.keys() & self.checks or not self._has(pipeline):
            return [None] * len(cases)
        texts = [case.text for case in cases]
        ours, theirs = (each.run(texts, pipeline, timeout=self.timeout) for each in (self.target, self.baseline))
        return [_alike(*each, pipeline) for each in zip(cases, ours, theirs, strict=True)]

    def _has(self, pipeline: Pipeline) -> bool:
        return len(self.baseline.available(pipeline)) == len(pipeline)

    def _marked(self, finding: Finding, case: Case) -> Finding:
        inherited: bool | None = False  # all that a new pass or option gets wrong is new
        if self._has(finding.pipeline):
            # A program that is merely slow must not pass on one side and time out on the other.
            timeout = self.timeout / 2 if finding.kind == "hang" else self.timeout
            outcome = self.baseline.run([finding.program], finding.pipeline, timeout=timeout)[0]
            if outcome.status in (*_FAILURES, "rejected", "lost"):
                inherited = True if finding.check == "verify" and outcome.status in _FAILURES else None
            elif finding.check == "semantics" and outcome.status == "ok":
                finding, inherited = _beyond(self.target, finding, case, outcome.text)
            elif finding.check not in ("verify", "semantics"):
                inherited = self._finds_too(finding)
        return replace(finding, extra=finding.extra | {"inherited": inherited})

    def _finds_too(self, finding: Finding) -> bool | None:
        try:
            checker = Checker(self.baseline, self.checks, timeout=self.timeout)
            report = checker.check([Case(None, text=finding.program)], finding.pipeline)[0]
        except Unusable:
            raise
        except UserError:  # it lacks what the check needs, such as the probe
            return None
        is_found = any((each.check, each.signature) == (finding.check, finding.signature) for each in report.findings)
        return is_found or (None if report.inconclusive else False)


def _alike(case: Case, ours: Outcome, theirs: Outcome, pipeline: Pipeline) -> Report | None:
    if ours.status in _FAILURES and theirs.status in _FAILURES:
        return Report([Finding(ours.status, "verify", pipeline, case.text, "", extra={"inherited": True})])
    if ours.status == theirs.status == "ok" and ours.text.strip() == theirs.text.strip() and not ours.complaint():
        return Report(inconclusive=[Obstacle.SAME_AS_BASELINE.about()], answered=True, settled=True)
    return None


def _beyond(target: Target, finding: Finding, case: Case, their_text: str) -> tuple[Finding, bool | None]:
    """An old bug must not hide a new one, so this looks for any input on which the baseline is not wrong alike."""
    try:
        theirs: Module = parse(their_text)
    except ParseError:
        return finding, None
    promises = promises_of(finding.pipeline)
    output = parse(finding.output)
    reference = semantics.reference_for(target, case, finding.pipeline, output)
    rival, doubts, shared = Judge(reference, theirs, promises), list[Reason](), list[Mismatch]()

    def is_shared(mismatch: Mismatch) -> bool:
        name, _, args = mismatch.after[0] if mismatch.after else mismatch[:3]
        if rival.obstacle(name):
            return False
        expected = next(run for given, run in reference.runs(name) if given is args)
        before = len(doubts)
        other = rival.compare(name, args, expected, doubts)[0]
        if other and _effect(other) == _effect(mismatch):
            shared.append(other)
            return True
        return not other and len(doubts) > before

    own = Judge(reference, output, promises, is_shared).run().mismatch
    if not own:
        return finding, True if shared and not doubts else None
    trial = Trial(case, finding.pipeline, Outcome("ok", finding.output, ""))
    semantics.find(trial, own)
    return replace(trial.report.findings[0], flaky=finding.flaky), False


def _effect(mismatch: Mismatch) -> object:
    """What goes wrong, without the ops and blocks of one output."""
    return mismatch.aspect, witness.to_json(mismatch) | {"heap": None}
