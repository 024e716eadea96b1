"""A program that has reached new code is one of few, and so worth a second look that most could not afford.

It is traced, which shows a pattern that breaks the rewriter's contract as soon as that pattern is reached. Its output
is canonicalized, which is how ops without a builder get folded and mutated. And it meets the passes that it was not
made for.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

from ..passes.catalogue import runs_schedule
from ..passes.pipeline import Pass, Pipeline
from .batches import MUTANTS, BatchResult, Parent
from .guidance import Guidance, sample
from .tasks import Source, Task

TRACED, OUTPUTS = "listener: (programs that reached new code)", "(outputs of other passes)"
CROSSED = "(programs of other passes)"
_CROSSED_AT_ONCE, _LONGEST_CROSSED, _MOST_CROSSED = 128, 5000, 4000
_AT_ONCE, _MOST_WAITING = 48, 500
_CANONICALIZE = (Pass("canonicalize", "", ()),)


@dataclass(kw_only=True)
class Revisits(Task):
    waiting: dict[Pipeline, list[Parent]] = field(default_factory=dict[Pipeline, list[Parent]])

    def wait(self, parent: Parent) -> None:
        queue = self.waiting.setdefault(parent.pipeline, [])
        queue.append(parent._replace(source=self.name, choices=b""))
        del queue[:-_MOST_WAITING]

    def is_ready(self, guidance: Guidance | None) -> bool:
        return sum(map(len, self.waiting.values())) >= _AT_ONCE

    def next_source(self, rng: Random, guidance: Guidance | None) -> tuple[Source, int]:
        """A start costs as much as several programs, so the longest queue goes first."""
        pipeline = max(self.waiting, key=lambda each: len(self.waiting[each]))
        queue = self.waiting.pop(pipeline)
        if rest := queue[_AT_ONCE:]:
            self.waiting[pipeline] = rest
        return Source(MUTANTS, seeds=tuple(queue[:_AT_ONCE])), len(queue[:_AT_ONCE])


@dataclass(kw_only=True)
class Tracing(Revisits):
    driverless: set[str] = field(default_factory=set[str])
    """The passes that gave no event."""

    def note(self, result: BatchResult, kept: list[Parent]) -> None:
        passes = {each.name for each in result.batch.pipelines[0]}
        if result.batch.task == self.name and result.has_no_driver:
            self.driverless |= passes
        as_given = {each.text for each in result.batch.parents[: result.batch.unchanged]}
        for parent in kept if set(result.batch.checks) <= {"verify"} and not self.driverless >= passes else ():
            if parent.choices or parent.text in as_given:  # and so no mutant
                self.wait(parent)


@dataclass(kw_only=True)
class Outputs(Revisits):
    """While none waits, those that reached new code in turn are mutated."""

    def note(self, result: BatchResult, kept: list[Parent]) -> None:
        is_folded = all(each.name == _CANONICALIZE[0].name for each in result.batch.pipelines[0])
        for parent in () if is_folded or result.batch.task == self.name else kept:
            if output := result.outputs.get(parent.text):
                self.wait(Parent(output, _CANONICALIZE))

    def is_ready(self, guidance: Guidance | None) -> bool:
        return super().is_ready(guidance) or bool(guidance and guidance.parents.get(self.name))

    def next_source(self, rng: Random, guidance: Guidance | None) -> tuple[Source, int]:
        kept = guidance.parents.get(self.name, ()) if guidance else ()
        if not kept or super().is_ready(guidance):
            return super().next_source(rng, guidance)
        return Source(MUTANTS, seeds=tuple(each._replace(pipeline=_CANONICALIZE) for each in sample(rng, kept))), 0


@dataclass(kw_only=True)
class Crossing(Task):
    """Each pass in turn gets a sample of them all. It need only survive and leave valid IR, which is quick to see."""

    others: Mapping[str, Task]
    programs: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_CROSSED))
    queue: list[Task] = field(default_factory=list[Task])

    def note(self, result: BatchResult, kept: list[Parent]) -> None:
        if not (result.batch.checks or runs_schedule(result.batch.pipelines[0])):
            self.programs.extend(each.text for each in kept if each.choices and len(each.text) < _LONGEST_CROSSED)

    def is_ready(self, guidance: Guidance | None) -> bool:
        return len(self.programs) >= 4 * _CROSSED_AT_ONCE and any(map(_takes_any_program, self.others.values()))

    def next_source(self, rng: Random, guidance: Guidance | None) -> tuple[Source, int]:
        if not self.queue:
            self.queue = list(filter(_takes_any_program, self.others.values()))
            rng.shuffle(self.queue)
        pipeline = rng.choice(self.queue.pop().variants)
        seeds = tuple(Parent(text, pipeline, self.name) for text in rng.sample(self.programs, _CROSSED_AT_ONCE))
        return Source(MUTANTS, seeds=seeds), len(seeds)


def _takes_any_program(task: Task) -> bool:
    return (
        not task.checks and bool(task.variants) and len(task.variants[0]) == 1 and not runs_schedule(task.variants[0])
    )
