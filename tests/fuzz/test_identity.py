"""One cause gets one key however it shows, and two causes get two."""

import re

from planted import Planted
from support import CORPUS, report_on

from mlirfuzz.fuzz.campaign.jobs import Setup
from mlirfuzz.fuzz.campaign.worker import Worker
from mlirfuzz.fuzz.checks.findings import stable_id
from mlirfuzz.fuzz.triage.identity import identify
from mlirfuzz.fuzz.triage.jobs import Hit, Triage
from mlirfuzz.fuzz.triage.known import shipped
from mlirfuzz.generators.programs import Limits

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


def finding_of(target, text, pipeline):
    return report_on(target, text, pipeline).findings[0]


def key_of(target, text, pipeline):
    return identify(finding_of(target, text, pipeline)).key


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
    one, other = (finding_of(mlir, (CORPUS / f"{name}.mlir").read_text(), "remove-dead-values") for name in names)
    assert one.signature == other.signature and identify(one).key != identify(other).key


def test_a_fault_in_an_op_is_not_taken_for_a_known_bug_that_needs_more_than_the_op(mlir):
    """Known bugs of these passes show through these very ops, but only with flags or with a loop."""

    def weaken(module):
        for op in module.op.walk():
            op.name = re.sub(r"arith\.(addi|xori)", "arith.ori", op.name)
            op.props = {} if op.name == "arith.ori" else op.props

    for name, op in (("canonicalize", "addi"), ("sccp", "xori")):
        text = f"func.func @main(%a: i8) -> i8 {{ %r = arith.{op} %a, %a : i8\n return %r : i8 }}"
        assert stable_id(key_of(Planted(mlir, weaken), text, name)) not in shipped("19")


def test_a_fold_that_is_wrong_is_one_bug_in_whichever_pass_it_runs(mlir):
    text, bugs = (CORPUS / "fold-maxnumf-nan.mlir").read_text(), []
    worker = Worker(Setup(mlir.spec, "random", 0, Limits(19)))
    with worker.target:
        for name in ("canonicalize", "int-range-optimizations"):
            bugs.append(worker.do(Triage(Hit(finding_of(mlir, text, name), frozenset(), ()), 60)).bug)
    assert bugs[0].id == bugs[1].id and "int-range-optimizations" in bugs[1].fields["pipeline"]
