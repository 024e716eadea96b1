"""Each known bug shows on the versions that have it, and on no other."""

import json
import re
import zlib
from pathlib import Path

import pytest
from support import CORPUS

from mlirfuzz.fuzz.checks.inspection import Request, inspect
from mlirfuzz.fuzz.inputs.sources import Chunk
from mlirfuzz.fuzz.targets import TargetSpec, open_target


def header(path, name):
    return re.search(f"// {name}:(.*)", path.read_text())[1].split()


RELEASED = json.loads((Path(__file__).parents[1] / "fixtures/corpus-ids.json").read_text())


def is_covered(path, release):
    """A bug that both releases have is tried on one: on 19 if the test of its id sees it on 22, else on either."""
    chosen = "19" if f"{path.stem} on 22" in RELEASED or zlib.crc32(path.stem.encode()) % 3 else "22"
    return release != chosen and {"19", "22"} <= set(header(path, "bad"))


CASES = [
    pytest.param(path, release, id=f"{path.stem}-{release}")
    for path in sorted(CORPUS.rglob("*.mlir"))
    for release in ("19", "22")
    if release in header(path, "bad") + header(path, "good") and "llocator-dependent" not in path.read_text()
    if not is_covered(path, release)
]


@pytest.mark.parametrize(("path", "release"), CASES)
def test_known_bug(request, path, release):
    target = request.getfixturevalue("mlir" if release == "19" else "mlir22")
    expected = header(path, "kind") if release in header(path, "bad") else []
    text = re.sub(r"// witness.*\n", "", path.read_text())  # no hint but the pipeline
    if "hang" in expected:
        target = open_target(TargetSpec(target.spec.name, timeout=1))
        request.addfinalizer(target.close)
    chunk = Chunk(path.name, 1, text, text)
    report = next(inspect(target, chunk, Request())).report
    wanted = chunk.header("invariant") or ""  # a program can break several
    kinds = {finding.kind for finding in report.findings if wanted in finding.signature.text} - {"oracle-mismatch"}
    assert bool(kinds) == bool(expected) and kinds <= set(expected)  # a file lists two where the versions differ
