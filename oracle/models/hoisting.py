"""Exact models of `buffer-hoisting` and `buffer-loop-hoisting`.

Both climb from an allocation's block: to the immediate dominator, or from an entry block to the block
of the op around it. They differ in what bounds the climb and in which ops it may leave.
"""

from collections.abc import Callable, Iterator

from ..analysis.aliases import Aliases, span
from ..analysis.dominance import Dominance, ancestor_in
from ..execution.registry import OPS
from ..execution.stops import Inconclusive
from ..ir import Block, Op


def hoist(function: Op) -> None:
    """Move each `memref.alloc` up until it dominates all its aliases, but never out of a loop."""
    dominance, aliases = Dominance(), Aliases(function, any_type=True)
    for op in _allocations(function, "memref.alloc"):
        bound, pinned = _common_dominator(op, aliases, dominance), _deepest_operand(op, dominance)
        if pinned and dominance.block_properly_dominates(bound, pinned):
            bound = pinned
        for block, _ in list(_climb(op, bound, dominance, lambda parent: not OPS[parent.name].loop))[-1:]:
            _move(op, block)


def hoist_from_loops(function: Op) -> None:
    """Move each allocation out of the sequential loops that none of its aliases outlives."""
    dominance, aliases = Dominance(), Aliases(function, any_type=True)
    for op in _allocations(function, "memref.alloc") + _allocations(function, "memref.alloca"):
        common = _common_dominator(op, aliases, dominance)

        def may_leave(parent: Op, common: Block = common) -> bool:
            assert parent.block
            sequential = OPS[parent.name].loop and not OPS[parent.name].parallel
            return sequential and not dominance.block_dominates(common, parent.block)

        climb = _climb(op, _deepest_operand(op, dominance), dominance, may_leave)
        for block in [block for block, left_a_region in climb if left_a_region][-1:]:
            _move(op, block)


def _allocations(function: Op, name: str) -> list[Op]:
    return [op for op in function.walk() if op.name == name]


def _common_dominator(op: Op, aliases: Aliases, dominance: Dominance) -> Block:
    blocks = span(aliases.closure(op.result))
    reachable = [block for block in blocks if dominance.is_reachable(block)]
    # Upstream's answer then depends on the order of a hash set, where it does not crash.
    common = dominance.nearest_common(blocks) if len(reachable) == len(blocks) else None
    if not common:
        raise Inconclusive("a buffer is used in an unreachable block")
    return common


def _deepest_operand(op: Op, dominance: Dominance) -> Block | None:
    deepest = None
    for operand in op.operands:
        if deepest is None or dominance.block_dominates(deepest, operand.block):
            deepest = operand.block
    return deepest


def _climb(
    op: Op, bound: Block | None, dominance: Dominance, may_leave: Callable[[Op], bool]
) -> Iterator[tuple[Block, bool]]:
    """Each block on the way up, and whether the step to it left a region."""
    block = op.result.block
    while bound is None or dominance.block_properly_dominates(bound, block):
        region, parent = block.region, block.parent
        assert region and parent
        if block is not region.entry:
            if not dominance.is_reachable(block):
                raise Inconclusive("a buffer is used in an unreachable block")
            block = dominance.tree(region).parent[block]
            yield block, False
            continue
        definition = OPS.get(parent.name)
        if not (parent.block and definition and (definition.flows or definition.loop) and may_leave(parent)):
            return
        block = parent.block
        yield block, True


def _move(op: Op, block: Block) -> None:
    """Before the op that held the allocation, or else before the terminator."""
    holder = ancestor_in(op, block.region)
    anchor = holder if holder and holder.block is block else block.ops[-1]
    op.result.block.ops.remove(op)
    block.insert(block.ops.index(anchor), op)
