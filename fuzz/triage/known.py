"""Bugs that need no new report: those in our `corpus/`, and those in a user's own list."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, NamedTuple, cast

from ... import corpus
from ..checks.findings import Finding, Json, stable_id
from ..errors import UserError
from .identity import identify

_ID = re.compile(r"[0-9a-f]{8}")


class Known(NamedTuple):
    name: str
    link: str | None


def _files(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _files(entry)
        elif entry.name.endswith(".mlir"):
            yield entry


@cache
def shipped(release: str | None) -> dict[str, Known]:
    """By id. A bug that a release is known to have fixed is not known there: it would be a regression."""
    known: dict[str, Known] = {}
    for file in _files(resources.files(corpus)):
        text = file.read_text(encoding="utf-8")
        good = re.search(r"(?m)^// good:(.*)", text)
        if good and (release or "trunk") in good[1].split():
            continue
        issue = re.search(r"(?m)^// source: ([\w-]+/[\w-]+)#(\d+)", text)
        link = issue and f"https://github.com/{issue[1]}/issues/{issue[2]}"
        for key in re.findall(r"(?m)^// matches: (.*)", text):
            known.setdefault(stable_id(key), Known(file.name.removesuffix(".mlir"), link))
    return known


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not TOML in UTF-8: {error}") from None


def listed_in(path: Path) -> dict[str, Known]:
    """From `[[bug]]` tables with an `id`, and optionally a `name` and a `link`."""
    document = read_toml(path)
    tables: Any = document.pop("bug", [])
    advice = 'Each [[bug]] table has an id, such as id = "3f9c2a1b", and optionally a name and a link'
    if document or type(tables) is not list:
        problem = f"'{next(iter(document))}' is no [[bug]] table" if document else "'bug' must be written [[bug]]"
        raise UserError(f"{path}: {problem}.\n{advice}")
    known: dict[str, Known] = {}
    for number, table in enumerate(cast(list[Any], tables), 1):
        if problem := _problem_with(table):
            raise UserError(f"{path}: [[bug]] number {number} {problem}.\n{advice}")
        known[table["id"]] = Known(table.get("name", table.get("link") or table["id"]), table.get("link"))
    return known


def _problem_with(table: Any) -> str:
    if not isinstance(table, dict):
        return f"is {table!r}, which is no table"
    entry = cast(dict[str, Any], table)
    called = next((f"({key} = {entry[key]!r}) " for key in ("id", "name", "link") if key in entry), "")
    for key, value in entry.items():
        if key not in ("id", "name", "link"):
            return f"{called}has the unknown key '{key}'"
        if not isinstance(value, str):
            return f"{called}needs quotes around its {key}"
    if "id" not in entry:
        return f"{called}has no id"
    if _ID.fullmatch(entry["id"]):
        return ""
    if _ID.fullmatch(meant := entry["id"].strip().lower()):
        slip = "upper case" if entry["id"] == entry["id"].strip() else "white space"
        return f'{called}has {slip} in its id. Write "{meant}"'
    return f"{called}has an id that is not 8 hexadecimal digits"


def placed(finding: Finding, release: str | None, **placement: object) -> Json:
    """A finding outside a campaign, under the id that it would have in one if it is reduced already."""
    id = stable_id(identify(finding).key)
    known = shipped(release).get(id)
    return finding.to_json(id, known=known and known.name, link=known and known.link, **placement)
