"""Tells an output that never ends from one that only takes long.

A correct pass can multiply the work: fusion recomputes one loop inside another. But each of those loops still makes
no more trips than the input ran ops, and two of them together no more than the square.
"""

from ..ir import Op
from .registry import OPS, Effect
from .runs import Run

_FACTOR = 100
_COUNTED = ("scf.for", "scf.parallel", "affine.for")


def fuel_for(expected: Run) -> int:
    """Enough for nearly any correct output."""
    return _FACTOR * max(expected.steps, 100)


def more_fuel_for(expected: Run, actual: Run, most: int) -> int:
    """For a second try of an output that ran out of it. 0 if the first try has shown enough."""
    first = fuel_for(expected)
    wanted = max(expected.steps**2, first if _runs_away(expected, actual) else 10 * first)
    return min(wanted, most) if min(wanted, most) > first else 0


def doubt_about(function: Op, expected: Run, actual: Run) -> str:
    """Why an output that ran out of fuel may be right all the same, or "" if it is not."""
    if _may_be_speculation(function, expected, actual):
        return "the output runs a long loop that the input skips"
    return "" if _runs_away(expected, actual) else "the output runs much longer than the input"


def _runs_away(expected: Run, actual: Run) -> bool:
    """Whether the outermost loop that it is still in has made more trips than the input ran ops."""
    late = actual.path[len(actual.path) // 2 :]
    blocks = set(late)
    header = next((block for block in actual.path if block in blocks), None)
    return header is not None and late.count(header) > expected.steps


def _may_be_speculation(function: Op, expected: Run, actual: Run) -> bool:
    """A counted loop ends in time, so a pass may hoist it out of one that makes no trip, or swap the two."""
    stuck = actual.stop and actual.stop.op
    loops = [op for op in stuck.ancestors() if op.name in OPS and OPS[op.name].loop] if stuck else []
    if not loops or any(op.name not in _COUNTED for op in loops):
        return False
    reached, late = set(expected.path), set(actual.path[len(actual.path) // 2 :])
    running = [op for block in late for op in block.ops if not op.regions]
    is_idle = all(op.name in OPS and OPS[op.name].effects in Effect.NESTED for op in running)
    return is_idle and any(op.name in _COUNTED and op.regions[0].entry not in reached for op in function.walk())
