"""The tensor ops that take or replace a part: one slice, or one for each of many coordinates."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..execution.machine import Machine
from ..execution.registry import Effect
from ..execution.stops import Undefined
from ..execution.values import Datum, Operands, Shaped
from ..ir import Op, attributes
from . import tensor_axes as axes
from .lanes import on_shapes
from .slices import Slice, agree, checked_sizes, kept_sizes, known, ranked, updated


class Update(NamedTuple):
    positions: list[int]
    elements: tuple[Datum, ...]


@on_shapes("tensor.extract_slice", axes=axes.EXTRACT_SLICE)
def extract_slice(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.operands[0])
    source, part = operands[0], Slice.of(op, operands[1:])
    positions = part.positions(source.sizes)
    machine.burn(len(positions) // 16)
    sizes = checked_sizes(op.result, kept_sizes(op, part.sizes, op.result))
    return (Shaped(sizes, tuple([source.elements[each] for each in positions])),)


def _update(machine: Machine, op: Op, operands: Operands) -> Update:
    ranked(op.operands[1])
    source, part = operands[0], Slice.of(op, operands[2:])
    agree(source.sizes, kept_sizes(op, part.sizes, op.operands[0]), "a slice and its tensor differ in size")
    machine.burn(len(source.elements) // 16 + len(operands[1].elements) // 256)
    return Update(part.positions(operands[1].sizes), source.elements)


@on_shapes("tensor.insert_slice", axes=axes.INSERT_SLICE)
def insert_slice(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (updated(operands[1], *_update(machine, op, operands)),)


@on_shapes("tensor.parallel_insert_slice", effects=Effect.UNKNOWN, axes=axes.INSERT_SLICE)
def parallel_insert_slice(machine: Machine, op: Op, operands: Operands) -> Operands:
    """It gives an `Update` to the loop around it."""
    return _update(machine, op, operands)


def _pieces(sizes: tuple[int, ...], indexed: tuple[int, ...], indices: Shaped) -> Iterator[list[int]]:
    """For each row of coordinates, the positions of all that lies there."""
    piece = [1 if axis in indexed else size for axis, size in enumerate(sizes)]
    for row in range(math.prod(indices.sizes[:-1])):
        start = dict(zip(indexed, known(indices.elements[row * len(indexed) :][: len(indexed)]), strict=True))
        yield Slice.dense([start.get(axis, 0) for axis in range(len(sizes))], piece).positions(sizes)


def _gathered_sizes(sizes: tuple[int, ...], indexed: tuple[int, ...], indices: Shaped, rank: int) -> list[int]:
    keeps_units = rank == len(indices.sizes) - 1 + len(sizes)
    rest = [1 if axis in indexed else size for axis, size in enumerate(sizes) if keeps_units or axis not in indexed]
    return [*indices.sizes[:-1], *rest]


def _places(machine: Machine, op: Op, sizes: tuple[int, ...], indexed: tuple[int, ...], indices: Shaped) -> list[int]:
    positions: list[int] = []
    for piece in _pieces(sizes, indexed, indices):
        machine.burn(1 + len(piece) // 16)
        positions += piece
    if op.get("unique") is not None and len(set(positions)) < len(positions):
        raise Undefined("coordinates that are not unique")
    return positions


@on_shapes("tensor.gather", axes=axes.APART)
def gather(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.operands[0])
    (source, indices), indexed = operands, attributes.array(op["gather_dims"])
    sizes = checked_sizes(op.result, _gathered_sizes(source.sizes, indexed, indices, len(ranked(op.result).shape)))
    return (
        Shaped(sizes, tuple(source.elements[each] for each in _places(machine, op, source.sizes, indexed, indices))),
    )


@on_shapes("tensor.scatter", axes=axes.APART)
def scatter(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.operands[0])
    (source, target, indices), indexed = operands, attributes.array(op["scatter_dims"])
    wanted = _gathered_sizes(target.sizes, indexed, indices, len(source.sizes))
    agree(source.sizes, wanted, "a scatter and its tensor differ in size")
    return (updated(target, _places(machine, op, target.sizes, indexed, indices), source.elements),)
