"""What the ops on whole vectors and tensors share. To them a scalar is a shape without dimensions."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Unpack

from ..execution.elementwise import scalar_op
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Execute, Masked, Traits, executes
from ..execution.stops import PoisonOrUndefined, unknown_type
from ..execution.values import POISON, Datum, Open, Operands, Shaped, points
from ..ir import Op, Value
from ..ir.types import shaped_type

Point = tuple[int, ...]
MASKED_OFF = Reason(Why.OPEN, "a lane that a mask region leaves unmodified")


def whole(machine: Machine, value: Value, datum: Any) -> Any:
    """A vector or tensor that is poison or open as a whole is so in each element."""
    if isinstance(datum, Shaped) or not (type := shaped_type(value.type)):
        return datum
    if not (datum is POISON or isinstance(datum, Open)):  # a plugin's own stand-in
        raise unknown_type(value.type)
    if None in type.shape:
        raise PoisonOrUndefined("a tensor whose sizes are poison")
    sizes = machine.sizes_of(type)
    lanes = range(math.prod(sizes))
    return Shaped(sizes, tuple(datum if datum is POISON else Open(datum.reason, datum, lane) for lane in lanes))


def _wholes(machine: Machine, op: Op, operands: Operands) -> Operands:
    return [whole(machine, value, datum) for value, datum in zip(op.operands, operands, strict=True)]


def on_shapes(name: str, **traits: Unpack[Traits]) -> Callable[[Execute], Execute]:
    """As `executes`, for a meaning that gets each vector and tensor as a `Shaped`."""

    def define(meaning: Execute) -> Execute:
        traits["moves"] = True
        executes(name, **traits)(lambda machine, op, operands: meaning(machine, op, _wholes(machine, op, operands)))
        return meaning

    return define


def maskable(name: str, **traits: Unpack[Traits]) -> Callable[[Masked], Masked]:
    """The same, for a meaning that also gets the mask around the op, or None."""

    def define(meaning: Masked) -> Masked:
        traits["masked"] = lambda machine, op, operands, mask: meaning(
            machine, op, _wholes(machine, op, operands), mask
        )
        on_shapes(name, **traits)(lambda machine, op, operands: meaning(machine, op, operands, None))
        return meaning

    return define


def sizes_of(machine: Machine, value: Value) -> Point:
    type = shaped_type(value.type)
    return machine.sizes_of(type) if type else ()


def made(machine: Machine, value: Value, element: Callable[[Point], Datum]) -> Datum:
    """A value, from what it holds at each index."""
    if not shaped_type(value.type):
        return element(())
    sizes = sizes_of(machine, value)
    machine.burn(math.prod(sizes) // 2)
    return Shaped(sizes, tuple(map(element, points(sizes))))


def at(datum: Any, point: Sequence[int]) -> Any:
    return datum.at(point) if isinstance(datum, Shaped) else datum


def is_on(mask: Shaped | None, point: Sequence[int]) -> bool:
    if mask is None:
        return True
    if (bit := mask.at(point)) is POISON:
        raise PoisonOrUndefined("a mask with poison in it")
    return bool(bit)


def apply(machine: Machine, name: str, types: tuple[str, ...], *operands: Datum, flags: str | None = None) -> Any:
    """The result of a scalar op. `types` are those of the operands, and then that of the result."""
    props = (("fastmath", flags),) if flags else ()
    return machine.evaluate(scalar_op(name, types[:-1], types[-1:], props), operands)[0]
