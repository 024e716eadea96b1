from ..execution.heap import defined
from ..execution.machine import Machine
from ..execution.registry import Effect, executes
from ..execution.values import Operands
from ..ir import Op
from .control import decided
from .memref import allocate, result_type


@executes("bufferization.clone", effects=Effect.READ | Effect.WRITE | Effect.ALLOCATE)
def clone(machine: Machine, op: Op, operands: Operands) -> Operands:
    """We copy. An implementation may also give the source itself, so the docs forbid writing to either."""
    source = defined(operands[0])
    dynamic = [size for size, static in zip(source.sizes, result_type(op).shape, strict=True) if static is None]
    copy = machine.heap.fill(allocate(machine, op, "heap", dynamic), source.elements())
    source.buffer.was_cloned = copy.buffer.was_cloned = copy.buffer.is_clone = True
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
