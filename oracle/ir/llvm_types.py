"""The types of the llvm dialect, and those that MLIR's own become when they are lowered."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .syntax import function_type, scan_function_type, scan_list
from .types import ShapedType, family_of, float_width, is_memref, memref_type, vector_type

POINTER = "!llvm.ptr"
BYTES = "memref<?xi8>"
_PREFIX = "!llvm."


class StructType(NamedTuple):
    members: tuple[str, ...]
    is_packed: bool = False

    def __str__(self) -> str:
        return f"!llvm.struct<{'packed ' * self.is_packed}({', '.join(map(_nested, self.members))})>"


class ArrayType(NamedTuple):
    length: int
    element: str

    def __str__(self) -> str:
        return f"!llvm.array<{self.length} x {_nested(self.element)}>"


def _nested(type: str) -> str:
    """Within one of the dialect's types, the others go without its prefix."""
    return type.removeprefix(_PREFIX)


def _alone(nested: str) -> str:
    return _PREFIX + nested if re.match(r"(ptr|struct|array|vec|func)\b", nested) else nested


def is_pointer(type: str) -> bool:
    """Of any address space."""
    return type.startswith(POINTER)


@lru_cache(maxsize=2048)
def struct_type(type: str) -> StructType | None:
    """None also for an opaque one. A name is left out."""
    body = scan_list(type, len("!llvm.struct"))[0][-1] if type.startswith("!llvm.struct<") else ""
    if not body.endswith(")"):
        return None
    return StructType(tuple(map(_alone, scan_list(body, body.index("("))[0])), body.startswith("packed"))


@lru_cache(maxsize=2048)
def array_type(type: str) -> ArrayType | None:
    found = re.fullmatch(r"!llvm\.array<(\d+) x (.*)>", type)
    return found and ArrayType(int(found[1]), _alone(found[2]))


def is_aggregate(type: str) -> bool:
    return bool(struct_type(type) or array_type(type))


def member_count(type: str) -> int:
    return len(struct.members) if (struct := struct_type(type)) else array.length if (array := array_type(type)) else 0


def member_of(type: str, position: int) -> str:
    """Of a struct, an array or a vector."""
    if struct := struct_type(type):
        return struct.members[position]
    holder = array_type(type) or vector_type(type)
    return holder.element if holder else type


def nested_arrays(type: str) -> tuple[tuple[int, ...], str]:
    """Their lengths, and what the innermost holds. Any other type is its own element."""
    lengths: list[int] = []
    while array := array_type(type):
        lengths.append(array.length)
        type = array.element
    return tuple(lengths), type


def arrays_of(lengths: Sequence[int], element: str) -> str:
    for length in reversed(lengths):
        element = str(ArrayType(length, element))
    return element


@lru_cache(maxsize=4096)
def signature(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The inputs and the results of a function type, be it builtin or the dialect's. A `...` is no input."""
    if not text.startswith("!llvm.func<"):
        inputs, results, _ = scan_function_type(text)
        return tuple(inputs), tuple(results)
    (inner,) = scan_list(text, len("!llvm.func"))[0]
    name = re.match(r"[^<( ]+", inner)
    assert name
    end = scan_list(inner, name.end())[1] if inner[name.end()] == "<" else name.end()
    inputs = [_alone(each) for each in scan_list(inner, inner.index("(", end))[0] if each != "..."]
    return tuple(inputs), () if inner[:end] == "void" else (_alone(inner[:end]),)


def has_signature(text: str) -> bool:
    """Another dialect may have a kind of function type of its own."""
    return text.startswith(("(", "!llvm.func<"))


def signature_like(old: str, inputs: Sequence[str], results: Sequence[str]) -> str:
    """A function type of the same kind as another."""
    if old.startswith("("):
        return function_type(list(inputs), list(results))
    listed = [*map(_nested, inputs), *["..."] * old.endswith("...)>")]
    return f"!llvm.func<{_nested(packed(results)[0]) if results else 'void'} ({', '.join(listed)})>"


def packed(results: Sequence[str]) -> tuple[str, ...]:
    """A function of the dialect has at most one result."""
    return (str(StructType(tuple(results))),) if len(results) > 1 else tuple(results)


@lru_cache(maxsize=4096)
def lowered(type: str) -> str:
    """A type that has no lowering stays as it is."""
    if type == "index":
        return "i64"
    if 0 < float_width(type) <= 8:
        return f"i{float_width(type)}"
    if (vector := vector_type(type)) and not vector.scalable - {len(vector.shape) - 1}:
        *outer, last = vector.sizes() or (1,)
        row = ShapedType("vector", (last,), lowered(vector.element), frozenset([0] if vector.scalable else []))
        return type if is_pointer(vector.element) else arrays_of(outer, str(row))
    if memref := memref_type(type):
        extents = [str(ArrayType(len(memref.shape), "i64"))] * 2 if memref.shape else []
        return str(StructType((POINTER, POINTER, "i64", *extents)))
    if is_memref(type):
        return str(StructType(("i64", POINTER)))
    return POINTER if family_of(type) == "function" else type


def same_but_for_spaces(one: Sequence[str], other: Sequence[str]) -> bool:
    """We have one address space, as we have one memory space."""
    return [*one] == [*other] or re.sub(r"ptr<\d+>", "ptr", repr([*one])) == re.sub(r"ptr<\d+>", "ptr", repr([*other]))


@lru_cache(maxsize=4096)
def as_given(type: str) -> str:
    """How a caller from outside writes an argument: a pointer as its bytes, and arrays of vectors as one vector."""
    if is_pointer(type):
        return BYTES
    lengths, element = nested_arrays(type)
    if lengths and all(lengths) and (row := vector_type(element)):
        scalable = frozenset([len(lengths)] if row.scalable else [])
        return str(row._replace(shape=(*lengths, *row.shape), scalable=scalable))
    return type
