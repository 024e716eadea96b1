"""A file per dialect. Importing one declares its ops."""

from ..execution.registry import OPS
from . import (
    affine,
    arith,
    arith_float,
    bufferization,
    builtin,
    cf,
    func,
    index,
    memref,
    scf,
    tensor,
    ub,
    vector,
    views,
)

__all__ = [
    "UPSTREAM",
    "affine",
    "arith",
    "arith_float",
    "bufferization",
    "builtin",
    "cf",
    "func",
    "index",
    "memref",
    "scf",
    "tensor",
    "ub",
    "vector",
    "views",
]

UPSTREAM = frozenset(OPS)
"""The ops that we know without any plugin."""
