"""An `mlir-opt`-like program as a target.

Starting one costs as much as a hundred small programs, so programs go in batches: as modules nested in
one, which is fastest, or else as chunks of a split file, where one that fails does not stop the rest.
"""

import bisect
import copy
import itertools
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..errors import UserError
from ..pipeline import MODULE, Pass, Pipeline, pipeline_text
from .base import EMPTY_MODULE, TRACE_PREFIX, Outcome, Target, TargetSpec, preloading
from .process import Finished, run_process

_OPENING = '"builtin.module"() ({\n'
_SEPARATOR = "// -----\n"
# This pass writes to standard error at once, which shows how far a batch got before it crashed or hung.
_TICK = Pass("print-op-stats", "", ())
_TICK_TEXT = "Operations encountered:"
_TICKS = re.compile(rf"{_TICK_TEXT}\n-+\n(?: .* , \d+\n)*")
_CRASH = re.compile(r"^(Stack dump|PLEASE submit a bug report|LLVM ERROR)|Sanitizer:", re.MULTILINE)
_OUT_OF_MEMORY = re.compile(r"out of memory|bad_alloc|[Aa]llocation failed")
_STARTUP = 10.0


def died(finished: Finished) -> Outcome | None:
    if finished.code is None:
        return Outcome("hang", "", "does not finish in time")
    if finished.code == 0 or (finished.code == 1 and not _CRASH.search(finished.err)):
        return None
    return crash(finished.code, _TICKS.sub("", finished.err))


def crash(code: int, diagnostics: str) -> Outcome:
    """A pass that allocates until it hits the cap would have hung without one."""
    if _OUT_OF_MEMORY.search(diagnostics):
        return Outcome("hang", "", "runs out of memory")
    ending = f"signal {-code}" if code < 0 else f"signal {code - 128}" if code > 128 else f"exit status {code}"
    kept = diagnostics if TRACE_PREFIX in diagnostics else diagnostics[-20_000:]
    return Outcome("crash", "", f"{kept}\nended with {ending}".lstrip())


class Executable(Target):
    batch_size = 32

    def __init__(self, spec: TargetSpec, program: str, name: str | None = None) -> None:
        super().__init__(spec)
        path = shutil.which(program)
        if not path:
            problem = "is not executable" if Path(program).exists() else "was not found"
            raise UserError(f"the target '{program}' {problem}.\nSee what is here with: mlirfuzz targets")
        self.path = str(Path(path).absolute())
        self.name = name or program
        self.tool = "mlir-opt" if name or Path(program).name.startswith("mlir-opt") else Path(program).name
        self.env: dict[str, str] = {}
        self.threaded = False
        self._failures: dict[Pipeline, float] = {}
        """Per batch, of late."""
        self._ticks: bool | None = None

    def invoke(self, data: str | bytes, flags: Sequence[str], timeout: float, beats: int = 0) -> Finished:
        command = [self.path, *self.spec.args, *flags]
        data = data.encode() if isinstance(data, str) else data
        try:
            return run_process(
                command,
                data,
                timeout,
                self.spec.memory,
                heartbeat=_TICK_TEXT.encode(),
                beats=beats,
                env=self.env,
            )
        except OSError as error:
            raise UserError(f"cannot start the target '{self.name}': {error.strerror}") from None

    def flags(self, pipeline: str, *, custom: bool = False) -> list[str]:
        flags = ["--allow-unregistered-dialect", f"--pass-pipeline={pipeline}"]
        return flags + ["--mlir-disable-threading"] * (not self.threaded) + ["--mlir-print-op-generic"] * (not custom)

    @cached_property
    def version(self) -> str:
        found = re.search(r"LLVM version (\S+)", self.invoke("", ["--version"], _STARTUP).text)
        return found[1] if found else "unknown"

    @cached_property
    def tools(self) -> Path | None:
        return Path(self.path).resolve().parent

    def with_args(self, *args: str) -> "Executable":
        if self._ticks is None:
            self.make_sure()
        other = copy.copy(self)
        other.spec = replace(self.spec, args=(*args, *self.spec.args))
        return other

    def with_probe(self, library: Path) -> Target:
        other = self.with_args(f"--load-pass-plugin={library}")
        other.env = preloading(library)
        other.make_sure()
        return other

    def run_threaded(self, programs: Sequence[str], pipeline: Pipeline, mode: str, timeout: float) -> list[Outcome]:
        """Each chunk of a split file gets a context of its own, and the contexts share one thread pool."""
        other = self.with_args()
        other.threaded = mode != "off"
        return _Batch(other, programs, pipeline, False, timeout, bool(self._ticks)).outcomes(may_nest=False)

    def through_bytecode(self, program: str) -> Outcome:
        finished = self.invoke(program, [*self.flags(pipeline_text(())), "--emit-bytecode"], self.spec.timeout)
        return died(finished) or (
            Outcome("rejected", "", finished.err) if finished.code else self.bytecode_to_text(finished.out)
        )

    def make_sure(self) -> None:
        """Make sure that this is an `mlir-opt`, and learn whether it can tick."""
        ticking = self.invoke(EMPTY_MODULE, self.flags(pipeline_text((_TICK,))), _STARTUP + self.spec.timeout)
        self._ticks = ticking.code == 0 and _TICK_TEXT in ticking.err and ticking.text.startswith(_OPENING)
        if not self._ticks:
            plain = self.invoke(EMPTY_MODULE, self.flags(pipeline_text(())), _STARTUP + self.spec.timeout)
            if plain.code != 0 or _OPENING not in plain.text:
                said = plain.err.strip().partition("\n")[0] or "it printed no module"
                hint = "\nIt may need a higher --memory" if re.search("memory|map segment|alloc", plain.err) else ""
                raise UserError(f"the target '{self.name}' does not work like mlir-opt: {said}{hint}")

    def pipeline_error(self, pipeline: Pipeline) -> str:
        finished = self.invoke(EMPTY_MODULE, self.flags(pipeline_text(pipeline)), _STARTUP + self.spec.timeout)
        return pipeline_complaint(finished.err) if finished.code == 1 else ""

    def bytecode_to_text(self, data: bytes) -> Outcome:
        finished = self.invoke(data, self.flags(pipeline_text(())), self.spec.timeout)
        return died(finished) or Outcome("rejected" if finished.code else "ok", finished.text, finished.err)

    def run(
        self,
        programs: Sequence[str],
        pipeline: Pipeline,
        *,
        custom: bool = False,
        timeout: float | None = None,
    ) -> list[Outcome]:
        batch = _Batch(self, programs, pipeline, custom, timeout or self.spec.timeout, bool(self._ticks))
        # A batch tends to fare as the last ones did. A failure spoils a nested one, and ticks cost a sixth more.
        failures = self._failures.get(pipeline, 0.25)
        outcomes = batch.all_at_once() if failures < 0.15 and len(programs) > 1 and not self.env else None
        outcomes = outcomes or batch.outcomes(may_nest=failures < 2)
        if len(programs) > 1:
            if len(self._failures) > 1000:
                self._failures.clear()
            spoilers = sum(outcome.status in ("rejected", "refused", "invalid-ir") for outcome in outcomes)
            died = any(outcome.status in ("crash", "hang") for outcome in outcomes)
            self._failures[pipeline] = (failures + spoilers + died) / 2
        return outcomes

    def survivors(self, programs: Sequence[str], pipeline: Pipeline, timeout: float) -> int:
        if not self._ticks or len(programs) < 2:
            return 0
        batch = _Batch(self, programs, pipeline, False, timeout, True)
        finished = batch.chunks(list(range(len(programs))), batch.ticking)[0]
        if not died(finished):
            return len(programs)
        # A chunk that does not parse does not tick, so the count may fall short, which does no harm.
        before, tick, _ = finished.err.rpartition(_TICK_TEXT)
        return min(before.count(_TICK_TEXT), len(programs) - 1) if tick else 0


def pipeline_complaint(diagnostics: str) -> str:
    """The diagnostics, if they are about the pipeline. A pass may refuse an empty module and yet be fine."""
    about = r"registered pass|PassManager|pass pipeline|failed to add|no such option|Unknown command line"
    return diagnostics if re.search(about, diagnostics) else ""


class _Batch:
    def __init__(
        self,
        target: Executable,
        programs: Sequence[str],
        pipeline: Pipeline,
        custom: bool,
        timeout: float,
        ticks: bool,
    ) -> None:
        self.target, self.programs, self.pipeline, self.custom = target, programs, pipeline, custom
        self.timeout, self.ticks = timeout, ticks
        self.ticking = pipeline_text((_TICK, *pipeline) if ticks else pipeline)
        self.done: dict[int, Outcome] = {}
        self.nested_again = False

    def can_nest(self) -> bool:
        return not self.custom and all(text.startswith(_OPENING) and "{-#" not in text for text in self.programs)

    def all_at_once(self) -> list[Outcome] | None:
        """Nested and without ticks. None unless all goes well."""
        other = _Batch(self.target, self.programs, self.pipeline, self.custom, self.timeout, False)
        everything = list(range(len(self.programs)))
        return None if not self.can_nest() or other.nested(everything) else [other.done[i] for i in everything]

    def outcomes(self, *, may_nest: bool = True) -> list[Outcome]:
        everything = list(range(len(self.programs)))
        work = [(everything, may_nest and self.can_nest())]
        while work:
            indices, nest = work.pop()
            if len(indices) == 1:
                self.done[indices[0]] = self.alone(self.programs[indices[0]])
            elif indices:
                work += self.nested(indices) if nest else self.split(indices)
        return [self.done[index] for index in everything]

    def alone(self, program: str) -> Outcome:
        flags = self.target.flags(pipeline_text(self.pipeline), custom=self.custom)
        finished = self.target.invoke(program, flags, self.timeout)
        if outcome := died(finished):
            return outcome
        if finished.code == 0:
            return Outcome("ok", finished.text, finished.err)
        if not self.pipeline or self.target.run_one(program).status != "ok":
            return Outcome("rejected", "", finished.err)
        unverified = self.target.invoke(program, [*flags, "--verify-each=false"], self.timeout)
        return _failure(finished.err, unverified.text, unverified.err)

    def together(self, text: str, pipeline: str, count: int, *extra: str) -> Finished:
        flags = [*self.target.flags(pipeline, custom=self.custom), *extra]
        allowance = 0.2 + len(text) * 2e-6 + (0 if self.ticks else 0.005 * count)
        return self.target.invoke(text, flags, self.timeout + allowance, count if self.ticks else 0)

    def nested(self, indices: list[int]) -> list[tuple[list[int], bool]]:
        text = _OPENING + "".join(self.programs[index] for index in indices) + "}) : () -> ()\n"
        finished = self.together(text, f"{MODULE}({self.ticking})", len(indices), "--mlir-print-local-scope")
        if died(finished):
            return [(part, True) for part in self.around_culprit(indices, finished)]
        body = finished.text.strip().removeprefix(_OPENING).removesuffix("}) : () -> ()")
        opening = '\n  "builtin.module"('
        before, *outputs = f"\n{body}".split(opening)
        if finished.code:
            return self.around_complaints(indices, finished.err)
        if before or len(outputs) != len(indices):
            return [(indices, False)]
        said = _TICKS.split(finished.err)[1:] if TRACE_PREFIX in finished.err else [""] * len(indices)
        if len(said) != len(indices):
            return [([index], True) for index in indices]
        for index, output, diagnostics in zip(indices, outputs, said, strict=True):
            self.done[index] = Outcome("ok", f"{opening[3:]}{output}\n", diagnostics)
        return []

    def split(self, indices: list[int]) -> list[tuple[list[int], bool]]:
        finished, results = self.chunks(indices, self.ticking)
        if not results:
            return [(part, False) for part in self.around_culprit(indices, finished)]
        self.done.update((i, Outcome("ok", *results[i])) for i in indices if results[i][0])
        failed = [index for index in indices if not results[index][0]]
        if not failed:
            return []
        # A chunk that parses ticks, so the ticks tell whether any was rejected.
        ticks = finished.err.count(_TICK_TEXT) if self.ticks else -1
        all_parsed, none_parsed = (
            ticks == len(indices),
            ticks == len(indices) - len(failed) or not self.pipeline,
        )
        parsed = results if none_parsed else {} if all_parsed else self.chunks(failed, pipeline_text(()))[1]
        rejected = [index for index in failed if parsed and not parsed[index][0]]
        self.done.update((index, Outcome("rejected", "", results[index][1])) for index in rejected)
        failed = [index for index in failed if index not in rejected]
        unverified = self.chunks(failed, self.ticking, "--verify-each=false")[1] if failed else {}
        if not unverified or not (parsed or all_parsed):
            return [([index], False) for index in failed]
        self.done.update((index, _failure(results[index][1], *unverified[index])) for index in failed)
        return []

    def chunks(self, indices: list[int], pipeline: str, *extra: str) -> tuple[Finished, dict[int, tuple[str, str]]]:
        """Each chunk's output and diagnostics, or nothing if the run did not give them all."""
        texts = [self.programs[index].rstrip("\n") + "\n" for index in indices]
        finished = self.together(_SEPARATOR.join(texts), pipeline, len(indices), "--split-input-file", *extra)
        outputs = re.split(r"(?m)^// -----\n", finished.text)
        if died(finished) or len(outputs) != len(indices):
            return finished, {}
        ends = list(itertools.accumulate(text.count("\n") + 1 for text in texts))
        said, current = [""] * len(indices), 0
        for line in _TICKS.sub("", finished.err).splitlines(keepends=True):
            if place := re.match(r"(?:within split at )?<stdin>:(\d+)", line):
                current = min(bisect.bisect_right(ends, int(place[1])), len(indices) - 1)
            said[current] += line
        if len(between_ticks := _TICKS.split(finished.err)[1:]) == len(indices):
            said = between_ticks  # which also places a diagnostic that has no location
        stripped = [output if output.strip() else "" for output in outputs]
        return finished, dict(zip(indices, zip(stripped, said, strict=True), strict=True))

    def around_complaints(self, indices: list[int], diagnostics: str) -> list[tuple[list[int], bool]]:
        """The programs that the errors point into get chunks of their own. The rest may nest once more."""
        ends = list(itertools.accumulate((self.programs[index].count("\n") for index in indices), initial=1))
        lines = re.findall(r"(?m)^<stdin>:(\d+):\d+: error", diagnostics)
        places = {bisect.bisect_left(ends, int(line)) - 1 for line in lines}
        guilty = [index for place, index in enumerate(indices) if place in places]
        rest = [index for place, index in enumerate(indices) if place not in places]
        if not guilty or self.nested_again:
            return [(indices, False)]
        self.nested_again = True
        return [(rest, True), (guilty, False)]

    def around_culprit(self, indices: list[int], finished: Finished) -> list[list[int]]:
        """The batch in smaller parts, with the program that was running, if known, on its own."""
        running = finished.err.count(_TICK_TEXT) - 1
        if not 0 <= running < len(indices):
            return [indices[: len(indices) // 2], indices[len(indices) // 2 :]]
        return [indices[:running] + indices[running + 1 :], [indices[running]]]


def _failure(diagnostics: str, unverified_output: str, unverified_diagnostics: str) -> Outcome:
    """A refusal and an invalid result both exit with 1. Only a refusal recurs without the verifier."""
    outcome = Outcome("invalid-ir", unverified_output, diagnostics)
    again = Outcome("refused", "", unverified_diagnostics)
    if not unverified_output.strip() and again.first_error() == outcome.first_error():
        return outcome._replace(status="refused", text="")
    return outcome
