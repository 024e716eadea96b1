"""Between the text of a constant and its value."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from ..ir import attributes
from ..ir.types import FLOAT_WIDTHS, int_width
from .values import Datum, Inconclusive, float_bits, float_from_bits, round_float, wrap


def width_of(type: str) -> int:
    """The bits of an integer type. Vectors, tensors and the like have no meaning here."""
    width = int_width(type)
    if not width:
        raise unsupported(type)
    return width


def unsupported(type: str) -> Inconclusive:
    return Inconclusive(f"unsupported type {type.partition('<')[0]}")


def scalar(text: str, type: str) -> Datum:
    if type not in FLOAT_WIDTHS:
        width = width_of(type)
        return wrap(attributes.integer(text), width)
    number = text.partition(" :")[0]
    if number.startswith("0x"):
        return float_from_bits(int(number, 16), type)
    return round_float(float(number), type)


def scalar_text(value: Datum, type: str) -> str:
    """As MLIR prints it, for integers and for floats of up to six digits."""
    if type not in FLOAT_WIDTHS:
        return attributes.integer_text(value, type)
    if math.isfinite(value) and round_float(float(f"{value:.5e}"), type) == value:
        return f"{value:.5e} : {type}".replace("e", "0e", 1)
    return f"0x{float_bits(value, type):0{FLOAT_WIDTHS[type] // 4}X} : {type}"


@lru_cache(maxsize=256)
def dense(text: str, type: str, count: int) -> Sequence[Datum]:
    """The `count` elements of a `dense<...>` attribute, in row-major order."""
    match = re.match(r"dense<([^>]*)>", text)
    if not match:
        raise Inconclusive(f"unsupported attribute {text.partition('<')[0]}")
    if not match[1].startswith('"0x'):
        values = [scalar(item, type) for item in re.findall(r"[^][,\s]+", match[1])]
    elif type == "i1":
        raise Inconclusive("unsupported attribute: packed booleans")
    else:
        raw = bytes.fromhex(match[1][3:-1])
        size = ((FLOAT_WIDTHS.get(type) or width_of(type)) + 7) // 8
        words = [int.from_bytes(raw[i : i + size], "little") for i in range(0, len(raw), size)]
        values = [scalar(hex(word), type) for word in words]
    return values * count if len(values) == 1 else values
