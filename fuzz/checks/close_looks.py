"""Pins a violation in large IR on its pattern.

There the probe looks at the IR only now and then. A second run has it watch each step of the stretches in which
something went wrong.
"""

from collections.abc import Callable, Sequence

from ...oracle.ir import parse
from ...oracle.ir.attributes import array_text
from ...oracle.listener import Event, Violation, sessions
from ...oracle.listener.contract import rewrites_in
from ...oracle.listener.trace import rewrite_in
from ..passes.pipeline import Pipeline
from ..targets.probe import Probe, Recording

_WATCH = "mlirfuzz.watch"
_MOST_STRETCHES = 12


def is_blurred(violation: Violation, events: Sequence[Event]) -> bool:
    """It shows in a snapshot that comes several steps after the last."""
    first, last = events[violation.position].get("steps", (0, 0))
    return last - first > 1 and not violation.pattern


def closely(
    probe: Probe,
    program: str,
    pipeline: Pipeline,
    recording: Recording,
    violations_in: Callable[[Sequence[Event]], list[Violation]],
    timeout: float,
) -> Recording:
    """The same recording if it needs no second run. One stretch for each invariant and op will do."""
    events = recording.events
    large = [session for session in sessions(events) if session.events[0].get("large")]
    if not large:
        return recording
    blurred = (each for each in reversed(violations_in(events)) if is_blurred(each, events))
    stretches = {(each.invariant, each.name): events[each.position]["steps"] for each in blurred}
    doubtful = (each for session in large for each in rewrites_in(session) if each.is_silent == each.end.get("success"))
    steps = {rewrite_in(each.begin): [each.end["step"]] * 2 for each in doubtful}
    if not (bounds := [step for each in (*[*stretches.values()][:_MOST_STRETCHES], *steps.values()) for step in each]):
        return recording
    module = parse(program)
    module.op.attrs = {**module.op.attrs, _WATCH: array_text(bounds, "i64")}
    (second,) = probe.record([str(module)], pipeline, timeout * _MOST_STRETCHES)
    return second if second.outcome.status == recording.outcome.status else recording
