"""Affine expressions are exact. Lowerings may assume that they never overflow, so that is left open."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from ..execution.machine import Machine
from ..execution.registry import Effect, Execute, executes, leave
from ..execution.stops import (
    Limit,
    OpenOrUndefined,
    OpenResult,
    PoisonOrUndefined,
    Undefined,
)
from ..execution.values import POISON, Operands
from ..ir import Op, attributes
from ..ir.affine import Expr, Input, affine_map
from .control import as_plain_if, carried, iterate, speculated, yielded

executes("affine.yield", terminator=True)(leave)


def _fits(value: int) -> int:
    if not -(2**63) < value < 2**63:  # the minimum is out too: lowering a division negates it
        raise OpenResult("affine expression overflows")
    return value


def _value(expr: Expr, inputs: Operands) -> int | None:
    if isinstance(expr, int):
        return expr
    if isinstance(expr, Input):
        return inputs[expr.position]
    a, b = _value(expr.left, inputs), _value(expr.right, inputs)
    if b is None and expr.operator not in "+*":
        raise PoisonOrUndefined("affine division by poison")
    if a is None or b is None:
        return POISON
    if expr.operator == "+":
        return _fits(a + b)
    if expr.operator == "*":
        return _fits(a * b)
    if b <= 0:
        raise OpenOrUndefined("affine division by a value that is not positive")
    _fits(a)
    return a % b if expr.operator == "mod" else a // b if expr.operator == "floordiv" else -(-a // b)


@lru_cache(maxsize=2048)
def _apply(text: str, *inputs: int | None) -> Operands:
    return tuple(_value(expr, inputs) for expr in affine_map(text).results)


def _steering(text: str, inputs: Operands) -> Operands:
    """Values that decide control flow or an address, and so must not be open."""
    try:
        return _apply(text, *inputs)
    except PoisonOrUndefined:
        return [POISON] * len(affine_map(text).results)
    except OpenResult as raised:
        raise Limit(raised.reason) from None


def _extremum(pick: Callable[[Sequence[int]], int]) -> Execute:
    def execute(machine: Machine, op: Op, operands: Operands) -> Operands:
        values = _apply(op["map"], *operands)
        if POISON in values:
            return (POISON,)
        _fits(max(values) - min(values))  # simplifications compare two results by subtracting them
        return (pick(values),)

    return execute


executes("affine.apply")(_extremum(min))
executes("affine.min")(_extremum(min))
executes("affine.max")(_extremum(max))


@executes("affine.for", effects=Effect.NESTED, loop=True, counted=True, flows=carried)
def for_(machine: Machine, op: Op, operands: Operands) -> Operands:
    split, first = affine_map(op["lowerBoundMap"]).inputs, len(operands) - len(op.results)
    lower = max([speculated(op, value) for value in _steering(op["lowerBoundMap"], operands[:split])])
    upper = min([speculated(op, value) for value in _steering(op["upperBoundMap"], operands[split:first])])
    step = attributes.integer(op["step"])
    if upper + step >= 2**63 or abs(upper - lower) >= 2**63:
        raise Limit("induction variable overflows")
    return iterate(machine, op, range(lower, upper, step), operands[first:])


@executes("affine.if", effects=Effect.NESTED, flows=yielded, simpler=as_plain_if)
def if_(machine: Machine, op: Op, operands: Operands) -> Operands:
    values = [speculated(op, value) for value in _steering(op["condition"], operands)]
    constraints = zip(values, affine_map(op["condition"]).equalities, strict=True)
    region = op.regions[0 if all(v == 0 if equality else v >= 0 for v, equality in constraints) else 1]
    return machine.enter(region) if region.blocks else ()


@executes("affine.load", effects=Effect.READ)
def load(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (machine.heap.load(operands[0], _steering(op["map"], operands[1:])),)


@executes("affine.store", effects=Effect.WRITE)
def store(machine: Machine, op: Op, operands: Operands) -> Operands:
    machine.heap.store(operands[0], operands[1], _steering(op["map"], operands[2:]))
    return ()


def _basis(op: Op, dynamic: Operands) -> list[int]:
    static, given = op.get("static_basis"), iter(dynamic)  # MLIR 19 has operands only
    if static is None:
        return list(dynamic)
    return [next(given) if size == attributes.DYNAMIC else size for size in attributes.array(static)]


@executes("affine.delinearize_index")
def delinearize_index(machine: Machine, op: Op, operands: Operands) -> Operands:
    count = len(op.results)
    rest, basis = operands[0], _basis(op, operands[1:])
    if POISON in operands[1:] or (rest is POISON and min(basis, default=1) <= 0):
        raise PoisonOrUndefined("delinearization with a poison basis or index")
    if rest is POISON:
        return [POISON] * count
    # Releases differ on the outermost element: it is documented as positive, yet never used.
    if any(size <= 0 for size in basis[len(basis) - count + 1 :]):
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
