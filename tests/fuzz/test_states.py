"""What is news, over several nights and folders."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import cli, cli_json, wrapper

from mlirfuzz.fuzz.triage.amendments import Tried, with_versions

SEED = "func.func @main(%a: i16, %b: i16) -> i16 {\n%q = arith.xori %a, %b : i16\nreturn %q : i16 }"
FAULT = """
if os.path.exists(sys.argv[0] + '.broken') and any('sccp' in arg for arg in args):
    real(lambda out: out.replace('arith.xori', 'arith.ori'))
"""
RUN = ["run", "--pipeline", "sccp", "--corpus", "seeds", "--programs", 8, "--seed", 1, "-j", 1, "--no-reduce"]


@pytest.fixture(scope="module")
def first_night(tmp_path_factory, mlir):
    folder = tmp_path_factory.mktemp("states")
    (folder / "seeds").mkdir()
    (folder / "seeds/a.mlir").write_text(SEED)
    Path(wrapper(folder, FAULT) + ".broken").touch()
    done = cli(*RUN, "--target", "./faulty-opt", "--out", "out", cwd=folder)
    assert done.returncode == 1 and "mlirfuzz replay out --target iree" in done.stderr
    return folder


@pytest.fixture
def night(first_night, tmp_path, monkeypatch):
    """The id of the one bug in `out`."""
    monkeypatch.chdir(shutil.copytree(first_night, tmp_path / "copy"))
    (bug,) = Path("out").glob("*/repro.mlir")
    return bug.parent.name


def call(*args):
    return cli(*args, cwd=Path.cwd())


def status(*folders_and_flags):
    assert call("report", *folders_and_flags, "--out", "report").returncode == 0
    (case,) = ElementTree.parse("report/junit.xml").findall(".//testcase[@classname='bugs']")
    return "news" if case.find("failure") is not None else case.find("skipped").get("message")


def test_a_bug_is_news_until_it_is_marked_known_or_old(night):
    call("run", "--pipeline", "cse", "--programs", 4, "--seed", 1, "--out", "out")
    Path("known.toml").write_text(f'[[bug]]\nid = "{night}"\nname = "ours"')
    assert status("out") == status("out", "--since", "1h") == "news"
    assert (
        status("out", "--since", "2999-01-01") == "old" and status("out", "--known-bugs", "known.toml") == "known: ours"
    )
    for words, expected in (
        (["filed", night, "--link", "https://example.org/1"], "filed: https://example.org/1"),
        ([night[:5], "wontfix"], "won't fix: https://example.org/1"),
        (["open", night], "news"),
    ):
        assert call("mark", "out", *words).returncode == 0 and status("out") == expected


@pytest.mark.parametrize(
    "words", [["mark", "out", "filed", "ffffffff"], ["mark", "out", "a"], ["report", "out", "--since", "x"]]
)
def test_bad_words_are_an_error(night, words):
    assert call(*words).returncode == 2 and status("out") == "news"


def test_the_latest_mark_survives_merging_and_a_rebuild(night):
    shutil.copytree("out", "shard")
    call("mark", "out", "seen", night)
    assert status("shard", "out") == "seen"
    call("mark", "shard", "duplicate", night)
    Path("shard/campaign.sqlite").write_text("garbage")
    assert call("rebuild", "shard").returncode == 0 and status("shard") == status("out", "shard") == "duplicate"


@pytest.mark.parametrize("seen_by", ["replay", "run", "another shard"])
def test_one_that_comes_back_after_a_fix_is_news_again(night, seen_by):
    call("mark", "out", "filed", night)
    Path("faulty-opt.broken").unlink()
    assert call("replay", "out", "--target", "./faulty-opt").returncode == 0 and status("out") == "filed"
    assert "Already fixed" in Path("out", night, "report.md").read_text()
    Path("faulty-opt.broken").touch()
    folders = ["out", "shard"] if seen_by == "another shard" else ["out"]
    words = ["replay", "out"] if seen_by == "replay" else [*RUN, "--out", folders[-1]]
    assert cli_json(*words, "--target", "./faulty-opt", cwd=Path.cwd())[0] == 1 and status(*folders) == "news"
    assert "back again" in Path("report/index.html").read_text()
    call("mark", "out", "seen", night)
    assert status(*folders) == "seen"


def test_reasons_not_to_file_stand_under_the_title_for_as_long_as_they_hold(night):
    def head():
        return [line for line in report.read_text().split("\n\n")[1:3] if "Already" in line or "Reported" in line]

    report = Path("out", night, "report.md")
    version = re.search("Affected: MLIR (.*)", report.read_text())[1]
    for link in ("https://example.org/1", "https://example.org/2", "<b>ticket 3"):
        call("mark", "out", "filed", night, "--link", link)
    assert head() == ["> **Reported before:** <https://example.org/2>"]
    Path("faulty-opt.broken").unlink()
    call("replay", "out", "--target", "./faulty-opt")
    assert head()[0] == f"> **Already fixed** in MLIR {version} (a later build)."
    assert f"- Affected: MLIR {version}\n- Not affected: MLIR {version} (a later build)\n" in report.read_text()
    Path("faulty-opt.broken").touch()
    call(*RUN, "--target", "./faulty-opt", "--out", "shard")
    assert status("out", "shard") == "news" and "Already fixed" not in Path("report/junit.xml").read_text()
    call("replay", "out", "--target", "./faulty-opt")
    assert head() == ["> **Reported before:** <https://example.org/2>"]


def test_bugs_of_a_pass_that_the_target_lacks_share_one_reason(night):
    repro = Path("out", night, "repro.mlir")
    repro.write_text(repro.read_text().replace("sccp", "no-such-pass"))
    done = call("replay", "out", "--target", "./faulty-opt")
    assert done.returncode == 2 and "has no pass 'no-such-pass'" in done.stderr and night not in done.stderr


def test_a_fix_is_dated_to_the_first_version_that_has_it():
    tried = [Tried("18.1.0", False), Tried("19.1.7", True), Tried("22.1.8", False), Tried("24.0.0git", False)]
    assert with_versions("# Title\n\nText\n", tried).startswith(
        "# Title\n\n> **Already fixed** in MLIR 22.1.8.\n\nText"
    )


def test_a_new_entry_of_a_known_bug_has_its_link(night):
    Path("known.toml").write_text(f'[[bug]]\nid = "{night}"\nlink = "https://example.org/7"')
    call(*RUN, "--target", "./faulty-opt", "--out", "other", "--known-bugs", "known.toml")
    assert "**Reported before:** <https://example.org/7>" in Path("other", night, "report.md").read_text()
