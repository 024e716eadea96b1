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
WAYS = {GENERATED: 8, CHOICES: 1, MUTANTS: 3}
"""To make a batch, with their shares where they yield alike."""
_WIDEST_WAY = 1.5
"""Mutants reach few new blocks, and yet show as many new bugs, which no builder could."""
_MOST_PARENTS = 200
"""Of one task."""
_PARENTS_OF_A_BATCH = 12
_PATTERN = 5
"""What one is worth, where a program that reaches n new blocks is worth log2(1 + n)."""
_ALL, _BUGS = "", "bugs of "
_MEMORY, _TRUST = 120, 30
"""In programs: after how many a yield of new code counts for half, and how many it takes to outweigh the average."""
_OF_THE_WHOLE = 20
"""The average has a longer memory."""
_RARER = 12
"""So many times more programs go to a new bug, and to remembering one."""
_USUAL_SECONDS = 0.004
"""To check a program, which is half of its cost. One that takes longer counts as several."""
_WIDEST, _WIDEST_SOURCE = 6, 2
"""Nothing gets more than this many times its share, or less than that part of it: wrong code may need no new block."""


@dataclass
class Yield:
    programs: float = 0
    gain: float = 0

    def learn(self, programs: float, gain: float, memory: int) -> None:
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

    def learn(self, result: BatchResult, coverage: Coverage) -> list[Parent]:
        """Before `coverage` has the batch's. Gives the programs that it keeps."""
        batch, gain, kept = result.batch, 0.0, list[Parent]()
        fired = coverage.fired(batch.task)
        for parent, novelty in result.novel:
            blocks = coverage.unreached(novelty.blocks)
            if worth := math.log2(1 + len(blocks)) + _PATTERN * len(novelty.patterns - fired):
                gain += worth
                self.keep(batch.task, parent)
                kept.append(parent)
                self._unshrunk += [Shrinking(parent, blocks, replace(batch, parents=()))] * bool(len(blocks))
        # Most is won on a long program with few new blocks, but a block or two are often chance.
        self._unshrunk.sort(key=lambda each: len(each.parent.text) * (3 <= len(each.blocks) <= 200))
        del self._unshrunk[:-64]
        way = MUTANTS if batch.profile == MUTANTS else CHOICES if batch.parents else GENERATED
        effort = batch.count / 2 + result.seconds / _USUAL_SECONDS / 2
        for name in (batch.task, f"{batch.task}: {batch.source}"):
            self._yield(name).learn(effort, gain, _MEMORY)
        for name in (_ALL, f": {way}"):
            self._yield(name).learn(effort, gain, _OF_THE_WHOLE * _MEMORY)
        self._yield(_BUGS + batch.task).learn(effort, 0, _RARER * _MEMORY)
        self._yield(_BUGS).learn(effort, 0, _OF_THE_WHOLE * _RARER * _MEMORY)
        return kept

    def _yield(self, name: str) -> Yield:
        return self.yields.setdefault(name, Yield())

    def note_bug(self, task: str) -> None:
        for name in (_BUGS, _BUGS + task):
            self._yield(name).gain += 1

    def _ratio(self, name: str, among: str, trust: int = _TRUST) -> float:
        """Its yield against that of the whole. What has not been tried is taken to be average."""
        own, whole = self.yields.get(name, Yield()), self.yields.get(among, Yield())
        average = (whole.gain + 1) / (whole.programs + trust)
        return (own.gain / average + trust) / (own.programs + trust)

    def boost(self, task: str) -> float:
        """New bugs count twice as much as new code."""
        code, bugs = self._ratio(task, _ALL), self._ratio(_BUGS + task, _BUGS, _RARER * _TRUST // 2)
        return _within(_WIDEST, (code + 2 * bugs) / 3)

    def pick(self, rng: Random, task: str, sources: Sequence[T], names: Sequence[str]) -> T:
        """Each that has never been tried comes first."""
        keys = [f"{task}: {name}" for name in names]
        untried = next((source for source, key in zip(sources, keys, strict=True) if key not in self.yields), None)
        source = untried or rng.choices(sources, [_within(_WIDEST_SOURCE, self._ratio(key, task)) for key in keys])[0]
        self.yields.setdefault(keys[sources.index(source)], Yield())
        return source

    def vary(self, rng: Random, batch: Batch, *, mutates_ir: bool) -> Batch:
        """The same batch, or one that is made from programs that its source has given."""
        own = [each for each in self.parents.get(batch.task, ()) if each.source == batch.source]
        if batch.profile == MUTANTS:
            return replace(batch, parents=[*batch.parents, *sample(rng, own)])
        pools = {GENERATED: [], CHOICES: [each for each in own if each.choices], MUTANTS: own if mutates_ir else []}
        ways = [way for way, pool in pools.items() if pool or way == GENERATED]
        (way,) = rng.choices(ways, [WAYS[way] * _within(_WIDEST_WAY, self._ratio(f": {way}", _ALL)) for way in ways])
        return replace(batch, profile=MUTANTS if way == MUTANTS else batch.profile, parents=sample(rng, pools[way]))

    def to_shrink(self) -> Shrinking | None:
        return self._unshrunk.pop() if self._unshrunk else None

    def shrunk(self, question: Shrinking, smaller: Parent) -> None:
        if question.parent in (parents := self.parents[question.batch.task]):
            parents[parents.index(question.parent)] = smaller


def _within(widest: float, ratio: float) -> float:
    return min(widest, max(1 / widest, ratio))


def sample(rng: Random, parents: Sequence[Parent]) -> list[Parent]:
    return rng.sample(parents, min(len(parents), _PARENTS_OF_A_BATCH))
