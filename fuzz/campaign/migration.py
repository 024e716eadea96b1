"""Brings the bugs of format 1, and those that `rebuild` left without a key, to format 2.

A key rests on experiments, so this takes a target on which the bug is alive. Its id and its files stay, and the id
that it would get today becomes an alias. Each bug is saved on its own, so a run that is killed leaves the rest to
the next one.
"""

import time
from collections.abc import Callable
from dataclasses import replace

from ..targets import Target
from ..triage.diagnosis import diagnose
from ..triage.faults import reason_for
from ..triage.issue import title
from ..triage.jobs import LONGEST_REDUCTION
from ..triage.naming import Naming
from .rerun import rerun
from .store import Store, StoredBug


def migrate(store: Store, target: Target, naming: Naming, on_note: Callable[[str], None]) -> float:
    """Gives the seconds that it took. An unreduced bug waits for its reduction, which gives it a key."""
    started, bugs = time.monotonic(), store.bugs()
    old = [bug for bug in bugs if bug.finished and not bug.is_diagnosed]
    if old:
        on_note(f"Looking for the culprits of the stored bugs that have none yet: {len(old)}")
    for bug in old:
        try:
            _diagnose(store, target, naming, bug, bugs)
        except Exception as error:
            reason_for(error)  # it keeps its old key, as one does that is fixed on this target
    return time.monotonic() - started


def _diagnose(store: Store, target: Target, naming: Naming, bug: StoredBug, bugs: list[StoredBug]) -> None:
    if not (failure := rerun(target, bug).failure):
        return
    checker, finding = failure
    finding = replace(finding, flaky=finding.flaky or bug.fields["flaky"])
    _, culprit, identity = diagnose(checker, finding, deadline=time.monotonic() + LONGEST_REDUCTION)
    stored = [each.named for each in bugs]
    named = naming.name(identity, stored, home=bug.named)
    bug.key = named.key
    bug.fields |= culprit.to_json() | naming.label(named)
    resembles = naming.resembles(identity, named, stored)
    bug.fields |= {"title": title(finding, culprit), "aliases": list(named.aliases), "resembles": resembles}
    store.update(bug)
