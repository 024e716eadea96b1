"""Tells an output that never ends from one that only takes long.

A correct pass can multiply the work: fusion recomputes one loop inside another. But each of those loops still makes
no more trips than the input ran ops, and two of them together no more than the square. A counted loop ends in
any case, so it stands for an endless one only if its count does.
"""

from ..ir import Op
from .reasons import Reason, Why
from .registry import entry_of, is_pure
from .runs import Run

ENDLESS_TRIPS = 2**30
_FACTOR = 100


def fuel_for(expected: Run) -> int:
    """Enough for nearly any correct output."""
    return _FACTOR * max(expected.steps, 100)


def more_fuel_for(expected: Run, actual: Run, most: int) -> int:
    """For a second try of an output that ran out of it. 0 if the first try has shown enough."""
    first = fuel_for(expected)
    wanted = max(expected.steps**2, first if _runs_away(expected, actual) else 10 * first)
    return min(wanted, most) if min(wanted, most) > first else 0


def doubt_about(function: Op, expected: Run, actual: Run) -> Reason | None:
    """Why an output that ran out of fuel may be right all the same if it may."""
    if _may_be_speculation(function, expected, actual):
        return Reason(Why.SPECULATED_LOOP)
    return None if _runs_away(expected, actual) else Reason(Why.MUCH_SLOWER)


def _runs_away(expected: Run, actual: Run) -> bool:
    """Whether the outermost loop that it is still in has made more trips than the input ran ops."""
    late = actual.path[len(actual.path) // 2 :]
    blocks = set(late)
    header = next((block for block in actual.path if block in blocks), None)
    if header is None or late.count(header) <= expected.steps:
        return False
    return actual.has_endless_count or not (header.parent and entry_of(header.parent.name).counted)


def _may_be_speculation(function: Op, expected: Run, actual: Run) -> bool:
    """A counted loop ends in time, so a pass may hoist it out of one that makes no trip, or swap the two."""
    stuck = actual.stop and actual.stop.op
    loops = [op for op in stuck.ancestors() if entry_of(op.name).loop] if stuck else []
    if not loops or not all(entry_of(op.name).counted for op in loops):
        return False
    reached, late = set(expected.path), set(actual.path[len(actual.path) // 2 :])
    is_idle = all(is_pure(op) for block in late for op in block.ops if not op.regions)
    return is_idle and any(entry_of(op.name).counted and op.regions[0].entry not in reached for op in function.walk())
