"""The buffers that loop nests share, and the ways to access them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...oracle.dialects.func import function_op
from ...oracle.ir import Block, Op, Region, Value, attributes
from ...oracle.ir.affine import AffineMap
from ...oracle.ir.types import MemRefType
from ..kinds.buffer import allocate
from ..kinds.context import Context
from .memory import type_of

SHAPES = ((), (8,), (6, 6))
"""By rank."""
_LAYOUTS = (
    (),
    ("(d0) -> (d0 floordiv 4, d0 mod 4)", "(d0) -> (d0 mod 3, d0 floordiv 3)", "(d0) -> (d0 * 2 + 1)"),
    (
        "(d0, d1) -> (d1, d0)",
        "(d0, d1) -> (d0 floordiv 4, d1 floordiv 2, d0 mod 4, d1 mod 2)",
        "(d0, d1) -> (d0 * 7 + d1 + 2)",
        "(d0, d1) -> (d0 + d1, d1)",
    ),
)


class Array(NamedTuple):
    memref: Value
    shape: tuple[int, ...]
    source: Value | None = None
    """What it is a view of."""

    @property
    def buffer(self) -> Value:
        return self.source or self.memref


def argument(ctx: Context, shape: tuple[int, ...], element: str) -> Array:
    return Array(ctx.new_argument(str(MemRefType(shape, element))), shape)


def global_(ctx: Context, shape: tuple[int, ...], element: str) -> Array:
    name, type = ctx.unit.fresh_name("array"), str(MemRefType(shape, element))
    numbers = list(range(ctx.unit.names * 11, ctx.unit.names * 11 + math.prod(shape)))
    rows = [numbers[start : start + shape[1]] for start in range(0, len(numbers), shape[1])] if shape[1:] else numbers
    contents = f"dense<{rows if shape else numbers[0]}> : {type.replace('memref', 'tensor')}"
    ctx.unit.symbols.append(
        Op("memref.global", props={"initial_value": contents, "sym_name": f'"{name}"', "type": type})
    )
    return Array(ctx.emit("memref.get_global", (), (type,), {"name": f"@{name}"}).result, shape)


def local(ctx: Context, shape: tuple[int, ...], element: str) -> Array:
    """It is not initialised."""
    type = MemRefType(shape, element)
    if shape and ctx.option("layout-maps", 0.8):
        type = type._replace(map=f"affine_map<{ctx.choices.pick(_LAYOUTS[len(shape)])}>")
    return Array(allocate(ctx, ctx.choices.pick(("memref.alloca", "memref.alloc")), type), shape)


def view(ctx: Context, array: Array) -> Array:
    """Another name for all of it, or for all but its first row."""
    type, source = type_of(array.memref), array.memref
    if not array.shape or type.map:
        return array
    if ctx.choices.chance(0.5):
        dynamic = type._replace(shape=(None, *type.shape[1:]))
        return Array(ctx.emit("memref.cast", (source,), (str(dynamic),)).result, array.shape, source)
    shape, rest = (array.shape[0] - 1, *array.shape[1:]), len(array.shape) - 1
    props = attributes.segment_sizes([source], (), (), ())
    for name, items in (("offsets", [1] + [0] * rest), ("sizes", shape), ("strides", [1] * len(shape))):
        props[f"static_{name}"] = attributes.array_text(items, "i64")
    result = MemRefType(shape, type.element, type.layout(), type.layout()[0])
    return Array(ctx.emit("memref.subview", (source,), (str(result),), props).result, shape, source)


def access(ctx: Context, memref: Value, map_: AffineMap, operands: Sequence[Value], stored: Value | None) -> Op:
    """A load, unless something is to be `stored`. Now and then it is one that affine analysis does not look at."""
    first, types = ([stored, memref], []) if stored else ([memref], [type_of(memref).element])
    name = "store" if stored else "load"
    if not ctx.option("foreign-accesses", 0.3):
        return ctx.emit(f"affine.{name}", (*first, *operands), types, {"map": str(map_)})
    maps = [{"map": str(map_._replace(results=(expr,)))} for expr in map_.results]
    first += [ctx.emit("affine.apply", operands, ("index",), props).result for props in maps]
    if not ctx.option("accesses-in-callees", 0.5):
        return ctx.emit(f"memref.{name}", first, types)
    body, callee = Block([value.type for value in first]), ctx.unit.fresh_name(name)
    body.append(Op("func.return", body.append(Op(f"memref.{name}", body.args, types)).results))
    ctx.unit.symbols.append(function_op(callee, [value.type for value in first], types, Region(body), public=False))
    return ctx.emit("func.call", first, types, {"callee": f"@{callee}"})
