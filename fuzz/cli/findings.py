"""A finding of `check` or `reduce`, as JSON and as text."""

import difflib
import textwrap

from ..checks.findings import Finding, Json
from ..triage.diagnosis import Diagnosis
from ..triage.naming import Naming

_DIFF_LINES = 40


def placed(finding: Finding, diagnosis: Diagnosis, release: str | None, **placement: object) -> Json:
    """Under the id that it would have in a campaign, if it is reduced already."""
    _, culprit, identity = diagnosis
    naming = Naming(release)
    named = naming.name(identity)
    labels = naming.label(named) | {"aliases": list(named.aliases), "resembles": naming.resembles(identity, named)}
    if culprit.confirmed is False and labels["known"]:  # something else is wrong in this program too
        labels |= {"known": None, "link": None, "resembles": [labels["known"]]}
    return finding.to_json(named.id, **labels, **culprit.to_json(), **placement)


def rewrite_text(finding: Json) -> str:
    """What the guilty pattern or fold did, as a diff, or "" if that is not known."""
    rewrite, culprit = finding["rewrite"], finding["culprit"]
    if not rewrite or not rewrite["after"] or not (culprit["pattern"] or culprit["pass"] == "canonicalize"):
        return ""
    before, after = (rewrite[side].rstrip().splitlines() for side in ("before", "after"))
    lines = [line for line in difflib.unified_diff(before, after, lineterm="", n=2) if not line.startswith("@@")][2:]
    return textwrap.indent("\n".join(lines[:_DIFF_LINES] + ["..."] * (len(lines) > _DIFF_LINES)), "    ")
