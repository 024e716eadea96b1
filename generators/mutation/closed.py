"""A program with its arguments replaced by constants.

That puts the values on which folds go wrong into every op, and makes every branch and trip count known.
No input is left, so one run of the original, which is done already, is all there is to compare.
"""

from collections.abc import Generator
from contextlib import contextmanager
from typing import NamedTuple

from ...oracle.dialects.arith import constant_op
from ...oracle.execution.literals import scalar_text
from ...oracle.execution.refinement import Reference, proves_nothing
from ...oracle.ir import Block, Op
from ...oracle.ir.core import erase_all
from ...oracle.ir.types import is_scalar


class Closed(NamedTuple):
    text: str
    reference: Reference


def closed_forms(reference: Reference, count: int, start: int) -> list[Closed]:
    """From the runs that follow number `start`. None if a callee, or more than a scalar, would still be an input."""
    entry = reference.functions["main"].regions[0].entry
    if not count or not all(is_scalar(arg.type) for arg in entry.args) or len(reference.functions) > 1:
        return []
    runs = [(args, run) for args, run in reference.runs("main") if not (run.stop or run.calls or proves_nothing(run))]
    forms: list[Closed] = []
    with _constants_for_arguments(entry) as constants:
        for index in range(start, start + min(count, len(runs))):
            args, run = runs[index % len(runs)]
            for constant, value in zip(constants, args, strict=True):
                assert isinstance(value, int | float)
                constant.props = {"value": scalar_text(value, constant.result.type)}
            forms.append(Closed(str(reference.module), reference.narrowed("main", args, run)))
    return forms


@contextmanager
def _constants_for_arguments(entry: Block) -> Generator[list[Op]]:
    """Give each argument's uses to a new constant, and then give them back. That costs far less than a copy."""
    constants = [constant_op(0, arg.type) for arg in entry.args]
    entry.insert(0, *constants)
    for arg, constant in zip(entry.args, constants, strict=True):
        arg.replace_with(constant.result)
    try:
        yield constants
    finally:
        for arg, constant in zip(entry.args, constants, strict=True):
            constant.result.replace_with(arg)
        erase_all(constants)
