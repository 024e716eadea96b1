"""Ops that run one of their regions once."""

from collections.abc import Sequence

from ...oracle.execution.inputs import boundaries
from ...oracle.ir import Block, Op, Region, attributes
from ..core.registry import builder
from ..kinds.context import Context
from . import functions


def arms(ctx: Context, count: int, terminator: str) -> tuple[list[Region], Sequence[str]]:
    """Regions that all yield the same types, and those types."""
    regions: list[Region] = []
    types: list[str] | None = None
    pure = ctx.choices.chance(0.3)
    for _ in range(count):
        regions.append(Region(Block()))
        with ctx.inside(regions[-1].entry) as mark:
            ctx.may_write &= not pure
            ctx.statements(ctx.choices.pick((1, 0, 1, 2, 3)))
            if types is None:
                acted = regions[-1].entry.ops and not ctx.unused(mark)
                types = [] if acted and ctx.choices.chance(0.7) else ctx.natural_types(mark, 2)
            ctx.emit(terminator, ctx.gather(types, mark))
    return regions, types or ()


def two_arms(ctx: Context, terminator: str) -> tuple[list[Region], Sequence[str]]:
    regions, types = arms(ctx, 2, terminator)
    if not types and len(regions[1].entry.ops) == 1:
        regions[1] = Region()
    return regions, types


@builder("if", nests=True)
def if_(ctx: Context) -> None:
    condition = ctx.condition()
    holder = Op("holder", (condition,))  # so that the arms favour other values
    regions, types = two_arms(ctx, "scf.yield")
    holder.drop_uses()
    ctx.emit("scf.if", (condition,), types, regions=regions)


@builder("index-switch", nests=True)
def index_switch(ctx: Context) -> None:
    choices = ctx.choices
    selector = ctx.small("index", 3) if choices.chance(0.5) else ctx.value("index")
    wanted = [
        choices.pick(boundaries(64)) if choices.chance(0.15) else choices.between(-1, 3)
        for _ in range(choices.pick((1, 2, 2, 3, 0)))
    ]
    cases = list(dict.fromkeys(case for case in wanted if abs(case) < 2**62))  # MLIR reserves the ends
    regions, types = arms(ctx, len(cases) + 1, "scf.yield")
    ctx.emit("scf.index_switch", (selector,), types, {"cases": attributes.array_text(cases, "i64")}, regions)


@builder("execute-region", nests=True)
def execute_region(ctx: Context) -> None:
    region = Region(Block())
    with ctx.inside(region.entry):
        types = functions.body(ctx, region, 2, "scf.yield", graph=ctx.option("graphs", 0.6))
    ctx.emit("scf.execute_region", (), types, regions=[region])


@builder("alloca-scope", nests=True)
def alloca_scope(ctx: Context) -> None:
    regions, types = arms(ctx, 1, "memref.alloca_scope.return")
    ctx.emit("memref.alloca_scope", (), types, regions=regions)


@builder("assert", writes=True)
def assert_(ctx: Context) -> None:
    value = ctx.variable(ctx.int_type())
    holds = ctx.compare("ne", value, ctx.constant(ctx.choices.between(5, 9), value.type))
    ctx.emit("cf.assert", (holds,), (), {"msg": '"unlucky"'})
