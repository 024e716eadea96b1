"""Structural equality, up to the names of values and blocks. Locations do not count."""

import difflib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from .core import Attributes, Op, Region, Value
from .module import Module
from .printer import to_text

# MLIR fills these in when it parses an op that leaves them out, from one release or another.
_DEFAULTS = {
    *(("overflowFlags", "#arith.overflow<none>"), ("fastmath", "#arith.fastmath<none>")),
    *(("overflowFlags", "#llvm.overflow<none>"), ("overflowFlags", "0 : i32"), ("noWrapFlags", "0 : i32")),
    *(("fastmathFlags", "#llvm.fastmath<none>"), ("ordering", "0 : i64"), ("visibility_", "0 : i64")),
    *(("CConv", "#llvm.cconv<ccc>"), ("TailCallKind", "#llvm.tailcallkind<none>"), ("tls_mode", "0 : i64")),
}


def equal(a: Module | Op, b: Module | Op) -> bool:
    x, y = (ir.op if isinstance(ir, Module) else ir for ir in (a, b))
    return x.name == y.name and attributes_equal(x, y) and equivalent_regions(x.regions, y.regions)


def equivalent_regions(a: Sequence[Region], b: Sequence[Region], commutes: Callable[[Op], bool] | None = None) -> bool:
    """Whether the regions are copies of each other that use the same values from outside.

    Where `commutes` holds of an op, the order of its operands does not count.
    """
    twin: dict[Any, Any] = {}
    pairs: list[tuple[Op, Op]] = []
    if not _pair_up(a, b, twin, pairs):
        return False
    for x, y in pairs:
        if x.operands or y.operands:
            operands = [*map(twin.get, x.operands, x.operands)]
            if operands != y.operands and not (commutes and commutes(x) and Counter(operands) == Counter(y.operands)):
                return False
        if (x.successors or y.successors) and [twin.get(s, s) for s in x.successors] != list(y.successors):
            return False
    return True


def _pair_up(a: Sequence[Region], b: Sequence[Region], twin: dict[Any, Any], pairs: list[tuple[Op, Op]]) -> bool:
    """Match everything by position. Operands wait, since a use may come before its definition."""
    if len(a) != len(b):
        return False
    for left, right in zip(a, b, strict=True):
        if len(left.blocks) != len(right.blocks):
            return False
        for p, q in zip(left.blocks, right.blocks, strict=True):
            if len(p.ops) != len(q.ops) or not _pair_values(p.args, q.args, twin):
                return False
            twin[p] = q
            for x, y in zip(p.ops, q.ops, strict=True):
                if x.name != y.name or not attributes_equal(x, y) or not _pair_values(x.results, y.results, twin):
                    return False
                if (x.regions or y.regions) and not _pair_up(x.regions, y.regions, twin, pairs):
                    return False
                pairs.append((x, y))
    return True


def _pair_values(a: list[Value], b: list[Value], twin: dict[Any, Any]) -> bool:
    if len(a) == len(b) == 1:
        twin[a[0]] = b[0]
        return a[0].type == b[0].type
    twin.update(zip(a, b, strict=False))
    return [value.type for value in a] == [value.type for value in b] if a or b else True


def attributes_equal(a: Op, b: Op) -> bool:
    if a.attrs == b.attrs and (a.props == b.props or (not a.props and _DEFAULTS.issuperset(b.props.items()))):
        return True
    return significant(a) == significant(b)


def significant(op: Op) -> Attributes:
    """Properties and attributes together, sorted, without those at their default."""
    return dict(sorted({*op.props.items(), *op.attrs.items()} - _DEFAULTS))


def diff(a: Module | Op, b: Module | Op, a_name: str = "expected", b_name: str = "actual") -> str:
    """A unified diff of the generic forms."""
    old, new = (_plain_text(ir).splitlines() for ir in (a, b))
    return "\n".join(difflib.unified_diff(old, new, a_name, b_name, lineterm="", n=2))


def _plain_text(ir: Module | Op) -> str:
    root = (ir.op if isinstance(ir, Module) else ir).clone()
    for op in root.walk():
        op.props = {name: value for name, value in op.props.items() if (name, value) not in _DEFAULTS}
    return to_text(root, locations=False)
