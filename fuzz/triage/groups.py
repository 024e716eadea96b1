"""Groups hits as they come, and picks the few that are worth reducing.

A group works through its hits in order, one at a time. When time is short, those that no bug explains go first.
"""

from collections import Counter, deque
from dataclasses import dataclass, field

from .identity import own_key
from .jobs import Hit

_EXAMPLES = 3
_TRIES_OF_AN_ODDITY = 3


@dataclass
class Group:
    bugs: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """The id of each bug that its hits were reduced to, and the ops that this bug needs."""
    fruitless: int = 0
    """Reductions in a row that gave nothing new."""
    skipped: int = 0
    oddities: Counter[str] = field(default_factory=Counter[str])
    """How many of the hits that were reduced had each."""

    def strangeness(self, hit: Hit) -> int:
        """A bug with a plain trigger seems to explain any hit. One with an oddity that is new here may be another."""
        needed = {mark for trigger in self.bugs.values() for mark in trigger}
        return max([0, *(_TRIES_OF_AN_ODDITY - self.oddities[each] for each in hit.oddities - needed)])

    def wants(self, hit: Hit, *, is_fresh: bool) -> bool:
        """A hit that no bug explains is another bug. Any other gets ever fewer chances."""
        if self.bugs and own_key(hit.finding):
            return False
        if not is_fresh and self.strangeness(hit):
            return True
        patience = self.fruitless // 2 if is_fresh else 2 + self.fruitless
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
        self.labels: dict[str, str] = {}
        """Per bug, the pattern without which it goes away."""
        self.examples: dict[str, list[Hit]] = {}
        """Per bug, the smallest of the hits that were counted for it without being reduced."""
        self.counts: Counter[str] = Counter()
        """Hits per bug, since the caller last cleared this."""
        self.unexplained: dict[str, deque[Hit]] = {}
        """Per group, the latest fresh hits that were passed over."""

    def explanation(self, hit: Hit) -> str | None:
        """A bug whose ops it has, and whose pattern was not switched off."""
        bugs, options = self.groups[hit.group].bugs, " ".join(each.options for each in hit.finding.pipeline)
        off = {id for id in bugs if id in self.labels and self.labels[id] in options}
        fitting = [id for id, trigger in bugs.items() if hit.ops.issuperset(trigger) and id not in off]
        return max(fitting, key=lambda id: len(bugs[id]), default=None)

    def is_fresh(self, hit: Hit) -> bool:
        """It may well be a bug that has no entry yet."""
        if not self.groups[hit.group].bugs:
            return True
        return self.reducing and not (own_key(hit.finding) or self.explanation(hit))

    def add(self, hits: list[Hit]) -> None:
        for hit in sorted(hits, key=lambda hit: len(hit.finding.program)):
            self.groups.setdefault(hit.group, Group())
            queue = self.queues.setdefault(hit.group, deque())
            queue.append(hit)
            if len(queue) > self.backlog:
                self._pass_over(min(reversed(queue), key=self._promise))

    def _promise(self, hit: Hit) -> int:
        return _TRIES_OF_AN_ODDITY + 1 if self.is_fresh(hit) else self.groups[hit.group].strangeness(hit)

    def _pass_over(self, hit: Hit) -> None:
        group = self.groups[hit.group]
        self.queues[hit.group].remove(hit)
        group.skipped += 1
        if self.is_fresh(hit):
            self.unexplained.setdefault(hit.group, deque(maxlen=_EXAMPLES)).append(hit)
        else:
            id = self.explanation(hit) or next(iter(group.bugs))
            self.counts[id] += 1
            kept = self.examples.setdefault(id, [])
            kept[:] = sorted([*kept, hit], key=lambda each: len(each.finding.program))[:_EXAMPLES]

    def next(self, *, only_first: bool = False, only_fresh: bool = False) -> Hit | None:
        """The most promising hit to triage. With `only_first`, from a group that has no bug yet."""
        ready: list[Hit] = []
        for name, queue in self.queues.items():
            group = self.groups[name]
            while name not in self.busy and queue:
                hit = next(filter(self.is_fresh, queue), queue[0]) if only_fresh else max(queue, key=self._promise)
                is_fresh = self.is_fresh(hit)
                if group.wants(hit, is_fresh=is_fresh) and (self.reducing or not group.bugs):
                    ready += [hit] * (not (only_first and group.bugs) and (is_fresh or not only_fresh))
                    break
                self._pass_over(hit)
        if hit := min(ready, key=self._rank, default=None):
            self.busy.add(hit.group)
            self.queues[hit.group].remove(hit)
        return hit

    def waiting(self) -> int:
        """How many groups have hits and no bug yet."""
        return sum(bool(queue) and not self.groups[name].bugs for name, queue in self.queues.items())

    def _rank(self, hit: Hit) -> tuple[int, ...]:
        """Lowest first: by the time that a new bug is likely to take. A hang or a long program takes long to reduce."""
        group = self.groups[hit.group]
        price = len(hit.finding.program) * (1 + bool(group.bugs)) * (1 + group.fruitless) ** 2
        promise = self._promise(hit)
        return not self.is_fresh(hit), hit.finding.kind == "hang", not promise, price // (1 + promise), -group.skipped

    def settle(self, hit: Hit, id: str | None, trigger: list[str]) -> None:
        name = hit.group
        group = self.groups[name]
        self.busy.discard(name)
        group.skipped = 0
        group.oddities.update(hit.oddities)
        group.fruitless = group.fruitless + 1 if id is None or id in group.bugs else 0
        if id:
            group.bugs[id] = trigger
            self.counts[id] += 1

    def flush(self) -> list[Hit]:
        """Count what is still queued. Gives a hit of each group that has one for which no bug accounts."""
        for queue in self.queues.values():
            while queue:
                self._pass_over(queue[-1])
        left = (next(filter(self.is_fresh, reversed(hits)), None) for hits in self.unexplained.values())
        return list(filter(None, left))
