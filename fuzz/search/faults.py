"""Keeps a fault of ours on one program from ending a run."""

from collections.abc import Iterator, Sequence

from ...oracle.execution.reasons import Reason
from ...oracle.ir import Module
from ..checks import Case, Checker, Report
from ..passes.pipeline import Pipeline
from ..triage.faults import reason_for


class Lost(Case):
    """Holds the place in a batch of a program that we failed to make."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(Module.of([]))
        self.reason = reason


def guarded_reports(checker: Checker, cases: Sequence[Case], pipeline: Pipeline) -> Iterator[Report]:
    """As `checker.reports`, but a case that we fail on is inconclusive, and the others are judged."""
    done = 0
    try:
        for case, report in zip(cases, checker.reports(cases, pipeline), strict=True):
            yield Report(inconclusive=[case.reason]) if isinstance(case, Lost) else report
            done += 1
    except Exception as error:
        reason = reason_for(error)
        if len(cases) == 1:
            yield Report(inconclusive=[reason])
            return
        # Before the first report, the fault may lie with any of the cases.
        cut = done + 1 if done else len(cases) // 2
        yield from guarded_reports(checker, cases[done:cut], pipeline)
        yield from guarded_reports(checker, cases[cut:], pipeline)
