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
from typing import Any

from ..errors import UserError
from ..files import write_atomically
from ..findings import Json
from .jobs import Bug, Tally

FORMAT = 1
DATABASE = "campaign.sqlite"
MAX_CORPUS = 3000
_SCHEMA = [
    """CREATE TABLE runs (id INTEGER PRIMARY KEY, started REAL, seconds REAL, target TEXT, version TEXT,
        seed TEXT, programs INTEGER, tallies TEXT)""",
    """CREATE TABLE bugs (id TEXT PRIMARY KEY, key TEXT, fields TEXT, finished INTEGER, found REAL,
        first_run INTEGER, last_run INTEGER, count INTEGER)""",
    "CREATE TABLE learned (target TEXT, name TEXT, value TEXT, PRIMARY KEY (target, name))",
    "CREATE TABLE replays (bug TEXT, target TEXT, alive INTEGER, was_fixed INTEGER, PRIMARY KEY (bug, target))",
]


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
        path = self.folder / name
        return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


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
        if not create and not (folder / DATABASE).is_file():
            raise UserError(
                f"{folder} is no campaign folder: it has no {DATABASE}.\nMake one with: mlirfuzz run --out DIR"
            )
        with self._errors():
            folder.mkdir(parents=True, exist_ok=True)
            self.db = sqlite3.connect(folder / DATABASE, timeout=60, isolation_level=None)
            self.db.row_factory = sqlite3.Row
            if self._version() == 0:
                with self._transaction():
                    for statement in _SCHEMA if self._version() == 0 else ():
                        self.db.execute(statement)
                    self.db.execute(f"PRAGMA user_version = {FORMAT}")
            if self._version() > FORMAT:
                raise UserError(
                    f"{folder} has format {self._version()}, and this mlirfuzz reads up to {FORMAT}. Upgrade it"
                )

    def _version(self) -> int:
        return self.db.execute("PRAGMA user_version").fetchone()[0]

    @contextmanager
    def _errors(self) -> Generator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise UserError(f"cannot use the campaign folder {self.folder}: {cause}") from None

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

    def add_bug(self, bug: Bug, run: int, replaces: str | None = None) -> None:
        """A bug's first reproducer stays. One that `replaces` its unreduced form inherits that one's history."""
        with self._transaction():
            old = self.db.execute("SELECT found, first_run, count FROM bugs WHERE id = ?", (replaces,)).fetchone()
            if old:
                self.db.execute("DELETE FROM bugs WHERE id = ?", (replaces,))
            if not self.db.execute("SELECT 1 FROM bugs WHERE id = ?", (bug.id,)).fetchone():
                for name, text in bug.files.items():
                    write_atomically(self.folder / bug.id / name, text)
                found, first_run, count = old or (time.time(), run, 0)
                row = bug.id, bug.key, json.dumps(bug.fields), bug.finished, found, first_run, run, count
                self.db.execute("INSERT INTO bugs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        if old and replaces and replaces != bug.id:
            shutil.rmtree(self.folder / replaces, ignore_errors=True)

    def relabel(self, id: str, fields: Json) -> None:
        with self._transaction():
            self.db.execute("UPDATE bugs SET fields = ? WHERE id = ?", (json.dumps(fields), id))

    def record_replay(self, id: str, target: str, alive: bool) -> bool:
        """Gives whether the bug was ever seen fixed on this target before."""
        with self._transaction():
            query = "SELECT was_fixed FROM replays WHERE bug = ? AND target = ?"
            was_fixed = any(row[0] for row in self.db.execute(query, (id, target)))
            row = id, target, alive, was_fixed or not alive
            self.db.execute("INSERT OR REPLACE INTO replays VALUES (?, ?, ?, ?)", row)
        return was_fixed

    # What carries over to the next run

    def recall(self, target: str, name: str) -> Any:
        rows = self._rows("SELECT value FROM learned WHERE target = ? AND name = ?", target, name)
        return json.loads(rows[0][0]) if rows else {}

    def remember(self, target: str, values: Mapping[str, Any]) -> None:
        with self._transaction():
            rows = [(target, name, json.dumps(value)) for name, value in values.items()]
            self.db.executemany("INSERT OR REPLACE INTO learned VALUES (?, ?, ?)", rows)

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
