"""Affine ops. Their operands must be symbols (defined at the function's top level) or loop indices."""

from collections.abc import Sequence

from ...oracle.execution.registry import is_constant
from ...oracle.ir import Block, Region, Value, attributes
from ..core.registry import builder
from ..kinds.context import Context
from . import memory
from .loops import carried_values, end_iteration
from .regions import two_arms


def _symbol(ctx: Context) -> Value:
    if ctx.block in ctx.top_level:
        return ctx.small("index", 6) if ctx.choices.chance(0.5) else ctx.value("index")
    valid = [v for v in ctx.by_type.get("index", ()) if v.block in ctx.top_level or is_constant(v)]
    return ctx.choices.pick(valid) if valid else ctx.constant(ctx.choices.between(-3, 6), "index")


def _dimension(ctx: Context) -> Value:
    loops = [v for v in ctx.by_type.get("index", ()) if v in ctx.affine_indices]
    return ctx.choices.pick(loops) if loops and ctx.choices.chance(0.8) else _symbol(ctx)


def _expression(ctx: Context, names: Sequence[str], depth: int) -> str:
    choices = ctx.choices
    if not depth:
        return choices.pick(names)
    left, kind = _expression(ctx, names, choices.below(depth)), choices.below(8)
    if kind < 2:
        return f"({left} + {choices.between(-4, 7)})"
    if kind < 3:
        return f"({left} * {choices.between(-3, 4)})"
    if kind < 5:
        return f"({left} {choices.pick('+-')} {_expression(ctx, names, depth - 1)})"
    return f"({left} {choices.pick(('mod', 'floordiv', 'ceildiv'))} {choices.between(2, 6)})"


def _inputs(ctx: Context) -> tuple[list[Value], list[str], str]:
    """Operands, their names, and the head of a map that takes them."""
    dimensions = [_dimension(ctx) for _ in range(ctx.choices.between(1, 2))]
    symbols = [_symbol(ctx) for _ in range(ctx.choices.below(2))]
    names = [f"d{i}" for i in range(len(dimensions))]
    head = f"({', '.join(names)})" + "[s0]" * len(symbols)
    return dimensions + symbols, names + ["s0"] * len(symbols), head


@builder("affine-apply", needs="affine")
def apply(ctx: Context) -> None:
    operands, names, head = _inputs(ctx)
    name = ctx.choices.pick(("apply", "apply", "min", "max"))
    results = [_expression(ctx, names, ctx.choices.between(1, 3)) for _ in range(1 if name == "apply" else 2)]
    ctx.emit(f"affine.{name}", operands, ("index",), {"map": f"affine_map<{head} -> ({', '.join(results)})>"})


@builder("affine-index", needs="affine")
def index(ctx: Context) -> None:
    """Splits an index into digits, and perhaps joins some digits again."""
    choices, release = ctx.choices, ctx.unit.release
    if not release:
        return
    if release >= 20 and ctx.option("dynamic-bases", 0.5):
        # The basis is zero, and the op undefined, for few inputs.
        size = ctx.arith("addi", ctx.variable("index"), ctx.constant(choices.between(1, 5), "index"))
        operands = [ctx.arith("remui", each, ctx.constant(16, "index")) for each in (ctx.variable("index"), size)]
        props = {"static_basis": attributes.array_text([attributes.DYNAMIC], "i64")}
        ctx.emit("affine.delinearize_index", operands, ["index"] * 2, props)
        return
    basis = [choices.between(1, 4) for _ in range(choices.between(2, 3))]
    total = ctx.constant(basis[0] * basis[1] * (basis[2:] or [1])[0], "index")
    linear, types = ctx.arith("remui", ctx.variable("index"), total), ["index"] * len(basis)
    if release < 20:
        ctx.emit("affine.delinearize_index", (linear, *(ctx.constant(n, "index") for n in basis)), types)
        return
    props = {"static_basis": attributes.array_text(basis[choices.below(2) :], "i64")}
    digits = ctx.emit("affine.delinearize_index", (linear,), types, props).results
    if choices.chance(0.6):
        start, order = choices.below(len(basis) - 1), choices.pick((1, 1, -1))
        digits, basis = digits[start:][::order], basis[start:][::order]
        props = {"disjoint": ""} if choices.chance(0.5) else {}
        props |= attributes.segment_sizes(digits, ())
        props["static_basis"] = attributes.array_text(basis[choices.below(2) :], "i64")
        ctx.emit("affine.linearize_index", digits, ("index",), props)


def _for(ctx: Context, initial: Sequence[Value], inner_loops: int) -> list[Value]:
    choices = ctx.choices
    lower = choices.between(-2, 2) if ctx.option("lower-bounds", 0.5) else 0
    operands, upper = list[Value](), f"affine_map<() -> ({choices.between(0, 5)})>"
    if choices.chance(0.4):
        operands = [_symbol(ctx)]
        upper = f"affine_map<()[s0] -> ({choices.pick(('s0 mod 5', 's0, 4', 's0 mod 3 - 1'))})>"
    types = [value.type for value in initial]
    body = Block(["index", *types])
    ctx.affine_indices.add(body.args[0])
    with ctx.inside(body) as mark:
        if inner_loops:
            values = _for(ctx, body.args[1:], inner_loops - 1)
        else:
            if ctx.may_write and not initial:
                access(ctx)
            ctx.statements(choices.between(1, 3))
            values = end_iteration(ctx, body.args[1:], mark)
        ctx.emit("affine.yield", values)
    props = {
        "lowerBoundMap": f"affine_map<() -> ({lower})>",
        **attributes.segment_sizes((), operands, initial),
        "step": f"{choices.pick((1, 1, 1, 2, 3))} : index",
        "upperBoundMap": upper,
    }
    return ctx.emit("affine.for", (*operands, *initial), types, props, [Region(body)]).results


@builder("affine-for", nests=True, needs="affine")
def for_(ctx: Context) -> None:
    _for(ctx, carried_values(ctx), ctx.choices.pick((0, 0, 1)))


@builder("affine-if", nests=True, needs="affine")
def if_(ctx: Context) -> None:
    operands, names, head = _inputs(ctx)
    constraints = [
        f"{_expression(ctx, names, ctx.choices.between(1, 2))} {ctx.choices.pick(('>=', '>=', '=='))} 0"
        for _ in range(ctx.choices.between(1, 2))
    ]
    regions, types = two_arms(ctx, "affine.yield")
    affine_if(ctx, f"affine_set<{head} : ({', '.join(constraints)})>", operands, regions, types)


def affine_if(
    ctx: Context, condition: str, operands: Sequence[Value], regions: Sequence[Region], types: Sequence[str]
) -> None:
    op = ctx.emit("affine.if", operands, types, {"condition": condition}, regions)
    if ctx.unit.release < 20:
        op.props, op.attrs = {}, op.props


@builder("affine-access", writes=True, needs="affine")
def access(ctx: Context) -> None:
    memref = memory.some_memref(ctx)
    assert memref
    operands, names, head = _inputs(ctx)
    subscripts = [f"{_expression(ctx, names, ctx.choices.below(2))} mod {extent}" for extent in memory.extents(memref)]
    props = {"map": f"affine_map<{head} -> ({', '.join(subscripts)})>"}
    element = memory.type_of(memref).element
    if ctx.choices.chance(0.5):
        ctx.emit("affine.load", (memref, *operands), (element,), props)
    else:
        ctx.emit("affine.store", (ctx.value(element), memref, *operands), (), props)
