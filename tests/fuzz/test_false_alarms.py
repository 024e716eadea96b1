"""What a campaign once reported, or would have, and no maintainer would fix."""

import itertools

import pytest
from support import CORPUS, doubts, load, report_on, wrapper

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.reduce import Subject, reduce_finding
from mlirfuzz.fuzz.reduce.maps import simpler
from mlirfuzz.fuzz.search.excuses import _has_custom_form
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.targets.opt import pass_failure
from mlirfuzz.fuzz.triage.bugs import triage
from mlirfuzz.fuzz.triage.jobs import Hit, Triage
from mlirfuzz.fuzz.wording.reasons import Obstacle
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.mutation.mutators import mutate
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.reference import Reference
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.execution.values import Open
from mlirfuzz.oracle.ir import parse
from mlirfuzz.oracle.ir.affine import Binary, Input
from mlirfuzz.oracle.models import contracts


def test_an_access_at_a_poison_place_may_be_hoisted_as_one_out_of_bounds_may(mlir22):
    text = """func.func @main(%t: tensor<1xindex>, %a: index) -> index {
      %p = ub.poison : index
      %r = affine.for %i = 0 to 0 iter_args(%s = %a) -> index {
        %e = tensor.extract %t[%p] : tensor<1xindex>
        affine.yield %e : index
      }
      return %r : index }"""
    report = report_on(mlir22, text, "loop-invariant-code-motion")
    assert not report.findings and "may have been moved" in doubts(report)[0]


def test_the_emulation_of_wide_memrefs_may_take_an_index_for_narrow(mlir22):
    text = """func.func @main(%a: index) -> index {
      %b = arith.index_cast %a : index to i64
      %c = arith.index_castui %b : i64 to index
      return %c : index }"""
    report = report_on(mlir22, text, "memref-emulate-wide-int")
    assert not report.findings and "narrow" in doubts(report)[0]


@pytest.mark.parametrize(("step", "is_undefined"), [(0, True), (1, False)])
def test_a_step_of_zero_is_no_input_to_report_even_if_the_loop_is_empty(ir, step, is_undefined):
    text = """func.func @main(%a: index) {
      %step = arith.constant 1 : index
      scf.for %i = %a to %a step %step {}
      return }"""
    assert Case(None, text=str(ir(text)).replace("1 : index", f"{step} : index")).is_undefined() == is_undefined


def test_a_program_that_is_undefined_wherever_we_can_follow_it_is_no_input_to_report(ir):
    text = """func.func @main(%n: index) {
      %zero = arith.constant 0 : index
      scf.forall (%i) = (0) to (%n) step (%zero) {}
      return }"""
    assert Case(ir(text)).is_undefined() and not Case(ir(text.replace("constant 0", "constant 1"))).is_undefined()


def test_a_refusal_that_names_other_types_each_time_is_still_one():
    said = "<stdin>:1:1: error: failed to legalize unresolved materialization from ('{}') to ('{}')"
    one, other = said.format("i64", "vector<2xi32>"), said.format("vector<2xi32>", "i64")
    assert pass_failure(one, "", other).status == "refused"
    assert pass_failure("<stdin>:1:1: error: 'a.b' op is wrong", "", other).status == "invalid-ir"


def test_a_mutant_keeps_the_step_of_an_affine_loop_positive(ir):
    seed = ir("func.func @main() {\naffine.for %i = 0 to 4 {}\nreturn }")
    steps = {op.get("step") for n in range(400) for op in mutate(seeded_bytes(n), [seed]).op.walk()}
    assert "2 : index" in steps and not any(each and each[0] in "-0" for each in steps)


def test_a_reduced_race_still_has_a_reader(mlir22):
    text = """func.func @main(%t: tensor<index>, %m: memref<4xindex>, %v: index) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
        %u = tensor.insert %i into %t[] : tensor<index>
        %e = tensor.extract %u[] : tensor<index>
        memref.store %e, %m[%i] : memref<4xindex>
      }
      return }"""
    (finding,) = report_on(mlir22, text, "one-shot-bufferize{bufferize-function-boundaries}").findings
    reduced = parse(reduce_finding(Checker(mlir22), finding).finding.program)
    (insert,) = (op for op in reduced.op.walk() if op.name == "tensor.insert")
    assert "race" in finding.message and insert.is_used() and reduced.size() < load(mlir22, text).size()


def test_a_branch_between_tensors_of_two_sizes_may_become_a_select(mlir22):
    text = """func.func @main(%c: i1, %v: i32) -> tensor<?xi32> {
      %two = tensor.splat %v : tensor<2xi32>
      %three = tensor.splat %v : tensor<3xi32>
      %a = tensor.cast %two : tensor<2xi32> to tensor<?xi32>
      %b = tensor.cast %three : tensor<3xi32> to tensor<?xi32>
      %r = scf.if %c -> tensor<?xi32> { scf.yield %a : tensor<?xi32> } else { scf.yield %b : tensor<?xi32> }
      return %r : tensor<?xi32> }"""
    report = report_on(mlir22, text, "canonicalize")
    assert not report.findings and "two shapes" in doubts(report)[0]


def test_an_insertion_of_the_wrong_shape_is_no_fault_of_ours(mlir22):
    text = """func.func @main(%a: vector<1x2xi32>, %b: vector<2x2x2xi32>) -> vector<2x2x2xi32> {
      %r = vector.insert %a, %b[0] : vector<1x2xi32> into vector<2x2x2xi32>
      return %r : vector<2x2x2xi32> }"""
    assert Case(load(mlir22, text)).is_undefined()


def test_triage_drops_what_turns_out_to_be_outside_a_contract(mlir22):
    text = """func.func @main(%m: memref<2xi1>, %i: index) -> vector<2xi1> {
      %r = vector.load %m[%i] : memref<2xi1>, vector<2xi1>
      return %r : vector<2xi1> }"""
    (finding,) = report_on(mlir22, text, "convert-vector-to-llvm").findings
    triaged = triage(mlir22, Triage(Hit(finding, frozenset(), ()), 5))
    assert not triaged.bug and triaged.fault == Obstacle.OUT_OF_CONTRACT.about()


def test_an_outer_bound_of_zero_is_no_input_to_report(mlir22):
    text = """func.func @main(%a: index) -> index {
      %bound = arith.constant 0 : index
      %r:2 = affine.delinearize_index %a into (%bound, 4) : index, index
      return %r#0 : index }"""
    cases = (Case(load(mlir22, text.replace("constant 0", f"constant {bound}"))) for bound in (0, 2))
    assert [case.is_undefined() for case in cases] == [True, False]


def test_a_reduction_of_a_kind_that_its_type_lacks_is_no_input_to_report(mlir22):
    text = """func.func @main(%v: vector<1x1xi32>, %a: vector<1xi32>) -> vector<1xi32> {
      %r = vector.multi_reduction <minnumf>, %v, %a [1] : vector<1x1xi32> to vector<1xi32>
      return %r : vector<1xi32> }"""
    cases = (Case(load(mlir22, text.replace("minnumf", kind))) for kind in ("minnumf", "minsi"))
    assert [case.is_undefined() for case in cases] == [True, False]


FORALL = """func.func @main(%t: tensor<2xi32>) {{
  %r = scf.forall (%i) in (2) shared_outs(%s = %t) -> tensor<2xi32> {{
    %part = tensor.extract_slice {source}[1] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {{
      tensor.parallel_insert_slice %part into %s[{place}] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }}
  }}
  return }}"""


@pytest.mark.parametrize(("source", "place", "reason"), [("%s", "%i", "another iteration"), ("%t", "0", "two iter")])
def test_a_race_that_the_input_has_already_is_not_the_fault_of_bufferization(mlir22, source, place, reason):
    report = report_on(mlir22, FORALL.format(source=source, place=place), "one-shot-bufferize")
    assert not report.findings and reason in doubts(report)[0]


def test_a_mutant_gives_no_loop_a_bound_that_takes_other_operands(ir):
    seed = ir("func.func @main(%n: index) {\naffine.for %i = 0 to %n {}\naffine.for %i = 0 to 4 {}\nreturn }")
    loops = [op for n in range(600) for op in mutate(seeded_bytes(n), [seed]).op.walk() if op.name == "affine.for"]
    bounds = [(len(op.operands), op.get("upperBoundMap")) for op in loops if op.get("upperBoundMap")]
    assert {(count, "s0" in bound) for count, bound in bounds} == {(0, False), (1, True)}


def test_a_reduced_race_in_a_fused_op_still_has_a_reader(mlir22):
    text = """#row = affine_map<(i, j) -> (i)>
    #column = affine_map<(i, j) -> (j)>
    #same = affine_map<(i) -> (i)>
    func.func @main(%a: tensor<1xi64>, %b: tensor<2xi64>) -> tensor<2xi64> {
      %p = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
          ins(%a : tensor<1xi64>) outs(%a : tensor<1xi64>) {
        ^bb0(%in: i64, %out: i64): %m = arith.muli %out, %in : i64
        linalg.yield %m : i64 } -> tensor<1xi64>
      %r = linalg.generic {indexing_maps = [#row, #column], iterator_types = ["parallel", "parallel"]}
          ins(%p : tensor<1xi64>) outs(%b : tensor<2xi64>) {
        ^bb0(%in: i64, %out: i64): linalg.yield %in : i64 } -> tensor<2xi64>
      return %r : tensor<2xi64> }"""
    (finding,) = report_on(mlir22, text, "linalg-fuse-elementwise-ops").findings
    reduced = parse(reduce_finding(Checker(mlir22), finding).finding.program)
    _, consumer = (op for op in reduced.op.walk() if op.name == "linalg.generic")
    assert "race" in finding.message and consumer.regions[0].entry.args[0].users


def test_a_lowering_without_a_row_may_use_the_formulas_of_those_that_it_holds(mlir22):
    text = "func.func @main(%x: f64) -> f64 {\n%r = math.expm1 %x : f64\nreturn %r : f64 }"
    reports = [report_on(mlir22, text, name) for name in ("gpu-to-llvm", "convert-math-to-llvm")]
    assert not reports[0].findings and doubts(reports[0]) == doubts(reports[1]) != []


@pytest.mark.parametrize(("factor", "is_open"), [("3.0e38", True), ("0.1", True), ("0.5", False)])
def test_a_product_that_fusing_would_not_round_leaves_its_sum_open(ir, factor, is_open):
    module = ir(f"""func.func @main() -> f32 {{
      %a = arith.constant dense<{factor}> : tensor<1xf32>
      %b = arith.constant dense<255.0> : tensor<1xf32>
      %c = arith.constant dense<1.0> : tensor<f32>
      %d = linalg.dot ins(%a, %b : tensor<1xf32>, tensor<1xf32>) outs(%c : tensor<f32>) -> tensor<f32>
      %r = tensor.extract %d[] : tensor<f32>
      return %r : f32 }}""")
    (result,) = Interpreter(module).run(module.body.ops[0], [], 1000).results
    assert isinstance(result, Open) == is_open


def test_triage_drops_a_race_on_a_tensor_that_nothing_reads(mlir22):
    text = """func.func @main(%t: tensor<i32>, %v: i32) {
      scf.forall (%i) in (3) { %u = linalg.fill ins(%v : i32) outs(%t : tensor<i32>) -> tensor<i32> }
      return }"""
    (finding,) = report_on(mlir22, text, "one-shot-bufferize{bufferize-function-boundaries}").findings
    triaged = triage(mlir22, Triage(Hit(finding, frozenset(), ()), 30))
    assert not triaged.bug and triaged.fault == Obstacle.IDLE_RACE.about()


def test_an_input_that_avoids_a_misfit_only_by_a_stride_of_zero_is_none_to_report(ir):
    text = """func.func @main(%t: tensor<4xi32>, %stride: index) -> tensor<3xi32> {
      %two = arith.constant 2 : index
      %s = tensor.extract_slice %t[0] [%two] [%stride] : tensor<4xi32> to tensor<?xi32>
      %r = tensor.cast %s : tensor<?xi32> to tensor<3xi32>
      return %r : tensor<3xi32> }"""
    assert Case(ir(text)).is_undefined() and not Case(ir(text.replace("constant 2", "constant 3"))).is_undefined()


def test_neither_a_mutant_nor_a_reduced_case_has_a_divisor_below_one(ir):
    seed = ir("func.func @main(%a: index) {\n%r = affine.apply affine_map<(d0) -> (d0 mod 2)>(%a)\nreturn }")
    mutants = "".join(str(mutate(seeded_bytes(n), [seed])) for n in range(400))
    assert "mod 3" in mutants and "mod 0" not in mutants and "mod -" not in mutants
    smaller = [each.right for each in simpler(Binary("mod", Input(0), 7), []) if isinstance(each, Binary)]
    assert min(smaller) == 1


def test_a_buffer_of_no_elements_may_have_any_other_size(ir):
    module = ir("""func.func @main(%n: index, %v: i32) {
      %m = memref.alloc(%n) : memref<?x0xi32>
      linalg.map outs(%m : memref<?x0xi32>) () { linalg.yield %v : i32 }
      return }""")
    assert Interpreter(module).run(module.body.ops[0], [2**40, 0], 1000).stop is None


def test_triage_drops_invalid_ir_from_sizes_that_were_too_large_to_compare(mlir22):
    text = """func.func @main(%t: tensor<1xi32>, %v: i32) -> tensor<?xi32> {
      %many = arith.constant 2147483648 : index
      %four = arith.constant 4 : index
      %p = tensor.pad %t low[%many] high[0] { ^bb0(%i: index): tensor.yield %v : i32 } : tensor<1xi32> to tensor<?xi32>
      %e = tensor.empty(%four) : tensor<?xi32>
      %r = linalg.copy ins(%p : tensor<?xi32>) outs(%e : tensor<?xi32>) -> tensor<?xi32>
      return %r : tensor<?xi32> }"""
    (finding,) = report_on(mlir22, text, "canonicalize").findings
    triaged = triage(mlir22, Triage(Hit(finding, frozenset(), ()), 30))
    assert not triaged.bug and triaged.fault == Obstacle.UNSOUND.about()


@pytest.mark.parametrize(("shift", "reasons"), [(1, ["a view whose elements are not aligned"]), (4, [])])
def test_a_lowering_may_take_the_elements_of_a_view_for_aligned(mlir22, shift, reasons):
    text = f"""func.func @main(%v: i32) {{
      %shift = arith.constant {shift} : index
      %bytes = memref.alloca() : memref<16xi8>
      %view = memref.view %bytes[%shift][] : memref<16xi8> to memref<i32>
      memref.store %v, %view[] : memref<i32>
      return }}"""
    report = report_on(mlir22, text, "finalize-memref-to-llvm")
    assert not report.findings and doubts(report) == reasons


def test_parallel_iterations_that_all_write_one_element_race_before_bufferization_too(mlir22):
    text = """func.func @main(%a: tensor<2xi32>, %o: tensor<i32>) -> tensor<i32> {
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
          iterator_types = ["parallel"]} ins(%a : tensor<2xi32>) outs(%o : tensor<i32>) {
        ^bb0(%in: i32, %out: i32): %e = tensor.extract %o[] : tensor<i32>
        linalg.yield %e : i32 } -> tensor<i32>
      return %r : tensor<i32> }"""
    report = report_on(mlir22, text, "one-shot-bufferize")
    assert not report.findings and "two parallel iterations" in doubts(report)[0]


def test_cse_is_not_blamed_for_an_expression_that_reading_simplifies(mlir22):
    text = """func.func @main(%a: index) -> index {
      %r = affine.apply affine_map<(d0) -> (d0 * 2)>(%a)
      return %r : index }"""
    unread = mlir22.run_one(text).text.replace("d0 * 2", "d0 + 1 + 2")
    pipeline = mlir22.resolve(parse_pipeline("cse"))
    (report,) = Checker(mlir22, ["cse"]).check([Case(parse(unread), text=unread)], pipeline)
    assert "d0 + 3" in mlir22.run_one(unread, pipeline).text and not report.findings


@pytest.mark.parametrize(("lanes", "is_legal"), [(0, False), (2, False), (3, True)])
def test_a_reduced_schedule_keeps_a_lane_for_each_trip(mlir22, lanes, is_legal):
    text = f"""func.func @main(%a: tensor<?xi32>) -> tensor<?xi32> {{
      %r = linalg.copy ins(%a : tensor<?xi32>) outs(%a : tensor<?xi32>) -> tensor<?xi32>
      return %r : tensor<?xi32> }}
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op) {{
        %op = transform.structured.match ops{{["linalg.copy"]}} in %root : (!transform.any_op) -> !transform.any_op
        transform.structured.vectorize %op vector_sizes [{lanes}] : !transform.any_op
        transform.yield }} }}"""
    assert Subject(load(mlir22, text), ("main", "[1, 2, 3]")).is_legal == is_legal


def test_a_pass_that_outlasts_a_batchs_patience_but_not_the_timeout_is_no_hang(tmp_path, ir):
    slow = wrapper(tmp_path, "if 'sccp' in str(args) and 'func.func' in text:\n    import time; time.sleep(1)")
    with open_target(TargetSpec(slow, timeout=4)) as target:
        case, pipeline = Case(ir("func.func @main() { return }")), target.resolve(parse_pipeline("sccp"))
        (finding,) = Checker(target, timeout=0.3).check([case], pipeline)[0].findings
        assert finding.kind == "hang" and not triage(target, Triage(Hit(finding, frozenset(), ()), 30)).bug


def test_a_candidate_that_we_stumble_over_does_not_end_a_reduction(mlir22, monkeypatch):
    text = (CORPUS / "canon-index-cast-roundtrip.mlir").read_text()
    text = text.replace("  return", "  %spare = arith.constant 77 : i16\n  return")
    (finding,) = report_on(mlir22, text, "canonicalize").findings
    judge, calls = Checker._judge, itertools.count()

    def stumbling(*args, **options):
        if next(calls) == 0:
            raise ValueError
        return judge(*args, **options)

    monkeypatch.setattr(Checker, "_judge", stumbling)
    reduced = reduce_finding(Checker(mlir22), finding)
    assert reduced.finished and "77" in finding.program and "77" not in reduced.finding.program


def test_a_fold_that_the_driver_gave_up_is_not_blamed_for_the_dead_code_that_it_erases_next(mlir22):
    text = """func.func @main(%c: i1, %a: index, %b: index) {
      %one = arith.constant 1 : index
      %again = arith.constant 1 : index
      %r = scf.if %c -> index {
        %wide = index.casts %again : index to i64
        %back = index.castu %wide : i64 to index
        %less = arith.cmpi sgt, %back, %a : index
        scf.yield %b : index
      } else { scf.yield %a : index }
      return }"""
    report = report_on(mlir22, text, "builtin.module(canonicalize)", "listener")
    assert report.changed and "invalid-after-rewrite" not in [each.extra["invariant"] for each in report.findings]


def test_the_maps_that_linalg_caches_while_we_verify_are_no_edit(mlir22):
    text = """func.func @main(%a: tensor<1x2x2x1xi32>, %k: tensor<1x1x1x1xi32>) -> tensor<1x2x2x1xi32> {
      %r = linalg.conv_2d_nhwc_fhwc ins(%a, %k : tensor<1x2x2x1xi32>, tensor<1x1x1x1xi32>)
          outs(%a : tensor<1x2x2x1xi32>) -> tensor<1x2x2x1xi32>
      return %r : tensor<1x2x2x1xi32> }
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op) {
        %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root
            : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.transpose_conv2d %op : (!transform.any_op) -> !transform.any_op
        %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
        transform.apply_patterns to %f {} : !transform.any_op
        transform.yield } }"""
    report = report_on(mlir22, text, "transform-interpreter", "listener")
    assert not report.findings and not report.inconclusive


@pytest.mark.parametrize(("axis", "is_undefined"), [(-1, True), (1, False), (2, True)])
def test_a_dimension_that_a_sparse_tensor_lacks_is_no_input_to_report(mlir22, axis, is_undefined):
    text = """#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d1 : dense, d0 : compressed) }>
    func.func @main(%t: tensor<?x3xf64, #sparse>) -> index {
      %axis = arith.constant 0 : index
      %size = tensor.dim %t, %axis : tensor<?x3xf64, #sparse>
      return %size : index }"""
    mutant = str(load(mlir22, text)).replace("0 : index", f"{axis} : index")
    assert Case(None, text=mutant).is_undefined() == is_undefined


@pytest.mark.parametrize(("lane", "is_undefined"), [(3, False), (4, True)])
def test_a_shuffle_of_a_lane_that_is_not_there_is_no_input_to_report(mlir22, lane, is_undefined):
    text = """func.func @main(%v: vector<2xi32>) -> vector<1xi32> {
      %r = llvm.shufflevector %v, %v [1] : vector<2xi32>
      return %r : vector<1xi32> }"""
    mutant = str(load(mlir22, text)).replace("array<i32: 1>", f"array<i32: {lane}>")
    assert Case(None, text=mutant).is_undefined() == is_undefined


@pytest.mark.parametrize(
    ("pipeline", "is_resized"),
    [
        ("convert-index-to-spirv", True),
        ("convert-index-to-spirv{use-64bit-index}", False),
        ("convert-index-to-llvm{index-bitwidth=32}", True),
        ("convert-index-to-llvm{index-bitwidth=64}", False),
    ],
)
def test_a_conversion_may_give_an_index_another_width(mlir22, pipeline, is_resized):
    text = """func.func @main(%a: index) -> index {
      %b = index.casts %a : index to i32
      %c = index.castu %b : i32 to index
      return %c : index }"""
    report = report_on(mlir22, text, pipeline)
    assert not report.findings and any("another width" in each for each in doubts(report)) == is_resized


def test_a_pass_may_count_on_the_bounds_checks_of_a_memory_space(mlir22):
    type = "memref<4xf32, #amdgpu.address_space<fat_raw_buffer>>"
    text = f"""func.func @main(%b: {type}, %i: index, %m: vector<1xi1>, %v: vector<1xf32>) -> vector<1xf32> {{
      %r = vector.maskedload %b[%i], %m, %v : {type}, vector<1xi1>, vector<1xf32> into vector<1xf32>
      return %r : vector<1xf32> }}"""
    report = report_on(mlir22, text, "amdgpu-maskedload-to-load")
    assert not report.findings and any("own memory space" in each for each in doubts(report))


@pytest.mark.parametrize(
    ("rest", "is_wrong"),
    [("", True), (", 3", True), (", affine_map<(i) -> (i + 1)>", True), (", #gpu.address_space<global>", False)],
)
def test_an_output_stays_within_the_bounds_of_any_other_memory(mlir22, rest, is_wrong):
    def reading(index):
        text = f"""func.func @main(%b: memref<4xi8{rest}>) -> i8 {{
          %i = arith.constant {index} : index
          %r = memref.load %b[%i] : memref<4xi8{rest}>
          return %r : i8 }}"""
        return load(mlir22, text)

    assert bool(judge(Reference(reading(3)), reading(4)).mismatch) == is_wrong


@pytest.mark.parametrize(
    ("use", "is_write"),
    [
        ("linalg.fill ins(%k : i32) outs(%r : memref<1xi32>)", True),
        ("linalg.copy ins(%other : memref<1xi32>) outs(%r : memref<1xi32>)", True),
        ("linalg.copy ins(%r : memref<1xi32>) outs(%other : memref<1xi32>)", False),
        ("memref.copy %r, %other : memref<1xi32> to memref<1xi32>", False),
        ("vector.store %v, %r[%i] : memref<1xi32>, vector<1xi32>", True),
        ("%old = memref.atomic_rmw addi %k, %r[%i] : (i32, memref<1xi32>) -> i32", True),
        ("call @external(%r) : (memref<1xi32>) -> ()", False),
        ("%s = call @fills(%r, %k) : (memref<1xi32>, i32) -> memref<1xi32>", True),
        ("%s = call @same(%r) : (memref<1xi32>) -> memref<1xi32>", False),
        ("%s = call @fills(%other, %k) : (memref<1xi32>, i32) -> memref<1xi32>", False),
    ],
)
@pytest.mark.parametrize("pipeline", ["ownership-based-buffer-deallocation", "buffer-results-to-out-params"])
def test_any_write_to_what_a_callee_may_have_copied_is_outside_the_contract(mlir22, pipeline, use, is_write):
    text = f"""func.func private @external(memref<1xi32>)
    func.func private @same(%b: memref<1xi32>) -> memref<1xi32> {{ return %b : memref<1xi32> }}
    func.func private @fills(%b: memref<1xi32>, %k: i32) -> memref<1xi32> {{
      linalg.fill ins(%k : i32) outs(%b : memref<1xi32>)
      return %b : memref<1xi32> }}
    func.func @main(%b: memref<1xi32>, %other: memref<1xi32>, %k: i32, %v: vector<1xi32>, %i: index) {{
      %r = call @same(%b) : (memref<1xi32>) -> memref<1xi32>
      {use}
      return }}"""
    findings = report_on(mlir22, text, pipeline).findings
    assert [each.extra.get("contract") for each in findings] == [[contracts.REWRITES_RESULT]] * is_write
    assert bool(contracts.broken(load(mlir22, text).op, [contracts.REWRITES_RESULT])) == is_write


@pytest.mark.parametrize(
    ("strides", "is_valid"), [("2, 1", True), ("1, 3", True), ("2, 3", True), ("1, 1", False), ("0, 1", False)]
)
@pytest.mark.parametrize("origin", ["argument", "alloc", "view"])
def test_a_layout_whose_elements_share_a_cell_is_no_input_to_report(mlir22, origin, strides, is_valid):
    type = f"memref<3x2xi8, strided<[{strides}]>>"
    made = {
        "argument": "",
        "alloc": f"%b = memref.alloca() : {type}",
        "view": f"%b = memref.reinterpret_cast %a to offset: [0], sizes: [3, 2], strides: [{strides}]"
        f" : memref<9xi8> to {type}",
    }[origin]
    text = f"func.func @main({'%a: memref<9xi8>' if made else f'%b: {type}'}) {{ {made}\n return }}"
    module = load(mlir22, text)
    assert judge(Reference(module), module).judged == is_valid


def test_a_witness_does_not_outgrow_the_vectors_of_its_schedule_as_it_is_reduced(mlir22):
    """Lanes that are masked off are divided by, which is wrong. Elements past the last lane are only left out."""
    text = """#same = affine_map<(i, j) -> (i, j)>
    module attributes {transform.with_named_sequence} {
      func.func @main(%a: tensor<?x?xi32>, %rows: index, %columns: index) -> tensor<?x?xi32> {
        %e = tensor.empty(%rows, %columns) : tensor<?x?xi32>
        %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
          ins(%a : tensor<?x?xi32>) outs(%e : tensor<?x?xi32>) {
        ^bb0(%in: i32, %out: i32):
          %q = arith.divsi %in, %in : i32
          linalg.yield %q : i32
        } -> tensor<?x?xi32>
        return %r : tensor<?x?xi32> }
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
        transform.structured.vectorize %op vector_sizes [3, 2] : !transform.any_op
        transform.yield } }"""
    checker, pipeline = Checker(mlir22), mlir22.resolve(parse_pipeline("transform-interpreter"))

    def reported(args):
        (finding,) = checker.check([Case(load(mlir22, text), call=("main", args))], pipeline)[0].findings
        return triage(mlir22, Triage(Hit(finding, frozenset(), checker.checks), 60)).bug

    assert "arith.divsi" in reported("[[1]], 1, 1").files["repro.mlir"]
    assert not reported("[[1, 1, 1], [1, 1, 1], [1, 1, 1]], 3, 3")


@pytest.mark.parametrize(
    "access",
    [
        "vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<1xi8>, tensor<?xi8>",
        "vector.transfer_read %t[%i], %k {in_bounds = [true]} : tensor<?xi8>, vector<1xi8>",
    ],
)
def test_a_transfer_on_a_tensor_may_be_hoisted_as_any_access_to_one_may(mlir22, access):
    text = f"""func.func @main(%t: tensor<?xi8>, %v: vector<1xi8>, %k: i8, %i: index) {{
      %one = arith.constant 1 : index
      scf.for %j = %i to %i step %one {{ %r = {access} }}
      return }}"""
    report = report_on(mlir22, text, "loop-invariant-code-motion")
    assert not report.findings and any("moved out of the region" in each for each in doubts(report))


def test_an_operand_that_the_custom_form_leaves_out_is_no_input_to_report(mlir22):
    text = "func.func @main(%n: index) { affine.for %i = 0 to %n {} return }"
    generic = str(load(mlir22, text))
    mutant = generic.replace("()[s0] -> (s0)", "() -> (4)")
    assert mlir22.run_one(mutant).status == "ok"
    assert _has_custom_form(mlir22, generic) and not _has_custom_form(mlir22, mutant)


@pytest.mark.parametrize(("offset", "is_judged"), [(0, True), (1, False)])
def test_a_descriptor_that_contradicts_its_type_is_no_input_to_report(mlir22, offset, is_judged):
    descriptor = "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>"
    text = f"""func.func @main(%b: memref<2xi8>) -> i8 {{
      %d = builtin.unrealized_conversion_cast %b : memref<2xi8> to {descriptor}
      %offset = llvm.mlir.constant({offset} : i64) : i64
      %e = llvm.insertvalue %offset, %d[2] : {descriptor}
      %c = builtin.unrealized_conversion_cast %e : {descriptor} to memref<2xi8>
      %i = arith.constant 0 : index
      %r = memref.load %c[%i] : memref<2xi8>
      return %r : i8 }}"""
    report = report_on(mlir22, text, "finalize-memref-to-llvm")
    assert not report.findings and report.judged == is_judged


@pytest.mark.parametrize(("lanes", "is_valid"), [(2, True), (1, False)])
def test_a_bitcast_to_another_size_is_no_input_to_report(mlir22, lanes, is_valid):
    text = f"""func.func @main(%a: i32) -> i32 {{
      %v = llvm.bitcast %a : i32 to vector<{lanes}xi16>
      %r = llvm.bitcast %v : vector<{lanes}xi16> to i32
      return %r : i32 }}"""
    report = report_on(mlir22, text, "canonicalize")
    assert not report.findings and report.judged == is_valid != Case(load(mlir22, text)).is_undefined()


@pytest.mark.parametrize(("size", "may_misfit"), [(2, False), (3, True)])
def test_a_run_that_skips_a_loop_does_not_show_that_the_sizes_in_it_agree(mlir22, size, may_misfit):
    text = f"""func.func @main(%n: index) {{
      %zero = arith.constant 0 : index  %one = arith.constant 1 : index  %size = arith.constant {size} : index
      scf.for %i = %zero to %n step %one {{
        %e = tensor.empty(%size) : tensor<?xi8>
        %c = tensor.cast %e : tensor<?xi8> to tensor<2xi8> }}
      return }}"""
    assert Case(load(mlir22, text)).may_misfit() == may_misfit
