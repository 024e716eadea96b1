import os
import shutil
from xml.etree import ElementTree

import pytest
from support import cli, cli_json, wrapper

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


def test_the_page_in_a_browser(report):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("no chromium on PATH")
    folder, findings = report
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"]).new_page()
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
