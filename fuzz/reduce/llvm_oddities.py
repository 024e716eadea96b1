"""What tells bugs in the llvm dialect, and in the lowerings to it, apart. Ids rest on all of this."""

import re
from collections.abc import Iterator, Sequence

from ...oracle.dialects.combiners import HOLDERS, combiners_of
from ...oracle.execution.heap import MemRef
from ...oracle.execution.layout import Layout, bits_in, size_of
from ...oracle.execution.registry import dialect_of
from ...oracle.execution.stops import Inconclusive
from ...oracle.ir import Op, Value, attributes
from ...oracle.ir.llvm_types import array_type, struct_type
from ...oracle.ir.types import int_width, vector_type
from .subject import Subject


def has_slots(ops: Sequence[Op]) -> bool:
    return any(op.name == "llvm.alloca" or "llvm.byval" in (op.get("arg_attrs") or "") for op in ops)


def _leaves(type: str) -> list[str]:
    if array := array_type(type):
        return _leaves(array.element) * min(array.length, 64)
    return [leaf for each in struct.members for leaf in _leaves(each)] if (struct := struct_type(type)) else [type]


def _root(pointer: Value) -> Value:
    return _root(pointer.op.operands[0]) if pointer.op and pointer.op.name == "llvm.getelementptr" else pointer


def _of_slot(type: str) -> Iterator[str]:
    leaves, layout = _leaves(type), Layout()
    if any(bits_in(layout, lanes.element) % 8 for lanes in filter(None, map(vector_type, leaves))):
        yield "(lanes of an odd width)"
    if any(int_width(leaf) % 8 for leaf in leaves):
        yield "(part of a byte)"
    if any(int_width(leaf).bit_count() > 1 for leaf in leaves):
        yield "(odd width)"
    if sum(bits_in(layout, leaf) for leaf in leaves) < 8 * size_of(layout, type):
        yield "(padding)"


def found_in(ops: Sequence[Op]) -> list[str]:
    """The most telling comes first."""
    found = ["(byval)"] * any("llvm.byval" in (op.get("arg_attrs") or "") for op in ops)
    copies = [op for op in ops if re.match(r"llvm\.intr\.mem(cpy|move)", op.name)]
    found += ["(copy within a slot)"] * any(_root(op.operands[0]) is _root(op.operands[1]) for op in copies)
    try:
        return found + [name for op in ops if op.name == "llvm.alloca" for name in _of_slot(op["elem_type"])]
    except Inconclusive:
        return found


def intrinsics_in(ops: Sequence[Op]) -> set[str]:
    names = {op.name.removesuffix(".inline") for op in ops if op.name.startswith("llvm.intr.mem")}
    return {name.replace("memmove", "memcpy") for name in names}


def of_lowered(op: Op, subject: Subject) -> Iterator[str]:
    """What the witness needs of an op that a conversion gets wrong. One pattern has a path for each kind."""
    for inner in op.walk():
        if inner.name in HOLDERS:
            yield from (f"({each.name})" for each in combiners_of(inner))
        elif dialect_of(inner.name) == "vector":
            yield from (f"({kind})" for kind in attributes.flags(inner.get("kind")))
    for value in op.operands:
        held = subject.run.values.get(value)
        if isinstance(held, MemRef) and min(held.strides, default=0) < 0:
            yield "(negative stride)"
        elif isinstance(held, int) and (width := int_width(value.type)) > 1 and held == -(1 << width - 1):
            yield "(minimum)"
