"""Reduces regions, and the values that control flow carries."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...oracle.analysis.flows import flows_under
from ...oracle.dialects.cf import branch
from ...oracle.execution.registry import OPS, Flow
from ...oracle.ir import Block, Op, Region, Value
from ...oracle.ir.edits import remove_operand
from ...oracle.ir.symbols import is_function
from .subject import Draft, Edit, Impossible, Subject, is_terminator, remove_blocks, simpler_forms


def inline(op: Op, region: Region, args: Sequence[Value], *, has_terminator: bool = True) -> None:
    """Put a region where an op stands. What it yields, matched from the back, replaces the results."""
    block, entry = op.block, region.entry
    assert block and block.region
    for arg, value in zip(entry.args, args, strict=True):
        arg.replace_with(value)
    position = block.ops.index(op)
    exits = [inner for inner in region.blocks if inner.ops and not inner.successors and is_terminator(inner.ops[-1])]
    exits = exits if has_terminator else []
    types = [result.type for result in op.results]
    yielded = [inner.ops[-1].operands[len(inner.ops[-1].operands) - len(types) :] for inner in exits]
    if any([value.type for value in values] != types for values in yielded) or (types and not exits):
        raise Impossible
    for inner in exits:
        inner.ops[-1].erase()
    if len(region.blocks) == 1:
        replacements = yielded[0] if yielded else []
        block.insert(position, *entry.ops)
    else:
        rest = Block(types)
        rest.insert(0, *block.ops[position + 1 :])
        del block.ops[position + 1 :]
        for inner, values in zip(exits, yielded, strict=True):
            inner.append(branch(None, [(rest, values)]))
        block.insert(position, *entry.ops)
        for inner in [*region.blocks[1:], rest]:
            block.region.append(inner)
        replacements = rest.args
    region.blocks = []
    for result, value in zip(op.results, replacements, strict=True):
        result.replace_with(value)
    op.erase()


def regions(subject: Subject) -> Iterator[Edit]:
    """Keep one arm, or one trip of a loop. Or empty a region."""
    for op in subject.ops:
        for index, region in enumerate(op.regions if not is_function(op) else ()):
            if region.blocks:
                yield partial(_inline_region, op, index)
                if index or op.name not in OPS:
                    yield partial(_empty, op, index)
        if not op.successors:
            yield from simpler_forms(op)


def _inline_region(op: Op, index: int, draft: Draft) -> None:
    definition, copy = OPS.get(op.name), draft[op]
    flows = definition.flows(op) if definition and definition.flows else []
    initial = {t: draft[op.operands[i]] for f in flows for user, i in f.sources if user is op for t in f.targets}
    args = [initial.get(arg) or draft.argument(arg) for arg in op.regions[index].entry.args]
    inline(copy, copy.regions[index], args)


def _empty(op: Op, index: int, draft: Draft) -> None:
    region = draft[op].regions[index]
    remove_blocks(region, list(region.blocks))


def carried(subject: Subject) -> Iterator[Edit]:
    """Remove a block argument, a loop-carried value or a region's result."""
    for flow in flows_under(subject.module.op):
        sources = dict.fromkeys(op.operands[position] for op, position in flow.sources)
        for source in [source for source in sources if source not in flow.targets][:3]:
            yield partial(_remove_flow, flow, source)
        yield partial(_remove_flow, flow, None)


def _remove_flow(flow: Flow, source: Value | None, draft: Draft) -> None:
    for op, position in sorted(flow.sources, key=lambda use: -use[1]):
        remove_operand(draft[op], position)
    for target in flow.targets:
        copy = draft[target]
        if copy.users:
            copy.replace_with(draft[source] if source else draft.stand_in(target))
        (copy.op.results if copy.op else copy.block.args).remove(copy)
        copy.block.arg_locs = None
        copy.owner = None
