"""The `threads` check: neither the output nor the order of diagnostics depends on threading."""

import difflib
import re
from collections.abc import Sequence

from ..passes.pipeline import Pipeline
from ..targets import Outcome, Target
from ..wording.reasons import Obstacle
from .case import Case, Report
from .findings import Finding, Signature

ON_ONE_THREAD = "it varies from run to run, even on one thread"
_REPEATS = 8


def _observed(outcome: Outcome) -> str:
    """After a failure, other threads go on for a while, so only the first error is fixed."""
    if outcome.status != "ok":
        return f"{outcome.status}: {outcome.first_error() if outcome.status != 'crash' else ''}"
    return outcome.text.strip() + "\n" + re.sub(r"<stdin>:\d+( offset :\d+)?", "", outcome.diagnostics).strip()


def _differs(outcome: Outcome, first: Outcome) -> bool:
    return outcome.status != "lost" and _observed(outcome) != _observed(first)


def check(target: Target, cases: Sequence[Case], pipeline: Pipeline, reports: Sequence[Report], timeout: float) -> None:
    baseline = target.run_threaded([case.text for case in cases], pipeline, "off", timeout)
    sound = [index for index, outcome in enumerate(baseline) if outcome.status in ("ok", "refused")]
    texts = [cases[index].text for index in sound]
    others = {mode: target.run_threaded(texts, pipeline, mode, timeout) for mode in target.threading_modes[1:]}
    for position, index in enumerate(sound):
        case, report, first = cases[index], reports[index], baseline[index]
        report.survived, report.changed = first.status == "ok", False
        seen = {mode: [outcomes[position]] for mode, outcomes in others.items()}
        report.inconclusive += [
            Obstacle.LOST.about(found[0].diagnostics) for found in seen.values() if found[0].status == "lost"
        ][:1]
        # A program on its own, such as a user's, is worth more tries than one of a campaign's many.
        if len(cases) == 1 or any(_differs(found[0], first) for found in seen.values()):
            seen["off"] = []
            for mode in target.threading_modes:
                seen[mode] += target.run_threaded([case.text] * _REPEATS, pipeline, mode, timeout)
            report.findings += _variation(case, pipeline, first, seen)
    index = next((index for index in sound if baseline[index].status == "ok"), None)
    if (
        index is not None
        and not reports[index].findings
        and (problem := target.churn(cases[index].text, pipeline, timeout))
    ):
        message = f"when contexts are made and destroyed in a loop, {problem}"
        reports[index].findings.append(
            Finding("nondeterminism", "threads", pipeline, cases[index].text, message, Signature(problem))
        )


def _variation(case: Case, pipeline: Pipeline, first: Outcome, seen: dict[str, list[Outcome]]) -> list[Finding]:
    for mode in sorted(seen, key=lambda mode: mode != "off"):
        if other := next((outcome for outcome in seen[mode] if _differs(outcome, first)), None):
            what = (
                "another outcome"
                if other.status != first.status
                else "other output"
                if other.text.strip() != first.text.strip()
                else "other diagnostics"
            )
            how = "on a shared thread pool" if mode == "shared" else "with threading on"
            signature = ON_ONE_THREAD if mode == "off" else f"a race: {what} {how}"
            lines = difflib.unified_diff(
                _observed(first).splitlines(),
                _observed(other).splitlines(),
                "first run",
                f"threading {mode}",
                lineterm="",
            )
            message = f"the pipeline is not deterministic: {signature}"
            return [
                Finding(
                    "nondeterminism",
                    "threads",
                    pipeline,
                    case.text,
                    message,
                    Signature(signature),
                    detail="\n".join(lines),
                )
            ]
    return []
