"""Arithmetic on vectors: lane by lane, reductions and contractions."""

import math
from collections.abc import Sequence

from ...oracle.dialects.integers import PREDICATES
from ...oracle.dialects.vector_reductions import FLOAT_KINDS, INTEGER_KINDS
from ...oracle.ir import Block, Op, Region, Value
from ...oracle.ir.affine import AffineMap, Input
from ...oracle.ir.types import element_of, float_width, int_width
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.vector import MOST_LANES, dense, has_one_form, is_fixed, lanes_of, like, vector
from .chains import any_size, emit_maskable, made_by, other, shaped_or_scalar, source, step, versioned
from .floats import fast_math
from .integers import overflow_flags

_INTEGER = ("addi", "subi", "muli", "andi", "ori", "xori", "addi", "minsi", "maxsi", "minui", "maxui")
_FLOAT = ("addf", "subf", "mulf", "addf", "minimumf", "maximumf", "minnumf", "maxnumf", "divf")
_DIVISIONS = ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")


def _partner(ctx: Context, value: Value) -> Value:
    return value if ctx.choices.chance(0.1) else ctx.value(value.type)


@step("vector-arith")
def arith(ctx: Context, value: Value) -> None:
    choices, width = ctx.choices, int_width(element_of(value.type))
    roll = choices.below(8)
    if width > 2 and roll == 7:
        ctx.arith(choices.pick(_DIVISIONS), value, dense(ctx, value.type, choices.shuffled((3, 2, -2, 1))))
    elif width > 2 and roll == 6:
        amounts = dense(ctx, value.type, choices.shuffled((0, 1, width // 2, width - 1))[: choices.pick((1, 4))])
        ctx.arith(choices.pick(("shli", "shrsi", "shrui")), value, amounts)
    else:
        name = choices.pick(_INTEGER if width else _FLOAT)
        operands = [value, _partner(ctx, value)][:: choices.pick((1, 1, -1))]
        ctx.emit(f"arith.{name}", operands, (value.type,), overflow_flags(ctx) if name in _INTEGER[:3] else {})


@step("vector-compare")
def compare(ctx: Context, value: Value) -> None:
    name, count = ("cmpf", 16) if float_width(element_of(value.type)) else ("cmpi", len(PREDICATES))
    small = dense(ctx, value.type, [ctx.choices.between(-1, 4)]) if ctx.choices.chance(0.5) else None
    operands = [value, small or _partner(ctx, value)][:: ctx.choices.pick((1, 1, -1))]
    ctx.emit(f"arith.{name}", operands, (like(value.type, "i1"),), {"predicate": f"{ctx.choices.below(count)} : i64"})


@step("vector-select")
def select(ctx: Context, value: Value) -> None:
    condition = ctx.unknown("i1") if ctx.choices.chance(0.4) else ctx.value(like(value.type, "i1"))
    ctx.emit("arith.select", (condition, *[value, ctx.value(value.type)][:: ctx.choices.pick((1, -1))]), (value.type,))


@step("vector-cast")
def cast(ctx: Context, value: Value) -> None:
    old, signed = element_of(value.type), ctx.choices.chance(0.5)
    if float_width(old):
        new = ctx.choices.pick([each for each in ("f16", "f32", "f64") if float_width(each) != float_width(old)])
        name = "extf" if float_width(new) > float_width(old) else "truncf"
    else:
        new = ctx.choices.pick([each for each in ("i8", "i32", "i64", "index", "i1", "f32") if each != old])
        if "index" in (old, new):
            name, new = "index_cast" if signed else "index_castui", "i32" if new == "f32" else new
        elif new == "f32":
            name = "sitofp" if signed else "uitofp"
        else:
            name = "trunci" if int_width(new) < int_width(old) else "extsi" if signed else "extui"
    ctx.emit(f"arith.{name}", (value,), (like(value.type, new),))


@step("vector-fma")
def fma(ctx: Context, value: Value) -> None:
    if float_width(element_of(value.type)):
        ctx.emit(
            "vector.fma", ctx.choices.shuffled([value, _partner(ctx, value), ctx.value(value.type)]), (value.type,)
        )


def _kind(ctx: Context, element: str, add: float = 0.2) -> dict[str, str]:
    kinds = list(FLOAT_KINDS if float_width(element) else INTEGER_KINDS)
    return {"kind": f"#vector.kind<{'add' if ctx.choices.chance(add) else ctx.choices.pick(kinds)}>"}


@step("vector-reduction", 0, 1)
def reduction(ctx: Context, value: Value) -> None:
    element = element_of(value.type)
    operands = [value, ctx.value(element)] if ctx.choices.chance(0.5) else [value]
    props = {**(fast_math(ctx) if float_width(element) else {}), **_kind(ctx, element)}
    emit_maskable(ctx, "vector.reduction", operands, [element], props, lanes_of(value.type))


@step("vector-multi-reduction", 1)
def multi_reduction(ctx: Context, value: Value) -> None:
    """Over its unit dimensions, or over any but none."""
    if not has_one_form(ctx):
        return
    choices, shape, element = ctx.choices, lanes_of(value.type), element_of(value.type)
    units = [axis for axis, size in enumerate(shape) if size == 1] if choices.chance(0.3) else []
    gone = units or choices.shuffled(range(len(shape)))[: choices.between(1, len(shape))]
    gone = gone if choices.chance(0.2) else sorted(gone)
    type = shaped_or_scalar(tuple(size for axis, size in enumerate(shape) if axis not in gone), element)
    props = {**_kind(ctx, element), "reduction_dims": versioned(ctx, gone)}
    emit_maskable(ctx, "vector.multi_reduction", (value, ctx.value(type)), [type], props, shape)


@step("vector-scan", 1, 3, fixed=True)
def scan(ctx: Context, value: Value) -> None:
    shape = lanes_of(value.type)
    axis, inclusive = ctx.choices.below(len(shape)), ctx.choices.pick(("true", "false"))
    initial = other(ctx, (*shape[:axis], *shape[axis + 1 :]), value)
    props = {"inclusive": inclusive, **_kind(ctx, element_of(value.type)), "reduction_dim": f"{axis} : i64"}
    ctx.emit("vector.scan", (value, initial), (value.type, initial.type), props)


@step("vector-outerproduct", 1, 1)
def outerproduct(ctx: Context, value: Value) -> None:
    shape, element = lanes_of(value.type), element_of(value.type)
    columns = (any_size(ctx),) if is_fixed(shape) and shape[0] <= 8 and ctx.choices.chance(0.7) else ()
    type = vector((*shape, *columns), element)
    operands = [value, ctx.value(shaped_or_scalar(columns, element)), *[ctx.value(type)] * ctx.choices.pick((1, 1, 0))]
    emit_maskable(ctx, "vector.outerproduct", operands, [type], _kind(ctx, element), (*shape, *columns))


def _projection(rank: int, axes: Sequence[int]) -> str:
    return str(AffineMap(rank, rank, tuple(map(Input, axes))))


@step("vector-contract", 1, 3, fixed=True)
def contract(ctx: Context, value: Value) -> None:
    """Each of its dimensions is reduced, a batch or free. A sum that starts from zero is often added to."""
    choices, sizes, narrow = ctx.choices, list(lanes_of(value.type)), element_of(value.type)
    left = list(range(len(sizes)))
    roles = choices.shuffled(["reduced", *(choices.pick(("free", "free", "batch", "reduced")) for _ in left[1:])])
    if math.prod(sizes) <= MOST_LANES // 4 and choices.chance(0.5):
        sizes.append(any_size(ctx))
        roles.append("right")
    right = choices.shuffled([axis for axis, role in enumerate(roles) if role != "free"])
    kept = choices.shuffled([axis for axis, role in enumerate(roles) if role != "reduced"])
    element = {"i8": "i32", "i16": "i32", "f16": "f32"}.get(narrow, narrow) if choices.chance(0.3) else narrow
    type = shaped_or_scalar(tuple(sizes[axis] for axis in kept), element)
    is_added_to = choices.chance(0.4)
    start = dense(ctx, type, [0]) if is_added_to else ctx.value(type)
    factor = vector([sizes[axis] for axis in right], narrow)
    operands = [value, start if start.type == factor and choices.chance(0.5) else ctx.value(factor)]
    order, sides = choices.shuffled(range(len(sizes))), choices.pick((1, -1))
    maps = [_projection(len(sizes), [order.index(axis) for axis in axes]) for axes in (*[left, right][::sides], kept)]
    loops = [f"#vector.iterator_type<{'reduction' if roles[axis] == 'reduced' else 'parallel'}>" for axis in order]
    props = {"indexing_maps": f"[{', '.join(maps)}]", "iterator_types": f"[{', '.join(loops)}]"}
    props |= _kind(ctx, element, 0.5)
    space = tuple(sizes[axis] for axis in order)
    total = emit_maskable(ctx, "vector.contract", (*operands[::sides], start), [type], props, space).result
    if is_added_to:
        ctx.arith("addf" if float_width(element) else "addi", *[total, ctx.value(type)][:: choices.pick((1, -1))])


@step("vector-empty-mask", 1)
def empty_mask(ctx: Context, value: Value) -> None:
    """What is left of a mask whose op has been folded away."""
    if not made_by(value, "mask"):
        operands = [
            ctx.value(like(value.type, "i1")),
            *[ctx.value(value.type)] * (ctx.unit.release >= 21 and ctx.choices.chance(0.5)),
        ]
        body = Block()
        body.append(Op("vector.yield", (value,)))
        ctx.emit("vector.mask", operands, (value.type,), regions=[Region(body)])


@builder("vector-print", writes=True, needs="vector", kind="vector")
def print_(ctx: Context) -> None:
    roll = ctx.choices.below(8)
    mark = ctx.choices.pick(("comma", "open", "close", "no_punctuation")) if roll in (4, 6) else "newline"
    props = {"punctuation": f"#vector.punctuation<{mark}>"}
    if roll == 7:
        ctx.emit("vector.print", (), (), {**props, "stringLiteral": '"mark"'})
    elif roll == 6 and ctx.choices.chance(0.5):
        ctx.emit("vector.print", (), (), props)
    else:
        ctx.emit("vector.print", (ctx.value(ctx.int_type()) if roll >= 5 else source(ctx),), (), props)
