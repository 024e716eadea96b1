"""Floats of each type, held in Python's own."""

import math
import struct

from ..ir.types import FLOAT_WIDTHS
from .values import unsigned

# Per float type: bits of precision, and the largest exponent.
_FORMATS = {"f16": (11, 15), "bf16": (8, 127), "f32": (24, 127), "f64": (53, 1023)}
_STRUCT_CODES = {"f16": "<e", "bf16": "<f", "f32": "<f", "f64": "<d"}


def round_float(value: float, type: str) -> float:
    """The nearest value of the type, ties to even. An int is rounded once, not by way of a double."""
    precision, max_exponent = _FORMATS[type]
    if isinstance(value, int):
        excess = abs(value).bit_length() - precision
        if excess > 0:
            kept, lost = divmod(value, 1 << excess)
            value = (kept + (2 * lost + (kept & 1) > 1 << excess)) << excess
        if abs(value).bit_length() > max_exponent + 1:
            return math.inf if value > 0 else -math.inf
        return float(value)
    if type == "f64" or not value or not math.isfinite(value):
        return value
    if abs(value) >= 2.0 ** (max_exponent + 1):
        return math.copysign(math.inf, value)
    quantum = max(math.frexp(value)[1], 2 - max_exponent) - precision
    rounded = math.ldexp(round(math.ldexp(value, -quantum)), quantum)
    return math.copysign(math.inf if abs(rounded) >= 2.0 ** (max_exponent + 1) else rounded, value)


def least_normal(type: str) -> float:
    return 2.0 ** (1 - _FORMATS[type][1])


def float_bits(value: float, type: str) -> int:
    bits = int.from_bytes(struct.pack(_STRUCT_CODES[type], value), "little")
    return bits >> 16 if type == "bf16" else bits


def float_from_bits(bits: int, type: str) -> float:
    bits = unsigned(bits, FLOAT_WIDTHS[type]) << (16 if type == "bf16" else 0)
    code = _STRUCT_CODES[type]
    return struct.unpack(code, bits.to_bytes(struct.calcsize(code), "little"))[0]
