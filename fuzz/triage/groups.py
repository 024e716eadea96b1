"""Groups hits as they come, and picks the few that are worth reducing.

A group works through its hits in order, one at a time, so what it picks does not depend on timing.
"""

from collections import Counter, deque
from dataclasses import dataclass, field

from .identity import own_key
from .jobs import Hit

_EXAMPLES = 3


@dataclass
class Group:
    bugs: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """The id of each bug that its hits were reduced to, and the ops that this bug needs."""
    fruitless: int = 0
    """Reductions in a row that gave nothing new."""
    skipped: int = 0

    def explanation(self, hit: Hit) -> str | None:
        fitting = [id for id, trigger in self.bugs.items() if hit.ops.issuperset(trigger)]
        return max(fitting, key=lambda id: len(self.bugs[id]), default=None)

    def wants(self, hit: Hit) -> bool:
        """A hit that lacks the ops of each known bug is another bug. Any other gets ever fewer chances."""
        if self.bugs and own_key(hit.finding):
            return False
        patience = self.fruitless // 2 if self.explanation(hit) is None else 2 + self.fruitless
        if hit.finding.kind == "hang" and self.bugs:
            patience += 1
        return self.skipped >= min(2**patience, 2000) - 1


class Groups:
    def __init__(self, known: dict[str, Group], *, reducing: bool, backlog: int) -> None:
        """Beyond a `backlog` per group, hits are only counted, and then timing does play a part."""
        self.backlog = backlog
        self.groups = known
        self.reducing = reducing
        self.queues: dict[str, deque[Hit]] = {}
        self.busy: set[str] = set()
        self.examples: dict[str, list[Hit]] = {}
        """Per bug, the smallest of the hits that were counted for it without being reduced."""
        self.counts: Counter[str] = Counter()
        """Hits per bug, since the caller last cleared this."""

    def add(self, hits: list[Hit]) -> None:
        for hit in sorted(hits, key=lambda hit: len(hit.finding.program)):
            name = hit.group
            group, queue = self.groups.setdefault(name, Group()), self.queues.setdefault(name, deque())
            if len(queue) < self.backlog:
                queue.append(hit)
            else:
                self._pass_over(group, hit)

    def _pass_over(self, group: Group, hit: Hit) -> None:
        group.skipped += 1
        if id := group.explanation(hit) or next(iter(group.bugs), None):
            self.counts[id] += 1
            kept = self.examples.setdefault(id, [])
            kept[:] = sorted([*kept, hit], key=lambda each: len(each.finding.program))[:_EXAMPLES]

    def next(self, *, only_first: bool) -> Hit | None:
        """The most promising hit to triage. With `only_first`, from a group that has no bug yet."""
        ready: list[str] = []
        for name, queue in self.queues.items():
            group = self.groups[name]
            while name not in self.busy and queue:
                if group.wants(queue[0]) and (self.reducing or not group.bugs):
                    ready += [name] * (not only_first or not group.bugs)
                    break
                self._pass_over(group, queue.popleft())
        if not ready:
            return None
        name = min(ready, key=self._rank)
        self.busy.add(name)
        return self.queues[name].popleft()

    def waiting(self) -> int:
        """How many groups have hits and no bug yet."""
        return sum(bool(queue) and not self.groups[name].bugs for name, queue in self.queues.items())

    def _rank(self, name: str) -> tuple[bool, bool, int, int]:
        """Lowest first. A hang takes long to reduce."""
        group = self.groups[name]
        return bool(group.bugs), self.queues[name][0].finding.kind == "hang", group.fruitless, -group.skipped

    def settle(self, hit: Hit, id: str | None, trigger: list[str]) -> None:
        name = hit.group
        group = self.groups[name]
        self.busy.discard(name)
        group.skipped = 0
        group.fruitless = group.fruitless + 1 if id is None or id in group.bugs else 0
        if id:
            group.bugs[id] = trigger
            self.counts[id] += 1

    def flush(self) -> list[Hit]:
        """Count what is still queued. Gives a hit of each group that has no bug to count it for."""
        unexplained = [queue[0] for name, queue in self.queues.items() if queue and not self.groups[name].bugs]
        for name, queue in self.queues.items():
            while queue:
                self._pass_over(self.groups[name], queue.popleft())
        return unexplained
