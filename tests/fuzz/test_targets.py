import subprocess
import sys

import pytest
from support import CORPUS, load, wrapper

from mlirfuzz.fuzz.errors import UserError
from mlirfuzz.fuzz.inputs.pipelines import read_pipeline
from mlirfuzz.fuzz.passes.pipeline import Pass, parse_pipeline, pipeline_text
from mlirfuzz.fuzz.system.process import kill
from mlirfuzz.fuzz.targets import TargetSpec, conda, open_target

FINE = "func.func @fine() { return }"
REFUSED = "func.func @f() { return\n^dead: return }"


@pytest.mark.parametrize(
    ("text", "nested"),
    [
        ("cse, canonicalize", "builtin.module(cse,canonicalize)"),
        ("cse,buffer-hoisting", "builtin.module(cse,func.func(buffer-hoisting))"),
        (
            "--canonicalize='top-down=false max-iterations=2' -cse",
            "builtin.module(canonicalize{top-down=false max-iterations=2},cse)",
        ),
        ("func.func(cse,sccp),inline", "builtin.module(func.func(cse,sccp),inline)"),
        ("--pass-pipeline 'builtin.module(any(cse))' -o x", "builtin.module(any(cse))"),
    ],
)
def test_short_forms_nest_as_flags_do(mlir, text, nested):
    assert pipeline_text(mlir.resolve(read_pipeline(text))) == nested


@pytest.mark.parametrize("text", ["", "cse)", "func.func(cse", "cse{a=1", "cse;rm"])
def test_a_malformed_pipeline_is_an_error(text):
    with pytest.raises(UserError, match="pipeline"):
        read_pipeline(text)


@pytest.mark.parametrize("name", [None, "conda:19"])
@pytest.mark.parametrize(
    ("culprit", "pipeline", "status"),
    [
        ("coalesce-yields-inner-iv", "affine-loop-coalescing", "crash"),
        ("canon-branch-cycle-hang", "canonicalize", "hang"),
        ("canon-mulsi-extended-index", "canonicalize", "invalid-ir"),
        (None, "lift-cf-to-scf", "refused"),
    ],
)
def test_a_failure_is_pinned_on_one_program_of_a_batch(mlir, name, culprit, pipeline, status):
    bad = str(load(mlir, (CORPUS / f"{culprit}.mlir").read_text() if culprit else REFUSED))
    fine = str(load(mlir, FINE))
    with open_target(TargetSpec(name, timeout=1)) as target:
        batch = [fine, fine, bad, fine.replace("func.return", "func.nonsense"), fine]
        outcomes = target.run(batch, target.resolve(parse_pipeline(pipeline)))
    assert [outcome.status for outcome in outcomes] == ["ok", "ok", status, "rejected", "ok"]
    assert "fine" in outcomes[-1].text


def test_a_memory_blow_up_is_pinned_on_one_program(tmp_path, mlir):
    greedy = wrapper(
        tmp_path,
        "if 'hungry' in text:\n  try: bytearray(1 << 31)\n  except MemoryError: sys.exit('LLVM ERROR: out of memory')",
    )
    batch = [str(load(mlir, FINE.replace("fine", name))) for name in ("a", "b", "hungry", "c")]
    with open_target(TargetSpec(greedy, memory=1024)) as target:
        outcomes = target.run(batch, (Pass("cse", "", ()),))
    assert [outcome.status for outcome in outcomes] == ["ok", "ok", "hang", "ok"]
    assert "memory" in outcomes[2].diagnostics


def test_a_killed_worker_is_started_again():
    with open_target(TargetSpec()) as target:
        target.process.kill()
        assert target.run_one(FINE).status == "ok"
        kill(target.process)


def test_any_interpreter_with_bindings_is_a_target():
    with open_target(TargetSpec(f"python:{conda.ensure(conda.DEFAULT) / 'bin/python'}:mlir")) as target:
        assert (target.version, target.run_one(FINE).status) == ("19.1.7", "ok")


def test_an_install_that_was_cut_off_starts_over_and_then_needs_no_network(tmp_path, monkeypatch):
    def install(specs, prefix):
        attempts.append(sorted(path.name for path in prefix.glob("*")))
        prefix.mkdir()
        (prefix / "half").touch()
        if len(attempts) == 1:
            raise RuntimeError("connection reset")

    attempts = []
    monkeypatch.setenv("MLIRFUZZ_CACHE", str(tmp_path))
    monkeypatch.setattr(conda, "_install", install)
    with pytest.raises(UserError, match="connection reset"):
        conda.ensure("mlir-21")
    assert conda.ensure("mlir-21") == conda.ensure("mlir-21")
    assert attempts == [[], []]


def test_two_processes_that_start_at_once_install_once(tmp_path):
    script = f"""if True:
        import os, time
        os.environ["MLIRFUZZ_CACHE"] = {str(tmp_path)!r}
        from mlirfuzz.fuzz.targets import conda
        conda._install = lambda specs, prefix: (prefix.mkdir(), print("installing"), time.sleep(1))
        conda.ensure("mlir-21")"""
    processes = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in range(2)]
    assert b"".join(process.communicate()[0] for process in processes) == b"installing\n"
    assert [process.returncode for process in processes] == [0, 0]


def test_a_resource_keeps_its_key_however_often_it_is_parsed(mlir):
    text = """"x.y"() {a = dense_resource<blob> : tensor<1xi32>} : () -> ()
    {-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}"""
    assert ["dense_resource<blob>" in outcome.text for outcome in mlir.run([text] * 3, ())] == [True] * 3


@pytest.mark.parametrize("wants_invalid", [False, True])
def test_a_sieve_tells_the_failures_of_a_nested_batch_apart(mlir22, wants_invalid):
    def function(type):
        body = f"%c = arith.constant 1 : {type}\n%a, %b = arith.mulsi_extended %x, %c : {type}\nreturn %b : {type}"
        return mlir22.run_one(f"func.func @f(%x: {type}) -> {type} {{\n{body} }}").text

    sound, breaking = function("i8"), function("index")
    programs = [sound, sound.replace("-> i8,", "-> i16,"), breaking, sound, breaking]
    pipeline = mlir22.resolve(parse_pipeline("canonicalize"))
    alone = [mlir22.run_one(each, pipeline) for each in programs]
    assert [each.status for each in alone] == ["ok", "rejected", "invalid-ir", "ok", "invalid-ir"]
    sifted = mlir22.sift(programs, pipeline, 5, wants_invalid=wants_invalid)
    for ours, theirs in zip(sifted, alone, strict=True):
        if wants_invalid:
            assert (ours.status == "invalid-ir") == (theirs.status == "invalid-ir")
            assert ours.status != "invalid-ir" or ours.first_error() == theirs.first_error()
        else:
            assert (ours.status == "ok") == (theirs.status == "ok")
