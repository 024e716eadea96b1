"""Real passes on tensors and linalg: what is generated, what is reported, and what a finding reduces to."""

from pathlib import Path

import pytest
from support import CORPUS, cli_json, doubts, load, programs, report_on

from mlirfuzz.fuzz.checks import Case, Checker, jit
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.reduce import count_ops, reduce_finding
from mlirfuzz.fuzz.targets.native import run_natively
from mlirfuzz.generators.builders.harness import Unavailable
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.core.profiles import PROFILES
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.dialects import UPSTREAM
from mlirfuzz.oracle.dialects.linalg_named import NAMED
from mlirfuzz.oracle.execution.differences import refines
from mlirfuzz.oracle.execution.reference import proves_nothing
from mlirfuzz.oracle.execution.registry import entry_of
from mlirfuzz.oracle.ir import parse
from mlirfuzz.oracle.models import contracts, schedules

OURS = [name for name in PROFILES if name.startswith(("tensors", "linalg"))]
ANY = "!transform.any_op"


def drawn(profile, count, limits):
    return [generate(seeded_bytes(profile, index), profile, limits, steered=False).module for index in range(count)]


def scheduled(function, op, step):
    return f"""{function}
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
        %op = transform.structured.match ops{{["{op}"]}} in %root : ({ANY}) -> {ANY}
        {step}
        transform.yield }} }}"""


@pytest.mark.parametrize("is_shared", [False, True])
def test_programs_are_valid(any_mlir, is_shared):
    limits = Limits(19, newest=22) if is_shared else Limits(any_mlir.major)
    texts = [str(module) for profile in OURS for module in drawn(profile, 15, limits)]
    assert {outcome.first_error() for outcome in any_mlir.run(texts, ())} == {""}


def test_every_tensor_op_is_generated():
    modules = [each for release in (19, 22) for each in drawn("tensors-shapes", 250, Limits(release))]
    made = {op.name for module in (*modules, *drawn("tensors-loops", 5, Limits(22))) for op in module.op.walk()}
    assert {name for name in UPSTREAM - made if name.startswith("tensor.")} == set()


def test_tensors_flow_through_every_region_branch_and_call():
    ops = [op for module in drawn("tensors-graphs", 150, Limits(22)) for op in module.op.walk()]
    takers = {op.name for op in ops if any(value.type.startswith("tensor") for value in op.operands)}
    assert takers >= {"scf.yield", "scf.for", "scf.condition", "scf.forall", "affine.yield", "cf.br", "func.call"}


def test_a_target_without_tensors_gets_none():
    limits = Limits(22, frozenset({"tensor", "linalg", "transform", "bufferization"}))
    assert not any("tensor<" in str(module) for profile in OURS for module in drawn(profile, 5, limits))


def test_named_ops_have_the_maps_and_bodies_that_mlir_builds(any_mlir):
    """In custom form an op has neither, so MLIR supplies its own. Generalizing then lays them open."""
    modules = drawn("linalg-named", 300, Limits(any_mlir.major))
    custom = [outcome.text for outcome in any_mlir.run(list(map(str, modules)), (), custom=True)]
    checker, pipeline = Checker(any_mlir), any_mlir.resolve(parse_pipeline("linalg-generalize-named-ops"))
    texts = [outcome.text for outcome in any_mlir.run(custom, ())]
    cases = [Case(parse(text), text=text) for text in texts]
    wrong = {
        op.name
        for case, report in zip(cases, checker.check(cases, pipeline), strict=True)
        if report.findings or "a named op with a body that is not its own" in doubts(report)
        for op in case.module.op.walk()
        if entry_of(op.name).implies_body and "unsigned" in (op.get("cast") or "unsigned") and op.name != "linalg.fill"
    }
    assert wrong <= {"linalg.batch_reduce_matmul"}  # it ignores its cast
    assert len({op.name for module in modules for op in module.op.walk()} & {f"linalg.{name}" for name in NAMED}) > 45


def test_generated_schedules_keep_the_contract():
    for module in drawn("linalg-schedules", 300, Limits(22)):
        assert not contracts.broken(module.op, [contracts.SHARED_REDUCTION, contracts.PADDING_COUNTS])
        assert not schedules.misses_its_op(module.op)


PRODUCT = """func.func @main(%a: tensor<3xi32>, %o: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce { arith.muli } ins(%a : tensor<3xi32>) outs(%o : tensor<i32>) dimensions = [0]
  return %r : tensor<i32> }"""


@pytest.mark.parametrize(
    ("step", "term"),
    [
        (f"%t:2 = transform.structured.tile_using_for %op tile_sizes [2] : ({ANY}) -> ({ANY}, {ANY})", None),
        (
            f"%t:2 = transform.structured.tile_using_forall %op tile_sizes [2] : ({ANY}) -> ({ANY}, {ANY})",
            contracts.SHARED_REDUCTION,
        ),
        (
            f"""%t:3 = transform.structured.pad %op pad_to_multiple_of [2]
              {{padding_values = [0 : i32, 0 : i32], padding_dimensions = [0]}} : ({ANY}) -> ({ANY}, {ANY}, {ANY})""",
            contracts.PADDING_COUNTS,
        ),
    ],
)
def test_a_schedule_that_is_wrong_by_itself_is_outside_the_contract(mlir22, step, term):
    report = report_on(mlir22, scheduled(PRODUCT, "linalg.reduce", step), "transform-interpreter")
    assert report.judged and [each.extra["contract"] for each in report.findings] == ([[term]] if term else [])


def summing(type, term):
    """Over `k`, of `%x` that has it, `%y` that lacks it, or their product `%p`."""
    kind = type[0]
    return f"""func.func @main(%a: tensor<2x1x{type}>, %b: tensor<2x{type}>, %o: tensor<2x{type}>)
        -> tensor<2x{type}> {{
      %r = linalg.generic {{iterator_types = ["parallel", "reduction"],
          indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>, affine_map<(i, k) -> (i)>]}}
          ins(%a, %b : tensor<2x1x{type}>, tensor<2x{type}>) outs(%o : tensor<2x{type}>) {{
        ^bb0(%x: {type}, %y: {type}, %z: {type}):
          %p = arith.mul{kind} %x, %y : {type}
          %s = arith.add{kind} %z, {term} : {type}
          linalg.yield %s : {type} }} -> tensor<2x{type}>
      return %r : tensor<2x{type}> }}"""


SWAP = f"%swapped = transform.structured.interchange %op iterator_interchange = [1, 0] : ({ANY}) -> {ANY}\n"


@pytest.mark.parametrize("is_swapped", [False, True])
@pytest.mark.parametrize(
    ("type", "term", "loop", "counts"),
    [
        ("i32", "%x", 1, False),
        ("i32", "%y", 1, True),
        ("i32", "%y", 0, False),
        ("i32", "%p", 1, False),
        ("f32", "%p", 1, True),  # zero times infinity
    ],
)
def test_padding_counts_unless_what_is_added_becomes_zero(mlir22, is_swapped, type, term, loop, counts):
    zeros = ", ".join(["0 : i32" if type == "i32" else "0.0 : f32"] * 3)
    step = f"""{SWAP * is_swapped}
      %t:3 = transform.structured.pad {"%swapped" if is_swapped else "%op"} pad_to_multiple_of [3]
        {{padding_values = [{zeros}], padding_dimensions = [{loop ^ is_swapped}]}} : ({ANY}) -> ({ANY}, {ANY}, {ANY})"""
    text = scheduled(summing(type, term), "linalg.generic", step)
    report = report_on(mlir22, text, "transform-interpreter")
    assert (
        report.judged and [each.extra["contract"] for each in report.findings] == [[contracts.PADDING_COUNTS]] * counts
    )
    assert schedules.pads_with_effect(load(mlir22, text).op) == counts


@pytest.mark.parametrize(("threads", "shares"), [("2, 0", True), ("0, 2", False)])
def test_a_reduction_is_followed_through_an_interchange(mlir22, threads, shares):
    step = f"%t:2 = transform.structured.tile_using_forall %swapped num_threads [{threads}] : ({ANY}) -> ({ANY}, {ANY})"
    module = load(mlir22, scheduled(summing("i32", "%x"), "linalg.generic", SWAP + step))
    assert schedules.shares_a_reduction(module.op) == shares


def test_threads_may_not_share_a_loop_that_the_output_lacks(mlir22):
    function = """func.func @main(%a: tensor<1xi32>, %o: tensor<i32>) -> tensor<i32> {
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
        iterator_types = ["parallel"]}
        ins(%a : tensor<1xi32>) outs(%o : tensor<i32>) { ^bb0(%x: i32, %y: i32): linalg.yield %x : i32 } -> tensor<i32>
      return %r : tensor<i32> }"""
    step = f"%t:2 = transform.structured.tile_using_forall %op num_threads [2] : ({ANY}) -> ({ANY}, {ANY})"
    (finding,) = report_on(mlir22, scheduled(function, "linalg.generic", step), "transform-interpreter").findings
    assert finding.extra["contract"] == [contracts.SHARED_REDUCTION]


def test_a_finding_reduces_with_its_schedule(mlir):
    function = """func.func @main(%a: tensor<3x4xi32>, %b: tensor<4x6xi32>, %n: index) -> tensor<6x?xi32> {
      %e = tensor.empty(%n) : tensor<6x?xi32>
      %r = linalg.generic {iterator_types = ["parallel", "parallel"], indexing_maps = [
          affine_map<(i, j) -> (i floordiv 2, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]}
          ins(%a, %b : tensor<3x4xi32>, tensor<4x6xi32>) outs(%e : tensor<6x?xi32>) {
        ^bb0(%x: i32, %y: i32, %o: i32): %s = arith.addi %x, %y : i32  linalg.yield %s : i32 } -> tensor<6x?xi32>
      return %r : tensor<6x?xi32> }"""
    step = f"%t:3 = transform.structured.tile_using_for %op tile_sizes [3, 2] : ({ANY}) -> ({ANY}, {ANY}, {ANY})"
    finding = report_on(mlir, scheduled(function, "linalg.generic", step), "transform-interpreter").findings[0]
    small = reduce_finding(Checker(mlir), finding).finding.program
    ops = {op.name: op for op in parse(small).op.walk()}
    assert count_ops(small) <= 10 and "floordiv" in small and "?" not in small
    assert len(ops["linalg.generic"].operands) == 2 and ops["linalg.generic"]["iterator_types"].count("parallel") == 1
    assert "," not in ops["transform.structured.tile_using_for"]["static_sizes"]


def test_slices_and_padding_shrink_together(mlir):
    text = """func.func @main(%t: tensor<3x4xi32>, %v: i32) -> tensor<4x12xi32> {
      %e = tensor.empty() : tensor<4x12xi32>
      %f = linalg.fill ins(%v : i32) outs(%e : tensor<4x12xi32>) -> tensor<4x12xi32>
      %p = tensor.pad %t low[1, 1] high[0, 1] { ^bb0(%i: index, %j: index): tensor.yield %v : i32 }
        : tensor<3x4xi32> to tensor<4x6xi32>
      %r = tensor.insert_slice %p into %f[0, 0] [4, 6] [1, 2] : tensor<4x6xi32> into tensor<4x12xi32>
      return %r : tensor<4x12xi32> }"""
    small = reduce_finding(Checker(mlir), report_on(mlir, text, "canonicalize").findings[0]).finding.program
    types = {value.type for value in parse(small).op.values() if value.type.startswith("tensor")}
    assert {type.partition("x")[0] for type in types} == {"tensor<1", "tensor<2", "tensor<3"}


def test_a_racing_read_of_an_empty_tensor_raises_no_alarm(mlir):
    text = """func.func @main() -> tensor<2xi32> {
      %e = tensor.empty() : tensor<2xi32>  %i = arith.constant 0 : index
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
        outs(%e : tensor<2xi32>) {
        ^bb0(%o: i32): %x = tensor.extract %e[%i] : tensor<2xi32>  linalg.yield %x : i32 } -> tensor<2xi32>
      return %r : tensor<2xi32> }"""
    report = report_on(mlir, text, "one-shot-bufferize")
    assert (report.findings, doubts(report)) == ([], ["an element of an empty tensor that is read"])


def test_nor_does_one_that_the_input_skips_and_the_pass_hoists(mlir22):
    text = """func.func @main() -> tensor<2xindex> {
      %e = tensor.empty() : tensor<2xindex>  %i = arith.constant 1 : index
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
        outs(%e : tensor<2xindex>) {
        ^bb0(%o: index):
          %n = linalg.index 0 : index
          %y = scf.for %k = %i to %n step %i iter_args(%a = %i) -> index {
            %x = tensor.extract %e[%i] : tensor<2xindex>  scf.yield %x : index }
          linalg.yield %y : index } -> tensor<2xindex>
      return %r : tensor<2xindex> }"""
    report = report_on(mlir22, text, "sparsification-and-bufferization")
    assert (report.findings, doubts(report)) == ([], ["an element of an empty tensor that is read"])


UNKNOWN = """func.func @main(%a: index) {
  %b = "my.source"() : () -> index
  %c = arith.index_cast %b : index to TYPE  %d = arith.index_cast %c : TYPE to index
  "my.sink"(%d) : (index) -> ()  return }"""


@pytest.mark.parametrize(("type", "kinds"), [("i64", []), ("i1", ["miscompile"])])
def test_an_unregistered_op_is_an_unknown_call(any_mlir, type, kinds):
    report = report_on(any_mlir, UNKNOWN.replace("TYPE", type), "canonicalize")
    assert report.judged and report.changed and [each.kind for each in report.findings] == kinds


def test_an_op_that_mlir_knows_and_we_do_not_is_no_call(any_mlir):
    text = """func.func @main(%a: f32) -> f32 {
      %c = complex.create %a, %a : complex<f32>  %r = complex.re %c : complex<f32>  return %r : f32 }"""
    assert doubts(report_on(any_mlir, text, "canonicalize")) == ["unknown op complex.create"]


def test_out_parameters_of_a_declared_function_raise_no_alarm(mlir):
    text = """func.func private @make() -> memref<i32>
    func.func @main() -> i32 {
      %m = func.call @make() : () -> memref<i32>  %r = memref.load %m[] : memref<i32>  return %r : i32 }"""
    report = report_on(mlir, text, "buffer-results-to-out-params")
    assert (report.findings, doubts(report)) == ([], ["function removed or given another signature"])


def test_a_layer_is_judged_at_every_step(mlir22):
    path = Path(__file__).parents[2] / "examples/layer.mlir"
    code, summary = cli_json("check", path, "--each-pass", "--strict", "--target", "mlir-opt-22")
    assert (code, summary["judged"], summary["findings"]) == (0, 4, [])


def test_each_pass_names_the_wrong_step_alone(mlir):
    path = CORPUS / "linalg-insert-pad-into-fill-stride.mlir"
    code, summary = cli_json("check", path, "--each-pass", "--pipeline", "cse,canonicalize,symbol-dce")
    assert (code, summary["judged"]) == (1, 3)
    assert [each["pipeline"] for each in summary["findings"]] == ["builtin.module(canonicalize)"]


def test_the_interpreter_agrees_with_native_code(mlir22):
    ran = 0
    for program in [each for name in ("tensors-padding", "linalg", "linalg-named") for each in programs(name, 4, 22)]:
        inputs = [args for args, run in program.reference.runs("main") if not proves_nothing(run)][:2]
        try:
            native = run_natively(mlir22, program.module, "main", inputs)
        except Unavailable:
            continue
        assert refines([jit.interpreted(program.module, "main", args) for args in inputs], native)
        ran += 1
    assert ran >= 9


def test_the_jit_confirms_a_wrong_bufferization(mlir22):
    text = (CORPUS / "bufferize-write-in-affine-for.mlir").read_text()
    finding = report_on(mlir22, text, "one-shot-bufferize{bufferize-function-boundaries}").findings[0]
    assert jit.second_opinion(mlir22, finding)["confirms"] is True
