"""Measures what a batch reaches. What takes a run of its own gets a small share of the time, and skips batches."""

import contextlib
import time
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ..passes.pipeline import Pipeline
from ..targets import Target, Unusable, executable_of
from ..targets.actions import logs_actions
from ..targets.coverage.blocks import NoBlocks
from ..targets.coverage.meter import BlockMeter, Blocks, no_blocks
from ..targets.coverage.patterns import PatternMeter
from ..targets.coverage.watch import BlockWatch
from .coverage import BlockMap, Coverage, Reach

_LOGGED, _LOGGED_WITHOUT_BLOCKS = 6, 48
"""Programs of a batch whose patterns are looked at. The log prints an op for each attempt, which is slow."""
_FOR_BLOCKS, _FOR_PATTERNS = 0.03, 0.02
_FIRST_MINUTE, _MOST_SAVED = 60, 2
"""In seconds."""


class Allowance:
    """A share of the time, which may be larger for a minute, while nearly everything is new."""

    def __init__(self, at_first: float, later: float) -> None:
        self.at_first, self.later = at_first, later
        self.started = self.counted = time.monotonic()
        self.saved: float = _MOST_SAVED

    def __bool__(self) -> bool:
        now = time.monotonic()
        share = self.at_first if now < self.started + _FIRST_MINUTE else self.later
        self.saved, self.counted = min(_MOST_SAVED, self.saved + share * (now - self.counted)), now
        return self.saved > 0

    @contextlib.contextmanager
    def spending(self) -> Generator[None]:
        start = time.monotonic()
        yield
        self.saved -= time.monotonic() - start


class Novelty(NamedTuple):
    """What one program was the first to reach."""

    blocks: Blocks
    patterns: frozenset[str]


def measurable(target: Target, skipped: dict[str, str]) -> Coverage:
    """Empty, with what this target can tell. `skipped` gains why it cannot tell the rest."""
    coverage, opt = Coverage(), executable_of(target)
    if not opt:
        skipped["coverage"] = "there is no mlir-opt beside these bindings"
        return coverage
    try:
        with contextlib.closing(BlockMeter(opt)) as meter:
            meter.measure([], ())
            coverage.blocks = BlockMap(meter.build, *meter.dialects(), np.zeros(meter.size, bool))
    except NoBlocks as reason:
        skipped["the coverage of basic blocks"] = str(reason)
    if logs_actions(opt):
        coverage.patterns = {}
    else:
        skipped["the coverage of patterns"] = "the target does not log its actions"
    return coverage


class Meters:
    """A worker's. `coverage` is the campaign's as the worker started, and gains the patterns that fire here."""

    def __init__(self, target: Target, coverage: Coverage, *, by_program: bool) -> None:
        """`by_program` is for an engine that keeps the programs which reach new blocks."""
        self.coverage, self.by_program, opt = coverage, by_program, executable_of(target)
        is_new = not any(coverage.to_json().values())
        self._for_blocks = Allowance(0.5 if is_new else _FOR_BLOCKS, _FOR_BLOCKS)
        self._for_patterns = Allowance(0.15 if is_new else _FOR_PATTERNS, _FOR_PATTERNS)
        self._quiet: set[str] = set()
        """The tasks whose last batch ran no new block."""
        self.patterns = PatternMeter(opt) if opt and coverage.patterns is not None else None
        self.blocks: BlockMeter | None = None
        if opt and coverage.blocks:
            with contextlib.suppress(NoBlocks):
                self.blocks = BlockMeter(opt)
                self.blocks.want(np.flatnonzero(coverage.blocks.reached).astype(np.uint32), False)
                if self.blocks.build != coverage.blocks.build:  # on another machine of a cluster
                    self.close()

    def close(self) -> None:
        if self.blocks:
            self.blocks.close()
        self.blocks = None

    def watch(self, name: str, pipeline: Pipeline) -> BlockWatch | None:
        wants_progress = self.by_program and name not in self._quiet
        return self.blocks and BlockWatch(self.blocks, pipeline, wants_progress=wants_progress)

    def measure(
        self, name: str, programs: Sequence[str], pipeline: Pipeline, watch: BlockWatch | None
    ) -> tuple[Reach, dict[int, Novelty]]:
        """After the run that `watch` has seen. Also gives what is new, by the position of its program."""
        reach, blocks = Reach(), [no_blocks()] * len(programs)
        if watch:
            reach.blocks, blocks = self._blocks(programs, watch)
            (self._quiet.discard if len(reach.blocks) else self._quiet.add)(name)
        fired: dict[int, set[str]] = {}
        if self.patterns and programs and pipeline and self._for_patterns:
            order = sorted(range(len(programs)), key=lambda index: -len(blocks[index]))
            logged = order[: _LOGGED if self.blocks else _LOGGED_WITHOUT_BLOCKS]
            with self._for_patterns.spending(), contextlib.suppress(Unusable):  # which the next verdict will say
                texts = [programs[index] for index in logged]
                tried, found = self.patterns.measure(texts, pipeline, self.coverage.fired(name))
                fired = dict(zip(logged, found, strict=True))
                reach.patterns = dict.fromkeys(tried, False) | {each: True for own in found for each in own}
                self.coverage.add(name, Reach(patterns=reach.patterns))
        novelties = (Novelty(own, frozenset(fired.get(index, ()))) for index, own in enumerate(blocks))
        return reach, {index: each for index, each in enumerate(novelties) if len(each.blocks) or each.patterns}

    def _blocks(self, programs: Sequence[str], watch: BlockWatch) -> tuple[Blocks, list[Blocks]]:
        """Programs run once more if the watch has not seen them, as with bindings, or cannot say whose a block is."""
        reached, blocks = watch.reached, watch.of_each(programs)
        if programs and (not watch.has_run or (self.by_program and len(watch.unplaced))) and self._for_blocks:
            try:
                with self._for_blocks.spending():
                    watch.meter.want(watch.unplaced, True)
                    more, own = watch.meter.measure(programs, watch.pipeline)
                    watch.meter.want(watch.unplaced, False)
                return np.union1d(reached, more), list(map(np.concatenate, zip(blocks, own, strict=True)))
            except NoBlocks:  # it has been rebuilt
                self.close()
        return reached, blocks
