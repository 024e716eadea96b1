"""Which programs a dialect defined in IRDL accepts.

A runtime-defined type is the definition that its name refers to, with parameters. Two definitions are
never the same, however alike they look.
"""

import re
from collections.abc import Sequence

from ..execution.stops import Inconclusive
from ..ir import Op, Value, attributes
from ..ir.syntax import scan_list

_INSTANCE = re.compile(r"([!#]\w+\.\w+)(<.*>)?")
_SIGILS = {"irdl.type": "!", "irdl.attribute": "#", "irdl.operation": ""}


def is_dialect(op: Op) -> bool:
    return op.name == "irdl.dialect"


def _instance(text: str) -> tuple[str, list[str]]:
    match = _INSTANCE.fullmatch(text)
    return (match[1], scan_list(match[2], 0)[0] if match[2] else []) if match else (text, [])


class Definitions:
    def __init__(self, dialects: Sequence[Op]) -> None:
        self.names = {attributes.symbol(dialect["sym_name"]) for dialect in dialects}
        self.bodies: dict[str, list[Op]] = {}
        self.by_symbol: dict[str, str] = {}
        for dialect in dialects:
            prefix = attributes.symbol(dialect["sym_name"])
            for op in (op for block in dialect.regions[0].blocks for op in block.ops if op.name in _SIGILS):
                symbol = attributes.symbol(op["sym_name"])
                name = self.by_symbol[f"@{prefix}::@{symbol}"] = f"{_SIGILS[op.name]}{prefix}.{symbol}"
                self.bodies[name] = [inner for block in op.regions[0].blocks for inner in block.ops]

    def accepts(self, root: Op) -> bool:
        types = [arg.type for block in root.blocks() for arg in block.args]
        for op in root.walk():
            types += [*(result.type for result in op.results), *op.attrs.values()]
            if op.name.partition(".")[0] in self.names and not self._accepts_op(op):
                return False
        return all(map(self._is_well_formed, types))

    def _listed(self, name: str, what: str) -> Op | None:
        return next((op for op in self.bodies[name] if op.name == f"irdl.{what}"), None)

    def _all_hold(self, listing: Op | None, texts: Sequence[str], bound: dict[Value, str]) -> bool:
        if listing and re.search("variadic|optional", (listing.get("variadicity") or "").partition("[")[2]):
            raise Inconclusive("variadic operands in IRDL")
        constraints = listing.operands if listing else []
        return len(constraints) == len(texts) and all(
            self._holds(c, t, bound) for c, t in zip(constraints, texts, strict=True)
        )

    def _is_well_formed(self, text: str) -> bool:
        name, parameters = _instance(text)
        if name[:1] not in "!#" or name[1:].partition(".")[0] not in self.names:
            return True
        if name not in self.bodies or not all(map(self._is_well_formed, parameters)):
            return False
        return self._all_hold(self._listed(name, "parameters"), parameters, {})

    def _accepts_op(self, op: Op) -> bool:
        if op.name not in self.bodies or op.regions:
            return False
        bound: dict[Value, str] = {}
        required = self._listed(op.name, "attributes")
        names = re.findall(r'"([^"]*)"', required["attributeValueNames"]) if required else []
        return (
            all(name in op.attrs for name in names)
            and self._all_hold(required, [op.attrs[name] for name in names], bound)
            and self._all_hold(self._listed(op.name, "operands"), [value.type for value in op.operands], bound)
            and self._all_hold(self._listed(op.name, "results"), [value.type for value in op.results], bound)
        )

    def _holds(self, constraint: Value, text: str, bound: dict[Value, str]) -> bool:
        """A constraint is a variable: once it has matched, it matches only the same again."""
        if constraint in bound:
            return bound[constraint] == text
        op = constraint.op
        assert op
        name, parameters = _instance(text)
        reference = op.get("base_ref") or op.get("base_type")
        if op.name == "irdl.any":
            holds = True
        elif op.name == "irdl.is":
            holds = op["expected"] == text
        elif op.name == "irdl.any_of":
            holds = any(self._holds(option, text, bound) for option in op.operands)
        elif op.name in ("irdl.base", "irdl.parametric") and reference in self.by_symbol:
            holds = self.by_symbol[reference] == name and (
                op.name == "irdl.base" or self._all_hold(op, parameters, bound)
            )
        else:
            raise Inconclusive(f"unknown constraint {op.name}")
        if holds:
            bound[constraint] = text
        return holds
