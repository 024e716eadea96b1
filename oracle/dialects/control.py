"""Pieces of control flow that several dialects share."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ..execution.divergence import ENDLESS_TRIPS
from ..execution.machine import Machine
from ..execution.registry import OPS, Flow, Simplification, entry_of, is_pure, leave
from ..execution.stops import OpenResult, PoisonOrUndefined, UndefinedByPoison
from ..execution.values import POISON, Datum, Open, Operands
from ..ir import Op, Value


def decided(value: Any) -> int:
    """A value that control flow depends on."""
    if value is POISON:
        raise UndefinedByPoison("branch on poison")
    return value + 0  # which an open value does not allow


def speculated(op: Op, value: Any) -> int:
    """The same, for an op that a pass may run ahead of time if its regions have no effects.

    Only the lowering makes it undefined on poison, so there MLIR's semantics have a gap.
    """
    if value is POISON and is_pure(op):
        raise PoisonOrUndefined("an op without effects branches on poison")
    if isinstance(value, Open) and not OPS[op.name].loop and all(map(_is_harmless, op.walk()[1:])):
        raise OpenResult(value.reason)
    return decided(value)


def _is_harmless(op: Op) -> bool:
    """It is defined on any operands."""
    definition = OPS.get(op.name)
    return bool(definition and (definition.execute is leave or (definition.compute and not definition.takes_poison)))


def note_trips(machine: Machine, lower: int, upper: int, step: int) -> None:
    if upper - lower >= ENDLESS_TRIPS * step > 0:
        machine.run.has_endless_count = True


def iterate(machine: Machine, op: Op, indices: Iterable[int], carried: Operands) -> Operands:
    """Run a counted loop whose body takes the index and the carried values. An alloca ends with its trip."""
    depth, body = len(machine.heap.stack), op.regions[0]
    for index in indices:
        carried = machine.enter(body, (index, *carried))
        if machine.heap.stack:
            machine.heap.unwind(depth, op)
    return carried


def as_plain_if(original: Op) -> Iterator[Simplification]:
    """The plainest op that chooses between two regions, so that one bug looks the same each time."""

    def edit(taken: int, op: Op, argument: Callable[[str, Datum], Value]) -> None:
        op.name, op.props, op.attrs = "scf.if", {}, {}
        op.set_operands([argument("i1", taken)])
        for region in op.regions:
            for block in region.blocks:
                block.ops[-1].name = "scf.yield"

    if len(original.regions) == 2:
        yield from (partial(edit, taken) for taken in (0, -1))


def exits(op: Op) -> list[Op]:
    """The terminators that leave the op's regions."""
    last = [block.ops[-1] for region in op.regions for block in region.blocks if block.ops]
    return [end for end in last if not end.successors and not entry_of(end.name).aborts]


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
