"""The loops of scf. Bounds keep trip counts small, and include empty and negative ranges."""

from collections.abc import Callable, Sequence

from ...oracle.execution.registry import is_constant
from ...oracle.ir import Block, Op, Region, Value, attributes
from ...oracle.ir.types import int_width
from ..core.registry import builder
from ..kinds.context import Context
from . import memory

Bounds = tuple[Value, Value, Value]
_REDUCTIONS = ("addi", "xori", "muli", "maxsi", "minui", "andi", "ori")


def _bounds(ctx: Context, type: str) -> Bounds:
    choices = ctx.choices
    if ctx.option("wide-loops", 0.25):  # a few long strides, over more than half the type's range
        half = 1 << (int_width(type) - 1)
        step = half // choices.between(2, 4) - choices.below(3)
        lower, upper = -half + choices.below(half // 8 + 1 & 255), half - step - choices.below(3)
        return ctx.constant(lower, type), ctx.constant(upper, type), ctx.constant(step, type)
    lower = ctx.small(type, 4) if ctx.option("lower-bounds", 0.6) else ctx.constant(0, type)
    upper = ctx.small(type, 6)
    if type == "index" and ctx.option("affine-bounds", 0.5):
        props = {"map": f"affine_map<()[s0] -> ({choices.between(1, 5)}, s0)>"}
        upper = ctx.emit("affine.min", (upper,), ("index",), props).result
    if ctx.option("dynamic-steps", 0.3):
        bits = ctx.arith("andi", ctx.variable(type), ctx.constant(3, type))
        return lower, upper, ctx.arith("addi", bits, ctx.constant(1, type))
    return lower, upper, ctx.constant(choices.pick((1, 1, 2, 3, 4)), type)


def carried_values(ctx: Context) -> list[Value]:
    """A loop that carries nothing stores what it computes, into a memref that is in scope by then."""
    if ctx.may_write and ctx.unit.tuning.plain_memrefs and not ctx.option("carried-values", 0.85):
        memory.some_memref(ctx)
        return []
    ctx.unit.used.add("carried-values")
    types = [ctx.int_type(), *(ctx.carried_type() for _ in range(ctx.choices.pick((0, 0, 1, 2))))]
    return ctx.gather(types, len(ctx.scope))


def end_iteration(ctx: Context, carried: Sequence[Value], mark: int) -> list[Value]:
    """What the next iteration gets: new values, but also a slot's own, another slot's, or the index."""
    if not carried and ctx.may_write and (memref := memory.some_memref(ctx)):
        position = memory.indices(ctx, memref)
        total = ctx.emit("memref.load", (memref, *position), (memory.type_of(memref).element,)).result
        ctx.emit("memref.store", (*ctx.gather([total.type], mark), memref, *position))
    values = ctx.gather([value.type for value in carried], mark)
    for slot, old in enumerate(carried):
        if slot == 0 and not old.users and values[0] is not old and ctx.choices.chance(0.8):
            values[0] = ctx.arith("addi", old, values[0])
        elif values[slot].users and ctx.option("forwarded-slots", 0.4):
            values[slot] = ctx.choices.pick([arg for arg in ctx.block.args if arg.type == old.type])
    return values


def _for(
    ctx: Context, bounds: Bounds, initial: Sequence[Value], fill: Callable[[Block, int], list[Value]]
) -> list[Value]:
    types = [value.type for value in initial]
    body = Block([bounds[0].type, *types])
    with ctx.inside(body, body.args[1:]) as mark:
        ctx.emit("scf.yield", fill(body, mark))
    return ctx.emit("scf.for", (*bounds, *initial), types, regions=[Region(body)]).results


def _loop_type(ctx: Context) -> str:
    type = ctx.int_type() if ctx.option("narrow-loops", 0.6) else "index"
    return type if int_width(type) >= 5 else "index"


@builder("for", nests=True)
def for_(ctx: Context) -> None:
    bounds = _, upper, step = _bounds(ctx, _loop_type(ctx))
    factor = ctx.value(upper.type) if ctx.option("scaled-indices", 0.8) else None

    def fill(body: Block, mark: int) -> list[Value]:
        index = body.args[0]
        if factor:  # the only use of the index
            ctx.arith(ctx.choices.pick(("muli", "addi")), *[index, factor][:: ctx.choices.pick((1, -1))])
        else:
            ctx.offer([index])
            if index.type == "index" and ctx.option("affine-bounds", 0.5):  # the size of a tile
                props = {"map": "affine_map<(d0)[s0, s1] -> (s0, -d0 + s1)>"}
                ctx.emit("affine.min", (index, step, upper), ("index",), props)
        ctx.statements(ctx.choices.between(1, 3))
        return end_iteration(ctx, body.args[1:], mark)

    _for(ctx, bounds, carried_values(ctx), fill)
    loop = ctx.block.ops[-1]
    if ctx.unit.release >= 22 and ctx.option("unsigned-loops", 0.3):
        loop.props = {"unsignedCmp": ""}


@builder("invariant")
def invariant(ctx: Context) -> None:
    """A statement on values from outside its block alone, which a pass may move there."""
    own = [value for value in ctx.scope if value.block is ctx.block]
    if len(own) < len(ctx.scope):
        hidden = ctx.withdraw(len(ctx.scope) - len(own))
        mark = len(ctx.scope)
        ctx.statements(1)
        ctx.offer([*hidden, *ctx.withdraw(mark)])


@builder("nest", nests=True)
def nest(ctx: Context) -> None:
    """Perfectly nested loops that hand their carried values straight through."""
    type = _loop_type(ctx)
    levels = [_bounds(ctx, type) for _ in range(ctx.choices.pick((2, 2, 2, 3)))]

    def fill(body: Block, mark: int) -> list[Value]:
        ctx.offer(body.args[:1])
        if levels:
            return _for(ctx, levels.pop(), body.args[1:], fill)
        ctx.statements(ctx.choices.between(0, 2))
        return end_iteration(ctx, body.args[1:], mark)

    _for(ctx, levels.pop(), carried_values(ctx), fill)


@builder("while", nests=True)
def while_(ctx: Context) -> None:
    """Counts up to a limit, before or after the test."""
    choices, type = ctx.choices, _loop_type(ctx)
    start, limit, step = ctx.small(type, 2), ctx.small(type, 5), ctx.constant(choices.between(1, 2), type)
    initial = [start, *carried_values(ctx)]
    before = Block([value.type for value in initial])
    with ctx.inside(before) as mark:
        ctx.statements(choices.below(2))
        forwarded = before.args[1:] if len(ctx.scope) == mark + len(initial) else None
        passed = [before.args[0], *(forwarded or ctx.gather(ctx.natural_types(mark, 2), mark))]
        again = ctx.compare(choices.pick(("slt", "sle")), before.args[0], limit)
        passed += [again] * choices.chance(0.15)
        ctx.emit("scf.condition", (again, *passed))
    after = Block([value.type for value in passed])
    with ctx.inside(after) as mark:
        ctx.statements(choices.between(0, 2))
        values = ctx.gather([value.type for value in initial[1:]], mark)
        ctx.emit("scf.yield", (ctx.arith("addi", after.args[0], step), *values))
    ctx.emit("scf.while", initial, [value.type for value in passed], regions=[Region(before), Region(after)])


def _parallel(ctx: Context, axes: Sequence[Bounds], initial: Sequence[Value], body: Block) -> None:
    lowers, uppers, steps = ([axis[i] for axis in axes] for i in range(3))
    props = attributes.segment_sizes(lowers, uppers, steps, initial)
    types = [value.type for value in initial]
    ctx.emit("scf.parallel", (*lowers, *uppers, *steps, *initial), types, props, [Region(body)])


@builder("reduction", nests=True)
def reduction(ctx: Context) -> None:
    axes = [_bounds(ctx, "index") for _ in range(ctx.choices.pick((1, 1, 2)))]
    initial = [ctx.value(ctx.int_type()) for _ in range(ctx.choices.pick((1, 1, 2)))]
    body = Block(["index"] * len(axes))
    with ctx.inside(body) as mark:
        ctx.may_write = False
        ctx.cast(body.args[-1], initial[0].type)
        ctx.statements(ctx.choices.between(0, 2))
        parts = ctx.gather([value.type for value in initial], mark)
        combiners = [Block([part.type] * 2) for part in parts]
        for block in combiners:
            with ctx.inside(block):
                ctx.emit("scf.reduce.return", (ctx.arith(ctx.choices.pick(_REDUCTIONS), *block.args),))
        ctx.emit("scf.reduce", parts, regions=[Region(block) for block in combiners])
    _parallel(ctx, axes, initial, body)


@builder("parallel", nests=True, writes=True)
def parallel(ctx: Context) -> None:
    def finish(axes: Sequence[Bounds], body: Block) -> None:
        body.append(Op("scf.reduce"))
        _parallel(ctx, axes, (), body)

    _in_a_row(ctx, finish)


@builder("forall", nests=True, writes=True)
def forall(ctx: Context) -> None:
    def finish(axes: Sequence[Bounds], body: Block) -> None:
        body.append(Op("scf.forall.in_parallel", regions=[Region(Block())]))
        operands: list[list[Value]] = []
        lists: dict[str, str] = {}
        for name, values in zip(("LowerBound", "UpperBound", "Step"), zip(*axes, strict=True), strict=True):
            known = {v: v.op["value"] for v in values if v.op and is_constant(v) and ctx.choices.chance(0.7)}
            items = [attributes.integer(known[value]) if value in known else attributes.DYNAMIC for value in values]
            lists[f"static{name}"] = attributes.array_text(items, "i64")
            operands.append([value for value in values if value not in known])
        props = attributes.segment_sizes(*operands, ()) | dict(sorted(lists.items()))
        ctx.emit("scf.forall", [value for group in operands for value in group], (), props, [Region(body)])

    _in_a_row(ctx, finish)


def _in_a_row(ctx: Context, finish: Callable[[Sequence[Bounds], Block], None]) -> None:
    """Loops over one range. Each iteration writes an element of its own."""
    choices = ctx.choices
    shape = choices.pick(((4,), (4,), (2, 2)))
    element = ctx.int_type()
    buffers = [memory.new_buffer(ctx, shape, element) for _ in range(2)]
    shift = choices.between(-3, 2) if ctx.option("lower-bounds", 0.5) else 0
    axes: list[Bounds] = []
    for size in shape:
        upper = ctx.constant(size + shift, "index")
        if choices.chance(0.4):
            upper = ctx.arith("minsi", ctx.variable("index"), upper)
            upper = ctx.arith("maxsi", upper, ctx.constant(shift - 2, "index"))
        axes.append((ctx.constant(shift, "index"), upper, ctx.constant(choices.pick((1, 1, 2, 3)), "index")))
    for _ in range(choices.pick((2, 1, 2, 3))):
        source, target = choices.pick(buffers), choices.pick(buffers)
        body = Block(["index"] * len(shape))
        with ctx.inside(body) as mark, memory.hidden(ctx):
            ctx.may_write = False
            own = [ctx.arith("subi", i, ctx.constant(shift, "index")) if shift else i for i in body.args]
            elsewhere = source is not target and choices.chance(0.3)
            if source is not target and ctx.option("affine-reads", 0.4):
                place = ", ".join(str(choices.below(size)) for size in shape)
                ctx.emit("affine.load", (source,), (element,), {"map": f"affine_map<() -> ({place})>"})
            else:
                ctx.emit("memref.load", (source, *(memory.indices(ctx, source) if elsewhere else own)), (element,))
            ctx.statements(choices.between(0, 1))
            if source is not target and ctx.option("mirrored-stores", 0.4):
                own = [ctx.arith("subi", ctx.constant(n - 1, "index"), i) for n, i in zip(shape, own, strict=True)]
            ctx.emit("memref.store", (*ctx.gather([element], mark), target, *own))
        finish(axes, body)
    for buffer in buffers:
        memory.load_from(ctx, buffer)
