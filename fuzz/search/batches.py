"""A batch of programs as a job for a worker, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..checks.tally import Tally
from ..passes.pipeline import Pipeline
from ..triage.jobs import Hit
from .backoff import Costs
from .coverage import Reach
from .measuring import Novelty

MUTANTS = "mutants"
"""In place of a profile: the batch's parents, mutated as IR."""
GENERATED, CHOICES = "generated", "choices"
"""The other ways to make a batch: from random bytes, and from those of its parents."""


class Parent(NamedTuple):
    """A program that others are made from: a user's seed, or one that has reached new code."""

    text: str
    """In generic form."""
    pipeline: Pipeline = ()
    source: str = ""
    """The name of the source of its task that it stems from."""
    choices: bytes = b""
    """If it was generated."""


@dataclass(frozen=True)
class Batch:
    """Make `count` programs, and check each under each pipeline."""

    number: int
    task: str
    pipelines: tuple[Pipeline, ...]
    checks: tuple[str, ...]
    profile: str
    damping: Mapping[str, float]
    count: int
    wrong_patterns: Mapping[str, Sequence[str]] = field(default_factory=dict[str, Sequence[str]])
    """By pass. A program that fails is checked again without them."""
    prelude: Pipeline = ()
    """The passes whose output a generated program is to be."""
    parents: Sequence[Parent] = ()
    """Under a profile, it is their choices that are mutated."""
    unchanged: int = 0
    """How many of the parents go first as they are."""
    is_vouched: bool = False
    """Those parents are no mutants, and so are valid and meant to be defined."""
    source: str = ""
    is_surveyed: bool = False
    """Neither the catalogue nor the user vouches that its pass is meant for these programs."""
    guests: Sequence["Batch"] = ()
    """Of other tasks that take the same programs. Each has one pipeline, and the prelude of this one."""

    @property
    def origin(self) -> tuple[str, str, str]:
        """What gets the credit for its yield: its task, that task's source, and the way in which it was made."""
        way = MUTANTS if self.profile == MUTANTS else CHOICES if self.parents else GENERATED
        return self.task, f"{self.task}: {self.source}", f": {way}"


@dataclass
class BatchResult:
    batch: Batch
    tallies: dict[str, Tally] = field(default_factory=dict[str, Tally])
    hits: list[Hit] = field(default_factory=list[Hit])
    costs: Costs = field(default_factory=Costs)
    behind: Tally = field(default_factory=Tally)
    """Of the second checks, without the wrong patterns."""
    closed_forms: int = 0
    seconds: float = 0
    """Of its checks."""
    has_no_driver: bool = False
    """It was traced, and no program gave an event."""
    differs: bool = False
    """The target and its baseline did not treat all programs alike."""
    reached: dict[str, Reach] = field(default_factory=dict[str, Reach])
    """By the names in `tallies`."""
    novel: list[tuple[Parent, Novelty]] = field(default_factory=list[tuple[Parent, Novelty]])
    outputs: dict[str, str] = field(default_factory=dict[str, str])
    """Of those among them that the pass has changed, by their text."""
    guests: list["BatchResult"] = field(default_factory=list["BatchResult"])
    """Their tallies and hits are among this one's."""
    kept: list[bytes] = field(default_factory=list[bytes])
    """Inputs that atheris wants in later runs."""
