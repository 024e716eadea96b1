"""What carries over from one run to the next, in the form in which format 1 stores it.

The names here are those in users' databases. They stay when a class or a field gets another.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from ..checks.findings import Finding, Json
from ..checks.verify import restored
from ..passes.pipeline import Pass
from ..search.backoff import Backoff
from ..triage.groups import Group
from ..triage.jobs import Hit

T = TypeVar("T")


class Unfinished(NamedTuple):
    """A hit whose triage a run could not finish."""

    hit: Hit
    id: str | None
    """The provisional one, if it has an entry."""


@dataclass(frozen=True)
class Learned(Generic[T]):
    """A row of the table `learned`. Its value is a JSON object with entries of one type."""

    name: str
    read_entry: Callable[[Any], T]
    write_entry: Callable[[T], object]

    def read(self, value: str) -> dict[str, T]:
        return {key: self.read_entry(entry) for key, entry in json.loads(value).items()}

    def row(self, entries: Mapping[str, T]) -> tuple[str, str]:
        return self.name, json.dumps({key: self.write_entry(entry) for key, entry in entries.items()})


def _read_backoff(stored: Json) -> Backoff:
    return Backoff(stored["programs"], stored["waste"], stored["recent"], stored["features"])


def _write_backoff(backoff: Backoff) -> Json:
    return {"programs": backoff.programs, "waste": backoff.cost, "recent": backoff.recent, "features": backoff.features}


def _read_group(stored: Json) -> Group:
    return Group(stored["bugs"], stored["fruitless"], stored["skipped"])


def _write_group(group: Group) -> Json:
    return {"bugs": group.bugs, "fruitless": group.fruitless, "skipped": group.skipped}


def _read_finding(stored: Json) -> Finding:
    pipeline = tuple(Pass(name, options, tuple(nesting)) for name, options, nesting in stored["pipeline"])
    signature = restored(stored["kind"], stored["check"], stored["signature"], scattered=stored.pop("scattered"))
    converted: Json = {"pipeline": pipeline, "call": stored["call"] and tuple(stored["call"]), "signature": signature}
    return Finding(**stored | converted)


def _write_finding(finding: Finding) -> Json:
    return asdict(finding) | {"signature": finding.signature.text, "scattered": finding.scattered}


def _read_unfinished(stored: list[Any]) -> Unfinished:
    (finding, ops, checks), id = stored
    return Unfinished(Hit(_read_finding(finding), frozenset(ops), tuple(checks)), id)


def _write_unfinished(unfinished: Unfinished) -> list[Any]:
    hit, id = unfinished
    return [[_write_finding(hit.finding), sorted(hit.ops), hit.checks], id]


BACKOFFS = Learned("backoff", _read_backoff, _write_backoff)
"""By task."""
GROUPS = Learned("groups", _read_group, _write_group)
UNFINISHED = Learned("unfinished", _read_unfinished, _write_unfinished)
"""Both by the name of the group."""
