"""`mlirfuzz check`."""

import re
import textwrap
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable
from contextlib import contextmanager, suppress
from dataclasses import replace

from ..checks import Checker, Report
from ..checks.baseline import AgainstBaseline, open_baseline
from ..checks.findings import Finding, Json
from ..checks.inspection import Job, NoSuchFunction, NothingToRun, Request, Unreadable, prepare, reports
from ..checks.jit import second_opinion
from ..checks.tally import Tally
from ..errors import BadInput, UserError
from ..inputs.commands import Skip, Skipped
from ..inputs.plans import Planner
from ..inputs.sources import Chunk, expand, read_chunks
from ..targets import Target, TargetSpec, Unusable, open_target
from ..triage.diagnosis import diagnose, undiagnosed
from ..wording.reasons import Obstacle
from .findings import placed, rewrite_text
from .output import conclude, finding_text, note, summary_of

_BATCH = 64


def run(
    paths: list[str],
    spec: TargetSpec,
    request: Request,
    as_json: bool,
    *,
    strict: bool = False,
    baseline: str | None = None,
) -> int:
    files = expand(paths)
    stopped = ""
    with open_target(spec) as target:
        about = {"name": target.name, "version": target.version}
        session = _Session(target, request, as_json, baseline)
        other = session.baseline_of(target)
        try:
            for path in files:
                with session.guard(path):
                    session.file(path)
        except Unusable as error:  # what was found until then is kept
            stopped = str(error)
    if session.left_out:
        note(f"note: left out of the commands, since no check needs them: {' '.join(sorted(session.left_out))}")
    tally = session.tally
    if not (tally.ran or session.expected or session.faulted):
        if stopped:
            raise Unusable(stopped)
        more = [f"and {len(session.errors) - 10} more"] * (len(session.errors) > 10)
        raise UserError("\n".join(session.errors[:10] + more or session.passed_over[:1]))
    for error in session.errors:
        note("error: " + error.replace("\n", "\n       "))
    document = summary_of(tally, about, session.programs, time.monotonic() - session.started, session.findings)
    document |= {"baseline": {"name": other.name, "version": other.version}} if other else {}
    fatal = stopped or ("nothing could be checked" * (not tally.ran) if session.faulted else tally.emptiness())
    falls_short = conclude(tally, document | {"errors": session.errors}, fatal, as_json=as_json, strict=strict)
    if stopped or not all(finding.get("inherited") for finding in session.findings):
        return 2 if stopped else 1
    return 3 if session.faulted else 2 if session.errors or falls_short else 0


class _Session:
    def __init__(self, target: Target, request: Request, quiet: bool, baseline: str | None) -> None:
        self.target, self.request, self.quiet, self.baseline = target, request, quiet, baseline
        self._baselines: dict[Target, Target] = {}
        self.planner = Planner(target)
        Checker(target, request.checks)  # bad usage is no fault of a file
        if request.pipeline is not None:
            self.planner.all_given(request.pipeline, None)
        if request.reference is not None:
            self.planner.given(request.reference, None)
        if request.native and baseline:
            raise UserError("give --native or --baseline, not both")
        self.started = time.monotonic()
        self.programs = 0
        self.tally = Tally()
        self.expected = 0
        """Chunks that are there to be rejected."""
        self.faulted = False
        self.findings: list[Json] = []
        self.errors: list[str] = []
        self.passed_over: list[str] = []
        self.left_out: set[str] = set()
        self._noted: set[tuple[str, Skipped]] = set()

    def baseline_of(self, target: Target) -> Target | None:
        """A RUN line may need options of the tool, and the baseline gets them too."""
        if self.baseline and target not in self._baselines:
            self._baselines[target] = open_baseline(self.baseline, target)
        return self._baselines.get(target)

    @contextmanager
    def guard(self, place: str) -> Generator[None]:
        """What goes wrong with one file or chunk does not end the others."""
        try:
            yield
        except (Unusable, BrokenPipeError):
            raise
        except UserError as error:
            message = str(error) if isinstance(error, BadInput) else f"{place}: {error}"
            self.errors += [message] * (message not in self.errors[-_BATCH:])
        except Exception as error:
            note(traceback.format_exc().rstrip())
            self.faulted = True
            self.errors.append(f"{place}: this met a fault in mlirfuzz itself: {type(error).__name__}: {error}"[:1000])

    def file(self, path: str) -> None:
        """A file of which nothing can be checked is an error. A chunk that the target rejects is counted."""
        chunks = read_chunks(path, self.target, self.request.pipeline)
        rejected: dict[Chunk, str] = {}
        for start in range(0, len(chunks), _BATCH):
            self.batch(chunks[start : start + _BATCH], rejected)
        unexpected = [problem for chunk, problem in rejected.items() if not _expects_an_error(chunk)]
        if len(unexpected) == len(chunks):
            raise BadInput(unexpected[0])
        for problem in unexpected:
            note(f"warning: skipping a chunk: {problem}")
        self.expected += len(rejected) - len(unexpected)
        self.tally.unsettled += len(unexpected)
        self.tally.inconclusive += Counter(
            {
                Obstacle.REJECTED.value: len(unexpected),
                Obstacle.REJECTED_AS_EXPECTED.value: len(rejected) - len(unexpected),
            }
        )

    def batch(self, chunks: list[Chunk], rejected: dict[Chunk, str]) -> None:
        work: list[tuple[Chunk, Job]] = []
        for chunk, outcome in zip(chunks, self.target.run([chunk.text for chunk in chunks], ()), strict=True):
            with self.guard(chunk.place):
                try:
                    jobs, skipped = prepare(self.planner, chunk, self.request, outcome)
                    work += [(chunk, job) for job in jobs]
                    self.skip(chunk.path, skipped)
                except Unreadable as error:
                    rejected[chunk] = str(error)
                except NoSuchFunction as error:
                    self.passed_over.append(str(error))
                except NothingToRun as error:
                    self.skip(chunk.path, error.skipped)
                    raise
        alike: dict[object, list[int]] = defaultdict(list)
        for index, (_, job) in enumerate(work):
            alike[job.checker.target, job.checker.checks, job.pipeline].append(index)
        done: dict[int, Report] = {}
        for group in (group for group in alike.values() if len(group) > 1):
            with suppress(Exception):  # those that are left run alone, which shows whose fault it is
                done.update(zip(group, reports([work[index][1] for index in group]), strict=True))
        for index, (chunk, job) in enumerate(work):
            if index not in done:
                with self.guard(chunk.place):
                    done[index] = next(reports([job]))
        checked: set[Chunk] = set()
        for index, report in sorted(done.items()):
            chunk, job = work[index]
            if report.rejected:
                rejected[chunk] = chunk.locate(report.rejected)
                continue
            checked.add(chunk)
            with self.guard(chunk.place):
                self.count(chunk, job, report)
        self.programs += len(checked)

    def skip(self, path: str, lines: Iterable[Skipped]) -> None:
        """Once for a file, however many chunks it has."""
        for each in lines:
            if (path, each) not in self._noted:
                self._noted.add((path, each))
                note(each.note(path))
                if each.reason is not Skip.OTHER_FILE:
                    self.tally.inconclusive[each.reason.value] += 1
                    self.tally.unsettled += 1

    def count(self, chunk: Chunk, job: Job, report: Report) -> None:
        self.tally.count(report)
        self.left_out.update(job.left_out)
        if report.refused:
            note(f"{chunk.place}: the pass refuses this input: {report.refused}")
        for finding in self.against_baseline(job, report.findings):
            if native := second_opinion(job.checker.target, finding):
                finding.extra["jit"] = native
            place = {"reproducer": chunk.path, "line": chunk.line, "detail": finding.detail}
            diagnosis = undiagnosed(finding)
            with self.guard(chunk.place):  # it is a finding, whatever becomes of the search for its culprit
                diagnosis = diagnose(job.checker, finding)
            self.findings.append(placed(finding, diagnosis, self.target.release, **place))
            if not self.quiet:
                print(finding_text(self.findings[-1], chunk.place))
                if rewrite := rewrite_text(self.findings[-1]):
                    print(rewrite)
                if finding.kind not in ("crash", "invalid-ir") and finding.detail:
                    print(textwrap.indent("\n".join(finding.detail.splitlines()[:60]), "    "))

    def against_baseline(self, job: Job, findings: list[Finding]) -> list[Finding]:
        try:
            baseline = self.baseline_of(job.checker.target) if findings else None
        except Unusable:  # it does not take the options of this RUN line
            return [replace(finding, extra=finding.extra | {"inherited": None}) for finding in findings]
        if not baseline:
            return findings
        checker = AgainstBaseline(job.checker.target, baseline, job.checker.checks)
        return [checker.settled(finding, job.case) for finding in findings]


def _expects_an_error(chunk: Chunk) -> bool:
    script = "\n".join(line.text for line in chunk.run_lines())
    return bool(re.search(r"(?m)^not ", script) or ("-verify-diagnostics" in script and "expected-error" in chunk.text))
