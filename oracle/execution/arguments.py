"""Reads the arguments of a call, as users and witnesses write them."""

import math
import re
from collections.abc import Sequence

from ..ir.llvm_types import as_given
from ..ir.syntax import ParseError, scan_list
from ..ir.types import ShapedType, float_width, int_width, memref_type, shaped_type
from .floats import round_float
from .runs import Alias, Argument, Arguments
from .values import POISON, Shaped, wrap


def parse_arguments(text: str, types: Sequence[str]) -> Arguments:
    """From text such as `3, -1, 0.5, [1, 2], arg3`. Raises ValueError where it does not fit the types."""
    types = list(map(as_given, types))
    try:
        items = scan_list(f"({text})", 0)[0]
    except ParseError:
        raise ValueError("the brackets do not match") from None
    if len(items) != len(types):
        raise ValueError(f"expected {len(types)} arguments ({', '.join(types)}), got {len(items)}")
    args = tuple(_parse_value(item, type) for item, type in zip(items, types, strict=True))
    for arg, type in zip(args, types, strict=True):
        if isinstance(arg, Alias) and not can_alias(type, arg, types, args):
            raise ValueError(f"{arg} is no buffer that a value of type {type} can be in")
    scales = {
        arg.sizes[axis] // vector.sizes()[axis]
        for arg, vector in zip(args, map(shaped_type, types), strict=True)
        if vector and isinstance(arg, Shaped)
        for axis in vector.scalable
    }
    if len(scales) > 1:
        raise ValueError("the scalable vectors differ in their vscale")
    return args


def can_alias(type: str, alias: Alias, types: Sequence[str], args: Arguments) -> bool:
    """Whether a value of this type can be that alias of one of these arguments."""
    source = args[alias.position] if alias.position < len(args) else None
    if not isinstance(source, Shaped):
        return False
    mine, other = memref_type(type), memref_type(types[alias.position])
    if not (mine and other) or (alias.shift and mine.offset is not None):
        return False
    if type == types[alias.position]:
        return True
    if mine.element != other.element or not (mine.is_plain and other.is_plain):
        return False
    if len(static := [size for size in mine.shape if size is not None]) == len(mine.shape):
        return math.prod(static) <= len(source.elements)
    return len(mine.shape) == len(source.sizes) and all(
        a in (None, b) for a, b in zip(mine.shape, source.sizes, strict=True)
    )


def _parse_value(text: str, type: str) -> Argument:
    if alias := re.fullmatch(r"arg(\d+)(?:\+(\d+))?", text):
        return Alias(int(alias[1]), int(alias[2] or 0))
    if parsed := memref_type(type) or shaped_type(type):
        if empty := re.fullmatch(r"empty<(\d+(?:x\d+)*)>", text):
            sizes, level = [int(size) for size in empty[1].split("x")], list[str]()
        else:
            sizes, level = list[int](), [text]
            for expected in parsed.shape or (1,):
                rows = [scan_list(row, 0)[0] if row.startswith("[") else None for row in level]
                sizes.append(len(rows[0] or ()) if rows else expected or 0)
                if any(row is None or len(row) != sizes[-1] for row in rows):
                    raise ValueError(f"{text} does not have the shape of {type}")
                level = [item for row in rows for item in row or ()]
        wanted = parsed.shape or (1,)
        if isinstance(parsed, ShapedType) and parsed.scalable and len(sizes) == len(wanted):
            wanted = parsed.sizes(max(1, sizes[min(parsed.scalable)] // parsed.sizes()[min(parsed.scalable)]))
        fits = len(sizes) == len(wanted) and all(a in (None, b) for a, b in zip(wanted, sizes, strict=True))
        if not fits or math.prod(sizes) != len(level):
            raise ValueError(f"{text} does not have the shape of {type}")
        return Shaped(tuple(sizes[: len(parsed.shape)]), tuple(_parse_scalar(item, parsed.element) for item in level))
    return _parse_scalar(text, type)


def _parse_scalar(text: str, type: str) -> int | float | None:
    width = int_width(type)
    if text == "poison" and (width or float_width(type)):
        return POISON
    try:
        if float_width(type):
            return round_float(float(text), type)
        value = {"true": 1, "false": 0}[text] if text in ("true", "false") else int(text, 0)
    except ValueError:
        raise ValueError(f"{text!r} is no value of type {type}") from None
    if not width or not -(1 << (width - 1)) <= value < 1 << width:
        raise ValueError(f"{text} does not fit in {type}")
    return wrap(value, width)
