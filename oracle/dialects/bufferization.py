from ..execution.heap import defined
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect, Role, executes
from ..execution.values import POISON, Operands, Shaped
from ..ir import Op, attributes
from . import tensor_axes
from .control import decided
from .holders import Holder
from .lanes import on_shapes
from .memref import allocate, result_type
from .slices import agree, ranked
from .tensor import filled


@executes("bufferization.clone", effects=Effect.READ | Effect.WRITE | Effect.ALLOCATE)
def clone(machine: Machine, op: Op, operands: Operands) -> Operands:
    """We copy. An implementation may also give the source itself, so the docs forbid writing to either."""
    source = defined(operands[0])
    dynamic = [size for size, static in zip(source.sizes, result_type(op).shape, strict=True) if static is None]
    copy = machine.heap.fill(allocate(machine, op, "heap", dynamic), source.elements())
    source.buffer.twin = copy.buffer.twin = Why.WRITE_TO_A_CLONE
    copy.buffer.is_clone = True
    return (copy,)


@executes("bufferization.dealloc", effects=Effect.UNKNOWN)
def dealloc(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Frees each owned buffer once, unless it is retained; then its ownership passes on."""
    count = (len(operands) - len(op.results)) // 2
    memrefs, conditions, retained = operands[:count], operands[count : 2 * count], operands[2 * count :]
    owned = {defined(m).buffer: m for m, owns in zip(memrefs, conditions, strict=True) if decided(owns)}
    kept = [defined(memref).buffer for memref in retained]
    for buffer, memref in owned.items():
        if buffer not in kept:
            machine.heap.free(memref, op)
    return [-(buffer in owned) for buffer in kept]


@on_shapes("bufferization.alloc_tensor", effects=Effect.UNKNOWN, axes=tensor_axes.sized(0), role=Role.PLUMBING)
def alloc_tensor(machine: Machine, op: Op, operands: Operands) -> Operands:
    sizes, copies, _ = attributes.array(op["operandSegmentSizes"])
    return operands[sizes : sizes + 1] if copies else filled(op, POISON, operands[:sizes])


@on_shapes("bufferization.dealloc_tensor", effects=Effect.UNKNOWN)
def dealloc_tensor(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Which other tensors share its future buffer is the pass's choice."""
    machine.run.unusable = Reason(Why.UNSUPPORTED, "a tensor that is freed by hand")
    return ()


@on_shapes("bufferization.materialize_in_destination", effects=Effect.WRITE, only_on_memrefs=True)
def materialize_in_destination(machine: Machine, op: Op, operands: Operands) -> Operands:
    source, target = (Holder(machine, *each) for each in zip(op.operands, operands, strict=True))
    agree(source.sizes, target.sizes, "copy between different shapes")
    machine.burn(len(source.cells) // 4)
    target.assign(range(len(source.cells)), source.cells)
    return target.results()


@executes("bufferization.to_tensor", effects=Effect.READ, role=Role.PLUMBING)
def to_tensor(machine: Machine, op: Op, operands: Operands) -> Operands:
    """We copy. Bufferization gives the buffer itself, so a later write to that may show in the tensor or not."""
    ranked(op.result)
    source = Holder(machine, op.operands[0], operands[0])
    elements = tuple(source.elements())
    machine.burn(len(elements) // 4)
    defined(operands[0]).buffer.twin = Why.WRITE_TO_A_TENSOR
    return (Shaped(source.sizes, elements),)


def to_buffer(machine: Machine, op: Op, operands: Operands) -> Operands:
    """The same the other way. Nobody owns the buffer."""
    ranked(op.operands[0])
    sizes, elements = operands[0]
    machine.burn(len(elements) // 4)
    dynamic = [size for size, static in zip(sizes, result_type(op).shape, strict=True) if static is None]
    copy = machine.heap.fill(allocate(machine, op, "global", dynamic), elements)
    copy.buffer.twin, copy.buffer.is_clone = Why.WRITE_TO_A_TENSOR, True
    return (copy,)


for _name in ("to_buffer", "to_memref"):
    on_shapes(f"bufferization.{_name}", role=Role.PLUMBING, family="to_buffer")(to_buffer)
