"""A program to check, what MLIR made of it, and what the checks said."""

import contextlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...oracle.inputs import parse_arguments
from ...oracle.ir import Module, equal, parse
from ...oracle.refinement import QUICK, Effort, Reference, argument_types, public_functions
from ..findings import Finding
from ..pipeline import Pipeline
from ..targets import Outcome


class Case:
    def __init__(
        self,
        module: Module,
        effort: Effort = QUICK,
        *,
        text: str = "",
        reference: Reference | None = None,
        function: str | None = None,
        call: tuple[str, str] | None = None,
    ) -> None:
        """`function` is the only one to run. `call` is a function and arguments to try first."""
        self._module: Module | None = module
        self._is_ours = reference is not None
        self.effort = effort
        self.text = text or str(module)
        self.function = function
        self.call = call
        self._references = {True: reference} if reference else {}

    @property
    def module(self) -> Module:
        self._module = self._module or parse(self.text)
        return self._module

    def scratch_module(self) -> Module:
        """For a model to edit. A generated program is seldom needed again, so it gives up its own."""
        if not self._is_ours:
            return self.module.clone()
        module, self._module, self._references = self.module, None, {}
        return module

    def reference(self, *, callees_write: bool = True) -> Reference:
        if callees_write not in self._references:
            self._references[callees_write] = Reference(
                self.module, self.effort, first=self._first(), only=self.function, callees_write=callees_write
            )
        return self._references[callees_write]

    def _first(self) -> dict[str, Any]:
        if self.call and (function := public_functions(self.module).get(self.call[0])):
            with contextlib.suppress(ValueError):  # a hint that does not fit is only a hint
                return {self.call[0]: [parse_arguments(self.call[1], argument_types(function))]}
        return {}


@dataclass
class Report:
    """On one case under one pipeline."""

    findings: list[Finding] = field(default_factory=list[Finding])
    inconclusive: list[str] = field(default_factory=list[str])
    refused: str = ""
    rejected: str = ""
    """MLIR's diagnostics, if it did not even take the input."""
    changed: bool = False
    output: Module | None = None


@dataclass
class Trial:
    case: Case
    pipeline: Pipeline
    outcome: Outcome
    report: Report = field(default_factory=Report)

    @cached_property
    def output(self) -> Module:
        return parse(self.outcome.text)

    @cached_property
    def unchanged(self) -> bool:
        return equal(self.case.module, self.output)

    def find(self, kind: str, check: str, message: str, **fields: Any) -> None:
        fields.setdefault("output", self.outcome.text)
        self.report.findings.append(Finding(kind, check, self.pipeline, self.case.text, message, **fields))
