from collections.abc import Callable

from ..execution.literals import element_count
from ..execution.registry import Effect, computes, executes
from ..execution.stops import Inconclusive, Undefined
from ..execution.values import POISON, Datum, Shaped
from ..ir import Op
from ..ir.types import shaped_type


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


@executes("ub.unreachable", effects=Effect.UNKNOWN, terminator=True)
def unreachable(*_: object) -> list[Datum]:
    raise Undefined("ub.unreachable was reached")
