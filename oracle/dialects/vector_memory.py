"""Loads and stores of vectors: whole, masked, gathered and compressed. A lane whose bit is clear touches nothing."""

from collections.abc import Callable

from ..execution.heap import MemRef, Regrouped, defined, row_major
from ..execution.literals import width_of
from ..execution.machine import Machine
from ..execution.registry import Effect, executes
from ..execution.stops import Inconclusive, OutOfBounds, Undefined, unknown_type
from ..execution.values import POISON, Arbitrary, Datum, Operands, Shaped, points
from ..ir import Op, Value
from ..ir.types import INDEX_WIDTH, element_of, memref_type, vector_type
from . import vector_axes as axes
from .holders import Holder
from .lanes import MASKED_OFF, Point, is_on, made, maskable, on_shapes, sizes_of, whole
from .memref import is_aligned

Places = dict[Point, Point]
"""For each lane that takes part, its index in memory."""


def _require_aligned(op: Op, holder: Holder, point: Point) -> None:
    if holder.memref and not is_aligned(op, holder.memref, holder.element, point):
        raise Undefined("access that is not aligned")


def _block(op: Op, holder: Holder, start: Operands, sizes: Point, mask: Shaped | None = None) -> Places:
    """A vector spans the innermost dimensions."""
    extra = len(sizes) - len(start)
    if vector_type(holder.element) or any(size > 1 for size in sizes[: max(extra, 0)]):
        raise Inconclusive("a vector access with more dimensions than its memref")
    lanes = [point for point in points(sizes) if is_on(mask, point)]
    if lanes and POISON in start:
        raise OutOfBounds("access out of bounds")
    if lanes:
        _require_aligned(op, holder, tuple(start))
    padding = (0,) * -extra
    return {
        lane: tuple(a + b for a, b in zip(start, (*padding, *lane)[max(extra, 0) :], strict=True)) for lane in lanes
    }


def _packed(op: Op, holder: Holder, start: Operands, mask: Shaped) -> Places:
    """Within each row, the lanes that are set lie side by side."""

    def place(lane: Point, spread: Point) -> Point:
        return (*spread[:-1], start[-1] + sum(is_on(mask, (*lane[:-1], before)) for before in range(lane[-1])))

    return {lane: place(lane, spread) for lane, spread in _block(op, holder, start, mask.sizes, mask).items()}


def _scattered(op: Op, holder: Holder, start: Operands, offsets: Shaped, is_set: Callable[[Point], bool]) -> Places:
    is_narrow = width_of(element_of(op.operands[len(start) + 1].type)) < INDEX_WIDTH
    places: Places = {}
    for lane in filter(is_set, points(offsets.sizes)):
        offset: Operands = [offsets.at(lane)]
        if POISON in (*start, *offset) or not start:
            raise OutOfBounds("access out of bounds") if start else unknown_type(op.operands[0].type)
        if is_narrow and offset[0] < 0:
            raise Inconclusive("a narrow index that may be signed or unsigned")
        point = places[lane] = (*start[:-1], start[-1] + offset[0])
        # Upstream's vectorizer counts on an index that goes on into the next row, which the docs do not allow.
        if len(start) > 1 and not holder.has(point):
            flat = sum(index * stride for index, stride in zip(point, row_major(holder.sizes), strict=True))
            if 0 <= flat < holder.sizes[0] * row_major(holder.sizes)[0]:
                raise Inconclusive("an index that leaves its row")
        _require_aligned(op, holder, point)
    return places


def _read(holder: Holder, result: Value, places: Places, other: Callable[[Point], Datum]) -> Operands:
    return (made(holder.machine, result, lambda lane: holder.read(places[lane]) if lane in places else other(lane)),)


def _write(holder: Holder, vector: Shaped, places: Places) -> Operands:
    holder.machine.burn(len(places))
    for lane, point in places.items():
        holder.write(point, vector.at(lane))
    return holder.results()


def read(machine: Machine, op: Op, memref: MemRef | None, start: Operands) -> Operands:
    holder = Holder(machine, op.operands[0], memref)
    if holder.element == op.result.type:
        return (holder.read(start),)
    return _read(holder, op.result, _block(op, holder, start, sizes_of(machine, op.result)), lambda _: POISON)


def write(machine: Machine, op: Op, vector: Datum, memref: MemRef | None, start: Operands) -> Operands:
    holder, lanes = Holder(machine, op.operands[1], memref), whole(machine, op.operands[0], vector)
    if holder.element == op.operands[0].type:
        holder.write(start, lanes)
        return ()
    return _write(holder, lanes, _block(op, holder, start, lanes.sizes))


@executes("vector.load", effects=Effect.READ, axes=axes.access(0))
def load(machine: Machine, op: Op, operands: Operands) -> Operands:
    return read(machine, op, operands[0], operands[1:])


@executes("vector.store", effects=Effect.WRITE, axes=axes.access(1))
def store(machine: Machine, op: Op, operands: Operands) -> Operands:
    return write(machine, op, operands[0], operands[1], operands[2:])


@on_shapes("vector.maskedload", effects=Effect.READ, axes=axes.access(0))
def maskedload(machine: Machine, op: Op, operands: Operands) -> Operands:
    holder, (_, *start, mask, other) = Holder(machine, op.operands[0], operands[0]), operands
    return _read(holder, op.result, _block(op, holder, start, mask.sizes, mask), other.at)


@on_shapes("vector.maskedstore", effects=Effect.WRITE, axes=axes.access(0))
def maskedstore(machine: Machine, op: Op, operands: Operands) -> Operands:
    holder, (_, *start, mask, vector) = Holder(machine, op.operands[0], operands[0]), operands
    return _write(holder, vector, _block(op, holder, start, mask.sizes, mask))


@on_shapes("vector.expandload", effects=Effect.READ, axes=axes.access(0))
def expandload(machine: Machine, op: Op, operands: Operands) -> Operands:
    holder, (_, *start, mask, other) = Holder(machine, op.operands[0], operands[0]), operands
    return _read(holder, op.result, _packed(op, holder, start, mask), other.at)


@on_shapes("vector.compressstore", effects=Effect.WRITE, axes=axes.access(0))
def compressstore(machine: Machine, op: Op, operands: Operands) -> Operands:
    holder, (_, *start, mask, vector) = Holder(machine, op.operands[0], operands[0]), operands
    return _write(holder, vector, _packed(op, holder, start, mask))


@maskable("vector.gather", effects=Effect.READ, axes=axes.access(0))
def gather(machine: Machine, op: Op, operands: Operands, around: Shaped | None) -> Operands:
    holder, (_, *start, offsets, mask, other) = Holder(machine, op.operands[0], operands[0]), operands
    places = _scattered(op, holder, start, offsets, lambda lane: is_on(around, lane) and is_on(mask, lane))

    def unread(lane: Point) -> Datum:
        if is_on(around, lane):
            return other.at(lane)
        machine.has_open = True
        return Arbitrary(other.at(lane), MASKED_OFF, op.name)

    return _read(holder, op.result, places, unread)


@on_shapes("vector.scatter", effects=Effect.WRITE, axes=axes.access(0))
def scatter(machine: Machine, op: Op, operands: Operands) -> Operands:
    holder, (_, *start, offsets, mask, vector) = Holder(machine, op.operands[0], operands[0]), operands
    places = _scattered(op, holder, start, offsets, lambda lane: is_on(mask, lane))
    if len(set(places.values())) < len(places):
        raise Undefined("a scatter to one place twice")
    return _write(holder, vector, places)


@executes("vector.type_cast", aliases=(0,))
def type_cast(machine: Machine, op: Op, operands: Operands) -> Operands:
    source = defined(operands[0])
    old, new = (memref_type(value.type) for value in (op.operands[0], op.result))
    assert old and new
    if not (lanes := vector_type(new.element)):
        raise unknown_type(op.result.type)
    sizes, own = tuple(size or 0 for size in new.shape), vector_type(old.element)
    base, base_lanes = source, own and machine.sizes_of(own)
    if isinstance(source, Regrouped):
        base, base_lanes = source.base, source.base_lanes
    return (
        Regrouped(source.buffer, 0, sizes, row_major(sizes), None, False, base, machine.sizes_of(lanes), base_lanes),
    )
