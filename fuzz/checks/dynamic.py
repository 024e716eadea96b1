"""The `dynamic` check: MLIR keeps runtime-defined types, attributes and ops apart.

A case is a module with `irdl.dialect` ops beside the code that uses them.
"""

from collections.abc import Sequence
from pathlib import Path

from ...oracle.execution.registry import dialect_of
from ...oracle.execution.stops import Inconclusive
from ...oracle.ir import Module, Op, ParseError, diff, equal, parse
from ...oracle.models.cse import eliminate
from ...oracle.models.irdl import Definitions, is_dialect
from ..errors import UserError
from ..passes.pipeline import Pass, Pipeline
from ..system.scratch import scratch_folder
from ..targets import Outcome, Target, executable_of
from ..targets.executable import Executable
from ..wording.reasons import Obstacle
from .case import Case, Report
from .findings import Finding, Signature
from .variants import unregistered_in, variant_of

_CSE = (Pass("cse", "", ()),)
_PER_CONTEXT = 16


def obstacle(target: Target) -> str:
    tool = executable_of(target)
    if not tool:
        return f"the dynamic check needs an mlir-opt, and {target} has none beside it"
    return (
        f"{tool.name} lacks the irdl dialect, which the dynamic check needs" if tool.missing_dialects(["irdl"]) else ""
    )


class _Part:
    def __init__(self, case: Case, report: Report) -> None:
        self.case, self.report = case, report
        ops = case.module.clone().body.ops
        self.dialects = [op for op in ops if is_dialect(op)]
        self.program = Module.of([op for op in ops if not is_dialect(op)])
        self.definitions = Definitions(self.dialects)

    def find(self, signature: str, detail: str = "", pipeline: Pipeline = ()) -> None:
        self.report.findings.append(
            Finding(
                "type-confusion", "dynamic", pipeline, self.case.text, signature, Signature(signature), detail=detail
            )
        )

    def compare(self, expected: Module, outcome: Outcome, signature: str, pipeline: Pipeline = ()) -> None:
        if outcome.status == "lost":
            self.report.inconclusive.append(Obstacle.LOST.about(outcome.diagnostics))
            return
        try:
            actual = parse(outcome.text)
        except ParseError:
            actual = None
        if not self.report.findings and (outcome.status != "ok" or not actual or not equal(expected, actual)):
            self.find(
                signature,
                diff(expected, actual) if actual and outcome.status == "ok" else outcome.diagnostics,
                pipeline,
            )


def check(target: Target, cases: Sequence[Case], pipeline: Pipeline, reports: Sequence[Report], timeout: float) -> None:
    tool = executable_of(target)
    if problem := obstacle(target):
        raise UserError(problem)
    assert tool
    groups: list[list[_Part]] = [[]]
    for part in map(_Part, cases, reports):
        if not part.dialects:
            part.report.inconclusive.append(Obstacle.NO_DIALECT.about())
            continue
        if len(groups[-1]) == _PER_CONTEXT or any(
            part.definitions.names & other.definitions.names for other in groups[-1]
        ):
            groups.append([])
        groups[-1].append(part)
    for group in filter(None, groups):
        with scratch_folder() as folder:
            path = Path(folder, "dialects.mlir")
            path.write_text(str(Module.of([op.clone() for part in group for op in part.dialects])), encoding="utf-8")
            _check_group(target, tool.with_args(f"--irdl-file={path}"), group)


def _check_group(target: Target, tool: Executable, group: list[_Part]) -> None:
    if (loaded := tool.run_one("module {}")).status != "ok":
        for part in group:
            part.report.rejected = loaded.diagnostics
        return
    valid: list[_Part] = []
    for part, outcome in zip(group, tool.run([str(part.program) for part in group], ()), strict=True):
        try:
            accepted = part.definitions.accepts(part.program.op)
        except Inconclusive as raised:
            part.report.inconclusive.append(raised.reason)
            continue
        if outcome.status == "lost":
            part.report.inconclusive.append(Obstacle.LOST.about(outcome.diagnostics))
        elif outcome.status in ("crash", "hang"):
            part.find(f"reading the program ends in a {outcome.status}", outcome.diagnostics)
        elif accepted and outcome.status != "ok" and target.run_one(str(part.program)).status != "ok":
            part.report.rejected = outcome.diagnostics  # it is invalid even without its definitions
        elif accepted != (outcome.status == "ok"):
            part.find(
                f"the verifier {'rejects a valid' if accepted else 'accepts an invalid'} program",
                outcome.diagnostics,
            )
        elif accepted:
            part.compare(part.program, outcome, "the text does not round-trip")
            valid.append(part)
    together = Module.of([part.program.op.clone() for part in valid])
    if valid and tool.through_bytecode(str(together)).text != tool.run_one(str(together)).text:
        for part in valid:
            part.compare(part.program, tool.through_bytecode(str(part.program)), "bytecode does not round-trip")
    variant = variant_of(target)
    for part, outcome in zip(valid, tool.run([str(part.program) for part in valid], _CSE), strict=True):
        model = part.program.clone()
        try:
            if not variant:
                raise Inconclusive(Obstacle.NO_VARIANT.about())
            part.report.changed = bool(eliminate(model.op, variant, _opaque(target, model.op, part.definitions)))
            part.compare(model, outcome, "CSE does not merge exactly the carriers that are twins", _CSE)
        except Inconclusive as raised:
            part.report.inconclusive.append(raised.reason)


def _opaque(target: Target, root: Op, definitions: Definitions) -> set[str]:
    """CSE leaves IRDL's ops alone, as it does unregistered ones."""
    defined = {op.name for op in root.walk() if dialect_of(op.name) in definitions.names}
    return defined | unregistered_in(target, root, ignoring=defined)
