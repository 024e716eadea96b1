"""One cause gets one key however it shows, and two causes get two."""

import re

import pytest
from planted import CANONICALIZE_FAULTS, Planted, miscanonicalizing
from support import CORPUS, diagnosis_of, known_as

from mlirfuzz.fuzz.checks.findings import stable_id
from mlirfuzz.fuzz.checks.folding import hangs_too
from mlirfuzz.fuzz.targets import TargetSpec, executable_of, open_target
from mlirfuzz.fuzz.triage.identity import Identity
from mlirfuzz.fuzz.triage.known import Known
from mlirfuzz.fuzz.triage.naming import Named, Naming

ROUND_TRIP = """func.func @main(%a: index) -> index {
  %n = arith.index_cast %a : index to i8
  %r = arith.index_cast %n : i8 to index
  return %r : index
}"""
EMPTY_LOOP = """func.func @main(%a: index, %b: index) -> index {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %n = arith.remsi %a, %c5 : index
  %r = scf.for %i = %c5 to %n step %c3 iter_args(%s = %b) -> index {
    %t = BODY : index
    scf.yield %t : index
  }
  return %r : index
}"""
SPLIT = """func.func @main(%a: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 - i)>],
                       iterator_types = ["parallel"]} ins(%a : tensor<3xi32>) outs(%a : tensor<3xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.split %0 after 1 {dimension = 0 : i64} : !transform.any_op
    transform.yield
  }
}"""


def key_of(target, text, pipeline):
    return diagnosis_of(target, text, pipeline).identity.key


def test_what_a_wrong_value_leads_to_is_no_part_of_the_key(mlir):
    poisoning = ROUND_TRIP.replace("return %r", "%s = arith.muli %r, %r overflow<nsw> : index\n return %s")
    poisoning = "// witness: main(4294967296)\n" + poisoning
    assert key_of(mlir, poisoning, "canonicalize") == key_of(mlir, ROUND_TRIP, "canonicalize")


def test_what_a_loop_holds_does_not_tell_the_bugs_of_a_loop_pass_apart_but_its_mode_does(mlir):
    bodies = ("arith.addi %s, %i", "arith.divui %s, %b", "arith.muli %s, %i overflow<nsw>")
    back, front = (
        {key_of(mlir, EMPTY_LOOP.replace("BODY", body), f"scf-for-loop-peeling{options}") for body in bodies}
        for options in ("", "{peel-front=true}")
    )
    assert len(back) == len(front) == 1 and back != front


def test_two_bugs_with_one_message_differ_by_what_they_need(mlir):
    names = ("rdv-callee-after-caller", "rdv-public-callee-unused-arg")
    one, other = (diagnosis_of(mlir, (CORPUS / f"{name}.mlir").read_text(), "remove-dead-values") for name in names)
    assert one.finding.signature == other.finding.signature and one.identity.key != other.identity.key


def test_two_bugs_of_one_pattern_that_is_tried_on_every_op_differ_by_the_op_whose_range_is_wrong(mlir22):
    names = ("intrange-ceildivsi-min", "intrange-affine-mod-wrap")
    one, other = (diagnosis_of(mlir22, (CORPUS / f"{n}.mlir").read_text(), "int-range-optimizations") for n in names)
    assert one.culprit.pattern == other.culprit.pattern and one.identity.key != other.identity.key


def test_a_fault_in_an_op_is_not_taken_for_a_known_bug_that_needs_more_than_the_op(mlir):
    """Known bugs of these passes show through these very ops, but only with flags or with a loop."""

    def weaken(module):
        for op in module.op.walk():
            op.name = re.sub(r"arith\.(addi|xori)", "arith.ori", op.name)
            op.props = {} if op.name == "arith.ori" else op.props

    for name, op in (("canonicalize", "addi"), ("sccp", "xori")):
        text = f"func.func @main(%a: i8) -> i8 {{ %r = arith.{op} %a, %a : i8\n return %r : i8 }}"
        assert not known_as(mlir, diagnosis_of(Planted(mlir, weaken), text, name))


@pytest.mark.parametrize("fault", CANONICALIZE_FAULTS)
def test_a_fault_in_the_ops_of_a_known_bug_is_new(tmp_path, mlir, fault):
    edit, text = CANONICALIZE_FAULTS[fault]
    with open_target(TargetSpec(miscanonicalizing(tmp_path, executable_of(mlir).path, edit))) as target:
        diagnosis = diagnosis_of(target, text, "canonicalize")
    assert not known_as(mlir, diagnosis) and diagnosis.culprit.op.partition(".")[2] in fault


def test_a_known_pattern_that_rewrites_otherwise_is_new_and_resembles_the_known_bug(tmp_path, mlir):
    text = (CORPUS / "canon-index-cmp-sub-zero.mlir").read_text()
    edit = r'/"index.cmp"\(%arg0, %arg1\)/s/ugt/ult/'
    with open_target(TargetSpec(miscanonicalizing(tmp_path, executable_of(mlir).path, edit))) as target:
        planted, real = (diagnosis_of(each, text, "canonicalize") for each in (target, mlir))
    assert planted.culprit.name == real.culprit.name
    assert (known_as(mlir, planted), known_as(mlir, real)) == (None, "canon-index-cmp-sub-zero")
    naming = Naming("19")
    assert naming.resembles(planted.identity, naming.name(planted.identity)) == ["canon-index-cmp-sub-zero"]


def test_a_fold_that_is_wrong_is_one_bug_in_whichever_pass_it_runs(mlir):
    text = (CORPUS / "fold-maxnumf-nan.mlir").read_text()
    one, other = (diagnosis_of(mlir, text, name) for name in ("canonicalize", "int-range-optimizations"))
    assert one.identity.key == other.identity.key
    assert other.culprit.to_json()["culprit"] == {"pass": other.finding.passes, "pattern": None, "op": "arith.maxnumf"}


def test_a_crash_on_what_a_pattern_broke_is_that_patterns_bug(mlir22):
    text = """func.func @main(%a: index) -> index {
      %zero = arith.subi %a, %a : index
      %one = arith.constant 1 : index
      %low, %high = arith.mulsi_extended %zero, %one : index
      %r = arith.addi %high, %one : index
      return %r : index
    }"""
    diagnosis = diagnosis_of(mlir22, text, "canonicalize{top-down=false}")
    assert (diagnosis.finding.kind, known_as(mlir22, diagnosis)) == ("crash", "canon-mulsi-extended-index")


def test_what_an_arm_that_is_never_taken_holds_is_no_part_of_the_key(mlir22):
    text = """func.func private @observe(i1)
    func.func @main() {
      %never = arith.constant false
      scf.if %never {
        %value = arith.constant true
        func.call @observe(%value) : (i1) -> ()
      }
      return
    }"""
    other = (CORPUS / "rdv-constant-switch-dead-case.mlir").read_text()
    assert len({key_of(mlir22, each, "remove-dead-values{canonicalize=false}") for each in (text, other)}) == 1


def test_an_old_id_in_a_users_list_excuses_the_bug_that_had_it_and_no_other(mlir):
    real = diagnosis_of(mlir, ROUND_TRIP, "canonicalize").identity
    naming = Naming("19", {real.former: Known("ours", None)}, trusts_corpus=False)
    assert real.former == "21c8bda0" and naming.known(naming.name(real)).name == "ours"
    assert not naming.known(naming.name(Identity("v2 miscompile | canonicalize Other", former=real.former)))


def test_an_old_id_that_corpus_lacks_goes_to_the_first_bug_that_would_have_had_it():
    naming = Naming("19")
    first = naming.name(Identity("v2 miscompile | mine One", former="00000001"))
    second = Identity("v2 miscompile | mine Two", former="00000001")
    assert first.aliases == ["00000001"] and naming.name(second, [first]).aliases == []
    assert naming.resembles(second, naming.name(second, [first]), [first]) == [first.id]


def test_a_stored_bug_keeps_its_id_and_gains_the_new_one():
    key = "v2 miscompile | mine One"
    assert Naming("19").name(Identity(key), [Named("00000001", key)]) == Named("00000001", key, [stable_id(key)])


def test_a_wrong_fold_has_one_key_also_in_a_pass_without_a_row(mlir22):
    text = """func.func @main(%m: memref<1xi8>, %v: vector<1xi8>) {
      %far = arith.constant 9223372036854775807 : index
      vector.transfer_write %v, %m[%far] : vector<1xi8>, memref<1xi8>
      return }"""
    assert key_of(mlir22, text, "tosa-arith-const-to-tosa-const") == key_of(mlir22, text, "canonicalize")


def test_invalid_ir_from_a_schedule_goes_by_its_steps_and_not_by_the_message(mlir22):
    tiled = (CORPUS / "tile-reversed-map.mlir").read_text()
    one, other = (diagnosis_of(mlir22, text, "transform-interpreter") for text in (tiled, SPLIT))
    assert one.finding.signature != other.finding.signature and one.identity.key == other.identity.key


def test_a_fold_that_never_ends_is_one_bug_under_every_conversion():
    text = "func.func @main(%m: vector<1xi1>) {\nvector.mask %m { vector.yield } : vector<1xi1>\nreturn }"
    with open_target(TargetSpec("mlir-opt-22", timeout=0.3)) as target:
        keys = {key_of(target, text, name) for name in ("convert-ub-to-llvm", "convert-arith-to-llvm")}
        assert len(keys) == 1 and hangs_too(target, text) and not hangs_too(target, ROUND_TRIP)
