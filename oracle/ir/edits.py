"""Small edits to an op's operands and to the lists of numbers among its attributes."""

from collections.abc import Callable, Iterable

from . import attributes
from .core import Op


def assign(op: Op, name: str, text: str) -> None:
    """Releases differ in whether a name is a property."""
    holder = "attrs" if name in op.attrs else "props"
    setattr(op, holder, {**getattr(op, holder), name: text})


def edit_list(op: Op, name: str, change: Callable[[list[int]], Iterable[int]]) -> None:
    if (text := op.get(name)) is not None:
        items = change(list(attributes.integers(text)))
        assign(op, name, attributes.integers_text(items, is_array=text.startswith("array")))


def omit(op: Op, name: str, position: int) -> None:
    edit_list(op, name, lambda items: [item for i, item in enumerate(items) if i != position])


def renumber(op: Op, name: str, axis: int) -> None:
    """A list of axes, for the loss of one."""
    edit_list(op, name, lambda items: [item - (item > axis) for item in items if item != axis])


def cap(op: Op, name: str, limits: Iterable[int]) -> None:
    edit_list(op, name, lambda items: map(min, items, limits))


def remove_operand(op: Op, position: int) -> None:
    """Also shrinks the segment that the operand was in."""
    props, start = dict(op.props), 0
    for name in ("operandSegmentSizes", "case_operand_segments"):
        if name in props:
            sizes = list(attributes.array(props[name]))
            if name == "case_operand_segments":  # it divides the last segment further
                start = len(op.operands) - sum(sizes)
            for index, size in enumerate(sizes):
                if start <= position < start + size:
                    sizes[index] -= 1
                start += size
            props[name] = attributes.array_text(sizes)
    op.props = props
    op.set_operands(op.operands[:position] + op.operands[position + 1 :])
