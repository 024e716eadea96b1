"""Holds a function against its form in the llvm dialect.

There a memref argument is the fields of its descriptor, or its bare pointer, and several results are one struct.
A C wrapper takes each descriptor by a pointer, and gives a struct through one.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from ..ir import Op
from ..ir.llvm_types import POINTER, lowered, packed, same_but_for_spaces, signature, struct_type
from ..ir.syntax import function_type
from ..ir.types import MemRefType, family_of, is_memref, memref_type, shaped_type
from . import memory
from .encoding import layout_for
from .heap import MemRef, Pointer
from .layout import size_of
from .lowering import allocate, element_in, lift, lower, pointer_of
from .machine import Machine
from .values import Aggregate, Datum, Operands

WRAPPER = "_mlir_ciface_"
"""Before a function's name, it gives that of its C wrapper."""


class Passing(Enum):
    FIELDS = auto()
    BARE = auto()
    WRAPPED = auto()


class Form(NamedTuple):
    """A lowered function: the signature that it had just before, and how memrefs are passed now."""

    inputs: tuple[str, ...]
    results: tuple[str, ...]
    passing: Passing

    @property
    def type(self) -> str:
        return function_type(list(self.inputs), list(self.results))

    def _spread(self, type: str) -> list[str]:
        if not is_memref(type):
            return [lowered(type)]
        if self.passing is not Passing.FIELDS:
            return [POINTER]
        ranked = memref_type(type)
        return [POINTER, POINTER, *["i64"] * (1 + 2 * len(ranked.shape))] if ranked else ["i64", POINTER]

    def fields(self) -> list[int]:
        """The positions of the lowered arguments that stand for memrefs."""
        types = [type for type in self.inputs for _ in self._spread(type)]
        return [position for position, type in enumerate(types) if is_memref(type)]

    def _returned(self) -> tuple[str, ...]:
        is_bare = self.passing is Passing.BARE
        return packed([POINTER if is_bare and is_memref(each) else lowered(each) for each in self.results])

    def _returns_through_pointer(self) -> bool:
        return self.passing is Passing.WRAPPED and any(map(struct_type, self._returned()))

    def fits(self, inputs: Sequence[str], results: Sequence[str]) -> bool:
        spread = [part for each in self.inputs for part in self._spread(each)]
        if self._returns_through_pointer():
            return not results and same_but_for_spaces([POINTER, *spread], inputs)
        return same_but_for_spaces(spread, inputs) and same_but_for_spaces(self._returned(), results)

    def _lower(self, machine: Machine, value: Datum, type: str) -> Any:
        if self.passing is Passing.BARE and isinstance(value, MemRef):
            return pointer_of(machine, value, element_in(type))
        return lower(machine, value, type)

    def arguments(self, machine: Machine, args: Operands) -> list[Any]:
        given: list[Any] = []
        for value, type in zip(args, self.inputs, strict=True):
            low = self._lower(machine, value, type)
            if not is_memref(type) or self.passing is Passing.BARE:
                given.append(low)
            elif self.passing is Passing.WRAPPED:
                given.append(_room_for(machine, lowered(type)))
                memory.store(machine, low, given[-1], lowered(type))
            else:
                given += _leaves(low) if isinstance(low, Aggregate) else [low] * len(self._spread(type))
        return given

    def call(self, machine: Machine, function: Op, args: Operands) -> Operands:
        """As a caller that has not been lowered."""
        given = self.arguments(machine, args)
        if self._returns_through_pointer():
            machine.call(function, [room := _room_for(machine, self._returned()[0]), *given])
            results: Any = [memory.load(machine, room, self._returned()[0])]
        else:
            results = machine.call(function, given)
        if len(self.results) > 1:
            results = results[0] if isinstance(results[0], Aggregate) else [results[0]] * len(self.results)
        lifted = [lift(machine, value, type) for value, type in zip(results, self.results, strict=True)]
        for value, type, memref in zip(results, self.results, lifted, strict=True):
            if isinstance(memref, MemRef) and not memref_type(type) and value[1].buffer.origin == "heap":
                machine.heap.release(value[1].buffer, function)  # the descriptor is the caller's to free
        return lifted

    def taken(self, machine: Machine, args: Operands) -> list[Datum]:
        """The arguments of a lowered call, as a callee that has not been lowered sees them."""
        rest, values = iter(args[self._returns_through_pointer() :]), list[Datum]()
        for type in self.inputs:
            parts = [next(rest) for _ in self._spread(type)]
            if not is_memref(type) or self.passing is Passing.BARE:
                value = parts[0]
            elif self.passing is Passing.WRAPPED:
                value = memory.load(machine, parts[0], lowered(type))
            else:
                value = descriptor_of(parts)
            values.append(lift(machine, value, type))
        return values

    def given(self, machine: Machine, args: Operands, results: Operands) -> list[Datum]:
        """What that callee gives, as the lowered call with these arguments gets it."""
        low: list[Datum] = [
            self._lower(machine, value, type) for value, type in zip(results, self.results, strict=True)
        ]
        low = [Aggregate(low)] if len(low) > 1 else low
        if not self._returns_through_pointer():
            return low
        memory.store(machine, low[0], args[0], self._returned()[0])
        return []


def _room_for(machine: Machine, type: str) -> Pointer:
    return allocate(machine, "global", size_of(layout_for(machine, type), type), None)


def _leaves(value: Any) -> list[Any]:
    return [leaf for member in value for leaf in _leaves(member)] if isinstance(value, Aggregate) else [value]


def descriptor_of(fields: Sequence[Any]) -> Aggregate:
    rank = (len(fields) - 3) // 2
    extents = [Aggregate(fields[3 : 3 + rank]), Aggregate(fields[3 + rank :])] if rank > 0 else []
    return Aggregate((*fields[:3], *extents))


def _bufferized(type: str) -> str:
    if family_of(type) != "tensor":
        return type
    ranked = shaped_type(type)
    return str(MemRefType(ranked.shape, ranked.element)) if ranked else type.replace("tensor", "memref", 1)


def _before_lowering(old: str) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """It may have been bufferized on its way, and its memref results may have become arguments."""
    inputs, results = (tuple(map(_bufferized, types)) for types in signature(old))
    yield inputs, results
    yield (*inputs, *filter(is_memref, results)), tuple(each for each in results if not is_memref(each))


@lru_cache(maxsize=1024)
def form_of(old: str, new: str, *, is_wrapper: bool = False) -> Form | None:
    """Of two function types. None unless the second is a lowering of the first."""
    if not (old.startswith("(") and new.startswith("!llvm.func<")):
        return None
    ways = [Passing.WRAPPED] if is_wrapper else [Passing.FIELDS, Passing.BARE]
    forms = (Form(*types, way) for types in _before_lowering(old) for way in ways)
    return next((form for form in forms if form.fits(*signature(new))), None)
