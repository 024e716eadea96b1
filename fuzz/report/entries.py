"""One bug of a report, from all the folders that have it."""

from dataclasses import dataclass, field

from ..campaign.history import History, version_order
from ..campaign.store import StoredBug, short_title
from ..triage.amendments import Tried, with_link, with_versions
from ..triage.known import Known
from ..triage.states import Mark, ReportState

KINDS = ("miscompile", "use-after-free", "double-free", "invalid-ir", "crash", "hang", "leak")
"""From the most severe. Any other comes last."""


@dataclass
class Entry:
    bugs: list[StoredBug] = field(default_factory=list[StoredBug])
    history: History = field(default_factory=History)
    since: float = 0
    """What happened earlier is no news."""
    listed: Known | None = None
    """In the user's own file."""

    def add(self, bug: StoredBug) -> None:
        self.bugs.append(bug)
        self.history.merge(bug.read_history())

    @property
    def newest(self) -> list[StoredBug]:
        """Those from the newest version. That an older one is known to have the bug must not hide a regression."""
        last = max(version_order(each.fields["version"]) for each in self.bugs)
        return [each for each in self.bugs if version_order(each.fields["version"]) == last]

    @property
    def bug(self) -> StoredBug:
        """The one with the best reproducer."""
        return min(
            self.newest, key=lambda each: (not each.fields["reduced"], not each.is_diagnosed, each.fields["ops"])
        )

    @property
    def found(self) -> float:
        return min(each.found for each in self.bugs)

    @property
    def count(self) -> int:
        return sum(max(each.count, 1) for each in self.bugs)

    @property
    def ids(self) -> set[str]:
        return {id for each in self.bugs for id in each.named.ids}

    @property
    def aliases(self) -> list[str]:
        return sorted(self.ids - {self.bug.id})

    @property
    def title(self) -> str:
        return short_title(self.bug.fields).replace("`", "")

    @property
    def kind(self) -> str:
        return self.bug.fields["kind"]

    @property
    def known(self) -> Known | None:
        # A run beside a baseline has seen that the build before it lacks the bug, whatever it resembles.
        trusted = [each for each in self.newest if each.fields.get("inherited") is False] or self.newest
        labels = (Known(name, each.fields.get("link")) for each in trusted if (name := each.fields.get("known")))
        return self.listed or next(labels, None)

    @property
    def link(self) -> str | None:
        return (self.history.marked and self.history.marked.link) or (self.known and self.known.link)

    @property
    def tried(self) -> list[Tried]:
        """A replay no longer counts once another folder has found the bug on that version."""
        found = {bug.fields["version"]: bug.found for bug in sorted(self.bugs, key=lambda bug: bug.found)}
        replays = {name: each for name, each in self.history.replays.items() if each.at >= found.get(name, 0)}
        return History(replays=replays).tried(list(found))

    @property
    def returned(self) -> float:
        """When it came back after a fix, or 0. One folder may have seen the fix, and another the bug since."""
        replays = self.history.replays
        if fixes := [name for name, each in replays.items() if not each.state.fails]:
            first = min(version_order(each.fields["version"]) for each in self.bugs)
            later = (
                bug.found
                for bug in self.bugs
                for name in fixes
                if first <= version_order(name) <= version_order(bug.fields["version"])
                and (version_order(name) < version_order(bug.fields["version"]) or replays[name].at < bug.found)
            )
            return max([self.history.returned, *later])
        was_known = any(each.fields.get("known") for each in self.bugs) and not self.known
        is_later = was_known and len(self.newest) < len(self.bugs)
        return max(self.history.returned, is_later * min(each.found for each in self.newest))

    @property
    def state(self) -> ReportState:
        marked, returned = self.history.marked, self.returned
        if returned > (marked.at if marked else 0):
            return ReportState.BACK if returned >= self.since else ReportState.OLD
        if marked and marked.mark is not Mark.OPEN:
            return ReportState(marked.mark)
        if self.known and not marked:
            return ReportState.KNOWN
        return ReportState.NEW if (marked.at if marked else self.found) >= self.since else ReportState.OLD

    @property
    def status(self) -> str:
        """The state, with what it points to."""
        pointer = self.link or (self.state is ReportState.KNOWN and self.known and self.known.name)
        return f"{self.state}: {pointer}" if pointer else self.state

    @property
    def severity(self) -> int:
        return KINDS.index(self.kind) if self.kind in KINDS else len(KINDS)

    @property
    def text(self) -> str:
        """To file, with the versions that any folder has tried."""
        report = self.bug.read("report.md")
        return report and with_versions(with_link(report, self.link), self.tried)
