"""Private functions that return buffers, for the passes that change how they do."""

from ...oracle.dialects.cf import branch
from ...oracle.dialects.func import function_op
from ...oracle.ir import Block, Region, Value
from ...oracle.ir.types import MemRefType
from ..core.registry import builder
from ..kinds.buffer import allocate, buffer_type
from ..kinds.context import Context


def _marked(ctx: Context, buffer: Value) -> Value:
    number = ctx.arith("addi", ctx.entry.args[0], ctx.constant(ctx.unit.fresh_number(), ctx.entry.args[0].type))
    ctx.emit("memref.store", (number, buffer, ctx.constant(0, "index")))
    return buffer


def _any_buffer(ctx: Context, type: MemRefType) -> Value:
    """A new one, one that has moved, or one that is there already, which may be the argument."""
    choices, roll = ctx.choices, ctx.choices.below(8)
    if roll < 3:
        return choices.pick(ctx.by_type[str(type)])
    sizes = [choices.pick(ctx.by_type["index"][:2]) for size in type.shape if size is None]
    if roll < 7 or not ctx.option("returned-reallocations", 1):
        return _marked(ctx, allocate(ctx, "memref.alloc", type, sizes))
    mark = len(ctx.scope)
    small = _marked(ctx, allocate(ctx, "memref.alloc", type._replace(shape=(1,))))
    ctx.withdraw(mark)
    return ctx.emit("memref.realloc", (small, *sizes), (str(type),)).result


@builder("returning-call", nests=True, kind="buffer")
def returning_call(ctx: Context) -> None:
    """It has one return or two. Its caller only reads the results, since they may become copies."""
    choices, type, name = ctx.choices, buffer_type(ctx), ctx.unit.fresh_name("callee")
    inputs, results = [type.element, "i1", "index", "index", str(type)], [str(type)] * choices.pick((1, 1, 2))
    inner = Context(ctx.unit, Block(inputs), ctx.depth + 2)
    region = Region(inner.block)
    for _ in range(choices.below(3)):
        _any_buffer(inner, type)
    exits = [region.append(Block()) for _ in range(2)] if choices.chance(0.6) else []
    if exits:
        inner.block.append(branch(inner.entry.args[1], [(each, ()) for each in exits]))
    for block in exits or [inner.entry]:
        with inner.inside(block, ()):
            inner.emit("func.return", [_any_buffer(inner, type) for _ in results])
    ctx.unit.symbols.append(function_op(name, inputs, results, region, public=False))
    sizes = [ctx.constant(size, "index") for size in choices.shuffled((2, 3))]
    operands = ctx.value(type.element), ctx.condition(), *sizes, ctx.value(str(type))
    mark = len(ctx.scope)
    buffers = ctx.emit("func.call", operands, results, {"callee": f"@{name}"}).results
    ctx.withdraw(mark)
    for buffer in buffers:
        ctx.read(buffer)
        if None in type.shape:
            ctx.emit("memref.dim", (buffer, ctx.constant(0, "index")), ("index",))
