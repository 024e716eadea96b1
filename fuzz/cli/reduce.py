"""`mlirfuzz reduce`."""

import contextlib
import signal
import time
from dataclasses import replace
from pathlib import Path

from ...oracle.ir import parse
from ..campaign.known import placed
from ..errors import UserError
from ..files import write_atomically
from ..findings import Finding, Json
from ..inspection import Inspected, NoSuchFunction, Request, Unreadable, inspect, load
from ..jit import second_opinion
from ..pipeline import pipeline_text
from ..reduce import Reducer, Subject, reduce_finding
from ..reduce.script import ScriptTest
from ..reproducer import fenced, issue_text, reproducer_text
from ..sources import Chunk, expand, read_chunks
from ..targets import Target, TargetSpec, open_target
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
    if Path(file).is_dir():
        raise UserError(f"{file} is a folder, and reduce takes one file")
    expand([file])
    output = output or Path("reduced.mlir" if file == "-" else f"{Path(file).with_suffix('')}.reduced.mlir")
    if not output.name or output.is_dir():
        raise UserError(f"{output} is a folder. Name a file with -o")
    report = output.with_name(f"{output.name}.md") if output.suffix == ".md" else output.with_suffix(".md")
    if file != "-" and any(path.exists() and path.samefile(file) for path in (output, report)):
        raise UserError(f"the result would overwrite {file}. Name another file with -o")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_target(spec) as target, StatusLine(interval=1) as status:
        session = _Session(target, output, report, status)
        chunks = read_chunks(file, target)
        findings = (
            session.by_script(chunks, test, jobs or cores()) if test is not None else session.by_checks(chunks, request)
        )
        about = {"name": target.name, "version": target.version}
    seconds = time.monotonic() - session.started
    if as_json:
        sizes = {
            "ops_before": session.before,
            "ops_after": session.after,
            "output": str(output),
            "report": str(report),
        }
        print_json(
            summary(about, 1, session.steps + 1, seconds, 0, {}, findings)
            | sizes
            | {"interrupted": session.interrupted}
        )
    else:
        print(output.read_text(encoding="utf-8"))
        for finding in findings:
            print(finding_text(finding, str(output)))
        verb = "Interrupted while reducing" if session.interrupted else "Reduced"
        print(f"{verb} {session.before:,} ops to {session.after:,} in {seconds:.1f} s. Wrote {output} and {report}")
    return _INTERRUPTED if session.interrupted else 0


class _Session:
    def __init__(self, target: Target, output: Path, report: Path, status: StatusLine) -> None:
        self.target, self.output, self.report, self.status = target, output, report, status
        self.started = time.monotonic()
        self.before = self.after = self.steps = 0
        self.interrupted = False

    def save(self, text: str, size: int) -> None:
        write_atomically(self.output, text)
        self.before, self.after = self.before or size, size
        self.steps += 1
        self.status.show(f"{self.before:,} -> {size:,} ops")

    def first_failure(self, chunks: list[Chunk], request: Request) -> Inspected:
        seen: list[Inspected] = []
        problems: list[UserError] = []
        for chunk in chunks:
            try:
                for inspected in inspect(self.target, chunk, request):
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
        why += f" The check was inconclusive: {last.inconclusive[0]}." if last.inconclusive else ""
        raise UserError(
            f"{path} does not fail under '{pipeline_text(seen[0].pipeline)}' on MLIR {self.target.version}, "
            f"so there is nothing to reduce.{why}\nTry another --target or --pipeline, or your own --test"
        )

    def by_checks(self, chunks: list[Chunk], request: Request) -> list[Json]:
        checker, _, _, report = self.first_failure(chunks, request)
        best = report.findings[0]

        def keep(finding: Finding) -> None:
            nonlocal best
            best = finding
            self.save(reproducer_text(self.target, finding, finding.program), parse(finding.program).size())

        keep(best)
        try:
            best = reduce_finding(checker, best, on_progress=keep).finding
        except KeyboardInterrupt:
            self.interrupted = True
        if native := not self.interrupted and second_opinion(self.target, best):
            best = replace(best, extra=best.extra | {"jit": native})
        self.save(reproducer_text(self.target, best), parse(best.program).size())
        write_atomically(self.report, issue_text(self.target, best))
        return [placed(best, self.target.release, reproducer=str(self.output))]

    def by_script(self, chunks: list[Chunk], command: str, jobs: int) -> list[Json]:
        test = ScriptTest(command, self.target, f"{Path(chunks[0].path).stem.strip('<>')}.mlir", jobs)
        subjects: list[Subject] = []
        for chunk in chunks:
            with contextlib.suppress(*[Unreadable] * (len(chunks) > 1)):
                subjects.append(Subject(load(self.target, chunk)[0]))
        verdicts = [test(subjects) for _ in range(3)]
        subject = next(filter(None, verdicts), None)
        if not subject:
            raise UserError(
                f"the test does not exit with 0 on {chunks[0].path} within {self.target.spec.timeout:g} s, so there is "
                f"nothing to reduce.\nIt gets the file as {self.target} prints it, without comments and locations"
            )
        flaky = not all(verdicts)
        if flaky:
            note("The test is flaky, so each candidate gets several tries.")
            test.tries = 4
        self.save(test.text, subject.size[0])
        try:
            while True:
                size = subject.size
                Reducer(
                    subject,
                    test,
                    self.target.batch_size,
                    on_progress=lambda s: self.save(test.text, s.size[0]),
                ).run()
                subject = Subject(parse(self.target.run_one(test.text).text))
                if subject.size >= size:
                    break
        except KeyboardInterrupt:
            self.interrupted = True
        parts = [
            f"# [mlir] A reduced input\n\nReduced with mlirfuzz, on MLIR {self.target.version}."
            + " The test is flaky." * flaky,
            f"## Command\n\n{fenced(f'{command} repro.mlir', 'sh')}",
            f"## Input\n\n{fenced(self.output.read_text(encoding='utf-8'), 'mlir')}\n",
        ]
        write_atomically(self.report, "\n\n".join(parts))
        return []
