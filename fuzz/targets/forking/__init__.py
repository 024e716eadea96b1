"""Starts a program as a fork of a copy of it that waits before it reads its arguments.

Nine tenths of a start of `mlir-opt` go to loading its libraries and registering their passes. A fork has that behind
it, and is otherwise the same process. Where there is no C compiler, or the program is a script or is linked
statically, there is no server, and each start is an ordinary one.
"""

import contextlib
import os
import select
import signal
import socket
import struct
import subprocess
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...system.process import Child, kill, spawn
from ..base import TargetSpec
from ..libraries import NoCompiler, c_library, is_dynamic_program, preloading

_LONGEST_REQUEST = 1 << 16
_PATIENCE = 60
"""Seconds for a reply that needs no `main` to end."""
_LATE, _EARLY = {"MLIRFUZZ_SERVE": "late"}, {"MLIRFUZZ_SERVE": "early"}
_BOUND = {"LD_BIND_NOW": "1"}
"""Or each fork looks up the same thousands of symbols. But a plugin may name, and never use, one that is missing."""


class _Connection:
    """To one process that waits."""

    def __init__(self, path: str, memory: int, env: Mapping[str, str]) -> None:
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            # A program that the library does not stop ends at once on this flag.
            process = spawn([path, "--version"], memory, stdin=theirs.fileno(), silent=True, env=env)
        self.close = weakref.finalize(self, _end, process, self.socket, os.getpid())

    def reply(self, timeout: float) -> int | None:
        """None if it takes longer. Raises EOFError if the server is gone."""
        poll = select.poll()
        poll.register(self.socket, select.POLLIN)
        if not poll.poll(1000 * timeout):
            return None
        with contextlib.suppress(OSError):
            if data := self.socket.recv(4):
                return struct.unpack("i", data)[0]
        raise EOFError


def _end(process: subprocess.Popen[bytes], ours: socket.socket, owner: int) -> None:
    ours.close()
    if owner == os.getpid():
        kill(process)


class _Fork:
    """As much of a `Popen` as `communicate` needs."""

    def __init__(self, connection: _Connection, request: bytes) -> None:
        self.connection, self.code = connection, None
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        with contextlib.ExitStack() as on_failure, contextlib.ExitStack() as theirs:
            self.stdin = on_failure.enter_context(open(our_in, "wb", 0))
            self.stdout = on_failure.enter_context(open(our_out, "rb", 0))
            self.stderr = on_failure.enter_context(open(our_err, "rb", 0))
            for descriptor in (their_in, their_out, their_err):
                theirs.callback(os.close, descriptor)
            on_failure.callback(connection.close)
            socket.send_fds(connection.socket, [request], [their_in, their_out, their_err])
            if not (pid := connection.reply(_PATIENCE)):
                raise EOFError
            self.pid: int = pid
            on_failure.pop_all()

    def poll(self, timeout: float = 0) -> int | None:
        try:
            self.code = self.connection.reply(timeout) if self.code is None else self.code
        except EOFError:  # and its death has killed the fork
            self.connection.close()
            self.code = -signal.SIGKILL
        return self.code

    def wait(self, timeout: float | None = None) -> int:
        while (code := self.poll(timeout or _PATIENCE)) is None:
            if timeout:
                raise subprocess.TimeoutExpired("a fork", timeout)
        return code


class ForkServer:
    def __init__(self, path: str, spec: TargetSpec, preload: Sequence[Path] = (), env: Mapping[str, str] = {}) -> None:
        self.path, self.memory, self.preload, self.env = path, spec.memory, preload, env
        has_plugins = any("-plugin" in arg and Path(arg.partition("=")[2]) not in preload for arg in spec.args)
        self._modes = (_LATE if has_plugins else _LATE | _BOUND), _EARLY
        self._connection: _Connection | None = None
        self._made_for: object = None

    def fork(self, args: Sequence[str], cpu_seconds: int) -> Child | None:
        """None if the program has to be started in the ordinary way."""
        request = b"".join(os.fsencode(word) + b"\0" for word in (str(cpu_seconds), self.path, *args))
        if len(request) <= _LONGEST_REQUEST:
            with contextlib.suppress(OSError, EOFError):
                return (connection := self._connect()) and _Fork(connection, request)
        return None

    def _connect(self) -> _Connection | None:
        """A program that has been rebuilt, and a worker that has inherited this object, get a server of their own."""
        status = os.stat(self.path)
        wanted = os.getpid(), status.st_ino, status.st_ctime_ns
        if wanted != self._made_for or (self._connection and not self._connection.close.alive):
            self.close()
            self._made_for = wanted
            self._connection = self._start() if is_dynamic_program(self.path) else None
        return self._connection

    def _start(self) -> _Connection | None:
        for mode in self._modes:
            with contextlib.suppress(NoCompiler, EOFError):
                libraries = preloading(*self.preload, c_library(Path(__file__).with_name("server.c")))
                connection = _Connection(self.path, self.memory, {**self.env, **libraries, **mode})
                if connection.reply(_PATIENCE) == 0:
                    return connection
        return None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._made_for = None
