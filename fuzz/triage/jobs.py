"""A hit, its triage as a job for a worker, and the bug that comes back."""

from dataclasses import dataclass
from typing import NamedTuple

from ...oracle.execution.reasons import Reason
from ..checks.findings import Finding, Json
from .identity import Identity, group_of

LONGEST_REDUCTION = 60


class Hit(NamedTuple):
    finding: Finding
    ops: frozenset[str]
    """And its oddities, which are in parentheses."""
    checks: tuple[str, ...]
    origin: tuple[str, ...] = ()
    """That of its batch, if this run made it."""

    @property
    def oddities(self) -> set[str]:
        return {mark for mark in self.ops if mark.startswith("(")}

    @property
    def group(self) -> str:
        """Passes that run into the same code share one, and so one reduction."""
        return group_of(self.finding)


@dataclass(frozen=True)
class Triage:
    """Confirm a hit, reduce it for at most `seconds`, and write it up."""

    hit: Hit
    seconds: float
    stored: frozenset[str] = frozenset()
    """The causes that have their files already, and so need no write-up."""


@dataclass
class Bug:
    """A finding as the campaign folder holds it."""

    identity: Identity
    fields: Json
    """Its entry under `findings`, but for its ids and labels."""
    files: dict[str, str]
    finished: bool = True
    """False if its reduction was cut short, so that its key is only its group."""


@dataclass
class Triaged:
    job: Triage
    bug: Bug | None
    """None if it did not repeat alone."""
    progress: Finding | None = None
    """How far a reduction that was cut short got."""
    guess: Identity | None = None
    """What that would be taken for, if it is small enough to tell."""
    fault: Reason | None = None
    """What kept it from being confirmed or reduced: a fault of ours, or the baseline's own."""

    @property
    def hit_to_resume(self) -> Hit:
        """As far as it has been reduced."""
        return self.job.hit._replace(finding=self.progress) if self.progress and self.job.seconds else self.job.hit
