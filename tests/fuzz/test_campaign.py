import contextlib
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from support import COMMAND, cli, cli_json, wrapper

from mlirfuzz.fuzz.campaign import pool
from mlirfuzz.fuzz.campaign.jobs import Setup
from mlirfuzz.fuzz.campaign.run import Campaign, Settings
from mlirfuzz.fuzz.campaign.store import Store
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.search.backoff import Backoff, Costs
from mlirfuzz.fuzz.search.batches import Batch, BatchResult
from mlirfuzz.fuzz.search.plan import Plan
from mlirfuzz.fuzz.search.tasks import task_of
from mlirfuzz.fuzz.triage import bugs
from mlirfuzz.generators.programs import Limits

PEELING = ["run", "--pipeline", "scf-for-loop-peeling", "--seed", 1]
# A sccp that turns each xor into an or, where there is an xor.
WRONG_XOR = "if any('sccp' in arg for arg in args): real(lambda out: out.replace('arith.xori', 'arith.ori'))"


def costs_of(samples):
    costs = Costs()
    for features, cost in samples:
        costs.add(features, cost)
    return costs


def ids(result):
    return sorted(finding["id"] for finding in result["findings"])


@pytest.mark.parametrize("engine", ["random", "guided", "atheris", "hypothesis"])
def test_each_engine_runs_the_programs_asked_for(tmp_path, mlir, engine):
    run = ["run", "--pipeline", "cse", "--profile", "cse", "--programs", 100, "--seed", 1]
    status, result = cli_json(*run, "--engine", engine, "-j", 1, "--out", tmp_path)
    assert (status, result["programs"], result["checks"], result["findings"]) == (0, 100, 100, [])
    assert bool(list(tmp_path.glob("corpus/*"))) == (engine == "atheris")


def test_one_seed_gives_one_campaign_whatever_the_number_of_workers(tmp_path, mlir):
    one, three = (cli_json(*PEELING, "--programs", 64, "-j", j, cwd=tmp_path)[1] for j in (1, 3))
    assert one["passes"] == three["passes"] and ids(one) == ids(three) != []


def test_the_order_in_which_results_arrive_does_not_change_the_plan():
    def batches(shuffle):
        plan, out, issued = (
            Plan([task_of(name, [()], ["default"]) for name in "ab"], 0, 3000, 64),
            [],
            [],
        )
        while plan.left:
            out += iter(plan.next, None)
            issued += [batch for batch in out if batch not in issued]
            shuffle(out)
            batch = out.pop()
            plan.note(BatchResult(batch, costs=costs_of([({"call"}, 20 * (batch.task == "a"))] * batch.count)))
        return issued

    assert batches(list.reverse) == batches(random.Random(0).shuffle)


def test_backoff_damps_only_the_feature_that_keeps_hitting():
    backoff, rng = Backoff(), random.Random(0)
    for _ in range(300):
        features = frozenset(name for name in ("call", "for", "if") if rng.random() < 0.4)
        backoff.learn(costs_of([(features, 20 * ("call" in features))]))
    assert list(backoff.damping(rng)) == ["call"] and 0 < backoff.damping(rng)["call"] < 0.1


def test_backoff_often_spares_one_of_two_features_that_hit_only_together():
    backoff, rng = Backoff(), random.Random(0)
    for _ in range(300):
        features = frozenset(name for name in ("for", "graphs") if rng.random() < 0.4)
        backoff.learn(costs_of([(features, 20 * (len(features) == 2))]))
    assert {tuple(sorted(backoff.damping(rng))) for _ in range(50)} == {("for",), ("graphs",), ("for", "graphs")}


def test_a_bug_is_new_once_then_old_and_can_be_declared_known(tmp_path, mlir):
    run = [
        "run",
        "--pipeline",
        "sccp",
        "--programs",
        32,
        "--seed",
        1,
        "--target",
        wrapper(tmp_path, WRONG_XOR),
    ]
    run += ["--no-reduce", "-j", 1]
    status, first = cli_json(*run, "--out", tmp_path / "out")
    finding = next(each for each in first["findings"] if each["kind"] == "miscompile")
    assert (status, finding["known"], finding["new"]) == (1, None, True)
    assert Path(finding["reproducer"]).read_text().startswith("// RUN: ")
    status, second = cli_json(*run, "--out", tmp_path / "out")
    assert status == 0 and not any(each["new"] for each in second["findings"]) and finding["id"] in ids(second)

    listed = "".join(f'[[bug]]\nid = "{id}"\nlink = "https://example.org/1"\n' for id in ids(first))
    (tmp_path / "known.toml").write_text(listed)
    (tmp_path / "night.toml").write_text('out = "other"\nknown-bugs = "known.toml"\n')
    status, third = cli_json(*run, "--config", tmp_path / "night.toml")
    assert (status, third["findings"][0]["link"], third["out"]) == (
        0,
        "https://example.org/1",
        str(tmp_path / "other"),
    )


def test_replay_tells_alive_fixed_and_back_again(tmp_path, mlir):
    target, out = wrapper(tmp_path, WRONG_XOR), tmp_path / "out"
    cli(
        "run",
        "--pipeline",
        "sccp",
        "--programs",
        16,
        "--seed",
        1,
        "--target",
        target,
        "--no-reduce",
        "--out",
        out,
    )
    states = []
    for body in (WRONG_XOR, "", WRONG_XOR):
        status, result = cli_json("replay", out, "--target", wrapper(tmp_path, body))
        states.append((status, (result["findings"] or result["fixed"])[0]["states"][target]))
    assert states == [(1, "alive"), (0, "fixed"), (1, "back again")]


def test_replay_does_not_call_a_flaky_bug_fixed_on_one_try(tmp_path, mlir):
    run = ("run", "--pipeline", "sccp", "--programs", 16, "--seed", 1, "--no-reduce", "--out", tmp_path / "out")
    cli(*run, "--target", wrapper(tmp_path, WRONG_XOR))
    with contextlib.closing(sqlite3.connect(tmp_path / "out" / "campaign.sqlite")) as database, database:
        database.execute("UPDATE bugs SET fields = json_set(fields, '$.flaky', json('true'))")
    late = f"""if "arith.xori" in text and any("sccp" in arg for arg in args):
    with open({str(tmp_path / "runs")!r}, "a") as runs:
        if runs.write("x") and runs.tell() > 3:
            real(lambda out: out.replace("arith.xori", "arith.ori"))"""
    assert cli("replay", tmp_path / "out", "--target", wrapper(tmp_path, late)).returncode == 1


def test_a_shipped_bug_is_known_and_does_not_fail_the_run(tmp_path, mlir):
    status, result = cli_json(*PEELING, "--programs", 64, cwd=tmp_path)
    assert status == 0 and any("llvm-project/issues/223232" in (each["link"] or "") for each in result["findings"])


def test_another_bug_in_a_pass_with_known_bugs_is_new(tmp_path, mlir):
    body = WRONG_XOR.replace("sccp", "arith-expand")
    run = [
        "run",
        "--pipeline",
        "arith-expand",
        "--programs",
        16,
        "--seed",
        1,
        "--target",
        wrapper(tmp_path, body),
    ]
    status, result = cli_json(*run, cwd=tmp_path)
    assert status == 1 and any(each["new"] and not each["known"] and each["reduced"] for each in result["findings"])


def test_seeds_in_any_dialect_are_mutated(tmp_path, mlir):
    (tmp_path / "seeds").mkdir()
    (tmp_path / "seeds/a.mlir").write_text(
        "func.func @f(%a: f32) -> f32 { %b = spirv.GL.Sin %a : f32  return %b : f32 }"
    )
    (tmp_path / "seeds/b.mlir").write_text("garbage")
    _, result = cli_json("run", "--pipeline", "cse", "--corpus", "seeds", "--programs", 64, "--seed", 1, cwd=tmp_path)
    assert result["inconclusive"]["unknown op spirv.GL.Sin"] > 5 and list(result["skipped"]) == ["seeds/b.mlir:1"]


def processes_marked(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            found += [path.parent.name] * (mark.encode() in path.read_bytes())
    return found


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_nothing_reported_and_leaves_no_process(tmp_path, mlir, number):
    command = [*COMMAND, *map(str, PEELING), "--time", "10m", "--out", tmp_path, "--json", "--exit-zero"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={**os.environ, "MARK": str(tmp_path)}, **pipes) as process:
        reported = next(found[1] for line in process.stderr if (found := re.match(r"found (\w+)", line)))
        process.send_signal(number)
        output = process.stdout.read()
    if number != signal.SIGKILL:
        assert process.returncode == 0 and reported in ids(json.loads(output))
    with contextlib.closing(Store(tmp_path)) as store:
        assert next(bug for bug in store.bugs() if bug.id == reported).read("repro.mlir")
    for _ in range(100):
        time.sleep(0.1 if processes_marked(f"MARK={tmp_path}") else 0)
    assert processes_marked(f"MARK={tmp_path}") == []


def test_two_runs_share_a_folder(tmp_path, mlir):
    command = [*COMMAND, *map(str, PEELING), "--programs", "32", "-j", "1", "--out", tmp_path, "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(2)]
    results = [json.loads(process.communicate()[0]) for process in processes]
    with contextlib.closing(Store(tmp_path)) as store:
        assert len(store.runs()) == 2 and {bug.id for bug in store.bugs()} == {
            *ids(results[0]),
            *ids(results[1]),
        }


def test_a_disk_that_takes_no_more_is_an_error_that_loses_nothing(tmp_path, mlir):
    before = ids(cli_json(*PEELING, "--programs", 32, "--out", tmp_path)[1])
    command = [
        "sh",
        "-c",
        'trap "" XFSZ; ulimit -f 1; exec "$@"',
        "sh",
        *COMMAND,
        *map(str, PEELING),
        "--out",
        tmp_path,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "cannot use the campaign folder" in done.stderr
    with contextlib.closing(Store(tmp_path)) as store:
        assert sorted(bug.id for bug in store.bugs()) == before


def test_a_folder_of_a_newer_format_is_left_alone(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "campaign.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    done = cli("report", tmp_path)
    assert done.returncode == 2 and "format 99" in done.stderr


@pytest.mark.parametrize(
    ("args", "says"),
    [
        (["--time", "soon"], "no length of time"),
        (["--engine", "steam"], "no engine 'steam'"),
        (["--config", "bad.toml"], "no setting 'colour'"),
        (["--known-bugs", "bad.toml"], "[[bug]]"),
        (["--plugin", "bad.toml"], "fails at line 1"),
    ],
)
def test_bad_settings_exit_2(tmp_path, args, says):
    (tmp_path / "bad.toml").write_text("colour = true")
    done = cli("run", *args, cwd=tmp_path)
    assert done.returncode == 2 and says in done.stderr


def test_a_cluster_that_loses_a_worker_finds_what_a_local_run_finds(tmp_path, mlir):
    from distributed import Client, LocalCluster

    run = [*map(str, PEELING), "--programs", "400", "--no-reduce"]
    local = cli_json(*run, cwd=tmp_path)[1]
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(local_directory=str(tmp_path), **options) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        command = [*COMMAND, *run, "--scheduler", cluster.scheduler_address, "--json"]
        with subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process:
            next(line for line in process.stderr if line.startswith("found"))
            os.kill(victim, signal.SIGKILL)
            remote = json.loads(process.communicate()[0])
    assert (ids(remote), remote["passes"]) == (ids(local), local["passes"])


def test_a_worker_that_has_lived_long_gives_way_to_one_that_finds_the_same(mlir, monkeypatch):
    monkeypatch.setattr(pool, "_LIFETIME", 0)
    pipeline = mlir.resolve(parse_pipeline("scf-for-loop-peeling"))
    batch, seen = Batch(0, "task", (pipeline,), (), "loops", {}, 16), []
    with contextlib.closing(pool.LocalPool(Setup(mlir.spec, "random", 0, Limits(19)), 1)) as workers:
        for _ in range(2):
            (process,) = workers.processes.values()
            workers.submit(batch)
            seen.append((process.pid, workers.results(60)[0].hits))
            assert not process.is_alive()
    assert seen[0][0] != seen[1][0] and seen[0][1] == seen[1][1] != []


def test_an_atheris_campaign_resumes_and_mutates_what_it_kept(tmp_path, mlir):
    run = [
        "run",
        "--pipeline",
        "cse",
        "--programs",
        100,
        "--engine",
        "atheris",
        "-j",
        1,
        "--seed",
        1,
        "--out",
        tmp_path,
    ]
    assert [cli_json(*run)[1]["programs"] for _ in range(2)] == [100, 100]


def test_a_target_in_a_config_file_is_relative_to_the_file(tmp_path, mlir):
    wrapper(tmp_path, "")
    (tmp_path / "night.toml").write_text('target = "./faulty-opt"\nout = "out"\npipeline = "cse"\nprograms = 2\n')
    assert cli_json("run", "--config", tmp_path / "night.toml", "-j", 1)[1]["checks"] == 2


def test_a_run_whose_only_reduction_outlasts_it_still_reports_the_failure(tmp_path, mlir, monkeypatch):
    def endless(checker, finding, deadline):
        (tmp_path / "reducing").touch()
        time.sleep(1000)

    def on_progress(progress):
        campaign.started -= 1000 * (tmp_path / "reducing").exists()

    monkeypatch.setattr(bugs, "reduce_finding", endless)
    settings = Settings(mlir.spec, tmp_path / "out", 1, 1, ("scf-for-loop-peeling",), seconds=1000)
    campaign = Campaign(settings, on_progress, lambda entry: None)
    assert [entry["reduced"] for entry in campaign.run().findings] == [False]


def test_closed_forms_are_counted_apart(tmp_path, mlir):
    def closed_forms(*flags):
        return cli_json("run", "--programs", 60, "--seed", 1, "--no-reduce", *flags, cwd=tmp_path)[1]["closed_forms"]

    assert 0 < closed_forms("--pipeline", "canonicalize") <= 40
    assert closed_forms("--pipeline", "cse") == 0
