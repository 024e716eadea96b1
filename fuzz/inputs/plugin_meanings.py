"""`computes` and `executes` as plugins get them: a meaning that misbehaves is told so, and MLIR is not blamed."""

import contextlib
import traceback
from collections.abc import Callable, Generator, Sequence
from typing import Any, Unpack

from ...oracle.execution import registry
from ...oracle.execution.floats import round_float
from ...oracle.execution.heap import MemRef
from ...oracle.execution.machine import Machine
from ...oracle.execution.registry import Compute, Execute, Traits
from ...oracle.execution.stops import Stop, unknown_type
from ...oracle.execution.values import POISON, Open, Operands, Shaped, wrap
from ...oracle.ir import Op
from ...oracle.ir.core import MissingAttribute
from ...oracle.ir.types import float_width, int_width, is_memref
from ..errors import UserError


def computes(name: str, **traits: Unpack[Traits]) -> Callable[[Compute], Compute]:
    """Declare an op whose meaning is a function of its operands."""

    def define(meaning: Compute) -> Compute:
        @registry.computes(name, **traits)
        def _(op: Op) -> Callable[..., Any]:
            with _blaming(name, meaning):
                function: Any = meaning(op)
            if not callable(function):
                raise UserError(f"the plugin's meaning of {name} returns {function!r}, not a function of the operands")
            types = [result.type for result in op.results]

            def checked(*operands: Any) -> Any:
                _refuse_shapes(op, operands)
                with _blaming(name, meaning):
                    given = function(*operands)
                return _fitted(name, given, types[0]) if len(types) == 1 else _all_fitted(name, given, types)

            return checked

        return meaning

    return define


def executes(name: str, **traits: Unpack[Traits]) -> Callable[[Execute], Execute]:
    """Declare an op whose meaning needs the machine, or that has several results or none."""
    if traits.get("terminator"):  # what it gives is for its parent to read
        return registry.executes(name, **traits)

    def define(meaning: Execute) -> Execute:
        @registry.executes(name, **traits)
        def _(machine: Machine, op: Op, operands: Operands) -> Operands:
            _refuse_shapes(op, operands)
            with _blaming(name, meaning):
                return _all_fitted(name, meaning(machine, op, operands), [result.type for result in op.results])

        return meaning

    return define


def _refuse_shapes(op: Op, operands: Operands) -> None:
    """The API has no word for a vector or a tensor. An elementwise meaning gets their elements."""
    for value, datum in zip(op.operands, operands, strict=False):
        if isinstance(datum, Shaped):
            raise unknown_type(value.type)


def _all_fitted(name: str, given: Any, types: Sequence[str]) -> list[Any]:
    results: list[Any] | None = list(given) if hasattr(given, "__iter__") else None
    if types and (results is None or len(results) != len(types)):
        raise UserError(f"the plugin's meaning of {name} returns {given!r}, not a list of {len(types)}")
    return [_fitted(name, value, type) for value, type in zip(results or (), types, strict=False)]


def _fitted(name: str, value: Any, type: str) -> Any:
    """A float is rounded to its type. A type that we do not know can hold anything."""
    if value is POISON or isinstance(value, Open):
        return value
    if width := int_width(type):
        if isinstance(value, int) and wrap(value, width) == value:
            return int(value)
        wanted = f"an int from {-(1 << (width - 1))} to {(1 << (width - 1)) - 1}, as `wrap` gives it"
    elif float_width(type):
        if isinstance(value, float):
            return round_float(float(value), type)
        wanted = "a float"
    elif is_memref(type) and not isinstance(value, MemRef):
        wanted = "a memref"
    else:
        return value
    raise UserError(
        f"the plugin's meaning of {name} returns {value!r}, a value of the wrong type: {type} takes {wanted}"
    )


@contextlib.contextmanager
def _blaming(name: str, meaning: Callable[..., object]) -> Generator[None]:
    try:
        yield
    except (Stop, MissingAttribute, UserError):
        raise
    except Exception as error:
        file = getattr(getattr(meaning, "__code__", None), "co_filename", "")
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        where = f" at {file}:{lines[-1]}" if lines else ""
        raise UserError(f"the plugin's meaning of {name} fails{where}: {type(error).__name__}: {error}") from None
