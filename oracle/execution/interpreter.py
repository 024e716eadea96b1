"""Calls a module's functions from outside."""

from collections.abc import Collection, Sequence

from ..ir import Module, Op
from ..ir.llvm_types import arrays_of, lowered
from ..ir.symbols import argument_types, is_public, symbols_of
from ..ir.types import memref_type
from . import caller, outside
from .abi import Form
from .layout import layout_of
from .machine import Machine, Program
from .reasons import Reason
from .registry import entry_of
from .runs import Argument, Run
from .stops import Inconclusive, Stop

_INITIALIZING = 1_000_000
"""Fuel for the code that gives a global its first value."""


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
            types = {name: type for name, type in like.program.shared_types.items() if _holds(own.get(name), type)}
            self.program: Program = Program(like.program.callees_write, callees)
        else:
            types = {name: _seen_as(op) for name, op in own.items() if _is_shared(op)}
            self.program = Program(callees_write)
        self.program.shared, self.program.shared_types = {name: own[name] for name in types}, types
        self.program.layout = layout_of(module)
        self.program.foreign = like.program.foreign if like else dict.fromkeys(unregistered, outside.unregistered_op)

    def run(
        self,
        function: Op,
        args: Sequence[Argument],
        fuel: int,
        machine: Machine | None = None,
        form: Form | None = None,
    ) -> Run:
        """On the `machine` of an earlier call, it finds the globals as that call and an outsider leave them.

        With a `form`, the arguments and the results are those that the function had before it was lowered.
        """
        machine = machine or Machine(self.program)
        run = machine.run = Run(args=args)
        machine.fuel, machine.values = fuel, run.values
        try:
            if machine.globals:
                outside.write_globals(machine)
            types = form.inputs if form else argument_types(function)
            if scale := caller.vscale_in(types, args):
                run.vscale = machine.vscale = scale
            if not form:
                caller.require_defined(function, args)
            passed, given = caller.pass_in(machine, types, args)
            caller.take_out(
                machine, passed, form.call(machine, function, given) if form else machine.call(function, given)
            )
        except Stop as stop:
            stop.op = stop.op or next((b.ops[-1] for b in reversed(run.path) if b.parent is function), None)
            run.stop = stop.with_traceback(None)
        if machine.heap.wrote_to_twin:
            run.unusable = Reason(machine.heap.wrote_to_twin)
        run.has_shown_addresses = machine.heap.has_shown_addresses
        run.steps += fuel - machine.fuel
        return run


def _is_shared(op: Op) -> bool:
    machine = Machine(Program())
    machine.run, machine.values, machine.fuel = Run(), {}, _INITIALIZING
    try:
        return is_public(op) and machine.storage(op).buffer.origin != "constant" and bool(_seen_as(op))
    except Stop:  # any run that uses it says so
        return False


def _seen_as(op: Op) -> str:
    return seen_as(op) if (seen_as := entry_of(op.name).seen_as) else op["type"]


def _holds(op: Op | None, type: str) -> bool:
    """Whether a global is one of this type, or the lowering of one."""
    memref = memref_type(type)
    if op and memref and op.get("global_type") == arrays_of([n or 0 for n in memref.shape], lowered(memref.element)):
        return True
    try:
        return op is not None and _seen_as(op) == type
    except Inconclusive:
        return False
