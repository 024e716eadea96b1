"""One start on programs as the chunks of a split file. An error in one chunk does not stop the others."""

import bisect
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from .base import ERROR
from .endings import ends_in_order
from .opt import Broken, Opt, Shared
from .output import PROGRESS_REPORT, PROGRESS_TEXT, begins_module, module_in

_SEPARATOR = "// -----\n"
_PLACE = re.compile(r"<stdin>:(\d+)")
_SIGN_OF_A_CHUNK = re.compile(rf"{PROGRESS_TEXT}|{_PLACE.pattern}[:\d]*(?: offset [:\d]+)? error: ")


class Answer(NamedTuple):
    """What MLIR wrote for one chunk."""

    output: str
    """Empty if the chunk failed."""
    diagnostics: str

    @property
    def has_error(self) -> bool:
        return bool(ERROR.search(self.diagnostics))


class Answered(NamedTuple):
    answers: list[Answer]
    parsed: int | None
    """How many of the chunks parsed and verified, if the start showed its progress."""


def split_start(opt: Opt, programs: Sequence[str]) -> Shared:
    return Shared(_SEPARATOR.join(map(_as_chunk, programs)), len(programs), opt.shared_pipeline, ["--split-input-file"])


def _as_chunk(program: str) -> str:
    return program.rstrip("\n") + "\n"


def run_split(opt: Opt, programs: Sequence[str], *extra: str) -> Answered | Broken:
    finished, chunks = opt.together(split_start(opt, programs), *extra), list(map(_as_chunk, programs))
    outputs = _modules(finished.text, has_failed=bool(finished.code)) if ends_in_order(finished) else []
    if len(outputs) == len(chunks) and (diagnostics := _divided(finished.err, chunks)):
        answers = [Answer(output, said) for output, said in zip(outputs, diagnostics, strict=True)]
        return Answered(answers, opt.begun(finished) if opt.shows_progress else None)
    return Broken.of(finished, -1 if opt.own_reports else _reached(finished.err, chunks))


def _modules(text: str, *, has_failed: bool) -> list[str]:
    """Each chunk's module, or "". Nothing if one is cut off, or if the exit status tells another story."""
    parts = re.split(f"(?m)^{_SEPARATOR}", text)
    modules = [module_in(part) for part in parts]
    missing = [part for part, module in zip(parts, modules, strict=True) if not module]
    return [] if bool(missing) != has_failed or any(map(begins_module, missing)) else modules


def _divided(diagnostics: str, chunks: Sequence[str]) -> list[str]:
    """Each chunk's diagnostics. Nothing if an error could be any chunk's."""
    by_progress = PROGRESS_REPORT.split(diagnostics)[1:]  # which also places a diagnostic that has no location
    if len(by_progress) == len(chunks):
        return by_progress
    separators, by_line, position = _separator_lines(chunks), [""] * len(chunks), 0
    for line in PROGRESS_REPORT.sub("", diagnostics).splitlines(keepends=True):
        if place := _PLACE.search(line):
            position = min(bisect.bisect_right(separators, int(place[1])), len(chunks) - 1)
        elif ERROR.match(line) and len(chunks) > 1:
            return []
        by_line[position] += line
    return by_line


def _reached(diagnostics: str, chunks: Sequence[str]) -> int:
    """The position of the last chunk that surely began, or -1. One that does not parse shows by its error alone."""
    separators, position = _separator_lines(chunks), -1
    for sign in _SIGN_OF_A_CHUNK.finditer(diagnostics):
        position = max(position, bisect.bisect_right(separators, int(sign[1]))) if sign[1] else position + 1
    return min(position, len(chunks) - 1)


def _separator_lines(chunks: Sequence[str]) -> list[int]:
    return list(itertools.accumulate(chunk.count("\n") + 1 for chunk in chunks))
