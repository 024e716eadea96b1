"""A fault of ours on one program does not end a campaign."""

import pytest
from support import CORPUS, load, report_on, wrapper

from mlirfuzz.fuzz.campaign.jobs import Setup
from mlirfuzz.fuzz.campaign.worker import Worker
from mlirfuzz.fuzz.checks import Case, Checker, checker
from mlirfuzz.fuzz.errors import UserError
from mlirfuzz.fuzz.inputs.sources import Chunk
from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.search import seeds
from mlirfuzz.fuzz.search.batches import MUTANTS, Batch
from mlirfuzz.fuzz.search.checking import check_batch
from mlirfuzz.fuzz.search.drawing import Sample
from mlirfuzz.fuzz.targets import TargetSpec
from mlirfuzz.fuzz.triage import bugs
from mlirfuzz.fuzz.triage.jobs import Hit, Triage
from mlirfuzz.generators.programs import Limits
from mlirfuzz.oracle.ir import parse

PROGRAM = "func.func @main(%a: i32) -> i32 {{\n  %b = arith.{} %a, %a : i32\n  return %b : i32\n}}"
OURS = "a fault in mlirfuzz itself: KeyError"


def batch(count, profile=MUTANTS, checks=()):
    return Batch(0, "cse", ((Pass("cse", "", ()),),), checks, profile, {}, count)


@pytest.fixture
def worker(mlir):
    worker = Worker(Setup(mlir.spec, "random", 1, Limits(19)))
    with worker.target:
        yield worker


def samples(mlir, *names):
    return [Sample(Case(load(mlir, PROGRAM.format(name)))) for name in names]


def raising(error):
    def fail(*args, **options):
        raise error

    return fail


@pytest.mark.parametrize("checks", [(), ("threads",)], ids=["while judging it", "while running the batch"])
def test_only_the_program_that_we_fail_on_is_inconclusive(worker, mlir, monkeypatch, checks):
    def stumble(*cases):
        if any("xori" in case.text for case in cases):
            raise KeyError

    monkeypatch.setattr(Checker, "_judge", lambda self, trial: stumble(trial.case))
    monkeypatch.setitem(checker.ON_REQUEST, "threads", lambda target, cases, *rest: stumble(*cases))
    tally = check_batch(
        worker.target, batch(5, checks=checks), samples(mlir, "addi", "xori", "ori", "xori", "subi")
    ).tallies["cse"]
    assert (tally.ran, tally.inconclusive) == (5, {OURS: 2})


def test_an_error_that_is_the_users_still_ends_the_run(worker, mlir, monkeypatch):
    monkeypatch.setattr(Checker, "_judge", raising(UserError("the target is gone")))
    with pytest.raises(UserError):
        check_batch(worker.target, batch(1), samples(mlir, "addi"))


def test_a_seed_that_we_cannot_read_is_named_and_the_others_are_used(worker, monkeypatch):
    monkeypatch.setattr(seeds, "parse", lambda text: parse("not generic" if "xori" in text else text))
    chunks = [Chunk(name, 1, PROGRAM.format(name), "") for name in ("xori", "addi")]
    read = seeds.Reading(chunks, True).answer(worker.tools)
    assert [parent.source for parent in read.parents] == ["addi"] and "we do not" in read.skipped["xori:1"]


def test_a_failure_that_we_fail_to_reduce_is_stored_as_it_is(worker, mlir, monkeypatch):
    finding = report_on(mlir, (CORPUS / "peel-back-empty-loop.mlir").read_text(), "scf-for-loop-peeling").findings[0]
    monkeypatch.setattr(bugs, "reduce_finding", raising(KeyError()))
    bug = worker.do(Triage(Hit(finding, frozenset(), ()), 10)).bug
    assert not bug.fields["reduced"] and OURS in bug.fields["message"]
    assert report_on(mlir, bug.files["repro.mlir"], "scf-for-loop-peeling").findings


def test_no_more_programs_are_inconclusive_than_ran(tmp_path, mlir):
    path = wrapper(tmp_path, "data = data.replace(b'arith.xori', b'arith.no_such')")
    worker = Worker(Setup(TargetSpec(path), "random", 1, Limits(19)))
    with worker.target:
        tally = check_batch(worker.target, batch(3, "scalar"), samples(mlir, "xori", "xori", "addi")).tallies["cse"]
    assert (tally.ran, tally.inconclusive) == (3, {"the target rejects the program": 2})
