"""Ops that compute the elements of a tensor, move them through a vector, or tie them to a buffer."""

from ...oracle.ir import Block, Region, Value, attributes
from ...oracle.ir.affine import AffineMap, Input
from ...oracle.ir.types import MemRefType, float_width, int_width
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.tensor import any_shape, dynamic_operands, empty, is_static, made, of_sizes, tensor, tensors_of
from ..kinds.vector import dense, vector
from .bodies import around_memory, binary, converted, other_element
from .memory import index_below
from .tensor_chains import Source, step
from .tensor_shapes import from_index


@step("tensor-arith", needs="arith")
def arith(ctx: Context, a: Source) -> None:
    roll, b = ctx.choices.below(8), of_sizes(ctx, a.shape, a.element, 0.6)
    if roll < 5:
        result = binary(ctx, a.value, b)
    elif roll < 6:
        result = converted(ctx, a.value, other_element(ctx, a.element), is_unsigned=ctx.choices.chance(0.4))
    else:
        name, predicate = ("cmpf", "4 : i64") if float_width(a.element) else ("cmpi", "2 : i64")
        choice = (
            ctx.unknown("i1")
            if roll == 6
            else made(ctx, f"arith.{name}", (a.value, b), a.shape, "i1", {"predicate": predicate})
        )
        result = ctx.emit("arith.select", (choice, a.value, b), (b.type,)).result
    tensors_of(ctx).known[result] = a.shape


@step("tensor-bitcast")
def bitcast(ctx: Context, old: Source) -> None:
    """There and back, since few bit patterns are floats that survive arithmetic."""
    if old.element == "f32":
        bits = made(ctx, "tensor.bitcast", (old.value,), old.shape, "i32")
        made(ctx, "tensor.bitcast", (bits,), old.shape, ctx.choices.pick(("f32", "i32")))
    elif int_width(old.element):
        made(ctx, "tensor.bitcast", (old.value,), old.shape, old.element)


@builder("tensor-generate", needs="tensor", kind="tensor", nests=True)
def generate(ctx: Context) -> None:
    shape, element = any_shape(ctx, 1, 2), tensors_of(ctx).elements[0]
    sizes, body = dynamic_operands(ctx, shape), Block(["index"] * len(shape))
    with around_memory(ctx, element) as cell:
        with ctx.inside(body) as mark:
            ctx.may_write = False
            value = from_index(ctx, ctx.choices.pick(body.args), element)
            if cell:
                binary(ctx, value, ctx.emit("memref.load", (cell,), (element,)).result)
            ctx.statements(ctx.choices.pick((0, 1, 2)))
            ctx.emit("tensor.yield", ctx.gather([element], mark))
        result = made(ctx, "tensor.generate", sizes, shape, element, regions=[Region(body)])
    if cell or ctx.choices.chance(0.2):
        ctx.emit("tensor.extract", (result, *(index_below(ctx, size) for size in shape)), (element,))


def transfer(
    ctx: Context, holder: Source, axes: list[int], lanes: list[int], start: list[Value], written: Value | None
) -> Value:
    """In bounds, from a start that leaves room for the lanes."""
    rank, masks = len(holder.shape), list[Value]()
    if lanes and ctx.option("mask-operands", 0.5):
        type = vector([size for _, size in sorted(zip(axes, lanes, strict=True))], "i1")
        masks.append(
            ctx.argument(type) if ctx.takes_arguments and ctx.choices.chance(0.5) else dense(ctx, type, (1, 0, 1))
        )
    padding = [] if written else [ctx.constant(0, holder.element)]
    groups = ([written], [holder.value], start, masks) if written else ([holder.value], start, padding, masks)
    flag = "true" if ctx.choices.chance(0.85) else "false"
    props = {"in_bounds": f"[{', '.join([flag] * len(lanes))}]", **attributes.segment_sizes(*groups)}
    props["permutation_map"] = str(AffineMap(rank, rank, tuple(map(Input, axes))))
    operands = [value for group in groups for value in group]
    if written:
        return made(ctx, "vector.transfer_write", operands, holder.shape, holder.element, props)
    return ctx.emit("vector.transfer_read", operands, (vector(lanes, holder.element),), props).result


@step("tensor-transfer", 1, 3, needs="vector")
def through_a_vector(ctx: Context, holder: Source) -> None:
    """Reads a tensor, and writes to the same place, in the same order or another. It may be all, a row or less."""
    choices, rank = ctx.choices, len(holder.shape)
    axes = list(range(rank))[choices.pick((0, 0, rank - 1)) :]
    is_whole = choices.chance(0.6)
    lanes = [int(holder.shape[axis]) if is_whole else choices.between(1, holder.shape[axis]) for axis in axes]
    spans = dict(zip(axes, lanes, strict=True))
    start = [index_below(ctx, size - spans.get(axis, 1) + 1) for axis, size in enumerate(holder.shape)]
    order = choices.shuffled(axes) if len(set(lanes)) == 1 and ctx.option("permuted-transfers", 0.6) else axes
    mark = len(ctx.scope)
    if choices.chance(0.7):
        value = transfer(ctx, holder, order, lanes, start, None)
        value = binary(ctx, value, dense(ctx, value.type, (3, 5, 7))) if choices.chance(0.8) else value
    else:
        value = ctx.emit("vector.broadcast", (ctx.value(holder.element),), (vector(lanes, holder.element),)).result
    target = holder if choices.chance(0.75) else holder._replace(value=of_sizes(ctx, holder.shape, holder.element))
    transfer(ctx, target, axes, lanes, start, value)
    ctx.offer([each for each in ctx.withdraw(mark) if not each.type.startswith("vector")])


@step("tensor-materialize", needs="bufferization")
def materialize(ctx: Context, old: Source) -> None:
    if ctx.choices.chance(0.5):
        props = attributes.segment_sizes((), [old.value], ())
        made(ctx, "bufferization.alloc_tensor", (old.value,), old.shape, old.element, props)
    else:
        operands = old.value, empty(ctx, old.shape, old.element)
        made(ctx, "bufferization.materialize_in_destination", operands, old.shape, old.element)


@builder("tensor-buffer", needs="bufferization", kind="tensor", writes=True)
def through_a_buffer(ctx: Context) -> None:
    """A tensor from a buffer that nothing else reaches, or one that ends in such a buffer."""
    shape, element = any_shape(ctx), tensors_of(ctx).elements[0]
    if ctx.takes_arguments and not ctx.depth and is_static(shape):
        buffer = ctx.new_argument(str(MemRefType(shape, element)))
        if ctx.by_type.get(tensor(shape, element)) and ctx.choices.chance(0.6):
            operands = of_sizes(ctx, shape, element, 1), buffer
            ctx.emit("bufferization.materialize_in_destination", operands, (), {"restrict": "", "writable": ""})
        else:
            made(ctx, "bufferization.to_tensor", (buffer,), shape, element, {"restrict": ""})
