"""Child processes that are capped, and that die with us."""

import contextlib
import ctypes
import os
import resource
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NamedTuple, Protocol

_PR_SET_PDEATHSIG = 1
_MAX_OUTPUT = 1 << 29
_LOG_END = 1 << 20
"""How much is kept of each end of standard error."""
_LINGER = 0.2
"""Seconds to wait for output once a process has ended, since a child of it may hold the pipes for ever."""
_libc = ctypes.CDLL(None)


class Child(Protocol):
    """A process that leads its own group."""

    @property
    def pid(self) -> int: ...
    @property
    def stdin(self) -> IO[bytes] | None: ...
    @property
    def stdout(self) -> IO[bytes] | None: ...
    @property
    def stderr(self) -> IO[bytes] | None: ...
    def poll(self) -> int | None: ...
    def wait(self, timeout: float | None = None) -> int: ...


Fork = Callable[[Sequence[str], int], Child | None]
"""A quicker way to start a program, given its arguments and its CPU seconds."""


def die_with_parent() -> None:
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def spawn(
    command: Sequence[str],
    memory: int,
    *,
    cpu_seconds: int = 0,
    stdin: int | None = None,
    stderr: int | IO[bytes] = subprocess.PIPE,
    silent: bool = False,
    env: Mapping[str, str] | None = None,
) -> subprocess.Popen[bytes]:
    """Start a process in a session of its own, so that Ctrl-C reaches only us. `memory` is in MiB."""

    def confine() -> None:
        die_with_parent()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # a lower limit is in force already
            if memory:
                resource.setrlimit(resource.RLIMIT_DATA, (memory << 20, memory << 20))
            if cpu_seconds:  # ends a spinning grandchild, which the death signal does not reach
                resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))

    return subprocess.Popen(
        command,
        stdin=stdin if stdin is not None else subprocess.DEVNULL if silent else subprocess.PIPE,
        stdout=subprocess.DEVNULL if silent else subprocess.PIPE,
        stderr=subprocess.DEVNULL if silent else stderr,
        # Without symbols a crash is five times cheaper, and its frames do not depend on what is installed.
        env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1", **(env or {})},
        preexec_fn=confine,
        start_new_session=True,
    )


def kill(process: Child) -> None:
    """End the process and all that it started."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    for stream in (process.stdin, process.stdout, process.stderr):
        with contextlib.suppress(BrokenPipeError):
            if stream:
                stream.close()


class Finished(NamedTuple):
    code: int | None
    """None if it ran out of time."""
    out: bytes
    err: str

    @property
    def text(self) -> str:
        return self.out.decode(errors="replace")


class _Log:
    """A stream's head and tail, and between them the lines that have one of the marks."""

    def __init__(self, marks: Sequence[bytes]) -> None:
        self.marks = marks
        self.kept, self.tail = bytearray(), bytearray()

    def extend(self, chunk: bytes) -> None:
        self.tail += chunk
        if len(self.tail) < 2 * _LOG_END:
            return
        cut = self.tail.rfind(b"\n", 0, -_LOG_END) + 1
        if not cut and self._is_marked(self.tail[:_LOG_END]):
            return  # a long line that must stay whole
        middle = self.tail[: cut or _LOG_END]
        del self.tail[: len(middle)]
        if not self.kept:
            self.kept += middle
        elif self._is_marked(middle):
            self.kept += b"".join(filter(self._is_marked, middle.splitlines(keepends=True)))

    def _is_marked(self, text: bytearray) -> bool:
        # Looking for one byte is many times faster, and most often settles it.
        return any(mark[0] in text and mark in text for mark in self.marks)

    def __len__(self) -> int:
        return len(self.kept) + len(self.tail)


def run_process(
    command: Sequence[str],
    data: bytes,
    timeout: float,
    memory: int,
    *,
    heartbeat: bytes = b"",
    beats: int = 0,
    marks: Sequence[bytes] = (),
    env: Mapping[str, str] | None = None,
    fork: Fork | None = None,
) -> Finished:
    """Feed `data` to a command. Each `heartbeat` on its standard error, up to `beats`, restarts the clock.

    A long standard error loses its middle, but for the lines with one of the `marks`.
    """
    cpu_seconds = int(timeout * (beats + 1) * 4) + 10
    process = (fork and fork(command[1:], cpu_seconds)) or spawn(command, memory, cpu_seconds=cpu_seconds, env=env)
    assert process.stdin and process.stdout and process.stderr
    out, err, pending = bytearray(), _Log(marks), memoryview(data)
    os.set_blocking(process.stdin.fileno(), False)
    deadline, code = time.monotonic() + timeout, None
    try:
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdin, selectors.EVENT_WRITE)
            selector.register(process.stdout, selectors.EVENT_READ, out)
            selector.register(process.stderr, selectors.EVENT_READ, err)
            while selector.get_map() and len(out) + len(err) < _MAX_OUTPUT:
                if code is None and (code := process.poll()) is not None:
                    deadline = time.monotonic() + _LINGER
                left = deadline - time.monotonic()
                for key, _ in selector.select(min(left, 0.05)):
                    if key.data is None:
                        try:
                            pending = pending[os.write(key.fd, pending[: 1 << 16]) :]
                        except BrokenPipeError:
                            pending = pending[:0]
                        if not pending:
                            selector.unregister(key.fileobj)
                            process.stdin.close()
                    elif chunk := os.read(key.fd, 1 << 16):
                        key.data.extend(chunk)
                        if code is None and beats > 0 and key.data is err and heartbeat in chunk:
                            beats -= chunk.count(heartbeat)
                            deadline = time.monotonic() + timeout
                        elif code is not None and key.data is out:  # a filter is still passing it on
                            deadline = time.monotonic() + _LINGER
                    else:
                        selector.unregister(key.fileobj)
                if left <= 0 and time.monotonic() > deadline:
                    break
            else:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    code = process.wait(max(deadline - time.monotonic(), 0.05))
    finally:
        kill(process)
    return Finished(code, bytes(out), (err.kept + err.tail).decode(errors="replace"))
