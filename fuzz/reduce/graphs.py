"""Reduces blocks and edges."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from ...oracle.analysis.dominance import postorder, successors
from ...oracle.analysis.flows import forwarded
from ...oracle.dialects.cf import jump_in_place_of
from ...oracle.execution.registry import entry_of
from ...oracle.ir import Block, Op, Region, Value
from .subject import Draft, Edit, Impossible, Subject, halves, remove_blocks, simpler_forms


def prune(region: Region) -> None:
    reachable = set(postorder(region.entry, successors))
    remove_blocks(region, [block for block in region.blocks if block not in reachable])


def _edges(end: Op) -> list[tuple[Block, list[Value]]]:
    positions = forwarded(end)
    if positions is None:
        raise Impossible
    return [(block, [end.operands[i] for i in span]) for block, span in zip(end.successors, positions, strict=True)]


def _replace_terminator(block: Block, new: Op) -> None:
    block.ops[-1].erase()
    block.append(new)


def straighten(subject: Subject) -> Iterator[Edit]:
    """Keep just the edge that the witness took last, in many blocks at once."""
    path = subject.run.path
    for region in subject.graphs:
        own = [block for block in path if block.region is region]
        taken = {a: list(a.successors).index(b) for a, b in itertools.pairwise(own) if b in a.successors}
        forks = [(block, taken.get(block, 0)) for block in region.blocks if len(block.successors) > 1]
        for part in halves(forks, smallest=2):
            yield partial(_keep_edges, part, True)
        yield partial(_merge_chains, region.blocks)


def edges(subject: Subject) -> Iterator[Edit]:
    for region in subject.graphs:
        predecessors = region.predecessors()
        for part in halves([block for block in subject.unreachable_blocks if block.region is region]):
            yield partial(_remove, part)
        exits = [block for block in region.blocks if block.ops and not block.successors]
        for block in region.blocks:
            count = len(block.successors)
            for index in range(count if count > 1 else 0):
                yield partial(_keep_edges, [(block, index)], True)
                yield partial(_keep_edges, [(block, index)], False)  # dead code may be the trigger
            if count:
                yield from simpler_forms(block.ops[-1])
            if count == 1:
                yield partial(_merge_chains, [block])
            if block is not region.entry and predecessors[block]:
                for index in range(count):
                    yield partial(_bypass, block, index)
            if count and exits:
                yield partial(_leave_here, block, exits[0].ops[-1])


def _region_of(block: Block) -> Region:
    assert block.region
    return block.region


def _remove(blocks: Sequence[Block], draft: Draft) -> None:
    remove_blocks(_region_of(draft[blocks[0]]), [draft[block] for block in blocks])


def _keep_edges(choices: Sequence[tuple[Block, int]], and_prune: bool, draft: Draft) -> None:
    for block, index in choices:
        end = draft[block].ops[-1]
        _replace_terminator(draft[block], jump_in_place_of(end, _edges(end)[index]))
    if and_prune:
        region = _region_of(draft[choices[0][0]])
        prune(region)


def _merge_chains(blocks: Sequence[Block], draft: Draft) -> None:
    """Let each block swallow the successors that only it leads to."""
    region = _region_of(draft[blocks[0]])
    predecessors = region.predecessors()
    swallowed: set[Block] = set()
    for block in [draft[block] for block in blocks]:
        while block not in swallowed and len(block.successors) == 1:
            following, values = _edges(block.ops[-1])[0]
            if len(predecessors[following]) != 1 or following is block:
                break
            for arg, value in zip(following.args, values, strict=True):
                arg.replace_with(value)
            block.ops.pop().drop_uses()
            block.insert(len(block.ops), *following.ops)
            following.ops = []
            swallowed.add(following)
            if len(blocks) == 1:
                break
    remove_blocks(region, swallowed)


def _bypass(original: Block, index: int, draft: Draft) -> None:
    """Send a block's predecessors straight to one of its successors."""
    block = draft[original]
    target, values = _edges(block.ops[-1])[index]
    if target is block:
        raise Impossible
    region = _region_of(block)
    for source in dict.fromkeys(region.predecessors()[block]):
        end = source.ops[-1]
        reroute = entry_of(end.name).rerouted
        if not reroute:
            raise Impossible
        rerouted: list[tuple[Block, list[Value]]] = []
        for successor, passed in _edges(end):
            known = dict(zip(block.args, passed, strict=False))
            rerouted.append((target, [known.get(v, v) for v in values]) if successor is block else (successor, passed))
        _replace_terminator(source, reroute(end, rerouted))
    remove_blocks(region, [block])


def _leave_here(block: Block, exit: Op, draft: Draft) -> None:
    passed = {value.type: draft[value] for value in block.ops[-1].operands}
    operands = [passed.get(value.type) or draft.argument(value) for value in exit.operands]
    _replace_terminator(draft[block], Op(exit.name, operands, (), exit.props))
    prune(_region_of(draft[block]))
