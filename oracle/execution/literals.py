"""Between the text of a constant and its value."""

import math
import re
from functools import lru_cache
from typing import Any

from ..ir import attributes
from ..ir.syntax import scan_list
from ..ir.types import element_of, float_width, int_width, shaped_type
from .floats import float_bits, float_from_bits, round_float
from .heap import MAX_ELEMENTS, row_major
from .reasons import Reason, Why
from .stops import Inconclusive, Limit, Undefined, unknown_type
from .values import Datum, Shaped, wrap


def width_of(type: str) -> int:
    """The bits of an integer type."""
    width = int_width(type)
    if not width:
        raise unknown_type(type)
    return width


def element_count(sizes: tuple[int, ...]) -> int:
    """Of a value that is about to be made whole."""
    if math.prod(sizes) > MAX_ELEMENTS:
        raise Limit("constant too large")
    return math.prod(sizes)


def literal(text: str, type: str) -> Datum:
    """The value of an attribute of this type, be that a scalar, a vector or a tensor."""
    if shaped := shaped_type(type):
        if None in shaped.shape:  # the parser turns this down, but a fold can make it
            raise Undefined("a constant has a dynamic shape")
        sizes = shaped.sizes()
        if text.startswith("sparse<"):
            return Shaped(sizes, _sparse(text, shaped.element, sizes))
        return Shaped(sizes, dense(text, shaped.element, element_count(sizes)))
    return scalar(text, type)


def scalar(text: str, type: str) -> int | float:
    if not float_width(type):
        width = width_of(type)
        return wrap(attributes.integer(text), width)
    number = text.partition(" :")[0]
    if number.startswith("0x"):
        return float_from_bits(int(number, 16), type)
    return round_float(float(number), type)


def scalar_text(value: float, type: str) -> str:
    """As MLIR prints it, for integers and for floats of up to six digits."""
    if not float_width(type):
        return attributes.integer_text(int(value), type)
    if math.isfinite(value) and round_float(float(f"{value:.5e}"), type) == value:
        return f"{value:.5e} : {type}".replace("e", "0e", 1)
    return f"0x{float_bits(value, type):0{float_width(type) // 4}X} : {type}"


def literal_text(value: Any, type: str) -> str:
    """The reverse of `literal`, for numbers and for shapes that hold nothing else."""
    if not isinstance(value, Shaped):
        return scalar_text(value, type)
    level = [literal_text(each, element_of(type)).partition(" : ")[0] for each in value.elements]
    if len(set(level)) > 1:
        for size in reversed(value.sizes):
            level = [f"[{', '.join(level[i : i + size])}]" for i in range(0, len(level), size)]
    return f"dense<{''.join(level[:1])}> : {type}"


def _sparse(text: str, type: str, sizes: tuple[int, ...]) -> tuple[int | float, ...]:
    elements = [round_float(0.0, type) if float_width(type) else 0] * element_count(sizes)
    if listed := scan_list(text, len("sparse"))[0]:
        indices = attributes.integers(listed[0])
        indices = indices if listed[0].startswith("[") else indices * len(sizes)  # a splat, of a single point
        count = len(indices) // len(sizes) if sizes else 1
        # Where a point is listed twice, the first value counts.
        for number, value in reversed(list(enumerate(dense(f"dense<{listed[1]}>", type, count)))):
            point = indices[number * len(sizes) :]
            elements[sum(index * stride for index, stride in zip(point, row_major(sizes), strict=False))] = value
    return tuple(elements)


@lru_cache(maxsize=256)
def dense(text: str, type: str, count: int) -> tuple[int | float, ...]:
    """The `count` elements of a `dense<...>` attribute, in row-major order. One element stands for all."""
    match = re.match(r"dense<([^>]*)>", text)
    if not match:
        raise Inconclusive(Reason(Why.UNKNOWN_ATTRIBUTE, text.partition("<")[0]))
    if match[1].startswith('"0x'):
        items = [hex(word) for word in _words(bytes.fromhex(match[1][3:-1]), type, count)]
    else:
        items = re.findall(r"[^][,\s]+", match[1])
    values = tuple(scalar(item, type) for item in items)
    return values * count if len(values) == 1 else values


def _words(raw: bytes, type: str, count: int) -> list[int]:
    """Each element fills whole bytes, except that releases pack booleans eight to a byte."""
    width = float_width(type) or width_of(type)
    if width == 1 and len(raw) != count:
        is_splat = len(raw) != (count + 7) // 8
        return [raw[i // 8] >> i % 8 & 1 for i in range(1 if is_splat else count)]
    size = (width + 7) // 8
    return [int.from_bytes(raw[i : i + size], "little") for i in range(0, len(raw), size)]
