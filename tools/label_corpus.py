"""Fills in the `bad`, `good` and `matches` headers of files in corpus/, by running them on real MLIRs.

    python tools/label_corpus.py corpus/new.mlir --target 19=default --target 22=mlir-opt-22

It only adds: a version that a file lists already keeps its verdict.
"""

import argparse
import re
from pathlib import Path

from mlirfuzz.fuzz.checks.inspection import Request, inspect
from mlirfuzz.fuzz.errors import UserError
from mlirfuzz.fuzz.inputs.sources import Chunk
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.triage.identity import identify, own_key


def label(path, version, target, with_keys):
    text = path.read_text()
    chunk = Chunk(str(path), 1, text, text)
    listed = {name: chunk.header(name).split() for name in ("bad", "good")}
    if version in listed["good"] or (version in listed["bad"] and not with_keys):
        return
    try:
        checker, _, _, report = next(inspect(target, chunk, Request()))
    except UserError:  # this version lacks the pass or the syntax
        return
    wanted = chunk.header("invariant") or ""  # a program can break several
    findings = [finding for finding in report.findings if wanted in finding.signature.text]
    verdict = "bad" if findings else None if report.refused or report.inconclusive else "good"
    if verdict and version not in listed["bad"]:
        versions = " ".join(sorted([*listed[verdict], version]))
        text = re.sub(rf"(?m)^// {verdict}:.*", f"// {verdict}: {versions}", text)
    for finding in findings[:1] if with_keys else ():
        line = f"// matches: {own_key(finding) or identify(reduce_finding(checker, finding).finding).key}\n"
        if line not in text:
            text = re.sub(r"(?m)^// source:.*\n", lambda source, line=line: source[0] + line, text)
    path.write_text(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--target", action="append", required=True, metavar="VERSION=TARGET")
    parser.add_argument("--no-keys", action="store_true", help="leave out `matches`, which takes a reduction")
    options = parser.parse_args()
    for version, _, name in (each.partition("=") for each in options.target):
        with open_target(TargetSpec(name, timeout=3)) as target:
            for path in options.files:
                label(path, version, target, not options.no_keys)


if __name__ == "__main__":
    main()
