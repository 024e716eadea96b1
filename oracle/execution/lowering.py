"""Between a value and its lowered form, such as a memref and its descriptor.

A buffer holds elements until a pointer to it is made. From then on it holds bytes, and a memref reads those.
"""

import math
from dataclasses import replace
from typing import Any

from ..ir import Op
from ..ir.llvm_types import POINTER, lowered
from ..ir.syntax import scan_list
from ..ir.types import MemRefType, ShapedType, float_width, is_memref, memref_type, vector_type
from . import memory
from .encoding import NAN_BITS, encode, layout_for
from .floats import float_bits, float_from_bits
from .heap import Buffer, ByteView, MemRef, Origin, Pointer, Regrouped, row_major
from .layout import size_of
from .machine import Machine
from .stops import Inconclusive, Undefined
from .values import POISON, Aggregate, Datum, Open, Shaped, wrap

_MOST_DIMENSIONS = 32


class _Bytes:
    """The `Coding` of buffers on one machine."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def load(self, buffer: Buffer, position: int, type: str) -> Datum:
        held = memory.load(self.machine, Pointer(buffer.address + position, buffer), lowered(type), 1)
        return lift(self.machine, held, type)

    def store(self, value: Datum, buffer: Buffer, position: int, type: str) -> None:
        pointer = Pointer(buffer.address + position, buffer)
        memory.store(self.machine, lower(self.machine, value, type), pointer, lowered(type), 1)


def allocate(machine: Machine, origin: Origin, size: int, op: Op | None, alignment: int = 0) -> Pointer:
    """So many bytes."""
    buffer = machine.heap.allocate(origin, (size,), op).buffer
    buffer.coding, buffer.view, buffer.grain = _Bytes(machine), ByteView(0, 1, "i8"), "bytes"
    buffer.alignment = alignment
    return Pointer(buffer.address, buffer)


def _view(machine: Machine, shift: int, element: str) -> ByteView:
    return ByteView(shift, size_of(layout_for(machine, lowered(element)), lowered(element)), element)


def pointer_of(machine: Machine, memref: MemRef, element: str) -> Pointer:
    """The aligned one."""
    if isinstance(memref, Regrouped):
        lanes = vector_type(element)
        assert memref.base and lanes
        held = lanes.element if memref.base_lanes is None else str(lanes._replace(shape=memref.base_lanes))
        if lanes.scalable:
            raise Inconclusive("one buffer accessed as two types")
        start = pointer_of(machine, memref.base, held)
        return replace(start, address=start.address + memref.base.offset * _view(machine, 0, held).size)
    buffer = memref.buffer
    if memref.view and memref.view.size != _view(machine, 0, element).size:
        raise Inconclusive("a view of elements that LLVM pads")
    if not buffer.coding:
        _turn_into_bytes(machine, buffer, "i8" if memref.view else element)
    return Pointer(memref.address(), buffer)


def _turn_into_bytes(machine: Machine, buffer: Buffer, element: str) -> None:
    grain: Any = buffer.grain
    view, cells = _view(machine, 0, element), buffer.cells
    held = element if grain in (None, "elements") else grain[0]
    machine.burn(len(cells) // 4)
    buffer.cells, buffer.size, buffer.unit = {}, buffer.size * view.size, view.size
    buffer.coding, buffer.view, buffer.grain = _Bytes(machine), view, "bytes"
    layout = layout_for(machine, lowered(held))
    for position, value in cells.items():
        raw = encode(layout, lower(machine, value, held), lowered(held))
        buffer.cells.update(enumerate(raw, position * view.size))


def lower(machine: Machine, value: Any, type: str) -> Datum:
    if value is POISON or isinstance(value, Open | int):
        return value
    if isinstance(value, float) and float_width(type) <= 8:
        return machine.open(NAN_BITS) if math.isnan(value) else wrap(float_bits(value, type), float_width(type))
    if isinstance(value, Shaped) and (vector := vector_type(type)):
        return _rows([lower(machine, lane, vector.element) for lane in value.elements], value.sizes or (1,))
    if not isinstance(value, MemRef):
        return value
    descriptor = _descriptor(machine, value, element_in(type))
    if memref_type(type):
        return descriptor
    ranked = lowered(str(MemRefType(value.sizes, "i8")))
    spot = allocate(machine, "global", size_of(layout_for(machine, ranked), ranked), None)
    memory.store(machine, descriptor, spot, ranked)
    return Aggregate((len(value.sizes), spot))


def element_in(type: str) -> str:
    """Of a memref, ranked or not."""
    ranked = memref_type(type)
    return ranked.element if ranked else scan_list(type, len("memref"))[0][0].removeprefix("*x")


def _rows(lanes: list[Datum], sizes: tuple[int, ...]) -> Datum:
    if len(sizes) == 1:
        return Shaped(sizes, tuple(lanes))
    step = math.prod(sizes[1:])
    return Aggregate(_rows(lanes[start : start + step], sizes[1:]) for start in range(0, len(lanes), step))


def _descriptor(machine: Machine, memref: MemRef, element: str) -> Aggregate:
    extents = [Aggregate(memref.sizes), Aggregate(memref.strides)] if memref.sizes else []
    (allocated,) = (memref.view and memref.view.allocated) or [Pointer(memref.buffer.address, memref.buffer)]
    return Aggregate((allocated, pointer_of(machine, memref, element), memref.offset, *extents))


def lift(machine: Machine, value: Any, type: str) -> Datum:
    """The reverse of `lower`. What describes no memref gives poison."""
    if value is POISON or isinstance(value, Open):
        return value
    if isinstance(value, int):
        return float_from_bits(value, type) if float_width(type) else value
    if vector := vector_type(type):
        return _vector(machine, value, vector)
    if not is_memref(type):
        return value
    if ranked := memref_type(type):
        return _memref(machine, value, ranked)
    rank, pointer = value
    if rank is POISON or not 0 <= rank <= _MOST_DIMENSIONS:
        return POISON
    ranked = MemRefType((None,) * rank, element_in(type), (None,) * rank, None)
    try:
        return _memref(machine, memory.load(machine, pointer, lowered(str(ranked)), 1), ranked)
    except Undefined:
        return POISON


def _vector(machine: Machine, value: Any, type: ShapedType) -> Shaped:
    def lanes(part: Any, sizes: tuple[int, ...]) -> list[Any]:
        if isinstance(part, Open):
            return [Open(part.reason, part, lane) for lane in range(math.prod(sizes))]
        if part is POISON:
            return [POISON] * math.prod(sizes)
        return list(part.elements) if len(sizes) < 2 else [lane for row in part for lane in lanes(row, sizes[1:])]

    sizes = machine.sizes_of(type)
    return Shaped(sizes, tuple(lift(machine, lane, type.element) for lane in lanes(value, sizes)))


def _memref(machine: Machine, descriptor: Any, type: MemRefType) -> Datum:
    """Where the descriptor has poison, lowered code takes what the type says."""
    if isinstance(descriptor, Pointer):
        descriptor = (descriptor, descriptor, POISON, POISON, POISON)
    allocated, aligned, offset, *extents = descriptor
    given = [offset, *(number for each in extents for number in each or [POISON] * len(type.shape))]
    static = [type.offset, *type.shape, *type.layout()]
    numbers: list[Any] = [claim if number is POISON else number for number, claim in zip(given, static, strict=True)]
    if vague := [each for each in (aligned, *numbers) if isinstance(each, Open)]:
        raise Inconclusive(vague[0].reason)
    sizes, strides = tuple(numbers[1 : 1 + len(type.shape)]), tuple(numbers[1 + len(type.shape) :])
    if not isinstance(aligned, Pointer) or POISON in numbers or min(sizes, default=0) < 0:
        return POISON
    memref = at(machine, aligned, type.element, sizes).reshaped(numbers[0], sizes, strides)
    memref.view = memref.view and memref.view._replace(allocated=(allocated,))
    return memref


def at(machine: Machine, pointer: Pointer, element: str, sizes: tuple[int, ...]) -> MemRef:
    """The elements that lie there, in row-major order."""
    buffer = pointer.buffer or allocate(machine, "global", 0, None).buffer
    assert buffer
    if not buffer.coding:
        raise Inconclusive("a pointer that is made from the address of a memref")
    return MemRef(buffer, 0, sizes, row_major(sizes), _view(machine, pointer.address - buffer.address, element))


def from_outside(machine: Machine, value: Any, given: str, type: str) -> Datum:
    """An argument of this type, which the caller has written `as_given`."""
    if isinstance(value, MemRef) and type.startswith(POINTER):
        return memory.moved(pointer_of(machine, value, "i8"), value.offset)
    return value if given == type else lower(machine, value, given)
