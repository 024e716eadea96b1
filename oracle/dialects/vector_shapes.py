"""The vector ops that only move lanes. Each says, for an index of its result, where that element comes from."""

import math
from typing import Any

from ..execution.literals import width_of
from ..execution.machine import Machine
from ..execution.registry import Execute
from ..execution.stops import PoisonOrUndefined, Undefined
from ..execution.values import POISON, Datum, Open, Operands, Shaped, points, unsigned, wrap
from ..ir import Op, attributes
from ..ir.types import element_of, float_width, vector_type
from . import vector_axes as axes
from .lanes import Point, apply, at, made, on_shapes, sizes_of


def _shifted(point: Point, offsets: Point, sign: int = 1) -> Point:
    return (*(index + sign * offset for index, offset in zip(point, offsets, strict=False)), *point[len(offsets) :])


def _is_inside(point: Operands, sizes: Point) -> bool:
    return all(index is not POISON and 0 <= index < size for index, size in zip(point, sizes, strict=False))


@on_shapes("vector.broadcast")
def broadcast(machine: Machine, op: Op, operands: Operands) -> Operands:
    (source,) = operands
    sizes = source.sizes if isinstance(source, Shaped) else ()

    def element(point: Point) -> Datum:
        return at(source, [index % size for index, size in zip(point[len(point) - len(sizes) :], sizes, strict=True)])

    return (made(machine, op.result, element),)


on_shapes("vector.splat", family="vector.broadcast")(broadcast)


def _position(op: Op, dynamic: Operands) -> Point:
    """`extractelement` and `insertelement` have operands only."""
    static = op.get("static_position")
    return tuple(dynamic) if static is None else attributes.mixed(static, iter(dynamic))


def _is_poison(position: Operands, sizes: Point) -> bool:
    """The docs say so of -1. They call any other result outside undefined, and patterns make a load of it."""
    if not _is_inside([0 if index in (POISON, -1) else index for index in position], sizes):
        raise PoisonOrUndefined("a position outside its vector")
    return not _is_inside(position, sizes)


@on_shapes("vector.extract", axes=axes.position(0))
def extract(machine: Machine, op: Op, operands: Operands) -> Operands:
    source, start = operands[0], _position(op, operands[1:])
    if _is_poison(start, source.sizes):
        return (made(machine, op.result, lambda _: POISON),)
    return (made(machine, op.result, lambda point: source.at((*start, *point)[: len(source.sizes)])),)


@on_shapes("vector.insert", axes=axes.position(1))
def insert(machine: Machine, op: Op, operands: Operands) -> Operands:
    piece, target, start = operands[0], operands[1], _position(op, operands[2:])
    if isinstance(piece, Shaped) and piece.sizes not in (target.sizes[len(start) :], ()):  # MLIR verifies only its rank
        raise Undefined("a piece of another shape than its place")
    if _is_poison(start, target.sizes):
        return (made(machine, op.result, lambda _: POISON),)

    def element(point: Point) -> Datum:
        return at(piece, point[len(start) :]) if point[: len(start)] == start else target.at(point)

    return (made(machine, op.result, element),)


def _with_unsigned_position(meaning: Execute, count: int) -> Execute:
    def execute(machine: Machine, op: Op, operands: Operands) -> Operands:
        given = [
            each if each is POISON else unsigned(each, width_of(op.operands[-1].type)) for each in operands[count:]
        ]
        return meaning(machine, op, [*operands[:count], *given])

    return execute


on_shapes("vector.extractelement")(_with_unsigned_position(extract, 1))
on_shapes("vector.insertelement")(_with_unsigned_position(insert, 2))


@on_shapes("vector.extract_strided_slice", axes=axes.SLICE)
def extract_strided_slice(machine: Machine, op: Op, operands: Operands) -> Operands:
    offsets = attributes.integers(op["offsets"])
    return (made(machine, op.result, lambda point: operands[0].at(_shifted(point, offsets))),)


def _overlaid(machine: Machine, op: Op, piece: Shaped, target: Shaped, offsets: Point) -> Operands:
    missing = len(target.sizes) - len(piece.sizes)

    def element(point: Point) -> Datum:
        inner = _shifted(point, offsets, -1)
        return piece.at(inner[missing:]) if _is_inside(inner, (1,) * missing + piece.sizes) else target.at(point)

    return (made(machine, op.result, element),)


@on_shapes("vector.insert_strided_slice", axes=axes.SLICE)
def insert_strided_slice(machine: Machine, op: Op, operands: Operands) -> Operands:
    return _overlaid(machine, op, operands[0], operands[1], attributes.integers(op["offsets"]))


def _scalable_start(machine: Machine, op: Op, piece: int, outer: Shaped) -> int:
    """The position is scaled if the piece is."""
    value = (*op.operands, op.result)[piece]
    type = vector_type(value.type)
    start = attributes.integer(op["pos"]) * (machine.scale() if type and type.scalable else 1)
    if start + sizes_of(machine, value)[0] > outer.sizes[0]:
        raise Undefined("a piece does not fit in its scalable vector")
    return start


@on_shapes("vector.scalable.extract")
def scalable_extract(machine: Machine, op: Op, operands: Operands) -> Operands:
    start = _scalable_start(machine, op, -1, operands[0])
    return (made(machine, op.result, lambda point: operands[0].elements[start + point[0]]),)


@on_shapes("vector.scalable.insert")
def scalable_insert(machine: Machine, op: Op, operands: Operands) -> Operands:
    return _overlaid(machine, op, operands[0], operands[1], (_scalable_start(machine, op, 0, operands[1]),))


@on_shapes("vector.transpose", axes=axes.TRANSPOSE)
def transpose(machine: Machine, op: Op, operands: Operands) -> Operands:
    order = attributes.integers(op["permutation"])
    inverse = sorted(range(len(order)), key=order.__getitem__)
    return (made(machine, op.result, lambda point: operands[0].at([point[axis] for axis in inverse])),)


@on_shapes("vector.flat_transpose")
def flat_transpose(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Of a matrix that is stored by columns."""
    rows, columns = (attributes.integer(op[name]) for name in ("rows", "columns"))
    return (
        made(machine, op.result, lambda point: operands[0].elements[point[0] % columns * rows + point[0] // columns]),
    )


@on_shapes("vector.shape_cast", axes=axes.SHAPE_CAST)
def shape_cast(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (Shaped(sizes_of(machine, op.result), operands[0].elements),)


@on_shapes("vector.reshape")
def reshape(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Its vectors hold arrays whose last dimensions are cut into tiles. A lane beyond the array is undefined."""
    source, split = operands[0], 1 + attributes.array(op["operandSegmentSizes"])[1]
    old, new, tile = tuple(operands[1:split]), tuple(operands[split:]), attributes.integers(op["fixed_vector_sizes"])

    def lane(point: Point) -> Point:
        pairs = [divmod(index, size) for index, size in zip(point[len(point) - len(tile) :], tile, strict=True)]
        return (*point[: len(point) - len(tile)], *(pair[0] for pair in pairs), *(pair[1] for pair in pairs))

    if (
        POISON in (*old, *new)
        or min((*old, *new), default=1) < 1
        or not math.prod(old) == math.prod(new) <= len(source.elements)
    ):
        raise Undefined("a reshape between sizes that do not agree")
    if not all(_is_inside(lane(point), source.sizes) for point in points(old)):
        raise Undefined("a reshape of an array that is larger than its vector")
    moved = {lane(there): source.at(lane(here)) for here, there in zip(points(old), points(new), strict=True)}
    return (made(machine, op.result, moved.get),)


@on_shapes("vector.shuffle", axes=axes.SHUFFLE)
def shuffle(machine: Machine, op: Op, operands: Operands) -> Operands:
    first, second = operands
    picks = attributes.integers(op["mask"])
    both = Shaped(((*first.sizes, 1)[0] + (*second.sizes, 1)[0], *first.sizes[1:]), first.elements + second.elements)
    return (made(machine, op.result, lambda p: POISON if picks[p[0]] < 0 else both.at((picks[p[0]], *p[1:]))),)


@on_shapes("vector.interleave")
def interleave(machine: Machine, op: Op, operands: Operands) -> Operands:
    pairs = zip(operands[0].elements, operands[1].elements, strict=True)
    return (Shaped(sizes_of(machine, op.result), tuple(element for pair in pairs for element in pair)),)


@on_shapes("vector.deinterleave")
def deinterleave(machine: Machine, op: Op, operands: Operands) -> Operands:
    return [Shaped(sizes_of(machine, op.results[0]), operands[0].elements[first::2]) for first in (0, 1)]


@on_shapes("vector.from_elements", axes=axes.ELEMENTS)
def from_elements(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (Shaped(sizes_of(machine, op.result), tuple(operands)),)


@on_shapes("vector.to_elements")
def to_elements(machine: Machine, op: Op, operands: Operands) -> Operands:
    return operands[0].elements


@on_shapes("vector.step")
def step(machine: Machine, op: Op, operands: Operands) -> Operands:
    width = width_of(element_of(op.result.type))
    return (made(machine, op.result, lambda point: wrap(point[0], width)),)


@on_shapes("vector.bitcast")
def bitcast(machine: Machine, op: Op, operands: Operands) -> Operands:
    """The first lane has the lowest bits."""
    old, new, sizes = element_of(op.operands[0].type), element_of(op.result.type), sizes_of(machine, op.result)
    if old == new:
        return operands
    narrow, wide = (float_width(type) or width_of(type) for type in (old, new))
    words = [apply(machine, "arith.bitcast", (old, f"i{narrow}"), each) for each in operands[0].elements]

    def element(number: int) -> Datum:
        first, shift = divmod(number * wide, narrow)
        parts: list[Any] = words[first : -(-(number + 1) * wide // narrow)]
        if any(part is POISON for part in parts):
            return POISON
        if unknown := [part for part in parts if isinstance(part, Open)]:
            return machine.open(unknown[0].reason, parts, shift, new)
        bits = sum(unsigned(part, narrow) << i * narrow for i, part in enumerate(parts)) >> shift
        return apply(machine, "arith.bitcast", (f"i{wide}", new), wrap(bits, wide))

    return (Shaped(sizes, tuple(map(element, range(math.prod(sizes))))),)
