"""The guided engine's memory: the programs that reached new code, and how much each way of making more still yields."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from .batches import CHOICES, GENERATED, MUTANTS, Batch, BatchResult, Parent
from .coverage import Coverage
from .shrinking import Shrinking

T = TypeVar("T")
WAYS = {GENERATED: 20, CHOICES: 1, MUTANTS: 2}
"""To make a batch, with their shares where they yield alike."""
_WIDEST_WAY = 4
"""Mutants show fewer new bugs than builders do, until those run dry."""
_MOST_PARENTS = 200
"""Of one task."""
_PARENTS_OF_A_BATCH = 12
_PATTERN = 5
"""What one is worth, where a program that reaches n new blocks is worth log2(1 + n)."""
_ALL, _BUGS = "", "bugs of "
_MEMORY, _TRUST = 120, 30
"""In programs: after how many a yield of new code counts for half, and how many it takes to outweigh the average."""
_OF_THE_WHOLE, _LONGEST = 2_400, 100_000
"""The average has a longer memory, and so have bugs."""
_RARER = 6
"""So many times more programs it takes to trust a yield of bugs."""
_USUAL_SECONDS = 0.006
"""To check a program, which is half of its cost. One that takes longer counts as several."""
_KEENNESS = 1.5
"""A yield that is twice the average gets more than twice the time."""
_WIDEST, _WIDEST_SOURCE = 6, 3
"""Nothing gets more than this many times its share, or less than that part of it: wrong code may need no new block."""


@dataclass
class Yield:
    programs: float = 0
    gain: float = 0

    def learn(self, programs: float, gain: float, memory: float) -> None:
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
        effort = effort_of(result)
        for name, memory in zip((*batch.origin, _ALL), (_MEMORY, _MEMORY, _OF_THE_WHOLE, _OF_THE_WHOLE), strict=True):
            self._yield(name).learn(effort, gain, memory)
            # The easy bugs come first, so about the latest third of all its programs counts, however many that is.
            bugs = self._yield(_BUGS + name)
            bugs.learn(effort, 0, min(max(_MEMORY, bugs.programs), _LONGEST))
        return kept

    def _yield(self, name: str) -> Yield:
        return self.yields.setdefault(name, Yield())

    def note_bug(self, origin: Sequence[str]) -> None:
        for name in (*origin, _ALL):
            self._yield(_BUGS + name).gain += 1

    def _ratio(self, name: str, among: str, trust: int = _TRUST) -> float:
        """Its yield against that of the whole. What has not been tried is taken to be average."""
        own, whole = self.yields.get(name, Yield()), self.yields.get(among, Yield())
        average = (whole.gain + 1) / (whole.programs + trust)
        return (own.gain / average + trust) / (own.programs + trust)

    def _promise(self, name: str, among: str, widest: float) -> float:
        """New bugs count twice as much as new code."""
        code, bugs = self._ratio(name, among), self._ratio(_BUGS + name, _BUGS + among, _RARER * _TRUST)
        return min(widest, max(1 / widest, ((code + 2 * bugs) / 3) ** _KEENNESS))

    def boost(self, task: str) -> float:
        return self._promise(task, _ALL, _WIDEST)

    def pick(self, rng: Random, task: str, sources: Sequence[T], names: Sequence[str]) -> T:
        """Each that has never been tried comes first."""
        keys = [f"{task}: {name}" for name in names]
        untried = next((source for source, key in zip(sources, keys, strict=True) if key not in self.yields), None)
        source = untried or rng.choices(sources, [self._promise(key, task, _WIDEST_SOURCE) for key in keys])[0]
        self.yields.setdefault(keys[sources.index(source)], Yield())
        return source

    def vary(self, rng: Random, batch: Batch, *, mutates_ir: bool) -> Batch:
        """The same batch, or one that is made from programs that its source has given."""
        own = [each for each in self.parents.get(batch.task, ()) if each.source == batch.source]
        if batch.profile == MUTANTS:
            return replace(batch, parents=[*batch.parents, *sample(rng, own)])
        pools = {GENERATED: [], CHOICES: [each for each in own if each.choices], MUTANTS: own if mutates_ir else []}
        ways = [way for way, pool in pools.items() if pool or way == GENERATED]
        (way,) = rng.choices(ways, [WAYS[way] * self._promise(f": {way}", _ALL, _WIDEST_WAY) for way in ways])
        return replace(batch, profile=MUTANTS if way == MUTANTS else batch.profile, parents=sample(rng, pools[way]))

    def to_shrink(self) -> Shrinking | None:
        return self._unshrunk.pop() if self._unshrunk else None

    def shrunk(self, question: Shrinking, smaller: Parent) -> None:
        if question.parent in (parents := self.parents[question.batch.task]):
            parents[parents.index(question.parent)] = smaller


def effort_of(result: BatchResult) -> float:
    """In ordinary programs."""
    return result.batch.count / 2 + result.seconds / _USUAL_SECONDS / 2


def sample(rng: Random, parents: Sequence[Parent]) -> list[Parent]:
    return rng.sample(parents, min(len(parents), _PARENTS_OF_A_BATCH))
