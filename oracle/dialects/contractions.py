"""A large sum of products, done at once with NumPy. It gives what running the body at each point would."""

import importlib
import math
from collections.abc import Sequence
from typing import Any

from ..execution.floats import format_of
from ..execution.machine import Machine
from ..execution.registry import Structure, entry_of
from ..execution.stops import Misfit
from ..execution.values import Datum, wrap
from ..ir import Op, Region, Value
from ..ir.affine import Input, evaluate
from ..ir.equality import significant
from ..ir.types import float_width, int_width
from .holders import Holder
from .parallelism import OPEN_ORDER

FEWEST_POINTS = 4096
_PAIRS = (("arith.addi", "arith.muli"), ("arith.addf", "arith.mulf"))


def _casts(body: Region) -> list[Op | None] | None:
    """For a body that adds the product of its two inputs to its output: what converts each input, if anything."""
    *ops, end = body.entry.ops
    if len(body.entry.args) != 3 or len(ops) < 2 or (ops[-2].name, ops[-1].name)[::-1] not in _PAIRS:
        return None
    *casts, product, total = ops
    if end.operands != total.results or set(total.operands) != {body.entry.args[2], product.result}:
        return None
    if any(significant(op) for op in ops) or not all(
        entry_of(op.name).compute and len(op.operands) == 1 for op in casts
    ):
        return None
    sources: dict[Value, Op | None] = {
        value.op.operands[0] if value.op in casts and value.op else value: value.op for value in product.operands
    }
    inputs = body.entry.args[:2]
    is_plain = set(sources) == set(inputs) and len(casts) == sum(each is not None for each in sources.values())
    return [sources[each] for each in inputs] if is_plain else None


def contracted(
    machine: Machine, structure: Structure, body: Region, extents: Sequence[int], holders: Sequence[Holder]
) -> bool:
    """False, with nothing written, if the op is small or no such sum, or has an element that is no number."""
    if math.prod(extents) < FEWEST_POINTS or structure.inputs != 2 or (casts := _casts(body)) is None:
        return False
    kept = [result.position for result in structure.maps[2].results if isinstance(result, Input)]
    parallel = [loop for loop, is_parallel in enumerate(structure.parallel) if is_parallel]
    if len(kept) < len(structure.maps[2].results) or sorted(kept) != parallel:
        return False
    machine.burn(math.prod(extents) // 512 + sum(math.prod(each.sizes) for each in holders) // 4)
    columns = [
        [machine.evaluate(cast, (each,))[0] for each in holder.elements()] if cast else holder.elements()
        for holder, cast in zip(holders, [*casts, None], strict=True)
    ]
    element = body.entry.args[2].type
    if int_width(element) > 64 or not all({int, float}.issuperset(map(type, column)) for column in columns):
        return False
    numpy: Any = importlib.import_module("numpy")  # only now, since that takes longer than a whole `check`
    *factors, initial = (
        numpy.array(column, numpy.float64 if float_width(element) else numpy.int64).reshape(holder.sizes)
        for column, holder in zip(columns, holders, strict=True)
    )
    grid = numpy.indices(extents, sparse=True)
    for side, factor in enumerate(factors):
        subscripts = tuple(evaluate(result, grid) for result in structure.maps[side].results)
        for indices, size in zip(subscripts, holders[side].sizes, strict=True):
            if numpy.min(indices) < 0 or numpy.max(indices) >= size:
                raise Misfit("access out of bounds", size, int(numpy.max(indices)) + 1, is_bound=True)
        factors[side] = factor[subscripts]

    def summed(left: Any, right: Any) -> Any:
        loops = list(range(len(extents)))
        return numpy.einsum(numpy.broadcast_to(left, extents), loops, numpy.broadcast_to(right, extents), loops, kept)

    with numpy.errstate(all="ignore"):
        totals: list[Any] = (initial + summed(*factors)).ravel().tolist()
        results: list[Datum]
        if float_width(element):
            # Whole numbers add up in any order, while the sum of their sizes is exact and does not start from -0.0.
            sizes = abs(initial) + summed(*map(abs, factors))
            is_exact = (sizes <= min(2 ** format_of(element).precision - 1, format_of(element).largest)) & (
                initial % 1 == 0
            )
            is_exact &= ~(numpy.signbit(initial) & (sizes == 0)) & all((each % 1 == 0).all() for each in factors)
            origin = machine.open(OPEN_ORDER, structure.maps, element, columns) if not is_exact.all() else None
            results = [
                total + 0.0 if exact else machine.open(OPEN_ORDER, origin, position)
                for position, (total, exact) in enumerate(zip(totals, is_exact.ravel().tolist(), strict=True))
            ]
        else:
            results = [wrap(total, int_width(element)) for total in totals]
    holders[2].assign(range(len(results)), results)
    return True
