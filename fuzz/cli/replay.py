"""`mlirfuzz replay`."""

import contextlib
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..campaign.history import version_order
from ..campaign.rerun import rerun
from ..campaign.store import ReadOnly, Store, StoredBug, short_title
from ..checks.findings import Json
from ..errors import UserError
from ..targets import Target, TargetSpec, open_target
from ..triage.states import ReplayState
from .output import counted, note, print_json, summary


def _record(store: Store, bug: StoredBug, target: Target, state: ReplayState) -> bool:
    try:
        store.record_replay(bug.id, target.name, state.fails)
        with store.history_of(bug) as history:
            history.note(target.version, state)
    except ReadOnly:
        note(f"{store.folder} is read-only, so these states are not noted in it")
        return False
    return True


def run(folder: Path, specs: Sequence[TargetSpec], as_json: bool) -> int:
    started, unchecked, rows = time.monotonic(), Counter[str](), list[Json]()
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(contextlib.closing(Store(folder)))
        targets = sorted(
            (stack.enter_context(open_target(spec)) for spec in specs), key=lambda t: version_order(t.version)
        )
        is_writable = True
        for bug in store.bugs():
            states: dict[str, ReplayState] = {}
            was_fixed, history = False, bug.read_history()
            for target in targets:
                state, reason, _ = rerun(target, bug)
                unchecked.update([reason] if reason else [])
                fixed_here = store.was_fixed(bug.id, target.name)
                fixed_here |= history.is_fixed_by(target.version, bug.fields["version"])
                # A version from before the bug was there has not fixed it.
                is_later = version_order(target.version) > version_order(bug.fields["version"])
                was_there = is_later or ReplayState.ALIVE in states.values()
                was_fixed |= state is ReplayState.FIXED and was_there
                is_back = state is ReplayState.ALIVE and (was_fixed or fixed_here)
                states[target.name] = ReplayState.BACK if is_back else state
                if state is not ReplayState.UNCHECKED and is_writable:
                    is_writable = _record(store, bug, target, states[target.name])
            rows.append(bug.to_json() | {"count": bug.count, "states": states})
        about = [{"name": target.name, "version": target.version} for target in targets]
    rows.sort(key=lambda row: not row["states"][about[-1]["name"]].fails)
    failing = [row for row in rows if any(state.fails for state in row["states"].values())]
    checks = len(rows) * len(about) - unchecked.total()
    if rows and not checks:
        raise UserError(f"no bug of {folder} could be checked: {next(iter(unchecked))}")
    if as_json:
        document = summary(about[-1], len(rows), checks, time.monotonic() - started, 0, unchecked, failing)
        print_json(document | {"targets": about, "fixed": [row for row in rows if row not in failing]})
    else:
        _print_table(about, rows)
        for reason, count in unchecked.items():
            print(f"    {count} unchecked: {reason}")
        unknown = sum(all(state is ReplayState.UNCHECKED for state in row["states"].values()) for row in rows)
        rest = f", and {unknown} could not be checked" * bool(unknown)
        print(f"{len(failing)} of {counted(len(rows), 'bug')} still fail{rest}")
    return int(bool(failing))


def _print_table(targets: list[Json], rows: list[Json]) -> None:
    widths = {each["name"]: max(len(each["version"]), len(ReplayState.BACK)) + 2 for each in targets}
    print("bug       " + "".join(each["version"].ljust(widths[each["name"]]) for each in targets))
    for row in rows:
        cells = "".join(row["states"][each["name"]].ljust(widths[each["name"]]) for each in targets)
        print(f"{row['id']}  {cells}{short_title(row)[:100]}")
