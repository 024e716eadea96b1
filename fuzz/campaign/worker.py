"""Does one job at a time, in any process on any machine."""

import contextlib
import gc
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from ...generators.builders.dynamic import dynamic_program
from ...generators.builders.placed_uses import placed_use
from ...generators.core.choices import seeded_bytes
from ...generators.mutation.closed import closed_forms
from ...generators.mutation.mutators import mutate
from ...generators.programs import generate
from ...oracle.ir import Module, ParseError, parse
from ..checks import Case, Checker, Report, cse, folding
from ..checks.checker import ON_REQUEST
from ..checks.findings import Finding, stable_id
from ..checks.jit import second_opinion
from ..checks.tally import Tally
from ..inputs.plugins import load_plugins
from ..passes.catalogue import CATALOGUE, closed_forms_for
from ..passes.pipeline import Pipeline
from ..reduce import count_ops, reduce_finding
from ..search.faults import Lost, guarded_reports, reason_for
from ..targets import open_target
from ..triage.identity import Identity, identify, op_families, own_key
from ..triage.reproducer import issue_text, readable, reproducer_text, title
from .jobs import SEEDS, Batch, Bug, Harvest, Hit, Job, Result, Setup, Triage, Triaged

# What an outcome costs, in ordinary programs. Counts rather than seconds keep a run repeatable.
_WASTE = {"hang": 200, "crash": 20, "invalid-ir": 4, "listener": 0, "dominance": 0}
_CANONICALIZE = CATALOGUE["canonicalize"].variants()[0]
_TELLING = 12
"""Ops. Few reduced cases have more."""
_MIXED = "(random pipelines)"
Sample = tuple[Case, frozenset[str]]
Observer = Callable[[int, Report], None]


class Worker:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.limits = setup.limits
        load_plugins(setup.plugins)
        self.target = open_target(setup.target)

    @cached_property
    def seeds(self) -> list[Module]:
        """Those that we can read."""
        modules: list[Module] = []
        for text in self.setup.seeds:
            with contextlib.suppress(ParseError):
                modules.append(parse(text))
        return modules

    def do(self, job: Job) -> Result:
        """With the random engine's programs."""
        if isinstance(job, Triage):
            return self.triage(job)
        gc.disable()  # it would walk the growing batch again and again, and `check` frees that itself
        try:
            return self.check(job, self.draw(job))
        finally:
            gc.enable()

    def draw(self, batch: Batch) -> list[Sample]:
        samples: list[Sample] = []
        while len(samples) < batch.count:
            samples += self.samples(batch, seeded_bytes(self.setup.seed, batch.number, len(samples)), len(samples))
        return samples

    def samples(self, batch: Batch, data: bytes, taken: int) -> list[Sample]:
        """The programs that one byte string gives, as far as the batch has room beside those `taken`."""
        try:
            return self._samples(batch, data, taken)
        except Exception as error:
            return [(Lost(reason_for(error)), frozenset())]

    def _samples(self, batch: Batch, data: bytes, taken: int) -> list[Sample]:
        if batch.profile == SEEDS:
            if zlib.crc32(data) % len(self.setup.seeds) >= len(self.seeds):  # so that its share is counted
                raise ParseError("a seed that the target reads, and we do not")
            return [(Case(mutate(data, self.seeds)), frozenset())]
        if batch.profile == "placed-uses":
            return [(Case(placed_use(data).module), frozenset())]
        if batch.profile == "dynamic":
            return [(Case(dynamic_program(data, self.setup.limits.release)), frozenset())]
        if self.limits.damping is not batch.damping:
            self.limits = replace(self.limits, damping=batch.damping)
        functions = 6 if "threads" in batch.checks else 1
        steered = not all(map(cse.applies, batch.pipelines))  # CSE's output seldom needs running
        program = generate(data, batch.profile, self.limits, functions=functions, steered=steered)
        wanted = 0 if batch.checks else closed_forms_for(batch.pipelines[0])
        forms = closed_forms(program, min(wanted, batch.count - taken - 1), taken)
        closed = [
            (Case(None, text=form.text, reference=form.reference), program.features | {"closed"}) for form in forms
        ]
        # The original comes last, since the others share its runs and it is taken apart once it is judged.
        return [*closed, (Case(program.module, reference=program.reference), program.features)]

    def check(self, batch: Batch, samples: Sequence[Sample], observe: Observer | None = None) -> Harvest:
        """Uses the cases up. `observe` gets each one's position and its report on the first pipeline."""
        # A hang is confirmed later with the whole timeout, so here a part of it will do.
        checker = Checker(self.target, batch.checks, timeout=self.target.spec.timeout / 5)
        harvest, cases = Harvest(batch), [case for case, _ in samples]
        # A few are enough for further pipelines, since their hits teach no lane to back off.
        spared: list[Case] = []
        room = batch.count // 3 if batch.pipelines[1:] else 0
        first: list[Report] = []
        reports = guarded_reports(checker, self.after_prelude(cases, batch.pipelines[0], checker), batch.pipelines[0])
        for index, ((case, features), report) in enumerate(zip(samples, reports, strict=True)):
            if observe and report.output:
                observe(index, report)
            first.append(report.without_output())
            harvest.lesson.add(features, waste := _waste(report))
            # Few passes but CSE are meant for a graph region's cycles.
            if len(spared) < room and not waste and features.isdisjoint(("graph-regions", "closed")):
                spared.append(case)
            else:
                case.dispose()
        self.record(harvest, batch.lane, checker, batch.pipelines[0], first)
        for pipeline in batch.pipelines[1:]:
            mixed = [each.without_output() for each in guarded_reports(checker, spared, pipeline)]
            self.record(harvest, _MIXED, checker, pipeline, mixed)
        for case in spared:
            case.dispose()
        return harvest

    def after_prelude(self, cases: list[Case], pipeline: Pipeline, checker: Checker) -> list[Case]:
        """The input that the first pass is meant for. A program on which the prelude fails stays as it is."""
        entry = CATALOGUE.get(pipeline[0].name) if pipeline else None
        if not entry or not entry.prelude or not self.target.available(entry.prelude):
            return cases
        outcomes = self.target.run([case.text for case in cases], entry.prelude, timeout=checker.timeout)
        return [
            Case(None, case.effort, text=outcome.text)
            if outcome.status == "ok" and not isinstance(case, Lost)
            else case
            for case, outcome in zip(cases, outcomes, strict=True)
        ]

    def record(
        self, harvest: Harvest, name: str, checker: Checker, pipeline: Pipeline, reports: Sequence[Report]
    ) -> None:
        folding.discount(self.target, pipeline, reports, checker.timeout)
        tally = harvest.tallies.setdefault(name, Tally())
        for report in reports:
            if report.rejected:
                if harvest.batch.profile == SEEDS:  # a mutant need not be valid
                    continue
                report = Report(inconclusive=["the target rejects the program"])
            if any("contract" in finding.extra for finding in report.findings):  # nobody would fix it
                report.findings, report.inconclusive = [], ["the input is outside the pass's contract"]
                report.judged = report.settled = False
            del report.inconclusive[1:]  # so that the shares of a pass add up
            tally.count(report)
        findings = [finding for report in reports for finding in report.findings]
        try:
            findings = checker.blame(findings)
        except Exception as error:
            reason_for(error)  # they are failures all the same, and reduction shortens their pipeline too
        for finding in findings:
            slim = replace(finding, output="", detail="")
            harvest.hits.append(Hit(slim, op_families(finding.program), checker.checks))

    def triage(self, job: Triage) -> Triaged:
        deadline = time.monotonic() + job.seconds
        checker = Checker(self.target, job.hit.checks)
        original = None
        try:
            original = checker.confirm(job.hit.finding)
            return self._reduce(job, checker, original, deadline) if original else Triaged(job, None)
        except Exception as error:
            reason = reason_for(error)
            return Triaged(job, original and self.as_it_is(original, reason), fault=reason)

    def as_it_is(self, finding: Finding, fault: str) -> Bug:
        """A failure that we could not reduce or write up is still one. Only its text is touched here."""
        key = own_key(finding) or finding.group
        finding = replace(finding, message=f"{finding.message} (not reduced, for {fault})")
        files = {
            "repro.mlir": reproducer_text(self.target, finding, finding.program),
            "report.md": issue_text(self.target, finding, in_haste=True),
        }
        return self._bug(finding, Identity(key, frozenset()), files, title(finding, in_haste=True), reduced=False)

    def _reduce(self, job: Triage, checker: Checker, original: Finding, deadline: float) -> Triaged:
        finding, finished = reduce_finding(checker, original, deadline=deadline) if job.seconds else (original, False)
        identity = identify(finding) if finished or own_key(finding) else Identity(finding.group, frozenset())
        if finished and (inner := self.as_canonicalization(checker, finding)):
            inner = reduce_finding(checker, inner, deadline=deadline).finding
            identity = identify(inner)
            finding = inner if CATALOGUE[finding.passes].canonicalizes else finding
        bug = self.write_up(finding, original, identity, finished)
        if finished:
            return Triaged(job, bug)
        return Triaged(
            job, bug, replace(finding, detail=""), identify(finding) if bug.fields["ops"] <= _TELLING else None
        )

    def as_canonicalization(self, checker: Checker, finding: Finding) -> Finding | None:
        """The very same failure from `canonicalize`. Many passes fold ops on their way, and share its bugs."""
        if finding.passes == _CANONICALIZE.name or finding.passes not in CATALOGUE or finding.check in ON_REQUEST:
            return None
        found = checker.again(replace(finding, pipeline=(_CANONICALIZE,)))
        return found if found and (found.signature, found.witness) == (finding.signature, finding.witness) else None

    def write_up(self, finding: Finding, original: Finding, identity: Identity, finished: bool) -> Bug:
        if native := second_opinion(self.target, finding):
            finding.extra["jit"] = native
        files = {
            "repro.mlir": reproducer_text(self.target, finding),
            "report.md": issue_text(self.target, finding),
        }
        if finding.output:
            files["output.mlir"] = readable(self.target, finding.output)
        if finding.program != original.program:
            files["original.mlir"] = reproducer_text(self.target, original)
        return replace(self._bug(finding, identity, files, title(finding), reduced=finished), finished=finished)

    def _bug(self, finding: Finding, identity: Identity, files: dict[str, str], title: str, *, reduced: bool) -> Bug:
        id = stable_id(identity.key)
        fields = finding.to_json(
            id,
            title=title,
            ops=count_ops(finding.program),
            reduced=reduced,
            version=self.target.version,
            signature=finding.signature,
        )
        return Bug(id, identity.key, sorted(identity.trigger), fields, files | {"generic.mlir": finding.program})


def _waste(report: Report) -> int:
    return max([int(bool(report.refused)), *(_WASTE.get(finding.kind, 2) for finding in report.findings)])
