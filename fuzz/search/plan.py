"""Decides which job comes next.

A batch depends only on the seed, on what earlier runs learned, and on the results of jobs that lie a fixed distance
before it. So without guidance, one seed gives one sequence of programs, however many workers run.
"""

import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...generators.core.profiles import PROFILES
from ..passes.catalogue import avoided_by, is_listed, prelude_for, runs_schedule, suited_to
from ..passes.pipeline import Pipeline
from .backoff import Backoff
from .batches import MUTANTS, Batch, BatchResult
from .coverage import Coverage
from .errands import Answered, Errand, Question
from .guidance import Guidance, effort_of, sample
from .revisits import CROSSED, OUTPUTS, TRACED, Crossing, Outputs, Tracing
from .seeds import Reading, Seeds
from .suite import CORPUS, Suite
from .survey import Acts, Survey, Surveyor
from .tasks import Share, Source, Task

_OVERHEAD = 16
"""Of a job, in programs."""
_SURVEYED_WEIGHT = 0.12
_SURVEYS, _SHRINKS = 0.15, 0.005
"""Their parts of all the time, for as long as there are any."""
_OUTPUTS, _CROSSING, _TRACING = 0.06, 0.15, 0.25
_AMONG_MANY = 48
_WHEN_IDLE = 30
"""A traced batch in which no driver ran counts so many times."""
_MOST_GUESTS, _AHEAD, _AS_GUEST = 3, 64, 0.5
"""A guest is up to so many programs ahead of its share, and each of its programs counts for this part of one."""


@dataclass
class _Chore(Share):
    """One kind of errand."""

    next: Callable[[], Question[object] | None] = lambda: None
    take: Callable[[Any, Any], None] = lambda question, answer: None


class Plan:
    def __init__(
        self,
        tasks: Sequence[Task],
        seed: int,
        programs: int | None,
        largest: int,
        coverage: Coverage | None = None,
        guidance: Guidance | None = None,
        backoffs: dict[str, Backoff] | None = None,
    ) -> None:
        """`backoffs` are those of earlier runs, and gain those of new tasks."""
        self.tasks: dict[str, Task] = {}
        self.backoffs = {} if backoffs is None else backoffs
        self.seed, self.left, self.largest = seed, programs, largest
        self.coverage, self.guidance = coverage or Coverage(), guidance
        self.issued = self.absorbed = 0
        self.waiting: dict[int, BatchResult | Answered] = {}
        self.asked: dict[int, _Chore] = {}
        self.chores: list[_Chore] = []
        self.whole = sum(task.weight for task in tasks)
        self.now = 0.0
        """The turn of the latest job, at which a new task comes in."""
        self.suite = Suite(CORPUS, self.whole, largest=48)
        self.revisits: list[Task] = []
        self.skipped: dict[str, str] = {}
        for task in tasks:
            self._add(task)
        if guidance:
            self.chores.append(
                _Chore("shrinking", _SHRINKS * self.whole, next=guidance.to_shrink, take=guidance.shrunk)
            )

    # What joins while the campaign runs

    def survey(self, surveyor: Surveyor, checks: tuple[str, ...] = ()) -> None:
        def add(name: str, acts: Acts) -> None:
            variants = [(each,) for each in (*acts.variants, *[acts.variants[0]] * (len(acts.variants) // 2))]
            task = Task(name, _SURVEYED_WEIGHT, variants=variants, sources=list(acts.sources), checks=checks)
            self._add(replace(task, name=": ".join([*checks, name]), largest=64, is_surveyed=True))

        def take(survey: Survey, acts: Acts) -> None:
            if surveyor.take(survey, acts):
                add(survey.name, acts)

        for name, acts in surveyor.found.items():
            add(name, acts)
        self.chores.append(_Chore("surveying", _SURVEYS * self.whole, next=surveyor.next, take=take))

    def revisit(self, *, traces: bool) -> None:
        self.revisits = [Outputs(OUTPUTS, _OUTPUTS * self.whole, largest=48)]
        self.revisits += [Crossing(CROSSED, _CROSSING * self.whole, checks=("verify",), others=self.tasks)]
        self.revisits += [Tracing(TRACED, _TRACING * self.whole, checks=("listener",))] * traces
        for task in self.revisits:
            self._add(task)

    def read(self, first: Seeds, later: Sequence[Reading]) -> None:
        """A file is read once those before it have had their first turn."""
        queue = deque(later)

        def next_reading() -> Reading | None:
            return queue.popleft() if queue and len(self.suite.untried) < 8 else None

        self._take_seeds(first)
        self.chores.append(_Chore("reading", self.whole / 2, next=next_reading, take=lambda _, x: self._take_seeds(x)))

    def _take_seeds(self, seeds: Seeds) -> None:
        self.skipped |= seeds.skipped
        self.suite.take(seeds)
        if self.suite.sources and CORPUS not in self.tasks:
            self._add(self.suite)

    def _add(self, task: Task) -> None:
        task.turn, self.tasks[task.name] = self.now + task.turn, task
        task.backoff = self.backoffs.setdefault(task.name, task.backoff)

    # Learning

    def note(self, result: BatchResult | Answered) -> None:
        if isinstance(result, BatchResult):  # hundreds may wait, and their hits are large
            self.waiting[result.batch.number] = replace(result, hits=[], tallies={})
        else:
            self.waiting[result.job.number] = result

    def absorb(self, count: int) -> bool:
        """Learn from the first `count` jobs, and say whether they were all in."""
        while self.absorbed < count and self.absorbed in self.waiting:
            self._learn(self.waiting.pop(self.absorbed))
            self.absorbed += 1
        return self.absorbed >= count

    def finish(self) -> None:
        """Learn from all that are in, whatever is missing between them."""
        for number in sorted(self.waiting):
            self._learn(self.waiting.pop(number))

    def _learn(self, result: BatchResult | Answered) -> None:
        if isinstance(result, Answered):
            chore = self.asked.pop(result.job.number)
            if result.fault:
                self.skipped[f"some {chore.name}"] = result.fault
            else:
                chore.take(result.job.question, result.answer)
            return
        task = self.tasks[result.batch.task]
        if result.differs:
            task.differ()
        task.spend(_WHEN_IDLE * result.batch.count * (result.has_no_driver and not result.batch.unchanged))
        task.backoff.learn(result.costs)
        task.spend(sum(result.costs.per_program) / self._boost(task))
        if self.guidance:
            task.spend((effort_of(result) - result.batch.count) / self._boost(task))  # so its share is one of time
            kept = self.guidance.learn(result, self.coverage)
            for each in self.revisits:
                each.note(result, kept)
        for name, reach in result.reached.items():
            self.coverage.add(name, reach)
        for guest in result.guests:
            self._learn(guest)

    def _boost(self, task: Task) -> float:
        """Tracing and crossing have a new pass each time, so what they have yielded of late says little."""
        return self.guidance.boost(task.name) if self.guidance and task.name not in (TRACED, CROSSED) else 1

    # Choosing

    def next(self) -> Batch | Errand | None:
        """None when all are out, or while a result that the next one depends on is."""
        # The distance starts short, to learn early, and grows to keep any number of workers busy.
        distance = min(3 + len(self.tasks) // 2 + self.issued // 3, 512)
        if self.left == 0 or not self.absorb(self.issued - distance):
            return None
        if self.guidance:  # which gains more from fresh news than from being repeatable
            self.absorb(self.issued)
        task = min((each for each in self.tasks.values() if each.is_ready(self.guidance)), key=lambda each: each.turn)
        self.now = task.turn
        for each in self.revisits:  # they save up nothing while they are idle
            each.turn = max(each.turn, self.now)
        job = self._errand() or self._batch(task, random.Random(f"{self.seed} {self.issued}"))
        self.issued += 1
        return job

    def _errand(self) -> Errand | None:
        """The first batch goes before any, so that the shortest run checks something."""
        for chore in self.chores if self.issued else ():
            if chore.turn <= self.now:
                if question := chore.next():
                    chore.spend(_OVERHEAD)
                    self.asked[self.issued] = chore
                    return Errand(self.issued, question)
                chore.turn = self.now  # it saves up nothing while it is idle
        return None

    def _batch(self, task: Task, rng: random.Random) -> Batch:
        source, unchanged = task.next_source(rng, self.guidance)
        # One crash makes an executable do a batch again, so a task that hits often takes small ones.
        # So do many tasks, or some would wait minutes for their second profile or option.
        largest = min(self.largest, task.largest, max(_AMONG_MANY, 4 * self.largest // len(self.tasks)))
        count = max(16, min(largest, round(10 / (task.backoff.recent + 0.01))), unchanged)
        if unchanged and task.checks:  # which takes no mutants
            count = unchanged
        if self.left is not None:
            count = min(count, self.left)
            self.left -= count
        pipelines = [source.seeds[0].pipeline if source.seeds else rng.choice(_variants_for(task, source.profile))]
        if task.partners and rng.random() < 0.4:
            mixed = [*pipelines[0], *rng.choices(task.partners, k=rng.randint(1, 3))]
            pipelines.append(tuple(rng.sample(mixed, len(mixed))))
        parents = source.seeds if unchanged else sample(rng, source.seeds)
        if self.suite.shared and pipelines[0] and not parents and _is_seeds_turn(task):
            source, parents = Source(MUTANTS), sample(rng, self.suite.shared)
        profile = PROFILES.get(source.profile)
        damping = task.backoff.damping(rng, profile.essentials() if profile else ())
        avoids = {**task.avoids, **avoided_by(source.prelude)}
        damping |= {name: factor * damping.get(name, 1) for name, factor in avoids.items()}
        prelude = prelude_for(pipelines[0], source.profile) + source.prelude
        batch = Batch(self.issued, task.name, tuple(pipelines), task.checks, source.profile, damping, count)
        batch = replace(
            batch,
            prelude=prelude,
            parents=parents,
            unchanged=unchanged,
            is_vouched=task.name in (TRACED, CROSSED),
            source=source.name,
            is_surveyed=task.is_surveyed
            or task.name == CROSSED
            or ((task is self.suite or task in self.revisits) and not is_listed(pipelines[0])),
        )
        task.spend((count + _OVERHEAD) / self._boost(task))
        task.turns += 1
        if self.guidance and not unchanged and (profile or parents):
            batch = self.guidance.vary(rng, batch, mutates_ir=not task.checks and not runs_schedule(pipelines[0]))
            if batch.parents and (theirs := batch.parents[-1].pipeline) in task.variants:
                batch = replace(batch, pipelines=(theirs, *pipelines[1:]))
        return replace(batch, guests=list(self._guests(task, batch, source, rng)))

    def _guests(self, host: Task, batch: Batch, source: Source, rng: random.Random) -> Iterator[Batch]:
        """To make a program and run it costs more than a pass does. So tasks whose turn is near take it too."""
        if batch.profile == MUTANTS or batch.checks or not host.shares_programs():
            return
        near = (each for each in self.tasks.values() if each.turn < self.now + _AHEAD / each.weight)
        others = [each for each in near if each is not host and each.shares_programs() and source in each.sources]
        for task in sorted(others, key=lambda each: each.turn)[:_MOST_GUESTS]:
            pipeline = rng.choice(_variants_for(task, source.profile))
            is_alike = prelude_for(pipeline, source.profile) + source.prelude == batch.prelude
            if is_alike and task.avoids == host.avoids and task.largest >= batch.count:
                task.spend((batch.count * _AS_GUEST + _OVERHEAD) / self._boost(task))
                yield replace(batch, task=task.name, pipelines=(pipeline,), is_surveyed=task.is_surveyed)


def _is_seeds_turn(task: Task) -> bool:
    return (task.turns + task.turns // len(task.sources) // 2) % 2 == 0


def _variants_for(task: Task, profile: str) -> Sequence[Pipeline]:
    """Those whose options are made for it, or else those that are made for no other."""
    suited = ([each for each in task.variants if suited_to(each) == wanted] for wanted in (profile, ""))
    return next(filter(None, suited), task.variants)
