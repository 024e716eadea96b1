"""Whether a pass's output refines its input.

Wherever the input is defined, the output must give the same results, leave the same buffers and make
the same external calls. Poison in the input may become anything.
"""

import contextlib
import copy
import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..ir import Block, Module, Op
from ..ir.symbols import argument_types, defined_functions, entry_points, is_public
from ..ir.types import shape_of
from . import caller, divergence, inputs, sizing
from .abi import WRAPPER, Form, form_of
from .conventions import Convention, convention_of, read_only
from .differences import ROUGHLY, Aspect, Promises, difference
from .heap import MAX_ELEMENTS, Buffer
from .interpreter import Interpreter
from .machine import VSCALES, Machine
from .reasons import Reason, Why
from .registry import OPS, Effect, entry_of, is_pure
from .runs import Arguments, Run
from .stops import Inconclusive, Limit, Misfit, OutOfFuel, Undefined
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


QUICK = Effort(6, 3_000, 10_000)
COVERING = Effort(6, 3_000, 10_000, 16)
THOROUGH = Effort(400, 100_000, 400_000, dead_code=True, grid=400)


class Mismatch(NamedTuple):
    name: str
    function: Op
    args: Arguments
    aspect: Aspect
    expected: Run
    actual: Run
    after: Sequence[tuple[str, Op, Arguments]] = ()
    """The calls that were made before this one, if it takes the globals that they left."""


@dataclass
class Verdict:
    mismatch: Mismatch | None = None
    compared: int = 0
    """Runs that were held against each other."""
    inconclusive: list[Reason] = field(default_factory=list[Reason])
    """A reason per function on which some input gave no answer."""
    judged: bool = True
    """Every function was compared on some input, or one is wrong."""

    def give_up(self, reason: Reason) -> None:
        self.inconclusive.append(reason)
        self.judged = False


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

    def judge(self, output: Module, promises: Promises | None = None) -> Verdict:
        return Judge(self, output, promises or Promises()).run()


class Judge:
    """Holds one output against a reference."""

    def __init__(
        self, reference: Reference, output: Module, promises: Promises, excuse: Callable[[Mismatch], bool] | None = None
    ) -> None:
        """It looks on past each mismatch that has an `excuse`."""
        self.excuse = excuse
        self.reference, self.output, self.promises = reference, output, promises
        self.interpreter = Interpreter(output, like=reference.interpreter)
        self.counterparts = defined_functions(self.interpreter.symbols)
        self.verdict = Verdict()
        self.spare_fuel = 30 * reference.effort.fuel
        self.is_scaled = False
        """The output has used `vscale`."""

    def run(self) -> Verdict:
        reference, verdict = self.reference, self.verdict
        if self.globals_differ():
            verdict.give_up(Reason(Why.GLOBAL_CHANGED))
            return verdict
        for name, function in reference.functions.items():
            if obstacle := self.obstacle(name):
                if is_public(function) or not reference.has_public:  # dead code is the pass's to change
                    verdict.give_up(obstacle)
                continue
            self.compare_function(name)
            if verdict.mismatch and verdict.mismatch.aspect != "leak":  # which must not hide something worse
                break
        if not reference.functions:
            verdict.give_up(Reason(Why.NO_FUNCTION))
        verdict.judged |= verdict.mismatch is not None
        return verdict

    def globals_differ(self) -> bool:
        return self.interpreter.program.shared.keys() != self.reference.interpreter.program.shared.keys()

    def obstacle(self, name: str) -> Reason | None:
        function, other = self.reference.entries[name], self.counterparts.get(name)
        if other and other.name != function.name and not entry_of(other.name).function:
            return Reason(Why.UNKNOWN_OP, other.name)
        if other is None or (_is_retyped(function, other) and not (self.convention(name) or self.entry(name)[1])):
            return Reason(Why.SIGNATURE_CHANGED)
        if not entry_of(other.name).function:
            return Reason(Why.UNKNOWN_OP, other.name)
        if self.promises.knows_callers and not is_public(function):
            return Reason(Why.MAY_BE_DEAD)
        return None

    def entry(self, name: str) -> tuple[Op, Form | None]:
        """The function to call, and its form if it is lowered. A new C wrapper is that, since it calls the other."""
        old, other = self.reference.entries[name]["function_type"], self.counterparts[name]
        wrapper = self.counterparts.get(WRAPPER + name)
        if wrapper and (form := form_of(old, wrapper["function_type"], is_wrapper=True)):
            return wrapper, form
        return other, form_of(old, other["function_type"])

    def convention(self, name: str) -> Convention | None:
        """If the output has another one, or had before it was lowered."""
        old, (other, form) = self.reference.entries[name]["function_type"], self.entry(name)
        new = form.type if form else other["function_type"]
        return None if old == new else convention_of(old, new, self.promises.drops_results)

    def call(self, name: str, args: Arguments, expected: Run, fuel: int, machine: Machine) -> Run:
        """The output's run, as if it had the signature of the input."""
        function, form = self.entry(name)
        if not (convention := self.convention(name)):
            return self.interpreter.run(function, args, fuel, machine, form)
        if (given := convention.arguments(args, expected)) is None:
            return Run(Inconclusive(Reason(Why.SIGNATURE_CHANGED)))
        actual = self.interpreter.run(function, given, fuel, machine, form)
        convention.restore(expected, actual)
        return actual

    def compare_function(self, name: str) -> None:
        verdict, effort = self.verdict, self.reference.effort
        self.spare_fuel = 30 * effort.fuel
        budget = 10 * effort.total_fuel
        doubts: list[Reason] = []
        compared: list[Run] = []
        skipped: list[Run] = []
        for args, expected in self.reference.runs(name):
            if proves_nothing(expected):
                skipped.append(expected)
            elif budget > 0 or not (compared or doubts):
                before = len(doubts)
                mismatch, steps = self.compare(name, args, expected, doubts)
                budget -= max(0, steps - 10 * expected.steps)
                compared += [expected] * (mismatch is not None or set(doubts[before:]) <= {ROUGHLY})
                if mismatch and self.excuse and self.excuse(mismatch):
                    continue
                if mismatch and (mismatch.aspect != "leak" or not verdict.mismatch):
                    verdict.mismatch = mismatch
                    if mismatch.aspect != "leak":
                        verdict.compared += len(compared)
                        return
        verdict.compared += len(compared)
        doubts += _doubts_about(skipped, compared)
        if not compared:
            verdict.give_up(
                next(filter(None, [*doubts, *map(proves_nothing, reversed(skipped))]), Reason(Why.NO_INPUT))
            )
        elif doubts:
            verdict.inconclusive.append(doubts[0])

    def compare(self, name: str, args: Arguments, expected: Run, doubts: list[Reason]) -> tuple[Mismatch | None, int]:
        """Also gives the steps that the output took. If it alone uses `vscale`, it is run with each."""
        scale, *others = (expected.vscale,) if expected.vscale else VSCALES
        mismatch, actual = self._compare(name, args, expected, doubts, scale)
        self.is_scaled |= bool(actual.vscale)
        for scale in others if actual.vscale else ():
            mismatch = mismatch or self._compare(name, args, expected, doubts, scale)[0]
        return mismatch, actual.steps

    def _compare(
        self, name: str, args: Arguments, expected: Run, doubts: list[Reason], vscale: int
    ) -> tuple[Mismatch | None, Run]:
        function = self.reference.entries[name]
        machine = Machine(self.interpreter.program, vscale)
        actual = self.call(name, args, expected, divergence.fuel_for(expected), machine)
        if isinstance(actual.stop, OutOfFuel):
            if fuel := divergence.more_fuel_for(expected, actual, self.spare_fuel):
                machine = Machine(self.interpreter.program, vscale)
                actual = self.call(name, args, expected, fuel, machine)
                self.spare_fuel -= actual.steps
            if isinstance(actual.stop, OutOfFuel) and (doubt := divergence.doubt_about(function, expected, actual)):
                doubts.append(doubt)
                return None, actual
        if _was_speculated(function, expected, actual):
            doubts.append(Reason(Why.SPECULATED_ACCESS))
            return None, actual
        if kept := {name: each for name, each in read_only(function, args).items() if name in actual.buffers}:
            expected = copy.copy(expected)
            expected.buffers = {**expected.buffers, **kept}
        if aspect := difference(expected, actual, self.promises, doubts):
            if liberty := next(
                filter(None, (each(expected) for each in self.promises.liberties)), _half_bufferized(actual)
            ):
                doubts.append(liberty)
                return None, actual
            if self.reference.depends_on_addresses(name, expected):
                doubts.append(Reason(Why.OPEN, "where a buffer lies"))
                return None, actual
            return Mismatch(name, function, args, aspect, expected, actual), actual
        if actual.leaks and (leaked := self.blamed_leaks(name, expected, actual)):
            actual.leaks = leaked
            return Mismatch(name, function, args, "leak", expected, actual), actual
        made = [(name, function, args)]
        for later, given, right in expected.later if not actual.stop else ():
            if self.obstacle(later):
                break
            got = self.call(later, given, right, divergence.fuel_for(right), machine)
            if isinstance(got.stop, Inconclusive):
                doubts.append(got.stop.reason)
                break
            if aspect := difference(right, got, self.promises, doubts):
                return Mismatch(later, self.reference.entries[later], given, aspect, right, got, made), actual
            made.append((later, self.reference.entries[later], given))
        return None, actual

    def blamed_leaks(self, name: str, expected: Run, actual: Run) -> Sequence[Buffer]:
        """Until a deallocation pass has run, a missing free is no fault, and nor is a new buffer without one."""
        if self.promises.frees_everything:
            manual = [buffer for buffer in actual.leaks if buffer.is_manual]
            lost_a_free = len(manual) > sum(buffer.is_manual for buffer in expected.leaks)
            return [buffer for buffer in actual.leaks if lost_a_free or not buffer.is_manual]
        runs = [run for _, run in self.reference.runs(name)]
        if self.promises.may_leak or any(run.leaks for run in runs) or not any(run.frees for run in runs):
            return ()
        scopes = (self.reference.entries[name], self.counterparts[name]), (self.reference.module.op, self.output.op)
        has_new_buffers = any(_allocations(after) > _allocations(before) for before, after in scopes)
        return () if has_new_buffers and actual.frees >= expected.frees else actual.leaks


def _cost(run: Run) -> int:
    """In steps. To choose an element of an argument takes a few."""
    chosen = [arg for i, arg in enumerate(run.args) if isinstance(arg, Shaped) and f"arg{i}" not in run.buffers]
    return (
        run.steps
        + sum(len(each.elements) for each in run.buffers.values())
        + 4 * sum(len(each.elements) for each in chosen)
    )


def _is_retyped(function: Op, other: Op) -> bool:
    return other["function_type"] != function["function_type"]


def _half_bufferized(actual: Run) -> Reason | None:
    """Whether a write to a buffer shows in its tensor is up to the bufferization that is still to come."""
    return actual.unusable if actual.unusable and actual.unusable.why is Why.WRITE_TO_A_TENSOR else None


def _was_speculated(function: Op, expected: Run, actual: Run) -> bool:
    """MLIR takes an op on tensors for harmless, whatever its operands, and may run it where the input did not."""
    op = actual.stop.op if isinstance(actual.stop, Misfit) else None
    if not op or not is_pure(op):
        return False
    reached, types = set(expected.path), [value.type for value in op.operands]
    alike = [each for each in function.walk() if each.name == op.name and [v.type for v in each.operands] == types]
    return any(each.block not in reached for each in alike)


def _allocations(root: Op) -> int:
    return sum(op.name in OPS and Effect.ALLOCATE in OPS[op.name].effects for op in root.walk())


def _doubts_about(skipped: Sequence[Run], compared: Sequence[Run]) -> list[Reason]:
    """An undefined run leaves none. Nor does one that was only too large, if smaller ones ran the same code."""
    unknown: list[Reason] = []
    too_large: list[Reason] = []
    covered: set[Block] = {block for run in compared for block in run.path} if skipped else set()
    for run in skipped:
        if not isinstance(run.stop, Inconclusive) or run.unusable or run.maybe_undefined:
            continue
        if not isinstance(run.stop, Limit):
            unknown.append(run.stop.reason)
        elif not (run.path and covered.issuperset(run.path)):
            too_large.append(run.stop.reason)
    return unknown + too_large
