"""A batch of programs as a job for a worker, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..checks.tally import Tally
from ..passes.pipeline import Pipeline
from ..triage.jobs import Hit
from .backoff import Costs

SEEDS = "seeds"
"""In place of a profile: mutants of the user's corpus."""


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


@dataclass
class BatchResult:
    batch: Batch
    tallies: dict[str, Tally] = field(default_factory=dict[str, Tally])
    hits: list[Hit] = field(default_factory=list[Hit])
    costs: Costs = field(default_factory=Costs)
    behind: Tally = field(default_factory=Tally)
    """Of the second checks, without the wrong patterns."""
    closed_forms: int = 0
    differs: bool = False
    """The target and its baseline did not treat all programs alike."""
    kept: list[bytes] = field(default_factory=list[bytes])
    """Inputs that the engine wants in later runs."""
