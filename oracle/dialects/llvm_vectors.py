"""The vector ops and intrinsics of the llvm dialect. Its vectors have one dimension."""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from ..execution import memory
from ..execution.encoding import layout_for
from ..execution.layout import bits_in, size_of
from ..execution.literals import width_of
from ..execution.machine import Machine
from ..execution.registry import Effect, executes
from ..execution.stops import Inconclusive, Meaningless, OpenResult, Undefined
from ..execution.values import POISON, Aggregate, Datum, Open, Operands, Shaped, unsigned, wrap
from ..ir import Op, attributes
from ..ir.syntax import scan_dictionary
from ..ir.types import element_of, vector_type
from .control import decided
from .lanes import apply, is_on, made, on_shapes
from .llvm_arith import fast_math_of
from .llvm_memory import alignment_in
from .vector_reductions import matrix_multiply


def _vector(lanes: Any) -> Shaped:
    elements = tuple(lanes)
    return Shaped((len(elements),), elements)


def _lane_number(op: Op, operands: Operands) -> int | None:
    """The last operand, if it lies within the first."""
    position = operands[-1]
    if isinstance(position, Open):
        raise OpenResult(position.reason)
    if position is POISON:
        return None
    position = unsigned(position, width_of(op.operands[-1].type))
    return position if position < len(operands[0].elements) else None


@on_shapes("llvm.extractelement")
def extractelement(machine: Machine, op: Op, operands: Operands) -> Operands:
    position = _lane_number(op, operands)
    return (POISON if position is None else operands[0].elements[position],)


@on_shapes("llvm.insertelement")
def insertelement(machine: Machine, op: Op, operands: Operands) -> Operands:
    position, lanes = _lane_number(op, operands), enumerate(operands[0].elements)
    return (_vector(POISON if position is None else operands[1] if i == position else lane for i, lane in lanes),)


@on_shapes("llvm.shufflevector")
def shufflevector(machine: Machine, op: Op, operands: Operands) -> Operands:
    """The mask of a scalable one has a single value."""
    mask, lanes = attributes.array(op["mask"]), operands[0].elements + operands[1].elements
    if max(mask) >= len(lanes):
        raise Meaningless("a shuffle of a lane that is not there")
    picked = [POISON if position < 0 else lanes[position] for position in mask]
    return (made(machine, op.result, lambda point: picked[point[0] % len(mask)]),)


@executes("llvm.intr.vscale")
def vscale(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (machine.scale(),)


@executes("llvm.intr.experimental.stepvector")
@executes("llvm.intr.stepvector")
def stepvector(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (made(machine, op.result, lambda point: wrap(point[0], width_of(element_of(op.result.type)))),)


@executes("llvm.intr.get.active.lane.mask")
def active_lanes(machine: Machine, op: Op, operands: Operands) -> Operands:
    if POISON in operands:
        return (POISON,)
    first, limit = (unsigned(each, width_of(op.operands[0].type)) for each in operands)
    return (made(machine, op.result, lambda point: -(first + point[0] < limit)),)


def _start(machine: Machine, op: Op, part: str) -> int:
    type = vector_type(part)
    return attributes.integer(op["pos"]) * (machine.scale() if type and type.scalable else 1)


@on_shapes("llvm.intr.vector.extract")
def extract(machine: Machine, op: Op, operands: Operands) -> Operands:
    lanes = operands[0].elements[_start(machine, op, op.result.type) :]
    return (made(machine, op.result, lambda point: lanes[point[0]] if point[0] < len(lanes) else POISON),)


@on_shapes("llvm.intr.vector.insert")
def insert(machine: Machine, op: Op, operands: Operands) -> Operands:
    lanes, part, start = operands[0].elements, operands[1].elements, _start(machine, op, op.operands[1].type)
    fits = start + len(part) <= len(lanes)
    return (_vector((*lanes[:start], *part, *lanes[start + len(part) :]) if fits else [POISON] * len(lanes)),)


@on_shapes("llvm.intr.vector.interleave2")
def interleave(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (made(machine, op.result, lambda point: operands[point[0] % 2].elements[point[0] // 2]),)


@on_shapes("llvm.intr.vector.deinterleave2")
def deinterleave(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (Aggregate(_vector(operands[0].elements[start::2]) for start in (0, 1)),)


on_shapes("llvm.intr.matrix.multiply")(matrix_multiply)


@on_shapes("llvm.intr.matrix.transpose")
def transpose(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Of a matrix that is stored by columns."""
    rows, columns = (attributes.integer(op[name]) for name in ("rows", "columns"))
    return (_vector(operands[0].elements[column * rows + row] for row in range(rows) for column in range(columns)),)


def _reduces(name: str, combiner: str) -> None:
    """Lane by lane from the first, after any start value. Only `reassoc` allows another order."""

    def combined(machine: Machine, op: Op, terms: list[Datum]) -> Operands:
        types, flags = (op.result.type,) * 3, fast_math_of(op)
        machine.burn(len(terms) // 2)
        return (reduce(lambda a, b: apply(machine, f"arith.{combiner}", types, a, b, flags=flags), terms),)

    @on_shapes(f"llvm.intr.vector.reduce.{name}")
    def _(machine: Machine, op: Op, operands: Operands) -> Operands:
        return combined(machine, op, [*operands[:-1], *operands[-1].elements])

    @on_shapes(f"llvm.intr.vp.reduce.{name}")
    def _(machine: Machine, op: Op, operands: Operands) -> Operands:
        start, lanes, mask, length = operands
        if not 0 <= decided(length) <= len(lanes.elements):
            raise Undefined("a length beyond the vector's")
        return combined(machine, op, [start, *(lanes.elements[i] for i in range(length) if is_on(mask, (i,)))])


for _name, _combiner in {
    **{each: f"{each}i" for each in ("add", "mul", "and", "or", "xor")},
    **{"smax": "maxsi", "smin": "minsi", "umax": "maxui", "umin": "minui", "fadd": "addf", "fmul": "mulf"},
    **{"fmax": "maxnumf", "fmin": "minnumf", "fmaximum": "maximumf", "fminimum": "minimumf"},
}.items():
    _reduces(_name, _combiner)

Places = Iterator[tuple[int, Any, int]]
"""For each lane whose bit is set: its number, its pointer and the alignment of that."""


def _set_lanes(mask: Shaped) -> list[int]:
    return [lane for lane in range(len(mask.elements)) if is_on(mask, (lane,))]


def _in_a_row(machine: Machine, op: Op, pointer: Any, mask: Shaped, element: str) -> Places:
    if (bits := bits_in(layout_for(machine, element), element)) % 8:
        raise Inconclusive("a masked access to lanes that are not whole bytes")
    for lane in _set_lanes(mask):
        distance = lane * bits // 8
        yield lane, memory.moved(pointer, distance), math.gcd(alignment_in(op) or 1, distance)


def _compressed(machine: Machine, op: Op, pointer: Any, mask: Shaped, element: str) -> Places:
    marks = [scan_dictionary(each, 0)[0] for each in attributes.items(op.get("arg_attrs") or "[]")]
    alignment = max((attributes.integer(mark.get("llvm.align", "1")) for mark in marks), default=1)
    for number, lane in enumerate(_set_lanes(mask)):
        distance = number * size_of(layout_for(machine, element), element)
        yield lane, memory.moved(pointer, distance), math.gcd(alignment, distance)


def _scattered(machine: Machine, op: Op, pointers: Any, mask: Shaped, element: str) -> Places:
    return ((lane, pointers.elements[lane], alignment_in(op)) for lane in _set_lanes(mask))


def _accesses(reader: str, writer: str, places: Callable[[Machine, Op, Any, Shaped, str], Places]) -> None:
    @on_shapes(f"llvm.intr.masked.{reader}", effects=Effect.READ, has_exact_effects=False)
    def _(machine: Machine, op: Op, operands: Operands) -> Operands:
        pointer, mask, *other = operands
        element = element_of(op.result.type)
        lanes: list[Datum] = [*other[0].elements] if other else [POISON] * len(mask.elements)
        for lane, place, alignment in places(machine, op, pointer, mask, element):
            lanes[lane] = memory.load(machine, place, element, alignment)
        return (_vector(lanes),)

    @on_shapes(f"llvm.intr.masked.{writer}", effects=Effect.WRITE)
    def _(machine: Machine, op: Op, operands: Operands) -> Operands:
        vector, pointer, mask = operands
        element = element_of(op.operands[0].type)
        for lane, place, alignment in places(machine, op, pointer, mask, element):
            memory.store(machine, vector.elements[lane], place, element, alignment)
        return ()


_accesses("load", "store", _in_a_row)
_accesses("expandload", "compressstore", _compressed)
_accesses("gather", "scatter", _scattered)
