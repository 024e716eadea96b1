"""Two or three affine loop nests over shared buffers: producers and consumers, siblings, and updates in place.

A nest mostly takes over the bounds and subscripts of those before it, exactly or with a near miss.
"""

from collections.abc import Callable, Sequence

from ...oracle.dialects.combiners import BY_NAME
from ...oracle.ir import Block, Region, Value, attributes
from ...oracle.ir.affine import Binary, Expr, Input
from ...oracle.ir.types import ShapedType
from ..core.registry import builder
from ..kinds.context import Context
from . import arrays
from .affine import affine_if
from .arrays import SHAPES, Array
from .memory import type_of
from .subscripts import (
    SHIFT,
    SIZE,
    SYMBOLS,
    Loop,
    as_map,
    fitted,
    inputs_of,
    new_loop,
    new_subscript,
    plus,
    span_of_loop,
)

_REDUCTIONS = ("addi", "addi", "muli", "xori", "ori", "andi", "maxsi", "minsi", "maxui", "minui")
Subscripts = tuple[Expr, ...]


class _Nests:
    def __init__(self, ctx: Context) -> None:
        self.ctx, self.choices = ctx, ctx.choices
        self.element = ctx.int_type()
        self.rank = 2 if ctx.option("deep-nests", 0.9) else 1
        self.arrays: list[Array] = []
        """Those that are initialised."""
        self.read: list[Array] = []
        self.written: list[Array] = []
        self.subscripts: dict[Value, list[Subscripts]] = {}
        """Per buffer, all so far."""
        self.loops: list[Loop] = []
        """Those of the last nest."""
        self.values: dict[Input, Value] = {}
        self.spans = dict(SYMBOLS)
        self.depth = 0

    def add_symbols(self) -> None:
        ctx = self.ctx
        if ctx.unit.enabled & {"symbolic-bounds", "min-max-bounds", "symbolic-subscripts"}:
            for symbol, map_ in ((SIZE, "(s0 + 2) mod 7 - 2"), (SHIFT, "s0 mod 3")):
                props = {"map": f"affine_map<()[s0] -> ({map_})>"}
                narrow = ctx.cast(ctx.new_argument("i8"), "index")
                self.values[symbol] = ctx.emit("affine.apply", (narrow,), ("index",), props).result

    def shape(self) -> tuple[int, ...]:
        return SHAPES[self.rank if self.choices.chance(0.8) else self.choices.below(3)]

    # Statements

    def place(self, array: Array, width: int = 1) -> Subscripts:
        """For `width` elements in a row."""
        ctx, rank = self.ctx, len(array.shape)
        known = self.subscripts.setdefault(array.buffer, [])
        usable = [each for each in known if all(i in SYMBOLS or i.position < self.depth for i in inputs_of(each))]
        if usable and self.choices.chance(0.65):
            exprs = list(usable[-1 - self.choices.below(min(len(usable), 2))])
            if rank and self.choices.chance(0.25):
                axis = self.choices.below(rank)
                exprs[axis] = plus(exprs[axis], self.choices.pick((1, -1)))
        else:
            exprs = [new_subscript(ctx, self.depth - rank + axis, self.depth) for axis in range(rank)]
        extents = [extent - (width - 1) * (axis == rank - 1) for axis, extent in enumerate(array.shape)]
        known.append(tuple(fitted(expr, extent, self.spans) for expr, extent in zip(exprs, extents, strict=True)))
        return known[-1]

    def load(self, array: Array, place: Subscripts | None = None) -> Value:
        self.read.append(array)
        map_, operands = as_map(self.place(array) if place is None else place, self.values)
        return arrays.access(self.ctx, array.memref, map_, operands, None).result

    def store(self, value: Value, array: Array, place: Subscripts | None = None) -> None:
        map_, operands = as_map(self.place(array) if place is None else place, self.values)
        arrays.access(self.ctx, array.memref, map_, operands, value)
        self.written.append(array)

    def source(self) -> Array:
        """What was last written, as a consumer reads; or last read, as a sibling does; or any."""
        roll = self.choices.below(8)
        recent = self.written if roll < 4 else self.read if roll < 6 else []
        return recent[-1] if recent else self.choices.pick(self.arrays)

    def scalar(self) -> Value:
        ctx = self.ctx
        if self.depth and self.choices.chance(0.25):
            return ctx.cast(self.values[Input(self.choices.below(self.depth))], self.element)
        return ctx.existing(self.element) or ctx.new_argument(self.element)

    def combine(self, values: Sequence[Value]) -> Value:
        """So that a wrong operand shows, and so does an update that is lost or repeated."""
        total, *others = values or [self.scalar()]
        for other in others or ([self.scalar()] if values and self.choices.chance(0.7) else []):
            total = self.ctx.arith(self.choices.pick(("addi", "subi", "muli", "addi")), total, other)
        return total

    def assign(self, pending: Sequence[Value] = ()) -> None:
        ctx, choices = self.ctx, self.choices
        sources = [self.source() for _ in range(choices.pick((1, 1, 1, 2, 2, 0)))]
        others = [array for array in self.arrays if array not in sources] or self.arrays
        target = sources[0] if sources and ctx.option("in-place", 0.4) else choices.pick(others)
        if target.shape and not pending and type_of(target.memref).is_plain and ctx.option("vector-accesses", 0.35):
            vector = str(ShapedType("vector", (2,), self.element))
            value = ctx.emit("arith.constant", (), (vector,), {"value": f"dense<[7, 9]> : {vector}"}).result
            map_, operands = as_map(self.place(target, 2), self.values)
            ctx.emit("affine.vector_store", (value, target.memref, *operands), (), {"map": str(map_)})
            self.written.append(target)
        else:
            self.store(self.combine([*pending, *map(self.load, sources)]), target)

    def statements(self, pending: Sequence[Value] = ()) -> None:
        ctx = self.ctx
        for number in range(self.choices.between(2, 3) if ctx.option("long-bodies", 0.8) else 1):
            if not self.depth or (pending and not number) or not ctx.option("guards", 0.4):
                self.assign(() if number else pending)
                continue
            test = plus(Input(self.choices.below(self.depth)), -self.choices.below(4))
            set_, operands = as_map([test if self.choices.chance(0.6) else Binary("*", test, -1)], self.values)
            arms = [Block() for _ in range(self.choices.pick((1, 1, 2)))]
            for arm in arms:
                with ctx.inside(arm):
                    self.assign()
                    ctx.emit("affine.yield")
            condition = str(set_._replace(equalities=(self.choices.chance(0.3),)))
            affine_if(ctx, condition, operands, [*map(Region, arms), Region()][:2], ())

    # Loops

    def enter(self, loop: Loop, index: Value) -> None:
        self.spans[Input(self.depth)], self.values[Input(self.depth)] = span_of_loop(loop, self.spans), index
        self.depth += 1

    def loop(
        self, loop: Loop, initial: Sequence[Value], fill: Callable[[Sequence[Value]], Sequence[Value]]
    ) -> list[Value]:
        """`fill` gets the carried values, and gives the next ones."""
        ctx, types = self.ctx, [value.type for value in initial]
        (lower, first), (upper, second) = as_map(loop.lower, self.values), as_map(loop.upper, self.values)
        body = Block(["index", *types])
        with ctx.inside(body, body.args[1:]):
            self.enter(loop, body.args[0])
            ctx.emit("affine.yield", fill(body.args[1:]))
            self.depth -= 1
        props = {
            "lowerBoundMap": str(lower),
            **attributes.segment_sizes(first, second, initial),
            "step": f"{loop.step} : index",
            "upperBoundMap": str(upper),
        }
        return ctx.emit("affine.for", (*first, *second, *initial), types, props, [Region(body)]).results

    def band(self, loops: Sequence[Loop], fill: Callable[[], object]) -> None:
        """A perfect nest that carries nothing."""

        def body(_: object) -> Sequence[Value]:
            self.band(loops[1:], fill)
            return ()

        if loops:
            self.loop(loops[0], (), body)
        else:
            fill()

    def next_loops(self) -> list[Loop]:
        count = self.rank if self.choices.chance(0.85) else self.choices.pick((1, 2, 2, 3))
        longest = (7, 5, 3)[count - 1]
        kept = self.loops[:count] if len(self.loops) >= count and self.choices.chance(0.6) else []
        self.loops = [
            kept[level] if kept and self.choices.chance(0.85) else new_loop(self.ctx, level, longest)
            for level in range(count)
        ]
        return self.loops

    def initial_values(self) -> list[Value]:
        if not self.ctx.option("carried-values", 0.4):
            return []
        values = [self.scalar() for _ in range(self.choices.pick((1, 1, 2, 2, 3)))]
        return [values[0] if self.ctx.option("repeated-operands", 0.4) else value for value in values]

    def next_value(self, old: Value, carried: Sequence[Value], part: Value | None) -> Value:
        """A reduction, some other recurrence, or any value in scope."""
        if not part and self.ctx.option("forwarded-slots", 0.35):
            return self.choices.pick(carried) if self.choices.chance(0.5) else self.scalar()
        return self.ctx.arith(self.choices.pick((*_REDUCTIONS, "subi", "subi")), old, part or self.load(self.source()))

    def nest(self, loops: Sequence[Loop]) -> list[Value]:
        def body(carried: Sequence[Value]) -> Sequence[Value]:
            is_imperfect = bool(loops[1:]) and self.ctx.option("imperfect-nests", 0.6)
            if is_imperfect and self.choices.chance(0.6):
                self.statements()
            results = self.nest(loops[1:]) if loops[1:] else []
            is_idle = not (loops[1:] or carried)
            if results[len(carried) :] or is_idle or ((is_imperfect or not loops[1:]) and self.choices.chance(0.5)):
                self.statements(results[len(carried) :])
            return [self.next_value(old, carried, results[i] if results[i:] else None) for i, old in enumerate(carried)]

        return self.loop(loops[0], self.initial_values(), body)

    # Nests of special kinds

    def everywhere(self, array: Array, fill: Callable[[Subscripts], object]) -> None:
        place = tuple(map(Input, range(len(array.shape))))
        self.loops = [Loop((0,), (extent,)) for extent in array.shape]
        self.subscripts.setdefault(array.buffer, []).append(place)
        self.band(self.loops, lambda: fill(place))

    def produce(self, array: Array) -> None:
        """Give each cell of a new buffer a value of its own."""
        source = self.choices.pick([each for each in self.arrays if each.shape == array.shape] or self.arrays)

        def fill(place: Subscripts) -> None:
            values = [self.load(source, place if source.shape == array.shape else None)]
            if source.shape != array.shape:
                values += [self.ctx.cast(self.values[Input(level)], self.element) for level in range(len(place))]
            self.store(self.combine(values), array, place)

        self.everywhere(array, fill)
        self.arrays.append(array)

    def observe(self, array: Array) -> None:
        output = arrays.argument(self.ctx, array.shape, self.element)
        self.everywhere(array, lambda place: self.store(self.load(array, place), output, place))

    def own_cell(self, target: Array, levels: int) -> None:
        """An assignment in which no two trips of the outermost `levels` loops touch the same cell."""
        own = [plus(Input(level), -self.spans[Input(level)][0]) for level in range(levels)]
        place = (*own, *self.place(target)[levels:])
        sources = [array for array in self.arrays if array.buffer is not target.buffer]
        values = [self.load(self.choices.pick(sources))]
        if self.ctx.option("in-place", 0.5):
            values.append(self.load(target, (*own, *self.place(target)[levels:])))
        self.store(self.combine(values), target, place)

    def parallel(self) -> None:
        ctx = self.ctx
        target = self.choices.pick([array for array in self.arrays if array.shape and not array.source])
        loops = [new_loop(ctx, 0, 4) for _ in target.shape]
        kinds = [self.choices.pick(("addi", "muli", "ori", "andi")) for _ in range(self.choices.pick((0, 0, 1, 2)))]
        kinds = ["assign"] if ctx.option("assigning-reductions", 1) else kinds
        kinds = kinds if ctx.unit.release and self.element != "index" else []
        body = Block(["index"] * len(loops))
        with ctx.inside(body, ()):
            for loop, index in zip(loops, body.args, strict=True):
                self.enter(loop, index)
            self.own_cell(target, len(loops))
            ctx.emit("affine.yield", [self.scalar() for _ in kinds])
            self.depth = 0
        props = {"reductions": f"[{', '.join(BY_NAME[kind].attribute for kind in kinds)}]"}
        props["steps"] = str([loop.step for loop in loops])
        operands: list[Value] = []
        for side, groups in (("lower", [loop.lower for loop in loops]), ("upper", [loop.upper for loop in loops])):
            map_, inputs = as_map([expr for group in groups for expr in group], self.values)
            counts = [len(group) for group in groups]
            listed = counts if len(set(counts)) > 1 else counts[0]
            props |= {
                f"{side}BoundsGroups": f"dense<{listed}> : tensor<{len(loops)}xi32>",
                f"{side}BoundsMap": str(map_),
            }
            operands += inputs
        ctx.emit("affine.parallel", operands, [self.element] * len(kinds), dict(sorted(props.items())), [Region(body)])


@builder("loop-nests", nests=True, writes=True, needs="affine")
def loop_nests(ctx: Context) -> None:
    nests, choices = _Nests(ctx), ctx.choices
    nests.add_symbols()
    for number in range(choices.between(2, 3)):
        make = arrays.global_ if ctx.option("global-arrays", 0.4) else arrays.argument
        nests.arrays.append(make(ctx, nests.shape() if number else SHAPES[nests.rank], nests.element))
    locals_ = [arrays.local(ctx, nests.shape(), nests.element) for _ in range(2) if ctx.option("local-arrays", 0.6)]
    for array in locals_:
        nests.produce(array)
    if ctx.option("aliased-views", 1):
        nests.arrays.append(arrays.view(ctx, choices.pick(nests.arrays)))
    for _ in range(max(1, choices.between(2, 3) - len(locals_))):
        choices.next_cell()
        if ctx.option("loose-accesses", 0.5):
            nests.statements()
        if ctx.option("parallel-loops", 0.35):
            nests.parallel()
        else:
            nests.nest(nests.next_loops())
    if ctx.option("loose-accesses", 0.5):
        nests.load(nests.source())
    for array in locals_:
        # Fusion does most with a buffer that only its consumer sees.
        if not (array in nests.read and ctx.option("temporaries", 0.9)):
            nests.observe(array)


@builder("independent-nest", nests=True, writes=True, needs="affine")
def independent_nest(ctx: Context) -> None:
    """A function's first op: a loop whose trips share nothing but plain reductions."""
    nests, choices = _Nests(ctx), ctx.choices
    nests.arrays = [arrays.argument(ctx, shape, nests.element) for shape in (SHAPES[2], nests.shape(), nests.shape())]
    start = choices.between(-1, 1) if ctx.option("lower-bounds", 0.5) else 0
    upper: tuple[Expr, ...] = (start + choices.between(2, 6),)
    if ctx.option("dynamic-trips", 0.7):
        nests.values[SIZE], upper = ctx.new_argument("index"), (plus(Binary("mod", SIZE, 8), start - 1),)
    outer = Loop((start,), upper, 2 if ctx.option("long-steps", 0.5) else 1)

    def reductions(carried: Sequence[Value]) -> list[Value]:
        return [
            ctx.arith(choices.pick(_REDUCTIONS), old, nests.load(choices.pick(nests.arrays[1:]))) for old in carried
        ]

    def body(carried: Sequence[Value]) -> Sequence[Value]:
        ctx.withdraw(len(ctx.scope) - len(carried))
        for _ in range(choices.pick((1, 1, 2))):
            inner = new_loop(ctx, 1, 4)
            if initial := nests.initial_values():
                total = nests.combine(nests.loop(inner, initial, reductions))
                nests.store(total, nests.arrays[0], (plus(Input(0), -start), choices.below(3)))
            else:
                nests.band([inner] * choices.pick((1, 1, 1, 0)), lambda: nests.own_cell(nests.arrays[0], 1))
        return reductions(carried)

    nests.loop(outer, nests.initial_values(), body)
