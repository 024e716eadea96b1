"""The arithmetic in the body of an op on tensors."""

from collections.abc import Generator
from contextlib import contextmanager

from ...oracle.dialects.linalg_bodies import conversion
from ...oracle.ir import Value
from ...oracle.ir.types import MemRefType, element_of, float_width
from ..kinds.buffer import allocate
from ..kinds.context import Context
from ..kinds.vector import like

_INTEGER = ("addi", "subi", "muli", "addi", "xori", "maxsi", "minui", "subi")
_FLOAT = ("addf", "subf", "mulf", "maximumf")
_COMBINERS = ("addi", "addi", "muli", "maxsi", "minsi", "maxui", "minui", "andi", "ori", "xori", "addi")


def binary(ctx: Context, a: Value, b: Value) -> Value:
    is_float = float_width(element_of(a.type))
    if not is_float and ctx.option("divisions", 0.6):
        return ctx.arith(ctx.choices.pick(("divsi", "divui", "remsi")), a, b)
    return ctx.arith(ctx.choices.pick(_FLOAT if is_float else _INTEGER), *[a, b][:: ctx.choices.pick((1, 1, -1))])


def combined(ctx: Context, total: Value, term: Value) -> Value:
    """By an op that gives the same in any order."""
    names = ("addf", "maximumf", "addf", "minimumf") if float_width(total.type) else _COMBINERS
    return ctx.arith(ctx.choices.pick(names), *[total, term][:: ctx.choices.pick((1, -1))])


def converted(ctx: Context, value: Value, element: str, *, is_unsigned: bool = False) -> Value:
    name = conversion(element_of(value.type), element, is_unsigned=is_unsigned)
    return ctx.emit(name, (value,), (like(value.type, element),)).result if name else value


def other_element(ctx: Context, element: str) -> str:
    """Most floats have no integer, so a float stays one."""
    options = ("f32", "f64", "f16") if float_width(element) else ("i32", "i8", "i64", "i16", "f32")
    return ctx.choices.pick([each for each in options if each != element])


@contextmanager
def around_memory(ctx: Context, element: str) -> Generator[Value | None]:
    """Perhaps a cell of memory for a body to use. Once the op is built, the cell is read and then changed."""
    if not (ctx.may_write and ctx.option("effects-in-bodies", 0.7)):
        yield None
        return
    mark = len(ctx.scope)
    cell = allocate(ctx, "memref.alloca", MemRefType((), element))
    ctx.withdraw(mark)
    ctx.emit("memref.store", (ctx.value(element), cell))
    yield cell
    if any(user.name != "memref.load" and user.results for user in cell.users):
        ctx.emit("memref.load", (cell,), (element,))
    ctx.emit("memref.store", (ctx.constant(ctx.unit.fresh_number() + 40, element), cell))
