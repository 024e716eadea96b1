"""What builders work through: a scope, and the scalar arithmetic that every kind and builder needs."""

from collections.abc import Sequence
from functools import lru_cache

from ...oracle.dialects.integers import PREDICATES
from ...oracle.execution.floats import round_float
from ...oracle.execution.inputs import boundaries
from ...oracle.execution.literals import scalar_text
from ...oracle.execution.registry import is_constant
from ...oracle.execution.values import wrap
from ...oracle.ir import Attributes, Value
from ...oracle.ir.types import float_width, int_width
from ..core.scope import Scope

_FLOATS = (0.0, 1.0, -1.0, -0.0, 2.0, 0.5, 3.0, -2.5, 0.375, 100.0, float("inf"), float("-inf"), float("nan"))
_PREDICATE_PROPS = {name: {"predicate": f"{number} : i64"} for number, name in enumerate(PREDICATES)}


@lru_cache(maxsize=4096)
def _integer_props(value: int, type: str) -> Attributes:
    return {"value": scalar_text(wrap(value, int_width(type)), type)}


class Context(Scope):
    # Ops

    def arith(self, name: str, a: Value, b: Value) -> Value:
        return self.emit(f"arith.{name}", (a, b), (a.type,)).results[0]

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        return self.emit("arith.cmpi", (a, b), ("i1",), _PREDICATE_PROPS[predicate]).results[0]

    def constant(self, value: float, type: str) -> Value:
        if float_width(type):
            props = {"value": scalar_text(round_float(value, type), type)}
        else:
            props = _integer_props(int(value), type)
        return self.emit("arith.constant", (), (type,), props).results[0]

    def cast(self, value: Value, type: str, *, signed: bool = True) -> Value:
        """From any scalar to an integer type."""
        if float_width(value.type):
            operands = value, self.constant(1.0, value.type)
            value = self.emit("arith.cmpf", operands, ("i1",), {"predicate": "4 : i64"}).result
        if value.type == type:
            return value
        if "index" in (value.type, type):
            name = "index_cast" if signed else "index_castui"
        else:
            name = "trunci" if int_width(type) < int_width(value.type) else "extsi" if signed else "extui"
        return self.emit(f"arith.{name}", (value,), (type,)).result

    def read(self, buffer: Value) -> Value:
        return self.unit.kind_of(buffer.type).observe(self, buffer)[0]

    def mix(self, values: list[Value], types: Sequence[str], extra: Value) -> None:
        if extra.type in types and float_width(extra.type):
            slot = types.index(extra.type)
            values[slot] = self.arith("addf", values[slot], extra)
        elif sinks := [i for i, type in enumerate(types) if int_width(type) > 1]:
            slot = types.index(extra.type) if extra.type in types and extra.type != "i1" else sinks[0]
            mixer = self.choices.pick(("xori", "addi", "subi"))
            values[slot] = self.arith(mixer, values[slot], self.cast(extra, types[slot]))

    # Choosing types and values

    def int_type(self) -> str:
        return self.choices.pick(self.unit.int_types)

    def scalar_type(self) -> str:
        return self.unit.float_type if self.unit.float_type and self.choices.chance(0.35) else self.int_type()

    def any_constant(self, type: str) -> Value:
        choices = self.choices
        if float_width(type):
            return self.constant(choices.pick(_FLOATS), type)
        roll, width = choices.below(16), int_width(type)
        if roll < 6:
            return self.constant(choices.pick((0, 1, 1, -1, 2)), type)
        if roll < 10:
            return self.constant(choices.between(-8, 12), type)
        if roll < 13:
            return self.constant(choices.pick(boundaries(width)), type)
        return self.constant(1 << choices.below(width) if roll < 14 else choices.bits(width), type)

    def variable(self, type: str) -> Value:
        """A scalar that is not a constant, if there is any way to get one."""
        for _ in range(2):
            value = self.existing(type)
            if value and not is_constant(value):
                return value
        sources = [v for v in self.scope if int_width(v.type) and not is_constant(v)]
        if not sources:
            return self.any_constant(type)
        source = self.choices.pick(sources)
        if float_width(type):
            return self.emit("arith.sitofp", (self.cast(source, "i16"),), (type,)).result
        return self.cast(source, type, signed=not self.choices.chance(0.3))

    def unknown(self, type: str) -> Value:
        """The same, where an argument of its own is best: that takes extreme values too."""
        is_new = self.takes_arguments and (not self.by_type.get(type) or self.choices.chance(0.6))
        return self.argument(type) if is_new else self.variable(type)

    def condition(self) -> Value:
        if self.option("constant-conditions", 0.25):
            return self.constant(self.choices.below(2), "i1")
        if self.choices.chance(self.unit.tuning.reused_conditions) and (value := self.existing("i1")):
            return value
        a = self.variable(self.int_type())
        b = self.value(a.type)
        return self.compare(self.choices.pick(PREDICATES), a, self.any_constant(a.type) if b is a else b)

    def small(self, type: str, limit: int) -> Value:
        """A value whose magnitude is at most `limit`."""
        roll = self.choices.below(6)
        if roll < 2:
            return self.constant(self.choices.between(-limit // 2, limit), type)
        value = self.variable(type)
        if roll < 4:
            return self.arith("remsi", value, self.constant(limit + 1, type))
        if roll < 5:
            return self.arith("minui", value, self.constant(limit, type))
        value = self.arith("minsi", value, self.constant(limit, type))
        return self.arith("maxsi", value, self.constant(-limit, type))
