"""Builders and kinds of type, by the names that profiles use."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from .kind import Kind

Build = TypeVar("Build", bound=Callable[[Any], object])
KindClass = TypeVar("KindClass", bound=type[Kind])


class Builder(NamedTuple):
    """Appends one statement, which may be several ops, to a `Context`. It may decline, by appending nothing."""

    build: Callable[[Any], object]
    nests: bool
    writes: bool
    dialect: str
    weight: int
    kind: str = ""


BUILDERS: dict[str, Builder] = {}
KINDS: dict[str, type[Kind]] = {}


def builder(
    name: str, *, nests: bool = False, writes: bool = False, needs: str = "", kind: str = "", weight: int = 0
) -> Callable[[Build], Build]:
    """Register a builder. It `nests` if it makes regions, and `needs` a dialect that a target may lack.

    One with a `kind` is only for programs that have values of that kind.
    With a `weight` it joins every profile, as a plugin's does. Otherwise profiles name it.
    """

    def register(build: Build) -> Build:
        BUILDERS[name] = Builder(build, nests, writes, needs, weight, kind)
        return build

    return register


def kind(name: str) -> Callable[[KindClass], KindClass]:
    def register(cls: KindClass) -> KindClass:
        KINDS[name] = cls
        return cls

    return register
