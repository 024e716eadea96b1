"""Unwraps the regions of ops that are no plain control flow. The target's verifier says which levels can go."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...oracle.dialects.func import function_op, return_op
from ...oracle.execution.registry import OPS, entry_of
from ...oracle.ir import Op, Region, Value, attributes
from ...oracle.ir.symbols import is_function
from ...oracle.ir.syntax import scan_function_type
from .regions import inline
from .subject import Draft, Edit, Impossible, Subject, is_terminator

_MOST_LEVELS = 6


def nests(subject: Subject) -> Iterator[Edit]:
    """A region and those around it at once, since an op may be valid only within another."""
    for op in reversed(subject.ops):
        if is_function(op):
            if op.name not in OPS and op["function_type"].startswith("(") and op.regions[0].blocks:
                yield partial(_to_plain_function, op)
            continue
        for region in [region for region in op.regions if region.blocks and not entry_of(op.name).implies_body]:
            levels = _levels(region)
            for count in range(len(levels), 0, -1):
                if not all(map(_is_plain, levels[:count])):
                    yield partial(_unwrap, levels[:count], False)
                    if region.entry.ops and region.entry.ops[-1].name not in OPS:
                        yield partial(_unwrap, levels[:count], True)


def _is_plain(region: Region) -> bool:
    """We know its op, whose results are what it yields and not made of that, as a tensor is of its elements."""
    op = _owner(region)
    if op.name not in OPS or entry_of(op.name).structure:
        return False
    yielded = {value.type for value in region.entry.ops[-1].operands} if region.entry.ops else set[str]()
    return not (yielded and op.results) or any(result.type in yielded for result in op.results)


def _owner(region: Region) -> Op:
    assert region.parent
    return region.parent


def _levels(region: Region) -> list[Region]:
    """From the inside out, up to the function or the top-level module."""
    levels = [region]
    while len(levels) < _MOST_LEVELS:
        block = _owner(levels[-1]).block
        if not block or not block.region or is_function(block.parent) or not _owner(block.region).block:
            break
        levels.append(block.region)
    return levels


def _unwrap(levels: Sequence[Region], keep_last: bool, draft: Draft) -> None:
    """With `keep_last`, the innermost region's last op is no terminator, though it stands where one would."""
    loose: list[Value] = []
    for inner, region in zip([None, *levels], levels, strict=False):
        op = _owner(region)
        copy = draft[op]
        body = copy.regions[list(op.regions).index(region)]
        args = [draft.stand_in(arg) if draft[arg].users else draft[arg] for arg in region.entry.args]
        last = region.entry.ops[-1] if region.entry.ops else None
        stays = last is _owner(inner) if inner else keep_last
        ends = bool(last and not stays and is_terminator(last) and not last.successors)
        yielded = list(body.entry.ops[-1].operands) if ends else []
        for result in op.results:
            alike = next((value for value in yielded if value.type == result.type), None)
            if draft[result].users:
                draft[result].replace_with(alike or draft.stand_in(result))
            if alike:
                yielded.remove(alike)
                loose.append(alike)
        loose += yielded
        copy.results = []
        inline(copy, body, args, has_terminator=ends or len(body.blocks) > 1)
    _return_too([value for value in dict.fromkeys(loose) if value.op and not value.users], _owner(levels[-1]), draft)


def _return_too(values: Sequence[Value], outermost: Op, draft: Draft) -> None:
    """What a region yielded may be the trigger, so it stays in use where the function can return it."""
    function = outermost.parent
    if function and is_function(function) and not draft.subject.users_of(function):
        blocks = draft[function].regions[0].blocks
        if len(blocks) == 1 and entry_of((end := blocks[0].ops[-1]).name).returns:
            end.set_operands([*end.operands, *values])


def _to_plain_function(function: Op, draft: Draft) -> None:
    """Another dialect's function becomes a plain one, in place of the modules around it."""
    copy, outermost = draft[function], draft[list(function.ancestors())[-2]]
    if copy is outermost or not outermost.block:
        raise Impossible
    for block in copy.regions[0].blocks:
        if block.ops and entry_of(block.ops[-1].name).returns:
            end = block.ops[-1]
            block.append(return_op(end.operands))
            end.erase()
    inputs, results, _ = scan_function_type(function["function_type"])
    plain = function_op(attributes.symbol(function["sym_name"]), inputs, results, copy.regions[0], public=True)
    copy.regions = ()
    outermost.block.insert(outermost.block.ops.index(outermost), plain)
    outermost.erase()
