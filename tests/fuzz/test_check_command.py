import subprocess

import pytest
from support import CORPUS, cli, cli_json

from mlirfuzz.fuzz.inputs.sources import Chunk, read_chunks
from mlirfuzz.fuzz.passes.pipeline import pipeline_text

BUG = (CORPUS / "canon-index-cast-roundtrip.mlir").read_text()
FINE = "func.func @main() { return }\n"


def test_a_finding_has_the_fields_that_scripts_rely_on(tmp_path):
    path = tmp_path / "two.mlir"
    path.write_text(f"// RUN: mlir-opt %s -canonicalize | FileCheck %s\n{FINE}// -----\n{BUG}")
    status, result = cli_json("check", path)
    (finding,) = result["findings"]
    assert (status, result["programs"], result["checks"]) == (1, 2, 2)
    assert (finding["kind"], finding["check"], finding["line"]) == ("miscompile", "semantics", 4)
    assert finding["witness"] == {"function": "main", "args": [200], "expected": [-56], "actual": [200]}


def test_given_arguments_are_tried_first_and_large_ones_are_strings():
    _, result = cli_json("check", "-", "--args", str(2**60), stdin=BUG)
    assert result["findings"][0]["witness"]["args"] == [str(2**60)]


def test_a_folder_with_bytecode_is_checked(tmp_path, mlir):
    (tmp_path / "fine.mlir").write_text(FINE)
    command = [mlir.tools / "mlir-opt", "--emit-bytecode", "-o", tmp_path / "bug.mlirbc"]
    subprocess.run(command, input=BUG, text=True, check=True)
    status, result = cli_json("check", tmp_path, "--pipeline", "canonicalize")
    assert (status, result["checks"], len(result["findings"])) == (1, 2, 1)


@pytest.mark.parametrize(
    ("content", "args", "says"),
    [
        (b"this is not MLIR", ["--pipeline", "cse"], "case.mlir:1:1: custom op 'this' is unknown"),
        (b"\x80\x81\x00", ["--pipeline", "cse"], "neither UTF-8 text nor MLIR bytecode"),
        (b"// only a comment\n", ["--pipeline", "cse"], "is empty"),
        (None, ["--pipeline", "cse"], "no such file"),
        (FINE.encode(), [], "names no pipeline"),
        (FINE.encode(), ["--pipeline", "no-such-pass"], "has no pass 'no-such-pass'"),
        (FINE.encode(), ["--pipeline", "cse", "--target", "no-such-opt"], "was not found"),
        (FINE.encode(), ["--pipeline", "cse", "--target", "true"], "does not work like mlir-opt"),
        (FINE.encode(), ["--pipeline", "cse", "--check", "nonsense"], "no check 'nonsense'"),
        (FINE.encode(), ["--pipeline", "cse", "--function", "other"], "no public function 'other'"),
        (BUG.encode(), ["--args", "1,2"], "expected 1 arguments"),
    ],
)
def test_bad_input_is_named_and_exits_2(tmp_path, content, args, says):
    if content is not None:
        (tmp_path / "case.mlir").write_bytes(content)
    done = cli("check", "case.mlir", *args, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and says in done.stderr


def test_a_file_saved_on_windows_reads_the_same(tmp_path, mlir):
    text = f"{BUG}// -----\n{FINE}"
    (tmp_path / "a.mlir").write_text(text)
    (tmp_path / "b.mlir").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    clean, saved = (read_chunks(str(tmp_path / name), mlir) for name in ("a.mlir", "b.mlir"))
    assert [(c.line, c.text) for c in clean] == [(c.line, c.text) for c in saved]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("// RUN: mlir-opt %s -cse -split-input-file | FileCheck %s --check-prefix=X", ["cse"]),
        ("// RUN: not --crash mlir-opt-22 %s \\\n// RUN:   --sccp | mlir-opt -cse", ["sccp,cse"]),
        ("// RUN: mlir-opt -cse %s\n// RUN: mlir-opt -inline %s; touch -c x", ["cse", "inline"]),
        ("// RUN: mlir-opt %s -pass-pipeline='builtin.module(func.func(cse))'", ["func.func(cse)"]),
        ('{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(sccp)" } } #-}', ["sccp"]),
    ],
)
def test_a_file_names_its_own_pipeline(text, expected):
    found = Chunk("x", 1, text, text).pipelines()
    assert [pipeline_text(pipeline) for pipeline in found] == [f"builtin.module({each})" for each in expected]


def test_a_run_line_is_never_executed(tmp_path):
    (tmp_path / "a.mlir").write_text(f"// RUN: touch made && mlir-opt $(touch made) %s -cse\n{FINE}")
    assert cli("check", "a.mlir", cwd=tmp_path).returncode == 0
    assert not (tmp_path / "made").exists()


def test_generate_is_repeatable_and_its_output_can_be_checked(tmp_path):
    text = cli("generate", "--seed", 5, "--count", 3).stdout
    cli("generate", "--seed", 5, "--count", 3, "--out", tmp_path)
    assert text == "// -----\n".join(path.read_text() for path in sorted(tmp_path.iterdir()))
    assert cli_json("check", "-", "--pipeline", "cse", stdin=text)[1]["checks"] == 3


def test_targets_lists_the_default(mlir):
    default = cli_json("targets")[1]["targets"][0]
    assert (default["version"], default["jit"]) == ("19.1.7", True) and "cse" in default["passes"]
