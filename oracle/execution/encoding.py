"""Between values and the bytes that stand for them.

A byte is a number, poison, `UNDEF`, or a `Part` of a value whose bits we do not have or may not rely on.

LLVM's `undef` may be any value, and another at each use. In a pass's input we take it for poison, which claims less.
In an output we take one arbitrary value, which the output may well give. Neither can raise a false alarm.
"""

import math
from typing import Any, NamedTuple

from ..ir import Op
from ..ir.llvm_types import is_aggregate, is_pointer, member_count, member_of
from ..ir.types import float_width, vector_type
from .floats import float_bits, float_from_bits
from .heap import MAX_ELEMENTS, Pointer
from .layout import Layout, bits_in, offset_of, stored_size
from .machine import Machine
from .reasons import Reason, Why
from .stops import Inconclusive, Limit
from .values import POISON, Aggregate, Datum, Open, Shaped, unsigned, wrap

UNDEF = object()
_GARBAGE = 0xA5
NAN_BITS = Reason(Why.OPEN, "bits of a NaN")


class Part(NamedTuple):
    """One byte of a pointer, a NaN, an open value, or a value that does not fill its last byte."""

    value: Any
    type: str
    position: int


def layout_for(machine: Machine, type: str) -> Layout:
    if not (layout := machine.program.layout):
        raise Inconclusive("a data layout that is big-endian or not of 64 bits")
    return layout._replace(vscale=machine.scale()) if "[" in type or "?" in type else layout


def modest_size(layout: Layout, type: str) -> int:
    """Of a value that is about to be made whole."""
    if (size := stored_size(layout, type)) > 16 * MAX_ELEMENTS:
        raise Limit("aggregate too large")
    return size


def encode(layout: Layout, value: Any, type: str) -> list[Any]:
    size = modest_size(layout, type)
    if value is POISON:
        return [POISON] * size
    if isinstance(value, Aggregate):
        raw: list[Any] = []
        for position, member in enumerate(value):
            raw += [UNDEF] * (offset_of(layout, type, position) - len(raw))
            raw += encode(layout, member, member_of(type, position))
        return raw + [UNDEF] * (size - len(raw))
    if isinstance(value, Shaped) and not bits_in(layout, element := member_of(type, 0)) % 8:
        return [byte for lane in value.elements for byte in encode(layout, lane, element)]
    if isinstance(value, int | float) and value == value and not bits_in(layout, type) % 8:
        return list(_bits(value, type, 8 * size).to_bytes(size, "little"))
    return [Part(value, type, position) for position in range(size)]


def decode(machine: Machine, layout: Layout, raw: list[Any], type: str) -> Datum:
    if raw and isinstance(first := raw[0], Part) and first.type == type and _is_whole(raw):
        return first.value
    if is_aggregate(type):
        members = [(offset_of(layout, type, i), member_of(type, i)) for i in range(member_count(type))]
        return Aggregate(
            decode(machine, layout, raw[at : at + stored_size(layout, each)], each) for at, each in members
        )
    vector, width = vector_type(type), bits_in(layout, type)
    lane = bits_in(layout, vector.element) if vector else width
    if vector and not lane % 8:
        pieces = (raw[at : at + lane // 8] for at in range(0, len(raw), lane // 8))
        return Shaped((width // lane,), tuple(decode(machine, layout, each, vector.element) for each in pieces))
    numbers = [each if isinstance(each, int) else _number(machine, layout, each, width) for each in raw]
    if any(each is POISON for each in numbers):
        return POISON
    if vague := [each for each in numbers if isinstance(each, Open)]:
        return machine.open(vague[0].reason, type, numbers)
    bits = int.from_bytes(numbers, "little")
    if bits >> width and not machine.program.is_output:  # no store of this type has left that
        return POISON
    if vector:
        return Shaped((width // lane,), tuple(wrap(bits >> at, lane) for at in range(0, width, lane)))
    if is_pointer(type):
        return machine.heap.pointer_to(bits)
    return float_from_bits(bits, type) if float_width(type) else wrap(bits, width)


def _is_whole(raw: list[Any]) -> bool:
    value = raw[0].value
    return all(isinstance(each, Part) and each.value is value and each.position == i for i, each in enumerate(raw))


def _bits(value: float, type: str, width: int) -> int:
    return float_bits(value, type) if isinstance(value, float) else unsigned(value, width)


def _number(machine: Machine, layout: Layout, byte: Any, wanted: int) -> Any:
    """A byte, for a load of `wanted` bits that did not find a value of its own type."""
    if not isinstance(byte, Part):
        return _GARBAGE if byte is UNDEF and machine.program.is_output else POISON
    value, type, position = byte
    if isinstance(value, Op):
        raise Inconclusive("the address of a function")
    if isinstance(value, Pointer):
        return machine.heap.address_of(value) >> 8 * position & 0xFF
    lanes: Any = value.elements if isinstance(value, Shaped) else (value,)
    if any(lane is POISON for lane in lanes):
        return POISON
    for lane in lanes:
        if isinstance(lane, Open) or (isinstance(lane, float) and math.isnan(lane)):
            return machine.open(lane.reason if isinstance(lane, Open) else NAN_BITS, value, type, position)
    width = bits_in(layout, type)
    if width != wanted and 8 * (position + 1) > width and not machine.program.is_output:  # the rest is unspecified
        return POISON
    each = width // len(lanes)
    return sum(unsigned(lane, each) << i * each for i, lane in enumerate(lanes)) >> 8 * position & 0xFF


def repeated(machine: Machine, byte: object, type: str) -> Datum:
    """The value of which each byte is this."""
    key = type, byte, machine.scale() if "[" in type or "?" in type else 0
    if key not in machine.program.repeats:
        layout = layout_for(machine, type)
        machine.program.repeats[key] = decode(machine, layout, [byte] * modest_size(layout, type), type)
    return machine.program.repeats[key]
