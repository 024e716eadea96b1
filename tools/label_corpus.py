"""Fills in the `bad`, `good` and `matches` headers of files in corpus/, by running them on real MLIRs.

    python tools/label_corpus.py corpus/new.mlir --target 19=default --target 22=mlir-opt-22

It only adds: a version that a file lists already keeps its verdict. With `--variant`, a file gains the key of another
reproducer, which you have found to have the same cause.
"""

import argparse
import re
from pathlib import Path

from mlirfuzz.fuzz.checks.inspection import Request, inspect
from mlirfuzz.fuzz.errors import UserError
from mlirfuzz.fuzz.inputs.sources import Chunk
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.triage.diagnosis import diagnose

CORPUS = Path(__file__).parents[1] / "corpus"


def first_report(target, path):
    text = path.read_text()
    checker, _, _, report = next(inspect(target, Chunk(str(path), 1, text, text), Request()))
    return checker, report


def add_key(path, version, checker, finding):
    """A key belongs to one of the files that are bad on a version."""
    text = path.read_text()
    others = (each.read_text() for each in CORPUS.rglob("*.mlir"))
    listed = "".join([text, *(each for each in others if re.search(f"// bad:.*{version}", each))])
    if f"// matches: {diagnose(checker, finding).identity.key}\n" in listed:  # that saves a reduction
        return
    key = diagnose(checker, reduce_finding(checker, finding).finding, deadline=float("inf")).identity.key
    end = [*re.finditer(r"(?m)^// (source|matches):.*\n", text)][-1].end()  # the first one gives the id
    if (line := f"// matches: {key}\n") not in listed:
        path.write_text(text[:end] + line + text[end:])


def label(path, version, target, with_keys):
    text = path.read_text()
    chunk = Chunk(str(path), 1, text, text)
    listed = {name: chunk.header(name).split() for name in ("bad", "good")}
    if version in listed["good"] or (version in listed["bad"] and not with_keys):
        return
    try:
        checker, report = first_report(target, path)
    except UserError:  # this version lacks the pass or the syntax
        return
    wanted = chunk.header("invariant") or ""  # a program can break several
    findings = [finding for finding in report.findings if wanted in finding.signature.text]
    if findings and not {finding.kind for finding in findings} & set(chunk.header("kind").split()):
        print(f"{path}: {version} fails in another way ({findings[0].kind}), so it is not listed")
        return
    verdict = "bad" if findings else None if report.refused or report.inconclusive else "good"
    if verdict and version not in listed["bad"]:
        versions = " ".join(sorted([*listed[verdict], version]))
        path.write_text(re.sub(rf"(?m)^// {verdict}:.*", f"// {verdict}: {versions}", text))
    if findings and with_keys:
        add_key(path, version, checker, findings[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--target", action="append", required=True, metavar="VERSION=TARGET")
    parser.add_argument("--no-keys", action="store_true", help="leave out `matches`, which takes a reduction")
    parser.add_argument("--variant", type=Path, metavar="REPRODUCER")
    options = parser.parse_args()
    for version, _, name in (each.partition("=") for each in options.target):
        with open_target(TargetSpec(name, timeout=3)) as target:
            for path in options.files:
                if options.variant:
                    checker, report = first_report(target, options.variant)
                    for finding in report.findings[:1]:
                        add_key(path, version, checker, finding)
                else:
                    label(path, version, target, not options.no_keys)


if __name__ == "__main__":
    main()
