"""Whole functions."""

from ...oracle.dialects.func import function_op
from ...oracle.ir import Block, Op, Region
from ..core.unit import Unit
from ..kinds.context import Context
from . import graphs as cfg
from . import memory


def function(unit: Unit, name: str, statements: int, *, public: bool = True, depth: int = 0) -> Op:
    ctx = Context(unit, Block(), depth)
    types = ctx.argument_types()
    if ctx.choices.chance(0.3):
        types.append("i1")
    if unit.tuning.plain_memrefs:
        types += memory.argument_types(ctx)
    ctx.offer([ctx.block.add_argument(type) for type in types])
    region = Region(ctx.block)
    graph = not unit.tuning.plain_functions and ctx.option("graphs", 0.4 if depth else 0.95)
    results = body(ctx, region, statements, "func.return", graph=graph)
    made = function_op(name, [arg.type for arg in region.entry.args], results, region, public=public)
    if ctx.option("c-wrappers", 0.7):
        made.attrs = {"llvm.emit_c_interface": ""}
    return made


def body(ctx: Context, region: Region, statements: int, terminator: str, *, graph: bool) -> list[str]:
    """Fill a region whose result types are free, and give them. The first exit decides."""
    mark = len(ctx.scope)
    types: list[str] = []

    def leave() -> None:
        if not types:
            leaves = terminator != "func.return" or memory.may_be_returned(ctx)
            types.extend(ctx.natural_types(mark, 2 if ctx.depth else 6, buffers=leaves))
        ctx.emit(terminator, ctx.gather(types, mark))

    ctx.statements(statements // 4 if graph else statements)
    if graph:
        cfg.fill_region(ctx, region, leave)
    else:
        leave()
    return types
