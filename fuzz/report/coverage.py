"""The tables of what campaigns have reached, one set per build."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..search.coverage import Coverage


class PassRow(NamedTuple):
    name: str
    blocks: int
    """That it was the first to run."""
    tried: int
    fired: int
    never_fired: list[str]
    """It has tried them, and they have fired under no pass."""


class Reached(NamedTuple):
    target: str
    coverage: Coverage

    @property
    def title(self) -> str:
        """A campaign remembers a target, and its baseline, by a name and a major version."""
        return re.sub(r" (\d+)(?= beside |$)", r" (MLIR \1)", self.target)

    def dialects(self) -> list[tuple[str, int, int]]:
        """Each with its blocks that were reached, and all its blocks."""
        shares = self.coverage.blocks.by_dialect() if self.coverage.blocks else {}
        return sorted(((name, *counts) for name, counts in shares.items()), key=lambda row: -row[1])

    def passes(self) -> list[PassRow]:
        patterns, blocks, fired = self.coverage.patterns or {}, self.coverage.first_reached, self.coverage.fired()
        tables = ((name, patterns.get(name, {})) for name in sorted({*patterns, *blocks}))
        return [
            PassRow(name, blocks[name], len(table), sum(table.values()), sorted(table.keys() - fired))
            for name, table in tables
        ]


def by_build(coverages: Iterable[tuple[str, Coverage]]) -> list[Reached]:
    """Shards that ran one build add up, wherever each had it installed."""
    builds: dict[str, Reached] = {}
    for target, coverage in coverages:
        first = builds.setdefault(coverage.blocks.build if coverage.blocks else target, Reached(target, coverage))
        if first.coverage is not coverage:
            first.coverage.merge(coverage)
    return list(builds.values())
