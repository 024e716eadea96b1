"""Several campaign folders as one."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..campaign.learned import COVERAGE
from ..campaign.store import Store, StoredBug, StoredRun, short_title
from ..checks.tally import Tally
from ..search.coverage import Coverage
from ..triage.shipped import cause_of, release_of
from ..triage.states import ReportState
from .coverage import Reached, by_build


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
    ids: set[str] = field(default_factory=set[str])
    """All that it goes by in any folder."""

    @property
    def aliases(self) -> list[str]:
        return sorted(self.ids - {self.bug.id})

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
    reached: list[Reached] = field(default_factory=list[Reached])

    def in_state(self, state: ReportState) -> list[Entry]:
        return [entry for entry in self.entries if entry.state is state]

    def scope(self) -> str:
        targets = ", ".join(dict.fromkeys(f"{run.target} (MLIR {run.version})" for run in self.runs))
        programs, minutes = sum(run.programs for run in self.runs), sum(run.seconds for run in self.runs) / 60
        runs = f"{len(self.runs)} run{'s' * (len(self.runs) != 1)}"
        return f"{programs:,} programs in {runs}, {minutes:,.0f} min" + f", on {targets}" * bool(targets)


def _read(folder: Path) -> tuple[list[StoredRun], list[StoredBug]]:
    with contextlib.closing(Store(folder)) as store:
        return store.runs(), store.bugs()


def _coverages(folder: Path) -> list[tuple[str, Coverage]]:
    with contextlib.closing(Store(folder)) as store:
        return [(name, each) for name in store.targets() for each in store.recall(name, COVERAGE).values()]


def _cause(bug: StoredBug) -> str:
    """A bug keeps the id that it got in its folder, which under format 1 was another."""
    return cause_of(bug.key, release_of(bug.fields["version"]))


def merge(folders: Sequence[Path]) -> Merged:
    merged, entries = Merged(), dict[str, Entry]()
    folders = list({folder.resolve(): folder for folder in folders}.values())
    shards = list(map(_read, folders))
    merged.reached = by_build(each for folder in folders for each in _coverages(folder))
    causes = {id: _cause(bug) for _, bugs in shards for bug in bugs if bug.is_diagnosed for id in bug.named.ids}
    for runs, bugs in shards:
        merged.runs += runs
        for name, tally in (item for run in runs for item in run.tallies.items()):
            merged.tallies.setdefault(name, Tally()).add(tally)
        taken: set[str] = set()
        for bug in bugs:
            cause = _cause(bug) if bug.is_diagnosed else causes.get(bug.id, bug.id)
            cause = f"{cause} {bug.id}" if cause in taken else cause  # a folder's entries all stay
            taken.add(cause)
            entry = entries.setdefault(cause, Entry(bug, bug.found))
            entry.ids.update(bug.named.ids)
            entry.bug = min(entry.bug, bug, key=lambda each: (not each.is_diagnosed, each.fields["ops"]))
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
