"""What a rewriter owes its listener, held against a recorded trace."""

from .contract import check_contract
from .erasure import RULES, erasures_outside_root
from .invariants import INVARIANTS, check_session
from .trace import Event, Session, TraceError, Violation, sessions

__all__ = [
    "INVARIANTS",
    "RULES",
    "Event",
    "Session",
    "TraceError",
    "Violation",
    "check_contract",
    "check_session",
    "erasures_outside_root",
    "sessions",
]
