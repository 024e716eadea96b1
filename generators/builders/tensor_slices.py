"""Elements and slices of tensors. A slice mostly repeats the last one, or misses it by one."""

from collections.abc import Sequence

from ...oracle.dialects.slices import LISTS
from ...oracle.ir import Op, Value, attributes
from ...oracle.ir.types import element_of, shape_of
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.tensor import (
    Dynamic,
    empty,
    fresh,
    is_static,
    is_tensor,
    least_shape,
    loosened,
    made,
    of_sizes,
    size_of,
    sizes_in,
    tensor,
    tensors_of,
)
from ..kinds.vector import Shape, dense
from .linalg_named import filled
from .memory import index_below
from .tensor_chains import STEPS, Part, Source, known, listed, source, step


def _any_tensor(ctx: Context) -> Value:
    """Its sizes may be unknown."""
    present = [v for v in ctx.scope[-40:] if is_tensor(v.type) and element_of(v.type) in tensors_of(ctx).elements]
    if not present or ctx.choices.chance(0.05):
        return source(ctx).value
    return ctx.choices.pick(present) if ctx.option("old-values", 0.5) else present[-1]


def _place(ctx: Context, value: Value) -> list[Value]:
    """Mostly where the last element went."""
    if value.op and value.op.name == "tensor.insert" and ctx.choices.chance(0.5):
        return value.op.operands[2:]
    return [index_below(ctx, size) for size in least_shape(ctx, value)]


@builder("tensor-extract", needs="tensor", kind="tensor")
def extract(ctx: Context) -> None:
    value = _any_tensor(ctx)
    ctx.emit("tensor.extract", (value, *_place(ctx, value)), (element_of(value.type),))


@builder("tensor-insert", needs="tensor", kind="tensor")
def insert(ctx: Context) -> None:
    old = _any_tensor(ctx)
    element = element_of(old.type)
    new = ctx.emit("tensor.insert", (ctx.value(element), old, *_place(ctx, old)), (old.type,)).result
    if shape := sizes_in(ctx, old):
        tensors_of(ctx).known[new] = shape
    if ctx.option("old-values", 0.4):
        read = ctx.choices.pick((old, new))
        ctx.emit("tensor.extract", (read, *_place(ctx, read)), (element,))


@builder("tensor-dim", needs="tensor", kind="tensor")
def dim(ctx: Context) -> None:
    value = _any_tensor(ctx)
    shape = shape_of(value.type)
    if not shape or ctx.choices.chance(0.05):
        ctx.emit("tensor.rank", (value,), ("index",))
    for axis, size in enumerate(shape):
        if not size or ctx.choices.chance(0.3):
            size_of(ctx, value, axis)


@builder("tensor-shrink", needs="tensor", kind="tensor")
def shrink(ctx: Context) -> None:
    """To other sizes in the same type, as a loop may do to what it carries."""
    value = _any_tensor(ctx)
    shape = tuple(Dynamic(1) if isinstance(size, Dynamic) else size for size in least_shape(ctx, value))
    if not is_static(shape):
        Part([0] * len(shape), shape, (1,) * len(shape), shape).taken_from(ctx, value)


def _reduced(ctx: Context, sizes: Shape) -> Shape:
    drops = ctx.option("rank-reductions", 0.7)
    return tuple(n for n in sizes if not (drops and n == 1 and is_static([n]) and ctx.choices.chance(0.7)))


def _spread(ctx: Context, size: int, extent: int) -> tuple[int, int]:
    """An offset and a stride."""
    stride = ctx.choices.between(1, max(1, (extent - 1) // max(1, size - 1))) if ctx.option("strides", 0.7) else 1
    room = extent - 1 - (size - 1) * stride
    return loosened(ctx, ctx.choices.pick((0, room, ctx.choices.below(room + 1))), 0.25), loosened(ctx, stride, 0.1)


def any_part(ctx: Context, shape: Shape) -> Part:
    sizes = tuple(
        loosened(ctx, ctx.choices.pick((int(n), 1, ctx.choices.between(1, n), max(1, n - 1))), 0.25) for n in shape
    )
    pairs = [_spread(ctx, size, extent) for size, extent in zip(sizes, shape, strict=True)]
    return Part([offset for offset, _ in pairs], sizes, tuple(stride for _, stride in pairs), _reduced(ctx, sizes))


def _same_slice(ctx: Context, name: str, leading: Sequence[Value], twin: Op, like: Value) -> None:
    """Through the very operands of an earlier slice, or with one static offset less."""
    skipped = 1 + (twin.name == "tensor.insert_slice")
    segments = [1] * len(leading) + list(attributes.array(twin["operandSegmentSizes"])[skipped:])
    props = {"operandSegmentSizes": attributes.array_text(segments), **{each: twin[each] for each in LISTS}}
    if ctx.choices.chance(0.25):
        props["static_offsets"] = listed([n - (n > 0) for n in attributes.array(twin["static_offsets"])])
    _, shape, element = known(ctx, like)
    made(ctx, name, (*leading, *twin.operands[skipped:]), shape, element, props)


@step("tensor-slice", 1)
def slice_(ctx: Context, whole: Source) -> None:
    if (put := whole.maker("insert_slice")) and ctx.choices.chance(0.6):
        _same_slice(ctx, "tensor.extract_slice", [whole.value], put, put.operands[0])
    elif (pad := whole.maker("pad")) and is_static(whole.shape) and ctx.choices.chance(0.4):
        inner = shape_of(pad.operands[0].type)
        if all(inner) and len(pad.operands) == 1:
            offsets = attributes.array(pad["static_low"]) if ctx.choices.chance(0.7) else [0] * len(inner)
            Part(offsets, inner, (1,) * len(inner), inner).taken_from(ctx, whole.value)
    else:
        any_part(ctx, whole.shape).taken_from(ctx, whole.value)


def _destination(ctx: Context, shape: Shape, element: str) -> Value:
    roll = ctx.choices.below(8)
    if roll >= 5 and "linalg" not in ctx.unit.missing:
        return filled(ctx, empty(ctx, shape, element))
    return empty(ctx, shape, element) if roll == 4 else of_sizes(ctx, shape, element, 0.7)


@step("tensor-put-slice")
def put_slice(ctx: Context, part: Source) -> None:
    """Back to where it came from, over the last one, or into something larger."""
    choices = ctx.choices
    origins = [
        v.op
        for v in ctx.scope[-40:]
        if v.op and v.op.name == "tensor.extract_slice" and sizes_in(ctx, v.op.operands[0])
    ]
    origins = [op for op in origins if op.result.type == part.value.type and sizes_in(ctx, op.result) == part.shape]
    if origins and choices.chance(0.6):
        _, shape, element = known(ctx, whole := origins[-1].operands[0])
        whole = whole if choices.chance(0.7) else _destination(ctx, shape, element)
        _same_slice(ctx, "tensor.insert_slice", [part.value, whole], origins[-1], whole)
    elif (put := part.maker("insert_slice")) and choices.chance(0.4):
        _, shape, element = known(ctx, put.operands[0])
        _same_slice(ctx, "tensor.insert_slice", [fresh(ctx, shape, element), part.value], put, part.value)
    else:
        sizes = list(part.shape)
        while len(sizes) < 3 and (not sizes or ctx.option("rank-reductions", 0.5)):
            sizes.insert(choices.below(len(sizes) + 1), 1)
        spare = (0, 1, 0, 2, 1) if "strides" not in ctx.unit.enabled else (0, 1, 2, 3)
        shape = tuple(loosened(ctx, size + choices.pick(spare), 0.2) for size in sizes)
        pairs = [_spread(ctx, size, extent) for size, extent in zip(sizes, shape, strict=True)]
        place = Part([offset for offset, _ in pairs], tuple(sizes), tuple(stride for _, stride in pairs), part.shape)
        place.put_into(ctx, known(ctx, _destination(ctx, shape, part.element)), part.value)


@builder("tensor-into-place", needs="linalg", kind="tensor", nests=True)
def into_place(ctx: Context) -> None:
    """A tensor is computed in an empty one, changes its shape, and is inserted. It could have been computed there."""
    first = ctx.choices.pick(("linalg-generic", "linalg-copy", "linalg-transpose", "linalg-generic"))
    reshapes = [
        ctx.choices.pick(("tensor-reshape", "tensor-cast", "tensor-collapse", "tensor-reshape", "tensor-expand"))
    ]
    for name in (first, *reshapes[: ctx.choices.chance(0.8)], "tensor-put-slice"):
        STEPS[name](ctx, source(ctx, 1, 3))


def _coordinates(ctx: Context, whole: Source) -> tuple[list[int], Value, Shape]:
    """Some axes, rows of different coordinates along those, and the shape of what lies there."""
    axes = sorted(ctx.choices.shuffled(range(len(whole.shape)))[: ctx.choices.between(1, len(whole.shape))])
    rows = list(dict.fromkeys(tuple(ctx.choices.below(whole.shape[axis]) for axis in axes) for _ in range(2)))
    indices = dense(ctx, tensor((len(rows), len(axes)), "index"), [number for row in rows for number in row])
    keeps = ctx.choices.chance(0.5)
    rest = [1 if axis in axes else size for axis, size in enumerate(whole.shape) if keeps or axis not in axes]
    return axes, indices, (len(rows), *rest)


@step("tensor-gather", 1, 3)
def gather(ctx: Context, whole: Source) -> None:
    axes, indices, shape = _coordinates(ctx, whole)
    props = {"gather_dims": listed(axes)} | ({"unique": ""} if ctx.choices.chance(0.3) else {})
    made(ctx, "tensor.gather", (whole.value, indices), shape, whole.element, props)


@step("tensor-scatter", 1, 3)
def scatter(ctx: Context, whole: Source) -> None:
    axes, indices, shape = _coordinates(ctx, whole)
    operands = of_sizes(ctx, shape, whole.element), whole.value, indices
    made(ctx, "tensor.scatter", operands, whole.shape, whole.element, {"scatter_dims": listed(axes), "unique": ""})
