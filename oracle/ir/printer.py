"""Prints MLIR's generic form. Values and blocks are numbered in order of first mention."""

from functools import lru_cache
from operator import attrgetter

from .core import Attributes, Block, Module, Op, Region, Value
from .syntax import function_type


def to_text(ir: Module | Op, *, locations: bool = True) -> str:
    printer = _Printer(locations)
    if isinstance(ir, Op):
        printer.op(ir, "")
    else:
        printer.lines += [f"{name} = {value}" for name, value in ir.aliases.items()]
        printer.op(ir.op, "")
        if ir.resources:
            printer.lines.append(ir.resources)
    return "\n".join(printer.lines) + "\n"


def describe(op: Op) -> str:
    """A few words that find an op in its function, such as `memref.load (op 3 of ^bb1 in @main)`."""
    block = op.block
    if block is None or block.region is None:
        return op.name
    place = f"op {block.ops.index(op) + 1} of ^bb{block.region.blocks.index(block)}"
    parent = block.parent
    if parent is None or parent.block is None:
        return f"{op.name} ({place})"
    symbol = parent.get("sym_name")
    return f"{op.name} ({place} in {'@' + symbol[1:-1] if symbol else describe(parent)})"


def _dictionary(attributes: Attributes) -> str:
    return ", ".join([f"{name} = {value}" if value else name for name, value in attributes.items()])


_type_of = attrgetter("type")


@lru_cache(maxsize=4096)
def _function_type(inputs: int, *types: str) -> str:
    return function_type(list(types[:inputs]), list(types[inputs:]))


class _ValueNames(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        name = self[value] = f"%{len(self)}"
        return name


class _Printer:
    def __init__(self, locations: bool) -> None:
        self.lines: list[str] = []
        self.names = _ValueNames()
        self.labels: dict[Block, str] = {}
        self.locations = locations

    def op(self, op: Op, indent: str) -> None:
        name_of = self.names.__getitem__
        line = f"{indent}{', '.join(map(name_of, op.results))} = " if op.results else indent
        line += f'"{op.name}"({", ".join(map(name_of, op.operands))})'
        if op.successors:
            line += f"[{', '.join([self.labels.get(block, '^unknown') for block in op.successors])}]"
        if op.props:
            line += f" <{op.props['']}>" if "" in op.props else f" <{{{_dictionary(op.props)}}}>"
        if op.regions:
            line += " ({"
            for region in op.regions:
                self.lines.append(line)
                self.region(region, indent)
                line = indent + "}, {"
            line = indent + "})"
        if op.attrs:
            line += f" {{{_dictionary(op.attrs)}}}"
        type = _function_type(len(op.operands), *map(_type_of, op.operands), *map(_type_of, op.results))
        self.lines.append(f"{line} : {type} {op.loc}" if op.loc and self.locations else f"{line} : {type}")

    def region(self, region: Region, indent: str) -> None:
        for index, block in enumerate(region.blocks):
            self.labels[block] = f"^bb{index}"
        inner = indent + "  "
        for index, block in enumerate(region.blocks):
            if block.args:
                locs = block.arg_locs or {} if self.locations else {}
                args = [f"{self.names[arg]}: {arg.type} {locs.get(i, '')}".rstrip() for i, arg in enumerate(block.args)]
                self.lines.append(f"{indent}^bb{index}({', '.join(args)}):")
            elif index or not block.ops:
                self.lines.append(f"{indent}^bb{index}:")
            for op in block.ops:
                self.op(op, inner)
