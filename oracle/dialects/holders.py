"""A memref or a tensor, as the ops that take either see it."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..execution.heap import defined
from ..execution.literals import element_count
from ..execution.machine import Machine
from ..execution.stops import OutOfBounds, unknown_type
from ..execution.values import POISON, Datum, Operands, Shaped, points
from ..ir import Value
from ..ir.types import is_memref, memref_type, shaped_type


class Holder:
    """Writing to a tensor makes a new one, which is then among the `results`.

    An element is named by its point, or by its position in row-major order.
    """

    def __init__(self, machine: Machine, value: Value, datum: Any) -> None:
        if not (isinstance(datum, Shaped) or is_memref(value.type)):
            raise unknown_type(value.type)
        self.machine = machine
        self.memref = None if isinstance(datum, Shaped) else defined(datum)
        self.cells: list[Datum] = [] if self.memref else list(datum.elements)
        self.sizes: tuple[int, ...] = datum.sizes
        type = memref_type(value.type) or shaped_type(value.type)
        self.element, self.shape = (type.element, type.shape) if type else ("", ())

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

    def _points(self) -> list[tuple[int, ...]]:
        element_count(self.sizes)
        return points(self.sizes)

    def at(self, position: int) -> Datum:
        return self.read(self._points()[position]) if self.memref else self.cells[position]

    def put(self, position: int, value: Datum) -> None:
        self.write(self._points()[position], value)

    def elements(self, positions: Iterable[int] | None = None) -> Sequence[Datum]:
        """Only those at the `positions` are read from memory, and the others may be left as poison."""
        if not self.memref:
            return self.cells
        places = self._points()
        found: list[Datum] = [POISON] * len(places)
        for position in range(len(places)) if positions is None else set(positions):
            found[position] = self.read(places[position])
        return found

    def assign(self, positions: Iterable[int], elements: Sequence[Datum]) -> None:
        """Take these of the elements of an equal shape."""
        places = self._points()
        for position in set(positions):
            if self.memref:
                self.write(places[position], elements[position])
            else:
                self.cells[position] = elements[position]

    def results(self) -> Operands:
        return () if self.memref else (Shaped(self.sizes, tuple(self.cells)),)
