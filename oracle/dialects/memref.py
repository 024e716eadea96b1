"""Allocation and access. The memref ops that only change how a buffer is seen are in `views.py`."""

import math

from ..execution.heap import MAX_ELEMENTS, MemRef, Origin, defined, laid_out
from ..execution.layout import Layout, size_of
from ..execution.literals import dense
from ..execution.machine import Machine
from ..execution.registry import Effect, Execute, Role, declare, executes, leave
from ..execution.stops import Inconclusive, Limit, Undefined
from ..execution.values import Datum, Operands
from ..ir import Op, attributes
from ..ir.llvm_types import lowered
from ..ir.types import MemRefType, memref_type
from .combiners import combiners_of
from .control import yielded

executes("memref.alloca_scope.return", terminator=True)(leave)
executes("memref.atomic_yield", terminator=True, role=Role.SCAFFOLD)(leave)


def result_type(op: Op) -> MemRefType:
    """For a global, its own."""
    type = memref_type(op.results[0].type if op.results else op["type"])
    if not type:
        raise Inconclusive("unranked memref")
    return type


def sizes_of(type: MemRefType, dynamic: Operands) -> list[int]:
    given = iter(dynamic)
    return [next(given) if size is None else size for size in type.shape]


def allocate(machine: Machine, op: Op, origin: Origin, dynamic: Operands = ()) -> MemRef:
    type = result_type(op)
    if len(dynamic) > type.shape.count(None):
        raise Inconclusive("allocation with a symbolic layout")
    memref = machine.heap.allocate(origin, sizes_of(type, dynamic) if dynamic else type.shape, op)
    if op.attrs:
        memref.buffer.is_manual = "bufferization.manual_deallocation" in op.attrs
    if type.is_plain:
        return memref
    memref.buffer.has_open_layout = None in (type.offset, *(type.strides or ()))
    return laid_out(memref, type)


def _allocation(origin: Origin) -> Execute:
    return lambda machine, op, operands: (allocate(machine, op, origin, operands),)


executes("memref.alloc", effects=Effect.ALLOCATE, role=Role.PLUMBING)(_allocation("heap"))
executes("memref.alloca", effects=Effect.ALLOCATE, role=Role.PLUMBING)(_allocation("stack"))


@executes("memref.dealloc", effects=Effect.FREE, role=Role.PLUMBING)
def dealloc(machine: Machine, op: Op, operands: Operands) -> Operands:
    machine.heap.free(operands[0], op)
    return ()


@executes("memref.realloc", effects=Effect.ALLOCATE | Effect.FREE)
def realloc(machine: Machine, op: Op, operands: Operands) -> Operands:
    new = allocate(machine, op, "heap", operands[1:])
    for index, value in enumerate(defined(operands[0]).elements()[: new.sizes[0]]):
        machine.heap.store(value, new, (index,))
    machine.heap.free(operands[0], op)
    return (new,)


def is_aligned(op: Op, memref: MemRef, element: str, point: Operands) -> bool:
    """As the op's `alignment` says, if it has one. Each of our buffers starts on every boundary."""
    if not (alignment := op.get("alignment")):
        return True
    size = memref.view.size if memref.view else size_of(Layout(), lowered(element))
    cell = memref.offset + sum(index * stride for index, stride in zip(point, memref.strides, strict=True))
    return not (memref.address() + cell * size) % attributes.integer(alignment)


@executes("memref.load", affine_form="affine.load", effects=Effect.READ, role=Role.PLUMBING)
def load(machine: Machine, op: Op, operands: Operands) -> Operands:
    value = machine.heap.load(operands[0], operands[1:])
    if op.props and not is_aligned(op, operands[0], op.result.type, operands[1:]):
        raise Undefined("access that is not aligned")
    return (value,)


@executes("memref.store", affine_form="affine.store", effects=Effect.WRITE, role=Role.PLUMBING)
def store(machine: Machine, op: Op, operands: Operands) -> Operands:
    machine.heap.store(operands[0], operands[1], operands[2:])
    if op.props and not is_aligned(op, operands[1], op.operands[0].type, operands[2:]):
        raise Undefined("access that is not aligned")
    return ()


@executes("memref.atomic_rmw", effects=Effect.READ | Effect.WRITE)
def atomic_rmw(machine: Machine, op: Op, operands: Operands) -> Operands:
    (combiner,) = combiners_of(op)

    def change(old: Datum) -> Datum:
        return combiner.apply(machine, op.result.type, old, operands[0])

    how = combiner.name if combiner.is_order_free and not op.is_used() else ""
    return (machine.heap.update(operands[1], operands[2:], change, how),)


@executes("memref.generic_atomic_rmw", effects=Effect.READ | Effect.WRITE)
def generic_atomic_rmw(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Its result is what the cell held before, as in its lowering."""

    def change(old: Datum) -> Datum:
        return machine.enter(op.regions[0], (old,))[0]

    return (machine.heap.update(operands[0], operands[1:], change, ""),)


@executes("memref.prefetch", effects=Effect.UNKNOWN)
def prefetch(machine: Machine, op: Op, operands: Operands) -> Operands:
    return ()


@executes("memref.copy", effects=Effect.READ | Effect.WRITE)
def copy(machine: Machine, op: Op, operands: Operands) -> Operands:
    source, target = map(defined, operands)
    if source.sizes != target.sizes:
        raise Undefined("copy between different shapes")
    indices = list(source.indices())
    machine.burn(len(indices) // 4)
    overlap = source.buffer is target.buffer and source != target
    if overlap and {source.cell(i) for i in indices} & {target.cell(i) for i in indices}:
        raise Inconclusive("overlapping copy")
    for index in indices:
        machine.heap.store(machine.heap.load(source, index), target, index)
    return ()


def _global_storage(machine: Machine, op: Op) -> MemRef:
    initial = op.get("initial_value")
    memref = allocate(machine, op, "global" if op.get("constant") is None else "constant")
    count = math.prod(memref.sizes)
    if count > MAX_ELEMENTS:
        raise Limit("memref too large")
    if initial is None:
        raise Inconclusive("external global")
    return machine.heap.fill(memref, dense(initial, result_type(op).element, count)) if initial else memref


declare("memref.global", effects=Effect.UNKNOWN, symbol=True, storage=_global_storage)


@executes("memref.get_global")
def get_global(machine: Machine, op: Op, operands: Operands) -> Operands:
    memref = machine.storage(machine.lookup(op, op["name"]))
    machine.run.has_state |= memref.buffer.origin != "constant"
    return (memref,)


@executes("memref.alloca_scope", effects=Effect.NESTED, flows=yielded, role=Role.WRAPPER)
def alloca_scope(machine: Machine, op: Op, operands: Operands) -> Operands:
    depth = len(machine.heap.stack)
    results = machine.enter(op.regions[0])
    machine.heap.unwind(depth, op)
    return results
