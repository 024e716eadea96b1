"""Several campaign folders as one."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..campaign.store import Store, StoredBug, StoredRun, short_title
from ..checks.tally import Tally
from ..triage.states import ReportState


@dataclass
class Entry:
    bug: StoredBug
    """From the folder with the smallest reproducer."""
    found: float
    count: int = 0
    fresh: bool = True
    """Each folder that has it found it in its latest run."""
    known: str | None = None
    link: str | None = None

    @property
    def state(self) -> ReportState:
        if self.known:
            return ReportState.KNOWN
        return ReportState.NEW if self.fresh else ReportState.OLD

    @property
    def title(self) -> str:
        return short_title(self.bug.fields)


@dataclass
class Merged:
    entries: list[Entry] = field(default_factory=list[Entry])
    """New ones first, and wrong code first among those."""
    runs: list[StoredRun] = field(default_factory=list[StoredRun])
    tallies: dict[str, Tally] = field(default_factory=dict[str, Tally])

    def in_state(self, state: ReportState) -> list[Entry]:
        return [entry for entry in self.entries if entry.state is state]

    def scope(self) -> str:
        targets = ", ".join(dict.fromkeys(f"{run.target} (MLIR {run.version})" for run in self.runs))
        programs, minutes = sum(run.programs for run in self.runs), sum(run.seconds for run in self.runs) / 60
        runs = f"{len(self.runs)} run{'s' * (len(self.runs) != 1)}"
        return f"{programs:,} programs in {runs}, {minutes:,.0f} min" + f", on {targets}" * bool(targets)


def merge(folders: Sequence[Path]) -> Merged:
    merged, entries = Merged(), dict[str, Entry]()
    for folder in {folder.resolve(): folder for folder in folders}.values():
        with contextlib.closing(Store(folder)) as store:
            runs, bugs = store.runs(), store.bugs()
        merged.runs += runs
        for name, tally in (item for run in runs for item in run.tallies.items()):
            merged.tallies.setdefault(name, Tally()).add(tally)
        for bug in bugs:
            entry = entries.setdefault(bug.id, Entry(bug, bug.found))
            entry.bug = min(entry.bug, bug, key=lambda each: each.fields["ops"])
            entry.found, entry.count = min(entry.found, bug.found), entry.count + max(bug.count, 1)
            entry.fresh &= not runs or bug.first_run == runs[-1].id  # a rebuilt folder cannot say that any is old
            entry.known, entry.link = (
                entry.known or bug.fields.get("known"),
                entry.link or bug.fields.get("link"),
            )
    rank = list(ReportState).index
    merged.entries = sorted(
        entries.values(), key=lambda e: (rank(e.state), e.bug.fields["check"] != "semantics", e.title)
    )
    merged.tallies = dict(sorted(merged.tallies.items()))
    return merged
