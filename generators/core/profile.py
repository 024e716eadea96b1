"""What kind of program to make. Each program then switches on only a part of its profile."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .kind import Tuning


@dataclass(frozen=True)
class Profile:
    core: Mapping[str, int]
    """Builders that nearly every program has, with their weights."""
    extra: Mapping[str, int] = field(default_factory=dict[str, int])
    """Builders that each program has with a chance of one in three."""
    options: Mapping[str, float] = field(default_factory=dict[str, float])
    """The chance that a program has an option, where it is not that in `OPTIONS`."""
    statements: int = 14
    kinds: tuple[str, ...] = ("scalar",)
    """The kinds of type that flow through it. Scalars come first. The option `KIND-values` adds one."""
    tuning: Tuning = Tuning()  # noqa: RUF009 (it is immutable)
    """Unless one of its kinds has another."""

    def essentials(self) -> set[str]:
        return {*self.core, *(name for name, chance in self.options.items() if chance == 1)}


def times(factor: int, weights: Mapping[str, int]) -> dict[str, int]:
    """Beside such weights, the scalar statement that every menu has is rare."""
    return {name: factor * weight for name, weight in weights.items()}
