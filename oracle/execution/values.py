"""What a running program handles.

An integer is a Python int in its type's signed range, so `true` is -1. A float is a Python float, rounded to its type.
Poison is None. A vector or a tensor is `Shaped`, and each of its elements can be poison or open on its own.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from ..ir import Op
from .reasons import Reason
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


class Handle:
    """A value that stands for something outside itself, as a memref does."""

    __slots__ = ()


class Shaped(NamedTuple):
    """A vector or a tensor. Also the contents of a memref, as an outsider sees them."""

    sizes: tuple[int, ...]
    elements: "tuple[Datum, ...]"
    """In row-major order."""


Scalar = int | float | Open | None
Datum = Scalar | Shaped | Handle | Op
"""An op stands for the function that it defines. A `Shaped` or a `Handle` can also be poison or open as a whole."""
Operands = Sequence[Any]
"""MLIR's verifier has seen to it that each is the kind of datum that the op takes."""


def wrap(value: int, width: int) -> int:
    half = 1 << (width - 1)
    return value if -half <= value < half else ((value + half) & (2 * half - 1)) - half


def unsigned(value: int, width: int) -> int:
    return value & ((1 << width) - 1)
