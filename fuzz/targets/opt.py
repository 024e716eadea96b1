"""An `mlir-opt` that is set up for one pipeline, and what it makes of a program that has a start to itself."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..passes.pipeline import Pipeline, pipeline_text
from ..system.process import Finished
from .base import Outcome
from .endings import ends_in_order, is_from_outside
from .launcher import Launcher, Watch
from .output import PROGRESS_PASS, PROGRESS_TEXT, module_in

NO_VERIFIER = "--verify-each=false"


def flags_for(pipeline: str, *, custom: bool, threaded: bool) -> list[str]:
    flags = ["--allow-unregistered-dialect", f"--pass-pipeline={pipeline}"]
    return flags + ["--mlir-disable-threading"] * (not threaded) + ["--mlir-print-op-generic"] * (not custom)


class Broken(NamedTuple):
    """A start on several programs that did not account for them all."""

    reached: int
    """The position of the last program that it began, or -1 if that is unknown."""
    died: bool
    """MLIR crashed or hung. Otherwise the start was killed, or its output makes no sense."""

    @staticmethod
    def of(finished: Finished, reached: int) -> "Broken":
        is_lost = finished.code is not None and is_from_outside(finished.code)
        return Broken(reached, died=not is_lost and not ends_in_order(finished))


class Shared(NamedTuple):
    """A start on several programs."""

    text: str
    programs: int
    pipeline: str
    flags: Sequence[str]
    in_turn: Sequence[str] = ()
    """The programs, if all are read before the first is run."""


@dataclass(frozen=True)
class Opt:
    launcher: Launcher
    args: tuple[str, ...]
    """The user's own."""
    pipeline: Pipeline
    timeout: float
    """Seconds for one program."""
    custom: bool
    threaded: bool
    shows_progress: bool
    """Where programs share a start, `PROGRESS_PASS` runs before the pipeline."""

    def _arguments(self, pipeline: str) -> list[str]:
        return [*self.args, *flags_for(pipeline, custom=self.custom, threaded=self.threaded)]

    def alone(self, program: str) -> Outcome:
        arguments = self._arguments(pipeline_text(self.pipeline))
        finished = self.launcher.insist(arguments, program, self.timeout)
        if isinstance(finished, Outcome):
            return finished
        if finished.code == 0:
            return Outcome("ok", module_in(finished.text), finished.err)
        if not self.pipeline:
            return Outcome("rejected", "", finished.err)
        with self.launcher.exploring():
            read = replace(self, pipeline=(), custom=False, timeout=self.launcher.spec.timeout).alone(program)
        if read.status != "ok":
            return read if read.status == "lost" else Outcome("rejected", "", finished.err)
        return self.refused_or_invalid(program, finished.err)

    def refused_or_invalid(self, program: str, diagnostics: str) -> Outcome:
        """For a valid program on which the pipeline has failed with these errors."""
        arguments = [*self._arguments(pipeline_text(self.pipeline)), NO_VERIFIER]
        with self.launcher.exploring():
            unverified = self.launcher.insist(arguments, program, self.timeout)
        if isinstance(unverified, Finished):
            return pass_failure(diagnostics, module_in(unverified.text), unverified.err)
        return unverified if unverified.status == "lost" else pass_failure(diagnostics, "", unverified.diagnostics)

    @property
    def shared_pipeline(self) -> str:
        """What each program goes through in a start that it shares."""
        return pipeline_text((PROGRESS_PASS, *self.pipeline) if self.shows_progress else self.pipeline)

    @property
    def watch(self) -> Watch | None:
        watch = self.launcher.watch
        return watch if watch and watch.pipeline == self.pipeline and not self.threaded else None

    def together(self, start: Shared, *extra: str) -> Finished:
        """Each report of progress restarts the clock."""
        allowance = 0.2 + len(start.text) * 2e-6 + (0 if self.shows_progress else 0.005 * start.programs)
        beats, watch = start.programs if self.shows_progress else 0, self.watch
        arguments = [*self._arguments(start.pipeline), *start.flags, *extra]
        fork = watch.fork if watch else None
        finished = self.launcher.start(arguments, start.text, self.timeout + allowance, beats, fork=fork)
        if watch:
            watch.note(start.in_turn if self.shows_progress and not self.own_reports else ())
        return finished

    @property
    def own_reports(self) -> int:
        """How often the pipeline itself has the pass that reports progress."""
        return sum(each.name == PROGRESS_PASS.name for each in self.pipeline)

    def begun(self, finished: Finished) -> int:
        """How many programs got as far as the pipeline."""
        return math.ceil(finished.err.count(PROGRESS_TEXT) / (1 + self.own_reports))


def pass_failure(diagnostics: str, unverified_output: str, unverified_diagnostics: str) -> Outcome:
    """A refusal and an invalid result both exit with 1. Only a refusal recurs without the verifier.

    It may then name other types, since a conversion complains of whichever value its hash table has first.
    """
    outcome = Outcome("invalid-ir", unverified_output, diagnostics)
    again = Outcome("refused", "", unverified_diagnostics)
    first, second = (re.sub(r"\('.*?'\)", "", each.first_error()) for each in (outcome, again))
    if not unverified_output.strip() and first == second:
        return outcome._replace(status="refused", text="")
    return outcome
