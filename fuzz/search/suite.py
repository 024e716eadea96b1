"""A user's seeds, as far as they have been read."""

from collections import deque
from dataclasses import dataclass, field
from random import Random

from ..passes.pipeline import Pipeline
from .batches import MUTANTS, Parent
from .guidance import Guidance
from .seeds import Seeds
from .tasks import Source, Task

CORPUS = "(the corpus's own pipelines)"
_MOST_SEEDS_AT_ONCE = 96


@dataclass(kw_only=True)
class Suite(Task):
    """It runs the seeds that have a pipeline of their own: first as they are, and then mutated."""

    shared: list[Parent] = field(default_factory=list[Parent])
    """The others, which all tasks mutate."""
    untried: deque[Source] = field(default_factory=deque[Source])

    def take(self, seeds: Seeds) -> None:
        groups: dict[tuple[str, Pipeline], list[Parent]] = {}
        for parent in seeds.parents:
            (groups.setdefault((parent.source, parent.pipeline), []) if parent.pipeline else self.shared).append(parent)
        for parents in groups.values():
            for start in range(0, len(parents), _MOST_SEEDS_AT_ONCE):
                self.sources.append(Source(MUTANTS, seeds=tuple(parents[start : start + _MOST_SEEDS_AT_ONCE])))
                self.untried.append(self.sources[-1])

    def next_source(self, rng: Random, guidance: Guidance | None) -> tuple[Source, int]:
        if self.untried:
            source = self.untried.popleft()
            return source, len(source.seeds)
        return super().next_source(rng, guidance)
