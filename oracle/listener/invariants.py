"""Replays a session's events, and compares the result with the snapshots of the real IR.

The replay is what a listener would believe. Where a snapshot shows that belief to be wrong, that is a
violation, and the belief is then put right, so that each silent change is reported once.
"""

from collections.abc import Iterable

from .trace import FOLD, Event, Session, Violation, rewrite_in

INVARIANTS = {
    "event-after-erasure": "An event names an op or a block that was already announced as erased.",
    "erased-twice": "An op or a block is announced as erased a second time.",
    "erased-before-children": "An op or a block is announced as erased before something in it is.",
    "erased-with-uses": "An op or a block still has uses when it is announced as erased.",
    "erased-but-alive": "An op or a block is announced as erased, and stays in the IR.",
    "silent-erasure": "An op or a block vanishes with no event.",
    "silent-insertion": "An op or a block appears with no event.",
    "silent-move": "An op or a block changes its place with no event.",
    "silent-modification": "An op's operands, attributes, result types or successors change with no event.",
    "replaced-twice": "An op is announced as replaced a second time.",
    "replaced-but-alive": "An op is announced as replaced, and is still there when the driver ends.",
    "unbalanced-pattern": "A pattern ends that has not begun, or begins and never ends.",
    "wrong-changed-flag": "CSE's `changed` flag does not say whether the IR changed.",
    "unexpected-cse-events": "CSE's events are not those that the model predicts.",
    "erased-outside-root": "A pattern erases an op or a block that is not under the op it was applied to.",
    "failure-but-changed": "A pattern or a fold reports failure, and has changed the IR.",
    "success-but-unchanged": "A pattern or a fold reports success, and has changed nothing.",
    "invalid-after-rewrite": "The IR does not verify after a pattern or a fold.",
    "never-settles": "Rewrites undo each other, so that the greedy driver never reaches a fixed point.",
}
# The conversion driver with rollback reports after the fact, and promises nothing of the IR meanwhile.
# It also swaps a block for another to change its signature, which is no rewrite of the pattern's.
_WHEN_DELAYED = {"silent-erasure", "erased-but-alive", "unbalanced-pattern"}


def check_session(session: Session) -> list[Violation]:
    replay = _Replay(session)
    for offset, event in enumerate(session.events):
        replay.position = session.start + offset
        if event["event"] == "truncated":
            break
        if handler := _HANDLERS.get(event["event"]):
            handler(replay, event)
    return [
        found
        for found in replay.violations
        if not session.delayed or (found.invariant in _WHEN_DELAYED and found.name != "block")
    ]


class _Replay:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.position = session.start
        self.violations: list[Violation] = []
        self.patterns: list[str] = []
        self.names: dict[int, str] = {}
        self.digests: dict[int, object] = {}
        self.parents: dict[int, int] = {}  # an op's block, and a block's op
        self.children: dict[int, list[int]] = {}  # a block's ops in order, and an op's blocks
        self.real: set[int] = set()
        self.erased: set[int] = set()
        self.replaced: dict[int, Violation] = {}
        self.snapshots = 0
        self.has_swapped = False
        """A conversion has erased a block since the last snapshot, as it does to change a signature."""

    def violation(self, invariant: str, subject: int) -> Violation:
        pattern = self.patterns[-1] if self.patterns else None
        return Violation(invariant, self.position, subject, self.names.get(subject, "block"), pattern)

    def flag(self, invariant: str, subject: int) -> None:
        self.violations.append(self.violation(invariant, subject))

    def subject(self, event: Event) -> int:
        """The op or block that an event is about, which must not be erased."""
        subject = event["op"] if "op" in event else event["block"]
        if "name" in event:
            self.names[subject] = event["name"]
        if subject in self.erased:
            self.flag("erased-twice" if event["event"].endswith("erased") else "event-after-erasure", subject)
        return subject

    def place(self, subject: int, parent: int, before: int = 0) -> None:
        self.unlink(subject)
        self.parents[subject] = parent
        siblings = self.children.setdefault(parent, [])
        siblings.insert(siblings.index(before) if before in siblings else len(siblings), subject)

    def unlink(self, subject: int) -> None:
        if (parent := self.parents.pop(subject, None)) is not None and subject in self.children.get(parent, ()):
            self.children[parent].remove(subject)

    def learn(self, event: Event) -> None:
        """Take in the ops and blocks that an event describes."""
        for op, name, digest in event.get("ops", ()):
            self.names[op], self.digests[op] = name, digest
        for block, parent, ops in event.get("blocks", ()):
            if self.parents.get(block) != parent:
                self.place(block, parent)
            for op in ops:
                if self.parents.get(op) != block:
                    self.unlink(op)
                    self.parents[op] = block
            self.children[block] = list(ops)

    # The events

    def inserted(self, event: Event) -> None:
        subject = self.subject(event)
        if event["event"] == "inserted":
            if event.get("block") in self.erased:
                self.flag("event-after-erasure", event["block"])
            self.place(subject, event.get("block", 0), event.get("before", 0))
        self.learn(event)

    def modified(self, event: Event) -> None:
        self.subject(event)
        self.learn(event)

    def on_replaced(self, event: Event) -> None:
        subject = self.subject(event)
        if event.get("by") in self.erased:
            self.flag("event-after-erasure", event["by"])
        if subject in self.replaced:
            self.flag("replaced-twice", subject)
        self.replaced[subject] = self.violation("replaced-but-alive", subject)

    def on_erased(self, event: Event) -> None:
        subject = self.subject(event)
        if event.get("users"):
            self.flag("erased-with-uses", subject)
        # A child may have left unannounced, so only its own erasure shows that it was still inside.
        if early := next((op for op in event.get("within", ()) if op in self.erased), None):
            self.flag("erased-before-children", early)
        self.erased.add(subject)
        self.unlink(subject)
        self.has_swapped |= self.session.driver == "conversion" and event["event"] == "block-erased"

    def pattern_begin(self, event: Event) -> None:
        self.patterns.append(rewrite_in(event))
        self.subject(event)

    def pattern_end(self, event: Event) -> None:
        if self.patterns:
            self.patterns.pop()
        else:
            self.flag("unbalanced-pattern", self.session.events[0].get("root", 0))

    def snapshot(self, event: Event) -> None:
        self.snapshots += 1
        if self.snapshots > 1:
            self.compare(event)
        self.has_swapped = False
        self.learn(event)
        for gone in event.get("gone", ()):
            self.unlink(gone)
        self.real.update(each[0] for kind in ("ops", "blocks") for each in event.get(kind, ()))
        self.real.difference_update(event.get("gone", ()))

    def compare(self, snapshot: Event) -> None:
        gone = set(snapshot.get("gone", ()))
        silent = gone - self.erased
        for subject in self.outermost(silent):
            self.flag("silent-erasure", subject)
        self.erased |= silent
        new = {op: name for op, name, _ in snapshot.get("ops", ()) if op not in self.digests}
        self.names |= new
        for op, _, digest in snapshot.get("ops", ()):
            # Finishing an op that was created since the last look needs no event; upstream's checks agree.
            # Nor does editing one that a fold has replaced, which is erased next.
            is_leaving = op in self.replaced and any(each.startswith(FOLD) for each in self.patterns)
            if op in self.real and self.digests[op] != digest and not is_leaving:
                found = self.violation("silent-modification", op)
                # The driver replaces the arguments of the old block, with a rewriter that has no listener.
                self.violations.append(found._replace(pattern=None) if self.has_swapped else found)
        for block, parent, ops in snapshot.get("blocks", ()):
            if parent in new:
                continue
            if block not in self.parents:
                if parent in self.real:
                    self.flag("silent-insertion", block)
                continue
            if self.parents[block] != parent:
                self.flag("silent-move", block)
            for op in ops:
                if block in self.real if op in new else self.parents.get(op) != block:
                    self.flag("silent-insertion" if op in new else "silent-move", op)
            present = set(ops)
            believed = [op for op in self.children.get(block, ()) if op in present]
            actual = [op for op in ops if op not in new and self.parents.get(op) == block]
            if believed != actual:
                self.flag("silent-move", next(a for a, b in zip(actual, believed, strict=True) if a != b))

    def outermost(self, subjects: set[int]) -> Iterable[int]:
        return sorted(subject for subject in subjects if self.parents.get(subject) not in subjects)

    def end(self, event: Event) -> None:
        root = self.session.events[0].get("root", 0)
        if self.patterns:
            self.flag("unbalanced-pattern", root)
        self.violations += [violation for op, violation in self.replaced.items() if op in self.real]
        for subject in sorted(self.erased & self.real):
            self.flag("erased-but-alive", subject)
        if "changed" in event and event["changed"] != (self.snapshots > 1):
            self.flag("wrong-changed-flag", root)


_HANDLERS = {
    "inserted": _Replay.inserted,
    "block-inserted": _Replay.inserted,
    "modified": _Replay.modified,
    "replaced": _Replay.on_replaced,
    "erased": _Replay.on_erased,
    "block-erased": _Replay.on_erased,
    "pattern-begin": _Replay.pattern_begin,
    "pattern-end": _Replay.pattern_end,
    "fold-begin": _Replay.pattern_begin,
    "fold-end": _Replay.pattern_end,
    "snapshot": _Replay.snapshot,
    "end": _Replay.end,
}
