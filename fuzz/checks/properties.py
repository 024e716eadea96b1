"""Watches the checks that one Hypothesis test makes, so that it neither passes blind nor looks dead."""

import contextlib
import time
from collections.abc import Callable, Generator

from . import Report
from .tally import Tally

SECONDS_BETWEEN_SIGNS = 15.0
_watchers: list[Callable[[Report], None]] = []


def note(report: Report) -> None:
    for watcher in _watchers:
        watcher(report)


@contextlib.contextmanager
def watching(say: Callable[[str], None]) -> Generator[Tally]:
    tally, started = Tally(), time.monotonic()
    shown = started

    def watch(report: Report) -> None:
        nonlocal shown
        tally.count(report)
        if time.monotonic() >= shown + SECONDS_BETWEEN_SIGNS:
            shown = time.monotonic()
            doing = f"{tally.failed:,} with findings" if tally.failed else f"{tally.judged:,} judged"
            say(f"{tally.ran:,} checks in {shown - started:.0f} s, {doing}")

    _watchers.append(watch)
    try:
        yield tally
    finally:
        _watchers.remove(watch)
