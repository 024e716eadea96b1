from collections.abc import Iterator, Sequence
from functools import partial

from ..execution.literals import width_of
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Bounds, Effect, Flow, Role, Simplification, entry_of, executes, leave
from ..execution.stops import Limit, Undefined
from ..execution.values import Open, Operands, unsigned, wrap
from ..ir import Block, Op, Region, attributes
from ..ir.core import erase_all
from .control import as_plain_if, carried, decided, iterate, note_trips, speculated, yielded
from .parallelism import OPEN_ORDER, in_parallel, points_in
from .shared_outputs import fewer_outputs, with_shared_outputs

executes("scf.yield", terminator=True)(leave)
executes("scf.condition", terminator=True)(leave)
executes("scf.reduce", effects=Effect.NESTED, terminator=True, role=Role.SCAFFOLD)(leave)
executes("scf.reduce.return", terminator=True)(leave)
executes("scf.forall.in_parallel", terminator=True, role=Role.SCAFFOLD)(leave)


@executes("scf.if", effects=Effect.NESTED, flows=yielded, role=Role.PLAINEST_WRAPPER)
def if_(machine: Machine, op: Op, operands: Operands) -> Operands:
    region = op.regions[0 if speculated(op, operands[0]) else 1]
    return machine.enter(region) if region.blocks else ()


def wrapped(op: Op) -> Op:
    """A copy of the op in a region of its own."""
    body = Block()
    body.append(Op("scf.yield", body.append(op.clone()).results))
    return Op("scf.execute_region", (), [result.type for result in op.results], regions=[Region(body)])


@executes("scf.execute_region", effects=Effect.NESTED, flows=yielded, role=Role.WRAPPER)
def execute_region(machine: Machine, op: Op, operands: Operands) -> Operands:
    return machine.enter(op.regions[0])


def _simpler_switches(original: Op) -> Iterator[Simplification]:
    def drop_case(index: int, op: Op, _: object) -> None:
        cases = list(attributes.array(op["cases"]))
        erase_all([inner for block in op.regions[index].blocks for inner in block.ops])
        del cases[index - 1]
        op.regions = [region for i, region in enumerate(op.regions) if i != index]
        op.props = {"cases": attributes.array_text(cases, "i64")}

    yield from (partial(drop_case, index) for index in range(1, len(original.regions)))
    yield from as_plain_if(original)


@executes("scf.index_switch", effects=Effect.NESTED, flows=yielded, role=Role.WRAPPER, simpler=_simpler_switches)
def index_switch(machine: Machine, op: Op, operands: Operands) -> Operands:
    selector, cases = decided(operands[0]), attributes.array(op["cases"])
    return machine.enter(op.regions[cases.index(selector) + 1 if selector in cases else 0])


def _steps(machine: Machine, bounds: Sequence[int], width: int, *, signed: bool = True) -> Iterator[int]:
    index, upper, step = bounds
    if not signed:
        index, upper, step = unsigned(index, width), unsigned(upper, width), unsigned(step, width)
    if step <= 0:
        if index < upper:
            raise Undefined("loop step is not positive")
        # No lowering looks at it.
        machine.run.maybe_undefined = Reason(Why.GAP_IN_THE_DOCS, "an empty loop has a step that is not positive")
    note_trips(machine, index, upper, step)
    while index < upper:
        yield index if signed else wrap(index, width)
        index += step
    # The docs count such a loop's trips exactly, but its lowering wraps around and goes on.
    if index >= 1 << (width - signed):
        raise Limit("induction variable overflows")


def _bounds(op: Op, rank: int = 1) -> Bounds:
    return Bounds(*(op.operands[start : start + rank] for start in (0, rank, 2 * rank)))


@executes("scf.for", effects=Effect.NESTED, loop=True, counted=True, bounds=_bounds, flows=carried)
def for_(machine: Machine, op: Op, operands: Operands) -> Operands:
    bounds, initial = [speculated(op, value) for value in operands[:3]], operands[3:]
    width, signed = width_of(op.operands[0].type), op.get("unsignedCmp") is None
    return iterate(machine, op, _steps(machine, bounds, width, signed=signed), initial)


def _while_flows(op: Op) -> list[Flow]:
    before, after = (region.entry for region in op.regions)
    inward = [Flow([(op, i), (after.ops[-1], i)], [arg]) for i, arg in enumerate(before.args)]
    onward = [Flow([(before.ops[-1], i + 1)], [arg, op.results[i]]) for i, arg in enumerate(after.args)]
    return inward + onward


@executes("scf.while", effects=Effect.NESTED, loop=True, flows=_while_flows, role=Role.WRAPPER)
def while_(machine: Machine, op: Op, operands: Operands) -> Operands:
    while True:
        again, *passed = machine.enter(op.regions[0], operands)
        if not decided(again):
            return passed
        operands = machine.enter(op.regions[1], passed)


def _is_order_free(reduction: Region) -> bool:
    block = reduction.entry
    combine = block.ops[0]
    return (
        len(block.ops) == 2
        and entry_of(combine.name).associative
        and entry_of(combine.name).commutative
        and not attributes.flags(combine.get("overflowFlags") or combine.get("fastmath"))
        and set(combine.operands) == set(block.args)
        and block.ops[1].operands == combine.results
    )


def _parallel_bounds(op: Op) -> Bounds:
    return _bounds(op, len(op.regions[0].entry.args))


@executes("scf.parallel", effects=Effect.NESTED, loop=True, counted=True, parallel=True, bounds=_parallel_bounds)
def parallel(machine: Machine, op: Op, operands: Operands) -> Operands:
    body = op.regions[0].entry
    rank, reductions = len(body.args), body.ops[-1].regions
    totals = list(operands[3 * rank :])
    bounds = [decided(value) for value in operands[: 3 * rank]]
    axes = [_steps(machine, bounds[axis::rank], 64) for axis in range(rank)]
    for trip, parts in enumerate(in_parallel(machine, op, points_in(machine, axes))):
        for i, reduction in enumerate(reductions):
            forward = machine.enter(reduction, (totals[i], parts[i]))[0]
            if not (_is_order_free(reduction) or isinstance(forward, Open)) and (
                trip or repr(forward) != repr(machine.enter(reduction, (parts[i], totals[i]))[0])
            ):
                forward = machine.open(OPEN_ORDER, forward, totals[i], parts[i])
            totals[i] = forward
    return totals


@executes("scf.forall", effects=Effect.NESTED, loop=True, counted=True, simpler=fewer_outputs)
def forall(machine: Machine, op: Op, operands: Operands) -> Operands:
    dynamic = map(decided, operands)
    lists = [attributes.mixed(op[f"static{name}"], dynamic) for name in ("LowerBound", "UpperBound", "Step")]
    ranges = [_steps(machine, bounds, 64) for bounds in zip(*lists, strict=True)]
    return with_shared_outputs(machine, op, ranges, operands[len(operands) - len(op.results) :])
