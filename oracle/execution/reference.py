"""The runs of a pass's input: which arguments each function is called with, and how much that may cost."""

import contextlib
import copy
import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..ir import Module
from ..ir.symbols import argument_types, entry_points, is_public
from ..ir.types import shape_of
from . import caller, divergence, inputs, sizing
from .differences import Promises, difference
from .heap import MAX_ELEMENTS
from .interpreter import Interpreter
from .machine import VSCALES, Machine
from .reasons import Reason, Why
from .runs import Arguments, Run
from .stops import Inconclusive, Misfit, Undefined
from .values import Shaped

_MOST_LATER_CALLS = 8


class Effort(NamedTuple):
    inputs: int
    """Per function. A few more are tried when some prove nothing."""
    fuel: int
    """Ops that one run of the input may execute."""
    total_fuel: int
    """After this much, a function gets no more than six inputs."""
    scouts: int = 0
    """Further inputs to try. One is kept only if it takes a branch that none before it took."""
    dead_code: bool = False
    """Run a private function that nothing calls, even if there are public ones."""
    grid: int = 0
    """Further inputs, where an affine map divides or most runs are undefined: all combinations of small indices."""
    distinct: bool = False
    """No two cells of the memref arguments hold the same."""
    aliases: bool = True
    """Some calls pass one buffer twice."""
    elements: int = 0
    """If set, a function with a value of more elements is not run."""


QUICK = Effort(6, 3_000, 10_000)
COVERING = Effort(6, 3_000, 10_000, 16)
THOROUGH = Effort(400, 100_000, 400_000, dead_code=True, grid=400)


def proves_nothing(run: Run) -> Reason | None:
    """Why a run of the input cannot be held against the output, if it cannot."""
    if run.unusable or run.maybe_undefined or run.stop is None:
        return run.unusable or run.maybe_undefined
    if isinstance(run.stop, Undefined):
        return Reason(Why.UNDEFINED_INPUT)
    return run.stop.reason if isinstance(run.stop, Inconclusive) else None


class Reference:
    """An input module and its runs, made once and held against any number of outputs."""

    def __init__(
        self,
        module: Module,
        effort: Effort = QUICK,
        *,
        first: Mapping[str, Sequence[Arguments]] | None = None,
        only: str | None = None,
        callees_write: bool = True,
        unregistered: Collection[str] = (),
        meant: Mapping[str, inputs.Fit] | None = None,
    ) -> None:
        """`first` gives arguments to try before our own. `only` names the one function to compare.

        `meant` has, by function, the values or the sizes that some arguments were made for.
        """
        self.module = module
        self.effort = effort
        self.first = first or {}
        self.meant = meant or {}
        self.interpreter = Interpreter(module, callees_write=callees_write, unregistered=unregistered)
        self.entries = entry_points(module, self.interpreter.symbols)
        self.has_public = any(map(is_public, self.entries.values()))
        self.functions = {
            name: op
            for name, op in self.entries.items()
            if (
                name == only if only else is_public(op) or name in self.first or effort.dead_code or not self.has_public
            )
        }
        self._runs: dict[str, list[tuple[Arguments, Run]]] = {}

    def runs(self, name: str) -> list[tuple[Arguments, Run]]:
        if name not in self._runs:
            found = self._runs[name] = []
            try:
                found += self._run(name)
                found += self._at_other_scales(name, found)
            except Inconclusive as reason:
                found.append(((), Run(stop=reason)))
        return self._runs[name]

    def calls_out(self) -> bool:
        """Whether some run calls a function that is only declared."""
        return any(run.calls for name in self.functions for _, run in self.runs(name))

    def narrowed(self, name: str, args: Arguments, run: Run) -> "Reference":
        """For a program in which this function does on all inputs what ours did in this run."""
        other = copy.copy(self)
        other.functions, other._runs = {name: self.functions[name]}, {name: [(args, run)]}
        return other

    @cached_property
    def _constants_and_size(self) -> tuple[list[float], int]:
        ops = self.module.op.walk()
        return inputs.constants_in(ops), len(ops)

    def _run(self, name: str) -> Iterator[tuple[Arguments, Run]]:
        function, effort, (constants, size) = self.functions[name], self.effort, self._constants_and_size
        size = size if len(self.functions) == 1 else len(function.walk())
        types = argument_types(function)
        if effort.elements and any(math.prod(shape_of(value.type)) > effort.elements for value in function.values()):
            raise Inconclusive(Reason(Why.TOO_LARGE, "a value too large for a campaign"))
        # A long function needs more just to reach its end, and a kernel to touch its arguments.
        full = max(effort.fuel, 4 * size, 16 * min(MAX_ELEMENTS, sum(math.prod(shape_of(type)) for type in types)))
        for args in self.first.get(name, ()):
            yield args, self.call(name, args, full, go_on=True)
        useful: list[Arguments] = []
        last: Arguments = ()
        spent = undefined = misfits = 0
        edges: set[object] = set()
        fit = self.meant.get(name)
        chosen = inputs.choose(types, constants, fit=fit)
        if effort.distinct:
            chosen = (inputs.distinct(types, args) for args in chosen)
        for tried, args in enumerate(itertools.islice(chosen, 2 * effort.inputs), 1):
            # A run that never ends costs all its fuel, so once that is spent each gets less.
            fuel = full if spent < full else max(full // 50, QUICK.fuel // 3, 2 * size)
            run = self.call(name, args, fuel, go_on=len(useful) % 3 == 1 or not args)
            yield (last := args), run
            if effort.scouts:
                edges.update(itertools.pairwise(run.path))
            if not proves_nothing(run):
                useful.append(args)
            undefined += isinstance(run.stop, Undefined)
            misfits += isinstance(run.stop, Misfit)
            spent += _cost(run)
            exhausted = spent > effort.total_fuel / len(self.functions) and tried >= QUICK.inputs
            is_kernel = (
                full > max(effort.fuel, 4 * size) and spent > effort.total_fuel
            )  # one run says much, and is dear
            if len(useful) >= effort.inputs or is_kernel or (exhausted if len(useful) >= QUICK.inputs else tried >= 80):
                break
        yield from self.fitted(name, full) if misfits and not fit else ()
        for args in itertools.islice(chosen, effort.scouts):
            run = self.interpreter.run(function, args, effort.fuel)
            if not edges.issuperset(itertools.pairwise(run.path)):
                edges.update(itertools.pairwise(run.path))
                yield args, run
        needs_grid = effort.grid and (undefined > len(useful) or inputs.divides(function))
        for args in inputs.grid(function, useful[0] if useful else last, effort.grid) if needs_grid else ():
            if spent > effort.total_fuel / len(self.functions):
                break
            run = self.interpreter.run(function, args, effort.fuel)
            spent += run.steps
            yield args, run
        # These come last, so that a witness has aliases only if it needs them.
        aliased = inputs.with_aliases(function, useful[::-1] if effort.aliases else ())
        for args in itertools.islice(aliased, (len(useful) + 3) // 5):
            yield args, self.interpreter.run(function, args, full)

    def fitted(self, name: str, fuel: int) -> Iterator[tuple[Arguments, Run]]:
        """Calls in which the dynamic sizes agree, as far as those can be found."""
        function, constants = self.entries[name], self._constants_and_size[0]
        types, attempts = argument_types(function), min(12, 2 + self.effort.inputs // 3)
        left = max(fuel, self.effort.total_fuel)

        def run(args: Arguments) -> Run:
            nonlocal left
            made = self.interpreter.run(function, args, fuel)
            left -= _cost(made)
            return made

        for fit in sizing.fits(types, run, attempts, lambda: left > 0):
            for args in itertools.islice(inputs.choose(types, constants, fit=fit), attempts // 3 + 1):
                yield args, run(args)
                if left < 0:
                    return

    def _at_other_scales(self, name: str, runs: Sequence[tuple[Arguments, Run]]) -> list[tuple[Arguments, Run]]:
        """The first few runs again, where no argument says what `vscale` is."""
        types = argument_types(self.entries[name])
        free = [args for args, run in runs if run.vscale and not caller.vscale_in(types, args)]
        return [
            (args, self.call(name, args, self.effort.fuel, go_on=False, vscale=scale))
            for args in free[: 2 + self.effort.inputs // 6]
            for scale in VSCALES[1:]
        ]

    def call(self, name: str, args: Arguments, fuel: int, *, go_on: bool, vscale: int = 0) -> Run:
        """To `go_on` is to call it again, and then the other functions, if it has used a global."""
        machine = Machine(self.interpreter.program, vscale)
        run = self.interpreter.run(self.entries[name], args, fuel, machine)
        if go_on and run.has_state and not run.stop:
            run.later = later = list[tuple[str, Arguments, Run]]()
            for other, given in [(name, args), *(call for call in self._first_calls if call[0] != name)]:
                following = self.interpreter.run(self.entries[other], given, fuel, machine)
                if proves_nothing(following) or following.stop:
                    break
                later.append((other, given, following))
        return run

    def depends_on_addresses(self, name: str, run: Run) -> bool:
        """Whether a run would be another if its buffers lay elsewhere, as they may in an output."""
        if not run.has_shown_addresses:
            return False
        machine = Machine(self.interpreter.program, run.vscale)
        machine.heap.is_upside_down = True
        other = self.interpreter.run(self.entries[name], run.args, divergence.fuel_for(run), machine)
        return bool(other.stop and not run.stop) or difference(run, other, Promises(), []) is not None

    @cached_property
    def _first_calls(self) -> list[tuple[str, Arguments]]:
        """Of the public functions that use a global."""
        calls: list[tuple[str, Arguments]] = []
        for name, function in self.entries.items():
            if is_public(function) and len(calls) < _MOST_LATER_CALLS and len(self.entries) > 1:
                with contextlib.suppress(Inconclusive):
                    for args in itertools.islice(inputs.choose(argument_types(function), ()), QUICK.inputs):
                        run = self.interpreter.run(function, args, self.effort.fuel)
                        if run.has_state and not run.stop:
                            calls.append((name, args))
                            break
        return calls


def _cost(run: Run) -> int:
    """In steps. To choose an element of an argument takes a few."""
    chosen = [arg for i, arg in enumerate(run.args) if isinstance(arg, Shaped) and f"arg{i}" not in run.buffers]
    return (
        run.steps
        + sum(len(each.elements) for each in run.buffers.values())
        + 4 * sum(len(each.elements) for each in chosen)
    )
