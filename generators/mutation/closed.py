"""A program with its arguments replaced by constants.

That puts the values on which folds go wrong into every op, and makes every branch and trip count known.
No input is left, so one run of the original, which is done already, is all there is to compare.
"""

from typing import NamedTuple

from ...oracle.execution.literals import scalar_text
from ...oracle.execution.refinement import Reference, proves_nothing
from ...oracle.ir import Op, Value
from ...oracle.ir.types import is_memref
from ..programs import Program


class Closed(NamedTuple):
    text: str
    reference: Reference


def closed_forms(program: Program, count: int, start: int) -> list[Closed]:
    """From the runs that follow number `start`. None if a buffer or a callee would still be an input."""
    reference = program.reference
    entry = reference.functions["main"].regions[0].entry
    if not count or any(is_memref(arg.type) for arg in entry.args) or len(reference.functions) > 1:
        return []
    runs = [(args, run) for args, run in reference.runs("main") if not (run.stop or run.calls or proves_nothing(run))]
    arguments, ops = entry.args, entry.ops
    constants = [Op("arith.constant") for _ in arguments]
    entry.args, entry.ops = [Value(arg.type, entry) for arg in arguments], constants + ops
    forms: list[Closed] = []
    for index in range(start, start + min(count, len(runs))):
        args, run = runs[index % len(runs)]
        for constant, arg, value in zip(constants, arguments, args, strict=True):
            constant.results, constant.props = [arg], {"value": scalar_text(value, arg.type)}
        forms.append(Closed(str(program.module), reference.narrowed("main", args, run)))
    entry.args, entry.ops = arguments, ops
    return forms
