from collections.abc import Sequence

from ..execution import outside
from ..execution.machine import Machine
from ..execution.registry import Effect, Role, declare, executes, leave
from ..execution.stops import UndefinedByPoison
from ..execution.values import POISON, Operands
from ..ir import Op, Region, Value
from ..ir.syntax import function_type
from . import library

declare("func.func", effects=Effect.UNKNOWN, isolated=True, symbol=True, function=True, role=Role.SCAFFOLD)
executes("func.return", terminator=True)(leave)


def function_op(name: str, inputs: Sequence[str], results: Sequence[str], body: Region, *, public: bool) -> Op:
    props = {"function_type": function_type(list(inputs), list(results)), "sym_name": f'"{name}"'}
    return Op("func.func", (), (), props if public else {**props, "sym_visibility": '"private"'}, [body])


def return_op(values: Sequence[Value], function: Op | None = None) -> Op:
    return Op("llvm.return" if function and function.name == "llvm.func" else "func.return", values)


def invoke(machine: Machine, op: Op, callee: Op, args: Operands) -> Operands:
    if callee.regions and callee.regions[0].blocks:
        return machine.call(callee, args)
    if meaning := library.meaning_of(machine, callee):
        return meaning(machine, op, args)
    return outside.call(machine, op, callee, args)


@executes("func.call", effects=Effect.UNKNOWN, call=True, family="call")
def call(machine: Machine, op: Op, operands: Operands) -> Operands:
    return invoke(machine, op, machine.lookup(op, op["callee"]), operands)


@executes("func.constant")
def constant(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (machine.lookup(op, op["value"]),)


@executes("func.call_indirect", effects=Effect.UNKNOWN, call=True, family="call")
def call_indirect(machine: Machine, op: Op, operands: Operands) -> Operands:
    if operands[0] is POISON:
        raise UndefinedByPoison("call of poison")
    return invoke(machine, op, operands[0], operands[1:])
