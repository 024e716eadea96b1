"""Keeps a run's books: which hits became which bugs, which of those are new, and what is left to do."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ...oracle.execution.reasons import Reason
from ..checks.findings import Json
from ..passes.pipeline import parse_pipeline, pipeline_text
from ..system.files import write_atomically
from ..triage.amendments import with_link
from ..triage.groups import Group, Groups
from ..triage.identity import own_key
from ..triage.jobs import LONGEST_REDUCTION, Bug, Hit, Triage, Triaged
from ..triage.naming import Named, Naming
from ..triage.shipped import cause_of
from ..triage.states import TriageState
from ..wording.reasons import Obstacle
from .learned import GROUPS, UNFINISHED, Unfinished
from .store import Store, StoredBug


class Ledger:
    def __init__(
        self,
        store: Store,
        run: int,
        target: str,
        naming: Naming,
        on_bug: Callable[[Json], None],
        *,
        reducing: bool,
        backlog: int,
        version: str = "unknown",
    ) -> None:
        self.store, self.run, self.target, self.naming, self.on_bug = store, run, target, naming, on_bug
        self.bugs = {bug.id: bug for bug in store.bugs()}
        self.fixed = {
            id for id, bug in self.bugs.items() if bug.read_history().is_fixed_by(version, bug.fields["version"])
        }
        """On this version. They explain no hit, so that one which is back is reduced and seen to be."""
        self.returned: set[str] = set()
        groups, alive = store.recall(target, GROUPS), self.bugs.keys() - self.fixed
        for group in groups.values():
            group.bugs = {id: trigger for id, trigger in group.bugs.items() if id in alive}
        self.groups = Groups(groups, reducing=reducing, backlog=backlog)
        self._note_patterns()
        self.counts: Counter[str] = Counter()
        self.doubts: Counter[Reason] = Counter()
        self.postponed: set[str] = set()
        """Groups that have no entry yet, and are left to the next run."""
        self.unfinished = store.recall(target, UNFINISHED)
        """By group."""
        if reducing:
            for name, (hit, _) in self.unfinished.items():
                groups[name] = Group()
                self.groups.add([hit])

    def settle(self, result: Triaged) -> None:
        if result.fault or not result.bug:
            self.doubts[result.fault or Obstacle.NOT_REPEATED.about()] += 1
        result = self._recognized(result)
        self._act(self._state_of(result), result)

    def _recognized(self, result: Triaged) -> Triaged:
        """A reduction that was cut short need not go on, if it got far enough to show a known or stored bug."""
        if not result.bug or not result.guess:
            return result
        named = self.naming.name(result.guess, self._stored())
        is_stored = named.id in self.bugs and self.bugs[named.id].finished
        if not is_stored and not self.naming.known(named):
            return result
        return replace(result, bug=replace(result.bug, identity=result.guess, finished=True))

    def _stored(self) -> list[Named]:
        return [bug.named for bug in self.bugs.values()]

    def _state_of(self, result: Triaged) -> TriageState:
        name = result.job.hit.group
        if not result.bug:
            return TriageState.UNCONFIRMED
        if result.bug.finished:
            return TriageState.FINISHED
        if self._provisional_id(name):
            return TriageState.PROVISIONAL
        if self.groups.is_fresh(result.job.hit) and self._may_be_old(result.job):
            return TriageState.POSTPONED
        return TriageState.DROPPED if self.groups.groups[name].bugs else TriageState.PROVISIONAL

    def _act(self, state: TriageState, result: Triaged) -> None:
        hit, bug = result.job.hit, result.bug
        match state:
            case TriageState.FINISHED if bug:
                provisional = self._provisional_id(hit.group)
                self.unfinished.pop(hit.group, None)
                self._enter(hit, bug, replaces=provisional)
            case TriageState.PROVISIONAL if bug:
                id = self.naming.name(bug.identity, self._stored()).id
                self.unfinished[hit.group] = Unfinished(result.hit_to_resume, id)
                self._enter(hit, bug, replaces=None)
            case TriageState.POSTPONED:
                self.unfinished[hit.group] = Unfinished(result.hit_to_resume, None)
                self.postponed.add(hit.group)
                self.groups.settle(hit, None, [])
            case TriageState.UNCONFIRMED:
                self.unfinished.pop(hit.group, None)
                self.groups.settle(hit, None, [])
            case _:  # dropped
                self.groups.settle(hit, None, [])

    def _enter(self, hit: Hit, bug: Bug, *, replaces: str | None) -> None:
        """Store the bug and count the hit for it. It inherits the hits of the provisional id that it `replaces`."""
        self.postponed.discard(hit.group)
        stored = self._stored()
        named = self.naming.name(bug.identity, stored)
        resembles = self.naming.resembles(bug.identity, named, stored)
        link = self.naming.label(named)["link"]
        files = {name: with_link(text, link) if name == "report.md" else text for name, text in bug.files.items()}
        noted = replace(bug, fields=bug.fields | {"resembles": resembles}, files=files)
        self.store.add_bug(named, noted, self.run, replaces)
        is_first = named.id not in self.bugs
        if is_back := named.id in self.fixed and bool(bug.files):
            self.store.renew(self.bugs[named.id], bug)
            self.fixed.remove(named.id)
            self.returned.add(named.id)
        self.bugs = {each.id: each for each in self.store.bugs()}
        self._note_patterns()
        self._amend(self.bugs[named.id], {"aliases": list(named.aliases)})
        if replaces and replaces != named.id:
            self.groups.groups[hit.group].bugs.pop(replaces, None)
            self.counts[named.id] += self.counts.pop(replaces, 0) + self.groups.counts.pop(replaces, 0)
        self.groups.settle(hit, named.id, sorted(bug.identity.trigger))
        self.save()
        if is_first or is_back:
            self.on_bug(self.entry(self.bugs[named.id]))

    def written_up(self) -> frozenset[str]:
        causes = (bug.key for bug in self.bugs.values() if bug.finished and bug.id not in self.fixed)
        return frozenset(cause_of(key, self.naming.release) for key in causes)

    def _amend(self, bug: StoredBug, fields: Json) -> None:
        if any(bug.fields.get(name) != value for name, value in fields.items()):
            bug.fields |= fields
            self.store.update(bug)

    def _note_patterns(self) -> None:
        rewrites = {id: bug.fields.get("rewrite") for id, bug in self.bugs.items() if bug.finished}
        self.groups.labels = {
            id: each["label"] for id, each in rewrites.items() if each and each["confirmed"] and each["label"]
        }

    def wrong_patterns(self) -> dict[str, list[str]]:
        """By pass, the labels of the guilty patterns that it can switch off."""
        labels: dict[str, list[str]] = {}
        for id, label in self.groups.labels.items():
            labels.setdefault(self.bugs[id].fields["culprit"]["pass"], []).append(label)
        return labels

    def _provisional_id(self, group: str) -> str | None:
        return self.unfinished[group].id if group in self.unfinished else None

    def _may_be_old(self, job: Triage) -> bool:
        """Unreduced, a hit cannot be told from its pass's other bugs. It waits, unless more time would not help."""
        finding = job.hit.finding
        if not self.groups.reducing or own_key(finding) or job.seconds >= LONGEST_REDUCTION:
            return False
        stored = (bug.fields for bug in self.bugs.values())
        return any(each["check"] == finding.check and _passes(each["pipeline"]) == finding.passes for each in stored)

    def postpone(self, hits: list[Hit]) -> None:
        for hit in hits:
            self.postponed.add(hit.group)
            self.unfinished.setdefault(hit.group, Unfinished(hit, None))

    def take_counts(self) -> Counter[str]:
        fresh, self.groups.counts = self.groups.counts, Counter()
        self.counts += fresh
        return fresh

    def save(self) -> None:
        self.store.remember(self.target, GROUPS.row(self.groups.groups), UNFINISHED.row(self.unfinished))

    def keep_examples(self) -> None:
        for id, hits in self.groups.examples.items():
            for number, hit in enumerate(hits if id in self.bugs else (), 1):
                header = f"// pipeline: {pipeline_text(hit.finding.pipeline)}\n// check: {' '.join(hit.checks)}\n"
                path = self.bugs[id].folder / f"example-{number}.mlir"
                write_atomically(path, header + hit.finding.program, durable=False)

    def entry(self, bug: StoredBug) -> Json:
        self._amend(bug, self.naming.label(bug.named))
        count = max(1, self.counts[bug.id] + self.groups.counts[bug.id])
        marked = bug.read_history().marked
        entry = bug.to_json() | {"count": count, "new": bug.first_run == self.run, "mark": marked and marked.mark}
        return entry | ({"new": True, "known": None, "mark": None, "back": True} if bug.id in self.returned else {})

    def entries(self) -> list[Json]:
        """All that this run met."""
        met = self.counts + self.groups.counts
        return [self.entry(bug) for bug in self.bugs.values() if bug.id in met]


@cache
def _passes(pipeline: str) -> str:
    return ",".join(each.name for each in parse_pipeline(pipeline))
