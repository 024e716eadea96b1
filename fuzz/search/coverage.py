"""What of MLIR a campaign has reached."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks.findings import Json
from ..targets.coverage.meter import Blocks, no_blocks


@dataclass
class Reach:
    """Of one batch, as far as it is new to the worker that ran it."""

    blocks: Blocks = field(default_factory=no_blocks)
    patterns: dict[str, bool] = field(default_factory=dict[str, bool])
    """Those that were tried, and whether each fired."""


class BlockMap(NamedTuple):
    """The basic blocks of one build."""

    build: str
    names: list[str]
    dialects: NDArray[np.uint8]
    """For each block, a position in `names`."""
    reached: NDArray[np.bool_]

    def by_dialect(self) -> dict[str, tuple[int, int]]:
        """Those reached, and all."""
        reached, every = (
            np.bincount(each, minlength=len(self.names)) for each in (self.dialects[self.reached], self.dialects)
        )
        return {name: (int(a), int(b)) for name, a, b in zip(self.names, reached, every, strict=True) if b}


@dataclass
class Coverage:
    blocks: BlockMap | None = None
    first_reached: Counter[str] = field(default_factory=Counter[str])
    """How many blocks each pass was the first to run."""
    patterns: dict[str, dict[str, bool]] | None = None
    """For each pass, those that it has tried, and whether each has fired there."""

    @property
    def is_measured(self) -> bool:
        return bool(self.blocks) or self.patterns is not None

    def fired(self, name: str | None = None) -> set[str]:
        """Under this pass, or under any."""
        tables = [table for each, table in (self.patterns or {}).items() if name in (None, each)]
        return {pattern for table in tables for pattern, has_fired in table.items() if has_fired}

    def unreached(self, blocks: Blocks) -> Blocks:
        return blocks[~self.blocks.reached[blocks]] if self.blocks else blocks[:0]

    def add(self, name: str, reach: Reach) -> None:
        if self.blocks and len(new := self.unreached(reach.blocks)):
            self.blocks.reached[new] = True
            self.first_reached[name] += len(new)
        self._add_patterns(name, reach.patterns)

    def _add_patterns(self, name: str, patterns: dict[str, bool]) -> None:
        if self.patterns is not None and patterns:
            table = self.patterns.setdefault(name, {})
            table |= {pattern: has_fired or table.get(pattern, False) for pattern, has_fired in patterns.items()}

    def merge(self, other: "Coverage") -> None:
        """Blocks of another build are other blocks, and are left out."""
        if self.blocks and other.blocks and self.blocks.build == other.blocks.build:
            self.blocks.reached[other.blocks.reached] = True
            self.first_reached |= other.first_reached
        for name, patterns in (other.patterns or {}).items():
            self._add_patterns(name, patterns)

    def to_json(self) -> Json:
        return {
            "blocks": int(np.count_nonzero(self.blocks.reached)) if self.blocks else None,
            "patterns": None if self.patterns is None else len(self.fired()),
        }

    def summary(self) -> str:
        counts = zip(self.to_json().values(), ("basic blocks run", "patterns fired"), strict=True)
        return " and ".join(f"{count:,} {what}" for count, what in counts if count is not None)
