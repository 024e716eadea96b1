"""An op on the results of just those ops that its patterns look for. Chance seldom brings such pairs together."""

from ...oracle.dialects.integers import PREDICATES
from ...oracle.ir import Value
from ...oracle.ir.types import int_width
from ..core.registry import builder
from ..kinds.context import Context
from .floats import fast_math
from .integers import compare_indices, overflow_flags, partner

_WIDTHS = ("i1", "i8", "i16", "i32", "i64")
_ASSOCIATIVE = ("add", "mul", "and", "or", "xor", "mins", "maxs", "minu", "maxu")


def _narrow_and_wide(ctx: Context) -> tuple[str, str]:
    narrow = ctx.choices.below(len(_WIDTHS) - 1)
    return _WIDTHS[narrow], ctx.choices.pick(_WIDTHS[narrow + 1 :])


def _negated(ctx: Context, value: Value) -> Value:
    return ctx.emit("arith.negf", (value,), (value.type,), fast_math(ctx)).result


@builder("extended-operands")
def extended_operands(ctx: Context) -> None:
    """Both from one narrow type, mostly in one way."""
    choices, (narrow, wide), signed = ctx.choices, _narrow_and_wide(ctx), ctx.choices.chance(0.5)
    a, b = (ctx.cast(ctx.unknown(narrow), wide, signed=signed ^ choices.chance(0.1)) for _ in range(2))
    if choices.chance(0.4):
        ctx.compare(choices.pick(("eq", "ne", *PREDICATES)), a, b)
    else:
        ctx.arith(choices.pick(("andi", "ori", "xori", "muli", "addi", "maxui", "minsi")), a, b)


@builder("negated-operands")
def negated_operands(ctx: Context) -> None:
    choices, type = ctx.choices, ctx.int_type()
    if choices.chance(0.35):
        operands = [_negated(ctx, ctx.unknown("f32")) for _ in range(2)]
        ctx.emit(f"arith.{choices.pick(('mulf', 'divf', 'addf', 'maximumf'))}", operands, ("f32",), fast_math(ctx))
    elif choices.chance(0.5):
        factors = ctx.unknown(type), ctx.constant(-1, type)
        operands = [ctx.emit("arith.muli", factors, (type,), overflow_flags(ctx)).result, ctx.variable(type)]
        ctx.emit(f"arith.{choices.pick(('addi', 'subi'))}", choices.shuffled(operands), (type,), overflow_flags(ctx))
    else:
        opposite = ctx.arith("xori", ctx.condition(), ctx.constant(1, "i1"))
        sides = [ctx.constant(each, type) for each in (0, 1)] if choices.chance(0.4) else []
        sides = choices.shuffled(sides or [ctx.unknown(type), ctx.value(type)])
        ctx.emit("arith.select", (opposite, *sides), (type,))


@builder("cast-of-cast")
def cast_of_cast(ctx: Context) -> None:
    choices, (narrow, wide) = ctx.choices, _narrow_and_wide(ctx)
    signed = [choices.chance(0.5) for _ in range(2)]
    if (kind := choices.below(4)) < 2:
        onward = choices.pick(("index", *_WIDTHS))
        ctx.cast(ctx.cast(ctx.unknown(narrow), wide, signed=signed[0]), onward, signed=signed[1])
    elif kind < 3:  # the high part, of a product or of anything
        factors = [ctx.cast(ctx.unknown(narrow), wide, signed=signed[0]) for _ in range(2 * choices.below(2))]
        whole = ctx.arith("muli", *factors) if factors else ctx.unknown(wide)
        amount = choices.pick((int_width(wide) - int_width(narrow), int_width(narrow), 1))
        ctx.cast(ctx.arith("shrsi" if signed[1] else "shrui", whole, ctx.constant(amount, wide)), narrow)
    else:
        converted = ctx.emit("arith.sitofp" if signed[0] else "arith.uitofp", (ctx.unknown(wide),), ("f64",)).result
        ctx.emit("arith.truncf", (converted,), (choices.pick(("f32", "f16", "bf16")),))


@builder("half-used")
def half_used(ctx: Context) -> None:
    """An op with two results, of which one is left unused, or whose operand is a unit."""
    choices, a = ctx.choices, ctx.unknown(ctx.int_type())
    name, b = choices.pick(("mulsi", "mului", "addui")), choices.chance(0.5) and ctx.constant(1, a.type)
    operands, mark = (a, b or partner(ctx, a)), len(ctx.scope)
    op = ctx.emit(f"arith.{name}_extended", operands, (a.type, "i1" if name == "addui" else a.type))
    ctx.withdraw(mark)
    ctx.offer(choices.pick((op.results[:1], op.results[1:], op.results)))


@builder("index-chain", needs="index")
def index_chain(ctx: Context) -> None:
    choices, value = ctx.choices, ctx.unknown("index")
    if ctx.unit.release and choices.chance(0.3):
        difference = ctx.emit("index.sub", (value, ctx.unknown("index")), ("index",)).result
        compare_indices(ctx, difference, ctx.constant(choices.pick((0, 0, 0, 1)), "index"))
        return
    name = choices.pick(_ASSOCIATIVE)
    for _ in range(2):
        value = ctx.emit(f"index.{name}", (value, ctx.any_constant("index")), ("index",)).result
