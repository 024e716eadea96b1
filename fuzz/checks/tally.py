"""Counts what was checked, and says when that is too little to call the result clean."""

from collections import Counter
from dataclasses import dataclass, field, fields

from ..wording.reasons import words
from . import Report
from .findings import Json


@dataclass
class Tally:
    ran: int = 0
    changed: int = 0
    refused: int = 0
    failed: int = 0
    inconclusive: Counter[str] = field(default_factory=Counter[str])
    differences: Counter[str] = field(default_factory=Counter[str])
    judged: int = 0
    answered: int = 0
    unsettled: int = 0
    """Each of these three counts the reports that are so."""
    stopped: int = 0
    """The pass has left nothing to judge."""

    def count(self, report: Report) -> None:
        self.ran += 1
        self.changed += report.changed
        self.refused += bool(report.refused)
        self.failed += bool(report.findings)
        self.stopped += not report.judged and any(finding.check == "verify" for finding in report.findings)
        self.judged += report.judged
        self.answered += report.answered or bool(report.findings)
        self.unsettled += not (report.settled or report.findings)
        self.inconclusive.update(map(words, report.inconclusive))
        self.differences.update(report.differences)

    def add(self, other: "Tally") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))

    def to_json(self) -> Json:
        return {name: value for name, value in vars(self).items() if name not in ("answered", "unsettled", "stopped")}

    def chief_obstacle(self) -> str:
        """The commonest reason why wrong code was not looked for."""
        reasons = self.inconclusive + Counter({"the pass refuses the program": self.refused})
        reasons += Counter({"the pass fails on the program": self.stopped})
        if self.ran - self.judged > 2 * reasons.total():  # the rest have no reason of their own
            reasons.clear()
        return reasons.most_common(1)[0][0] if reasons else "the semantics check was not asked for"

    def warning(self) -> str:
        if 2 * self.judged >= self.ran:
            return ""
        share = f"only {self.judged:,}" if self.judged else "none"
        checks = f"{share} of the {self.ran:,} checks" if self.ran > 1 else "no check"
        return f"Wrong code was looked for in {checks}{', mostly' * (self.ran > 1)} because: {self.chief_obstacle()}"

    def emptiness(self) -> str:
        """The error, if no check gave an answer."""
        return "" if self.answered else f"nothing could be checked: {self.chief_obstacle()}"

    def laxity(self) -> str:
        """The error under `--strict`, if there is one."""
        if not self.unsettled:
            return ""
        return f"--strict: {self.unsettled:,} not judged, mostly because: {self.chief_obstacle()}"
