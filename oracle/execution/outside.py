"""Plays all that lies outside a module: its caller, and the functions that it only declares."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from ..ir import Op, attributes
from ..ir.syntax import scan_function_type, scan_list
from ..ir.types import MemRefType, float_width, int_width, is_scalar, memref_type, shaped_type
from .conventions import convention_of, is_bufferized
from .floats import round_float
from .heap import Buffer, Heap, MemRef, laid_out, row_major
from .literals import element_count
from .machine import Machine
from .reasons import Reason, Why
from .runs import Alias, Argument, Call, Line, Seen
from .stops import Inconclusive, UndefinedByPoison, unknown_op, unknown_type
from .values import POISON, Datum, Operands, Shaped, wrap

_INVENTED = (3, 0, -1, 7, 1, -128, 100, 2, -5, 127, 2**31, 12345)
_INVENTED_SIZE = 4
_MOST_WRITTEN = 4096
"""Elements of one global that an outsider writes."""


def pass_in(heap: Heap, function: Op, args: Sequence[Argument]) -> Operands:
    """The arguments, with each memref in a buffer of the caller's."""
    given: list[Any] = list(args)
    if "noundef" in (marks := function.props.get("arg_attrs", "")):
        for arg, value, mark in zip(args, function.regions[0].entry.args, scan_list(marks, 0)[0], strict=True):
            elements = arg.elements if isinstance(arg, Shaped) and shaped_type(value.type) else (arg,)
            if "noundef" in mark and POISON in elements:
                raise UndefinedByPoison("poison for an argument marked noundef")
    if Shaped in map(type, args):
        types = [memref_type(arg.type) for arg in function.regions[0].entry.args]
        for position, (arg, memref) in enumerate(zip(args, types, strict=True)):
            if memref and isinstance(arg, Shaped):
                given[position] = _buffer(heap, arg, memref)
        for position, (arg, memref) in enumerate(zip(args, types, strict=True)):
            if memref and isinstance(arg, Alias):
                given[position] = _alias(given[arg.position], arg, memref)
    return given


def vscale_in(function: Op, args: Sequence[Argument]) -> int:
    """As the size of a scalable argument fixes it, or else 0."""
    if "[" in function["function_type"]:
        for arg, value in zip(args, function.regions[0].entry.args, strict=True):
            if isinstance(arg, Shaped) and (type := shaped_type(value.type)) and type.scalable:
                return arg.sizes[min(type.scalable)] // type.sizes()[min(type.scalable)]
    return 0


def _buffer(heap: Heap, contents: Shaped, type: MemRefType) -> MemRef:
    return heap.fill(laid_out(heap.allocate("argument", contents.sizes), type), contents.elements)


def _alias(source: MemRef, alias: Alias, type: MemRefType) -> MemRef:
    sizes, shift = alias.sizes_in(type, source.sizes), alias.shift
    source.buffer.size += shift
    return source.reshaped(source.offset + shift, sizes, row_major(sizes) if type.strides is None else source.strides)


def _observe(value: Datum) -> Seen:
    if isinstance(value, Op):
        return value["sym_name"]
    return _contents(value) if isinstance(value, MemRef) else value


def _contents(memref: MemRef) -> Shaped:
    elements = memref.elements()
    if MemRef in map(type, elements):
        elements = tuple(_contents(element) if isinstance(element, MemRef) else element for element in elements)
    return Shaped(memref.sizes, elements)


def call(machine: Machine, op: Op, function: Op, args: Sequence[Datum]) -> list[Datum]:
    """Record the call, and act as some function might: the same one on both sides of a pass."""
    callee, writes = attributes.symbol(function["sym_name"]), True
    if machine.program.callees is not None:
        former = machine.program.callees.get(callee.rpartition("::")[2])
        if former is None:
            raise Inconclusive(Reason(Why.LIBRARY_CALL))
        type = function.get("function_type") or ""
        if any(found.out for each in former if (found := convention_of(each, type, False))):
            raise Inconclusive(Reason(Why.SIGNATURE_CHANGED))
        if _is_retyped(type, former):
            if not any(is_bufferized(each, type) for each in former):
                raise Inconclusive(Reason(Why.SIGNATURE_CHANGED))
            if any("memref<" in each for each in former) and machine.program.callees_write:
                raise Inconclusive(Reason(Why.SIGNATURE_CHANGED))
            writes = False  # it could not write to its tensors
    return _act(machine, op, callee, args, writes=writes)


def unregistered_op(machine: Machine, op: Op, args: Sequence[Datum]) -> list[Datum]:
    """MLIR knows as little of it as of a declared function. Whether it passes control on, we cannot know."""
    if op.regions or op.successors or not op.block or op.block.ops[-1] is op:
        raise unknown_op(op.name)
    return _act(machine, op, op.name, args, writes=True)


def _act(machine: Machine, op: Op, callee: str, args: Sequence[Datum], *, writes: bool) -> list[Datum]:
    if machine.heap.watchers:
        raise Inconclusive("external call in a parallel loop")
    machine.run.calls.append(Call(callee, [_observe(arg) for arg in args]))
    machine.run.seen.append(_globals(machine))
    if machine.program.callees_write:
        for operand, arg in zip(reversed(op.operands), reversed(args), strict=False):
            _scribble(machine, arg if writes else POISON, operand.type)
        write_globals(machine)
    return [_invent(machine, result.type) for result in op.results]


def show(machine: Machine, callee: str, tokens: Sequence[Seen]) -> None:
    """Print numbers and punctuation. Lines are compared, in however many pieces they were printed."""
    if machine.heap.watchers:
        raise Inconclusive("printing in a parallel loop")
    run = machine.run
    for token in (part for each in tokens for part in (each.splitlines(True) if isinstance(each, str) else [each])):
        if not (run.calls and isinstance(run.calls[-1], Line) and not _ends_line(run.calls[-1])):
            run.calls.append(Line(callee, []))
            run.seen.append({})
        line = run.calls[-1].args
        if line and isinstance(token, str) and isinstance(last := line[-1], str):
            line[-1] = last + token
        else:
            line.append(token)


def _ends_line(line: Call) -> bool:
    return bool(line.args) and isinstance(line.args[-1], str) and line.args[-1].endswith("\n")


def _is_retyped(type: str, former: list[str]) -> bool:
    """A pass may convert a declaration's types, and then its calls mean something else. It may not drop a part."""

    def counts(text: str) -> list[int]:
        return [len(types) for types in scan_function_type(text)[:2]]

    return bool(type and type not in former and counts(type) in map(counts, former))


def write_globals(machine: Machine) -> None:
    for op in machine.program.shared.values():
        _scribble(machine, machine.storage(op), op["type"], _MOST_WRITTEN)


def _scribble(machine: Machine, memref: Any, type_text: str, most: int | None = None) -> None:
    type = memref_type(type_text)
    if type and memref is not POISON and memref.buffer.origin != "constant" and is_scalar(type.element):
        value = _invent(machine, type.element)
        for index in itertools.islice(memref.indices(), most):
            machine.heap.store(value, memref, index)


def _with_sizes(shape: Sequence[int | None]) -> tuple[int, ...]:
    return tuple(_INVENTED_SIZE if size is None else size for size in shape)


def _invent(machine: Machine, type: str) -> Datum:
    if shaped := shaped_type(type):
        sizes = machine.sizes_of(shaped._replace(shape=_with_sizes(shaped.shape)))
        return Shaped(sizes, (_invent(machine, shaped.element),) * math.prod(sizes))
    if memref := memref_type(type):  # that of a global which nothing else reaches
        sizes = _with_sizes(memref.shape)
        buffer = laid_out(machine.heap.allocate("global", sizes), memref)
        return machine.heap.fill(buffer, (_invent(machine, memref.element),) * element_count(sizes))
    if not is_scalar(type):
        raise unknown_type(type)
    salt = sum(arg for arg in machine.run.args if isinstance(arg, int))
    value = _INVENTED[(salt + 5 * len(machine.run.calls)) % len(_INVENTED)]
    return round_float(wrap(value, 8), type) if float_width(type) else wrap(value, int_width(type))


def _globals(machine: Machine) -> dict[str, Shaped]:
    if not machine.program.shared:
        return {}
    seen = {name: _contents(machine.storage(op)) for name, op in machine.program.shared.items()}
    machine.run.steps += sum(len(contents.elements) for contents in seen.values()) // 4
    return seen


def take_out(machine: Machine, args: Sequence[Datum], results: Sequence[Datum]) -> None:
    """Note all that the caller can see once the function has returned."""
    run, heap = machine.run, machine.heap
    run.results = [result if type(result) is int else _observe(result) for result in results]
    if not (heap.buffers or machine.program.shared):
        return
    passed = {f"arg{i}": arg for i, arg in enumerate(args) if isinstance(arg, MemRef)}
    run.buffers = {name: _contents(memref) for name, memref in passed.items()} | _globals(machine)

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
