"""Hypothesis strategies for programs. They shrink to fewer and simpler statements."""

import hashlib
from typing import cast

from hypothesis import HealthCheck
from hypothesis import strategies as st

from ..oracle.ir import Module
from .core.choices import CELL, MAX_BYTES
from .core.profiles import PROFILES
from .programs import Limits, generate

ALL_HEALTH_CHECKS = cast("list[HealthCheck]", list(HealthCheck))
"""Programs are large and slow by Hypothesis's standards."""
_HEADER_CELLS = 6


def choice_strings() -> st.SearchStrategy[bytes]:
    """Byte strings whose cells shrink one by one. A cell is drawn as one integer, for speed.

    Hypothesis favours small numbers, which as choices would make mostly trivial programs. So a cell's
    bytes are a hash of its number, and only zero stands for the simplest choices.
    """
    cells = st.integers(0, 2**32 - 1)
    sizes = st.sampled_from((0, 20, 40, 60))
    lists = sizes.flatmap(lambda n: st.lists(cells, min_size=_HEADER_CELLS + n, max_size=MAX_BYTES // CELL))
    return lists.map(lambda numbers: b"".join(map(_cell, numbers)))


def _cell(number: int) -> bytes:
    return hashlib.shake_128(number.to_bytes(4)).digest(CELL) if number else bytes(CELL)


def programs(profile: str = "default", limits: Limits | None = None) -> st.SearchStrategy[Module]:
    """Valid, terminating programs that every supported MLIR parses. `str()` gives a program's text."""
    if profile not in PROFILES:
        raise ValueError(f"unknown profile {profile!r}; choose from {', '.join(PROFILES)}")
    return choice_strings().map(lambda data: generate(data, profile, limits).module)
