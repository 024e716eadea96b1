from collections.abc import Callable

from ..execution.registry import Effect, computes, executes
from ..execution.values import POISON, Datum, Inconclusive, Undefined
from ..ir import Op


@computes("ub.poison")
def poison(op: Op) -> Callable[[], Datum]:
    if op.get("value") not in (None, "#ub.poison"):
        raise Inconclusive("partial poison")
    return lambda: POISON


@executes("ub.unreachable", effects=Effect.UNKNOWN, terminator=True)
def unreachable(*_: object) -> list[Datum]:
    raise Undefined("ub.unreachable was reached")
