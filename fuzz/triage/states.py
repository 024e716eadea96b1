"""The states of a bug: after its triage, in a replay, and in a report."""

from enum import Enum, StrEnum, auto


class TriageState(Enum):
    """What becomes of a hit that has been triaged."""

    UNCONFIRMED = auto()
    """It did not repeat alone, or a fault of ours kept it from being tried."""
    FINISHED = auto()
    """It is stored under its final id."""
    PROVISIONAL = auto()
    """It is stored unreduced, under an id that may change. The next run goes on with its reduction."""
    POSTPONED = auto()
    """Unreduced, it cannot be told from the stored bugs of its pass. It has no entry until the next run reduces it."""
    DROPPED = auto()
    """It is unreduced, and a bug of its group accounts for it."""


class ReplayState(StrEnum):
    """What a stored bug does on one target."""

    ALIVE = "alive"
    FIXED = "fixed"
    BACK = "back again"
    """It is alive, though an older version or this very target had fixed it."""
    UNCHECKED = "unchecked"

    @property
    def fails(self) -> bool:
        return self in (ReplayState.ALIVE, ReplayState.BACK)


class Mark(StrEnum):
    """What somebody has said of a bug."""

    FILED = "filed"
    DUPLICATE = "duplicate"
    WONT_FIX = "won't fix"
    SEEN = "seen"
    OPEN = "open"
    """Takes back any of the others."""


class ReportState(StrEnum):
    """In the order in which a report lists them. A mark has the state of its name."""

    BACK = "back again"
    NEW = "new"
    OLD = "old"
    """Nobody has marked it, but it is older than the news."""
    SEEN = "seen"
    FILED = "filed"
    KNOWN = "known"
    DUPLICATE = "duplicate"
    WONT_FIX = "won't fix"

    @property
    def is_news(self) -> bool:
        return self in (ReportState.BACK, ReportState.NEW)
