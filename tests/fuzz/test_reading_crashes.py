"""A crash or hang in the target's parser or verifier is a finding, and no pass is blamed for it."""

from dataclasses import replace

import pytest
from support import wrapper

from mlirfuzz.fuzz.checks import CHECKS, Case, Checker
from mlirfuzz.fuzz.pipeline import parse_pipeline
from mlirfuzz.fuzz.targets import TargetSpec, open_target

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
