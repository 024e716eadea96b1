"""Structural equality, up to the names of values and blocks. Locations do not count."""

import difflib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from .core import Attributes, Module, Op, Region
from .printer import to_text

# MLIR fills these in when it parses an op that leaves them out, from one release or another.
_DEFAULTS = {("overflowFlags", "#arith.overflow<none>"), ("fastmath", "#arith.fastmath<none>")}


def equal(a: Module | Op, b: Module | Op) -> bool:
    x, y = (ir.op if isinstance(ir, Module) else ir for ir in (a, b))
    return x.name == y.name and _attributes_equal(x, y) and equivalent_regions(x.regions, y.regions)


def equivalent_regions(a: Sequence[Region], b: Sequence[Region], commutes: Callable[[Op], bool] | None = None) -> bool:
    """Whether the regions are copies of each other that use the same values from outside.

    Where `commutes` holds of an op, the order of its operands does not count.
    """
    twin: dict[Any, Any] = {}
    pairs: list[tuple[Op, Op]] = []
    if not _pair_up(a, b, twin, pairs):
        return False
    for x, y in pairs:
        operands = list(map(twin.get, x.operands, x.operands))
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
            if len(p.ops) != len(q.ops) or [v.type for v in p.args] != [v.type for v in q.args]:
                return False
            twin[p] = q
            twin.update(zip(p.args, q.args, strict=True))
            for x, y in zip(p.ops, q.ops, strict=True):
                if x.name != y.name or len(x.results) != len(y.results) or not _attributes_equal(x, y):
                    return False
                for index, result in enumerate(x.results):
                    other = twin[result] = y.results[index]
                    if result.type != other.type:
                        return False
                if (x.regions or y.regions) and not _pair_up(x.regions, y.regions, twin, pairs):
                    return False
                pairs.append((x, y))
    return True


def _attributes_equal(a: Op, b: Op) -> bool:
    return (a.props == b.props and a.attrs == b.attrs) or significant(a) == significant(b)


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
