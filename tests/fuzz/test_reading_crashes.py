"""A crash or hang in the target's parser or verifier is a finding, and no pass is blamed for it."""

from dataclasses import replace

import pytest
from support import cli_json, load, wrapper

from mlirfuzz.fuzz.checks import CHECKS, Case, Checker
from mlirfuzz.fuzz.checks.findings import Finding, Precision, Signature
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.reduce import count_ops, reduce_finding
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.triage.culprit import whole_pass
from mlirfuzz.fuzz.triage.identity import identify
from mlirfuzz.fuzz.triage.issue import issue_text
from mlirfuzz.fuzz.triage.rehearsal import rehearse
from mlirfuzz.fuzz.triage.reproducer import reproducer_text

# MLIR 19's verifier crashes on a contraction that yields a block argument.
BAD_DOT = """func.func @inner(%x: memref<3xi32>, %sum: memref<i32>) {
  "linalg.dot"(%x, %x, %sum) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: i32, %b: i32, %acc: i32):
    linalg.yield %acc : i32
  }) : (memref<3xi32>, memref<3xi32>, memref<i32>) -> ()
  return
}
"""
XOR = """func.func @main(%a: i32, %b: i32) -> i32 {
  %s = arith.addi %a, %b : i32
  %x = arith.xori %s, %b : i32
  return %x : i32
}
"""


def on_reading(target, text, *checks):
    return Checker(target, checks).check([Case(None, text=text)], ())[0].findings


@pytest.mark.parametrize("checks", [(), *((name,) for name in CHECKS)])
def test_a_crash_in_the_verifier_is_a_finding_whatever_the_checks(mlir, checks):
    (finding,) = on_reading(mlir, BAD_DOT, *checks)
    assert (finding.kind, finding.check, finding.pipeline, finding.program) == ("crash", "verify", (), BAD_DOT)


@pytest.mark.parametrize("text", [XOR, "not MLIR at all"])
def test_text_that_is_taken_or_turned_down_is_no_finding(mlir, text):
    assert not on_reading(mlir, text)


def test_a_hang_in_the_parser_is_a_finding(tmp_path):
    path = wrapper(tmp_path, "if 'arith.xori' in text: import time; time.sleep(600)")
    with open_target(TargetSpec(path, timeout=1)) as target:
        assert [(each.kind, each.pipeline) for each in on_reading(target, XOR)] == [("hang", ())]


def test_no_pass_is_blamed_for_a_crash_that_needs_none(mlir):
    checker, pipeline = Checker(mlir), mlir.resolve(parse_pipeline("cse,sccp"))
    (finding,) = checker.blame(checker.check([Case(None, text=BAD_DOT)], pipeline)[0].findings)
    assert finding.pipeline == ()
    confirmed = checker.confirm(replace(finding, pipeline=pipeline))
    assert (confirmed.kind, confirmed.pipeline, confirmed.flaky) == ("crash", (), False)


NOISY_DOT = f"""// a comment with "a quote and a {{
func.func @before(%a: i32) -> i32 {{
  %b = arith.addi %a, %a : i32
  return %b : i32
}}
func.func @inner(%x: memref<3xi32>, %sum: memref<i32>, %c: i1) {{
  %y = memref.cast %x : memref<3xi32> to memref<3xi32>
  scf.if %c {{
    %z = arith.constant 0 : i32
    memref.store %z, %sum[] : memref<i32>
{BAD_DOT[BAD_DOT.index('  "linalg') : BAD_DOT.index("  return")].replace("(%x,", "(%y,")}  }}
  return
}}
"""


def test_text_that_only_the_target_can_parse_is_reduced_as_text(mlir):
    result = reduce_finding(Checker(mlir), on_reading(mlir, NOISY_DOT)[0])
    assert result.finished and "linalg.dot" in result.finding.program
    assert not any(word in result.finding.program for word in ("comment", "arith.", "scf.if", "memref.cast"))
    assert on_reading(mlir, reproducer_text(mlir, result.finding))
    assert "in the parser or verifier" in issue_text(mlir, rehearse(mlir, result.finding))


def test_a_crash_on_an_attribute_comes_down_to_its_tokens(tmp_path):
    path = wrapper(tmp_path, "if '#my.layout<' in text: os.kill(os.getpid(), 11)")
    with open_target(TargetSpec(path)) as target:
        finding = on_reading(target, "module attributes {my.a = 1, my.b = #my.layout<[1, (2)]>} {}\n")[0]
        assert reduce_finding(Checker(target), finding).finding.program.strip() == "#my.layout<"


def test_a_target_that_can_skip_its_verifier_gets_a_structural_reduction(tmp_path, mlir22):
    path = tmp_path / "faulty-opt"
    path.write_text(
        '#!/bin/bash\nin=$(cat)\n[[ $in == *arith.xori* && "$*" != *disable-verifier* ]] && kill -SEGV $$\n'
        'exec mlir-opt-22 "$@" <<<"$in"\n'
    )
    path.chmod(0o755)
    with open_target(TargetSpec(str(path))) as target:
        result = reduce_finding(Checker(target), on_reading(target, XOR)[0]).finding
    assert [op.name for op in load(mlir22, result.program).op.walk()[2:]] == ["arith.xori", "func.return"]


def test_the_id_does_not_depend_on_the_syntax(mlir):
    custom = Finding("crash", "verify", (), f"// not.this\n{XOR}", "", Signature("", Precision.SCATTERED))
    findings = (replace(custom, program=each) for each in (XOR, str(load(mlir, XOR)), XOR.replace("xori", "muli")))
    written, generic, other = (identify(finding, whole_pass(finding)) for finding in findings)
    assert written == generic != other


@pytest.mark.parametrize("text", [XOR, '"my.op"() ({\n^bb0(%a: i32):\n  "my.yield"(%a) : (i32) -> ()\n}) : () -> ()'])
def test_ops_are_counted_without_parsing(mlir, text):
    module = load(mlir, text)
    assert count_ops(text) == count_ops(str(module)) == module.size()


def test_a_campaign_keeps_one_entry_for_all_passes(tmp_path, mlir):
    (tmp_path / "seeds").mkdir()
    (tmp_path / "seeds" / "dot.mlir").write_text(
        "func.func @f(%x: memref<3xi32>, %s: memref<i32>) {\n"
        "  linalg.dot ins(%x, %x : memref<3xi32>, memref<3xi32>) outs(%s : memref<i32>)\n  return\n}\n"
    )
    options = ["--pipeline", "symbol-dce", "--pipeline", "strip-debuginfo", "--programs", 400, "--seed", 1, "-j", 1]
    status, result = cli_json("run", "--corpus", "seeds", "--out", "out", *options, cwd=tmp_path)
    (entry,) = result["findings"]
    assert (status, entry["kind"], entry["pipeline"], entry["reduced"]) == (1, "crash", "builtin.module()", True)
    assert on_reading(mlir, (tmp_path / entry["reproducer"]).read_text())
