"""Finds dynamic sizes and indices for a function's arguments, such that the operands of each op agree.

It goes by experiment, and so knows no op. Each such number enters a run marked with its place among the arguments, and
keeps the mark for as long as ops only hand it on. An op that finds two numbers at odds names them, and the marked one
is changed.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from ..ir.types import memref_type, shaped_type
from .inputs import Fit, choose
from .runs import Arguments, Run
from .stops import Inconclusive, Misfit
from .values import Shaped

Place = tuple[int, int | None]
"""An argument, and one of its dimensions unless it is an index."""
_MOST_REPAIRS = 32
_LARGEST = 4096


class _Marked(int):
    place: Place

    def __new__(cls, number: int, place: Place) -> "_Marked":
        marked = super().__new__(cls, number)
        marked.place = place
        return marked


class _Guess:
    def __init__(self, types: Sequence[str], attempt: int) -> None:
        self.types = types
        self.shapes = {
            position: type.shape
            for position, type in enumerate(memref_type(each) or shaped_type(each) for each in types)
            if type and None in type.shape
        }
        places: list[Place] = [
            (i, axis) for i, shape in self.shapes.items() for axis, n in enumerate(shape) if n is None
        ]
        sizes = (2, 3, 4) if attempt % 4 < 3 else (4, 7, 5, 8, 2)
        self.numbers = {
            place: sizes[(rank * (attempt + 1) + attempt) % len(sizes)] for rank, place in enumerate(places)
        }
        indices = [position for position, type in enumerate(types) if type == "index"]
        self.numbers |= {
            (i, None): (1, 2, 0, 3, 1)[(rank * attempt + attempt // 2) % 5] for rank, i in enumerate(indices)
        }
        self.equals = {place: {place} for place in self.numbers}
        self.forced: set[Place] = set()

    def fit(self, number: Callable[[int, Place], int] = lambda number, _: number) -> Fit:
        given = {place: number(each, place) for place, each in self.numbers.items()}
        return {position: each for (position, axis), each in given.items() if axis is None} | {
            position: tuple(given[position, axis] if size is None else size for axis, size in enumerate(shape))
            for position, shape in self.shapes.items()
        }

    def arguments(self) -> Arguments:
        args = list(next(choose(self.types, (), fit=self.fit())))
        for position, mark in self.fit(_Marked).items():
            if isinstance(mark, int):
                args[position] = mark
            elif isinstance(plain := args[position], Shaped):
                args[position] = plain._replace(sizes=mark)
        return tuple(args)

    def _set(self, place: Place, number: int) -> bool:
        self.forced |= self.equals[place]
        self.numbers |= dict.fromkeys(self.equals[place], int(number))
        return 0 <= number <= _LARGEST

    def repair(self, misfit: Misfit) -> bool:
        one, other = misfit.sizes
        if misfit.is_bound:
            if isinstance(one, _Marked) and one < other and not self.equals[one.place] & _places(misfit.causes):
                return self._set(one.place, other)
            causes = [each for each in misfit.causes if isinstance(each, _Marked) and each > 0]
            return bool(causes) and self._set(max(causes).place, max(causes) - 1)
        if not isinstance(one, _Marked) or (isinstance(other, _Marked) and one.place in self.forced):
            one, other = other, one
        if not isinstance(one, _Marked):
            return False
        if isinstance(other, _Marked):
            joined = self.equals[one.place] | self.equals[other.place]
            self.equals |= dict.fromkeys(joined, joined)
            self.numbers |= dict.fromkeys(joined, int(other))
            return True
        return self._set(one.place, other)


def _places(numbers: Sequence[int]) -> set[Place]:
    return {each.place for each in numbers if isinstance(each, _Marked)}


def fits(
    types: Sequence[str], run: Callable[[Arguments], Run], attempts: int, may_go_on: Callable[[], bool]
) -> Iterator[Fit]:
    """Different ones, on which the function has no misfit."""
    found: list[Fit] = []
    for attempt in range(attempts):
        guess = _Guess(types, attempt)
        with contextlib.suppress(Inconclusive):  # the arguments have grown too large
            for _ in range(_MOST_REPAIRS if guess.numbers else 0):
                if not may_go_on():
                    return
                stop = run(guess.arguments()).stop
                if not isinstance(stop, Misfit) and guess.fit() not in found:
                    found.append(guess.fit())
                    yield found[-1]
                if not (isinstance(stop, Misfit) and guess.repair(stop)):
                    break
