"""What the commands read and print alike."""

import contextlib
import json
import os
import re
import sys
import textwrap
import time
from collections.abc import Mapping
from datetime import UTC, datetime

from ..checks.findings import Json
from ..checks.tally import Tally
from ..errors import UserError
from ..triage.naming import resemblance
from ..wording.results import results_of

_BASELINE = {True: "inherited from the baseline", False: "not in the baseline", None: "the baseline cannot run it"}
_CONFIRMED = {True: ". Without that step, it passes", False: ". Without that step, it still fails", None: ""}


def duration(text: str) -> float:
    parts = re.findall(r"(\d+\.?\d*) *([smhd]?)", text)
    seconds = sum(float(number) * {"m": 60, "h": 3600, "d": 86400}.get(unit, 1) for number, unit in parts)
    if not re.fullmatch(r"(\d+\.?\d* *[smhd] *)+|\d+\.?\d*", text.strip()) or not seconds:
        raise UserError(f"'{text}' is no length of time. Try: --time 90s, 20m or 1h30m")
    return seconds


def moment(text: str) -> float:
    """From a date, which is in UTC unless it says otherwise, or from how long ago it was."""
    with contextlib.suppress(ValueError):
        given = datetime.fromisoformat(text)
        return given.replace(tzinfo=given.tzinfo or UTC).timestamp()
    with contextlib.suppress(UserError):
        return time.time() - duration(text)
    raise UserError(f"'{text}' is neither a date nor a length of time. Try: --since 2026-03-01, 24h or 7d")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def print_json(document: Json) -> None:
    print(json.dumps(document, indent=1))


def summary(
    target: Json,
    programs: int,
    checks: int,
    seconds: float,
    refused: int,
    inconclusive: Mapping[str, int],
    findings: list[Json],
) -> Json:
    return {
        "target": target,
        "programs": programs,
        "checks": checks,
        "seconds": round(seconds, 2),
        "refused": refused,
        "inconclusive": dict(sorted(inconclusive.items(), key=lambda item: -item[1])),
        "findings": findings,
    }


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def finding_text(finding: Json, place: str) -> str:
    labels = ["flaky"] * bool(finding.get("flaky"))
    if finding["known"]:
        labels.append(" ".join(dict.fromkeys(filter(None, ("known:", finding["known"], finding.get("link"))))))
    elif finding.get("back") or finding.get("mark") not in (None, "open"):
        labels.append("back again" if finding.get("back") else finding["mark"])
    elif finding.get("new") is False:
        labels.append("seen before")
    if "inherited" in finding:
        labels.append(_BASELINE[finding["inherited"]])
    if finding.get("reduced") is False:
        labels.append("not fully reduced")
    if "jit" in finding and finding["jit"]["confirms"]:
        labels.append("the JIT confirms it")
    under = f" under {finding['pipeline']}" if finding["pipeline"] != "builtin.module()" else ""
    head = f"{place}: {finding['kind']}{under}" + (f" ({'; '.join(labels)})" if labels else "")
    lines = [finding["message"][:1000], _results_text(finding), _culprit_text(finding), resemblance(finding)]
    return "\n".join([head, *(textwrap.indent(line, "    ") for line in lines if line)])


def _results_text(finding: Json) -> str:
    if "expected" not in (finding.get("witness") or {}) or finding["check"] != "semantics":
        return ""
    results = results_of(finding["witness"], finding["message"])
    return f"Right: it {results.right[:300]}. Wrong: it {results.wrong[:300]}"


def _culprit_text(finding: Json) -> str:
    culprit = finding.get("culprit")
    if not culprit or not culprit["pass"]:
        return ""
    confirmed = finding["rewrite"] and finding["rewrite"]["confirmed"]
    parts = [f"{name} {culprit[name]}" for name in ("pass", "pattern", "op") if culprit[name]]
    return f"The culprit: {', '.join(parts)}{_CONFIRMED[confirmed]}"


def totals_text(document: Json) -> str:
    target, inconclusive = document["target"], document["inconclusive"]
    lines = [f"    {count:,} inconclusive: {reason}" for reason, count in list(inconclusive.items())[:12]]
    lines += [f"    {count:,} safe, but unlike the model: {how}" for how, count in document["differences"].items()]
    lines.append(
        f"{counted(document['programs'], 'program')}, {counted(document['checks'], 'check')} on {target['name']} "
        f"(MLIR {target['version']}) in {document['seconds']:.1f} s: {counted(len(document['findings']), 'finding')}, "
        f"{document['judged']:,} judged, {document['refused']:,} refused, {sum(inconclusive.values()):,} inconclusive"
    )
    return "\n".join(lines)


def summary_of(tally: Tally, target: Json, programs: int, seconds: float, findings: list[Json]) -> Json:
    document = summary(target, programs, tally.ran, seconds, tally.refused, tally.inconclusive, findings)
    return document | {"judged": tally.judged, "differences": tally.differences}


def conclude(tally: Tally, document: Json, error: str, *, as_json: bool, strict: bool, addendum: str = "") -> bool:
    """Print the summary, and say whether the run falls short, for `error` or under `--strict`."""
    warning, laxity = "" if error else tally.warning(), tally.laxity() if strict else ""
    if as_json:
        print_json(document | ({"error": error} if error else {}))
    else:
        print(totals_text(document) + addendum, flush=True)
    if warning:
        print(warning, file=sys.stderr if as_json else sys.stdout, flush=True)
    if error or laxity:
        note("error: " + (error or laxity).replace("\n", "\n       "))
    return bool(error or laxity)
