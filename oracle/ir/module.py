"""A whole file of IR."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .core import NO_ATTRIBUTES, Attributes, Block, Op, Region
from .printer import to_text

MODULE = "builtin.module"


class Module:
    """A file: its top-level op, the aliases too long to inline, and the text of its resources."""

    __slots__ = ("aliases", "op", "resources")

    def __init__(self, op: Op, aliases: Attributes = NO_ATTRIBUTES, resources: str = "") -> None:
        self.op = op
        self.aliases = aliases
        self.resources = resources

    @classmethod
    def of(cls, ops: Iterable[Op]) -> Module:
        body = Block()
        body.insert(0, *ops)
        return cls(Op(MODULE, regions=[Region(body)]))

    @property
    def body(self) -> Block:
        return self.op.regions[0].entry

    def size(self) -> int:
        """The number of ops, with the module, the functions and the terminators."""
        return len(self.op.walk())

    def clone(self, mapping: dict[Any, Any] | None = None) -> Module:
        return Module(self.op.clone(mapping), self.aliases, self.resources)

    def dispose(self) -> None:
        """Take the IR apart for good. Without its cycles, it is freed at a fifth of the collector's price."""
        nothing: Any = ()
        regions = list(self.op.regions)
        for region in regions:
            for block in region.blocks:
                for op in block.ops:
                    if op.regions:
                        regions += op.regions
                    op.operands = op.results = nothing
                block.ops = block.args = nothing
            region.blocks, region.parent = nothing, None

    def __str__(self) -> str:
        aliases = "".join(f"{name} = {value}\n" for name, value in self.aliases.items())
        return aliases + to_text(self.op) + (f"{self.resources}\n" if self.resources else "")

    __repr__ = __str__
