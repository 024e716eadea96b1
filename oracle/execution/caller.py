"""Plays a module's caller: it passes the arguments in, and notes all that it can see afterwards."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..ir import Op
from ..ir.llvm_types import as_given
from ..ir.syntax import scan_list
from ..ir.types import MemRefType, memref_type, shaped_type
from . import memory
from .abi import Form
from .encoding import Part, decode
from .floats import float_bits
from .heap import Buffer, Heap, MemRef, Pointer, laid_out, row_major
from .layout import Layout
from .literals import element_count
from .lowering import from_outside, lift
from .machine import Machine, Program
from .outside import contents_of, observe, shared_contents
from .runs import Alias, Argument, Arguments, Run
from .stops import UndefinedByPoison
from .values import POISON, Aggregate, Datum, Operands, Shaped


def require_defined(function: Op, args: Sequence[Argument]) -> None:
    if "noundef" in (marks := function.props.get("arg_attrs", "")):
        for arg, value, mark in zip(args, function.regions[0].entry.args, scan_list(marks, 0)[0], strict=True):
            elements = arg.elements if isinstance(arg, Shaped) and shaped_type(value.type) else (arg,)
            if "noundef" in mark and POISON in elements:
                raise UndefinedByPoison("poison for an argument marked noundef")


def pass_in(machine: Machine, types: Sequence[str], args: Sequence[Argument]) -> tuple[Operands, Operands]:
    """The arguments, with each memref in a buffer of the caller's: as it keeps them, and as the function gets them."""
    if Shaped not in map(type, args):
        return args, args
    kept: list[Any] = list(args)
    written = list(map(as_given, types))
    memrefs = list(map(memref_type, written))
    for position, (arg, memref) in enumerate(zip(args, memrefs, strict=True)):
        if memref and isinstance(arg, Shaped):
            kept[position] = _buffer(machine.heap, arg, memref)
    for position, (arg, memref) in enumerate(zip(args, memrefs, strict=True)):
        if memref and isinstance(arg, Alias):
            kept[position] = _alias(kept[arg.position], arg, memref)
    return kept, [from_outside(machine, *each) for each in zip(kept, written, types, strict=True)]


def lowered_arguments(form: Form, args: Sequence[Argument], types: Sequence[str]) -> Arguments:
    """The same call as an outsider writes it for the lowered function, whose arguments have these `types`."""
    machine = Machine(Program(callees={}), vscale_in(form.inputs, args))
    machine.run, machine.fuel = Run(), sys.maxsize
    found: list[Any] = []
    positions: dict[Buffer, int] = {}
    for value, type in zip(form.arguments(machine, pass_in(machine, form.inputs, args)[1]), types, strict=True):
        if not (isinstance(value, Pointer) and value.buffer):
            found.append(lift(machine, value, as_given(type)))
        elif positions.setdefault(value.buffer, len(found)) < len(found):
            found.append(Alias(positions[value.buffer]))
        else:
            raw = memory.read(machine, value, element_count((value.buffer.size,)))
            found.append(Shaped((len(raw),), tuple(_written(machine, byte) for byte in raw)))
    return tuple(found)


def _written(machine: Machine, byte: Any) -> Datum:
    """Any NaN will do for a NaN."""
    if isinstance(byte, Part) and isinstance(byte.value, float):
        byte = float_bits(byte.value, byte.type) >> 8 * byte.position & 0xFF
    return decode(machine, Layout(), [byte], "i8")


def vscale_in(types: Sequence[str], args: Sequence[Argument]) -> int:
    """As the size of a scalable argument fixes it, or else 0."""
    for arg, text in zip(args, types, strict=False):
        if "[" in text and isinstance(arg, Shaped) and (type := shaped_type(as_given(text))) and type.scalable:
            return arg.sizes[min(type.scalable)] // type.sizes()[min(type.scalable)]
    return 0


def _buffer(heap: Heap, contents: Shaped, type: MemRefType) -> MemRef:
    return heap.fill(laid_out(heap.allocate("argument", contents.sizes), type), contents.elements)


def _alias(source: MemRef, alias: Alias, type: MemRefType) -> MemRef:
    sizes, shift = alias.sizes_in(type, source.sizes), alias.shift
    source.buffer.size += shift
    return source.reshaped(source.offset + shift, sizes, row_major(sizes) if type.strides is None else source.strides)


def take_out(machine: Machine, args: Sequence[Datum], results: Sequence[Datum]) -> None:
    """Note all that the caller can see once the function has returned."""
    run, heap = machine.run, machine.heap
    run.results = [result if type(result) is int else observe(machine, result) for result in results]
    if not (heap.buffers or machine.program.shared):
        return
    passed = {f"arg{i}": arg for i, arg in enumerate(args) if isinstance(arg, MemRef)}
    run.buffers = {name: contents_of(machine, memref) for name, memref in passed.items()} | shared_contents(machine)

    returned = {i: result for i, result in enumerate(results) if isinstance(result, MemRef)}
    if returned:
        homes = {memref.buffer: "a private global" for memref in machine.globals.values()}
        homes |= {machine.globals[op].buffer: name for name, op in machine.program.shared.items()}
        homes |= {memref.buffer: name for name, memref in reversed(passed.items())}
        run.homes = {
            i: homes.setdefault(memref.buffer, f"result{i}")
            for i, memref in returned.items()
            if all(memref.sizes) and not memref.buffer.is_clone
        }
        run.returns_argument = any(memref.buffer.origin == "argument" for memref in returned.values())

    alive = [buffer for buffer in heap.buffers if buffer.origin == "heap" and not buffer.freed_by]
    if alive:
        kept = _reachable([*results, *passed.values(), *machine.globals.values()])
        run.leaks = [buffer for buffer in alive if buffer not in kept]
    run.frees = heap.frees


def _buffers_in(values: Iterable[Any]) -> Iterator[Buffer]:
    for value in values:
        if isinstance(value, Aggregate | Part):
            yield from _buffers_in(value)
        elif isinstance(value, MemRef | Pointer) and value.buffer:
            yield value.buffer


def _reachable(values: Iterable[Any]) -> set[Buffer]:
    seen: set[Buffer] = set()
    roots = list(_buffers_in(values))
    while roots:
        buffer = roots.pop()
        if buffer not in seen:
            seen.add(buffer)
            roots += _buffers_in(buffer.cells.values())
    return seen
