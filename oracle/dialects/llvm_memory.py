"""Pointers, and the ops of the llvm dialect that read and write through them."""

from functools import partial
from typing import Any

from ..execution import lowering, memory
from ..execution.encoding import encode, layout_for
from ..execution.heap import Pointer
from ..execution.layout import POINTER_WIDTH, Layout, alignment_of, offset_of, size_of, stored_size
from ..execution.literals import width_of
from ..execution.machine import Machine
from ..execution.registry import Effect, Role, entry_of, executes
from ..execution.stops import Inconclusive, Undefined, UndefinedByPoison
from ..execution.values import POISON, Aggregate, Datum, Handle, Open, Operands, unsigned, wrap
from ..ir import Op, attributes
from ..ir.llvm_types import member_of, struct_type
from ..ir.types import element_of
from .control import decided
from .lanes import apply, at, made, on_shapes, whole

DYNAMIC = -(2**31)
"""Among the constant indices of a GEP: take the next operand instead."""
INBOUNDS, NUSW, NUW = 1, 2, 4
_LEAST, _ADDRESSES = -(2 ** (POINTER_WIDTH - 1)), 2**POINTER_WIDTH


def alignment_in(op: Op) -> int:
    """0 if it has that of its type."""
    return attributes.integer(op.get("alignment") or "0")


@executes("llvm.alloca", effects=Effect.ALLOCATE, role=Role.PLUMBING)
def alloca(machine: Machine, op: Op, operands: Operands) -> Operands:
    if operands[0] is POISON:
        raise UndefinedByPoison("allocation of a negative or poison size")
    type, count = op["elem_type"], unsigned(operands[0], width_of(op.operands[0].type))
    layout = layout_for(machine, type)
    alignment = alignment_in(op) or alignment_of(layout, type)
    return (lowering.allocate(machine, "stack", count * size_of(layout, type), op, alignment),)


def _is_ordered(access: Op) -> bool:
    """The first two orderings are `not_atomic` and `unordered`."""
    return access.get("volatile_") is not None or attributes.integer(access.get("ordering") or "0") > 1


@executes("llvm.load", effects=Effect.READ, is_ordered=_is_ordered, role=Role.PLUMBING)
def load(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (whole(machine, op.result, memory.load(machine, operands[0], op.result.type, alignment_in(op))),)


@executes("llvm.store", effects=Effect.WRITE, role=Role.PLUMBING)
def store(machine: Machine, op: Op, operands: Operands) -> Operands:
    memory.store(
        machine, whole(machine, op.operands[0], operands[0]), operands[1], op.operands[0].type, alignment_in(op)
    )
    return ()


def _flags_of(gep: Op) -> int:
    """Up to 20, it can only be `inbounds`."""
    flags = attributes.integer(gep.get("noWrapFlags") or "0") | INBOUNDS * (gep.get("inbounds") is not None)
    return flags | NUSW * (flags & INBOUNDS)


def _steps(layout: Layout, gep: Op, dynamic: list[int]) -> list[tuple[int, int]]:
    """For each index: its value, and the bytes that one of it moves."""
    rest, type, steps = iter(dynamic), gep["elem_type"], list[tuple[int, int]]()
    for number, raw in enumerate(attributes.array(gep["rawConstantIndices"])):
        index = next(rest) if raw == DYNAMIC else raw
        if number and struct_type(type):
            steps.append((1, offset_of(layout, type, index)))
            type = member_of(type, index)
        else:
            type = member_of(type, 0) if number else type
            steps.append((index, size_of(layout, type)))
    return steps


def _advanced(base: Pointer, steps: list[tuple[int, int]], flags: int) -> Pointer | None:
    def is_inside(address: int) -> bool:
        return bool(base.buffer and 0 <= address - base.buffer.address <= base.buffer.size)

    signed = plain = 0
    for given, size in steps:
        index = wrap(given, POINTER_WIDTH)
        signed, plain = signed + index * size, plain + unsigned(index, POINTER_WIDTH) * size
        is_exact = index == given and all(_LEAST <= each < -_LEAST for each in (index * size, signed))
        if flags & NUSW and not (is_exact and 0 <= base.address + signed < _ADDRESSES):
            return POISON
        if flags & NUW and (given >= _ADDRESSES or base.address + plain >= _ADDRESSES):
            return POISON
        if flags & INBOUNDS and index * size and not (is_inside(base.address) and is_inside(base.address + signed)):
            return POISON
    return memory.moved(base, signed)


def _lane_by_lane(machine: Machine, op: Op, operands: Operands, meaning: Any) -> Operands:
    """For an op on pointers, or on vectors of them. A scalar operand goes with every lane."""

    def lane(point: tuple[int, ...]) -> Datum:
        given = [at(each, point) for each in operands]
        for each in given:
            if each is POISON or isinstance(each, Open):
                return POISON if each is POISON else Open(each.reason)
            if isinstance(each, Op):
                raise Inconclusive("the address of a function")
        return meaning(*given)

    return (made(machine, op.result, lane),)


@on_shapes("llvm.getelementptr")
def getelementptr(machine: Machine, op: Op, operands: Operands) -> Operands:
    layout, flags = layout_for(machine, op["elem_type"]), _flags_of(op)

    def address(base: Pointer, *dynamic: int) -> Datum:
        return _advanced(base, _steps(layout, op, list(dynamic)), flags)

    return _lane_by_lane(machine, op, operands, address)


@on_shapes("llvm.ptrtoint")
def ptrtoint(machine: Machine, op: Op, operands: Operands) -> Operands:
    def number(pointer: Pointer) -> Datum:
        return wrap(machine.heap.address_of(pointer), width_of(element_of(op.result.type)))

    return _lane_by_lane(machine, op, operands, number)


@on_shapes("llvm.inttoptr")
def inttoptr(machine: Machine, op: Op, operands: Operands) -> Operands:
    def pointer(number: int) -> Datum:
        return machine.heap.pointer_to(unsigned(number, min(width_of(element_of(op.operands[0].type)), POINTER_WIDTH)))

    return _lane_by_lane(machine, op, operands, pointer)


@executes("llvm.addrspacecast", cast=True, moves=True)
def addrspacecast(machine: Machine, op: Op, operands: Operands) -> Operands:
    return operands


def _length(op: Op, operands: Operands) -> int:
    if len(operands) < 3:
        return attributes.integer(op["len"])
    if operands[2] is POISON:
        raise UndefinedByPoison("a poison length")
    return unsigned(operands[2], width_of(op.operands[2].type))


@executes("llvm.intr.memmove", effects=Effect.READ | Effect.WRITE, family="llvm.intr.memcpy")
def memmove(machine: Machine, op: Op, operands: Operands) -> Operands:
    if length := _length(op, operands):
        memory.write(machine, operands[0], memory.read(machine, operands[1], length))
    return ()


@executes("llvm.intr.memcpy.inline", effects=Effect.READ | Effect.WRITE, family="llvm.intr.memcpy")
@executes("llvm.intr.memcpy", effects=Effect.READ | Effect.WRITE)
def memcpy(machine: Machine, op: Op, operands: Operands) -> Operands:
    memmove(machine, op, operands)
    length = _length(op, operands)
    if length and 0 < abs(operands[0].address - operands[1].address) < length:
        raise Undefined("overlapping copy")
    return ()


@executes("llvm.intr.memset.inline", effects=Effect.WRITE, family="llvm.intr.memset")
@executes("llvm.intr.memset", effects=Effect.WRITE)
def memset(machine: Machine, op: Op, operands: Operands) -> Operands:
    if length := _length(op, operands):
        memory.place_of(machine, operands[0], length)
        memory.write(machine, operands[0], encode(Layout(), operands[1], "i8") * length)
    return ()


_UPDATES = {
    **dict(enumerate(("", "addi", "subi", "andi", "nand", "ori", "xori", "maxsi", "minsi", "maxui", "minui"))),
    **{11: "addf", 12: "subf", 13: "maxnumf", 14: "minnumf", 19: "maximumf", 20: "minimumf"},
}
"""By the number of an `atomicrmw`, its op of arith."""


def _atomically(machine: Machine, op: Op, pointer: Any, type: str, change: Any, how: str) -> Datum:
    size = stored_size(layout_for(machine, type), type)
    with machine.heap.atomically(*memory.place_of(machine, pointer, size), how):
        old = memory.load(machine, pointer, type, alignment_in(op))
        memory.store(machine, change(old), pointer, type, alignment_in(op))
    return old


@executes("llvm.atomicrmw", effects=Effect.UNKNOWN)
def atomicrmw(machine: Machine, op: Op, operands: Operands) -> Operands:
    name, type = _UPDATES.get(attributes.integer(op["bin_op"])), op.result.type
    if name is None:
        raise Inconclusive("an unknown kind of reduction")

    def change(old: Datum) -> Datum:
        if name == "nand":
            return apply(
                machine, "arith.xori", (type,) * 3, apply(machine, "arith.andi", (type,) * 3, old, operands[1]), -1
            )
        return apply(machine, f"arith.{name}", (type,) * 3, old, operands[1]) if name else operands[1]

    how = name if entry_of(f"arith.{name}").associative and not op.is_used() else ""
    return (_atomically(machine, op, operands[0], type, change, how),)


@executes("llvm.cmpxchg", effects=Effect.UNKNOWN)
def cmpxchg(machine: Machine, op: Op, operands: Operands) -> Operands:
    pointer, expected, new = operands
    is_equal: list[Any] = []

    def change(old: Any) -> Datum:
        if old is POISON or expected is POISON:
            raise Inconclusive("an exchange that compares poison")
        if isinstance(old, Open):
            raise Inconclusive(old.reason)
        is_equal.append(-decided(old == expected))
        return new if is_equal[0] else old

    return (Aggregate((_atomically(machine, op, pointer, op.operands[1].type, change, ""), is_equal[0])),)


class _StackMark(Handle):
    __slots__ = ("depth",)

    def __init__(self, depth: int) -> None:
        self.depth = depth


@executes("llvm.intr.stacksave", effects=Effect.UNKNOWN)
def stacksave(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (_StackMark(len(machine.heap.stack)),)


@executes("llvm.intr.stackrestore", effects=Effect.UNKNOWN)
def stackrestore(machine: Machine, op: Op, operands: Operands) -> Operands:
    if not isinstance(operands[0], _StackMark):
        raise Undefined("a restore of what no stacksave gave")
    machine.heap.unwind(operands[0].depth, op)
    return ()


def _lifetime(machine: Machine, op: Op, operands: Operands, *, ends: bool) -> Operands:
    """Either one leaves the contents undefined."""
    pointer = operands[0]
    if isinstance(pointer, Pointer) and (buffer := pointer.buffer):
        if buffer not in machine.heap.stack or pointer.address != buffer.address:
            raise Inconclusive("a lifetime of what is no whole alloca")
        buffer.cells, buffer.freed_by = {}, op if ends else None
    return ()


executes("llvm.intr.lifetime.start", effects=Effect.UNKNOWN, family="lifetime")(partial(_lifetime, ends=False))
executes("llvm.intr.lifetime.end", effects=Effect.UNKNOWN, family="lifetime")(partial(_lifetime, ends=True))


def _hint(machine: Machine, op: Op, operands: Operands) -> Operands:
    return ()


for _name in ("prefetch", "dbg.value", "dbg.declare", "dbg.label", "experimental.noalias.scope.decl"):
    executes(f"llvm.intr.{_name}", effects=Effect.UNKNOWN, has_exact_effects=False)(_hint)
executes("llvm.fence", effects=Effect.UNKNOWN)(_hint)
