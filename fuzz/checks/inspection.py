"""Checks a user's chunk as its comments and the command line ask."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...oracle.execution.arguments import parse_arguments
from ...oracle.execution.reasons import Reason
from ...oracle.execution.reference import THOROUGH, Effort
from ...oracle.ir import Module, ParseError, parse
from ...oracle.ir.symbols import argument_types, entry_points
from ..errors import BadInput
from ..inputs.commands import Skip, Skipped
from ..inputs.plans import Plan, Planner
from ..inputs.sources import Chunk
from ..passes.pipeline import Pipeline
from ..targets import Outcome, Target
from ..targets.probe import DRIVERS
from ..wording.reasons import Obstacle
from . import Case, Checker, Report, verify
from .case import Trial
from .checker import NEEDS_NO_PIPELINE
from .findings import Finding
from .native import NativeChecker
from .steps import successor

# Upstream tests its transform interpreter with ops that do as they are told, such as to erase a call.
_TEST_SCHEDULE = re.compile(r'"transform\.test_\w+"\(')
_EXPECTED_ERROR = re.compile(r"expected-error[^{\n]*\{\{(.+)\}\}")


@dataclass(frozen=True)
class Request:
    pipeline: str | None = None
    checks: tuple[str, ...] = ()
    function: str | None = None
    args: str | None = None
    effort: Effort = THOROUGH
    each_pass: bool = False
    native: bool = False
    """Fall back on native runs, against the `reference` pipeline or without the `suspects`."""
    reference: str | None = None
    suspects: tuple[str, ...] = ()


class Unreadable(BadInput):
    """The target does not take the chunk."""


class NothingToRun(BadInput):
    """The chunk names no pipeline that we can run."""

    def __init__(self, chunk: Chunk, skipped: Sequence[Skipped]) -> None:
        self.skipped = skipped
        what = f"{chunk.path} names no pipeline, in a RUN line or a '// pipeline:' line."
        if skipped:
            what = f"{chunk.path}:{skipped[0].line}: no RUN line of this file can be run: {skipped[0].detail}"
        super().__init__(f"{what}\nTry: --pipeline canonicalize")


class NoSuchFunction(BadInput):
    pass


class Inspected(NamedTuple):
    checker: Checker
    case: Case
    pipeline: Pipeline
    report: Report


class Job(NamedTuple):
    """A chunk under one pipeline, ready to be checked."""

    checker: Checker
    case: Case
    pipeline: Pipeline
    left_out: tuple[str, ...] = ()
    """Of the command that it stands for."""
    verdict: Report | None = None
    """Where reading the chunk was all there is to do."""
    meant_to_fail: bool = False
    """Its test runs a test pass, such as `test-pass-crash`, in order to see it fail."""
    expected_errors: tuple[str, ...] = ()


def load(
    target: Target, chunk: Chunk, outcome: Outcome | None = None, *, even_invalid: bool = False
) -> tuple[Module, str]:
    """The chunk's IR and its generic text. `outcome` is the target's reading of it, if that is at hand."""
    outcome = outcome or target.run_one(chunk.text)
    if outcome.status in ("crash", "hang"):
        raise Unreadable(f"{chunk.place}: reading this ends in a {outcome.status} of {target}.\nTry: mlirfuzz check")
    if outcome.status != "ok" and not even_invalid:
        raise Unreadable(chunk.locate(outcome.diagnostics))
    text = outcome.text or chunk.text
    try:
        return parse(text), text
    except ParseError as error:
        raise Unreadable(f"{chunk.place}: {error}" if outcome.text else chunk.locate(outcome.diagnostics)) from None


def inspect(target: Target, chunk: Chunk, request: Request, outcome: Outcome | None = None) -> Iterator[Inspected]:
    """Each RUN line that cannot be run comes last, as an inconclusive report on the empty pipeline."""
    jobs, skipped = prepare(Planner(target), chunk, request, outcome)
    for job in jobs:
        yield Inspected(job.checker, job.case, job.pipeline, next(reports([job])))
    for each in skipped:
        if each.reason is not Skip.OTHER_FILE:
            yield Inspected(jobs[0].checker, jobs[0].case, (), Report(inconclusive=[Reason(each.reason)]))


def prepare(
    planner: Planner, chunk: Chunk, request: Request, outcome: Outcome | None = None
) -> tuple[list[Job], list[Skipped]]:
    """At least one job. `outcome` is the reading of the chunk by the planner's target, if that is at hand."""
    stands_for = DRIVERS.get(chunk.header("driver") or "")  # the pass that runs the driver a file names
    checks = request.checks or tuple((chunk.header("check") or ("listener" if stands_for else "")).split())
    if request.pipeline is not None:
        plans, skipped = planner.all_given(request.pipeline, chunk.path), []
    else:
        plans, skipped = planner.of(chunk, has_definitions="dynamic" in checks)
    if not any(plan.pipeline for plan in plans):
        if name := stands_for or "cse" * ("cse" in checks):
            plans = [planner.given(name)]
        elif NEEDS_NO_PIPELINE.intersection(checks):
            plans = plans or [Plan(planner.target, ())]

    jobs: list[Job] = []
    outcomes = {planner.target: outcome}
    cases: dict[Target, Case] = {}
    rejections: list[Unreadable] = []
    for plan in plans or [Plan(planner.target, ())]:
        target, pipeline, left_out, negated, _ = plan
        checker = (request.native and _native_checker(planner, chunk, request, plan, plans, checks)) or Checker(
            target, checks
        )
        read = outcomes[target] = outcomes.get(target) or target.run_one(chunk.text)
        if read.status in ("crash", "hang", "lost"):
            return [_death_on_reading(target, chunk, read)], skipped
        if skipped and not plans:
            break
        only_read = not pipeline and not NEEDS_NO_PIPELINE.intersection(checks)
        if only_read and plans and not skipped and re.match("crash|hang", chunk.header("kind") or ""):
            # A reproducer of a death on reading. That is gone, even if the target now rejects the text.
            return [Job(checker, Case(None, text=chunk.text), (), verdict=Report(answered=True, settled=True))], skipped
        if target not in cases:
            try:
                module, text = load(target, chunk, read, even_invalid="dominance" in checks)
            except Unreadable as error:
                rejections.append(error)
                continue
            call = call_in(module, chunk, request)
            cases[target] = Case(module, request.effort, text=text, function=request.function, call=call)
        verdict = Report(inconclusive=[Obstacle.ONLY_READ.about()]) if only_read else None
        if verdict:
            verdict.answered = not checks or "verify" in checks
        braced = negated or (request.pipeline is None and "--mlir-pass-pipeline-crash-reproducer" in left_out)
        meant_to_fail = braced and any(each.name.startswith("test-") for each in pipeline)
        verifies = request.pipeline is None and "--verify-diagnostics" in left_out
        expected = tuple(_EXPECTED_ERROR.findall(chunk.text)) if verifies else ()
        jobs.append(Job(checker, cases[target], pipeline, left_out, verdict, meant_to_fail, expected))
    if rejections and not jobs:
        raise rejections[0]
    if not plans:
        raise NothingToRun(chunk, skipped)
    if request.each_pass:
        jobs = [step for job in jobs for step in _steps(job)]
    return jobs + [
        jobs[0]._replace(verdict=Report(inconclusive=[Obstacle.REJECTED.about()])) for _ in rejections
    ], skipped


def _native_checker(
    planner: Planner, chunk: Chunk, request: Request, plan: Plan, plans: Sequence[Plan], checks: Sequence[str]
) -> Checker | None:
    """Of two pipelines, the shorter is the other's reference unless one is named."""
    named = {each.name for other in plans for each in other.pipeline}
    if missing := [name for name in request.suspects if name not in named]:
        raise BadInput(f"{chunk.place}: --suspect names '{missing[0]}', which is not in the pipeline")
    reference: Pipeline = ()
    if request.reference is not None:
        reference = planner.given(request.reference, chunk.path).pipeline
    elif (text := chunk.header("reference")) and not request.suspects:
        reference = planner.from_comment(text, chunk).pipeline
    elif len(plans) == 2 and not request.suspects:
        reference = min(plans, key=lambda each: len(each.pipeline)).pipeline
    if reference == plan.pipeline or (
        request.suspects and all(each.name not in request.suspects for each in plan.pipeline)
    ):
        return None
    return NativeChecker(plan.target, checks, launch=plan.launch, reference=reference, suspects=request.suspects)


def _steps(job: Job) -> Iterator[Job]:
    """One for each pass, on what the passes before it have made, for as long as they make something."""
    case = job.case
    for each in job.pipeline[:-1] if not job.verdict else ():
        yield job._replace(case=case, pipeline=(each,))
        outcome = job.checker.target.run_one(case.text, (each,))
        if outcome.status != "ok":
            return
        case = successor(case, outcome.text)
    yield job._replace(case=case, pipeline=job.pipeline[-1:])


def _death_on_reading(target: Target, chunk: Chunk, outcome: Outcome) -> Job:
    job = Job(Checker(target), Case(None, text=chunk.text), ())
    trial = Trial(job.case, (), outcome)
    verify.check(target, trial)
    return job._replace(verdict=_settled(job, trial.report, alone=False))


def reports(jobs: Sequence[Job]) -> Iterator[Report]:
    """One for each. The jobs have the same target, checks and pipeline, so that MLIR gets them at once."""
    cases = [job.case for job in jobs if not job.verdict]
    fresh = jobs[0].checker.reports(cases, jobs[0].pipeline)
    for job in jobs:
        yield job.verdict or _settled(job, next(fresh), alone=len(cases) == 1)


def _settled(job: Job, report: Report, *, alone: bool) -> Report:
    job.checker.fall_back(job.case, job.pipeline, report)
    found, report.findings = report.findings, []
    for finding in found:
        if _is_expected(job, finding):
            report.inconclusive.append(Obstacle.FAILS_AS_EXPECTED.about())
            report.answered = True
            continue
        repeats = finding if alone and finding.kind == "hang" else job.checker.confirm(finding)
        if repeats and not alone and finding.check == "verify":
            report.findings.append(repeats)  # its diagnostics do not speak of the batch
        elif repeats or alone:  # only flakiness is in question
            report.findings.append(replace(finding, flaky=not repeats or repeats.flaky))
        else:
            report.inconclusive.append(Obstacle.NOT_REPEATED.about())
    return report


def _is_expected(job: Job, finding: Finding) -> bool:
    if finding.kind == "invalid-ir" and any(error in finding.message for error in job.expected_errors):
        return True
    if finding.check == "semantics" and _TEST_SCHEDULE.search(finding.program):
        return True
    return job.meant_to_fail and finding.kind in ("crash", "invalid-ir")


def call_in(module: Module, chunk: Chunk, request: Request) -> tuple[str, str] | None:
    """The function and the arguments to try first."""
    functions = entry_points(module)
    if request.function and request.function not in functions:
        have = f"It has: {', '.join(list(functions)[:10])}" if functions else "It has none"
        raise NoSuchFunction(f"{chunk.place} has no public function '{request.function}'. {have}")
    if request.args is None:
        return chunk.witness()
    name = request.function or ("main" if "main" in functions or len(functions) != 1 else next(iter(functions)))
    if name not in functions:
        raise BadInput(f"{chunk.place}: say with --function which function --args is for")
    try:
        parse_arguments(request.args, argument_types(functions[name]))
    except ValueError as error:
        raise BadInput(f"--args does not fit @{name} in {chunk.place}: {error}") from None
    return name, request.args
