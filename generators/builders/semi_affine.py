"""Deep expressions that reuse a few operands, and divide and multiply by symbols."""

from ...oracle.ir.affine import DIVISIONS, AffineMap, Binary, Expr, Input
from ..core.registry import builder
from ..kinds.context import Context

_DIMENSION, _SYMBOLS = Input(0), (Input(1), Input(1), Input(2))


def _expression(ctx: Context, depth: int, made: list[Expr]) -> Expr:
    """Simplifications look for like terms, so some are taken from those already `made`."""
    choices = ctx.choices
    if made and choices.chance(0.15):
        return choices.pick(made)
    if not depth:
        return _DIMENSION if choices.chance(0.5) else choices.pick(_SYMBOLS)
    left, roll = _expression(ctx, depth - 1 - (depth > 1 and choices.chance(0.3)), made), choices.below(10)
    if roll < 4:
        right = _expression(ctx, choices.below(depth), made) if roll else choices.between(-4, 7)
        expr = Binary("+", left, Binary("*", right, -1) if roll == 3 else right)
    else:
        expr = _scaled(ctx, left)
    made.append(expr)
    return expr


def _sum_of_terms(ctx: Context, made: list[Expr]) -> Expr:
    """Scaled or divided as a whole, which a simplification may distribute over the terms."""
    total = _scaled(ctx, _expression(ctx, ctx.choices.below(2), made))
    for _ in range(ctx.choices.between(1, 2)):
        total = Binary("+", total, _scaled(ctx, _expression(ctx, ctx.choices.below(2), made)))
    return _scaled(ctx, total)


def _scaled(ctx: Context, expr: Expr) -> Expr:
    choices = ctx.choices
    operator = "*" if choices.chance(0.35) else choices.pick(DIVISIONS)
    number = choices.pick((2, 3, 4, 6, 8, -1, -2) if operator == "*" else (2, 2, 3, 4, 4, 6, 8))
    return Binary(operator, expr, choices.pick(_SYMBOLS) if ctx.option("symbolic-factors", 0.55) else number)


@builder("deep-maps", needs="affine")
def deep_maps(ctx: Context) -> None:
    """Some in a row, of which each may take the one before."""
    choices = ctx.choices
    first, second = ctx.new_argument("index"), ctx.new_argument("index")
    operands = [first, second, first]
    made: list[Expr] = []
    for _ in range(choices.between(1, 3)):
        choices.next_cell()
        name = choices.pick(("min", "max")) if ctx.option("extrema", 0.7) else "apply"
        depth = choices.between(2, 4) if name == "apply" else choices.below(3)
        results = [_sum_of_terms(ctx, made) if depth > 2 and choices.chance(0.6) else _expression(ctx, depth, made)]
        if name != "apply":  # the others are near the first, or constants, so that some can be told to be idle
            near = Binary("+", results[0], choices.between(-2, 2))
            results.append(choices.pick((near, choices.between(-2, 8), _expression(ctx, choices.below(3), made))))
        props = {"map": str(AffineMap(3, 1, tuple(results)))}
        result = ctx.emit(f"affine.{name}", operands, ("index",), props).result
        operands = [result if choices.chance(0.4) else first, second, first]
