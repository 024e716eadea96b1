"""Reduces the ranks and sizes of vectors and tensors, and makes scalars of vectors.

Ops tie the dimensions of their values together. All that are tied shrink or go at once.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ...oracle.execution.literals import literal, literal_text
from ...oracle.execution.registry import OPS, entry_of
from ...oracle.execution.stops import Stop
from ...oracle.execution.values import Shaped, points
from ...oracle.ir import Op, Value
from ...oracle.ir.edits import remove_operand
from ...oracle.ir.types import ShapedType, element_of, memref_type, shape_of, shaped_type, vector_type
from .schedules import drop_loop
from .subject import Draft, Edit, Impossible, Subject

Dimension = tuple[Value, int]
_Tie = tuple[Dimension, tuple[Op, Hashable]]
"""A dimension, and what some op calls it."""


def _shaped(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if shaped_type(value.type) or memref_type(value.type)]


def _labels(op: Op) -> Sequence[Sequence[int]]:
    """The last is for a mask around it."""
    if own := entry_of(op.name).axes.labels:
        return own(op)
    ranks = [len(shape_of(value.type)) for value in _shaped([*op.operands, *op.results])]
    return [range(-rank, 0) for rank in (*ranks, *ranks[-1:])]


def _ties(subject: Subject, op: Op, loosely: bool) -> Iterator[_Tie]:
    entry, values = entry_of(op.name), [*op.operands, *op.results]
    if entry.masks and (inner := op.regions[0].entry.ops[:-1]):
        yield from (((values[0], axis), (inner[0], label)) for axis, label in enumerate(_labels(inner[0])[-1]))
        values = values[1:]
    if op.name in OPS and not (entry.terminator or entry.call) and (not op.regions or (entry.moves and entry.loop)):
        shaped = _shaped(values)
        for value, labels in zip(shaped, _labels(op), strict=False):
            is_apart = loosely and entry.axes.loose
            yield from (
                ((value, axis), (op, (label, value.type) if is_apart else label)) for axis, label in enumerate(labels)
            )
    elif entry.call or entry.function or entry.returns:  # all that has one shape may be one value, if there are calls
        values += op.regions[0].entry.args if op.regions and op.regions[0].blocks else []
        function = next((each for each in op.ancestors() if entry_of(each.name).function), op)
        for value in _shaped(values) if entry.call or subject.users_of(function) else ():
            shape = shape_of(value.type)
            yield from (((value, axis), (subject.module.op, (shape, axis))) for axis in range(len(shape)))
    else:  # and so it is in other control flow
        owner = op.parent if entry.terminator and not op.successors and op.parent else op
        blocks = [*op.successors, *(region.entry for region in op.regions if region.blocks and not entry.function)]
        for value in _shaped([*values, *(arg for block in blocks for arg in block.args)]):
            shape = shape_of(value.type)
            yield from (((value, axis), (owner, (shape, axis))) for axis in range(len(shape)))


def _classes(subject: Subject, *, loosely: bool = False) -> Iterator[list[_Tie]]:
    """Those that have a vector or a tensor in them, or a loop of a structured op."""
    ties: defaultdict[Hashable, list[_Tie]] = defaultdict(list)
    for op in subject.ops:
        for tie in _ties(subject, op, loosely):
            ties[tie[0]].append(tie)
            ties[tie[1]].append(tie)
    for start in list(ties):
        found: dict[_Tie, None] = {}
        ends: list[Hashable] = [start]
        while ends:
            for tie in ties.pop(ends.pop(), ()):
                found[tie] = None
                ends += tie
        if any(shaped_type(value.type) or entry_of(op.name).structure for (value, _), (op, _) in found):
            yield list(found)


def dimensions(subject: Subject) -> Iterator[Edit]:
    strict = list(_classes(subject)) if subject.has_shapes else []
    is_loose = any(entry_of(op.name).axes.loose for op in subject.ops)
    for ties in (*strict, *(_classes(subject, loosely=True) if is_loose else ())):
        members = list(dict.fromkeys(dimension for dimension, _ in ties))
        labels = list(dict.fromkeys(label for _, label in ties))
        largest = max(_size(subject, *each) for each in members)
        is_simple = ties in strict and len(dict(members)) == len(members) and len(dict(labels)) == len(labels)
        for from_end in (False, True)[: 1 + (largest > 1)]:
            if is_simple:
                yield partial(_drop, members, labels, from_end)
            for size in dict.fromkeys(size for size in (1, 2, largest // 2, largest - 1) if 0 < size < largest):
                yield partial(_cut, members, size, from_end)


def _size(subject: Subject, value: Value, axis: int) -> int:
    datum = subject.arguments.get(value)
    return shape_of(value.type)[axis] or (datum.sizes[axis] if isinstance(datum, Shaped) else 0)


def static_sizes(subject: Subject) -> Iterator[Edit]:
    """Dynamic sizes and places become what they were in the witness's run: all, or those of one dimension."""
    run = subject.run.values if subject.has_shapes else {}
    known = {value: datum.sizes for value, datum in run.items() if isinstance(datum, Shaped) and "?" in value.type}
    settled = [op for op in subject.ops if entry_of(op.name).axes.settle and entry_of(op.name).moves] if run else []
    if known:
        yield partial(
            _settle, {(value, axis): n for value, sizes in known.items() for axis, n in enumerate(sizes)}, settled
        )
    for ties in _classes(subject) if known else ():
        if sizes := {
            (value, axis): known[value][axis]
            for (value, axis), _ in ties
            if value in known and not shape_of(value.type)[axis]
        }:
            yield partial(_settle, sizes, list(dict.fromkeys(op for _, (op, _) in ties if op in settled)))
    yield from (partial(_settle, {}, [op]) for op in settled)


def _settle(sizes: Mapping[Dimension, int], ops: Sequence[Op], draft: Draft) -> None:
    for (value, axis), size in sizes.items():
        if type := shaped_type(draft[value].type):
            draft[value].type = str(type._replace(shape=(*type.shape[:axis], size, *type.shape[axis + 1 :])))
    for op in ops:
        if settle := entry_of(op.name).axes.settle:
            settle(
                draft[op],
                {draft[value]: int(draft.subject.held(value)) for value in op.operands if value.type == "index"},
                op,
            )


def _drop(members: list[Dimension], labels: list[tuple[Op, Hashable]], from_end: bool, draft: Draft) -> None:
    for op, label in labels:
        if isinstance(label, int) and (drop := entry_of(op.name).axes.drop):
            drop(draft[op], label)
            if entry_of(op.name).structure and label >= 0:
                drop_loop(op, label, draft)
    _cut(members, 0, from_end, draft)


def _cut(members: list[Dimension], size: int, from_end: bool, draft: Draft) -> None:
    """To at most this size. With 0, one slice is kept and the dimension goes."""
    for value, axis in members:
        copy = draft[value]
        type = shaped_type(copy.type) or memref_type(copy.type)
        assert type
        old = type.shape[axis]
        if size and old is None and isinstance(datum := draft.arguments.get(copy), Shaped) and datum.sizes[axis] > size:
            draft.arguments[copy] = _sliced(axis, size, datum.sizes[axis], from_end, datum)
        if size and (old is None or old <= size):
            continue
        new = type._replace(shape=(*type.shape[:axis], *[size] * bool(size), *type.shape[axis + 1 :]))
        if isinstance(new, ShapedType) and not size:
            new = new._replace(scalable=frozenset(each - (each > axis) for each in new.scalable - {axis}))
        _retype(copy, str(new), partial(_sliced, axis, size, old, from_end), draft)
    for op in draft.module.op.walk():
        if refit := entry_of(op.name).axes.refit:
            refit(op)


def _sliced(axis: int, size: int, static: int | None, from_end: bool, old: Shaped) -> Shaped:
    count = size * old.sizes[axis] // (static or 1) if size else 1  # a scalable dimension holds more than it says
    first = old.sizes[axis] - count if from_end else 0
    kept = tuple(old.at(point) for point in points(old.sizes) if first <= point[axis] < first + count)
    if not kept:
        raise Impossible
    return Shaped((*old.sizes[:axis], *[count] * bool(size), *old.sizes[axis + 1 :]), kept)


def _retype(value: Value, type: str, change: Callable[[Shaped], Any], draft: Draft) -> None:
    """Also changes what an argument or a constant holds."""
    if isinstance(datum := draft.arguments.get(value), Shaped):
        draft.arguments[value] = change(datum)
    if (op := value.op) and entry_of(op.name).constant and "value" in op.props:
        try:
            held = literal(op["value"], value.type)
        except Stop:
            raise Impossible from None
        op.props = {**op.props, "value": literal_text(change(held) if isinstance(held, Shaped) else held, type)}
    value.type = type


def scalars(subject: Subject) -> Iterator[Edit]:
    """One lane of every vector, where no op mixes lanes."""
    if subject.has_vectors:
        yield from (partial(_one_lane, lane) for lane in range(8))


def _one_lane(lane: int, draft: Draft) -> None:
    movers = [
        op for op in draft.module.op.walk() if any(vector_type(each.type) for each in (*op.operands, *op.results))
    ]
    for value in draft.module.op.values():
        if vector_type(value.type):
            _retype(value, element_of(value.type), lambda old: old.elements[lane % len(old.elements)], draft)
    for op in movers:
        entry = entry_of(op.name)
        if entry.scalar_form:
            op.name = entry.scalar_form
        elif entry.moves:
            if len(op.results) != 1 or not op.operands or op.operands[0].type != op.result.type:
                raise Impossible
            op.result.replace_with(op.operands[0])
            op.erase()


def optional_operands(subject: Subject) -> Iterator[Edit]:
    """A mask, an accumulator or a pass-through comes last. The verifier says whether the op can do without."""

    def remove(op: Op, draft: Draft) -> None:
        remove_operand(draft[op], len(op.operands) - 1)

    for op in subject.ops:
        if (entry_of(op.name).masked or entry_of(op.name).masks) and len(op.operands) > 1:
            yield partial(remove, op)
