"""Ops for a graph region, where a use may come before its definition, even in a cycle."""

from ...oracle.execution.registry import OPS
from ...oracle.ir import Block, Op, Region, Value
from ..core.choices import Choices

UNREGISTERED = ("fuzz.source", "fuzz.sink", "fuzz.graph")
"""Of no dialect, so MLIR never merges or erases them."""


def graph_ops(choices: Choices, type: str, outer: list[Value] | None = None) -> list[Op]:
    ops = [Op("fuzz.source", (), (type,))]
    for _ in range(choices.between(3, 9)):
        kind = choices.below(8)
        if kind == 7:
            ops.append(Op("arith.constant", (), (type,), {"value": f"{choices.below(2)} : {type}"}))
        elif kind == 6:
            ops.append(Op("arith.mului_extended", (), (type, type)))
        else:
            ops.append(Op(choices.pick(("arith.addi", "arith.subi")), (), (type,)))
    values = [result for op in ops for result in op.results] + (outer or [])[:2]
    for index, op in enumerate(ops):
        if op.name in ("fuzz.source", "arith.constant"):
            continue
        twins = [other for other in ops[:index] if other.name == op.name]
        if twins and choices.chance(0.5):
            operands = choices.pick(twins).operands
            op.set_operands(operands[::-1] if OPS[op.name].commutative and choices.chance(0.5) else operands)
        else:
            first = choices.pick(values)
            op.set_operands([first, first if choices.chance(0.3) else choices.pick(values)])
    sink = Op("fuzz.sink", [value for value in values if choices.chance(0.6)])
    ops.insert(len(ops) if choices.chance(0.7) else choices.below(len(ops)), sink)
    if outer is None and choices.chance(0.3):
        body = Block()
        isolated = choices.chance(0.5)
        body.insert(0, *graph_ops(choices, type, [] if isolated else values))
        nested = Op("builtin.module" if isolated else "fuzz.graph", regions=[Region(body)])
        ops.insert(choices.below(len(ops)), nested)
    return ops
