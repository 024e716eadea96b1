"""The one source of randomness: a byte string, from a seed, from Hypothesis or from atheris.

A zero byte always makes the simplest choice, and so does running out of bytes. Each statement starts
on a cell boundary, so changing or deleting a cell leaves the choices of later statements as they were.
"""

import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")
CELL = 16
MAX_BYTES = 256 * CELL


def seeded_bytes(*seed: object) -> bytes:
    return random.Random(repr(seed)).randbytes(MAX_BYTES)


class Choices:
    """Each method reads its byte itself: these are the generator's hottest lines."""

    __slots__ = ("data", "position")

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def below(self, limit: int) -> int:
        """A number from 0 up to `limit`, which is at most 256."""
        self.position += 1
        try:
            return self.data[self.position - 1] * limit >> 8
        except IndexError:
            return 0

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def chance(self, probability: float) -> bool:
        self.position += 1
        try:
            return self.data[self.position - 1] >= 256.0 - 256.0 * probability
        except IndexError:
            return probability >= 1

    def some_of(self, chances: Mapping[str, float]) -> set[str]:
        """Each name with its own chance."""
        start, self.position = self.position, self.position + len(chances)
        drawn = zip(chances.items(), self.data[start : self.position].ljust(len(chances), b"\0"), strict=True)
        return {name for (name, chance), byte in drawn if byte >= 256.0 - 256.0 * chance}

    def pick(self, items: Sequence[T]) -> T:
        self.position += 1
        try:
            return items[self.data[self.position - 1] * len(items) >> 8]
        except IndexError:
            return items[0]

    def bits(self, count: int) -> int:
        return int.from_bytes(bytes(self.below(256) for _ in range((count + 7) // 8))) & ((1 << count) - 1)

    def next_cell(self) -> bool:
        """Move to a cell boundary, and say whether any bytes are left."""
        self.position += -self.position % CELL
        return self.position < len(self.data)
