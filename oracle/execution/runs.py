"""What goes into a call of a function, and all that can be seen of it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ..ir import Block, Value
from ..ir.types import MemRefType
from .heap import Buffer
from .reasons import Reason
from .stops import Stop
from .values import Datum, Scalar, Shaped


class Alias(NamedTuple):
    """A memref argument in the buffer of another one, `shift` elements further on."""

    position: int
    shift: int = 0

    def sizes_in(self, type: MemRefType, others: tuple[int, ...]) -> tuple[int, ...]:
        """Those of its type if they are all static, and else the other one's."""
        static = tuple(size for size in type.shape if size is not None)
        return static if len(static) == len(type.shape) else others

    def __str__(self) -> str:
        return f"arg{self.position}" + (f"+{self.shift}" if self.shift else "")


Argument = Scalar | Shaped | Alias
"""A memref is given by its contents."""
Arguments = tuple[Argument, ...]
Seen = Datum | str
"""A value as an outsider sees it: a memref by its contents, and a function by its name."""


class Call(NamedTuple):
    callee: str
    args: list[Seen]


class Line(Call):
    """A printed one. Its arguments are its numbers and its punctuation."""

    __slots__ = ()


class Run:
    """If `stop` is set, only `calls`, `seen` and `path` are complete."""

    results: Sequence[Seen] = ()
    buffers: Mapping[str, Shaped] = MappingProxyType({})
    """The final contents of memref arguments (`arg0`) and public globals (`@name`)."""
    homes: Mapping[int, str] = MappingProxyType({})
    """By a result's position, whose buffer it is in: `arg0`, `@name`, or `result0` if that was first to have it.
    A clone is left out, since it may be its source or a copy."""
    returns_argument = False
    leaks: Sequence[Buffer] = ()
    frees = 0
    has_state = False
    """It has used a global that can change."""
    vscale = 0
    """If it has used a scalable vector."""
    steps = 0
    has_shown_addresses = False
    """It has made a number of a pointer, so what it does may depend on where its buffers lie."""
    has_endless_count = False
    """It has entered a counted loop of so many trips that nobody would wait for them."""
    later: Sequence[tuple[str, Arguments, "Run"]] = ()
    """Further calls, which start from the globals that this one left."""
    unusable: Reason | None = None
    """Why an input cannot be held to this run, though an output may make it."""
    maybe_undefined: Reason | None = None
    """Where it went on, though MLIR's docs leave room for undefined behaviour."""

    def __init__(self, stop: Stop | None = None, args: Sequence[Argument] = ()) -> None:
        self.args = args
        self.stop = stop
        self.calls: list[Call] = []
        """To functions that are only declared."""
        self.seen: list[Mapping[str, Shaped]] = []
        """The public globals at each of those calls."""
        self.path: list[Block] = []
        self.values: dict[Value, Datum] = {}
        """The last value of everything that was computed."""
