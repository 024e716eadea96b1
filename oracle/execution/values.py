"""What a running program handles.

An integer is a Python int in its type's signed range, so `true` is -1. A float is a Python float, rounded to its type.
Poison is None. A vector or a tensor is `Shaped`, and each of its elements can be poison or open on its own.
"""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from ..ir import Op
from .reasons import Reason, Why
from .stops import Inconclusive

POISON = None


class Open:
    """One of several values that MLIR allows. It can be moved and stored; to look at it makes the run inconclusive.

    Two are equal if the same computation on the same operands gave them.
    """

    __slots__ = ("origin", "reason")

    def __init__(self, reason: Reason, *origin: object) -> None:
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


class Arbitrary(Open):
    """It may be any value, and is the `usual` one once it is lowered. What is undefined for that one is undefined."""

    __slots__ = ("usual",)

    def __init__(self, usual: Any, reason: Reason, *origin: object) -> None:
        super().__init__(reason, *origin)
        self.usual = usual


class Inexact(Open):
    """What a function without a promised accuracy gives. It is no NaN, and C may fix its sign or more."""

    __slots__ = ("has_sign", "slack", "value")

    def __init__(self, value: float, *origin: object, has_sign: bool = True, slack: float = math.inf) -> None:
        """`value` is nearly the true one. `slack` is the relative error that no rounding explains."""
        super().__init__(Reason(Why.OPEN, "a result of no promised accuracy"), *origin)
        self.value, self.has_sign, self.slack = value, has_sign, slack

    def admits(self, other: float) -> bool:
        if math.isnan(other) or (self.has_sign and other and self.value and (other < 0) != (self.value < 0)):
            return False
        return self.slack == math.inf or abs(other - self.value) <= self.slack * abs(self.value)


class Handle:
    """A value that stands for something outside itself, as a memref does."""

    __slots__ = ()


class Shaped(NamedTuple):
    """A vector or a tensor. Also the contents of a memref, as an outsider sees them."""

    sizes: tuple[int, ...]
    elements: "tuple[Datum, ...]"
    """In row-major order."""

    def at(self, point: Sequence[int]) -> "Datum":
        position = 0
        for index, size in zip(point, self.sizes, strict=True):
            position = position * size + index
        return self.elements[position]


class Aggregate(tuple[Any, ...]):
    """A struct or an array of the llvm dialect."""

    __slots__ = ()


class Pointee(Shaped):
    """The bytes from a pointer to the end of its buffer, as an outsider sees them. How far they go is no result."""

    __slots__ = ()


Scalar = int | float | Open | None
Datum = Scalar | Shaped | Aggregate | Handle | Op
"""An op stands for the function that it defines. Any datum can also be poison or open as a whole."""
Operands = Sequence[Any]
"""MLIR's verifier has seen to it that each is the kind of datum that the op takes."""


@lru_cache(maxsize=128)
def points(sizes: tuple[int, ...]) -> list[tuple[int, ...]]:
    """All indices of a shape, in row-major order."""
    return list(itertools.product(*map(range, sizes))) if all(sizes) else []


def wrap(value: int, width: int) -> int:
    half = 1 << (width - 1)
    return value if -half <= value < half else ((value + half) & (2 * half - 1)) - half


def unsigned(value: int, width: int) -> int:
    return value & ((1 << width) - 1)
