"""Memory that knows who allocated and who freed each buffer."""

import contextlib
import itertools
import math
import operator
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple, Protocol

from ..ir import Op
from ..ir.affine import affine_map, evaluate
from ..ir.types import MemRefType
from .reasons import Why
from .stops import Inconclusive, Limit, OutOfBounds, Undefined, UndefinedByPoison
from .values import POISON, Datum, Handle, Operands, Shaped, points

Origin = Literal["heap", "stack", "argument", "global", "constant"]
MAX_ELEMENTS = 1 << 16
"""Of a memref that is read or written as a whole. Buffers themselves are sparse and can be any size."""
SHARED_CELLS = "a layout in which elements may share a cell"
_SPAN = 40
"""The bits of an address that say where in its buffer it is."""


class Coding(Protocol):
    """Reads and writes the elements of a memref in a buffer of bytes."""

    def load(self, buffer: "Buffer", position: int, type: str) -> Datum: ...

    def store(self, value: Datum, buffer: "Buffer", position: int, type: str) -> None: ...


class Buffer:
    is_clone = False
    twin: Why | None = None
    """Why nothing may write to it: we have made a copy, of it or for it, where MLIR may have one buffer."""
    is_manual = False
    """The program frees it, or not, and no pass may."""
    has_open_layout = False
    """Its type left the offset or a stride to the implementation, and we have made them up."""
    coding: Coding | None = None
    """If its cells are bytes."""
    view: "ByteView | None" = None
    """Then, how a memref without a view of its own sees them."""
    unit = 1
    """The bytes in what was one cell, by which races are still counted."""
    alignment = 0
    """All that the program may count on, if that is known."""

    def __init__(self, origin: Origin, size: int, allocated_by: Op | None, address: int) -> None:
        self.origin: Origin = origin
        self.size = size
        self.allocated_by = allocated_by
        self.address = address
        self.freed_by: Op | None = None
        self.cells: dict[int, Datum] = {}  # a missing cell is uninitialised, and so poison
        self.grain: object = None  # how a byte buffer has been accessed; see `MemRef.view`


class HeapFault(Undefined):
    """`op` is the bad use or the bad free."""

    def __init__(self, kind: Literal["use-after-free", "double-free"], problem: str, buffer: Buffer) -> None:
        super().__init__(problem)
        self.kind = kind
        self.buffer = buffer


class ByteView(NamedTuple):
    """`memref.view` of a byte buffer: elements of `type`, `size` bytes each, from byte `shift` on."""

    shift: int
    size: int
    type: str
    allocated: tuple[Datum, ...] = ()
    """If the memref is made from a descriptor: its allocated pointer, which need not be in the same buffer."""


@dataclass(frozen=True, slots=True)
class Pointer(Handle):
    address: int
    buffer: Buffer | None = None
    """The one that it may access."""


@dataclass(slots=True)
class MemRef(Handle):
    buffer: Buffer
    offset: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    view: ByteView | None = None
    has_open_strides: bool = False
    """MLIR has several answers for those of its strides that never move to another element."""

    def reshaped(self, offset: int, sizes: tuple[int, ...], strides: tuple[int, ...]) -> "MemRef":
        return MemRef(self.buffer, offset, sizes, strides, self.view, self.has_open_strides)

    def cell(self, indices: Operands) -> int:
        """Where an element lives, once the access is known to be allowed."""
        buffer, position, axis = self.buffer, self.offset, 0
        if buffer.freed_by:
            raise dangling(buffer)
        for index in indices:
            if index is POISON or not 0 <= index < self.sizes[axis]:
                raise OutOfBounds("access out of bounds")
            position += index * self.strides[axis]
            axis += 1  # noqa: SIM113 (`enumerate` takes longer than the loop)
        grain, size = "elements", 1
        if view := self.view or buffer.view:
            position = view.shift + position * view.size
            grain, size = (view.type, view.shift % view.size), view.size
        if position < 0 or position + size > buffer.size:
            raise OutOfBounds("access out of bounds")
        if buffer.grain != grain and not buffer.coding:
            if buffer.grain:
                raise Inconclusive("one buffer accessed as two types")
            buffer.grain = grain
        return position

    def is_whole(self) -> bool:
        """Whether it is all of a modest buffer, in order."""
        buffer = self.buffer
        return (
            not (self.offset or self.view)
            and buffer.grain in (None, "elements")
            and _layout(self.sizes) == (buffer.size, self.strides)
            and buffer.size <= MAX_ELEMENTS
        )

    def address(self) -> int:
        """The aligned pointer, which `memref.view` alone moves."""
        return self.buffer.address + (self.view.shift if self.view else 0)

    def indices(self) -> Iterator[tuple[int, ...]]:
        if math.prod(self.sizes) > MAX_ELEMENTS:
            raise Limit("memref too large")
        return itertools.product(*map(range, self.sizes)) if all(self.sizes) else iter(())

    def elements(self) -> tuple[Datum, ...]:
        if self.buffer.freed_by:
            raise dangling(self.buffer)
        cells = self.buffer.cells
        if self.is_whole():
            return tuple(map(cells.get, range(self.buffer.size)))
        if (coding := self.buffer.coding) and (view := self.view or self.buffer.view):
            return tuple(coding.load(self.buffer, self.cell(index), view.type) for index in self.indices())
        return tuple(cells.get(self.cell(index)) for index in self.indices())


@dataclass(slots=True)
class Regrouped(MemRef):
    """The scalars of a plain memref, grouped into vectors of another shape than its own elements have."""

    base: MemRef | None = None
    lanes: tuple[int, ...] = ()
    base_lanes: tuple[int, ...] | None = None
    """None if the base has scalar elements."""

    def reshaped(self, offset: int, sizes: tuple[int, ...], strides: tuple[int, ...]) -> MemRef:
        return replace(self, offset=offset, sizes=sizes, strides=strides)

    def cell(self, indices: Operands) -> int:
        raise Inconclusive("one buffer accessed as two types")

    def is_whole(self) -> bool:
        return False

    def places(self, indices: Operands) -> Iterator[tuple[tuple[int, ...], int]]:
        """For each lane of an element: the element of the base that it is in, and its lane there."""
        assert self.base
        if any(index is POISON or not 0 <= index < size for index, size in zip(indices, self.sizes, strict=True)):
            raise OutOfBounds("access out of bounds")
        count = math.prod(self.lanes)
        first = (self.offset + sum(index * stride for index, stride in zip(indices, self.strides, strict=True))) * count
        for scalar in range(first, first + count):
            position, lane = divmod(scalar, math.prod(self.base_lanes or ()))
            if position >= math.prod(self.base.sizes):
                raise OutOfBounds("access out of bounds")
            yield points(self.base.sizes)[position], lane


def dangling(buffer: Buffer) -> HeapFault:
    gone = "a stack buffer is used outside its scope" if buffer.origin == "stack" else "use after free"
    return HeapFault("use-after-free", gone, buffer)


@lru_cache(maxsize=1024)
def row_major(sizes: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(sizes[axis + 1 :]) for axis in range(len(sizes)))


@lru_cache(maxsize=1024)
def _layout(sizes: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """The size and strides of a new buffer."""
    return math.prod(sizes), row_major(sizes)


@lru_cache(maxsize=1024)
def overlaps(sizes: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    """Two elements may share a cell, which MLIR allows of no layout."""
    axes = sorted((abs(stride), size) for size, stride in zip(sizes, strides, strict=True) if size > 1)
    reaches = itertools.accumulate(((size - 1) * stride for stride, size in axes), initial=0)
    if min(sizes, default=1) < 1 or all(stride > reach for (stride, _), reach in zip(axes, reaches, strict=False)):
        return False
    count = math.prod(sizes)
    return count > MAX_ELEMENTS or len({sum(map(operator.mul, point, strides)) for point in points(sizes)}) < count


def strided(memref: MemRef, offset: int | None, strides: Sequence[int | None]) -> MemRef:
    """Lay a new buffer out as a strided type demands. What the type leaves dynamic gets gaps."""
    chosen = list(strides)
    span = 2 + sum(abs(stride) * size for stride, size in zip(strides, memref.sizes, strict=True) if stride)
    for axis in reversed(range(len(chosen))):
        if chosen[axis] is None:
            chosen[axis] = span
            span *= max(memref.sizes[axis], 1)
    actual = tuple(stride or 0 for stride in chosen)
    if overlaps(memref.sizes, actual):
        raise (Undefined if memref.buffer.origin == "argument" else Inconclusive)(SHARED_CELLS)
    start = 3 if offset is None else offset
    memref.buffer.size = start + span
    return MemRef(memref.buffer, start, memref.sizes, actual)


def laid_out(memref: MemRef, type: MemRefType) -> MemRef:
    """A new buffer, with the layout of its type."""
    if type.strides is not None:
        return strided(memref, type.offset, type.strides)
    if type.map:
        # No view can reveal such a layout, so any other will do that also gives each element a cell of its own.
        if math.prod(memref.sizes) > MAX_ELEMENTS or not _is_injective(type.map, memref.sizes):
            raise Inconclusive(SHARED_CELLS)
        memref.buffer.has_open_layout = True
    return memref


@lru_cache(maxsize=256)
def _is_injective(layout: str, sizes: tuple[int, ...]) -> bool:
    map_ = affine_map(layout)
    if map_.inputs > len(sizes):
        return False
    try:
        places = {tuple(evaluate(expr, point) for expr in map_.results) for point in points(sizes)}
        return len(places) == math.prod(sizes)
    except ZeroDivisionError:
        return False


Cell = tuple[Buffer, int]


class Accesses:
    """The cells that a stretch of a run touches."""

    def __init__(self) -> None:
        self.reads: set[Cell] = set()
        self.writes: set[Cell] = set()
        self.updates: dict[Cell, str] = {}
        """The atomic ones, each with the name of what was done if its order among the like cannot matter."""

    def races_with(self, other: "Accesses") -> bool:
        """It takes as long as this one is large."""
        return (
            any(cell in other.writes or cell in other.updates for cell in self.reads)
            or any(cell in other.writes or cell in other.reads for cell in (*self.writes, *self.updates))
            or any(cell in other.updates for cell in self.writes)
        )

    def include(self, other: "Accesses") -> None:
        self.reads |= other.reads
        self.writes |= other.writes
        self.updates |= other.updates


class Heap:
    is_upside_down = False
    """It gives out other addresses, so that what depends on them shows."""
    has_shown_addresses = False

    def __init__(self) -> None:
        self.buffers: list[Buffer] = []
        self.stack: list[Buffer] = []
        self.watchers: list[Accesses] = []
        self.frees = 0
        self.wrote_to_twin: Why | None = None

    def allocate(self, origin: Origin, sizes: Operands, op: Op | None = None) -> MemRef:
        sizes = tuple(sizes)
        for size in sizes:
            if size is POISON or size < 0:
                raise UndefinedByPoison("allocation of a negative or poison size")
        count, strides = _layout(sizes)
        if count >= 1 << 32:
            raise Limit("allocation too large")
        buffer = Buffer(origin, count, op, self._address(len(self.buffers)))
        self.buffers.append(buffer)
        if origin == "stack":
            self.stack.append(buffer)
        return MemRef(buffer, 0, sizes, strides)

    def _address(self, number: int) -> int:
        return (-number - 1) % 2**23 << _SPAN | 0x15555 << 16 if self.is_upside_down else number + 1 << _SPAN

    def address_of(self, pointer: Pointer) -> int:
        """For the program to compute with."""
        self.has_shown_addresses |= pointer.buffer is not None
        return pointer.address

    def pointer_to(self, address: int) -> Pointer:
        """It may access the buffer that it lies in or beside."""
        nearest = (address >> _SPAN - 1) + 1 >> 1
        number = 2**23 - 1 - nearest if self.is_upside_down else nearest - 1
        is_known = self.has_shown_addresses and 0 <= number < len(self.buffers)
        return Pointer(address, self.buffers[number] if is_known else None)

    def free(self, memref: MemRef | None, op: Op) -> None:
        self.release(defined(memref).buffer, op)

    def release(self, buffer: Buffer, op: Op) -> None:
        if buffer.origin != "heap":
            raise HeapFault("double-free", f"free of {buffer.origin} memory", buffer)
        if buffer.freed_by:
            raise HeapFault("double-free", "double free", buffer)
        buffer.freed_by = op
        self.frees += 1

    def unwind(self, depth: int, scope: Op) -> None:
        """End the stack buffers made since the stack had `depth` of them."""
        while len(self.stack) > depth:
            self.stack.pop().freed_by = scope

    def load(self, memref: MemRef | None, indices: Operands) -> Datum:
        memref = memref or defined(memref)
        if type(memref) is Regrouped:
            return self._load_lanes(memref, indices)
        cell = memref.cell(indices)
        if (coding := memref.buffer.coding) and (view := memref.view or memref.buffer.view):
            return coding.load(memref.buffer, cell, view.type)
        for watcher in self.watchers:
            watcher.reads.add((memref.buffer, cell))
        return memref.buffer.cells.get(cell)

    def store(self, value: Datum, memref: MemRef | None, indices: Operands) -> None:
        memref = memref or defined(memref)
        if type(memref) is Regrouped:
            return self._store_lanes(value, memref, indices)
        cell = memref.cell(indices)
        if (coding := memref.buffer.coding) and (view := memref.view or memref.buffer.view):
            return coding.store(value, memref.buffer, cell, view.type)
        self.note_write(memref.buffer)
        for watcher in self.watchers:
            watcher.writes.add((memref.buffer, cell))
        memref.buffer.cells[cell] = value

    def note_write(self, buffer: Buffer) -> None:
        if buffer.origin == "constant":
            raise Undefined("store to a constant global")
        if buffer.twin:
            self.wrote_to_twin = buffer.twin

    def _load_lanes(self, memref: Regrouped, indices: Operands) -> Shaped:
        found = ((self.load(memref.base, point), lane) for point, lane in memref.places(indices))
        return Shaped(memref.lanes, tuple(_lane(held, lane) for held, lane in found))

    def _store_lanes(self, value: Datum, memref: Regrouped, indices: Operands) -> None:
        for number, (point, lane) in enumerate(memref.places(indices)):
            new = _lane(value, number)
            if (sizes := memref.base_lanes) is not None:
                old = self.load(memref.base, point)
                new = Shaped(sizes, tuple(new if i == lane else _lane(old, i) for i in range(math.prod(sizes))))
            self.store(new, memref.base, point)

    def update(self, memref: MemRef | None, indices: Operands, change: Callable[[Datum], Datum], how: str) -> Datum:
        """Atomically. Gives what the cell held."""
        memref = defined(memref)
        with self.atomically(memref.buffer, memref.cell(indices), how):
            old = self.load(memref, indices)
            self.store(change(old), memref, indices)
        return old

    @contextlib.contextmanager
    def atomically(self, buffer: Buffer, position: int, how: str) -> Generator[None]:
        """For `how`, see `Accesses.updates`."""
        cell, watchers, self.watchers = (buffer, position // buffer.unit), self.watchers, []
        yield
        self.watchers = watchers
        for watcher in watchers:
            watcher.updates[cell] = how if watcher.updates.get(cell, how) == how else ""

    def fill(self, memref: MemRef, values: Sequence[Datum]) -> MemRef:
        """Give a new buffer its contents."""
        if memref.is_whole():
            memref.buffer.cells, memref.buffer.grain = dict(enumerate(values)), "elements"
        else:
            memref.buffer.cells = dict(zip(map(memref.cell, memref.indices()), values, strict=True))
        return memref


def _lane(datum: Datum, lane: int) -> Datum:
    return datum.elements[lane] if isinstance(datum, Shaped) else datum


def defined(memref: MemRef | None) -> MemRef:
    if memref is None:
        raise UndefinedByPoison("use of a poison memref")
    return memref
