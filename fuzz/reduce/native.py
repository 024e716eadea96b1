"""Reduces the two pipelines of a failure that only native runs show, and what its program prints."""

from collections.abc import Iterator
from functools import partial

from ...oracle.analysis.dominance import Dominance
from ...oracle.execution.registry import entry_of
from ...oracle.ir import Op, Value
from ...oracle.ir.types import OtherType, element_of, family_of, memref_type, parse_type
from ..checks import Case
from ..checks.findings import NATIVE, Finding
from ..checks.native import NativeChecker, reference_of, shared_passes
from ..passes.pipeline import Pipeline
from .subject import Draft, Edit, Subject, halves

Pair = tuple[Pipeline, Pipeline]
"""The pipeline that fails, and its reference."""


def _without(pipeline: Pipeline, positions: set[int]) -> Pipeline:
    return tuple(each for i, each in enumerate(pipeline) if i not in positions)


def _nearer(pipeline: Pipeline, reference: Pipeline) -> Iterator[Pair]:
    """Pairs that differ in a single pass, and then those that differ in one pass less."""
    shared = shared_passes(pipeline, reference)
    ours, theirs = (
        [i for i in range(len(each)) if all(pair[side] != i for pair in shared)]
        for side, each in enumerate((pipeline, reference))
    )
    if len(ours) + len(theirs) > 1:
        yield from ((pipeline, _without(pipeline, {i})) for i in ours)
        yield from ((_without(pipeline, {i}), reference) for i in ours)
        yield from ((pipeline, _without(reference, {i})) for i in theirs)


def _shorter(pipeline: Pipeline, reference: Pipeline) -> Iterator[Pair]:
    shared = shared_passes(pipeline, reference)
    for part in halves(shared):
        if len(part) <= len(shared) // 4 + 1:  # most of them are needed
            yield _without(pipeline, {pair[0] for pair in part}), _without(reference, {pair[1] for pair in part})


def narrowed(checker: NativeChecker, finding: Finding) -> Finding:
    """With as few suspects as will do, and without the passes that neither side needs."""
    case, tried = Case(None, text=finding.program), set[Pair]()
    while True:
        pair = finding.pipeline, reference_of(finding)
        for other in (each for each in (*_nearer(*pair), *_shorter(*pair)) if each not in tried and all(each)):
            tried.add(other)
            found = checker.against(other[1]).check([case], other[0])[0].findings
            if found and (found[0].extra[NATIVE]["defined"] or not finding.extra[NATIVE]["defined"]):
                finding = found[0]
                break
        else:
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
