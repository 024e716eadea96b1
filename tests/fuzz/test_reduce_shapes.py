"""Nests of unknown ops, large programs, signals and odd file names."""

import os
import signal
import subprocess
import time

import pytest
from support import COMMAND, cli, cli_json, load, report_on, wrapper

from mlirfuzz.fuzz.reduce import Reducer, Subject
from mlirfuzz.fuzz.triage.reproducer import reproducer_text
from mlirfuzz.oracle.ir import parse

LOSSY = """func.func @main(%a: index) -> index {
  %t = arith.index_cast %a : index to i1
  %u = arith.index_cast %t : i1 to index
  return %u : index
}
"""
SQRT = "%r = math.sqrt %x : f32"
NESTS = {
    "omp": f"""omp.parallel {{ omp.wsloop {{ omp.loop_nest (%i) : index = (%n) to (%n) step (%n) {{
        {SQRT} omp.yield }} }} omp.terminator }}""",
    "gpu": f"""gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n)
        threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) {{ {SQRT} gpu.terminator }}""",
    "async": f"""%token, %v = async.execute -> !async.value<f32> {{ {SQRT} async.yield %r : f32 }}
        async.await %token : !async.token""",
    "acc": f"acc.kernels {{ acc.serial {{ {SQRT} acc.yield }} acc.terminator }}",
    "linalg": f"""%o = linalg.generic {{indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]}}
        outs(%t : tensor<4xf32>) {{ ^bb0(%y: f32): {SQRT} linalg.yield %r : f32 }} -> tensor<4xf32>""",
    "unregistered": f"""%o = "my.outer"() ({{ "my.inner"() ({{ {SQRT} "my.end"(%r) : (f32) -> () }}) : () -> ()
        }}) : () -> tensor<4xf32>""",
}


def names_left(target, text, wanted):
    """After reducing for as long as the program verifies and is `wanted`."""

    def test(candidates):
        outcomes = target.run([candidate.text for candidate in candidates], ())
        return next((c for c, o in zip(candidates, outcomes, strict=True) if o.status == "ok" and wanted(c)), None)

    reducer = Reducer(Subject(load(target, text)), test, target.batch_size)
    reducer.run()
    return [op.name for op in reducer.best.ops]


def has(name):
    return lambda subject: any(op.name == name for op in subject.ops)


@pytest.mark.parametrize("dialect", NESTS)
def test_regions_of_ops_that_we_do_not_know_are_unwrapped(mlir22, dialect):
    text = f"func.func @f(%x: f32, %n: index, %t: tensor<4xf32>) {{\n{NESTS[dialect]}\nreturn\n}}"
    assert names_left(mlir22, text, has("math.sqrt")) == ["func.func", "math.sqrt", "func.return"]


def test_the_last_op_of_a_region_need_not_be_its_terminator(mlir):
    text = 'func.func @f() {\n"my.wrap"() ({ "my.guilty"() : () -> () }) : () -> ()\nreturn\n}'
    assert names_left(mlir, text, has("my.guilty")) == ["func.func", "my.guilty", "func.return"]


def test_another_dialects_function_leaves_its_module(mlir):
    text = f"gpu.module @m {{ gpu.func @f(%x: f32) {{ {SQRT} gpu.return }} }}"
    assert names_left(mlir, text, has("math.sqrt")) == ["func.func", "math.sqrt", "func.return"]


def test_a_huge_block_is_halved_within_a_few_tries():
    lines = [f'%v{i + 1} = "arith.addi"(%v{i}, %v0) : (i32, i32) -> i32' for i in range(3000)]
    text = '"func.func"() <{function_type = (i32) -> i32, sym_name = "f"}> ({\n^bb0(%v0: i32):\n' + "\n".join(lines)
    text += '\n%x = "arith.xori"(%v3000, %v0) : (i32, i32) -> i32\n"func.return"(%x) : (i32) -> ()\n}) : () -> ()'
    tested = []

    def test(candidates):
        tested.extend(candidate.size[0] for candidate in candidates)
        return next(filter(has("arith.xori"), candidates), None)

    reducer = Reducer(Subject(parse(text)), test, 6)
    reducer.run()
    assert reducer.best.size[0] == 4 and sum(size > 1000 for size in tested) <= 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_after_a_signal_the_target_is_not_waited_for_again(tmp_path, mlir, number):
    """The target stalls for good once a first result is on disk."""
    (tmp_path / "in.mlir").write_text(LOSSY + "func.func @other() { return }")
    stall = "if os.path.exists('in.reduced.mlir'): open('stalled', 'w'); import time; time.sleep(600)"
    command = [*COMMAND, "reduce", "in.mlir", "--pipeline", "canonicalize", "--timeout", "600"]
    command += ["--target", wrapper(tmp_path, stall)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "stalled").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
        assert process.wait(60) == 130
    assert cli("check", "in.reduced.mlir", cwd=tmp_path).returncode == 1
    assert "## Wrong output" in (tmp_path / "in.reduced.md").read_text()


@pytest.mark.parametrize("name", ["x" * 250 + ".mlir", "é" * 127, os.fsdecode(b"caf\xe9.mlir")], ids=range(3))
@pytest.mark.parametrize("how", [("--pipeline", "canonicalize"), ("--test", "grep -q index_cast")], ids=range(2))
def test_any_name_that_a_file_can_have_will_do(tmp_path, mlir, name, how):
    (tmp_path / name).write_text(LOSSY)
    status, result = cli_json("reduce", name, *how, cwd=tmp_path)
    assert status == 0
    assert all("index_cast" in (tmp_path / result[field]).read_text() for field in ("output", "report"))


def test_an_output_name_that_is_too_long_is_bad_usage(tmp_path):
    (tmp_path / "in.mlir").write_text(LOSSY)
    done = cli("reduce", "in.mlir", "--pipeline", "canonicalize", "-o", "x" * 300, cwd=tmp_path)
    assert done.returncode == 2 and "-o" in done.stderr


def test_a_reproducer_stays_generic_where_custom_syntax_would_lose_the_failure(mlir22):
    text = """func.func @main(%a: i16, %m: memref<1xi16>, %c: i1) {
      %i = arith.index_cast %a : i16 to index
      %r = scf.if %c -> (i16) {
        %x = "affine.load"(%m, %i) <{map = affine_map<(d0) -> (SUBSCRIPT)>}> : (memref<1xi16>, index) -> i16
        scf.yield %x : i16
      } else {
        scf.yield %a : i16
      }
      return
    }"""
    for subscript, is_generic in (("0", True), ("d0", False)):
        (finding,) = report_on(mlir22, text.replace("SUBSCRIPT", subscript), "control-flow-sink").findings
        written = reproducer_text(mlir22, finding)
        assert ('"affine.load"' in written) == is_generic and report_on(mlir22, written, "control-flow-sink").findings
