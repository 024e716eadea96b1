"""The parent's loop."""

import contextlib
import importlib.util
import random
import signal
import time
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..checks import Checker
from ..checks.baseline import open_baseline
from ..checks.findings import Json
from ..checks.tally import Tally
from ..errors import UserError
from ..inputs.plans import Planner
from ..passes.pipeline import Pipeline
from ..search.batches import Batch, BatchResult
from ..search.coverage import Coverage
from ..search.drawing import limits_for
from ..search.errands import Answered
from ..search.guidance import Guidance
from ..search.measuring import measurable
from ..search.plan import Plan
from ..search.seeds import Reading, Seeds, files_in
from ..search.survey import Surveyor, unlisted_passes
from ..search.tasks import keep_to, largest_batch, tasks_for, with_profiles
from ..targets import Target, TargetSpec, Unusable, open_target
from ..triage import known
from ..triage.bugs import triage
from ..triage.jobs import LONGEST_REDUCTION, Hit, Triage
from ..triage.naming import Naming
from ..wording.reasons import Obstacle, words
from .cluster import ClusterPool
from .jobs import STATELESS, Job, Setup
from .knowledge import Knowledge
from .learned import BACKOFFS
from .ledger import Ledger
from .migration import migrate
from .pool import LocalPool, Pool
from .store import Store
from .worker import Worker

ENGINES = ("random", "guided", "atheris", "hypothesis")
_CHECKPOINT_SECONDS = 5
_FILES_READ_AT_ONCE = 8
"""Of a corpus. Workers read the others as the campaign goes on."""
_KNOWLEDGE_SECONDS = 60
_STARTS = 40
"""How many starts of the target a first batch may need."""
_STARTS_TO_CONFIRM = 15


@dataclass(frozen=True)
class Settings:
    target: TargetSpec
    out: Path
    seed: int
    jobs: int
    pipelines: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    seconds: float | None = None
    programs: int | None = None
    engine: str = ENGINES[0]
    corpus: str | None = None
    reduce: bool = True
    known_bugs: Path | None = None
    scheduler: str | None = None
    plugins: tuple[str, ...] = ()
    baseline: str | None = None
    profiles: tuple[str, ...] = ()
    coverage: bool = True
    merged: tuple[Path, ...] = ()


@dataclass
class Progress:
    target: Json
    baseline: Json | None = None
    programs: int = 0
    closed_forms: int = 0
    """Those of `programs` that are another one with constants for its arguments."""
    seconds: float = 0
    tallies: dict[str, Tally] = field(default_factory=dict[str, Tally])
    behind: Tally = field(default_factory=Tally)
    """Of the failing programs that were checked again with the known wrong patterns switched off."""
    findings: list[Json] = field(default_factory=list[Json])
    skipped: dict[str, str] = field(default_factory=dict[str, str])
    """Checks and seeds that could not be used, and why."""
    unsettled: Counter[str] = field(default_factory=Counter[str])
    coverage: Coverage = field(default_factory=Coverage)
    idle: list[str] = field(default_factory=list[str])
    """The passes that did nothing to any program that they were tried on."""
    broken: str = ""
    """Why the run ended early, if the target stopped working."""

    def total(self) -> Tally:
        total = Tally(inconclusive=+self.unsettled, unsettled=self.unsettled.total())
        for tally in self.tallies.values():
            total.add(tally)
        return total


class Campaign:
    def __init__(
        self,
        settings: Settings,
        on_progress: Callable[[Progress], None],
        on_bug: Callable[[Json], None],
        on_note: Callable[[str], None] = lambda text: None,
    ) -> None:
        if settings.engine not in ENGINES:
            raise UserError(f"there is no engine '{settings.engine}'. Choose from: {', '.join(ENGINES)}")
        if settings.engine == "atheris" and not importlib.util.find_spec("atheris"):
            raise UserError("atheris is not installed; it has no wheel for this platform. Try: --engine random")
        if settings.scheduler and settings.engine not in STATELESS:
            raise UserError(
                f"the {settings.engine} engine cannot run on a cluster, since it keeps its state in one process"
            )
        self.settings, self.on_progress, self.on_bug = settings, on_progress, on_bug
        users_bugs = known.listed_in(settings.known_bugs) if settings.known_bugs else {}
        with open_target(settings.target) as target:
            self.progress = Progress({"name": target.name, "version": target.version})
            Checker(target, settings.checks)  # which knows their names
            planner = Planner(target)
            tasks = tasks_for(
                target,
                [_pipeline(planner, text) for text in settings.pipelines],
                settings.checks,
                self.progress.skipped,
            )
            if settings.profiles:
                tasks = with_profiles(tasks, settings.profiles, keep_all=bool(settings.pipelines or settings.checks))
            baseline = open_baseline(settings.baseline, target) if settings.baseline else None
            self.progress.baseline = baseline and {"name": baseline.name, "version": baseline.version}
            if baseline:
                keep_to(baseline, tasks)
            limits = limits_for([target, baseline] if baseline else [target])
            coverage = measurable(target, self.progress.skipped) if settings.coverage else Coverage()
            is_narrowed = settings.pipelines or settings.checks or settings.profiles or baseline
            surveyor = None if is_narrowed else Surveyor(unlisted_passes(planner.help), settings.seed)
            self.started = time.monotonic()  # installing, compiling and sweeping do not count
            self.startup = target.startup
            seeds = self._seeds(planner, settings.corpus) if settings.corpus else None
            shards = [Store(folder) for folder in settings.merged]
            self.store = Store(settings.out, create=True)
            self.memory = _memory_name(target) + (f" beside {_memory_name(baseline)}" if baseline else "")
            self.run_id = self.store.start_run(target.name, target.version, settings.seed)
            # What the baseline lacks is a regression, whichever bug of the corpus it resembles.
            naming = Naming(target.release, users_bugs, trusts_corpus=not baseline)
            self.started += migrate(self.store, target, naming, on_note)
        corpus = self.store.corpus() if settings.engine == "atheris" else ()
        self.progress.coverage = coverage
        self.setup = Setup(
            settings.target,
            settings.engine,
            settings.seed,
            limits,
            corpus,
            settings.plugins,
            settings.baseline,
            coverage,
        )
        self.knowledge = Knowledge(self.memory, coverage, Guidance() if settings.engine == "guided" else None, surveyor)
        self.knowledge.recall(self.store, is_own=True)
        for shard in shards:
            with contextlib.closing(shard):
                self.knowledge.recall(shard, is_own=False)
        self.backoffs = self.store.recall(self.memory, BACKOFFS)
        largest = min(largest_batch(target), max(32, (settings.programs or 10**6) // 8))
        self.plan = Plan(
            tasks, settings.seed, settings.programs, largest, coverage, self.knowledge.guidance, self.backoffs
        )
        if surveyor:
            self.plan.survey(surveyor)
        if seeds:
            self.plan.read(*seeds)
        self.ledger = Ledger(
            self.store,
            self.run_id,
            self.memory,
            naming,
            self._on_bug,
            reducing=settings.reduce,
            backlog=6 if settings.seconds else 200,
        )
        self.stopping = False
        self.reserve = 0.0
        self.running: dict[int | str, tuple[Job, float]] = {}
        self.fuzzing = self.triaging = self.repeating = 0.0
        self.next_in_order = 0
        self.early: dict[int, list[Hit]] = {}
        self.knowledge_saved = time.monotonic()
        self.kept: list[bytes] = []

    def _seeds(self, planner: Planner, folder: str) -> tuple[Seeds, list[Reading]]:
        """Those of a few files, and the other files."""
        files, first = files_in(folder, planner.target, self.progress.skipped), Seeds()
        random.Random(self.settings.seed).shuffle(files)  # a short run gets a bit of every folder
        takes_pipelines = not (self.settings.pipelines or self.settings.checks)
        later = [Reading(chunks, takes_pipelines) for chunks in files]
        while later and (not first.parents or len(files) - len(later) < _FILES_READ_AT_ONCE):
            seeds = later.pop().read(planner)
            first.parents += seeds.parents
            self.progress.skipped |= seeds.skipped
        if not first.parents:
            reason = next(reversed(self.progress.skipped.values()))
            raise UserError(f"{planner.target.name} can read no seed in {folder}: {reason}")
        return first, later

    def _on_bug(self, entry: Json) -> None:
        if self.knowledge.guidance and entry["culprit"]:
            self.knowledge.guidance.note_bug(entry["culprit"]["pass"])
        self.on_bug(entry)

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
                self.ledger.settle(result)
        return True

    def _next_job(self, left: float) -> Job | None:
        """Triage goes first, for as long as fuzzing has had, and a third as long for hits that a bug explains."""
        groups = self.ledger.groups
        if left <= 0 and self.plan.issued:
            hit = groups.next(only_first=True)
            return hit and Triage(hit, 0)
        may_start = self.plan.issued and self.triaging <= self.fuzzing + 10
        may_repeat = self.repeating <= self.fuzzing / 3
        hit = groups.next(only_fresh=not may_repeat) if may_start else None
        job = None if hit else self.plan.next()
        if isinstance(job, Batch) and self.settings.reduce:
            job = replace(job, wrong_patterns=self.ledger.wrong_patterns())
        if not job and (hit := hit or groups.next()):
            # Half of what is left, so that a reduction that is cut short still has the time to report.
            return Triage(hit, min(LONGEST_REDUCTION, left / 2) if self.settings.reduce else 0)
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
        self.store.checkpoint(
            self.run_id, progress.seconds, progress.programs, progress.tallies, self.ledger.take_counts()
        )
        self.store.remember(self.memory, BACKOFFS.row(self.backoffs))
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


def _pipeline(planner: Planner, text: str) -> Pipeline:
    plan = planner.given(text)
    if needed := [arg for arg in plan.target.spec.args if arg not in planner.target.spec.args]:
        raise UserError(
            f"a campaign takes the tool's own options apart from the pipeline.\nTry: --target-arg={needed[0]}"
        )
    if not plan.pipeline:
        raise UserError(f"'{text}' names no pass. Try: --pipeline cse")
    return plan.pipeline


def _name(job: Job) -> int | str:
    return job.hit.group if isinstance(job, Triage) else job.number


def _memory_name(target: Target) -> str:
    """What a campaign learned holds for one target, and stays good across its nightly builds."""
    return f"{target.name} {target.major}"
