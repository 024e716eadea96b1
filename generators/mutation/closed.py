"""A program with its arguments replaced by constants.

That puts the values on which folds go wrong into every op, and makes every branch and trip count known.
No input is left, so one run of the original, which is done already, is all there is to compare.
"""

from collections.abc import Generator
from contextlib import contextmanager
from typing import NamedTuple

from ...oracle.dialects.arith import literal_op
from ...oracle.execution.literals import literal_text
from ...oracle.execution.reference import Reference, proves_nothing
from ...oracle.ir import Block
from ...oracle.ir.core import erase_all
from ...oracle.ir.types import element_of, is_scalar, shaped_type


class Closed(NamedTuple):
    text: str
    reference: Reference


def closed_forms(reference: Reference, count: int, start: int) -> list[Closed]:
    """From the runs that follow number `start`. None if a callee, or a buffer, would still be an input."""
    entry = reference.functions["main"].regions[0].entry
    if not count or not all(_has_literals(arg.type) for arg in entry.args) or len(reference.functions) > 1:
        return []
    runs = [
        (args, run)
        for args, run in reference.runs("main")
        if not (run.stop or run.calls or run.vscale or proves_nothing(run))
    ]
    chosen = [runs[index % len(runs)] for index in range(start, start + min(count, len(runs)))]
    if not chosen:
        return []
    values = [
        [literal_text(value, arg.type) for value, arg in zip(args, entry.args, strict=True)] for args, _ in chosen
    ]
    with _constants_for_arguments(entry, values[0]):
        text = str(reference.module)
    return [
        Closed(_with_values(text, values[0], texts), reference.narrowed("main", args, run))
        for texts, (args, run) in zip(values, chosen, strict=True)
    ]


def _has_literals(type: str) -> bool:
    shaped = shaped_type(type)
    return is_scalar(element_of(type)) and not (shaped and (shaped.scalable or None in shaped.shape))


def _with_values(text: str, old: list[str], new: list[str]) -> str:
    """The first constants of `main` get other values. That spares printing the program again."""
    done, mark, rest = text.partition('sym_name = "main"')
    done += mark
    for before, after in zip(old, new, strict=True):
        skipped, _, rest = rest.partition(f"{{value = {before}}}")
        done += f"{skipped}{{value = {after}}}"
    return done + rest


@contextmanager
def _constants_for_arguments(entry: Block, values: list[str]) -> Generator[None]:
    """Give each argument's uses to a new constant, and then give them back. That costs far less than a copy."""
    constants = [literal_op(value, arg.type) for value, arg in zip(values, entry.args, strict=True)]
    entry.insert(0, *constants)
    for arg, constant in zip(entry.args, constants, strict=True):
        arg.replace_with(constant.result)
    try:
        yield
    finally:
        for arg, constant in zip(entry.args, constants, strict=True):
            constant.result.replace_with(arg)
        erase_all(constants)
