"""Whether the commands in the reports of your own campaign do what the reports say, when run as they are printed.

Those of hangs and of broken invariants are left out, since their exit status and output say nothing.
"""

import contextlib
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from common import arguments, target_named

from mlirfuzz.fuzz.campaign.store import Store
from mlirfuzz.fuzz.triage.issue import ANY_NUMBER, VARIES


def is_as_said(report, kind, script, done):
    if numbers := re.findall(r"# (?:right|wrong): (.*)", script):
        right, printed = numbers[0].split(), done.stdout.split()
        if numbers[1].endswith(ANY_NUMBER):
            return printed[: len(right)] == right and printed[len(right) :] not in ([], right)
        return printed == " ".join(numbers).split()
    if kind == "crash":
        return done.returncode < 0 or done.returncode > 128
    if kind == "invalid-ir":
        said = re.search(r"does not verify: (.{0,30})", report)
        return done.returncode != 0 and said[1] in done.stderr
    shown = re.search(r"(?s)## Wrong output.*?```mlir\n(.*?)```", report)
    return done.returncode == 0 and (VARIES in report or done.stdout.split() == shown[1].split())


def outcomes(report, kind, tools):
    environment = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in re.findall(r"(?s)Save this as `([\w.]+)`.*?```mlir\n(.*?)```", report):
            Path(folder, name).write_text(text)
        for script in re.findall(r"(?s)```sh\n(.*?)```", report):
            done = subprocess.run(
                ["bash", "-c", script], cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
            )
            yield is_as_said(report, kind, script, done)


def main():
    options = arguments(__doc__.partition("\n")[0], campaign="")
    counts = Counter()
    with target_named(options.target) as target, contextlib.closing(Store(Path(options.campaign))) as store:
        for entry in store.bugs():
            kind = entry.fields["kind"]
            if kind not in ("miscompile", "crash", "invalid-ir"):
                counts["left out"] += 1
            elif all(outcomes(entry.read("report.md"), kind, target.tools)):
                counts["as said, of an output that varies" if VARIES in entry.read("report.md") else "as said"] += 1
            else:
                counts["not as said, and called flaky" if entry.fields["flaky"] else "not as said"] += 1
                print(entry.id, entry.fields["title"], flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main()
