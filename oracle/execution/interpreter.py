"""Calls a module's functions from outside."""

from collections.abc import Collection, Mapping, Sequence

from ..ir import Module, Op
from ..ir.symbols import is_public, symbols_of
from . import outside
from .machine import Machine, Program
from .reasons import Reason
from .registry import entry_of
from .runs import Argument, Run
from .stops import Inconclusive, Stop


class Interpreter:
    """Holds a module ready to run on many inputs. The module must not change meanwhile."""

    def __init__(
        self,
        module: Module,
        *,
        callees_write: bool = True,
        unregistered: Collection[str] = (),
        like: "Interpreter | None" = None,
    ) -> None:
        """`like` runs the input of which this is an output, and says how the world outside behaves.

        The `unregistered` ops are taken for calls to functions that are only declared.
        """
        self.symbols = symbols_of(module)
        own = {f"@{name}": op for name, op in self.symbols.items() if entry_of(op.name).storage}
        if like:
            callees: dict[str, list[str]] = {}
            for name, op in like.symbols.items():
                callees.setdefault(name.rpartition("::")[2], []).extend(filter(None, [op.get("function_type")]))
            self.program: Program = Program(like.program.callees_write, callees, _twins(like.program.shared, own))
        else:
            self.program = Program(callees_write, shared={name: op for name, op in own.items() if _is_shared(op)})
        self.program.foreign = like.program.foreign if like else dict.fromkeys(unregistered, outside.unregistered_op)

    def run(self, function: Op, args: Sequence[Argument], fuel: int, machine: Machine | None = None) -> Run:
        """On the `machine` of an earlier call, it finds the globals as that call and an outsider leave them."""
        machine = machine or Machine(self.program)
        run = machine.run = Run(args=args)
        machine.fuel, machine.values = fuel, run.values
        try:
            if machine.globals:
                outside.write_globals(machine)
            if scale := outside.vscale_in(function, args):
                run.vscale = machine.vscale = scale
            given = outside.pass_in(machine.heap, function, args)
            outside.take_out(machine, given, machine.call(function, given))
        except Stop as stop:
            stop.op = stop.op or next((b.ops[-1] for b in reversed(run.path) if b.parent is function), None)
            run.stop = stop.with_traceback(None)
        if machine.heap.wrote_to_twin:
            run.unusable = Reason(machine.heap.wrote_to_twin)
        run.steps += fuel - machine.fuel
        return run


def _is_shared(op: Op) -> bool:
    try:
        return is_public(op) and Machine(Program()).storage(op).buffer.origin != "constant"
    except Inconclusive:  # any run that uses it says so
        return False


def _twins(shared: Mapping[str, Op], own: Mapping[str, Op]) -> dict[str, Op]:
    return {name: own[name] for name, op in shared.items() if name in own and own[name]["type"] == op["type"]}
