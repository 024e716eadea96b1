"""Ops, blocks, regions and values.

Types and attribute values are the text that MLIR prints for them. MLIR uniques both, so equal text
means the same thing, in any dialect. Attribute mappings are shared between ops: replace one, never
edit it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

Attributes = Mapping[str, str]
"""Name to value. A unit attribute has the value ""."""

NO_ATTRIBUTES: Attributes = {}
_users = attrgetter("users")


class MissingAttribute(LookupError):
    """The op has a form that we do not know, as a newer MLIR or an unloaded dialect may give it."""


class Value:
    """An op's result or a block's argument. `users` is an ordered set, kept up to date by `Op`."""

    __slots__ = ("owner", "type", "users")

    def __init__(self, type: str, owner: Op | Block | None = None) -> None:
        self.type = type
        self.owner = owner
        self.users: dict[Op, None] = {}

    @property
    def op(self) -> Op | None:
        """The defining op, or None for a block argument."""
        return self.owner if isinstance(self.owner, Op) else None

    @property
    def block(self) -> Block:
        block = self.owner.block if isinstance(self.owner, Op) else self.owner
        assert block is not None, "the value is detached"
        return block

    def uses(self) -> list[tuple[Op, int]]:
        return [(op, i) for op in self.users for i, operand in enumerate(op.operands) if operand is self]

    def replace_with(self, new: Value) -> None:
        for op, index in self.uses():
            op.set_operand(index, new)


class Op:
    __slots__ = ("attrs", "block", "loc", "name", "operands", "props", "regions", "results", "successors")

    def __init__(
        self,
        name: str,
        operands: Iterable[Value] = (),
        result_types: Iterable[str] = (),
        props: Attributes = NO_ATTRIBUTES,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        attrs: Attributes = NO_ATTRIBUTES,
        loc: str = "",
    ) -> None:
        self.name = name
        self.operands = operands = [*operands]
        self.results: list[Value] = []
        for type in result_types:
            self.results.append(Value(type, self))
        self.props = props
        self.attrs = attrs
        self.regions = regions
        self.successors = successors
        self.loc = loc
        self.block: Block | None = None
        for operand in operands:
            operand.users[self] = None
        if regions:
            for region in regions:
                region.parent = self

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def parent(self) -> Op | None:
        return self.block.parent if self.block else None

    def get(self, name: str) -> str | None:
        """A property or attribute: releases differ in which of the two holds a name."""
        value = self.props.get(name)
        return self.attrs.get(name) if value is None else value

    def __getitem__(self, name: str) -> str:
        try:
            return self.props[name] if name in self.props else self.attrs[name]
        except KeyError:
            raise MissingAttribute(f"{self.name} has no attribute '{name}'") from None

    def set_operand(self, index: int, new: Value) -> None:
        old, self.operands[index] = self.operands[index], new
        if old not in self.operands:
            del old.users[self]
        new.users[self] = None

    def set_operands(self, operands: Iterable[Value]) -> None:
        old, self.operands = self.operands, list(operands)
        for operand in old:
            operand.users.pop(self, None)
        for operand in self.operands:
            operand.users[self] = None

    def is_used(self) -> bool:
        results = self.results
        return bool(results[0].users) if len(results) == 1 else any(map(_users, results))

    def ancestors(self) -> Iterator[Op]:
        """This op, then each op around it."""
        op: Op | None = self
        while op:
            yield op
            op = op.parent

    def walk(self) -> list[Op]:
        """This op and all under it, each before its children, in the order of the text."""
        found: list[Op] = [self]
        for region in self.regions:
            for block in region.blocks:
                for op in block.ops:
                    if op.regions:
                        found += op.walk()
                    else:
                        found.append(op)
        return found

    def blocks(self) -> list[Block]:
        """Every block under this op."""
        return [block for op in self.walk() for region in op.regions for block in region.blocks]

    def values(self) -> list[Value]:
        """Every value defined under this op."""
        return [value for block in self.blocks() for value in block.values()]

    def drop_uses(self) -> None:
        """Take this op and all under it off the use lists."""
        for op in self.walk() if self.regions else (self,):
            for operand in op.operands:
                operand.users.pop(op, None)
            op.operands = []

    def erase(self) -> None:
        erase_all([self])

    def clone(self, mapping: dict[Any, Any] | None = None) -> Op:
        """A detached deep copy. `mapping` redirects values and blocks, and gains all that is copied."""
        mapping = {} if mapping is None else mapping
        copies: list[tuple[Op, Op]] = []
        root = self._clone_skeleton(mapping, copies)
        for op, copy in copies:  # only now, because a use may come before its definition
            copy.set_operands([mapping.get(operand, operand) for operand in op.operands])
            if op.successors:
                copy.successors = [mapping.get(block, block) for block in op.successors]
        return root

    def _clone_skeleton(self, mapping: dict[Any, Any], copies: list[tuple[Op, Op]]) -> Op:
        regions: list[Region] = []
        for region in self.regions:
            regions.append(Region())
            for block in region.blocks:
                new = mapping[block] = regions[-1].append(Block([arg.type for arg in block.args]))
                new.arg_locs = block.arg_locs
                mapping.update(zip(block.args, new.args, strict=True))
                for op in block.ops:
                    new.append(op._clone_skeleton(mapping, copies))
        types = [result.type for result in self.results]
        copy = mapping[self] = Op(self.name, (), types, self.props, regions, (), self.attrs, self.loc)
        mapping.update(zip(self.results, copy.results, strict=True))
        copies.append((self, copy))
        return copy

    def __repr__(self) -> str:
        return f"<Op {self.name}>"


class Block:
    __slots__ = ("arg_locs", "args", "ops", "region")

    def __init__(self, arg_types: Iterable[str] = ()) -> None:
        self.args = [Value(type, self) for type in arg_types]
        self.arg_locs: Mapping[int, str] | None = None
        self.ops: list[Op] = []
        self.region: Region | None = None

    @property
    def parent(self) -> Op | None:
        return self.region.parent if self.region else None

    @property
    def successors(self) -> Sequence[Block]:
        return self.ops[-1].successors if self.ops else ()

    def values(self) -> list[Value]:
        return [*self.args, *(result for op in self.ops for result in op.results)]

    def add_argument(self, type: str) -> Value:
        self.args.append(Value(type, self))
        return self.args[-1]

    def append(self, op: Op) -> Op:
        op.block = self
        self.ops.append(op)
        return op

    def insert(self, index: int, *ops: Op) -> None:
        for op in ops:
            op.block = self
        self.ops[index:index] = ops


class Region:
    __slots__ = ("blocks", "parent")

    def __init__(self, *blocks: Block) -> None:
        self.blocks = list(blocks)
        self.parent: Op | None = None
        for block in blocks:
            block.region = self

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    def append(self, block: Block) -> Block:
        block.region = self
        self.blocks.append(block)
        return block

    def predecessors(self) -> dict[Block, list[Block]]:
        """One entry per edge, so a block that branches twice to a successor is listed twice."""
        found: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for successor in block.successors:
                found[successor].append(block)
        return found


def erase_all(ops: Iterable[Op]) -> None:
    """Erase many ops with one sweep of each block."""
    blocks: dict[Block, None] = {}
    for op in ops:
        if op.block:
            blocks[op.block] = None
            op.drop_uses()
            op.block = None
    for block in blocks:
        block.ops = [op for op in block.ops if op.block is block]
