"""Which hit is reduced next."""

from mlirfuzz.fuzz.checks.findings import Finding, Precision, Signature
from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.triage.groups import Group, Groups
from mlirfuzz.fuzz.triage.jobs import Hit


def hit(kind, check, name, *ops, options=""):
    finding = Finding(kind, check, (Pass(name, options, ()),), "", "", Signature("", Precision.VAGUE))
    return Hit(finding, frozenset(ops), ())


def wrong(*ops, options=""):
    return hit("miscompile", "semantics", "canonicalize", *ops, options=options)


def knowing(example, backlog=2):
    return Groups({example.group: Group({"old": sorted(example.ops)})}, reducing=True, backlog=backlog)


def test_a_hang_comes_last_and_a_pass_with_that_word_in_its_name_does_not():
    hang, other = hit("hang", "verify", "canonicalize"), hit("miscompile", "semantics", "loop-interchange")
    groups = Groups({}, reducing=True, backlog=5)
    groups.add([hang, other])
    assert [groups.next(only_first=True) for _ in range(2)] == [other, hang]


def test_a_hit_without_the_ops_of_a_known_bug_is_not_crowded_out_by_that_bug():
    old, other = wrong("sum"), wrong("index.sub")
    groups = knowing(old)
    groups.add([old] * 5 + [other])
    assert groups.next(only_fresh=True) == other


def test_a_hit_that_no_bug_explains_is_left_over_and_counted_for_none():
    old, other = wrong("sum"), wrong("index.sub")
    groups = knowing(old)
    groups.add([old, other, old])
    assert groups.flush() == [other] and groups.counts == {"old": 2}


def test_a_pattern_that_was_switched_off_explains_nothing():
    behind = wrong("sum", options='disable-patterns="AddIAddConstant"')
    groups = knowing(behind)
    assert not groups.is_fresh(behind)
    groups.labels = {"old": "AddIAddConstant"}
    assert groups.is_fresh(behind)


def test_a_hit_with_an_oddity_that_the_known_bug_lacks_is_kept_and_tried_a_few_times():
    plain, odd = wrong("scf.forall"), wrong("scf.forall", "(several inserts)")
    groups, tried = knowing(plain), []
    for _ in range(6):
        groups.add([odd])
        groups.add([plain] * 2)
        if hit := groups.next():
            groups.settle(hit, "old", ["scf.forall"])
        tried.append(hit)
    assert tried[:3] == [odd] * 3 and None in tried[3:]
