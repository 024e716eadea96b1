"""Runs a default campaign from nothing on each of two targets, a core each, for some nights in a row.

Shows what each later night calls new, and whether memory grows. With `--nights 0`, it only reads the campaigns that are
under `--out` already.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments

from mlirfuzz.fuzz.campaign.store import Store

WINDOW = 300


def resident(pid):
    """MiB of a campaign's parent, and of its workers."""
    workers = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    sizes = [int(Path(f"/proc/{each}/statm").read_text().split()[1]) / 256 for each in (pid, *workers)]
    return sizes[0], sum(sizes[1:])


def night(folders, length):
    command = [sys.executable, "-m", "mlirfuzz.fuzz.cli", "run", "-j1", "--time", length]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    runs = {t: subprocess.Popen([*command, "--target", t, "--out", folder], **quiet) for t, folder in folders.items()}
    start, samples = time.monotonic(), {target: {} for target in runs}
    while running := {target: run for target, run in runs.items() if run.poll() is None}:
        for target, run in running.items():
            with contextlib.suppress(OSError):
                sample = resident(run.pid)
                samples[target].setdefault((time.monotonic() - start) // WINDOW, []).append(sample)
        time.sleep(1)
    for target, windows in samples.items():
        peaks = [f"{max(p for p, _ in each):.0f}+{max(w for _, w in each):.0f}" for each in windows.values()]
        print(
            f"{target}: exit {runs[target].returncode}; peak MiB of parent+worker per five minutes:", *peaks, flush=True
        )


def read(target, folder):
    with contextlib.closing(Store(folder)) as store:
        runs, bugs = store.runs(), store.bugs()
    for number, run in enumerate(runs, 1):
        new = [bug for bug in bugs if bug.first_run == run.id]
        checks = sum(tally.ran for tally in run.tallies.values())
        doubts = sum(tally.inconclusive.total() for tally in run.tallies.values())
        print(f"{target}, night {number}: {checks} checks, {doubts} inconclusive, {len(new)} new entries")
        for bug in new if number > 1 else ():
            print(f"    {bug.id} {bug.key}")


def main():
    options = arguments(__doc__.partition("\n")[0], time="30m", other="mlir-opt-22", nights=2, out="")
    with tempfile.TemporaryDirectory() as scratch:
        folders = {
            target: Path(options.out or scratch, Path(target).name) for target in (options.target, options.other)
        }
        for _ in range(options.nights):
            night(folders, options.time)
        for target, folder in folders.items():
            read(target, folder)


if __name__ == "__main__":
    main()
