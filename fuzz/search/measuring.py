"""Measures what a batch reaches, once its programs have had their verdicts from the untouched target."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..passes.pipeline import Pipeline
from ..targets import Target, Unusable, executable_of
from ..targets.actions import logs_actions
from ..targets.coverage.blocks import NoBlocks
from ..targets.coverage.meter import BlockMeter, Blocks
from ..targets.coverage.patterns import PatternMeter
from .coverage import BlockMap, Coverage, Reach, no_blocks

_LOGGED, _LOGGED_WITHOUT_BLOCKS = 6, 48
"""Programs of a batch whose patterns are looked at. The log prints an op for each attempt, which is slow."""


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

    def __init__(self, target: Target, coverage: Coverage) -> None:
        self.coverage, opt = coverage, executable_of(target)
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

    def measure(self, name: str, programs: Sequence[str], pipeline: Pipeline) -> tuple[Reach, dict[int, Novelty]]:
        """Also gives what is new, by the position of its program."""
        reach, blocks = Reach(), [no_blocks()] * len(programs)
        if self.blocks and programs:
            try:
                reach.blocks, blocks = self.blocks.measure(programs, pipeline)
            except NoBlocks:  # it has been rebuilt
                self.close()
        fired: dict[int, set[str]] = {}
        if self.patterns and programs and pipeline:
            order = sorted(range(len(programs)), key=lambda index: -len(blocks[index]))
            logged = order[: _LOGGED if self.blocks else _LOGGED_WITHOUT_BLOCKS]
            with contextlib.suppress(Unusable):  # which the next verdict will say
                texts = [programs[index] for index in logged]
                tried, found = self.patterns.measure(texts, pipeline, self.coverage.fired(name))
                fired = dict(zip(logged, found, strict=True))
                reach.patterns = dict.fromkeys(tried, False) | {each: True for own in found for each in own}
                self.coverage.add(name, Reach(patterns=reach.patterns))
        novelties = (Novelty(own, frozenset(fired.get(index, ()))) for index, own in enumerate(blocks))
        return reach, {index: each for index, each in enumerate(novelties) if len(each.blocks) or each.patterns}
