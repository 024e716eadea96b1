"""The ways in which `affine.parallel` and `memref.atomic_rmw` combine two values.

Generic form has only their numbers, which differ between releases. The targets translate them to and from these.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ..execution.literals import width_of
from ..execution.machine import Machine
from ..execution.registry import entry_of
from ..execution.stops import Inconclusive
from ..execution.values import Datum
from ..ir import Op, Value, attributes


@dataclass(frozen=True)
class Combiner:
    name: str
    op: str
    """Empty for `assign`, which takes the second value."""
    neutral: Callable[[str], float] | None = None
    """Given the type. None where releases differ."""

    @property
    def is_order_free(self) -> bool:
        return bool(self.op) and entry_of(self.op).associative

    @property
    def attribute(self) -> str:
        """Hexadecimal marks a number as ours."""
        return f"{COMBINERS.index(self):#x}"

    def apply(self, machine: Machine, type: str, old: Datum, new: Datum) -> Datum:
        if not self.op:
            return new
        return machine.evaluate(Op(self.op, (Value(type), Value(type)), (type,)), (old, new))[0]


COMBINERS = (
    Combiner("addf", "arith.addf", lambda _: 0.0),
    Combiner("addi", "arith.addi", lambda _: 0),
    Combiner("andi", "arith.andi", lambda _: -1),
    Combiner("assign", ""),
    Combiner("maximumf", "arith.maximumf", lambda _: -math.inf),
    Combiner("maxnumf", "arith.maxnumf"),
    Combiner("maxs", "arith.maxsi", lambda type: -(1 << width_of(type) - 1)),
    Combiner("maxu", "arith.maxui", lambda _: 0),
    Combiner("minimumf", "arith.minimumf", lambda _: math.inf),
    Combiner("minnumf", "arith.minnumf"),
    Combiner("mins", "arith.minsi", lambda type: (1 << width_of(type) - 1) - 1),
    Combiner("minu", "arith.minui", lambda _: -1),
    Combiner("mulf", "arith.mulf", lambda _: 1.0),
    Combiner("muli", "arith.muli", lambda type: 1 if width_of(type) > 1 else -1),
    Combiner("ori", "arith.ori", lambda _: 0),
    Combiner("xori", "arith.xori", lambda _: 0),
)
BY_NAME = {each.name: each for each in COMBINERS}
HOLDERS = {"memref.atomic_rmw": "kind", "affine.parallel": "reductions"}
"""The attribute in which each op has them."""


def combiners_of(op: Op) -> list[Combiner]:
    numbers = [attributes.integer(item.strip()) for item in op[HOLDERS[op.name]].strip("[]").split(",") if item]
    if not all(0 <= number < len(COMBINERS) for number in numbers):
        raise Inconclusive("an unknown kind of reduction")
    return [COMBINERS[number] for number in numbers]
