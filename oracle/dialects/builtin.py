from ..execution.abi import descriptor_of
from ..execution.heap import MemRef
from ..execution.lowering import element_in, lift, lower, pointer_of
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect, Role, declare, executes
from ..execution.stops import Undefined, unknown_op
from ..execution.values import POISON, Datum, Operands
from ..ir import Op
from ..ir.llvm_types import is_pointer, lowered, same_but_for_spaces
from ..ir.types import INDEX_WIDTH, int_width, is_memref, memref_type
from .views import hold_against

declare(
    "builtin.module", effects=Effect.UNKNOWN, isolated=True, symbol=True, graph=True, module=True, role=Role.SCAFFOLD
)


@executes("builtin.unrealized_conversion_cast", moves=True, role=Role.PLUMBING)
def unrealized_conversion_cast(machine: Machine, op: Op, operands: Operands) -> Operands:
    """It has a meaning only between a type and its lowered form."""
    old, new = ([value.type for value in values] for values in (op.operands, op.results))
    if old == new:
        return operands
    if len(old) == 1 and same_but_for_spaces([lowered(old[0])], new):
        return (lower(machine, operands[0], old[0]),)
    if len(new) == 1 and same_but_for_spaces(old, [lowered(new[0])]):
        return (_lifted(machine, operands[0], new[0]),)
    if len(old) == len(new) == 1 and memref_type(old[0]) and is_pointer(new[0]):
        return (POISON if operands[0] is POISON else pointer_of(machine, operands[0], element_in(old[0])),)
    if len(new) == 1 and is_memref(new[0]) and any(map(is_pointer, old)):
        ranked = memref_type(new[0])
        if len(old) in ((1, 3 + 2 * len(ranked.shape)) if ranked else (2,)):
            return (_lifted(machine, descriptor_of(operands) if len(old) > 1 else operands[0], new[0]),)
    if _widens_a_size(op) and not (isinstance(operands[0], int) and operands[0] < 0):
        return operands
    raise unknown_op(op.name)


def _lifted(machine: Machine, value: Datum, type: str) -> Datum:
    """Lowered code may take a number from the descriptor or from the type, so in an input the two must agree."""
    lifted = lift(machine, value, type)
    if isinstance(lifted, MemRef):
        try:
            hold_against(type, lifted.offset, lifted.sizes, lifted.strides)
        except Undefined:
            machine.run.unusable = Reason(Why.UNDEFINED_INPUT)
    return lifted


def _widens_a_size(op: Op) -> bool:
    """The lowering of `memref.reshape` leaves a cast from a size that it has loaded to the lowered index."""
    source = op.operands[0] if len(op.operands) == len(op.results) == 1 else None
    is_loaded = source and source.op and source.op.name == "llvm.load" and 0 < int_width(source.type) < INDEX_WIDTH
    return bool(is_loaded) and op.result.type == lowered("index")
