from ...oracle.ir import Attributes
from ...oracle.ir.types import float_width
from ..core.registry import builder
from ..kinds.context import Context
from .integers import partner

_BINARY = ("addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf", "minnumf", "maxnumf")
_TYPES = ("f16", "bf16", "f32", "f64")


def fast_math(ctx: Context) -> Attributes:
    """Only the flags that leave a result determined."""
    if not ctx.option("flags", 0.2):
        return {}
    return {"fastmath": f"#arith.fastmath<{ctx.choices.pick(('nnan', 'ninf', 'nnan,ninf'))}>"}


@builder("float")
def floating(ctx: Context) -> None:
    choices, type = ctx.choices, ctx.unit.float_type
    a, kind = ctx.value(type), choices.below(16)
    if kind < 8:
        ctx.emit(f"arith.{choices.pick(_BINARY)}", (a, partner(ctx, a)), (type,), fast_math(ctx))
    elif kind < 9:
        ctx.emit("arith.negf", (a,), (type,))
    elif kind < 12:
        props = {**fast_math(ctx), "predicate": f"{choices.below(16)} : i64"}
        ctx.emit("arith.cmpf", (a, partner(ctx, a)), ("i1",), props)
    elif kind < 14:
        integer = ctx.value(choices.pick(("i8", "i32", "i64")))
        ctx.emit(choices.pick(("arith.sitofp", "arith.uitofp")), (integer,), (type,))
    elif kind < 15:
        other = choices.pick([t for t in _TYPES if float_width(t) != float_width(type)])
        there, back = ("extf", "truncf")[:: 1 if float_width(other) > float_width(type) else -1]
        ctx.emit(f"arith.{back}", (ctx.emit(f"arith.{there}", (a,), (other,)).result,), (type,))
    else:
        name = choices.pick(("arith.fptosi", "arith.bitcast", "arith.fptoui"))
        ctx.emit(name, (a,), (f"i{float_width(type)}",))
