"""The interpreter's speed tricks. None changes what a program means, and a test holds them to that."""

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

from ..ir import Block, Op, Value
from ..ir.types import is_scalar
from .registry import OPS, Compute
from .stops import Inconclusive
from .values import Datum, Operands

_FUNCTIONS: dict[tuple[object, ...], Callable[..., Any]] = {}
_Step = tuple[Op, Any, Any, Any, Any]
"""The op, its function, two operands and its result. Without a function, what fetches its operands comes third."""


def function_of(op: Op, compute: Compute) -> Callable[..., Any]:
    """Making an op's function costs ten times as much as calling it, and programs repeat the same few."""
    key = op.name, op.results[0].type, op.operands[0].type if op.operands else ""
    for attribute in op.props.items() if op.props else ():
        key += attribute
    for attribute in op.attrs.items() if op.attrs else ():
        key += attribute
    function = _FUNCTIONS.get(key)
    if function is None:
        if len(_FUNCTIONS) > 16_000:
            _FUNCTIONS.clear()
        function = _FUNCTIONS[key] = compute(op)
    return function


class Shortcuts:
    """Two ops in three are constants or plain arithmetic. Doing those here halves the time of a run."""

    def __init__(self) -> None:
        self._blocks: dict[Block, tuple[dict[Value, Datum], list[_Step]]] = {}

    def ops_left(self, block: Block, values: dict[Value, Any]) -> Iterator[tuple[Op, Operands]]:
        """Goes through a block, and gives each op that needs the machine, with its operands."""
        constants, steps = self._blocks.get(block) or self._blocks.setdefault(block, _prepare(block))
        if constants:
            values |= constants
        try:
            for op, function, first, second, result in steps:
                if function is None:
                    yield op, first(values) if first else (values[second],)
                    continue
                a, b = values[first], values[second]
                if a.__class__ in _NUMBERS and b.__class__ in _NUMBERS:
                    try:
                        values[result] = function(a, b) if len(op.operands) == 2 else function(a)
                        continue
                    except Exception:  # the machine runs it again, and knows what that means
                        pass
                yield op, (a, b)[: len(op.operands)]
        except KeyError:
            raise Inconclusive("use of a value that was never computed") from None


_NUMBERS = frozenset({int, float})


def _prepare(block: Block) -> tuple[dict[Value, Datum], list[_Step]]:
    constants: dict[Value, Datum] = {}
    steps: list[_Step] = []
    for op in block.ops:
        definition, operands, results = OPS.get(op.name), op.operands, op.results
        if definition and definition.compute and len(results) == 1 and len(operands) < 3 and is_scalar(results[0].type):
            try:
                function = function_of(op, definition.compute)
                if operands:
                    steps.append((op, function, operands[0], operands[-1], results[0]))
                else:
                    constants[results[0]] = function()
                continue
            except Exception:  # which counts only if a run gets this far
                pass
        fetch = itemgetter(*operands) if len(operands) > 1 else None if operands else _nothing
        steps.append((op, None, fetch, operands[0] if operands else None, None))
    return constants, steps


def _nothing(values: object) -> tuple[()]:
    return ()
