"""The report for CI systems: JUnit XML, in which a new bug is a failure, and Markdown."""

import re
from xml.etree import ElementTree

from ..triage.naming import resemblance
from ..triage.reproducer import fenced
from ..triage.states import ReportState
from .merge import Entry, Merged

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def junit(merged: Merged) -> str:
    failures, bugs = len(merged.in_state(ReportState.NEW)), len(merged.entries)
    counts = {
        "tests": bugs + len(merged.tallies),
        "failures": failures,
        "errors": 0,
        "skipped": bugs - failures,
    }
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", {"name": "mlirfuzz", **{k: str(v) for k, v in counts.items()}})
    for entry in merged.entries:
        case = ElementTree.SubElement(suite, "testcase", classname="bugs", name=f"{entry.bug.id} {entry.title}")
        if entry.state is ReportState.NEW:
            fields = {"type": entry.bug.fields["kind"], "message": entry.bug.fields["message"]}
            ElementTree.SubElement(case, "failure", fields).text = entry.bug.read("report.md")
        else:
            ElementTree.SubElement(
                case,
                "skipped",
                message=f"known: {entry.link or entry.known}" if entry.known else "reported before",
            )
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
    status = f"known: {_plain(entry.link or entry.known)}" if entry.known else "seen before"
    cells = entry.bug.id, _plain(entry.title.replace("`", "")), f"{entry.count:,}", status, " ".join(entry.aliases)
    return f"| {' | '.join(cells)} |"


def markdown(merged: Merged) -> str:
    new = merged.in_state(ReportState.NEW)
    parts = [f"# mlirfuzz: {len(new)} new of {len(merged.entries)} bugs", _plain(merged.scope()) + "."]
    parts += [_plain(f"In {each.target}: {each.coverage.summary()}.") for each in merged.reached]
    for entry in new:
        parts += [
            f"## {entry.bug.id}: {_plain(entry.title.replace('`', ''))}",
            *filter(None, [_also(entry), _plain(resemblance(entry.bug.fields))]),
            fenced(entry.bug.read("repro.mlir"), "mlir"),
        ]
    if others := [entry for entry in merged.entries if entry.state is not ReportState.NEW]:
        parts += [
            "## Not new",
            "\n".join(["| Bug | What | Hits | Status | Other ids |", "|---|---|--:|---|---|", *map(_row, others)]),
        ]
    return "\n\n".join(parts) + "\n"
