import operator
import re
from collections.abc import Callable

from ..execution.registry import computes
from ..ir import Op
from ..ir.types import INDEX_WIDTH
from . import integers
from .integers import divides, division, exact, on_unsigned, wrapping

computes("index.constant")(integers.constant)
computes("index.bool.constant")(integers.constant)

computes("index.add", commutative=True, associative=True)(wrapping(operator.add))
computes("index.sub")(wrapping(operator.sub))
computes("index.mul", commutative=True, associative=True)(wrapping(operator.mul))
computes("index.and", commutative=True, associative=True)(exact(int.__and__))
computes("index.or", commutative=True, associative=True)(exact(int.__or__))
computes("index.xor", commutative=True, associative=True)(exact(int.__xor__))
computes("index.mins", commutative=True, associative=True)(exact(min))
computes("index.maxs", commutative=True, associative=True)(exact(max))
computes("index.minu", commutative=True, associative=True)(on_unsigned(min))
computes("index.maxu", commutative=True, associative=True)(on_unsigned(max))

computes("index.shl")(integers.shift_left)
computes("index.shrs")(integers.shift_right_signed)
computes("index.shru")(integers.shift_right_unsigned)

divides("index.divs")(division(integers.truncated_quotient, signed=True))
divides("index.divu")(division(int.__floordiv__, signed=False))
divides("index.rems")(division(integers.truncated_remainder, signed=True))
divides("index.remu")(division(operator.mod, signed=False))
divides("index.ceildivs")(division(integers.ceiling_quotient, signed=True))
divides("index.ceildivu")(division(integers.ceiling_quotient, signed=False))
divides("index.floordivs")(division(int.__floordiv__, signed=True))

computes("index.casts")(integers.cast(signed=True))
computes("index.castu")(integers.cast(signed=False))


@computes("index.cmp")
def cmp(op: Op) -> integers.Binary:
    return integers.comparison(re.findall(r"\w+", op["pred"])[-1], "index")


@computes("index.sizeof")
def sizeof(op: Op) -> Callable[[], int]:
    return lambda: INDEX_WIDTH
