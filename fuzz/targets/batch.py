"""Many programs in one start of an executable.

A start costs as much as a hundred small programs, so programs go in batches: as modules nested in one, which
is fastest, or else as chunks of a split file, where one that fails does not stop the rest. A batch that ends
badly only points at a suspect. A crash, a hang or a loss is a program's when it shows alone.
"""

import bisect
import itertools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..passes.pipeline import MODULE, Pipeline, pipeline_text
from ..system.process import Finished
from .base import ERROR, TRACE_PREFIX, Outcome
from .endings import ends_in_order, is_from_outside
from .output import OPENING, TICK, TICK_TEXT, TICKS, begins_module, module_in

if TYPE_CHECKING:
    from .executable import Executable

_SEPARATOR = "// -----\n"
_PLACE = re.compile(r"<stdin>:(\d+)")


class Batch:
    def __init__(
        self,
        target: "Executable",
        programs: Sequence[str],
        pipeline: Pipeline,
        custom: bool,
        timeout: float,
        ticks: bool,
    ) -> None:
        self.target, self.programs, self.pipeline, self.custom = target, programs, pipeline, custom
        self.timeout, self.ticks = timeout, ticks
        self.ticking = pipeline_text((TICK, *pipeline) if ticks else pipeline)
        self.done: dict[int, Outcome] = {}
        self.nested_again = False

    def can_nest(self) -> bool:
        return not self.custom and all(text.startswith(OPENING) and "{-#" not in text for text in self.programs)

    def all_at_once(self) -> list[Outcome] | None:
        """Nested and without ticks. None unless all goes well."""
        other = Batch(self.target, self.programs, self.pipeline, self.custom, self.timeout, False)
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
        finished = self.target.insist(program, flags, self.timeout)
        if isinstance(finished, Outcome):
            return finished
        if finished.code == 0:
            return Outcome("ok", module_in(finished.text), finished.err)
        read = self.target.run_one(program) if self.pipeline else None
        if not read or read.status != "ok":
            return read if read and read.status == "lost" else Outcome("rejected", "", finished.err)
        unverified = self.target.insist(program, [*flags, "--verify-each=false"], self.timeout)
        if isinstance(unverified, Finished):
            return _failure(finished.err, module_in(unverified.text), unverified.err)
        return unverified if unverified.status == "lost" else _failure(finished.err, "", unverified.diagnostics)

    def together(self, text: str, pipeline: str, count: int, *extra: str) -> Finished:
        flags = [*self.target.flags(pipeline, custom=self.custom), *extra]
        allowance = 0.2 + len(text) * 2e-6 + (0 if self.ticks else 0.005 * count)
        return self.target.invoke(text, flags, self.timeout + allowance, count if self.ticks else 0)

    def nested(self, indices: list[int]) -> list[tuple[list[int], bool]]:
        text = OPENING + "".join(self.programs[index] for index in indices) + "}) : () -> ()\n"
        finished = self.together(text, f"{MODULE}({self.ticking})", len(indices), "--mlir-print-local-scope")
        if not ends_in_order(finished):
            return [(part, True) for part in self.around_culprit(indices, finished, self.ticked(finished) - 1)]
        if finished.code:
            return self.around_complaints(indices, finished.err)
        body = module_in(finished.text).strip().removeprefix(OPENING).removesuffix("}) : () -> ()")
        opening = '\n  "builtin.module"('
        before, *outputs = f"\n{body}".split(opening)
        if before or len(outputs) != len(indices):
            return [(indices, False)]
        has_news = TRACE_PREFIX in finished.err or ERROR.search(finished.err)
        said = TICKS.split(finished.err)[1:] if has_news else [""] * len(indices)
        if len(said) != len(indices):
            return [([index], True) for index in indices] if TRACE_PREFIX in finished.err else [(indices, False)]
        for index, output, diagnostics in zip(indices, outputs, said, strict=True):
            self.done[index] = Outcome("ok", f"{opening[3:]}{output}\n", diagnostics)
        return []

    def split(self, indices: list[int]) -> list[tuple[list[int], bool]]:
        finished, results = self.chunks(indices, self.ticking)
        if not results:
            return [(part, False) for part in self.around_culprit(indices, finished, self.reached(indices, finished))]
        self.done.update((i, Outcome("ok", *results[i])) for i in indices if results[i][0])
        failed = [index for index in indices if not results[index][0]]
        if not failed:
            return []
        # A chunk that parses ticks, so the ticks tell whether any was rejected.
        ticks = self.ticked(finished) if self.ticks else -1
        all_parsed, none_parsed = (
            ticks == len(indices),
            ticks == len(indices) - len(failed) or not self.pipeline,
        )
        parsed = results if none_parsed else {} if all_parsed else self.chunks(failed, pipeline_text(()))[1]
        rejected = [index for index in failed if parsed and not parsed[index][0] and ERROR.search(parsed[index][1])]
        self.done.update((index, Outcome("rejected", "", results[index][1])) for index in rejected)
        failed = [index for index in failed if index not in rejected]
        unverified = self.chunks(failed, self.ticking, "--verify-each=false")[1] if failed else {}
        if not unverified or not (all_parsed or (parsed and all(parsed[index][0] for index in failed))):
            return [([index], False) for index in failed]
        # The verifier gives its reasons. Output that is missing without one, and then is there, was cut off.
        doubtful = [index for index in failed if unverified[index][0] and not ERROR.search(results[index][1])]
        self.done.update((index, _failure(results[index][1], *unverified[index])) for index in failed)
        return [([index], False) for index in doubtful]

    def chunks(self, indices: list[int], pipeline: str, *extra: str) -> tuple[Finished, dict[int, tuple[str, str]]]:
        """Each chunk's output and diagnostics, or nothing if the run did not give them all."""
        text = _SEPARATOR.join(self.chunk(index) for index in indices)
        finished = self.together(text, pipeline, len(indices), "--split-input-file", *extra)
        outputs = re.split(r"(?m)^// -----\n", finished.text)
        if not ends_in_order(finished) or len(outputs) != len(indices):
            return finished, {}
        modules = [module_in(output) for output in outputs]
        missing = [output for output, module in zip(outputs, modules, strict=True) if not module]
        if bool(missing) != bool(finished.code) or any(map(begins_module, missing)):
            return finished, {}
        said = TICKS.split(finished.err)[1:]  # which also places a diagnostic that has no location
        if len(said) != len(indices):
            ends, said, current = self.ends(indices), [""] * len(indices), 0
            for line in TICKS.sub("", finished.err).splitlines(keepends=True):
                if place := _PLACE.search(line):
                    current = min(bisect.bisect_right(ends, int(place[1])), len(indices) - 1)
                elif ERROR.match(line) and len(indices) > 1:
                    return finished, {}  # it could be any chunk's
                said[current] += line
        return finished, dict(zip(indices, zip(modules, said, strict=True), strict=True))

    def chunk(self, index: int) -> str:
        return self.programs[index].rstrip("\n") + "\n"

    def ends(self, indices: list[int]) -> list[int]:
        """The line of the separator after each chunk."""
        return list(itertools.accumulate(self.chunk(index).count("\n") + 1 for index in indices))

    def ticked(self, finished: Finished) -> int:
        """How many programs got as far as the pipeline, which may have the ticking pass too."""
        each = 1 + sum(step.name == TICK.name for step in self.pipeline)
        return -(-finished.err.count(TICK_TEXT) // each)

    def reached(self, indices: list[int], finished: Finished) -> int:
        """The position of the last chunk that a run surely began, or -1. One that does not parse has no tick."""
        if any(step.name == TICK.name for step in self.pipeline):
            return -1
        ends, position = self.ends(indices), -1
        for sign in re.finditer(rf"{TICK_TEXT}|{_PLACE.pattern}[:\d]*(?: offset [:\d]+)? error: ", finished.err):
            position = max(position, bisect.bisect_right(ends, int(sign[1]))) if sign[1] else position + 1
        return min(position, len(indices) - 1)

    def survivors(self, count: int) -> int:
        """How many of the first `count` programs surely come through."""
        indices = list(range(count))
        finished, results = self.chunks(indices, self.ticking)
        if results:
            return count
        reached = max(self.reached(indices, finished), 0)
        if reached and reached == count - 1 and not self.chunks(indices[:-1], self.ticking)[1]:
            return 0  # it died on its way out, of what an earlier one did
        return reached

    def around_complaints(self, indices: list[int], diagnostics: str) -> list[tuple[list[int], bool]]:
        """The programs that the errors point into get chunks of their own. The rest may nest once more."""
        ends = list(itertools.accumulate((self.programs[index].count("\n") for index in indices), initial=1))
        lines = re.findall(r"<stdin>:(\d+):\d+: error", diagnostics)
        places = {bisect.bisect_left(ends, int(line)) - 1 for line in lines}
        guilty = [index for place, index in enumerate(indices) if place in places]
        rest = [index for place, index in enumerate(indices) if place not in places]
        if not guilty or self.nested_again:
            return [(indices, False)]
        self.nested_again = True
        return [(rest, True), (guilty, False)]

    def around_culprit(self, indices: list[int], finished: Finished, running: int) -> list[list[int]]:
        """What is left to do, in smaller parts, once the program that was running, if known, has run alone."""
        is_lost = finished.code is not None and is_from_outside(finished.code)
        if is_lost or ends_in_order(finished) or not 0 <= running < len(indices):
            return [indices[: len(indices) // 2], indices[len(indices) // 2 :]]
        before, suspect, after = indices[:running], indices[running], indices[running + 1 :]
        self.done[suspect] = self.alone(self.programs[suspect])
        if self.done[suspect].status in ("crash", "hang"):
            return [before + after]
        # It was only slow, or the next one died before its tick, or an earlier one did the damage.
        return [before[: running // 2], before[running // 2 :], after[:1], after[1:]]


def _failure(diagnostics: str, unverified_output: str, unverified_diagnostics: str) -> Outcome:
    """A refusal and an invalid result both exit with 1. Only a refusal recurs without the verifier."""
    outcome = Outcome("invalid-ir", unverified_output, diagnostics)
    again = Outcome("refused", "", unverified_diagnostics)
    if not unverified_output.strip() and again.first_error() == outcome.first_error():
        return outcome._replace(status="refused", text="")
    return outcome
