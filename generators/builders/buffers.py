"""Heap buffers that flow through control flow and are never freed: the input of the buffer passes.

All of a program's buffers have one type, so that any can take another's place. Only the first element
is used. It is written once, at the allocation, unless the program has the builder `rewrite`.
"""

from ...oracle.ir import Block, Region, Value, attributes
from ...oracle.ir.types import MemRefType, int_width
from ..core.context import Context, builder
from . import functions
from .memory import allocate, type_of


def _first(ctx: Context) -> Value:
    return ctx.constant(0, "index")


def _size(ctx: Context) -> Value:
    """One from further up, which lets the allocation move that far, or one made here, which pins it."""
    known = [value for value in ctx.by_type.get("index", ()) if value in ctx.sizes]
    if known and ctx.choices.chance(0.6):
        return ctx.choices.pick(known)
    bit = ctx.arith("andi", ctx.variable("index"), ctx.constant(1, "index"))
    ctx.sizes.add(size := ctx.arith("addi", bit, ctx.constant(2, "index")))
    return size


def fresh(ctx: Context) -> Value:
    type = ctx.unit.buffer_type
    assert type
    sizes = [_size(ctx) for extent in type.shape if extent is None]
    if not sizes and ctx.option("byte-views", 0.3):
        size = (int_width(type.element) + 7) // 8
        mark = len(ctx.scope)
        raw = allocate(ctx, "memref.alloc", MemRefType((4 * size,), "i8"))
        ctx.withdraw(mark)
        shift = ctx.constant(size * ctx.choices.below(3), "index")
        buffer = ctx.emit("memref.view", (raw, shift), (str(type),)).result
    else:
        buffer = allocate(
            ctx,
            "memref.alloca" if not ctx.depth and ctx.option("stack-buffers", 0.3) else "memref.alloc",
            type,
            sizes,
        )
    return _initialised(ctx, buffer)


def _initialised(ctx: Context, buffer: Value) -> Value:
    ctx.emit("memref.store", (ctx.constant(ctx.unit.fresh_number(), type_of(buffer).element), buffer, _first(ctx)))
    return buffer


@builder("scratch")
def scratch(ctx: Context) -> None:
    """A stack buffer that flows nowhere. In a region, any other might outlive its scope."""
    type = ctx.unit.buffer_type
    assert type
    sizes = [_size(ctx) for extent in type.shape if extent is None]
    mark = len(ctx.scope)
    value = ctx.read(_initialised(ctx, allocate(ctx, "memref.alloca", type, sizes)))
    ctx.withdraw(mark)
    ctx.offer([value])


def some_buffer(ctx: Context) -> Value:
    existing = ctx.existing(str(ctx.unit.buffer_type))
    return existing if existing and ctx.choices.chance(0.65) else fresh(ctx)


builder("allocate")(fresh)
builder("size")(_size)


@builder("read")
def read(ctx: Context) -> None:
    ctx.read(some_buffer(ctx))


@builder("rewrite", writes=True)
def rewrite(ctx: Context) -> None:
    buffer = some_buffer(ctx)
    ctx.emit("memref.store", (ctx.value(type_of(buffer).element), buffer, _first(ctx)))


@builder("buffer-select")
def select(ctx: Context) -> None:
    operands = ctx.condition(), some_buffer(ctx), some_buffer(ctx)
    ctx.emit("arith.select", operands, (operands[1].type,))


@builder("buffer-view")
def view(ctx: Context) -> None:
    """Through another type and back."""
    buffer = some_buffer(ctx)
    type, mark = type_of(buffer), len(ctx.scope)
    if type.shape == (2,) and ctx.choices.chance(0.5):
        props = attributes.segment_sizes([buffer], (), (), ())
        props |= {f"static_{name}": f"array<i64: {n}>" for name, n in (("offsets", 0), ("sizes", 2), ("strides", 1))}
        other = ctx.emit("memref.subview", (buffer,), (str(type._replace(strides=(1,))),), props).result
    else:
        other = ctx.emit("memref.cast", (buffer,), (str(MemRefType((None,), type.element, (None,), None)),)).result
    ctx.withdraw(mark)
    ctx.emit("memref.cast", (other,), (buffer.type,))


@builder("buffer-call", nests=True)
def call(ctx: Context) -> None:
    """A callee that reads its buffer, and may return that one or another."""
    unit, buffer = ctx.unit, some_buffer(ctx)
    inner = Context(unit, Block([buffer.type, "i1"]), ctx.depth + 2)
    entry, name = inner.block, unit.fresh_name("callee")
    results = [inner.read(entry.args[0])]
    if not {"rewrite", "stack-buffers"} & unit.enabled and ctx.option("returned-buffers", 0.6):
        inner.statements(1)
        results.append(some_buffer(inner))
    inner.emit("func.return", results)
    types = [result.type for result in results]
    unit.symbols.append(functions.function_op(name, [buffer.type, "i1"], types, Region(entry), public=False))
    ctx.emit("func.call", (buffer, ctx.condition()), types, {"callee": f"@{name}"})
