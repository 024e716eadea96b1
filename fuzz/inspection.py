"""Checks a user's chunk as its comments and the command line ask."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..oracle.inputs import parse_arguments
from ..oracle.ir import Module, ParseError, parse
from ..oracle.refinement import THOROUGH, Effort, argument_types, public_functions
from .checks import Case, Checker, Report
from .checks.checker import NEEDS_NO_PIPELINE
from .errors import UserError
from .pipeline import Pipeline, parse_pipeline
from .probe import DRIVERS
from .sources import Chunk
from .targets import Outcome, Target


@dataclass(frozen=True)
class Request:
    pipeline: str | None = None
    checks: tuple[str, ...] = ()
    function: str | None = None
    args: str | None = None
    effort: Effort = THOROUGH


class Unreadable(UserError):
    """The target does not take the chunk."""


class NoSuchFunction(UserError):
    pass


class Inspected(NamedTuple):
    checker: Checker
    case: Case
    pipeline: Pipeline
    report: Report


def load(
    target: Target, chunk: Chunk, outcome: Outcome | None = None, *, even_invalid: bool = False
) -> tuple[Module, str]:
    """The chunk's IR and its generic text. `outcome` is the target's reading of it, if that is at hand."""
    outcome = outcome or target.run_one(chunk.text)
    if outcome.status in ("crash", "hang"):
        raise Unreadable(f"{chunk.place}: {target} cannot even parse this: it ends in a {outcome.status}")
    if outcome.status != "ok" and not even_invalid:
        raise Unreadable(chunk.locate(outcome.diagnostics))
    text = outcome.text or chunk.text
    try:
        return parse(text), text
    except ParseError as error:
        raise Unreadable(f"{chunk.place}: {error}" if outcome.text else chunk.locate(outcome.diagnostics)) from None


def inspect(target: Target, chunk: Chunk, request: Request, outcome: Outcome | None = None) -> Iterator[Inspected]:
    stands_for = DRIVERS.get(chunk.header("driver") or "")  # the pass that runs the driver a file names
    checks = request.checks or tuple((chunk.header("check") or ("listener" if stands_for else "")).split())
    checker = Checker(target, checks)
    module, text = load(target, chunk, outcome, even_invalid="dominance" in checks)
    pipelines = [parse_pipeline(request.pipeline)] if request.pipeline is not None else chunk.pipelines()
    pipelines = pipelines or [parse_pipeline(name) for name in [stands_for or "cse" * ("cse" in checks)] if name]
    if not pipelines and not NEEDS_NO_PIPELINE.intersection(checks):
        raise UserError(
            f"{chunk.place} names no pipeline, in a RUN line or a '// pipeline:' line.\nTry: --pipeline canonicalize"
        )
    case = Case(module, request.effort, text=text, function=request.function, call=_call(module, chunk, request))
    for pipeline in [target.resolve(each) for each in pipelines] or [()]:
        report = checker.check([case], pipeline)[0]
        for index, finding in enumerate(report.findings):
            if finding.kind != "hang":  # it ran alone already, so only flakiness is in question
                repeats = checker.confirm(finding)
                report.findings[index] = replace(finding, flaky=not repeats or repeats.flaky)
        yield Inspected(checker, case, pipeline, report)


def _call(module: Module, chunk: Chunk, request: Request) -> tuple[str, str] | None:
    functions = public_functions(module)
    if request.function and request.function not in functions:
        have = f"It has: {', '.join(list(functions)[:10])}" if functions else "It has none"
        raise NoSuchFunction(f"{chunk.place} has no public function '{request.function}'. {have}")
    if request.args is None:
        return chunk.witness()
    name = request.function or ("main" if "main" in functions or len(functions) != 1 else next(iter(functions)))
    if name not in functions:
        raise UserError(f"{chunk.place}: say with --function which function --args is for")
    try:
        parse_arguments(request.args, argument_types(functions[name]))
    except ValueError as error:
        raise UserError(f"--args does not fit @{name} in {chunk.place}: {error}") from None
    return name, request.args
