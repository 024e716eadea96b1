"""What a run is asked to do, and how far it has come."""

import importlib.util
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ..checks.findings import Json
from ..checks.tally import Tally
from ..errors import UserError
from ..search.coverage import Coverage
from ..targets import TargetSpec
from .jobs import STATELESS

ENGINES = ("random", "guided", "atheris", "hypothesis")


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
    engine: str | None = None
    corpus: str | None = None
    reduce: bool = True
    known_bugs: Path | None = None
    scheduler: str | None = None
    plugins: tuple[str, ...] = ()
    baseline: str | None = None
    profiles: tuple[str, ...] = ()
    coverage: bool = True
    merged: tuple[Path, ...] = ()

    def usable_engine(self) -> str:
        """A run of so many programs is meant to be repeatable, which one that goes by timing is not."""
        engine = self.engine or ("random" if self.programs else "guided")
        if engine not in ENGINES:
            raise UserError(f"there is no engine '{engine}'. Choose from: {', '.join(ENGINES)}")
        if engine == "atheris" and not importlib.util.find_spec("atheris"):
            raise UserError("atheris is not installed; it has no wheel for this platform. Try: --engine random")
        if self.scheduler and engine not in STATELESS:
            raise UserError(f"the {engine} engine cannot run on a cluster, since it keeps its state in one process")
        return engine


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
