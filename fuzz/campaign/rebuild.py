"""A new database from what the bugs' folders say. A folder's name is its bug's id."""

import contextlib
import itertools
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...oracle.ir import ParseError, parse
from ..checks.findings import Finding, Json, Signature, stable_id
from ..checks.verify import restored
from ..errors import UserError
from ..passes.pipeline import Pipeline, parse_pipeline
from ..system.files import write_atomically
from ..triage.identity import own_key
from ..triage.issue import UNREDUCED
from ..triage.shipped import release_of, shipped
from . import database
from .database import DATABASE, JOURNAL, Damaged
from .store import Store, read_file

# A reproducer names its check only where its kind does not.
_CHECK_OF = {"crash": "verify", "hang": "verify", "invalid-ir": "verify", "oracle-mismatch": "cse"}


class Rebuilt(NamedTuple):
    ids: list[str]
    kept: Path | None
    """Where the damaged file is now."""


def rebuild(folder: Path) -> Rebuilt:
    _must_be_damaged(folder)
    try:
        with database.lock(folder):
            _must_be_damaged(folder)  # another may have been quicker
            bugs = database.bug_folders(folder)
            image = database.image([_row(bug) for bug in bugs])
            kept = _keep(folder)
            write_atomically(folder / DATABASE, image)
    except OSError as error:
        raise UserError(f"cannot rebuild the database of {folder}: {error.strerror}") from None
    return Rebuilt([bug.name for bug in bugs], kept)


def _must_be_damaged(folder: Path) -> None:
    with contextlib.suppress(Damaged):
        Store(folder).close()
        raise UserError(
            f"{folder / DATABASE} is not damaged, and holds more than the bugs' folders do.\n"
            "To rebuild it all the same, move it away first"
        )


def _keep(folder: Path) -> Path | None:
    names = (folder / f"{DATABASE}.damaged{f'-{n}' if n > 1 else ''}" for n in itertools.count(1))
    kept = next(path for path in names if not path.exists())
    with contextlib.suppress(FileNotFoundError):
        (folder / JOURNAL).rename(f"{kept}-journal")
    return (folder / DATABASE).rename(kept) if (folder / DATABASE).exists() else None


def _row(bug: Path) -> tuple[object, ...]:
    """With no key, which a hash does not give back, and found by no run that is on record."""
    fields, found = _fields(bug), min(path.stat().st_mtime for path in bug.iterdir())
    return bug.name, "", json.dumps(fields), fields["reduced"], found, 0, 0, 1


def _fields(bug: Path) -> Json:
    repro, report, generic = (read_file(bug / name) for name in ("repro.mlir", "report.md", "generic.mlir"))
    header = dict(reversed(re.findall(r"(?m)^// ([\w ]+): (.*)", repro)))
    kind = header.get("kind", "unknown").removesuffix(" (flaky)")
    check = header.get("check") or _CHECK_OF.get(kind, "semantics")
    message = header.get("witness") or header.get("failure") or "its reproducer does not say what fails"
    title = report.partition("\n")[0].removeprefix("# ") or f"[mlir] {kind}"
    # The title ends with the signature, if there is one, and with the ops, unless the signature says it all.
    signature = title.partition(": ")[2]
    if check not in ("listener", "dominance"):
        signature = signature.partition("; ")[0]
    pipeline, is_flaky = _pipeline(header.get("RUN", "")), header.get("kind", kind) != kind
    finding = Finding(kind, check, pipeline, generic, message, restored(kind, check, signature), flaky=is_flaky)
    # Until its reduction is finished, a bug goes under its group's id.
    groups = (replace(finding, signature=each).group for each in (finding.signature, Signature()))
    is_provisional = bug.name in map(stable_id, groups) and own_key(finding) != finding.group
    version = header.get("seen on", "unknown").removeprefix("MLIR ")
    label = shipped(release_of(version)).get(bug.name)
    return finding.to_json(
        bug.name,
        title=title,
        ops=_size(generic),
        reduced=(bug / "original.mlir").exists() and not is_provisional and UNREDUCED not in report,
        version=version,
        signature=signature,
        known=label and label.name,
        link=label and label.link,
    )


def _pipeline(command: str) -> Pipeline:
    with contextlib.suppress(ValueError, UserError):  # the user may have edited it
        for word in shlex.split(command):
            if word.startswith("--pass-pipeline="):
                return parse_pipeline(word.partition("=")[2])
    return ()


def _size(generic: str) -> int:
    try:
        return parse(generic).size()
    except ParseError:
        return 0
