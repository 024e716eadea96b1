"""What parallel loops share. Iterations run in order, and what another order could change is undefined or open."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from ..execution.heap import Accesses
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.stops import Inconclusive, Undefined
from ..execution.values import Operands
from ..ir import Op

OPEN_ORDER = Reason(Why.OPEN, "order of a reduction")


def in_parallel(machine: Machine, op: Op, ranges: Sequence[Iterable[int]]) -> Iterator[Operands]:
    """Run the op's body at each point, and give what it yields there."""
    heap, earlier = machine.heap, Accesses()
    axes = [list(itertools.islice(each, machine.fuel + 1)) for each in ranges]
    machine.burn(sum(map(len, axes)))
    for point in itertools.product(*axes):
        depth, mine = len(heap.stack), Accesses()
        heap.watchers.append(mine)
        parts = machine.enter(op.regions[0], point)
        heap.watchers.pop()
        heap.unwind(depth, op)
        if mine.races_with(earlier):
            raise Undefined("data race")
        if any(
            cell in earlier.updates and (not how or earlier.updates[cell] != how) for cell, how in mine.updates.items()
        ):
            raise Inconclusive(Reason(Why.OPEN, "order of atomic updates"))
        earlier.include(mine)
        yield parts
