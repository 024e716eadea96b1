"""What patterns and folds owe their driver, tried on real ones."""

import hashlib
import json
from pathlib import Path

import pytest
from support import cli, cli_json, doubts, report_on

from mlirfuzz.fuzz import api
from mlirfuzz.fuzz.targets import TargetSpec, conda, open_target
from mlirfuzz.fuzz.targets.libraries import compile_once

SOURCE = Path(__file__).parents[1] / "plugins/patterns.cpp"
PRODUCT = "func.func @main(%a: i32, %b: i32) -> i32 {\n%c = arith.muli %a, %b : i32\nreturn %c : i32 }"
BROKEN = {
    "fail": "failure-but-changed by the pattern MarkAndFail",
    "succeed": "success-but-unchanged by the pattern ClaimSuccess",
    "break": "invalid-after-rewrite by the pattern AddOperand",
    "circle": "never-settles by the pattern Mark and the pattern Unmark",
    "hide": "silent-modification by the pattern MarkSilently",
}


def plugin_for(target):
    name = hashlib.sha256(SOURCE.read_bytes() + target.version.encode()).hexdigest()[:16]
    flags = ["-std=c++17", "-DNDEBUG", "-fPIC", "-shared", "-fno-exceptions", "-nodefaultlibs", "-w"]
    command = ["c++", *flags, "-isystem", str(target.tools.parent / "include"), str(SOURCE), "-lc"]
    return f"--load-pass-plugin={compile_once(conda.cache_dir() / 'probes' / f'patterns-{name}.so', command)}"


@pytest.fixture(scope="module")
def on22(mlir22):
    with open_target(TargetSpec("mlir-opt-22", (plugin_for(mlir22),))) as target:
        yield target


@pytest.fixture(scope="module")
def on_default(mlir):
    with open_target(TargetSpec(None, (plugin_for(mlir),))) as target:
        yield target


def found(target, name, text=PRODUCT):
    return [finding.signature.text for finding in report_on(target, text, name, "listener").findings]


@pytest.mark.parametrize("where", ["on22", "on_default"])
@pytest.mark.parametrize("name", BROKEN)
def test_a_pattern_that_breaks_a_rule_is_caught_and_its_honest_twin_is_not(request, where, name):
    target = request.getfixturevalue(where)
    assert found(target, name) == [BROKEN[name]] and found(target, f"honest-{name}") == []


@pytest.mark.parametrize("driver", ["walk", "conversion"])
@pytest.mark.parametrize("name", ["fail", "succeed"])
def test_the_result_must_be_true_under_the_other_drivers_too(on22, driver, name):
    assert found(on22, f"{name}-by-{driver}") == [BROKEN[name]] and found(on22, f"honest-{name}-by-{driver}") == []


def test_invalid_ir_that_stays_is_reported_once_as_such(on22):
    (finding,) = report_on(on22, PRODUCT, "break-by-walk", "listener").findings
    assert finding.kind == "invalid-ir"


def test_a_driver_that_runs_out_of_iterations_is_not_going_in_circles(on22):
    text = PRODUCT.replace("%c = arith.muli %a, %b", "%z = arith.subi %a, %a : i32\n%c = arith.muli %z, %b")
    assert found(on22, "canonicalize{max-iterations=1}", text) == []


def test_a_fold_is_held_to_the_rules_too(mlir22):
    text = """func.func @main(%m: memref<4xi8>, %i: index, %p: i8) -> vector<4xi8> {
      %all = arith.constant dense<true> : vector<4xi1>
      %v = vector.mask %all { vector.transfer_read %m[%i], %p : memref<4xi8>, vector<4xi8> }
        : vector<4xi1> -> vector<4xi8>
      return %v : vector<4xi8> }"""
    assert "silent-move by the fold of vector.mask" in found(mlir22, "canonicalize", text)


def test_a_fold_may_edit_the_op_that_it_replaces(mlir22):
    text = """func.func @main() -> i8 {
      %v = arith.constant dense<0> : vector<1xi8>
      %i = arith.constant 0 : index
      %e = vector.extract %v[%i] : i8 from vector<1xi8>
      return %e : i8 }"""
    assert not [each for each in found(mlir22, "canonicalize", text) if "fold" in each]


def test_a_fold_that_gives_no_constant_is_not_blamed_for_what_the_driver_does_next(mlir22):
    text = """func.func @main(%a: i8) -> index {
      %zero = arith.constant 0 : index
      %narrow = index.casts %zero : index to i8
      %wide = index.casts %narrow : i8 to index
      cf.br ^end(%a : i8)
    ^end(%unused: i8):
      return %wide : index }"""
    name = "arith-int-range-narrowing"
    assert found(mlir22, name, text) == ["silent-modification of a branch by the greedy driver"]


def test_a_driver_that_is_given_ops_of_two_functions_is_watched_in_both(mlir22):
    function = """func.func @{}(%a: i8) -> i8 {{
      %r = scf.execute_region -> i8 {{ scf.yield %a : i8 }}
      return %r : i8 }}
"""
    report = report_on(mlir22, function.format("main") + function.format("other"), "remove-dead-values", "listener")
    assert report.changed and not report.findings


@pytest.mark.parametrize("name", ["hide", "fail", "succeed", "circle"])
def test_a_large_program_gets_its_pattern_named(on22, name):
    chain = [f"%v{n + 1} = arith.{'muli' if n == 700 else 'addi'} %v{n}, %b : i32" for n in range(1500)]
    text = "func.func @main(%v0: i32, %b: i32) -> i32 {\n" + "\n".join(chain) + "\nreturn %v1500 : i32 }"
    report = report_on(on22, text, name, "listener")
    assert [finding.signature.text for finding in report.findings] == [BROKEN[name]]
    assert "not verified after each rewrite" in doubts(report)[0]


def test_a_trace_of_version_1_reads_as_it_did_and_one_of_2_has_the_contract(tmp_path, on22):
    (tmp_path / "a.mlir").write_text(PRODUCT)
    flags = ["--target", "mlir-opt-22", f"--target-arg={on22.spec.args[0]}", "--pipeline", "fail"]
    assert "!! failure-but-changed" in cli("trace", tmp_path / "a.mlir", *flags).stdout
    events = cli_json("trace", tmp_path / "a.mlir", *flags)[1]["events"]
    older = [{name: value for name, value in each.items() if name not in ("changed", "settled")} for each in events]
    older[0]["version"] = 1
    for trace, status in ((events, 1), (older, 0)):
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, trace)))
        assert cli("trace", tmp_path / "a.jsonl").returncode == status


def test_a_property_can_leave_out_what_upstreams_driver_breaks(on22):
    text = PRODUCT.replace("return", "%k = arith.constant 7 : i32\nvector.print %k : i32\nreturn")
    with pytest.raises(AssertionError, match="silent-move"):
        api.assert_passes(on22, text, "honest-fail", checks=["listener"])
    api.assert_passes(on22, text, "honest-fail", checks=["listener"], ignore_known=True)
    with pytest.raises(AssertionError, match="MarkAndFail"):
        api.assert_passes(on22, text, "fail", checks=["listener"])
