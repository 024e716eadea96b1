"""Gives each of many programs the outcome that it would have alone, in few starts of an executable.

A start costs as much as dozens of small programs, so programs share one. There are three ways to start, each
slower than the last and each telling more: nested in one module, as the chunks of a split file, and alone.
The driver keeps a stack of parts, which are programs that have no outcome yet. It starts one part, takes the
outcomes that this settles, and puts the rest back, in smaller parts or for a slower way.

A shared start that ends badly only points at a suspect. A crash, a hang or a loss is a program's when it shows alone.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from .base import ERROR, Outcome
from .nested import Failed, Passed, Tangled, can_nest, run_nested
from .opt import NO_VERIFIER, Broken, Opt, pass_failure
from .split import Answer, Answered, run_split

_NESTINGS = 4
"""Of one batch, where errors spoil each."""


def run_batch(opt: Opt, programs: Sequence[str], *, may_nest: bool) -> list[Outcome]:
    return _Driver(opt, programs).run(nested=may_nest and can_nest(opt, programs))


def sift_batch(opt: Opt, programs: Sequence[str], *, wants_invalid: bool) -> list[Outcome]:
    """For `Target.sift`."""
    return _Sieve(opt, programs, wants_invalid).run(nested=can_nest(opt, programs))


def run_at_once(opt: Opt, programs: Sequence[str]) -> list[Outcome] | None:
    """The cheapest start there is: nested, and with no reports of progress. None unless all goes well."""
    if not can_nest(opt, programs):
        return None
    result = run_nested(replace(opt, shows_progress=False), programs)
    return result.outcomes if isinstance(result, Passed) else None


def count_survivors(opt: Opt, programs: Sequence[str]) -> int:
    """How many of the leading programs surely neither crash nor hang."""
    read = list(range(len(programs)))
    for _ in range(_NESTINGS if can_nest(opt, programs) else 0):
        result = run_nested(opt, [programs[index] for index in read])
        if isinstance(result, Passed):
            return len(programs)
        if isinstance(result, Broken) and 0 <= result.reached < len(read) - 1:
            return read[result.reached]
        if not isinstance(result, Failed) or result.turns or not result.positions:
            break
        if not (read := [index for position, index in enumerate(read) if position not in result.positions]):
            return len(programs)
    result = run_split(opt, programs)
    if isinstance(result, Answered):
        return len(programs)
    reached_the_last = 0 < result.reached == len(programs) - 1
    if reached_the_last and isinstance(run_split(opt, programs[:-1]), Broken):
        return 0  # it died on its way out, of what an earlier one did
    return max(result.reached, 0)


class _Part(NamedTuple):
    """Programs that are to share a start. A single one runs alone."""

    indices: list[int]
    nested: bool = False


def _each_alone(indices: Iterable[int]) -> list[_Part]:
    return [_Part([index]) for index in indices]


class _Driver:
    """Each step notes in `done` the outcomes that it learns, and gives the parts that are left."""

    def __init__(self, opt: Opt, programs: Sequence[str]) -> None:
        self.opt, self.programs = opt, programs
        self.done: dict[int, Outcome] = {}
        self.has_nested_again = False

    def run(self, *, nested: bool) -> list[Outcome]:
        everything = list(range(len(self.programs)))
        stack = [_Part(everything, nested)]
        while stack:
            part = stack.pop()
            if len(part.indices) == 1:
                self._alone(part.indices[0])
            elif part.indices:
                stack += self._nested(part) if part.nested else self._split(part)
        return [self.done[index] for index in everything]

    def _texts(self, indices: Iterable[int]) -> list[str]:
        return [self.programs[index] for index in indices]

    def _alone(self, index: int) -> Outcome:
        self.done[index] = self.opt.alone(self.programs[index])
        return self.done[index]

    def _nested(self, part: _Part) -> list[_Part]:
        result = run_nested(self.opt, self._texts(part.indices))
        match result:
            case Passed(outcomes):
                self.done.update(zip(part.indices, outcomes, strict=True))
                return []
            case Failed():
                return self._around_errors(part.indices, result)
            case Tangled(in_trace):
                return _each_alone(part.indices) if in_trace else [_Part(part.indices)]
            case Broken():
                return self._around_suspect(part, result)

    def _around_errors(self, indices: list[int], errors: Failed) -> list[_Part]:
        """The programs that the errors point into go to a split file. The rest may nest once more."""
        failed = [index for position, index in enumerate(indices) if position in errors.positions]
        rest = [index for position, index in enumerate(indices) if position not in errors.positions]
        if not failed or self.has_nested_again:
            return [_Part(indices)]
        self.has_nested_again = True
        return [_Part(rest, nested=True), _Part(failed)]

    def _around_suspect(self, part: _Part, broken: Broken) -> list[_Part]:
        """The program that was running when MLIR died runs alone. Without one, the part is halved."""
        indices, position = part.indices, broken.reached
        if not broken.died or not 0 <= position < len(indices):
            return [_Part(half, part.nested) for half in _halves(indices)]
        before, after = indices[:position], indices[position + 1 :]
        if self._alone(indices[position]).status in ("crash", "hang"):
            return [_Part(before + after, part.nested)]
        # It was only slow, or the next one died before it showed progress, or an earlier one did the damage.
        return [_Part(each, part.nested) for each in (*_halves(before), after[:1], after[1:])]

    def _split(self, part: _Part) -> list[_Part]:
        result = run_split(self.opt, self._texts(part.indices))
        if isinstance(result, Broken):
            return self._around_suspect(part, result)
        failed: dict[int, Answer] = {}
        for index, answer in zip(part.indices, result.answers, strict=True):
            if answer.output:
                self.done[index] = Outcome("ok", answer.output, answer.diagnostics)
            else:
                failed[index] = answer
        return self._explain(part, result, failed) if failed else []

    def _explain(self, part: _Part, result: Answered, failed: dict[int, Answer]) -> list[_Part]:
        # The number of chunks that parsed often spares the start that would tell which ones did.
        all_parsed = result.parsed == len(part.indices)
        if result.parsed == len(part.indices) - len(failed) or not self.opt.pipeline:
            read = failed
        else:
            read = {} if all_parsed else self._answers(replace(self.opt, pipeline=(), shows_progress=False), failed)
        failed = self._without_rejected(failed, read)
        are_valid = all_parsed or all(index in read and read[index].output for index in failed)
        return self._refused_or_invalid(failed, are_valid=are_valid) if failed else []

    def _without_rejected(self, failed: dict[int, Answer], read: dict[int, Answer]) -> dict[int, Answer]:
        """`read` is what becomes of these chunks with no pass, where that is known."""
        rejected = {index for index, answer in read.items() if not answer.output and answer.has_error}
        for index in rejected:
            self.done[index] = Outcome("rejected", "", failed[index].diagnostics)
        return {index: answer for index, answer in failed.items() if index not in rejected}

    def _refused_or_invalid(self, failed: dict[int, Answer], *, are_valid: bool) -> list[_Part]:
        """A start without the verifier tells the two apart, for inputs that are known to be valid."""
        if not are_valid:
            return _each_alone(failed)
        if not (unverified := self._answers(self.opt, failed, NO_VERIFIER)):  # invalid IR often crashes the printer
            for index, answer in failed.items():
                if answer.has_error:
                    self.done[index] = self.opt.refused_or_invalid(self.programs[index], answer.diagnostics)
            return _each_alone(index for index in failed if index not in self.done)
        for index, answer in failed.items():
            self.done[index] = pass_failure(answer.diagnostics, *unverified[index])
        # The verifier gives its reasons. Output that is missing without one, and then is there, was cut off.
        return _each_alone(index for index in failed if unverified[index].output and not failed[index].has_error)

    def _answers(self, opt: Opt, indices: Collection[int], *extra: str) -> dict[int, Answer]:
        """Nothing if the start does not give them all."""
        result = run_split(opt, self._texts(indices), *extra)
        return dict(zip(indices, result.answers, strict=True)) if isinstance(result, Answered) else {}


class _Sieve(_Driver):
    """It spends no start on learning how a program has failed."""

    def __init__(self, opt: Opt, programs: Sequence[str], wants_invalid: bool) -> None:
        super().__init__(opt, programs)
        self.wants_invalid, self.nestings = wants_invalid, 1

    def _around_errors(self, indices: list[int], errors: Failed) -> list[_Part]:
        """A chunk of a split file loads its dialects anew, so a few nested starts cost less than one of those."""
        if errors.turns:
            status = "invalid-ir" if self.wants_invalid else "refused"
            said = {index: turn for index, turn in zip(indices, errors.turns, strict=False) if ERROR.search(turn)}
            settled = {index: Outcome(status, "", turn) for index, turn in said.items()}
            if said and self.wants_invalid:
                settled = dict.fromkeys(indices[: len(errors.turns)], Outcome("refused")) | settled
        elif self.opt.shows_progress and not self.opt.own_reports:
            settled = {index: Outcome("rejected") for at, index in enumerate(indices) if at in errors.positions}
        else:
            settled = {}
        self.done |= settled
        self.nestings += 1
        rest = [index for index in indices if index not in settled]
        return [_Part(rest, nested=bool(settled) and self.nestings <= _NESTINGS)]

    def _around_suspect(self, part: _Part, broken: Broken) -> list[_Part]:
        if not broken.died or not 0 <= broken.reached < len(part.indices):
            return super()._around_suspect(part, broken)
        suspect = part.indices[broken.reached]
        self.done[suspect] = Outcome("refused")
        return [_Part([index for index in part.indices if index != suspect], part.nested)]

    def _explain(self, part: _Part, result: Answered, failed: dict[int, Answer]) -> list[_Part]:
        if self.wants_invalid:
            return super()._explain(part, result, failed)
        self.done.update((index, Outcome("refused", "", answer.diagnostics)) for index, answer in failed.items())
        return []

    def _refused_or_invalid(self, failed: dict[int, Answer], *, are_valid: bool) -> list[_Part]:
        if not are_valid:
            return _each_alone(failed)
        self.done.update((index, Outcome("invalid-ir", "", answer.diagnostics)) for index, answer in failed.items())
        return []


def _halves(indices: list[int]) -> tuple[list[int], list[int]]:
    middle = len(indices) // 2
    return indices[:middle], indices[middle:]
