"""Where a value is still needed."""

from collections.abc import Iterable

from ..ir import Block


def live_in(definition: Block, using: Iterable[Block]) -> set[Block]:
    """The blocks on entry to which a value is live: from each, a path leads to a use without passing
    the definition. All the blocks are in one region.
    """
    assert definition.region
    predecessors = definition.region.predecessors()
    live: set[Block] = set()
    pending = list(using)
    while pending:
        block = pending.pop()
        if block is not definition and block not in live:
            live.add(block)
            pending += predecessors[block]
    return live
