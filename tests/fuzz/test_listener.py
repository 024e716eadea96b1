import copy
import json

import pytest
from support import case_text, cli, cli_json, load, programs, report_on, wrapper

from mlirfuzz.fuzz.checks import Case, Checker, dominance
from mlirfuzz.fuzz.checks.listener import against_model, violations_in
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.targets.probe import probe_of
from mlirfuzz.oracle.ir import parse
from mlirfuzz.oracle.listener import INVARIANTS


def traced(target, name, driver):
    probe = probe_of(target)
    outcome, events = probe.record([str(load(target, case_text(name)))], probe.driver(driver))[0]
    assert outcome.status == "ok"
    return events


def broken(events, rule=None):
    return {violation.invariant for violation in violations_in(events, rule)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cse-plain-duplicate", set()),
        ("cse-twin-ifs-with-inner-twins", set()),
        ("cse-graph-changed-flag", {"wrong-changed-flag"}),
        ("cse-graph-replaced-but-alive", {"replaced-but-alive", "wrong-changed-flag"}),
        ("cse-graph-replaced-twice", {"replaced-twice"}),
        ("greedy-inlines-constant-if", set()),
        ("greedy-silent-branch-operands", {"silent-modification"}),
        ("greedy-silent-constant-move", {"silent-move"}),
    ],
)
def test_what_upstream_breaks(any_mlir, name, expected):
    assert broken(traced(any_mlir, name, name.partition("-")[0])) == expected


@pytest.mark.parametrize("rule", ["legacy", "current", "created-only"])
def test_erasing_the_roots_users_breaks_each_erasure_rule(any_mlir, rule):
    events = traced(any_mlir, "erases-users-of-root", "greedy")
    assert broken(events) == set()
    assert {(v.invariant, v.name) for v in violations_in(events, rule)} == {
        ("erased-outside-root", "memref.store"),
        ("erased-outside-root", "memref.dealloc"),
    }


def test_only_the_legacy_rule_flags_a_block_that_the_pattern_made(mlir22):
    pipeline = mlir22.resolve(parse_pipeline("convert-scf-to-openmp"))
    events = probe_of(mlir22).record([case_text("openmp-erases-own-block")], pipeline)[0].events
    assert [(v.invariant, v.name) for v in violations_in(events, "legacy")] == [("erased-outside-root", "block")]
    assert violations_in(events, "current") == []


def test_only_created_only_flags_an_op_that_was_moved_and_then_erased(mlir):
    events = traced(mlir, "greedy-inlines-constant-if", "greedy")
    assert [broken(events, rule) for rule in ("current", "created-only")] == [set(), {"erased-outside-root"}]


@pytest.mark.parametrize("driver", ["walk", "conversion"])
def test_the_other_drivers_keep_their_promises(mlir22, driver):
    probe = probe_of(mlir22)
    recordings = probe.record([str(p.module) for p in programs("branches", 20, affine_access=0)], probe.driver(driver))
    assert sum(event["event"] == "erased" for recording in recordings for event in recording.events) > 5
    assert [broken(recording.events) for recording in recordings] == [set()] * 20


def first(events, kind, skip=0):
    return [event for event in events if event["event"] == kind][skip]


def drop(kind):
    return lambda events: [event for event in events if event["event"] != kind]


def repeat(kind):
    return lambda events: [each for event in events for each in [event] * (1 + (event["event"] == kind))]


def move_last(kind):
    return lambda events: [e for e in events[:-2] if e is not first(events, kind)] + [first(events, kind), *events[-2:]]


def edit(kind, skip=0, **fields):
    return lambda events: [{**event, **fields} if event is first(events, kind, skip) else event for event in events]


def never_vanishing(events):
    return [*events[:-2], {**events[-2], "gone": []}, events[-1]]


PLAIN, NESTED, INLINED = (
    ("cse-plain-duplicate", "cse"),
    ("cse-twin-ifs-with-inner-twins", "cse"),
    ("greedy-inlines-constant-if", "greedy"),
)
CORRUPTIONS = {
    "event-after-erasure": (PLAIN, move_last("replaced")),
    "erased-twice": (PLAIN, repeat("erased")),
    "erased-before-children": (
        NESTED,
        lambda events: [
            *events[:2],
            *[e for e in events[2:-2] if e["event"].endswith("erased")][::-1],
            *events[-2:],
        ],
    ),
    "erased-with-uses": (PLAIN, edit("erased", users=[5])),
    "erased-but-alive": (PLAIN, never_vanishing),
    "silent-erasure": (PLAIN, drop("erased")),
    "silent-insertion": (("cse-twin-ifs-with-inner-twins", "greedy"), drop("inserted")),
    "silent-move": (INLINED, drop("inserted")),
    "silent-modification": (PLAIN, drop("modified")),
    "replaced-twice": (PLAIN, repeat("replaced")),
    "replaced-but-alive": (PLAIN, lambda events: never_vanishing(drop("erased")(events))),
    "unbalanced-pattern": (INLINED, drop("pattern-end")),
    "wrong-changed-flag": (PLAIN, edit("end", changed=False)),
    "unexpected-cse-events": (PLAIN, edit("replaced", by=1)),
    "erased-outside-root": (INLINED, edit("pattern-begin", op=10**6)),
    "failure-but-changed": (INLINED, edit("pattern-end", success=False)),
    "success-but-unchanged": (INLINED, edit("pattern-end", changed=False)),
    "invalid-after-rewrite": (INLINED, edit("pattern-end", event="invalid")),
    "never-settles": (INLINED, lambda events: [*events[:-1], *events[2:-1] * 2, {"event": "end", "settled": False}]),
}


@pytest.mark.parametrize("invariant", INVARIANTS)
def test_a_corrupted_real_trace_trips_each_invariant(mlir, invariant):
    (name, driver), corrupt = CORRUPTIONS[invariant]
    events, module = traced(mlir, name, driver), load(mlir, case_text(name))

    def tripped(trace):
        found = violations_in(trace, "current") + against_model(mlir, module, probe_of(mlir).driver(driver), trace)
        return invariant in {violation.invariant for violation in found}

    assert not tripped(events)
    assert tripped(corrupt(copy.deepcopy(events)))


def test_cse_sends_the_events_that_the_model_predicts(any_mlir):
    cases = [Case(program.module) for program in programs("cse", 150, any_mlir.major)]
    reports = Checker(any_mlir, ["listener"]).check(cases, any_mlir.resolve(parse_pipeline("cse")))
    found = {finding.extra["invariant"] for report in reports for finding in report.findings}
    assert found <= {"replaced-twice", "replaced-but-alive", "wrong-changed-flag"}
    assert not any(report.inconclusive for report in reports)


def test_a_listener_finding_names_the_pattern_and_reduces(mlir):
    checker = Checker(mlir, ["listener"])
    reports = checker.check(
        [Case(p.module) for p in programs("branches", 20)], mlir.resolve(parse_pipeline("canonicalize"))
    )
    finding = next(f for report in reports for f in report.findings if "ConvertTrivialIfToSelect" in f.signature.text)
    result = reduce_finding(checker, finding).finding
    assert result.signature.text == finding.signature.text and parse(result.program).size() <= 10


def test_erased_regions_stay_in_the_dominance_cache(any_mlir):
    def stale(name):
        return [finding.signature.text for finding in report_on(any_mlir, case_text(name), "", "dominance").findings]

    assert stale("cse-twin-ifs-with-inner-twins") == ["stale entries after CSE"]
    assert bool(stale("cse-stale-dominance")) == (any_mlir.release == "22")
    assert stale("copy-becomes-owner") == []


@pytest.mark.parametrize("relation", ["blocks", "post-blocks", "ops", "post-ops", "values"])
def test_one_wrong_answer_of_the_dominance_analyses_is_caught(mlir, monkeypatch, relation):
    class Lying:
        def record(self, *args):
            recordings = probe_of(mlir).record(*args)
            digits = recordings[0].events[0][relation]
            recordings[0].events[0][relation] = digits[:-2] + "10"[int(digits[-2])] + digits[-1]
            return recordings

    monkeypatch.setattr(dominance, "probe_of", lambda target: Lying())
    assert [f.signature.text for f in report_on(mlir, case_text("copy-becomes-owner"), "", "dominance").findings] == [
        relation
    ]


def test_trace_marks_violations_and_checks_a_recorded_trace(tmp_path, mlir):
    (tmp_path / "a.mlir").write_text(case_text("cse-graph-replaced-twice"))
    done = cli("trace", tmp_path / "a.mlir", "--driver", "cse")
    assert done.returncode == 1 and "!! replaced-twice: arith.mulsi_extended" in done.stdout
    events = cli_json("trace", tmp_path / "a.mlir")[1]["events"]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, events)))
    status, result = cli_json("trace", tmp_path / "a.jsonl")
    assert (status, [finding["invariant"] for finding in result["findings"]]) == (1, ["replaced-twice"])
    (tmp_path / "a.jsonl").write_text('{"event": "begin", "driver": "cse"}\n{"event": "erased"}')
    assert cli("trace", tmp_path / "a.jsonl").returncode == 2


def test_without_headers_a_request_fails_and_a_campaign_skips(tmp_path):
    target = wrapper(tmp_path, "")
    done = cli("run", "--check", "listener", "--target", target, cwd=tmp_path)
    assert done.returncode == 2 and "apt install libmlir-19-dev" in done.stderr
    _, result = cli_json("run", "--programs", 1, "--no-reduce", "--target", target, cwd=tmp_path)
    assert "the listener check" in result["skipped"]


def test_the_casts_of_a_conversion_without_rollback_are_the_drivers_and_no_patterns(mlir22):
    text = """module attributes {gpu.container_module} { gpu.module @kernels {
      llvm.func @kernel(%a: i64) -> i64 {
        %i = builtin.unrealized_conversion_cast %a : i64 to index
        %one = arith.constant 1 : index
        %sum = arith.addi %i, %one : index
        %r = builtin.unrealized_conversion_cast %sum : index to i64
        llvm.return %r : i64 } } }"""
    report = report_on(mlir22, text, "gpu.module(convert-gpu-to-nvvm{allow-pattern-rollback=false})", "listener")
    own = [finding.signature.text for finding in report.findings if finding.extra["driver"] == "conversion"]
    culprits = {signature.partition(" by ")[2] for signature in own}
    assert culprits == {"the conversion driver"}


def test_the_new_arguments_of_a_converted_block_are_the_drivers_doing(mlir22):
    text = """gpu.module @kernels {
      gpu.func @kernel(%b: memref<1xindex>, %i: index) {
        memref.store %i, %b[%i] : memref<1xindex>
        gpu.return } }"""
    report = report_on(mlir22, text, "gpu.module(convert-gpu-to-nvvm{allow-pattern-rollback=false})", "listener")
    modified = [each.signature.text for each in report.findings if "modification" in each.signature.text]
    assert modified == ["silent-modification of an op by the conversion driver"]
