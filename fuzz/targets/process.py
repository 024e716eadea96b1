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
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

_PR_SET_PDEATHSIG = 1
_MAX_OUTPUT = 1 << 29
_libc = ctypes.CDLL(None)


def die_with_parent() -> None:
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def spawn(
    command: Sequence[str],
    memory: int,
    *,
    cpu_seconds: int = 0,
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
        stdin=subprocess.DEVNULL if silent else subprocess.PIPE,
        stdout=subprocess.DEVNULL if silent else subprocess.PIPE,
        stderr=subprocess.DEVNULL if silent else stderr,
        # Without symbols a crash is five times cheaper, and its frames do not depend on what is installed.
        env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1", **(env or {})},
        preexec_fn=confine,
        start_new_session=True,
    )


def kill(process: subprocess.Popen[bytes]) -> None:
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


def run_process(
    command: Sequence[str],
    data: bytes,
    timeout: float,
    memory: int,
    *,
    heartbeat: bytes = b"",
    beats: int = 0,
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Feed `data` to a command. Each `heartbeat` on its standard error, up to `beats`, restarts the clock."""
    process = spawn(command, memory, cpu_seconds=int(timeout * (beats + 1) * 4) + 10, env=env)
    assert process.stdin and process.stdout and process.stderr
    out, err, pending = bytearray(), bytearray(), memoryview(data)
    os.set_blocking(process.stdin.fileno(), False)
    deadline, code = time.monotonic() + timeout, None
    try:
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdin, selectors.EVENT_WRITE)
            selector.register(process.stdout, selectors.EVENT_READ, out)
            selector.register(process.stderr, selectors.EVENT_READ, err)
            while selector.get_map() and len(out) + len(err) < _MAX_OUTPUT:
                if (left := deadline - time.monotonic()) <= 0:
                    break
                for key, _ in selector.select(left):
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
                        if beats > 0 and key.data is err and heartbeat in chunk:
                            beats -= chunk.count(heartbeat)
                            deadline = time.monotonic() + timeout
                    else:
                        selector.unregister(key.fileobj)
            else:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    code = process.wait(max(deadline - time.monotonic(), 0.05))
    finally:
        kill(process)
    return Finished(code, bytes(out), err.decode(errors="replace"))
