"""A file per dialect. Importing one declares its ops."""

from ..registry import OPS
from . import affine, arith, arith_float, bufferization, builtin, cf, func, index, memref, scf, tensor, ub, views

__all__ = [
    "OPS",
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
    "views",
]
