"""Tells which programs of a batch run basic blocks of MLIR that none has run before."""

import hashlib
import mmap
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from ...passes.pipeline import Pipeline
from ...system.process import Child, run_process
from ..base import EMPTY_MODULE
from ..executable import Executable
from ..forking import ForkServer
from ..libraries import NoCompiler, c_library
from ..output import PROGRESS_TEXT
from .blocks import CORE, NoBlocks, files_of, swept

Blocks = NDArray[np.uint32]
"""Their numbers, which hold for one build."""
_HEADER = np.dtype([(name, "<u4") for name in ("objects", "blocks", "changes", "hits", "replants", "unused")])
_OBJECT = np.dtype([(name, "<u8") for name in ("inode", "modified", "end")])
_HIT = np.dtype([("block", "<u4"), ("program", "<u4")])


def no_blocks() -> Blocks:
    return np.zeros(0, np.uint32)


class BlockMeter:
    def __init__(self, opt: Executable) -> None:
        """Raises `NoBlocks`."""
        self.opt = opt
        try:
            self.files = files = [each for each in map(swept, files_of(opt.path)) if len(each.offsets)]
            library = c_library(Path(__file__).with_name("breakpoints.c"))
        except NoCompiler as error:
            raise NoBlocks(f"that takes a C compiler: {error}") from None
        except (OSError, UserError) as error:  # as when the cache cannot be written
            raise NoBlocks(str(error)) from None
        self.build = hashlib.sha256("".join(each.digest for each in files).encode()).hexdigest()[:16]
        ends = np.cumsum([len(each.offsets) for each in files])
        self.size = size = int(ends[-1])
        parts = ((_HEADER, 1), (_OBJECT, len(files)), (_HIT, size), ("<u4", size), ("<u4", size), (bool, size))
        layout = np.dtype([("", kind, (count,)) for kind, count in parts])
        try:
            self._file = open(os.memfd_create("blocks"), "r+b")  # noqa: SIM115
            self._file.truncate(layout.itemsize)
            shared: Any = np.frombuffer(mmap.mmap(self._file.fileno(), 0), layout)[0]
        except OSError as error:
            raise NoBlocks(f"no memory can be shared with the target: {error.strerror}") from None
        (self._header,), objects, self._hits, offsets, self._changes, self._wanted = shared
        self._header["objects"], self._header["blocks"] = len(files), size
        objects[:] = [
            (each.status.st_ino, int(each.status.st_mtime), end) for each, end in zip(files, ends, strict=True)
        ]
        offsets[:], self._wanted[:] = np.concatenate([each.offsets for each in files]), True
        env = {"MLIRFUZZ_BLOCKS": f"/proc/{os.getpid()}/fd/{self._file.fileno()}"}
        self._server = ForkServer(opt.path, opt.spec, [library], env)

    def close(self) -> None:
        self._server.close()
        self._file.close()

    def dialects(self) -> tuple[list[str], NDArray[np.uint8]]:
        """Their names, and for each block a position among those."""
        names = [CORE, *sorted({name for each in self.files for name in each.names} - {CORE})[:255]]
        positions = {name: position for position, name in enumerate(names)}
        tables = [np.array([positions.get(name, 0) for name in each.names], np.uint8) for each in self.files]
        return names, np.concatenate([table[each.dialects] for table, each in zip(tables, self.files, strict=True)])

    def want(self, blocks: Blocks, is_wanted: bool) -> None:
        """Only wanted blocks are told of. At first that is all, and a block that `measure` gives no longer is."""
        self._wanted[blocks] = is_wanted
        pending = np.concatenate([self._changes[: self._header["changes"]], blocks])
        pending = pending if len(pending) <= self.size else np.unique(pending)
        self._changes[: len(pending)], self._header["changes"] = pending, len(pending)

    def fork(self, args: Sequence[str], cpu_seconds: int) -> Child | None:
        """None if the breakpoints cannot be planted."""
        self._header["hits"] = 0
        return self._server.fork(args, cpu_seconds)

    def hits(self, programs: int) -> list[Blocks]:
        """Of the last fork: before the first report of progress, after each of so many, and after the next."""
        hits = self._hits[: self._header["hits"]].copy()
        return np.split(hits["block"], np.searchsorted(hits["program"], range(1, programs + 2)))

    def _run(self, args: Sequence[str], text: str, timeout: float, beats: int = 0) -> None:
        """Raises `NoBlocks`."""

        def fork(args: Sequence[str], cpu_seconds: int) -> Child:
            if not (child := self.fork(args, cpu_seconds)):
                raise NoBlocks("the target does not start with breakpoints in it")
            return child

        command = [self.opt.path, *self.opt.spec.args, *args]
        run_process(command, text.encode(), timeout, 0, heartbeat=PROGRESS_TEXT.encode(), beats=beats, fork=fork)

    def _by_program(self, programs: Sequence[str], pipeline: Pipeline) -> list[Blocks]:
        """The first entry is of reading them all. An empty module ends the batch, so the last is of printing."""
        args, text = self.opt.as_one_start([*programs, EMPTY_MODULE], pipeline)
        self._run(args, text, self.opt.spec.timeout + len(text) * 2e-6, len(programs) + 1)
        return self.hits(len(programs))

    def measure(self, programs: Sequence[str], pipeline: Pipeline) -> tuple[Blocks, list[Blocks]]:
        """All the wanted blocks that ran, and for each program those that it was the first to run.

        A program that the pipeline fails on may end the batch.
        """
        parts = self._by_program(programs, pipeline)
        self.want(reached := np.concatenate(parts), False)
        return reached, parts[1:-1]

    def reached_by(self, args: Sequence[str], text: str) -> Blocks:
        """The wanted blocks that any command runs."""
        self._run(args, text, self.opt.spec.timeout)
        self.want(reached := np.concatenate(self.hits(0)), False)
        return reached

    def among(self, blocks: Blocks, programs: Sequence[str], pipeline: Pipeline) -> list[Blocks]:
        """For each program, those of these blocks that it runs."""
        self.want(blocks, True)
        self._header["replants"] = True
        try:
            return [np.intersect1d(blocks, each) for each in self._by_program(programs, pipeline)[1:-1]]
        finally:
            self._header["replants"] = False
            self.want(blocks, False)
