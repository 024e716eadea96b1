"""Several campaign folders as one."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..campaign.history import version_order
from ..campaign.learned import COVERAGE
from ..campaign.store import Store, StoredBug, StoredRun
from ..checks.tally import Tally
from ..search.coverage import Coverage
from ..triage.known import Known
from ..triage.shipped import cause_of, release_of
from ..triage.states import ReportState
from .coverage import Reached, by_build
from .entries import Entry


@dataclass
class Merged:
    entries: list[Entry] = field(default_factory=list[Entry])
    """News first; then those that are alive on the newest version; then by severity."""
    runs: list[StoredRun] = field(default_factory=list[StoredRun])
    tallies: dict[str, Tally] = field(default_factory=dict[str, Tally])
    reached: list[Reached] = field(default_factory=list[Reached])

    @property
    def news(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.state.is_news]

    def scope(self) -> str:
        targets = ", ".join(dict.fromkeys(f"{run.target} (MLIR {run.version})" for run in self.runs))
        programs, minutes = sum(run.programs for run in self.runs), sum(run.seconds for run in self.runs) / 60
        runs = f"{len(self.runs)} run{'s' * (len(self.runs) != 1)}"
        return f"{programs:,} programs in {runs}, {minutes:,.0f} min" + f", on {targets}" * bool(targets)


class _Shard(NamedTuple):
    runs: list[StoredRun]
    bugs: list[StoredBug]
    coverages: list[tuple[str, Coverage]]


def _read(folder: Path) -> _Shard:
    with contextlib.closing(Store(folder)) as store:
        coverages = [(name, each) for name in store.targets() for each in store.recall(name, COVERAGE).values()]
        return _Shard(store.runs(), store.bugs(), coverages)


def _cause(bug: StoredBug) -> str:
    """A bug keeps the id that it got in its folder, which under format 1 was another."""
    return cause_of(bug.key, release_of(bug.fields["version"]))


def merge(folders: Sequence[Path], since: float = 0, listed: Mapping[str, Known] = {}) -> Merged:
    merged, entries = Merged(), dict[str, Entry]()
    shards = [_read(folder) for folder in {folder.resolve(): folder for folder in folders}.values()]
    merged.reached = by_build(each for shard in shards for each in shard.coverages)
    causes = {id: _cause(bug) for shard in shards for bug in shard.bugs if bug.is_diagnosed for id in bug.named.ids}
    for runs, bugs, _ in shards:
        merged.runs += runs
        for name, tally in (item for run in runs for item in run.tallies.items()):
            merged.tallies.setdefault(name, Tally()).add(tally)
        taken: set[str] = set()
        for bug in bugs:
            cause = _cause(bug) if bug.is_diagnosed else causes.get(bug.id, bug.id)
            cause = f"{cause} {bug.id}" if cause in taken else cause  # a folder's entries all stay
            taken.add(cause)
            entries.setdefault(cause, Entry(since=since)).add(bug)
    for entry in entries.values():
        entry.listed = next((listed[id] for id in sorted(entry.ids) if id in listed), None)
    newest = max((version_order(entry.tried[-1].version) for entry in entries.values()), default=[0])

    def rank(entry: Entry) -> tuple[object, ...]:
        last = entry.tried[-1]
        liveness = 2 if not last.fails else version_order(last.version) < newest
        return not entry.state.is_news, liveness, entry.severity, list(ReportState).index(entry.state), entry.title

    merged.entries = sorted(entries.values(), key=rank)
    merged.tallies = dict(sorted(merged.tallies.items()))
    return merged
