"""Symbols: what a reference names, and where a module can be entered."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from . import Module, Op, attributes
from .equality import significant

_REFERENCE = re.compile(r'@(?:"[^"]*"|[\w$.]+)')
_HIDDEN = ("#llvm.linkage<private>", "#llvm.linkage<internal>")


def is_function(op: Op | None) -> bool:
    return bool(op and op.get("function_type") and op.get("sym_name") and op.regions)


def is_schedule(op: Op) -> bool:
    """It tells the transform interpreter what to do, and is no part of the program."""
    return op.name.startswith("transform.")


def is_public(symbol: Op) -> bool:
    return symbol.get("sym_visibility") in (None, '"public"') and symbol.get("linkage") not in _HIDDEN


def argument_types(function: Op) -> list[str]:
    return [arg.type for arg in function.regions[0].entry.args]


def symbols_in(op: Op) -> list[str]:
    """The names that an op's attributes refer to."""
    texts = [text for text in (*op.props.values(), *op.attrs.values()) if "@" in text]
    return [attributes.symbol(name) for text in texts for name in _REFERENCE.findall(text)]


def _children(op: Op) -> list[Op]:
    return [inner for region in op.regions for block in region.blocks for inner in block.ops]


class SymbolTables:
    """Of a module that does not change meanwhile."""

    def __init__(self) -> None:
        self._tables: dict[Op, dict[str, Op]] = {}
        self._found: dict[tuple[Op, str], Op | None] = {}

    def _table(self, op: Op) -> dict[str, Op]:
        if op not in self._tables:
            self._tables[op] = {
                attributes.symbol(name): each for each in _children(op) if (name := each.get("sym_name"))
            }
        return self._tables[op]

    def lookup(self, user: Op, reference: str) -> Op | None:
        """Any dialect may have an op that holds symbols, so this is the nearest one that has the name."""
        if (user, reference) in self._found:
            return self._found[user, reference]
        first, *rest = map(attributes.symbol, _REFERENCE.findall(reference) or [reference])
        found = next(filter(None, (self._table(outer).get(first) for outer in user.ancestors())), None)
        for name in rest:
            found = found and self._table(found).get(name)
        self._found[user, reference] = found
        return found


def outside_functions(module: Module) -> Iterator[tuple[str, Op]]:
    """Each op that lies in no function or schedule, and the prefix that its name would have.

    The prefix is `outer::` within the symbol `outer`, and `1::` within a block's second module if that has no name.
    """
    pending = [("", module.op)]
    for prefix, holder in pending:
        seen: defaultdict[str, int] = defaultdict(int)
        for op in itertools.filterfalse(is_schedule, _children(holder)):
            yield prefix, op
            if op.regions and not is_function(op):
                number = str(seen[op.name]) if op.name == module.op.name else f"{op.name}.{seen[op.name]}"
                pending.append((f"{prefix}{attributes.symbol(op.get('sym_name') or number)}::", op))
                seen[op.name] += 1


def symbols_of(module: Module) -> dict[str, Op]:
    """By their full names."""
    return {
        prefix + attributes.symbol(name): op for prefix, op in outside_functions(module) if (name := op.get("sym_name"))
    }


def loose_code(module: Module) -> list[object]:
    """The ops that lie outside any function, where no call reaches them, in a form that can be compared."""
    ops = [op for _, op in outside_functions(module) if not op.get("sym_name") and (op.operands or op.results)]
    ops = [op for op in ops if not (op.parent and op.parent.get("global_type"))]  # a use of the global runs those
    numbers = {value: number for number, value in enumerate(value for op in ops for value in op.results)}
    return [(op.name, significant(op), [numbers.get(value) for value in op.operands]) for op in ops]


def defined_functions(symbols: dict[str, Op]) -> dict[str, Op]:
    return {name: op for name, op in symbols.items() if is_function(op) and op.regions[0].blocks}


def entry_points(module: Module, symbols: dict[str, Op] | None = None) -> dict[str, Op]:
    """The public functions, and the others that nothing calls: no run would reach those but one of their own."""
    functions = defined_functions(symbols_of(module) if symbols is None else symbols)
    hidden = [op for op in functions.values() if not is_public(op)]
    if not hidden:
        return functions
    tables = SymbolTables()
    used = {
        symbol
        for op in module.op.walk()
        for text in (*op.props.values(), *op.attrs.values())
        if "@" in text and (symbol := tables.lookup(op, text)) and symbol not in op.ancestors()
    }
    return {name: op for name, op in functions.items() if is_public(op) or op not in used}


def each_function(module: Module) -> Iterator[tuple[str, Module]]:
    """Each with the symbols that it leads to, and whatever stands beside them. A schedule keeps them all together."""
    ops = module.body.ops
    if any(is_schedule(op) for op in module.op.walk()):
        return
    symbols = {attributes.symbol(name): op for op in ops if (name := op.get("sym_name"))}
    for name, function in defined_functions(symbols).items():
        needed = [function, *(op for op in ops if not op.get("sym_name"))]
        for user in needed:
            names = dict.fromkeys(name for op in user.walk() for name in symbols_in(op))
            needed += [symbols[each] for each in names if each in symbols and symbols[each] not in needed]
        mapping: dict[object, object] = {}
        part = Module.of(op.clone(mapping) for op in ops if op in needed)
        part.op.attrs, part.aliases, part.resources = module.op.attrs, module.aliases, module.resources
        yield name, part
