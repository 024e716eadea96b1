"""Judges a rewrite that no pass of the target made. The target only reads the two programs."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from ...oracle.execution.differences import Promises
from ...oracle.execution.reasons import Reason, Why
from ...oracle.execution.refinement import Judge
from ...oracle.execution.sweep import Sweep, is_small
from ...oracle.ir import Module, equal
from ...oracle.ir.symbols import entry_points, loose_code
from ..wording import witness
from .case import Case, Report
from .findings import Finding
from .semantics import kind_of

_SAMPLING = 3.0
"""Seconds for all the functions that have too many inputs."""
_ENUMERATING = 60.0
"""Seconds for each of the others."""


class Compared(NamedTuple):
    function: str
    """Empty for what concerns the whole module."""
    report: Report
    sweep: Sweep | None = None


def compare(source: Case, result: Module, seconds: float | None = None) -> Iterator[Compared]:
    """`seconds` are for all functions together."""
    reference = source.reference()
    judge, names = Judge(reference, result, Promises()), list(reference.functions)
    if len(reference.entries) == len(others := entry_points(result)) == 1:  # such as @src and @tgt
        judge.counterparts[next(iter(reference.entries))] = next(iter(others.values()))
    is_same = equal(source.module, result)
    if judge.globals_differ():
        yield Compared("", Report(inconclusive=[Reason(Why.GLOBAL_CHANGED)]))
        return
    if not source.function and loose_code(source.module) != loose_code(result):
        yield Compared("", Report(inconclusive=[Reason(Why.LOOSE_CODE_CHANGED)]))
    elif not names:
        yield Compared("", _judged() if is_same else Report(inconclusive=[Reason(Why.NO_FUNCTION)]))
    for name in names:
        if obstacle := judge.obstacle(name):
            yield Compared(name, Report(inconclusive=[obstacle]))
            continue
        is_enumerated = seconds is None and is_small(reference.functions[name])
        share = _ENUMERATING if is_enumerated else (seconds or _SAMPLING) / len(names)
        sweep, start = Sweep(judge, name), time.monotonic()
        sweep.run(reference.first.get(name, ()), lambda start=start, share=share: (time.monotonic() - start) / share)
        yield Compared(name, _judged() if is_same else _report(source, sweep), sweep)


def _judged() -> Report:
    return Report(judged=True, answered=True, settled=True)


def _report(source: Case, sweep: Sweep) -> Report:
    if mismatch := sweep.mismatch:
        message = witness.sentence(mismatch, "the rewrite")
        message += ". No input without poison shows a difference" * sweep.needs_poison
        finding = Finding(kind_of(mismatch), "semantics", (), source.text, message, witness=witness.to_json(mismatch))
        finding.extra["needs_poison"] = sweep.needs_poison
        report = _judged()
        report.findings.append(finding)
        return report
    report = _judged() if sweep.plain.agreed else Report()
    report.inconclusive = [reason for reason, _ in (sweep.plain.doubts or sweep.poisoned.doubts).most_common(1)]
    if not report.judged and not sweep.plain.doubts:
        report.inconclusive = [Reason(Why.UNDEFINED_INPUT)]
    report.settled = report.judged and not sweep.plain.doubts
    return report
