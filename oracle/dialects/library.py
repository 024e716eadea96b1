"""The functions that lowered code takes for granted: those of C, and those of MLIR's runner library.

A declaration is one of them if it has the name and, once lowered, the type.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..execution import lowering, memory, outside
from ..execution.abi import WRAPPER
from ..execution.heap import HeapFault, MemRef, Pointer, defined
from ..execution.machine import Machine
from ..execution.registry import Execute
from ..execution.runs import Call, Seen
from ..execution.stops import Aborted, Inconclusive, Undefined, UndefinedByPoison
from ..execution.values import POISON, Operands, unsigned
from ..ir import Op, attributes
from ..ir.llvm_types import POINTER, has_signature, lowered, same_but_for_spaces, signature
from ..ir.types import float_width
from .lanes import apply
from .math_inexact import UNARY

_FUNCTIONS: dict[str, tuple[Sequence[str], Sequence[Sequence[str]], Execute]] = {}
"""By name: the inputs, the results that it may be declared with, and the meaning."""
_MALLOC_ALIGNMENT = 16
_GENERIC = "_mlir_memref_to_llvm_"


def meaning_of(machine: Machine, declaration: Op) -> Execute | None:
    """A lowering does not make one of them of a function that was none, and a C wrapper is the function itself."""
    name = attributes.symbol(declaration["sym_name"]).removeprefix(WRAPPER)
    if not (known := _FUNCTIONS.get(name)):
        return None

    def fits(type: str) -> bool:
        inputs, results = (list(map(lowered, types)) for types in signature(type))
        return same_but_for_spaces(inputs, known[0]) and any(same_but_for_spaces(results, each) for each in known[1])

    types = [declaration.get("function_type") or "", *(machine.program.callees or {}).get(name, ())]
    return known[2] if all(has_signature(type) and fits(type) for type in types) else None


def _function(names: str, inputs: Sequence[str], *results: Sequence[str]) -> Callable[[Execute], Execute]:
    def define(meaning: Execute) -> Execute:
        _FUNCTIONS.update(dict.fromkeys(names.split(), (inputs, results or [()], meaning)))
        return meaning

    return define


def _size(value: Any) -> int:
    if value is POISON:
        raise UndefinedByPoison("allocation of a negative or poison size")
    return unsigned(value, 64)


@_function(f"malloc {_GENERIC}alloc", ["i64"], [POINTER])
def malloc(machine: Machine, op: Op, args: Operands) -> Operands:
    return (lowering.allocate(machine, "heap", _size(args[0]), op, _MALLOC_ALIGNMENT),)


@_function(f"aligned_alloc {_GENERIC}aligned_alloc", ["i64", "i64"], [POINTER])
def aligned_alloc(machine: Machine, op: Op, args: Operands) -> Operands:
    return (lowering.allocate(machine, "heap", _size(args[1]), op, max(_size(args[0]), _MALLOC_ALIGNMENT)),)


@_function("calloc", ["i64", "i64"], [POINTER])
def calloc(machine: Machine, op: Op, args: Operands) -> Operands:
    (pointer,) = malloc(machine, op, [size := _size(args[0]) * _size(args[1])])
    memory.place_of(machine, pointer, size)
    memory.write(machine, pointer, [0] * size)
    return (pointer,)


@_function(f"free {_GENERIC}free", [POINTER])
def free(machine: Machine, op: Op, args: Operands) -> Operands:
    (pointer,) = args
    if pointer is POISON:
        raise UndefinedByPoison("use of a poison memref")
    if isinstance(pointer, Op) or (pointer.address and not pointer.buffer):
        raise Undefined("free of what was never allocated")
    if pointer.address:
        if pointer.address != pointer.buffer.address:
            raise HeapFault("double-free", "free of a pointer into a buffer", pointer.buffer)
        machine.heap.release(pointer.buffer, op)
    return ()


@_function("memrefCopy", ["i64", POINTER, POINTER])
def memref_copy(machine: Machine, op: Op, args: Operands) -> Operands:
    """It takes the size of an element and two unranked descriptors, and the sizes of the source count."""
    size, type = _size(args[0]), "memref<*xi8>"
    lifted: Any = [lowering.lift(machine, memory.load(machine, each, lowered(type), 1), type) for each in args[1:]]
    source, target = map(defined, lifted)

    def place(memref: MemRef, point: Sequence[int]) -> Pointer:
        distance = memref.offset + sum(map(math.prod, zip(point, memref.strides, strict=False)))
        return Pointer(memref.address() + size * distance, memref.buffer)

    machine.burn(math.prod(source.sizes) // 4)
    for point in source.indices():
        memory.write(machine, place(target, point), memory.read(machine, place(source, point), size))
    return ()


def _text_at(machine: Machine, pointer: Any) -> str:
    found = bytearray()
    for distance in itertools.count():
        machine.burn(distance % 8 == 7)
        (byte,) = memory.read(machine, memory.moved(pointer, distance), 1)
        if not isinstance(byte, int):
            raise Inconclusive("text with bytes that are not defined")
        if not byte:
            break
        found.append(byte)
    return found.decode(errors="replace")


@_function("puts", [POINTER], (), ["i32"])
def puts(machine: Machine, op: Op, args: Operands) -> Operands:
    machine.run.calls.append(Call("puts", [_text_at(machine, args[0])]))
    machine.run.seen.append({})
    return [0] * len(op.results)


@_function("abort", [])
def abort(machine: Machine, op: Op, args: Operands) -> Operands:
    """A lowered assertion says why just before, which the op did not."""
    if machine.run.calls and machine.run.calls[-1].callee == "puts":
        del machine.run.calls[-1], machine.run.seen[-1]
    raise Aborted("assertion failed")


def _prints(token: Callable[..., Seen]) -> Execute:
    def meaning(machine: Machine, op: Op, args: Operands) -> Operands:
        outside.show(machine, "vector.print", [token(machine, *args)])
        return ()

    return meaning


def _number(type: str, shown: str, machine: Machine, value: Any) -> Seen:
    if shown == "u64":
        return unsigned(value, 64) if isinstance(value, int) else value
    return value if shown == type else apply(machine, "arith.bitcast", (type, shown), value)


def _punctuation(text: str, machine: Machine) -> Seen:
    return text


for _shown, _type in {"i64": "i64", "u64": "i64", "f32": "f32", "f64": "f64", "f16": "i16", "bf16": "i16"}.items():
    _function(f"print{_shown.upper()}", [_type])(_prints(partial(_number, _type, _shown)))
for _name, _text in {"Newline": "\n", "Comma": ", ", "Open": "( ", "Close": " )"}.items():
    _function(f"print{_name}", [])(_prints(partial(_punctuation, _text)))
_function("printString", [POINTER])(_prints(_text_at))


def _of_math(name: str, type: str, machine: Machine, op: Op, args: Operands) -> Operands:
    return (apply(machine, name, (type,) * (len(args) + 1), *args),)


_LIBM = {
    **{name.removeprefix("math."): (name, 1) for name in UNARY},
    **{name: (f"math.{name}", 1) for name in ("ceil", "floor", "round", "roundeven", "sqrt", "trunc")},
    **{"fabs": ("math.absf", 1), "atan2": ("math.atan2", 2), "pow": ("math.powf", 2), "fma": ("math.fma", 3)},
}
for (_name, (_op, _arity)), _type in itertools.product(_LIBM.items(), ("f32", "f64")):
    _function(_name + "f" * (float_width(_type) == 32), [_type] * _arity, [_type])(partial(_of_math, _op, _type))
