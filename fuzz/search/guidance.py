"""The guided engine's memory: the programs that reached new code, and how much each way of making more still yields."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from .batches import MUTANTS, Batch, BatchResult, Parent
from .coverage import Coverage
from .shrinking import Shrinking

T = TypeVar("T")
GENERATED, CHOICES = "generated", "choices"
WAYS = {GENERATED: 6, CHOICES: 1, MUTANTS: 3}
"""To make a batch, with their shares where they yield alike."""
_WIDEST_WAY = 1.5
"""Mutants reach few new blocks, and yet show as many new bugs, which no builder could."""
_MOST_PARENTS = 200
"""Of one task."""
_PARENTS_OF_A_BATCH = 12
_BUG, _PATTERN = 40, 5
"""What each is worth, where a program that reaches n new blocks is worth log2(1 + n)."""
_ALL = ""
_MEMORY, _TRUST = 400, 60
"""In programs: after how many a yield counts for half, and how many it takes to outweigh the average."""
_USUAL_SECONDS = 0.004
"""To check a program, which is half of its cost. One that takes longer counts as several."""
_WIDEST = 5
"""Nothing gets more than this many times its share, or less than that part of it: wrong code may need no new block."""


@dataclass
class Yield:
    programs: float = 0
    gain: float = 0

    def learn(self, programs: float, gain: float, memory: int = _MEMORY) -> None:
        kept = 0.5 ** (programs / memory)
        self.programs, self.gain = self.programs * kept + programs, self.gain * kept + gain


class Guidance:
    def __init__(self) -> None:
        self.yields: dict[str, Yield] = {}
        self.parents: dict[str, deque[Parent]] = {}
        """By task."""
        self._unshrunk: list[Shrinking] = []

    def keep(self, task: str, parent: Parent) -> None:
        if parent not in (parents := self.parents.setdefault(task, deque(maxlen=_MOST_PARENTS))):
            parents.append(parent)

    def learn(self, result: BatchResult, coverage: Coverage) -> None:
        """Before `coverage` has the batch's."""
        batch, gain = result.batch, 0.0
        fired = coverage.fired(batch.task)
        for parent, novelty in result.novel:
            blocks = coverage.unreached(novelty.blocks)
            if worth := math.log2(1 + len(blocks)) + _PATTERN * len(novelty.patterns - fired):
                gain += worth
                self.keep(batch.task, parent)
                self._unshrunk += [Shrinking(parent, blocks, replace(batch, parents=()))] * bool(len(blocks))
        # Most is won on a long program with few new blocks, but a block or two are often chance.
        self._unshrunk.sort(key=lambda each: len(each.parent.text) * (3 <= len(each.blocks) <= 200))
        del self._unshrunk[:-64]
        way = MUTANTS if batch.profile == MUTANTS else CHOICES if batch.parents else GENERATED
        effort = batch.count / 2 + result.seconds / _USUAL_SECONDS / 2
        for name in (batch.task, f"{batch.task}: {batch.source}"):
            self.yields.setdefault(name, Yield()).learn(effort, gain)
        for name in (_ALL, f": {way}"):
            self.yields.setdefault(name, Yield()).learn(effort, gain, 10 * _MEMORY)

    def note_bug(self, task: str) -> None:
        self.yields.setdefault(task, Yield()).gain += _BUG

    def boost(self, name: str, among: str = _ALL, widest: float = _WIDEST) -> float:
        """Its yield against that of the whole. What has not been tried is taken to be average."""
        own, whole = self.yields.get(name, Yield()), self.yields.get(among, Yield())
        average = (whole.gain + 1) / (whole.programs + _TRUST)
        return min(widest, max(1 / widest, (own.gain / average + _TRUST) / (own.programs + _TRUST)))

    def pick(self, rng: Random, task: str, sources: Sequence[T], names: Sequence[str]) -> T:
        """Each that has never been tried comes first."""
        keys = [f"{task}: {name}" for name in names]
        untried = next((source for source, key in zip(sources, keys, strict=True) if key not in self.yields), None)
        source = untried or rng.choices(sources, [self.boost(key, task) for key in keys])[0]
        self.yields.setdefault(keys[sources.index(source)], Yield())
        return source

    def vary(self, rng: Random, batch: Batch, *, mutates_ir: bool) -> Batch:
        """The same batch, or one that is made from programs that its source has given."""
        own = [each for each in self.parents.get(batch.task, ()) if each.source == batch.source]
        if batch.profile == MUTANTS:
            return replace(batch, parents=[*batch.parents, *sample(rng, own)])
        pools = {GENERATED: [], CHOICES: [each for each in own if each.choices], MUTANTS: own if mutates_ir else []}
        ways = [way for way, pool in pools.items() if pool or way == GENERATED]
        (way,) = rng.choices(ways, [WAYS[way] * self.boost(f": {way}", widest=_WIDEST_WAY) for way in ways])
        return replace(batch, profile=MUTANTS if way == MUTANTS else batch.profile, parents=sample(rng, pools[way]))

    def to_shrink(self) -> Shrinking | None:
        return self._unshrunk.pop() if self._unshrunk else None

    def shrunk(self, question: Shrinking, smaller: Parent) -> None:
        if question.parent in (parents := self.parents[question.batch.task]):
            parents[parents.index(question.parent)] = smaller


def sample(rng: Random, parents: Sequence[Parent]) -> list[Parent]:
    return rng.sample(parents, min(len(parents), _PARENTS_OF_A_BATCH))
