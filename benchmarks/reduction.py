"""Reduces unreduced findings with mlirfuzz, and with mlir-reduce given the same test.

mlir-reduce is from MLIR 22, so its test script reruns the failure on the target that we reduce on. The
script is a small client of this process: a whole `mlirfuzz check` per candidate would only slow it down.
"""

import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from common import arguments, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.catalogue import CATALOGUE
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.triage.reproducer import readable
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.execution.reference import THOROUGH
from mlirfuzz.oracle.ir import parse

PASSES = (
    *(
        "canonicalize",
        "remove-dead-values",
        "int-range-optimizations",
        "arith-expand",
        "scf-for-loop-peeling",
    ),
    *(
        "scf-for-loop-range-folding",
        "affine-loop-coalescing",
        "loop-invariant-code-motion",
        "scf-parallel-loop-tiling",
    ),
)
CLIENT = """#!{python} -S
import socket, sys
with socket.create_connection(("127.0.0.1", {port})) as server:
    server.sendall(sys.argv[-1].encode())
    sys.exit(server.recv(1) == b"y")  # mlir-reduce takes 1 for interesting
"""


def unreduced(checker, name, wanted):
    """The first findings of a pass, with no two-thirds of them in one group. Hangs only measure the timeout."""
    entry, found, groups = CATALOGUE[name], [], Counter()
    variants = checker.target.available(entry.variants())
    limits = Limits(checker.target.major, damping={"spin-loops": 0})
    for batch in range(40 if variants else 0):
        profile = entry.profiles[batch % len(entry.profiles)]
        cases = [Case(generate(seeded_bytes(name, batch, i), profile, limits).module) for i in range(25)]
        for report in checker.with_timeout(0.5).check(cases, (variants[batch % len(variants)],)):
            for finding in report.findings:
                if finding.kind != "hang" and groups[finding.group] < 3 and (confirmed := checker.confirm(finding)):
                    groups[finding.group] += 1
                    found.append(confirmed)
                if len(found) == wanted:
                    return found
    return found


def with_mlir_reduce(target_name, finding, limit):
    """The size of its result, or why there is none."""

    def serve():
        with target_named(target_name, 2) as target:
            checker = Checker(target)
            while path := (client := server.accept()[0]).recv(4096).decode():
                case = checker.load(Path(path).read_text(), call=finding.call)
                found = checker.check([case], finding.pipeline)[0].findings if case else []
                same = any((f.kind, f.signature) == (finding.kind, finding.signature) for f in found)
                client.sendall(b"y" if same else b"n")
                client.close()

    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as server:
        folder, thread = Path(name), threading.Thread(target=serve, daemon=True)
        thread.start()
        (folder / "test").write_text(CLIENT.format(python=sys.executable, port=server.getsockname()[1]))
        (folder / "test").chmod(0o755)
        with target_named(target_name) as target:
            (folder / "in.mlir").write_text(readable(target, finding.program))
        command = ["mlir-reduce-22", "in.mlir", f"-reduction-tree=traversal-mode=0 test={folder / 'test'}"]
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=limit)
            failure = "crashes" if done.returncode < 0 else "fails" if done.returncode or not done.stdout else ""
        except subprocess.TimeoutExpired:
            failure = "runs out of time"
        socket.create_connection(server.getsockname()).close()
        thread.join()
    if failure:
        return failure
    with target_named("mlir-opt-22") as printer:
        printed = printer.run_one(done.stdout)
    return parse(printed.text).size() if printed.status == "ok" else "leaves invalid IR"


def fails(target, finding):
    checker = Checker(target)
    case = target.available(finding.pipeline) and checker.load(finding.program, THOROUGH, finding.call)
    return bool(case and checker.check([case], finding.pipeline)[0].findings)


def main():
    options = arguments(__doc__, per_pass=4, rival_seconds=20, later="mlir-opt-22")
    rival = options.rival_seconds and shutil.which("mlir-reduce-22")
    rows, problems = [], Counter()
    with target_named(options.target) as target, target_named(options.later, 3) as later:
        checker = Checker(target)
        for finding in (each for name in PASSES for each in unreduced(checker, name, options.per_pass)):
            start = time.monotonic()
            result = reduce_finding(checker, finding).finding
            seconds, size = time.monotonic() - start, parse(result.program).size()
            theirs = with_mlir_reduce(options.target, finding, options.rival_seconds) if rival else "was not run"
            fixed = not fails(later, finding)
            notes = {
                "no longer fails": not fails(target, result),
                "fails where its input is fixed": fixed and fails(later, result),
                "shrinks again": reduce_finding(checker, result).finding.program != result.program,
                "larger than mlir-reduce's": isinstance(theirs, int) and size > theirs,
                "input fixed later": fixed,
                f"mlir-reduce {theirs}": isinstance(theirs, str),
            }
            problems.update(name for name, applies in notes.items() if applies)
            rows.append((parse(finding.program).size(), size, seconds, theirs))
            said = ", ".join(name for name, applies in notes.items() if applies)
            print(
                f"{finding.passes:28}{finding.kind:11}{rows[-1][0]:4} ->{size:3}{seconds:5.1f} s"
                f"  mlir-reduce {theirs if isinstance(theirs, int) else '-':>3}  {said}",
                flush=True,
            )
    before, after, seconds = (statistics.median(row[column] for row in rows) for column in range(3))
    print(f"{len(rows)} findings, medians: {before} ops -> {after} in {seconds:.1f} s; {dict(problems)}")
    if both := [row for row in rows if isinstance(row[3], int)]:
        before, ours, _, theirs = map(statistics.median, zip(*both, strict=True))
        print(f"mlir-reduce gives a result for {len(both)}. Medians on those: {before} ops -> {theirs}, ours {ours}")


if __name__ == "__main__":
    main()
