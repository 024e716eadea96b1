"""Loops that work on a tensor slice by slice, as tiling leaves them."""

from ...oracle.ir import Block, Op, Region, Value, attributes
from ..kinds.context import Context
from ..kinds.tensor import Dynamic, dynamic_operands, is_static, loosened, made, of_sizes, static_list, tensors_of
from .tensor_chains import STEPS, Part, Source, known, step
from .tensor_slices import any_part

_IN_PLACE = ("linalg-fill", "tensor-arith", "tensor-transfer", "linalg-copy", "linalg-map")


def _worked_on(ctx: Context, value: Value) -> Value:
    """Another tensor of its type and sizes, or itself."""
    old = known(ctx, value)
    if names := [name for name in _IN_PLACE if name in ctx.unit.rivals and (old.shape or name != "tensor-transfer")]:
        STEPS[ctx.choices.pick(names)](ctx, old)
    return ctx.by_type[value.type][-1] if tensors_of(ctx).known.get(ctx.by_type[value.type][-1]) == old.shape else value


def _row(shape: tuple[int, ...], axis: int, start: int | Value, *, keeps_rank: bool) -> Part:
    sizes = tuple(1 if i == axis else size for i, size in enumerate(shape))
    offsets = [start if i == axis else 0 for i in range(len(shape))]
    return Part(offsets, sizes, (1,) * len(shape), sizes if keeps_rank else sizes[:axis] + sizes[axis + 1 :])


def _carrying(ctx: Context, body: Block, initial: list[Source]) -> list[Source]:
    carried = body.args[len(body.args) - len(initial) :]
    tensors_of(ctx).known.update((arg, each.shape) for arg, each in zip(carried, initial, strict=True))
    return [each._replace(value=arg) for arg, each in zip(carried, initial, strict=True)]


@step("tensor-slice-loop", 1, 3, nests=True)
def slice_loop(ctx: Context, whole: Source) -> None:
    """Each trip takes a part, works on it and puts it back. The part may be the same each time."""
    choices, axis = ctx.choices, ctx.choices.below(len(whole.shape))
    upper = ctx.constant(whole.shape[axis], "index")
    if choices.chance(0.5):
        upper = ctx.arith("minui", ctx.unknown("index"), upper)
    bounds = ctx.constant(0, "index"), upper, ctx.constant(1, "index")
    body = Block(["index", whole.value.type])
    with ctx.inside(body, body.args[1:]):
        (current,) = _carrying(ctx, body, [whole])
        for _ in range(choices.pick((1, 1, 2))):
            roll = choices.below(8)
            if roll < 3 and "tensor-transfer" in ctx.unit.rivals:
                STEPS["tensor-transfer"](ctx, current)
                current = current._replace(value=ctx.by_type[whole.value.type][-1])
                continue
            if roll < 5:
                part = any_part(ctx, whole.shape)
            else:
                part = _row(whole.shape, axis, body.args[0], keeps_rank=choices.chance(0.7))
                part = (
                    part._replace(sizes=(*part.sizes[:axis], Dynamic(1), *part.sizes[axis + 1 :]))
                    if roll == 7
                    else part
                )
                part = part._replace(shape=part.sizes) if roll == 7 else part
            taken = part.taken_from(ctx, choices.pick((current.value, current.value, body.args[1], whole.value)))
            current = current._replace(value=part.put_into(ctx, current, _worked_on(ctx, taken)))
        ctx.emit("scf.yield", (current.value,))
    _hoist_constants(ctx, body)
    made(ctx, "scf.for", (*bounds, whole.value), whole.shape, whole.element, regions=[Region(body)])


@step("tensor-resizing-loop", 1, 3, nests=True)
def resizing_loop(ctx: Context, first: Source) -> None:
    """It starts from a cast, and may yield other sizes in the same type."""
    shape = tuple(map(Dynamic, first.shape))
    initial = first._replace(value=made(ctx, "tensor.cast", (first.value,), shape, first.element), shape=shape)
    bounds = ctx.constant(0, "index"), ctx.small("index", 3), ctx.constant(1, "index")
    body = Block(["index", initial.value.type])
    with ctx.inside(body, ()):
        sizes = tuple(Dynamic(ctx.choices.between(1, size)) for size in shape)
        part = Part([0] * len(sizes), sizes, (1,) * len(sizes), sizes).taken_from(ctx, body.args[1])
        ctx.emit("scf.yield", (_worked_on(ctx, part) if ctx.choices.chance(0.5) else part,))
    ctx.emit("scf.for", (*bounds, initial.value), (initial.value.type,), regions=[Region(body)])


def _hoist_constants(ctx: Context, body: Block) -> None:
    """A slice is invariant only if its operands come from outside."""
    for op in [each for each in body.ops if each.name == "arith.constant"]:
        body.ops.remove(op)
        ctx.block.append(op)


@step("tensor-forall", 1, 2, nests=True)
def forall(ctx: Context, first: Source) -> None:
    """Each iteration has a row of each output. It inserts those in any order, or not, and from any of the outputs."""
    choices, axis = ctx.choices, ctx.choices.below(len(first.shape))
    others = [known(ctx, of_sizes(ctx, first.shape, first.element)) for _ in range(choices.pick((0, 1, 0, 1, 2)))]
    initial, keeps_rank = [first, *others], choices.chance(0.8)
    has_scratch = first.shape[axis] > 1 and choices.chance(0.3)
    trips = loosened(ctx, first.shape[axis] // 2 if has_scratch else first.shape[axis], 0.2)
    row = _row(first.shape, axis, 0, keeps_rank=keeps_rank).shape
    if is_static(row) and choices.chance(0.25):
        initial.insert(choices.below(len(initial) + 1), known(ctx, of_sizes(ctx, row, first.element)))
    bounds, body = dynamic_operands(ctx, [trips]), Block(["index", *(each.value.type for each in initial)])
    with ctx.inside(body, ()):
        ctx.may_write = False
        shared = _carrying(ctx, body, initial)
        outputs = [each for each in shared if each.shape == first.shape]
        own = _row(first.shape, axis, body.args[0], keeps_rank=keeps_rank)
        parts = [each.value for each in shared if each.shape == row != first.shape]
        for each in outputs:
            is_scratch = has_scratch and choices.chance(0.6)
            start = ctx.arith("addi", body.args[0], ctx.constant(trips, "index")) if is_scratch else body.args[0]
            taken = _row(first.shape, axis, start, keeps_rank=keeps_rank).taken_from(
                ctx, choices.pick((each, each, first)).value
            )
            parts.append(_worked_on(ctx, taken) if choices.chance(0.7) else taken)
        inserts = Block()
        for position, each in enumerate(choices.shuffled(outputs)):
            if not position or choices.chance(0.85):
                part = parts[outputs.index(each) - len(outputs)] if choices.chance(0.5) else choices.pick(parts)
                operands, props = own.operands(ctx, part, each.value)
                inserts.append(Op("tensor.parallel_insert_slice", operands, (), props))
        ctx.emit("scf.forall.in_parallel", regions=[Region(inserts)])
    values = [each.value for each in initial]
    props = attributes.segment_sizes((), bounds, (), values)
    props |= {
        "staticLowerBound": static_list([0]),
        "staticStep": static_list([1]),
        "staticUpperBound": static_list([trips]),
    }
    mark = len(ctx.scope)
    results = ctx.emit("scf.forall", (*bounds, *values), [each.type for each in values], props, [Region(body)]).results
    tensors_of(ctx).known.update((result, each.shape) for result, each in zip(results, initial, strict=True))
    if len(results) > 1 and choices.chance(0.4):  # one of them stays unused
        ctx.offer(choices.shuffled(ctx.withdraw(mark))[1:])
