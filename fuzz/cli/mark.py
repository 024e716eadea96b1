"""`mlirfuzz mark`."""

import contextlib
import re
import time
from collections.abc import Sequence
from pathlib import Path

from ..campaign.history import Marked
from ..campaign.store import Store, short_title
from ..errors import UserError
from ..triage.states import Mark

_SPELLINGS = {re.sub("[^a-z]", "", each): each for each in Mark} | {"reopen": Mark.OPEN, "openagain": Mark.OPEN}


def run(folder: Path, words: Sequence[str], link: str | None) -> None:
    """The state may stand before the ids or after them."""
    states = {word: _SPELLINGS.get(re.sub("[^a-z]", "", word.lower())) for word in words}
    marks, ids = set(filter(None, states.values())), [word for word, state in states.items() if not state]
    if len(marks) != 1 or not ids:
        raise UserError(
            "name one state, of filed, duplicate, wontfix, seen and open, and the ids of the bugs.\n"
            f"Try: mlirfuzz mark {folder} filed 3f9c2a1b --link https://example.org/issues/12"
        )
    (mark,) = marks
    with contextlib.closing(Store(folder)) as store:
        for bug in [store.bug_called(id) for id in ids]:
            with store.history_of(bug) as history:
                kept = history.marked.link if history.marked else None
                history.marked = Marked(time.time(), mark, link or kept)
            print(f"{bug.id} is {mark}: {short_title(bug.fields)}")
