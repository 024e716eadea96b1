"""Which patterns were tried and which fired, on any `mlir-opt`, from its log of actions.

The log has each attempt, and not its result. But a driver tries an op's patterns in a fixed order until one fires. So
an attempt that ends a chain, where another is known to come next, has fired. For the last pattern of an op it takes an
experiment: the output with this attempt allowed, against that without.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from ...passes.patterns import short_name
from ...passes.pipeline import Pipeline
from ..actions import Attempt, attempts_of_each, limited
from ..executable import Executable

_EXPERIMENTS = 3
"""In one call."""
_Step = tuple[str, str]
"""A pattern's label, and the name of the op."""


def name_of(attempt: Attempt) -> str:
    return short_name(attempt.label) or f"a pattern of {attempt.root}"


class PatternMeter:
    def __init__(self, opt: Executable) -> None:
        self.opt = opt
        self._has_next: dict[Pipeline, set[_Step]] = {}
        self._suspected: Counter[str] = Counter()

    def measure(self, programs: Sequence[str], pipeline: Pipeline, known: set[str]) -> tuple[set[str], list[set[str]]]:
        """All that were tried, and for each program those that it is the first to fire, beside the `known` ones."""
        logs = attempts_of_each(self.opt, programs, pipeline)
        has_next = self._has_next.setdefault(pipeline, set()) if len(pipeline) == 1 else set[_Step]()
        has_next.update(attempt[:2] for log in logs for attempt in _followed(log))
        fired, known, experiments = [set[str]() for _ in programs], set(known), _EXPERIMENTS
        for program, log, own in zip(programs, logs, fired, strict=False):
            for position, attempt in _last_attempts(log):
                if (name := name_of(attempt)) in known:
                    continue
                has_fired = len(pipeline) == 1 and attempt[:2] in has_next
                if not has_fired and experiments and self._is_due(name):
                    has_fired, experiments = self._matters(program, pipeline, position), experiments - 1
                if has_fired:
                    own.add(name)
                    known.add(name)
        return {name_of(attempt) for log in logs for attempt in log if attempt.root}, fired

    def _is_due(self, name: str) -> bool:
        """Ever more seldom, for a pattern that keeps turning out not to have fired."""
        self._suspected[name] += 1
        return self._suspected[name].bit_count() == 1

    def _matters(self, program: str, pipeline: Pipeline, position: int) -> bool:
        with self.opt.exploring():
            before, after = (limited(self.opt, count).run_one(program, pipeline) for count in (position, position + 1))
        # A conversion that is cut short fails, and its error names the first op that is left.
        return (before.text, before.diagnostics) != (after.text, after.diagnostics)


def _followed(log: Sequence[Attempt]) -> Iterator[Attempt]:
    """Those after which another pattern is tried. A driver that comes back to an op at once starts with the first."""
    for _, group in itertools.groupby(log, lambda attempt: attempt.op):
        chain = list(group)
        yield from (one for one, following in itertools.pairwise(chain) if following.label != chain[0].label)


def _last_attempts(log: Sequence[Attempt]) -> Iterator[tuple[int, Attempt]]:
    """Those after which nothing is tried on an op of that text again, as it would be if the op had stayed."""
    last = {attempt.op: position for position, attempt in enumerate(log)}
    attempts = ((position, log[position]) for position in sorted(last.values()))
    return ((position, attempt) for position, attempt in attempts if attempt.root and not attempt.is_in_vain)
