"""Checks the programs of a batch, and keeps of that only counts and hits."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..checks import Case, Checker, Report, folding
from ..checks.baseline import AgainstBaseline, checker_for, why_dropped
from ..checks.checker import ON_REQUEST, WITNESS
from ..checks.findings import FOLDING, Finding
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
from .excuses import excused
from .faults import Lost, guarded_reports
from .measuring import Meters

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
    checker = checker_for(target, baseline, batch.checks, target.spec.screening)
    result = BatchResult(batch)
    cases = after_prelude(target, [sample.case for sample in samples], batch)
    prepared = [sample._replace(case=case) for sample, case in zip(samples, cases, strict=True)]
    # Few passes but CSE are meant for a graph region's cycles.
    shared = [i for i, each in enumerate(samples) if each.features.isdisjoint(("graph-regions", "closed"))]
    is_last = not (batch.guests or batch.pipelines[1:])
    first = _run(result, checker, meters, prepared, observe, frees=is_last)
    for guest in batch.guests:
        own = BatchResult(replace(guest, count=len(shared)), result.tallies, result.hits, behind=result.behind)
        _run(own, checker, meters, [prepared[index] for index in shared])
        result.guests.append(replace(own, tallies={}, hits=[]))
    # A few are enough for random pipelines, since their hits teach no task to back off.
    spared = [samples[i] for i in shared if not (_cost(first[i]) or batch.profile == MUTANTS)][: batch.count // 3]
    for pipeline in batch.pipelines[1:]:
        mixed = replace(batch, task=_MIXED, pipelines=(pipeline,), is_surveyed=False)
        own = BatchResult(mixed, result.tallies, result.hits, behind=result.behind, reached=result.reached)
        _run(own, checker, meters, spared)
    result.closed_forms = sum("closed" in each.features for each in samples)
    for each in (*samples, *prepared):
        each.case.dispose()
    return result


def _run(
    result: BatchResult,
    checker: Checker,
    meters: Meters | None,
    samples: Sequence[Sample],
    observe: Observer | None = None,
    *,
    frees: bool = False,
) -> list[Report]:
    """Under the first pipeline of the result's batch. It `frees` each case as soon as that is judged."""
    batch, pipeline, cases = result.batch, result.batch.pipelines[0], [each.case for each in samples]
    watch, started = meters and meters.watch(batch.task, pipeline), time.monotonic()
    reports: list[Report] = []
    with watch.watching() if watch else contextlib.nullcontext():
        for (case, features, _), report in zip(samples, _reports(checker, cases, pipeline), strict=True):
            result.costs.add(features, _cost(report))
            report = excused(checker.target, batch, case, report) if report.findings else report
            if observe and report.output:
                observe(len(reports), report)
            reports.append(report.without_output())
            if frees:
                case.dispose()
    result.has_no_driver = all(Obstacle.NO_DRIVER.about() in each.inconclusive for each in reports)
    is_beside = isinstance(checker, AgainstBaseline)
    result.differs = is_beside and any(report.judged or _has_regression(report) for report in reports)
    if meters:
        sound = [i for i, report in enumerate(reports) if report.has_run or report.survived]
        result.reached[batch.task], novel = meters.measure(batch.task, [cases[i].text for i in sound], pipeline, watch)
        for position, novelty in novel.items():
            case, _, choices = samples[sound[position]]
            if not reports[sound[position]].findings:  # one that shows a bug is no good to make others from
                result.novel.append((Parent(case.text, pipeline, batch.source, choices), novelty))
                result.outputs |= {case.text: texts[1]} if (texts := reports[sound[position]].texts) else {}
    _record(result, batch.task, checker, pipeline, reports)
    result.seconds = time.monotonic() - started
    return reports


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
    outcomes = target.sift([case.text for case in cases], prelude, target.spec.screening, wants_invalid=False)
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
        if finding.kind == "hang" and finding.pipeline and folding.hangs_too(checker.target, finding.program):
            slim.extra = {**slim.extra, FOLDING: True}
        result.hits.append(Hit(slim, marks_of(finding), checker.checks, result.batch.origin))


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
