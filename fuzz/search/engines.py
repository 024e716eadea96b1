"""Hypothesis and atheris as sources of byte strings. Each insists on calling us, so each runs a worker's loop."""

import gc
import os
import random
import sys
import tempfile
import types
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...generators.core.choices import CELL, MAX_BYTES
from ...generators.mutation.recombining import recombined
from ...oracle.execution import registry
from ...oracle.ir import Module
from ..checks import Report
from .batches import Batch, BatchResult
from .checking import Observer
from .drawing import Sample


class Hooks(NamedTuple):
    """What an engine needs of the worker that it runs in."""

    next_batch: Callable[[], Batch]
    samples: Callable[[Batch, bytes, int], list[Sample]]
    """The programs of one byte string, given how many the batch has so far."""
    check: Callable[[Batch, Sequence[Sample], Observer], BatchResult]
    send: Callable[[BatchResult], None]


class _Collector:
    """Takes one byte string at a time, and checks them whenever a batch is full."""

    def __init__(self, hooks: Hooks) -> None:
        self.hooks = hooks
        self.data: list[bytes] = []
        self.samples: list[Sample] = []
        self.batch = hooks.next_batch()

    def take(self, data: bytes) -> None:
        self.samples += self.hooks.samples(self.batch, data, len(self.samples))
        self.data += [data] * (len(self.samples) - len(self.data))
        if len(self.samples) == self.batch.count:
            result = self.hooks.check(self.batch, self.samples, self.observe)
            result.kept = self.keep(result)
            self.hooks.send(result)
            self.data, self.samples, self.batch = [], [], self.hooks.next_batch()

    def observe(self, index: int, report: Report) -> None:
        pass

    def keep(self, result: BatchResult) -> list[bytes]:
        return []


def hypothesis_engine(hooks: Hooks, seed: int, scratch: str) -> None:
    import hypothesis
    from hypothesis.configuration import set_hypothesis_home_dir

    from ...generators.strategies import ALL_HEALTH_CHECKS, choice_strings

    set_hypothesis_home_dir(scratch)
    collector = _Collector(hooks)
    drawn: list[bytes] = []
    settings = hypothesis.settings(
        max_examples=200,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=ALL_HEALTH_CHECKS,
    )
    while True:  # in rounds, because Hypothesis remembers all that it has tried

        @hypothesis.seed(hash((seed, collector.batch.number)))
        @settings
        @hypothesis.given(choice_strings())
        def draw(data: bytes) -> None:
            drawn.append(data)

        draw()
        for data in drawn:
            collector.take(data)
        drawn.clear()


class _Guided(_Collector):
    """Keeps, per profile, the inputs that reached new code in the oracle or in MLIR, or a new rewrite.

    An input is a profile's name, a colon and the choices. libFuzzer writes those with new coverage into
    `folder`; MLIR's answer comes only with the batch, so those inputs join the pools from here.
    """

    _POOL = 200

    def __init__(
        self, hooks: Hooks, seed: int, corpus: Sequence[bytes], mutate: Callable[[bytes, int], bytes], scratch: str
    ) -> None:
        super().__init__(hooks)
        self.mutate_bytes = mutate
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.random = random.Random(hash((seed, self.batch.number)))
        self.pools: dict[bytes, list[bytes]] = {}
        self.rewrites: set[tuple[str, str]] = set()
        self.novel: list[bytes] = []
        for entry in corpus:
            self.pool(entry)

    def pool(self, entry: bytes) -> None:
        profile, _, data = entry.partition(b":")
        pool = self.pools.setdefault(profile, [])
        pool.append(data)
        del pool[: -self._POOL]

    def next_input(self, _data: bytes, _limit: int, _seed: int) -> bytes:
        profile, rng = self.batch.profile.encode(), self.random
        pool = self.pools.get(profile)
        if not pool or rng.random() < 0.3:
            return profile + b":" + rng.randbytes(MAX_BYTES // 2)
        return profile + b":" + recombined(rng, pool, lambda cell: self.mutate_bytes(cell, CELL))

    def run(self, entry: bytes) -> None:
        if entry:
            self.take(entry.partition(b":")[2])

    def observe(self, index: int, report: Report) -> None:
        rewrites = {(self.batch.task, change) for change in _changes(self.samples[index].case.module, report.output)}
        if not rewrites <= self.rewrites and not report.findings:
            self.rewrites |= rewrites
            self.novel.append(self.batch.profile.encode() + b":" + self.data[index])

    def keep(self, result: BatchResult) -> list[bytes]:
        kept, self.novel = self.novel, []
        kept += [f"{self.batch.profile}:".encode() + parent.choices for parent, _ in result.novel if parent.choices]
        for path in self.folder.iterdir():
            kept.append(path.read_bytes())
            path.unlink()
        for entry in kept:
            self.pool(entry)
        return kept


def _changes(before: Module, after: Module | None) -> set[str]:
    """Which ops, fed by which others, a pass made fewer or more of."""

    def pairs(module: Module) -> Counter[str]:
        return Counter(f"{op.name} {v.op and v.op.name}" for op in module.op.walk() for v in op.operands)

    if after is None:
        return set()
    old, new = pairs(before), pairs(after)
    return {f"-{pair}" for pair in old - new} | {f"+{pair}" for pair in new - old}


def instrument(wanted: Callable[[Path], bool]) -> None:
    """Give atheris the coverage of the oracle's functions in these files, though they are imported already."""
    atheris: Any = __import__("atheris")
    root = Path(registry.__file__).parents[1]
    for function in gc.get_objects():
        if isinstance(function, types.FunctionType):
            file = Path(function.__code__.co_filename)
            if file.is_relative_to(root) and wanted(file):
                atheris.instrument_func(function)


def atheris_engine(
    hooks: Hooks, seed: int, corpus: Sequence[bytes], fail: Callable[[BaseException], None], scratch: str
) -> None:
    atheris: Any = __import__("atheris")
    # The IR and the interpreter's loop are hot, and all programs take the same ways through them.
    instrument(lambda file: file.parent.name != "ir" and file.name not in ("machine.py", "shortcuts.py"))
    # `Mutate` is looked up at each call: until `Fuzz` has replaced it, it is a stub that ends the process.
    guided = _Guided(hooks, seed, corpus, lambda data, limit: atheris.Mutate(data, limit), scratch)

    def run(entry: bytes) -> None:
        try:
            guided.run(entry)
        except BaseException as error:  # libFuzzer would take it for a finding
            fail(error)

    for stream in (sys.stdout, sys.stderr):  # libFuzzer's log is no output of ours
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    # A call may wait for its next job for any time, and atheris takes a timeout of 0 literally.
    flags = [f"-max_len={2 * MAX_BYTES}", "-len_control=0", "-timeout=31536000", "-rss_limit_mb=0", "-reload=0"]
    flags += ["-handle_int=0", "-handle_term=0", "-mutate_depth=1", f"-seed={seed % 2**31 + 1}"]
    flags.append(f"-artifact_prefix={scratch}/")  # or it leaves a file in the user's folder for each slow call
    atheris.Setup(["mlirfuzz", str(guided.folder), *flags], run, custom_mutator=guided.next_input)
    atheris.Fuzz()
