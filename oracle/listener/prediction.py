"""Holds CSE's real events against those of the model."""

from collections import Counter
from collections.abc import Collection

from ..ir import Op
from ..models.cse import eliminate
from ..models.versions import Variant
from .trace import Session, Violation


def unexpected_cse_events(
    session: Session, root: Op, variant: Variant, unregistered: Collection[str]
) -> list[Violation]:
    """Runs the model on `root`, in place. The first snapshot lists the ops in the order of the text.

    Replacements must come in the same order. The order of the rest follows use lists, and is not promised.
    """
    listed = session.events[1]["ops"]
    numbers = dict(zip(root.walk(), (op for op, _, _ in listed), strict=True))
    model = [
        (e.kind, numbers[e.op], numbers[e.replacement] if e.replacement else 0)
        for e in eliminate(root, variant, unregistered)
    ]
    real = [(e["event"], e["op"], e.get("by", 0)) for e in session.events if "op" in e]
    odd = [*(Counter(real) - Counter(model)), *(Counter(model) - Counter(real))]
    replacements = [[event for event in events if event[0] == "replaced"] for events in (real, model)]
    odd = odd or [a for a, b in zip(*replacements, strict=True) if a != b]
    names = {op: name for op, name, _ in listed}
    position = session.start + len(session.events) - 1
    return [Violation("unexpected-cse-events", position, op, names.get(op, "op"), None) for _, op, _ in odd[:1]]
