"""Campaign folders that are damaged, read-only or left by a kill."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import subprocess
import time

import pytest
from support import COMMAND, cli, cli_json

from mlirfuzz.fuzz.campaign import database
from mlirfuzz.fuzz.campaign.database import DATABASE, Damaged
from mlirfuzz.fuzz.campaign.rebuild import rebuild
from mlirfuzz.fuzz.campaign.store import Store
from mlirfuzz.fuzz.cli import replay
from mlirfuzz.fuzz.errors import UserError
from mlirfuzz.fuzz.triage.known import listed_in

RUN = ["run", "--pipeline", "scf-for-loop-peeling", "--seed", 1, "--programs", 32, "-j", 1, "--out"]


@pytest.fixture(scope="module")
def sound(tmp_path_factory, mlir):
    folder = tmp_path_factory.mktemp("sound")
    assert cli_json(*RUN, folder)[1]["findings"]
    return folder


@pytest.fixture
def folder(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "out")


def fields_in(folder):
    with contextlib.closing(Store(folder)) as store:
        return {bug.id: bug.fields for bug in store.bugs()}


def test_a_database_that_is_cut_anywhere_is_damaged_and_left_alone(folder):
    whole = (folder / DATABASE).read_bytes()
    for size in [*range(0, len(whole), 512), 1, 99, len(whole) - 1000, len(whole) - 1]:
        (folder / DATABASE).write_bytes(whole[:size])
        with pytest.raises(Damaged):
            Store(folder, create=True)
        assert (folder / DATABASE).read_bytes() == whole[:size]


@pytest.mark.parametrize("garbage", [b"\xff", b"\0", b"x"])
@pytest.mark.parametrize("place", [b"SQLite format", b"tallies TEXT", b'"title"', b'"changed"', b'"fruitless"'])
def test_garbage_in_a_database_is_damage(folder, place, garbage):
    (folder / DATABASE).write_bytes(
        (folder / DATABASE).read_bytes().replace(place, place[:1] + garbage * 3 + place[4:])
    )
    with pytest.raises(Damaged):
        Store(folder)


@pytest.mark.parametrize("content", [None, b"", database.image()], ids=["missing", "no bytes", "no rows"])
def test_no_command_takes_a_lost_database_for_an_empty_one(folder, content):
    (folder / DATABASE).unlink()
    if content is not None:
        (folder / DATABASE).write_bytes(content)
    for command in (RUN, ["replay"], ["report"]):
        done = cli(*command, folder)
        assert done.returncode == 2 and f"mlirfuzz rebuild {folder}" in done.stderr


def test_a_rebuilt_folder_has_its_bugs_and_keeps_the_damaged_file(folder):
    def essence(bugs):
        names = ("id", "kind", "check", "pipeline", "message", "title", "ops", "version", "flaky", "known", "reduced")
        return {id: [fields[name] for name in names] for id, fields in bugs.items()}

    before = fields_in(folder)
    for damage, kept in ((b"first", "damaged"), (b"second", "damaged-2")):
        (folder / DATABASE).write_bytes(damage)
        assert cli("rebuild", folder).returncode == 0
        assert (folder / f"{DATABASE}.{kept}").read_bytes() == damage
    assert essence(fields_in(folder)) == essence(before)
    assert cli("report", folder).returncode == 0
    assert {row["id"] for row in cli_json("replay", folder)[1]["findings"]} == set(before)
    assert {(row["id"], row["new"]) for row in cli_json(*RUN, folder)[1]["findings"]} == {(id, False) for id in before}


def test_a_bug_that_has_lost_files_keeps_its_id(folder):
    ids = sorted(fields_in(folder))
    for path in (folder / DATABASE, folder / ids[0] / "repro.mlir", folder / ids[0] / "generic.mlir"):
        path.unlink()
    assert rebuild(folder) == (ids, None) and sorted(fields_in(folder)) == ids


def test_a_sound_database_is_not_rebuilt(folder):
    with pytest.raises(UserError, match="not damaged"):
        rebuild(folder)


def test_runs_that_start_at_once_on_a_fresh_folder_share_it(tmp_path):
    def start():
        barrier.wait()
        Store(tmp_path / "out", create=True).start_run("t", "19", 0)

    context = multiprocessing.get_context("fork")
    barrier, processes = context.Barrier(8), [context.Process(target=start) for _ in range(8)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    with contextlib.closing(Store(tmp_path / "out")) as store:
        assert len(store.runs()) == 8


def test_replay_works_on_a_database_that_it_cannot_write(folder, mlir, monkeypatch, capsys):
    def read_only(folder, create):  # permissions would not bind root
        return database.sqlite3.connect(f"{(folder / DATABASE).as_uri()}?mode=ro", uri=True, isolation_level=None)

    monkeypatch.setattr(database, "connect", read_only)
    assert replay.run(folder, [mlir.spec], False) == 1
    output = capsys.readouterr()
    assert "alive" in output.out and "read-only" in output.err


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ('id = "3F9C2A1B"', "'3F9C2A1B'.*upper case.*3f9c2a1b"),
        ('id = "3f9c2a1b "', "white space"),
        ('id = "3f9c"', "'3f9c'.*8 hexadecimal digits"),
        ("id = 12345678", "12345678.*quotes around its id"),
        ('id = "3f9c2a1b"\nnote = "x"', "3f9c2a1b.*unknown key 'note'"),
        ('name = "ours"', "ours.*no id"),
    ],
)
def test_a_bad_known_bug_is_named_with_what_is_wrong(tmp_path, entry, says):
    (tmp_path / "known.toml").write_text(f'[[bug]]\nid = "00000000"\n[[bug]]\n{entry}\n')
    with pytest.raises(UserError, match=f"number 2 .*{says}"):
        listed_in(tmp_path / "known.toml")


def test_a_kill_leaves_no_temporary_folder(tmp_path, mlir):
    command = [*COMMAND, "run", "--pipeline", "cse", "--engine", "atheris", "-j", "1", "--out", tmp_path / "out"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}, start_new_session=True) as process:
        while not list(tmp_path.glob("mlirfuzz-*/*")):
            assert process.poll() is None
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGKILL)
    for _ in range(100):
        time.sleep(0.1 * len(list(tmp_path.glob("mlirfuzz-*"))))
    assert list(tmp_path.glob("mlirfuzz-*")) == []
