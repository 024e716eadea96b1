"""One function per kind of statement. Importing a file registers its builders."""

from . import (
    affine,
    buffers,
    calls,
    floats,
    integers,
    loops,
    memory,
    nests,
    rare_memory,
    regions,
    semi_affine,
    twins,
    views,
)

__all__ = [
    "affine",
    "buffers",
    "calls",
    "floats",
    "integers",
    "loops",
    "memory",
    "nests",
    "rare_memory",
    "regions",
    "semi_affine",
    "twins",
    "views",
]
