"""Reduces a finding while it stays the same failure: the same kind, check, passes and signature."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...oracle.execution.reference import QUICK
from ...oracle.execution.registry import entry_of
from ...oracle.ir import parse
from ..checks import Case, Checker, Report
from ..checks.checker import WITNESS
from ..checks.findings import NATIVE, Finding
from ..checks.folding import is_alike
from ..checks.native import NativeChecker, reference_of
from ..passes.catalogue import lowers, modes_of, moves_accesses, vector_width
from ..passes.patterns import is_switch, without_switches
from ..passes.pipeline import Pipeline
from ..targets import Target
from ..targets.executable import Executable
from . import native
from .driver import AFFINE_TIERS, TIERS, Reducer
from .oddities import slopes
from .races import idle_racers, is_race
from .rarities import functions_in, hangs_on_values
from .subject import Size, Subject, halves
from .text import reduce_text
from .validity import is_unsound

_FLAKY_TRIES = 4
_SHORT_TIMEOUT = 0.25
_NO_VERIFIER = ("--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false", "--mlir-print-assume-verified")


class Reduced(NamedTuple):
    finding: Finding
    finished: bool
    """False if time ran out first."""


def reduce_finding(
    checker: Checker,
    finding: Finding,
    *,
    on_progress: Callable[[Finding], None] = lambda finding: None,
    deadline: float = float("inf"),
) -> Reduced:
    if finding.is_on_reading:
        return _reduce_unread(_Failure(checker, finding, on_progress), deadline)
    if finding.check == NATIVE and isinstance(checker, NativeChecker):
        return _reduce_natively(checker, finding, on_progress, deadline)
    while True:  # until a fresh start changes nothing, so that reducing the result again will not either
        failure = _Failure(checker, finding, on_progress)
        failure.shorten_pipeline()
        subject = Subject(parse(failure.best.program), failure.best.call)
        finished = failure.reduce(subject, deadline, legal_only=finding.check != "dominance" and subject.is_legal)
        failure.settle()
        smaller = Subject(parse(failure.best.program), failure.best.call).size < subject.size
        if not finished or failure.backed_off or not (smaller or failure.best.pipeline != finding.pipeline):
            failure.switch_patterns_on()
            return Reduced(failure.best, finished)
        finding = failure.best


def _reduce_natively(
    checker: NativeChecker, finding: Finding, on_progress: Callable[[Finding], None], deadline: float
) -> Reduced:
    """A smaller program needs fewer passes, so the two pipelines are narrowed before and after."""
    finding = native.narrowed(checker, finding)
    on_progress(finding)
    failure = _Failure(checker.against(reference_of(finding)), finding, on_progress)
    finished = failure.reduce(Subject(parse(finding.program), is_closed=True), deadline, legal_only=True)
    failure.settle()
    return Reduced(native.narrowed(checker, failure.best), finished)


def _reduce_unread(failure: "_Failure", deadline: float) -> Reduced:
    """The target cannot read the program, so it need be neither valid nor in generic form."""
    target, finished = failure.checker.target, None
    # Our edits take a verified program for granted. Where one stumbles, the text is still there to reduce.
    with contextlib.suppress(ValueError, LookupError, AssertionError):
        subject = Subject(parse(_unverified(target, failure.best.program)))
        if failure.test_texts([subject.text]):  # the crash may lie in the spelling
            finished = failure.reduce(subject, deadline, legal_only=subject.is_legal)
    if finished is None:
        finished = reduce_text(failure.best.program, failure.test_texts, target.batch_size, deadline)
    failure.settle()
    return Reduced(failure.best, finished)


def _unverified(target: Target, text: str) -> str:
    """The generic form, where the target can skip its verifier, as `mlir-opt` can from 20 on. Else the text."""
    if not isinstance(target, Executable):
        return text
    outcome = target.with_args(*_NO_VERIFIER).run_one(text)
    return outcome.text if outcome.status == "ok" else text


def _diverges(finding: Finding) -> bool:
    return bool(finding.witness and finding.witness["actual"] == "diverges")


def _strays(finding: Finding) -> bool:
    """A wrong lane is a wrong value while its buffer is large enough, and undefined once that has shrunk."""
    return bool(finding.witness and finding.witness["actual"] == "ub")


def _expects_nothing(finding: Finding) -> bool:
    """A report that cannot say which result is right convinces less."""
    return bool(finding.witness and "open" in str(finding.witness["expected"]))


def _essence(finding: Finding) -> tuple[object, ...]:
    """An input within a pass's contract must stay within it, and a regression must stay one."""
    is_outside = "contract" in finding.extra or (finding.check == NATIVE and not finding.extra[NATIVE]["defined"])
    return finding.kind, finding.check, finding.signature, finding.is_on_reading, is_outside, finding.inherited


def _is_now_guarded(found: Finding, best: Finding) -> bool:
    """The interpreter may follow a smaller program to its end, where it gave up on the larger."""
    return found.check == best.check == NATIVE and found.signature == best.signature and found.extra[NATIVE]["defined"]


class _Failure:
    def __init__(self, checker: Checker, finding: Finding, on_progress: Callable[[Finding], None]) -> None:
        self.strict = checker
        # Waiting in full for each hang would take minutes, so `settle` does that for the result only.
        timeout = min(checker.timeout, _SHORT_TIMEOUT + finding.program.count("\n") / 1000)
        self.checker = checker.with_timeout(timeout if finding.kind == "hang" else min(checker.timeout, 4 * timeout))
        if finding.check == NATIVE:
            self.checker = checker
        if finding.check == "semantics" or finding.kind == "invalid-ir":
            self.checker.sifts_for = finding.kind
        self.best: Finding = finding
        self.history = [finding]
        self.on_progress = on_progress
        self.flaky = finding.flaky
        self.backed_off = False
        self.is_fragile = finding.check == "verify" and not self.checker.sifts_for
        """Candidates crash the pass or break its output. Each that does costs a process, so few are tried at once."""
        self.size: Size = ()
        self.slopes: set[str] | None = None
        """Those of the best program, if they are watched."""
        self.must_be_sound = not is_unsound(Case(None, text=finding.program), finding)
        # The witness's arguments come first. A few more inputs catch the failure where an edit has moved it.
        steps = Subject(parse(finding.program), finding.call).run.steps if finding.call else 0
        # Little fuel to spare, or a loop's step is halved again and again, and each run takes twice as long.
        self.effort = QUICK._replace(fuel=steps + QUICK.fuel // 3)
        ops = parse(finding.program).op.walk() if finding.call else []
        self.has_lanes = any(entry_of(op.name).moves for op in ops)
        if hangs_on_values(ops):
            self.effort = self.effort._replace(inputs=0)

    def same(self, findings: Sequence[Finding]) -> Finding | None:
        """A wrong value is better evidence than a run that we gave up on, so it is not traded for one."""
        alike = (
            found for found in findings if _essence(found) == _essence(self.best) or _is_now_guarded(found, self.best)
        )
        if self.best.call and not self.effort.inputs:
            expansion = functions_in(parse(self.best.output).op.walk())
            alike = (found for found in alike if functions_in(parse(found.output).op.walk()) <= expansion)
        if is_race(self.best):
            alike = (found for found in alike if idle_racers(found) <= idle_racers(self.best))
        if not _expects_nothing(self.best):
            alike = (found for found in alike if not _expects_nothing(found))
        if self.has_lanes and not _strays(self.best):
            alike = (found for found in alike if not _strays(found))
        return next((found for found in alike if _diverges(self.best) or not _diverges(found)), None)

    def accept(self, finding: Finding) -> None:
        self.best = replace(finding, flaky=self.flaky)
        self.history.append(self.best)
        self.on_progress(self.best)

    def case(self, subject: Subject) -> Case:
        function = subject.call and subject.call[0]
        return Case(subject.module, self.effort, text=subject.text, function=function, call=subject.call)

    def first_failing(self, cases: Sequence[Case], pipeline: Pipeline) -> tuple[int, Finding] | None:
        return next(self.failing(cases, pipeline), None)

    def failing(self, cases: Sequence[Case], pipeline: Pipeline) -> Iterator[tuple[int, Finding]]:
        for _ in range(_FLAKY_TRIES if self.flaky else 1):
            index = 0
            while index < len(cases):
                stop = 3 * index + 2 if self.is_fragile else len(cases)
                if self.best.kind in ("crash", "hang"):  # each costs a process, so stop at the first
                    texts = [case.text for case in cases[index:]]
                    index += self.checker.target.survivors(texts, pipeline, self.checker.timeout)
                    stop = index + 1
                for report in self.reports(cases[index:stop], pipeline):
                    found = self.same(report.without_output().findings)
                    self.is_fragile |= not self.checker.sifts_for and any(
                        each.check == "verify" for each in report.findings
                    )
                    if found and not (self.must_be_sound and is_unsound(cases[index], found)):
                        yield index, found
                    index += 1

    def reports(self, cases: Sequence[Case], pipeline: Pipeline) -> Iterator[Report]:
        """They end at a candidate that we stumble over, which is no reason to give up on the others."""
        try:
            yield from self.checker.reports(cases, pipeline)
        except (ValueError, LookupError):
            yield Report()

    def reduce(self, subject: Subject, deadline: float, *, legal_only: bool) -> bool:
        self.size = subject.size
        batch_size = self.checker.target.batch_size
        tiers = [[native.printed_values], *TIERS] if subject.is_closed else TIERS
        if self.best.call and moves_accesses(self.best.pipeline):
            tiers, self.slopes = AFFINE_TIERS, self.slopes_of(subject)
        with contextlib.nullcontext() if self.flaky else self.checker.target.exploring():
            return Reducer(subject, self.test, batch_size, deadline=deadline, legal_only=legal_only, tiers=tiers).run()

    def slopes_of(self, subject: Subject) -> set[str]:
        return slopes(subject, vector_width(self.best.pipeline))

    def test_texts(self, texts: Sequence[str]) -> str | None:
        hit = self.first_failing([Case(None, text=text) for text in texts], ())
        if hit:
            self.accept(hit[1])
        return hit and texts[hit[0]]

    def test(self, candidates: Sequence[Subject]) -> Subject | None:
        for index, found in self.failing([self.case(candidate) for candidate in candidates], self.best.pipeline):
            winner = candidates[index]
            winner = winner if winner.call == found.call else Subject(winner.module, found.call)
            # Perhaps only the witness was simpler, and the failure needed another.
            if winner.size < self.size and (self.slopes is None or self.slopes_of(winner) <= self.slopes):
                self.size, self.slopes = winner.size, None if self.slopes is None else self.slopes_of(winner)
                self.accept(found)
                return winner
        return None

    def attempt(self, program: str, pipeline: Pipeline) -> bool:
        hit = self.first_failing([self.case(Subject(parse(program), self.best.call))], pipeline)
        if hit:
            self.accept(hit[1])
        return hit is not None

    def shorten_pipeline(self) -> None:
        self.apply_innocent_prefix()
        while len(self.best.pipeline) > 1:
            passes = self.best.pipeline
            shorter = [tuple(p for i, p in enumerate(passes) if i not in part) for part in halves(range(len(passes)))]
            if not any(pipeline and self.attempt(self.best.program, pipeline) for pipeline in shorter):
                break
        for option, pipeline in self.with_an_option_less():
            if not is_switch(option):  # another bug may lie that way
                self.attempt(self.best.program, pipeline)

    def switch_patterns_on(self) -> None:
        """Each one that makes no difference to the ops that the pass leaves. Its constants may be garbage."""
        checker = self.checker if self.best.kind == "hang" else self.strict
        parts = [[option for each in self.best.pipeline for option in each.option_list() if is_switch(option)]]
        while parts and (part := parts.pop()):
            found = checker.again(replace(self.best, pipeline=without_switches(self.best.pipeline, part)))
            if found and self.same([found]) and is_alike(found.output, self.best.output):
                shown = self.best if found.kind == "hang" else found  # as worded after the whole timeout
                self.best = replace(shown, pipeline=found.pipeline, flaky=self.best.flaky)
            elif len(part) > 1:
                parts += [part[: len(part) // 2], part[len(part) // 2 :]]

    def with_an_option_less(self) -> Iterator[tuple[str, Pipeline]]:
        """Each time from the best pipeline so far."""
        for index, each in enumerate(self.best.pipeline):
            for option in each.option_list():
                passes = list(self.best.pipeline)
                rest = " ".join(other for other in passes[index].option_list() if other != option)
                passes[index] = each._replace(options=rest)
                if modes_of(passes[index]) == modes_of(each):  # in another mode, it would be another bug
                    yield option, tuple(passes)

    def apply_innocent_prefix(self) -> None:
        """Find the first pass that fails alone on what those before it made."""
        if len(self.best.pipeline) > 1 and lowers(self.best.pipeline):  # on the way, signatures and symptoms change
            (alone,) = self.strict.blame([self.best], WITNESS)
            if (alone.kind, alone.check, alone.inherited) == (self.best.kind, self.best.check, self.best.inherited):
                self.history.clear()
                self.accept(alone)
        passes, program = self.best.pipeline, self.best.program
        inputs: list[str] = []
        for each in passes if len(passes) > 1 else ():
            inputs.append(program)
            if self.attempt(program, (each,)):
                return
            outcome = self.checker.target.run([program], (each,), timeout=self.strict.timeout)[0]
            if outcome.status != "ok":
                break
            program = outcome.text
        for start in range(len(inputs) - 1, 0, -1):  # it takes several passes: keep as few as will do
            if self.attempt(inputs[start], passes[start:]):
                return

    def settle(self) -> None:
        """Go back to the last step that fails alone, as the target words it and with the whole timeout."""
        steps = self.history
        back = 1
        while len(steps) > 1:
            confirmed = self.strict.confirm(steps[-1])
            if confirmed and self.same([confirmed]):
                steps[-1] = replace(confirmed, flaky=confirmed.flaky or self.flaky)
                break
            del steps[max(1, len(steps) - back) :]
            back, self.backed_off = back * 2, True
        self.best = steps[-1]
        self.history = [self.best]
