"""How RUN lines and pasted commands are read, and what a target makes of them."""

import pytest
from support import CORPUS, cli, cli_json

from mlirfuzz.fuzz.checks.inspection import Request, inspect
from mlirfuzz.fuzz.errors import UserError
from mlirfuzz.fuzz.inputs.commands import Skip
from mlirfuzz.fuzz.inputs.pipelines import read_pipeline
from mlirfuzz.fuzz.inputs.plans import Planner
from mlirfuzz.fuzz.inputs.sources import Chunk, read_chunks
from mlirfuzz.fuzz.passes.pipeline import pipeline_text
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.triage.reproducer import command

FINE = "func.func @main() { return }\n"
BUG = "".join(
    line for line in (CORPUS / "canon-index-cast-roundtrip.mlir").read_text().splitlines(True) if line[:2] != "//"
)


def short(pipeline):
    return pipeline_text(pipeline).removeprefix("builtin.module(")[:-1]


def planned(target, *lines):
    text = "".join(f"// {line}\n" for line in lines)
    plans, skipped = Planner(target).of(Chunk("dir/a.mlir", 1, text, text))
    return [short(plan.pipeline) for plan in plans], [(each.line, each.reason) for each in skipped]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["RUN: mlir-opt %s \\", "Fold first.", "/ RUN: --sccp \\  ", "; RUN: --cse"], ["sccp,cse"]),
        (["DEFINE: %{p} = --sccp \\", "DEFINE: --cse", "RUN: mlir-opt %s %{p}"], ["sccp,cse"]),
        (
            [
                "DEFINE: %{p} = -cse",
                "DEFINE: %{opt} = mlir-opt %s %{p}",
                "RUN: %{opt}",
                "REDEFINE: %{p} = -sccp",
                "RUN: %{opt}",
            ],
            ["cse", "sccp"],
        ),
        (["RUN: mlir-opt %s -cse", "END.", "RUN: mlir-opt %s -sccp"], ["cse"]),
        (["RUN: %if !a && (true || b) %{ mlir-opt %s %if !true %{ x %} %else %{ -cse %} %}"], ["cse"]),
        (["RUN: mlir-opt %s -cse && mlir-opt %s -sccp || mlir-opt %s -inline;mlir-opt <%s -topological-sort"],
         ["cse", "sccp", "inline", "topological-sort"]),
        (["RUN: mlir-opt %s -cse -o %t.a", "RUN: mlir-opt %t.a -sccp >%t.b", "RUN: mlir-opt -inline < %/t.b"],
         ["cse,sccp,inline"]),
        (["RUN: mlir-opt %s -cse > %t", "RUN: mlir-opt %t -sccp", "RUN: mlir-opt %t -inline"],
         ["cse,sccp", "cse,inline"]),
        (["RUN: mlir-opt %s -cse -o %t", "RUN: mlir-opt %s -sccp -o %t", "RUN: mlir-opt %t -inline"],
         ["cse", "sccp,inline"]),
        (["RUN: cat %s | env A=1 not %mlir-opt - -cse 2>&1 | tee %t | FileCheck %s -check-prefix OPT"], ["cse"]),
        (["RUN: (mlir-opt %s -cse; mlir-opt %s -sccp) | FileCheck %s # -inline"], ["cse", "sccp"]),
        (["RUN: cp %s %t.mlir && timeout 5 /my/bin/my-opt %t.mlir -cse | mlir-runner -e main"], ["cse"]),
        (["RUN: mlir-opt %p/a.mlir -cse", "RUN: my-compiler %{s:real} --pass-pipeline='any(sccp)'"], ["cse", "sccp"]),
        (["RUN: mlir-opt --mlir-print-ir-after cse --color --log-actions-to %t -sccp %s --print-ir"],
         ["sccp,print-ir"]),
        (["RUN: mlir-opt %s | mlir-opt | FileCheck %s", "RUN: mlir-opt %s -cse"], ["cse"]),
        (["RUN: mlir-opt %s --no-implicit-module -p 'func.func(cse)'"], ["func.func(cse)"]),
        (["RUN: mlir-opt %s --run-reproducer", 'mlir_reproducer: { pipeline: "builtin.module(sccp)" }'], ["sccp"]),
        (["RUN: mlir-opt %s --load-pass-plugin=%libs/a.so -cse"], ["cse"]),
    ],
)  # fmt: skip
def test_run_lines_are_read_as_lit_reads_them(mlir, lines, expected):
    assert planned(mlir, *lines) == (expected, [])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("mlir-opt %s --no-such-pass", Skip.TARGET),
        ("mlir-opt %s --canonicalize=no-such-option=1", Skip.TARGET),
        ("mlir-opt %s -p 'builtin.module(no-such-pass)'", Skip.TARGET),
        ("mlir-opt %s -p 'builtin.module(cse'", Skip.UNREADABLE),
        ("mlir-opt %s '-sccp", Skip.UNREADABLE),
        ("mlir-opt %s -sccp \\", Skip.UNREADABLE),
        ("%if a %{ mlir-opt %s", Skip.UNREADABLE),
        ("%if asserts %{ mlir-opt %s -sccp %}", Skip.CONFIGURATION),
        ("mlir-opt %s %{passes}", Skip.CONFIGURATION),
        ("%{compile} | FileCheck %s", Skip.CONFIGURATION),
        ("mlir-opt %s @flags.rsp", Skip.CONFIGURATION),
        ("mlir-opt %s -sccp --irdl-file=%S/missing.irdl", Skip.CONFIGURATION),
        ("mlir-translate %s --mlir-to-llvmir", Skip.OTHER_TOOL),
        ("sed s/a/b/ %s | mlir-opt -sccp", Skip.OTHER_TOOL),
        ("mlir-opt %S/other.mlir -sccp | mlir-opt -inline | FileCheck %s", Skip.OTHER_FILE),
        ("mlir-opt %s --load-dialect-plugin a.so -sccp", Skip.OUTSIDE),
        ("mlir-opt %s --load-pass-plugin=a.so --my-pass", Skip.OUTSIDE),
        ("mlir-opt %s --snapshot-op-locations", Skip.OUTSIDE),
        ("mlir-opt %s --inline='default-pipeline=snapshot-op-locations'", Skip.OUTSIDE),
        ("mlir-opt %s -p 'builtin.module(gpu-module-to-binary)'", Skip.OUTSIDE),
        ("mlir-opt %s --my-pass='to=%t'", Skip.OUTSIDE),
    ],
)
def test_a_line_that_cannot_be_run_does_not_cancel_the_others(mlir, line, reason):
    assert planned(mlir, "RUN: mlir-opt %s -cse", f"RUN: {line}") == (["cse"], [(2, reason)])


def test_a_definition_that_holds_itself_is_given_up(mlir):
    assert planned(mlir, "DEFINE: %{a} = %{a} %{a}", "RUN: mlir-opt %s %{a}") == ([], [(2, Skip.UNREADABLE)])


def test_a_pipe_is_checked_as_far_as_it_can_be_run(mlir):
    assert planned(mlir, "RUN: mlir-opt %s -cse | mlir-opt -no-such-pass") == (["cse"], [(1, Skip.TARGET)])


def test_a_skipped_line_is_named_and_counted_once_for_all_chunks(tmp_path):
    lines = "// RUN: mlir-opt %s -split-input-file -canonicalize\n// RUN: mlir-opt %s -split-input-file -mine\n"
    (tmp_path / "a.mlir").write_text(f"{lines}{FINE}// -----\n{BUG}")
    status, result = cli_json("check", "a.mlir", cwd=tmp_path)
    assert (status, result["checks"], result["inconclusive"]) == (1, 2, {Skip.TARGET: 1})
    assert cli("check", "a.mlir", cwd=tmp_path).stderr.count("a.mlir:2: not running") == 1


def test_a_run_line_writes_no_file_and_what_is_left_out_is_said(tmp_path):
    flags = "-o out --log-actions-to=log --mlir-generate-reproducer again --mlir-print-ir-after-all"
    (tmp_path / "a.mlir").write_text(
        f"// RUN: mlir-opt %s -cse {flags} --mlir-print-ir-tree-dir=tree > printed\n"
        f"// RUN: mlir-opt %s --snapshot-op-locations=filename=snap\n"
        f"// RUN: mlir-opt %s --load-dialect-plugin=a.so\n{FINE}"
    )
    done = cli("check", "a.mlir", "--target", "conda:19", cwd=tmp_path)
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (0, ["a.mlir"])
    assert "--log-actions-to --mlir-generate-reproducer" in done.stderr
    assert "--target-arg=--load-dialect-plugin=" in done.stderr


def test_a_pass_that_the_program_applies_itself_is_withheld_too(mlir):
    applies = '%1 = transform.apply_registered_pass "snapshot-op-locations" to %0 :'
    assert planned(mlir, "RUN: mlir-opt %s -transform-interpreter", applies) == ([], [(1, Skip.OUTSIDE)])


DEFINITIONS = "irdl.dialect @my { irdl.operation @op { %t = irdl.is i32\n irdl.results(%t) } }"


def test_a_needed_flag_reaches_the_target_and_the_reproducer(tmp_path, mlir):
    folder = tmp_path / "with space"
    folder.mkdir()
    (folder / "my.irdl").write_text(DEFINITIONS)
    line = "// RUN: mlir-opt %s --irdl-file %S/my.irdl -canonicalize\n"
    (folder / "a.mlir").write_text(line + BUG)
    (inspected,) = inspect(mlir, read_chunks(str(folder / "a.mlir"), mlir)[0], Request())
    assert f"'--irdl-file={folder}/my.irdl'" in command(inspected.checker.target, inspected.report.findings[0], "%s")
    (folder / "b.mlir").write_text(line + '%0 = "my.op"() : () -> i8\n')
    assert "expected 'i32' but got 'i8'" in cli("check", folder / "b.mlir").stderr


def test_an_option_that_the_user_gives_stands_for_that_of_the_line(tmp_path):
    (tmp_path / "my.irdl").write_text(DEFINITIONS)
    with open_target(TargetSpec(args=(f"--irdl-file={tmp_path}/my.irdl",))) as target:
        assert planned(target, "RUN: mlir-opt %s --irdl-file=%gone -cse") == (["cse"], [])


@pytest.mark.parametrize(
    ("head", "marker", "lines"),
    [
        ('// RUN: mlir-opt %s --split-input-file="// ==""="', "// ===\n", [1, 4]),
        ('// RUN: mlir-opt %s --split-input-file="// ==="', "// ===\n", [1, 4]),
        ("// RUN: mlir-opt %s --split-input-file", "// ----- ", [1, 3]),
        ("// RUN: mlir-opt %s --split-input-file", "// see // -----\n", [1, 4]),
        ("// RUN: mlir-opt %s --split-input-file", "// -----0\n", [1]),
        ("// no RUN line", "// -----// IR Dump After CSE //----- //\n", [1, 3]),
        ("// no RUN line", "// ------------\n", [1]),
        ("// no RUN line", "// see // -----\n", [1]),
    ],
)
def test_a_file_is_split_at_its_marker(tmp_path, mlir, head, marker, lines):
    (tmp_path / "a.mlir").write_text(f"{head}\n{FINE}{marker}{FINE}")
    assert [chunk.line for chunk in read_chunks(str(tmp_path / "a.mlir"), mlir)] == lines


def test_a_marker_is_a_comment_in_a_test_that_is_not_split(tmp_path, mlir):
    (tmp_path / "a.mlir").write_text("// RUN: mlir-opt %s\n!t = i8\n// -----\nfunc.func private @f(!t)\n")
    assert len(read_chunks(str(tmp_path / "a.mlir"), mlir)) == 1


def test_every_run_line_of_a_split_test_applies_to_every_chunk(tmp_path):
    line = "// RUN: mlir-opt %s -split-input-file "
    (tmp_path / "a.mlir").write_text(f"{line}-cse\n{FINE}// -----\n{FINE}{line}-sccp\n")
    assert cli_json("check", tmp_path)[1]["checks"] == 4


@pytest.mark.parametrize(
    "text",
    [
        "mlir-opt --sccp --cse x.mlir",
        "$ ./build/bin/circt-opt x.mlir -sccp \\\n>   -cse -o out.mlir",
        "(venv) me@host:~/llvm$ bin/mlir-opt --sccp x.mlir --cse 2>&1 | less -R",
        "% compile-it x.mlir --sccp | compile-it --cse",
        "> mlir-opt-22 --log-actions-to log --sccp --cse < x.mlir",
        "# cat x.mlir | mlir-opt --sccp | mlir-opt --cse | FileCheck x.mlir --check-prefix=A",
        "// RUN: not mlir-opt %s -split-input-file \\\n// RUN:   -sccp -cse | FileCheck %s",
        "0.\tProgram arguments: mlir-opt --pass-pipeline=builtin.module(sccp,cse) x.mlir",
        "`mlir-opt x.mlir -sccp -cse`",
        "--sccp --cse x.mlir",
    ],
)
def test_a_pasted_command_is_a_pipeline(mlir, text):
    assert short(read_pipeline(text)) == short(Planner(mlir).given(text).pipeline) == "sccp,cse"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("mlir-opt x.mlir", "names no pass"),
        ("mlir-opt x.mlir -cse && mlir-opt x.mlir -sccp", "2 mlir-opt commands"),
        ("cse --sccp", "bare pass 'cse'"),
        ("--sccp cse", "bare pass 'cse'"),
        ("mlir-opt x.mlir --load-dialect-plugin=a.so --cse", "--target-arg"),
    ],
)
def test_a_pasted_command_loses_nothing_in_silence(mlir, text, says):
    with pytest.raises(UserError, match=says):
        Planner(mlir).given(text)


@pytest.mark.parametrize(
    ("line", "comment", "kinds"),
    [
        ("not --crash mlir-opt %s -test-pass-crash", "", []),
        ("mlir-opt %s -test-pass-crash -mlir-pass-pipeline-crash-reproducer=%t", "", []),
        ("mlir-opt %s -test-pass-crash", "", ["crash"]),
        ("mlir-opt %s -test-pass-create-invalid-ir -verify-diagnostics", "expected-error {{requires attribute}}", []),
        ("mlir-opt %s -test-pass-create-invalid-ir -verify-diagnostics", "expected-error {{other}}", ["invalid-ir"]),
    ],
)
def test_a_failure_that_the_test_asks_for_is_inconclusive(mlir22, line, comment, kinds):
    text = f"// RUN: {line}\n// {comment}\n{FINE}"
    (each,) = inspect(mlir22, Chunk("a.mlir", 1, text, text), Request())
    assert ([found.kind for found in each.report.findings], bool(each.report.inconclusive)) == (kinds, not kinds)
