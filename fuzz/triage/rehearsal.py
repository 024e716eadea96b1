"""Runs a report's command before the report is written, so that it says what its reader will see.

We find a failure in generic form and with flags of our own. One that depends on the layout of the heap can change,
or go away, with either.
"""

from dataclasses import replace
from typing import NamedTuple

from ..checks.checker import ON_REQUEST
from ..checks.findings import NATIVE, Finding
from ..targets import Outcome, Target, executable_of
from ..targets.executable import Executable
from .reproducer import needed_flags, program_text, readable

_TRIES = 3
_FAILING = {"crash": "crash", "invalid-ir": "refused", "miscompile": "ok"}
"""How the command ends, by the kind of failure. Of the other kinds, that tells nothing or takes too long."""


class Rehearsal(NamedTuple):
    finding: Finding
    """Flaky too if the command does not always fail."""
    program: str
    """In custom form, unless only the generic one fails."""
    output: str
    varies: bool = False
    """The command may print another output."""


def unrehearsed(finding: Finding) -> Rehearsal:
    return Rehearsal(finding, finding.program, finding.output)


def rehearse(target: Target, finding: Finding) -> Rehearsal:
    program, generic = program_text(target, finding), finding.program.rstrip() + "\n"
    output = readable(target, finding.output).strip()
    is_plain = finding.kind in _FAILING and finding.check not in (*ON_REQUEST, NATIVE) and not finding.is_on_reading
    if not is_plain or not (tool := executable_of(target)):
        return Rehearsal(finding, program, output)
    failures, spared = _runs(tool, finding, program)
    if not failures and program != generic and (other := _runs(tool, finding, generic))[0]:
        program, (failures, spared) = generic, other
    printed = {each.text.strip() for each in failures if each.text}
    if len(printed) == 1 and output == finding.output.strip():  # MLIR prints what it cannot read back
        output = min(printed)
    varies = bool(printed - {output})
    return Rehearsal(replace(finding, flaky=finding.flaky or bool(spared)), program, output, varies)


def _runs(tool: Executable, finding: Finding, program: str) -> tuple[list[Outcome], int]:
    """Those that fail as the finding does, and the number of those that do not."""
    flags = needed_flags(tool, finding.program)
    outcomes = [tool.run_plainly(program, finding.pipeline, flags) for _ in range(_TRIES)]
    failures = [each for each in outcomes if each.status == _FAILING[finding.kind]]
    return failures, sum(each.status != "lost" for each in outcomes) - len(failures)
