"""Events from inside a real MLIR, by way of a small C++ library that is loaded into it."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ....oracle.listener import Event
from ...errors import UserError
from ...passes.pipeline import Pass, Pipeline
from .. import Outcome, Target
from ..base import EMPTY_MODULE, TRACE_PREFIX
from .build import NoProbe, library_for

__all__ = ["DRIVERS", "NoProbe", "Probe", "Recording", "probe_of"]

DRIVERS = {"cse": "cse", "greedy": "canonicalize", "walk": None, "conversion": "convert-scf-to-cf"}
"""Each with the upstream pass that comes closest to it."""


class Recording(NamedTuple):
    outcome: Outcome
    events: list[Event]


class Probe:
    def __init__(self, target: Target) -> None:
        library = library_for(target)
        try:
            self.target = target.with_probe(library)
            problem = self.target.run_one(EMPTY_MODULE, (Pass("mlirfuzz-cse", "", ()),)).diagnostics
        except UserError as error:
            problem = str(error)
        if TRACE_PREFIX not in problem:
            raise NoProbe(f"{target} cannot load the probe: {problem.strip().partition(chr(10))[0]}")

    def record(self, programs: Sequence[str], pipeline: Pipeline, timeout: float | None = None) -> list[Recording]:
        """The `cse` pass takes no listener, so its rewriter entry point stands in for it."""
        passes = tuple(each._replace(name="mlirfuzz-cse") if each.name == "cse" else each for each in pipeline)
        return [_split(outcome) for outcome in self.target.run(programs, passes, timeout=timeout)]

    def driver(self, name: str) -> Pipeline:
        if name not in DRIVERS:
            raise UserError(f"there is no driver '{name}'. Choose from: {', '.join(DRIVERS)}")
        if name == "walk" and self.target.major < 20:
            raise UserError(f"MLIR {self.target.version} has no walk driver. Try: --target conda:21")
        return (Pass(f"mlirfuzz-{name}", "", ()),)

    @cached_property
    def sees_into_passes(self) -> bool:
        """Not where the tool is linked statically, since its calls then never reach our entry points."""
        return bool(self.record([EMPTY_MODULE], (Pass("canonicalize", "", ()),))[0].events)


def _split(outcome: Outcome) -> Recording:
    # A wrapper may have left a line unfinished.
    lines = [line.partition(TRACE_PREFIX) for line in outcome.diagnostics.splitlines()]
    recorded = [event for _, _, event in lines if event.endswith("}")]
    said = "\n".join(line for line, prefix, _ in lines if not prefix)
    try:
        return Recording(outcome._replace(diagnostics=said), json.loads(f"[{','.join(recorded)}]"))
    except json.JSONDecodeError:  # the process was ended in the middle of a line
        return Recording(outcome._replace(diagnostics=said), json.loads(f"[{','.join(recorded[:-1])}]"))


@lru_cache(maxsize=16)
def _probe_or_problem(target: Target) -> Probe | str:
    try:
        return Probe(target)
    except NoProbe as error:
        return str(error)


def probe_of(target: Target) -> Probe:
    """It lives as long as the target."""
    found = _probe_or_problem(target)
    if isinstance(found, str):
        raise NoProbe(found)
    return found
