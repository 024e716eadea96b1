"""Reduces the two pipelines of a failure that only native runs show, and what its program prints."""

from collections.abc import Iterator
from functools import partial

from ...oracle.analysis.dominance import Dominance
from ...oracle.execution.registry import entry_of
from ...oracle.ir import Op, Value
from ...oracle.ir.types import OtherType, element_of, family_of, memref_type, parse_type
from ..checks import Case
from ..checks.findings import NATIVE, Finding
from ..checks.native import NativeChecker, reference_of, shared_passes, unshared_passes
from ..passes.pipeline import Pipeline, without
from .subject import Draft, Edit, Subject

Pair = tuple[Pipeline, Pipeline]
"""The pipeline that fails, and its reference."""


def _nearer(pipeline: Pipeline, reference: Pipeline) -> Iterator[Pair]:
    """Pairs that differ in a single pass, and then those that differ in one pass less."""
    ours, theirs = unshared_passes(pipeline, reference)
    if len(ours) + len(theirs) > 1:
        yield from ((pipeline, without(pipeline, i)) for i in ours)
        yield from ((without(pipeline, i), reference) for i in ours)
        yield from ((pipeline, without(reference, i)) for i in theirs)


def narrowed(checker: NativeChecker, finding: Finding) -> Finding:
    """With as few suspects as will do, and without the passes that neither side needs."""
    case = Case(None, text=finding.program)

    def attempt(pipeline: Pipeline, reference: Pipeline) -> bool:
        nonlocal finding
        found = checker.against(reference).check([case], pipeline)[0].findings if pipeline and reference else []
        is_kept = bool(found and (found[0].extra[NATIVE]["defined"] or not finding.extra[NATIVE]["defined"]))
        finding = found[0] if is_kept else finding
        return is_kept

    while any(attempt(*pair) for pair in _nearer(finding.pipeline, reference_of(finding))):
        pass
    for ours, theirs in reversed(shared_passes(finding.pipeline, reference_of(finding))):
        attempt(without(finding.pipeline, ours), without(reference_of(finding), theirs))
    return finding


def printed_values(subject: Subject) -> Iterator[Edit]:
    """Print an earlier value: it may be the one that goes wrong. A cast to an unranked type takes any shape."""
    dominance = Dominance()
    for op in subject.ops:
        type = parse_type(op.result.type) if len(op.results) == 1 else None
        is_unranked = isinstance(type, OtherType) and type.is_unranked and op.name.endswith(".cast")
        if op.operands and (is_unranked or op.name.endswith(".print")):
            for value in subject.module.op.values():
                is_computed = value.op and not entry_of(value.op.name).constant and value.op is not op
                if is_computed and _is_alike(value, op.operands[0]) and dominance.value_properly_dominates(value, op):
                    yield partial(_print, op, value)


def _is_alike(one: Value, other: Value) -> bool:
    def element(type: str) -> str:
        return memref.element if (memref := memref_type(type)) else element_of(type)

    return family_of(one.type) == family_of(other.type) and element(one.type) == element(other.type)


def _print(op: Op, value: Value, draft: Draft) -> None:
    draft[op].set_operand(0, draft[value])
