"""What becomes of a hit whose reduction the end of a run cuts short."""

import contextlib

import pytest
from support import CORPUS, report_on

from mlirfuzz.fuzz.campaign.jobs import Setup
from mlirfuzz.fuzz.campaign.ledger import Ledger
from mlirfuzz.fuzz.campaign.store import Store
from mlirfuzz.fuzz.campaign.worker import Worker
from mlirfuzz.fuzz.triage.jobs import Hit, Triage
from mlirfuzz.fuzz.triage.naming import Naming
from mlirfuzz.generators.programs import Limits

ROUND_TRIP = (CORPUS / "canon-index-cast-roundtrip.mlir").read_text()
PADDING = "".join(f"func.func @pad{i}() {{ return }}\n" for i in range(10))


@pytest.fixture
def night(tmp_path, mlir):
    """Starts a run on one folder. Gives its ledger, and a function that triages a program for so many seconds."""
    worker = Worker(Setup(mlir.spec, "random", 0, Limits(19)))
    with worker.target, contextlib.closing(Store(tmp_path, create=True)) as store:

        def start():
            run = store.start_run("t", "19", 0)
            ledger = Ledger(store, run, "t", Naming("19"), lambda entry: None, reducing=True, backlog=5)

            def triage(text, seconds):
                if text:
                    ledger.groups.add([Hit(report_on(mlir, text, "canonicalize").findings[0], frozenset(), ())])
                ledger.settle(worker.do(Triage(ledger.groups.next(), seconds)))
                ledger.save()

            return ledger, triage

        yield start


def test_a_known_bug_that_is_small_enough_is_known_unreduced(night):
    ledger, triage = night()
    triage(ROUND_TRIP, 0)
    assert [entry["known"] for entry in ledger.entries()] == ["canon-index-cast-roundtrip"]


def test_the_first_failure_of_a_pass_is_reported_unreduced_and_finished_in_the_next_run(night):
    ledger, triage = night()
    triage(ROUND_TRIP + PADDING, 0)
    assert [(entry["reduced"], entry["new"]) for entry in ledger.entries()] == [(False, True)]
    ledger, triage = night()
    triage(None, 60)
    assert [(entry["reduced"], entry["new"]) for entry in ledger.entries()] == [(True, False)]


def test_an_old_bug_that_shows_in_another_way_waits_for_its_reduction_and_is_not_new(night):
    ledger, triage = night()
    triage(ROUND_TRIP, 60)
    poisoning = """func.func @main(%a: index) -> index {
      %n = arith.index_cast %a : index to i8
      %r = arith.index_cast %n : i8 to index
      %s = arith.muli %r, %r overflow<nsw> : index
      %top = arith.constant -1 : index
      %zero = arith.divui %s, %top : index
      return %zero : index
    }"""
    ledger, triage = night()
    triage(poisoning + PADDING, 0)
    assert not ledger.entries() and len(ledger.postponed) == 1
    ledger, triage = night()
    triage(None, 60)
    assert [entry["new"] for entry in ledger.entries()] == [False]
