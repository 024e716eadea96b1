"""The bugs in our `corpus/`, as far as a finding can be recognised by their headers."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import NamedTuple

from ... import corpus
from ..checks.findings import stable_id


class Shipped(NamedTuple):
    name: str
    link: str | None
    keys: list[str]
    """Each way in which it is known to show."""
    ids: list[str]
    """Those of its keys, and those that it had under format 1. It goes by the first."""


def _files(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _files(entry)
        elif entry.name.endswith(".mlir"):
            yield entry


def release_of(version: str) -> str | None:
    found = re.fullmatch(r"(\d+)\.[1-9]\d*\.\d+", version)
    return found and found[1]


@cache
def shipped(release: str | None) -> dict[str, Shipped]:
    """By each of its ids. A bug that a release is known to have fixed is not there: it would be a regression."""
    bugs: dict[str, Shipped] = {}
    for file in _files(resources.files(corpus)):
        text = file.read_text(encoding="utf-8")

        def header(name: str, text: str = text) -> list[str]:
            return re.findall(rf"(?m)^// {name}: *(.*)", text)

        if (release or "trunk") in " ".join(header("good")).split():
            continue
        issue = re.search(r"(?m)^// source: ([\w-]+/[\w-]+)#(\d+)", text)
        link = issue and f"https://github.com/{issue[1]}/issues/{issue[2]}"
        ids = [*map(stable_id, header("matches")), *" ".join(header("formerly")).split()]
        bug = Shipped(file.name.removesuffix(".mlir"), link, header("matches"), ids)
        bugs = dict.fromkeys(ids, bug) | bugs
    return bugs


def cause_of(key: str, release: str | None) -> str:
    """The id of the bug that has this key."""
    bug = shipped(release).get(stable_id(key))
    return bug.ids[0] if bug else stable_id(key)
