"""Reductions, scans and contractions. The docs give them no order, so a float result that depends on it is open."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from ..execution.floats import holds
from ..execution.literals import width_of
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import computes
from ..execution.stops import Inconclusive, Meaningless, OpenEachTime
from ..execution.values import POISON, Datum, Open, Operands, Shaped, points
from ..ir import Op, attributes
from ..ir.affine import affine_map
from ..ir.types import element_of, float_width
from . import vector_axes as axes
from .combiners import BY_NAME, Combiner
from .lanes import MASKED_OFF, Point, apply, at, is_on, made, maskable, on_shapes
from .math import fused_multiply_add
from .parallelism import OPEN_ORDER, is_order_free

INTEGER_KINDS = {
    **{"add": "addi", "mul": "muli", "and": "andi", "or": "ori", "xor": "xori"},
    **{"minsi": "mins", "maxsi": "maxs", "minui": "minu", "maxui": "maxu"},
}
FLOAT_KINDS = {"add": "addf", "mul": "mulf", **{each: each for each in ("minnumf", "maxnumf", "minimumf", "maximumf")}}
_FUSED = Reason(Why.OPEN, "a product that may be rounded or fused")
_NO_LANE = Reason(Why.OPEN, "a float reduction of no lane")

computes("vector.fma", family="fma", scalar_form="math.fma")(fused_multiply_add)


def _combiner(op: Op, type: str) -> Combiner:
    (kind,) = attributes.flags(op.get("kind")) or ["add"]
    if not (name := (FLOAT_KINDS if float_width(type) else INTEGER_KINDS).get(kind)):
        raise Meaningless("a combining kind that does not suit its type")
    return BY_NAME[name]


def _combined(machine: Machine, op: Op, type: str, terms: Sequence[Any]) -> Datum:
    combiner = _combiner(op, type)
    machine.burn(len(terms) // 2)
    if any(term is POISON for term in terms):
        return POISON
    if not terms:
        return combiner.neutral(type) if combiner.neutral and not float_width(type) else machine.open(_NO_LANE, op.name)
    if float_width(type) and (
        any(isinstance(term, Open) for term in terms) or not is_order_free(combiner.op, type, terms)
    ):
        return machine.open(OPEN_ORDER, combiner.name, type, sorted(map(repr, terms)))
    flags = op.get("fastmath") if float_width(type) else None
    if len(terms) == 1 and attributes.flags(flags):  # they hold of a lone lane too
        return apply(machine, "arith.maximumf", (type,) * 3, terms[0], terms[0], flags=flags)
    return reduce(lambda a, b: apply(machine, combiner.op, (type,) * 3, a, b, flags=flags), terms)


def _product(machine: Machine, type: str, a: Any, b: Any, *, may_fuse: bool) -> Datum:
    if not float_width(type):
        return apply(machine, "arith.muli", (type,) * 3, a, b)
    is_finite = all(isinstance(each, float) and math.isfinite(each) for each in (a, b))
    if may_fuse and is_finite and not holds(Fraction(a) * Fraction(b), type):
        return machine.open(_FUSED, type, sorted((a, b)))
    return apply(machine, "arith.mulf", (type,) * 3, a, b)


@maskable("vector.reduction")
def reduction(machine: Machine, op: Op, operands: Operands, mask: Shaped | None) -> Operands:
    source = operands[0]
    lanes = [source.at(point) for point in points(source.sizes) if is_on(mask, point)]
    return (_combined(machine, op, op.result.type, [*operands[1:], *lanes]),)


def _reduced(machine: Machine, op: Op, accumulator: Datum, terms: dict[Point, list[Datum]]) -> Operands:
    type = element_of(op.result.type)
    return (
        made(machine, op.result, lambda point: _combined(machine, op, type, [at(accumulator, point), *terms[point]])),
    )


@maskable("vector.multi_reduction", axes=axes.MULTI_REDUCTION)
def multi_reduction(machine: Machine, op: Op, operands: Operands, mask: Shaped | None) -> Operands:
    source, gone = operands[0], attributes.integers(op["reduction_dims"])
    if not gone:
        raise OpenEachTime("a reduction over no dimension")
    terms: dict[Point, list[Datum]] = defaultdict(list)
    for point in points(source.sizes):
        if is_on(mask, point):
            terms[tuple(index for axis, index in enumerate(point) if axis not in gone)].append(source.at(point))
    return _reduced(machine, op, operands[1], terms)


def _promoted(machine: Machine, vector: Shaped, old: str, new: str) -> Shaped:
    if old == new:
        return vector
    narrow, wide = (float_width(type) or width_of(type) for type in (old, new))
    if narrow >= wide or bool(float_width(old)) != bool(float_width(new)):
        raise Inconclusive("a contraction into a type that is not wider")
    name = "arith.extf" if float_width(old) else "arith.extsi"
    return vector._replace(elements=tuple(apply(machine, name, (old, new), each) for each in vector.elements))


@maskable("vector.contract", axes=axes.CONTRACTION)
def contract(machine: Machine, op: Op, operands: Operands, mask: Shaped | None) -> Operands:
    type, maps = element_of(op.result.type), axes.indexing_maps(op)
    left, right = (_promoted(machine, operands[i], element_of(op.operands[i].type), type) for i in (0, 1))
    first, second, kept = map(axes.dimensions, maps)
    sizes = dict(zip((*first, *second), (*left.sizes, *right.sizes), strict=True))
    space = tuple(sizes[axis] for axis in range(affine_map(maps[0]).inputs))
    machine.burn(math.prod(space))
    terms: dict[Point, list[Datum]] = defaultdict(list)
    for point in points(space):
        if is_on(mask, point):
            a, b = left.at([point[axis] for axis in first]), right.at([point[axis] for axis in second])
            terms[tuple(point[axis] for axis in kept)].append(_product(machine, type, a, b, may_fuse=True))
    return _reduced(machine, op, operands[2], terms)


@maskable("vector.outerproduct", axes=axes.OUTER_PRODUCT)
def outerproduct(machine: Machine, op: Op, operands: Operands, mask: Shaped | None) -> Operands:
    type, (left, right, *accumulator) = element_of(op.result.type), operands

    def element(point: Point) -> Datum:
        before = [each.at(point) for each in accumulator]
        if not is_on(mask, point):
            return before[0] if before else machine.open(MASKED_OFF, op.name)
        product = _product(machine, type, left.at(point[:1]), at(right, point[1:]), may_fuse=bool(before))
        return _combined(machine, op, type, [*before, product]) if before else product

    return (made(machine, op.result, element),)


@on_shapes("vector.matrix_multiply")
def matrix_multiply(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Of matrices that are stored by columns."""
    rows, inner = (attributes.integer(op[name]) for name in ("lhs_rows", "lhs_columns"))
    type, left, right = element_of(op.result.type), operands[0].elements, operands[1].elements

    def element(point: Point) -> Datum:
        column, row = divmod(point[0], rows)
        pairs = [(left[k * rows + row], right[column * inner + k]) for k in range(inner)]
        return _combined(machine, op, type, [_product(machine, type, a, b, may_fuse=True) for a, b in pairs])

    return (made(machine, op.result, element),)


@on_shapes("vector.scan", axes=axes.SCAN)
def scan(machine: Machine, op: Op, operands: Operands) -> Operands:
    """As its lowering has it, only an exclusive scan starts from the initial value."""
    source, initial = operands
    axis, inclusive = attributes.integer(op["reduction_dim"]), op["inclusive"] == "true"

    def element(point: Point) -> Datum:
        before, after = point[:axis], point[axis + 1 :]
        terms = [source.at((*before, index, *after)) for index in range(point[axis] + inclusive)]
        terms = terms if inclusive else [initial.at((*before, *after)), *terms]
        return _combined(machine, op, element_of(op.operands[0].type), terms)

    last = source.sizes[axis] - 1
    totals = made(machine, op.results[1], lambda point: element((*point[:axis], last, *point[axis:])))
    return made(machine, op.results[0], element), totals
