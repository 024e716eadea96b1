"""The pointers, aggregates and vectors of the llvm dialect. A pointer stays in its function, and leaves no region."""

from collections.abc import Iterator
from typing import NamedTuple

from ...oracle.execution.layout import Layout, size_of
from ...oracle.ir import Value, attributes
from ...oracle.ir.llvm_types import POINTER, ArrayType, StructType, is_aggregate, member_count, member_of
from ...oracle.ir.types import ShapedType, is_scalar, vector_type
from ..core.kind import Kind
from ..core.registry import kind
from ..core.unit import Unit
from .context import Context

LAYOUT = Layout()
Path = tuple[int, ...]


class Place(NamedTuple):
    """What a builder knows of a pointer."""

    type: str
    """Of what it points to, as far as that is known; else `i8`."""
    offset: int
    size: int
    """Of its whole buffer."""
    is_writable: bool = True

    @property
    def room(self) -> int:
        return self.size - self.offset


@kind("llvm")
class Lowered(Kind):
    def __init__(self, unit: Unit) -> None:
        self.places: dict[Value, Place] = {}

    def owns(self, type: str) -> bool:
        return type == POINTER or is_aggregate(type) or bool(vector_type(type))

    def make(self, ctx: Context, type: str) -> Value:
        if ctx.choices.chance(0.6) and (known := ctx.existing(type)):
            return known
        mark, lanes = len(ctx.scope), vector_type(type)
        value = ctx.emit(f"llvm.mlir.{ctx.choices.pick(('zero', 'poison', 'undef'))}", (), (type,)).result
        for position in range(lanes.sizes()[0] if lanes else member_count(type)):
            member = operand(ctx, member_of(type, position))
            if lanes:
                value = ctx.emit("llvm.insertelement", (value, member, constant(ctx, position, "i32")), (type,)).result
            else:
                value = ctx.emit("llvm.insertvalue", (value, member), (type,), position_of((position,))).result
        ctx.offer([each for each in ctx.withdraw(mark) if not each.op or each is value])
        return value

    def observe(self, ctx: Context, value: Value) -> list[Value]:
        if lanes := vector_type(value.type):
            positions = [constant(ctx, position, "i32") for position in range(lanes.sizes()[0])]
            return [ctx.emit("llvm.extractelement", (value, each), (lanes.element,)).result for each in positions]
        paths = [(path, type) for path, type in parts_of(value.type) if path and not is_aggregate(type)]
        leaves = [ctx.emit("llvm.extractvalue", (value,), (type,), position_of(path)).result for path, type in paths]
        return [each for leaf in leaves for each in ([leaf] if is_scalar(leaf.type) else self.observe(ctx, leaf))]

    def carried_type(self, ctx: Context) -> str | None:
        return aggregate_type(ctx) if ctx.choices.chance(0.15) else None

    def result_types(self, ctx: Context, types: list[str], buffers: bool) -> list[str]:
        return [type for type in types if type != POINTER]


def places_of(ctx: Context) -> dict[Value, Place]:
    owner = ctx.unit.kind_of(POINTER)
    assert isinstance(owner, Lowered)
    return owner.places


def position_of(path: Path) -> dict[str, str]:
    return {"position": attributes.array_text(path, "i64")}


def parts_of(type: str) -> Iterator[tuple[Path, str]]:
    """Itself, and its members at any depth."""
    yield (), type
    for position in range(member_count(type)):
        yield from (((position, *path), each) for path, each in parts_of(member_of(type, position)))


def _in_dialect(value: Value) -> Value:
    assert value.op
    value.op.name = "llvm.mlir.constant"
    return value


def constant(ctx: Context, number: float, type: str) -> Value:
    return _in_dialect(ctx.constant(number, type))


def any_constant(ctx: Context, type: str) -> Value:
    return _in_dialect(ctx.any_constant(type))


def operand(ctx: Context, type: str, constants: float = 0.2) -> Value:
    if not is_scalar(type):
        return ctx.value(type)
    return any_constant(ctx, type) if ctx.choices.chance(constants) else ctx.unknown(type)


def scalar_type(ctx: Context) -> str:
    if ctx.option("odd-members", 0.25):
        return ctx.choices.pick(("i1", "i24", "i1", "i7", "i48"))
    return ctx.choices.pick(("i32", "i8", "i64", "i16", "i32", "f32", "i8", "i64", "f64", "f16"))


def vector_of(ctx: Context) -> str:
    return str(ShapedType("vector", (ctx.choices.pick((2, 4, 1, 3, 2)),), scalar_type(ctx)))


def aggregate_type(ctx: Context, depth: int = 0) -> str:
    def member() -> str:
        roll = ctx.choices.below(10)
        return aggregate_type(ctx, 1) if roll > 7 and not depth else vector_of(ctx) if roll == 7 else scalar_type(ctx)

    if ctx.choices.chance(0.4):
        return str(ArrayType(ctx.choices.pick((2, 2, 1, 3, 4)), member()))
    return str(StructType(tuple(member() for _ in range(ctx.choices.pick((2, 2, 1, 3)))), ctx.choices.chance(0.1)))


def any_type(ctx: Context, like: int = 0) -> str:
    """If it is to be `like` a size, a few are tried for one that has it."""
    type = ""
    for _ in range(8 if like else 1):
        roll = ctx.choices.below(10)
        type = scalar_type(ctx) if roll < 4 else aggregate_type(ctx) if roll < 9 else vector_of(ctx)
        if size_of(LAYOUT, type) == like:
            break
    return type
