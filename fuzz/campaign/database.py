"""A campaign's database as a file: making one, and telling a damaged one from an empty one.

A database gets its name only once it is whole. So one that is short, or has no tables, is never a new one.
"""

import re
import shlex
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from ..errors import UserError
from ..system.files import write_atomically

FORMAT = 2
"""It has the tables of format 1. Keys rest on culprits, and a bug's fields list its `aliases`."""
DATABASE = "campaign.sqlite"
JOURNAL = f"{DATABASE}-journal"
_LAST_FORMAT = 999
"""A higher number is garbage, and no later release's."""
_SCHEMA = {
    "runs": """id INTEGER PRIMARY KEY, started REAL, seconds REAL, target TEXT, version TEXT,
        seed TEXT, programs INTEGER, tallies TEXT""",
    "bugs": """id TEXT PRIMARY KEY, key TEXT, fields TEXT, finished INTEGER, found REAL,
        first_run INTEGER, last_run INTEGER, count INTEGER""",
    "learned": "target TEXT, name TEXT, value TEXT, PRIMARY KEY (target, name)",
    "replays": "bug TEXT, target TEXT, alive INTEGER, was_fixed INTEGER, PRIMARY KEY (bug, target)",
}
_BUG_FILES = ("repro.mlir", "report.md", "generic.mlir")
ADD_BUG = "INSERT INTO bugs VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


class Damaged(UserError):
    def __init__(self, folder: Path, how: str) -> None:
        super().__init__(
            f"the database {folder / DATABASE} is damaged: {how}.\n"
            f"Restore it, or make a new one from the bugs' folders: mlirfuzz rebuild {shlex.quote(str(folder))}"
        )


def bug_folders(folder: Path) -> list[Path]:
    named = (path for path in folder.glob("*") if re.fullmatch(r"[0-9a-f]{8}", path.name))
    return sorted(path for path in named if any((path / name).is_file() for name in _BUG_FILES))


def lock(folder: Path) -> FileLock:
    """Held while a database is put in place."""
    return FileLock(folder / f".{DATABASE}.lock")


def image(bugs: Iterable[Sequence[object]] = ()) -> bytes:
    """A new database with these rows of bugs."""
    with closing(_new()) as db:
        db.executemany(ADD_BUG, bugs)
        return db.serialize()


def _new() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    for table, columns in _SCHEMA.items():
        db.execute(f"CREATE TABLE {table} ({columns})")
    db.execute(f"PRAGMA user_version = {FORMAT}")
    return db


def connect(folder: Path, *, create: bool) -> sqlite3.Connection:
    path = folder / DATABASE
    # Bugs first: a run that shares the folder makes the database before it makes any of them.
    if bug_folders(folder) and not path.is_file():
        raise Damaged(folder, "it is missing, though the folder has bugs")
    if not path.is_file():
        if not create:
            raise UserError(
                f"{folder} is no campaign folder: it has no {DATABASE}.\nMake one with: mlirfuzz run --out DIR"
            )
        folder.mkdir(parents=True, exist_ok=True)
        with lock(folder):
            if not path.is_file():
                (folder / JOURNAL).unlink(missing_ok=True)  # SQLite would play it into the new one
                write_atomically(path, image())
    if not path.stat().st_size:
        raise Damaged(folder, "the file is empty")
    return sqlite3.connect(path, timeout=60, isolation_level=None)


def verify(db: sqlite3.Connection, folder: Path) -> None:
    """Within a transaction, so that no other run changes the file meanwhile."""

    def pragma(name: str) -> int:
        return db.execute(f"PRAGMA {name}").fetchone()[0]

    def columns(of: sqlite3.Connection) -> list[list[str]]:
        return [[row[1] for row in of.execute(f"PRAGMA table_info({table})")] for table in _SCHEMA]

    version = pragma("user_version")
    if FORMAT < version <= _LAST_FORMAT:
        raise UserError(f"{folder} has format {version}, and this mlirfuzz reads up to {FORMAT}. Upgrade it")
    with closing(_new()) as model:
        if not 1 <= version <= FORMAT or columns(db) != columns(model):
            raise Damaged(folder, "it does not have a campaign's tables")
    if (folder / DATABASE).stat().st_size < pragma("page_count") * pragma("page_size"):
        raise Damaged(folder, "the file is cut short")  # SQLite reads zeros there, and says nothing
    if db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise Damaged(folder, "it fails SQLite's integrity check")


def upgrade(db: sqlite3.Connection) -> None:
    """As a run starts. An earlier release then declines the folder, and misreads nothing."""
    db.execute(f"PRAGMA user_version = {FORMAT}")
