"""Reduces the sizes and the matches in a transform schedule. Its steps go as any other ops do."""

from collections.abc import Iterator
from functools import partial

from ...oracle.ir import Op, attributes
from ...oracle.ir.edits import assign, edit_list, omit, renumber
from ...oracle.ir.symbols import is_schedule
from ...oracle.models.schedules import ORDERS, PER_LOOP, targets_of
from .subject import Draft, Edit, Impossible, Subject


def sizes(subject: Subject) -> Iterator[Edit]:
    for op in filter(is_schedule, subject.ops):
        for name, text in op.props.items():
            if name in PER_LOOP:
                old = attributes.integers(text)
                for position, size in enumerate(old):
                    yield from (
                        partial(_resize, op, name, position, new)
                        for new in dict.fromkeys((0, 1, 2, size // 2, size - 1))
                        if 0 <= new < size
                    )
                if old[1:]:
                    yield partial(_resize, op, name, len(old) - 1, None)


def matches(subject: Subject) -> Iterator[Edit]:
    """An op that is matched by a mark is matched by its name."""

    def by_name(match: Op, op: Op, draft: Draft) -> None:
        draft[match].props, draft[op].attrs = {"ops": f'["{op.name}"]'}, {}

    for match in filter(is_schedule, subject.ops):
        marked = (
            op for op in subject.ops if op.attrs and all(name in (match.get("op_attrs") or "") for name in op.attrs)
        )
        yield from (partial(by_name, match, op) for op in marked)


def _steps_on(op: Op, draft: Draft) -> list[Op]:
    subject = draft.subject
    steps = [step for step in subject.ops if is_schedule(step) and step.operands]
    return [step for step in steps if any(each is op for each, _ in targets_of(step, subject.module.op))]


def drop_loop(op: Op, loop: int, draft: Draft) -> None:
    """The steps that get this op lose what they say of one of its loops."""
    for step in _steps_on(op, draft):
        copy = draft[step]
        for name in PER_LOOP:
            if loop < len(attributes.integers(step.get(name) or "")):
                _resize(step, name, loop, None, draft)
        if loop in (padded := attributes.integers(step.get("padding_dimensions") or "")):
            omit(copy, "static_pad_to_multiple_of", padded.index(loop))
        for name in (*ORDERS, "padding_dimensions"):
            renumber(copy, name, loop)
        if axis := step.get("dimension"):
            assign(copy, "dimension", f"{attributes.integer(axis) - (attributes.integer(axis) > loop)} : i64")


def drop_operand(op: Op, position: int, draft: Draft) -> None:
    for step in _steps_on(op, draft):
        if values := step.get("padding_values"):
            assign(
                draft[step],
                "padding_values",
                f"[{', '.join(each for i, each in enumerate(attributes.items(values)) if i != position)}]",
            )


def _resize(op: Op, name: str, position: int, size: int | None, draft: Draft) -> None:
    """Without a size, the list gets shorter. A step that gives a handle for each loop then has one less."""
    copy, old = draft[op], attributes.integers(op[name])
    edit_list(copy, name, lambda items: [*items[:position], *[size or 0] * (size is not None), *items[position + 1 :]])
    if size is None and (flags := op.get("scalable_sizes")):
        assign(copy, "scalable_sizes", flags.rpartition(",")[0] + ">" if "," in flags else "array<i1>")
    if old[position] and not size and len(op.results) == 1 + sum(map(bool, old)) > 2:
        loop = copy.results.pop(1 + sum(map(bool, old[:position])))
        if loop.users:
            raise Impossible
