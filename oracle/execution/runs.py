"""What goes into a call of a function, and all that can be seen of it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ..ir import Block, Value
from ..ir.types import MemRefType
from .heap import Buffer
from .values import Datum, Stop

Arguments = tuple[Datum, ...]


class Contents(NamedTuple):
    """A memref as an outsider sees it."""

    sizes: tuple[int, ...]
    elements: Sequence[Datum]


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


class Call(NamedTuple):
    callee: str
    args: list[Datum]


class Run:
    """If `stop` is set, only `calls`, `seen` and `path` are complete."""

    results: Sequence[Datum] = ()
    buffers: Mapping[str, Contents] = MappingProxyType({})
    """The final contents of memref arguments (`arg0`) and public globals (`@name`)."""
    homes: Mapping[int, str] = MappingProxyType({})
    """By a result's position, whose buffer it is in: `arg0`, `@name`, or `result0` if that was first to have it.
    A clone is left out, since it may be its source or a copy."""
    returns_argument = False
    leaks: Sequence[Buffer] = ()
    frees = 0
    steps = 0
    later: Sequence[tuple[str, Arguments, "Run"]] = ()
    """Further calls, which start from the globals that this one left."""
    unusable = ""
    """Why an input cannot be held to this run, though an output may make it."""
    maybe_undefined = ""
    """Where it went on, though MLIR's docs leave room for undefined behaviour."""

    def __init__(self, stop: Stop | None = None) -> None:
        self.stop = stop
        self.calls: list[Call] = []
        """To functions that are only declared."""
        self.seen: list[Mapping[str, Contents]] = []
        """The public globals at each of those calls."""
        self.path: list[Block] = []
        self.values: dict[Value, Datum] = {}
        """The last value of everything that was computed."""
