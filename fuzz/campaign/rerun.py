"""Runs a stored bug's reproducer again."""

from typing import NamedTuple

from ..checks import Checker
from ..checks.findings import Finding
from ..checks.inspection import NothingToRun, Request, Unreadable, inspect
from ..errors import UserError
from ..inputs.sources import Chunk
from ..targets import Target, Unusable
from ..triage.states import ReplayState
from ..wording.reasons import words
from .store import StoredBug

_FLAKY_TRIES = 20


class Rerun(NamedTuple):
    state: ReplayState
    reason: str = ""
    """Why it is unchecked."""
    failure: tuple[Checker, Finding] | None = None


def rerun(target: Target, bug: StoredBug) -> Rerun:
    tries = (_try(target, bug) for _ in range(_FLAKY_TRIES if bug.fields.get("flaky") else 1))
    return next((each for each in tries if each.state is not ReplayState.FIXED), Rerun(ReplayState.FIXED))


def _try(target: Target, bug: StoredBug) -> Rerun:
    """Custom syntax changes between releases, so the generic form stands by."""
    text, reason = bug.read("repro.mlir"), "its reproducer is missing"
    for body in filter(None, (text, text and bug.read("generic.mlir"))):
        try:
            inspected = list(inspect(target, Chunk(bug.id, 1, body, text), Request()))
        except Unusable:
            raise
        except NothingToRun as error:
            reason = error.skipped[0].detail if error.skipped else "its reproducer names no pipeline"
            break
        except UserError as error:
            reason = str(error).partition("\n")[0]
            if isinstance(error, Unreadable):
                continue
            break
        failures = [(each.checker, finding) for each in inspected for finding in each.report.findings]
        for checker, finding in failures:
            # A program may break several listener invariants, and a crash may turn into invalid IR.
            if finding.check == bug.fields["check"] and (
                finding.check not in ("listener", "dominance") or finding.signature.text == bug.fields["signature"]
            ):
                return Rerun(ReplayState.ALIVE, failure=(checker, finding))
        doubts = [words(reason) for each in inspected for reason in each.report.inconclusive]
        doubts += [f"it now ends in a {finding.kind}" for _, finding in failures if finding.check == "verify"]
        return Rerun(ReplayState.UNCHECKED, doubts[0]) if doubts else Rerun(ReplayState.FIXED)
    return Rerun(ReplayState.UNCHECKED, reason)
