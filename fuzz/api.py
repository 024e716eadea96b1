"""The Python API. What is listed here keeps working from release to release; the rest is internal."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.control import current_build_context

from ..generators import strategies
from ..generators.core.profiles import PROFILES
from ..generators.core.registry import builder
from ..generators.kinds.context import Context
from ..generators.programs import Limits
from ..generators.strategies import ALL_HEALTH_CHECKS
from ..oracle.dialects.control import yielded
from ..oracle.execution.reference import THOROUGH
from ..oracle.execution.registry import Effect, Flow, declare, leave
from ..oracle.execution.stops import Inconclusive, Undefined
from ..oracle.execution.values import POISON, unsigned, wrap
from ..oracle.ir import Module, Op
from ..oracle.ir.types import int_width
from . import targets
from .checks import Checker, findings, properties
from .checks.inspection import Inspected, Request, inspect
from .errors import UserError
from .inputs.pipelines import read_pipeline
from .inputs.plugin_meanings import computes, executes
from .inputs.plugins import load_plugins
from .inputs.sources import Chunk
from .passes.catalogue import avoided_by, profiles_for
from .passes.pipeline import pipeline_text
from .reduce import reduce_finding
from .targets import Target
from .triage.diagnosis import diagnose
from .triage.identity import Identity, own_key
from .triage.naming import Naming
from .triage.reproducer import readable, reproducer_text
from .wording.reasons import words

__all__ = [
    "POISON",
    "Context",
    "Effect",
    "Finding",
    "Flow",
    "Inconclusive",
    "Module",
    "Op",
    "Result",
    "Target",
    "Undefined",
    "UserError",
    "assert_passes",
    "builder",
    "check",
    "computes",
    "declare",
    "executes",
    "given_programs",
    "int_width",
    "leave",
    "load_plugins",
    "open_target",
    "programs",
    "unsigned",
    "wrap",
    "yielded",
]
_EFFORT = THOROUGH._replace(inputs=32, total_fuel=30_000)
_NEEDS_MORE_DIALECTS = re.compile(r"llvm|(lowering-)?(vectors|math|tensors|linalg|shapes|transfers|reductions|masks)")


@dataclass(frozen=True)
class Finding:
    kind: str
    check: str
    pipeline: str
    message: str
    witness: dict[str, Any] | None


@dataclass(frozen=True)
class Result:
    findings: list[Finding]
    inconclusive: list[str]
    refused: bool
    judged: bool = False
    """Wrong code was really looked for, under each pipeline."""


def open_target(name: str | None = None, *, args: Sequence[str] = (), timeout: float = 10) -> Target:
    """`name` is as for `--target`. Close the target, or use it in a `with` statement."""
    load_plugins()
    return targets.open_target(targets.TargetSpec(name, tuple(args), timeout))


def programs(
    pipeline: str | None = None, *, profile: str | None = None, without: Sequence[str] = ()
) -> st.SearchStrategy[Module]:
    """Programs that make the pipeline act and that keep its contract, or else those of one profile.

    `without` names dialects that your compiler lacks, of `index`, `affine`, `ub` and `tensor`. Vector, math,
    linalg and llvm ops, and tensors, come only with a profile of theirs, or a pipeline that acts on nothing else.
    """
    load_plugins()
    passes = read_pipeline(pipeline) if pipeline else ()
    if profile and profile not in PROFILES:
        raise UserError(f"there is no profile '{profile}'. Choose from: {', '.join(PROFILES)}")
    names = [profile] if profile else dict.fromkeys(profiles_for(passes)) if passes else ["default"]
    # Nobody has asked the compiler here, so it gets these dialects only where they are the point.
    if plain := [name for name in names if not _NEEDS_MORE_DIALECTS.match(name)]:
        names, without = plain, [*without, "vector"]
    limits = Limits(missing_dialects=frozenset(without), damping=avoided_by(passes))
    return st.one_of([strategies.programs(name, limits) for name in names])


def given_programs(
    pipeline: str | None = None,
    *,
    examples: int = 500,
    profile: str | None = None,
    without: Sequence[str] = (),
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """`given(program=programs(...))`, with settings that suit a test that waits for a compiler."""
    settings = hypothesis.settings(
        max_examples=examples,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=ALL_HEALTH_CHECKS,
    )
    return lambda test: settings(hypothesis.given(program=programs(pipeline, profile=profile, without=without))(test))


def _inspect(target: Target, program: Module | str, pipeline: str | None, checks: Sequence[str]) -> list[Inspected]:
    text = str(program)
    effort = THOROUGH if isinstance(program, str) else _EFFORT
    found = list(inspect(target, Chunk("<program>", 1, text, text), Request(pipeline, tuple(checks), effort=effort)))
    for each in found:
        properties.note(each.report)
    return found


def check(target: Target, program: Module | str, pipeline: str | None = None, *, checks: Sequence[str] = ()) -> Result:
    """As `mlirfuzz check` does for one chunk. Without a pipeline, the text's own is used."""
    reports = [each.report for each in _inspect(target, program, pipeline, checks)]
    plain = [
        Finding(found.kind, found.check, pipeline_text(found.pipeline), found.message, found.witness)
        for report in reports
        for found in report.findings
    ]
    reasons = [words(reason) for report in reports for reason in report.inconclusive]
    return Result(plain, reasons, any(report.refused for report in reports), all(report.judged for report in reports))


def _is_known(checker: Checker, finding: findings.Finding) -> bool:
    naming = Naming(checker.target.release)
    key = own_key(finding)
    return bool(naming.known(naming.name(Identity(key) if key else diagnose(checker, finding).identity)))


def assert_passes(
    target: Target,
    program: Module | str,
    pipeline: str | None = None,
    *,
    checks: Sequence[str] = (),
    ignore_known: bool = False,
) -> None:
    """Raise AssertionError, with a reduced reproducer, if a check finds something.

    With `ignore_known`, a bug that upstream is known to have is no failure. Without, a new one still goes first.
    """
    __tracebackhide__ = True
    for checker, _, _, report in _inspect(target, program, pipeline, checks):
        is_choice = ignore_known or len(report.findings) > 1
        new = [each for each in report.findings if not (is_choice and _is_known(checker, each))]
        for finding in new if ignore_known else new or report.findings:
            # While Hypothesis shrinks, only the verdict counts.
            if not hypothesis.currently_in_test_context() or current_build_context().is_final:
                finding = reduce_finding(checker, finding).finding
            parts = [f"{finding.kind}: {finding.message}", reproducer_text(checker.target, finding)]
            parts += [f"The output:\n{readable(checker.target, finding.output)}"] if finding.output else []
            raise AssertionError("\n\n".join([*parts, finding.detail[:3000]]).rstrip())
