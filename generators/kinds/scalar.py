"""Integers, `index` and floats. Every profile names one of these kinds first: others are observed through it."""

from ...oracle.ir import Value
from ...oracle.ir.types import int_width, is_scalar
from ..core.kind import Kind
from ..core.registry import kind
from ..core.unit import Unit
from .context import Context


@kind("scalar")
class Scalars(Kind):
    def __init__(self, unit: Unit) -> None:
        unit.int_types = _int_types(unit)
        if "float" in unit.menu or "float" in unit.rivals:
            unit.float_type = unit.choices.pick(("f32", "f32", "f64", "f16", "bf16"))

    def owns(self, type: str) -> bool:
        return is_scalar(type)

    def make(self, ctx: Context, type: str) -> Value:
        if ctx.choices.chance(0.2):
            return ctx.any_constant(type)
        return ctx.existing(type) or ctx.variable(type)

    def observe(self, ctx: Context, value: Value) -> list[Value]:
        return [value]

    def carried_type(self, ctx: Context) -> str:
        return ctx.scalar_type()

    def argument_types(self, ctx: Context, types: list[str]) -> list[str]:
        types = types + [ctx.scalar_type() for _ in range(ctx.choices.between(1, 3))]
        if not ctx.depth:
            types += [type for type in dict.fromkeys(ctx.unit.int_types) if type not in types]
        return types

    def result_types(self, ctx: Context, types: list[str], buffers: bool) -> list[str]:
        """With an integer among them, into which any other value can be mixed."""
        if not any(int_width(type) > 1 for type in types) or ctx.choices.chance(0.2):
            return [*types, ctx.int_type()]
        return types


@kind("bare")
class BareScalars(Scalars):
    """For short programs: a function takes only what its ops ask for, and returns only what they leave."""

    def make(self, ctx: Context, type: str) -> Value:
        return ctx.any_constant(type) if ctx.choices.chance(0.25) else ctx.unknown(type)

    def argument_types(self, ctx: Context, types: list[str]) -> list[str]:
        return types

    def result_types(self, ctx: Context, types: list[str], buffers: bool) -> list[str]:
        return types


def _int_types(unit: Unit) -> list[str]:
    choices = unit.choices
    types = [choices.pick(("i32", "i64"))]
    options = {"narrow-types", "odd-widths", "index-type"} & unit.enabled
    if "narrow-types" in options:
        types[choices.below(2) :] = [choices.pick(("i8", "i8", "i16"))]
    if "odd-widths" in options:
        types[choices.below(2) :] = [choices.pick(("i7", "i3", "i4", "i13", "i33", "i63"))]
    if "index-type" in options:
        types[choices.pick((len(types), len(types), 0)) :] = ["index"]
    unit.used |= options
    return types
