"""Holds one function against its rewritten form on as many inputs as there are, or as there is time for."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..ir import Op
from ..ir.symbols import argument_types
from . import enumeration, inputs
from .machine import VSCALES
from .reasons import Reason, Why
from .reference import proves_nothing
from .refinement import Judge, Mismatch
from .runs import Arguments, Line
from .stops import Inconclusive

_FEWEST = 24
"""Inputs that each stage tries however late it is."""
_POISONED = 1000
"""Calls that poison is put into."""
_NOTHING_OWED = (Why.UNDEFINED_INPUT, Why.WRITE_TO_A_CLONE)


@dataclass
class Counts:
    """Of inputs."""

    agreed: int = 0
    undefined: int = 0
    """In the source, so that the result may do anything."""
    doubts: Counter[Reason] = field(default_factory=Counter[Reason])

    @property
    def tried(self) -> int:
        return self.agreed + self.undefined + self.doubts.total()


def is_small(function: Op) -> bool:
    return enumeration.bits_in(argument_types(function)) <= enumeration.MOST_BITS


class Sweep:
    """It stops at the first input that shows a difference."""

    def __init__(self, judge: Judge, name: str) -> None:
        self.judge, self.name = judge, name
        self.function = judge.reference.entries[name]
        self.plain, self.poisoned = Counts(), Counts()
        self.mismatch: Mismatch | None = None
        self.needs_poison = False
        """No input without poison has shown a difference."""
        self.is_closed = not judge.interpreter.program.shared
        """Nothing but its arguments decides what it does."""
        self.ran_out = False
        """Of time, before the inputs without poison ended."""

    @property
    def exhaustive(self) -> bool:
        """Every input was tried, and each gave an answer."""
        is_whole = not (self.ran_out or self.plain.doubts) and (not self.mismatch or self.needs_poison)
        return is_small(self.function) and self.is_closed and is_whole and not self.judge.is_scaled

    def run(self, first: Sequence[Arguments], used: Callable[[], float]) -> None:
        """`used` gives the share of its time that has passed."""
        try:
            self._try((args for args in first if not enumeration.has_poison(args)), Counts(), lambda: False)
            self.ran_out = self._try(self._plain(), self.plain, lambda: used() > 0.9)
            if not self.mismatch:
                calls = itertools.chain(filter(enumeration.has_poison, first), self._poisoned())
                self._try(calls, self.poisoned, lambda: used() > 1)
                self.needs_poison = self.mismatch is not None
        except Inconclusive as doubt:  # there are no arguments of its types
            self.plain.doubts[doubt.reason] += 1

    def _chosen(self) -> Iterator[Arguments]:
        constants = inputs.constants_in([*self.judge.reference.module.op.walk(), *self.judge.output.op.walk()])
        return inputs.choose(argument_types(self.function), constants, many=True)

    def _plain(self) -> Iterator[Arguments]:
        if is_small(self.function):
            yield from enumeration.every_input(argument_types(self.function))
            return
        reference, chosen = self.judge.reference, self._chosen()
        if "?" in self.function["function_type"]:
            yield from (args for args, _ in reference.fitted(self.name, reference.effort.fuel))
        while some := list(itertools.islice(chosen, 16)):
            yield from some
            yield from inputs.with_aliases(self.function, some[::4])

    def _poisoned(self) -> Iterator[Arguments]:
        seen: set[str] = set()
        for args in itertools.islice(self._chosen(), _POISONED):
            for poisoned in enumeration.with_poison(args):
                if (key := repr(poisoned)) not in seen:
                    seen.add(key)
                    yield poisoned

    def _try(self, calls: Iterable[Arguments], counts: Counts, is_late: Callable[[], bool]) -> bool:
        """Whether time ran out."""
        judge, name, reference = self.judge, self.name, self.judge.reference
        for number, args in enumerate(calls if not self.mismatch else ()):
            if number >= _FEWEST and is_late():
                return True
            expected = reference.call(name, args, reference.effort.fuel, go_on=True, vscale=VSCALES[number % 3])
            calls_out = any(not isinstance(call, Line) for call in expected.calls)
            self.is_closed &= not (calls_out or expected.has_state or expected.vscale)
            if expected.unusable == Reason(Why.OVERSIZED_SHIFT):  # that is only poison, and a guard may discard it
                expected.unusable = None
            doubts: list[Reason] = []
            if reason := proves_nothing(expected):
                if reason.why in _NOTHING_OWED or (counts is self.poisoned and expected.maybe_undefined):
                    counts.undefined += 1
                    continue
                doubts.append(reason)
            elif mismatch := judge.compare(name, args, expected, doubts)[0]:
                self.mismatch = mismatch
                break
            if doubts:
                counts.doubts[doubts[0]] += 1
            else:
                counts.agreed += 1
        return False
