"""Compares two placements of copies and frees."""

import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

from ..ir import Op, equal

_CLONE, _FREE = "bufferization.clone", "memref.dealloc"


def normalize(root: Op) -> None:
    """Give each run of adjacent clones and deallocs one order. Upstream's own varies from run to run."""
    fixed = {op: index for index, op in enumerate(op for op in root.walk() if op.name not in (_CLONE, _FREE))}

    def by_use(op: Op) -> tuple[int, ...]:
        uses = [(fixed[user], index) for user, index in op.result.uses() if user in fixed] if op.results else []
        return (op.name == _FREE, *min(uses, default=(-1, -1)))

    def by_buffer(op: Op) -> int:
        return numbers[op.operands[0]] if op.name == _FREE else -1

    _sort_runs(root, by_use)
    numbers = {value: index for index, value in enumerate(root.values())}
    _sort_runs(root, by_buffer)


def _sort_runs(root: Op, key: Callable[[Op], Any]) -> None:
    for block in root.blocks():
        runs = itertools.groupby(block.ops, lambda op: op.name in (_CLONE, _FREE))
        block.ops = [op for movable, run in runs for op in (sorted(run, key=key) if movable else run)]


def difference(ours: Op, theirs: Op) -> str | None:
    """How upstream's deallocation differs from the model's. Both are put in normal order first."""
    normalize(ours)
    normalize(theirs)
    if equal(ours, theirs):
        return None
    mine, other = (Counter(op.name for op in root.walk()) for root in (ours, theirs))
    if mine[_CLONE] != other[_CLONE]:
        return "an extra copy" if other[_CLONE] > mine[_CLONE] else "a missing copy"
    if len(ours.blocks()) != len(theirs.blocks()):
        return "a copy or a free before a fork, not on one of its edges"
    if mine[_FREE] != other[_FREE]:
        return "an extra free" if other[_FREE] > mine[_FREE] else "a missing free"
    early, late = _free_positions(ours), _free_positions(theirs)
    return "another placement" if early == late else "a later free" if sum(late) > sum(early) else "an earlier free"


def _free_positions(root: Op) -> list[int]:
    """For each dealloc, how many other ops precede it."""
    ops = [op for op in root.walk() if op.name != _CLONE]
    return [index - count for count, index in enumerate(i for i, op in enumerate(ops) if op.name == _FREE)]
