"""Whole functions."""

from collections.abc import Sequence

from ...oracle.ir import Block, Op, Region
from ...oracle.ir.syntax import function_type
from ...oracle.ir.types import MemRefType
from ..core.context import Context, Unit
from . import graphs as cfg

_ARGUMENT_SHAPES = ((4,), (8,), (None,), (2, 4), (4, 4), (), (None, 2))


def function_op(name: str, inputs: Sequence[str], results: Sequence[str], body: Region, *, public: bool) -> Op:
    props = {"function_type": function_type(list(inputs), list(results)), "sym_name": f'"{name}"'}
    return Op("func.func", (), (), props if public else {**props, "sym_visibility": '"private"'}, [body])


def function(unit: Unit, name: str, statements: int, *, public: bool = True, depth: int = 0) -> Op:
    ctx = Context(unit, Block(), depth)
    types = [ctx.scalar_type() for _ in range(ctx.choices.between(1, 3))]
    types += [type for type in dict.fromkeys(unit.int_types) if type not in types and not depth]
    if unit.buffer_type:
        types = [unit.int_types[0], "i1", "i1", *[str(unit.buffer_type)] * ctx.option("memref-arguments", 1)]
    if ctx.choices.chance(0.3):
        types.append("i1")
    for _ in range(0 if unit.buffer_type else 2):
        if ctx.option("memref-arguments", 0.3 if depth else 0.7):
            types.append(str(MemRefType(ctx.choices.pick(_ARGUMENT_SHAPES), ctx.scalar_type())))
    ctx.offer([ctx.block.add_argument(type) for type in types])
    region = Region(ctx.block)
    results = body(ctx, region, statements, "func.return", graph=ctx.option("graphs", 0.4 if depth else 0.95))
    return function_op(name, types, results, region, public=public)


def body(ctx: Context, region: Region, statements: int, terminator: str, *, graph: bool) -> list[str]:
    """Fill a region whose result types are free, and give them. The first exit decides."""
    mark = len(ctx.scope)
    types: list[str] = []

    def leave() -> None:
        if not types:
            # A stack buffer must not leave its function, and any buffer might be one.
            leaves = terminator != "func.return" or (
                "stack-buffers" not in ctx.unit.enabled and ctx.option("returned-buffers", 0.5)
            )
            types.extend(ctx.natural_types(mark, 2 if ctx.depth else 6, buffers=leaves))
        ctx.emit(terminator, ctx.gather(types, mark))

    ctx.statements(statements // 4 if graph else statements)
    if graph:
        cfg.fill_region(ctx, region, leave)
    else:
        leave()
    return types
