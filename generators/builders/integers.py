from ...oracle.dialects.integers import PREDICATES
from ...oracle.ir import Attributes, Value
from ...oracle.ir.types import int_width
from ..core.registry import builder
from ..kinds.context import Context

_WRAPPING = ("addi", "subi", "muli")
_BINARY = (*_WRAPPING, "addi", "subi", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui")
_DIVISIONS = ("divsi", "remsi", "divui", "remui", "ceildivsi", "ceildivui", "floordivsi")
_COMPARISONS = ("arith.cmpi", "arith.cmpf", "index.cmp")
_CAST_TYPES = ("i8", "i16", "i32", "i64", "index", "i1")


def overflow_flags(ctx: Context) -> Attributes:
    flags = ctx.choices.pick(("nsw", "nuw", "nsw", "nsw, nuw")) if ctx.option("flags", 0.5) else "none"
    return {"overflowFlags": f"#arith.overflow<{flags}>"} if flags != "none" else {}


def _exact(ctx: Context, name: str) -> Attributes:
    allowed = ctx.unit.release >= 22 and name in ("divsi", "divui", "shrsi", "shrui")
    return {"isExact": ""} if allowed and ctx.option("flags", 0.15) else {}


def partner(ctx: Context, a: Value) -> Value:
    """A second operand. Folds look for constants, for the same value, and for a value's own operands."""
    kind = ctx.choices.below(16)
    if kind >= 11:
        return ctx.any_constant(a.type)
    if kind == 10:
        return a
    if kind >= 8 and a.op and (related := [v for v in a.op.operands if v.type == a.type]):
        return ctx.choices.pick(related)
    return ctx.choices.pick(ctx.by_type.get(a.type) or [a])


def _binary(ctx: Context, name: str, a: Value, b: Value, props: Attributes | None = None) -> Value:
    if props is None:
        props = overflow_flags(ctx) if name in _WRAPPING else {}
    operands = (b, a) if ctx.choices.chance(0.25) else (a, b)
    return ctx.emit(f"arith.{name}", operands, (a.type,), props).result


@builder("binary")
def binary(ctx: Context) -> None:
    a = ctx.value(ctx.int_type())
    _binary(ctx, ctx.choices.pick(_BINARY), a, partner(ctx, a))


@builder("constant-chain")
def constant_chain(ctx: Context) -> None:
    """Related ops with a constant each, which a pass may combine."""
    value = ctx.variable(ctx.int_type())
    family = ctx.choices.pick((("addi", "subi"), ("addi",), ("muli",), ("andi", "ori", "xori"), _BINARY))
    flags = overflow_flags(ctx)
    for _ in range(ctx.choices.between(2, 3)):
        name = ctx.choices.pick(family)
        value = _binary(ctx, name, value, ctx.any_constant(value.type), flags if name in _WRAPPING else {})


def _divisor(ctx: Context, a: Value) -> Value:
    """Mostly neither 0 nor -1. An unguarded one is undefined for some inputs only."""
    kind = ctx.choices.below(8)
    if kind < 4:
        return ctx.constant(ctx.choices.pick((3, 2, 1, 5, -2, -3, 4, 7, -7)) if a.type != "i1" else 1, a.type)
    value = ctx.variable(a.type)
    if kind < 6 and ctx.option("unguarded-division", 1):
        return value
    return ctx.arith("ori", value, ctx.constant(1, a.type))


@builder("division")
def division(ctx: Context) -> None:
    a, name = ctx.value(ctx.int_type()), ctx.choices.pick(_DIVISIONS)
    ctx.emit(f"arith.{name}", (a, _divisor(ctx, a)), (a.type,), _exact(ctx, name))


def _shift_amount(ctx: Context, type: str) -> Value:
    largest = ctx.constant(ctx.choices.below(int_width(type)), type)
    return ctx.arith("minui", ctx.variable(type), largest) if ctx.choices.chance(0.5) else largest


@builder("shift")
def shift(ctx: Context) -> None:
    a, name = ctx.value(ctx.int_type()), ctx.choices.pick(("shli", "shrsi", "shrui"))
    props = overflow_flags(ctx) if name == "shli" else _exact(ctx, name)
    ctx.emit(f"arith.{name}", (a, _shift_amount(ctx, a.type)), (a.type,), props)


@builder("compare")
def compare(ctx: Context) -> None:
    a = ctx.variable(ctx.int_type())
    operands = [a, partner(ctx, a)][:: ctx.choices.pick((1, 1, -1))]
    ctx.compare(ctx.choices.pick(PREDICATES), *operands)


@builder("select")
def select(ctx: Context) -> None:
    condition = ctx.condition()
    compared = condition.op.operands if condition.op and condition.op.name in _COMPARISONS else []
    if compared and ctx.choices.chance(0.3):
        a, b = compared[:: ctx.choices.pick((1, -1))]
    else:
        a = ctx.value("i1" if ctx.choices.chance(0.15) else ctx.scalar_type())
        b = partner(ctx, a)
    ctx.emit("arith.select", (condition, a, b), (a.type,))


@builder("logic")
def logic(ctx: Context) -> None:
    a = ctx.condition()
    _binary(ctx, ctx.choices.pick(("xori", "andi", "ori", "xori", *_BINARY)), a, partner(ctx, a))


@builder("casts")
def casts(ctx: Context) -> None:
    """Through some other types, perhaps with an op on the way, and often back again."""
    value = start = ctx.variable(ctx.int_type())
    signed = not ctx.choices.chance(0.4)
    stops = [ctx.choices.pick(_CAST_TYPES) for _ in range(ctx.choices.between(1, 2))]
    for type in [*stops, start.type if ctx.choices.chance(0.6) else ctx.int_type()]:
        previous, value = value, ctx.cast(value, type, signed=signed ^ ctx.choices.chance(0.2))
        if value is not previous and value.op and value.op.name == "arith.trunci" and ctx.unit.release >= 21:
            value.op.props = overflow_flags(ctx)
        if ctx.choices.chance(0.15):
            other = ctx.cast(ctx.variable(previous.type), type, signed=signed)
            value = _binary(ctx, ctx.choices.pick(_BINARY), value, other)


@builder("extended")
def extended(ctx: Context) -> None:
    a = ctx.value(ctx.int_type())
    name = ctx.choices.pick(("mului", "mulsi", "addui"))
    name = "subui" if ctx.unit.release >= 24 and ctx.option("borrows", 0.3) else name
    types = a.type, a.type if name.startswith("mul") else "i1"
    ctx.emit(f"arith.{name}_extended", (a, partner(ctx, a)), types)


@builder("bounded")
def bounded(ctx: Context) -> None:
    """A value whose range an analysis can infer."""
    value = ctx.variable(ctx.int_type())
    for _ in range(ctx.choices.between(1, 2)):
        name = ctx.choices.pick(("minui", "minsi", "maxsi", "andi", "maxui", "minui", "ori"))
        modest = ctx.choices.chance(0.5)
        limit = ctx.constant(ctx.choices.below(130), value.type) if modest else ctx.any_constant(value.type)
        value = ctx.arith(name, value, limit)


_INDEX_BINARY = ("add", "sub", "mul", "sub", "and", "or", "xor", "mins", "maxs", "minu", "maxu")
_INDEX_DIVISIONS = ("divs", "divu", "rems", "remu", "ceildivs", "ceildivu", "floordivs")


def compare_indices(ctx: Context, a: Value, b: Value) -> None:
    form = "#index.cmp_predicate<{}>" if ctx.unit.release >= 24 else "#index<cmp_predicate {}>"
    props = {"pred": form.format(ctx.choices.pick(PREDICATES))}
    ctx.emit("index.cmp", [a, b][:: ctx.choices.pick((1, 1, -1))], ("i1",), props)


@builder("index", needs="index")
def index(ctx: Context) -> None:
    choices = ctx.choices
    a, kind = ctx.value("index"), choices.below(16)
    if kind < 10:
        b = partner(ctx, a)
        if b.op and b.op.name == "arith.constant" and not b.users:
            b.op.name = "index.constant"
        if kind < 6 or not ctx.unit.release:
            ctx.emit(f"index.{choices.pick(_INDEX_BINARY)}", (a, b), ("index",))
        else:
            compare_indices(ctx, a, b)
    elif kind < 12:
        ctx.emit(f"index.{choices.pick(_INDEX_DIVISIONS)}", (a, _divisor(ctx, a)), ("index",))
    elif kind < 13:
        ctx.emit(f"index.{choices.pick(('shl', 'shrs', 'shru'))}", (a, _shift_amount(ctx, "index")), ("index",))
    elif kind < 15:
        name = choices.pick(("index.casts", "index.castu"))
        narrow = ctx.emit(name, (a,), (choices.pick(_CAST_TYPES[:4]),)).result
        ctx.emit(choices.pick(("index.casts", "index.castu")), (narrow,), ("index",))
    elif choices.chance(0.5):
        ctx.emit("index.sizeof", (), ("index",))
    else:
        ctx.emit("index.bool.constant", (), ("i1",), {"value": choices.pick(("false", "true"))})


@builder("poison", needs="ub")
def poison(ctx: Context) -> None:
    """Poison for some inputs only, so that the others still say something."""
    condition, value = ctx.condition(), ctx.value(ctx.int_type())
    mark = len(ctx.scope)
    bad = ctx.emit("ub.poison", (), (value.type,), {"value": "#ub.poison"}).result
    ctx.withdraw(mark)
    ctx.emit("arith.select", (condition, *[value, bad][:: ctx.choices.pick((1, -1))]), (value.type,))
