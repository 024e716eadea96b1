"""`mlirfuzz check`."""

import textwrap
import time
from collections import Counter

from ..campaign.known import placed
from ..errors import UserError
from ..findings import Json
from ..inspection import NoSuchFunction, Request, Unreadable, inspect
from ..jit import second_opinion
from ..pipeline import parse_pipeline
from ..sources import Chunk, expand, read_chunks
from ..targets import Outcome, Target, TargetSpec, open_target
from .output import finding_text, note, print_json, summary, totals_text


def run(paths: list[str], spec: TargetSpec, request: Request, as_json: bool) -> int:
    files = expand(paths)
    pipeline = None if request.pipeline is None else parse_pipeline(request.pipeline)
    with open_target(spec) as target:
        if pipeline:
            target.resolve(pipeline)
        tally = _Tally(target, request, as_json)
        for path in files:
            tally.file(path)
        if not tally.checks:
            raise UserError("\n".join(tally.errors[:10] or tally.passed_over[:1]))
        for error in tally.errors:
            note(f"error: {error}")
        about = {"name": target.name, "version": target.version}
    seconds = time.monotonic() - tally.started
    document = summary(about, tally.programs, tally.checks, seconds, tally.refused, tally.inconclusive, tally.findings)
    document["differences"] = tally.differences
    if as_json:
        print_json(document | {"errors": tally.errors})
    else:
        print(totals_text(document))
    return 1 if tally.findings else 2 if tally.errors else 0


class _Tally:
    def __init__(self, target: Target, request: Request, quiet: bool) -> None:
        self.target, self.request, self.quiet = target, request, quiet
        self.started = time.monotonic()
        self.programs = self.checks = self.refused = 0
        self.inconclusive: Counter[str] = Counter()
        self.differences: Counter[str] = Counter()
        self.findings: list[Json] = []
        self.errors: list[str] = []
        self.passed_over: list[str] = []

    def file(self, path: str) -> None:
        """A file of which nothing can be checked is an error. A chunk that the target rejects is counted."""
        unreadable: list[str] = []
        try:
            chunks = read_chunks(path, self.target)
            for chunk, outcome in zip(chunks, self.target.run([chunk.text for chunk in chunks], ()), strict=True):
                try:
                    self.chunk(chunk, outcome)
                except Unreadable as error:
                    unreadable.append(str(error))
                except NoSuchFunction as error:
                    self.passed_over.append(str(error))
            if len(unreadable) == len(chunks):
                raise UserError(unreadable[0])
        except UserError as error:
            self.errors.append(str(error))
            return
        for problem in unreadable:
            note(f"warning: skipping a chunk: {problem}")
            self.inconclusive["the target rejects the program"] += 1

    def chunk(self, chunk: Chunk, outcome: Outcome) -> None:
        for _, _, _, report in inspect(self.target, chunk, self.request, outcome):
            if report.rejected:
                raise Unreadable(chunk.locate(report.rejected))
            self.checks += 1
            self.inconclusive.update(report.inconclusive)
            self.differences.update(report.differences)
            if report.refused:
                self.refused += 1
                note(f"{chunk.place}: the pass refuses this input: {report.refused}")
            for finding in report.findings:
                if native := second_opinion(self.target, finding):
                    finding.extra["jit"] = native
                place = {"reproducer": chunk.path, "line": chunk.line, "detail": finding.detail}
                self.findings.append(placed(finding, self.target.release, **place))
                if not self.quiet:
                    print(finding_text(self.findings[-1], chunk.place))
                    if finding.kind not in ("crash", "invalid-ir") and finding.detail:
                        print(textwrap.indent("\n".join(finding.detail.splitlines()[:60]), "    "))
        self.programs += 1
