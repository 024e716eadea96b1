"""The programs of a batch, from byte strings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ...generators.builders.dynamic import dynamic_program
from ...generators.builders.placed_uses import placed_use
from ...generators.core.choices import seeded_bytes
from ...generators.mutation.closed import closed_forms
from ...generators.mutation.mutators import mutate
from ...generators.mutation.recombining import recombined
from ...generators.programs import Limits, dialects_needed, generate
from ...oracle.execution.reference import QUICK
from ...oracle.ir import parse
from ..checks import Case, cse
from ..passes.catalogue import closed_forms_for
from ..targets import Target
from ..triage.faults import reason_for
from .batches import MUTANTS, Batch
from .faults import Lost

_OF_SEEDS = QUICK._replace(elements=1024)
"""A test's kernel of real size takes as long as thousands of other programs."""


class Sample(NamedTuple):
    case: Case
    features: frozenset[str] = frozenset()
    """Of the generator, those that it has."""
    choices: bytes = b""


def limits_for(targets: Sequence[Target]) -> Limits:
    """For programs that all of them read."""
    missing = frozenset(name for target in targets for name in target.missing_dialects(dialects_needed()))
    majors = [target.major for target in targets]
    return Limits(min(majors), missing, newest=max(majors))


class ProgramSource:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits

    def draw(self, batch: Batch, seed: int) -> list[Sample]:
        """A whole batch, from random bytes."""
        samples: list[Sample] = []
        pool = [parent.choices for parent in batch.parents if batch.profile != MUTANTS]
        while len(samples) < batch.count:
            data = seeded_bytes(seed, batch.number, len(samples))
            samples += self.samples(batch, recombined(Random(data), pool) if pool else data, len(samples))
        return samples

    def samples(self, batch: Batch, data: bytes, taken: int) -> list[Sample]:
        """The programs that one byte string gives, as far as the batch has room beside those `taken`."""
        try:
            return self._samples(batch, data, taken)
        except Exception as error:
            return [Sample(Lost(reason_for(error)))]

    def _samples(self, batch: Batch, data: bytes, taken: int) -> list[Sample]:
        if taken < batch.unchanged:
            return [Sample(Case(None, _OF_SEEDS, text=batch.parents[taken].text))]
        if batch.profile == MUTANTS:
            return [Sample(Case(mutate(data, [_parsed(parent.text) for parent in batch.parents]), _OF_SEEDS))]
        if batch.profile == "placed-uses":
            return [Sample(Case(placed_use(data).module))]
        if batch.profile == "dynamic":
            return [Sample(Case(dynamic_program(data, self.limits.release)))]
        if self.limits.damping is not batch.damping:
            self.limits = replace(self.limits, damping=batch.damping)
        functions = 6 if "threads" in batch.checks else 1
        steered = not all(map(cse.applies, batch.pipelines))  # CSE's output seldom needs running
        program = generate(data, batch.profile, self.limits, functions=functions, steered=steered)
        wanted = 0 if batch.checks else closed_forms_for(batch.pipelines[0])
        forms = closed_forms(program.reference, min(wanted, batch.count - taken - 1), taken)
        closed = [
            Sample(Case(None, text=form.text, reference=form.reference), program.features | {"closed"}, data)
            for form in forms
        ]
        # The original comes last, since the others share its runs and it is taken apart once it is judged.
        return [*closed, Sample(Case(program.module, reference=program.reference), program.features, data)]


_parsed = lru_cache(maxsize=128)(parse)
