"""Plays the functions that a module only declares, and whoever else can reach its globals."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

from ..ir import Op, attributes
from ..ir.llvm_types import as_given, has_signature, is_aggregate, member_count, member_of, signature
from ..ir.types import float_width, int_width, is_scalar, memref_type, shaped_type
from .abi import WRAPPER, form_of
from .conventions import convention_of, is_bufferized
from .encoding import UNDEF, Part, decode, layout_for
from .floats import round_float
from .heap import MemRef, Pointer, laid_out
from .literals import element_count
from .lowering import at, from_outside
from .machine import Machine
from .reasons import Reason, Why
from .registry import entry_of
from .runs import Call, Line, Seen
from .stops import Inconclusive, unknown_op, unknown_type
from .values import POISON, Aggregate, Datum, Handle, Pointee, Shaped, wrap

_INVENTED = (3, 0, -1, 7, 1, -128, 100, 2, -5, 127, 2**31, 12345)
_PLAIN = frozenset({int, float, type(POISON)})
_INVENTED_SIZE = 4
_INVENTED_BYTES = 64
_MOST_WRITTEN = 4096
"""Elements of one global that an outsider writes."""


def observe(machine: Machine, value: Any) -> Seen:
    if isinstance(value, Op):
        return value["sym_name"]
    if isinstance(value, Aggregate):
        return Aggregate(observe(machine, member) for member in value)
    if isinstance(value, Pointer):
        return _pointee(machine, value)
    if isinstance(value, Shaped) and not _PLAIN.issuperset(map(type, value.elements)):
        lanes: Any = tuple(observe(machine, lane) for lane in value.elements)
        return Shaped(value.sizes, lanes)
    if isinstance(value, MemRef):
        return contents_of(machine, value)
    return POISON if isinstance(value, Handle) else value  # such as a place on the stack


def _pointee(machine: Machine, pointer: Pointer) -> Seen:
    """Only one without a buffer, such as null, has an address that counts."""
    if not (buffer := pointer.buffer):
        return f"{pointer.address:#x}"
    size = buffer.address + buffer.size - pointer.address
    if buffer.freed_by or not 0 <= size <= buffer.size:
        return POISON
    machine.burn(element_count((size,)) // 8)
    raw = [buffer.cells.get(position, UNDEF) for position in range(buffer.size - size, buffer.size)]
    raw = [0 if isinstance(each, Part) and isinstance(each.value, Pointer | Op) else each for each in raw]
    return Pointee((size,), tuple(decode(machine, layout_for(machine, "i8"), [each], "i8") for each in raw))


def contents_of(machine: Machine, memref: MemRef) -> Shaped:
    elements: tuple[Any, ...] = memref.elements()
    if not _PLAIN.issuperset(map(type, elements)):
        elements = tuple(observe(machine, element) for element in elements)
    return Shaped(memref.sizes, elements)


def call(machine: Machine, op: Op, function: Op, args: Sequence[Datum]) -> list[Datum]:
    """Record the call, and act as some function might: the same one on both sides of a pass."""
    callee, type = attributes.symbol(function["sym_name"]), function.get("function_type") or ""
    name, callees = callee.rpartition("::")[2], machine.program.callees
    former = callees and callees.get(name.removeprefix(WRAPPER))
    for each in (*(former or ()), *_type_of_printer(name)):
        if form := form_of(each, type, is_wrapper=name.startswith(WRAPPER)):
            writes = _may_write(machine, form.type, [each])
            taken = form.taken(machine, args)
            results = _act(machine, callee.removeprefix(WRAPPER), taken, form.inputs, form.results, writes=writes)
            return form.given(machine, args, results)
    if callees is not None and name not in callees:
        raise Inconclusive(Reason(Why.LIBRARY_CALL))
    writes = callees is None or _may_write(machine, type, callees[name])
    return _act(machine, callee, args, *_types_of(op, args), writes=writes)


def _type_of_printer(name: str) -> list[str]:
    """MLIR's runner library has these. Once one is lowered, only its name says what the elements are."""
    found = re.fullmatch(rf"(?:{WRAPPER})?printMemref(I\d+|B?F\d+|Ind)", name)
    return [f"(memref<*x{found[1].lower().replace('ind', 'index')}>) -> ()"] if found else []


def _may_write(machine: Machine, type: str, former: list[str]) -> bool:
    """Whether a declaration of an output writes to its memrefs, given its types in the input."""
    if any(found.out for each in former if (found := convention_of(each, type, False))):
        raise Inconclusive(Reason(Why.SIGNATURE_CHANGED))
    if not _is_retyped(type, former):
        return True
    if not any(each[0] == type[0] == "(" and is_bufferized(each, type) for each in former):
        raise Inconclusive(Reason(Why.SIGNATURE_CHANGED))
    if any("memref<" in each for each in former) and machine.program.callees_write:
        raise Inconclusive(Reason(Why.SIGNATURE_CHANGED))
    return False  # it could not write to its tensors


def _types_of(op: Op, args: Sequence[Datum]) -> tuple[list[str], list[str]]:
    return [each.type for each in op.operands[len(op.operands) - len(args) :]], [each.type for each in op.results]


def unregistered_op(machine: Machine, op: Op, args: Sequence[Datum]) -> list[Datum]:
    """MLIR knows as little of it as of a declared function. Whether it passes control on, we cannot know."""
    if op.regions or op.successors or not op.block or op.block.ops[-1] is op:
        raise unknown_op(op.name)
    return _act(machine, op.name, args, *_types_of(op, args), writes=True)


def _act(
    machine: Machine, callee: str, args: Sequence[Datum], inputs: Sequence[str], results: Sequence[str], *, writes: bool
) -> list[Datum]:
    if machine.heap.watchers:
        raise Inconclusive("external call in a parallel loop")
    machine.run.calls.append(Call(callee, [observe(machine, arg) for arg in args]))
    machine.run.seen.append(shared_contents(machine))
    if machine.program.callees_write:
        for type, arg in zip(reversed(inputs), reversed(args), strict=True):
            _scribble(machine, arg if writes else POISON, type)
        write_globals(machine)
    return [_invent(machine, type) for type in results]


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
        return [len(types) for types in signature(text)] if has_signature(text) else []

    if not type or type in former:
        return False
    return counts(type) in map(counts, former) or not any(each[0] == type[0] for each in former)


def write_globals(machine: Machine) -> None:
    for name, type in machine.program.shared_types.items():
        _scribble(machine, _shared(machine, name), type, _MOST_WRITTEN)


def _shared(machine: Machine, name: str) -> MemRef:
    memref, type = machine.storage(machine.program.shared[name]), memref_type(machine.program.shared_types[name])
    if not (memref.buffer.coding and type and entry_of(machine.program.shared[name].name).seen_as):
        return memref
    return at(machine, Pointer(memref.buffer.address, memref.buffer), type.element, _with_sizes(type.shape))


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
    if (given := as_given(type)) != type:
        return from_outside(machine, _invent(machine, given.replace("?", str(_INVENTED_BYTES))), given, type)
    if is_aggregate(type):
        count = element_count((member_count(type),))
        return Aggregate(_invent(machine, member_of(type, position)) for position in range(count))
    if not is_scalar(type):
        raise unknown_type(type)
    salt = sum(arg for arg in machine.run.args if isinstance(arg, int))
    value = _INVENTED[(salt + 5 * len(machine.run.calls)) % len(_INVENTED)]
    return round_float(wrap(value, 8), type) if float_width(type) else wrap(value, int_width(type))


def shared_contents(machine: Machine) -> dict[str, Shaped]:
    if not machine.program.shared:
        return {}
    seen = {name: contents_of(machine, _shared(machine, name)) for name in machine.program.shared}
    machine.run.steps += sum(len(contents.elements) for contents in seen.values()) // 4
    return seen
