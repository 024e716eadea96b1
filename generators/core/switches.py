"""Which builders and options a program has, and which builder gets a statement.

Stored inputs must keep their meaning when a builder or an option is added. So only the names in `frozen.py` read a
byte of their own. Any other is drawn by a hash of itself and of bytes that are there anyway, and moves nothing.
"""

import hashlib
import math
from collections.abc import Mapping
from functools import cache

from . import frozen
from .choices import CELL, Choices

_PRIME = 2**61 - 1
_HEADER = 2 * CELL
"""The bytes that the switches of a profile share, if it has no frozen ones."""


@cache
def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()) % _PRIME


def _number(data: bytes) -> int:
    """Little-endian, so that missing bytes count as zeros."""
    return int.from_bytes(data, "little") % _PRIME


def _draw(name: str, number: int) -> float:
    """From 0 up to 1, evenly and unrelated between names. It is 0 where the bytes are zeros."""
    return (_key(name) * number % _PRIME >> 8) / 2**53


class Switches:
    """Those of one profile, worked out once for all its programs."""

    def __init__(self, profile: str, chances: Mapping[str, float], weights: Mapping[str, int]) -> None:
        places = {name: place for place, name in enumerate(frozen.header(profile))}
        self._size = len(places) or _HEADER
        possible = {name: chance for name, chance in chances.items() if chance}
        self._placed = [(name, places[name], 256 - 256 * chance) for name, chance in possible.items() if name in places]
        self._hashed = [(name, 1 - chance) for name, chance in possible.items() if name not in places]
        self._menu = [(name, [name] * weight) for name, weight in sorted(weights.items()) if name in places]
        self._rivals = [(name, weight) for name, weight in weights.items() if weight and name not in places]

    def draw(self, choices: Choices) -> set[str]:
        """The builders and options that one program has."""
        header = choices.take(self._size)
        enabled = {name for name, place, least in self._placed if header[place] >= least}
        if self._hashed:
            number = _number(header)
            enabled.update(name for name, least in self._hashed if _draw(name, number) >= least)
        return enabled

    def menu(self, enabled: set[str]) -> list[str]:
        menu = [frozen.SIMPLEST]
        for name, entries in self._menu:
            if name in enabled:
                menu += entries
        return menu

    def rivals(self, enabled: set[str]) -> dict[str, int]:
        return {name: weight for name, weight in self._rivals if name in enabled}


def chance_by_name(choices: Choices, name: str, probability: float) -> bool:
    """As `choices.chance`, but a no uses up no byte."""
    taken = _draw(f"{name} {choices.position % CELL}", _number(choices.cell())) >= 1 - probability
    choices.position += taken
    return taken


def ahead_of_menu(rivals: Mapping[str, int], menu_weight: int, cell: bytes) -> list[str]:
    """The rivals that beat the menu in a race for this statement, the winner first.

    Each takes an exponential time, so it wins in proportion to its weight. No runner changes another's time.
    """
    number = _number(cell)

    def time(name: str, weight: int) -> float:
        return -math.log1p(-_draw(name, number)) / weight

    limit = time("", menu_weight)
    finishes = sorted((time(name, weight), name) for name, weight in rivals.items())
    return [name for finish, name in finishes if finish < limit]
