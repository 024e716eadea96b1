"""Reads and writes the text of the builtin attributes that ops' meanings depend on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from .core import Value
from .syntax import scan_list

DYNAMIC = -(2**63)
"""In a list of static offsets, sizes or strides: take the next operand instead."""


@lru_cache(maxsize=1024)
def integer(text: str) -> int:
    """The signed value of `5 : i32`, `true` or a bare number."""
    number = text.partition(" :")[0]
    return -1 if number == "true" else 0 if number == "false" else int(number, 0)


def integer_text(value: int, type: str) -> str:
    return ("true" if value else "false") if type == "i1" else f"{value} : {type}"


@lru_cache(maxsize=1024)
def array(text: str) -> tuple[int, ...]:
    """The items of `array<i32: 1, 2>`."""
    return tuple(map(int, re.findall(r"-?\d+", text.partition(":")[2])))


@lru_cache(maxsize=1024)
def integers(text: str) -> tuple[int, ...]:
    """The items of an `array` or of `[1, 2]`: releases differ in which of the two an op has."""
    return array(text) if text.startswith("array") else tuple(map(int, re.findall(r"(?<!\w)-?\d+", text)))


def integers_text(items: Iterable[int], *, is_array: bool) -> str:
    return array_text(items, "i64") if is_array else f"[{', '.join(map(str, items))}]"


@lru_cache(maxsize=1024)
def items(text: str) -> tuple[str, ...]:
    """Of `[true, false]`, or a list of any other attributes."""
    return tuple(scan_list(text, 0)[0])


@lru_cache(maxsize=256)
def groups(text: str) -> list[list[int]]:
    """Of `[[0, 1], [2]]`."""
    return [[int(axis) for axis in group.split(",")] for group in re.findall(r"\[([\d, ]+)\]", text)]


def mixed(text: str, dynamic: Iterator[int]) -> tuple[int, ...]:
    """The items of an `array`, with the next of the operands wherever an item is `DYNAMIC`."""
    static = array(text)
    if DYNAMIC not in static:
        return static
    return tuple([next(dynamic) if item == DYNAMIC else item for item in static])


def array_text(items: Iterable[int], type: str = "i32") -> str:
    listed = ", ".join(map(str, items))
    return f"array<{type}: {listed}>" if listed else f"array<{type}>"


@lru_cache(maxsize=256)
def flags(text: str | None) -> frozenset[str]:
    """The members of `#arith.overflow<nsw, nuw>`."""
    return frozenset(re.findall(r"\w+", (text or "").partition("<")[2])) - {"none"}


def symbol(text: str) -> str:
    """The name in a reference such as `@main` or `@"a b"`, or in a `sym_name` string."""
    return text.removeprefix("@").strip('"')


def segment_sizes(*groups: Sequence[Value]) -> dict[str, str]:
    return {"operandSegmentSizes": array_text(len(group) for group in groups)}
