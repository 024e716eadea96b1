"""Loop bounds and subscripts, as expressions whose range is known. That keeps accesses in bounds by construction.

An expression's inputs are the loops of its nest, from the outside in, and after `MAX_LOOPS` the symbols. So what
one nest has, the next can take over.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...oracle.ir import Value
from ...oracle.ir.affine import AffineMap, Binary, Expr, Input, operate, parts, substitute
from ..kinds.context import Context

MAX_LOOPS = 3
SIZE, SHIFT = Input(MAX_LOOPS), Input(MAX_LOOPS + 1)
"""The symbols: one for bounds, and one for subscripts."""
Span = tuple[int, int]
"""The least and the greatest value."""
SYMBOLS: Mapping[Input, Span] = {SIZE: (-2, 4), SHIFT: (0, 2)}


class Loop(NamedTuple):
    lower: tuple[Expr, ...]
    """It starts at the greatest of these."""
    upper: tuple[Expr, ...]
    step: int = 1


def plus(expr: Expr, number: int) -> Expr:
    if isinstance(expr, int):
        return expr + number
    if isinstance(expr, Binary) and expr.operator == "+" and isinstance(expr.right, int):
        return plus(expr.left, expr.right + number) if number else expr
    return Binary("+", expr, number) if number else expr


def inputs_of(exprs: Sequence[Expr]) -> list[Input]:
    return sorted({part for expr in exprs for part in parts(expr) if isinstance(part, Input)})


def span(expr: Expr, spans: Mapping[Input, Span]) -> Span:
    """A divisor is a constant."""
    if not isinstance(expr, Binary):
        return (expr, expr) if isinstance(expr, int) else spans[expr]
    left, right = span(expr.left, spans), span(expr.right, spans)
    if expr.operator == "mod":
        return 0, right[1] - 1
    corners = [operate(expr.operator, a, b) for a in left for b in right]
    return min(corners), max(corners)


def span_of_loop(loop: Loop, spans: Mapping[Input, Span]) -> Span:
    first = max(span(expr, spans)[0] for expr in loop.lower)
    return first, max(first, min(span(expr, spans)[1] for expr in loop.upper) - 1)


def fitted(expr: Expr, extent: int, spans: Mapping[Input, Span]) -> Expr:
    """Moved by as little as it takes to lie below `extent`, or else wrapped around."""
    least, greatest = span(expr, spans)
    if greatest - least >= extent:
        return Binary("mod", expr, extent)
    return plus(expr, -least if least < 0 else min(0, extent - 1 - greatest))


def as_map(exprs: Sequence[Expr], values: Mapping[Input, Value]) -> tuple[AffineMap, list[Value]]:
    """With its operands."""
    used = inputs_of(exprs)
    places: dict[Expr, Expr] = {each: Input(position) for position, each in enumerate(used)}
    results = tuple(substitute(expr, places) for expr in exprs)
    return AffineMap(len(used), sum(each not in SYMBOLS for each in used), results), [values[each] for each in used]


def new_loop(ctx: Context, level: int, longest: int) -> Loop:
    choices = ctx.choices
    start = choices.pick((1, 2, -1, -2)) if ctx.option("lower-bounds", 0.35) else 0
    end = start + choices.between(3 if choices.chance(0.8) else 1, longest)
    lower: tuple[Expr, ...] = (start,)
    upper: tuple[Expr, ...] = (end,)
    if ctx.option("whole-vectors", 0.95):
        step = 2 if ctx.option("long-steps", 0.8) else 1
        return Loop(lower, (start + 4 * step,), step)
    if ctx.option("empty-loops", 0.3):
        upper = (start - choices.below(3),)
    elif ctx.option("symbolic-bounds", 0.5):
        lower, upper = choices.pick((((0,), (SIZE,)), ((SHIFT,), (4,)), ((SHIFT,), (plus(SHIFT, 3),)), ((0,), (SIZE,))))
    elif ctx.option("min-max-bounds", 0.5):
        lower, upper = choices.pick(((lower, (SIZE, end)), ((SIZE, start), upper), ((SHIFT, 1), (plus(SIZE, 2), 5))))
    elif level and ctx.option("triangular-bounds", 0.6):
        outer = Input(level - 1)
        lower, upper = choices.pick(
            ((lower, (plus(outer, 1), end)), ((outer, start), upper), ((outer,), (plus(outer, 2),)))
        )
    return Loop(lower, upper, choices.pick((2, 2, 3)) if ctx.option("long-steps", 0.5) else 1)


def new_subscript(ctx: Context, natural: int, depth: int) -> Expr:
    """Mostly of the `natural` loop, among the `depth` loops around it."""
    choices = ctx.choices
    if not depth or ctx.option("invariant-subscripts", 0.45):
        return SHIFT if ctx.option("symbolic-subscripts", 0.3) else choices.below(3)
    level = choices.below(depth) if natural < 0 or ctx.option("permuted-subscripts", 0.4) else natural
    expr: Expr = Input(level)
    if ctx.option("scaled-subscripts", 0.3):
        expr = Binary("*", expr, choices.pick((2, -1, -1)))
    if depth > 1 and ctx.option("skewed-subscripts", 0.25):
        expr = Binary("+", expr, Binary("*", Input((level + 1) % depth), choices.pick((1, 1, -1))))
    if ctx.option("symbolic-subscripts", 0.25):
        expr = Binary("+", expr, SHIFT)
    if ctx.option("divided-subscripts", 0.35):
        expr = Binary(choices.pick(("mod", "floordiv", "ceildiv")), expr, choices.between(2, 3))
    return plus(expr, choices.pick((0, 0, 0, 1, 1, 2, -1)))
