"""The report for CI systems: JUnit XML, in which a new bug is a failure, and Markdown."""

import bisect
import itertools
import re
from xml.etree import ElementTree

from ..campaign.store import short_title
from ..triage.amendments import first_fixed
from ..triage.naming import resemblance
from ..triage.reproducer import fenced
from ..triage.states import ReportState
from .entries import Entry
from .merge import Merged

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_MOST_BYTES = 1_000_000
"""GitHub takes no summary of over 1 MiB."""
_LONGEST_REPRODUCER = 8000


def junit(merged: Merged) -> str:
    failures, bugs = len(merged.news), len(merged.entries)
    counts = {
        "tests": bugs + len(merged.tallies),
        "failures": failures,
        "errors": 0,
        "skipped": bugs - failures,
    }
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", {"name": "mlirfuzz", **{k: str(v) for k, v in counts.items()}})
    for entry in merged.entries:
        case = ElementTree.SubElement(
            suite, "testcase", classname="bugs", name=f"{entry.bug.id} {short_title(entry.bug.fields)}"
        )
        if entry.state.is_news:
            fields = {"type": entry.bug.fields["kind"], "message": entry.bug.fields["message"]}
            ElementTree.SubElement(case, "failure", fields).text = entry.text
        else:
            ElementTree.SubElement(case, "skipped", message=entry.status)
        if entry.aliases:
            ElementTree.SubElement(case, "system-out").text = _also(entry)
    for name, tally in merged.tallies.items():
        case = ElementTree.SubElement(suite, "testcase", classname="passes", name=name)
        ElementTree.SubElement(
            case, "system-out"
        ).text = f"ran {tally.ran}, changed {tally.changed}, refused {tally.refused}"
    ElementTree.indent(suites)
    return _NOT_XML.sub("\ufffd", ElementTree.tostring(suites, "unicode", xml_declaration=True)) + "\n"


def _also(entry: Entry) -> str:
    return f"Other ids: {' '.join(entry.aliases)}." if entry.aliases else ""


def _plain(text: str) -> str:
    """So that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~#])", r"\\\1", " ".join(text.split()))


def _row(entry: Entry) -> str:
    cells = entry.bug.id, _plain(entry.title), f"{entry.count:,}", _plain(entry.status), " ".join(entry.aliases)
    return f"| {' | '.join(cells)} |\n"


def _section(entry: Entry) -> str:
    program, fixed = entry.bug.read("repro.mlir"), first_fixed(entry.tried)
    remarks = ["It is back after a fix." * (entry.state is ReportState.BACK), _also(entry)]
    remarks += [f"It is fixed in MLIR {fixed}." * bool(fixed), resemblance(entry.bug.fields)]
    parts = [f"## {entry.bug.id}: {_plain(entry.title)}", _plain(" ".join(remarks))]
    parts += [fenced(program, "mlir") if len(program) <= _LONGEST_REPRODUCER else "Its reproducer is on the page."]
    return "\n\n".join(filter(None, parts)) + "\n\n"


def markdown(merged: Merged) -> str:
    """News in full and the others as a table. Where that is too long, later news get only a row, and then rows go."""
    news = merged.news
    head = [f"# mlirfuzz: {len(news)} new of {len(merged.entries)} bugs", _plain(merged.scope()) + "."]
    head += [_plain(f"In {each.title}: {each.coverage.summary()}.") for each in merged.reached]
    text = "\n\n".join(head) + "\n\n"
    rows = list(map(_row, merged.entries))
    room = _MOST_BYTES - _size(text) - min(_MOST_BYTES // 2, sum(map(_size, rows)))
    sections = _fitting(list(map(_section, news)), room)
    text += "".join(sections)
    if rows := rows[len(sections) :]:
        text += f"## {'Not new' if len(sections) == len(news) else 'The others'}\n\n"
        text += "| Bug | What | Hits | Status | Other ids |\n|---|---|--:|---|---|\n"
        shown = _fitting(rows, _MOST_BYTES - _size(text))
        text += "".join(shown) + f"\n{len(rows) - len(shown):,} more are on the page.\n" * (len(shown) < len(rows))
    return text.rstrip() + "\n"


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _fitting(parts: list[str], room: int) -> list[str]:
    return parts[: bisect.bisect_right(list(itertools.accumulate(map(_size, parts))), room)]
