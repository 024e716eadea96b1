"""A user's own list of bugs that need no new report."""

import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple, cast

from ..errors import UserError

_ID = re.compile(r"[0-9a-f]{8}")


class Known(NamedTuple):
    name: str
    link: str | None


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
