"""Holds a function against its form in another calling convention.

A tensor may become a memref. A memref result may become a trailing argument that the caller allocates, or go
altogether if it is one of the arguments.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..ir import Op
from ..ir.syntax import scan_function_type, scan_list
from ..ir.types import memref_type, shaped_type
from .differences import refines
from .runs import Arguments, Run
from .values import POISON, Shaped

_MOST_READINGS = 256


class Convention(NamedTuple):
    """How the output takes the input's arguments, which always come first, and gives its results."""

    out: Sequence[int]
    """The results that have become arguments, in order."""
    readings: Sequence[Sequence[int | str]]
    """The ways to find all results: each is the position of one that is returned, or the name of an argument.
    Types cannot tell which of two equal results was dropped."""

    def arguments(self, args: Arguments, expected: Run) -> Arguments | None:
        """None if the input gave no sizes to allocate."""
        results = [expected.results[position] for position in self.out if not expected.stop]
        blanks = [
            each._replace(elements=(POISON,) * len(each.elements)) for each in results if isinstance(each, Shaped)
        ]
        return (*args, *blanks) if len(blanks) == len(self.out) else None

    def restore(self, expected: Run, actual: Run) -> None:
        """Give the output's run the results that it would have in the input's convention."""
        if actual.stop or expected.stop:
            return
        returned = actual.results
        options = [
            [returned[each] if isinstance(each, int) else actual.buffers[each] for each in reading]
            for reading in self.readings
        ]
        actual.results = next((each for each in options if refines(expected.results, each)), options[0])
        actual.homes = expected.homes


def becomes(old: str, new: str) -> bool:
    """It is the same type, or a memref for the same elements."""
    before, after = shaped_type(old) or memref_type(old), memref_type(new)
    if old.startswith("tensor<*") and new.startswith("memref<*"):
        return old.removeprefix("tensor") == new.removeprefix("memref")
    if old == new or not (before and after) or getattr(before, "name", "") == "vector":
        return old == new
    sizes = zip(before.shape, after.shape, strict=False)
    fits = len(before.shape) == len(after.shape) and all(a == b or None in (a, b) for a, b in sizes)
    return fits and before.element == after.element


def _all_become(old: Sequence[str], new: Sequence[str]) -> bool:
    return len(old) == len(new) and all(map(becomes, old, new))


def _take(old: Sequence[str], new: Sequence[str]) -> bool:
    """For arguments. One that was a memref keeps its layout, since a call may pass one buffer twice."""
    return _all_become(old, new) and all(a == b or not memref_type(a) for a, b in zip(old, new, strict=True))


def is_bufferized(old: str, new: str) -> bool:
    """Of two function types."""
    before, after = scan_function_type(old), scan_function_type(new)
    return _take(before[0], after[0]) and _all_become(before[1], after[1])


@lru_cache(maxsize=1024)
def convention_of(old: str, new: str, may_drop: bool) -> Convention | None:
    """Of two function types. None if they have no relation that we know."""
    if not (old.startswith("(") and new.startswith("(")):
        return None
    (inputs, results, _), (given, returned, _) = scan_function_type(old), scan_function_type(new)
    given, added = given[: len(inputs)], given[len(inputs) :]
    if not _take(inputs, given) or not all(map(memref_type, added)):
        return None
    if not may_drop and len(results) != len(returned) + len(added):
        return None

    def readings(position: int, taken: int, filled: int) -> Iterator[tuple[int | str, ...]]:
        if position == len(results):
            yield from [()] * ((taken, filled) == (len(returned), len(added)))
            return
        type = results[position]
        if returned[taken:] and becomes(type, returned[taken]):
            yield from ((taken, *rest) for rest in readings(position + 1, taken + 1, filled))
        if added[filled:] and becomes(type, added[filled]):
            yield from ((f"arg{len(given) + filled}", *rest) for rest in readings(position + 1, taken, filled + 1))
        if len(results) - position > len(returned) - taken + len(added) - filled:
            for name in (f"arg{i}" for i, each in enumerate(given) if memref_type(each) and becomes(type, each)):
                yield from ((name, *rest) for rest in readings(position + 1, taken, filled))

    found = list(itertools.islice(readings(0, 0, 0), _MOST_READINGS + 1))
    outs = {tuple(reading.index(f"arg{len(given) + i}") for i in range(len(added))) for reading in found}
    return Convention(min(outs), found) if len(outs) == 1 and len(found) <= _MOST_READINGS else None


def read_only(function: Op, args: Arguments) -> dict[str, Shaped]:
    """The tensor arguments whose buffers must stay as they are, by name."""
    marks = function.get("arg_attrs") or ""
    return {
        f"arg{position}": arg
        for position, (arg, mark) in enumerate(zip(args, scan_list(marks, 0)[0] if marks else (), strict=False))
        if "bufferization.writable = false" in mark and isinstance(arg, Shaped)
    }
