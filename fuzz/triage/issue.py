"""The text to file for a finding."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from ..checks.checker import ON_REQUEST
from ..checks.demonstration import ENTRY, Demonstration
from ..checks.findings import NATIVE, Finding
from ..checks.native import reference_of
from ..passes.patterns import switched_off
from ..passes.pipeline import Pass, pipeline_text
from ..targets import Target
from ..targets.runner import HOST_OPTIONS
from ..wording.results import results_of
from .amendments import Tried, versions_text
from .culprit import Culprit, Step
from .names import family, op_names
from .rehearsal import Rehearsal
from .reproducer import command, fenced, readable, runner_name

UNREDUCED = "> **Not fully reduced.** Run `mlirfuzz reduce` on the input before you file this."
ANY_NUMBER = ", or any other number"
VARIES = "It is not the same on every run. This is the one that the rest of this report is about."
_NO_DETAIL = re.compile(r"^PLEASE submit|Program arguments:|^\d+ +server-\w+\.so ")
_LONGEST_SYMPTOM = 110
_KINDS = {
    "miscompile": "Wrong code",
    "invalid-ir": "Invalid IR",
    "listener": "Broken rewriter contract",
    "dominance": "Wrong analysis",
}


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_SYMPTOM else text[:_LONGEST_SYMPTOM].rpartition(" ")[0].rstrip(",;:") + " ..."


def _subject(finding: Finding, culprit: Culprit | None) -> str:
    """Without a pattern or a fold, the ops that it takes."""
    if not culprit or culprit.summary:
        return culprit.summary if culprit else ""
    names = sorted(name for name in op_names(finding.program) if family(name) and not name.startswith("transform."))
    return ", ".join(names) if len(names) <= 3 else ""


def _symptom(finding: Finding) -> str:
    if finding.kind == "invalid-ir":
        return finding.message.partition("does not verify: ")[2].partition(". This is outside")[0]
    if finding.kind == "crash":
        said = re.search(r"Assertion [`'](.*)' failed|LLVM ERROR: (.*)", finding.detail)
        site = finding.signature.text
        if said and (said[2] or "_" in site):
            return (said[1] or said[2]).rstrip(":. ")
        return f"in {site.partition(' < ')[0]}" if site else ""
    return "does not finish" if finding.kind == "hang" else finding.signature.text


def title(finding: Finding, culprit: Culprit | None = None) -> str:
    """The kind of failure, the pass, the culprit within it, and the symptom."""
    what = _KINDS.get(finding.kind) or finding.kind.replace("-", " ").capitalize()
    place = "the parser or verifier" if finding.is_on_reading else f"the {finding.check} check"
    where = f"from `{finding.passes}`" if finding.pipeline else f"in {place}"
    subject = "" if finding.check in ON_REQUEST or finding.is_on_reading else _subject(finding, culprit)
    if finding.check in ON_REQUEST:
        details = finding.signature.text
    elif finding.witness and finding.call:
        is_step = culprit and culprit.step is not Step.PASS
        subject = subject if is_step else f"its rewrite of {subject}" if subject else "it"
        details = f"{subject} {results_of(finding.witness, finding.message).symptom}"
    else:
        details = "; ".join(filter(None, [_short(_symptom(finding)), subject]))
    return f"[mlir] {what} {where}" + f": {details}" * bool(details)


def _results(finding: Finding) -> list[str]:
    if not (finding.witness and finding.call):
        return []
    witness, results = finding.witness, results_of(finding.witness, finding.message)
    last = f"{witness['function']}({str(witness['args'])[1:-1]})".replace("'", "")
    calls = ", then ".join([*witness.get("after", ()), last]) + f" at vscale {witness.get('vscale')}" * (
        "vscale" in witness
    )
    lines = [f"call:     {calls}", f"expected: {results.right}", f"actual:   {results.wrong}"]
    lines += [f"path:     {' > '.join(witness['heap']['path'])}"] if "heap" in witness else []
    explanation = (
        "`expected` is right: it is what the input does, and the input has no undefined behaviour on this call. "
        "`actual` is wrong: it is what the output does."
    )
    explanation += " Tensors, vectors and memrefs are given by their elements." * ("[" in "".join(lines))
    explanation += " An `undef` in the output is taken for bytes of 0xA5." * ('"llvm.mlir.undef"' in finding.output)
    return ["## Right and wrong results", fenced("\n".join(lines)), explanation]


def _how_to_see(target: Target, finding: Finding) -> list[str]:
    """Where the command alone does not show the failure."""
    given = f"repro.mlir --target {target.tool}"
    given += f" --pipeline {shlex.quote(pipeline_text(finding.pipeline))}" * bool(finding.pipeline)
    if finding.check == "listener":
        why = "Only a listener, or a build with expensive pattern checks, notices. This prints the events:"
        return [why, fenced(f"mlirfuzz trace {given}", "sh")]
    if finding.check in ON_REQUEST:
        return [
            "That alone may not show it. This does:",
            fenced(f"mlirfuzz check {given} --check {finding.check}", "sh"),
        ]
    limits = f"{target.spec.timeout:g} s" + f" and {target.spec.memory:,} MiB" * bool(target.spec.memory)
    return [f"It was given {limits}."] * (finding.kind == "hang")


def _native_runs(target: Target, finding: Finding) -> list[str]:
    runs, right = finding.extra[NATIVE], replace(finding, pipeline=reference_of(finding))
    parts = [
        "## It prints",
        fenced(runs["actual"]),
        "## The reference",
        fenced(command(target, right, "repro.mlir"), "sh"),
    ]
    return [*parts, "prints", fenced(runs["expected"]), "The addresses, offsets and strides of memrefs are left out."]


def _demonstrated(target: Target, finding: Finding, shown: Demonstration) -> list[str]:
    runner = runner_name(target)
    lines = [f"lower={shlex.quote(pipeline_text(shown.lowering))}"]
    run = " ".join([runner, "-e", ENTRY, f"-entry-point-result={shown.result}", *HOST_OPTIONS])
    folder = f'"$(dirname "$(readlink -f "$(command -v {runner})")")"/../lib'
    for number, pattern in enumerate(shown.utilities, 1):
        lines.append(f"lib{number}=$(ls {folder}/{pattern} | head -n 1)")
        run += f' -shared-libs="$lib{number}"'
    lower = f'{target.tool} --pass-pipeline="$lower"'
    right, wrong = (" ".join(each.split()) for each in (shown.right, shown.wrong))
    wrong += "" if shown.is_fixed else ANY_NUMBER
    lines.append(f"{lower} native.mlir | {run}  # right: {right}")
    lines.append(f"{command(target, finding, 'native.mlir')} | {lower} | {run}  # wrong: {wrong}")
    return [
        "## Run it natively",
        f"Save this as `native.mlir`. `@{ENTRY}` makes the call above, and returns {shown.what}.",
        fenced(readable(target, shown.program), "mlir"),
        fenced("\n".join(lines), "sh"),
    ]


def _guilty_rewrite(culprit: Culprit, *shown: Sequence[str]) -> list[str]:
    """`shown` are the forms of the input, and those of the output."""
    if culprit.step is Step.PASS or not culprit.before:
        return []
    what = f"The culprit is {culprit.summary}, in `{culprit.passes}`."
    if culprit.step is Step.REGIONS:
        what += " With `region-simplify=disabled`, the failure goes away."
    elif culprit.confirmed is not None:
        switch = f"`{switched_off(Pass(culprit.passes), [culprit.label])}`"
        what += f" Under {switch}, the failure {'goes away' if culprit.confirmed else 'stays, so more is wrong'}."
    sides = [("Just before it", culprit.before, "input")]
    sides += [("Just after it" if culprit.is_isolated else "After it, and any folds", culprit.after, "wrong output")]
    parts = ["## The guilty rewrite", what]
    for (when, text, name), texts in zip(sides, shown, strict=True):
        if text and any(text.split() == each.split() for each in texts):
            parts.append(f"{when}, the IR is the {name} above.")
        elif text:
            parts += [f"{when}:", fenced(text, "mlir")]
    return parts


def _details(finding: Finding) -> list[str]:
    """Without this machine's paths or our own frame. The arguments are left out too: the command says the same."""
    lines = [line[:300] for line in finding.detail.splitlines() if not _NO_DETAIL.search(line)]
    lines = [re.sub(r"(?<![\w.:/])/[\w./+-]*/(?=[\w.+-]+)", "", line) for line in lines[:60]]
    return ["## Details", fenced("\n".join(lines))] if lines else []


def issue_text(
    target: Target,
    rehearsal: Rehearsal,
    culprit: Culprit | None = None,
    *,
    is_fuzzed: bool = True,
    is_reduced: bool = False,
    shown: Demonstration | None = None,
) -> str:
    finding, program, output, varies = rehearsal
    origin = "Found by fuzzing with mlirfuzz" if is_fuzzed else "Reduced with mlirfuzz" if is_reduced else "Seen"
    parts = [f"# {title(finding, culprit)}", *[UNREDUCED] * (not is_reduced)]
    parts += [f"{origin}, on MLIR {target.version}." + " It does not happen on every run." * finding.flaky]
    parts += [] if finding.witness and finding.call else [fenced(finding.message)]
    parts += ["## Input", "Save this as `repro.mlir`.", fenced(program, "mlir")]
    parts += ["## Command", fenced(command(target, finding, "repro.mlir"), "sh")]
    parts += _how_to_see(target, finding)
    parts += _native_runs(target, finding) if finding.check == NATIVE else []
    if output:
        parts += ["## Wrong output", *[VARIES] * varies, fenced(output, "mlir")]
    parts += _results(finding)
    if shown:
        parts += _demonstrated(target, finding, shown)
    elif (native := finding.extra.get("jit")) and native["confirms"]:
        parts.append(f"MLIR's JIT confirms it: the input gives {native['input']}, the output {native['output']}.")
    parts += _guilty_rewrite(culprit, [program, finding.program], [output, finding.output]) if culprit else []
    return "\n\n".join([*parts, *_details(finding), versions_text([Tried(target.version, True)])])
