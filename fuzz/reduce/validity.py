"""Whether the program of a failure is one that a maintainer would take for sound."""

from ..checks import Case
from ..checks.findings import Finding


def is_unsound(case: Case, finding: Finding) -> bool:
    """A pass may trust dynamic sizes to agree, and where they do not, it makes a type that the verifier rejects."""
    if finding.call or finding.is_on_reading:  # a witness is a defined run
        return False
    return case.is_undefined() or (finding.is_invalid_ir and case.may_misfit())
