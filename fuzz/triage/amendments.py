"""What a bug's report gains once it is written: the versions that were tried, and reasons not to file it."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

_VERSIONS = re.compile(r"(?ms)^## Versions\n.*?(?=^## |\Z)")
_FIXED, _REPORTED = "> **Already fixed**", "> **Reported before:**"


class Tried(NamedTuple):
    version: str
    fails: bool


def first_fixed(tried: Sequence[Tried]) -> str | None:
    """The version from which on none fails. They are from the oldest to the newest."""
    spared = list(itertools.takewhile(lambda each: not each.fails, reversed(tried)))
    return spared[-1].version if spared else None


def versions_text(tried: Sequence[Tried]) -> str:
    affected, spared = (", ".join(each.version for each in tried if each.fails is wanted) for wanted in (True, False))
    lines = [f"- Affected: MLIR {affected}"] * bool(affected) + [f"- Not affected: MLIR {spared}"] * bool(spared)
    lines += ["- Other versions: not known"] * (len(tried) == 1)
    return "## Versions\n\n" + "\n".join(lines) + "\n"


def _with_notice(report: str, start: str, rest: str | None) -> str:
    """Right under the title, in place of any that starts alike."""
    title, _, body = re.sub(rf"(?m)^{re.escape(start)}.*\n\n?", "", report).partition("\n")
    return f"{title}\n" + f"\n{start} {rest}\n" * bool(rest) + body


def with_versions(report: str, tried: Sequence[Tried]) -> str:
    """In place of those that it has. One from the first release has none."""
    found = _VERSIONS.search(report)
    before, after = (report[: found.start()], report[found.end() :]) if found else (f"{report.rstrip()}\n\n", "")
    fixed = first_fixed(tried)
    return _with_notice(
        before + versions_text(tried) + "\n" * bool(after) + after, _FIXED, fixed and f"in MLIR {fixed}."
    )


def with_link(report: str, link: str | None) -> str:
    """Only a web address is written into the Markdown."""
    is_address = re.fullmatch(r"https?://[^\s<>]+", link or "")
    return _with_notice(report, _REPORTED, f"<{link}>") if is_address else report
