"""What a pattern or a fold owes its driver, beside its events.

A driver learns from the result alone whether to go on, so the result must say whether the IR has changed. The greedy
driver also hands the IR to any other pattern next, and runs until none applies. So there it must be valid after each
rewrite, and no rewrites may lead back to where they began.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .trace import BEGINS, ENDS, Event, Session, Violation, rewrite_in

_ROUNDS = 3
"""A state may come twice in passing, as when one op's detour is like another's."""


class Rewrite(NamedTuple):
    begin: Event
    end: Event
    position: int
    is_silent: bool
    """There is no listener event between the two."""

    def breaks(self, invariant: str) -> Violation:
        return Violation(
            invariant, self.position, self.begin["op"], self.begin.get("name", "op"), rewrite_in(self.begin)
        )


def rewrites_in(session: Session) -> Iterator[Rewrite]:
    """Each as it ends, and as the IR is found invalid after it."""
    begun: list[tuple[Event, int]] = []
    heard = 0
    for position, event in enumerate(session.events, session.start):
        if (kind := event["event"]) in BEGINS:
            begun.append((event, heard))
        elif begun and (kind in ENDS or kind == "invalid"):
            begin, before = begun[-1] if kind == "invalid" else begun.pop()
            yield Rewrite(begin, event, position, heard == before)
        else:
            heard += kind != "snapshot"


def check_contract(session: Session) -> list[Violation]:
    """A conversion with rollback is held to none of it: there a failure is undone, and a success is applied later."""
    rewrites = [] if session.delayed else list(rewrites_in(session))
    found: list[Violation] = []
    for each in rewrites:
        if each.end["event"] == "invalid":
            found += [each.breaks("invalid-after-rewrite")._replace(detail=each.end.get("error", ""))]
        elif "changed" in each.end and each.end["changed"] != each.end["success"]:
            found += [each.breaks("failure-but-changed" if each.end["changed"] else "success-but-unchanged")]
    found = [each for each in found if session.driver == "greedy" or each.invariant != "invalid-after-rewrite"]
    is_unsettled = any(event["event"] == "truncated" for event in session.events[-2:])
    if is_unsettled or session.events[-1].get("settled") is False:
        found += _cycle([each for each in rewrites if "state" in each.end and each.end.get("changed", True)])
    return found


def _cycle(rewrites: Sequence[Rewrite]) -> list[Violation]:
    """A driver that has only run out of iterations was still getting further, and comes to no state again."""
    returns = [index for index, each in enumerate(rewrites) if each.end["state"] == rewrites[-1].end["state"]]
    if len(returns) < _ROUNDS:
        return []
    members = {rewrite_in(each.begin): each for each in rewrites[returns[-2] + 1 :]}
    first, *others = sorted(members)
    return [members[first].breaks("never-settles")._replace(partners=tuple(others))]
