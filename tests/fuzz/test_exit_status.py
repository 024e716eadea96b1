"""The exit status and the summary say how much was really looked at."""

import subprocess
import sys

import pytest
from support import CORPUS, cli, cli_json, wrapper

from mlirfuzz.fuzz import api

KNOWN = """func.func @known(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r = arith.addi %a, %zero : i32
  return %r : i32
}
"""
UNKNOWN = KNOWN.replace("known", "unknown").replace("  return %r", "%s = spirv.BitCount %r : i32\nreturn %s")
FREES = "func.func @f() { %m = memref.alloc() : memref<i8>\nmemref.dealloc %m : memref<i8>\nreturn }"
BRANCHES = "func.func @f() { cf.br ^end\n^end: return }"
LOOSE = '%a = arith.constant 1 : i32\n%b = arith.addi %a, %a : i32\n"x.y"(%b) : (i32) -> ()'


@pytest.mark.parametrize(
    ("text", "args", "status", "judged"),
    [
        (KNOWN, ["canonicalize", "--strict"], 0, 1),
        (UNKNOWN, ["canonicalize"], 0, 0),
        (UNKNOWN, ["symbol-dce", "--strict"], 0, 1),  # the output equals the input
        (UNKNOWN, ["canonicalize", "--strict"], 2, 0),
        (KNOWN + UNKNOWN, ["canonicalize", "--strict"], 2, 0),
        (LOOSE, ["canonicalize", "--strict"], 2, 0),
        (UNKNOWN, ["canonicalize", "--check", "semantics"], 2, 0),
        (UNKNOWN, ["canonicalize", "--check", "verify", "--strict"], 0, 0),
        (KNOWN, ["canonicalize", "--check", "cse"], 2, 0),
        (f"{KNOWN}// -----\n{UNKNOWN}", ["canonicalize", "--check", "semantics"], 0, 1),
        (f"{KNOWN}// -----\nnonsense", ["canonicalize", "--strict"], 2, 1),
        (FREES, ["ownership-based-buffer-deallocation"], 2, 0),
        (f"{FREES}\n// -----\n{KNOWN}", ["ownership-based-buffer-deallocation"], 0, 1),
    ],
)
def test_the_exit_status_of_check(text, args, status, judged):
    actual, result = cli_json("check", "-", "--pipeline", *args, stdin=text)
    assert (actual, result["judged"], result["findings"]) == (status, judged, [])


@pytest.mark.parametrize("target", ["default", "conda:19"])
def test_a_pass_that_prints_an_error_and_succeeds_has_refused(target):
    status, result = cli_json("check", "-", "--pipeline", "remove-dead-values", "--target", target, stdin=BRANCHES)
    assert (status, result["refused"], result["judged"]) == (2, 1, 0)


def test_a_finding_outranks_strictness():
    bug = (CORPUS / "canon-index-cast-roundtrip.mlir").read_text()
    assert cli("check", "-", "--strict", stdin=f"{bug}// -----\n{UNKNOWN}").returncode == 1


def test_the_summary_says_why_little_was_judged():
    said = cli("check", "-", "--pipeline", "canonicalize", stdin=UNKNOWN).stdout
    assert "Wrong code was looked for in no check because: unknown op spirv.BitCount" in said
    assert "looked for" not in cli("check", "-", "--pipeline", "canonicalize", stdin=KNOWN).stdout


OPAQUE = "if any('sccp' in arg for arg in args): real(lambda out: out.replace('func.func', 'x.func'))"


def campaign(folder, *args):
    return cli_json("run", "--programs", 32, "--seed", 1, "-j", 1, "--no-reduce", *args, cwd=folder)


def test_a_campaign_in_which_every_program_is_refused_exits_2(tmp_path):
    fault = "if 'main' in text and any('sccp' in arg for arg in args): sys.exit('<stdin>:1:1: error: not today')"
    status, result = campaign(tmp_path, "--pipeline", "sccp", "--target", wrapper(tmp_path, fault), "--exit-zero")
    assert (status, result["refused"], result["judged"]) == (2, 32, 0) and "refuses" in result["error"]


def test_a_campaign_that_cannot_read_its_outputs_says_so_and_fails_only_when_strict(tmp_path):
    args = "--pipeline", "sccp", "--target", wrapper(tmp_path, OPAQUE)
    status, result = campaign(tmp_path, *args)
    assert (status, result["judged"], result["checks"]) == (0, 0, 32)
    assert campaign(tmp_path, *args, "--strict")[0] == 2


def test_a_pass_that_only_folds_in_passing_changes_nothing(tmp_path):
    def changed(name):
        return campaign(tmp_path, "--pipeline", name, "--profile", "loops")[1]["passes"][name]["changed"]

    assert changed("linalg-fuse-elementwise-ops") <= 4  # it also runs the patterns of affine.apply
    assert changed("scf-for-loop-peeling") >= 12


PROPERTY = """from mlirfuzz.fuzz.checks import properties
from mlirfuzz.fuzz.api import assert_passes, given_programs

properties.SECONDS_BETWEEN_SIGNS = 0

@given_programs(examples=5)
def test_blind(mlir_target, program):
    assert_passes(mlir_target, program, "sccp")

@given_programs(examples=5)
def test_crashes_alone(mlir_target, program):
    assert_passes(mlir_target, program, "sccp", checks=["verify"])
"""


@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_property_that_judges_nothing_fails_and_each_shows_that_it_is_alive(tmp_path, mlir, workers):
    (tmp_path / "test_it.py").write_text(PROPERTY)
    command = [sys.executable, "-m", "pytest", "-q", "--hypothesis-seed=1", "-n", workers]
    command.append(f"--mlir-target={wrapper(tmp_path, OPAQUE)}")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout and "nothing was judged in 5 checks" in done.stdout
    assert "test_crashes_alone: 5 checks in" in done.stderr


def test_the_api_says_whether_it_judged(mlir):
    assert [api.check(mlir, text, "canonicalize").judged for text in (KNOWN, UNKNOWN)] == [True, False]


def test_a_finding_of_another_check_is_not_given_as_the_reason_why_wrong_code_was_not_looked_for(tmp_path):
    (tmp_path / "case.mlir").write_text("func.func @main(%c: i1) {\n scf.if %c {}\n return }")
    done = cli("check", tmp_path / "case.mlir", "--check", "dominance", "--target", "mlir-opt-22")
    assert done.returncode == 1 and "because: the semantics check was not asked for" in done.stdout
