from collections.abc import Callable

from ..execution.literals import element_count
from ..execution.registry import Effect, Role, computes, executes
from ..execution.stops import Inconclusive, Undefined
from ..execution.values import POISON, Datum, Shaped
from ..ir import Op
from ..ir.types import shaped_type


@computes("llvm.mlir.poison", role=Role.SCAFFOLD)
@computes("ub.poison")
def poison(op: Op) -> Callable[[], Datum]:
    if op.get("value") not in (None, "#ub.poison"):
        raise Inconclusive("partial poison")
    shaped = shaped_type(op.result.type)
    if not shaped or None in shaped.shape:
        return lambda: POISON
    sizes = shaped.sizes()
    value = Shaped(sizes, (POISON,) * element_count(sizes))
    return lambda: value


@executes("llvm.unreachable", effects=Effect.UNKNOWN, terminator=True, role=Role.SCAFFOLD)
@executes("ub.unreachable", effects=Effect.UNKNOWN, terminator=True)
def unreachable(machine: object, op: Op, operands: object) -> list[Datum]:
    raise Undefined(f"{op.name} was reached")
