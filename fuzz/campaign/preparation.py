"""Gets a run ready: what the target can do, what its folder has learned, and a plan from both."""

import contextlib
import random
import time
from collections.abc import Callable
from typing import NamedTuple

from ..checks import Checker
from ..checks.baseline import open_baseline
from ..errors import UserError
from ..inputs.plans import Planner
from ..passes.pipeline import Pipeline
from ..search.coverage import Coverage
from ..search.drawing import limits_for
from ..search.guidance import Guidance
from ..search.measuring import measurable
from ..search.plan import Plan
from ..search.seeds import Reading, Seeds, files_in
from ..search.survey import Surveyor, unlisted_passes
from ..search.tasks import Task, keep_to, largest_batch, tasks_for, with_profiles
from ..targets import Target, open_target
from ..targets.probe import probe_of
from ..triage import known
from ..triage.naming import Naming
from .jobs import Setup
from .knowledge import Knowledge
from .learned import BACKOFFS
from .migration import migrate
from .settings import Progress, Settings
from .store import Store

_FILES_READ_AT_ONCE = 8
"""Of a corpus. Workers read the others as the campaign goes on."""


class Prepared(NamedTuple):
    progress: Progress
    setup: Setup
    plan: Plan
    knowledge: Knowledge
    store: Store
    run_id: int
    naming: Naming
    started: float
    """On the monotonic clock. Installing, compiling, sweeping and migrating do not count."""
    startup: float
    """The target's."""


def prepare(settings: Settings, on_note: Callable[[str], None]) -> Prepared:
    """All that can be wrong with the settings shows before the folder is touched."""
    engine = settings.usable_engine()
    users_bugs = known.listed_in(settings.known_bugs) if settings.known_bugs else {}
    with open_target(settings.target) as target:
        progress, planner = Progress({"name": target.name, "version": target.version}), Planner(target)
        tasks = _tasks(settings, planner, progress.skipped)
        baseline = open_baseline(settings.baseline, target) if settings.baseline else None
        if baseline:
            progress.baseline = {"name": baseline.name, "version": baseline.version}
            keep_to(baseline, tasks)
        limits = limits_for([target, baseline] if baseline else [target])
        progress.coverage = coverage = measurable(target, progress.skipped) if settings.coverage else Coverage()
        is_narrowed = settings.pipelines or settings.checks not in ((), ("listener",)) or settings.profiles or baseline
        is_narrowed = is_narrowed or (settings.checks and not probe_of(target).sees_into_passes)
        surveyor = None if is_narrowed else Surveyor(unlisted_passes(planner.help), settings.seed)
        started = time.monotonic()
        seeds = _seeds(settings, planner, settings.corpus, progress.skipped) if settings.corpus else None
        shards = [Store(folder) for folder in settings.merged]
        store = Store(settings.out, create=True)
        run_id = store.start_run(target.name, target.version, settings.seed)
        # What the baseline lacks is a regression, whichever bug of the corpus it resembles.
        naming = Naming(target.release, users_bugs, trusts_corpus=not baseline)
        started += migrate(store, target, naming, on_note)
    memory = _memory_name(target) + (f" beside {_memory_name(baseline)}" if baseline else "")
    knowledge = Knowledge(memory, coverage, Guidance() if engine == "guided" else None, surveyor)
    knowledge.recall(store, is_own=True)
    for shard in shards:
        with contextlib.closing(shard):
            knowledge.recall(shard, is_own=False)
    largest = min(largest_batch(target), max(32, (settings.programs or 10**6) // 8))
    backoffs = store.recall(memory, BACKOFFS)
    plan = Plan(tasks, settings.seed, settings.programs, largest, coverage, knowledge.guidance, backoffs)
    if surveyor:
        plan.survey(surveyor, settings.checks)
    if surveyor and knowledge.guidance and coverage.is_measured and not settings.checks:
        plan.revisit(traces="listener: canonicalize" in plan.tasks)
    if seeds:
        plan.read(*seeds)
    corpus = store.corpus() if engine == "atheris" else ()
    setup = Setup(settings.target, engine, settings.seed, limits, corpus, settings.plugins, settings.baseline, coverage)
    return Prepared(progress, setup, plan, knowledge, store, run_id, naming, started, target.startup)


def _tasks(settings: Settings, planner: Planner, skipped: dict[str, str]) -> list[Task]:
    Checker(planner.target, settings.checks)  # which knows their names
    pipelines = [_pipeline(planner, text) for text in settings.pipelines]
    tasks = tasks_for(planner.target, pipelines, settings.checks, skipped)
    if settings.profiles:
        return with_profiles(tasks, settings.profiles, keep_all=bool(settings.pipelines or settings.checks))
    return tasks


def _pipeline(planner: Planner, text: str) -> Pipeline:
    plan = planner.given(text)
    if needed := [arg for arg in plan.target.spec.args if arg not in planner.target.spec.args]:
        raise UserError(
            f"a campaign takes the tool's own options apart from the pipeline.\nTry: --target-arg={needed[0]}"
        )
    if not plan.pipeline:
        raise UserError(f"'{text}' names no pass. Try: --pipeline cse")
    return plan.pipeline


def _seeds(settings: Settings, planner: Planner, folder: str, skipped: dict[str, str]) -> tuple[Seeds, list[Reading]]:
    """Those of a few files, and the other files."""
    files, first = files_in(folder, planner.target, skipped), Seeds()
    random.Random(settings.seed).shuffle(files)  # a short run gets a bit of every folder
    takes_pipelines = not (settings.pipelines or settings.checks)
    later = [Reading(chunks, takes_pipelines) for chunks in files]
    while later and (not first.parents or len(files) - len(later) < _FILES_READ_AT_ONCE):
        seeds = later.pop().read(planner)
        first.parents += seeds.parents
        skipped |= seeds.skipped
    if not first.parents:
        raise UserError(f"{planner.target.name} can read no seed in {folder}: {next(reversed(skipped.values()))}")
    return first, later


def _memory_name(target: Target) -> str:
    """What a campaign learned holds for one target, and stays good across its nightly builds."""
    return f"{target.name} {target.major}"
