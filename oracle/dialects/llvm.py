"""Functions, globals, constants and aggregates. Branches are in `cf.py`, and the rest in the `llvm_` files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..execution import lowering, memory
from ..execution.encoding import UNDEF, layout_for, repeated
from ..execution.floats import float_bits, round_float
from ..execution.heap import Accesses, Buffer, MemRef, Pointer
from ..execution.layout import Layout, alignment_of, size_of
from ..execution.literals import element_count, literal, width_of
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import OPS, Effect, Role, computes, declare, entry_of, executes
from ..execution.shortcuts import function_of
from ..execution.stops import Aborted, Inconclusive, Undefined, UndefinedByPoison
from ..execution.values import POISON, Aggregate, Datum, Open, Operands, Shaped, wrap
from ..ir import Op, attributes
from ..ir.llvm_types import is_aggregate, member_count, member_of, nested_arrays, signature
from ..ir.syntax import scan_dictionary
from ..ir.types import MemRefType, element_of, float_width, is_scalar, vector_type
from .control import decided
from .func import invoke
from .lanes import whole

_FROZEN = Reason(Why.OPEN, "poison that is frozen")

declare("llvm.func", effects=Effect.UNKNOWN, isolated=True, symbol=True, function=True, role=Role.SCAFFOLD)


@executes("llvm.return", terminator=True)
def return_(machine: Machine, op: Op, operands: Operands) -> Operands:
    if op.parent and op.parent.name == "func.func":  # a conversion could not take the function, and took this
        raise Inconclusive("a function of which only the return is lowered")
    return operands


def _numbers(text: str) -> list[tuple[Any, str]]:
    """All that an attribute holds, each with the type that it has there."""
    if text.startswith('"'):
        pieces = re.findall(rb"\\([0-9A-Fa-f]{2})|\\?(.)", text[1 : text.rindex('"')].encode(), re.DOTALL)
        return [(int(code, 16) if code else plain[0], "i8") for code, plain in pieces]
    if text.startswith("["):
        return [number for item in attributes.items(text) for number in _numbers(item)]
    number, colon, type = text.rpartition(" : ")
    if not colon:
        number, type = text, "i1" if text in ("true", "false") else "f64" if "." in text else "i64"
    if not re.match(r"[-\dtf]|dense<|sparse<", number):
        raise Inconclusive(Reason(Why.UNKNOWN_ATTRIBUTE, re.split("[< ]", number)[0]))
    held = literal(text, type)
    return [(each, element_of(type)) for each in (held.elements if isinstance(held, Shaped) else (held,))]


def value_of(text: str, type: str, vscale: int = 1) -> Datum:
    """The type decides. An attribute may be an `index`, or a small float that is kept as its bits."""
    numbers = _numbers(text)
    rest: Iterator[tuple[Any, str]] = iter(numbers)

    def built(type: str) -> Datum:
        if is_aggregate(type):
            return Aggregate(built(member_of(type, i)) for i in range(element_count((member_count(type),))))
        if vector := vector_type(type):
            sizes = vector.sizes(vscale)  # a scalable one is a splat
            return Shaped(sizes, tuple(built(vector.element) for _ in range(element_count(sizes))))
        number, written = next(rest, numbers[-1] if numbers else (0, "i64"))
        if float_width(type):
            return round_float(number, type)
        return wrap(float_bits(number, written) if isinstance(number, float) else number, width_of(type))

    return built(type)


@computes("llvm.mlir.constant")
def constant(op: Op) -> Callable[[], Datum]:
    value = value_of(op["value"], op.result.type)
    return lambda: value


def _scaled_constant(machine: Machine, op: Op, operands: Operands) -> Operands:
    """An array of scalable vectors takes the machine."""
    if "[" in op.result.type:
        return (value_of(op["value"], op.result.type, machine.scale()),)
    return (function_of(op, constant)(),)


OPS["llvm.mlir.constant"] = replace(OPS["llvm.mlir.constant"], execute=_scaled_constant)


@executes("llvm.mlir.undef", constant=True, role=Role.SCAFFOLD)
def undef(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (repeated(machine, UNDEF, op.result.type),)


@executes("llvm.mlir.zero", constant=True, role=Role.SCAFFOLD)
def zero(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (repeated(machine, 0, op.result.type),)


@executes("llvm.freeze", moves=True)
def freeze(machine: Machine, op: Op, operands: Operands) -> Operands:
    def frozen(value: Any, type: str) -> Datum:
        if is_aggregate(type):
            return Aggregate(frozen(each, member_of(type, i)) for i, each in enumerate(_members(value, type)))
        if isinstance(value, Shaped):
            return value._replace(elements=tuple(frozen(lane, element_of(type)) for lane in value.elements))
        if value is not POISON:
            return value
        return repeated(machine, UNDEF, type) if machine.program.is_output else machine.open(_FROZEN)

    return (frozen(operands[0], op.result.type),)


def _members(value: Any, type: str) -> list[Any]:
    """One that is poison or open as a whole is so in each member."""
    if isinstance(value, Aggregate):
        return list(value)
    positions = range(element_count((member_count(type),)))
    return [Open(value.reason, value, i) if isinstance(value, Open) else POISON for i in positions]


@executes("llvm.extractvalue", moves=True)
def extractvalue(machine: Machine, op: Op, operands: Operands) -> Operands:
    value, type = operands[0], op.operands[0].type
    for position in attributes.array(op["position"]):
        value, type = (
            (value if isinstance(value, Aggregate) else _members(value, type))[position],
            member_of(type, position),
        )
    return (whole(machine, op.result, value),)


@executes("llvm.insertvalue", moves=True)
def insertvalue(machine: Machine, op: Op, operands: Operands) -> Operands:
    def inserted(value: Any, type: str, path: tuple[int, ...]) -> Datum:
        if not path:
            return operands[1]
        members = _members(value, type)
        members[path[0]] = inserted(members[path[0]], member_of(type, path[0]), path[1:])
        return Aggregate(members)

    return (inserted(operands[0], op.result.type, attributes.array(op["position"])),)


def _global_storage(machine: Machine, op: Op) -> MemRef:
    type, blocks = op["global_type"], op.regions[0].blocks if op.regions else ()
    if op.get("value") is None and not blocks and "linkage<extern" in (op.get("linkage") or ""):
        raise Inconclusive("external global")
    layout = layout_for(machine, type)
    alignment = max(attributes.integer(op.get("alignment") or "0"), alignment_of(layout, type))
    pointer = lowering.allocate(machine, "global", size_of(layout, type), op, alignment)
    memref = machine.globals[op] = lowering.at(
        machine, pointer, "i8", (size_of(layout, type),)
    )  # it may point to itself
    watchers, machine.heap.watchers = machine.heap.watchers, []
    if text := op.get("value"):
        memory.store(machine, value_of(text, type), pointer, type)
    elif blocks:
        memory.store(machine, machine.enter(op.regions[0])[0], pointer, type)
    machine.heap.watchers = watchers
    memref.buffer.origin = "global" if op.get("constant") is None else "constant"
    return memref


def _seen_as(op: Op) -> str:
    """Arrays of scalars as such, and anything else as bytes."""
    lengths, element = nested_arrays(op["global_type"])
    if is_scalar(element):
        return str(MemRefType(lengths, element))
    if "ptr" in element:
        raise Inconclusive("a public global that holds pointers")
    return str(MemRefType((size_of(Layout(), op["global_type"]),), "i8"))


declare(
    "llvm.mlir.global", effects=Effect.UNKNOWN, isolated=True, symbol=True, storage=_global_storage, seen_as=_seen_as
)


@executes("llvm.mlir.addressof", constant=True, role=Role.PLUMBING)
def addressof(machine: Machine, op: Op, operands: Operands) -> Operands:
    symbol = machine.lookup(op, op["global_name"])
    if entry_of(symbol.name).function:
        return (symbol,)
    buffer = machine.storage(symbol).buffer
    machine.run.has_state |= buffer.origin != "constant"
    return (Pointer(buffer.address, buffer),)


@executes("llvm.call", effects=Effect.UNKNOWN, call=True, family="call")
def call(machine: Machine, op: Op, operands: Operands) -> Operands:
    name = op.get("callee")
    callee, *args = (machine.lookup(op, name), *operands) if name else operands
    if callee is POISON:
        raise UndefinedByPoison("call of poison")
    if not isinstance(callee, Op) and callee.address >= 0:  # an open value has none
        raise Undefined("call of what is no function")
    if not name and len(signature(callee["function_type"])[0]) > len(args):
        raise Undefined("call with too few arguments")
    marks = [scan_dictionary(each, 0)[0] for each in attributes.items(callee.get("arg_attrs") or "[]")]
    promise = callee.get("memory_effects") or callee.get("memory")
    if not (callee.regions and callee.regions[0].blocks and (any(marks) or promise)):
        return invoke(machine, op, callee, args)
    depth = len(machine.heap.stack)
    for position, mark in enumerate(marks):
        if type := mark.get("llvm.byval"):
            size = size_of(layout_for(machine, type), type)
            raw, args[position] = (
                memory.read(machine, args[position], size),
                lowering.allocate(machine, "stack", size, op),
            )
            memory.write(machine, args[position], raw)
    results = _keeping_its_word(machine, op, callee, args, marks, promise or "")
    machine.heap.unwind(depth, op)
    return results


def _keeping_its_word(
    machine: Machine, op: Op, callee: Op, args: list[Any], marks: list[dict[str, str]], promise: str
) -> Operands:
    """A function that writes where its attributes say that it does not is undefined."""
    given: dict[Buffer, bool] = {}
    """For each buffer behind an argument, whether some argument may write to it."""
    for arg, mark in zip(args, marks or [dict[str, str]()] * len(args), strict=False):
        if isinstance(arg, Pointer) and arg.buffer:
            is_free = "llvm.readonly" not in mark and not re.search(r"argMem = (none|read\b)", promise)
            given[arg.buffer] = given.get(arg.buffer, False) or is_free
    spares_others = bool(re.search(r"other = (none|read\b)", promise))
    if all(given.values()) and not spares_others:
        return invoke(machine, op, callee, args)
    first_own = len(machine.heap.buffers)
    machine.heap.watchers.append(seen := Accesses())
    results = invoke(machine, op, callee, args)
    machine.heap.watchers.pop()
    own = {buffer for buffer in machine.heap.buffers[first_own:] if buffer.origin == "stack"}
    for buffer in {buffer for buffer, _ in (*seen.writes, *seen.updates)} - own:
        if not given.get(buffer, not spares_others):
            raise Undefined("a function writes where its attributes say that it does not")
    return results


@executes("llvm.intr.assume", effects=Effect.WRITE)
def assume(machine: Machine, op: Op, operands: Operands) -> Operands:
    if not decided(operands[0]):
        raise Undefined("an assumption does not hold")
    return ()


@executes("llvm.intr.trap", effects=Effect.UNKNOWN)
def trap(machine: Machine, op: Op, operands: Operands) -> Operands:
    raise Aborted("assertion failed")
