"""Lowerings to the llvm dialect are judged, whole and step by step, and native runs stand in where they cannot be."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from planted import Planted
from support import cli, cli_json, doubts, programs, report_on

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.checks.inspection import Request, inspect
from mlirfuzz.fuzz.checks.printouts import read_alike, tidied
from mlirfuzz.fuzz.inputs.plans import Planner
from mlirfuzz.fuzz.inputs.sources import Chunk
from mlirfuzz.fuzz.passes.lowering_passes import whole_lowering
from mlirfuzz.fuzz.passes.pipeline import Pass, parse_pipeline, pipeline_text
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.targets.runner import Launch
from mlirfuzz.oracle.ir import parse

EXAMPLE = Path(__file__).parents[2] / "examples" / "tosa.mlir"
TO_LLVM = (
    "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-vector-to-llvm,finalize-memref-to-llvm,"
    "convert-func-to-llvm,convert-index-to-llvm,convert-arith-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
)
SUM = """
func.func private @tell(memref<?xi32>, vector<2x2xi8>) -> (index, f32) ATTRIBUTES
func.func @main(%m: memref<4xi32>, %a: i32, %v: vector<2x2xi8>) -> (i32, memref<?xi32>, index) ATTRIBUTES {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%s = %a) -> i32 {
    %x = memref.load %m[%i] : memref<4xi32>
    %t = arith.maxsi %s, %x : i32
    %u = arith.xori %t, %x : i32
    memref.store %u, %m[%i] : memref<4xi32>
    scf.yield %t : i32
  }
  vector.print %a : i32
  %d = memref.cast %m : memref<4xi32> to memref<?xi32>
  %n, %f = call @tell(%d, %v) : (memref<?xi32>, vector<2x2xi8>) -> (index, f32)
  return %r, %d, %n : i32, memref<?xi32>, index
}"""
PLAIN, WRAPPED = (SUM.replace("ATTRIBUTES", each) for each in ("", "attributes {llvm.emit_c_interface}"))


def faulty(folder, name, edit):
    """The real tool, but a pipeline with this pass first edits the program that the pass would get."""
    path = folder / "faulty-opt"
    path.write_text(f"""#!/bin/bash
[[ "$*" == *{name}* ]] || exec mlir-opt-22 "$@"
set -o pipefail
{edit}
""")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("text", [PLAIN, WRAPPED], ids=["fields", "c-wrappers"])
def test_a_whole_lowering_is_judged(any_mlir, text):
    report = report_on(any_mlir, text, TO_LLVM)
    assert report.judged and not report.findings and not report.inconclusive
    assert {op.name.partition(".")[0] for op in report.output.op.walk()} == {"builtin", "llvm"}


@pytest.mark.parametrize(
    ("text", "old", "new", "differs"),
    [
        (PLAIN, "llvm.intr.smax", "llvm.intr.umax", "main("),
        (PLAIN, "llvm.sext", "llvm.zext", "calls"),
        (WRAPPED, "llvm.store", "llvm.intr.prefetch", ""),
    ],
    ids=["result", "print", "wrapper"],
)
def test_a_fault_shows_behind_the_lowered_signature(mlir22, text, old, new, differs):
    lowering = mlir22.resolve(parse_pipeline(TO_LLVM))

    def rewrite(module):
        module.op = parse(mlir22.run_one(str(module), lowering).text).op
        if differs:
            for op in module.op.walk():
                op.name = new if op.name == old else op.name
        else:  # the wrapper no longer hands its results on
            wrapper = next(op for op in module.body.ops if "ciface_main" in op["sym_name"])
            next(op for op in wrapper.walk() if op.name == old).erase()

    (finding,) = report_on(Planted(mlir22, rewrite), text, TO_LLVM).findings
    assert finding.kind == "miscompile" and differs in finding.message


def test_each_step_is_judged_even_where_the_function_takes_a_descriptor(any_mlir):
    chunk = Chunk("sum.mlir", 1, PLAIN, PLAIN)
    steps = list(
        inspect(any_mlir, chunk, Request(TO_LLVM, each_pass=True, effort=Request().effort._replace(inputs=20)))
    )
    assert [(each.pipeline[0].name, doubts(each.report)) for each in steps if not each.report.judged] == []
    assert len(steps) == 10 and not any(each.report.findings for each in steps)


@pytest.mark.parametrize(
    "profile", ["lowering", "lowering-calls", "lowering-buffers", "lowering-masks", "lowering-linalg"]
)
def test_generated_programs_are_judged_under_a_whole_lowering(mlir22, profile):
    pipeline = tuple(mlir22.available(whole_lowering(tensors="linalg" in profile)))
    cases = [Case(each.module, reference=each.reference) for each in programs(profile, 16, 22, alloca_scope=0)]
    outcomes = Counter(report.judged and not report.findings for report in Checker(mlir22).check(cases, pipeline))
    assert outcomes[True] >= 13


@pytest.mark.parametrize("profile", ["llvm", "llvm-values", "llvm-calls"])
def test_the_model_of_cse_knows_the_llvm_dialect(any_mlir, profile):
    cases = [Case(each.module) for each in programs(profile, 25, any_mlir.major)]
    reports = Checker(any_mlir, ["cse"]).check(cases, (Pass("cse", "", ()),))
    assert not any(each.findings or each.inconclusive or each.rejected for each in reports)
    assert sum(each.changed for each in reports) > 5


def test_lanes_of_an_odd_width_in_memory_are_outside_the_contract(mlir22):
    text = """func.func @main(%m: memref<2xi1>, %i: index) -> vector<2xi1> {
      %r = vector.load %m[%i] : memref<2xi1>, vector<2xi1>
      return %r : vector<2xi1>
    }"""
    assert "contract" in report_on(mlir22, text, "convert-vector-to-llvm").findings[0].extra
    assert not report_on(mlir22, text.replace("i1>", "i8>"), "convert-vector-to-llvm").findings


def test_a_bound_is_taken_for_narrow_only_where_the_pass_may(mlir22):
    text = """func.func @main(%n: index) -> vector<2xi1> {
      %r = vector.create_mask %n : vector<2xi1>
      return %r : vector<2xi1>
    }"""
    narrow, wide = (
        report_on(mlir22, text, f"convert-vector-to-llvm{{force-32bit-vector-indices={each}}}")
        for each in ("true", "false")
    )
    assert not narrow.findings and doubts(narrow) == ["an index that the pass takes for narrow"]
    assert wide.judged and not wide.findings and not wide.inconclusive


TWENTY = (
    "canonicalize,cse,inline,sccp,loop-invariant-code-motion,arith-expand,expand-strided-metadata,lower-affine,"
    "convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,finalize-memref-to-llvm,convert-func-to-llvm,"
    "convert-index-to-llvm,convert-arith-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts,sroa,mem2reg,symbol-dce"
)


@pytest.mark.parametrize("guilty", ["convert-arith-to-llvm", "mem2reg"])
def test_a_wrong_pass_among_twenty_is_returned_alone(mlir22, tmp_path, guilty):
    """`mem2reg` meets the op only in a function that takes a descriptor."""
    target = faulty(tmp_path, guilty, """mlir-opt-22 "$@" | sed 's/"llvm.xor"/"llvm.and"/'""")
    (tmp_path / "sum.mlir").write_text(PLAIN)
    code, result = cli_json("reduce", tmp_path / "sum.mlir", "--target", target, "--pipeline", TWENTY)
    assert code == 0 and result["findings"][0]["pipeline"] == f"builtin.module({guilty})"
    assert result["ops_after"] <= 5 and "xor" in Path(result["output"]).read_text()


def test_a_pasted_command_that_ends_in_a_runner_is_a_pipeline(mlir22, tmp_path):
    library = tmp_path / "libmine.so"
    library.touch()
    command = f"""$ build/bin/mlir-opt a.mlir --cse | build/bin/mlir-opt -convert-func-to-llvm \\
      | timeout 10 build/bin/mlir-runner -O3 -e start -entry-point-result=void \\
      --shared-libs=/gone/libmlir_runner_utils.so,{library} --object-filename={tmp_path}/o; touch {tmp_path}/ran"""
    plan = Planner(mlir22).given(command)
    assert pipeline_text(plan.pipeline) == "builtin.module(cse,convert-func-to-llvm)"
    assert plan.launch == Launch("start", ("-O3",), (str(library),), "build/bin/mlir-runner")
    assert list(tmp_path.iterdir()) == [library]


def test_a_run_line_names_neither_the_runner_nor_its_libraries(mlir22):
    text = f"// RUN: mlir-opt %s --cse | /bin/mlir-runner -e start -shared-libs={__file__}\nfunc.func private @f()"
    (plan,), _ = Planner(mlir22).of(Chunk("a.mlir", 1, text, text))
    assert plan.launch == Launch("start")


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("( 1, 2 )", "( 1,  2 )", True),
        ("1000001", "1000002", False),
        ("0.333333 nan", "0.333334 -nan", True),
        ("1e-09 5.5", "0 5.5", True),
        ("0.5", "0.6", False),
        ("inf", "-inf", False),
        ("1 2", "1 2 3", False),
        (
            "Memref base@ = 0x55 rank = 1 offset = 0 sizes = [2] strides = [1] data",
            "Memref base@ = 0x7f rank = 1 offset = 3 sizes = [2] strides = [4] data",
            True,
        ),
    ],
)
def test_printouts_may_differ_in_rounding_and_placement_alone(one, other, is_alike):
    assert read_alike(tidied(one), tidied(other), has_short_floats=False) == is_alike


@pytest.fixture
def wrong_tosa(mlir22, tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    edit = """sed -E 's/tosa\\.maximum([" ])/tosa.minimum\\1/' | mlir-opt-22 "$@\""""
    return tmp_path / EXAMPLE.name, "--target", faulty(tmp_path, "tosa-reduce-transposes", edit)


def test_nothing_runs_natively_unless_it_is_asked_for(wrong_tosa):
    code, result = cli_json("check", *wrong_tosa)
    assert (code, result["judged"], result["findings"]) == (0, 0, [])


def test_agreeing_native_runs_say_that_they_are_all_there_is(mlir22):
    done = cli("check", EXAMPLE, "--target", "mlir-opt-22", "--suspect", "tosa-reduce-transposes", "--strict")
    assert done.returncode == 0 and "rests on native runs alone" in done.stdout and "1 judged" in done.stdout


def test_a_fault_in_a_pass_on_tosa_is_caught_and_reduced(wrong_tosa):
    code, result = cli_json("reduce", *wrong_tosa, "--native")
    (finding,) = result["findings"]
    assert code == 0 and finding["culprit"]["pass"] == "tosa-reduce-transposes"
    assert "rests on native runs alone" in finding["message"] and finding["native"]["defined"]
    assert Path(result["output"]).read_text().count("= tosa.") == 1 and result["ops_after"] <= 9
    assert cli("check", result["output"], *wrong_tosa[1:], "--native").returncode == 1
    assert cli("check", result["output"], "--target", "mlir-opt-22", "--native").returncode == 0


def test_native_runs_of_an_undefined_program_prove_nothing(wrong_tosa):
    """What it prints is computed from memory that nothing has written."""
    text = EXAMPLE.read_text().replace("tosa.abs %a : (tensor<2x3xi32>) ->", "tensor.empty() :")
    with open_target(TargetSpec(wrong_tosa[2])) as target:
        request = Request(native=True, suspects=("tosa-reduce-transposes",))
        report = next(inspect(target, Chunk("a.mlir", 1, text, text), request)).report
    assert not report.findings and not report.judged and doubts(report)[0] == "input has undefined behaviour"


@pytest.mark.parametrize(
    ("options", "error"),
    [(("--suspect", "inline"), "not in the pipeline"), (("--suspect", "cse", "--reference", "cse"), "not both")],
)
def test_a_request_for_native_runs_that_makes_no_sense_is_refused(mlir22, options, error):
    done = cli("check", EXAMPLE, "--target", "mlir-opt-22", *options)
    assert done.returncode == 2 and error in done.stderr


@pytest.mark.parametrize(
    ("op", "pipeline"),
    [
        ("memref.load %m[%i] {alignment = 16 : i64} : memref<8xf32>", "finalize-memref-to-llvm"),
        ("vector.load %m[%i] : memref<8xf32>, vector<4xf32>", "convert-vector-to-llvm{use-vector-alignment=1}"),
    ],
)
def test_an_alignment_that_the_input_or_an_option_promises_is_no_alarm(mlir22, op, pipeline):
    type = op.rpartition(", ")[2] if "vector" in op else "f32"
    text = f"func.func @main(%m: memref<8xf32>, %i: index) -> {type} {{\n %r = {op}\n return %r : {type}\n}}"
    report = report_on(mlir22, text, pipeline)
    assert report.judged and not report.findings


@pytest.mark.parametrize(
    ("text", "pipelines"),
    [
        ("mlir-opt a.mlir -cse -o t.mlir\n$ mlir-runner t.mlir -O3 -e main", ["cse"]),
        ("mlir-opt a.mlir\n  -cse |\n mlir-opt -sccp\n | mlir-runner", ["cse,sccp"]),
        ("$ mlir-opt a.mlir -cse | tee t.mlir\r\n$ timeout 5 mlir-opt t.mlir -sccp | mlir-runner", ["cse,sccp"]),
        ("mlir-opt a.mlir -cse | mlir-runner -e main\nmlir-opt a.mlir -sccp | mlir-runner -e main", ["cse", "sccp"]),
    ],
)
def test_a_line_that_starts_a_tool_starts_a_command(mlir22, text, pipelines):
    plans = Planner(mlir22).all_given(text)
    assert [pipeline_text(plan.pipeline) for plan in plans] == [f"builtin.module({each})" for each in pipelines]


def test_the_two_commands_of_a_report_are_held_against_each_other(wrong_tosa):
    command = " ".join(line.removeprefix("// RUN:").strip(" \\") for line in EXAMPLE.read_text().splitlines()[1:7])
    both = f"{command.replace('--tosa-reduce-transposes', '')}\n{command}"
    code, result = cli_json("check", *wrong_tosa, "--native", "--pipeline", both)
    assert code == 1 and [each["culprit"]["pass"] for each in result["findings"]] == ["tosa-reduce-transposes"]


@pytest.mark.parametrize(
    ("declared", "pipeline"),
    [
        ("printI64(i64)", "llvm-request-c-wrappers,convert-func-to-llvm"),
        ("free(memref<i64>)", "convert-func-to-llvm{use-bare-ptr-memref-call-conv}"),
    ],
)
def test_a_declared_function_stays_what_it_was(mlir22, declared, pipeline):
    name, type = declared.rstrip(")").split("(")
    text = f"""func.func private @{declared}
    func.func @main(%a: {type}) {{
      call @{name}(%a) : ({type}) -> ()
      return
    }}"""
    report = report_on(mlir22, text, pipeline)
    assert report.judged and not report.findings


@pytest.mark.parametrize("lost", ["printNewline", "printComma"])
def test_punctuation_is_compared(mlir22, lost):
    pipeline = f"func.func(convert-vector-to-scf),{TO_LLVM}"

    def rewrite(module):
        module.op = parse(mlir22.run_one(str(module), mlir22.resolve(parse_pipeline(pipeline))).text).op
        next(op for op in module.op.walk() if op.get("callee") == f"@{lost}").erase()

    text = "func.func @main(%v: vector<2xi8>) {\n vector.print %v : vector<2xi8>\n return\n}"
    assert not report_on(mlir22, text, pipeline).findings
    assert report_on(Planted(mlir22, rewrite), text, pipeline).findings


SCOPE = "func.func @main(%c: i1) {\n scf.if %c {\n memref.alloca_scope {}\n }\n return\n}"
CALL = """func.func private @f(memref<?xi8>)
func.func @main(%m: memref<?xi8>) {
  call @f(%m) : (memref<?xi8>) -> ()
  return
}"""


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        (SCOPE, "finalize-memref-to-llvm", "convert-scf-to-cf,finalize-memref-to-llvm"),
        (CALL, "convert-func-to-llvm{use-bare-ptr-memref-call-conv}", "convert-func-to-llvm"),
    ],
    ids=["order", "bare-pointers"],
)
def test_invalid_ir_from_a_conversion_that_is_misused_is_outside_its_contract(mlir22, text, wrong, right):
    (finding,) = report_on(mlir22, text, wrong).findings
    assert finding.kind == "invalid-ir" and "contract" in finding.extra
    assert not report_on(mlir22, text, right).findings


def test_bare_pointers_have_their_contract_under_a_pass_without_a_row(mlir22):
    text = """memref.global @g : memref<2xi32> = dense<4>
    func.func @main() -> memref<2xi32> {
      %g = memref.get_global @g : memref<2xi32>
      return %g : memref<2xi32> }"""
    bare, whole = (
        report_on(mlir22, text, f"gpu-to-llvm{{use-bare-pointers-for-host={each}}}") for each in ("true", "false")
    )
    assert all("contract" in each.extra for each in bare.findings) and (bare.findings or bare.inconclusive)
    assert whole.judged and not whole.findings


def test_a_copy_of_a_tensor_whose_sizes_are_poison_is_no_alarm(mlir22):
    """`lift-cf-to-scf` makes such values on the way to a whole lowering."""
    text = """func.func @main(%t: tensor<?xi64>, %c: i1) {
      %p = ub.poison : tensor<?xi64>
      scf.while (%a = %p) : (tensor<?xi64>) -> () {
        scf.condition(%c)
      } do {
        scf.yield %t : tensor<?xi64>
      }
      return
    }"""
    report = report_on(mlir22, text, "one-shot-bufferize{allow-return-allocs-from-loops allow-unknown-ops}")
    assert not report.findings and doubts(report) == ["a tensor whose sizes are poison"]
