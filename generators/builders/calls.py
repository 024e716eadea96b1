from collections.abc import Sequence

from ...oracle.dialects.func import function_op
from ...oracle.ir import Block, Op, Region, Value, attributes
from ...oracle.ir.syntax import scan_function_type
from ...oracle.ir.types import is_memref, memref_type
from ..core.registry import builder
from ..kinds.context import Context
from . import functions, memory


def _argument(ctx: Context, type: str) -> Value:
    if ctx.unit.tuning.plain_memrefs and (memref := memref_type(type)):
        return ctx.existing(type) or memory.new_buffer(ctx, memref.shape, memref.element)
    return ctx.value(type)


def _call(ctx: Context, callee: Op, args: Sequence[Value] | None = None) -> None:
    inputs, results, _ = scan_function_type(callee["function_type"])
    args = [_argument(ctx, type) for type in inputs] if args is None else args
    reference = "@" + attributes.symbol(callee["sym_name"])
    if ctx.option("indirect-calls", 0.3):
        mark = len(ctx.scope)
        pointer = ctx.emit("func.constant", (), (callee["function_type"],), {"value": reference}).result
        ctx.withdraw(mark)
        ctx.emit("func.call_indirect", (pointer, *args), results)
    else:
        ctx.emit("func.call", args, results, {"callee": reference})


@builder("call", nests=True, writes=True)
def call(ctx: Context) -> None:
    unit = ctx.unit
    if unit.callees and ctx.choices.chance(0.4):
        _call(ctx, ctx.choices.pick(unit.callees))
        return
    public = ctx.option("public-callees", 0.4)
    statements = ctx.choices.between(1, 4)
    callee = functions.function(unit, unit.fresh_name("callee"), statements, public=public, depth=ctx.depth + 1)
    unit.symbols.append(callee)
    unit.callees.append(callee)
    if not ctx.option("uncalled-functions", 0.3):
        _call(ctx, callee)


@builder("external-call", writes=True)
def external_call(ctx: Context) -> None:
    args = [ctx.value(ctx.carried_type()) for _ in range(ctx.choices.below(3))]
    memrefs = [value for value in ctx.scope if is_memref(value.type)]
    if memrefs and ctx.choices.chance(0.3):
        args.append(ctx.choices.pick(memrefs))
    results = [ctx.int_type() for _ in range(ctx.choices.below(2))]
    name = ctx.unit.fresh_name("external")
    ctx.unit.symbols.append(function_op(name, [a.type for a in args], results, Region(), public=False))
    if ctx.option("c-wrappers", 0.5):
        ctx.unit.symbols[-1].attrs = {"llvm.emit_c_interface": ""}
    _call(ctx, ctx.unit.symbols[-1], args)


@builder("recursion", nests=True, writes=True)
def recursion(ctx: Context) -> None:
    """A function that calls itself until its first argument has counted down."""
    unit, type = ctx.unit, ctx.int_type()
    name = unit.fresh_name("recursive")
    inner = Context(unit, Block(["i32", type]), ctx.depth + 1)
    entry = inner.block
    deeper = inner.compare("sgt", entry.args[0], inner.constant(0, "i32"))
    arms = [Region(Block()), Region(Block())]
    for arm in arms:
        with inner.inside(arm.entry) as mark:
            if arm is arms[0]:
                args = inner.value(type), inner.arith("subi", entry.args[0], inner.constant(1, "i32"))
                inner.emit("func.call", args[::-1], (type,), {"callee": f"@{name}"})
            inner.statements(ctx.choices.below(2))
            inner.emit("scf.yield", inner.gather([type], mark))
    inner.emit("func.return", inner.emit("scf.if", (deeper,), (type,), regions=arms).results)
    unit.symbols.append(function_op(name, ["i32", type], [type], Region(entry), public=False))
    _call(ctx, unit.symbols[-1], [ctx.small("i32", 3), ctx.value(type)])
