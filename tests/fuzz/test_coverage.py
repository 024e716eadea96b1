"""What is measured inside MLIR, and what the search makes of it."""

import contextlib
import hashlib
import json
import random
from collections import Counter

import numpy as np
import pytest
from support import cli, cli_json, load, wrapper

from mlirfuzz.fuzz.campaign.jobs import Setup
from mlirfuzz.fuzz.campaign.worker import Worker
from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.search.batches import MUTANTS, Batch, BatchResult, Parent
from mlirfuzz.fuzz.search.coverage import BlockMap, Coverage, Reach
from mlirfuzz.fuzz.search.guidance import Guidance
from mlirfuzz.fuzz.search.measuring import Allowance, Novelty, measurable
from mlirfuzz.fuzz.search.plan import Plan
from mlirfuzz.fuzz.search.shrinking import Shrinking
from mlirfuzz.fuzz.search.tasks import task_of
from mlirfuzz.fuzz.targets import executable_of
from mlirfuzz.fuzz.targets.coverage.blocks import files_of
from mlirfuzz.fuzz.targets.coverage.meter import BlockMeter
from mlirfuzz.fuzz.targets.coverage.patterns import PatternMeter
from mlirfuzz.fuzz.targets.coverage.watch import BlockWatch
from mlirfuzz.generators.programs import Limits

CANONICALIZE = (Pass("canonicalize", "", ()),)
PLAIN = "func.func @f(%a: i32, %b: i32) -> i32 {\n%c = arith.addi %a, %b : i32\nreturn %c : i32 }"
TWO_ADDS = """func.func @f(%a: i32, %b: i32) -> i32 {
  %k = arith.constant 3 : i32
  %c = arith.addi %a, %k : i32
  %d = arith.addi %c, %k : i32
  return %d : i32 }"""
# The only pattern of its op, so that the log alone cannot say whether it has fired.
ASSERT = 'func.func @f(%a: i1) {{\n%t = arith.constant true\ncf.assert {}, "no"\nreturn }}'


def generic(target, *texts):
    return [str(load(target, text)) for text in texts]


@pytest.fixture
def meter(any_mlir):
    with contextlib.closing(BlockMeter(executable_of(any_mlir))) as meter:
        yield meter


def test_new_blocks_go_to_the_program_that_first_runs_them(any_mlir, meter):
    plain, two_adds = generic(any_mlir, PLAIN, TWO_ADDS)
    for _ in range(3):  # hash tables take other ways at other addresses
        meter.measure([plain] * 3, CANONICALIZE)
    reached, (first, second, third) = meter.measure([plain, two_adds, plain], CANONICALIZE)
    assert len(second) > 300 and len(first) + len(third) < len(second) / 4 and set(second) < set(reached)
    assert not set(meter.measure([two_adds], CANONICALIZE)[0]) & set(reached)
    without, once, again = meter.among(second, [plain, two_adds, two_adds], CANONICALIZE)
    assert len(without) < len(second) / 4 and min(len(once), len(again)) > 0.8 * len(second)
    names, dialects = meter.dialects()
    assert "arith" in [names[each] for each, _ in Counter(dialects[second]).most_common(2)]


def test_the_start_that_gives_the_outcomes_also_tells_whose_blocks_are_new(mlir22):
    plain, two_adds = generic(mlir22, PLAIN, TWO_ADDS)
    untouched = mlir22.run([plain, two_adds, plain], CANONICALIZE)
    with contextlib.closing(BlockMeter(mlir22)) as meter:
        for programs in [[plain] * 3] * 3 + [[plain, two_adds, plain]]:
            watch = BlockWatch(meter, CANONICALIZE, wants_progress=True)
            with watch.watching():
                outcomes = mlir22.run(programs, CANONICALIZE)
                mlir22.run([two_adds] * 2, (Pass("sccp", "", ()),))  # is not watched
        first, second = watch.of_each([plain, two_adds])
    assert [each.text for each in outcomes] == [each.text for each in untouched]
    assert 4 * len(first) < len(second) > 300 and set(second) < set(watch.reached) and not mlir22.launcher.watch


def test_an_allowance_is_its_share_of_the_time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    allowance, spent = Allowance(0.5, 0.05), [0, 0]
    while now[0] < 660:
        if allowance:
            spent[now[0] > 60] += 0.25
            with allowance.spending():
                now[0] += 0.25
        now[0] += 0.125
    assert spent == pytest.approx([30, 30], abs=2.5)


def test_no_installed_file_changes(mlir22):
    def digests():
        return [hashlib.sha256(path.read_bytes()).digest() for path in files_of(mlir22.path)]

    before = digests()
    with contextlib.closing(BlockMeter(mlir22)) as meter:
        assert len(meter.measure(generic(mlir22, TWO_ADDS), CANONICALIZE)[0]) and digests() == before


def test_a_pattern_that_fires_is_told_from_one_that_is_only_tried(any_mlir):
    programs = generic(any_mlir, PLAIN, ASSERT.format("%a"), TWO_ADDS, ASSERT.format("%t"))
    tried, fired = PatternMeter(executable_of(any_mlir)).measure(programs, CANONICALIZE, set())
    assert fired == [set(), set(), {"AddIAddConstant"}, {"a pattern of cf.assert"}]
    assert {"AddIAddConstant", "AddISubConstantRHS"} < tried


def test_a_script_has_patterns_and_says_why_it_has_no_blocks(tmp_path, mlir):
    run = ["run", "--target", wrapper(tmp_path, ""), "--pipeline", "arith-expand", "--programs", 16, "--seed", 1]
    _, result = cli_json(*run, "--no-reduce", "--coverage", "-j", 1, cwd=tmp_path)
    assert result["coverage"]["blocks"] is None and result["coverage"]["patterns"] > 0
    assert "script" in result["skipped"]["the coverage of basic blocks"]


def test_coverage_changes_no_verdict_carries_over_and_merges(tmp_path, mlir22):
    def run(out, name, *flags):
        common = ["--target", "mlir-opt-22", "--programs", 32, "--seed", 1, "-j", 1, "--no-reduce"]
        return cli_json("run", *common, "--pipeline", name, "--out", out, "--coverage", *flags, cwd=tmp_path)[1]

    blind, one = run("blind", "canonicalize", "--no-coverage"), run("one", "canonicalize", "--engine", "guided")
    assert blind["coverage"] == {"blocks": None, "patterns": None}
    assert run("seen", "canonicalize")["passes"] == blind["passes"]
    kept = {path.read_text() for path in tmp_path.glob("one/kept/*/*.json")}
    assert kept and {json.loads(each)["task"] for each in kept} == {"canonicalize"}
    two = run("two", "mem2reg", "--engine", "guided", "--merge", "one")
    assert two["coverage"]["blocks"] > one["coverage"]["blocks"] > 30_000
    assert kept < {path.read_text() for path in tmp_path.glob("two/kept/*/*.json")}
    assert run("one", "sccp")["coverage"]["blocks"] > one["coverage"]["blocks"]
    assert cli("report", "one", "two", "--out", "report", cwd=tmp_path).returncode == 0
    page = (tmp_path / "report/index.html").read_text()
    assert page.count("<h2>Coverage of") == 1 and "Coverage of mlir-opt-22 (MLIR 22)<" in page
    assert all(each in page.partition("Coverage of")[2] for each in ("sccp", "mem2reg", "arith", "never fired"))


def test_a_kept_program_shrinks_to_what_its_blocks_need(mlir22):
    filler = "".join(f"%x{i} = arith.muli %b, %b : i32\nvector.print %x{i} : i32\n" for i in range(12))
    long, known = generic(mlir22, *(text.replace("return", filler + "return") for text in (TWO_ADDS, PLAIN)))
    worker = Worker(Setup(mlir22.spec, "guided", 0, Limits(22), coverage=measurable(mlir22, {})))
    with contextlib.closing(worker):
        meter = worker.tools.meters.blocks
        meter.measure([known] * 3, CANONICALIZE)
        names, dialects = meter.dialects()
        (blocks,) = meter.measure([long], CANONICALIZE)[1]
        own = blocks[dialects[blocks] == names.index("arith")]
        batch = Batch(0, "canonicalize", (CANONICALIZE,), (), MUTANTS, {}, 1)
        small = Shrinking(Parent(long, CANONICALIZE), own, batch).answer(worker.tools).text
    assert small.count("arith.addi") == 2 and len(small) < len(long) / 2


def test_time_goes_to_the_pass_that_still_reaches_new_code_and_its_programs_are_mutated():
    coverage = Coverage(BlockMap("", [], np.zeros(0), np.zeros(10**5, bool)))
    plan = Plan([task_of(name, [()], ["default"]) for name in "ab"], 0, 20_000, 64, coverage, Guidance())
    plan.chores, batches = [], []
    while batch := plan.next():
        batches.append(batch)
        result, blocks = BatchResult(batch), np.arange(10, dtype=np.uint32) + 10 * batch.number
        if batch.task == "b":
            result.reached["b"] = Reach(blocks)
            result.novel = [(Parent(str(batch.number), (), batch.source, b"x"), Novelty(blocks, frozenset()))]
            plan.guidance.note_bug(batch.origin)
        plan.note(result)
    turns = Counter(batch.task for batch in batches)
    assert turns["b"] > 3 * turns["a"] > 0
    assert {(each.task, each.profile) for each in batches if each.parents} == {("b", "default"), ("b", MUTANTS)}


def test_bugs_that_came_long_ago_count_for_less_and_a_profile_gets_the_credit_for_its_own():
    guidance, coverage = Guidance(), Coverage()
    for turn in range(60):
        for task, source, is_lucky in (("early", "", turn < 5), ("late", "x", turn >= 55), ("late", "y", False)):
            batch = Batch(0, task, ((),), (), "default", {}, 48, source=source)
            guidance.learn(BatchResult(batch, seconds=0.3), coverage)
            if is_lucky:
                guidance.note_bug(batch.origin)
    picked = Counter(guidance.pick(random.Random(seed), "late", "xy", "xy") for seed in range(200))
    assert guidance.boost("late") > 3 * guidance.boost("early") and picked["x"] > 3 * picked["y"] > 0


def test_blocks_that_another_worker_has_reached_keep_no_program():
    coverage, guidance = Coverage(BlockMap("", [], np.zeros(0), np.array([True, False]))), Guidance()
    batch = Batch(0, "a", ((),), (), "default", {}, 2)
    novel = [(Parent(str(block)), Novelty(np.array([block], np.uint32), frozenset())) for block in (0, 1)]
    guidance.learn(BatchResult(batch, novel=novel), coverage)
    assert list(guidance.parents["a"]) == [Parent("1")]
    assert guidance.pick(random.Random(0), "a", [1, 2], ["", "untried"]) == 2


def test_a_cluster_keeps_the_programs_that_reach_new_code(tmp_path, mlir22):
    from distributed import LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    run = ["run", "--target", "mlir-opt-22", "--pipeline", "sccp", "--programs", 96, "--seed", 1, "--no-reduce"]
    with LocalCluster(local_directory=str(tmp_path), **options) as cluster:
        flags = ["--engine", "guided", "--coverage", "--out", "out", "--scheduler", cluster.scheduler_address]
        _, result = cli_json(*run, *flags, cwd=tmp_path)
    assert result["coverage"]["blocks"] > 20_000 and list(tmp_path.glob("out/kept/*/*.json"))


def test_passes_that_take_the_same_programs_share_them_and_each_learns_from_its_own(mlir22):
    names = ("sccp", "int-range-optimizations", "cse")
    plan = Plan([task_of(name, [(Pass(name, "", ()),)], ["scalars"]) for name in names], 0, 10**4, 32)
    for task in plan.tasks.values():
        task.backoff.recent = 0
    batch = plan.next()
    assert [guest.task for guest in batch.guests] == [names[1]]  # CSE's programs are made in another way
    with contextlib.closing(Worker(Setup(mlir22.spec, "random", 0, Limits(22)))) as worker:
        shared, alone = worker.do(batch), worker.do(batch.guests[0])
    assert shared.tallies[names[1]] == alone.tallies[names[1]] and shared.tallies["sccp"].ran == 32
    plan.note(shared)
    plan.finish()
    assert [task.backoff.programs for task in plan.tasks.values()] == [32, 32, 0]
