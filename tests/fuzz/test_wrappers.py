"""A wrapper's own ways and failures are not MLIR's."""

import contextlib
import os
import sys

import pytest
from support import CORPUS, cli, cli_json, doubts, load, report_on, wrapper

from mlirfuzz.fuzz.campaign.run import Campaign, Settings
from mlirfuzz.fuzz.campaign.store import Store
from mlirfuzz.fuzz.checks import Checker
from mlirfuzz.fuzz.errors import UserError
from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.system.process import run_process
from mlirfuzz.fuzz.targets import Outcome, TargetSpec, Unusable, conda, open_target
from mlirfuzz.fuzz.targets.bindings import _outcome
from mlirfuzz.fuzz.targets.output import module_in

CSE = (Pass("cse", "", ()),)
BRANCH = "func.func @f() { cf.br ^end\n^end: return }"


def named(*names):
    """A program for each name. The one called `bad` does not parse."""
    function = (
        '"func.func"() <{{function_type = () -> (), sym_name = "{}"}}> ({{\n"func.{}"() : () -> ()\n}}) : () -> ()'
    )
    bodies = (function.format(name, "nonsense" if name == "bad" else "return") for name in names)
    return [f'"builtin.module"() ({{\n{body}\n}}) : () -> ()\n' for body in bodies]


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def shell(folder, body):
    """`$opt` is the real tool, and `$n` counts the starts."""
    path, count = folder / "opt", folder / "count"
    real = conda.ensure(conda.DEFAULT) / "bin" / "mlir-opt"
    path.write_text(
        f"#!/bin/bash\nopt='{real}'; echo >>'{count}'; n=$(wc -l <'{count}')\n{body}\nexec \"$opt\" \"$@\"\n"
    )
    path.chmod(0o755)
    return str(path)


def test_start_up_is_no_part_of_a_time_limit(tmp_path):
    with open_target(TargetSpec(shell(tmp_path, "sleep 0.7"))) as target:
        assert statuses(target.run(named("a", "b"), CSE, timeout=0.3)) == ["ok", "ok"]


def test_a_start_that_grows_slow_is_no_hang(tmp_path):
    with open_target(TargetSpec(shell(tmp_path, "((n > 1)) && sleep 1"))) as target:
        assert statuses(target.run(named("a"), CSE, timeout=0.2)) == ["ok"]


def test_a_short_campaign_checks_a_target_that_is_slow_to_start(tmp_path):
    run = ["run", "--pipeline", "sccp", "--time", "0.1s", "-j", 1, "--seed", 1, "--check", "verify"]
    _, result = cli_json(*run, "--target", shell(tmp_path, "sleep 0.8"), cwd=tmp_path)
    assert result["checks"] > 0 and not result["findings"]


@pytest.mark.parametrize(
    "failure",
    [
        "exit 255",
        "exit 127",
        "exit 1",
        "exit 3",
        "exit 0",
        "kill -KILL $$",
        "kill -SEGV $$",
        '"$opt" "$@" | head -c 40; exit',
    ],
)
def test_a_start_that_fails_whatever_the_input_is_tried_again(tmp_path, failure):
    with open_target(TargetSpec(shell(tmp_path, f"((n % 3 == 1)) && {{ {failure}; }}"))) as target:
        assert target.version == "19.1.7"
        assert [target.run_one(text, CSE).status for text in named(*"abcd", "bad")] == [*["ok"] * 4, "rejected"]
        for _ in range(3):
            assert statuses(target.run(named("a", "bad", "c", "d"), CSE)) == ["ok", "rejected", "ok", "ok"]


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        ("sys.exit(255)", "exit status 255"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("real(lambda out: '')", "empty or cut off"),
        ("real(lambda out: out[:-20])", "empty or cut off"),
    ],
)
def test_a_run_that_is_lost_each_time_is_inconclusive_and_no_crash(tmp_path, failure, reason):
    with open_target(
        TargetSpec(wrapper(tmp_path, f"if 'unlucky' in text and '(cse)' in str(args): {failure}"))
    ) as target:
        report = report_on(target, named("unlucky")[0], "cse")
    assert not report.findings and reason in doubts(report)[0]


@pytest.mark.parametrize(
    ("failure", "ending"), [("echo 'Stack dump:' >&2; exit 255", "exit status 255"), ("exit 3", "exit status 3")]
)
def test_a_death_that_only_one_program_causes_is_a_crash(tmp_path, failure, ending):
    body = f'in=$(cat); [[ $in == *guilty* ]] && {{ {failure}; }}; exec <<<"$in"'
    with open_target(TargetSpec(shell(tmp_path, body))) as target:
        outcomes = target.run(named("a", "guilty", "c"), CSE)
    assert statuses(outcomes) == ["ok", "crash", "ok"] and outcomes[1].diagnostics.endswith(ending)


def test_a_crash_that_happens_now_and_then_is_flaky(tmp_path):
    body = """in=$(cat); exec <<<"$in"
    [[ $in == *guilty* && $* == *cse* ]] && echo >>$0.met && (($(wc -l <$0.met) % 2)) && kill -SEGV $$"""
    with open_target(TargetSpec(shell(tmp_path, body))) as target:
        (finding,) = report_on(target, named("guilty")[0], "cse").findings
        assert finding.kind == "crash" and Checker(target).confirm(finding).flaky


@pytest.mark.parametrize("failure", ["exit 127", "exit 1", "exit 0", "kill -SEGV $$"])
def test_a_target_that_stops_working_is_an_error(tmp_path, failure):
    with (
        open_target(TargetSpec(shell(tmp_path, f"((n > 1)) && {failure}"))) as target,
        pytest.raises(UserError, match="has stopped working"),
    ):
        target.run(named(*"abcdefgh"), CSE)


def test_a_campaign_whose_target_breaks_keeps_what_it_found(tmp_path):
    target = shell(tmp_path, f"[ -e {tmp_path}/broken ] && {{ echo 'file too short' >&2; exit 1; }}")
    settings = Settings(TargetSpec(target), tmp_path / "out", 1, 1, ("scf-for-loop-peeling",), reduce=False)
    progress = Campaign(settings, lambda progress: None, lambda entry: (tmp_path / "broken").touch()).run()
    assert "file too short" in progress.broken and progress.findings
    with contextlib.closing(Store(tmp_path / "out")) as store:
        assert store.runs()[0].programs == progress.programs > 0 and store.bugs()


def test_bindings_whose_fork_is_killed_from_outside_try_again(monkeypatch, mlir):
    real, killed = mlir._request, [[_outcome("died", -9, "")]]
    monkeypatch.setattr(mlir, "_request", lambda *args: killed.pop() if killed else real(*args))
    assert mlir.run_one(BRANCH).status == "ok"
    monkeypatch.setattr(mlir, "_request", lambda programs, *_: [_outcome("died", -9, "")] * len(programs))
    with pytest.raises(Unusable, match="signal 9"):
        mlir.run_one(BRANCH)


@pytest.mark.parametrize(
    "noise",
    [
        'echo "module llvm/$n loaded"; "$opt" "$@"; code=$?; echo bye; exit $code',
        "printf 'Loading... '",
        "sleep 600 &",
        'echo "wrapper: error: no log $n" >&2',
        "yes debug | head -c 9000003 >&2",
    ],
)
def test_what_a_wrapper_adds_changes_no_outcome(tmp_path, noise):
    def seen(name):
        with open_target(TargetSpec(name)) as target:
            outcomes = [*target.run(named("a", "b"), CSE), *target.run(named("a", "bad", "c"), CSE)]
            outcomes += [target.run_one(text, custom=True) for text in named("a", "bad")]
            outcomes.append(target.through_bytecode(named("a")[0]))
            return [(each.status, each.text, each.complaint()) for each in outcomes]

    assert seen(shell(tmp_path, noise)) == seen("conda:19")


def test_a_long_log_keeps_its_ends_and_its_marked_lines():
    script = "import sys; noise = 'debug\\n' * 2_000_000; sys.stderr.write(f'head\\n{noise}@mark 1\\n{noise}tail\\n')"
    err = run_process([sys.executable, "-c", script], b"", 60, 0, marks=[b"@mark"]).err
    assert [line for line in err.splitlines() if line != "debug"] == ["head", "@mark 1", "tail"]
    assert err.count("debug") < 1_000_000


def test_an_output_that_is_cut_anywhere_in_its_module_or_resources_is_no_module(mlir):
    text = mlir.run_one("""#m = affine_map<(d0) -> (d0)>
    "x.y"() {a = dense_resource<blob> : tensor<1xi32>, m = #m} : () -> ()
    {-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}""").text
    assert module_in(f"hello\n{text}bye\n") == text
    cuts = [*range(text.index("\n{-#")), *range(text.index("{-#") + 3, len(text.rstrip()))]
    assert [cut for cut in cuts if module_in(text[:cut])] == []


@pytest.mark.parametrize("name", [None, "conda:19"])
@pytest.mark.parametrize("others", [[], ["a", "b"], ["a", "bad"]])
def test_a_pass_that_complains_and_succeeds_does_so_of_its_own_program(mlir, name, others):
    batch = named(*others)
    batch.insert(len(batch) // 2, str(load(mlir, BRANCH)))
    with open_target(TargetSpec(name)) as target:
        for _ in range(2 * bool(others)):  # batches that go well lead to the mode that shows no progress
            target.run(named("a", "b"), (Pass("remove-dead-values", "", ()),))
        outcomes = target.run(batch, (Pass("remove-dead-values", "", ()),))
    complaints = {i: each.complaint() for i, each in enumerate(outcomes) if each.status == "ok" and each.complaint()}
    assert list(complaints) == [len(others) // 2] and "cannot optimize" in complaints[len(others) // 2]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("<stdin>:3:4: error: no", "no"),
        ("within split at <stdin>:9 offset :3:4: error: no", "no"),
        ("<unknown>:0: error: no", "no"),
        ("a/b.mlir:3:4: error: no", "no"),
        ("<stdin>:3:4: warning: an error: no", ""),
        ("<stdin>:3:4: remark: error: no", ""),
        ("error: no such log", ""),
        ("2026-01-02T10:20:30: error: no such log", ""),
    ],
)
def test_only_an_error_of_mlirs_is_a_complaint(line, complaint):
    assert Outcome("ok", "", f"hello\n{line}\n").complaint() == complaint


def test_a_crash_is_pinned_past_programs_that_stall_or_do_not_parse(mlir):
    crashing, hanging = (
        str(load(mlir, (CORPUS / f"{name}.mlir").read_text()))
        for name in ("coalesce-yields-inner-iv", "canon-branch-cycle-hang")
    )
    pipeline = (Pass("affine-loop-coalescing", "", ("func.func",)), Pass("canonicalize", "", ()))
    with open_target(TargetSpec("conda:19")) as target:
        batch = [*named("bad", "a", "bad"), crashing, hanging, *named("bad"), crashing, *named("b")]
        assert target.survivors(batch, pipeline, 1) == 3
        expected = ["rejected", "ok", "rejected", "crash", "hang", "rejected", "crash", "ok"]
        assert statuses(target.run(batch, pipeline, timeout=1)) == expected


@pytest.mark.parametrize("failure", ["exit 255", '"$opt" "$@" <<<"$in"; echo "Stack dump:" >&2; exit 139'])
def test_no_program_is_a_survivor_unless_it_surely_is(tmp_path, failure):
    body = f'in=$(cat); [[ $in == *guilty* ]] && {{ {failure}; }}; exec <<<"$in"'
    with open_target(TargetSpec(shell(tmp_path, body))) as target:
        assert target.survivors(named("guilty", "b", "c"), CSE, 5) == 0


def test_a_release_that_is_not_pinned_is_asked_for_in_condas_syntax(tmp_path, monkeypatch):
    from rattler import MatchSpec
    from rattler.exceptions import SolverError

    def install(specs, prefix):
        raise SolverError(f"No candidates were found for {MatchSpec(specs[0], strict=True)}")

    monkeypatch.setenv("MLIRFUZZ_CACHE", os.fspath(tmp_path))
    monkeypatch.setattr(conda, "_install", install)
    with pytest.raises(UserError, match=r"conda-forge has no build of mlir 57\.\*"):
        open_target(TargetSpec("conda:57"))


def test_check_exits_2_when_the_target_stops_working(tmp_path):
    target = shell(tmp_path, "((n > 3)) && exit 1")
    done = cli("check", "-", "--pipeline", "cse", "--target", target, stdin=BRANCH)
    assert done.returncode == 2 and "has stopped working" in done.stderr
