"""The tensors that the iterations of a parallel loop share.

Each iteration sees them as they were before the loop, and says what to insert. Where another iteration inserts,
it may see either value, since all share one buffer in the end.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect, Simplification, effects_of
from ..execution.stops import Inconclusive, Undefined
from ..execution.values import Open, Operands, Shaped
from ..ir import Op, Value
from ..ir.core import erase_all
from ..ir.edits import remove_operand
from .lanes import whole
from .parallelism import in_parallel, points_in
from .slices import LISTS, ranked, updated

_SEEN_BY_ANOTHER = Reason(Why.OPEN, "an element that another iteration inserts")
_INSERTED_TWICE = Reason(Why.GAP_IN_THE_DOCS, "one value that two iterations insert at one place")
"""Any order gives the same tensor, but on buffers it is a race."""
Inserted = dict[int, tuple[int, Any]]
"""By position: the iteration that has inserted an element there, and that element."""


def with_shared_outputs(machine: Machine, op: Op, ranges: Sequence[Iterable[int]], initial: Operands) -> Operands:
    shared = op.regions[0].entry.args[len(ranges) :]
    before = [whole(machine, value, datum) for value, datum in zip(shared, initial, strict=True) if ranked(value)]
    space = list(itertools.islice(points_in(machine, ranges), machine.fuel + 1))
    inserted = _run(machine, op, shared, ((*point, *before) for point in space))
    if len(space) > 1 and any(found and _looks_around(value) for value, found in zip(shared, inserted, strict=True)):
        if any(effects_of(each) & ~(Effect.READ | Effect.NESTED) for each in op.walk() if not _is_insert(each)):
            raise Inconclusive(_SEEN_BY_ANOTHER)
        views = (
            (*point, *(_as_seen(machine, *pair, trip) for pair in zip(before, inserted, strict=True)))
            for trip, point in enumerate(space)
        )
        inserted = _run(machine, op, shared, views)
        # It has read what another writes. That is a race on buffers, even if nothing looks at the result.
        if any(isinstance(element, Open) for found in inserted for _, element in found.values()):
            machine.run.unusable = _SEEN_BY_ANOTHER
    return [
        updated(tensor, found, [element for _, element in found.values()])
        for tensor, found in zip(before, inserted, strict=True)
    ]


def _run(machine: Machine, op: Op, shared: Sequence[Value], arguments: Iterable[Operands]) -> list[Inserted]:
    inserted: dict[Value, Inserted] = {value: {} for value in shared}
    for trip, _ in enumerate(in_parallel(machine, op, arguments)):
        for insert in op.regions[0].entry.ops[-1].regions[0].entry.ops:
            positions, elements = machine.evaluate(insert, [machine.values[value] for value in insert.operands])
            if (found := inserted.get(insert.operands[1])) is None:
                raise Inconclusive("a parallel insert into a tensor that is not shared")
            if not found.keys().isdisjoint(positions):
                both = ((found[at][1], new) for at, new in zip(positions, elements, strict=True) if at in found)
                if any(repr(old) != repr(new) for old, new in both):
                    raise Undefined("two parallel inserts to one element")
                machine.run.unusable = _INSERTED_TWICE
            found.update((position, (trip, element)) for position, element in zip(positions, elements, strict=True))
    return list(inserted.values())


def fewer_outputs(loop: Op) -> Iterator[Simplification]:
    """One is no longer shared."""

    def unshare(slot: int, copy: Op, _: object) -> None:
        position, body = len(copy.operands) - len(copy.results) + slot, copy.regions[0].entry
        shared = body.args.pop(slot - len(copy.results))
        erase_all([op for op, place in shared.uses() if _is_insert(op) and place == 1])
        for value in (shared, copy.results.pop(slot)):
            value.replace_with(copy.operands[position])
        remove_operand(copy, position)

    return (partial(unshare, slot) for slot in range(len(loop.results)))


def _is_insert(op: Op) -> bool:
    return bool(op.parent and op.parent.name == "scf.forall.in_parallel")


def _looks_around(shared: Value) -> bool:
    """Whether an iteration may read more of it than the slices that it inserts, as a tiled op never does."""
    inserts = [op for op, position in shared.uses() if _is_insert(op) and position == 1]
    own = [(op.operands[2:], *map(op.get, LISTS)) for op in inserts]
    readers = [op for op, position in shared.uses() if not (_is_insert(op) and position == 1)]
    return any(op.name != "tensor.dim" and (op.operands[1:], *map(op.get, LISTS)) not in own for op in readers)


def _as_seen(machine: Machine, tensor: Shaped, inserted: Inserted, trip: int) -> Shaped:
    machine.burn(len(inserted) // 16)
    foreign = [position for position, (owner, _) in inserted.items() if owner != trip]
    return updated(tensor, foreign, [machine.open(_SEEN_BY_ANOTHER)] * len(foreign))
