"""Each bug in corpus/ has the id that the first release gave it. Users' folders and lists hold those ids."""

import json
from pathlib import Path

import pytest
from support import CORPUS

from mlirfuzz.fuzz.checks.findings import stable_id
from mlirfuzz.fuzz.checks.inspection import Request, inspect
from mlirfuzz.fuzz.inputs.sources import Chunk
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.triage.identity import identify, own_key

RELEASED = json.loads((Path(__file__).parents[1] / "fixtures/corpus-ids.json").read_text())
"""Per file and MLIR version: the ids of its findings and that of the first once reduced, unless it hangs."""


def ids_of(target, text):
    checker, _, _, report = next(inspect(target, Chunk("case", 1, text, text), Request()))
    first = report.findings[0]
    found = [stable_id(identify(finding).key) for finding in report.findings]
    if first.kind == "hang":
        return {"found": found, "reduced": None}
    return {
        "found": found,
        "reduced": stable_id(own_key(first) or identify(reduce_finding(checker, first).finding).key),
    }


@pytest.mark.parametrize("case", RELEASED)
def test_a_known_bug_keeps_its_id(request, case):
    name, release = case.split(" on ")
    (path,) = CORPUS.rglob(f"{name}.mlir")
    target = request.getfixturevalue("mlir" if release == "19" else "mlir22")
    if not RELEASED[case]["reduced"]:
        target = open_target(TargetSpec(target.spec.name, timeout=1))
        request.addfinalizer(target.close)
    assert ids_of(target, path.read_text()) == RELEASED[case]
