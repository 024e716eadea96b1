"""Arithmetic, aggregates and vectors of the llvm dialect, in the chains that its folds look for."""

import math

from ...oracle.execution.floats import round_float
from ...oracle.execution.literals import literal_text
from ...oracle.execution.values import Shaped, wrap
from ...oracle.ir import Attributes, Value, attributes
from ...oracle.ir.llvm_types import is_aggregate, nested_arrays
from ...oracle.ir.types import ShapedType, float_width, int_width, is_scalar, vector_type
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.llvm import aggregate_type, any_constant, constant, operand, parts_of, position_of, vector_of

_BINARY = ("shl", "or", "add", "sub", "mul", "and", "xor", "lshr", "ashr", "intr.smax", "intr.umin")
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
_ON_FLOATS = ("fadd", "fsub", "fmul", "fdiv", "intr.maximum", "intr.minnum", "intr.copysign")
_ALIKE = {
    16: ("i16", "f16", "bf16", "vector<2xi8>", "vector<1xi16>"),
    32: ("i32", "f32", "vector<2xi16>", "vector<4xi8>", "vector<2xf16>"),
    64: ("i64", "f64", "vector<2xi32>", "vector<2xf32>", "vector<1xi64>"),
}
"""By their bits."""


def _flags(ctx: Context, name: str) -> Attributes:
    release, newest = ctx.unit.release, ctx.unit.newest
    if not ctx.option("flags", 0.4):
        return {}
    if name in ("add", "sub", "mul", "shl") and release and (release >= 21 or newest < 21):
        bits = ctx.choices.between(1, 3)
        named = f"#llvm.overflow<{('nsw', 'nuw', 'nsw, nuw')[bits - 1]}>"
        return {"overflowFlags": f"{bits} : i32" if release >= 21 else named}
    flag = {"or": "isDisjoint", "zext": "nonNeg"} | dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), "isExact")
    return {flag[name]: ""} if name in flag and release >= 20 else {}


def _integer(ctx: Context, type: str) -> Value:
    """Lowerings write constants whose attribute is an `index`, whatever their own type."""
    value = operand(ctx, type, 0.5)
    if value.op and value.op.name == "llvm.mlir.constant" and not value.users and ctx.option("index-attributes", 0.6):
        value.op.props = {"value": f"{attributes.integer(value.op['value'])} : index"}
    return value


@builder("llvm-arith", needs="llvm", kind="llvm")
def arithmetic(ctx: Context) -> None:
    choices, type = ctx.choices, ctx.int_type()
    a, roll = _integer(ctx, type), choices.below(12)
    if roll < 6:
        name = choices.pick(_BINARY)
        is_shift = name in ("shl", "lshr", "ashr")
        b = constant(ctx, choices.below(int_width(type)), type) if is_shift else _integer(ctx, type)
        ctx.emit(f"llvm.{name}", (a, b), (type,), _flags(ctx, name))
    elif roll < 7:
        name = choices.pick(_DIVISIONS)
        ctx.emit(f"llvm.{name}", (a, constant(ctx, choices.pick((3, 1, -2)), type)), (type,), _flags(ctx, name))
    elif roll < 9:
        b = a if choices.chance(0.4) else _integer(ctx, type)
        holds = ctx.emit("llvm.icmp", (a, b), ("i1",), {"predicate": f"{choices.below(10)} : i64"}).result
        if choices.chance(0.4):
            ctx.emit("llvm.select", (holds, a, _integer(ctx, type)), (type,))
    elif roll < 11:
        other = choices.pick([each for each in ("i64", "i32", "i8", "i128", "i1") if each != type])
        name = choices.pick(("zext", "zext", "sext")) if int_width(other) > int_width(type) else "trunc"
        ctx.emit(f"llvm.{name}", (a,), (other,), _flags(ctx, name))
    else:
        ctx.emit("llvm.freeze", (a,), (type,))


@builder("llvm-float", needs="llvm", kind="llvm")
def floating(ctx: Context) -> None:
    type = ctx.choices.pick(("f32", "f64", "f16"))
    ctx.emit(f"llvm.{ctx.choices.pick(_ON_FLOATS)}", [operand(ctx, type, 0.3) for _ in range(2)], (type,))


@builder("llvm-bitcasts", needs="llvm", kind="llvm")
def bitcasts(ctx: Context) -> None:
    types = _ALIKE[ctx.choices.pick(list(_ALIKE))]
    value = start = operand(ctx, ctx.choices.pick(types))
    for _ in range(ctx.choices.between(1, 3)):
        value = ctx.emit(
            "llvm.bitcast", (value,), (start.type if ctx.choices.chance(0.4) else ctx.choices.pick(types),)
        ).result


def _dense(ctx: Context, type: str) -> Value | None:
    """A constant, for arrays of scalars or of vectors."""
    lengths, element = nested_arrays(type)
    lanes = vector_type(element)
    sizes, element = ((*lengths, *lanes.sizes()), lanes.element) if lanes else (lengths, element)
    if not is_scalar(element):
        return None
    numbers = [1 + i * (ctx.choices.position % 3 > 0) for i in range(math.prod(sizes))]
    held = [round_float(each, element) if float_width(element) else wrap(each, int_width(element)) for each in numbers]
    written = str(ShapedType("vector" if lanes else "tensor", sizes, element))
    return ctx.emit(
        "llvm.mlir.constant", (), (type,), {"value": literal_text(Shaped(sizes, tuple(held)), written)}
    ).result


@builder("llvm-aggregate", needs="llvm", kind="llvm")
def aggregate(ctx: Context) -> None:
    """Insertions at places that are equal, nested or apart, and then extractions, in one step or in two."""
    choices, type = ctx.choices, aggregate_type(ctx)
    value = (choices.chance(0.3) and _dense(ctx, type)) or ctx.value(type)
    for _ in range(choices.below(4)):
        path, part = choices.pick(list(parts_of(type))[1:])
        alike = [other for other, each in parts_of(type) if each == part]
        if choices.chance(0.3):
            new = ctx.emit("llvm.extractvalue", (value,), (part,), position_of(choices.pick(alike))).result
        else:
            new = operand(ctx, part)
        value = ctx.emit("llvm.insertvalue", (value, new), (type,), position_of(path)).result
    for _ in range(choices.between(1, 2)):
        part = value
        while is_aggregate(part.type) and (part is value or choices.chance(0.8)):
            path, each = choices.pick(list(parts_of(part.type))[1:])
            part = ctx.emit("llvm.extractvalue", (part,), (each,), position_of(path)).result


@builder("llvm-vector", needs="llvm", kind="llvm")
def vector(ctx: Context) -> None:
    choices, type = ctx.choices, vector_of(ctx)
    lanes = vector_type(type)
    assert lanes
    a, count, roll = (choices.chance(0.2) and _dense(ctx, type)) or ctx.value(type), lanes.sizes()[0], choices.below(4)
    if roll < 2:
        mask = [choices.between(-choices.chance(0.1), 2 * count - 1) for _ in range(choices.pick((count, count, 1, 3)))]
        shuffled = str(lanes._replace(shape=(len(mask),)))
        ctx.emit("llvm.shufflevector", (a, ctx.value(type)), (shuffled,), {"mask": attributes.array_text(mask)})
    elif roll < 3 and int_width(lanes.element):
        b, result = a if choices.chance(0.6) else ctx.value(type), str(lanes._replace(element="i1"))
        ctx.emit("llvm.icmp", (a, b), (result,), {"predicate": f"{choices.below(10)} : i64"})
    else:
        position = constant(ctx, choices.below(count), "i64")
        ctx.emit("llvm.insertelement", (a, any_constant(ctx, lanes.element), position), (type,))
