"""Linalg's named ops, and generic ones that are equal to a named op or miss it in one respect."""

import math
from collections.abc import Sequence

from ...oracle.dialects.linalg import body_for, projection
from ...oracle.dialects.linalg_bodies import BINARY_FUNCTIONS, UNARY_FUNCTIONS
from ...oracle.dialects.linalg_named import NAMED, Named, maps_of
from ...oracle.ir import Block, Op, Region, Value, attributes
from ...oracle.ir.affine import AffineMap, Binary, Expr, Input, parts, substitute
from ...oracle.ir.types import element_of, float_width, shape_of
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.tensor import any_shape, any_size, empty, of_sizes, shared_scalar, tensors_of
from .bodies import binary, combined, other_element
from .linalg_generics import generic_op, maps_text, shape_for, structured
from .tensor_chains import Source, listed, source, step

_MOST_POINTS = 96
_UNSIGNED = {"cast": "#linalg.type_fn<cast_unsigned>"}


def _own_body(name: str, values: Sequence[Value], props: dict[str, str]) -> Region | None:
    named = NAMED.get(name, NAMED["copy"])
    shared = body_for(f"linalg.{name}", named, [element_of(each.type) for each in values], props.get)
    return shared.parent.clone().regions[0] if shared and shared.parent else None


def _emit(
    ctx: Context, name: str, inputs: Sequence[Value], output: Value, maps: Sequence[AffineMap], props: dict[str, str]
) -> Value | None:
    """None if the op takes no such elements."""
    if not (body := _own_body(name, [*inputs, output], props)):
        return None
    if ctx.option("spelled-out", 0.75):
        kept = {part for result in maps[-1].results for part in parts(result)}
        parallel = [Input(loop) in kept for loop in range(maps[0].inputs)]
        if ctx.choices.chance(0.6):
            _vary_body(ctx, body.entry, reduces=not all(parallel))
        elif ctx.choices.chance(0.4):
            order = ctx.choices.shuffled(range(len(parallel)))
            places: dict[Expr, Expr] = {Input(old): Input(new) for new, old in enumerate(order)}
            maps = [each._replace(results=tuple(substitute(e, places) for e in each.results)) for each in maps]
            parallel = [parallel[loop] for loop in order]
        return generic_op(ctx, inputs, [output], maps, parallel, body).result
    segments = attributes.segment_sizes(inputs, [output]) if name in NAMED else {}
    return structured(ctx, name, inputs, [output], dict(sorted((props | segments).items())), body).result


def _vary_body(ctx: Context, block: Block, *, reduces: bool) -> None:
    """An extra op, another cast, other operands, or another value to yield. A reduction stays one."""
    choices, end = ctx.choices, block.ops[-1]
    inner = block.ops[: -1 - reduces]
    casts = [op for op in inner if op.name in _OTHER_SIGN]
    roll = choices.below(6)
    if casts and roll < 3:
        for op in casts[: choices.pick((1, 2))]:
            op.name = _OTHER_SIGN[op.name]
    elif roll == 3 and (binaries := [op for op in inner if len(op.operands) == 2]):
        op = choices.pick(binaries)
        op.set_operands(choices.pick((op.operands[::-1], op.operands[:1] * 2, op.operands[1:] * 2)))
    elif roll == 4 and not reduces:
        end.set_operand(0, ctx.value(end.operands[0].type))
    else:
        value = choices.pick([*block.args[:-1], *(op.result for op in inner)])
        uses = value.uses()
        extra = Op("arith.negf" if float_width(value.type) else "math.absi", (value,), (value.type,))
        block.insert(block.ops.index(value.op) + 1 if value.op else 0, extra)
        for user, position in uses:
            user.set_operand(position, extra.result)


_OTHER_SIGN = {
    f"arith.{a}": f"arith.{b}" for pair in (("extsi", "extui"), ("sitofp", "uitofp")) for a, b in (pair, pair[::-1])
}


def _identities(rank: int, values: Sequence[Value]) -> list[AffineMap]:
    return [projection(rank, range(rank) if each.type != element_of(each.type) else ()) for each in values]


def _has(ctx: Context, since: int, until: int = 1000) -> bool:
    return since <= ctx.unit.release and ctx.unit.newest <= until


def _destination(ctx: Context, shape: Sequence[int], element: str) -> Value:
    """For an op that overwrites all of it."""
    return of_sizes(ctx, shape, element, 0.8) if ctx.choices.chance(0.25) else empty(ctx, shape, element)


def filled(ctx: Context, output: Value) -> Value:
    """Up to 21, it converts its scalar."""
    element = element_of(output.type)
    converts = _has(ctx, 0, 21) and ctx.option("mixed-elements", 0.3) and not float_width(element)
    scalar = shared_scalar(ctx, ctx.choices.pick(("i8", "i16", "i64")) if converts else element)
    maps = _identities(len(shape_of(output.type)), [scalar, output])
    return _emit(ctx, "fill", [scalar], output, maps, {}) or output


@step("linalg-fill", needs="linalg")
def fill(ctx: Context, old: Source) -> None:
    filled(ctx, old.value)


@builder("linalg-fresh-fill", needs="linalg", kind="tensor")
def fresh_fill(ctx: Context) -> None:
    filled(ctx, empty(ctx, any_shape(ctx), tensors_of(ctx).elements[0]))


def _casts(ctx: Context, named: Named) -> dict[str, str]:
    return dict(_UNSIGNED) if _has(ctx, named.casts) and ctx.option("mixed-elements", 0.5) else {}


def _result_element(ctx: Context, element: str) -> str:
    return other_element(ctx, element) if ctx.option("mixed-elements", 0.7) else element


@step("linalg-copy", needs="linalg")
def copy(ctx: Context, old: Source) -> None:
    output = _destination(ctx, old.shape, _result_element(ctx, old.element))
    _emit(ctx, "copy", [old.value], output, _identities(len(old.shape), [output] * 2), _casts(ctx, NAMED["copy"]))


@step("linalg-transpose", 1, needs="linalg")
def transpose(ctx: Context, old: Source) -> None:
    rank = len(old.shape)
    order = ctx.choices.shuffled(range(rank))
    output = _destination(ctx, [old.shape[axis] for axis in order], old.element)
    maps = [projection(rank, map(order.index, range(rank))), projection(rank, range(rank))]
    _emit(ctx, "transpose", [old.value], output, maps, {"permutation": listed(order)})


@step("linalg-broadcast", 0, 2, needs="linalg")
def broadcast(ctx: Context, old: Source) -> None:
    rank = len(old.shape) + ctx.choices.pick((1, 1, 2, 1, 0))
    added = sorted(ctx.choices.shuffled(range(rank))[len(old.shape) :])
    sizes = iter(old.shape)
    output = _destination(ctx, [any_size(ctx) if axis in added else next(sizes) for axis in range(rank)], old.element)
    maps = [projection(rank, [axis for axis in range(rank) if axis not in added]), projection(rank, range(rank))]
    _emit(ctx, "broadcast", [old.value], output, maps, {"dimensions": listed(added)})


@step("linalg-map", needs="linalg")
def map_(ctx: Context, a: Source) -> None:
    """From 22, its body has an argument for the output."""
    if _has(ctx, 22) or _has(ctx, 0, 21):
        inputs = [a.value, *(of_sizes(ctx, a.shape, a.element) for _ in range(ctx.choices.below(2)))]
        output, block = _destination(ctx, a.shape, a.element), Block([a.element] * (len(inputs) + _has(ctx, 22)))
        with ctx.inside(block, ()):
            other = block.args[1] if inputs[1:] else ctx.constant(3, a.element)
            ctx.emit("linalg.yield", (binary(ctx, block.args[0], other),))
        structured(ctx, "map", inputs, [output], {}, Region(block))


@step("linalg-reduce", 1, needs="linalg")
def reduce(ctx: Context, a: Source) -> None:
    gone = sorted(ctx.choices.shuffled(range(len(a.shape)))[: ctx.choices.between(1, len(a.shape))])
    inputs = [a.value, *(of_sizes(ctx, a.shape, a.element) for _ in range(ctx.choices.chance(0.15)))]
    shape = [size for axis, size in enumerate(a.shape) if axis not in gone]
    outputs, block = [_initial(ctx, shape, a.element) for _ in inputs], Block([a.element] * 2 * len(inputs))
    with ctx.inside(block, ()):
        ctx.emit(
            "linalg.yield", [combined(ctx, block.args[len(inputs) + i], block.args[i]) for i in range(len(inputs))]
        )
    structured(ctx, "reduce", inputs, outputs, {"dimensions": listed(gone)}, Region(block))


def _initial(ctx: Context, shape: Sequence[int], element: str) -> Value:
    return filled(ctx, empty(ctx, shape, element)) if ctx.choices.chance(0.25) else of_sizes(ctx, shape, element, 0.2)


def _rows(ctx: Context, *, has_loops: bool) -> list[str]:
    """Those that all targets have, and write in one way."""
    return [
        name
        for name, row in NAMED.items()
        if row.formula and bool(row.indices) == has_loops and _has(ctx, row.since, row.until)
        if _has(ctx, row.maps) or _has(ctx, 0, row.maps - 1)
    ]


@step("linalg-elementwise", needs="linalg")
def elementwise(ctx: Context, a: Source) -> None:
    choices, rank = ctx.choices, len(a.shape)
    if not (rows := [name for name in _rows(ctx, has_loops=False) if NAMED[name].formula != "copy"]):
        return
    chosen = [name for name in rows if NAMED[name].function] if choices.chance(0.3) else []
    name = choices.pick(chosen or [name for name in rows if float_width(a.element) or NAMED[name].inputs > 1] or rows)
    named, props = NAMED[name], dict[str, str]()
    count = choices.pick((2, 2, 1)) if name == "elementwise" and float_width(a.element) else named.inputs
    if named.function:
        kind = "elementwise_kind" if name == "elementwise" else "binary_fn" if count == 2 else "unary_fn"
        props[named.function] = f"#linalg.{kind}<{choices.pick(BINARY_FUNCTIONS if count == 2 else UNARY_FUNCTIONS)}>"
    maps = [projection(rank, range(rank))] * (count + 1)
    if _has(ctx, named.maps):
        maps[1:count] = [_permuted(ctx, each) for each in maps[1:count]]
        props["indexing_maps"] = maps_text(maps)
    inputs = [a.value, *(of_sizes(ctx, shape_for(ctx, each.results, a.shape), a.element) for each in maps[1:count])]
    if count == 3:
        inputs = [of_sizes(ctx, a.shape, "i1"), *inputs[:2]]
    element = _result_element(ctx, a.element) if named.formula.startswith("convert") else a.element
    _emit(ctx, name, inputs, _destination(ctx, a.shape, element), maps, props | _casts(ctx, named))


def _permuted(ctx: Context, map_: AffineMap, fixed: int = 0) -> AffineMap:
    """But for its first results."""
    if not ctx.option("permuted-maps", 0.6):
        return map_
    return map_._replace(results=(*map_.results[:fixed], *ctx.choices.shuffled(map_.results[fixed:])))


def _with_loops(ctx: Context, names: Sequence[str]) -> None:
    """It takes the tensor before it where that has the rank of its first input, and no window slides over it."""
    choices, name = ctx.choices, ctx.choices.pick(names)
    named, props = NAMED[name], dict[str, str]()
    factors = [
        tuple(choices.pick((1, 2, 1, 3)) if ctx.option("strides", 0.8) else 1 for _ in named.windows) for _ in range(2)
    ]
    has_factors = name.count("_") > 1
    maps = list(maps_of(named, *factors) if has_factors or "spelled-out" in ctx.unit.enabled else maps_of(named))
    for key, numbers in zip(("strides", "dilations"), factors if has_factors and named.windows else (), strict=False):
        props[key] = f"dense<{list(numbers) if len(set(numbers)) > 1 else numbers[0]}> : tensor<{len(numbers)}xi64>"
    if _has(ctx, named.maps):
        maps[:2] = [_permuted(ctx, each, len(each.results) - 2) for each in maps[:2]]
        props["indexing_maps"] = maps_text(maps)
    extents = [any_size(ctx) for _ in named.loops]
    first = (
        source(ctx, len(maps[0].results), len(maps[0].results))
        if not named.windows and len(maps[0].results) < 4
        else None
    )
    for result, size in zip(maps[0].results, first.shape if first else (), strict=False):
        if isinstance(result, Input):
            extents[result.position] = size
    free = choices.shuffled([loop for loop in range(len(extents)) if not first or Input(loop) not in maps[0].results])
    while free and (
        math.prod(extents) > _MOST_POINTS or math.prod(shape_for(ctx, maps[0].results, extents)) > _MOST_POINTS
    ):
        extents[free.pop()] = 1
    element = first.element if first else tensors_of(ctx).elements[0]
    inputs = [
        of_sizes(ctx, shape_for(ctx, each.results, extents), element) if each.results else ctx.value("i32")
        for each in maps[bool(first) : -1]
    ]
    output = _initial(ctx, shape_for(ctx, maps[-1].results, extents), _result_element(ctx, element))
    if has_factors or not any(
        isinstance(part, Binary) and part.operator == "*" for each in maps[0].results for part in parts(each)
    ):
        _emit(ctx, name, [first.value, *inputs] if first else inputs, output, maps, props | _casts(ctx, named))
    elif body := _own_body(name, [*inputs, output], props):  # the op has no strides, so this only resembles it
        kept = maps[-1].results
        generic_op(ctx, inputs, [output], maps, [Input(loop) in kept for loop in range(len(extents))], body)


@builder("linalg-contraction", needs="linalg", kind="tensor")
def contraction(ctx: Context) -> None:
    names = [name for name in _rows(ctx, has_loops=True) if not NAMED[name].windows]
    _with_loops(ctx, names + [name for name in names if name == "matmul"] * (len(names) // 2))


@builder("linalg-convolution", needs="linalg", kind="tensor")
def convolution(ctx: Context) -> None:
    names = [name for name in _rows(ctx, has_loops=True) if NAMED[name].windows]
    _with_loops(ctx, names + [name for name in names if len(NAMED[name].windows) == 1] + ["conv_1d", "conv_2d"] * 4)
