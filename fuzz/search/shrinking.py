"""Makes a kept program small while it reaches its new blocks, so that a mutation is likelier to touch what matters."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...generators.core.choices import CELL
from ...generators.mutation.recombining import CELLS_READ
from ...oracle.ir import parse
from ..reduce.driver import TIERS, Reducer
from ..reduce.subject import Subject
from ..targets.coverage.blocks import NoBlocks
from ..targets.coverage.meter import BlockMeter, Blocks
from .batches import Batch, Parent
from .checking import after_prelude
from .errands import Question, Tools

_ROUNDS = 5
"""Batches of candidates, at the level of IR."""


def _shorter(choices: bytes) -> Iterator[bytes]:
    """Without their end, or without a run of statements."""
    yield from (choices[: CELL * cells] for cells in (4, 6, 8, 12, 16, 24, 32))
    yield from (choices[: CELL * start] + choices[CELL * (start + 4) : CELL * CELLS_READ] for start in range(3, 16, 4))


@dataclass(frozen=True)
class Shrinking(Question[Parent]):
    parent: Parent
    blocks: Blocks
    batch: Batch
    """That it came from."""

    def answer(self, tools: Tools) -> Parent:
        with contextlib.suppress(NoBlocks):
            if meter := tools.meters.blocks:
                # Some blocks depend on addresses, or on what the programs before it had set up.
                (goal,) = meter.among(self.blocks, [self.parent.text], self.parent.pipeline)
                if len(goal):
                    return self._smaller_ir(tools, meter, goal, self._fewer_choices(tools, meter, goal))
        return self.parent

    def _first(self, tools: Tools, meter: BlockMeter, goal: Blocks, texts: Sequence[str]) -> int | None:
        """The position of the first that passes and runs all the blocks."""
        target, pipeline = tools.target, self.parent.pipeline
        outcomes = target.sift(texts, pipeline, target.spec.screening, wants_invalid=False)
        sound = [index for index, outcome in enumerate(outcomes) if outcome.status == "ok"]
        reached = meter.among(goal, [texts[index] for index in sound], pipeline)
        return next((index for index, own in zip(sound, reached, strict=True) if len(own) == len(goal)), None)

    def _fewer_choices(self, tools: Tools, meter: BlockMeter, goal: Blocks) -> Parent:
        candidates = list(_shorter(self.parent.choices)) if self.parent.choices else []
        last = self.batch.count - 1  # which leaves no room for closed forms
        cases = [tools.source.samples(self.batch, each, last)[0].case for each in candidates]
        texts = [case.text for case in after_prelude(tools.target, cases, self.batch)]
        smaller = sorted(
            (each for each in zip(texts, candidates, strict=True) if len(each[0]) < len(self.parent.text)),
            key=lambda each: len(each[0]),
        )
        index = self._first(tools, meter, goal, [text for text, _ in smaller]) if smaller else None
        return self.parent if index is None else self.parent._replace(text=smaller[index][0], choices=smaller[index][1])

    def _smaller_ir(self, tools: Tools, meter: BlockMeter, goal: Blocks, parent: Parent) -> Parent:
        rounds = iter(range(_ROUNDS - 1))

        def test(candidates: Sequence[Subject]) -> Subject | None:
            if next(rounds, None) is None:
                reducer.deadline = 0
            index = self._first(tools, meter, goal, [each.text for each in candidates])
            return None if index is None else candidates[index]

        reducer = Reducer(Subject(parse(parent.text)), test, 16, tiers=TIERS[:2])
        reducer.run()
        return parent._replace(text=reducer.best.text)
