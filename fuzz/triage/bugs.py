"""From a hit to a bug: confirms it, reduces it, and writes it up."""

import time
from dataclasses import replace

from ..checks import Checker
from ..checks.baseline import checker_for, why_dropped
from ..checks.checker import ON_REQUEST
from ..checks.findings import Finding, stable_id
from ..checks.jit import second_opinion
from ..passes.catalogue import CATALOGUE
from ..reduce import count_ops, reduce_finding
from ..targets import Target
from ..wording.reasons import words
from .faults import reason_for
from .identity import Identity, identify, own_key
from .jobs import Bug, Triage, Triaged
from .reproducer import issue_text, readable, reproducer_text, title

_CANONICALIZE = CATALOGUE["canonicalize"].variants()[0]
_TELLING = 12
"""Ops. Few reduced cases have more."""


def triage(target: Target, job: Triage, baseline: Target | None = None) -> Triaged:
    deadline = time.monotonic() + job.seconds
    checker = checker_for(target, baseline, job.hit.checks)
    original = None
    try:
        original = checker.confirm(job.hit.finding)
        if original and (reason := why_dropped(original)):
            return Triaged(job, None, fault=reason)
        return _reduce(job, checker, original, deadline) if original else Triaged(job, None)
    except Exception as error:
        reason = reason_for(error)
        return Triaged(job, original and _as_it_is(target, original, words(reason)), fault=reason)


def _as_it_is(target: Target, finding: Finding, fault: str) -> Bug:
    """A failure that we could not reduce or write up is still one. Only its text is touched here."""
    key = own_key(finding) or finding.group
    finding = replace(finding, message=f"{finding.message} (not reduced, for {fault})")
    files = {
        "repro.mlir": reproducer_text(target, finding, finding.program),
        "report.md": issue_text(target, finding, in_haste=True),
    }
    return _bug(target, finding, Identity(key, frozenset()), files, title(finding, in_haste=True), reduced=False)


def _reduce(job: Triage, checker: Checker, original: Finding, deadline: float) -> Triaged:
    finding, finished = reduce_finding(checker, original, deadline=deadline) if job.seconds else (original, False)
    identity = identify(finding) if finished or own_key(finding) else Identity(finding.group, frozenset())
    if finished and (inner := _as_canonicalization(checker, finding)):
        inner = reduce_finding(checker, inner, deadline=deadline).finding
        identity = identify(inner)
        finding = inner if CATALOGUE[finding.passes].canonicalizes else finding
    bug = _write_up(checker.target, finding, original, identity, finished)
    if finished:
        return Triaged(job, bug)
    return Triaged(job, bug, replace(finding, detail=""), identify(finding) if bug.fields["ops"] <= _TELLING else None)


def _as_canonicalization(checker: Checker, finding: Finding) -> Finding | None:
    """The very same failure from `canonicalize`. Many passes fold ops on their way, and share its bugs."""
    if finding.passes == _CANONICALIZE.name or finding.passes not in CATALOGUE or finding.check in ON_REQUEST:
        return None
    found = checker.again(replace(finding, pipeline=(_CANONICALIZE,)))
    if not found or found.inherited != finding.inherited:
        return None
    return found if (found.signature, found.witness) == (finding.signature, finding.witness) else None


def _write_up(target: Target, finding: Finding, original: Finding, identity: Identity, finished: bool) -> Bug:
    if native := second_opinion(target, finding):
        finding.extra["jit"] = native
    files = {
        "repro.mlir": reproducer_text(target, finding),
        "report.md": issue_text(target, finding),
    }
    if finding.output:
        files["output.mlir"] = readable(target, finding.output)
    if finding.program != original.program:
        files["original.mlir"] = reproducer_text(target, original)
    return replace(_bug(target, finding, identity, files, title(finding), reduced=finished), finished=finished)


def _bug(
    target: Target, finding: Finding, identity: Identity, files: dict[str, str], title: str, *, reduced: bool
) -> Bug:
    id = stable_id(identity.key)
    fields = finding.to_json(
        id,
        title=title,
        ops=count_ops(finding.program),
        reduced=reduced,
        version=target.version,
        signature=finding.signature.text,
    )
    return Bug(id, identity.key, sorted(identity.trigger), fields, files | {"generic.mlir": finding.program})
