"""Lifts an op on scalars to vectors and tensors. No op's meaning knows of shapes for that."""

import math
from collections.abc import Callable
from functools import lru_cache

from ..ir import Op, Value
from ..ir.types import element_of, shaped_type
from . import shortcuts
from .stops import Misfit, MisfitChoice
from .values import POISON, Open, Operands, Shaped

Types = tuple[str, ...]
Items = tuple[tuple[str, str], ...]


def applies(op: Op, operands: Operands) -> bool:
    """It takes and gives shapes. A plugin's own stand-in for a shaped value is not ours to take apart."""
    shaped = [datum for value, datum in zip(op.operands, operands, strict=True) if shaped_type(value.type)]
    is_ours = all(datum is POISON or isinstance(datum, Shaped | Open) for datum in shaped)
    return bool(shaped) and is_ours and all(shaped_type(result.type) for result in op.results)


def lift(op: Op, operands: Operands, evaluate: Callable[[Op, Operands], Operands]) -> Operands:
    """A scalar operand, such as the condition of a select, goes with every element."""
    shapes = {datum.sizes for datum in operands if isinstance(datum, Shaped)}
    if len(shapes) > 1:
        pairs = zip(*list(shapes)[:2], strict=True)
        misfit = Misfit if all(shaped_type(value.type) for value in op.operands) else MisfitChoice
        raise misfit("elementwise op on different shapes", *next(pair for pair in pairs if pair[0] != pair[1]))
    on_elements = _on_elements(op)
    if not shapes:  # each is poison or open as a whole
        return evaluate(on_elements, operands)
    (sizes,) = shapes
    if (result := shortcuts.on_numbers(on_elements, operands)) is not None:
        return [Shaped(sizes, result)]
    rows = [
        evaluate(on_elements, [datum.elements[i] if isinstance(datum, Shaped) else datum for datum in operands])
        for i in range(math.prod(sizes))
    ]
    return [Shaped(sizes, tuple(row[position] for row in rows)) for position in range(len(op.results))]


def _on_elements(op: Op) -> Op:
    types = [tuple(element_of(value.type) for value in values) for values in (op.operands, op.results)]
    return scalar_op(op.name, types[0], types[1], tuple(op.props.items()), tuple(op.attrs.items()))


@lru_cache(maxsize=4096)
def scalar_op(name: str, operands: Types, results: Types, props: Items = (), attrs: Items = ()) -> Op:
    """One that stands nowhere, for the machine to evaluate."""
    return Op(name, map(Value, operands), results, dict(props), attrs=dict(attrs))
