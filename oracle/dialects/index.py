import operator
import re
from collections.abc import Callable

from ..execution.registry import computes
from ..ir import Op
from ..ir.types import INDEX_WIDTH
from . import integers
from .integers import division, exact, on_unsigned, wrapping

computes("index.constant")(integers.constant)
computes("index.bool.constant")(integers.constant)

computes("index.add", commutative=True)(wrapping(operator.add))
computes("index.sub")(wrapping(operator.sub))
computes("index.mul", commutative=True)(wrapping(operator.mul))
computes("index.and", commutative=True)(exact(int.__and__))
computes("index.or", commutative=True)(exact(int.__or__))
computes("index.xor", commutative=True)(exact(int.__xor__))
computes("index.mins", commutative=True)(exact(min))
computes("index.maxs", commutative=True)(exact(max))
computes("index.minu", commutative=True)(on_unsigned(min))
computes("index.maxu", commutative=True)(on_unsigned(max))

computes("index.shl")(integers.shift_left)
computes("index.shrs")(integers.shift_right_signed)
computes("index.shru")(integers.shift_right_unsigned)

computes("index.divs", takes_poison=True)(division(integers.truncated_quotient, signed=True))
computes("index.divu", takes_poison=True)(division(int.__floordiv__, signed=False))
computes("index.rems", takes_poison=True)(division(integers.truncated_remainder, signed=True))
computes("index.remu", takes_poison=True)(division(operator.mod, signed=False))
computes("index.ceildivs", takes_poison=True)(division(integers.ceiling_quotient, signed=True))
computes("index.ceildivu", takes_poison=True)(division(integers.ceiling_quotient, signed=False))
computes("index.floordivs", takes_poison=True)(division(int.__floordiv__, signed=True))

computes("index.casts")(integers.cast(signed=True))
computes("index.castu")(integers.cast(signed=False))


@computes("index.cmp")
def cmp(op: Op) -> integers.Binary:
    return integers.comparison(re.findall(r"\w+", op["pred"])[-1], "index")


@computes("index.sizeof")
def sizeof(op: Op) -> Callable[[], int]:
    return lambda: INDEX_WIDTH
