"""What we know about a pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...oracle.execution.differences import Promises
from ...oracle.models import liberties
from .pipeline import Pass, Pipeline

FUNCTION = ("func.func",)


@dataclass(frozen=True)
class Entry:
    name: str
    nesting: tuple[str, ...]
    profiles: Sequence[str]
    """Of programs that make the pass act."""
    options: Sequence[str] = ("",)
    """Each is a whole option string. A target is asked which of them it takes."""
    weight: float = 1
    """Its share of a campaign's time."""
    avoids: Mapping[str, float] = field(default_factory=dict[str, float])
    """Its preconditions: a factor on the chance of each generator feature that it only refuses."""
    settles: Sequence[str] = ()
    """The features and the terms of contracts that no pass after it need mind, since it takes them away."""
    mixes: bool = True
    """It may stand anywhere in a random pipeline."""
    lowers: bool = False
    """It converts to the llvm dialect, so it has a place in whole lowerings, and none in random pipelines."""
    promises: Promises = field(default_factory=Promises)
    grants: Sequence[liberties.Liberty] = ()
    """What it marks its output to allow the passes after it."""
    liberties_unless: Mapping[str, liberties.Liberty] = field(default_factory=dict[str, liberties.Liberty])
    """A further liberty, by the option that takes it away."""
    liberties_under: Mapping[str, liberties.Liberty] = field(default_factory=dict[str, liberties.Liberty])
    """The same, by the boolean option that brings it."""
    contract: Sequence[str] = ()
    """What it assumes of its input without checking."""
    contract_under: Mapping[str, str] = field(default_factory=dict[str, str])
    """A further term, by the boolean option that brings it."""
    without_canonicalizing: str = ""
    """If it runs `canonicalize` inside itself, whose bugs are best filed against that: the option that stops it."""
    is_pipeline: bool = False
    """It stands for several passes."""
    stands_for: Sequence[Pass] = ()
    """The passes whose code it runs, and against which their bugs are best filed."""
    folds: bool = False
    """Folding is its job, and so counts as a change."""
    prelude: Pipeline = ()
    """The passes whose output it is meant for."""
    suits: Mapping[str, str] = field(default_factory=dict[str, str])
    """For an option that acts on the programs of one profile alone, that profile."""
    closed_forms: int = 0
    """How often each program is tried again with constants for its arguments."""
    modes: Sequence[str] = ()
    """The boolean options that make it run other code, and so have other bugs."""
    rewrites: Sequence[str] = ()
    """The only ops that it looks at. What else a failing program holds then tells no bugs apart."""
    moves_accesses: bool = False
    """It transforms affine loops and accesses, so its bugs are told apart by the shape of those."""
    runs_schedule: bool = False
    """It does what a schedule in the program says."""

    def variants(self) -> list[Pass]:
        return [Pass(self.name, options, self.nesting) for options in self.options]
