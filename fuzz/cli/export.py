"""`mlirfuzz export`."""

import contextlib
import re
from pathlib import Path

from ..campaign.store import Store
from ..checks.inspection import Inspected, NothingToRun, Request, Unreadable, inspect
from ..errors import UserError
from ..inputs.sources import Chunk, read_chunks
from ..report.lit_test import lit_test, refusal_test
from ..system.files import write_atomically
from ..targets import Target, TargetSpec, open_target
from ..triage.reproducer import opt_command, readable
from ..wording.reasons import words
from .output import note


def _reproducer(path: Path, id: str | None) -> Path:
    if id:
        with contextlib.closing(Store(path)) as store:
            path = store.bug_called(id).folder
    if path.is_dir() and not (path / "repro.mlir").exists():
        raise UserError(f"{path} holds no reproducer. Name a bug of a campaign: mlirfuzz export {path} ID")
    return path / "repro.mlir" if path.is_dir() else path


def _inspected(target: Target, path: Path, pipeline: str | None) -> tuple[Chunk, Inspected]:
    """Custom syntax changes between releases, so a campaign's generic form stands by."""
    chunk, *others = read_chunks(str(path), target, pipeline)
    if others:
        raise UserError(f"{path} holds several programs, and a test is made of one")
    if chunk.header("check") not in (None, "", "buffers"):
        raise UserError(
            f"a bug of the {chunk.header('check')} check does not show in the output, so FileCheck cannot test it"
        )
    generic = path.with_name("generic.mlir")
    try:
        return chunk, next(inspect(target, chunk, Request(pipeline)))
    except NothingToRun as error:
        if not error.skipped:
            raise
        problem = str(error).partition("\n")[0]  # a test of another pipeline would say nothing of the bug
        raise UserError(f"{problem}\nName a build that can run it and has the fix, with --target") from None
    except Unreadable:
        if path.name != "repro.mlir" or not generic.is_file():
            raise
        chunk = Chunk(chunk.path, 1, generic.read_text(encoding="utf-8-sig"), path.read_text(encoding="utf-8-sig"))
        return chunk, next(inspect(target, chunk, Request(pipeline)))


def run(path: Path, id: str | None, spec: TargetSpec, pipeline: str | None, output: Path | None) -> None:
    with open_target(spec) as given:
        chunk, (checker, case, passes, report) = _inspected(given, _reproducer(path, id), pipeline)
        target, advice = checker.target, "Name a build that has the fix, such as --target iree"
        if report.findings:
            raise UserError(f"MLIR {target.version} still has the bug: {report.findings[0].message}\n{advice}")
        was_wrong_code = (chunk.header("kind") or "").partition(" ")[0] not in ("crash", "hang", "invalid-ir")
        if was_wrong_code and not (report.judged or report.refused):
            reason = words(report.inconclusive[0]) if report.inconclusive else "it was not judged"
            raise UserError(f"cannot tell whether MLIR {target.version} has fixed the bug: {reason}")
        if was_wrong_code and report.inconclusive:
            note(f"warning: the output may still be wrong on other inputs: {words(report.inconclusive[0])}")
        program = readable(target, case.text)
        line = re.sub("^iree-opt", "mlir-opt", opt_command(target, case.text, passes, "%s"))
        outcome = target.run_one(program, passes, custom=True)
        comment = f"A regression test (was: {kind})." if (kind := chunk.header("kind")) else "A regression test."
        if outcome.status == "ok":
            text = lit_test(line, comment, program, outcome.text)
        else:
            text = refusal_test(line, comment, program, outcome.first_error())
    if output:
        write_atomically(output, text)
        print(output)
    else:
        print(text, end="")
