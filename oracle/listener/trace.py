"""A trace is a list of events, as docs/listeners.md describes them. Ops and blocks are numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Event = dict[str, Any]
FORMAT = 2
FOLD, UNNAMED = "the fold of ", "an unnamed pattern"
BEGINS, ENDS = ("pattern-begin", "fold-begin"), ("pattern-end", "fold-end")


class TraceError(ValueError):
    pass


class Session(NamedTuple):
    """One call of a driver, from its `begin` to its `end`. A crash leaves one without an end."""

    start: int
    events: Sequence[Event]

    @property
    def driver(self) -> str:
        return self.events[0]["driver"]

    @property
    def delayed(self) -> bool:
        return self.events[0].get("delayed", False)


class Violation(NamedTuple):
    invariant: str
    position: int
    """Of the event that shows it, in the whole trace."""
    subject: int
    """An op or a block."""
    name: str
    """The op's, or `block`."""
    pattern: str | None
    """The one that was being applied, or the fold, if any was."""
    partners: tuple[str, ...] = ()
    """The others that it takes."""
    detail: str = ""


def rewrite_in(begin: Event) -> str:
    """The name of the pattern or the fold. An op's own `canonicalize` method goes by the op."""
    if begin["event"] == "fold-begin":
        return FOLD + begin.get("name", "an op")
    return begin.get("pattern") or (f"{UNNAMED} of {begin['name']}" if "name" in begin else UNNAMED)


def sessions(events: Sequence[Event]) -> list[Session]:
    starts = [index for index, event in enumerate(events) if event["event"] == "begin"]
    if any(events[start].get("version", FORMAT) > FORMAT for start in starts):
        raise TraceError(f"the trace's format is newer than {FORMAT}")
    return [Session(start, events[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=False)]
