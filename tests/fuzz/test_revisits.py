"""What the guided engine does with a program that has reached new code, beside mutating it."""

import contextlib

import numpy as np
import pytest
from support import load

from mlirfuzz.fuzz.campaign.jobs import Setup
from mlirfuzz.fuzz.campaign.settings import Settings
from mlirfuzz.fuzz.campaign.worker import Worker
from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.search.batches import MUTANTS, BatchResult, Parent
from mlirfuzz.fuzz.search.coverage import BlockMap, Coverage, Reach
from mlirfuzz.fuzz.search.guidance import Guidance
from mlirfuzz.fuzz.search.measuring import Novelty
from mlirfuzz.fuzz.search.plan import Plan
from mlirfuzz.fuzz.search.revisits import CROSSED, OUTPUTS, TRACED
from mlirfuzz.fuzz.search.tasks import task_of
from mlirfuzz.fuzz.targets import TargetSpec
from mlirfuzz.fuzz.targets.coverage.meter import no_blocks
from mlirfuzz.generators.programs import Limits

TRIVIAL_IF = """func.func @f(%c: i1, %a: i32, %b: i32, %m: memref<i32>) -> i32 {
  %r = scf.if %c -> i32 {
    memref.store %a, %m[] : memref<i32>
    scf.yield %a : i32
  } else {
    scf.yield %b : i32
  }
  return %r : i32 }"""


def batches_of(name, text="program", *, drivers=True):
    """Of a campaign in which each generated program reaches a new block."""
    pipeline = (Pass(name, "", ()),)
    coverage = Coverage(BlockMap("", [], np.zeros(0), np.zeros(10**5, bool)))
    plan = Plan([task_of(name, [pipeline], ["default"])], 0, 3000, 32, coverage, Guidance())
    plan.revisit(traces=True)
    plan.chores, batches = [], []
    while batch := plan.next():
        batches.append(batch)
        result = BatchResult(batch, has_no_driver=batch.task == TRACED and not drivers)
        if batch.task == name and not batch.parents:
            blocks = np.arange(8, dtype=np.uint32) + 8 * batch.number
            result.reached[name] = Reach(blocks)
            parents = [Parent(f"{text} // {block}\n", pipeline, batch.source, b"x") for block in blocks]
            result.novel = [(each, Novelty(blocks[i : i + 1], frozenset())) for i, each in enumerate(parents)]
            result.outputs = {each.text: f"output of {each.text}" for each in parents}
        plan.note(result)
    return batches


def test_it_is_traced_once_and_as_it_is_under_its_own_pass():
    traced = [batch for batch in batches_of("sccp") if batch.task == TRACED]
    texts = [parent.text for batch in traced for parent in batch.parents]
    assert len(traced) > 2 and len(texts) == len(set(texts))
    assert {(batch.pipelines[0][0].name, batch.checks) for batch in traced} == {("sccp", ("listener",))}
    assert all(batch.count <= batch.unchanged for batch in traced)


def test_a_pass_that_calls_no_driver_is_not_traced_again():
    assert sum(batch.task == TRACED for batch in batches_of("sccp", drivers=False)) == 1


def test_tracing_shows_a_pattern_that_breaks_the_contract(mlir22):
    batch = next(each for each in batches_of("canonicalize", str(load(mlir22, TRIVIAL_IF))) if each.task == TRACED)
    with contextlib.closing(Worker(Setup(mlir22.spec, "guided", 0, Limits(22)))) as worker:
        hits = worker.do(batch).hits
    assert "listener silent-move by the pattern ConvertTrivialIfToSelect" in {hit.group for hit in hits}


def test_its_output_is_canonicalized_unless_that_is_what_made_it():
    outputs = [batch for batch in batches_of("sccp") if batch.task == OUTPUTS]
    assert {(each.pipelines[0][0].name, each.profile) for each in outputs} == {("canonicalize", MUTANTS)}
    assert all(parent.text.startswith("output of") for batch in outputs for parent in batch.parents)
    assert OUTPUTS not in {batch.task for batch in batches_of("canonicalize")}


@pytest.mark.parametrize(
    ("given", "engine"),
    [({"seconds": 60}, "guided"), ({"programs": 9}, "random"), ({"programs": 9, "engine": "guided"}, "guided")],
)
def test_guided_is_the_default_unless_a_run_is_to_be_repeatable(tmp_path, given, engine):
    assert Settings(TargetSpec(), tmp_path, 1, 1, **given).usable_engine() == engine


def test_it_meets_every_other_pass_which_need_only_survive_it():
    pipelines = {name: (Pass(name, "", ()),) for name in ("sccp", "mem2reg", "transform-interpreter")}
    plan = Plan([task_of(name, [each], ["default"]) for name, each in pipelines.items()], 0, 9000, 32, None, Guidance())
    plan.revisit(traces=False)
    plan.chores, crossed = [], []
    while batch := plan.next():
        crossed += [batch] * (batch.task == CROSSED)
        count = batch.count * (batch.task == "sccp")
        parents = [Parent(f"{batch.number} {n}", batch.pipelines[0], batch.source, b"x") for n in range(count)]
        plan.note(BatchResult(batch, novel=[(each, Novelty(no_blocks(), frozenset("p"))) for each in parents]))
    assert {batch.pipelines for batch in crossed} == {(pipelines["sccp"],), (pipelines["mem2reg"],)}
    assert all(
        batch.checks == ("verify",) and batch.is_surveyed and batch.unchanged >= batch.count for batch in crossed
    )
