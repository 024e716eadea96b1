"""Kinds of type. Each knows how to make a value, how to observe one, and which small types to offer."""

from . import buffer, llvm, scalar, tensor, vector

__all__ = ["buffer", "llvm", "scalar", "tensor", "vector"]
