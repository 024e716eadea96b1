"""Workers on a Dask cluster. Dask runs a job again if its worker is lost, and results live with the parent."""

import importlib
import pickle
import threading
import time
import zlib
from typing import Any

from ..errors import UserError
from .jobs import Job, Result, Setup
from .worker import Worker

_PATIENCE = 300
"""Seconds to wait for a cluster that has no worker, as one behind a batch queue may."""
_local = threading.local()


def _do(setup: bytes, job: Job) -> Result:
    """Each thread of a Dask worker keeps a target open from one job to the next."""
    if getattr(_local, "setup", None) != setup:
        if hasattr(_local, "worker"):
            _local.worker.close()
        _local.worker, _local.setup = Worker(pickle.loads(zlib.decompress(setup))), setup
    return _local.worker.do(job)


class ClusterPool:
    def __init__(self, setup: Setup, address: str) -> None:
        try:
            self.dask: Any = importlib.import_module("distributed")
        except ImportError:
            raise UserError(
                "--scheduler needs Dask. Install mlirfuzz with its extra: pip install '.[cluster]'"
            ) from None
        try:
            self.client = self.dask.Client(address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        self.setup = zlib.compress(pickle.dumps(setup))  # it goes with each job, and holds a map of all blocks
        self.running: dict[Any, Job] = {}
        self.threads = 0
        self.counted = 0.0
        self.staffed = time.monotonic()

    def _count_threads(self) -> None:
        if time.monotonic() > self.counted + 2:
            self.counted = time.monotonic()
            try:
                self.threads = sum(self.client.nthreads().values())
            except Exception as error:  # Dask's errors share no base class
                raise UserError(f"lost the Dask scheduler: {error}") from None
            self.staffed = self.counted if self.threads else self.staffed
            if self.counted > self.staffed + _PATIENCE:
                raise UserError(f"the Dask cluster has had no worker for {_PATIENCE} s")

    def idle(self) -> int:
        self._count_threads()
        return max(0, self.threads + 1 - len(self.running))

    def submit(self, job: Job) -> None:
        self.running[self.client.submit(_do, self.setup, job, pure=False)] = job

    def results(self, timeout: float) -> list[Result]:
        if not any(future.done() for future in self.running):
            time.sleep(min(timeout, 0.02))
        found: list[Result] = []
        for future in [future for future in self.running if future.done()]:
            try:
                found.append(future.result(timeout=5))
            except TimeoutError:  # its worker was lost along with the result, which is being made again
                continue
            except UserError:
                if not found:
                    raise
                continue  # it is raised again at the next call
            except self.dask.KilledWorker:
                self.submit(self.running[future])
            except (self.dask.CancelledError, OSError) as error:
                raise UserError(f"lost the Dask scheduler: {error}") from None
            del self.running[future]
        return found

    def close(self) -> None:
        self.client.close()
