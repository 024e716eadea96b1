"""Runs a structured op: its body once for each point of its loops.

The points are taken in order, though MLIR promises none. So a result that another order could change is open, and
parallel iterations that depend on each other are undefined.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ..execution.heap import MemRef, defined, row_major
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect, Structure, entry_of, is_pure
from ..execution.stops import DATA_RACE, Inconclusive, Limit, Misfit, Undefined, unknown_type
from ..execution.values import POISON, Datum, Open, Operands, Shaped, points
from ..ir import Op, Region, Value
from ..ir.affine import AffineMap, Input, evaluate
from ..ir.types import float_width, is_memref
from .contractions import contracted
from .holders import Holder
from .parallelism import OPEN_ORDER, is_order_free, racing
from .slices import agree

Point = tuple[int, ...]
_MOST_POINTS = 1 << 17
"""That are run one by one."""
_WRITTEN_TWICE = Reason(Why.GAP_IN_THE_DOCS, "an element that two parallel iterations write")
_PARTLY_WRITTEN = Reason(Why.GAP_IN_THE_DOCS, "an init that is neither read nor wholly overwritten")


def extents_of(maps: Sequence[AffineMap], shapes: Sequence[Sequence[int]]) -> Point:
    """Each loop's is that of the dimensions which it indexes alone. Other subscripts may leave an operand longer."""
    extents: dict[int, int] = {}
    for map_, sizes in zip(maps, shapes, strict=True):
        if map_.inputs > map_.dimensions:
            raise Inconclusive("an indexing map with symbols")
        for result, size in zip(map_.results, sizes, strict=True):
            if isinstance(result, Input):
                agree([size], [extents.setdefault(result.position, size)], "operands that disagree on a loop's extent")
    if maps and len(extents) < maps[0].inputs:
        raise Inconclusive("a loop that indexes no dimension alone")
    return tuple(extents[loop] for loop in range(len(extents)))


@lru_cache(maxsize=128)
def _subscripts(map_: AffineMap, extents: Point) -> list[list[int]]:
    """For each dimension, its index at each point."""
    space = points(extents)
    return [
        [point[result.position] for point in space]
        if isinstance(result, Input)
        else [evaluate(result, point) for point in space]
        for result in map_.results
    ]


def _positions(map_: AffineMap, extents: Point, sizes: Point) -> list[int]:
    """For each point, where its element lies in row-major order."""
    positions = [0] * math.prod(extents)
    for indices, size, stride in zip(_subscripts(map_, extents), sizes, row_major(sizes), strict=True):
        if indices and (min(indices) < 0 or max(indices) >= size):
            raise Misfit("access out of bounds", size, max(indices) + 1, is_bound=True)
        positions = [position + index * stride for position, index in zip(positions, indices, strict=True)]
    return positions


class _Operand:
    """A scalar is like a tensor without dimensions."""

    def __init__(self, machine: Machine, value: Value, datum: Any, argument: Value | None) -> None:
        self.is_read = bool(argument and argument.users)
        self.memref: MemRef | None = defined(datum) if is_memref(value.type) else None
        is_whole = not self.memref and argument is not None and argument.type == value.type
        if not (is_whole or self.memref or isinstance(datum, Shaped)):
            raise unknown_type(value.type)
        self.holder = Holder(machine, value, Shaped((), (datum,)) if is_whole else datum)
        self.positions: list[int] = []


def run_loops(machine: Machine, op: Op, structure: Structure, body: Region, data: Operands) -> Operands:
    arguments = [*body.entry.args, None]  # before 22, the body of `map` has none for its output
    operands = [_Operand(machine, *each) for each in zip(op.operands, data, arguments, strict=False)]
    extents = extents_of(structure.maps, [each.holder.sizes for each in operands])
    outputs = operands[structure.inputs :]
    only_computes = all(is_pure(each, Effect.READ) for each in body.entry.ops)
    is_apart = only_computes and not _meet_in_memory(operands, structure, body)
    if all(extents) and body is not op.regions[0]:
        machine.run.path.append(op.regions[0].entry)
    if not (is_apart and contracted(machine, structure, body, extents, [each.holder for each in operands])):
        if math.prod(extents) > _MOST_POINTS:
            raise Limit("loop nest too large")
        machine.burn(math.prod(extents) + 8 * len(operands))
        for operand, map_ in zip(operands, structure.maps, strict=True):
            operand.positions = _positions(map_, extents, operand.holder.sizes)
        if any(not (each.memref or each.is_read) and _is_partial(each) for each in outputs):
            machine.run.unusable = _PARTLY_WRITTEN
        outer = machine.iteration
        (_by_value if is_apart else _in_memory)(machine, op, structure, body, extents, operands)
        machine.iteration = outer
    return [result for each in outputs for result in each.holder.results()]


def _is_partial(output: _Operand) -> bool:
    return len(set(output.positions)) < math.prod(output.holder.sizes)


def _meet_in_memory(operands: Sequence[_Operand], structure: Structure, body: Region) -> bool:
    """Whether the buffer of an output may also be reached in another way."""
    written = [each.memref.buffer for each in operands[structure.inputs :] if each.memref]
    buffers = [each.memref.buffer for each in operands if each.memref]
    return bool(written) and (any(buffers.count(each) > 1 for each in written) or not all(map(is_pure, body.entry.ops)))


def _thread(structure: Structure, point: Point) -> Point:
    return tuple(itertools.compress(point, structure.parallel))


def _by_value(
    machine: Machine, op: Op, structure: Structure, body: Region, extents: Point, operands: Sequence[_Operand]
) -> None:
    """All is read first and written last."""
    space, outputs = points(extents), operands[structure.inputs :]
    before = [each.holder.elements(each.positions if each.is_read else ()) for each in operands]
    shared = [slot for slot, each in enumerate(outputs) if len(set(each.positions)) < len(space)]
    for output in (outputs[slot] for slot in shared):
        threads = set(zip(output.positions, (_thread(structure, point) for point in space), strict=True))
        if len(threads) > len(set(output.positions)):
            if output.is_read:
                raise Undefined(DATA_RACE)
            machine.run.unusable = _WRITTEN_TWICE
    reduced = shared if all(structure.parallel) else range(len(outputs))
    combined = {slot: _combined(body, structure.inputs, slot) for slot in reduced}
    rounded: set[tuple[int, int]] = set()
    terms: defaultdict[tuple[int, int], list[Datum]] = defaultdict(list)
    floats = [(slot, found[1]) for slot, found in combined.items() if found and float_width(found[1].type)]

    def sweep(numbers: Iterable[int]) -> list[list[Datum]]:
        cells = [list(each) for each in before]
        reads = [(row, each.positions) for row, each in zip(cells, operands, strict=True)]
        for number in numbers:
            machine.iteration = space[number]
            results = machine.enter(body, [row[positions[number]] for row, positions in reads])
            for (row, positions), result in zip(reads[structure.inputs :], results, strict=True):
                row[positions[number]] = result
            for slot, term in floats:
                terms[slot, outputs[slot].positions[number]].append(machine.values[term])
                if _is_rounded_product(machine, term):
                    rounded.add((slot, outputs[slot].positions[number]))
        return cells[structure.inputs :]

    after = sweep(range(len(space)))
    for (slot, position), parts in terms.items():
        combiner, term = combined[slot] or (op, op.result)
        parts = [before[structure.inputs + slot][position], *parts]
        may_fuse = (slot, position) in rounded and combiner.name == "arith.addf"
        if isinstance(after[slot][position], float) and (
            may_fuse or not is_order_free(combiner.name, term.type, parts)
        ):
            after[slot][position] = machine.open(OPEN_ORDER, combiner.name, term.type, sorted(map(repr, parts)))
    if others := [slot for slot in shared if not combined[slot]]:
        backwards = sweep(reversed(range(len(space))))
        for slot in others:
            for position, (one, other) in enumerate(zip(after[slot], backwards[slot], strict=True)):
                if one is not POISON and not isinstance(one, Open) and repr(one) != repr(other):
                    after[slot][position] = machine.open(OPEN_ORDER, one, other)
    for output, cells in zip(outputs, after, strict=True):
        output.holder.assign(output.positions, cells)


def _is_rounded_product(machine: Machine, term: Value) -> bool:
    """A contraction may be done with `fma`, which would not round it, nor let it overflow."""
    if not term.op or term.op.name != "arith.mulf":
        return False
    left, right, product = (machine.values[each] for each in (*term.op.operands, term))
    if not (isinstance(left, float) and isinstance(right, float) and isinstance(product, float)):
        return False
    is_finite = math.isfinite(left) and math.isfinite(right)
    return is_finite and (not math.isfinite(product) or Fraction(left) * Fraction(right) != product)


def _combined(body: Region, inputs: int, slot: int) -> tuple[Op, Value] | None:
    """The op that adds a term to this output, and that term, if nothing else looks at the running total."""
    block = body.entry
    new = block.ops[-1].operands[slot]
    if inputs + slot >= len(block.args) or not (op := new.op) or len(op.operands) != 2 or len(new.uses()) > 1:
        return None
    old, entry = block.args[inputs + slot], entry_of(op.name)
    if not (entry.commutative and (entry.associative or float_width(new.type))) or len(old.uses()) != 1:
        return None
    return (op, op.operands[op.operands[0] is old]) if old in op.operands else None


def _in_memory(
    machine: Machine, op: Op, structure: Structure, body: Region, extents: Point, operands: Sequence[_Operand]
) -> None:
    """Each point reads and writes for itself. The points of one parallel iteration run together."""
    space, outputs = points(extents), operands[structure.inputs :]
    if sum(extent > 1 and not is_parallel for extent, is_parallel in zip(extents, structure.parallel, strict=True)) > 1:
        raise Inconclusive(OPEN_ORDER)
    threads: defaultdict[Point, list[int]] = defaultdict(list)
    for number, point in enumerate(space):
        threads[_thread(structure, point)].append(number)
    for numbers in racing(machine, op, threads.values(), is_watched=len(threads) > 1):
        for number in numbers:
            machine.iteration = space[number]
            given = [each.holder.at(each.positions[number]) if each.is_read else POISON for each in operands]
            for output, result in zip(outputs, machine.enter(body, given), strict=True):
                output.holder.put(output.positions[number], result)
