"""Prints MLIR's generic form. Values and blocks are numbered in order of first mention."""

from collections.abc import Sequence

from .core import Attributes, Block, Op, Region, Value


def to_text(op: Op, *, locations: bool = True) -> str:
    printer = _Printer(locations)
    printer.ops([op], "")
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
    text = ""
    for name, value in attributes.items():
        text += f", {name} = {value}" if value else f", {name}"
    return text[2:]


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

    def ops(self, ops: Sequence[Op], indent: str) -> None:
        """Nine ops in ten have one result and up to two operands, and are spared the lists and joins."""
        names, lines = self.names, self.lines
        for op in ops:
            operands, results = op.operands, op.results
            if len(results) == 1 and (result := results[0]) not in names and "(" not in result.type:
                name = names[result] = f"%{len(names)}"
                defines, gives = f"{name} = ", result.type
            elif results:
                defines = ", ".join([names[result] for result in results]) + " = "
                gives = f"({', '.join([result.type for result in results])})"
                gives = gives[1:-1] if len(results) == 1 and gives[1] != "(" else gives
            else:
                defines, gives = "", "()"
            if not operands:
                uses = takes = ""
            elif len(operands) == 2:
                a, b = operands
                uses, takes = f"{names[a]}, {names[b]}", f"{a.type}, {b.type}"
            elif len(operands) == 1:
                uses, takes = names[operands[0]], operands[0].type
            else:
                uses, takes = ", ".join([names[v] for v in operands]), ", ".join([v.type for v in operands])
            line = f'{indent}{defines}"{op.name}"({uses})'
            if op.successors:
                line += f"[{', '.join([self.labels.get(block, '^unknown') for block in op.successors])}]"
            if op.props:
                line += f" <{op.props['']}>" if "" in op.props else f" <{{{_dictionary(op.props)}}}>"
            if op.regions:
                line += " ({"
                for region in op.regions:
                    lines.append(line)
                    self.region(region, indent)
                    line = indent + "}, {"
                line = indent + "})"
            if op.attrs:
                line += f" {{{_dictionary(op.attrs)}}}"
            lines.append(f"{line} : ({takes}) -> {gives}")
            if op.loc and self.locations:
                lines[-1] += f" {op.loc}"

    def region(self, region: Region, indent: str) -> None:
        for index, block in enumerate(region.blocks):
            self.labels[block] = f"^bb{index}"
        for index, block in enumerate(region.blocks):
            if block.args:
                args = [f"{self.names[arg]}: {arg.type}" for arg in block.args]
                for position, loc in block.arg_locs.items() if block.arg_locs and self.locations else ():
                    args[position : position + 1] = [f"{arg} {loc}" for arg in args[position : position + 1]]
                self.lines.append(f"{indent}^bb{index}({', '.join(args)}):")
            elif index or not block.ops:
                self.lines.append(f"{indent}^bb{index}:")
            self.ops(block.ops, indent + "  ")
