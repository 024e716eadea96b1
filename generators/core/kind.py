"""A kind of type: all that scopes, branches, loops, calls and functions need to know to carry its values.

Here `unit` is a `Unit` and `ctx` a `Context`. They hold the kinds, so this file cannot import them.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from ...oracle.execution.reference import QUICK, Effort
from ...oracle.ir import Value


class Tuning(NamedTuple):
    """What a kind may ask of the whole program."""

    effort: Effort = QUICK
    """How many inputs it is run on."""
    reused_conditions: float = 0.3
    """The chance that a condition is one that is already in scope."""
    join_arguments: tuple[int, ...] = (0, 0, 1, 2)
    """How many carried values a block with several predecessors may take."""
    other_arguments: tuple[int, ...] = (0, 0, 0, 1)
    """The same for any other block."""
    plain_memrefs: bool = True
    """Functions may take, and loops may store into, memrefs that belong to no kind and flow nowhere."""
    plain_functions: bool = False
    """A function has one block, whatever the regions in it have."""


class Kind(ABC):
    """Made once per program, for each kind that the profile names and in that order."""

    tuning: Tuning | None = None

    def __init__(self, unit: Any) -> None:  # noqa: B027
        """Choose what all functions of the program share."""

    @abstractmethod
    def owns(self, type: str) -> bool:
        """If several do, the one that the profile names last has it."""

    @abstractmethod
    def make(self, ctx: Any, type: str) -> Value:
        """A value of a type that it owns: one in scope, or a new one."""

    @abstractmethod
    def observe(self, ctx: Any, value: Value) -> list[Value]:
        """Scalars in which a wrong element of the value shows."""

    @abstractmethod
    def carried_type(self, ctx: Any) -> str | None:
        """For a block argument or a loop-carried value. None leaves the choice to the kinds before it."""

    def argument_types(self, ctx: Any, types: list[str]) -> list[str]:
        """All of a function's, given those that the kinds before it chose."""
        return types

    def result_types(self, ctx: Any, types: list[str], buffers: bool) -> list[str]:
        """All of a region's, given those so far. Unless `buffers` may leave it, none refers to memory."""
        return types

    def before_exit(self, ctx: Any, mark: int) -> None:  # noqa: B027
        """The values in scope since `mark` are about to be gathered for a terminator."""
