"""What we know about each op: its traits, its effects and its meaning."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack

from ..ir import Op, Value
from .values import Datum

if TYPE_CHECKING:
    from .interpreter import Machine


class Effect(Flag):
    """What an op tells MLIR about memory, which is not always what it does."""

    NONE = 0
    READ = auto()
    WRITE = auto()
    ALLOCATE = auto()
    """Of its own result."""
    FREE = auto()
    NESTED = auto()
    """Those of the ops in its regions."""
    UNKNOWN = auto()
    """It declares nothing, so MLIR assumes the worst."""


class Flow(NamedTuple):
    """Control flow carries each of these operands into some of these values."""

    sources: list[tuple[Op, int]]
    targets: list[Value]


Compute = Callable[[Op], Callable[..., Datum]]
"""Given an op with one result, a function from operands to result."""
Execute = Callable[["Machine", Op, Sequence[Datum]], Sequence[Datum]]
"""Runs an op and gives its results. A terminator gives a `Jump`, or what its region yields."""


class Traits(TypedDict, total=False):
    effects: Effect
    commutative: bool
    terminator: bool
    isolated: bool
    symbol: bool
    graph: bool
    loop: bool
    aliases: Sequence[int]
    flows: Callable[[Op], list[Flow]]
    forwarded: Callable[[Op], list[range]]
    takes_poison: bool
    storage: Callable[[Machine, Op], Datum]


@dataclass(frozen=True, slots=True)
class OpDef:
    effects: Effect = Effect.NONE
    commutative: bool = False
    terminator: bool = False
    isolated: bool = False
    """Its regions use no value from outside."""
    symbol: bool = False
    graph: bool = False
    """Its regions are graph regions, where a use may come before its definition."""
    loop: bool = False
    """Its regions can run more than once."""
    aliases: Sequence[int] = ()
    """The operands that its first result may be a view of."""
    flows: Callable[[Op], list[Flow]] | None = None
    """How values enter and leave its regions."""
    forwarded: Callable[[Op], list[range]] | None = None
    """For a branch, per successor: the positions of the operands that become its arguments."""
    takes_poison: bool = False
    """`compute`'s function is called on poison too. Otherwise poison in gives poison out."""
    storage: Callable[[Machine, Op], Datum] | None = None
    """For a global: makes its buffer, as a program starts with it."""
    compute: Compute | None = None
    execute: Execute | None = None


OPS: dict[str, OpDef] = {}


def declare(*names: str, **traits: Unpack[Traits]) -> None:
    """Give ops their traits and effects. Without `effects`, an op is pure."""
    for name in names:
        OPS[name] = OpDef(**traits)


def computes(name: str, **traits: Unpack[Traits]) -> Callable[[Compute], Compute]:
    """Declare an op whose meaning is a function of its operands."""
    return _definer(name, "compute", traits)


def executes(name: str, **traits: Unpack[Traits]) -> Callable[[Execute], Execute]:
    """Declare an op whose meaning needs the machine, or that has several results or none."""
    return _definer(name, "execute", traits)


def _definer(name: str, field: str, traits: Traits) -> Callable[[Any], Any]:
    def define(meaning: Any) -> Any:
        OPS[name] = replace(OpDef(**traits), **{field: meaning})
        return meaning

    return define


def dialect_of(name: str) -> str:
    return name.partition(".")[0]
