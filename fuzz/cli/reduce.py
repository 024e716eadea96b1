"""`mlirfuzz reduce`."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...oracle.ir import parse
from ..checks.demonstration import demonstration
from ..checks.findings import Finding, Json, stable_id
from ..checks.inspection import Inspected, NoSuchFunction, Request, Unreadable, inspect, load
from ..checks.jit import second_opinion
from ..errors import UserError
from ..inputs.sources import Chunk, expand, read_chunks
from ..passes.pipeline import pipeline_text
from ..reduce import Reducer, Subject, count_ops, reduce_finding
from ..reduce.script import ScriptTest
from ..system.files import fitted_name, write_atomically
from ..targets import Target, TargetSpec, open_target
from ..triage.amendments import with_link
from ..triage.diagnosis import diagnose
from ..triage.identity import group_of
from ..triage.issue import issue_text
from ..triage.rehearsal import rehearse, unrehearsed
from ..triage.reproducer import fenced, reproducer_text
from ..wording.reasons import words
from .findings import placed
from .interrupts import interruptible
from .output import cores, finding_text, note, print_json, summary
from .status import StatusLine

_INTERRUPTED = 130


def run(
    file: str,
    spec: TargetSpec,
    request: Request,
    test: str | None,
    output: Path | None,
    jobs: int | None,
    as_json: bool,
) -> int:
    if test is not None and request.pipeline is not None:
        raise UserError("give --pipeline or --test, not both")
    if test is not None and request.native:
        raise UserError("give --native or --test, not both")
    if Path(file).is_dir():
        raise UserError(f"{file} is a folder, and reduce takes one file")
    expand([file])
    output, report = _destinations(file, output)
    started, interrupted, about = time.monotonic(), False, {"name": spec.name or "default", "version": "unknown"}
    with StatusLine(interval=1) as status, contextlib.ExitStack() as stack:
        session = _Session(output, report, status)
        try:
            with interruptible():
                target = stack.enter_context(open_target(spec))
                about = {"name": target.name, "version": target.version}
                chunks = read_chunks(file, target, request.pipeline)
                if test is None:
                    session.by_checks(target, chunks, request)
                else:
                    session.by_script(target, chunks, test, jobs or cores())
        except KeyboardInterrupt:
            interrupted = True
            session.wind_up()
    seconds = time.monotonic() - started
    if as_json:
        written = {"output": str(output), "report": str(report)}
        print_json(
            summary(about, 1, session.steps + 1, seconds, 0, {}, session.findings)
            | {"ops_before": session.before, "ops_after": session.after, "interrupted": interrupted}
            | (written if session.steps else dict.fromkeys(written))
        )
    elif not session.steps:
        print("Interrupted before the failure was seen, so nothing was written")
    else:
        if not interrupted:  # it may be as large as it was
            print(output.read_text(encoding="utf-8"))
        for finding in session.findings:
            print(finding_text(finding, str(output)))
        verb = "Interrupted while reducing" if interrupted else "Reduced"
        print(f"{verb} {session.before:,} ops to {session.after:,} in {seconds:.1f} s. Wrote {output} and {report}")
    return _INTERRUPTED if interrupted else 0


def _destinations(file: str, output: Path | None) -> tuple[Path, Path]:
    """Of the result, and of the text of an issue."""
    source = Path(file)
    if not output:
        output = Path("reduced.mlir") if file == "-" else source.with_name(fitted_name(source.stem, ".reduced.mlir"))
    try:
        if not output.name or output.is_dir():
            raise UserError(f"{output} is a folder. Name a file with -o")
        report = output.with_name(fitted_name(output.name if output.suffix == ".md" else output.stem, ".md"))
        if file != "-" and any(path.exists() and path.samefile(file) for path in (output, report)):
            raise UserError(f"the result would overwrite {file}. Name another file with -o")
    except OSError as error:
        raise UserError(f"cannot write {output}: {error.strerror}. Name another file with -o") from None
    return output, report


class _Session:
    def __init__(self, output: Path, report: Path, status: StatusLine) -> None:
        self.output, self.report, self.status = output, report, status
        self.before = self.after = self.steps = 0
        self.findings: list[Json] = []
        self.wind_up: Callable[[], None] = lambda: None
        """Writes out the best so far. It neither parses that nor runs the target, so it is quick."""

    def save(self, text: str, size: int) -> None:
        write_atomically(self.output, text)
        if size != self.after:
            self.status.show(f"{self.before or size:,} -> {size:,} ops")
        self.before, self.after = self.before or size, size
        self.steps += 1

    def first_failure(self, target: Target, chunks: list[Chunk], request: Request) -> Inspected:
        seen: list[Inspected] = []
        problems: list[UserError] = []
        for chunk in chunks:
            try:
                for inspected in inspect(target, chunk, request):
                    seen.append(inspected)
                    if inspected.report.findings:
                        return inspected
            except (Unreadable, NoSuchFunction) as error:
                problems.append(error)
        if not seen:
            raise problems[0]
        for inspected in seen * 2:  # it may fail only now and then
            report = inspected.checker.check([inspected.case], inspected.pipeline)[0]
            if report.findings:
                report.findings[0].flaky = True
                return inspected._replace(report=report)
        path, last = chunks[0].path, seen[0].report
        why = f" The pass refuses it: {last.refused}" if last.refused else ""
        why += f" The check was inconclusive: {words(last.inconclusive[0])}." if last.inconclusive else ""
        raise UserError(
            f"{path} does not fail under '{pipeline_text(seen[0].pipeline)}' on MLIR {target.version}, "
            f"so there is nothing to reduce.{why}\nTry another --target or --pipeline, or your own --test"
        )

    def by_checks(self, target: Target, chunks: list[Chunk], request: Request) -> None:
        checker, _, _, report = self.first_failure(target, chunks, request)
        target = checker.target  # with the options that the file needs

        def leave(finding: Finding, text: str, size: int) -> None:
            self.save(text, size)
            write_atomically(self.report, issue_text(target, unrehearsed(finding), is_fuzzed=False))
            id = stable_id(group_of(finding))  # as in a campaign, for one that is not reduced
            self.findings = [finding.to_json(id, reproducer=str(self.output), reduced=False)]

        def keep(finding: Finding) -> None:
            text, size = reproducer_text(target, finding, finding.program), count_ops(finding.program)
            self.wind_up = partial(leave, finding, text, size)
            self.save(text, size)

        keep(report.findings[0])
        best = reduce_finding(checker, report.findings[0], on_progress=keep).finding
        keep(best)
        if native := second_opinion(target, best):
            best = replace(best, extra=best.extra | {"jit": native})
        rehearsal = rehearse(target, best)
        best = rehearsal.finding
        self.save(reproducer_text(target, best, rehearsal.program), self.after)
        diagnosis = diagnose(checker, best, deadline=float("inf"))
        shown = demonstration(target, best) if native and native["confirms"] else None
        text = issue_text(target, rehearsal, diagnosis.culprit, is_fuzzed=False, is_reduced=True, shown=shown)
        self.findings = [placed(best, diagnosis, target.release, reproducer=str(self.output))]
        write_atomically(self.report, with_link(text, self.findings[0]["link"]))

    def by_script(self, target: Target, chunks: list[Chunk], command: str, jobs: int) -> None:
        test = ScriptTest(command, target, fitted_name(Path(chunks[0].path).stem.strip("<>"), ".mlir"), jobs)
        subjects: list[Subject] = []
        for chunk in chunks:
            with contextlib.suppress(*[Unreadable] * (len(chunks) > 1)):
                subjects.append(Subject(load(target, chunk)[0]))
        verdicts = [test(subjects) for _ in range(3)]
        subject = next(filter(None, verdicts), None)
        if not subject:
            raise UserError(
                f"the test does not exit with 0 on {chunks[0].path} within {target.spec.timeout:g} s, so there is "
                f"nothing to reduce.\nIt gets the file as {target} prints it, without comments and locations"
            )
        flaky = not all(verdicts)
        if flaky:
            note("The test is flaky, so each candidate gets several tries.")
            test.tries = 4

        def leave(text: str, size: int) -> None:
            self.save(text, size)
            parts = [
                f"# [mlir] A reduced input\n\nReduced with mlirfuzz, on MLIR {target.version}."
                + " The test is flaky." * flaky,
                f"## Command\n\n{fenced(f'{command} repro.mlir', 'sh')}",
                f"## Input\n\n{fenced(text, 'mlir')}\n",
            ]
            write_atomically(self.report, "\n\n".join(parts))

        def keep(best: Subject) -> None:
            self.wind_up = partial(leave, test.text, best.size[0])
            self.save(test.text, best.size[0])

        keep(subject)
        while True:
            size = subject.size
            Reducer(subject, test, target.batch_size, on_progress=keep).run()
            subject = Subject(parse(target.run_one(test.text).text))
            if subject.size >= size:
                break
        self.wind_up()
