"""Transfers between a vector and a memref or a tensor."""

import math

from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect
from ..execution.stops import Inconclusive, OutOfBounds
from ..execution.values import POISON, Arbitrary, Datum, Operands, Shaped, points
from ..ir import Op, attributes
from ..ir.types import vector_type
from . import vector_axes as axes
from .holders import Holder
from .lanes import MASKED_OFF, Point, at, is_on, made, maskable, sizes_of

_UNTOUCHED = Reason(Why.GAP_IN_THE_DOCS, "a transfer leaves its bounds only in lanes that touch nothing")


class _Transfer:
    """Where each lane lies. If the holder's elements are vectors, a lane is one of those."""

    def __init__(
        self, op: Op, holder: Holder, start: Operands, sizes: Point, mask: Shaped | None, *, is_masked: bool
    ) -> None:
        """Under a mask, `in_bounds` speaks of the lanes that it sets: that is how the vectorizer uses it."""
        self.holder, self.start, self.mask = holder, start, mask
        self.axes = axes.dimensions(op["permutation_map"])
        self.sizes = sizes[: len(self.axes)]
        flags = attributes.items(op.get("in_bounds") or "[]") or ["false"] * len(self.axes)
        self.checked = [axis for axis, flag in zip(self.axes, flags, strict=True) if flag == "false" and axis >= 0]
        self.in_memory_order = sorted((i for i, axis in enumerate(self.axes) if axis >= 0), key=self.axes.__getitem__)
        if POISON in start:
            raise OutOfBounds("access out of bounds")
        if any(start[axis] < 0 for axis in self.checked):
            raise Inconclusive("a transfer from a negative start")
        spans = dict(zip(self.axes, self.sizes, strict=True))
        for axis, size in enumerate(holder.sizes):
            if (
                axis not in self.checked
                and not (is_masked and axis in spans)
                and not 0 <= start[axis] <= size - spans.get(axis, 1)
            ):
                holder.machine.run.maybe_undefined = _UNTOUCHED  # a lane that does touch memory there is undefined

    def allows(self, mask: Shaped | None, lane: Point) -> bool:
        """A mask has its dimensions in the order of memory, and none for a broadcast."""
        return is_on(mask, [lane[i] for i in self.in_memory_order] or [0])

    def place(self, lane: Point) -> Point | None:
        """None for a lane that touches nothing."""
        steps = dict(zip(self.axes, lane, strict=False))
        point = tuple(index + steps.get(axis, 0) for axis, index in enumerate(self.start))
        is_inside = all(point[axis] < self.holder.sizes[axis] for axis in self.checked)
        return point if is_inside and self.allows(self.mask, lane) else None


@maskable("vector.transfer_read", effects=Effect.READ, only_on_memrefs=True, axes=axes.transfer(0))
def transfer_read(machine: Machine, op: Op, operands: Operands, around: Shaped | None) -> Operands:
    holder = Holder(machine, op.operands[0], operands[0])
    start, (padding, *mask) = operands[1 : 1 + len(holder.sizes)], operands[1 + len(holder.sizes) :]
    transfer = _Transfer(
        op, holder, start, sizes_of(machine, op.result), mask[0] if mask else None, is_masked=bool(mask or around)
    )

    def element(lane: Point) -> Datum:
        if not transfer.allows(around, lane):
            machine.has_open = True
            return Arbitrary(at(padding, lane[len(transfer.sizes) :]), MASKED_OFF, op.name)
        point = transfer.place(lane)
        return at(padding if point is None else holder.read(point), lane[len(transfer.sizes) :])

    return (made(machine, op.result, element),)


@maskable("vector.transfer_write", effects=Effect.WRITE, only_on_memrefs=True, axes=axes.transfer(1))
def transfer_write(machine: Machine, op: Op, operands: Operands, around: Shaped | None) -> Operands:
    vector, holder = operands[0], Holder(machine, op.operands[1], operands[1])
    start, mask = operands[2 : 2 + len(holder.sizes)], operands[2 + len(holder.sizes) :]
    transfer = _Transfer(op, holder, start, vector.sizes, mask[0] if mask else None, is_masked=bool(mask or around))
    inner = vector.sizes[len(transfer.sizes) :]
    machine.burn(len(vector.elements) // 2)
    for number, lane in enumerate(points(transfer.sizes)):
        if transfer.allows(around, lane) and (point := transfer.place(lane)) is not None:
            piece = vector.elements[number * math.prod(inner) : (number + 1) * math.prod(inner)]
            holder.write(point, Shaped(inner, piece) if vector_type(holder.element) else piece[0])
    return holder.results()
