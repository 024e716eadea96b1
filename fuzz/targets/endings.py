"""How a process ended, and whether that is MLIR's doing."""

import re
import signal

from ..system.process import Finished
from .base import TRACE_PREFIX, Outcome

HANG = Outcome("hang", "", "does not finish in time")
_REPORT = re.compile(
    r"^(?:Stack dump|PLEASE submit a bug report|LLVM ERROR|UNREACHABLE executed)|Sanitizer:"
    r"|: Assertion [`'].*' failed\.$",
    re.MULTILINE,
)
_OUT_OF_MEMORY = re.compile(r"out of memory|bad_alloc|[Aa]llocation failed|\nMemoryError")
_FAULTS = {signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP, signal.SIGSYS}
_WRAPPERS_STATUS = {124, 125, 126, 127, 255}
"""What `timeout`, a container runtime, a shell and ssh exit with when they fail themselves."""
_HEAD, _TAIL = 30_000, 10_000


def _signal_in(code: int) -> int | None:
    """A shell adds 128 to the signal that ended its child."""
    return -code if code < 0 else code - 128 if 128 < code < 128 + signal.NSIG else None


def ending(code: int) -> str:
    return f"signal {number}" if (number := _signal_in(code)) else f"exit status {code}"


def is_fault(code: int) -> bool:
    return _signal_in(code) in _FAULTS


def is_from_outside(code: int) -> bool:
    """A kill, or a wrapper that did not get as far as MLIR."""
    return code in _WRAPPERS_STATUS or (_signal_in(code) is not None and not is_fault(code))


def reports_crash(finished: Finished) -> bool:
    """A wrapper may change the exit status, but MLIR's last words stay."""
    if _REPORT.search(finished.err):
        return True
    return bool(_OUT_OF_MEMORY.search(finished.err)) and not Outcome("refused", "", finished.err).complaint()


def ends_in_order(finished: Finished) -> bool:
    return finished.code == 0 or (finished.code == 1 and not reports_crash(finished))


def crash(code: int, diagnostics: str) -> Outcome:
    """A pass that allocates until it hits the cap would have hung without one."""
    if _OUT_OF_MEMORY.search(diagnostics):
        return Outcome("hang", "", "runs out of memory")
    kept = diagnostics if TRACE_PREFIX in diagnostics else _shortened(diagnostics)
    return Outcome("crash", "", f"{kept}\nended with {ending(code)}".lstrip())


def _shortened(diagnostics: str) -> str:
    """A report names the fault and its place first, so its head stays, and the log before it goes."""
    if len(diagnostics) > _HEAD + _TAIL and (report := _REPORT.search(diagnostics)):
        context = diagnostics[: report.start()].rsplit("\n", 3)[1:]
        diagnostics = "\n".join(context or [diagnostics[: report.start()]])[-_TAIL:] + diagnostics[report.start() :]
    if len(diagnostics) <= _HEAD + _TAIL:
        return diagnostics
    return "\n".join([diagnostics[:_HEAD].rsplit("\n", 1)[0], "[...]", diagnostics[-_TAIL:].split("\n", 1)[-1]])


def lost(code: int | None) -> Outcome:
    """The reason is the same for all runs that fail alike, so that they are counted together."""
    how = "it stalls" if code is None else f"it ends with {ending(code)}" if code else "its output is empty or cut off"
    return Outcome("lost", "", how)
