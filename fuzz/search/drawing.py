"""The programs of a batch, from byte strings."""

import contextlib
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ...generators.builders.dynamic import dynamic_program
from ...generators.builders.placed_uses import placed_use
from ...generators.core.choices import seeded_bytes
from ...generators.mutation.closed import closed_forms
from ...generators.mutation.mutators import mutate
from ...generators.programs import Limits, dialects_needed, generate
from ...oracle.ir import Module, ParseError, parse
from ..checks import Case, cse
from ..passes.catalogue import closed_forms_for
from ..targets import Target
from ..triage.faults import reason_for
from .batches import SEEDS, Batch
from .faults import Lost

Sample = tuple[Case, frozenset[str]]
"""A program, and the generator's features that it has."""


def limits_for(targets: Sequence[Target]) -> Limits:
    """For programs that all of them read."""
    missing = frozenset(name for target in targets for name in target.missing_dialects(dialects_needed()))
    majors = [target.major for target in targets]
    return Limits(min(majors), missing, newest=max(majors))


class ProgramSource:
    def __init__(self, limits: Limits, seed_texts: Sequence[str]) -> None:
        self.limits, self.seed_texts = limits, seed_texts

    @cached_property
    def seeds(self) -> list[Module]:
        """Those that we can read."""
        modules: list[Module] = []
        for text in self.seed_texts:
            with contextlib.suppress(ParseError):
                modules.append(parse(text))
        return modules

    def draw(self, batch: Batch, seed: int) -> list[Sample]:
        """A whole batch, from random bytes."""
        samples: list[Sample] = []
        while len(samples) < batch.count:
            samples += self.samples(batch, seeded_bytes(seed, batch.number, len(samples)), len(samples))
        return samples

    def samples(self, batch: Batch, data: bytes, taken: int) -> list[Sample]:
        """The programs that one byte string gives, as far as the batch has room beside those `taken`."""
        try:
            return self._samples(batch, data, taken)
        except Exception as error:
            return [(Lost(reason_for(error)), frozenset())]

    def _samples(self, batch: Batch, data: bytes, taken: int) -> list[Sample]:
        if batch.profile == SEEDS:
            if zlib.crc32(data) % len(self.seed_texts) >= len(self.seeds):  # so that its share is counted
                raise ParseError("a seed that the target reads, and we do not")
            return [(Case(mutate(data, self.seeds)), frozenset())]
        if batch.profile == "placed-uses":
            return [(Case(placed_use(data).module), frozenset())]
        if batch.profile == "dynamic":
            return [(Case(dynamic_program(data, self.limits.release)), frozenset())]
        if self.limits.damping is not batch.damping:
            self.limits = replace(self.limits, damping=batch.damping)
        functions = 6 if "threads" in batch.checks else 1
        steered = not all(map(cse.applies, batch.pipelines))  # CSE's output seldom needs running
        program = generate(data, batch.profile, self.limits, functions=functions, steered=steered)
        wanted = 0 if batch.checks else closed_forms_for(batch.pipelines[0])
        forms = closed_forms(program.reference, min(wanted, batch.count - taken - 1), taken)
        closed = [
            (Case(None, text=form.text, reference=form.reference), program.features | {"closed"}) for form in forms
        ]
        # The original comes last, since the others share its runs and it is taken apart once it is judged.
        return [*closed, (Case(program.module, reference=program.reference), program.features)]
