"""Plays all that lies outside a module: its caller, and the functions that it only declares."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..ir import Op
from ..ir.symbols import argument_types
from ..ir.types import FLOAT_WIDTHS, int_width, memref_type
from .heap import Buffer, Heap, MemRef, row_major, strided
from .literals import unsupported
from .runs import Alias, Call, Contents
from .values import POISON, Datum, Inconclusive, wrap

if TYPE_CHECKING:
    from .interpreter import Machine

_INVENTED = (3, 0, -1, 7, 1, -128, 100, 2, -5, 127, 2**31, 12345)
_MOST_WRITTEN = 4096
"""Elements of one global that an outsider writes."""


def pass_in(heap: Heap, function: Op, args: Sequence[Datum]) -> list[Datum]:
    """The arguments, with each memref in a buffer of the caller's."""
    types = argument_types(function)
    given = [
        _buffer(heap, arg, type) if isinstance(arg, Contents) else arg for arg, type in zip(args, types, strict=True)
    ]
    return [
        _alias(given[arg.position], arg, type) if isinstance(arg, Alias) else arg
        for arg, type in zip(given, types, strict=True)
    ]


def _buffer(heap: Heap, contents: Contents, type_text: str) -> MemRef:
    type = memref_type(type_text)
    assert type
    memref = heap.allocate("argument", contents.sizes)
    if type.strides is not None:
        memref = strided(memref, type.offset, type.strides)
    return heap.fill(memref, contents.elements)


def _alias(source: MemRef, alias: Alias, type_text: str) -> MemRef:
    type = memref_type(type_text)
    assert type
    sizes, shift = alias.sizes_in(type, source.sizes), alias.shift
    source.buffer.size += shift
    return source.reshaped(source.offset + shift, sizes, row_major(sizes) if type.strides is None else source.strides)


def observe(value: Datum) -> Datum:
    if isinstance(value, MemRef):
        elements = value.elements()
        if MemRef in map(type, elements):
            elements = [observe(element) for element in elements]
        return Contents(value.sizes, elements)
    return value.get("sym_name") if isinstance(value, Op) else value


def call(machine: Machine, op: Op, callee: str, args: Sequence[Datum]) -> list[Datum]:
    """Record the call, and act as some function might: the same one on both sides of a pass."""
    if machine.heap.watchers:
        raise Inconclusive("external call in a parallel loop")
    if machine.interpreter.like and callee.rpartition("::")[2] not in machine.interpreter.like.names:
        raise Inconclusive("the output calls a library function that the pass has declared")
    machine.run.calls.append(Call(callee, [observe(arg) for arg in args]))
    machine.run.seen.append(_globals(machine))
    if machine.interpreter.callees_write:
        for operand, arg in zip(reversed(op.operands), reversed(args), strict=False):
            _scribble(machine, arg, operand.type)
        write_globals(machine)
    return [_invent(machine, result.type) for result in op.results]


def write_globals(machine: Machine) -> None:
    for op in machine.interpreter.shared.values():
        _scribble(machine, machine.storage(op), op["type"], _MOST_WRITTEN)


def _scribble(machine: Machine, memref: Datum, type_text: str, most: int | None = None) -> None:
    type = memref_type(type_text)
    if type and memref is not POISON and memref.buffer.origin != "constant" and _is_scalar(type.element):
        value = _invent(machine, type.element)
        for index in itertools.islice(memref.indices(), most):
            machine.heap.store(value, memref, index)


def _invent(machine: Machine, type: str) -> Datum:
    if not _is_scalar(type):
        raise unsupported(type)
    salt = sum(arg for arg in machine.args if isinstance(arg, int))
    value = _INVENTED[(salt + 5 * len(machine.run.calls)) % len(_INVENTED)]
    return float(wrap(value, 8)) if type in FLOAT_WIDTHS else wrap(value, int_width(type))


def _is_scalar(type: str) -> bool:
    return type in FLOAT_WIDTHS or int_width(type) > 0


def _globals(machine: Machine) -> dict[str, Contents]:
    seen = {name: observe(machine.storage(op)) for name, op in machine.interpreter.shared.items()}
    machine.run.steps += sum(len(contents.elements) for contents in seen.values()) // 4
    return seen


def take_out(machine: Machine, args: Sequence[Datum], results: Sequence[Datum]) -> None:
    """Note all that the caller can see once the function has returned."""
    run, heap = machine.run, machine.heap
    run.results = [result if type(result) is int else observe(result) for result in results]
    if not (heap.buffers or machine.interpreter.shared):
        return
    passed = {f"arg{i}": arg for i, arg in enumerate(args) if isinstance(arg, MemRef)}
    run.buffers = {name: observe(memref) for name, memref in passed.items()} | _globals(machine)

    returned = {i: result for i, result in enumerate(results) if isinstance(result, MemRef)}
    if returned:
        homes = {memref.buffer: "a private global" for memref in machine.globals.values()}
        homes |= {machine.globals[op].buffer: name for name, op in machine.interpreter.shared.items()}
        homes |= {memref.buffer: name for name, memref in reversed(passed.items())}
        run.homes = {
            i: homes.setdefault(memref.buffer, f"result{i}")
            for i, memref in returned.items()
            if all(memref.sizes) and not memref.buffer.is_clone
        }
        run.returns_argument = any(memref.buffer.origin == "argument" for memref in returned.values())

    alive = [buffer for buffer in heap.buffers if buffer.origin == "heap" and not buffer.freed_by]
    if alive:
        kept = _reachable([memref.buffer for each in (returned, passed, machine.globals) for memref in each.values()])
        run.leaks = [buffer for buffer in alive if buffer not in kept]
    run.frees = heap.frees


def _reachable(roots: list[Buffer]) -> set[Buffer]:
    seen: set[Buffer] = set()
    while roots:
        buffer = roots.pop()
        if buffer not in seen:
            seen.add(buffer)
            roots += [cell.buffer for cell in buffer.cells.values() if isinstance(cell, MemRef)]
    return seen
