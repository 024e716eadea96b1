"""Prepares a block once, so that running it on each input looks nothing up."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from .dialects import OPS
from .ir import Block, Op, Value
from .ir.core import MissingAttribute
from .runtime import Datum, Inconclusive

UNARY, BINARY, ONE_RESULT, ANY_RESULTS = range(4)
Step = tuple[int, Op, Any, Any, Any, Any]
"""The kind, the op, its function, two fields for its operands, and its result or results.

A unary or binary step has its operands in the two fields. Any other has a function that fetches them
all, or else None and its only operand.
"""
_FUNCTIONS: dict[tuple[object, ...], Any] = {}


class Prepared(NamedTuple):
    constants: dict[Value, Datum]
    steps: list[Step]


def prepare(block: Block) -> Prepared:
    prepared = Prepared({}, [])
    for op in block.ops:
        definition, operands = OPS.get(op.name), op.operands
        if definition and definition.execute:
            prepared.steps.append(_general(op, definition.execute))
            continue
        if not definition or not definition.compute:
            prepared.steps.append(_stop(op, f"unknown op {op.name}"))
            continue
        result = op.results[0]
        key = op.name, result.type, operands[0].type if operands else "", *op.props.items(), *op.attrs.items()
        function = _FUNCTIONS.get(key)
        if function is None:
            if len(_FUNCTIONS) > 4_000:
                _FUNCTIONS.clear()
            try:
                function = _FUNCTIONS[key] = definition.compute(op)
            except (Inconclusive, MissingAttribute) as reason:
                prepared.steps.append(_stop(op, str(reason)))
                continue
        if not operands:
            prepared.constants[result] = function()
        elif definition.takes_poison or len(operands) > 2:
            prepared.steps.append(_general(op, _lifted(function, definition.takes_poison)))
        else:
            kind = UNARY if len(operands) == 1 else BINARY
            prepared.steps.append((kind, op, function, operands[0], operands[-1], result))
    return prepared


def _nothing(values: object) -> tuple[()]:
    return ()


def _general(op: Op, execute: Callable[..., Sequence[Datum]]) -> Step:
    operands = op.operands
    fetch = itemgetter(*operands) if len(operands) > 1 else None if operands else _nothing
    only = operands[0] if operands else None
    if len(op.results) == 1:
        return ONE_RESULT, op, execute, fetch, only, op.results[0]
    return ANY_RESULTS, op, execute, fetch, only, op.results


def _lifted(function: Callable[..., Datum], takes_poison: bool) -> Callable[..., Sequence[Datum]]:
    def execute(machine: object, op: Op, operands: Sequence[Datum]) -> Sequence[Datum]:
        return (function(*operands) if takes_poison or None not in operands else None,)

    return execute


def _stop(op: Op, reason: str) -> Step:
    def stop(*_: object) -> Any:
        raise Inconclusive(reason)

    return ANY_RESULTS, op, stop, _nothing, None, ()
