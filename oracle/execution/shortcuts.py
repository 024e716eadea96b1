"""The interpreter's speed tricks. None changes what a program means, and a test holds them to that."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from ..ir import Block, Op, Value
from ..ir.types import is_scalar
from .registry import OPS, Compute, leave
from .stops import Inconclusive
from .values import Datum, Operands, Shaped

_FUNCTIONS: dict[tuple[object, ...], Callable[..., Any]] = {}
_NUMBERS = frozenset({int, float})
_BINARY, _UNARY, _YIELD, _OTHER = range(4)
_Step = tuple[int, Op, Any, Any, Any, Any]
"""The way to run it, the op, its function, two operands and its only result.

Without a function, what fetches all operands stands in place of the first.
"""


def function_of(op: Op, compute: Compute) -> Callable[..., Any]:
    """Programs repeat the same few ops, so keeping their functions saves a seventh of the time of a run."""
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


def on_numbers(op: Op, operands: Operands) -> tuple[Datum, ...] | None:
    """A scalar op's result for each element of these shapes, or None if some element takes the machine."""
    compute = OPS[op.name].compute
    columns = [datum.elements for datum in operands if isinstance(datum, Shaped)]
    if not compute or len(columns) < len(operands) or len(op.results) > 1:
        return None
    if not all(_NUMBERS.issuperset(map(type, column)) for column in columns):
        return None
    try:
        return tuple(map(function_of(op, compute), *columns))
    except Exception:  # the machine runs it again, and knows what that means
        return None


class Shortcuts:
    """Three ops in four are constants, arithmetic or yields. Doing those here nearly halves the time of a run."""

    def __init__(self) -> None:
        self._blocks: dict[Block, tuple[dict[Value, Datum], list[_Step]]] = {}

    def run(self, block: Block, values: dict[Value, Any], evaluate: Callable[[Op, Operands], Operands]) -> Operands:
        """The same as to `evaluate` each op in turn, and note its results in `values`. Gives the last one's answer."""
        constants, steps = self._blocks.get(block) or self._blocks.setdefault(block, _prepare(block))
        if constants:
            values |= constants
        answer: Operands = ()
        try:
            for way, op, function, first, second, result in steps:
                if way is _BINARY or way is _UNARY:
                    a, b = values[first], values[second]
                    if a.__class__ in _NUMBERS and b.__class__ in _NUMBERS:
                        try:
                            values[result] = function(a, b) if way is _BINARY else function(a)
                            continue
                        except Exception:  # the machine runs it again, and knows what that means
                            pass
                    operands = (a, b) if way is _BINARY else (a,)
                else:
                    operands = first(values) if first else (values[second],)
                    if way is _YIELD:
                        return operands
                answer = evaluate(op, operands)
                if result:
                    values[result] = answer[0]
                elif op.results:
                    values.update(zip(op.results, answer, strict=True))
        except KeyError as error:
            if not isinstance(error.args[0], Value):
                raise
            raise Inconclusive("use of a value that was never computed") from None
        return answer


def _prepare(block: Block) -> tuple[dict[Value, Datum], list[_Step]]:
    constants: dict[Value, Datum] = {}
    steps: list[_Step] = []
    for op in block.ops:
        definition, operands = OPS.get(op.name), op.operands
        result = op.results[0] if len(op.results) == 1 else None
        if definition and definition.compute and result and len(operands) < 3 and is_scalar(result.type):
            try:
                function = function_of(op, definition.compute)
                if operands:
                    steps.append((_BINARY if operands[1:] else _UNARY, op, function, operands[0], operands[-1], result))
                else:
                    constants[result] = function()
                continue
            except Exception:  # which counts only if a run gets this far
                pass
        fetch = itemgetter(*operands) if len(operands) > 1 else None if operands else _nothing
        way = _YIELD if definition and definition.execute is leave else _OTHER
        steps.append((way, op, None, fetch, operands[0] if operands else None, result))
    return constants, steps


def _nothing(values: object) -> tuple[()]:
    return ()
