"""Each bug in corpus/ is recognised, and answers to the id that the first release gave it."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from support import CORPUS

from mlirfuzz.fuzz.checks.inspection import Request, inspect
from mlirfuzz.fuzz.inputs.sources import Chunk
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.triage.diagnosis import diagnose
from mlirfuzz.fuzz.triage.identity import former_id, own_key
from mlirfuzz.fuzz.triage.naming import Naming
from mlirfuzz.fuzz.triage.shipped import shipped

RELEASED = json.loads((Path(__file__).parents[1] / "fixtures/corpus-ids.json").read_text())
"""Per file and MLIR version: the ids of its findings and that of the first once reduced, unless it hangs."""


@pytest.mark.parametrize("case", RELEASED)
def test_a_known_bug_keeps_its_id(request, case):
    name, release = case.split(" on ")
    (path,) = CORPUS.rglob(f"{name}.mlir")
    target, old = request.getfixturevalue("mlir" if release == "19" else "mlir22"), RELEASED[case]
    if not old["reduced"]:
        target = open_target(TargetSpec(target.spec.name, timeout=1))
        request.addfinalizer(target.close)
    text = path.read_text()
    checker, _, _, report = next(inspect(target, Chunk("case", 1, text, text), Request()))
    assert [former_id(finding) for finding in report.findings] == old["found"]
    if (
        not old["reduced"]
        or old["reduced"] not in shipped(release)
        or (release == "22" and f"{name} on 19" in RELEASED)
    ):
        return  # once is enough, and 19 is the quicker
    first = report.findings[0]
    reduced = first if own_key(first) else reduce_finding(checker, first).finding
    named = Naming(release).name(diagnose(checker, reduced, deadline=float("inf")).identity)
    assert old["reduced"] in named.ids and Naming(release).known(named)


def test_no_two_bugs_share_an_id():
    bugs = {bug.name: bug for release in ("19", "20", "21", "22", None) for bug in shipped(release).values()}
    assert [id for id, count in Counter(bug.ids[0] for bug in bugs.values()).items() if count > 1] == []


@pytest.mark.parametrize("release", ["19", "20", "21", "22", "trunk"])
def test_no_two_bugs_of_one_release_share_a_key(release):
    texts = [path.read_text() for path in CORPUS.rglob("*.mlir")]
    alive = [text for text in texts if re.search(f"// bad:.*{release}", text)]
    keys = Counter(key for text in alive for key in re.findall("// matches: (.*)", text))
    assert [key for key, count in keys.items() if count > 1] == []
