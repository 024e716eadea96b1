"""A file per dialect, or several that start with its name. Importing one declares its ops."""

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
    linalg,
    linalg_packing,
    math,
    math_inexact,
    memref,
    scf,
    tensor,
    tensor_slices,
    ub,
    vector,
    vector_memory,
    vector_reductions,
    vector_shapes,
    vector_transfers,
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
    "linalg",
    "linalg_packing",
    "math",
    "math_inexact",
    "memref",
    "scf",
    "tensor",
    "tensor_slices",
    "ub",
    "vector",
    "vector_memory",
    "vector_reductions",
    "vector_shapes",
    "vector_transfers",
    "views",
]

UPSTREAM = frozenset(OPS)
"""The ops that we know without any plugin."""
