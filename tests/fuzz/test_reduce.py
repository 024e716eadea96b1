import signal
import subprocess
import sys
import time

import pytest
from planted import Planted
from support import COMMAND, CORPUS, cli, cli_json, load, programs, report_on

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.reduce import Subject, reduce_finding
from mlirfuzz.fuzz.reduce.driver import AFFINE_TIERS, TIERS
from mlirfuzz.oracle.ir import parse


def padded(ops):
    """A lossy cast round trip in the middle of a long chain."""
    lines = [f"%v{i + 1} = arith.{('addi', 'xori')[i % 2]} %v{i}, %b : index" for i in range(ops)]
    lines[ops // 2] = (
        f"%n = arith.index_cast %v{ops // 2} : index to i8\n%v{ops // 2 + 1} = arith.index_cast %n : i8 to index"
    )
    return "func.func @main(%v0: index, %b: index) -> index {\n" + "\n".join(lines) + f"\nreturn %v{ops} : index\n}}\n"


def test_a_miscompile_comes_down_to_one_pass_and_its_ops(tmp_path):
    source, text = tmp_path / "big.mlir", padded(120) + "func.func @other() { return }"
    source.write_text(text)
    status, result = cli_json("reduce", source, "--pipeline", "cse,sccp,canonicalize{top-down=false},cse")
    assert (status, result["ops_before"], result["ops_after"]) == (0, 126, 5)
    assert result["findings"][0]["pipeline"] == "builtin.module(canonicalize)"
    assert source.read_text() == text
    reduced = tmp_path / "big.reduced.mlir"
    assert reduced.read_text().startswith("// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'")
    assert "arith.index_cast %arg0 : index to i8" in reduced.read_text()
    report = reduced.with_suffix(".md").read_text()
    assert all(part in report for part in ("19.1.7", "## Command", "## Input", "## Wrong output", "expected:"))

    assert cli_json("check", reduced)[1]["findings"][0]["witness"] == result["findings"][0]["witness"]
    cli("reduce", reduced, "-o", tmp_path / "again.mlir")
    assert (tmp_path / "again.mlir").read_text() == reduced.read_text()


@pytest.mark.parametrize(
    ("name", "profile", "most"),
    [
        ("scf-for-loop-peeling", "loops", 10),
        ("remove-dead-values", "calls", 10),
        ("affine-loop-coalescing", "nests", 12),
        ("buffer-deallocation", "buffers", 20),
    ],
)
def test_generated_failures_shrink_and_stay_what_they_were(mlir, name, profile, most):
    checker = Checker(mlir)
    cases = [Case(program.module) for program in programs(profile, 25, rewrite=0, returned_buffers=0)]
    reports = checker.check(cases, mlir.resolve(parse_pipeline(name)))
    by_kind = {finding.kind: finding for report in reports for finding in report.findings}
    assert by_kind
    for finding in by_kind.values():
        result = reduce_finding(checker, finding).finding
        assert parse(result.program).size() <= most
        # Where `remove-dead-values` reads stray memory, one run in some twenty dies in another function.
        assert finding.group in (checker.again(result).group for _ in range(5))


def test_dead_code_stays_when_it_is_the_trigger(mlir):
    finding = report_on(mlir, (CORPUS / "hoist-alloc-in-dead-block.mlir").read_text(), "buffer-hoisting").findings[0]
    module = parse(reduce_finding(Checker(mlir), finding).finding.program)
    assert module.size() <= 6 and len(module.body.ops[0].regions[0].blocks) > 1


def test_a_flaky_failure_is_retried_and_called_flaky(mlir):
    calls = iter(range(10**6))

    def sometimes(module):
        if next(calls) % 3 == 0:
            for op in module.op.walk():
                op.name = op.name.replace("arith.xori", "arith.ori")

    checker = Checker(Planted(mlir, sometimes))
    finding = checker.confirm(report_on(checker.target, padded(8), "sccp").findings[0])
    result = reduce_finding(checker, finding).finding
    assert result.flaky and parse(result.program).size() <= 6


FOREIGN = """func.func @f(%a: tensor<4xf32>, %v: vector<4xi32>, %p: !llvm.ptr) -> (tensor<4xf32>, i32) {
  %e = tensor.empty() : tensor<4xf32>
  %m = linalg.map ins(%a : tensor<4xf32>) outs(%e : tensor<4xf32>) (%x: f32) {
    %s = math.sqrt %x : f32
    linalg.yield %s : f32
  }
  %w = arith.muli %v, %v : vector<4xi32>
  %r = vector.reduction <add>, %w : vector<4xi32> into i32
  %l = llvm.load %p : !llvm.ptr -> i32
  %t = llvm.add %l, %r : i32
  llvm.store %t, %p : i32, !llvm.ptr
  return %m, %t : tensor<4xf32>, i32
}
llvm.func @g(%c: i1, %a: i32) -> i32 {
  llvm.cond_br %c, ^x, ^y(%a : i32)
^x:
  %b = llvm.mul %a, %a : i32
  llvm.br ^y(%b : i32)
^y(%r: i32):
  llvm.return %r : i32
}
"""


@pytest.mark.parametrize("needle", ["vector.reduction", "math.sqrt", "llvm.mul"])
def test_a_users_test_reduces_dialects_that_we_do_not_model(tmp_path, mlir, needle):
    (tmp_path / "in.mlir").write_text(FOREIGN)
    status, result = cli_json("reduce", "in.mlir", "--test", f"grep -q {needle}", "-o", "out.mlir", cwd=tmp_path)
    text = (tmp_path / "out.mlir").read_text()
    assert status == 0 and needle in text and load(mlir, text).size() == result["ops_after"] <= 6


def test_ctrl_c_leaves_the_best_so_far(tmp_path, mlir):
    (tmp_path / "in.mlir").write_text(padded(100))
    (tmp_path / "slow.py").write_text(
        "import sys, time\ntext = open(sys.argv[1]).read()\n"
        "if text.count('arith') < 60 and 'index_cast' in text:\n    open('small', 'w'); time.sleep(60)\n"
        "sys.exit('index_cast' not in text)"
    )
    command = [*COMMAND, "reduce", "in.mlir", "--timeout", "100", "--test", f"{sys.executable} -S slow.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "small").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert "index_cast" in str(load(mlir, (tmp_path / "in.reduced.mlir").read_text()))


@pytest.mark.parametrize(
    ("args", "says"),
    [
        (["--pipeline", "cse"], "nothing to reduce"),
        (["--test", "false"], "nothing to reduce"),
        (["--test", "no-such-test"], "cannot run the test"),
        (["--pipeline", "canonicalize", "-o", "in.mlir"], "would overwrite"),
    ],
)
def test_what_cannot_be_reduced_exits_2(tmp_path, args, says):
    (tmp_path / "in.mlir").write_text(padded(4))
    done = cli("reduce", "in.mlir", *args, cwd=tmp_path)
    assert done.returncode == 2 and says in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.mlir"]


def test_a_failure_with_no_witness_does_not_slide_into_undefined_behaviour(mlir):
    def breaks_divisions(module):
        for op in module.op.walk():
            if op.name == "arith.divui" and op.operands[1].op:
                op.set_operands(op.operands[:1])

    text = """func.func @f(%a: i8) -> i8 {
      %k = arith.constant 7 : i8
      %r = arith.divui %a, %k : i8
      return %r : i8
    }"""
    checker = Checker(Planted(mlir, breaks_divisions))
    result = reduce_finding(checker, report_on(checker.target, text, "sccp").findings[0]).finding
    assert result.kind == "invalid-ir" and "value = 1 : i8" in result.program


def test_a_right_result_that_can_be_stated_is_not_traded_for_an_open_one(mlir):
    """The maximum of the two zeros may be either."""

    def swaps_beside_a_maximum(module):
        for op in module.op.walk():
            source = op.name == "func.return" and len(op.operands) == 3 and op.operands[0].op
            negated = source and source.name == "arith.maxnumf" and source.operands[1].op
            if negated and negated.name == "arith.negf" and negated.operands[0] is source.operands[0]:
                op.set_operands([op.operands[0], op.operands[2], op.operands[1]])

    text = """func.func @f(%a: i8, %b: i8) -> (f32, i8, i8) {
      %k = arith.constant 3.0 : f32
      %n = arith.negf %k : f32
      %m = arith.maxnumf %k, %n : f32
      return %m, %a, %b : f32, i8, i8
    }"""
    checker = Checker(Planted(mlir, swaps_beside_a_maximum))
    result = reduce_finding(checker, report_on(checker.target, text, "sccp").findings[0]).finding
    assert result.witness["expected"][0] == "1.0"


def test_a_program_without_dead_code_does_not_slip_into_a_bug_that_needs_some(mlir):
    """On this input, the pass crashes for having two returns. It crashes in the same place on a dead block."""
    finding = report_on(mlir, (CORPUS / "legacy-two-returns.mlir").read_text(), "buffer-deallocation").findings[0]
    result = Subject(parse(reduce_finding(Checker(mlir), finding).finding.program))
    assert not result.unreachable_blocks and [op.name for op in result.ops].count("func.return") == 2


def test_an_option_that_selects_other_code_is_not_dropped(mlir):
    """Peeling has a bug on an empty loop in either mode, and they are two bugs."""
    text = (CORPUS / "peel-back-empty-loop.mlir").read_text()
    finding = report_on(mlir, text, "scf-for-loop-peeling{peel-front=true skip-partial=false}").findings[0]
    assert reduce_finding(Checker(mlir), finding).finding.pipeline[0].options == "peel-front=true"


def test_no_step_leaves_an_affine_load_unused():
    steps, affine = ([step for tier in tiers for step in tier] for tiers in (TIERS, AFFINE_TIERS))
    assert [step.__name__ for step in steps if step not in affine] == ["untidy"]
