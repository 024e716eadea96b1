"""One bad file does not end a folder, and an error can be read by a script."""

import json
import os
import subprocess

import pytest
from support import COMMAND, CORPUS, cli, cli_json, wrapper

from mlirfuzz.fuzz.checks import Checker
from mlirfuzz.fuzz.checks.inspection import Request
from mlirfuzz.fuzz.cli import check, main
from mlirfuzz.fuzz.targets import TargetSpec, Unusable
from mlirfuzz.fuzz.targets.bindings import Bindings

BUG = (CORPUS / "canon-index-cast-roundtrip.mlir").read_text()
FINE = "func.func @main() { return }\n"
CSE = "// RUN: mlir-opt %s -cse\n"
CRASHES_THE_PARSER = "%t = arith.constant dense<1.0> : tensor<2xcomplex<f32>>\n"


def test_a_round_trip_is_no_error_and_no_verdict():
    status, result = cli_json("check", "-", stdin=f"// RUN: mlir-opt %s | mlir-opt | FileCheck %s\n{FINE}")
    assert (status, result["errors"], sum(result["inconclusive"].values())) == (0, [], 1)


def test_a_rejection_that_the_test_expects_is_no_error_but_checks_nothing():
    text = "// RUN: mlir-opt %s -verify-diagnostics\n// expected-error @+1 {{expected}}\nfunc.func\n"
    status, result = cli_json("check", "-", stdin=text)
    assert (status, result["errors"], sum(result["inconclusive"].values())) == (2, [], 1)
    assert cli("check", "-", stdin=f"{text}// -----\n{FINE}").returncode == 0
    assert "nothing could be" not in cli("check", "-", stdin=text.replace("-verify-diagnostics", "")).stderr


def test_a_file_with_no_usable_line_is_named_and_the_rest_go_on(tmp_path):
    (tmp_path / "a.mlir").write_text(f"\n// RUN: mlir-opt %s -mine -split-input-file\n{FINE}// -----\n{FINE}")
    (tmp_path / "b.mlir").write_text(CSE + FINE)
    status, result = cli_json("check", ".", cwd=tmp_path)
    (error,) = result["errors"]
    assert (status, result["checks"]) == (2, 1) and error.startswith("a.mlir:2: ") and "no pass 'mine'" in error


@pytest.mark.parametrize("head", ["", CSE, "// RUN: mlir-opt %s -mine\n"])
def test_a_crash_in_the_parser_is_a_finding_whatever_the_file_names(head):
    status, result = cli_json("check", "-", stdin=head + CRASHES_THE_PARSER)
    assert (status, [each["kind"] for each in result["findings"]]) == (1, ["crash"])


def test_a_reproducer_of_a_crash_in_the_parser_passes_once_the_text_is_rejected(mlir22):
    text = f"// RUN: mlir-opt %s\n// kind: crash\n{CRASHES_THE_PARSER}"
    status, result = cli_json("check", "-", "--target", mlir22.name, stdin=text)
    assert (status, result["checks"], result["inconclusive"]) == (0, 1, {})


def test_a_fault_of_ours_costs_one_chunk(tmp_path, monkeypatch, capsys):
    judge = Checker._judge

    def faulty(self, trial):
        if '"bad"' in trial.case.text:
            raise KeyError("planted")
        judge(self, trial)

    monkeypatch.setattr(Checker, "_judge", faulty)
    (tmp_path / "a.mlir").write_text(CSE + "// -----\n".join([FINE, FINE.replace("main", "bad"), FINE]))
    (tmp_path / "b.mlir").write_text(CSE + FINE)
    status = check.run([str(tmp_path)], TargetSpec(), Request(), True)
    result = json.loads(capsys.readouterr().out)
    (error,) = result["errors"]
    assert (status, result["checks"]) == (3, 3) and error.startswith(f"{tmp_path}/a.mlir:4: ")


def test_a_target_that_stops_working_ends_the_run_and_keeps_its_findings(tmp_path, monkeypatch, capsys):
    run, broken = Bindings.run, []

    def breaks(self, programs, *args, **options):
        broken.extend(text for text in programs if "@last" in text)
        if broken:
            raise Unusable("the target stopped working")
        return run(self, programs, *args, **options)

    monkeypatch.setattr(Bindings, "run", breaks)
    for name, text in {"a": BUG, "b": CSE + FINE.replace("main", "last"), "c": CSE + FINE}.items():
        (tmp_path / f"{name}.mlir").write_text(text)
    status = check.run([str(tmp_path)], TargetSpec(), Request(), True)
    result = json.loads(capsys.readouterr().out)
    assert (status, result["error"], len(result["findings"])) == (2, "the target stopped working", 1)


def test_the_chunks_of_a_file_share_their_processes(tmp_path):
    log = tmp_path / "starts"
    target = wrapper(tmp_path, f"open({str(log)!r}, 'a').write('x')")
    _, result = cli_json("check", "-", "--target", target, stdin=CSE + "// -----\n".join([FINE] * 40))
    assert result["checks"] == 40 > len(log.read_text())


@pytest.mark.parametrize(
    ("args", "says"),
    [
        (["check", "missing.mlir", "--json"], "no such file"),
        (["check", "--json"], "PATH"),
        (["check", "--json", "--no-such-option", "x"], "--no-such-option"),
        (["reduce", "x", "--timeout", "soon", "--json"], "--timeout"),
        (["trace", "missing.jsonl", "--json"], "no such file"),
        (["replay", "missing", "--json"], "missing"),
        (["run", "--config", "json.toml", "--time", "soon"], "soon"),
        (["run", "--config=json.toml", "-j", "0"], "--jobs"),
    ],
)
def test_an_error_under_json_is_one_object(tmp_path, args, says):
    (tmp_path / "json.toml").write_text("json = true\n")
    done = cli(*args, cwd=tmp_path)
    assert done.returncode == 2 and says in json.loads(done.stdout)["error"] and says in done.stderr


def test_a_fault_of_ours_under_json_is_one_object(monkeypatch, capsys):
    monkeypatch.setattr(check, "run", lambda *_, **__: {}["planted"])
    monkeypatch.setattr("sys.argv", ["mlirfuzz", "check", "x", "--json"])
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    with pytest.raises(SystemExit, match="3"):
        main()
    assert "planted" in json.loads(capsys.readouterr().out)["error"]


def test_a_name_that_is_not_utf8_can_be_printed(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.mlir")).write_text(BUG)
    env = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}
    done = subprocess.run([*COMMAND, "check", "."], cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and done.stdout.startswith("caf\\udce9.mlir:1: miscompile")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32-be"])
def test_utf16_is_named_as_the_cause(tmp_path, encoding):
    (tmp_path / "a.mlir").write_text(CSE + FINE, encoding=encoding)
    done = cli("check", tmp_path)
    assert done.returncode == 2 and "UTF-16" in done.stderr
