"""What a campaign spends its time on: the passes, pipelines and checks, each with its share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, NamedTuple

from ...generators.core.profiles import PROFILES
from ...oracle.models import contracts
from ..checks import cse, dynamic
from ..checks.checker import NEEDS_NO_PIPELINE, ON_REQUEST
from ..errors import UserError
from ..passes.catalogue import CANONICALIZE, CATALOGUE, avoided_by, profiles_for
from ..passes.entry import FUNCTION
from ..passes.lowering_passes import WHOLE_PROFILES, whole_lowering
from ..passes.pipeline import Pass, Pipeline, pipeline_text
from ..targets import Target
from ..targets.probe import NoProbe, probe_of
from .backoff import Backoff
from .batches import BatchResult, Parent
from .guidance import Guidance

_WHERE_BUILDS_DIFFER = 50
_CALM = 0.2
"""A cost of failures per program."""
_MOST_WEIGHED = 100
_RARELY = 0.02
_LOWERINGS = 64
"""Mixes of optional passes."""


class Source(NamedTuple):
    """Of a task's programs."""

    profile: str
    prelude: Pipeline = ()
    """The passes that prepare them, beside those that the catalogue names."""
    seeds: tuple[Parent, ...] = ()
    """In place of a profile: functions of one file, with one pipeline."""

    @property
    def name(self) -> str:
        if self.seeds:
            return f"{self.seeds[0].source} under {pipeline_text(self.seeds[0].pipeline)}"
        return " then ".join([self.profile, *(each.name for each in self.prelude)])


@dataclass
class Share:
    name: str
    weight: float = 1
    turn: float = 0
    """The one with the lowest goes next."""

    def spend(self, programs: float) -> None:
        self.turn += programs / self.weight


@dataclass(kw_only=True)
class Task(Share):
    """One pass, pipeline or check."""

    variants: Sequence[Pipeline] = ()
    sources: list[Source] = field(default_factory=list[Source])
    checks: tuple[str, ...] = ()
    avoids: Mapping[str, float] = field(default_factory=dict[str, float])
    partners: Sequence[Pass] = ()
    """Passes to make random pipelines with."""
    largest: int = 10**6
    """A cap on its batches, where each program takes long."""
    backoff: Backoff = field(default_factory=Backoff)
    turns: int = 0
    differs: bool = False
    is_surveyed: bool = False

    def differ(self) -> None:
        """From a baseline. Only there can a regression be."""
        if not self.differs:
            self.differs = True
            self.weight, self.turn = self.weight * _WHERE_BUILDS_DIFFER, self.turn / _WHERE_BUILDS_DIFFER

    def is_ready(self, guidance: Guidance | None) -> bool:
        return True

    def note(self, result: BatchResult, kept: list[Parent]) -> None:
        """Of any task's batch, with those of its programs that reached new code."""

    def next_source(self, rng: Random, guidance: Guidance | None) -> tuple[Source, int]:
        """With how many seeds of it have yet to run as they are."""
        if not guidance:
            return self.sources[self.turns % len(self.sources)], 0
        sources = self.sources if len(self.sources) <= _MOST_WEIGHED else rng.sample(self.sources, _MOST_WEIGHED)
        return guidance.pick(rng, self.name, sources, [each.name for each in sources]), 0

    def shares_programs(self) -> bool:
        """Not while it fails so often that it needs features damped. CSE's programs are not steered."""
        return not self.checks and self.backoff.recent < _CALM and not all(map(cse.applies, self.variants))

    @property
    def profiles(self) -> list[str]:
        return [source.profile for source in self.sources]


def task_of(
    name: str,
    variants: Sequence[Pipeline],
    profiles: Sequence[str],
    checks: tuple[str, ...] = (),
    weight: float = 1,
    **rest: Any,
) -> Task:
    return Task(name, weight, variants=variants, sources=list(map(Source, profiles)), checks=checks, **rest)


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
            tasks += _listener_tasks(target, traces_passes, is_among_others=everything)
    if everything or "dominance" in checks:
        tasks.append(task_of("dominance", [()], ["placed-uses"], ("dominance",), 0.2))
    if everything or "dynamic" in checks:
        if problem := dynamic.obstacle(target):
            if not everything:
                raise UserError(problem)
            skipped["the dynamic check"] = problem
        else:
            tasks.append(task_of("dynamic", [()], ["dynamic"], ("dynamic",), 0.03, largest=32))
    if not pipelines and (everything or "threads" in checks):
        passes = target.available(Pass(name, "", FUNCTION) for name in _THREADED)
        avoids = {
            "spin-loops": 0.0,
            "graph-regions": 0.0,
        }  # a failure on one thread leaves nothing to compare
        variants = [(each,) for each in passes]
        tasks += [
            task_of("threads", variants, profiles_for(tuple(passes)), ("threads",), 0.06, avoids=avoids, largest=48)
        ] * bool(passes)
    if pipelines:
        tasks += [_pipeline_task(each, tuple(c for c in checks if c not in NEEDS_NO_PIPELINE)) for each in pipelines]
    elif everything or any(name not in ON_REQUEST for name in checks):
        tasks[:0] = _catalogue_tasks(target, tuple(name for name in checks if name not in ON_REQUEST))
    if not tasks:
        raise UserError(f"{target} has none of the passes that we know. Name one with --pipeline")
    return tasks


def _listener_tasks(target: Target, traces_passes: bool, *, is_among_others: bool) -> list[Task]:
    """Among other checks, a pass of each driver comes early and often, and the others once there is time."""
    tasks = [task for task in _catalogue_tasks(target, ("listener",)) if traces_passes or task.name == "cse"]
    for task in tasks:
        if is_among_others and task.name in _TRACED:
            task.weight = 0.15
        elif is_among_others:
            task.weight = min(task.weight, 1) * _RARELY
            task.spend(32)
        elif task.name == CANONICALIZE.name:
            task.sources += [Source(name) for name in PROFILES if name not in task.profiles]
        task.name = f"listener: {task.name}"
    return sorted(tasks, key=lambda task: -task.weight)


def _pipeline_task(pipeline: Pipeline, checks: tuple[str, ...]) -> Task:
    name = str(pipeline[0]) if len(pipeline) == 1 else pipeline_text(pipeline)
    return task_of(name, [pipeline], profiles_for(pipeline), checks, avoids=avoided_by(pipeline))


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
        task_of(
            entry.name,
            [(each,) for each in usable if each.name == entry.name],
            entry.profiles,
            checks,
            entry.weight,
            avoids=entry.avoids,
            partners=partners if entry.mixes and not (checks or entry.lowers) else (),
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
        tasks.append(task_of(name, variants, profiles, checks, 0.06 * len(profiles), avoids=avoids, largest=48))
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
        replace(task, sources=list(map(Source, own(task))), weight=task.weight * len(own(task)) / len(task.profiles))
        for task in suited
    ]
    chosen = chosen or [replace(task, sources=list(map(Source, own(task) or names))) for task in generated]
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


def largest_batch(target: Target) -> int:
    return 256 + 12 * target.batch_size
