import pytest
from planted import CSE_FAULTS, Planted, programs_until_caught
from support import CORPUS, doubts, programs, report_on

from mlirfuzz.fuzz.checks import Case, Checker, jit
from mlirfuzz.fuzz.checks.variants import variant_of
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.targets.native import run_natively
from mlirfuzz.fuzz.wording.reasons import Obstacle
from mlirfuzz.generators.builders.placed_uses import placed_use
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.oracle.analysis.dominance import Dominance
from mlirfuzz.oracle.execution.differences import refines
from mlirfuzz.oracle.execution.reference import Reference, proves_nothing
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.ir import parse
from mlirfuzz.oracle.models.cse import Eliminator
from mlirfuzz.oracle.models.versions import VARIANTS


def test_real_cse_equals_the_model(any_mlir):
    cases = [Case(program.module) for program in programs("cse", 400, any_mlir.major)]
    reports = Checker(any_mlir, ["cse"]).check(cases, any_mlir.resolve(parse_pipeline("cse")))
    assert [r for r in reports if r.findings or r.inconclusive or r.rejected] == []
    assert sum(report.changed for report in reports) > 320


@pytest.mark.parametrize("fault", CSE_FAULTS)
def test_a_planted_fault_is_caught_within_500_programs(mlir, fault):
    assert programs_until_caught(mlir, CSE_FAULTS[fault])


def test_a_planted_cse_without_a_fault_is_not_caught(mlir):
    assert programs_until_caught(mlir, Eliminator, 100) is None


def test_an_unknown_op_spoils_only_its_own_function(mlir):
    text = """func.func @odd(%a: f32) { %r = spirv.GL.Sin %a : f32  return }
    func.func @plain(%a: i32) { %r = arith.addi %a, %a : i32  return }"""
    report = report_on(mlir, text, "cse", "cse")
    assert (report.findings, doubts(report)) == ([], ["unknown op spirv.GL.Sin"])
    idle = report_on(Planted(mlir, lambda module: None), text, "cse", "cse")
    assert [finding.kind for finding in idle.findings] == ["oracle-mismatch"]


def test_a_target_of_unknown_version_is_tried_first(any_mlir):
    class Anonymous(Planted):
        release = None

    honest = Anonymous(any_mlir, None)
    honest.run = any_mlir.run
    assert variant_of(honest).execute_region_declares_effects == (any_mlir.release == "22")
    assert variant_of(honest).cse_erases_at_once == VARIANTS[any_mlir.release].cse_erases_at_once
    strange = Anonymous(any_mlir, lambda module: None)
    assert doubts(report_on(strange, "func.func @f() { return }", "cse")) == [Obstacle.NO_VARIANT.value]


def test_the_verifier_agrees_on_placed_uses(any_mlir):
    uses = [placed_use(seeded_bytes(index)) for index in range(200)]
    assert 70 < sum(Dominance().verifier_accepts(use.value, use.user) for use in uses) < 130
    reports = Checker(any_mlir, ["dominance"]).check([Case(use.module) for use in uses], ())
    assert [r for r in reports if r.inconclusive or r.rejected] == []
    assert {f.signature.text for report in reports for f in report.findings} <= {"stale entries after CSE"}


def test_a_verifier_that_accepts_everything_is_caught(mlir):
    lax = Planted(mlir, None)
    lax.run = lambda *args, **options: [o._replace(status="ok") for o in mlir.run(*args, **options)]
    cases = [Case(placed_use(seeded_bytes(index)).module) for index in range(20)]
    assert "accepts" in {
        f.signature.text for report in Checker(lax, ["dominance"]).check(cases, ()) for f in report.findings
    }


def test_the_interpreter_agrees_with_the_jit(mlir):
    avoided = {"external_call": 0, "alloca_scope": 0, "global": 0, "index_switch": 0}
    for program in programs("default", 25, **avoided):
        inputs = [args for args, run in program.reference.runs("main") if not run.stop and not proves_nothing(run)]
        expected = [jit.interpreted(program.module, "main", args) for args in inputs]
        assert refines(expected, run_natively(mlir, program.module, "main", inputs))


@pytest.mark.parametrize(("name", "confirms"), [("canon-index-cmp-sub-zero", True), ("canon-addi-nsw-merge", False)])
def test_the_jit_confirms_wrong_values_but_hides_poison(mlir, name, confirms):
    finding = report_on(mlir, (CORPUS / f"{name}.mlir").read_text(), "canonicalize").findings[0]
    assert jit.second_opinion(mlir, finding)["confirms"] is confirms


def test_a_failure_that_comes_and_goes_is_flaky(mlir):
    calls = iter(range(100))

    def sometimes(module):
        if next(calls) % 2 == 0:
            module.op.walk()[2].name = "arith.subi"

    target = Planted(mlir, sometimes)
    text = "func.func @f(%a: i32) -> i32 { %r = arith.addi %a, %a : i32  return %r : i32 }"
    assert Checker(target).confirm(report_on(target, text, "sccp").findings[0]).flaky


def test_blame_falls_on_the_one_guilty_pass(mlir):
    text = (CORPUS / "expand-ceildivsi-min.mlir").read_text()
    findings = report_on(mlir, text, "cse,arith-expand,canonicalize").findings
    assert [finding.passes for finding in Checker(mlir).blame(findings)] == ["arith-expand"]


def test_a_function_that_returns_a_function_is_compared_by_name(mlir):
    text = """func.func private @g()
    func.func @f(%a: i8) -> (() -> ()) {
      %dead = arith.addi %a, %a : i8
      %g = func.constant @g : () -> ()
      return %g : () -> ()
    }"""
    report = report_on(mlir, text, "canonicalize")
    assert (report.changed, report.findings, report.inconclusive) == (True, [], [])


LONG_LOOP = """func.func @main(%n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %many = arith.constant 2000000000 : i32
  %r = scf.for %i = %n to %n step %c1 iter_args(%a = %n) -> i32 : i32 {
    %inner = scf.for %j = %c1 to %many step %c1 iter_args(%b = %c1) -> i32 : i32 { scf.yield %j : i32 }
    scf.yield %inner : i32
  }
  return %r : i32
}"""


def test_a_long_loop_that_is_hoisted_from_an_empty_one_is_slow_and_not_wrong(mlir, ir):
    hoisted = parse(mlir.run_one(LONG_LOOP, mlir.resolve(parse_pipeline("loop-invariant-code-motion"))).text)
    verdict = judge(Reference(ir(LONG_LOOP)), hoisted)
    assert not verdict.mismatch and doubts(verdict) == ["the output runs a long loop that the input skips"]


def test_a_loop_whose_bound_has_become_huge_still_diverges(ir):
    short = LONG_LOOP.replace("%i = %n to %n", "%i = %zero to %c1")
    short = short.replace("  %many =", "  %zero = arith.constant 0 : i32\n  %many =")
    assert judge(Reference(ir(short.replace("2000000000", "3"))), ir(short)).mismatch.aspect == "diverges"
