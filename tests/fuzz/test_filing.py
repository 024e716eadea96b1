"""The text to file and the test to land, used as a maintainer would."""

import os
import re
import subprocess

import pytest
from support import CORPUS, cli

from mlirfuzz.fuzz.report.lit_test import lit_test
from mlirfuzz.fuzz.targets.bufferizing import bufferizations
from mlirfuzz.fuzz.triage.issue import VARIES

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
    return report_from(folder, CORPUS / f"{name}.mlir", "--target", "mlir-opt-22")


def report_on_text(folder, text, pipeline, target="mlir-opt-22"):
    (folder / "case.mlir").write_text(text)
    return report_from(folder, folder / "case.mlir", "--pipeline", pipeline, "--target", target)


def report_from(folder, *args):
    cli("reduce", *args, "-o", folder / "small.mlir")
    title, *rest = (folder / "small.md").read_text().split("\n## ")
    return title, {part.partition("\n")[0]: part for part in rest}


def blocks(section):
    return re.findall(r"(?s)```\w*\n(.*?)```", section)


@pytest.mark.parametrize("name", [*WRONG_CODE, "affine-scalrep-store-in-else", "vector-canon-one-lane-reduction-mask"])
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


def run_input(sections, folder, tools):
    (folder / "repro.mlir").write_text(blocks(sections["Input"])[0])
    return shell(blocks(sections["Command"])[0], folder, tools)


@pytest.mark.parametrize("function", ["sinh", "acosh"])
def test_a_command_has_the_library_that_llvm_itself_calls_on(tmp_path, mlir22, function):
    text = f"func.func @main(%a: bf16) -> bf16 {{\n %r = math.{function} %a : bf16\n return %r : bf16 }}"
    program, script = blocks(report_on_text(tmp_path, text, "math-expand-ops")[1]["Run it natively"])
    (tmp_path / "native.mlir").write_text(program)
    printed = shell(script, tmp_path, mlir22.tools).stdout.split()
    assert len(printed) == 2 and printed == re.findall("# (?:right|wrong): (.*)", script)


def test_a_number_from_memory_that_was_never_written_is_not_promised(tmp_path, mlir22):
    text = """func.func @main(%i: index) -> index {
      %m = call @made(%i) : (index) -> memref<1xindex>
      %r = memref.load %m[%i] : memref<1xindex>
      return %r : index }
    func.func private @made(%i: index) -> memref<1xindex> {
      %a = memref.alloc() : memref<1xindex>
      memref.store %i, %a[%i] : memref<1xindex>
      %b = memref.realloc %a : memref<1xindex> to memref<1xindex>
      return %b : memref<1xindex> }"""
    _, sections = report_on_text(tmp_path, text, "buffer-results-to-out-params{hoist-static-allocs}")
    assert re.search(r"# right: 0\n.*# wrong: -?\d+, or any other number\n", sections["Run it natively"])


def test_an_output_that_mlir_cannot_read_back_is_shown_as_it_is_printed(tmp_path, mlir22):
    text = """func.func @main(%t: tensor<?xi32>) -> tensor<?xi32> {
      %r = arith.xori %t, %t : tensor<?xi32>
      return %r : tensor<?xi32> }"""
    _, sections = report_on_text(tmp_path, text, "canonicalize")
    assert run_input(sections, tmp_path, mlir22.tools).stdout.split() == blocks(sections["Wrong output"])[0].split()
    assert VARIES not in sections["Wrong output"]


def test_an_output_of_garbage_is_said_to_vary(tmp_path, mlir22):
    text = """func.func @main() -> vector<1x2xi64> {
      %zeros = arith.constant dense<0> : vector<1x2xi64>
      %part = arith.constant sparse<1, 1> : vector<2xi64>
      %r = vector.insert_strided_slice %part, %zeros {offsets = [0, 0], strides = [1]}
          : vector<2xi64> into vector<1x2xi64>
      return %r : vector<1x2xi64> }"""
    assert VARIES in report_on_text(tmp_path, text, "canonicalize")[1]["Wrong output"]


def crashing_when(folder, tool, condition):
    """It crashes under `cse` on an `arith.muli`, where the shell's condition on `$text` and `$*` holds."""
    script = folder / "mlir-opt"
    script.write_text(f"""#!/bin/bash
    if [ -f "$1" ]; then text=$(cat "$1"); shift; else text=$(cat); fi
    if [[ $* == *cse* && $text == *arith.muli* ]] && {condition}; then echo "Stack dump:" >&2; kill -SEGV $$; fi
    exec {tool} "$@" <<< "$text"
    """)
    script.chmod(0o755)
    return script


SQUARE = "func.func @main(%a: i8) -> i8 {\n %r = arith.muli %a, %a : i8\n return %r : i8 }"


def test_a_crash_that_needs_the_generic_form_is_given_in_it(tmp_path, mlir22):
    tool = crashing_when(tmp_path, mlir22.path, """[[ $text == *'"arith.muli"'* ]]""")
    title, sections = report_on_text(tmp_path, SQUARE, "cse", tool)
    assert "every run" not in title and "Stack dump" in run_input(sections, tmp_path, tmp_path).stderr
    assert '"arith.muli"' in (tmp_path / "small.mlir").read_text()


def test_a_crash_that_needs_our_own_flags_is_called_flaky(tmp_path, mlir22):
    tool = crashing_when(tmp_path, mlir22.path, "[[ $* == *disable-threading* ]]")
    title, sections = report_on_text(tmp_path, SQUARE, "cse", tool)
    assert "It does not happen on every run" in title and "= arith.muli" in sections["Input"]
    assert "kind: crash (flaky)" in (tmp_path / "small.mlir").read_text()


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


def test_export_does_not_offer_another_pipeline_for_one_that_the_target_lacks(tmp_path):
    (tmp_path / "case.mlir").write_text(f"// RUN: mlir-opt %s --pass-pipeline='builtin.module(my-pass)'\n{SQUARE}")
    done = cli("export", tmp_path / "case.mlir")
    assert done.returncode == 2 and "my-pass" in done.stderr and "canonicalize" not in done.stderr


def test_export_warns_of_inputs_that_were_not_judged(tmp_path, mlir22):
    (tmp_path / "case.mlir").write_text("""func.func @main(%a: i8) -> i8 {
      %zero = arith.constant 0 : i8
      %r = scf.for %i = %a to %a step %a iter_args(%x = %zero) -> i8 : i8 {
        %m = arith.muli %i, %a : i8
        scf.yield %a : i8 }
      return %r : i8 }""")
    done = cli("export", tmp_path / "case.mlir", "--pipeline", "scf-for-loop-range-folding", "--target", "mlir-opt-22")
    assert done.returncode == 0 and "CHECK" in done.stdout and "may still be wrong" in done.stderr


def test_a_report_of_a_check_on_request_has_a_command_that_shows_it(tmp_path, mlir22):
    (tmp_path / "case.mlir").write_text("func.func @main(%c: i1) {\n scf.if %c {}\n return }")
    _, sections = report_from(tmp_path, tmp_path / "case.mlir", "--check", "dominance", "--target", "mlir-opt-22")
    (tmp_path / "repro.mlir").write_text(blocks(sections["Input"])[0])
    words = blocks(sections["Command"])[1].replace("mlir-opt", "mlir-opt-22").split()[1:]
    done = cli(*words, cwd=tmp_path)
    assert done.returncode == 1 and "1 erased region\n" in done.stdout
