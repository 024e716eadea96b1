"""What parallel loops share. Iterations run in order, and what another order could change is undefined or open."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from ..execution.floats import format_of
from ..execution.heap import Accesses
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.stops import DATA_RACE, Inconclusive, Undefined
from ..execution.values import Operands
from ..ir import Op

T = TypeVar("T")
OPEN_ORDER = Reason(Why.OPEN, "order of a reduction")


def points_in(machine: Machine, ranges: Sequence[Iterable[int]]) -> Iterator[tuple[int, ...]]:
    axes = [list(itertools.islice(each, machine.fuel + 1)) for each in ranges]
    machine.burn(sum(map(len, axes)))
    return itertools.product(*axes)


def racing(machine: Machine, op: Op, iterations: Iterable[T], *, is_watched: bool = True) -> Iterator[T]:
    """Whatever the caller does to memory with one of these must not depend on what it does with another."""
    heap, earlier = machine.heap, Accesses()
    for iteration in iterations:
        depth, mine = len(heap.stack), Accesses()
        heap.watchers += [mine] * is_watched
        yield iteration
        del heap.watchers[len(heap.watchers) - is_watched :]
        heap.unwind(depth, op)
        if mine.races_with(earlier):
            raise Undefined(DATA_RACE)
        if any(
            cell in earlier.updates and (not how or earlier.updates[cell] != how) for cell, how in mine.updates.items()
        ):
            raise Inconclusive(Reason(Why.OPEN, "order of atomic updates"))
        earlier.include(mine)


def in_parallel(machine: Machine, op: Op, arguments: Iterable[Operands]) -> Iterator[Operands]:
    """Run the op's body on each list of arguments, and give what it yields there."""
    return (machine.enter(op.regions[0], each) for each in racing(machine, op, arguments))


def is_order_free(combiner: str, type: str, terms: Sequence[Any]) -> bool:
    """Whether this op gives one result for floats in any order: no part of their sum or product needs rounding."""
    is_sum = combiner == "arith.addf"
    if not (is_sum or combiner == "arith.mulf") or any(map(math.isnan, terms)):
        return True
    if is_sum and all(repr(term) == "-0.0" for term in terms):  # it may start from either zero
        return False
    precision, least, largest = format_of(type)
    if len(terms) < 3 or (
        is_sum and all(map(float.is_integer, terms)) and sum(map(abs, terms)) < min(2**precision, largest)
    ):
        return True
    sizes = [abs(Fraction(term)) for term in terms if term and math.isfinite(term)]
    units = [Fraction(size.numerator & -size.numerator, size.denominator) for size in sizes]
    if is_sum:
        return not sizes or (sum(sizes) <= largest and sum(sizes) <= min(units) * 2**precision)
    is_in_range = (
        math.prod(max(size, 1) for size in sizes) <= largest and math.prod(min(size, 1) for size in sizes) >= least
    )
    return is_in_range and math.prod(size / unit for size, unit in zip(sizes, units, strict=True)) < 2**precision
