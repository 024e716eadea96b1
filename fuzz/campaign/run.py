"""The parent's loop."""

import contextlib
import signal
import time
from collections.abc import Callable, Generator
from dataclasses import replace

from ..checks.findings import Json
from ..checks.tally import Tally
from ..search.batches import Batch, BatchResult
from ..search.coverage import Coverage
from ..search.errands import Answered
from ..targets import Unusable, open_target
from ..triage.bugs import triage
from ..triage.jobs import LONGEST_REDUCTION, Hit, Triage, Triaged
from ..wording.reasons import Obstacle, words
from .cluster import ClusterPool
from .jobs import Job
from .learned import BACKOFFS
from .ledger import Ledger
from .pool import LocalPool, Pool
from .preparation import prepare
from .settings import Progress, Settings
from .worker import Worker

_CHECKPOINT_SECONDS = 5
_KNOWLEDGE_SECONDS = 60
_STARTS = 40
"""How many starts of the target a first batch may need."""
_STARTS_TO_CONFIRM = 15


class Campaign:
    def __init__(
        self,
        settings: Settings,
        on_progress: Callable[[Progress], None],
        on_bug: Callable[[Json], None],
        on_note: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.settings, self.on_progress = settings, on_progress
        ready = prepare(settings, on_note)
        self.progress, self.setup, self.plan, self.knowledge = ready.progress, ready.setup, ready.plan, ready.knowledge
        self.store, self.run_id, self.started, self.startup = ready.store, ready.run_id, ready.started, ready.startup
        self.ledger = Ledger(
            self.store,
            self.run_id,
            self.knowledge.target,
            ready.naming,
            on_bug,
            reducing=settings.reduce,
            backlog=6 if settings.seconds else 200,
            version=self.progress.target["version"],
        )
        self.stopping = False
        self.reserve = 0.0
        self.running: dict[int | str, tuple[Job, float]] = {}
        self.fuzzing = self.triaging = self.repeating = 0.0
        self.next_in_order = 0
        self.early: dict[int, list[Hit]] = {}
        self.knowledge_saved = time.monotonic()
        self.kept: list[bytes] = []

    def run(self) -> Progress:
        scheduler = self.settings.scheduler
        pool: Pool = ClusterPool(self.setup, scheduler) if scheduler else LocalPool(self.setup, self.settings.jobs)
        with contextlib.closing(self.store), contextlib.closing(pool), self._signals():
            saved = time.monotonic()
            with self._noting_breakage():
                while self._step(pool):
                    self.progress.seconds = time.monotonic() - self.started
                    self.on_progress(self.progress)
                    if time.monotonic() > saved + _CHECKPOINT_SECONDS:
                        self._checkpoint()
                        saved = time.monotonic()
            self._finish()
        return self.progress

    @contextlib.contextmanager
    def _noting_breakage(self) -> Generator[None]:
        try:
            yield
        except Unusable as error:
            self.progress.broken = str(error)

    @contextlib.contextmanager
    def _signals(self) -> Generator[None]:
        def stop(*_: object) -> None:
            self.stopping = True

        previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def _left(self) -> float:
        return (self.settings.seconds or float("inf")) - (time.monotonic() - self.started)

    def _step(self, pool: Pool) -> bool:
        """Hand out jobs and take in results. False when the run is over."""
        # The last moments go to confirming hits that would otherwise be left unreported.
        if self._left() > self.reserve:
            needed = 5 + self.ledger.groups.waiting() * max(1, _STARTS_TO_CONFIRM * self.startup)
            self.reserve = min((self.settings.seconds or 0) / 10, needed)
        closing = self._left() <= self.reserve
        # However slow the target is to start, the first batch is waited for.
        overtime = 1 if self.progress.programs else 1 + _STARTS * self.startup
        if self.stopping or self._left() <= -overtime:
            return False
        if closing:
            self._take_early()
        while pool.idle() and (job := self._next_job(self._left() - self.reserve)):
            self.running[_name(job)] = job, time.monotonic()
            pool.submit(job)
        if not self.running or (self._left() <= 0 and self.progress.programs and not self.ledger.groups.busy):
            return False
        for result in pool.results(0.1):
            job = result.batch if isinstance(result, BatchResult) else result.job
            took = time.monotonic() - self.running.pop(_name(job))[1]
            if isinstance(result, BatchResult):
                self.fuzzing += took
                self._take(result)
            elif isinstance(result, Answered):
                self.fuzzing += took
                self._in_order(result, result.job.number, [])
            else:
                if self.ledger.groups.is_fresh(result.job.hit):
                    self.triaging += took
                else:
                    self.repeating += took
                self._settle(result)
        return True

    def _settle(self, result: Triaged) -> None:
        before = len(self.ledger.bugs)
        self.ledger.settle(result)
        if self.knowledge.guidance and len(self.ledger.bugs) > before:
            self.knowledge.guidance.note_bug(result.job.hit.origin)

    def _next_job(self, left: float) -> Job | None:
        """Triage goes first, for up to twice the time of fuzzing, and a third of it for hits that a bug explains."""
        groups = self.ledger.groups
        if left <= 0 and self.plan.issued:
            hit = groups.next(only_first=True)
            return hit and Triage(hit, 0)
        may_start = self.plan.issued and self.triaging <= 2 * self.fuzzing + 10
        may_repeat = self.repeating <= self.fuzzing / 3
        hit = groups.next(only_fresh=not may_repeat) if may_start else None
        job = None if hit else self.plan.next()
        if isinstance(job, Batch) and self.settings.reduce:
            job = replace(job, wrong_patterns=self.ledger.wrong_patterns())
        if not job and (hit := hit or groups.next()):
            # Half of what is left, so that a reduction that is cut short still has the time to report.
            seconds = min(LONGEST_REDUCTION, left / 2) if self.settings.reduce else 0
            return Triage(hit, seconds, self.ledger.written_up())
        return job

    def _take(self, result: BatchResult) -> None:
        self.progress.programs += result.batch.count
        self.progress.closed_forms += result.closed_forms
        for name, tally in result.tallies.items():
            self.progress.tallies.setdefault(name, Tally()).add(tally)
        self.progress.behind.add(result.behind)
        self.kept += result.kept
        self._in_order(result, result.batch.number, result.hits)

    def _in_order(self, result: BatchResult | Answered, number: int, hits: list[Hit]) -> None:
        """Groups see hits in one order, whoever finished first."""
        self.plan.note(result)
        self.early[number] = hits
        while self.next_in_order in self.early:
            self.ledger.groups.add(self.early.pop(self.next_in_order))
            self.next_in_order += 1

    def _take_early(self) -> None:
        for number, hits in self.early.items():
            self.ledger.groups.add(hits)
            self.early[number] = []

    def _checkpoint(self) -> None:
        progress = self.progress
        # The report also lists the passes that never ran.
        tallies = {name: Tally() for name in (*self.plan.tasks, *progress.idle)} | progress.tallies
        self.store.checkpoint(self.run_id, progress.seconds, progress.programs, tallies, self.ledger.take_counts())
        self.store.remember(self.knowledge.target, BACKOFFS.row(self.plan.backoffs))
        self.ledger.save()
        self.store.extend_corpus(self.kept)
        self.kept = []
        if time.monotonic() > self.knowledge_saved + _KNOWLEDGE_SECONDS:
            self.knowledge.save(self.store)
            self.knowledge_saved = time.monotonic()

    def _finish(self) -> None:
        self._take_early()
        groups = self.ledger.groups
        cut_off = [job.hit for job, _ in self.running.values() if isinstance(job, Triage)]
        left_over = [hit for hit in cut_off if groups.is_fresh(hit)] + groups.flush()
        self.ledger.postpone(left_over)
        # Better a moment late than passing a broken pass.
        if left_over and not (self.stopping or self.progress.broken or self.ledger.bugs):
            quickest = min(left_over, key=lambda hit: hit.finding.kind == "hang")
            with (
                self._noting_breakage(),
                contextlib.closing(Worker(replace(self.setup, coverage=Coverage()))) as worker,
            ):
                self.ledger.settle(triage(worker.target, Triage(quickest, 0), worker.baseline))
        if not self.stopping and not self.progress.broken:  # a worker may still be finding that out
            with self._noting_breakage():
                open_target(self.settings.target).close()
        self.progress.unsettled.update(map(words, self.ledger.doubts.elements()))
        self.progress.unsettled[words(Obstacle.POSTPONED.about())] = len(self.ledger.postponed)
        self.progress.seconds = time.monotonic() - self.started
        self.plan.finish()
        self.progress.skipped |= self.plan.skipped
        self.progress.idle = sorted(self.knowledge.surveyor.tried) if self.knowledge.surveyor else []
        self._checkpoint()
        self.knowledge.save(self.store)
        self.ledger.keep_examples()
        self.progress.findings = self.ledger.entries()


def _name(job: Job) -> int | str:
    return job.hit.group if isinstance(job, Triage) else job.number
