"""The bodies of linalg's named ops, built from their descriptions."""

from collections.abc import Sequence
from functools import lru_cache

from ..ir import Block, Op, Region, Value
from ..ir.types import float_width, int_width, is_scalar

# Per function: its op on floats, on integers, and on booleans where that is another.
_BINARY = {
    "add": ("arith.addf", "arith.addi", "arith.ori"),
    "sub": ("arith.subf", "arith.subi", ""),
    "mul": ("arith.mulf", "arith.muli", "arith.andi"),
    "div": ("arith.divf", "arith.divsi", ""),
    "div_unsigned": ("", "arith.divui", ""),
    "max_signed": ("arith.maximumf", "arith.maxsi"),
    "min_signed": ("arith.minimumf", "arith.minsi"),
    "max_unsigned": ("", "arith.maxui"),
    "min_unsigned": ("", "arith.minui"),
    "powf": ("math.powf", ""),
}
_UNARY = {"abs": "math.absf", "negf": "arith.negf"} | {
    name: f"math.{name}" for name in ("exp", "log", "ceil", "floor", "round", "sqrt", "rsqrt", "tanh", "erf")
}
BINARY_FUNCTIONS, UNARY_FUNCTIONS = tuple(_BINARY), (*_UNARY, "square")


class _Undescribed(Exception):
    """The description has no op for these types."""


def conversion(old: str, new: str, *, is_unsigned: bool) -> str:
    """The op that converts a scalar, or "" if it takes none or there is none."""
    sign = "ui" if is_unsigned else "si"
    if bool(float_width(old)) != bool(float_width(new)):
        return "" if "index" in (old, new) else f"arith.fpto{sign}" if float_width(old) else f"arith.{sign}tofp"
    narrow, wide = (float_width(type) or int_width(type) for type in (old, new))
    if "index" in (old, new):
        return "arith.index_cast" if new != "index" else ""
    if float_width(old):
        return "" if narrow == wide else "arith.extf" if narrow < wide else "arith.truncf"
    return "" if narrow == wide else f"arith.ext{sign}" if narrow < wide else "arith.trunci"


class _Body:
    def __init__(self, types: Sequence[str], is_unsigned: bool) -> None:
        self.block, self.is_unsigned = Block(types), is_unsigned
        *self.inputs, self.output = self.block.args

    def emit(self, name: str, *operands: Value) -> Value:
        if not name:
            raise _Undescribed
        return self.block.append(Op(name, operands, (self.output.type,))).result

    def cast(self, value: Value) -> Value:
        if value.type == self.output.type:
            return value
        return self.emit(conversion(value.type, self.output.type, is_unsigned=self.is_unsigned), value)

    def call(self, function: str, *operands: Value) -> Value:
        type = self.output.type
        if function == "select":
            return self.emit("arith.select", *operands)
        if type == "index" or any(operand.type != type for operand in operands):
            raise _Undescribed
        if function in _BINARY:
            return self.emit(_BINARY[function][0 if float_width(type) else -1 if type == "i1" else 1], *operands)
        if function == "square":
            return self.emit("arith.mulf" * bool(float_width(type)), *operands * 2)
        return self.emit(_UNARY.get(function, "") * bool(float_width(type)), *operands)

    def result(self, formula: str) -> Value:
        kind, _, function = formula.partition(" ")
        inputs, output = self.inputs, self.output
        if kind == "copy":
            return self.cast(inputs[0])
        if kind == "apply":
            return self.call(function, *inputs)
        if kind == "convert":
            return self.call(function, *map(self.cast, inputs))
        if kind == "pool":
            return self.call(function, output, self.cast(inputs[0]))
        if len(inputs) == 2:
            return self.call("add", output, self.call("mul", *map(self.cast, inputs)))
        shifted = [self.call("sub", self.cast(inputs[i]), self.cast(inputs[i + 2])) for i in range(2)]
        return self.call("add", output, self.call("mul", *shifted))


@lru_cache(maxsize=1024)
def described(name: str, formula: str, types: tuple[str, ...], is_unsigned: bool) -> Op | None:
    """An op that stands nowhere and has only this body. None if we have no description for these element types.

    A formula is `copy`, `contract` (of two inputs, less their zero points if they have any), `pool FUNCTION`,
    `apply FUNCTION`, or `convert FUNCTION`, which first converts its inputs to the type of the output.
    """
    if not formula or not all(map(is_scalar, types)):
        return None
    body = _Body(types, is_unsigned)
    try:
        body.block.append(Op("linalg.yield", [body.result(formula)]))
    except _Undescribed:
        return None
    return Op(name, regions=[Region(body.block)])
