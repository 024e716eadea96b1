"""From a hit to a bug: confirms it, reduces it, and writes it up."""

import time
from dataclasses import replace

from ...oracle.execution.reasons import Reason
from ..checks import Case, Checker
from ..checks.baseline import checker_for, why_dropped
from ..checks.demonstration import demonstration
from ..checks.findings import Finding, stable_id
from ..checks.jit import second_opinion
from ..reduce import count_ops, reduce_finding
from ..reduce.races import idle_racers, is_race
from ..reduce.validity import is_unsound
from ..targets import Target
from ..wording.reasons import Obstacle, words
from .diagnosis import Diagnosis, diagnose, undiagnosed
from .faults import reason_for
from .identity import Identity, group_of, own_key
from .issue import issue_text, title
from .jobs import Bug, Triage, Triaged
from .rehearsal import rehearse, unrehearsed
from .reproducer import readable, reproducer_text
from .shipped import cause_of

_ONLY_SLOW = Obstacle.NOT_REPEATED.about("with the whole timeout")
_TELLING = 12
"""Ops. Few reduced cases have more."""


def triage(target: Target, job: Triage, baseline: Target | None = None) -> Triaged:
    deadline = time.monotonic() + job.seconds
    checker = checker_for(target, baseline, job.hit.checks)
    if job.hit.finding.kind != "hang" or not job.seconds:
        return _triage(job, checker, deadline)
    # Most hangs have an entry already, and learning that need not take the whole timeout twice.
    quick = _triage(job, checker.with_timeout(target.spec.screening), deadline, patient=checker)
    return quick if quick.fault != _ONLY_SLOW else _triage(job, checker, time.monotonic() + job.seconds)


def _triage(job: Triage, checker: Checker, deadline: float, patient: Checker | None = None) -> Triaged:
    """Only what a `patient` one confirms is written up."""
    original = None
    try:
        original = checker.confirm(job.hit.finding)
        if original and (reason := why_dropped(original)):
            return Triaged(job, None, fault=reason)
        if original and "contract" in original.extra:  # that of the one pass to which its pipeline was cut down
            return Triaged(job, None, fault=Obstacle.OUT_OF_CONTRACT.about())
        return _reduce(job, checker, original, deadline, patient) if original else Triaged(job, None)
    except Exception as error:
        reason = reason_for(error)
        return Triaged(job, original and _as_it_is(checker.target, original, words(reason)), fault=reason)


def _as_it_is(target: Target, finding: Finding, fault: str) -> Bug:
    """A failure that we could not reduce or write up is still one. Only its text is touched here."""
    finding = replace(finding, message=f"{finding.message} (not reduced, for {fault})")
    files = {
        "repro.mlir": reproducer_text(target, finding, finding.program),
        "report.md": issue_text(target, unrehearsed(finding)),
    }
    return _bug(target, undiagnosed(finding), files, reduced=False)


def _reduce(job: Triage, checker: Checker, original: Finding, deadline: float, patient: Checker | None) -> Triaged:
    finding, finished = reduce_finding(checker, original, deadline=deadline) if job.seconds else (original, False)
    if finished and (excuse := _excuse_for(finding)):
        return Triaged(job, None, fault=excuse)
    is_telling = finished or bool(own_key(finding)) or count_ops(finding.program) <= _TELLING
    diagnosis = diagnose(checker, finding, deadline=deadline) if is_telling else undiagnosed(finding)
    if finished and cause_of(diagnosis.identity.key, checker.target.release) in job.stored:
        return Triaged(job, replace(_bug(checker.target, diagnosis, {}, reduced=True), finished=True))
    if patient and not patient.confirm(diagnosis.finding):
        return Triaged(job, None, fault=_ONLY_SLOW)
    if finished:
        return Triaged(job, _write_up(checker.target, diagnosis, original, finished))
    is_clear = finding.kind == "invalid-ir" and own_key(finding)
    provisional = diagnosis if is_clear else diagnosis._replace(identity=Identity(group_of(finding)))
    bug = _write_up(checker.target, provisional, original, finished)
    return Triaged(job, bug, replace(finding, detail=""), diagnosis.identity if is_telling else None)


def _excuse_for(reduced: Finding) -> Reason | None:
    """What shows only once all else is gone."""
    if is_race(reduced) and idle_racers(reduced):
        return Obstacle.IDLE_RACE.about()
    if reduced.pipeline and is_unsound(Case(None, text=reduced.program), reduced):
        return Obstacle.UNSOUND.about()
    return None


def _write_up(target: Target, diagnosis: Diagnosis, original: Finding, finished: bool) -> Bug:
    finding, culprit, _ = diagnosis
    if native := second_opinion(target, finding):
        finding.extra["jit"] = native
    with target.exploring():
        shown = demonstration(target, finding) if finished and native and native["confirms"] else None
        rehearsal = rehearse(target, finding)
        diagnosis = diagnosis._replace(finding=rehearsal.finding)
        report = issue_text(target, rehearsal, culprit, is_reduced=finished, shown=shown)
        files = {"repro.mlir": reproducer_text(target, rehearsal.finding, rehearsal.program), "report.md": report}
        if finding.output:
            files["output.mlir"] = readable(target, finding.output)
        if finding.program != original.program:
            files["original.mlir"] = reproducer_text(target, original)
    return replace(_bug(target, diagnosis, files, reduced=finished), finished=finished)


def _bug(target: Target, diagnosis: Diagnosis, files: dict[str, str], *, reduced: bool) -> Bug:
    finding, culprit, identity = diagnosis
    fields = finding.to_json(
        stable_id(identity.key),
        title=title(finding, culprit),
        ops=count_ops(finding.program),
        reduced=reduced,
        version=target.version,
        signature=finding.signature.text,
        **culprit.to_json(),
    )
    return Bug(identity, fields, files | {"generic.mlir": finding.program})
