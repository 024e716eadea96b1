"""A campaign folder and a plugin of the first release keep working. The expected values are that release's."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path
from xml.etree import ElementTree

import pytest
from planted import CANONICALIZE_FAULTS, miscanonicalizing
from support import cli, cli_json, wrapper

from mlirfuzz.fuzz.campaign.learned import BACKOFFS, GROUPS, UNFINISHED
from mlirfuzz.fuzz.campaign.run import Campaign, Settings
from mlirfuzz.fuzz.campaign.store import Store
from mlirfuzz.fuzz.targets import executable_of

FIXTURES = Path(__file__).parents[1] / "fixtures/release-0.1"
PLUGIN = FIXTURES / "plugin.py"
CUT_OFF = "7903ccc6"
KINDS = {
    "818c4693": "miscompile",
    "87246306": "miscompile",
    "bd627ef4": "crash",
    "4a0d016d": "listener",
    "393e4c97": "miscompile",
    CUT_OFF: "invalid-ir",
}
WRONG_XOR = "if any('sccp' in arg for arg in args): real(lambda out: out.replace('arith.xori', 'arith.ori'))"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "campaign", tmp_path / "campaign")


def learned_rows(folder):
    with contextlib.closing(sqlite3.connect(folder / "campaign.sqlite")) as db:
        return {name: json.loads(value) for name, value in db.execute("SELECT name, value FROM learned")}


def resume(folder, pipeline, programs):
    return cli_json("run", "--pipeline", pipeline, "--programs", programs, "--seed", 1, "-j", 1, "--out", folder)[1]


def test_the_report_has_every_bug_and_run(folder, tmp_path):
    assert cli("report", folder, "--out", tmp_path / "report").returncode == 0
    summary, page = ((tmp_path / "report" / name).read_text() for name in ("summary.md", "index.html"))
    assert "2 new of 6 bugs" in summary and "172 programs in 5 runs" in summary
    assert all(f'id="{id}"' in page for id in KINDS)
    cases = ElementTree.parse(tmp_path / "report/junit.xml").findall(".//testcase[@classname='bugs']")
    said = {case.get("name").split()[0]: case[0] for case in cases}
    assert said.keys() == KINDS.keys() and said[CUT_OFF].tag == "failure"
    assert said["87246306"].tag == "failure"  # an earlier run found it, but nobody has marked it
    assert said["818c4693"].get("message").endswith("/issues/106519")


def test_every_bug_replays(folder, mlir):
    status, result = cli_json("replay", folder)
    bugs = {bug["id"]: bug for bug in (*result["findings"], *result["fixed"])}
    assert status == 1 and {id: bug["kind"] for id, bug in bugs.items()} == KINDS
    # The output of 87246306 only runs too long, which a later release may leave open, but never call fixed.
    assert bugs.pop("87246306")["states"]["default"] in ("alive", "unchecked")
    assert [bug["states"] for bug in bugs.values()] == [{"default": "alive"}] * 5


def test_a_bug_that_its_replay_saw_fixed_is_back_again(folder, tmp_path, mlir):
    wrapper(tmp_path, "")
    result = cli_json("replay", folder, "--target", "./faulty-opt", cwd=tmp_path)[1]
    states = {bug["id"]: bug["states"]["./faulty-opt"] for bug in result["findings"]}
    assert (states["818c4693"], states["393e4c97"]) == ("back again", "alive")


def test_what_it_learned_is_written_as_it_was_read(folder):
    before = learned_rows(folder)
    with contextlib.closing(Store(folder)) as store:
        assert store.recall("default 19", BACKOFFS)["affine-loop-coalescing"].cost == 122
        rows = [each.row(store.recall("default 19", each)) for each in (BACKOFFS, GROUPS, UNFINISHED)]
        store.remember("default 19", *rows)
    assert all(before.values()) and learned_rows(folder) == before


def test_a_resumed_run_calls_none_of_its_bugs_new_and_goes_on_learning(folder, mlir):
    met = {bug["id"]: bug["new"] for bug in resume(folder, "scf-for-loop-peeling", 64)["findings"]}
    assert "393e4c97" in met and not any(met.get(id) for id in KINDS)
    backoffs = learned_rows(folder)["backoff"]
    assert backoffs["scf-for-loop-peeling"]["programs"] == 40 + 64 and backoffs["scf-for-loop-peeling"]["waste"] > 20
    assert backoffs["affine-loop-coalescing"]["waste"] == 122


def test_a_resumed_run_finishes_the_reduction_that_was_cut_off(folder, mlir):
    (bug,) = resume(folder, "cse", 16)["findings"]
    assert (bug["kind"], bug["reduced"], bug["new"], bug["known"]) == ("invalid-ir", True, False, "peel-non-index-loop")
    with contextlib.closing(Store(folder)) as store:
        assert {each.id for each in store.bugs()} == KINDS.keys() - {CUT_OFF} | {bug["id"]}
    assert not (folder / CUT_OFF).exists() and learned_rows(folder)["unfinished"] == {}


def test_the_atheris_engine_resumes_from_its_inputs(folder, mlir):
    def inputs():
        return {path.read_bytes() for path in folder.glob("corpus/*")}

    before = inputs()
    settings = Settings(mlir.spec, folder, 1, 1, ("cse",), programs=64, engine="atheris", reduce=False)
    campaign = Campaign(settings, lambda progress: None, lambda entry: None)
    assert len(before) == 3 and set(campaign.setup.corpus) == before
    assert campaign.run().tallies["cse"].ran == 64 and inputs() > before


def test_the_plugin_gives_the_same_verdicts(tmp_path, mlir):
    target = wrapper(tmp_path, WRONG_XOR)
    status, result = cli_json("check", FIXTURES / "plugin_cases.mlir", "--plugin", PLUGIN, "--target", target)
    assert (status, result["checks"], result["errors"]) == (1, 11, [])
    assert [(each["line"], each["kind"], each["message"]) for each in result["findings"]] == [
        (1, "miscompile", "main() = -4, not -1"),
        (11, "miscompile", "main() = -6, not -5"),
        (33, "miscompile", "main() = 0, not 3"),
        (66, "miscompile", "main() = 18, not 19"),
        (82, "miscompile", "main() = 72, not 75"),
        (96, "miscompile", "main() = 29, not 31"),
        (122, "oracle-mismatch", "against the model, MLIR has an allocation in another place"),
    ]
    assert result["inconclusive"] == {"input has undefined behaviour": 1, "my.divide does not say how it rounds": 1}


def test_the_plugins_builder_makes_programs_that_are_judged(tmp_path, mlir):
    assert "math.ipowi" in cli("generate", "--plugin", PLUGIN, "--count", 10).stdout
    run = ["run", "--plugin", PLUGIN, "--pipeline", "cse", "--programs", 48, "--seed", 1, "-j", 1]
    status, result = cli_json(*run, cwd=tmp_path)
    assert (status, result["checks"], result["findings"], result["inconclusive"]) == (0, 48, [], {})


def test_reading_leaves_the_folder_in_format_1(folder, tmp_path):
    before = (folder / "campaign.sqlite").read_bytes()
    assert cli("report", folder, "--out", tmp_path / "report").returncode == 0
    assert (folder / "campaign.sqlite").read_bytes() == before


def test_a_run_gives_its_bugs_their_culprits_and_they_merge_with_those_of_a_fresh_folder(folder, tmp_path, mlir):
    files = {path: path.read_bytes() for path in folder.glob("*/repro.mlir") if path.parent.name != CUT_OFF}
    untouched = shutil.copytree(folder, tmp_path / "untouched")
    (tmp_path / "known.toml").write_text('[[bug]]\nid = "393e4c97"\nname = "ours"\n')
    run = ["run", "--pipeline", "scf-for-loop-peeling", "--programs", 24, "--seed", 1, "--known-bugs", "known.toml"]
    old, fresh = (
        next(bug for bug in cli_json(*run, "--out", out, cwd=tmp_path)[1]["findings"] if bug["known"] == "ours")
        for out in (folder, "fresh")
    )
    assert (old["id"], old["new"], old["culprit"]["pattern"]) == ("393e4c97", False, "ForLoopPeelingPattern")
    assert fresh["id"] in old["aliases"] and old["id"] in fresh["aliases"]
    assert {path: path.read_bytes() for path in files} == files
    with contextlib.closing(sqlite3.connect(folder / "campaign.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
    for stored in (folder, untouched):
        cli("report", stored, "fresh", "--out", "report", cwd=tmp_path)
        rows = [row for row in (tmp_path / "report/summary.md").read_text().splitlines() if old["id"] in row]
        assert len(rows) == 1 and fresh["id"] in rows[0]


def test_a_stored_bug_that_was_only_taken_for_a_known_one_is_known_no_longer(folder, tmp_path, mlir):
    edit, text = CANONICALIZE_FAULTS["index_cast loses its sign"]
    target = miscanonicalizing(tmp_path, executable_of(mlir).path, edit)
    with contextlib.closing(sqlite3.connect(folder / "campaign.sqlite")) as db, db:
        db.execute("DELETE FROM bugs WHERE id != '818c4693'")
        db.execute("DELETE FROM learned")
        key = "miscompile semantics canonicalize arith.index_cast"
        db.execute("UPDATE bugs SET id = '21c8bda0', key = ?, fields = json_set(fields, '$.id', '21c8bda0')", (key,))
    ((folder / "818c4693").rename(folder / "21c8bda0") / "repro.mlir").write_text(f"// pipeline: canonicalize\n{text}")
    cli("run", "--pipeline", "cse", "--programs", 16, "--target", target, "--out", folder)
    with contextlib.closing(Store(folder)) as store:
        (bug,) = store.bugs()
    assert (bug.id, bug.fields["known"], bug.fields["resembles"]) == ("21c8bda0", None, ["canon-index-cast-roundtrip"])
