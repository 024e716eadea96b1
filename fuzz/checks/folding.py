"""Tells a pass's own work from the folding that its greedy driver does to any program."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from ...oracle.execution.registry import entry_of
from ...oracle.ir.aliases import inline_aliases
from ..passes.catalogue import CATALOGUE
from ..passes.pipeline import Pass, Pipeline
from ..targets import Target
from .case import Report

FOLD_ONLY = (Pass("canonicalize", "enable-patterns=no-such-pattern region-simplify=aggressive", ()),)
FOLDS_AS_CONVERSION = (Pass("convert-ub-to-llvm", "", ()),)
"""The conversion that does least beside folding, which its driver does in another way than the greedy one."""
_FOLDABLE = """func.func @f(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %a, %zero : i32
  return %same : i32
}"""
# Where constants end up, and so how values are numbered, depends on the driver's order.
_INCIDENTAL = re.compile(r'(?m)^.*(?:\.constant|ub\.poison)"\(\).*$|[%^][\w#]+|//.*|\s')
_NAME = re.compile(r'"([\w.]+)"\(')


def _folds_in_passing(target: Target, pipeline: Pipeline) -> bool:
    """A pass whose job is folding does not, unless it is limited to some patterns."""
    if any(
        each.name in CATALOGUE and CATALOGUE[each.name].folds and "enable-" not in each.options for each in pipeline
    ):
        return False
    return bool(target.available(FOLD_ONLY)) and any(
        _leaves(target, (each,)) == _leaves(target, FOLD_ONLY) for each in pipeline
    )


@lru_cache(maxsize=512)
def _leaves(target: Target, pipeline: Pipeline) -> str:
    return _ops(target.run_one(_FOLDABLE, pipeline).text)


def discount(target: Target, pipeline: Pipeline, reports: Sequence[Report], timeout: float) -> None:
    """Take back `changed` where the input and the output fold to the same ops."""
    if any(each.changed for each in reports) and _folds_in_passing(target, pipeline):
        compare_folded(target, reports, timeout)


def compare_folded(target: Target, reports: Sequence[Report], timeout: float) -> None:
    changed = [report for report in reports if report.changed and report.texts and not _gains_ops(*report.texts)]
    texts = [text for report in changed for text in report.texts]
    folded = target.sift(texts, FOLD_ONLY, timeout, wants_invalid=False) if texts else []
    for report, before, after in zip(changed, folded[::2], folded[1::2], strict=True):
        if before.status == after.status == "ok":
            report.changed = not is_alike(before.text, after.text)


def hangs_too(target: Target, program: str) -> bool:
    """Such a hang would cost each pass that folds a triage of its own, at a timeout for each try."""
    folders = (each for each in (FOLDS_AS_CONVERSION, FOLD_ONLY) if target.available(each))
    return any(target.run([program], each, timeout=target.spec.screening / 4)[0].status == "hang" for each in folders)


def is_alike(one: str, other: str) -> bool:
    """But for constants and the names of values."""
    return _ops(one) == _ops(other)


def _gains_ops(before: str, after: str) -> bool:
    """Folds make nothing but constants."""
    gained = Counter(_NAME.findall(after)) - Counter(_NAME.findall(before))
    return any(not (entry_of(name).constant or entry_of(name).poison) for name in gained)


def _ops(text: str) -> str:
    return _INCIDENTAL.sub("", inline_aliases(text)[0])
