"""What a running program handles, and the ways in which a run can end early.

An integer is a Python int in its type's signed range, so `true` is -1. A float is a Python float,
rounded to its type. A memref is a `heap.MemRef`. Poison, of any type, is None. A value that MLIR leaves
unspecified is an `Open`.
"""

import math
import struct
from collections.abc import Sequence
from typing import Any, NoReturn

from ..ir import Block, Op
from ..ir.types import FLOAT_WIDTHS

Datum = Any
POISON = None


class Jump(tuple[Block, Sequence[Datum]]):
    """A terminator's answer: go on in this block, with these arguments. Any other leaves the region."""

    __slots__ = ()


class Stop(Exception):
    """The run cannot go on. The interpreter fills in the op."""

    op: Op | None = None


class Undefined(Stop):
    """Undefined behaviour."""


class Inconclusive(Stop):
    """We do not know what happens here, or MLIR's documentation does not say."""


class Limit(Inconclusive):
    """The run is too large for us to follow."""


class OutOfFuel(Stop):
    pass


class Aborted(Stop):
    """An assertion failed, which is defined and observable."""


class OpenResult(Exception):
    """The op may give any of several results. The run goes on with an `Open` for each."""


class OpenOrUndefined(OpenResult):
    """The same, where the op's lowering may also trap."""


class PoisonOrUndefined(Exception):
    """The op is undefined for some operands, and poison might be one of those. MLIR's docs do not say.

    So a pass may refine the poison into such an operand, and it may also speculate the op. The run goes on with
    poison, but proves nothing about an input and is no fault of an output.
    """


class OversizedShift(Exception):
    """The result is poison, but maintainers do not accept an input that relies on that."""


class Open:
    """One of several values that MLIR allows. It can be moved and stored; to look at it makes the run inconclusive.

    Two are equal if the same computation on the same operands gave them.
    """

    __slots__ = ("origin", "reason")

    def __init__(self, reason: str, *origin: object) -> None:
        """Without an `origin`, it equals no other."""
        self.reason = reason
        self.origin: object = hash(repr(origin)) if origin else object()

    def __repr__(self) -> str:
        return f"Open({self.origin})"

    def __hash__(self) -> int:
        return hash(self.origin)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float):
            self._look()
        return isinstance(other, Open) and self.origin == other.origin

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self._look()

    def _look(self, *_: object) -> NoReturn:
        raise Inconclusive(self.reason)

    __bool__ = __index__ = __float__ = __neg__ = __abs__ = __invert__ = __lt__ = __le__ = __gt__ = __ge__ = _look
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __pow__ = _look
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _look
    __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = _look


def wrap(value: int, width: int) -> int:
    half = 1 << (width - 1)
    return value if -half <= value < half else ((value + half) & (2 * half - 1)) - half


def unsigned(value: int, width: int) -> int:
    return value & ((1 << width) - 1)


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
