"""Fills a graph's blocks and connects them."""

from collections.abc import Callable

from ...oracle.analysis.dominance import DominatorTree
from ...oracle.dialects.cf import branch
from ...oracle.execution.registry import Edge
from ...oracle.execution.values import wrap
from ...oracle.ir import Block, Op, Region, Value
from ...oracle.ir.types import int_width
from ..core import shapes
from ..kinds.context import Context

_FUEL = "i32"


def in_dominance_order(
    ctx: Context, blocks: list[Block], shape: shapes.Shape, fill: Callable[[int, int], None]
) -> None:
    """Call `fill` with each block's number and scope mark, while its dominators' values are in scope."""
    number = {block: index for index, block in enumerate(blocks)}
    tree = DominatorTree(blocks[0], lambda block: [blocks[i] for i in shape[number[block]]])
    tree.children[blocks[0]] += [block for block in blocks if block not in tree]
    stack = [(blocks[0], len(ctx.scope))]
    while stack:
        ctx.block, mark = stack.pop()
        block = ctx.block
        ctx.withdraw(mark)
        if block is not blocks[0]:
            ctx.offer(block.args)
        fill(number[block], mark)
        stack += [(child, len(ctx.scope)) for child in reversed(tree.children.get(block, ()))]


def fill_region(ctx: Context, region: Region, leave: Callable[[], None]) -> None:
    """Grow a graph from the current block, which is the region's only one. `leave` ends an exit block."""
    choices = ctx.choices
    shape = shapes.graph(
        choices,
        choices.between(2, 5 if ctx.depth else 8),
        cycles=ctx.option("cycles", 0.9),
        switches=ctx.option("switches", 0.8),
        unreachable=ctx.option("unreachable", 0.7),
        exits=ctx.option("exits", 0.7),
    )
    _Graph(ctx, region, shape, leave).build()


class _Graph:
    """Each block that a loop can run through takes a count of the back edges still allowed."""

    def __init__(self, ctx: Context, region: Region, shape: shapes.Shape, leave: Callable[[], None]) -> None:
        self.ctx, self.region, self.shape, self.leave = ctx, region, shape, leave
        self.counted = {i for b, targets in enumerate(shape) for t in targets for i in range(t, b + 1)}
        self.blocks = [ctx.block]
        for index in range(1, len(shape)):
            joins = sum(targets.count(index) for targets in shape) > 1
            amounts = ctx.unit.tuning.join_arguments if joins else ctx.unit.tuning.other_arguments
            extra = [ctx.carried_type() for _ in range(ctx.choices.pick(amounts))]
            types = [_FUEL] * (index in self.counted) + [ctx.int_type()] * joins + extra
            self.blocks.append(region.append(Block(types)))
        if ctx.block in ctx.top_level:
            ctx.top_level.update(self.blocks)

    def build(self) -> None:
        in_dominance_order(self.ctx, self.blocks, self.shape, self.fill)
        if self.ctx.option("twin-blocks", 0.7):
            self.copy_a_block()

    def fill(self, index: int, mark: int) -> None:
        ctx, targets = self.ctx, self.shape[index]
        ctx.statements(ctx.choices.pick((1, 0, 1, 2, 2, 3)))
        if not targets:
            self.leave()
            return
        fuel = ctx.block.args[0] if index in self.counted else None
        loops = min(targets) <= index
        selector, cases = self.selector(len(targets), fuel if loops else None)
        edges: list[Edge] = []
        hidden = len(ctx.scope)
        for target in targets:
            counts: list[Value] = []
            if target in self.counted:
                if fuel is None:
                    counts = [ctx.constant(ctx.choices.between(1, 4), _FUEL)]
                else:
                    counts = [ctx.arith("subi", fuel, ctx.constant(1, _FUEL)) if target <= index else fuel]
            edges.append((self.blocks[target], counts))
        ctx.withdraw(hidden)
        # A stand-in user keeps `gather` from taking the selector, or one edge's values, for leftovers.
        holder = Op("holder", [selector] if selector else [])
        for position, (block, leading) in enumerate(edges):
            values = ctx.gather([arg.type for arg in block.args[len(leading) :]], mark)
            holder.set_operands([*holder.operands, *values])
            edges[position] = block, [*leading, *values]
        holder.drop_uses()
        if len(edges) == 1 and ctx.option("spin-loops", 0.3):
            selector, edges = self.never(), [(self.spin_loop(), ()), *edges]
        elif len(edges) == 2 and not cases and loops:
            edges.reverse()
        ctx.block.append(branch(selector, edges, cases))

    def selector(self, count: int, fuel: Value | None) -> tuple[Value | None, list[int]]:
        """Once the fuel is gone, the condition is false and the switch takes its default."""
        ctx, choices = self.ctx, self.ctx.choices
        if count == 1:
            return None, []
        has_fuel = fuel and ctx.compare("sgt", fuel, ctx.constant(0, _FUEL))
        if count == 2 and not ctx.option("switches", 0.2):
            if has_fuel:
                return ctx.arith("andi", has_fuel, ctx.condition()) if choices.chance(0.4) else has_fuel, []
            return ctx.condition(), []
        type = choices.pick([t for t in ctx.unit.int_types if int_width(t) > 3 and t != "index"] or ["i32"])
        first = choices.between(-2, 1)
        cases = [wrap(first + i, int_width(type)) for i in range(count - 1)]
        value = ctx.small(type, 3) if choices.chance(0.7) else ctx.value(type)
        if has_fuel:
            value = ctx.emit("arith.select", (has_fuel, value, ctx.constant(first - 1, type)), (type,)).result
        return value, cases

    def never(self) -> Value:
        """A false condition that no pass sees through: a square is 0 or 1 modulo 4."""
        ctx = self.ctx
        x = ctx.variable("i32")
        bit = ctx.arith("andi", ctx.arith("muli", x, x), ctx.constant(2, "i32"))
        return ctx.compare("ne", bit, ctx.constant(0, "i32"))

    def spin_loop(self) -> Block:
        ring = [self.region.append(Block()) for _ in range(self.ctx.choices.between(1, 3))]
        for index, block in enumerate(ring):
            block.append(branch(None, [(ring[(index + 1) % len(ring)], ())]))
        return ring[0]

    def copy_a_block(self) -> None:
        """Send one edge into a copy of its target. No value of the target may be needed beyond it."""
        candidates = [
            (sources[-1], block)
            for block, sources in self.region.predecessors().items()
            if len(sources) > 1 and _is_self_contained(block)
        ]
        if not candidates:
            return
        source, block = self.ctx.choices.pick(candidates)
        copy = self.region.append(Block([arg.type for arg in block.args]))
        mapping: dict[object, object] = dict(zip(block.args, copy.args, strict=True))
        for op in block.ops:
            copy.append(op.clone(mapping))
        end = source.ops[-1]
        position = list(end.successors).index(block)
        end.successors = [copy if i == position else target for i, target in enumerate(end.successors)]


def _is_self_contained(block: Block) -> bool:
    inner = {nested for op in block.ops for nested in op.walk()}
    return all(user in inner for value in block.values() for user in value.users)
