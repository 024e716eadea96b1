"""Affine expressions are exact. Lowerings may assume that they never overflow, so that is left open."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from typing import TypeVar

from ..execution.literals import dense
from ..execution.machine import Machine
from ..execution.registry import Effect, Execute, Simplification, executes, leave
from ..execution.stops import (
    Limit,
    OpenOrUndefined,
    OpenResult,
    PoisonOrUndefined,
    Undefined,
)
from ..execution.values import POISON, Datum, Operands
from ..ir import Op, attributes
from ..ir.affine import DIVISIONS, Binary, Expr, Input, affine_map, operate, parts
from . import vector_memory
from .combiners import Combiner, combiners_of
from .control import as_plain_if, carried, decided, iterate, note_trips, speculated, yielded
from .memref import prefetch
from .parallelism import OPEN_ORDER, in_parallel, points_in

T = TypeVar("T")
_MAP = ("map",)

executes("affine.yield", terminator=True)(leave)


def _fits(value: int) -> int:
    if not -(2**63) < value < 2**63:  # a sum may be taken apart and negated, so the minimum is out too
        raise OpenResult("affine expression overflows")
    return value


def _value(expr: Expr, inputs: Operands) -> int | None:
    if isinstance(expr, int):
        return expr
    if isinstance(expr, Input):
        return inputs[expr.position]
    a, b = _value(expr.left, inputs), _value(expr.right, inputs)
    if expr.operator in DIVISIONS:
        _require_divisor(b)
    if a is None or b is None:
        return POISON
    return _fits(operate(expr.operator, a, b))


def _require_divisor(value: int | None) -> None:
    if value is None:
        raise PoisonOrUndefined("affine division by poison")
    if value <= 0:
        raise OpenOrUndefined("affine division by a value that is not positive")


@lru_cache(maxsize=2048)
def _apply(text: str, *inputs: int | None) -> Operands:
    results = affine_map(text).results
    try:
        return tuple(_value(expr, inputs) for expr in results)
    except OpenResult:  # an overflow must not hide a division that may trap
        for part in (part for expr in results for part in parts(expr)):
            if isinstance(part, Binary) and part.operator in DIVISIONS:
                try:
                    _require_divisor(_value(part.right, inputs))
                except OpenResult as raised:
                    raise OpenOrUndefined(raised.reason) from None
        raise


def _steering(text: str, inputs: Operands) -> Operands:
    """Values that decide control flow or an address, and so must not be open."""
    try:
        return _apply(text, *inputs)
    except PoisonOrUndefined:
        return [POISON] * len(affine_map(text).results)
    except OpenResult as raised:
        raise Limit(raised.reason) from None


def _some(candidates: Iterable[T]) -> list[T]:
    """The verifiers of older releases let a bound have no expression at all."""
    if not (values := list(candidates)):
        raise Undefined("a bound has no value")
    return values


def _extremum(pick: Callable[[Sequence[int]], int]) -> Execute:
    def execute(machine: Machine, op: Op, operands: Operands) -> Operands:
        values = _some(_apply(op["map"], *operands))
        if POISON in values:
            return (POISON,)
        _fits(max(values) - min(values))  # simplifications compare two results by subtracting them
        return (pick(values),)

    return execute


executes("affine.apply", maps=_MAP, applies=True)(_extremum(min))
executes("affine.min", maps=_MAP)(_extremum(min))
executes("affine.max", maps=_MAP)(_extremum(max))


def _shorter_steps(original: Op) -> Iterator[Simplification]:
    def edit(step: int, op: Op, _: object) -> None:
        op.props = {**op.props, "step": f"{step} : index"}

    return (partial(edit, step) for step in (1, 2) if step < attributes.integer(original["step"]))


@executes(
    "affine.for",
    effects=Effect.NESTED,
    loop=True,
    counted=True,
    maps=["lowerBoundMap", "upperBoundMap"],
    flows=carried,
    simpler=_shorter_steps,
)
def for_(machine: Machine, op: Op, operands: Operands) -> Operands:
    split, first = affine_map(op["lowerBoundMap"]).inputs, len(operands) - len(op.results)
    lower = max(_some(speculated(op, value) for value in _steering(op["lowerBoundMap"], operands[:split])))
    upper = min(_some(speculated(op, value) for value in _steering(op["upperBoundMap"], operands[split:first])))
    return iterate(machine, op, _range(machine, lower, upper, attributes.integer(op["step"])), operands[first:])


def _range(machine: Machine, lower: int, upper: int, step: int) -> range:
    if upper + step >= 2**63 or abs(upper - lower) >= 2**63:
        raise Limit("induction variable overflows")
    if step <= 0:
        raise Undefined("loop step is not positive")
    note_trips(machine, lower, upper, step)
    return range(lower, upper, step)


@executes("affine.parallel", maps=["lowerBoundsMap", "upperBoundsMap"], effects=Effect.NESTED, loop=True, counted=True)
def parallel(machine: Machine, op: Op, operands: Operands) -> Operands:
    rank, split = len(op.regions[0].entry.args), affine_map(op["lowerBoundsMap"]).inputs

    def bounds(side: str, inputs: Operands, pick: Callable[[Iterable[int]], int]) -> list[int]:
        values = map(decided, _steering(op[f"{side}BoundsMap"], inputs))
        groups = dense(op[f"{side}BoundsGroups"], "i32", rank)
        return [pick(_some(itertools.islice(values, int(count)))) for count in groups]

    lower, upper = bounds("lower", operands[:split], max), bounds("upper", operands[split:], min)
    steps = [attributes.integer(step) for step in op["steps"].strip("[]").split(", ") if step]
    trips = list(in_parallel(machine, op, points_in(machine, list(map(partial(_range, machine), lower, upper, steps)))))
    combiners = combiners_of(op)
    return [
        _reduce(machine, combiners[i], result.type, [parts[i] for parts in trips])
        for i, result in enumerate(op.results)
    ]


def _reduce(machine: Machine, combiner: Combiner, type: str, parts: Sequence[Datum]) -> Datum:
    if not parts and combiner.neutral:
        return combiner.neutral(type)
    # One value may or may not be combined with the neutral one, which makes a difference to a zero's sign.
    if not parts or not (combiner.is_order_free or (len(parts) == 1 and repr(parts[0]) != "-0.0")):
        return machine.open(OPEN_ORDER, combiner.name, *parts)
    return reduce(partial(combiner.apply, machine, type), parts)


@executes("affine.if", maps=["condition"], effects=Effect.NESTED, flows=yielded, simpler=as_plain_if)
def if_(machine: Machine, op: Op, operands: Operands) -> Operands:
    values = [speculated(op, value) for value in _steering(op["condition"], operands)]
    constraints = zip(values, affine_map(op["condition"]).equalities, strict=True)
    region = op.regions[0 if all(v == 0 if equality else v >= 0 for v, equality in constraints) else 1]
    return machine.enter(region) if region.blocks else ()


@executes("affine.load", maps=_MAP, effects=Effect.READ)
def load(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (machine.heap.load(operands[0], _steering(op["map"], operands[1:])),)


@executes("affine.store", maps=_MAP, effects=Effect.WRITE)
def store(machine: Machine, op: Op, operands: Operands) -> Operands:
    machine.heap.store(operands[0], operands[1], _steering(op["map"], operands[2:]))
    return ()


@executes("affine.vector_load", maps=_MAP, effects=Effect.READ)
def vector_load(machine: Machine, op: Op, operands: Operands) -> Operands:
    return vector_memory.read(machine, op, operands[0], _steering(op["map"], operands[1:]))


@executes("affine.vector_store", maps=_MAP, scalar_form="affine.store", effects=Effect.WRITE)
def vector_store(machine: Machine, op: Op, operands: Operands) -> Operands:
    return vector_memory.write(machine, op, operands[0], operands[1], _steering(op["map"], operands[2:]))


executes("affine.prefetch", maps=_MAP, effects=Effect.UNKNOWN)(prefetch)


def _basis(op: Op, dynamic: Operands) -> list[int]:
    static = op.get("static_basis")  # MLIR 19 has operands only
    return list(dynamic if static is None else attributes.mixed(static, iter(dynamic)))


@executes("affine.delinearize_index")
def delinearize_index(machine: Machine, op: Op, operands: Operands) -> Operands:
    count = len(op.results)
    rest, basis = operands[0], _basis(op, operands[1:])
    if POISON in operands[1:] or (rest is POISON and min(basis, default=1) <= 0):
        raise PoisonOrUndefined("delinearization with a poison basis or index")
    if rest is POISON:
        return [POISON] * count
    # The outermost element is never used. It has to be positive since 20, where it became optional.
    if any(size <= 0 for size in (basis if op.get("static_basis") else basis[len(basis) - count + 1 :])):
        raise Undefined("basis is not positive")
    if len(basis) == count and not 0 <= rest < math.prod(basis):
        raise OpenResult("index outside its basis")
    _fits(math.prod(basis))
    digits: list[int] = []
    for size in reversed(basis[len(basis) - count + 1 :]):
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [rest, *reversed(digits)]


@executes("affine.linearize_index")
def linearize_index(machine: Machine, op: Op, operands: Operands) -> Operands:
    if POISON in operands:
        return (POISON,)
    count = attributes.array(op["operandSegmentSizes"])[0]
    digits, basis = operands[:count], _basis(op, operands[count:])
    bounded = list(zip(reversed(digits), reversed(basis), strict=False))
    hinted = bounded if op.get("disjoint") is not None else bounded[count - 1 :]
    if any(not 0 <= digit < size for digit, size in hinted) or any(size <= 0 for size in basis):
        raise OpenResult("index outside its basis")
    total, stride = 0, 1
    for position, digit in enumerate(reversed(digits)):
        total = _fits(total + _fits(digit * stride))
        if position < len(basis):
            stride = _fits(stride * basis[-1 - position])
    return (total,)
