"""Starts a program, and tells its own failures from those of the MLIR behind it.

The control is a run on an empty module, which every MLIR passes at once. The time that it takes is the
start-up, what it prints beside the module is the wrapper's, and a way in which it fails is no program's fault.

Most starts are forks of one process, and share its addresses. But a start is repeated to confirm what it showed, or
to see whether that varies. So a repeat, like the control, is an ordinary start of the untouched program,
unless the caller has said that it is only `exploring`.
"""

import contextlib
import re
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Protocol

from ..passes.pipeline import Pipeline
from ..system.process import Child, Finished, Fork, run_process
from .base import EMPTY_MODULE, TRACE_PREFIX, Outcome, TargetSpec, Unusable
from .endings import HANG, crash, ending, ends_in_order, is_fault, is_from_outside, lost, reports_crash
from .forking import ForkServer
from .libraries import preloading
from .output import OPENING, PROGRESS_REPORT, PROGRESS_TEXT, lines_of, module_in, without

_TRIES = 5
_CONTROL_TRIES = 12
_SURVEY = 40
_RECENT = 64
_FIRST_START, _LATER_START = 60.0, 10.0
"""Seconds that a start may take, beyond the timeout."""
_MARKS = (PROGRESS_TEXT.encode(), TRACE_PREFIX.encode(), b"<stdin>:", b"<unknown>:0:")


def is_answer(finished: Finished) -> bool:
    """A whole module, or an error in MLIR's words."""
    if finished.code == 0:
        return bool(module_in(finished.text))
    return ends_in_order(finished) and bool(Outcome("refused", "", finished.err).complaint())


class Watch(Protocol):
    """Takes over the starts that programs share under one pipeline, to see what they run."""

    pipeline: Pipeline
    wants_progress: bool

    def fork(self, args: Sequence[str], cpu_seconds: int) -> Child | None: ...

    def note(self, in_turn: Sequence[str]) -> None:
        """After each start, with its programs if a report of progress has marked the turn of each."""


class Launcher:
    def __init__(
        self, name: str, path: str, spec: TargetSpec, control: Sequence[str], preload: Sequence[Path] = ()
    ) -> None:
        """`control` are the arguments of the control run."""
        self.name, self.path, self.spec, self.control, self.preload = name, path, spec, control, preload
        self.server = ForkServer(path, spec, preload)
        self.recent = deque[int](maxlen=_RECENT)
        self.watch: Watch | None = None
        self._is_exploring = False
        self.startup = 0.0
        self.banner = self.trailer = b""
        self.chatter = frozenset[str]()
        self.own_failures: set[int | None] = set()
        """The ways in which the control has ended when it failed."""
        self.surveyed = False

    @contextlib.contextmanager
    def exploring(self) -> Generator[None]:
        was, self._is_exploring = self._is_exploring, True
        try:
            yield
        finally:
            self._is_exploring = was

    def start(
        self,
        args: Sequence[str],
        data: str | bytes,
        timeout: float,
        beats: int = 0,
        *,
        fork: Fork | None = None,
        is_retry: bool = False,
    ) -> Finished:
        """The timeout leaves out the start-up, which may take twice as long as it did of late."""
        is_repeat = (key := hash((*args, data))) in self.recent and not self._is_exploring
        self.recent.append(key)
        fork = fork or (None if is_repeat or is_retry else self.server.fork)
        code, out, err = self._run(args, data, timeout + 2 * self.startup, beats, fork)
        return Finished(code, out.removeprefix(self.banner), without(self.chatter, err))

    def without_trailer(self, bytecode: bytes) -> bytes:
        """Unlike text, it does not show where it ends."""
        return re.sub(rb"\d+".join(map(re.escape, re.split(rb"\d+", self.trailer))) + rb"\Z", b"", bytecode)

    def _run(
        self, args: Sequence[str], data: str | bytes, timeout: float, beats: int = 0, fork: Fork | None = None
    ) -> Finished:
        try:
            return run_process(
                [self.path, *args],
                data.encode() if isinstance(data, str) else data,
                timeout,
                self.spec.memory,
                heartbeat=PROGRESS_TEXT.encode(),
                beats=beats,
                marks=_MARKS,
                env=preloading(*self.preload),
                fork=fork,
            )
        except OSError as error:  # as when its file is being written
            return Finished(126, b"", f"cannot start it: {error.strerror}")

    def insist(
        self,
        args: Sequence[str],
        data: str | bytes,
        timeout: float,
        answered: Callable[[Finished], bool] = is_answer,
    ) -> Finished | Outcome:
        """A run that MLIR ended in order, or else the crash, the hang or the loss.

        A shorter limit than the user's only screens. Under the whole one it is a verdict, so a crash needs the
        control, and a hang must show twice.
        """
        screens = self.spec.screens(timeout)
        stalls = 1 if screens else 2
        tries = _TRIES
        while True:
            allowed = 2 * self.startup
            finished = self.start(args, data, timeout, is_retry=tries < _TRIES)
            if answered(finished):
                return finished
            if screens and finished.code is not None and reports_crash(finished):
                return crash(finished.code, finished.err)
            is_wordless = finished.code == 1 and not self.own_failures  # a pass may fail so, and so may a wrapper
            if is_wordless and tries < _TRIES and (screens or self._is_exploring):
                return finished
            self.make_sure()
            code, tries = finished.code, tries - 1
            if code is None:
                stalls -= self.startup < allowed + timeout / 10  # or it was the start that took the time
                if not stalls:
                    return HANG
            elif reports_crash(finished) or (is_fault(code) and not self._fails_by_itself(code)):
                return crash(code, finished.err)
            if not tries:
                if not code or is_from_outside(code) or code in self.own_failures:
                    return lost(code)
                return finished if code == 1 else crash(code, finished.err)

    def _fails_by_itself(self, code: int) -> bool:
        """LLVM prints a stack when it crashes. At the first fault without one, see if any input would do."""
        deadline = time.monotonic() + 3 + 5 * self.startup
        for _ in range(0 if self.surveyed else _SURVEY):
            if code in self.own_failures or time.monotonic() > deadline:
                break
            self.make_sure()
        self.surveyed = True
        return code in self.own_failures

    def measure(self, args: Sequence[str]) -> tuple[bool, Finished]:
        """Run on an empty module. If that works, learn from it."""
        patience = _LATER_START + 2 * self.startup if self.startup else _FIRST_START
        started = time.monotonic()
        finished = self._run(args, EMPTY_MODULE, patience + self.spec.timeout)
        before, opening, rest = finished.out.partition(OPENING.encode())
        module = module_in((opening + rest).decode(errors="replace"))
        works = finished.code == 0 and bool(module)
        if works:
            self.startup = max(time.monotonic() - started, self.startup / 2)
            self.banner = b"" if before.endswith(b"\n") else before  # whole lines are told by their form
            self.trailer = (opening + rest)[len(module.encode()) :]
            said = lines_of(PROGRESS_REPORT.sub("", finished.err))
            self.chatter = frozenset(line for line in said if line and TRACE_PREFIX not in line)
        return works, finished

    def make_sure(self) -> None:
        """Raises unless the control passes within a few tries."""
        deadline = time.monotonic() + 3 * _LATER_START
        tries = 0
        while True:
            works, finished = self.measure(self.control)
            if works:
                return
            self.own_failures.add(finished.code)
            if (tries := tries + 1) == _CONTROL_TRIES or time.monotonic() > deadline:
                raise self.unusable(finished)
            time.sleep(0.02 * tries)

    def unusable(self, finished: Finished) -> Unusable:
        said = without(self.chatter, finished.err).strip().partition("\n")[0][:300]
        if finished.code is None:
            said = "it does not finish even on an empty module. If it is that slow to start, raise --timeout"
        elif not said:
            said = f"it ends with {ending(finished.code)}" if finished.code else "it printed no module"
        if self.startup:
            return Unusable(f"the target '{self.name}' has stopped working: {said}\nMend it, and run the command again")
        hint = "\nIt may need a higher --memory" if re.search("memory|map segment|alloc", finished.err) else ""
        return Unusable(f"the target '{self.name}' does not work like mlir-opt: {said}{hint}")
