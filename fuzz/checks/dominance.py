"""The `dominance` check: MLIR's verifier accepts a program just when our dominance says that it must."""

from collections.abc import Sequence

from ...oracle.dialects import OPS
from ...oracle.dominance import Dominance
from ...oracle.ir import describe
from ..findings import Finding
from ..pipeline import Pipeline
from ..targets import Outcome, Target
from .case import Case, Report
from .variants import unregistered_in


def check(target: Target, cases: Sequence[Case], pipeline: Pipeline, reports: Sequence[Report]) -> None:
    for case, outcome, report in zip(
        cases, target.run([case.text for case in cases], ()), reports, strict=True
    ):
        _against_verifier(target, case, outcome, report)


def _against_verifier(target: Target, case: Case, outcome: Outcome, report: Report) -> None:
    refused = outcome.status == "rejected" and "does not dominate this use" in outcome.diagnostics
    if outcome.status != "ok" and not refused:
        report.rejected = outcome.diagnostics
        return
    dominance, root = Dominance(), case.module.op
    illegal = [op for op in root.walk() for value in op.operands if not dominance.verifier_accepts(value, op)]
    if bool(illegal) == refused:
        return
    # Whether the regions of an op that we do not know are graph regions is anyone's guess.
    unknown = {op.name for op in root.walk() if op.regions} - OPS.keys() - unregistered_in(target, root)
    if unknown and refused:
        report.inconclusive.append(f"unknown op {min(unknown)}")
    elif illegal:
        message = f"the verifier accepts {describe(illegal[0])}, though an operand does not dominate it"
        report.findings.append(Finding("dominance", "dominance", (), case.text, message, "accepts"))
    else:
        message = "the verifier rejects a use that its definition dominates"
        report.findings.append(
            Finding("dominance", "dominance", (), case.text, message, "rejects", detail=outcome.diagnostics)
        )
