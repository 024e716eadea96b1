"""The guilty pass, pattern or fold is found by experiment, and shown."""

import pytest
from planted import CANONICALIZE_FAULTS, miscanonicalizing
from support import CORPUS, cli, cli_json, diagnosis_of, report_on

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.search.batches import Batch
from mlirfuzz.fuzz.search.checking import check_batch
from mlirfuzz.fuzz.search.drawing import Sample
from mlirfuzz.fuzz.targets import TargetSpec, executable_of, open_target
from mlirfuzz.fuzz.triage.diagnosis import diagnose

# Sound rewrites come before the wrong one and after it.
AMONG_OTHERS = """func.func @main(%a: index, %b: i8) -> (index, i8, i8) {
  %c1 = arith.constant 1 : i8
  %p = arith.addi %b, %c1 : i8
  %q = arith.addi %p, %c1 : i8
  %n = arith.index_cast %a : index to i8
  %r = arith.index_cast %n : i8 to index
  %s = arith.subi %b, %c1 : i8
  %t = arith.subi %s, %c1 : i8
  return %r, %q, %t : index, i8, i8
}"""
TWO_BUGS = """func.func @main(%a: index, %x: i8) -> (index, f32) {
  %n = arith.index_cast %a : index to i8
  %r = arith.index_cast %n : i8 to index
  %m = arith.sitofp %x : i8 to f32
  return %r, %m : index, f32
}"""


def corpus(name):
    return (CORPUS / f"{name}.mlir").read_text()


def named(diagnosis):
    return tuple(diagnosis.culprit.to_json()["culprit"].values())


def test_the_one_wrong_rewrite_is_named_confirmed_and_shown(any_mlir):
    diagnosis = diagnosis_of(any_mlir, AMONG_OTHERS, "canonicalize")
    culprit = diagnosis.culprit
    assert named(diagnosis) == ("canonicalize", "IndexCastOfIndexCast", "arith.index_cast") and culprit.confirmed
    assert [(side.count("arith.addi"), side.count("arith.subi")) for side in (culprit.before, culprit.after)] == [
        (1, 2)
    ] * 2
    assert (culprit.before.count("index_cast"), culprit.after.count("index_cast")) == (2, 1)


@pytest.mark.parametrize(
    ("name", "pipeline", "culprit"),
    [
        ("canon-index-cmp-sub-zero", "cse,canonicalize,cse", ("canonicalize", "(unnamed)", "index.cmp")),
        ("canon-affine-for-yields-iv", "canonicalize", ("canonicalize", "AffineForEmptyLoopFolder", "affine.for")),
        ("canon-mulsi-extended-index", "canonicalize", ("canonicalize", "MulSIExtendedRHSOne", "arith.mulsi_extended")),
        ("fold-addui-extended-poison", "canonicalize", ("canonicalize", None, "arith.addui_extended")),
        (
            "canon-block-merge-arg-escapes",
            "canonicalize{region-simplify=aggressive}",
            ("canonicalize", "(region simplification)", None),
        ),
        (
            "scf2cf-index-switch-trunc",
            "convert-scf-to-cf",
            ("convert-scf-to-cf", "IndexSwitchLowering", "scf.index_switch"),
        ),
        ("licm-remsi-zero-trip", "loop-invariant-code-motion", ("loop-invariant-code-motion", None, "arith.remsi")),
        (
            "pipeline-shifted-view",
            "buffer-deallocation-pipeline",
            ("bufferization-lower-deallocations", "DeallocOpConversion", "bufferization.dealloc"),
        ),
    ],
)
def test_culprit(mlir, name, pipeline, culprit):
    assert named(diagnosis_of(mlir, corpus(name), pipeline)) == culprit


def test_a_cycle_of_rewrites_is_pinned_on_a_pattern_that_it_needs():
    with open_target(TargetSpec(timeout=0.5)) as target:
        assert diagnosis_of(target, corpus("canon-dead-loop-self-use-hang"), "canonicalize").culprit.confirmed


def test_a_sound_pattern_that_leads_up_to_a_wrong_fold_is_not_blamed(mlir):
    text = """func.func @main(%x: f64) -> f64 {
      %nan = arith.constant 0x7FF8000000000000 : f64
      %zero = arith.constant 0.0 : f64
      %c = scf.execute_region -> f64 { scf.yield %nan : f64 }
      %m = arith.maxnumf %c, %zero : f64
      return %m : f64
    }"""
    assert named(diagnosis_of(mlir, text, "canonicalize")) == ("canonicalize", None, "arith.maxnumf")


def test_the_wrong_fold_is_told_from_the_sound_ones_after_it(mlir):
    text = corpus("fold-maxnumf-nan").replace("return %0", "%1 = arith.negf %0 : f64\nreturn %1")
    assert named(diagnosis_of(mlir, text, "canonicalize")) == ("canonicalize", None, "arith.maxnumf")


def test_a_bug_that_shows_only_after_inlining_is_that_of_canonicalize(mlir):
    text = """func.func private @narrow(%a: index) -> i8 {
      %n = arith.index_cast %a : index to i8
      return %n : i8
    }
    func.func @main(%a: index) -> index {
      %n = call @narrow(%a) : (index) -> i8
      %r = arith.index_cast %n : i8 to index
      return %r : index
    }"""
    inlined = diagnose(Checker(mlir), report_on(mlir, text, "inline").findings[0], deadline=float("inf"))
    assert inlined.identity.key == diagnosis_of(mlir, AMONG_OTHERS, "canonicalize").identity.key
    assert inlined.finding.passes == "canonicalize" and "func.call" not in inlined.finding.program


def test_check_and_reduce_name_it(tmp_path, mlir):
    (tmp_path / "case.mlir").write_text(AMONG_OTHERS)
    said = cli("check", "case.mlir", "--pipeline", "canonicalize", cwd=tmp_path).stdout
    assert "pattern IndexCastOfIndexCast" in said and "known: canon-index-cast-roundtrip" in said
    (finding,) = cli_json("reduce", "case.mlir", "--pipeline", "canonicalize", cwd=tmp_path)[1]["findings"]
    assert finding["culprit"] == {"pass": "canonicalize", "pattern": "IndexCastOfIndexCast", "op": "arith.index_cast"}
    title, *rest = (tmp_path / "case.reduced.md").read_text().split("\n## ")
    (rewrite,) = (each for each in rest if each.startswith("The guilty rewrite"))
    assert "IndexCastOfIndexCast" in title.partition("\n")[0] and finding["rewrite"]["after"].strip() in rewrite


@pytest.fixture
def wrong_conversion(tmp_path, mlir):
    edit = CANONICALIZE_FAULTS["sitofp loses its sign"][0]
    with open_target(TargetSpec(miscanonicalizing(tmp_path, executable_of(mlir).path, edit))) as target:
        yield target


def test_a_bug_behind_a_known_pattern_is_reported_in_its_place(mlir, wrong_conversion):
    label = diagnosis_of(mlir, AMONG_OTHERS, "canonicalize").culprit.label
    pipeline = mlir.resolve(parse_pipeline("canonicalize"))
    batch = Batch(0, "task", (pipeline,), (), "default", {}, 2, {"canonicalize": [label]})
    samples = [Sample(Case(None, text=mlir.run_one(text).text)) for text in (AMONG_OTHERS, TWO_BUGS)]
    result = check_batch(wrong_conversion, batch, samples)
    known, hidden = result.hits
    assert (result.behind.ran, result.behind.failed) == (2, 1) and known.group != hidden.group
    reduced = reduce_finding(Checker(wrong_conversion), hidden.finding).finding
    assert "sitofp" in reduced.program and "index_cast" not in reduced.program and reduced.pipeline == pipeline


def test_a_known_pattern_is_not_taken_for_all_that_is_wrong_in_a_program(tmp_path, mlir):
    text = corpus("canon-index-cmp-sub-zero").rpartition("func.func")[2].replace("@main", "@other")
    (tmp_path / "case.mlir").write_text(f"{AMONG_OTHERS}\nfunc.func{text}")
    (finding,) = cli_json("check", "case.mlir", "--pipeline", "canonicalize", cwd=tmp_path)[1]["findings"]
    assert finding["rewrite"]["confirmed"] is False
    assert (finding["known"], finding["resembles"]) == (None, ["canon-index-cast-roundtrip"])


def test_a_crash_under_the_listener_check_gets_its_culprit_from_a_tool_without_the_probe(mlir):
    text = (CORPUS / "vector-canon-shuffle-poison.mlir").read_text()
    (finding,) = report_on(mlir, text, "canonicalize", "listener").findings
    assert diagnose(Checker(mlir, ["listener"]), finding).culprit.op == "vector.shuffle"


def test_an_op_that_is_folded_in_place_is_blamed_and_not_the_chain_that_it_looked_through(mlir22):
    text = """func.func @main(%x: i64) -> i8 {
      %a = arith.trunci %x : i64 to i16
      %b = arith.extui %a : i16 to i32
      %c = arith.trunci %b overflow<nuw> : i32 to i8
      return %c : i8
    }"""
    assert named(diagnosis_of(mlir22, text, "canonicalize")) == ("canonicalize", None, "arith.trunci")


def test_a_wrong_fold_that_another_pass_made_on_its_way_is_filed_against_canonicalize(mlir22):
    (finding,) = report_on(mlir22, corpus("fold-trunci-keeps-nsw"), "lower-vector-mask").findings
    filed = diagnose(Checker(mlir22), finding, deadline=float("inf"))
    assert filed.finding.passes == "canonicalize" and named(filed) == ("canonicalize", None, "arith.trunci")


def test_no_pattern_stays_switched_off_because_the_output_holds_garbage(mlir22):
    text = """func.func @main() -> vector<1x2xi64> {
      %zeros = arith.constant dense<0> : vector<1x2xi64>
      %part = arith.constant sparse<0, 2> : vector<2xi64>
      %r = vector.insert_strided_slice %part, %zeros {offsets = [0, 0], strides = [1]}
          : vector<2xi64> into vector<1x2xi64>
      return %r : vector<1x2xi64> }"""
    (finding,) = report_on(mlir22, text, 'canonicalize{disable-patterns="CmpFIntToFPConst"}').findings
    assert [each.options for each in reduce_finding(Checker(mlir22), finding).finding.pipeline] == [""]


def test_a_pass_that_bufferizes_on_its_way_shares_the_bugs_of_bufferization(mlir22):
    text = corpus("bufferize-transfer-write-one-row")
    inner, outer = (
        diagnosis_of(mlir22, text, each) for each in ("one-shot-bufferize", "sparsification-and-bufferization")
    )
    assert outer.finding.passes == "one-shot-bufferize" and outer.identity.key == inner.identity.key


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("tensor.generate { ^bb0(%i: index):", "tensor.yield %e : f32 } : tensor<2xf32>"),
        (
            "tensor.pad %t low[1] high[0] { ^bb0(%i: index):",
            "tensor.yield %e : f32 } : tensor<1xf32> to tensor<2xf32>",
        ),
    ],
)
def test_a_wrong_fold_in_the_body_of_a_tensor_is_not_pinned_on_the_op_that_reads_it(mlir22, opening, closing):
    text = f"""func.func @main(%mask: vector<1xi1>, %t: tensor<1xf32>, %padding: f32) -> tensor<2xf32> {{
      %c0 = arith.constant 0 : index
      %r = {opening}
        %v = vector.transfer_read %t[%c0], %padding, %mask {{in_bounds = [true]}} : tensor<1xf32>, vector<1xf32>
        %w = vector.transfer_write %v, %t[%c0] {{in_bounds = [true]}} : vector<1xf32>, tensor<1xf32>
        %e = tensor.extract %w[%c0] : tensor<1xf32>
      {closing}
      return %r : tensor<2xf32> }}"""
    (finding,) = report_on(mlir22, text, "canonicalize").findings
    smaller = reduce_finding(Checker(mlir22), finding).finding
    assert "tensor.yield" not in smaller.program
    assert named(diagnose(Checker(mlir22), smaller)) == ("canonicalize", None, "vector.transfer_write")


def test_a_crash_in_a_fold_is_pinned_on_the_op_that_the_stack_names(mlir22):
    text = """func.func @main(%v: vector<1xi8>) -> vector<1xi8> {
      %m = vector.constant_mask [1] : vector<1xi1>
      %r = vector.mask %m, %v { vector.yield %v : vector<1xi8> } : vector<1xi1> -> vector<1xi8>
      return %r : vector<1xi8> }"""
    assert named(diagnosis_of(mlir22, text, "canonicalize")) == ("canonicalize", None, "vector.mask")


def test_an_unregistered_op_has_no_fold_to_blame(mlir22):
    text = """%one = arith.constant 1 : i32
    %low, %high = arith.mului_extended %one, %low : i32
    "some.user"(%low) : (i32) -> ()"""
    assert named(diagnosis_of(mlir22, text, "canonicalize")) == ("canonicalize", None, "arith.mului_extended")


def test_a_scalable_result_tells_a_fold_from_its_bug_on_fixed_vectors(mlir22):
    text = """func.func @main(%m: memref<1xf32>, %padding: f32) -> vector<[1]xf32> {
      %zero = arith.constant 0 : index
      %v = vector.transfer_read %m[%zero], %padding : memref<1xf32>, vector<[1]xf32>
      return %v : vector<[1]xf32> }"""
    assert "(scalable)" in diagnosis_of(mlir22, text, "canonicalize").identity.key
