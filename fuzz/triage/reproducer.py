"""A finding as a file that `check` and `mlir-opt` take as it is."""

import re
import shlex
from collections.abc import Sequence
from functools import lru_cache

from ..checks.checker import ON_REQUEST
from ..checks.findings import NATIVE, Finding
from ..passes.pipeline import Pipeline, pipeline_text
from ..targets import Target
from ..targets.runner import HOST_OPTIONS
from .names import op_names

_UNREGISTERED = "--allow-unregistered-dialect"


@lru_cache(maxsize=4)  # a write-up shows each program twice
def readable(target: Target, generic: str) -> str:
    """In custom syntax, unless the target turns the text down."""
    outcome = target.run_one(generic, custom=True) if generic else None
    return (outcome.text if outcome and outcome.status == "ok" else generic).rstrip() + "\n"


def program_text(target: Target, finding: Finding) -> str:
    """A program that the target cannot read stays as it is, since the failure may lie in its spelling."""
    generic = finding.program.rstrip() + "\n"
    if finding.is_on_reading:
        return generic
    custom = readable(target, generic)
    return custom if finding.flaky or finding.kind == "hang" or _fares_alike(target, finding, custom) else generic


def _fares_alike(target: Target, finding: Finding, custom: str) -> bool:
    """Custom syntax may lose what the failure needs, such as an operand that an affine map does not use."""
    if target.run_one(custom).text.strip() == finding.program.strip():
        return True
    ours, theirs = (target.run_one(text, finding.pipeline) for text in (custom, finding.program))
    if ours.status != "ok" or theirs.status != "ok":
        return (ours.status == "ok") == (theirs.status == "ok")
    return readable(target, ours.text) == readable(target, theirs.text)


def runner_name(target: Target) -> str:
    return "mlir-cpu-runner" if target.major < 20 else "mlir-runner"


def needed_flags(target: Target, program: str) -> list[str]:
    return [_UNREGISTERED] * bool(target.unregistered(op_names(program)))


def opt_command(target: Target, program: str, pipeline: Pipeline, file: str, flags: Sequence[str] = ()) -> str:
    unregistered = [] if _UNREGISTERED in flags else needed_flags(target, program)
    words = [target.tool, file, *map(shlex.quote, (*target.spec.args, *unregistered, *flags))]
    if pipeline:
        words.append(f"--pass-pipeline={shlex.quote(pipeline_text(pipeline))}")
    return _one_line(" ".join(words))


def command(target: Target, finding: Finding, file: str) -> str:
    # Just as it was seen: it may be the printer that fails.
    flags = [_UNREGISTERED, "--mlir-print-op-generic"] * finding.is_on_reading
    if finding.check == "dynamic":  # the file holds its own definitions
        flags.append(f"--irdl-file={file}")
    words = [opt_command(target, finding.program, finding.pipeline, file, flags)]
    if finding.check == NATIVE:
        runs = finding.extra[NATIVE]
        libraries = [
            f"%mlir_{each}" if file == "%s" else f"libmlir_{each}.so" for each in ("c_runner_utils", "runner_utils")
        ]
        words += ["|", runner_name(target), "-e", shlex.quote(runs["entry"])]
        words += [*runs["options"], *HOST_OPTIONS, f"-shared-libs={','.join(libraries)}"]
    return _one_line(" ".join(words))


def _one_line(text: str) -> str:
    return re.sub(r"\s*[\r\n]\s*", " ", text)


def reproducer_text(target: Target, finding: Finding, body: str | None = None) -> str:
    """`body` is the program as it should appear, where that is at hand."""
    fields = {
        "RUN": command(target, finding, "%s"),
        "pipeline": pipeline_text(()) * finding.is_on_reading,  # so that it can be checked where the bug is fixed
        "reference": finding.extra[NATIVE]["reference"] if finding.check == NATIVE else "",
        "kind": finding.kind + " (flaky)" * finding.flaky,
        "check": finding.check if finding.check in (*ON_REQUEST, "buffers") else "",
        "seen on": f"MLIR {target.version}",
        "witness" if finding.call else "failure": finding.message,
    }
    header = "".join(f"// {name}: {_one_line(value)}\n" for name, value in fields.items() if value)
    return header + (body or program_text(target, finding))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
