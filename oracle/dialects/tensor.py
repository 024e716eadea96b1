"""The ops that make a tensor and reach its elements. Any element of an empty one may become anything."""

import math

from ..execution.literals import element_count
from ..execution.machine import Machine
from ..execution.stops import Undefined, unknown_type
from ..execution.values import POISON, Datum, Operands, Shaped
from ..ir import Op, Value
from ..ir.types import ShapedType, shaped_type
from . import vector_axes as axes
from .holders import Holder
from .lanes import on_shapes


def _ranked(value: Value) -> ShapedType:
    if not (type := shaped_type(value.type)):
        raise unknown_type(value.type)
    return type


def _filled(op: Op, element: Datum, dynamic: Operands) -> Operands:
    if any(size is POISON or size < 0 for size in dynamic):
        raise Undefined("a tensor of a negative or poison size")
    given = iter(dynamic)
    sizes = tuple(next(given) if size is None else size for size in _ranked(op.result).shape)
    return (Shaped(sizes, (element,) * element_count(sizes)),)


@on_shapes("tensor.empty")
def empty(machine: Machine, op: Op, operands: Operands) -> Operands:
    return _filled(op, POISON, operands)


@on_shapes("tensor.splat")
def splat(machine: Machine, op: Op, operands: Operands) -> Operands:
    return _filled(op, operands[0], operands[1:])


@on_shapes("tensor.from_elements", axes=axes.ELEMENTS)
def from_elements(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (Shaped(_ranked(op.result).sizes(), tuple(operands)),)


@on_shapes("tensor.cast")
def cast(machine: Machine, op: Op, operands: Operands) -> Operands:
    _ranked(op.operands[0])
    if any(
        size not in (None, actual) for size, actual in zip(_ranked(op.result).shape, operands[0].sizes, strict=True)
    ):
        raise Undefined("cast to a wrong size")
    return operands


@on_shapes("tensor.dim")
def dim(machine: Machine, op: Op, operands: Operands) -> Operands:
    tensor, axis = operands
    if axis is POISON or not 0 <= axis < len(_ranked(op.operands[0]).shape):
        raise Undefined("a dimension that the tensor does not have")
    return (tensor.sizes[axis],)


@on_shapes("tensor.extract", axes=axes.access(0))
def extract(machine: Machine, op: Op, operands: Operands) -> Operands:
    _ranked(op.operands[0])
    return (Holder(machine, op.operands[0], operands[0]).read(operands[1:]),)


@on_shapes("tensor.insert", axes=axes.access(1))
def insert(machine: Machine, op: Op, operands: Operands) -> Operands:
    machine.burn(math.prod(_ranked(op.result).sizes()) // 16)
    holder = Holder(machine, op.operands[1], operands[1])
    holder.write(operands[2:], operands[0])
    return holder.results()
