"""Holds one run of a pass's output against the same run of its input."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..ir import Op
from .heap import HeapFault
from .reasons import Reason, Why
from .registry import OPS, Effect
from .runs import Line, Run, Seen
from .stops import Inconclusive, OutOfFuel, Undefined
from .values import POISON, Aggregate, Arbitrary, Inexact, Open, Pointee, Shaped

Aspect = Literal["results", "buffers", "calls", "ub", "diverges", "aborts", "leak", "heap", "aliasing", "sharing"]

ROUGHLY = Reason(Why.OPEN, "only the sign of a math function was compared")
"""The one doubt with which two runs count as compared: MLIR promises no more."""
_EXACT = frozenset({int, type(POISON)})


@dataclass(frozen=True)
class Promises:
    """What a pipeline promises besides refinement, and what it is allowed."""

    frees_everything: bool = False
    owns_results: bool = False
    """A returned memref aliases no argument."""
    may_leak: bool = False
    """It makes buffers of its own, and leaves them to a later deallocation pass."""
    knows_callers: bool = False
    """It may treat a private function that nothing calls as dead."""
    drops_results: bool = False
    """It may stop returning a memref that is one of the arguments."""
    liberties: tuple[Callable[[Run], Reason | None], ...] = ()
    """Each says of a run of the input why the pipeline may change its outcome, if it may."""


def difference(expected: Run, actual: Run, promises: Promises, doubts: list[Reason]) -> Aspect | None:
    """How `actual` is wrong, leaks aside. `doubts` gains a reason for each thing that cannot be told."""
    if isinstance(actual.stop, OutOfFuel):
        return "diverges"
    if isinstance(actual.stop, Inconclusive):
        doubts.append(actual.stop.reason)
        return None
    if isinstance(actual.stop, Undefined):
        if expected.stop and not _acts(actual.stop.op):
            doubts.append(Reason(Why.MOVED_ABOVE_ASSERTION))
            return None
        return "heap" if isinstance(actual.stop, HeapFault) else "ub"
    if (expected.stop is None) != (actual.stop is None):
        return "aborts"
    if not _same(expected.results, actual.results, doubts):
        return "results"
    if expected.calls or actual.calls:
        seen = zip(expected.seen, actual.seen, strict=False)
        if not refines(expected.calls, actual.calls, doubts) or any(changed(*pair, doubts) for pair in seen):
            return "calls"
    if expected.buffers and changed(expected.buffers, actual.buffers, doubts):
        return "buffers"
    if promises.owns_results and actual.returns_argument:
        return "aliasing"
    if expected.homes != actual.homes:
        if newly_shared(expected, actual) is not None:
            return "sharing"
        if not promises.frees_everything and any(
            actual.homes.get(i, home) != home for i, home in expected.homes.items()
        ):
            doubts.append(Reason(Why.RESULT_COPIED))
    if actual.maybe_undefined:
        doubts.append(actual.maybe_undefined)
    return None


def _acts(op: Op | None) -> bool:
    """Whether it has an effect that keeps it behind an assertion."""
    return bool(op and op.name in OPS and OPS[op.name].effects & ~(Effect.READ | Effect.NESTED))


def newly_shared(expected: Run, actual: Run) -> int | None:
    """A result that is now in the buffer of an argument, a global or another result, and was not."""
    results = {f"result{position}": position for position in actual.homes}
    for position, home in actual.homes.items():
        former = expected.homes.get(results[home]) if home in results else home
        if former and expected.homes.get(position, former) != former:
            return position
    return None


def changed(
    expected: Mapping[str, Shaped], actual: Mapping[str, Shaped], doubts: list[Reason] | None = None
) -> list[str]:
    """The names of the buffers that hold something wrong."""
    return [
        name
        for name, contents in expected.items()
        if contents.sizes != actual[name].sizes or not _same(contents.elements, actual[name].elements, doubts)
    ]


def _same(expected: Sequence[Seen], actual: Sequence[Seen], doubts: list[Reason] | None) -> bool:
    """`refines`, with a short cut for equal integers. Equal floats may still be zeros of two signs."""
    plain = _EXACT.issuperset(map(type, (*expected, *actual)))
    return (plain and expected == actual) or refines(expected, actual, doubts)


def refines(expected: Any, actual: Any, doubts: list[Reason] | None = None) -> bool:
    """An open value may be anything. It is a doubt, unless the other side has it from the very same computation."""
    if expected is POISON or isinstance(expected, Arbitrary):
        return True
    if isinstance(expected, Inexact) and (isinstance(actual, Inexact) or not isinstance(actual, Open)):
        return _is_near(expected, actual, doubts)
    if isinstance(expected, Line) or isinstance(actual, Line):
        return type(expected) is type(actual) and _reads_alike(expected.args, actual.args, doubts)
    if isinstance(actual, Inexact) and isinstance(expected, float) and not actual.admits(expected):
        return False
    if isinstance(expected, Open) or isinstance(actual, Open):
        if doubts is not None and not (isinstance(expected, Open) and isinstance(actual, Open) and expected == actual):
            doubts.append((expected if isinstance(expected, Open) else actual).reason)
        return True
    if actual is POISON and isinstance(expected, Shaped):
        return all(refines(element, POISON, doubts) for element in expected.elements)
    if actual is POISON and isinstance(expected, Aggregate):
        return all(refines(member, POISON, doubts) for member in expected)
    if isinstance(expected, Pointee) and isinstance(actual, Pointee):
        return all(refines(a, b, doubts) for a, b in zip(expected.elements, actual.elements, strict=False))
    if isinstance(expected, float):
        if actual is POISON:
            return False
        if math.isnan(expected):
            return math.isnan(actual)
        return expected == actual and math.copysign(1, expected) == math.copysign(1, actual)
    if not (_is_compound(expected) and _is_compound(actual)):
        return expected == actual
    return len(expected) == len(actual) and all(refines(a, b, doubts) for a, b in zip(expected, actual, strict=True))


def _is_compound(value: object) -> bool:
    return isinstance(value, list | tuple)


def _is_near(expected: Inexact, actual: Any, doubts: list[Reason] | None) -> bool:
    if isinstance(actual, Inexact) and expected == actual:
        return True
    if doubts is not None:
        doubts.append(ROUGHLY)
    if isinstance(actual, Inexact):
        return not actual.has_sign or expected.admits(actual.value)
    return actual is not POISON and expected.admits(actual)


def _reads_alike(expected: Sequence[Seen], actual: Sequence[Seen], doubts: list[Reason] | None) -> bool:
    """Two printed lines. We do not know how a float looks, so it has to be one in both."""
    if all(isinstance(token, int | str) for token in (*expected, *actual)):
        return "".join(map(str, expected)) == "".join(map(str, actual))
    return len(expected) == len(actual) and all(
        a == b
        if isinstance(a, str) or isinstance(b, str)
        else {type(a), type(b)} != {int, float} and refines(a, b, doubts)
        for a, b in zip(expected, actual, strict=True)
    )
