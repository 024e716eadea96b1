"""Prepares a block once, so that running it on each input looks nothing up."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from ..dialects.control import leave
from ..ir import Block, Op, Value
from ..ir.core import MissingAttribute
from .registry import OPS, OpDef
from .values import POISON, Datum, Inconclusive

BINARY, UNARY, SPREAD, ONE_RESULT, ANY_RESULTS, LEAVE = range(6)
Step = tuple[int, Op, Any, Any, Any, Any]
"""The kind, the op, its function, two fields for its operands, and its result or results.

The first three kinds call a function of the operands, and the rest an `Execute`. A unary or binary step
has its operands in the two fields. Any other has a function that fetches them
all, or else None and its only operand.
"""
Prepared = tuple[dict[Value, Datum], list[Step], int]
"""A block's constants, its other ops, and the fuel that it takes."""
_UNKNOWN = OpDef()
_FUNCTIONS: dict[tuple[object, ...], Any] = {}


def prepare(block: Block) -> Prepared:
    constants: dict[Value, Datum] = {}
    steps: list[Step] = []
    for op in block.ops:
        definition, operands = OPS.get(op.name, _UNKNOWN), op.operands
        if not definition.compute:
            steps.append(_general(op, definition.execute or _stop(f"unknown op {op.name}")))
            continue
        result = op.results[0]
        key = op.name, result.type, operands[0].type if operands else ""
        for attribute in op.props.items() if op.props else ():
            key += attribute
        for attribute in op.attrs.items() if op.attrs else ():
            key += attribute
        function = _FUNCTIONS.get(key)
        if function is None:
            if len(_FUNCTIONS) > 16_000:
                _FUNCTIONS.clear()
            try:
                function = _FUNCTIONS[key] = definition.compute(op)
            except (Inconclusive, MissingAttribute) as reason:
                steps.append(_general(op, _stop(str(reason))))
                continue
        if not operands:
            constants[result] = function()
        elif definition.takes_poison or len(operands) > 2:
            steps.append(_general(op, function if definition.takes_poison else _strict(function), SPREAD))
        elif len(operands) == 2:
            steps.append((BINARY, op, function, operands[0], operands[1], result))
        else:
            steps.append((UNARY, op, function, operands[0], None, result))
    return constants, steps, len(block.ops)


def _nothing(values: object) -> tuple[()]:
    return ()


def _general(op: Op, function: Callable[..., Any], kind: int = ONE_RESULT) -> Step:
    operands = op.operands
    fetch = itemgetter(*operands) if len(operands) > 1 else None if operands else _nothing
    only = operands[0] if operands else None
    if len(op.results) == 1:
        return kind, op, function, fetch, only, op.results[0]
    return LEAVE if function is leave else ANY_RESULTS, op, function, fetch, only, op.results


def _strict(function: Callable[..., Datum]) -> Callable[..., Datum]:
    def strict(*operands: Datum) -> Datum:
        return POISON if POISON in operands else function(*operands)

    return strict


def _stop(reason: str) -> Callable[..., Sequence[Datum]]:
    def stop(*_: object) -> Any:
        raise Inconclusive(reason)

    return stop
