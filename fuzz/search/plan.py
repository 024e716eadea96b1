"""Decides which batch comes next.

A batch depends only on the seed, on what earlier runs learned, and on the results of batches that
lie a fixed distance before it. So one seed gives one sequence of programs, however many workers run.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...generators.core.profiles import PROFILES
from ...oracle.models import contracts
from ..checks import dynamic
from ..checks.checker import NEEDS_NO_PIPELINE, ON_REQUEST
from ..errors import UserError
from ..passes.catalogue import CATALOGUE, avoided_by, profiles_for, suited_to
from ..passes.entry import FUNCTION
from ..passes.lowering_passes import WHOLE_PROFILES, whole_lowering
from ..passes.pipeline import Pass, Pipeline, pipeline_text
from ..targets import Target
from ..targets.probe import NoProbe, probe_of
from .backoff import Backoff, Costs
from .batches import SEEDS, Batch, BatchResult

_WHERE_BUILDS_DIFFER = 50
_LOWERINGS = 64
"""Mixes of optional passes."""


@dataclass
class Task:
    """One pass, pipeline or check, with its share of the time."""

    name: str
    variants: Sequence[Pipeline]
    profiles: Sequence[str]
    checks: tuple[str, ...] = ()
    weight: float = 1
    avoids: Mapping[str, float] = field(default_factory=dict[str, float])
    partners: Sequence[Pass] = ()
    """Passes to make random pipelines with."""
    largest: int = 10**6
    """A cap on its batches, where each program takes long."""
    backoff: Backoff = field(default_factory=Backoff)
    spent: float = 0
    turns: int = 0
    differs: bool = False
    """From a baseline. Only there can a regression be."""

    def turn(self) -> float:
        """The task with the lowest goes next."""
        return self.spent / self.weight / (_WHERE_BUILDS_DIFFER if self.differs else 1)


# Passes that show each driver at work: CSE's, greedy, walk and conversion.
_TRACED = (
    "cse",
    "canonicalize",
    "arith-unsigned-when-equivalent",
    "convert-scf-to-cf",
    "int-range-optimizations",
)
_THREADED = ("cse", "canonicalize", "sccp", "mem2reg", "loop-invariant-code-motion")


def tasks_for(
    target: Target, pipelines: Sequence[Pipeline], checks: tuple[str, ...], skipped: dict[str, str]
) -> list[Task]:
    """With neither pipelines nor checks, every check gets a share. `skipped` gains those that cannot run."""
    everything = not (checks or pipelines)
    tasks: list[Task] = []
    if everything or {"dominance", "listener"} & set(checks):
        try:
            traces_passes = probe_of(target).sees_into_passes
        except NoProbe as error:
            if "listener" in checks:
                raise
            traces_passes = None
            skipped["the dominance check beyond the verifier"] = str(error).replace("\n", " ")
            skipped.update({"the listener check": "it needs the same"} if everything else {})
        if traces_passes is not None and not pipelines and (everything or "listener" in checks):
            passes = target.available(CATALOGUE[name].variants()[0] for name in _TRACED[: None if traces_passes else 1])
            tasks += [replace(_pipeline_task((p,), ("listener",)), name=f"listener: {p}", weight=0.15) for p in passes]
    if everything or "dominance" in checks:
        tasks.append(Task("dominance", [()], ["placed-uses"], ("dominance",), 0.2))
    if everything or "dynamic" in checks:
        if problem := dynamic.obstacle(target):
            if not everything:
                raise UserError(problem)
            skipped["the dynamic check"] = problem
        else:
            tasks.append(Task("dynamic", [()], ["dynamic"], ("dynamic",), 0.03, largest=32))
    if not pipelines and (everything or "threads" in checks):
        passes = target.available(Pass(name, "", FUNCTION) for name in _THREADED)
        avoids = {
            "spin-loops": 0.0,
            "graph-regions": 0.0,
        }  # a failure on one thread leaves nothing to compare
        variants = [(each,) for each in passes]
        tasks += [
            Task("threads", variants, profiles_for(tuple(passes)), ("threads",), 0.06, avoids, largest=48)
        ] * bool(passes)
    if pipelines:
        tasks += [_pipeline_task(each, tuple(c for c in checks if c not in NEEDS_NO_PIPELINE)) for each in pipelines]
    elif everything or any(name not in ON_REQUEST for name in checks):
        tasks[:0] = _catalogue_tasks(target, tuple(name for name in checks if name not in ON_REQUEST))
    if not tasks:
        raise UserError(f"{target} has none of the passes that we know. Name one with --pipeline")
    return tasks


def _pipeline_task(pipeline: Pipeline, checks: tuple[str, ...]) -> Task:
    name = str(pipeline[0]) if len(pipeline) == 1 else pipeline_text(pipeline)
    return Task(name, [pipeline], profiles_for(pipeline), checks, avoids=avoided_by(pipeline))


def _catalogue_tasks(target: Target, checks: tuple[str, ...]) -> list[Task]:
    entries = list(CATALOGUE.values())
    if checks and set(checks) <= {"cse", "buffers"}:
        entries = [
            entry
            for entry in entries
            if ("cse" in checks and entry.name == "cse") or ("buffers" in checks and contracts.NESTED in entry.contract)
        ]
    names = {each.name for each in target.available(entry.variants()[0] for entry in entries)}
    usable = target.available(each for entry in entries if entry.name in names for each in entry.variants())
    partners = [each for each in usable if CATALOGUE[each.name].mixes and not CATALOGUE[each.name].lowers]
    tasks = [
        Task(
            entry.name,
            [(each,) for each in usable if each.name == entry.name],
            entry.profiles,
            checks,
            entry.weight,
            entry.avoids,
            partners if entry.mixes and not (checks or entry.lowers) else (),
        )
        for entry in entries
        if entry.name in names
    ]
    return tasks + (_whole_lowerings(target, checks) if "convert-func-to-llvm" in names else [])


def _whole_lowerings(target: Target, checks: tuple[str, ...]) -> list[Task]:
    """Each leaves out the passes that the target lacks."""
    tasks: list[Task] = []
    for name, tensors in (("(whole lowerings)", False), ("(whole lowerings of tensors)", True)):
        pipelines = [whole_lowering(tensors=tensors, seed=seed) for seed in range(_LOWERINGS)]
        usable = set(target.available(dict.fromkeys(each for pipeline in pipelines for each in pipeline)))
        variants = [tuple(each for each in pipeline if each in usable) for pipeline in pipelines]
        profiles = [each for each in WHOLE_PROFILES if each.endswith(("tensors", "linalg")) == tensors]
        avoids = avoided_by(whole_lowering(tensors=tensors))
        tasks.append(Task(name, variants, profiles, checks, 0.06 * len(profiles), avoids, largest=48))
    return tasks


def with_profiles(tasks: Sequence[Task], names: Sequence[str], *, keep_all: bool) -> list[Task]:
    """A name stands for its variants too, as `affine` does for `affine-bands`.

    Unless it is to `keep_all`, only the passes that these profiles are made for stay, if the target has any.
    Each keeps the part of its weight that they have.
    """
    for name in names:
        require_profile(name)

    def own(task: Task) -> list[str]:
        return [each for each in task.profiles if any(f"{each}-".startswith(f"{name}-") for name in names)]

    generated = [task for task in tasks if task.profiles[0] in PROFILES]
    suited = [] if keep_all else [task for task in generated if own(task)]
    chosen = [
        replace(task, profiles=own(task), weight=task.weight * len(own(task)) / len(task.profiles)) for task in suited
    ]
    chosen = chosen or [replace(task, profiles=own(task) or names) for task in generated]
    return chosen + [task for task in tasks if keep_all and task.profiles[0] not in PROFILES]


def require_profile(name: str) -> None:
    if name not in PROFILES:
        raise UserError(f"there is no profile '{name}'. Choose from: {', '.join(PROFILES)}")


def keep_to(baseline: Target, tasks: Sequence[Task]) -> None:
    """Under an option that the baseline lacks, an old bug would pass for a new one. So leave those out if we can."""
    passes = dict.fromkeys(each for task in tasks for pipeline in (*task.variants, task.partners) for each in pipeline)
    shared = set(baseline.available(passes))
    for task in tasks:
        task.variants = [pipeline for pipeline in task.variants if shared.issuperset(pipeline)] or task.variants
        task.partners = [each for each in task.partners if each in shared]


def _variants_for(task: Task, profile: str) -> Sequence[Pipeline]:
    """Those whose options are made for it, or else those that are made for no other."""
    suited = ([each for each in task.variants if suited_to(each) == wanted] for wanted in (profile, ""))
    return next(filter(None, suited), task.variants)


def largest_batch(target: Target) -> int:
    return 256 + 12 * target.batch_size


class Plan:
    def __init__(self, tasks: Sequence[Task], seed: int, programs: int | None, largest: int, *, seeds: bool) -> None:
        self.tasks = {task.name: task for task in tasks}
        self.seed = seed
        self.left = programs
        self.largest = largest
        self.seeds = seeds
        self.issued = 0
        self.absorbed = 0
        self.waiting: dict[int, tuple[str, Costs, bool]] = {}

    def note(self, result: BatchResult) -> None:
        self.waiting[result.batch.number] = result.batch.task, result.costs, result.differs

    def absorb(self, count: int) -> bool:
        """Learn from the first `count` batches, and say whether they were all in."""
        while self.absorbed < count and self.absorbed in self.waiting:
            name, costs, differs = self.waiting.pop(self.absorbed)
            self.tasks[name].differs |= differs
            self.tasks[name].backoff.learn(costs)
            self.tasks[name].spent += sum(costs.per_program)
            self.absorbed += 1
        return self.absorbed >= count

    def next(self) -> Batch | None:
        """None when all are out, or while a result that the next one depends on is."""
        # The distance starts short, to learn early, and grows to keep any number of workers busy.
        distance = min(3 + len(self.tasks) // 2 + self.issued // 3, 512)
        if self.left == 0 or not self.absorb(self.issued - distance):
            return None
        rng = random.Random(f"{self.seed} {self.issued}")
        task = min(self.tasks.values(), key=Task.turn)
        # One crash makes an executable do a batch again, so a task that hits often takes small ones.
        count = max(16, min(self.largest, task.largest, round(10 / (task.backoff.recent + 0.01))))
        if self.left is not None:
            count = min(count, self.left)
            self.left -= count
        profile = task.profiles[task.turns % len(task.profiles)]
        pipelines = [rng.choice(_variants_for(task, profile))]
        if task.partners and rng.random() < 0.4:
            mixed = [*pipelines[0], *rng.choices(task.partners, k=rng.randint(1, 3))]
            pipelines.append(tuple(rng.sample(mixed, len(mixed))))
        if self.seeds and pipelines[0] and (task.turns + task.turns // len(task.profiles) // 2) % 2 == 0:
            profile = SEEDS
        damping = task.backoff.damping(rng, PROFILES[profile].essentials() if profile in PROFILES else ())
        damping |= {name: factor * damping.get(name, 1) for name, factor in task.avoids.items()}
        task.spent += count + 16
        task.turns += 1
        self.issued += 1
        return Batch(self.issued - 1, task.name, tuple(pipelines), task.checks, profile, damping, count)
