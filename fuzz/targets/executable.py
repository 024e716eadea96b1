"""An `mlir-opt`-like program as a target."""

import contextlib
import copy
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..passes.pipeline import Pipeline, pipeline_text
from ..system.process import Finished
from .base import EMPTY_MODULE, Outcome, Target, TargetSpec, Unusable
from .batch import count_survivors, run_at_once, run_batch, sift_batch
from .endings import HANG, crash, ends_in_order, is_fault, lost, reports_crash
from .launcher import Launcher, is_answer
from .nested import can_nest, nested_start
from .numbering import Numbering
from .opt import Opt, flags_for
from .output import PROGRESS_PASS, PROGRESS_TEXT, module_in
from .split import split_start

_BYTECODE = b"ML\xefR"
_QUESTION = 10.0
"""Seconds for a run that has no program, beyond the timeout."""


class Executable(Target):
    batch_size = 32

    def __init__(self, spec: TargetSpec, program: str, name: str | None = None) -> None:
        super().__init__(spec)
        path = shutil.which(program)
        if not path:
            problem = "is not executable" if Path(program).exists() else "was not found"
            raise Unusable(f"the target '{program}' {problem}.\nSee what is here with: mlirfuzz targets")
        self.path = str(Path(path).absolute())
        self.name = name or program
        self.tool = "mlir-opt" if Path(program).name.startswith("mlir-opt") else Path(program).name
        self.launcher = self._launcher()
        self._failures: dict[Pipeline, float] = {}
        """Per batch, of late."""
        self._numbering = Numbering(lambda probes: run_batch(self._opt((), spec.timeout), probes, may_nest=False))
        self._shows_progress: bool | None = None

    @property
    def startup(self) -> float:
        return self.launcher.startup

    def _launcher(self, *preload: Path) -> Launcher:
        return Launcher(self.name, self.path, self.spec, [*self.spec.args, *self.flags(pipeline_text(()))], preload)

    def exploring(self) -> contextlib.AbstractContextManager[None]:
        return self.launcher.exploring()

    def close(self) -> None:
        super().close()
        self.launcher.server.close()

    def invoke(self, data: str | bytes, flags: Sequence[str], timeout: float, beats: int = 0) -> Finished:
        data = self._numbering.outward([data])[0] if isinstance(data, str) else data
        return self.launcher.start([*self.spec.args, *flags], data, timeout, beats)

    def insist(
        self, data: str | bytes, flags: Sequence[str], timeout: float, answered: Callable[[Finished], bool] = is_answer
    ) -> Finished | Outcome:
        return self.launcher.insist([*self.spec.args, *flags], data, timeout, answered)

    def flags(self, pipeline: str) -> list[str]:
        return flags_for(pipeline, custom=False, threaded=False)

    def _opt(self, pipeline: Pipeline, timeout: float, *, custom: bool = False, threaded: bool = False) -> Opt:
        return Opt(self.launcher, self.spec.args, pipeline, timeout, custom, threaded, bool(self._shows_progress))

    @cached_property
    def version(self) -> str:
        finished = self.insist("", ["--version"], _QUESTION, lambda run: run.code == 0 and run.out.endswith(b"\n"))
        found = re.search(r"LLVM version (\S+)", finished.text)
        return found[1] if found else "unknown"

    @cached_property
    def tools(self) -> Path | None:
        return Path(self.path).resolve().parent

    def with_args(self, *args: str) -> "Executable":
        if self._shows_progress is None:
            self.make_sure()
        other = copy.copy(self)
        other.spec = replace(self.spec, args=(*args, *self.spec.args))
        return other

    def with_probe(self, library: Path) -> Target:
        other = self.with_args(f"--load-pass-plugin={library}")
        other.launcher = other._launcher(library)
        other.dependents = []
        self.dependents.append(other)
        other.make_sure()
        return other

    def run_threaded(self, programs: Sequence[str], pipeline: Pipeline, mode: str, timeout: float) -> list[Outcome]:
        """Each chunk of a split file gets a context of its own, and the contexts share one thread pool."""
        if self._shows_progress is None:
            self.make_sure()
        opt = self._opt(pipeline, timeout, threaded=mode != "off")
        return self._numbering.inward(run_batch(opt, self._numbering.outward(programs), may_nest=False))

    def through_bytecode(self, program: str) -> Outcome:
        flags = [*self.flags(pipeline_text(())), "--emit-bytecode"]
        (program,) = self._numbering.outward([program])
        finished = self.insist(
            program, flags, self.spec.timeout, lambda run: _BYTECODE in run.out if run.code == 0 else is_answer(run)
        )
        if isinstance(finished, Outcome):
            return finished
        if finished.code:
            return Outcome("rejected", "", finished.err)
        return self.bytecode_to_text(self.launcher.without_trailer(finished.out[finished.out.index(_BYTECODE) :]))

    def make_sure(self) -> None:
        """Make sure that this is an `mlir-opt`, measure its start-up, and learn whether it can show its progress."""
        flags = self.flags(pipeline_text((PROGRESS_PASS,)))
        works, finished = self.launcher.measure([*self.spec.args, *flags])
        if not works:
            if finished.code is None:
                raise self.launcher.unusable(finished)
            self.launcher.make_sure()
            finished = self._ask(flags)
        self._shows_progress = isinstance(finished, Finished) and finished.code == 0 and PROGRESS_TEXT in finished.err

    def _ask(self, flags: Sequence[str]) -> Finished | Outcome:
        def answered(run: Finished) -> bool:
            return is_answer(run) or (ends_in_order(run) and bool(pipeline_complaint(run.err)))

        return self.insist(EMPTY_MODULE, flags, _QUESTION + self.spec.timeout, answered)

    def pipeline_error(self, pipeline: Pipeline) -> str:
        finished = self._ask(self.flags(pipeline_text(pipeline)))
        if isinstance(finished, Outcome) or module_in(finished.text):
            return ""
        return pipeline_complaint(finished.err)

    def bytecode_to_text(self, data: bytes) -> Outcome:
        finished = self.insist(data, self.flags(pipeline_text(())), self.spec.timeout)
        if isinstance(finished, Outcome):
            return finished
        outcome = Outcome("rejected" if finished.code else "ok", module_in(finished.text), finished.err)
        return self._numbering.inward([outcome])[0]

    def run(
        self,
        programs: Sequence[str],
        pipeline: Pipeline,
        *,
        custom: bool = False,
        timeout: float | None = None,
    ) -> list[Outcome]:
        opt = self._opt(pipeline, timeout or self.spec.timeout, custom=custom)
        programs = self._numbering.outward(programs)
        # A batch tends to fare as the last ones did. A failure spoils a nested one; progress costs a sixth more.
        failures = self._failures.get(pipeline, 0.25)
        should_pass = failures < 0.15 and len(programs) > 1 and not self.launcher.preload
        should_pass &= not (opt.watch and opt.watch.wants_progress)
        outcomes = run_at_once(opt, programs) if should_pass else None
        outcomes = outcomes or run_batch(opt, programs, may_nest=failures < 2)
        return self._noted(pipeline, outcomes)

    def run_plainly(self, program: str, pipeline: Pipeline, flags: Sequence[str]) -> Outcome:
        """As a report's command does: in a fresh process, without our flags. Invalid IR is given as a refusal."""
        arguments = [*self.spec.args, *flags, f"--pass-pipeline={pipeline_text(pipeline)}"]
        finished = self.launcher.start(arguments, program, self.spec.timeout, is_retry=True)
        if finished.code is None:
            return HANG
        if is_answer(finished):
            return Outcome("refused" if finished.code else "ok", module_in(finished.text), finished.err)
        return (
            crash(finished.code, finished.err)
            if reports_crash(finished) or is_fault(finished.code)
            else lost(finished.code)
        )

    def sift(
        self, programs: Sequence[str], pipeline: Pipeline, timeout: float, *, wants_invalid: bool
    ) -> list[Outcome]:
        opt, programs = self._opt(pipeline, timeout), self._numbering.outward(programs)
        return self._numbering.inward(sift_batch(opt, programs, wants_invalid=wants_invalid))

    def _noted(self, pipeline: Pipeline, outcomes: list[Outcome]) -> list[Outcome]:
        if len(outcomes) > 1:
            if len(self._failures) > 1000:
                self._failures.clear()
            spoilers = sum(outcome.status in ("rejected", "refused", "invalid-ir") for outcome in outcomes)
            needs_progress = any(outcome.status in ("crash", "hang") or outcome.complaint() for outcome in outcomes)
            self._failures[pipeline] = (self._failures.get(pipeline, 0.25) + max(spoilers, needs_progress)) / 2
        return self._numbering.inward(outcomes)

    def as_one_start(self, programs: Sequence[str], pipeline: Pipeline) -> tuple[list[str], str]:
        """The flags and the input that run all these, each after a report of progress if the tool has that."""
        if self._shows_progress is None:
            self.make_sure()
        opt, programs = self._opt(pipeline, self.spec.timeout), self.as_sent(programs)
        start = (nested_start if can_nest(opt, programs) else split_start)(opt, programs)
        return [*self.flags(start.pipeline), *start.flags], start.text

    def as_sent(self, programs: Sequence[str]) -> Sequence[str]:
        return self._numbering.outward(programs)

    def survivors(self, programs: Sequence[str], pipeline: Pipeline, timeout: float) -> int:
        if not self._shows_progress or len(programs) < 2:
            return 0
        return count_survivors(self._opt(pipeline, timeout), self._numbering.outward(programs))


def pipeline_complaint(diagnostics: str) -> str:
    """The diagnostics, if they are about the pipeline. A pass may refuse an empty module and yet be fine."""
    about = (
        r"registered pass|PassManager|(?<!executing )pass pipeline|failed to add|no such option|Unknown command line"
    )
    return diagnostics if re.search(about, diagnostics) else ""
