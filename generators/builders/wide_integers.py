"""Ops on integers that are twice as wide as any in the signature, which is what their emulation can keep."""

from functools import partial

from ...oracle.dialects.integers import PREDICATES
from ...oracle.ir import Value
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.vector import dense, like
from .math import operand, shaped

_BINARY = ("addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui")


def _wide(ctx: Context, type: str, half: int) -> Value:
    """A constant, one half extended, or two halves."""
    roll = ctx.choices.below(8)
    if roll == 7:
        return dense(
            ctx, type, [ctx.choices.pick((1, -1, 1 << half, (1 << half) - 1, 1 << (2 * half - 1), 1 << (half - 1)))]
        )
    name = "arith.extsi" if roll < 3 else "arith.extui"
    low = ctx.emit(name, (operand(ctx, like(type, f"i{half}")),), (type,)).result
    if roll < 5:
        return low
    high = ctx.emit("arith.extui", (ctx.argument(like(type, f"i{half}")),), (type,)).result
    return ctx.arith("ori", ctx.arith("shli", high, dense(ctx, type, [half])), low)


def _amount(ctx: Context, type: str, half: int) -> Value:
    if ctx.choices.chance(0.5):
        return dense(ctx, type, [ctx.choices.pick((0, 1, half - 1, half, half + 1, 2 * half - 1))])
    narrow = like(type, f"i{half}")
    return ctx.emit(
        "arith.extui", (ctx.arith("andi", ctx.argument(narrow), dense(ctx, narrow, [2 * half - 1])),), (type,)
    ).result


def _emulated(half: int, ctx: Context) -> None:
    choices, type, mark = ctx.choices, shaped(ctx, f"i{2 * half}"), len(ctx.scope)
    roll, real = choices.below(16), like(type, choices.pick(("f32", "f64", "f32", "f16")))
    value = _wide(ctx, type, half) if roll < 14 else ctx.argument(real)
    if roll < 5:
        value = ctx.arith(choices.pick(("shli", "shrsi", "shrui")), value, _amount(ctx, type, half))
    elif roll < 9:
        value = ctx.arith(choices.pick(_BINARY), value, _wide(ctx, type, half))
    elif roll < 11:
        props = {"predicate": f"{choices.below(len(PREDICATES))} : i64"}
        value = ctx.emit("arith.cmpi", (value, _wide(ctx, type, half)), (like(type, "i1"),), props).result
    elif roll < 12:
        value = ctx.emit("arith.select", (ctx.argument("i1"), value, _wide(ctx, type, half)), (type,)).result
    elif roll < 14:
        value = ctx.emit(choices.pick(("arith.sitofp", "arith.uitofp")), (value,), (real,)).result
    else:
        value = ctx.emit(choices.pick(("arith.fptosi", "arith.fptoui")), (value,), (type,)).result
    if value.type == type:
        value = ctx.arith("shrui", value, dense(ctx, type, [half])) if choices.chance(0.4) else value
        value = ctx.emit("arith.trunci", (value,), (like(type, f"i{half}"),)).result
    ctx.withdraw(mark)
    ctx.offer([value])


for _half in (8, 32, 64):
    builder(f"emulated-i{2 * _half}")(partial(_emulated, _half))
