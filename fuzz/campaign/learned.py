"""What carries over from one run to the next, in the form in which the database stores it.

The names here are those in users' databases. They stay when a class or a field gets another.
"""

import base64
import json
import zlib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..checks.findings import Finding, Json
from ..checks.verify import restored
from ..passes.pipeline import Pass, Pipeline
from ..search.backoff import Backoff
from ..search.coverage import BlockMap, Coverage
from ..search.guidance import Yield
from ..search.survey import Acts
from ..search.tasks import Source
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
    return Group(stored["bugs"], stored["fruitless"], stored["skipped"], Counter(stored.get("oddities", {})))


def _write_group(group: Group) -> Json:
    oddities = {"oddities": group.oddities} if group.oddities else {}
    return {"bugs": group.bugs, "fruitless": group.fruitless, "skipped": group.skipped, **oddities}


def _read_passes(stored: list[Any]) -> Pipeline:
    return tuple(Pass(name, options, tuple(nesting)) for name, options, nesting in stored)


def _read_finding(stored: Json) -> Finding:
    pipeline = _read_passes(stored["pipeline"])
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


def _packed(array: NDArray[np.uint8]) -> str:
    return base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()


def _unpacked(text: str) -> NDArray[np.uint8]:
    try:
        return np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)
    except zlib.error as error:
        raise ValueError(error) from None


def _read_coverage(stored: Json) -> Coverage:
    blocks = None
    if held := stored["blocks"]:
        dialects = _unpacked(held["dialects"])
        reached = np.unpackbits(_unpacked(held["reached"]), count=len(dialects)).astype(bool)
        blocks = BlockMap(held["build"], held["names"], dialects, reached)
    return Coverage(blocks, Counter(stored["first_reached"]), stored["patterns"])


def _write_coverage(coverage: Coverage) -> Json:
    blocks = coverage.blocks and coverage.blocks._asdict() | {
        "dialects": _packed(coverage.blocks.dialects),
        "reached": _packed(np.packbits(coverage.blocks.reached)),
    }
    return {"blocks": blocks, "first_reached": coverage.first_reached, "patterns": coverage.patterns}


def _read_acts(stored: Json) -> Acts:
    return Acts(
        _read_passes(stored["variants"]), [Source(each, _read_passes(before)) for each, before in stored["sources"]]
    )


def _write_acts(acts: Acts) -> Json:
    return {"variants": acts.variants, "sources": [(source.profile, source.prelude) for source in acts.sources]}


COVERAGE = Learned("coverage", _read_coverage, _write_coverage)
SURVEYS = Learned("surveys", _read_acts, _write_acts)
"""By pass."""
YIELDS = Learned("yields", lambda stored: Yield(*map(float, stored)), lambda each: [each.programs, each.gain])
BACKOFFS = Learned("backoff", _read_backoff, _write_backoff)
"""By task."""
GROUPS = Learned("groups", _read_group, _write_group)
UNFINISHED = Learned("unfinished", _read_unfinished, _write_unfinished)
"""Both by the name of the group."""
