"""Mutation at the level of choices. The result is generated anew, so it is always valid."""

from collections.abc import Callable, Sequence
from random import Random

from ..core.choices import CELL, MAX_BYTES

CELLS_READ = 32
"""Few programs read more."""


def recombined(rng: Random, pool: Sequence[bytes], mutate_cell: Callable[[bytes], bytes] | None = None) -> bytes:
    """One of the pool with up to four statements changed, added or dropped, or with the end of another."""
    data = bytearray(rng.choice(pool))
    for _ in range(rng.randint(1, 4)):
        start, kind = CELL * rng.randrange(min(CELLS_READ, len(data) // CELL + 1)), rng.randrange(4)
        if kind == 0:
            cell = bytearray(data[start : start + CELL].ljust(CELL, b"\0"))
            if not mutate_cell:
                cell[rng.randrange(CELL)] = rng.randrange(256)
            data[start : start + CELL] = mutate_cell(bytes(cell)).ljust(CELL) if mutate_cell else cell
        elif kind == 1:
            data[start : start + CELL * rng.randrange(2)] = rng.randbytes(CELL)
        elif kind == 2:
            del data[start : start + CELL]
        else:
            data[start:] = rng.choice(pool)[start:]
    return bytes(data[:MAX_BYTES])
