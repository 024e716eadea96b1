"""Whether the program of a failure is one that a maintainer would take for sound."""

from ...oracle.ir import parse
from ..checks import Case
from ..checks.findings import Finding
from ..passes.catalogue import runs_schedule
from .subject import Subject


def is_unsound(case: Case, finding: Finding) -> bool:
    """A pass may trust dynamic sizes to agree, and where they do not, it makes a type that the verifier rejects."""
    if finding.is_on_reading:
        return False
    if finding.call:  # a witness is a defined run, but may have larger sizes than a schedule is made for
        return runs_schedule(finding.pipeline) and not Subject(parse(finding.program), finding.call).is_legal
    return case.is_undefined() or (finding.is_invalid_ir and case.may_misfit())
