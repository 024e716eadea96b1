"""Keeps a run's books: which hits became which bugs, which of those are new, and what is left to do."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace

from ..checks.findings import Json, stable_id
from ..passes.pipeline import parse_pipeline, pipeline_text
from ..system.files import write_atomically
from ..triage.groups import Group, Groups
from ..triage.identity import own_key
from ..triage.known import Known
from .jobs import LONGEST_REDUCTION, Hit, Triaged
from .store import Store, StoredBug, saved_hit


class Ledger:
    def __init__(
        self,
        store: Store,
        run: int,
        target: str,
        known: Mapping[str, Known],
        on_bug: Callable[[Json], None],
        *,
        reducing: bool,
        backlog: int,
    ) -> None:
        self.store, self.run, self.target, self.known, self.on_bug = store, run, target, known, on_bug
        self.bugs = {bug.id: bug for bug in store.bugs()}
        groups = {name: Group(**fields) for name, fields in store.recall(target, "groups").items()}
        for group in groups.values():
            group.bugs = {id: trigger for id, trigger in group.bugs.items() if id in self.bugs}
        self.groups = Groups(groups, reducing=reducing, backlog=backlog)
        self.counts: Counter[str] = Counter()
        self.doubts: Counter[str] = Counter()
        self.postponed: set[str] = set()
        """Groups that have no entry yet, and are left to the next run."""
        # Hits whose triage an earlier run could not finish, by group, with the id that each went under.
        self.unfinished: dict[str, tuple[Hit, str | None]] = {
            name: (saved_hit(fields), id) for name, (fields, id) in store.recall(target, "unfinished").items()
        }
        if reducing:
            for name, (hit, _) in self.unfinished.items():
                groups[name] = Group()
                self.groups.add([hit])

    def settle(self, result: Triaged) -> None:
        hit, bug = result.job.hit, result.bug
        name = hit.group
        provisional = self.unfinished.get(name, (hit, None))[1]
        if result.fault or not bug:
            self.doubts[result.fault or "a failure did not repeat alone"] += 1
        if not bug:
            self.unfinished.pop(name, None)
            self.groups.settle(hit, None, [])
            return
        if result.guess and (id := stable_id(result.guess.key)) in {*self.known, *self.bugs}:
            key, trigger = result.guess
            bug = replace(bug, id=id, key=key, trigger=sorted(trigger), fields=bug.fields | {"id": id}, finished=True)
        resume = hit._replace(finding=result.progress) if result.progress and result.job.seconds else hit
        if not bug.finished and not provisional and self._may_be_old(result):
            if self.groups.reducing and not self.groups.groups[name].bugs:
                self.unfinished[name] = resume, None
                self.postponed.add(name)
            self.groups.settle(hit, None, [])
            return
        self.postponed.discard(name)
        self.store.add_bug(bug, self.run, provisional if bug.finished else None)
        is_first = bug.id not in self.bugs
        self.bugs = {each.id: each for each in self.store.bugs()}
        if bug.finished:
            self.unfinished.pop(name, None)
            if provisional and provisional != bug.id:
                self.groups.groups[name].bugs.pop(provisional, None)
                self.counts[bug.id] += self.counts.pop(provisional, 0) + self.groups.counts.pop(provisional, 0)
        else:
            self.unfinished[name] = resume, bug.id
        self.groups.settle(hit, bug.id, bug.trigger)
        self.save()
        if is_first:
            self.on_bug(self.entry(self.bugs[bug.id]))

    def _may_be_old(self, result: Triaged) -> bool:
        """Unreduced, a hit cannot be told from its pass's other bugs. It waits, unless more time would not help."""
        hit = result.job.hit
        if self.groups.groups[hit.group].bugs:
            return True
        if not self.groups.reducing or own_key(hit.finding) or result.job.seconds >= LONGEST_REDUCTION:
            return False
        return (hit.finding.check, hit.finding.passes) in {
            (bug.fields["check"], _passes(bug.fields["pipeline"])) for bug in self.bugs.values()
        }

    def postpone(self, hits: list[Hit]) -> None:
        for hit in hits:
            self.postponed.add(hit.group)
            self.unfinished.setdefault(hit.group, (hit, None))

    def take_counts(self) -> Counter[str]:
        fresh, self.groups.counts = self.groups.counts, Counter()
        self.counts += fresh
        return fresh

    def save(self) -> None:
        groups = {name: asdict(group) for name, group in self.groups.groups.items()}
        unfinished = {
            name: ([asdict(hit.finding), sorted(hit.ops), hit.checks], id)
            for name, (hit, id) in self.unfinished.items()
        }
        self.store.remember(self.target, {"groups": groups, "unfinished": unfinished})

    def keep_examples(self) -> None:
        for id, hits in self.groups.examples.items():
            for number, hit in enumerate(hits if id in self.bugs else (), 1):
                header = f"// pipeline: {pipeline_text(hit.finding.pipeline)}\n// check: {' '.join(hit.checks)}\n"
                path = self.bugs[id].folder / f"example-{number}.mlir"
                write_atomically(path, header + hit.finding.program, durable=False)

    def entry(self, bug: StoredBug) -> Json:
        known = self.known.get(bug.id)
        label = {"known": known and known.name, "link": known and known.link}
        if any(bug.fields.get(name) != value for name, value in label.items()):
            bug.fields |= label
            self.store.relabel(bug.id, bug.fields)
        count = max(1, self.counts[bug.id] + self.groups.counts[bug.id])
        placement = {
            "count": count,
            "new": bug.first_run == self.run,
            "reproducer": str(bug.folder / "repro.mlir"),
        }
        return bug.fields | label | placement

    def entries(self) -> list[Json]:
        """All that this run met."""
        met = self.counts + self.groups.counts
        return [self.entry(bug) for bug in self.bugs.values() if bug.id in met]


def _passes(pipeline: str) -> str:
    """A bug in the parser, or of a check that drives the target itself, has none."""
    return "" if pipeline == pipeline_text(()) else ",".join(each.name for each in parse_pipeline(pipeline))
