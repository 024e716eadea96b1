"""Views of a memref, each with the result type that MLIR infers."""

import math

from ...oracle.ir import Value, attributes
from ...oracle.ir.types import Extent, MemRefType
from ..core.registry import builder
from ..kinds.context import Context
from .memory import extents, index_below, load_from, some_memref, type_of


def _subview(ctx: Context, source: Value) -> Value | None:
    type, choices = type_of(source), ctx.choices
    if not type.shape:
        return None
    offsets: list[int] = []
    sizes: list[int] = []
    steps: list[int] = []
    dynamic: list[Value] = []
    offset = type.offset
    for extent, stride in zip(extents(source), type.layout(), strict=True):
        steps.append(choices.pick((1, 1, 2)))
        sizes.append(choices.between(1, (extent + steps[-1] - 1) // steps[-1]))
        room = extent - (sizes[-1] - 1) * steps[-1]
        if choices.chance(0.3):
            dynamic.append(index_below(ctx, room))
            offsets.append(attributes.DYNAMIC)
            offset = None
        else:
            offsets.append(choices.below(room))
            if offsets[-1]:
                offset = None if offset is None or stride is None else offset + offsets[-1] * stride
    strides = [stride and stride * step for stride, step in zip(type.layout(), steps, strict=True)]
    axes = list(zip(sizes, strides, strict=True))
    if choices.chance(0.4) and sizes.count(1) == 1:
        axes = [axis for axis in axes if axis[0] != 1]
    result = MemRefType(tuple(size for size, _ in axes), type.element, tuple(s for _, s in axes), offset)
    props = attributes.segment_sizes([source], dynamic, (), ())
    for name, items in (("offsets", offsets), ("sizes", sizes), ("strides", steps)):
        props[f"static_{name}"] = attributes.array_text(items, "i64")
    return ctx.emit("memref.subview", (source, *dynamic), (str(result),), props).result


def _cast(ctx: Context, source: Value) -> Value | None:
    type = type_of(source)
    shape = tuple(None if size and size > 1 and ctx.choices.chance(0.6) else size for size in type.shape)
    result = type._replace(shape=shape)
    if ctx.choices.chance(0.4):
        result = result._replace(strides=(None,) * len(shape), offset=None)
    return ctx.emit("memref.cast", (source,), (str(result),)).result


def _reshape(ctx: Context, source: Value) -> Value | None:
    type = type_of(source)
    if type.strides is not None or None in type.shape or len(type.shape) not in (1, 2):
        return None
    count = math.prod(extents(source))
    props = {"reassociation": "[[0, 1]]"}
    if len(type.shape) == 2:
        return ctx.emit("memref.collapse_shape", (source,), (f"memref<{count}x{type.element}>",), props).result
    rows = ctx.choices.pick([n for n in range(1, count + 1) if count % n == 0])
    props["static_output_shape"] = attributes.array_text((rows, count // rows), "i64")
    result = MemRefType((rows, count // rows), type.element)
    return ctx.emit("memref.expand_shape", (source,), (str(result),), props).result


def _transpose(ctx: Context, source: Value) -> Value | None:
    type = type_of(source)
    if len(type.shape) != 2:
        return None
    result = type._replace(shape=type.shape[::-1], strides=type.layout()[::-1])
    props = {"permutation": "affine_map<(d0, d1) -> (d1, d0)>"}
    return ctx.emit("memref.transpose", (source,), (str(result),), props).result


def _reinterpret(ctx: Context, source: Value) -> Value | None:
    type = type_of(source)
    if type.strides is not None or None in type.shape:
        return None
    count = math.prod(extents(source))
    offset = ctx.choices.below(count)
    shape: tuple[Extent, ...] = (ctx.choices.between(1, count - offset),)
    props = attributes.segment_sizes([source], (), (), ())
    for name, item in (("offsets", offset), ("sizes", shape[0]), ("strides", 1)):
        props[f"static_{name}"] = f"array<i64: {item}>"
    result = MemRefType(shape, type.element, (1,), offset)
    return ctx.emit("memref.reinterpret_cast", (source,), (str(result),), props).result


@builder("view")
def view(ctx: Context) -> None:
    memref = some_memref(ctx)
    if not memref:
        return
    for _ in range(ctx.choices.between(1, 3)):
        make = ctx.choices.pick((_subview, _cast, _reshape, _subview, _reshape, _transpose, _reinterpret))
        memref = make(ctx, memref) or memref
    if (rank := len(extents(memref))) and ctx.choices.chance(0.2):
        ctx.emit("memref.dim", (memref, ctx.constant(ctx.choices.below(rank), "index")), ("index",))
    load_from(ctx, memref)
