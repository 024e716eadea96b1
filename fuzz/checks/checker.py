"""Runs the chosen checks, and makes sure of what they find."""

import copy
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from ...oracle.execution.reference import QUICK, THOROUGH, Effort
from ...oracle.ir import ParseError, equal, parse
from ...oracle.models import contracts
from ..errors import UserError
from ..passes.catalogue import contract_of, lowers, promises_of
from ..passes.pipeline import Pipeline
from ..targets import Outcome, Target
from ..wording.reasons import Obstacle
from . import buffers, cse, dominance, dynamic, listener, semantics, threads, verify
from .case import Case, Report, Trial
from .findings import Finding
from .steps import has_llvm_ops, successor

# These judge a pipeline's output, each where its condition holds.
_ON_OUTPUT: dict[str, tuple[Callable[[Target, Trial], None], Callable[[Pipeline], bool]]] = {
    "semantics": (semantics.check, lambda pipeline: True),
    "cse": (cse.check, cse.applies),
    "buffers": (buffers.check, buffers.applies),
}
# These drive the target themselves, and run only on request.
ON_REQUEST: dict[str, Callable[[Target, Sequence[Case], Pipeline, Sequence[Report], float], None]] = {
    "listener": listener.check,
    "dominance": dominance.check,
    "threads": threads.check,
    "dynamic": dynamic.check,
}
CHECKS = ("verify", *_ON_OUTPUT, *ON_REQUEST)
NEEDS_NO_PIPELINE = frozenset({"dominance", "dynamic"})
WITNESS = QUICK._replace(fuel=THOROUGH.fuel)
_DEATHS = ("crash", "hang")
_OPS_PER_TIMEOUT = 10_000
_AFFINE = re.compile(r"affine_(?:map|set)<.*?\)>")


class Checker:
    def __init__(self, target: Target, checks: Collection[str] = (), *, timeout: float | None = None) -> None:
        """With no `checks`, those that run by default."""
        if unknown := [name for name in checks if name not in CHECKS]:
            raise UserError(f"there is no check '{unknown[0]}'. Choose from: {', '.join(CHECKS)}")
        self.target = target
        self.checks = tuple(checks)
        self.timeout = timeout or target.spec.timeout
        self.sifts_for = ""
        """The one kind of finding that the caller is after, and will confirm. Other failures may go unexplained."""

    def load(self, text: str, effort: Effort = WITNESS, call: tuple[str, str] | None = None) -> Case | None:
        """A case from text in any syntax, or None if the target does not take it."""
        outcome = self.target.run_one(text)
        if outcome.status != "ok" and "dominance" not in self.checks:
            return None
        generic = outcome.text or text  # an illegal use is the point of some dominance cases
        try:
            return Case(parse(generic), effort, text=generic, call=call)
        except ParseError:
            return None

    def with_timeout(self, timeout: float) -> "Checker":
        other = copy.copy(self)
        other.timeout = timeout
        return other

    def check(self, cases: Sequence[Case], pipeline: Pipeline) -> list[Report]:
        return list(self.reports(cases, pipeline))

    def reports(self, cases: Sequence[Case], pipeline: Pipeline) -> Iterator[Report]:
        """MLIR gets all the cases at once. Each is judged only when its report is asked for.

        A crash or hang that needs no pass is found under the empty pipeline, whichever was asked for. Under
        that one, such a case may be text in any syntax.
        """
        if not cases:
            return
        reports = [Report() for _ in cases]
        timeout = _scaled(self.timeout, cases)
        if not pipeline:
            for case, report, outcome in zip(
                cases, reports, self.target.run([case.text for case in cases], (), timeout=timeout), strict=True
            ):
                if outcome.status in (*_DEATHS, "lost"):
                    verify.check(self.target, Trial(case, (), outcome, report))
        read = [index for index, report in enumerate(reports) if not (report.findings or report.inconclusive)]
        for name, check in ON_REQUEST.items():
            if name in self.checks and read:
                doubts = [len(report.inconclusive) for report in reports]
                check(self.target, [cases[i] for i in read], pipeline, [reports[i] for i in read], timeout)
                for index in read:
                    reports[index].answered |= len(reports[index].inconclusive) == doubts[index]
        needs_output = not self.checks or any(name in _ON_OUTPUT for name in self.checks)
        wanted = [i for i, report in enumerate(reports) if pipeline and (needs_output or not report.survived)]
        outcomes = dict(zip(wanted, self._run([cases[i].text for i in wanted], pipeline, timeout), strict=True))
        for index, (case, report) in enumerate(zip(cases, reports, strict=True)):
            if index in outcomes:
                self._judge(Trial(case, pipeline, outcomes[index], report, bool(self.checks)))
            elif report.survived and "verify" in self.checks:
                report.answered = True
            if self.checks and "semantics" not in self.checks:
                report.settled = report.answered and not report.inconclusive
            else:
                report.settled = report.judged
            yield report

    def _run(self, texts: Sequence[str], pipeline: Pipeline, timeout: float) -> list[Outcome]:
        if self.sifts_for:
            return self.target.sift(texts, pipeline, timeout, wants_invalid=self.sifts_for == "invalid-ir")
        return self.target.run(texts, pipeline, timeout=timeout)

    def _judge(self, trial: Trial) -> None:
        outcome, report = trial.outcome, trial.report
        if outcome.status == "ok":
            report.has_run = True
            if self.sifts_for != "invalid-ir":
                self._judge_output(trial)
            return
        report.answered = False
        if outcome.status == "rejected":
            report.rejected = outcome.diagnostics or "rejected"
        elif outcome.status == "refused":
            report.refused = outcome.first_error() or "no reason given"
        else:
            verify.check(self.target, self._without_passes(trial) or trial)

    def _judge_output(self, trial: Trial) -> None:
        report = trial.report
        try:
            report.output = trial.output
            report.changed = not trial.unchanged and not _same_but_for_maps(trial)
        except ParseError as error:
            report.inconclusive.append(Obstacle.UNREADABLE_OUTPUT.about(error.problem))
            return
        # A pass may print an error and yet succeed. Whatever it has changed all the same is still judged.
        report.refused = trial.outcome.complaint()
        if report.refused and not report.changed:
            report.answered = False
            return
        report.texts = (trial.case.text, trial.outcome.text) if report.changed else ()
        report.judged = not report.changed and not promises_of(trial.pipeline).frees_everything
        report.answered |= not self.checks or "verify" in self.checks
        # An unsafe placement shows as a heap fault, which takes running it.
        wanted = {*self.checks, *["semantics"] * ("buffers" in self.checks)}
        for name, (check, applies) in _ON_OUTPUT.items():
            if applies(trial.pipeline) and (name in wanted or not wanted):
                if name == "buffers" and name in wanted and "semantics" not in self.checks:
                    report.inconclusive.clear()  # the model's verdict is the one asked for
                doubts = len(report.inconclusive)
                check(self.target, trial)
                if name in self.checks:
                    report.answered |= report.judged if name == "semantics" else len(report.inconclusive) == doubts
            elif name == "buffers" and name in wanted and contracts.NESTED in contract_of(trial.pipeline):
                report.answered |= report.judged  # a buffer pass without a model is only run
            elif name in wanted:
                report.inconclusive.append(Obstacle.NO_MODEL.about(name))
        if report.refused and not report.judged:
            report.answered = False

    def _without_passes(self, trial: Trial) -> Trial | None:
        """The same death in the parser or the verifier, for which no pass is to blame."""
        if trial.outcome.status not in _DEATHS or self.target.spec.screens(self.timeout):
            return None
        timeout = _scaled(self.timeout, [trial.case])
        with self.target.exploring():
            outcome = self.target.run([trial.case.text], (), timeout=timeout)[0]
        return replace(trial, pipeline=(), outcome=outcome) if outcome.status in _DEATHS else None

    def again(self, finding: Finding, effort: Effort = WITNESS) -> Finding | None:
        """The same failure from a run of the program alone, in the form that the target gives it."""
        with self.target.exploring():
            case = None if finding.is_on_reading else self.load(finding.program, effort, finding.call)
        if case:
            found = self.check([case], finding.pipeline)[0].findings
        else:  # reading it may be the very failure
            reader = Checker(self.target, timeout=self.timeout)
            found = reader.check([Case(None, text=finding.program)], ())[0].findings
        alike = [other for other in found if (other.kind, other.check) == (finding.kind, finding.check)]
        return next((other for other in alike if other.signature == finding.signature), alike[0] if alike else None)

    def confirm(self, finding: Finding, effort: Effort = WITNESS) -> Finding | None:
        """The finding as it shows alone, marked flaky unless it shows each time. None if it never does."""
        tries = [self.again(finding, effort) for _ in range(1 if finding.kind == "hang" else 2)]
        if not all(tries) and finding.kind != "hang":
            tries += [self.again(finding, effort) for _ in range(3)]
        shown = next(filter(None, tries), None)
        return shown and replace(shown, flaky=not all(tries))

    def blame(self, findings: Sequence[Finding], effort: Effort = QUICK) -> list[Finding]:
        """Replace each finding of one pipeline by one of a single pass, where a single pass is wrong.

        The passes before the guilty one are applied to the program, but for those to llvm that it can do without.
        """
        blamed = list(findings)
        cases = {
            i: Case(parse(finding.program), effort, text=finding.program, call=finding.call)
            for i, finding in enumerate(findings)
            if len(finding.pipeline) > 1
        }
        unlowered = dict(cases)
        for each in findings[min(cases)].pipeline if cases else ():
            unlowered |= {i: case for i, case in cases.items() if not has_llvm_ops(case.text)}
            for (index, case), report in zip(list(cases.items()), self.check([*cases.values()], (each,)), strict=True):
                if report.findings:
                    same = [found for found in report.findings if found.kind == findings[index].kind]
                    blamed[index] = self._earlier((same or report.findings)[0], case, unlowered[index])
                    del cases[index]
                elif report.output:
                    cases[index] = successor(case, report.texts[1]) if report.texts else case
                elif (outcome := self.target.run_one(case.text, (each,))).status == "ok":  # no check has asked for it
                    cases[index] = successor(case, outcome.text)
                else:
                    del cases[index]
        return blamed

    def fall_back(self, case: Case, pipeline: Pipeline, report: Report) -> None:
        """For a user's program that a lowering has left unjudged as a whole: each step may still be."""
        is_wanted = not self.checks or "semantics" in self.checks
        if (
            report.judged
            or report.findings
            or not (is_wanted and report.texts and len(pipeline) > 1 and lowers(pipeline))
        ):
            return
        is_whole = True
        for each in pipeline:
            step = self.check([case], (each,))[0]
            if step.findings or not step.output:
                report.findings, report.judged = step.findings, bool(step.findings) and step.judged
                return
            is_whole &= step.judged
            case = successor(case, step.texts[1]) if step.texts else case
        report.judged = report.settled = is_whole

    def _earlier(self, finding: Finding, case: Case, earlier: Case) -> Finding:
        found = self.check([earlier], finding.pipeline)[0].findings if earlier is not case else []
        return next(
            (each for each in found if (each.kind, each.signature) == (finding.kind, finding.signature)), finding
        )


def _scaled(timeout: float, cases: Sequence[Case]) -> float:
    return timeout * max(1, *(case.text.count("\n") / _OPS_PER_TIMEOUT for case in cases))


def _same_but_for_maps(trial: Trial) -> bool:
    """MLIR's parser simplifies the affine maps of a generated program. That is no change by the pass."""
    if not trial.is_as_long or "affine_" not in trial.case.text or trial.case.module.size() != trial.output.size():
        return False
    return equal(*(parse(_AFFINE.sub("unit", str(module))) for module in (trial.case.module, trial.output)))
