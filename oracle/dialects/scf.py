from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..execution.heap import Accesses
from ..execution.literals import width_of
from ..execution.registry import OPS, Effect, Flow, executes
from ..execution.values import Datum, Limit, Open, Undefined, unsigned, wrap
from ..ir import Op, Region, attributes
from .control import carried, decided, iterate, leave, speculated, yielded

if TYPE_CHECKING:
    from ..execution.interpreter import Machine

executes("scf.yield", terminator=True)(leave)
executes("scf.condition", terminator=True)(leave)
executes("scf.reduce", effects=Effect.NESTED, terminator=True)(leave)
executes("scf.reduce.return", terminator=True)(leave)


@executes("scf.if", effects=Effect.NESTED, flows=yielded)
def if_(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    region = op.regions[0 if speculated(op, operands[0]) else 1]
    return machine.enter(region) if region.blocks else ()


@executes("scf.execute_region", effects=Effect.NESTED, flows=yielded)
def execute_region(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    return machine.enter(op.regions[0])


@executes("scf.index_switch", effects=Effect.NESTED, flows=yielded)
def index_switch(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    selector, cases = decided(operands[0]), attributes.array(op["cases"])
    return machine.enter(op.regions[cases.index(selector) + 1 if selector in cases else 0])


def _steps(machine: Machine, bounds: Sequence[int], width: int, *, signed: bool = True) -> Iterator[int]:
    index, upper, step = bounds
    if not signed:
        index, upper, step = unsigned(index, width), unsigned(upper, width), unsigned(step, width)
    if step <= 0:
        if index < upper:
            raise Undefined("loop step is not positive")
        machine.run.maybe_undefined = "an empty loop has a step that is not positive"  # no lowering looks at it
    while index < upper:
        yield index if signed else wrap(index, width)
        index += step
    # The docs count such a loop's trips exactly, but its lowering wraps around and goes on.
    if index >= 1 << (width - signed):
        raise Limit("induction variable overflows")


@executes("scf.for", effects=Effect.NESTED, loop=True, flows=carried)
def for_(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    bounds, initial = [speculated(op, value) for value in operands[:3]], operands[3:]
    width, signed = width_of(op.operands[0].type), op.get("unsignedCmp") is None
    return iterate(machine, op, _steps(machine, bounds, width, signed=signed), initial)


def _while_flows(op: Op) -> list[Flow]:
    before, after = (region.entry for region in op.regions)
    inward = [Flow([(op, i), (after.ops[-1], i)], [arg]) for i, arg in enumerate(before.args)]
    onward = [Flow([(before.ops[-1], i + 1)], [arg, op.results[i]]) for i, arg in enumerate(after.args)]
    return inward + onward


@executes("scf.while", effects=Effect.NESTED, loop=True, flows=_while_flows)
def while_(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    while True:
        again, *passed = machine.enter(op.regions[0], operands)
        if not decided(again):
            return passed
        operands = machine.enter(op.regions[1], passed)


_ASSOCIATIVE = {
    *(f"arith.{name}" for name in ("addi", "muli", "andi", "ori", "xori")),
    *(f"arith.{name}" for name in ("minsi", "maxsi", "minui", "maxui", "minimumf", "maximumf")),
    *(f"index.{name}" for name in ("add", "mul", "and", "or", "xor", "mins", "maxs", "minu", "maxu")),
}


def _is_order_free(reduction: Region) -> bool:
    block = reduction.entry
    combine = block.ops[0]
    return (
        len(block.ops) == 2
        and combine.name in _ASSOCIATIVE
        and OPS[combine.name].commutative
        and not attributes.flags(combine.get("overflowFlags") or combine.get("fastmath"))
        and set(combine.operands) == set(block.args)
        and block.ops[1].operands == combine.results
    )


@executes("scf.parallel", effects=Effect.NESTED, loop=True)
def parallel(machine: Machine, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
    """Iterations run in order. Whatever another order could change is undefined or left open."""
    body, heap = op.regions[0], machine.heap
    rank, reductions = len(body.entry.args), body.entry.ops[-1].regions
    totals = list(operands[3 * rank :])
    limit = machine.fuel + 1
    bounds = [decided(value) for value in operands[: 3 * rank]]
    axes = [list(itertools.islice(_steps(machine, bounds[axis::rank], 64), limit)) for axis in range(rank)]
    machine.burn(sum(map(len, axes)))
    earlier = Accesses(set(), set())
    for trip, point in enumerate(itertools.product(*axes)):
        depth, mine = len(heap.stack), Accesses(set(), set())
        heap.watchers.append(mine)
        parts = machine.enter(body, point)
        heap.watchers.pop()
        heap.unwind(depth, op)
        if mine.writes & earlier.reads or mine.writes & earlier.writes or mine.reads & earlier.writes:
            raise Undefined("data race")
        earlier.reads.update(mine.reads)
        earlier.writes.update(mine.writes)
        for i, reduction in enumerate(reductions):
            forward = machine.enter(reduction, (totals[i], parts[i]))[0]
            if not (_is_order_free(reduction) or isinstance(forward, Open)) and (
                trip or repr(forward) != repr(machine.enter(reduction, (parts[i], totals[i]))[0])
            ):
                forward = machine.open("order of a reduction", forward, totals[i], parts[i])
            totals[i] = forward
    return totals
