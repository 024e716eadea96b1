"""Accesses to bytes, through pointers."""

from collections.abc import Sequence
from typing import Any

from .encoding import UNDEF, decode, encode, layout_for, modest_size
from .heap import MAX_ELEMENTS, Buffer, Pointer, dangling
from .layout import alignment_of
from .machine import Machine
from .stops import Inconclusive, Limit, OutOfBounds, Undefined, UndefinedByPoison
from .values import POISON, Datum


def place_of(machine: Machine, pointer: Any, size: int, alignment: int = 1) -> tuple[Buffer, int]:
    """Where so many bytes start, once the access is known to be allowed."""
    if pointer is POISON:
        raise UndefinedByPoison("access through a poison pointer")
    buffer: Buffer | None = getattr(pointer, "buffer", None)  # a function has none
    if not buffer:
        raise OutOfBounds("access out of bounds")
    if buffer.freed_by:
        raise dangling(buffer)
    if not buffer.coding:
        raise Inconclusive("a pointer that is made from the address of a memref")
    start = pointer.address - buffer.address
    if start < 0 or start + size > buffer.size:
        raise OutOfBounds("access out of bounds")
    # Each of our buffers starts on every boundary, but an input may count only on the one that it asked for.
    if start % alignment or (0 < buffer.alignment < alignment and not machine.program.is_output):
        raise Undefined("access that is not aligned")
    if size > 16 * MAX_ELEMENTS:
        raise Limit("access too large")
    machine.burn(size // 32)
    return buffer, start


def read(machine: Machine, pointer: Any, size: int, alignment: int = 1) -> list[Any]:
    buffer, start = place_of(machine, pointer, size, alignment)
    for watcher in machine.heap.watchers:
        watcher.reads.update((buffer, at // buffer.unit) for at in range(start, start + size))
    held = buffer.cells.get
    return [held(at, UNDEF) for at in range(start, start + size)]


def write(machine: Machine, pointer: Any, raw: Sequence[Any], alignment: int = 1) -> None:
    buffer, start = place_of(machine, pointer, len(raw), alignment)
    machine.heap.note_write(buffer)
    for watcher in machine.heap.watchers:
        watcher.writes.update((buffer, at // buffer.unit) for at in range(start, start + len(raw)))
    buffer.cells.update(enumerate(raw, start))


def load(machine: Machine, pointer: Any, type: str, alignment: int = 0) -> Datum:
    """Without an `alignment`, it has that of its type."""
    layout = layout_for(machine, type)
    raw = read(machine, pointer, modest_size(layout, type), alignment or alignment_of(layout, type))
    return decode(machine, layout, raw, type)


def store(machine: Machine, value: Datum, pointer: Any, type: str, alignment: int = 0) -> None:
    layout = layout_for(machine, type)
    write(machine, pointer, encode(layout, value, type), alignment or alignment_of(layout, type))


def moved(pointer: Any, distance: int) -> Pointer | None:
    return POISON if pointer is POISON else Pointer((pointer.address + distance) % 2**64, pointer.buffer)
