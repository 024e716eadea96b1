"""A campaign's entries, by root cause.

Two entries have one cause if a file of `corpus/` has both their keys, or a group of `same_cause.txt` does.
"""

import contextlib
import subprocess
import sys
from pathlib import Path

from mlirfuzz.fuzz.campaign.learned import COVERAGE
from mlirfuzz.fuzz.campaign.store import Store
from mlirfuzz.fuzz.triage.shipped import cause_of, release_of


def run_once(folder, target, *flags):
    """A default campaign from nothing, on one core, unless the folder has one already."""
    if not Path(folder).exists():
        command = [sys.executable, "-m", "mlirfuzz.fuzz.cli", "run", "--target", target, "-j1", "--exit-zero"]
        subprocess.run([*command, "--out", folder, *map(str, flags)], check=True, capture_output=True)


def _first_keys():
    """For each labelled key, the first of its group."""
    groups = Path(__file__).with_name("same_cause.txt").read_text().split("\n\n")
    keys = ([line for line in group.splitlines() if not line.startswith("#")] for group in groups)
    return {key: group[0] for group in keys for key in group}


class Found:
    def __init__(self, folder):
        with contextlib.closing(Store(Path(folder))) as store:
            (self.run,), self.entries = store.runs(), store.bugs()
            reached = (each.blocks for name in store.targets() for each in store.recall(name, COVERAGE).values())
            self.blocks = sum(int(each.reached.sum()) for each in reached if each)
        self.release, self.first = release_of(self.run.version), _first_keys()
        self.causes = {}
        for entry in sorted(self.entries, key=lambda each: each.found):
            self.causes.setdefault(self.cause(entry.key), []).append(entry)

    def cause(self, key):
        return cause_of(self.first.get(key, key), self.release)

    def __str__(self):
        wrong = sum(any(each.fields["kind"] == "miscompile" for each in own) for own in self.causes.values())
        return (
            f"{self.run.programs:,} programs, {self.blocks:,} blocks, {len(self.entries)} entries, "
            f"{len(self.causes)} root causes, {wrong} of them wrong code, "
            f"{len(self.entries) / max(len(self.causes), 1):.2f} entries per cause"
        )
