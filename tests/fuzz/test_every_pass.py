"""Passes that have no row in the catalogue, and test suites as seeds."""

import contextlib

import pytest
from support import cli_json, load, wrapper

from mlirfuzz.fuzz.campaign.jobs import Setup
from mlirfuzz.fuzz.campaign.learned import SURVEYS
from mlirfuzz.fuzz.campaign.worker import Worker
from mlirfuzz.fuzz.inputs.sources import read_chunks
from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.search.batches import MUTANTS, Batch, BatchResult, Parent
from mlirfuzz.fuzz.search.errands import Errand
from mlirfuzz.fuzz.search.plan import Plan
from mlirfuzz.fuzz.search.seeds import Reading
from mlirfuzz.fuzz.search.suite import CORPUS
from mlirfuzz.fuzz.search.survey import Surveyor, unlisted_passes
from mlirfuzz.fuzz.search.tasks import task_of
from mlirfuzz.fuzz.targets import TargetSpec
from mlirfuzz.generators.programs import Limits

SUITE = """// RUN: mlir-opt %s --split-input-file --sccp | FileCheck %s
// RUN: mlir-opt %s --split-input-file --test-constant-fold
// RUN: mlir-opt %s --split-input-file --snapshot-op-locations='filename=%t'
func.func private @callee(%a: i32) -> i32 { return %a : i32 }
func.func @caller(%a: i32) -> i32 {
  %b = call @callee(%a) : (i32) -> i32
  return %b : i32
}
// -----
func.func @other(%a: i16) -> i16 {
  %k = arith.constant 5 : i16
  %b = arith.xori %a, %k : i16
  return %b : i16
}
"""
WRONG_XOR = "if any('sccp' in arg for arg in args): real(lambda out: out.replace('arith.xori', 'arith.ori'))"


@pytest.fixture(scope="module")
def worker(mlir22):
    with contextlib.closing(Worker(Setup(mlir22.spec, "random", 0, Limits(22)))) as worker:
        yield worker


def test_the_list_has_options_and_nothing_that_tests_prints_or_writes(worker):
    passes = unlisted_passes(worker.tools.planner.help)
    assert "async-dispatch=false" in passes["async-parallel-for"] and "symbol-dce" in passes
    assert "parallelization-strategy=dense-outer-loop" in passes["sparsification"]
    left_out = {
        "canonicalize",
        "print-ir",
        "view-op-graph",
        "snapshot-op-locations",
        "gpu-module-to-binary",
        "sparsifier",
    }
    assert not left_out & set(passes) and not any(name.startswith("test-") for name in passes)


def test_a_pass_gets_the_profile_that_makes_it_act_or_the_pass_that_prepares_it(worker):
    names = ["gpu-kernel-outlining", "convert-affine-for-to-gpu", "tosa-to-arith", "gpu-map-parallel-loops"]
    surveyor = Surveyor({name: [] for name in names}, 0)
    plan = Plan([task_of("cse", [()], ["default"], weight=0.1)], 0, 3000, 32)
    plan.survey(surveyor)
    batches = {}
    while job := plan.next():
        batches |= {} if isinstance(job, Errand) else {job.task: job}
        plan.note(worker.do(job) if isinstance(job, Errand) else BatchResult(job))
    assert batches["gpu-map-parallel-loops"].profile == "parallel"
    assert [each.name for each in batches["gpu-kernel-outlining"].prelude] == ["convert-affine-for-to-gpu"]
    assert worker.do(batches["gpu-kernel-outlining"]).tallies["gpu-kernel-outlining"].changed
    assert list(surveyor.tried) == ["tosa-to-arith"]  # it folds, and does no more

    next_night = Surveyor({name: [] for name in names[1:]}, 0)
    next_night.recall(SURVEYS.read(SURVEYS.row(surveyor.found)[1]))
    assert set(next_night.found) == {names[1], names[3]} and list(next_night.waiting) == ["tosa-to-arith"]


def test_a_test_file_gives_each_function_with_the_pipeline_of_its_run_line(worker, tmp_path):
    (tmp_path / "a.mlir").write_text(SUITE)
    seeds = Reading(read_chunks(str(tmp_path / "a.mlir"), worker.target), True).answer(worker.tools)
    assert [each.text.count('"func.func"') for each in seeds.parents] == [1, 2, 1]
    assert {each.pipeline for each in seeds.parents} == {(Pass("sccp", "", ()),)}
    assert any("may write a file" in reason for reason in seeds.skipped.values())


def test_a_default_campaign_runs_a_suite_under_its_own_pipelines(tmp_path, mlir):
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/a.mlir").write_text(SUITE)
    run = ["run", "--target", wrapper(tmp_path, WRONG_XOR), "--profile", "math-contracted", "--corpus", "suite"]
    _, result = cli_json(*run, "--programs", 40, "--seed", 1, "-j", 1, "--no-reduce", cwd=tmp_path)
    assert result["passes"][CORPUS]["failed"] and "sccp" in result["findings"][0]["pipeline"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("3 : i32", "0 : i32", "input has undefined behaviour"),
        ("() -> (0)", "(d0) -> (d0)", "a mutant verifies, but is not read back from its custom form"),
    ],
)
def test_a_failure_on_a_mutant_that_is_undefined_or_malformed_is_no_finding(tmp_path, mlir22, old, new, reason):
    text = """func.func @f(%a: i32) -> i32 {
      %k = arith.constant 3 : i32
      %b = arith.divui %a, %k : i32
      affine.for %i = 0 to 4 {}
      return %b : i32 }"""
    sound, path = str(load(mlir22, text)), tmp_path / "opt"
    crash = "[[ $* == *sccp* ]] && { echo Stack dump >&2; kill -ABRT $$; }"
    path.write_text(f'#!/bin/bash\n{crash}\nexec mlir-opt-22 "$@"\n')
    path.chmod(0o755)
    parents = [Parent(sound.replace(old, new)), Parent(sound)]
    batch = Batch(0, "sccp", ((Pass("sccp", "", ()),),), (), MUTANTS, {}, 2, parents=parents, unchanged=2)
    with contextlib.closing(Worker(Setup(TargetSpec(str(path)), "random", 0, Limits(22)))) as worker:
        result = worker.do(batch)
    assert [hit.finding.program for hit in result.hits] == [sound]
    assert result.tallies["sccp"].inconclusive == {reason: 1}


@pytest.mark.parametrize("is_surveyed", [False, True])
def test_invalid_ir_from_a_conversion_is_a_finding_only_if_somebody_has_named_it(worker, is_surveyed):
    name = "convert-func-to-spirv"
    result = worker.do(Batch(0, name, ((Pass(name, "", ()),),), (), "default", {}, 60, is_surveyed=is_surveyed))
    assert any(hit.finding.kind == "invalid-ir" for hit in result.hits) != is_surveyed
    assert any("no row" in reason for reason in result.tallies[name].inconclusive) == is_surveyed


def test_a_conversion_is_not_blamed_for_the_implied_body_of_a_seed(mlir22):
    matmul = """func.func @f(%m: memref<2x2xf32>, %n: memref<2x2xf32>) {
      linalg.matmul ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%n : memref<2x2xf32>)
      return }"""
    carry = """func.func @f(%a: index) -> index {
      %sum, %overflow = arith.addui_extended %a, %a : index, i1
      return %sum : index }"""
    name, parents = "convert-arith-to-llvm", [Parent(str(load(mlir22, text))) for text in (matmul, carry)]
    batch = Batch(0, name, ((Pass(name, "", ()),),), (), MUTANTS, {}, 2, parents=parents, unchanged=2)
    with contextlib.closing(Worker(Setup(TargetSpec("mlir-opt-22"), "random", 0, Limits(22)))) as worker:
        result = worker.do(batch)
    assert [hit.finding.program for hit in result.hits] == [parents[1].text]
    assert any("named structured ops" in reason for reason in result.tallies[name].inconclusive)
