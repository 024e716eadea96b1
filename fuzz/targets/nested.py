"""One start on programs that are nested in one module. It is the fastest way, but one error spoils all output."""

import bisect
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..passes.pipeline import MODULE
from .base import ERROR, TRACE_PREFIX, Outcome
from .endings import ends_in_order
from .opt import Broken, Opt, Shared
from .output import OPENING, PROGRESS_REPORT, module_in

_CLOSING = "}) : () -> ()"
_MODULE_OP = '"builtin.module"('


class Passed(NamedTuple):
    outcomes: list[Outcome]


class Failed(NamedTuple):
    """MLIR gave errors in place of output."""

    positions: set[int]
    """Of the programs that the errors point into."""
    turns: list[str]
    """What was said in each program's turn. There is none if reading has failed, or if the start shows no progress."""


class Tangled(NamedTuple):
    """MLIR succeeded, but what it wrote cannot be divided among the programs."""

    in_trace: bool = False
    """It is the probe's lines that cannot."""


def can_nest(opt: Opt, programs: Sequence[str]) -> bool:
    """Aliases and resources can only stand at the top of a file."""
    return not opt.custom and all(text.startswith(OPENING) and "{-#" not in text for text in programs)


def nested_start(opt: Opt, programs: Sequence[str]) -> Shared:
    text = f"{OPENING}{''.join(programs)}{_CLOSING}\n"
    return Shared(text, len(programs), f"{MODULE}({opt.shared_pipeline})", ["--mlir-print-local-scope"], programs)


def run_nested(opt: Opt, programs: Sequence[str]) -> Passed | Failed | Tangled | Broken:
    finished = opt.together(nested_start(opt, programs))
    if not ends_in_order(finished):
        return Broken.of(finished, opt.begun(finished) - 1)
    if finished.code:
        turns = [] if opt.own_reports else PROGRESS_REPORT.split(finished.err)[1:]
        return Failed(_positions_of_errors(programs, finished.err), turns)
    outputs = _inner_modules(module_in(finished.text))
    if len(outputs) != len(programs):
        return Tangled()
    has_trace = TRACE_PREFIX in finished.err
    has_news = has_trace or ERROR.search(finished.err)
    diagnostics = PROGRESS_REPORT.split(finished.err)[1:] if has_news else [""] * len(programs)
    if len(diagnostics) != len(programs):
        return Tangled(has_trace)
    return Passed([Outcome("ok", output, said) for output, said in zip(outputs, diagnostics, strict=True)])


def _inner_modules(outer: str) -> list[str]:
    """Nothing if it starts with another op."""
    body = outer.strip().removeprefix(OPENING).removesuffix(_CLOSING)
    before, *modules = f"\n{body}".split(f"\n  {_MODULE_OP}")
    return [] if before else [f"{_MODULE_OP}{module}\n" for module in modules]


def _positions_of_errors(programs: Sequence[str], diagnostics: str) -> set[int]:
    last_lines = list(itertools.accumulate((program.count("\n") for program in programs), initial=1))
    lines = re.findall(r"<stdin>:(\d+):\d+: error", diagnostics)
    return {bisect.bisect_left(last_lines, int(line)) - 1 for line in lines}
