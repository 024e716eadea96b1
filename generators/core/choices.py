"""The one source of randomness: a byte string, from a seed, from Hypothesis or from atheris.

A zero byte always makes the simplest choice, and so does running out of bytes. Each statement starts
on a cell boundary, so changing or deleting a cell leaves the choices of later statements as they were.
"""

import random
from collections.abc import Sequence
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
        position = self.position
        self.position = position + 1
        try:
            return self.data[position] * limit >> 8
        except IndexError:
            return 0

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def chance(self, probability: float) -> bool:
        position = self.position
        self.position = position + 1
        try:
            return self.data[position] >= 256.0 - 256.0 * probability
        except IndexError:
            return probability >= 1

    def take(self, count: int) -> bytes:
        start, self.position = self.position, self.position + count
        return self.data[start : self.position].ljust(count, b"\0")

    def pick(self, items: Sequence[T]) -> T:
        position = self.position
        self.position = position + 1
        try:
            return items[self.data[position] * len(items) >> 8]
        except IndexError:
            return items[0]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        rest = list(items)
        return [rest.pop(self.below(len(rest))) for _ in items]

    def bits(self, count: int) -> int:
        return int.from_bytes(bytes(self.below(256) for _ in range((count + 7) // 8))) & ((1 << count) - 1)

    def cell(self) -> bytes:
        """The one that holds the next byte. This uses up nothing."""
        start = self.position - self.position % CELL
        return self.data[start : start + CELL]

    def next_cell(self) -> bool:
        """Move to a cell boundary, and say whether any bytes are left."""
        self.position += -self.position % CELL
        return self.position < len(self.data)
