"""Removes ops, and rewires what used them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from ...oracle.analysis.dominance import Dominance
from ...oracle.execution.registry import OPS
from ...oracle.ir import Op, Value
from ...oracle.ir.core import erase_all
from ...oracle.ir.edits import remove_operand
from ...oracle.ir.symbols import is_function, is_schedule
from ...oracle.ir.types import element_of, float_width, is_scalar, shaped_type
from .subject import Draft, Edit, Impossible, Subject, halves, is_terminator

Replacement = Literal["argument", "constant", "operand"]


def _removable(subject: Subject) -> list[Op]:
    return [op for op in subject.ops if not is_terminator(op) and not op.get("sym_name")]


def big_chunks(subject: Subject) -> Iterator[Edit]:
    """A half or a quarter of the ops."""
    removable = _removable(subject)
    for part in halves(removable, most=4):
        if len(part) < len(removable):
            yield partial(_remove, part, "argument")


def chunks(subject: Subject) -> Iterator[Edit]:
    """Many ops at once. An argument that holds what an op gave leaves the witness's run as it was."""
    for part in halves(_removable(subject), smallest=3):
        yield partial(_remove, part, "argument")
        yield partial(_remove, part, "operand")


def single_ops(subject: Subject) -> Iterator[Edit]:
    for op in reversed(_removable(subject)):
        yield partial(_remove, [op], "argument")
        if op.is_used() and op.operands:
            for operand in dict.fromkeys(op.operands):
                if any(operand.type == result.type for result in op.results):
                    yield partial(_forward, op, operand)
            yield partial(_remove, [op], "constant")


def _remove(ops: Sequence[Op], replacement: Replacement, draft: Draft) -> None:
    doomed = {inner for op in ops for inner in op.walk()}
    copies = {draft[op] for op in doomed}
    for op in ops:
        for result in op.results:
            copy = draft[result]
            if all(user in copies for user in copy.users):
                continue
            alike = [v for v in draft[op].operands if v.type == result.type and v.op not in copies]
            if replacement == "operand" and alike:
                copy.replace_with(alike[0])
            else:
                copy.replace_with(draft.stand_in(result, constant=replacement == "constant"))
    erase_all([draft[op] for op in ops])


def _forward(op: Op, operand: Value, draft: Draft) -> None:
    for result in op.results:
        if result.users:
            draft[result].replace_with(draft[operand] if result.type == operand.type else draft.stand_in(result))
    draft[op].erase()


def untidy(subject: Subject) -> Iterator[Edit]:
    """Remove an op and leave its operands' ops behind, dead, in case they are the trigger."""

    def remove(op: Op, draft: Draft) -> None:
        draft.tidy = False
        _remove([op], "argument", draft)

    for op in reversed(_removable(subject)):
        if any(operand.op for operand in op.operands):
            yield partial(remove, op)


def replace_value(value: Value, other: Value, draft: Draft) -> None:
    draft[value].replace_with(draft[other])


def values(subject: Subject) -> Iterator[Edit]:
    """Let a value give way to any other that dominates its uses, or to a simple constant."""
    dominance, everything = Dominance(), subject.module.op.values()
    for value in reversed(everything):
        if not value.op or not value.users or len(everything) > 200:
            continue
        function = next((op for op in value.op.ancestors() if is_function(op)), None)
        others = [
            other
            for other in everything
            if other.type == value.type
            and other is not value
            and (not function or function in (other.block.parent or function).ancestors())
            and all(dominance.value_properly_dominates(other, user) for user in value.users)
        ]
        for other in others[:8]:
            yield partial(replace_value, value, other)
        if (is_scalar(value.type) or shaped_type(value.type)) and value.op.operands:
            for datum in (0, 1):
                yield partial(_to_constant, value, datum)


def _to_constant(value: Value, datum: int, draft: Draft) -> None:
    draft[value].replace_with(draft.constant(value, float(datum) if float_width(element_of(value.type)) else datum))


def operands(subject: Subject) -> Iterator[Edit]:
    """For an op that we do not know, the verifier says whether it can do without an operand or a result."""
    for op in subject.ops:
        if op.name not in OPS and not is_schedule(op):
            for position in reversed(range(len(op.operands))):
                yield partial(_drop_operand, op, position)
            for position in reversed(range(len(op.results))):
                yield partial(_drop_result, op, position)


def _drop_operand(op: Op, position: int, draft: Draft) -> None:
    remove_operand(draft[op], position)


def _drop_result(op: Op, position: int, draft: Draft) -> None:
    if op.results[position].users:
        raise Impossible
    del draft[op].results[position]
