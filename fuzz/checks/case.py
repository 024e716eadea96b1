"""A program to check, what MLIR made of it, and what the checks said."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...oracle.execution.arguments import parse_arguments
from ...oracle.execution.inputs import Fit
from ...oracle.execution.reasons import Reason, Why
from ...oracle.execution.reference import QUICK, Effort, Reference
from ...oracle.execution.refinement import Mismatch
from ...oracle.execution.registry import entry_of, is_constant
from ...oracle.execution.runs import Run
from ...oracle.execution.stops import Inconclusive, Meaningless, Misfit, OutOfFuel, Undefined
from ...oracle.ir import Module, Op, equal, parse
from ...oracle.ir.symbols import argument_types, entry_points
from ...oracle.models import contracts
from ..passes.catalogue import contract_of
from ..passes.pipeline import Pipeline
from ..targets import Outcome
from .findings import Finding

_UNKNOWN = (Why.UNKNOWN_OP, Why.UNKNOWN_TYPE, Why.UNKNOWN_ATTRIBUTE)
_NONE = frozenset[str]()


class Case:
    def __init__(
        self,
        module: Module | None,
        effort: Effort = QUICK,
        *,
        text: str = "",
        reference: Reference | None = None,
        function: str | None = None,
        call: tuple[str, str] | None = None,
        meant: Mapping[str, Fit] | None = None,
    ) -> None:
        """Without a `module`, it is read from `text` if need be. `function` is the only one to run.
        `call` is a function and arguments to try first."""
        self._module = module
        self.is_ours = reference is not None
        self.effort = reference.effort if reference else effort
        self.text = text or str(module)
        self.function = function
        self.call = call
        self.meant = reference.meant if reference else meant
        self._references = {(True, _NONE): reference} if reference else {}

    @property
    def module(self) -> Module:
        self._module = self._module or parse(self.text)
        return self._module

    def scratch_module(self) -> Module:
        """For a model to edit. A generated program is seldom needed again, so it gives up its own."""
        if not self.is_ours:
            return self.module.clone()
        module, self._module, self._references = self.module, None, {}
        return module

    def dispose(self) -> None:
        """Free all but the text."""
        if self._module:
            self._module.dispose()
        self._module, self._references = None, {}

    def reference(self, *, callees_write: bool = True, unregistered: frozenset[str] = _NONE) -> Reference:
        ours = self._references.get((True, _NONE)) if self.is_ours else None
        if not callees_write and ours and not ours.calls_out():
            callees_write = True  # it makes no difference, and these runs are done already
        if (key := (callees_write, unregistered)) not in self._references:
            self._references[key] = Reference(
                self.module,
                self.effort,
                first=self._first(),
                only=self.function,
                callees_write=callees_write,
                unregistered=unregistered,
                meant=self.meant,
            )
        return self._references[key]

    def is_undefined(self) -> bool:
        """Some function is undefined on some input that we try and defined on none, or has an op that always is."""
        return any(map(_is_never_defined, self.module.op.walk())) or any(
            any(map(_is_undefined, runs)) and all(map(_may_be_undefined, runs)) for runs in self._tried()
        )

    def may_misfit(self) -> bool:
        """No run of some function shows that its dynamic sizes agree, and we know all that is in it."""
        return "?" in self.text and any(map(_shows_no_fit, self._tried()))

    def _tried(self) -> Iterator[list[Run]]:
        """The runs of each function."""
        reference = self.reference()
        return ([run for _, run in reference.runs(name)] for name in reference.functions)

    def _first(self) -> dict[str, Any]:
        if self.call and (function := entry_points(self.module).get(self.call[0])):
            with contextlib.suppress(ValueError):  # a hint that does not fit is only a hint
                return {self.call[0]: [parse_arguments(self.call[1], argument_types(function))]}
        return {}


def _is_undefined(run: Run) -> bool:
    return isinstance(run.stop, Undefined | Meaningless)


def _may_be_undefined(run: Run) -> bool:
    """An op that we do not know is no reason to think so. A huge or odd size is how some inputs avoid a fault."""
    is_cut_short = isinstance(run.stop, Inconclusive) and run.stop.reason.why not in _UNKNOWN
    return is_cut_short or _is_undefined(run) or bool(run.maybe_undefined)


def _shows_no_fit(runs: list[Run]) -> bool:
    """A run that skips the place where the others fail, as an empty loop does, shows nothing about it."""
    fitting = [run for run in runs if not _may_misfit(run)]
    entered = {block for run in fitting for block in run.path}
    faulty = (run.stop.op.block for run in runs if isinstance(run.stop, Misfit) and run.stop.op)
    return bool(runs) and (not fitting or not entered.issuperset(faulty))


def _may_misfit(run: Run) -> bool:
    is_odd = run.unusable and run.unusable.why is Why.GAP_IN_THE_DOCS
    return bool(is_odd) or (_may_be_undefined(run) and not isinstance(run.stop, OutOfFuel))


def _is_never_defined(op: Op) -> bool:
    shows = entry_of(op.name).is_never_defined
    return _stands_still(op) or bool(shows and shows(op))


def _stands_still(op: Op) -> bool:
    bounds = entry_of(op.name).bounds
    steps = (step.op for step in bounds(op).steps if is_constant(step)) if bounds else ()
    return any(step and (step.get("value") or "").startswith("0 :") for step in steps)


@dataclass
class Report:
    """On one case under one pipeline."""

    findings: list[Finding] = field(default_factory=list[Finding])
    inconclusive: list[Reason] = field(default_factory=list[Reason])
    refused: str = ""
    rejected: str = ""
    """MLIR's diagnostics, if it did not even take the input."""
    changed: bool = False
    judged: bool = False
    """Wrong code was really looked for: the output equals the input, or each function was compared on some input."""
    answered: bool = False
    """Some check that was asked for reached a verdict. By default, `verify` is one of them."""
    settled: bool = False
    """It is judged; or, where `semantics` was not asked for, nothing is in doubt."""
    texts: tuple[str, ...] = ()
    """The input and the output, where they differ."""
    has_run: bool = False
    """The pipeline has given an output."""
    survived: bool = False
    """A check has run the pipeline itself and found the output valid, so `verify` has nothing to add."""
    output: Module | None = None
    differences: list[str] = field(default_factory=list[str])
    """From a model, where they do no harm."""

    def without_output(self) -> "Report":
        if self.output:
            self.output.dispose()
        self.output = None
        return self


@dataclass
class Trial:
    case: Case
    pipeline: Pipeline
    outcome: Outcome
    report: Report = field(default_factory=Report)
    requested: bool = False
    """The user named the checks."""

    @cached_property
    def output(self) -> Module:
        return parse(self.outcome.text)

    @cached_property
    def unchanged(self) -> bool:
        return self.is_as_long and equal(self.case.module, self.output)

    @cached_property
    def is_as_long(self) -> bool:
        """A quick way to see most changes to a program of ours. Each op has one `"(`, after its name."""
        return not self.case.is_ours or self.case.text.count('"(') == self.outcome.text.count('"(')

    def find(self, kind: str, check: str, message: str, *, mismatch: Mismatch | None = None, **fields: Any) -> None:
        fields.setdefault("output", self.outcome.text)
        finding = Finding(kind, check, self.pipeline, self.case.text, message, **fields)
        excuses = contracts.excuses(contract_of(self.pipeline), is_invalid=kind == "invalid-ir")
        excusable = excuses and (check == "semantics" or kind == "invalid-ir")
        if excusable and (terms := contracts.broken(self.case.module.op, excuses, mismatch)):
            finding.extra["contract"] = terms
            finding.message += f". This is outside the pass's contract: {'; '.join(terms)}"
        self.report.findings.append(finding)
