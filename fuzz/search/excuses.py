"""Where a campaign cannot vouch for an input, a failure on it would be a false alarm, and is only counted."""

import re

from ...oracle.execution.reasons import Reason, Why
from ...oracle.execution.registry import entry_of
from ..checks import Case, Report
from ..checks.findings import Finding
from ..passes.catalogue import runs_schedule
from ..targets import Target
from ..triage.faults import reason_for
from ..wording.reasons import Obstacle
from .batches import MUTANTS, Batch

_CONVERSION = re.compile(r"(^|-)(convert|lower|legalize|to)-")
_OP = re.compile(r'"([\w.]+)"\(([^)]*)\)')


def excused(target: Target, batch: Batch, case: Case, report: Report) -> Report:
    excuses = [_excuse_for(target, batch, case, finding) for finding in report.findings]
    if not any(excuses):
        return report
    left = [finding for finding, excuse in zip(report.findings, excuses, strict=True) if not excuse]
    return Report(left, [next(filter(None, excuses))])


def _excuse_for(target: Target, batch: Batch, case: Case, finding: Finding) -> Reason | None:
    is_conversion = finding.is_invalid_ir and _CONVERSION.search(finding.passes)
    if batch.is_surveyed and is_conversion:
        return Obstacle.PARTIAL_CONVERSION.about()
    if batch.profile != MUTANTS or batch.is_vouched:
        return None
    if is_conversion and _converts_an_implied_body(case, finding):
        return Obstacle.IMPLIED_BODY.about()
    if finding.kind != "crash" and runs_schedule(finding.pipeline):
        return Obstacle.FOREIGN_SCHEDULE.about()
    if not _has_custom_form(target, case.text):
        return Obstacle.NO_CUSTOM_FORM.about()
    try:
        return Reason(Why.UNDEFINED_INPUT) if case.is_undefined() else None
    except Exception as error:
        reason_for(error)  # the failure is MLIR's all the same
        return None


def _converts_an_implied_body(case: Case, finding: Finding) -> bool:
    """As a conversion of arith does to that of a `linalg.matmul`, which was to be lowered first."""
    owners = (op.name.partition(".")[0] for op in case.module.op.walk() if entry_of(op.name).implies_body)
    return any(dialect not in finding.passes for dialect in owners)


def _has_custom_form(target: Target, text: str) -> bool:
    """Some rules are checked by an op's parser alone, such as that a map has as many operands as it takes.

    Its printer may also leave out what breaks them. A program that the target dies of reading is a finding in any form.
    """
    read = target.run_one(text)
    if read.status != "ok":
        return True
    custom = target.run_one(text, custom=True)
    again = target.run_one(custom.text) if custom.status == "ok" else custom
    return again.status == "ok" and _outline(again.text) == _outline(read.text)


def _outline(generic: str) -> list[tuple[str, int]]:
    """Each op, and the number of its operands."""
    return [(name, operands.count("%")) for name, operands in _OP.findall(generic)]
