"""Loads and stores of whole vectors, which affine has its own forms of."""

import itertools
from collections.abc import Iterator

from ..execution.heap import MemRef, defined
from ..execution.machine import Machine
from ..execution.registry import Effect, executes
from ..execution.stops import Inconclusive, OutOfBounds, unknown_type
from ..execution.values import POISON, Datum, Operands, Shaped
from ..ir import Op, Value
from ..ir.types import memref_type, shaped_type


def _shape(vector: Value, memref: Value) -> tuple[int, ...]:
    type, holder = shaped_type(vector.type), memref_type(memref.type)
    if not (type and holder) or holder.element != type.element or len(type.shape) > len(holder.shape):
        raise unknown_type(vector.type)
    return tuple(size or 0 for size in type.shape)


def _cells(memref: MemRef | None, start: Operands, shape: tuple[int, ...]) -> Iterator[list[int]]:
    """A vector spans the innermost dimensions."""
    if POISON in start:
        raise OutOfBounds("access out of bounds")
    spans = (1,) * (len(start) - len(shape)) + shape
    if any(not 0 <= at <= size - span for at, span, size in zip(start, spans, defined(memref).sizes, strict=True)):
        raise Inconclusive("a vector access out of bounds, which is up to the hardware")
    for point in itertools.product(*map(range, spans)):
        yield [at + step for at, step in zip(start, point, strict=True)]


def read(machine: Machine, op: Op, memref: MemRef | None, start: Operands) -> Operands:
    shape = _shape(op.result, op.operands[0])
    elements = tuple(machine.heap.load(memref, cell) for cell in _cells(memref, start, shape))
    machine.burn(len(elements))
    return (Shaped(shape, elements),)


def write(machine: Machine, op: Op, vector: Datum, memref: MemRef | None, start: Operands) -> Operands:
    for position, cell in enumerate(_cells(memref, start, _shape(*op.operands[:2]))):
        machine.burn(1)
        machine.heap.store(vector.elements[position] if isinstance(vector, Shaped) else vector, memref, cell)
    return ()


@executes("vector.load", effects=Effect.READ)
def load(machine: Machine, op: Op, operands: Operands) -> Operands:
    return read(machine, op, operands[0], operands[1:])


@executes("vector.store", effects=Effect.WRITE)
def store(machine: Machine, op: Op, operands: Operands) -> Operands:
    return write(machine, op, operands[0], operands[1], operands[2:])
