"""Whether a pass's output refines its input.

Wherever the input is defined, the output must give the same results, leave the same buffers and make
the same external calls. Poison in the input may become anything.
"""

import copy
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from . import inputs
from .dialects import OPS
from .heap import HeapFault
from .inputs import Arguments
from .interpreter import Contents, Interpreter, Run
from .ir import Module, Op, attributes
from .registry import Effect
from .runtime import POISON, Aborted, Datum, Inconclusive, OutOfFuel, Undefined

DIVERGENCE_FACTOR = 100
_COUNTED = ("scf.for", "scf.parallel", "affine.for")
_EXACT = frozenset({int, type(POISON)})
Aspect = Literal["results", "buffers", "calls", "ub", "diverges", "aborts", "leak", "heap", "aliasing"]


class Effort(NamedTuple):
    inputs: int
    """Per function. A few more are tried when some prove nothing."""
    fuel: int
    """Ops that one run of the input may execute."""
    total_fuel: int
    """After this much, a function gets no more than six inputs."""
    scouts: int = 0
    """Further inputs to try. One is kept only if it takes a branch that none before it took."""


QUICK = Effort(6, 3_000, 10_000)
COVERING = Effort(6, 3_000, 10_000, 16)
THOROUGH = Effort(400, 100_000, 400_000)


@dataclass(frozen=True)
class Promises:
    """What a pipeline promises about memory, besides refinement."""

    frees_everything: bool = False
    owns_results: bool = False
    """A returned memref aliases no argument."""


class Mismatch(NamedTuple):
    name: str
    function: Op
    args: Arguments
    aspect: Aspect
    expected: Run
    actual: Run


@dataclass
class Verdict:
    mismatch: Mismatch | None = None
    compared: int = 0
    """Runs that were held against each other."""
    inconclusive: list[str] = field(default_factory=list[str])
    """A reason per function on which no input gave an answer."""


def public_functions(module: Module) -> dict[str, Op]:
    """By name. One in a nested module is `outer::name`, or `1::name` if that module has no name."""
    found: dict[str, Op] = {}
    pending = [("", module.op)]
    for prefix, table in pending:
        ops = table.regions[0].entry.ops
        for index, inner in enumerate(op for op in ops if op.name == "builtin.module"):
            pending.append((f"{prefix}{attributes.symbol(inner.get('sym_name') or str(index))}::", inner))
        for op in ops:
            is_function = op.get("function_type") and op.regions and op.regions[0].blocks
            if is_function and op.get("sym_visibility") in (None, '"public"') and op.get("sym_name"):
                found[prefix + attributes.symbol(op["sym_name"])] = op
    return found


def argument_types(function: Op) -> list[str]:
    return [arg.type for arg in function.regions[0].entry.args]


def proves_nothing(run: Run) -> str:
    """Why a run of the input cannot be held against the output, or "" if it can."""
    if run.oversized_shift:
        return "input shifts by too much"
    if run.stop is None:
        return ""
    if isinstance(run.stop, Undefined):
        return run.open or "input has undefined behaviour"
    return "" if isinstance(run.stop, Aborted) else str(run.stop)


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
    ) -> None:
        """`first` gives arguments to try before our own. `only` names the one function to compare."""
        self.module = module
        self.effort = effort
        self.first = first or {}
        self.functions = {name: op for name, op in public_functions(module).items() if only in (None, name)}
        self.interpreter = Interpreter(module, callees_write=callees_write)
        self._runs: dict[str, list[tuple[Arguments, Run]]] = {}
        self._constants: list[int] | None = None
        self._size = 0

    def runs(self, name: str) -> list[tuple[Arguments, Run]]:
        if name not in self._runs:
            try:
                self._runs[name] = list(self._run(name))
            except Inconclusive as reason:
                self._runs[name] = [((), Run(stop=reason))]
        return self._runs[name]

    def narrowed(self, name: str, args: Arguments, run: Run) -> "Reference":
        """For a program in which this function does on all inputs what ours did in this run."""
        other = copy.copy(self)
        other.functions, other._runs = {name: self.functions[name]}, {name: [(args, run)]}
        return other

    def _run(self, name: str) -> Iterator[tuple[Arguments, Run]]:
        function, effort = self.functions[name], self.effort
        if self._constants is None:
            ops = self.module.op.walk()
            self._constants, self._size = inputs.constants_in(ops), len(ops)
        size = self._size if len(self.functions) == 1 else len(function.walk())
        full = max(effort.fuel, 4 * size)  # a long function needs more just to reach its end
        for args in self.first.get(name, ()):
            yield args, self.interpreter.run(function, args, full)
        useful = spent = 0
        edges: set[object] = set()
        chosen = inputs.choose(argument_types(function), self._constants)
        for tried, args in enumerate(itertools.islice(chosen, 2 * effort.inputs), 1):
            # A run that never ends costs all its fuel, so once that is spent each gets less.
            fuel = full if spent < full else max(full // 50, QUICK.fuel // 3, 2 * size)
            run = self.interpreter.run(function, args, fuel)
            yield args, run
            if effort.scouts:
                edges.update(itertools.pairwise(run.path))
            useful += not proves_nothing(run)
            spent += run.steps
            exhausted = spent > effort.total_fuel / len(self.functions) and tried >= QUICK.inputs
            if useful >= effort.inputs or (exhausted if useful >= QUICK.inputs else tried >= 80):
                break
        for args in itertools.islice(chosen, effort.scouts):
            run = self.interpreter.run(function, args, effort.fuel)
            if not edges.issuperset(itertools.pairwise(run.path)):
                edges.update(itertools.pairwise(run.path))
                yield args, run

    def _frees_everything(self, name: str) -> bool:
        """Until a deallocation pass has run, a missing free is no fault, and so neither is one more."""
        return self._has_frees and not any(run.leaks for _, run in self.runs(name))

    @cached_property
    def _has_frees(self) -> bool:
        return any(op.name.endswith(".dealloc") for op in self.module.op.walk())

    def judge(self, output: Module, promises: Promises = Promises()) -> Verdict:
        verdict = Verdict()
        counterparts = public_functions(output)
        interpreter = Interpreter(output, callees_write=self.interpreter.callees_write)
        for name, function in self.functions.items():
            other = counterparts.get(name)
            if other is None or (other.name == function.name and other["function_type"] != function["function_type"]):
                verdict.inconclusive.append("function removed or given another signature")
                continue
            if other.name != "func.func":
                verdict.inconclusive.append(f"unknown op {other.name}")
                continue
            compared, reason = verdict.compared, "no input to try"
            for args, expected in self.runs(name):
                if why := proves_nothing(expected):
                    reason = reason if reason.startswith("unknown op") else why
                    continue
                actual = interpreter.run(other, args, DIVERGENCE_FACTOR * max(expected.steps, 100))
                aspect = _difference(expected, actual, promises)
                if not aspect and actual.leaks and (promises.frees_everything or self._frees_everything(name)):
                    aspect = "leak"
                if isinstance(actual.stop, Inconclusive) or (aspect and actual.open):
                    reason = actual.open or str(actual.stop)
                    continue
                if aspect == "diverges" and _may_be_speculation(function, expected, actual):
                    reason = "the output runs a long loop that the input skips"
                    continue
                verdict.compared += 1
                if aspect and (aspect != "leak" or not verdict.mismatch):
                    verdict.mismatch = Mismatch(name, function, args, aspect, expected, actual)
                    if aspect != "leak":  # which must not hide something worse
                        return verdict
            if compared == verdict.compared:
                verdict.inconclusive.append(reason)
        return verdict


def _difference(expected: Run, actual: Run, promises: Promises) -> Aspect | None:
    if isinstance(actual.stop, Undefined):
        if expected.stop:  # an op with no effects may be moved above the assertion that guarded it
            return None
        return "heap" if isinstance(actual.stop, HeapFault) else "ub"
    if isinstance(actual.stop, OutOfFuel):
        return "diverges"
    if (expected.stop is None) != (actual.stop is None):
        return "aborts"
    if not _same(expected.results, actual.results):
        return "results"
    if (expected.calls or actual.calls) and not refines(expected.calls, actual.calls):
        return "calls"
    if expected.buffers and changed_buffers(expected, actual):
        return "buffers"
    return "aliasing" if promises.owns_results and actual.returns_argument else None


def _may_be_speculation(function: Op, expected: Run, actual: Run) -> bool:
    """A counted loop without effects ends in time, so a pass may run it where the input would not have."""
    stuck = actual.stop and actual.stop.op
    loops = [op for op in stuck.ancestors() if op.name in OPS and OPS[op.name].loop] if stuck else []
    if not loops or any(op.name not in _COUNTED for op in loops):
        return False
    is_pure = all(op.name in OPS and OPS[op.name].effects in Effect.NESTED for op in loops[-1].walk())
    reached = set(expected.path)
    return is_pure and any(op.name in _COUNTED and op.block not in reached for op in function.walk())


def changed_buffers(expected: Run, actual: Run) -> list[str]:
    """A global that one side never touches is left out, since that side shows nothing of it."""
    return [
        name
        for name, contents in expected.buffers.items()
        if name in actual.buffers
        and not (
            contents.sizes == actual.buffers[name].sizes and _same(contents.elements, actual.buffers[name].elements)
        )
    ]


def _same(expected: Sequence[Datum], actual: Sequence[Datum]) -> bool:
    """`refines`, with a short cut for equal integers. Equal floats may still be zeros of two signs."""
    return (expected == actual and _EXACT.issuperset(map(type, expected))) or refines(expected, actual)


def refines(expected: Datum, actual: Datum) -> bool:
    if expected is POISON:
        return True
    if isinstance(expected, float) and isinstance(actual, float):
        if math.isnan(expected):
            return math.isnan(actual)
        return expected == actual and math.copysign(1, expected) == math.copysign(1, actual)
    if isinstance(expected, int | str | float) or actual is POISON:
        return expected == actual
    if isinstance(expected, Contents) and expected.sizes != actual.sizes:
        return False
    return len(expected) == len(actual) and all(map(refines, expected, actual))
