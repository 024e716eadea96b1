"""What has happened to a bug since it was found: its marks, its replays, and whether it has come back.

That is a file in the bug's folder, so it needs no migration and outlives the database.
"""

import json
import re
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from ..system.files import write_atomically
from ..triage.amendments import Tried
from ..triage.states import Mark, ReplayState

FILE = "history.json"
_REBUILT = " (a later build)"


class Marked(NamedTuple):
    at: float
    mark: Mark
    link: str | None = None


class Replayed(NamedTuple):
    at: float
    state: ReplayState


def version_order(version: str) -> list[int]:
    """One that is unknown is somebody's own build, and so the newest."""
    return [int(number) for number in re.findall(r"\d+", version)] or [10**6]


@dataclass
class History:
    marked: Marked | None = None
    replays: dict[str, Replayed] = field(default_factory=dict[str, Replayed])
    """The latest on each version."""
    returned: float = 0
    """When it was last seen to be back after a fix."""

    def merge(self, other: "History") -> None:
        """The later word counts."""
        self.marked = max(filter(None, [self.marked, other.marked]), key=lambda each: each.at, default=None)
        self.returned = max(self.returned, other.returned)
        self.replays |= {name: max(each, self.replays.get(name, each)) for name, each in other.replays.items()}

    def note(self, version: str, state: ReplayState) -> None:
        was = self.replays.get(version)
        if state is ReplayState.BACK and not (was and was.state.fails):
            self.returned = time.time()
        self.replays[version] = Replayed(time.time(), state)

    def tried(self, found_on: list[str]) -> list[Tried]:
        """From the oldest version to the newest. A fix seldom changes the version of somebody's own build."""
        fails = dict.fromkeys(found_on, True)
        for name, each in self.replays.items():
            fails[name + _REBUILT * (name in found_on and not each.state.fails)] = each.state.fails
        return [Tried(name, fails[name]) for name in sorted(fails, key=version_order)]

    def replay_behind(self, tried: Tried) -> Replayed | None:
        replay = self.replays.get(tried.version.removesuffix(_REBUILT))
        return replay if replay and replay.state.fails == tried.fails else None

    def is_fixed_by(self, version: str, found_on: str) -> bool:
        """Whether a replay has seen it fixed on this version, or on the newest before it that was tried."""
        tried = [each for each in self.tried([found_on]) if version_order(each.version) <= version_order(version)]
        was_there = any(each.fails for each in tried) or version_order(found_on) <= version_order(version)
        return bool(tried) and not tried[-1].fails and was_there


def read_history(folder: Path) -> History:
    try:
        stored = json.loads((folder / FILE).read_text(encoding="utf-8-sig"))
        marked = stored["marked"] and Marked(float(stored["marked"][0]), Mark(stored["marked"][1]), stored["marked"][2])
        replays = {name: Replayed(float(at), ReplayState(state)) for name, (at, state) in stored["replays"].items()}
        return History(marked, replays, float(stored["returned"]))
    except FileNotFoundError:
        return History()
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{folder / FILE} is damaged.\nRestore it, or delete it and mark that bug again") from None


def write_history(folder: Path, history: History) -> None:
    write_atomically(folder / FILE, json.dumps(asdict(history), indent=1) + "\n")
