"""Whether a pass's output refines its input.

Wherever the input is defined, the output must give the same results, leave the same buffers and make
the same external calls. Poison in the input may become anything.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..ir import Block, Module, Op
from ..ir.symbols import defined_functions, is_public
from ..ir.types import is_in_foreign_space, is_memref
from . import divergence
from .abi import WRAPPER, Form, form_of
from .conventions import Convention, convention_of, read_only
from .differences import ROUGHLY, Aspect, Promises, difference
from .heap import Buffer
from .interpreter import Interpreter
from .machine import VSCALES, Machine
from .reasons import Reason, Why
from .reference import Reference, proves_nothing
from .registry import OPS, Effect, entry_of, is_pure
from .runs import Arguments, Run
from .stops import Inconclusive, Limit, MisfitChoice, OutOfBounds, OutOfFuel, PoisonPlace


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


def judge(reference: Reference, output: Module, promises: Promises | None = None) -> Verdict:
    return Judge(reference, output, promises or Promises()).run()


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
        if isinstance(actual.stop, MisfitChoice):
            doubts.append(Reason(Why.GAP_IN_THE_DOCS, "a choice between tensors of two shapes"))
            return None, actual
        if _strays_in_foreign_space(actual):
            doubts.append(Reason(Why.FOREIGN_SPACE))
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


def _is_retyped(function: Op, other: Op) -> bool:
    return other["function_type"] != function["function_type"]


def _half_bufferized(actual: Run) -> Reason | None:
    """Whether a write to a buffer shows in its tensor is up to the bufferization that is still to come."""
    return actual.unusable if actual.unusable and actual.unusable.why is Why.WRITE_TO_A_TENSOR else None


def _was_speculated(function: Op, expected: Run, actual: Run) -> bool:
    """MLIR takes an op on tensors for harmless, whatever its operands, and may run it where the input did not."""
    op = actual.stop.op if isinstance(actual.stop, OutOfBounds | PoisonPlace) else None
    if not op or not is_pure(op) or any(is_memref(value.type) for value in op.operands):
        return False
    reached, types = set(expected.path), [value.type for value in op.operands]
    alike = [each for each in function.walk() if each.name == op.name and [v.type for v in each.operands] == types]
    return any(each.block not in reached for each in alike)


def _strays_in_foreign_space(actual: Run) -> bool:
    """Its hardware may check the bounds, as with AMD's buffer resources, and a pass may count on that."""
    op = actual.stop.op if isinstance(actual.stop, OutOfBounds) else None
    return bool(op and any(is_in_foreign_space(value.type) for value in op.operands))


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
