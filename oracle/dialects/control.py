"""Pieces of control flow that several dialects share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from ..ir import Op
from ..registry import Flow
from ..runtime import POISON, Datum, Undefined

if TYPE_CHECKING:
    from ..interpreter import Machine


def leave(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    """The meaning of a terminator that hands its operands to the parent op."""
    return operands


def decided(value: Datum) -> int:
    """A value that control flow depends on."""
    if value is POISON:
        raise Undefined("branch on poison")
    return value


def iterate(machine: Machine, op: Op, indices: Iterable[int], carried: Sequence[Datum]) -> Sequence[Datum]:
    """Run a counted loop whose body takes the index and the carried values."""
    depth, body = len(machine.heap.stack), op.regions[0]
    for index in indices:
        carried = machine.enter(body, (index, *carried))
    machine.heap.unwind(depth, op)
    return carried


def exits(op: Op) -> list[Op]:
    """The terminators that leave the op's regions."""
    last = [block.ops[-1] for region in op.regions for block in region.blocks if block.ops]
    return [end for end in last if not end.successors and end.name != "ub.unreachable"]


def yielded(op: Op) -> list[Flow]:
    """The flows of an op that runs one of its regions and gives what that yields."""
    ends = exits(op)
    return [Flow([(end, i) for end in ends], [result]) for i, result in enumerate(op.results)]


def carried(op: Op) -> list[Flow]:
    """The flows of a counted loop. Its last operands are the initial values."""
    body, first = op.regions[0].entry, len(op.operands) - len(op.results)
    return [
        Flow([(op, first + i), (body.ops[-1], i)], [body.args[i + 1], result]) for i, result in enumerate(op.results)
    ]


def consecutive(first: int) -> Callable[[Op], list[range]]:
    """For a branch whose operands from `first` on go to its successors, in order."""

    def forwarded(op: Op) -> list[range]:
        ranges: list[range] = []
        start = first
        for successor in op.successors:
            ranges.append(range(start, start + len(successor.args)))
            start += len(successor.args)
        return ranges

    return forwarded
