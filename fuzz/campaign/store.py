"""The campaign folder: a database, the atheris corpus, and a folder per bug.

A bug's files are whole on disk before its row is committed, and only then is it reported. SQLite
orders the writes of runs that share a folder.
"""

import hashlib
import json
import shutil
import sqlite3
import time
from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ..checks.findings import Json
from ..checks.tally import Tally
from ..errors import UserError
from ..system.files import write_atomically
from ..triage.amendments import with_link, with_versions
from ..triage.jobs import Bug
from ..triage.naming import Named
from ..triage.states import ReplayState
from . import database
from .database import Damaged
from .history import History, read_history, write_history
from .learned import BACKOFFS, COVERAGE, GROUPS, SURVEYS, UNFINISHED, YIELDS, Learned

T = TypeVar("T")
MAX_CORPUS = 3000
_FIELDS = {"id", "kind", "check", "pipeline", "message", "witness", "flaky", "title", "ops", "reduced", "version"}
# SQLite's codes for a file that is not what it should be. An error without a code is text that is not UTF-8.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, 0)
_READ_ONLY = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class ReadOnly(UserError):
    pass


def read_file(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def short_title(fields: Json) -> str:
    """A bug's title is stored as that of its issue, which starts with a tag."""
    return fields["title"].removeprefix("[mlir] ")


@dataclass
class StoredBug:
    id: str
    key: str
    fields: Json
    finished: bool
    found: float
    first_run: int
    last_run: int
    count: int
    folder: Path

    def read(self, name: str) -> str:
        return read_file(self.folder / name)

    def read_history(self) -> History:
        return read_history(self.folder)

    @property
    def named(self) -> Named:
        return Named(self.id, self.key, self.fields.get("aliases", ()))

    @property
    def is_diagnosed(self) -> bool:
        """Not if it comes from format 1 or from `rebuild`, until a run has seen it fail."""
        return "culprit" in self.fields

    def to_json(self) -> Json:
        undiagnosed: Json = {"aliases": [], "culprit": None, "rewrite": None}
        return undiagnosed | self.fields | {"reproducer": str(self.folder / "repro.mlir")}


@dataclass
class StoredRun:
    id: int
    started: float
    seconds: float
    target: str
    version: str
    seed: str
    programs: int
    tallies: dict[str, Tally]


class Store:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        with self._errors():
            self.db = database.connect(folder, create=create)
        self.db.row_factory = sqlite3.Row
        try:
            self._verify()
        except UserError:
            self.close()
            raise

    def _verify(self) -> None:
        """Read it all now, since SQLite does not notice garbage within a value."""
        has_bugs = bool(database.bug_folders(self.folder))
        try:
            with self._errors(), self.db:
                self.db.execute("BEGIN")
                database.verify(self.db, self.folder)
                runs, bugs = self.runs(), self.bugs()
                self._rows("SELECT * FROM replays")
                self._rows("SELECT * FROM learned")
                for learned in (BACKOFFS, COVERAGE, GROUPS, SURVEYS, UNFINISHED, YIELDS):
                    for (value,) in self._rows("SELECT value FROM learned WHERE name = ?", learned.name):
                        learned.read(value)
            is_sound = all(bug.fields.keys() >= _FIELDS and bug.fields["id"] == bug.id for bug in bugs)
        except (ValueError, TypeError, LookupError, AttributeError):
            runs, bugs, is_sound = [], [], False
        if not is_sound:
            raise Damaged(self.folder, "it holds garbage")
        if has_bugs and not runs and not bugs:
            raise Damaged(self.folder, "it is empty, though the folder has bugs")

    @contextmanager
    def _errors(self) -> Generator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"cannot use the campaign folder {self.folder}: {error.strerror}") from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE:
                raise Damaged(self.folder, str(error) if code else "it holds garbage") from None
            kind = ReadOnly if code in _READ_ONLY else UserError
            raise kind(f"cannot use the campaign folder {self.folder}: {error}") from None

    @contextmanager
    def _transaction(self) -> Generator[None]:
        with self._errors(), self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._errors():
            return self.db.execute(query, parameters).fetchall()

    def close(self) -> None:
        self.db.close()

    # Runs

    def start_run(self, target: str, version: str, seed: int) -> int:
        row = time.time(), target, version, str(seed)
        with self._transaction():
            database.upgrade(self.db)
            return self.db.execute("INSERT INTO runs VALUES (NULL, ?, 0, ?, ?, ?, 0, '{}')", row).lastrowid or 0

    def checkpoint(
        self, run: int, seconds: float, programs: int, tallies: Mapping[str, Tally], counts: Mapping[str, int]
    ) -> None:
        """`counts` are the hits since the last checkpoint."""
        listed = json.dumps({name: vars(tally) for name, tally in tallies.items()})
        with self._transaction():
            update = "UPDATE runs SET seconds = ?, programs = ?, tallies = ? WHERE id = ?"
            self.db.execute(update, (seconds, programs, listed, run))
            hits = [(count, run, id) for id, count in counts.items()]
            self.db.executemany("UPDATE bugs SET count = count + ?, last_run = ? WHERE id = ?", hits)

    def runs(self) -> list[StoredRun]:
        def tallies(text: str) -> dict[str, Tally]:
            return {
                k: Tally(**v | {name: Counter(v[name]) for name in ("inconclusive", "differences")})
                for k, v in json.loads(text).items()
            }

        rows: list[Json] = [dict(row) for row in self._rows("SELECT * FROM runs ORDER BY id")]
        return [StoredRun(tallies=tallies(row.pop("tallies")), **row) for row in rows]

    # Bugs

    def bugs(self) -> list[StoredBug]:
        rows = self._rows("SELECT * FROM bugs ORDER BY found, id")
        return [
            StoredBug(**dict(row) | {"fields": json.loads(row["fields"]), "folder": self.folder / row["id"]})
            for row in rows
        ]

    def add_bug(self, named: Named, bug: Bug, run: int, replaces: str | None = None) -> None:
        """A bug's first reproducer stays. One that `replaces` its unreduced form inherits that one's history."""
        with self._transaction():
            old = self.db.execute("SELECT found, first_run, count FROM bugs WHERE id = ?", (replaces,)).fetchone()
            if old:
                self.db.execute("DELETE FROM bugs WHERE id = ?", (replaces,))
            if not self.db.execute("SELECT 1 FROM bugs WHERE id = ?", (named.id,)).fetchone():
                for name, text in bug.files.items():
                    write_atomically(self.folder / named.id / name, text)
                found, first_run, count = old or (time.time(), run, 0)
                fields = bug.fields | {"id": named.id, "aliases": list(named.aliases)}
                row = named.id, named.key, json.dumps(fields), bug.finished, found, first_run, run, count
                self.db.execute(database.ADD_BUG, row)
            if old and replaces and replaces != named.id and (earlier := read_history(self.folder / replaces)).marked:
                history = read_history(self.folder / named.id)
                history.merge(History(earlier.marked))
                write_history(self.folder / named.id, history)
        if old and replaces and replaces != named.id:
            shutil.rmtree(self.folder / replaces, ignore_errors=True)

    def bug_called(self, id: str) -> StoredBug:
        """By any of its ids, or by the start of one."""
        wanted, bugs = id.strip().lower(), self.bugs()
        found = [bug for bug in bugs if bug.id == wanted]
        found = found or [bug for bug in bugs if wanted and any(each.startswith(wanted) for each in bug.named.ids)]
        if len(found) != 1:
            problem = f"several bugs whose ids start with '{id}'" if found else f"no bug '{id}'"
            raise UserError(f"{self.folder} has {problem}.\nIts ids are in: mlirfuzz report {self.folder}")
        return found[0]

    @contextmanager
    def history_of(self, bug: StoredBug) -> Generator[History]:
        """To edit, while no other process does. The bug's report follows its replays and its link."""
        with self._transaction():
            history = bug.read_history()
            replays = {**history.replays}
            yield history
            write_history(bug.folder, history)
            if report := bug.read("report.md"):
                amended = with_link(report, history.marked and history.marked.link)
                if history.replays != replays:
                    amended = with_versions(amended, history.tried([bug.fields["version"]]))
                if amended != report:
                    write_atomically(bug.folder / "report.md", amended)

    def renew(self, stored: StoredBug, bug: Bug) -> None:
        """It is back after a fix, perhaps on another input than the stored one."""
        with self._errors():
            for name, text in bug.files.items():
                write_atomically(stored.folder / name, text)
        stored.fields |= bug.fields | {"id": stored.id, "version": stored.fields["version"]}
        self.update(stored)
        with self.history_of(stored) as history:
            history.note(bug.fields["version"], ReplayState.BACK)

    def update(self, bug: StoredBug) -> None:
        """Its key and its fields."""
        with self._transaction():
            row = bug.key, json.dumps(bug.fields), bug.id
            self.db.execute("UPDATE bugs SET key = ?, fields = ? WHERE id = ?", row)

    def was_fixed(self, id: str, target: str) -> bool:
        """Whether a replay has ever seen the bug fixed on this target."""
        return any(
            row[0] for row in self._rows("SELECT was_fixed FROM replays WHERE bug = ? AND target = ?", id, target)
        )

    def record_replay(self, id: str, target: str, alive: bool) -> None:
        with self._transaction():
            row = id, target, alive, self.was_fixed(id, target) or not alive
            self.db.execute("INSERT OR REPLACE INTO replays VALUES (?, ?, ?, ?)", row)

    # What carries over to the next run

    def targets(self) -> list[str]:
        return [row[0] for row in self._rows("SELECT DISTINCT target FROM learned ORDER BY target")]

    def recall(self, target: str, learned: Learned[T]) -> dict[str, T]:
        rows = self._rows("SELECT value FROM learned WHERE target = ? AND name = ?", target, learned.name)
        return learned.read(rows[0][0]) if rows else {}

    def remember(self, target: str, *rows: tuple[str, str]) -> None:
        """Each from `Learned.row`."""
        with self._transaction():
            self.db.executemany("INSERT OR REPLACE INTO learned VALUES (?, ?, ?)", [(target, *row) for row in rows])

    def _corpus_files(self) -> list[Path]:
        return sorted((self.folder / "corpus").glob("[0-9]*"))

    def corpus(self) -> tuple[bytes, ...]:
        with self._errors():
            return tuple(path.read_bytes() for path in self._corpus_files())

    def extend_corpus(self, entries: Iterable[bytes]) -> None:
        """The oldest entries make room. An entry is any bytes, so a torn one does no harm."""
        with self._errors():
            for entry in entries:
                (self.folder / "corpus").mkdir(exist_ok=True)
                name = f"{int(time.time())}-{hashlib.sha256(entry).hexdigest()[:12]}"
                (self.folder / "corpus" / name).write_bytes(entry)
            for path in self._corpus_files()[:-MAX_CORPUS]:
                path.unlink(missing_ok=True)
