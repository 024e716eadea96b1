"""What the parent and its workers say to each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...generators.programs import Limits
from ..checks.findings import Finding, Json
from ..checks.tally import Tally
from ..passes.pipeline import Pipeline
from ..search.backoff import Lesson
from ..targets import TargetSpec
from ..triage.identity import Identity, own_key

SEEDS = "seeds"
"""In place of a profile: mutants of the user's corpus."""


@dataclass(frozen=True)
class Setup:
    """The same for every job of a run."""

    target: TargetSpec
    engine: str
    seed: int
    limits: Limits
    seeds: tuple[str, ...] = ()
    """The user's corpus, in generic form."""
    corpus: tuple[bytes, ...] = ()
    """What the atheris engine kept from earlier runs."""
    plugins: tuple[str, ...] = ()


@dataclass(frozen=True)
class Batch:
    """Make `count` programs, and check each under each pipeline."""

    number: int
    lane: str
    pipelines: tuple[Pipeline, ...]
    checks: tuple[str, ...]
    profile: str
    damping: Mapping[str, float]
    count: int


class Hit(NamedTuple):
    finding: Finding
    ops: frozenset[str]
    checks: tuple[str, ...]

    @property
    def group(self) -> str:
        """Passes that run into the same code share one, and so one reduction."""
        return own_key(self.finding) or self.finding.group


@dataclass
class Harvest:
    batch: Batch
    tallies: dict[str, Tally] = field(default_factory=dict[str, Tally])
    hits: list[Hit] = field(default_factory=list[Hit])
    lesson: Lesson = field(default_factory=Lesson)
    kept: list[bytes] = field(default_factory=list[bytes])


LONGEST_REDUCTION = 60


@dataclass(frozen=True)
class Triage:
    """Confirm a hit, reduce it for at most `seconds`, and write it up."""

    hit: Hit
    seconds: float


@dataclass
class Bug:
    """A finding as the campaign folder holds it."""

    id: str
    key: str
    trigger: list[str]
    fields: Json
    """Its entry under `findings`."""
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
    fault: str = ""
    """One of ours, which kept it from being confirmed or reduced."""


Job = Batch | Triage
Result = Harvest | Triaged
