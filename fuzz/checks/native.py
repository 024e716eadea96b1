"""The fallback where some op has no meaning here: two lowerings of a program are run, and must print the same.

Native code hides undefined behaviour, so the interpreter runs the reference's lowered form first.
"""

import copy
import difflib
import itertools
import re
import signal
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from ...oracle.execution.interpreter import Interpreter
from ...oracle.execution.reasons import Reason, Why
from ...oracle.execution.reference import Effort
from ...oracle.execution.stops import Undefined
from ...oracle.execution.values import POISON
from ...oracle.ir import ParseError, parse
from ...oracle.ir.llvm_types import signature
from ...oracle.ir.symbols import defined_functions, symbols_of
from ..errors import UserError
from ..passes.pipeline import Pipeline, parse_pipeline, pipeline_text, without
from ..targets import Target
from ..targets.runner import Launch, execute, refusal_in, runner_for
from ..wording.reasons import Obstacle
from .case import Case, Report
from .checker import WITNESS, Checker
from .findings import NATIVE, Finding, Precision, Signature
from .printouts import read_alike, tidied

_FUEL = 3_000_000
_LONGEST_SHOWN, _EXCERPT = 4000, 60
_UNLOWERED = re.compile(r'"((?:arith|cf|scf|func|memref|linalg|tensor|tosa|affine|vector|math|index)\.[\w.]+)"\(')


class Guard(Enum):
    """What the interpreter says of the reference's lowered form."""

    DEFINED = auto()
    UNDEFINED = auto()
    UNKNOWN = auto()


class Printed(NamedTuple):
    text: str
    ending: str = ""
    """If it did not return."""

    def __str__(self) -> str:
        return f"{self.text}\n({self.ending})".strip() if self.ending else self.text


class _CannotRun(Exception):
    pass


class NativeChecker(Checker):
    """Holds a pipeline against the `reference`; else against itself without the `suspects`, or without any one pass."""

    def __init__(
        self,
        target: Target,
        checks: Collection[str] = (),
        *,
        launch: Launch,
        reference: Pipeline = (),
        suspects: Collection[str] = (),
    ) -> None:
        super().__init__(target, checks)
        if not (runner := runner_for(target, launch)):
            raise UserError(f"--native needs mlir-runner, which is neither beside {target} nor on the PATH")
        self.runner, self.launch, self.reference, self.suspects = runner, launch, reference, suspects
        self.interprets = True
        """It falls back on native runs only where the interpreter has not judged."""
        self._printed = lru_cache(maxsize=32)(self._run_natively)

    def against(self, reference: Pipeline) -> "NativeChecker":
        """For one failure of native runs."""
        other = copy.copy(self)
        other.reference, other.interprets = reference, False
        return other

    def references(self, pipeline: Pipeline) -> list[Pipeline]:
        if self.reference:
            return [self.reference]
        if self.suspects:
            return [tuple(each for each in pipeline if each.name not in self.suspects)]
        return list(dict.fromkeys(without(pipeline, i) for i in range(len(pipeline))))

    def reports(self, cases: Sequence[Case], pipeline: Pipeline) -> Iterator[Report]:
        if self.interprets:
            yield from super().reports(cases, pipeline)
            return
        ours = self.target.sift([case.text for case in cases], pipeline, self.timeout, wants_invalid=False)
        lowered = [i for i, each in enumerate(ours) if each.status == "ok" and not _UNLOWERED.search(each.text)]
        texts = [cases[i].text for i in lowered]
        others = self.target.sift(texts, self.reference, self.timeout, wants_invalid=False) if texts else []
        theirs = {i: each.text for i, each in zip(lowered, others, strict=True) if each.status == "ok"}
        for index, case in enumerate(cases):
            report = Report()
            if theirs.get(index, ours[index].text) != ours[index].text:
                self._compare(case, pipeline, self.reference, ours[index].text, theirs[index], report)
            yield report

    def fall_back(self, case: Case, pipeline: Pipeline, report: Report) -> None:
        super().fall_back(case, pipeline, report)
        if report.judged or report.findings or not pipeline:
            return
        lowered, tried = self.target.run_one(case.text, pipeline), Report()
        for reference in self.references(pipeline) if lowered.status == "ok" else ():
            other = self.target.run_one(case.text, reference)
            if other.status != "ok":
                tried.inconclusive.append(Obstacle.NO_NATIVE_RUN.about(f"the reference fails: {other.first_error()}"))
            elif self._compare(case, pipeline, reference, lowered.text, other.text, tried):
                break
        report.findings = tried.findings
        report.answered |= tried.judged
        if tried.judged:
            report.judged, report.settled = True, bool(self.reference or self.suspects or tried.findings)
            report.inconclusive = [] if tried.findings else [Obstacle.NATIVE_ONLY.about()]
        else:
            report.inconclusive[:0] = tried.inconclusive[-1:]

    def _compare(
        self, case: Case, pipeline: Pipeline, reference: Pipeline, ours: str, theirs: str, report: Report
    ) -> bool:
        """Whether it has found a difference."""
        try:
            expected, actual = self._printed(theirs), self._printed(ours)
        except _CannotRun as error:
            report.inconclusive.append(Obstacle.NO_NATIVE_RUN.about(error))
            return False
        if expected.ending or not expected.text:
            report.inconclusive.append(
                Obstacle.NO_NATIVE_RUN.about(f"the reference {expected.ending or 'prints nothing'}")
            )
            return False
        has_short_floats = bool(re.search(r"f(16|[468]E)", case.text))
        if not actual.ending and read_alike(expected.text, actual.text, has_short_floats=has_short_floats):
            report.judged = True
            return False
        if (guard := _guard(theirs, self.launch.entry)) is Guard.UNDEFINED:
            report.inconclusive.append(Reason(Why.UNDEFINED_INPUT))
            return False
        report.judged = True
        report.findings.append(
            self._finding(case, pipeline, reference, (expected, actual), guard, _result_of(ours, self.launch.entry))
        )
        return True

    def _run_natively(self, lowered: str) -> Printed:
        if left := _UNLOWERED.search(lowered):
            raise _CannotRun(f"a pipeline leaves {left[1]}")
        finished = execute(self.target, self.runner, lowered, self.launch, _result_of(lowered, self.launch.entry))
        if refusal := refusal_in(finished):
            raise _CannotRun(re.sub(r"^(loc\(.*?\)|<stdin>[:\d]*): (error: )?", "", refusal)[:100])
        if finished.code is None:
            return Printed("", "does not end")
        ending = f"dies of {signal.strsignal(-finished.code)}" if finished.code < 0 else f"exits with {finished.code}"
        return Printed(tidied(finished.text), ending if finished.code else "")

    def _finding(
        self,
        case: Case,
        pipeline: Pipeline,
        reference: Pipeline,
        printed: tuple[Printed, Printed],
        guard: Guard,
        result: str,
    ) -> Finding:
        suspects = differing(pipeline, reference)
        names = ",".join(each.name for each in suspects)
        sides = (f"without {names}", "with it") if set(reference) <= set(pipeline) else ("under the reference", "here")
        right, wrong = _first_difference(*printed)
        message = f"{sides[0]} the program {right}, and {sides[1]} it {wrong}. This rests on native runs alone"
        if guard is not Guard.DEFINED:
            message += ", and the lowered program could not be checked for undefined behaviour"
        about: dict[str, Any] = {"reference": pipeline_text(reference), "suspects": names}
        about |= {"expected": str(printed[0])[:_LONGEST_SHOWN], "actual": str(printed[1])[:_LONGEST_SHOWN]}
        about |= {"defined": guard is Guard.DEFINED or None, "entry": self.launch.entry}
        about |= {"options": [f"-entry-point-result={result}", *self.launch.options]}
        site = Signature(printed[1].ending, Precision.VAGUE)
        return Finding("miscompile", NATIVE, pipeline, case.text, message, site, extra={NATIVE: about})

    def again(self, finding: Finding, effort: Effort = WITNESS) -> Finding | None:
        if finding.check == NATIVE and self.interprets:
            return self.against(reference_of(finding)).again(finding, effort)
        self._printed.cache_clear()  # a failure has to show each time
        return super().again(finding, effort)


def reference_of(finding: Finding) -> Pipeline:
    return parse_pipeline(finding.extra[NATIVE]["reference"])


def shared_passes(one: Pipeline, other: Pipeline) -> list[tuple[int, int]]:
    """The positions, in each, of the passes that both have."""
    blocks = difflib.SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return [(first + i, second + i) for first, second, size in blocks for i in range(size)]


def unshared_passes(one: Pipeline, other: Pipeline) -> tuple[list[int], list[int]]:
    """The positions, in each, of the passes that the other lacks."""
    shared = shared_passes(one, other)
    first, second = (
        [i for i in range(len(each)) if all(pair[side] != i for pair in shared)]
        for side, each in enumerate((one, other))
    )
    return first, second


def differing(one: Pipeline, other: Pipeline) -> Pipeline:
    """The passes that only the first has, and then those that only the second has."""
    first, second = unshared_passes(one, other)
    return (*(one[i] for i in first), *(other[i] for i in second))


def _result_of(lowered: str, entry: str) -> str:
    found = re.search(rf'function_type = (!llvm\.func<\w+ \(\)>), [^\n]*sym_name = "{re.escape(entry)}"', lowered)
    if not found:
        raise _CannotRun(f"the pipeline leaves no llvm.func @{entry} without arguments")
    return next(iter(signature(found[1])[1]), "void")


def _guard(lowered: str, entry: str) -> Guard:
    try:
        module = parse(lowered)
    except ParseError:
        return Guard.UNKNOWN
    run = Interpreter(module, callees_write=False).run(defined_functions(symbols_of(module))[entry], (), _FUEL)
    if isinstance(run.stop, Undefined) or run.maybe_undefined or run.unusable or _has_poison([run.results, run.calls]):
        return Guard.UNDEFINED
    return Guard.UNKNOWN if run.stop else Guard.DEFINED


def _has_poison(value: Any) -> bool:
    return value is POISON or (issubclass(value.__class__, list | tuple) and any(map(_has_poison, value)))


def _first_difference(expected: Printed, actual: Printed) -> tuple[str, str]:
    """What each does, in the first line that differs."""
    if actual.ending:
        return "ends", actual.ending
    lines = itertools.zip_longest(expected.text.splitlines(), actual.text.splitlines(), fillvalue="")
    right, wrong = next(pair for pair in lines if pair[0] != pair[1])
    same = next(i for i, (a, b) in enumerate(itertools.zip_longest(right, wrong)) if a != b)
    start = max(0, same - _EXCERPT // 2)
    right, wrong = (
        f"prints '{'...' * bool(start)}{each[start : start + _EXCERPT].strip()}'" for each in (right, wrong)
    )
    return right, wrong
