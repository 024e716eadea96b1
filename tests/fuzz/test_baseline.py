"""`--baseline`: what a build has broken, apart from what was wrong before."""

import pytest
from support import CORPUS, cli, cli_json, wrapper

from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.search.batches import BatchResult
from mlirfuzz.fuzz.search.plan import Plan
from mlirfuzz.fuzz.search.tasks import keep_to, task_of

OLD_BUG = CORPUS / "canon-index-cast-roundtrip.mlir"
OLD_HANG = CORPUS / "canon-branch-cycle-hang.mlir"
WRONG_XOR = """if any("canonicalize" in arg for arg in args):
    real(lambda out: out.replace('"arith.xori"', '"arith.ori"'))"""
XOR = """func.func @zor(%a: i8, %b: i8) -> i8 {
  %r = arith.xori %a, %b : i8
  return %r : i8
}
"""


def inherited(result):
    return [finding["inherited"] for finding in result["findings"]]


@pytest.mark.parametrize("path", [OLD_BUG, OLD_HANG])
def test_what_the_baseline_gets_wrong_too_does_not_fail_a_check(mlir, path):
    code, result = cli_json("check", path, "--baseline", "conda:19", "--timeout", 1)
    assert (code, inherited(result), result["baseline"]["name"]) == (0, [True], "conda:19")
    assert "inherited" not in cli_json("check", path, "--timeout", 1)[1]["findings"][0]


def test_an_inherited_bug_does_not_hide_a_regression_in_the_same_file(tmp_path, mlir):
    (tmp_path / "both.mlir").write_text(OLD_BUG.read_text() + XOR)
    check = ("check", "both.mlir", "--target", wrapper(tmp_path, WRONG_XOR))
    assert cli_json(*check, cwd=tmp_path)[1]["findings"][0]["witness"]["function"] == "main"
    code, result = cli_json(*check, "--baseline", "default", cwd=tmp_path)
    assert (code, inherited(result), result["findings"][0]["witness"]["function"]) == (1, [False], "zor")


def test_wrong_code_that_is_wrong_in_another_way_is_not_inherited(tmp_path, mlir):
    (tmp_path / "old").mkdir()
    baseline = wrapper(tmp_path / "old", WRONG_XOR.replace("arith.ori", "arith.andi"))
    target = wrapper(tmp_path, WRONG_XOR)
    code, result = cli_json(
        "check", "-", "--pipeline", "canonicalize", "--target", target, "--baseline", baseline, stdin=XOR
    )
    assert (code, inherited(result)) == (1, [False])


def test_a_baseline_that_cannot_run_the_program_excuses_nothing(tmp_path, mlir):
    baseline = wrapper(tmp_path, """if "index_cast" in text: sys.exit("<stdin>:1:1: error: unknown op")""")
    code, result = cli_json("check", OLD_BUG, "--baseline", baseline)
    assert (code, inherited(result)) == (1, [None])


RUN = ("run", "--pipeline", "canonicalize", "--seed", 1, "-j", 1, "--timeout", 1)


def test_a_build_has_broken_nothing_beside_itself(tmp_path, mlir):
    code, result = cli_json(*RUN, "--programs", 500, "--baseline", "default", "--strict", cwd=tmp_path)
    assert (code, result["findings"], result["judged"]) == (0, [], 0)
    assert result["inconclusive"].keys() == {"the baseline gives the same output", "the baseline fails in the same way"}


def test_a_campaign_lists_the_regression_alone_and_fails_each_time(tmp_path, mlir):
    run = (*RUN, "--programs", 48, "--target", wrapper(tmp_path, WRONG_XOR), "--baseline", "conda:19", "--out", "c")
    for _ in range(2):
        code, result = cli_json(*run, cwd=tmp_path)
        assert code == 1 and set(inherited(result)) == {False}
    assert all("xori" in (tmp_path / each["reproducer"]).read_text() for each in result["findings"])


def test_time_goes_to_the_pass_in_which_the_builds_differ():
    plan, turns = Plan([task_of(name, [()], ["default"]) for name in "abc"], 0, 20_000, 64), []
    while batch := plan.next():
        turns.append(batch.task)
        plan.note(BatchResult(batch, differs=batch.task == "b"))
    assert turns.count("b") > 0.9 * len(turns) and {"a", "c"} <= set(turns[20:])


def test_an_option_that_the_baseline_lacks_is_left_out_but_a_new_pass_is_not(mlir):
    plain, novel, new_pass = Pass("sccp", "", ()), Pass("sccp", "novel=true", ()), Pass("my-pass", "", ())
    tasks = [
        task_of("old", [(plain,), (novel,)], ["default"], partners=[plain, novel]),
        task_of("new", [(new_pass,)], []),
    ]
    keep_to(mlir, tasks)
    assert [(task.variants, task.partners) for task in tasks] == [([(plain,)], [plain]), ([(new_pass,)], [])]


@pytest.mark.parametrize("command", [("run",), ("check", OLD_BUG), ("reduce", OLD_BUG)])
def test_a_second_target_is_refused(tmp_path, command):
    done = cli(*command, "--target", "conda:19", "--target", "default", cwd=tmp_path)
    assert done.returncode == 2 and "--baseline" in done.stderr


@pytest.mark.parametrize("command", [("run",), ("check", OLD_BUG)])
def test_a_baseline_that_does_not_exist_exits_2(tmp_path, mlir, command):
    done = cli(*command, "--baseline", "./no-such-opt", cwd=tmp_path)
    assert done.returncode == 2 and "no-such-opt" in done.stderr
