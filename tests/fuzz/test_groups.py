"""Which hit is reduced next."""

from mlirfuzz.fuzz.checks.findings import Finding
from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.triage.groups import Groups
from mlirfuzz.fuzz.triage.jobs import Hit


def hit(kind, check, name):
    return Hit(Finding(kind, check, (Pass(name, "", ()),), "", ""), frozenset(), ())


def test_a_hang_comes_last_and_a_pass_with_that_word_in_its_name_does_not():
    hang, other = hit("hang", "verify", "canonicalize"), hit("miscompile", "semantics", "loop-interchange")
    groups = Groups({}, reducing=True, backlog=5)
    groups.add([hang, other])
    assert [groups.next(only_first=True) for _ in range(2)] == [other, hang]
