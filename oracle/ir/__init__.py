"""A small IR that holds any dialect in MLIR's generic form."""

from .core import Attributes, Block, Op, Region, Value
from .equality import diff, equal, equivalent_regions
from .module import Module
from .parser import parse
from .printer import describe, to_text
from .syntax import ParseError

__all__ = [
    "Attributes",
    "Block",
    "Module",
    "Op",
    "ParseError",
    "Region",
    "Value",
    "describe",
    "diff",
    "equal",
    "equivalent_regions",
    "parse",
    "to_text",
]
