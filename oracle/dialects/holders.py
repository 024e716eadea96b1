"""A memref or a tensor, as the ops that take either see it."""

from typing import Any

from ..execution.heap import defined
from ..execution.machine import Machine
from ..execution.stops import OutOfBounds
from ..execution.values import POISON, Datum, Operands, Shaped
from ..ir import Value
from ..ir.types import memref_type, shaped_type


class Holder:
    """Writing to a tensor makes a new one, which is then among the `results`."""

    def __init__(self, machine: Machine, value: Value, datum: Any) -> None:
        self.machine = machine
        self.memref = None if isinstance(datum, Shaped) else defined(datum)
        self.cells: list[Datum] = [] if self.memref else list(datum.elements)
        self.sizes: tuple[int, ...] = datum.sizes
        type = memref_type(value.type) or shaped_type(value.type)
        self.element = type.element if type else ""

    def has(self, point: Operands) -> bool:
        return all(index is not POISON and 0 <= index < size for index, size in zip(point, self.sizes, strict=True))

    def _position(self, point: Operands) -> int:
        if not self.has(point):
            raise OutOfBounds("access out of bounds")
        position = 0
        for index, size in zip(point, self.sizes, strict=True):
            position = position * size + index
        return position

    def read(self, point: Operands) -> Datum:
        return self.machine.heap.load(self.memref, point) if self.memref else self.cells[self._position(point)]

    def write(self, point: Operands, value: Datum) -> None:
        if self.memref:
            self.machine.heap.store(value, self.memref, point)
        else:
            self.cells[self._position(point)] = value

    def results(self) -> Operands:
        return () if self.memref else (Shaped(self.sizes, tuple(self.cells)),)
