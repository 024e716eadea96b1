"""Checks the programs of a batch, and keeps of that only counts and hits."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..checks import Case, Checker, Report, folding
from ..checks.baseline import AgainstBaseline, checker_for, why_dropped
from ..checks.checker import ON_REQUEST, WITNESS
from ..checks.findings import Finding
from ..checks.tally import Tally
from ..passes.catalogue import lowers
from ..passes.patterns import switched_off
from ..passes.pipeline import Pipeline
from ..targets import Target
from ..triage.faults import reason_for
from ..triage.jobs import Hit
from ..triage.needs import marks_of
from ..wording.reasons import Obstacle
from .batches import MUTANTS, Batch, BatchResult, Parent
from .drawing import Sample
from .excuses import excuse_for
from .faults import Lost, guarded_reports
from .measuring import Meters, Novelty

# The time that a failure takes, in ordinary programs. Counts rather than seconds keep a run repeatable.
_COST = {"hang": 200, "crash": 20, "invalid-ir": 4, "listener": 0, "dominance": 0}
_MIXED = "(random pipelines)"
Observer = Callable[[int, Report], None]


def check_batch(
    target: Target,
    batch: Batch,
    samples: Sequence[Sample],
    observe: Observer | None = None,
    *,
    baseline: Target | None = None,
    meters: Meters | None = None,
) -> BatchResult:
    """Uses the cases up. `observe` gets each one's position and its report on the first pipeline."""
    # A hang is confirmed later with the whole timeout, so here a part of it will do.
    checker = checker_for(target, baseline, batch.checks, target.spec.timeout / 5)
    result, (pipeline, *further) = BatchResult(batch), batch.pipelines
    # A few are enough for further pipelines, since their hits teach no task to back off.
    spared: list[Case] = []
    room = batch.count // 3 if further else 0
    first: list[Report] = []
    cases = after_prelude(target, [sample.case for sample in samples], batch)
    for index, (case, (original, features, _), report) in enumerate(
        zip(cases, samples, _reports(checker, cases, pipeline), strict=True)
    ):
        if report.findings and (excuse := excuse_for(target, batch, case, report.findings[0])):
            report = Report(inconclusive=[excuse])
        if observe and report.output:
            observe(index, report)
        first.append(report.without_output())
        result.closed_forms += "closed" in features
        result.costs.add(features, cost := _cost(report))
        # Few passes but CSE are meant for a graph region's cycles.
        if (
            len(spared) < room
            and not (cost or batch.profile == MUTANTS)
            and features.isdisjoint(("graph-regions", "closed"))
        ):
            spared.append(original)
        else:
            original.dispose()
    result.differs = bool(baseline) and any(report.judged or _has_regression(report) for report in first)
    for index, novelty in _measure(result, batch.task, meters, cases, pipeline, first).items():
        result.novel.append((Parent(cases[index].text, pipeline, batch.source, samples[index].choices), novelty))
    _record(result, batch.task, checker, pipeline, first)
    for pipeline in further:
        mixed = [each.without_output() for each in _reports(checker, spared, pipeline)]
        _measure(result, _MIXED, meters, spared, pipeline, mixed)
        _record(result, _MIXED, checker, pipeline, mixed)
    for case in spared:
        case.dispose()
    return result


def _measure(
    result: BatchResult,
    name: str,
    meters: Meters | None,
    cases: Sequence[Case],
    pipeline: Pipeline,
    reports: Sequence[Report],
) -> dict[int, Novelty]:
    """Of the programs that the pipeline gets through. One that shows a bug is no good to make others from."""
    if not meters:
        return {}
    sound = [i for i, report in enumerate(reports) if report.has_run or report.survived]
    result.reached[name], novel = meters.measure(name, [cases[index].text for index in sound], pipeline)
    return {sound[position]: each for position, each in novel.items() if not reports[sound[position]].findings}


def _reports(checker: Checker, cases: Sequence[Case], pipeline: Pipeline) -> Iterator[Report]:
    """Beside a baseline, only the cases on which the two builds differ are judged."""
    shared = checker.shared(cases, pipeline) if isinstance(checker, AgainstBaseline) else [None] * len(cases)
    shared = [None if isinstance(case, Lost) else report for case, report in zip(cases, shared, strict=True)]
    others = guarded_reports(
        checker, [case for case, report in zip(cases, shared, strict=True) if not report], pipeline
    )
    return (report or next(others) for report in shared)


def _has_regression(report: Report) -> bool:
    return any(finding.inherited is False for finding in report.findings)


def after_prelude(target: Target, cases: list[Case], batch: Batch) -> list[Case]:
    """The input that the first pass is meant for. A program on which the prelude fails stays as it is."""
    prelude = () if batch.profile == MUTANTS else batch.prelude
    if not prelude or len(target.available(prelude)) < len(prelude):
        return cases
    outcomes = target.sift([case.text for case in cases], prelude, target.spec.timeout / 5, wants_invalid=False)
    return [
        Case(None, case.effort, text=outcome.text, meant=case.meant)
        if outcome.status == "ok" and not isinstance(case, Lost)
        else case
        for case, outcome in zip(cases, outcomes, strict=True)
    ]


def _record(result: BatchResult, name: str, checker: Checker, pipeline: Pipeline, reports: Sequence[Report]) -> None:
    folding.discount(checker.target, pipeline, reports, checker.timeout)
    tally = result.tallies.setdefault(name, Tally())
    if len(pipeline) > 1 and lowers(pipeline):
        _blame_lowering(checker, reports)
    for report in reports:
        if report.rejected:
            if result.batch.profile == MUTANTS:  # a mutant need not be valid
                continue
            report = Report(inconclusive=[Obstacle.REJECTED.about()])
        if any("contract" in finding.extra for finding in report.findings):  # nobody would fix it
            report.findings, report.inconclusive = [], [Obstacle.OUT_OF_CONTRACT.about()]
            report.judged = report.settled = False
        if report.findings and not _has_regression(report):
            report.settled = report.answered = bool(report.findings[0].inherited)
            report.findings, report.inconclusive = [], list(filter(None, map(why_dropped, report.findings)))
        del report.inconclusive[1:]  # so that the shares of a pass add up
        tally.count(report)
    findings = [finding for report in reports for finding in report.findings]
    try:
        findings = findings if lowers(pipeline) else checker.blame(findings)
    except Exception as error:
        reason_for(error)  # they are failures all the same, and reduction shortens their pipeline too
    findings = _behind_known_patterns(result, checker, [each for each in findings if not why_dropped(each)])
    for finding in findings:
        slim = replace(finding, output="", detail="")
        result.hits.append(Hit(slim, marks_of(finding), checker.checks))


def _blame_lowering(checker: Checker, reports: Sequence[Report]) -> None:
    """So many passes have so many contracts and liberties that only what one step gets wrong is a finding."""
    failed = [report for report in reports if report.findings]
    try:
        blamed = checker.blame([report.findings[0] for report in failed], WITNESS)
    except Exception as error:
        reason_for(error)
        return
    for report, finding in zip(failed, blamed, strict=True):
        report.findings = [finding]
        if len(finding.pipeline) > 1 and finding.check == "semantics":
            report.findings, report.inconclusive = [], [Obstacle.NO_WRONG_STEP.about()]
            report.judged = report.settled = False


def _behind_known_patterns(result: BatchResult, checker: Checker, findings: list[Finding]) -> list[Finding]:
    """A program that still fails with the known wrong patterns switched off shows another bug.

    That failure takes the place of the first, so that reduction cannot slide back to the known one.
    """
    positions: dict[Pipeline, list[int]] = defaultdict(list)
    for index, finding in enumerate(findings):
        labels = result.batch.wrong_patterns.get(finding.passes)
        if labels and finding.check not in ON_REQUEST:
            positions[(switched_off(finding.pipeline[0], labels),)].append(index)
    for pipeline, indices in positions.items():
        cases = [Case(None, text=findings[index].program, call=findings[index].call) for index in indices]
        for index, report in zip(indices, guarded_reports(checker, cases, pipeline), strict=True):
            result.behind.count(report.without_output())
            reportable = (each for each in report.findings if "contract" not in each.extra and not why_dropped(each))
            findings[index] = next(reportable, findings[index])
    return findings


def _cost(report: Report) -> int:
    return max([int(bool(report.refused)), *(_COST.get(finding.kind, 2) for finding in report.findings)])
