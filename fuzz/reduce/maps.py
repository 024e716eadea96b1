"""Reduces affine maps and sets: subscripts, bounds and conditions."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...oracle.dialects.arith import constant_op
from ...oracle.execution.registry import entry_of
from ...oracle.execution.values import Shaped
from ...oracle.ir import Op, Value
from ...oracle.ir.affine import AffineMap, Expr, Input, affine_map, is_map, parts, substitute
from ...oracle.ir.edits import remove_operand
from ...oracle.ir.types import shaped_type
from .subject import Draft, Edit, Impossible, Subject


def maps(subject: Subject) -> Iterator[Edit]:
    for op in subject.ops:
        for name, text in (*op.props.items(), *op.attrs.items()):
            if is_map(text):
                old, start = affine_map(text), _first_operand(op, name)
                held = [] if start is None else [int(subject.held(value)) for value in op.operands[start:]]
                for new in dict.fromkeys(_simpler_maps(old, held)):
                    yield partial(set_map, op, name, new)


def _simpler_maps(old: AffineMap, held: Sequence[int]) -> Iterator[AffineMap]:
    yield old  # without the operands that it does not use
    for index, expr in enumerate(old.results):
        before, after = old.results[:index], old.results[index + 1 :]
        if before or after:
            yield old._replace(results=before + after, equalities=old.equalities[:index] + old.equalities[index + 1 :])
        yield from (old._replace(results=(*before, new, *after)) for new in simpler(expr, held))
    for first in range(old.inputs):
        for second in range(first + 1, old.inputs):
            new: dict[Expr, Expr] = {Input(first): Input(second)}
            yield old._replace(results=tuple(substitute(expr, new) for expr in old.results))


def simpler(expr: Expr, held: Sequence[int]) -> Iterator[Expr]:
    if isinstance(expr, int):
        yield from (number for number in (0, 1, 2, 3, -1, int(expr / 2), expr - 1) if abs(number) < abs(expr))
        return
    yield 0
    if isinstance(expr, Input):
        yield from held[expr.position : expr.position + 1]
        return
    yield from (expr.left, expr.right)
    yield from (expr._replace(left=new) for new in simpler(expr.left, held))
    for new in simpler(expr.right, held):
        if not isinstance(new, int) or new > 0 or (new < 0 and expr.operator in ("+", "*")):
            yield expr._replace(right=new)


def _first_operand(op: Op, name: str) -> int | None:
    """Of those that this map takes, if it takes any."""
    names = list(entry_of(op.name).maps)
    if name not in names:
        return None
    counts = [affine_map(op[each]).inputs for each in names]
    return (0 if op.regions else len(op.operands) - sum(counts)) + sum(counts[: names.index(name)])


def set_map(op: Op, name: str, new: AffineMap, draft: Draft) -> None:
    """Operands that it no longer uses go too."""
    copy, start = draft[op], _first_operand(op, name)  # the operands before this map's have not changed
    if start is not None:
        used = sorted({part.position for expr in new.results for part in parts(expr) if isinstance(part, Input)})
        for position in sorted(set(range(new.inputs)).difference(used), reverse=True):
            remove_operand(copy, start + position)
        places: dict[Expr, Expr] = {Input(old): Input(position) for position, old in enumerate(used)}
        results = tuple(substitute(expr, places) for expr in new.results)
        new = AffineMap(len(used), sum(old < new.dimensions for old in used), results, new.equalities)
    holder = "props" if name in copy.props else "attrs"
    setattr(copy, holder, {**getattr(copy, holder), name: str(new)})


def affine_accesses(subject: Subject) -> Iterator[Edit]:
    """Let affine analysis see an access. One that stays hidden from it is then part of the bug."""
    for op in subject.ops:
        if entry_of(op.name).affine_form:
            yield partial(_raise, op)
        if entry_of(op.name).scalar_form and entry_of(op.name).maps:
            yield partial(_store_one, op)


def _store_one(op: Op, draft: Draft) -> None:
    held, type = draft.subject.run.values.get(op.operands[0]), shaped_type(op.operands[0].type)
    first = held.elements[0] if isinstance(held, Shaped) else 1
    if not type or not isinstance(first, int | float):
        raise Impossible
    copy, element = draft[op], constant_op(first, type.element)
    assert copy.block
    copy.block.insert(copy.block.ops.index(copy), element)
    copy.name = entry_of(op.name).scalar_form
    copy.set_operand(0, element.result)


def _raise(op: Op, draft: Draft) -> None:
    copy = draft[op]
    count = 1 + (not op.results)
    indices: list[Value] = copy.operands[count:]
    copy.name = entry_of(op.name).affine_form
    copy.props = {"map": str(AffineMap(len(indices), len(indices), tuple(map(Input, range(len(indices))))))}


def compositions(subject: Subject) -> Iterator[Edit]:
    """Take an expression that an op of its own computes into the map that uses it."""
    for op in subject.ops:
        for name in entry_of(op.name).maps:
            start, outer = _first_operand(op, name) or 0, affine_map(op[name])
            for position, value in enumerate(op.operands[start : start + outer.inputs] if not op.regions else ()):
                maker = value.op
                if maker and entry_of(maker.name).applies:
                    yield partial(_compose, op, name, start, position, maker)


def _compose(op: Op, name: str, start: int, position: int, maker: Op, draft: Draft) -> None:
    outer, inner = affine_map(op[name]), affine_map(maker[entry_of(maker.name).maps[0]])
    as_dimensions = inner.dimensions if position < outer.dimensions else 0
    mine, theirs = draft[op].operands[start:], draft[maker].operands
    operands = [*theirs[:as_dimensions], *mine, *theirs[as_dimensions:]]
    inward: dict[Expr, Expr] = {Input(i): Input(i + len(mine)) for i in range(as_dimensions, inner.inputs)}
    moved: dict[Expr, Expr] = {Input(i): Input(i + as_dimensions) for i in range(outer.inputs)}
    moved[Input(position)] = substitute(inner.results[0], inward)
    results = tuple(substitute(expr, moved) for expr in outer.results)
    draft[op].set_operands([*draft[op].operands[:start], *operands])
    set_map(op, name, AffineMap(len(operands), outer.dimensions + as_dimensions, results), draft)
