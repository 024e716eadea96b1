"""The rule of upstream's ErasedOpsListener, which guards the walk driver in builds with expensive checks.

The driver holds on to the op that comes next, so a pattern may erase only its root and what is under it.
"""

from .trace import Session, Violation, rewrite_in

RULES = {
    "legacy": "An erased op, or an erased block's parent, is the root or lies under it.",
    "current": "What was inserted while the pattern ran is exempt too, even if it was only moved.",
    "created-only": "What was created while the pattern ran is exempt, but not what was moved.",
}


def erasures_outside_root(session: Session, rule: str) -> list[Violation]:
    violations: list[Violation] = []
    visits: list[tuple[str, int, set[int]]] = []  # the pattern, its root, and what is exempt
    for position, event in enumerate(session.events, session.start):
        kind = event["event"]
        if kind == "pattern-begin":
            visits.append((rewrite_in(event), event["op"], set()))
        elif not visits:
            continue
        elif kind == "pattern-end":
            visits.pop()
        elif kind.endswith("inserted") and rule != "legacy" and (rule == "current" or not event.get("moved")):
            visits[-1][2].add(event["op" if kind == "inserted" else "block"])
        elif kind.endswith("erased") and "within" in event:
            pattern, root, exempt = visits[-1]
            subject = event["op" if kind == "erased" else "block"]
            if subject not in exempt and root not in (subject, *event["within"]):
                violations.append(
                    Violation("erased-outside-root", position, subject, event.get("name", "block"), pattern)
                )
    return violations
