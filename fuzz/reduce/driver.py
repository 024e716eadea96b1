"""Runs the reduction passes to a fixpoint.

It frees its copies of the program by hand, since the collector takes seconds over large ones.
"""

import contextlib
import hashlib
import time
from collections.abc import Callable, Sequence

from ...oracle.ir.core import MissingAttribute
from . import details, dimensions, functions, graphs, maps, nests, ops, regions, schedules, shapes, structured
from .subject import Draft, Edit, Impossible, ReductionPass, Subject

Test = Callable[[Sequence[Subject]], Subject | None]
"""Gives a candidate that still fails, perhaps with a new witness, or None if none does."""

# From coarse to fine. A tier runs only once those before it have nothing left to give.
TIERS: list[list[ReductionPass]] = [
    [functions.symbols, functions.results, graphs.straighten, functions.observations, ops.chunks],
    [functions.calls, regions.regions, graphs.edges, ops.single_ops, regions.carried, functions.arguments],
    [
        nests.nests,
        dimensions.scalars,
        dimensions.optional_operands,
        structured.operands,
        dimensions.static_sizes,
        dimensions.dimensions,
    ],
    [ops.values, ops.untidy, ops.operands, details.attributes_and_flags, maps.compositions, maps.maps, details.types],
    [shapes.shapes, structured.subscripts, schedules.sizes, schedules.matches, details.numbers],
]
# For wrong code from a pass on affine accesses. A load stays in use, so that native code shows a stray one too.
AFFINE_TIERS: list[list[ReductionPass]] = [
    [maps.affine_accesses, *(each for each in tier if each is not ops.untidy)] if ops.untidy in tier else tier
    for tier in TIERS
]
# A candidate costs as much as the program is long, so a large one first gets the edits that take most of it away.
BIG_CUTS: list[ReductionPass] = [functions.symbols, graphs.straighten, ops.big_chunks]
_LARGE = 500


class Reducer:
    def __init__(
        self,
        subject: Subject,
        test: Test,
        batch_size: int,
        *,
        on_progress: Callable[[Subject], None] = lambda subject: None,
        deadline: float = float("inf"),
        legal_only: bool = True,
        tiers: Sequence[Sequence[ReductionPass]] = TIERS,
    ) -> None:
        """`deadline` is on the monotonic clock. `legal_only` spares the test candidates with illegal uses."""
        self.tiers = tiers
        self.given = self.best = subject
        self.test = test
        self.batch_size = batch_size
        self.on_progress = on_progress
        self.deadline = deadline
        self.legal_only = legal_only
        self.tried: set[bytes] = set()

    def run(self) -> bool:
        """Whether it reached the fixpoint in time."""
        for each in BIG_CUTS:
            while self.best.size[0] > _LARGE and self.apply([each]):
                pass
        tier = 0
        while tier < len(self.tiers) and time.monotonic() < self.deadline:
            # A small program has few edits, so a whole tier's share one batch.
            together = self.best.size[0] <= self.batch_size
            progressed = [
                self.apply(passes)
                for passes in ([self.tiers[tier]] if together else zip(self.tiers[tier], strict=True))
            ]
            tier = 0 if any(progressed) else tier + 1
        return time.monotonic() < self.deadline

    def apply(self, passes: Sequence[ReductionPass]) -> bool:
        """One sweep. After a success it goes on from the same place in the new program's edits."""
        start, position, edits = self.best, 0, [edit for each in passes for edit in each(self.best)]
        while position < len(edits) and time.monotonic() < self.deadline:
            # A large program takes long enough on its own, and any success wastes the rest of a batch.
            wanted = max(1, min(self.batch_size, self.batch_size * 40 // self.best.size[0]))
            batch: dict[int, Subject] = {}
            while position < len(edits) and len(batch) < wanted:
                if candidate := self.candidate(edits[position]):
                    batch[position] = candidate
                position += 1
            ordered = sorted(batch.items(), key=lambda item: item[1].size)
            winner = self.test([candidate for _, candidate in ordered]) if batch else None
            for _, candidate in ordered:
                if winner and candidate.module is winner.module:
                    break
                self.tried.add(_fingerprint(candidate))
            for _, candidate in ordered:
                if not winner or candidate.module is not winner.module:
                    candidate.module.dispose()
            if winner:
                if self.best is not self.given:
                    self.best.module.dispose()
                self.best = winner
                self.on_progress(winner)
                position, edits = min(batch), [edit for each in passes for edit in each(winner)]
        return self.best is not start

    def candidate(self, edit: Edit) -> Subject | None:
        draft = Draft(self.best)
        with contextlib.suppress(Impossible, MissingAttribute):  # an edit may have dropped one that its op needs
            edit(draft)
            candidate = draft.finish()
            is_new = candidate.size < self.best.size and _fingerprint(candidate) not in self.tried
            if is_new and (not self.legal_only or candidate.is_legal):
                return candidate
        draft.module.dispose()
        return None


def _fingerprint(subject: Subject) -> bytes:
    return hashlib.blake2b(f"{subject.call}{subject.text}".encode(), digest_size=16).digest()
