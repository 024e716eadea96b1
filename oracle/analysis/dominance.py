"""Dominance and post-dominance.

A dominates B when every path from the region's entry to B passes through A. Post-dominance is the
same on the reversed graph, from a virtual block that all exits lead to. Something in a nested region
stands where the op around it stands.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from ..execution.registry import OPS
from ..ir import Block, Op, Region, Value

Edges = Callable[[Block], Sequence[Block]]


def depth_first(root: Block, edges: Edges) -> tuple[list[Block], list[Block]]:
    """The blocks in pre-order and in post-order."""
    order: list[Block] = []
    seen = {root: None}
    stack = [(root, iter(edges(root)))]
    while stack:
        block, rest = stack[-1]
        for following in rest:
            if following not in seen:
                seen[following] = None
                stack.append((following, iter(edges(following))))
                break
        else:
            order.append(block)
            stack.pop()
    return list(seen), order


def postorder(root: Block, edges: Edges) -> list[Block]:
    return depth_first(root, edges)[1]


def successors(block: Block) -> Sequence[Block]:
    return block.successors


def has_cycle(region: Region) -> bool:
    """Among the reachable blocks."""
    rank = {block: index for index, block in enumerate(postorder(region.entry, successors))}
    return any(rank[following] >= rank[block] for block in rank for following in block.successors)


class DominatorTree:
    """Over the blocks that `edges` reaches from `root`, by Cooper, Harvey and Kennedy's iteration."""

    def __init__(self, root: Block, edges: Edges = successors) -> None:
        self.root = root
        preorder, order = depth_first(root, edges)
        rank = {block: index for index, block in enumerate(order)}
        incoming: dict[Block, list[Block]] = {block: [] for block in order}
        for block in order:  # so the deepest come first, and a join of many does not climb for each
            for following in edges(block):
                incoming[following].append(block)
        parent = {root: root}

        def meet(a: Block, b: Block) -> Block:
            while a is not b:
                if rank[a] < rank[b]:
                    a = parent[a]
                else:
                    b = parent[b]
            return a

        changed = True
        while changed:
            changed = False
            for block in reversed(order[:-1]):
                nearest, *others = [source for source in incoming[block] if source in parent]
                for other in others:
                    nearest = meet(nearest, other)
                if parent.get(block) is not nearest:
                    parent[block], changed = nearest, True
        del parent[root]
        self.parent = parent
        self.children: dict[Block, list[Block]] = {block: [] for block in order}
        for block in preorder[1:]:  # LLVM's order, which CSE's events follow
            self.children[parent[block]].append(block)

    def __contains__(self, block: Block) -> bool:
        return block in self.children

    @cached_property
    def _spans(self) -> dict[Block, range]:
        """Post-order numbers of each subtree, which make a query constant time."""
        spans: dict[Block, range] = {}
        for number, block in enumerate(postorder(self.root, self.children.__getitem__)):
            children = self.children[block]
            spans[block] = range(spans[children[0]].start if children else number, number + 1)
        return spans

    def properly_dominates(self, a: Block, b: Block) -> bool:
        """As in LLVM, every other block dominates one that cannot be reached."""
        if a is b or b not in self:
            return a is not b
        return a in self and self._spans[b][-1] in self._spans[a]

    def common(self, a: Block, b: Block) -> Block:
        while a is not b and not self.properly_dominates(a, b):
            a = self.parent[a]
        return a


def post_dominator_tree(region: Region) -> DominatorTree:
    """Rooted in a virtual exit. A loop that never exits is given one, where LLVM gives it one."""
    incoming = region.predecessors()
    exit = Block()
    roots = incoming[exit] = [block for block in region.blocks if not block.successors]
    covered = set(postorder(exit, incoming.__getitem__))
    position = {block: index for index, block in enumerate(region.blocks)}
    stuck: list[Block] = []
    for block in region.blocks:
        if block not in covered:
            stuck.append(_furthest(block, covered, position))
            covered.update(postorder(stuck[-1], lambda b: [p for p in incoming[b] if p not in covered]))
    for root in list(stuck):  # one that leads to another is no exit after all
        if any(other is not root and other in stuck for other in postorder(root, successors)):
            stuck.remove(root)
    roots += stuck
    return DominatorTree(exit, incoming.__getitem__)


def _furthest(start: Block, covered: set[Block], position: dict[Block, int]) -> Block:
    """The last block that a depth-first search numbers, taking later blocks of the region first."""
    seen: set[Block] = set()
    stack, last = [start], start
    while stack:
        block = stack.pop()
        if block not in seen and block not in covered:
            seen.add(block)
            last = block
            stack += sorted(block.successors, key=position.__getitem__)
    return last


def is_graph_region(region: Region) -> bool:
    """MLIR takes the one-block regions of an unregistered op for graph regions; so do we, if unknown."""
    if len(region.blocks) > 1 or region.parent is None:
        return False
    definition = OPS.get(region.parent.name)
    return definition is None or definition.graph


def ancestor_in(op: Op, region: Region | None) -> Op | None:
    """The op itself or the one around it that lies directly in `region`."""
    return next((outer for outer in op.ancestors() if outer.block and outer.block.region is region), None)


def enclosing_blocks(block: Block) -> list[Block]:
    """The block and those around it, innermost first."""
    parent = block.parent
    return [block, *(op.block for op in parent.ancestors() if op.block)] if parent else [block]


class Dominance:
    """Answers for any blocks, ops and values of one unchanging module."""

    def __init__(self, *, post: bool = False, graph_block_dominates_itself: bool = True) -> None:
        self.post = post
        self.graph_block_dominates_itself = graph_block_dominates_itself
        self._trees: dict[Region, DominatorTree] = {}
        self._positions: dict[Op, int] = {}

    def tree(self, region: Region) -> DominatorTree:
        if region not in self._trees:
            self._trees[region] = post_dominator_tree(region) if self.post else DominatorTree(region.entry)
        return self._trees[region]

    def position(self, op: Op) -> int:
        if op not in self._positions:
            assert op.block
            self._positions.update((each, index) for index, each in enumerate(op.block.ops))
        return self._positions[op]

    def is_reachable(self, block: Block) -> bool:
        assert block.region
        return block in self.tree(block.region)

    def block_properly_dominates(self, a: Block, b: Block) -> bool:
        assert a.region
        if a is b:
            return self.graph_block_dominates_itself and is_graph_region(a.region)
        level = next((outer for outer in enclosing_blocks(b) if outer.region is a.region), None)
        return level is not None and (level is a or self.tree(a.region).properly_dominates(a, level))

    def block_dominates(self, a: Block, b: Block) -> bool:
        return a is b or self.block_properly_dominates(a, b)

    def op_properly_dominates(self, a: Op, b: Op, *, enclosing_counts: bool = True) -> bool:
        if a.block is None or a.block.region is None:
            return enclosing_counts and a is not b and a in b.ancestors()
        region = a.block.region
        level = ancestor_in(b, region)
        if level is None or level.block is None:
            return False
        if level is a and b is not a and enclosing_counts:
            return True
        if level.block is not a.block:
            return self.tree(region).properly_dominates(a.block, level.block)
        first, second = (level, a) if self.post else (a, level)
        return is_graph_region(region) or self.position(first) < self.position(second)

    def value_properly_dominates(self, value: Value, user: Op) -> bool:
        """An op's results do not reach into its own regions."""
        if value.op:
            return self.op_properly_dominates(value.op, user, enclosing_counts=False)
        return user.block is not None and self.block_dominates(value.block, user.block)

    def nearest_common(self, blocks: Iterable[Block]) -> Block | None:
        """None where they share no region, one is unreachable, or only the virtual exit is common."""
        common, *others = blocks
        for other in others:
            levels = {block.region: block for block in enclosing_blocks(other)}
            mine = next((block for block in enclosing_blocks(common) if block.region in levels), None)
            if mine is None or mine.region is None:
                return None
            tree, theirs = self.tree(mine.region), levels[mine.region]
            if mine is not theirs and (mine not in tree or theirs not in tree):
                return None
            common = tree.common(mine, theirs)
            if common.region is None:
                return None
        return common

    def verifier_accepts(self, value: Value, user: Op) -> bool:
        """The verifier skips the ops of an unreachable block, but not the regions nested in them."""
        assert user.block
        return not self.is_reachable(user.block) or self.value_properly_dominates(value, user)
