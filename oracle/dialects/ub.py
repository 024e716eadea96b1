from collections.abc import Callable

from ..ir import Op
from ..registry import Effect, computes, executes
from ..runtime import POISON, Datum, Inconclusive, Undefined


@computes("ub.poison")
def poison(op: Op) -> Callable[[], Datum]:
    if op.get("value") not in (None, "#ub.poison"):
        raise Inconclusive("partial poison")
    return lambda: POISON


@executes("ub.unreachable", effects=Effect.UNKNOWN, terminator=True)
def unreachable(*_: object) -> list[Datum]:
    raise Undefined("ub.unreachable was reached")
