"""Ops that CSE must merge, and ops that look as if it could."""

from ...oracle.execution.registry import OPS, Effect
from ...oracle.ir import Op
from ..core.registry import builder
from ..kinds.context import Context

_NEVER_COPIED = Effect.ALLOCATE | Effect.FREE


def _can_repeat(ctx: Context, op: Op) -> bool:
    inner = op.walk()
    if op.regions and (len(inner) > 20 or ctx.depth > 1):
        return False
    if any(each.name not in OPS for each in inner):  # a plugin's builder may make such ops
        return False
    effects = OPS[op.name].effects
    if effects & _NEVER_COPIED or (effects is not Effect.NONE and not ctx.may_write):
        return False
    own = {*inner, *(op.blocks() if op.regions else ())}
    return all(v.owner in own or ctx.sees(v) for each in inner for v in each.operands)


def _copy(ctx: Context) -> Op | None:
    """Repeat an earlier statement's op, even one in a sibling branch, if its operands are in scope."""
    for _ in range(3 if ctx.history else 0):
        original = ctx.history[-1 - ctx.choices.below(min(len(ctx.history), 8))]
        if _can_repeat(ctx, original):
            copy = ctx.block.append(original.clone())
            ctx.offer(copy.results)
            return copy
    return None


def _swap_commuting(ctx: Context, root: Op) -> None:
    for op in root.walk():
        if OPS[op.name].commutative and ctx.choices.chance(0.5):
            op.set_operands(op.operands[::-1])


@builder("twin")
def twin(ctx: Context) -> None:
    if copy := _copy(ctx):
        _swap_commuting(ctx, copy)


@builder("near-twin")
def near_twin(ctx: Context) -> None:
    copy = _copy(ctx)
    if not copy:
        return
    op = ctx.choices.pick([inner for inner in copy.walk() if not OPS[inner.name].terminator])
    if op.name in ("arith.addi", "arith.subi", "arith.muli", "arith.shli") and ctx.choices.chance(0.6):
        op.props = {} if op.props else {"overflowFlags": "#arith.overflow<nsw>"}
    elif op.name == "arith.cmpi" and op is copy and ctx.choices.chance(0.5):
        op.props = {"predicate": f"{ctx.choices.below(10)} : i64"}
    elif op.name in ("arith.subi", "arith.cmpi", "index.sub") and op is copy:
        op.set_operands(op.operands[::-1])
    else:
        op.attrs = {**op.attrs, "fuzz.tag": f"{ctx.choices.below(2)} : i32"}


@builder("dead")
def dead(ctx: Context) -> None:
    """Statements whose values nothing outside them uses."""
    mark = len(ctx.scope)
    ctx.statements(ctx.choices.between(1, 2))
    ctx.withdraw(mark)
