"""Asks the target's JIT for a second opinion on a miscompile.

It is not the judge: native code hides poison, and the lowering has bugs of its own.
"""

from collections.abc import Sequence

from ...generators.builders.harness import Unavailable
from ...oracle.execution.arguments import parse_arguments
from ...oracle.execution.differences import refines
from ...oracle.execution.interpreter import Interpreter
from ...oracle.execution.reference import THOROUGH
from ...oracle.execution.runs import Arguments, Seen
from ...oracle.execution.values import Shaped
from ...oracle.ir import Module, parse
from ...oracle.ir.symbols import argument_types, entry_points
from ..targets import Target
from ..targets.native import run_natively
from ..targets.runner import runner_of
from ..wording.witness import value_json
from .findings import Finding, Json


def interpreted(module: Module, name: str, args: Arguments) -> list[Seen] | None:
    """What `run_natively` should give for one input, or None if the run does not finish."""
    run = Interpreter(module).run(entry_points(module)[name], args, THOROUGH.fuel)
    printed = [token for line in run.calls for token in line.args if not isinstance(token, str)]
    wholes = [*printed, *run.results, *run.buffers.values()]
    return None if run.stop else [lane for each in wholes for lane in _lanes(each)]


def _lanes(value: Seen) -> Sequence[Seen]:
    return value.elements if isinstance(value, Shaped) else (value,)


def second_opinion(target: Target, finding: Finding) -> Json | None:
    """It confirms a miscompile if the input natively gives what we expect, and the output does not."""
    if finding.kind != "miscompile" or not finding.call or not runner_of(target):
        return None
    if finding.witness and "after" in finding.witness:
        return {"confirms": None, "reason": "it takes several calls"}
    name, before, after = finding.call[0], parse(finding.program), parse(finding.output)
    args = parse_arguments(finding.call[1], argument_types(entry_points(before)[name]))
    expected = interpreted(before, name, args)
    try:
        sides = [run_natively(target, module, name, [args], before) for module in (before, after)]
    except Unavailable as reason:
        return {"confirms": None, "reason": str(reason)}
    right = [not isinstance(side, str) and refines(expected, side[0]) for side in sides]
    shown = [side if isinstance(side, str) else [value_json(value) for value in side[0]] for side in sides]
    return {"confirms": right == [True, False], "input": shown[0], "output": shown[1]}
