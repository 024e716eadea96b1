"""The math dialect, and arith on rare types. Operands are mostly arguments of their own, which reach every edge."""

import math
from collections.abc import Callable, Sequence

from ...oracle.dialects.math_inexact import UNARY
from ...oracle.execution.registry import dialect_of
from ...oracle.ir import Attributes, Value
from ...oracle.ir.types import FLOAT_WIDTHS, element_of, float_width, int_width, is_scalar
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.vector import dense, like, vector
from .floats import fast_math

_FLOATS = (0.5, 2.0, -1.0, 0.0, 3.0, -0.5, -2.0, 1.0, -0.0, 4.0, 1.5, -2.5, math.inf, -math.inf, math.nan)
_POWERS = (2, -1, 3, 0, 1, -2, -3, 4, 5, 8, 31, -(2**31))
_WIDTHS = ("i32", "i8", "i64", "i24", "i1", "i16", "i7", "i128", "i33", "index")
_OLD_SMALL = ("f8E5M2", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ")
_COMMON = ("f32", "f32", "f32", "f64", "f16", "bf16")


def small_float(ctx: Context) -> str:
    every = [type for type in FLOAT_WIDTHS if type not in _COMMON]
    return ctx.choices.pick(every if ctx.unit.release >= 20 else _OLD_SMALL)


def _float(ctx: Context) -> str:
    if ctx.option("small-floats", 0.7):
        return small_float(ctx)
    return ctx.choices.pick(("f16", "bf16") if ctx.option("half-floats", 1) else _COMMON)


def shaped(ctx: Context, element: str) -> str:
    return vector(ctx.choices.pick(((2,), (1,), (2, 2), ())), element) if ctx.option("math-lanes", 0.8) else element


def _type(ctx: Context, element: Callable[[Context], str], is_such: Callable[[str], int]) -> str:
    """That of the last result, if it suits."""
    last = ctx.scope[-1].type if ctx.scope else ""
    return last if last and is_such(element_of(last)) and ctx.choices.chance(0.4) else shaped(ctx, element(ctx))


def operand(ctx: Context, type: str, constants: Sequence[float] = (), chance: float = 0.4) -> Value:
    if constants and is_scalar(element_of(type)) and ctx.choices.chance(chance):
        return dense(ctx, type, [ctx.choices.pick(constants) for _ in range(ctx.choices.pick((1, 1, 2)))])
    return (ctx.choices.chance(0.3) and ctx.existing(type)) or ctx.argument(type)


def _on_floats(name: str, arity: int = 1, results: Sequence[str] = ("",), *, since: int = 0) -> None:
    """`results` are the types of their elements, where they are not the operands'."""

    @builder(name.replace(".", "-"), needs=dialect_of(name))
    def _(ctx: Context) -> None:
        if ctx.unit.release >= since:
            type = "f128" if ctx.option("wide-floats", 1) else _type(ctx, _float, float_width)
            operands = [operand(ctx, type, _FLOATS, 0.45 if position else 0.05) for position in range(arity)]
            ctx.emit(name, operands, [like(type, each) if each else type for each in results], fast_math(ctx))


def _on_integers(name: str, arity: int = 1) -> None:
    @builder(name.replace(".", "-"), needs="math")
    def _(ctx: Context) -> None:
        type = _type(ctx, lambda ctx: ctx.choices.pick(_WIDTHS), int_width)
        ctx.emit(name, [operand(ctx, type, _POWERS, 0.5 if position else 0.05) for position in range(arity)], (type,))


for _name in (*UNARY, *(f"math.{each}" for each in ("absf", "ceil", "floor", "trunc", "round", "roundeven", "sqrt"))):
    _on_floats(_name, since=21 if _name == "math.erfc" else 0)
for _name in ("isnan", "isinf", "isfinite", "isnormal"):
    _on_floats(f"math.{_name}", 1, ("i1",), since=21)
for _name in ("math.atan2", "math.copysign", "math.powf"):
    _on_floats(_name, 2)
_on_floats("math.fma", 3)
_on_floats("math.sincos", 1, ("", ""), since=22)
_on_floats("math.clampf", 3, since=22)
_on_floats("arith.flush_denormals", since=24)
for _name in ("absi", "ctlz", "cttz", "ctpop"):
    _on_integers(f"math.{_name}")
_on_integers("math.ipowi", 2)


@builder("math-fpowi", needs="math")
def fpowi(ctx: Context) -> None:
    base = operand(ctx, _type(ctx, _float, float_width), _FLOATS, 0.05)
    power = operand(ctx, like(base.type, ctx.choices.pick(("i32", "i32", "i64", "i8", "i1"))), _POWERS, 0.6)
    ctx.emit("math.fpowi", (base, power), (base.type,), fast_math(ctx))


@builder("float-arith")
def float_arith(ctx: Context) -> None:
    name = ctx.choices.pick(("maximumf", "minimumf", "maxnumf", "minnumf", "addf", "subf", "mulf", "divf", "remf"))
    type = _type(ctx, _float, float_width)
    ctx.emit(f"arith.{name}", [operand(ctx, type, _FLOATS, 0.15) for _ in range(2)], (type,), fast_math(ctx))


@builder("multiply-add")
def multiply_add(ctx: Context) -> None:
    """A product and a sum or a difference, of which none, one or both may be contracted."""
    type, choices = _type(ctx, _float, float_width), ctx.choices
    first, second = ({"fastmath": "#arith.fastmath<contract>"} if choices.chance(0.8) else {} for _ in range(2))
    product = ctx.emit("arith.mulf", [operand(ctx, type, _FLOATS, 0.2) for _ in range(2)], (type,), first).result
    operands = [product, operand(ctx, type, _FLOATS, 0.2)][:: choices.pick((1, -1))]
    ctx.emit(choices.pick(("arith.addf", "arith.addf", "arith.subf")), operands, (type,), second)


def _narrow(ctx: Context) -> str:
    """Mostly a type that `arith-expand` has an option for."""
    expanded = ("bf16", "f4E2M1FN", "f8E8M0FNU", "f4E2M1FN") if ctx.unit.release >= 20 else ("bf16",)
    return ctx.choices.pick(expanded) if ctx.choices.chance(0.75) else small_float(ctx)


def _wider(ctx: Context, narrow: str) -> str:
    return ctx.choices.pick([each for each in _COMMON if float_width(each) > float_width(narrow)])


def _rounding(ctx: Context) -> Attributes:
    return {"roundingmode": f"{ctx.choices.below(5)} : i32"} if ctx.option("rounding-modes", 0.7) else {}


@builder("float-extension")
def extension(ctx: Context) -> None:
    narrow = _narrow(ctx)
    value = operand(ctx, shaped(ctx, narrow))
    if ctx.choices.chance(0.3):
        bits = operand(ctx, like(value.type, f"i{float_width(narrow)}"))
        value = ctx.emit("arith.bitcast", (bits,), (value.type,)).result
    ctx.emit("arith.extf", (value,), (like(value.type, _wider(ctx, narrow)),))


@builder("float-truncation")
def truncation(ctx: Context) -> None:
    narrow = _narrow(ctx)
    value = operand(ctx, shaped(ctx, _wider(ctx, narrow)))
    if ctx.unit.release >= 24 and float_width(element_of(value.type)) == 16 and ctx.choices.chance(0.3):
        ctx.emit("arith.convertf", (value,), (like(value.type, "f16" if "bf16" in value.type else "bf16"),))
    else:
        ctx.emit("arith.truncf", (value,), (like(value.type, narrow),), _rounding(ctx))


@builder("float-scaling")
def scaling(ctx: Context) -> None:
    if ctx.unit.release >= 21:
        narrow = ctx.choices.pick(("f4E2M1FN", "f8E4M3FN", "f8E5M2"))
        wide, widens = shaped(ctx, _wider(ctx, narrow)), ctx.choices.chance(0.5)
        source, target = (like(wide, narrow), wide)[:: 1 if widens else -1]
        scale = operand(ctx, like(wide, ctx.choices.pick(("f8E8M0FNU", "f8E8M0FNU", "f32"))), (1.0, 2.0, 0.5, 4.0))
        name = "arith.scaling_extf" if widens else "arith.scaling_truncf"
        ctx.emit(name, (operand(ctx, source), scale), (target,), {} if widens else _rounding(ctx))


@builder("float-conversion")
def conversion(ctx: Context) -> None:
    real = shaped(ctx, _float(ctx))
    whole, name = like(real, ctx.choices.pick(_WIDTHS[:-1])), ctx.choices.pick(("sitofp", "uitofp", "fptosi", "fptoui"))
    source, target = (whole, real) if name.endswith("fp") else (real, whole)
    ctx.emit(f"arith.{name}", (operand(ctx, source),), (target,))
