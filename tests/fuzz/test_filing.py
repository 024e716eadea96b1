"""The text to file and the test to land, used as a maintainer would."""

import os
import re
import subprocess

import pytest
from support import CORPUS, cli

from mlirfuzz.fuzz.report.lit_test import lit_test
from mlirfuzz.fuzz.targets.bufferizing import bufferizations

WRONG_CODE = [
    "canon-index-cast-roundtrip",
    "vector-canon-shape-cast-of-broadcast",
    "linalg-insert-pad-into-fill-stride",
]
FIXED_IN_22 = ["canon-affine-for-yields-iv", "fold-maxnumf-nan"]


def shell(script, folder, tools):
    env = {**os.environ, "PATH": f"{tools}:/usr/lib/llvm-22/bin:{os.environ['PATH']}"}
    command = ["bash", "-o", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=120)


def report_of(name, folder):
    cli("reduce", CORPUS / f"{name}.mlir", "--target", "mlir-opt-22", "-o", folder / "small.mlir")
    title, *rest = (folder / "small.md").read_text().split("\n## ")
    return title, {part.partition("\n")[0]: part for part in rest}


def blocks(section):
    return re.findall(r"(?s)```\w*\n(.*?)```", section)


@pytest.mark.parametrize("name", [*WRONG_CODE, "affine-scalrep-store-in-else"])
def test_the_commands_of_wrong_code_run_as_printed_and_show_it_natively(tmp_path, mlir22, name):
    title, sections = report_of(name, tmp_path)
    assert re.match(r"# \[mlir\] Wrong code from `[\w-]+`: .* (gives a wrong result|leaves wrong values)", title)
    assert "fuzzing" not in title and "Not fully" not in title and "Affected: MLIR 22" in sections["Versions"]
    (tmp_path / "repro.mlir").write_text(blocks(sections["Input"])[0])
    assert (
        shell(blocks(sections["Command"])[0], tmp_path, mlir22.tools).stdout.split()
        == blocks(sections["Wrong output"])[0].split()
    )
    program, script = blocks(sections["Run it natively"])
    (tmp_path / "native.mlir").write_text(program)
    right, wrong = shell(script, tmp_path, mlir22.tools).stdout.split()
    assert right != wrong and f"# right: {right}\n" in script and f"# wrong: {wrong}\n" in script


@pytest.mark.parametrize(("body", "copies"), [("", True), ("%r = func.call @f(%t) : (tensor<i8>) -> i8", False)])
def test_no_command_bufferizes_a_call_without_the_analysis(mlir22, body, copies):
    text = f"""func.func private @f(tensor<i8>) -> i8
    func.func @main(%t: tensor<i8>) {{ {body}
      return }}
    func.func @entry(%t: tensor<i8>) {{ func.call @main(%t) : (tensor<i8>) -> ()
      return }}"""
    ways = bufferizations(mlir22, [mlir22.run_one(text).text])
    assert [way[0].name for way in ways if "copy-before-write" in way[-1].options] == ["inline"] * copies and ways


def test_a_title_has_the_verifiers_own_words(tmp_path, mlir22):
    title, _ = report_of("canon-mulsi-extended-index", tmp_path)
    assert "result #0" in title and "MulSIExtendedRHSOne" in title and "_ " not in title


def test_a_title_has_the_words_of_a_fatal_error(tmp_path, mlir22):
    title, _ = report_of("lower-affine-parallel-assign", tmp_path)
    assert "`lower-affine`: Failed to infer result type(s); AffineParallelLowering" in title


def test_undefined_behaviour_after_a_call_without_results_is_put_in_words(tmp_path, mlir22):
    _, sections = report_of("affine-parallelize-through-view", tmp_path)
    said = sections["Right and wrong results"]
    assert "expected: returns normally" in said and "actual:   has undefined behaviour (data race" in said


def lit(test, folder, tools):
    (folder / "test.mlir").write_text(test)
    return shell(re.match("// RUN: (.*)", test)[1].replace("%s", "test.mlir"), folder, tools).returncode


@pytest.mark.parametrize("name", FIXED_IN_22)
def test_an_exported_test_passes_where_the_bug_is_fixed_and_fails_where_it_is_not(tmp_path, mlir, mlir22, name):
    refused, done = (cli("export", CORPUS / f"{name}.mlir", "--target", each) for each in ("default", "mlir-opt-22"))
    assert (
        refused.returncode == 2 and "still has the bug" in refused.stderr and "CHECK-LABEL: func.func @" in done.stdout
    )
    assert lit(done.stdout, tmp_path, mlir22.tools) == 0 and lit(done.stdout, tmp_path, mlir.tools) != 0


def test_brackets_maps_and_blocks_are_checked_as_what_they_are(tmp_path, mlir22):
    program = mlir22.run_one(
        """func.func @f(%a: index, %c: i1) -> (index, tensor<1x2xi8>) attributes {a = {b = [[1]]}} {
      %t = arith.constant dense<[[1, 2]]> : tensor<1x2xi8>
      %b = affine.apply affine_map<(d0) -> (d0 + 1)>(%a)
      cf.cond_br %c, ^end(%a : index), ^end(%b : index)
    ^end(%r: index):
      return %r, %t : index, tensor<1x2xi8> }""",
        custom=True,
    ).text
    verdicts = [
        lit(lit_test("mlir-opt %s", "", text, program), tmp_path, mlir22.tools)
        for text in (program, program.replace("return %1", "return %0"), program.replace("d0 + 1", "d0 + 2"))
    ]
    assert verdicts == [0, 1, 1]


def test_iree_installs_itself_and_is_newer_than_any_release(tmp_path):
    done = cli("check", CORPUS / f"{FIXED_IN_22[0]}.mlir", "--target", "iree", cwd=tmp_path)
    assert done.returncode == 0 and int(re.search(r"on iree \(MLIR (\d+)", done.stdout)[1]) > 22


def test_a_rewrite_that_is_all_that_happens_is_not_shown_twice(tmp_path, mlir22):
    _, sections = report_of("canon-index-cast-roundtrip", tmp_path)
    assert "Just before it, the IR is the input above." in sections["The guilty rewrite"]
    assert blocks(sections["Input"])[0] not in sections["The guilty rewrite"]


def test_a_stack_has_the_frames_of_the_target_alone(tmp_path, mlir22):
    _, sections = report_of("vector-canon-extract-of-0d-shuffle", tmp_path)
    assert "ExtractOp::fold" in sections["Details"] and "server-" not in sections["Details"]
    assert "PLEASE submit" not in sections["Details"]
