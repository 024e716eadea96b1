"""Generic ops. Their loops are chosen to fit the tensor before them, through maps that go beyond the identity."""

import math
from collections.abc import Sequence

from ...oracle.ir import Block, Op, Region, Value, attributes
from ...oracle.ir.affine import AffineMap, Binary, Expr, Input, evaluate, substitute
from ...oracle.ir.types import element_of, int_width
from ..kinds.context import Context
from ..kinds.tensor import any_size, derived, empty, is_static, loosened, of_sizes, sizes_in, tensors_of
from ..kinds.vector import Shape
from .bodies import around_memory, binary, combined, converted, other_element
from .tensor_chains import Source, step
from .tensor_shapes import from_index

_MOST_POINTS = 72


def structured(
    ctx: Context, name: str, inputs: Sequence[Value], outputs: Sequence[Value], props: dict[str, str], body: Region
) -> Op:
    op = ctx.emit(f"linalg.{name}", (*inputs, *outputs), [each.type for each in outputs], props, [body])
    for result, output in zip(op.results, outputs, strict=True):
        if (shape := sizes_in(ctx, output)) is not None:
            tensors_of(ctx).known[result] = shape
    return op


def maps_text(maps: Sequence[AffineMap]) -> str:
    return f"[{', '.join(map(str, maps))}]"


def generic_op(
    ctx: Context,
    inputs: Sequence[Value],
    outputs: Sequence[Value],
    maps: Sequence[AffineMap],
    parallel: Sequence[bool],
    body: Region,
) -> Op:
    kinds = ", ".join(f"#linalg.iterator_type<{'parallel' if each else 'reduction'}>" for each in parallel)
    props = {"indexing_maps": maps_text(maps), "iterator_types": f"[{kinds}]"}
    return structured(ctx, "generic", inputs, outputs, props | attributes.segment_sizes(inputs, outputs), body)


def shape_for(ctx: Context, results: Sequence[Expr], extents: Sequence[int]) -> Shape:
    """The least that holds all that the subscripts reach. A size may be dynamic where another operand's is not."""

    def size(result: Expr) -> int:
        if isinstance(result, Input):
            return loosened(ctx, extents[result.position], 0.08)
        points = ([min(step, extent - 1) for extent in extents] for step in range(max(extents, default=1)))
        return loosened(ctx, 1 + max(evaluate(result, point) for point in points), 0.2)

    return tuple(map(size, results))


class _Loops:
    def __init__(self, ctx: Context) -> None:
        self.ctx, self.extents = ctx, list[int]()

    def new(self, extent: int) -> Input:
        self.extents.append(extent)
        return Input(len(self.extents) - 1)

    def over(self, size: int) -> Expr:
        """A subscript for a dimension of this size."""
        ctx, choices = self.ctx, self.ctx.choices
        if size == 1 and is_static([size]) and choices.chance(0.25):
            return 0
        if not ctx.option("odd-maps", 0.5):
            return self.new(size)
        roll = choices.below(8)
        if roll < 2 and size in self.extents:
            return Input(self.extents.index(size))
        if roll < 2 or (size == 1 and roll < 6):
            return choices.below(size)
        if roll == 2:
            return Binary("+", self.new(derived(size - 1, size)), 1)
        if roll == 3:
            return Binary("+", Binary("*", self.new(derived(size, size)), -1), size - 1)
        if roll == 4:
            return Binary("*", self.new(derived((size + 1) // 2, size)), 2)
        if roll == 5:
            return Binary("+", self.new(derived(size - 1, size)), self.new(2))
        return Binary("floordiv", self.new(2 * size), 2) if roll == 6 else Binary("mod", self.new(size + 1), int(size))

    def through(self, loop: int) -> Expr:
        """A subscript for a further operand. Two trips never meet in it."""
        if not self.ctx.option("odd-maps", 0.15):
            return Input(loop)
        reverse = Binary("+", Binary("*", Input(loop), -1), self.extents[loop] - 1)
        return self.ctx.choices.pick((reverse, Binary("+", Input(loop), 1), Binary("*", Input(loop), 2)))

    def in_any_order(self, loops: Sequence[int]) -> list[Expr]:
        return [
            self.through(loop)
            for loop in (self.ctx.choices.shuffled(loops) if self.ctx.option("permuted-maps", 0.5) else loops)
        ]


@step("linalg-generic", 0, 3, needs="linalg", nests=True)
def generic(ctx: Context, first: Source) -> None:
    choices, loops = ctx.choices, _Loops(ctx)
    rows, inputs = [[loops.over(size) for size in first.shape]], [first.value]
    while len(loops.extents) < 3 and choices.chance(0.2):
        loops.new(any_size(ctx))
    extents, every = loops.extents, range(len(loops.extents))
    if math.prod(extents) > _MOST_POINTS:
        return
    reduces = ctx.option("reductions", 0.6)
    parallel = [not (reduces and choices.chance(0.5)) for _ in every]
    for _ in range(choices.pick((0, 1, 0, 1, 2))):
        rows.append(loops.in_any_order([loop for loop in every if choices.chance(0.8)]))
    kept = [loop for loop in every if parallel[loop]]
    written = [loops.in_any_order(kept) for _ in range(choices.pick((1, 1, 1, 1, 2)))]
    if kept and ctx.option("odd-maps", 0.06):
        written[0].append(written[0][0])
    if bare := [Input(loop) for loop in every if all(Input(loop) not in row for row in (*rows, *written))]:
        rows.append(list(bare))
    for row in rows[1:]:
        element = other_element(ctx, first.element) if ctx.option("mixed-elements", 0.4) else first.element
        is_scalar = not row and choices.chance(0.5)
        inputs.append(ctx.value(element) if is_scalar else of_sizes(ctx, shape_for(ctx, row, extents), element))
    if ctx.option("scalar-operands", 0.6):
        position = choices.below(len(inputs) + 1)
        inputs.insert(position, ctx.value(first.element) if choices.chance(0.6) else of_sizes(ctx, (), first.element))
        rows.insert(position, [])

    element = first.element
    shapes = [shape_for(ctx, row, extents) for row in written]
    is_partial = [math.prod(shape) > math.prod(extents[loop] for loop in kept) for shape in shapes]
    reads = [each or not all(parallel) or choices.chance(0.2) for each in is_partial]
    outputs = [
        of_sizes(ctx, shape, element) if is_read or choices.chance(0.2) else empty(ctx, shape, element)
        for shape, is_read in zip(shapes, reads, strict=True)
    ]
    order = choices.shuffled(every) if ctx.option("permuted-maps", 0.4) else list(every)
    places: dict[Expr, Expr] = {Input(old): Input(new) for new, old in enumerate(order)}
    maps = [
        AffineMap(len(order), len(order), tuple(substitute(each, places) for each in row)) for row in (*rows, *written)
    ]
    with around_memory(ctx, element) as cell:
        body = _body(ctx, inputs, reads, element, cell, loops=len(order), reduces=not all(parallel), is_serial=not kept)
        mark = len(ctx.scope)
        generic_op(ctx, inputs, outputs, maps, [parallel[loop] for loop in order], body)
        if len(outputs) > 1 and choices.chance(0.5):
            ctx.offer(ctx.withdraw(mark)[:1])


def _body(
    ctx: Context,
    inputs: Sequence[Value],
    reads: Sequence[bool],
    element: str,
    cell: Value | None,
    *,
    loops: int,
    reduces: bool,
    is_serial: bool,
) -> Region:
    """It may ignore an input, use an outer value or an index, touch memory, or work on other tensors."""
    choices, block = ctx.choices, Block([*(element_of(each.type) for each in inputs), *[element] * len(reads)])
    outer = ctx.value(element) if ctx.option("outer-values", 0.6) else None
    with ctx.inside(block, ()):
        ctx.may_write = False
        given = [each for each in block.args[: len(inputs)] if not choices.chance(0.1)]
        terms = [converted(ctx, each, element, is_unsigned=choices.chance(0.3)) for each in given]
        terms = [each for each in terms if each.type == element] + ([outer] if outer else [])
        if loops and ctx.option("loop-indices", 0.7):
            index = ctx.emit("linalg.index", (), ("index",), {"dim": f"{choices.below(loops)} : i64"}).result
            terms.append(from_index(ctx, index, element))
        if cell and not (is_serial and reads[1:]):  # there, the second output updates it
            terms.append(ctx.emit("memref.load", (cell,), (element,)).result)
        if ctx.option("tensors-in-bodies", 0.6):
            mark = len(ctx.scope)
            ctx.offer(terms)
            ctx.statements(choices.between(1, 2))
            terms += ctx.gather([element], mark)
        terms = terms or [ctx.constant(3, element)]
        results: list[Value] = []
        for old, is_read in zip(block.args[len(inputs) :], reads, strict=True):
            if results and cell and is_serial and loops == 1 and int_width(element):
                results.append(ctx.emit("memref.atomic_rmw", (old, cell), (element,), {"kind": "1 : i64"}).result)
                continue
            value, *rest = choices.shuffled(terms)[: 2 if results else 5]
            for term in rest or [value] * choices.chance(0.5):
                value = binary(ctx, value, term)
            results.append((combined if reduces else binary)(ctx, old, value) if is_read else value)
        ctx.emit("linalg.yield", results)
    return Region(block)
