"""A deallocation by copying that is right on any control flow.

Every buffer has one *owner*: a value that dominates all other names for it, and so can free it. An
allocation owns its buffer. Where a buffer flows into a value that its owner does not dominate, it is
copied on the way, and that value becomes the owner of the copy, and the place that its own aliases
are measured from. Each owner is then freed once on every path, after the last use of any alias.

Where upstream's legacy `buffer-deallocation` is right, this places everything as it does.
"""

from collections.abc import Sequence

from ..analysis.aliases import Aliases, holds_buffer
from ..analysis.dominance import Dominance, ancestor_in, has_cycle
from ..analysis.flows import forwarded
from ..analysis.liveness import live_in
from ..execution.registry import OPS, Effect
from ..execution.stops import Inconclusive
from ..ir import Block, Op, Value
from ..ir.edits import remove_operand


def deallocate(function: Op) -> None:
    ops = function.walk()
    if any(op.name in OPS and Effect.FREE in OPS[op.name].effects for op in ops):
        raise Inconclusive("the input frees buffers itself")
    if any(op.name.startswith("func.call") and any(map(holds_buffer, op.results)) for op in ops):
        raise Inconclusive("a call returns a buffer, whose owner is unknown")
    allocations = [op.result for op in ops if op.name in ("memref.alloc", "bufferization.clone")]
    aliases = Aliases(function)
    heirs = _heirs(allocations, aliases)
    _copy_into(function, heirs, aliases)
    aliases, owners = Aliases(function), [*allocations, *heirs]
    for owner in owners:
        _free(owner, aliases.closure(owner, heirs))


def _heirs(allocations: Sequence[Value], aliases: Aliases) -> dict[Value, None]:
    """The block arguments and region results that must own a copy."""
    dominance = Dominance()
    heirs: dict[Value, None] = {}
    pending = [(value, value.block) for value in allocations]
    seen = set(pending)
    while pending:
        value, home = pending.pop()
        for alias in aliases.immediate.get(value, ()):
            if alias in heirs:
                continue
            flow = aliases.flow_into(alias)
            comes_around = alias.owner is home  # as an argument of the owner's own block
            if flow and (comes_around or not dominance.block_dominates(home, alias.block)):
                heirs |= dict.fromkeys(flow.targets)
                pending += [(target, target.block) for target in flow.targets]
            elif (alias, home) not in seen:
                seen.add((alias, home))
                pending.append((alias, home))
    return heirs


def _copy_into(function: Op, heirs: dict[Value, None], aliases: Aliases) -> None:
    """A copy for one edge of a fork gets a block of its own, or the other edges would leak it."""
    for branch, edge in {
        (op, next(i for i, positions in enumerate(forwarded(op) or ()) if position in positions)): None
        for flow in aliases.flows
        if flow.targets[0] in heirs
        for op, position in flow.sources
        if len(op.successors) > 1
    }:
        _split_edge(branch, edge)
    for flow in Aliases(function).flows:
        for op, position in flow.sources if flow.targets[0] in heirs else ():
            _copy_operand(op, position)


def _copy_operand(op: Op, position: int) -> None:
    assert op.block
    copy = Op("bufferization.clone", [op.operands[position]], [op.operands[position].type])
    op.block.insert(op.block.ops.index(op), copy)
    op.set_operand(position, copy.result)


def _split_edge(branch: Op, edge: int) -> Block:
    assert branch.block and branch.block.region
    positions = (forwarded(branch) or ())[edge]
    middle = branch.block.region.append(Block())
    middle.append(Op("cf.br", [branch.operands[i] for i in positions], successors=[branch.successors[edge]]))
    for position in reversed(positions):
        remove_operand(branch, position)
    branch.successors = [middle if i == edge else block for i, block in enumerate(branch.successors)]
    return middle


def _free(owner: Value, aliases: list[Value]) -> None:
    home, region = owner.block, owner.block.region
    assert region
    dominance = Dominance()
    if not dominance.is_reachable(home):
        return
    for user in [user for alias in aliases[1:] for user in alias.users if user.name == "func.return"]:
        for position in [i for i, operand in enumerate(user.operands) if operand in aliases[1:]]:
            _copy_operand(user, position)  # the caller gets a buffer that is certainly its own
    # Per block of the owner's region, the last op that needs the buffer. An argument needs it at the start.
    last: dict[Block, Op | None] = {a.block: None for a in aliases if a.block.region is region}
    for op in [*(alias.op for alias in aliases), *(user for alias in aliases for user in alias.users)]:
        if (outer := op and ancestor_in(op, region)) and outer.block:
            before = last.get(outer.block)
            last[outer.block] = (
                outer if not before or dominance.position(before) < dominance.position(outer) else before
            )
    last = {block: op for block, op in last.items() if dominance.is_reachable(block)}

    meeting = None if has_cycle(region) else Dominance(post=True).nearest_common(last)
    if meeting and dominance.block_dominates(home, meeting):
        _free_in(meeting, last.get(meeting), owner)
        return
    # No one block will do: free it wherever it stops being live.
    live = live_in(home, last)
    for block in [
        block for block in region.blocks if (block is home or block in live) and dominance.is_reachable(block)
    ]:
        dead_edges = [i for i, following in enumerate(block.successors) if following not in live]
        if len(dead_edges) == len(block.successors):
            _free_in(block, last.get(block), owner)
        else:
            for edge in dead_edges:
                following = block.successors[edge]
                alone = len(region.predecessors()[following]) == 1
                _free_in(following if alone else _split_edge(block.ops[-1], edge), None, owner)


def _free_in(block: Block, last_use: Op | None, owner: Value) -> None:
    """With no use here, it goes after the block's first op, as upstream has it."""
    if last_use and last_use.name == "func.return":
        return  # the caller owns it now
    after = last_use or next(op for op in block.ops if op.name != "memref.dealloc")
    block.insert(min(block.ops.index(after) + 1, len(block.ops) - 1), Op("memref.dealloc", [owner]))
