"""From a finding to its culprit and its identity, the same way in a campaign, in `check` and in `reduce`."""

import time
from dataclasses import replace
from typing import NamedTuple

from ...oracle.ir import parse
from ..checks import Checker
from ..checks.checker import ON_REQUEST
from ..checks.findings import NATIVE, Finding
from ..checks.folding import FOLD_ONLY
from ..passes.catalogue import CANONICALIZE, CATALOGUE
from ..reduce import reduce_finding
from ..targets import Target
from .changes import Change
from .culprit import Blamed, Culprit, Step, blame, timeout_for, whole_pass
from .identity import Identity, former_id, group_of, identify, own_key
from .names import family, written_ops
from .needs import essential_needs_of

_SEARCH = 20
"""Seconds for the reduction of a finding whose culprit or key is open without one."""
_FEW_LINES = 60
_BOTTOM_UP = CANONICALIZE._replace(options="top-down=false")
# The patterns of `canonicalize` may go on from a wrong fold to another error. It alone starts from the top.
_MORE_LIKE_OTHER_PASSES = {"invalid-ir": [FOLD_ONLY], "hang": [(_BOTTOM_UP,), FOLD_ONLY]}


class Diagnosis(NamedTuple):
    finding: Finding
    """The best one to file: that of the guilty pass, if it ran inside the one that was asked for.

    Once reduced, a fold that any pass would have made is filed against `canonicalize`.
    """
    culprit: Culprit
    """With its programs as they are shown."""
    identity: Identity


def undiagnosed(finding: Finding) -> Diagnosis:
    """Nothing is parsed or run."""
    return Diagnosis(finding, replace(whole_pass(finding), before=""), Identity(group_of(finding)))


def diagnose(checker: Checker, finding: Finding, *, deadline: float | None = None) -> Diagnosis:
    """With a `deadline`, the finding is a reduced one, and so is any other that is made from it."""
    if finding.check == NATIVE:  # no experiment says more than the two pipelines do
        return undiagnosed(finding)

    quick = checker.with_timeout(timeout_for(checker, finding))

    def examine(each: Finding) -> Blamed:
        blamed = blame(checker, each)
        if deadline is not None and blamed.finding.passes != each.passes:
            return blame(checker, reduced(blamed.finding))
        return _pinned(checker, blamed) if deadline is None else blamed

    def reduced(each: Finding) -> Finding:
        marked = quick.again(each)  # beside a baseline, with `inherited`
        if deadline is None or not marked or marked.inherited != finding.inherited:
            return each
        return reduce_finding(quick, replace(marked, flaky=each.flaky), deadline=deadline).finding

    origin, culprit = examine(finding)
    is_inner = origin.passes != finding.passes and origin.inherited == finding.inherited
    best, former, identity = origin if is_inner else finding, former_id(finding), identify(origin, culprit)
    if twin := _as_canonicalization(quick, finding):
        twin = reduced(twin)
        former = former_id(twin) if finding.passes in CATALOGUE else former
        shared = examine(twin) if origin.passes != CANONICALIZE.name else None
        if shared and _explains(shared.culprit, culprit):
            identity, culprit = identify(*shared), replace(shared.culprit, passes=culprit.passes)
            if deadline is not None and not any(each.options for each in shared.finding.pipeline):
                best, culprit = shared
    if culprit.step is Step.PASS and origin.program.count("\n") < _FEW_LINES:
        needed = (name for name in written_ops(origin.program) if family(name) in identity.trigger)
        culprit = replace(culprit, ops=tuple(sorted(needed)))
    return Diagnosis(best, _readable(checker.target, culprit), identity._replace(former=former))


def _as_canonicalization(checker: Checker, finding: Finding) -> Finding | None:
    """The very same failure from `canonicalize`. Many passes fold ops on their way, and share its bugs."""
    if finding.passes == CANONICALIZE.name or len(finding.pipeline) != 1 or finding.check in ON_REQUEST:
        return None
    for pipeline in ((CANONICALIZE,), *_MORE_LIKE_OTHER_PASSES.get(finding.kind, ())):
        found = checker.again(replace(finding, pipeline=pipeline))
        if found and all(
            getattr(found, name) == getattr(finding, name) for name in ("inherited", "signature", "witness")
        ):
            return found
    return None


def _explains(shared: Culprit, own: Culprit) -> bool:
    """Any pass may fold, but it runs only the patterns that it was seen to attempt."""
    if own.step is Step.PASS:
        return shared.step in (Step.FOLD, Step.REGIONS)
    return shared.name == own.name


def _pinned(checker: Checker, blamed: Blamed) -> Blamed:
    """Only a reduced case tells which of several folds is wrong, and whether code that cannot run is needed."""
    finding, culprit = blamed
    if culprit.step is Step.FOLD:
        is_open = len(Change(parse(culprit.before), culprit.after).suspect_names) > 1
    else:
        is_open = not (own_key(finding) or culprit.op) and essential_needs_of(finding).is_dead_code
    if not is_open or finding.kind == "hang":
        return blamed
    smaller, finished = reduce_finding(checker, finding, deadline=time.monotonic() + _SEARCH)
    again = blame(checker, smaller) if finished else None
    return again if again and again.culprit.step is culprit.step else Blamed(finding, replace(culprit, op=None))


def _readable(target: Target, culprit: Culprit) -> Culprit:
    """Invalid IR has only the generic form, and then both sides keep it."""
    outcomes = target.run([text for text in (culprit.before, culprit.after) if text], (), custom=True)
    if not outcomes or any(outcome.status != "ok" for outcome in outcomes):
        return culprit
    return replace(culprit, before=outcomes[0].text, after=outcomes[-1].text if culprit.after else "")
