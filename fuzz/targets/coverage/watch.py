"""Measures blocks in the very starts that give a batch its outcomes, so that no program need run twice.

A program that crashes or hangs there runs again alone, and each finding is confirmed, on the untouched target.
"""

import contextlib
from collections.abc import Generator, Sequence

import numpy as np

from ...passes.pipeline import Pipeline
from ...system.process import Child
from .meter import BlockMeter, Blocks, no_blocks


class BlockWatch:
    """Of one batch."""

    def __init__(self, meter: BlockMeter, pipeline: Pipeline, *, wants_progress: bool) -> None:
        self.meter, self.pipeline, self.wants_progress = meter, pipeline, wants_progress
        self.has_run = False
        self.reached = no_blocks()
        self.unplaced = no_blocks()
        """Those of `reached` that ran in a start which does not show its programs' turns."""
        self._by_text: dict[str, Blocks] = {}

    @contextlib.contextmanager
    def watching(self) -> Generator[None]:
        self.meter.opt.launcher.watch = self
        try:
            yield
        finally:
            self.meter.opt.launcher.watch = None

    def fork(self, args: Sequence[str], cpu_seconds: int) -> Child | None:
        child = self.meter.fork(args, cpu_seconds)
        self.has_run |= bool(child)
        return child

    def note(self, in_turn: Sequence[str]) -> None:
        parts = self.meter.hits(len(in_turn))
        if len(new := np.concatenate(parts)):
            self.meter.want(new, False)
            self.reached = np.concatenate([self.reached, new])
            self.unplaced = self.unplaced if in_turn else np.concatenate([self.unplaced, new])
            self._by_text |= {text: own for text, own in zip(in_turn, parts[1:], strict=False) if len(own)}

    def of_each(self, programs: Sequence[str]) -> list[Blocks]:
        sent = self.meter.opt.as_sent(programs) if self._by_text else programs
        return [self._by_text.get(text, self.reached[:0]) for text in sent]
