"""Functions of the llvm dialect that take pointers, with the attributes that the inliner acts on."""

from ...oracle.execution.layout import size_of
from ...oracle.ir import Block, Op, Region, Value, attributes
from ...oracle.ir.llvm_types import POINTER, signature_like
from ..core.registry import builder
from ..core.unit import Unit
from ..kinds.context import Context
from ..kinds.llvm import LAYOUT, Place, operand, places_of
from . import graphs
from .llvm_memory import global_pointer, new_slot, read_back


def _reads_its_arguments(unit: Unit) -> dict[str, str]:
    """Each few releases spell it in another way, so it takes one release alone."""
    if not unit.release or unit.release != unit.newest:
        return {}
    more = ", errnoMem = none, targetMem0 = none, targetMem1 = none" * (unit.release >= 22)
    text = f"#llvm.memory_effects<other = readwrite, argMem = read, inaccessibleMem = none{more}>"
    return {"memory_effects" if unit.release >= 20 else "memory": text}


def _callee(ctx: Context, pointers: list[Value], scalar: str, result: str) -> Op:
    unit, choices = ctx.unit, ctx.choices
    inner = Context(unit, Block([*[POINTER] * len(pointers), scalar]), ctx.depth + 1)
    region, only_reads, marks = Region(inner.block), choices.chance(0.4), list[str]()
    for pointer, arg in zip(pointers, region.entry.args, strict=False):
        type = places_of(ctx)[pointer].type
        is_writable = not only_reads and not choices.chance(0.2)
        places_of(ctx)[arg] = Place(type, 0, size_of(LAYOUT, type), is_writable)
        mark = [f"llvm.align = {choices.pick((16, 32, 1))} : i64"] * choices.chance(0.2) + [f"llvm.byval = {type}"]
        mark = mark if choices.chance(0.7) else []
        marks.append(f"{{{', '.join(mark + ['llvm.readonly'] * (not (is_writable or only_reads)))}}}")

    def leave() -> None:
        for arg in region.entry.args[:-1]:
            read_back(inner, arg)
        inner.emit("llvm.return", inner.gather([result], len(region.entry.args)))

    inner.statements(choices.between(1, 3))
    if inner.option("graphs", 0.5):
        graphs.fill_region(inner, region, leave)
    else:
        leave()
    props = {"arg_attrs": f"[{', '.join([*marks, '{}'])}]"} if any(len(mark) > 2 for mark in marks) else {}
    props["function_type"] = signature_like("", [arg.type for arg in region.entry.args], [result])
    props |= {"linkage": "#llvm.linkage<internal>"} | (_reads_its_arguments(unit) if only_reads else {})
    return Op("llvm.func", props=props | {"sym_name": f'"{unit.fresh_name("callee")}"'}, regions=[region])


@builder("llvm-call", nests=True, writes=True, needs="llvm", kind="llvm")
def call(ctx: Context) -> None:
    if not ctx.unit.release or (ctx.unit.release < 20 <= ctx.unit.newest):
        return
    choices, scalar = ctx.choices, ctx.int_type()
    pointers = [
        global_pointer(ctx) if choices.chance(0.5) else new_slot(ctx) for _ in range(choices.pick((1, 1, 0, 2)))
    ]
    ctx.unit.symbols.append(callee := _callee(ctx, pointers, scalar, "i64"))
    for _ in range(choices.pick((1, 1, 2))):
        args, props = [*pointers, operand(ctx, scalar)], {"callee": "@" + attributes.symbol(callee["sym_name"])}
        if ctx.unit.release >= 20:
            props |= {"op_bundle_sizes": "array<i32>", **attributes.segment_sizes(args, ())}
        ctx.emit("llvm.call", args, ("i64",), props)
    for pointer in pointers:
        read_back(ctx, pointer)
