"""Worker processes on this machine."""

import contextlib
import gc
import multiprocessing
import os
import signal
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NoReturn, Protocol

from ..errors import UserError
from ..search import engines
from ..search.batches import Batch
from ..system.process import die_with_parent
from ..system.scratch import scratch_folder
from .jobs import Job, Result, Setup
from .worker import Worker

_MAX_RETRIES = 2
_LIFETIME = 300
"""Seconds after which a worker gives way to a fresh one, since Python keeps the memory of its largest job."""


class Pool(Protocol):
    def idle(self) -> int:
        """How many more jobs can start now."""
        ...

    def submit(self, job: Job) -> None: ...

    def results(self, timeout: float) -> list[Result]:
        """Some that are ready, waiting at most `timeout` for the first. A worker's error costs no other's result."""
        ...

    def close(self) -> None: ...


class WorkerFault(Exception):
    """A fault in mlirfuzz itself, inside a worker."""


def _hooks(worker: Worker, receive: Callable[[], Job], send: Callable[[Result], None]) -> engines.Hooks:
    """An engine sees only the batches. The jobs between them are done here."""

    def next_batch() -> Batch:
        while not isinstance(job := receive(), Batch):
            send(worker.do(job))
        return job

    return engines.Hooks(next_batch, worker.source.samples, worker.check, send)


def _serve(connection: Connection, setup: Setup, scratch: str) -> None:
    worker: Worker | None = None

    def receive() -> Job:
        return connection.recv() or fail(EOFError())

    def fail(error: BaseException) -> NoReturn:
        if worker:
            worker.close()
        if not isinstance(error, EOFError | BrokenPipeError):
            connection.send(error if isinstance(error, UserError) else WorkerFault(traceback.format_exc()))
        os._exit(0)

    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a signal to the whole group is the parent's to handle
    gc.freeze()
    gc.set_threshold(50_000, 2, 4)  # IR is full of cycles, and dies a batch at a time
    try:
        worker = Worker(setup)
        if setup.is_stateless:
            while True:
                connection.send(worker.do(receive()))
        hooks = _hooks(worker, receive, connection.send)
        if setup.engine == "atheris":
            engines.atheris_engine(hooks, setup.seed, setup.corpus, fail, scratch)
        else:
            engines.hypothesis_engine(hooks, setup.seed, scratch)
    except BaseException as error:
        fail(error)


class LocalPool:
    def __init__(self, setup: Setup, size: int) -> None:
        self.setup = setup
        self.cleanup = contextlib.ExitStack()
        self.scratch = "" if setup.is_stateless else self.cleanup.enter_context(scratch_folder())
        self.processes: dict[Connection, BaseProcess] = {}
        self.started: dict[Connection, float] = {}
        self.busy: dict[Connection, tuple[Job, int]] = {}
        self.error: Exception | None = None
        for _ in range(size):
            self._start()

    def _start(self) -> Connection:
        ours, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        process = self.processes[ours] = context.Process(target=_serve, args=(theirs, self.setup, self.scratch))
        process.start()
        self.started[ours] = time.monotonic()
        theirs.close()
        return ours

    def idle(self) -> int:
        return len(self.processes) - len(self.busy)

    def submit(self, job: Job, retries: int = 0) -> None:
        connection = next(each for each in self.processes if each not in self.busy)
        self.busy[connection] = job, retries
        with contextlib.suppress(OSError):  # the worker has died, which `results` deals with
            connection.send(job)

    def results(self, timeout: float) -> list[Result]:
        if self.error:
            raise self.error
        ready = wait(list(self.busy), timeout)
        found: list[Result] = []
        for connection in [each for each in self.busy if each in ready]:
            job, retries = self.busy.pop(connection)
            try:
                result: Result | Exception = connection.recv()
            except (EOFError, OSError):
                self._end(connection)
                if retries == _MAX_RETRIES:
                    raise UserError("a worker keeps dying. Is the machine out of memory?") from None
                self._start()
                self.submit(job, retries + 1)
                continue
            if isinstance(result, Exception):
                self._end(connection)
                self.error = result
                continue
            found.append(result)
            # The other engines would lose what they have drawn and learned.
            if self.setup.is_stateless and time.monotonic() > self.started[connection] + _LIFETIME:
                self._end(connection)
                self._start()
        if self.error and not found:
            raise self.error
        return found

    def _end(self, connection: Connection) -> None:
        process = self.processes.pop(connection)
        del self.started[connection]
        if connection not in self.busy:  # it can close its target, and so account for all its time
            with contextlib.suppress(OSError):
                connection.send(None)
                process.join(0.5)
        process.kill()
        process.join()
        connection.close()

    def close(self) -> None:
        for connection in list(self.processes):
            self._end(connection)
        self.cleanup.close()
