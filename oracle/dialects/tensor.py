"""The ops that make a tensor, reach its elements or change its shape. An empty one's elements may become anything."""

import math

from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect, Role, entry_of, executes, is_constant, is_pure, leave
from ..execution.stops import Inconclusive, Misfit, Undefined
from ..execution.values import POISON, Datum, Operands, Shaped, points
from ..ir import Op, attributes
from ..ir.types import rank_of
from . import tensor_axes, vector_axes
from .lanes import apply, on_shapes
from .slices import Slice, agree, checked_sizes, known, ranked, sizes_from, updated

_ODD_PADDING = Reason(Why.GAP_IN_THE_DOCS, "a padding value that takes memory or can trap")

executes("tensor.yield", terminator=True)(leave)


def filled(op: Op, element: Datum, dynamic: Operands) -> Operands:
    sizes = sizes_from(op.result, dynamic)
    return (Shaped(sizes, (element,) * math.prod(sizes)),)


@on_shapes("tensor.empty", axes=tensor_axes.sized(0), role=Role.PLUMBING)
def empty(machine: Machine, op: Op, operands: Operands) -> Operands:
    return filled(op, POISON, operands)


@on_shapes("tensor.splat", axes=tensor_axes.sized(1))
def splat(machine: Machine, op: Op, operands: Operands) -> Operands:
    return filled(op, operands[0], operands[1:])


@on_shapes("tensor.from_elements", axes=vector_axes.ELEMENTS)
def from_elements(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (Shaped(ranked(op.result).sizes(), tuple(operands)),)


@on_shapes("tensor.generate", effects=Effect.NESTED, loop=True, counted=True, axes=tensor_axes.GENERATE)
def generate(machine: Machine, op: Op, operands: Operands) -> Operands:
    sizes = sizes_from(op.result, operands)
    if math.prod(sizes) > 1 and not is_pure(op, Effect.READ):
        raise Inconclusive(Reason(Why.OPEN, "order of the effects in a tensor's body"))
    return (Shaped(sizes, tuple([machine.enter(op.regions[0], point)[0] for point in points(sizes)])),)


@on_shapes("tensor.cast", cast=True)
def cast(machine: Machine, op: Op, operands: Operands) -> Operands:
    if not isinstance(operands[0], Shaped):
        ranked(op.operands[0])
    if not op.result.type.startswith("tensor<*"):
        if len(operands[0].sizes) != len(ranked(op.result).shape):
            raise Undefined("cast to a wrong rank")
        agree(operands[0].sizes, ranked(op.result).shape, "cast to a wrong size")
    return operands


@on_shapes("tensor.bitcast")
def bitcast(machine: Machine, op: Op, operands: Operands) -> Operands:
    types = ranked(op.operands[0]).element, ranked(op.result).element
    sizes = checked_sizes(op.result, operands[0].sizes)
    return (Shaped(sizes, tuple(apply(machine, "arith.bitcast", types, each) for each in operands[0].elements)),)


def _asks_past_the_rank(op: Op) -> bool:
    tensor, axis = op.operands
    stated = (axis.op.get("value") or "") if axis.op and is_constant(axis) else ""
    rank = rank_of(tensor.type)
    return stated.endswith(" : index") and rank is not None and attributes.integer(stated) not in range(rank)


@on_shapes("tensor.dim", axes=tensor_axes.DIM, is_never_defined=_asks_past_the_rank)
def dim(machine: Machine, op: Op, operands: Operands) -> Operands:
    tensor, axis = operands
    if axis is POISON or not 0 <= axis < len(ranked(op.operands[0]).shape):
        raise Undefined("a dimension that the tensor does not have")
    return (tensor.sizes[axis],)


@executes("tensor.rank", moves=True)
def rank(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (len(ranked(op.operands[0]).shape),)


def position_of(point: Operands, sizes: tuple[int, ...]) -> int:
    position = 0
    for index, size in zip(known(point), sizes, strict=True):
        if not 0 <= index < size:
            raise Misfit("access out of bounds", size, index + 1, (index,), is_bound=True)
        position = position * size + index
    return position


@on_shapes("tensor.extract", axes=vector_axes.access(0))
def extract(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.operands[0])
    return (operands[0].elements[position_of(operands[1:], operands[0].sizes)],)


@on_shapes("tensor.insert", axes=vector_axes.access(1))
def insert(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.result)
    element, tensor, *point = operands
    machine.burn(len(tensor.elements) // 64)
    return (updated(tensor, [position_of(point, tensor.sizes)], [element]),)


@on_shapes("tensor.pad", loop=True, counted=True, axes=tensor_axes.PAD)
def pad(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Bufferization runs the body for every element, so what else it does than compute has no clear meaning."""
    ranked(op.operands[0])
    source, dynamic = operands[0], iter(known(operands[1:]))
    low, high = (attributes.mixed(op[name], dynamic) for name in ("static_low", "static_high"))
    if any(amount < 0 for amount in (*low, *high)):
        raise Inconclusive(Reason(Why.GAP_IN_THE_DOCS, "negative padding"))
    if not is_pure(op) or any(entry_of(each.name).divisor is not None for each in op.walk()):
        machine.run.unusable = _ODD_PADDING
    sizes = checked_sizes(
        op.result, [size + a + b if a or b else size for size, a, b in zip(source.sizes, low, high, strict=True)]
    )
    inside = dict(zip(Slice.dense(low, source.sizes).positions(sizes), source.elements, strict=True))
    machine.burn(len(inside) // 16)
    body, places = op.regions[0], enumerate(points(sizes))
    return (Shaped(sizes, tuple([inside[i] if i in inside else machine.enter(body, at)[0] for i, at in places])),)


@on_shapes("tensor.concat", axes=tensor_axes.CONCAT)
def concat(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.result)
    axis = attributes.integer(op["dim"])
    sizes = list(operands[0].sizes)
    for part in operands:
        agree(part.sizes, [*sizes[:axis], None, *sizes[axis + 1 :]], "concatenation of different shapes")
    sizes[axis] = sum(part.sizes[axis] for part in operands)
    rows, elements = math.prod(checked_sizes(op.result, sizes)[:axis]), list[Datum]()
    for row in range(rows):
        for part in operands:
            length = len(part.elements) // rows
            elements += part.elements[row * length : (row + 1) * length]
    return (Shaped(tuple(sizes), tuple(elements)),)


def _product(sizes: Operands) -> int:
    """A lone size stays the object that it is, which may say what argument it is from."""
    wide = [size for size in sizes if size != 1]
    return wide[0] if len(wide) == 1 else math.prod(wide)


@on_shapes("tensor.reshape", axes=tensor_axes.RESHAPE)
def reshape(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.operands[0])
    source, sizes = operands[0], checked_sizes(op.result, known(operands[1].elements))
    agree([_product(source.sizes)], [_product(sizes)], "reshape to another number of elements")
    return (Shaped(sizes, source.elements),)


@on_shapes("tensor.collapse_shape", axes=tensor_axes.COLLAPSE)
def collapse_shape(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.operands[0])
    source, groups = operands[0], attributes.groups(op["reassociation"])
    sizes = [_product([source.sizes[axis] for axis in group]) for group in groups]
    agree([len(source.elements)], [math.prod(sizes)], "collapse to another number of elements")
    return (Shaped(checked_sizes(op.result, sizes), source.elements),)


@on_shapes("tensor.expand_shape", axes=tensor_axes.EXPAND)
def expand_shape(machine: Machine, op: Op, operands: Operands) -> Operands:
    ranked(op.operands[0])
    sizes = attributes.mixed(op["static_output_shape"], iter(known(operands[1:])))
    products = [_product([sizes[axis] for axis in group]) for group in attributes.groups(op["reassociation"])]
    agree(operands[0].sizes or [1], products or [math.prod(sizes)], "expansion to another number of elements")
    return (Shaped(checked_sizes(op.result, sizes), operands[0].elements),)
