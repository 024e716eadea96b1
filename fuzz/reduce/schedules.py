"""Reduces the sizes and the matches in a transform schedule. Its steps go as any other ops do."""

from collections.abc import Iterator
from functools import partial

from ...oracle.ir import Op, attributes
from ...oracle.ir.edits import assign, edit_list
from ...oracle.ir.symbols import is_schedule
from .subject import Draft, Edit, Impossible, Subject


def sizes(subject: Subject) -> Iterator[Edit]:
    for op in filter(is_schedule, subject.ops):
        for name, text in op.props.items():
            if name.endswith(("sizes", "threads")) and "i1" not in text and "Segment" not in name:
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


def _resize(op: Op, name: str, position: int, size: int | None, draft: Draft) -> None:
    """Without a size, the list gets shorter. A step that gives a handle for each loop then has one less."""
    copy, old = draft[op], attributes.integers(op[name])
    edit_list(copy, name, lambda items: [*items[:position], *[size or 0] * (size is not None), *items[position + 1 :]])
    if size is None and (flags := op.get("scalable_sizes")):
        assign(copy, "scalable_sizes", flags.rpartition(",")[0] + ">")
    if old[position] and not size and len(op.results) == 1 + sum(map(bool, old)) > 2:
        loop = copy.results.pop(1 + sum(map(bool, old[:position])))
        if loop.users:
            raise Impossible
