import contextlib
import json
import os
import re
import shutil
from xml.etree import ElementTree

import pytest
from support import cli, cli_json, wrapper

from mlirfuzz.fuzz.campaign import database
from mlirfuzz.fuzz.campaign.store import Store

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def report(tmp_path_factory, mlir):
    """Two shards. One finds a bug in a seed that holds markup, and the other finds known ones."""
    folder = tmp_path_factory.mktemp("report")
    (folder / "seeds").mkdir()
    (
        folder / "seeds/a.mlir"
    ).write_text(f"""func.func @main(%a: i16, %c: i1) -> i16 attributes {{note = "{HOSTILE}"}} {{
      %k = arith.constant 5 : i16
      cf.cond_br %c, ^divide, ^end(%a : i16)
    ^divide:
      %q = arith.xori %a, %k : i16
      cf.br ^end(%q : i16)
    ^end(%r: i16):
      return %r : i16
    }}""")
    wrong = "if any('sccp' in arg for arg in args): real(lambda out: out.replace('arith.xori', 'arith.ori'))"
    first = [
        "--target",
        wrapper(folder, wrong),
        "--pipeline",
        "sccp",
        "--corpus",
        "seeds",
        "--no-reduce",
        "--out",
        "one",
    ]
    second = ["--pipeline", "scf-for-loop-peeling", "--out", "two"]
    results = [cli_json("run", *shard, "--programs", 16, "--seed", 1, cwd=folder)[1] for shard in (first, second)]
    assert cli("report", "one", "two", "--out", "report", cwd=folder).returncode == 0
    return folder / "report", [finding for result in results for finding in result["findings"]]


def test_junit_and_markdown_count_only_new_bugs_as_failures(report):
    folder, findings = report
    new = [finding["id"] for finding in findings if not finding["known"]]
    cases = ElementTree.parse(folder / "junit.xml").findall(".//testcase[failure]")
    assert sorted(case.get("name").split()[0] for case in cases) == sorted(new) != []
    assert (folder / "summary.md").read_text().startswith(f"# mlirfuzz: {len(new)} new of {len(findings)} bugs")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


def test_the_page_in_a_browser(report, browser):
    folder, findings = report
    with browser.new_page() as page:
        happenings = []
        for event in ("dialog", "pageerror", "request"):
            page.on(event, lambda what: happenings.append(getattr(what, "url", what)))
        page.goto(url := (folder / "index.html").as_uri())
        bugs = page.locator(".bug")
        assert bugs.count() == len(findings) and bugs.first.locator(".tag").inner_text() == "new"
        assert HOSTILE in bugs.first.locator("pre").first.inner_text() and page.locator("img").count() == 0
        assert bugs.first.locator(".graph rect").count() >= 3 and bugs.first.locator(".gi").count() > 0
        assert page.locator("#timeline polyline").count() == 1 and "sccp" in page.locator("#passes").inner_text()
        bugs.first.locator(".issue summary").click()
        bugs.first.locator("button").click()
        assert page.evaluate("getSelection().toString()").startswith("# [mlir] Wrong code")
        assert happenings == [url]


@pytest.fixture(scope="module")
def thousand(report):
    """Copies of a real bug, with other ids, passes and kinds. The first has lost its text."""
    real = report[0].parent / "one"
    with contextlib.closing(Store(real)) as store:
        model = store.bugs()[0]
    folder, rows = real.with_name("thousand"), []
    for n in range(1000):
        id, kind = f"{n:08x}", ("leak", "crash", "miscompile")[n % 3]
        fields = model.fields | {"id": id, "kind": kind, "culprit": {"pass": f"pass-{n % 10}"}, "aliases": []}
        rows.append((id, f"key {n}", json.dumps(fields), True, 1e9 + n, 1, 1, n))
        (folder / id).mkdir(parents=True)
        (folder / id / "repro.mlir").write_text(model.read("repro.mlir") + "// padding\n" * 120)
        (folder / id / "report.md").write_text(model.read("report.md") * bool(n))
    (folder / database.DATABASE).write_bytes(database.image(rows))
    assert cli("mark", folder, "filed", "00000002", "--link", "https://example.org/2").returncode == 0
    assert cli("report", folder).returncode == 0
    return folder / "report"


def test_a_summary_stays_under_githubs_limit_and_names_every_bug(thousand):
    summary = (thousand / "summary.md").read_text()
    assert 800_000 < len(summary.encode()) < 2**20 and all(f"{n:08x}" in summary for n in range(1000))


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_an_overview_of_a_thousand_bugs_filters_sorts_and_links(thousand, browser, width, scheme):
    with browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme) as page:
        page.goto((thousand / "index.html").as_uri() + "#00000000")
        rows = page.locator("#overview tbody tr:not([hidden])")
        linked = page.locator('[id="00000000"]')
        assert "no text to file" in linked.inner_text() and linked.locator("button").count() == 0
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (background == "rgb(255, 255, 255)") == (scheme == "light")
        assert rows.count() == 1000 and rows.first.get_attribute("data-kind") == "miscompile"
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.select_option("[name=pass]", "pass-2")
        page.select_option("[name=kind]", "miscompile")
        assert page.locator("#shown").inner_text() == "34 of 1000" and rows.count() == 34
        page.select_option("[name=state]", "filed")
        rows.locator("a").click()
        opened = page.locator(".bug[open]:not([hidden])")
        assert (
            opened.get_attribute("id") == "00000002" and opened.locator("a[href='https://example.org/2']").is_visible()
        )
        assert "Right" in opened.inner_text() and page.evaluate("document.documentElement.scrollWidth") <= width
        for name in ("kind", "state"):
            page.select_option(f"[name={name}]", "")
        for kind in ("miscompile", "leak"):
            page.locator("#overview th:nth-child(2) button").click()
            assert rows.first.get_attribute("data-kind") == kind


def test_the_page_lists_a_pass_that_never_ran_and_the_share_that_was_judged(tmp_path, mlir):
    flags = ["--pipeline", "cse", "--pipeline", "mem2reg", "--programs", 4, "--seed", 1, "-j", 1, "--out", "out"]
    cli("run", *flags, cwd=tmp_path)
    cli("report", "out", cwd=tmp_path)
    table = re.sub(r"(\s|<[^>]*>)+", " ", (tmp_path / "out/report/index.html").read_text().partition('"passes"')[2])
    assert "Ran Judged" in table and "cse 4 100.0%" in table and "mem2reg never ran" in table
