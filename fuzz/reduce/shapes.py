"""Reduces the shapes of buffers. All values of one type change together."""

import itertools
from collections.abc import Iterator
from functools import partial

from ...oracle.execution.registry import entry_of
from ...oracle.execution.values import Shaped
from ...oracle.ir.affine import affine_map
from ...oracle.ir.types import MemRefType, memref_type
from .maps import set_map
from .subject import Draft, Edit, Impossible, Subject


def shapes(subject: Subject) -> Iterator[Edit]:
    for text in dict.fromkeys(value.type for value in subject.module.op.values()):
        type = memref_type(text)
        if type and type.is_plain and str(type) == text:
            for axis, size in enumerate(type.shape):
                for smaller in dict.fromkeys((1, 2, 3, 4, size // 2, size - 1)) if size else ():
                    if size and 0 < smaller < size:
                        yield partial(_shrink, type, axis, smaller)
                if size:
                    yield partial(_drop_axis, type, axis)


def _shrink(old: MemRefType, axis: int, size: int, draft: Draft) -> None:
    _retype(old, axis, (size,), draft)


def _drop_axis(old: MemRefType, axis: int, draft: Draft) -> None:
    """Its first slice is kept."""
    for op in draft.subject.ops:
        if any(operand.type == str(old) for operand in op.operands):
            if len(names := entry_of(op.name).maps) != 1:
                raise Impossible
            subscripts = affine_map(op[names[0]])
            kept = subscripts.results[:axis] + subscripts.results[axis + 1 :]
            set_map(op, names[0], subscripts._replace(results=kept), draft)
    _retype(old, axis, (), draft)


def _retype(old: MemRefType, axis: int, sizes: tuple[int, ...], draft: Draft) -> None:
    new = str(old._replace(shape=(*old.shape[:axis], *sizes, *old.shape[axis + 1 :])))
    for arg, datum in draft.arguments.items():
        if arg.type == str(old) and isinstance(datum, Shaped):
            cells = zip(itertools.product(*map(range, datum.sizes)), datum.elements, strict=True)
            kept = tuple(element for point, element in cells if point[axis] < (*sizes, 1)[0])
            draft.arguments[arg] = Shaped((*datum.sizes[:axis], *sizes, *datum.sizes[axis + 1 :]), kept)
    for value in draft.module.op.values():
        if value.type == str(old):
            value.type = new
