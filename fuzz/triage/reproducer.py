"""A finding as a file that `check` and `mlir-opt` take as it is, and as the text of an issue."""

import re
import shlex
from dataclasses import replace
from functools import lru_cache

from ..checks.checker import ON_REQUEST
from ..checks.findings import NATIVE, Finding
from ..checks.native import reference_of
from ..passes.patterns import switched_off
from ..passes.pipeline import Pass, pipeline_text
from ..targets import Target
from .culprit import Culprit, Step
from .names import op_names


@lru_cache(maxsize=4)  # a write-up shows each program twice
def readable(target: Target, generic: str) -> str:
    """In custom syntax, unless the target turns the text down."""
    outcome = target.run_one(generic, custom=True) if generic else None
    return (outcome.text if outcome and outcome.status == "ok" else generic).rstrip() + "\n"


def _program(target: Target, finding: Finding) -> str:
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


def command(target: Target, finding: Finding, file: str) -> str:
    flags = list(target.spec.args)
    if finding.is_on_reading:  # just as it was seen: it may be the printer that fails
        flags += ["--allow-unregistered-dialect", "--mlir-print-op-generic"]
    elif target.unregistered(op_names(finding.program)):
        flags.append("--allow-unregistered-dialect")
    if finding.check == "dynamic":  # the file holds its own definitions
        flags.append(f"--irdl-file={file}")
    words = [target.tool, file, *map(shlex.quote, flags)]
    if finding.pipeline:
        words.append(f"--pass-pipeline={shlex.quote(pipeline_text(finding.pipeline))}")
    if finding.check == NATIVE:
        runs = finding.extra[NATIVE]
        libraries = [
            f"%mlir_{each}" if file == "%s" else f"libmlir_{each}.so" for each in ("c_runner_utils", "runner_utils")
        ]
        words += ["|", "mlir-cpu-runner" if target.major < 20 else "mlir-runner", "-e", shlex.quote(runs["entry"])]
        words += [*runs["options"], f"-shared-libs={','.join(libraries)}"]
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
    return header + (body or _program(target, finding))


def title(finding: Finding, culprit: Culprit | None = None) -> str:
    what = {"miscompile": "Wrong code", "invalid-ir": "Invalid IR"}.get(finding.kind)
    what = what or finding.kind.replace("-", " ").capitalize()
    place = "the parser or verifier" if finding.is_on_reading else f"the {finding.check} check"
    where = f"from `{finding.passes}`" if finding.pipeline else f"in {place}"
    details = [finding.signature.text] * (finding.signature.text not in ("", what.lower()))
    details += [culprit.summary] if culprit and finding.check not in ON_REQUEST else []
    return f"[mlir] {what} {where}" + (f": {'; '.join(filter(None, details))}" if any(details) else "")


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _guilty_rewrite(culprit: Culprit) -> list[str]:
    if culprit.step is Step.PASS or not culprit.before:
        return []
    what = f"The culprit is {culprit.summary}, in `{culprit.passes}`."
    if culprit.step is Step.REGIONS:
        what += " With `region-simplify=disabled`, the failure goes away."
    elif culprit.confirmed is not None:
        switch = f"`{switched_off(Pass(culprit.passes), [culprit.label])}`"
        what += f" Under {switch}, the failure {'goes away' if culprit.confirmed else 'stays, so more is wrong'}."
    parts = ["## The guilty rewrite", what, "Just before it:", fenced(culprit.before, "mlir")]
    if culprit.after:
        parts += [
            "Just after it:" if culprit.is_isolated else "After it, and any folds:",
            fenced(culprit.after, "mlir"),
        ]
    return parts


def issue_text(target: Target, finding: Finding, culprit: Culprit | None = None) -> str:
    """Without a culprit it is written in haste: the programs stay in generic form, and nothing is parsed or run."""
    in_haste = not culprit
    parts = [
        f"# {title(finding, culprit)}",
        f"Found by fuzzing with mlirfuzz, on MLIR {target.version}."
        + " It does not happen on every run." * finding.flaky,
        fenced(finding.message),
        "## Command",
        fenced(command(target, finding, "repro.mlir"), "sh"),
        "## Input",
        fenced(finding.program if in_haste else _program(target, finding), "mlir"),
    ]
    if finding.check == NATIVE:
        runs, right = finding.extra[NATIVE], replace(finding, pipeline=reference_of(finding))
        parts += [
            "## It prints",
            fenced(runs["actual"]),
            "## The reference",
            fenced(command(target, right, "repro.mlir"), "sh"),
        ]
        parts += ["prints", fenced(runs["expected"]), "The addresses, offsets and strides of memrefs are left out."]
    if finding.output:
        parts += ["## Wrong output", fenced(finding.output if in_haste else readable(target, finding.output), "mlir")]
    if finding.witness and finding.call:
        lines = ["call:     {}({})".format(*finding.call)]
        lines += [f"{side + ':':9} {finding.witness[side]}" for side in ("expected", "actual")]
        lines += [
            f"{name}: {finding.witness[name]}"
            for name in ("vscale", "buffers", "calls", "heap")
            if name in finding.witness
        ]
        parts += ["## Expected and actual values", fenced("\n".join(lines).replace("'", ""))]
        parts.append("The input has no undefined behaviour on this call.")
    native = finding.extra.get("jit")
    if native and native["confirms"]:
        parts.append(f"MLIR's JIT confirms it: the input gives {native['input']}, the output {native['output']}.")
    parts += _guilty_rewrite(culprit) if culprit else []
    if finding.detail:
        # The arguments hold this machine's paths, and the command above says the same.
        lines = [line[:300] for line in finding.detail.splitlines() if "Program arguments:" not in line]
        parts += ["## Details", fenced("\n".join(lines[:60]))]
    return "\n\n".join(parts) + "\n"
