"""Looks inside a pass of any released `mlir-opt`, through MLIR's actions. Each attempt of a pattern is one."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import UserError
from ..passes.pipeline import Pipeline, parse_pipeline, pipeline_text
from .base import EMPTY_MODULE
from .executable import Executable

_ATTEMPT = re.compile(r'Action `apply-pattern pattern: (.*?) \((?:%[^=()]* = )?"?(\w+(?:\.\w+)+|\w+(?= %))')
# The profile is there only because it flushes the stream at each action, so that a crash loses none.
_LOG = "--log-actions-to=-", "--profile-actions-to=-"
_PROGRESS = re.compile(r"Action `pass-execution` running `\S*PrintOpStats")
_ITERATION = re.compile("Action GreedyPatternRewriteIteration")
_FIRST_ITERATION = "(1)"
_DUMP = re.compile(r"Pass Manager with \d+ passes:\n(.*?)\n\n", re.DOTALL)


class Attempt(NamedTuple):
    label: str
    """The pattern's name as this build spells it. An op's own `canonicalize` method has none."""
    root: str
    """The name of the op that it was tried on."""
    op: str = ""
    """Its text."""
    is_in_vain: bool = False
    """It is part of a greedy driver's last iteration, which changes nothing."""


def attempts(opt: Executable, program: str, pipeline: Pipeline, timeout: float) -> list[Attempt]:
    """In order, whether they matched or not."""
    return _attempts_in(opt.invoke(program, [*opt.flags(pipeline_text(pipeline)), *_LOG], timeout).text)


def attempts_of_each(opt: Executable, programs: Sequence[str], pipeline: Pipeline) -> list[list[Attempt]]:
    """From one start. If that ends early, or shows no progress, some programs at the end have no entry."""
    flags, text = opt.as_one_start(programs, pipeline)
    log = opt.invoke(text, [*flags, _LOG[0]], opt.spec.timeout).text
    return list(map(_attempts_in, _PROGRESS.split(log)[1 : len(programs) + 1]))


def logs_actions(opt: Executable) -> bool:
    return bool(attempts_of_each(opt, [EMPTY_MODULE], ()))


def _attempts_in(log: str) -> list[Attempt]:
    found: list[Attempt] = []
    for part, following in itertools.pairwise([*_ITERATION.split(log), _FIRST_ITERATION]):
        inside, _, _ = part.partition("completed `GreedyPatternRewriteIteration`")
        is_last = inside != part and following.startswith(_FIRST_ITERATION)
        for line in re.finditer("Action `apply-pattern pattern:.*", part):
            read = _ATTEMPT.match(line[0])
            label, root, op = (read[1], read[2], line[0][read.end(1) :]) if read else ("", "", "")
            found.append(Attempt(label, root, op, is_last and line.start() < len(inside)))
    return found


def limited(opt: Executable, count: int) -> Executable:
    """It makes only the first attempts. Folding and region simplification are no actions, and go on."""
    return opt.with_args(f"--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={count}")


def expanded(opt: Executable, pipeline: Pipeline) -> Pipeline:
    """With each registered pipeline replaced by its passes."""
    flags = [*opt.flags(pipeline_text(pipeline)), "--dump-pass-pipeline"]
    found = _DUMP.search(opt.invoke(EMPTY_MODULE, flags, opt.spec.timeout).err)
    try:
        passes = parse_pipeline(found[1]) if found else ()
    except UserError:  # not every option prints as it is read
        return pipeline
    return passes if len(passes) > len(pipeline) and not opt.pipeline_error(passes) else pipeline
