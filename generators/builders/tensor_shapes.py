"""Ops that give a tensor another shape. Each tends to undo the one before it, or nearly so."""

import math
from collections.abc import Sequence

from ...oracle.dialects.linalg_packing import packed_sizes
from ...oracle.execution.registry import is_constant
from ...oracle.ir import Block, Region, Value, attributes
from ..kinds.context import Context
from ..kinds.tensor import (
    Dynamic,
    any_size,
    derived,
    dynamic_operands,
    empty,
    index_of,
    is_static,
    loosened,
    made,
    of_sizes,
    shared_scalar,
    sizes_in,
    static_list,
    tensor,
)
from ..kinds.vector import Shape, dense
from .tensor_chains import Source, known, listed, step


@step("tensor-cast", 1)
def cast(ctx: Context, old: Source) -> None:
    shape = [int(size) if ctx.choices.chance(0.4) else Dynamic(size) for size in old.shape]
    made(ctx, "tensor.cast", (old.value,), shape, old.element)


@step("tensor-pad", 1, 3)
def pad(ctx: Context, inner: Source) -> None:
    choices, rank = ctx.choices, len(inner.shape)
    sides = [choices.pick(((0, 1, 0, 2, 1), (0,), (0, 1))), (0, 1, 1, 2)]
    low, high = ([loosened(ctx, choices.pick(side), 0.25) for _ in range(rank)] for side in sides)
    shape = [derived(sum(parts), *parts) for parts in zip(low, inner.shape, high, strict=True)]
    shape = [int(size) if choices.chance(0.3) else size for size in shape]
    groups = [inner.value], dynamic_operands(ctx, low), dynamic_operands(ctx, high)
    padding, body = shared_scalar(ctx, inner.element), Block(["index"] * rank)
    with ctx.inside(body):
        if ctx.option("varying-padding", 0.7):
            padding = from_index(ctx, choices.pick(body.args), inner.element)
        elif padding.op and is_constant(padding) and choices.chance(0.3):
            padding = body.append(padding.op.clone()).result
        ctx.emit("tensor.yield", (padding,))
    props = ({"nofold": ""} if choices.chance(0.12) else {}) | attributes.segment_sizes(*groups)
    props |= {"static_high": static_list(high), "static_low": static_list(low)}
    made(ctx, "tensor.pad", [value for group in groups for value in group], shape, inner.element, props, [Region(body)])


def from_index(ctx: Context, index: Value, element: str) -> Value:
    if element.startswith("i"):
        return ctx.cast(index, element)
    return ctx.emit("arith.sitofp", (ctx.cast(index, "i32"),), (element,)).result


@step("tensor-concat", 1, 3)
def concat(ctx: Context, first: Source) -> None:
    choices, axis = ctx.choices, ctx.choices.below(len(first.shape))
    parts = [first]
    for _ in range(choices.pick((1, 1, 2, 1, 0))):
        size = first.shape[axis] if choices.chance(0.5) else any_size(ctx)
        shape = [size if i == axis else loosened(ctx, n, 0.1) for i, n in enumerate(first.shape)]
        parts.insert(choices.below(len(parts) + 1), known(ctx, of_sizes(ctx, shape, first.element, 0.6)))
    lengths = [part.shape[axis] for part in parts]
    total = sum(lengths) if choices.chance(0.3) else derived(sum(lengths), *lengths)
    shape = [total if i == axis else size for i, size in enumerate(first.shape)]
    made(ctx, "tensor.concat", [part.value for part in parts], shape, first.element, {"dim": f"{axis} : i64"})


def _grouped(lengths: Sequence[int]) -> str:
    return str([list(range(sum(lengths[:i]), sum(lengths[: i + 1]))) for i in range(len(lengths))])


def _factors(ctx: Context, size: int, count: int) -> list[int]:
    factors, left = list[int](), int(size)
    for _ in range(count - 1):
        factors.append(ctx.choices.pick([n for n in range(1, left + 1) if left % n == 0]))
        left //= factors[-1]
    return ctx.choices.shuffled([*factors, left])


@step("tensor-collapse", 1)
def collapse(ctx: Context, wide: Source) -> None:
    lengths: list[int] = []
    if (expansion := wide.maker("expand_shape")) and ctx.choices.chance(0.5):
        lengths = [len(group) for group in attributes.groups(expansion["reassociation"])]
    while sum(lengths) < len(wide.shape):
        lengths.append(min(ctx.choices.pick((2, 1, 2, 3)), len(wide.shape) - sum(lengths)))
    if math.prod(wide.shape) == 1 and is_static(wide.shape) and ctx.choices.chance(0.3):
        lengths = []
    groups = [wide.shape[sum(lengths[:i]) :][:length] for i, length in enumerate(lengths)]
    shape = [derived(math.prod(group), *group) for group in groups]
    made(ctx, "tensor.collapse_shape", (wide.value,), shape, wide.element, {"reassociation": _grouped(lengths)})


@step("tensor-expand", 0, 3)
def expand(ctx: Context, narrow: Source) -> None:
    choices, shape, lengths = ctx.choices, list[int](), list[int]()
    merged = narrow.maker("collapse_shape")
    if merged and narrow.shape and (former := sizes_in(ctx, merged.operands[0])) and choices.chance(0.6):
        for group in attributes.groups(merged["reassociation"]):
            sizes = [former[axis] for axis in group]
            shape += choices.shuffled(sizes) if choices.chance(0.3) else sizes
            lengths.append(len(group))
    for size in () if lengths else narrow.shape:
        factors = _factors(ctx, size, choices.pick((2, 1, 2, 3)) if len(shape) + len(narrow.shape) < 4 else 1)
        if isinstance(size, Dynamic):
            one = choices.below(len(factors))
            factors = [Dynamic(n) if i == one or choices.chance(0.3) else n for i, n in enumerate(factors)]
        shape += factors
        lengths.append(len(factors))
    shape = shape or [1] * choices.between(1, 2)
    props = {"reassociation": _grouped(lengths), "static_output_shape": static_list(shape)}
    made(ctx, "tensor.expand_shape", (narrow.value, *dynamic_operands(ctx, shape)), shape, narrow.element, props)


@step("tensor-reshape", 1)
def reshape(ctx: Context, old: Source) -> None:
    """Often between equal types, whose sizes then differ."""
    choices = ctx.choices
    if choices.chance(0.5):
        shape = [derived(new, size) for new, size in zip(choices.shuffled(old.shape), old.shape, strict=True)]
    else:
        shape = [loosened(ctx, size, 0.6) for size in _factors(ctx, math.prod(old.shape), choices.between(1, 3))]
    if is_static(shape) and choices.chance(0.6):
        sizes = dense(ctx, tensor([len(shape)], "index"), shape)
    else:
        sizes = made(ctx, "tensor.from_elements", [index_of(ctx, size) for size in shape], [len(shape)], "index")
    made(ctx, "tensor.reshape", (old.value, sizes), shape, old.element)


def _layout(ctx: Context, plain: Shape, *, is_padded: bool) -> tuple[list[int], list[int], list[int]]:
    """The axes to tile, their tiles, and the order of the outer axes."""
    choices, rank = ctx.choices, len(plain)
    tiled = choices.shuffled(range(rank))[: choices.between(1, min(rank, 2))]
    tiled = sorted(tiled) if choices.chance(0.5) else tiled
    options = [[n for n in (2, 1, 3, 4, 2) if is_padded or plain[axis] % n == 0] for axis in tiled]
    order = choices.shuffled(range(rank)) if choices.chance(0.4) else []
    return tiled, [loosened(ctx, choices.pick(each), 0.15) for each in options], order


def _packed(plain: Shape, tiled: Sequence[int], tiles: Sequence[int], order: Sequence[int]) -> Shape:
    divisors = dict(zip(tiled, tiles, strict=True))
    sources = [(plain[axis], divisors.get(axis, 1)) for axis in order or range(len(plain))]
    sizes = packed_sizes(plain, tiled, tiles, order)
    return (*(derived(size, *each) for size, each in zip(sizes, sources, strict=False)), *tiles)


def _layout_props(tiled: Sequence[int], tiles: Sequence[int], order: Sequence[int]) -> dict[str, str]:
    props = {"inner_dims_pos": listed(tiled), "static_inner_tiles": static_list(tiles)}
    return props | ({"outer_dims_perm": listed(order)} if order else {})


def packing_op(ctx: Context, name: str) -> str:
    """Empty where the targets disagree on its dialect."""
    unit = ctx.unit
    return f"linalg.{name}" if unit.release >= 21 else f"tensor.{name}" if unit.newest < 21 else ""


def _static_layout(ctx: Context, given: Source, name: str) -> tuple[list[int], list[int], list[int]] | None:
    """Mostly that of the op which has made it, if it has this name."""
    if not (op := given.maker(name)) or not ctx.choices.chance(0.75):
        return None
    tiled, tiles, order = (
        list(attributes.array(op.get(n) or "")) for n in ("inner_dims_pos", "static_inner_tiles", "outer_dims_perm")
    )
    return (tiled, tiles, order) if min(tiles) > 0 else None


@step("tensor-pack", 1, 3, needs="linalg")
def pack(ctx: Context, plain: Source) -> None:
    if name := packing_op(ctx, "pack"):
        is_padded = ctx.choices.chance(0.5)
        layout = tiled, tiles, _ = _static_layout(ctx, plain, "unpack") or _layout(
            ctx, plain.shape, is_padded=is_padded
        )
        is_padded |= any(plain.shape[axis] % tile for axis, tile in zip(tiled, tiles, strict=True))
        shape, padding = _packed(plain.shape, *layout), [shared_scalar(ctx, plain.element)] if is_padded else []
        groups = [plain.value], [empty(ctx, shape, plain.element)], padding, dynamic_operands(ctx, tiles)
        props = _layout_props(*layout) | attributes.segment_sizes(*groups)
        made(ctx, name, [value for group in groups for value in group], shape, plain.element, props)


@step("tensor-unpack", 2, 5, needs="linalg")
def unpack(ctx: Context, packed: Source) -> None:
    """Only a static size may leave out padding."""
    if not (name := packing_op(ctx, "unpack")):
        return
    choices, layout = ctx.choices, _static_layout(ctx, packed, "pack")
    rank = len(packed.shape) - (len(layout[0]) if layout else choices.between(1, len(packed.shape) // 2))
    tiles, axes = packed.shape[rank:], choices.shuffled(range(rank))
    tiled, order = (layout[0], layout[2]) if layout else (axes[: len(tiles)], choices.shuffled(axes) * choices.below(2))
    sizes = dict(zip(order or range(rank), packed.shape, strict=False))
    for axis, tile in zip(tiled, tiles, strict=True):
        full = derived(sizes[axis] * tile, sizes[axis], tile)
        sizes[axis] = full - choices.below(tile) if is_static([full]) and choices.chance(0.4) else full
    shape = [sizes[axis] for axis in range(rank)]
    groups = [packed.value], [empty(ctx, shape, packed.element)], dynamic_operands(ctx, tiles)
    made(
        ctx,
        name,
        [value for group in groups for value in group],
        shape,
        packed.element,
        _layout_props(tiled, tiles, order),
    )
