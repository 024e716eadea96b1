"""Runs a lowered program with MLIR's JIT, in a process of its own and under the target's limits."""

import platform
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..system.process import Finished, run_process
from .base import Target

UTILITIES = ("libmlir_c_runner_utils.so*", "libmlir_apfloat_wrappers.so*", "libmlir_runner_utils.so*")

HOST_OPTIONS = ("-mattr=-avx512f",) * (platform.machine() == "x86_64")
"""For every run and every printed command. With AVX-512, LLVM fails on a mask of one lane."""


class Launch(NamedTuple):
    """What a command line tells the runner."""

    entry: str = "main"
    options: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    """Beside those that come with MLIR."""
    program: str = ""
    utilities: tuple[str, ...] = UTILITIES
    """The libraries that come with MLIR, as patterns."""


def is_runner(name: str) -> bool:
    return bool(re.fullmatch(r"(?!-)(.*/)?%?mlir[-_](cpu[-_])?runner(-\d+)?", name))


def launch_of(words: Sequence[str]) -> Launch:
    """Only the level of optimisation can be among the options, so none writes a file."""
    text = " ".join(word.replace(" ", "\0") for word in words[1:])
    entry = re.search(r"(?<!\S)--?e[= ](\S+)", text)
    listed = ",".join(re.findall(r"(?<!\S)--?shared-libs[= ](\S+)", text)).replace("\0", " ").split(",")
    libraries = [each for each in listed if each and not re.search("runner_utils|apfloat_wrappers", each)]
    levels = [f"-O{level}" for level in re.findall(r"(?<!\S)--?O([0-3])(?!\S)", text)]
    return Launch(entry[1] if entry else "main", tuple(levels[-1:]), tuple(libraries), words[0])


def runner_of(target: Target) -> Path | None:
    candidates = [target.tools / name for name in ("mlir-runner", "mlir-cpu-runner")] if target.tools else []
    return next((path for path in candidates if path.is_file()), None)


def runner_for(target: Target, launch: Launch) -> Path | None:
    """For a user who has asked for native runs, and whose own tool may stand apart from MLIR's."""
    names = (launch.program, f"mlir-runner-{target.major}", f"mlir-cpu-runner-{target.major}", "mlir-runner")
    found = next(filter(None, map(shutil.which, filter(None, names))), None)
    return runner_of(target) or (Path(found).resolve() if found else None)


def runner_command(runner: Path, launch: Launch, result: str) -> list[str]:
    """`result` is the type that the entry point returns, or `void`."""
    own = [str(path) for each in launch.utilities for path in sorted((runner.parent.parent / "lib").glob(each))[:1]]
    libraries = [f"-shared-libs={each}" for each in (*own, *launch.libraries)]
    return [str(runner), "-e", launch.entry, f"-entry-point-result={result}", *launch.options, *libraries]


def execute(target: Target, runner: Path, lowered: str, launch: Launch, result: str = "void") -> Finished:
    command = [*runner_command(runner, launch, result), *HOST_OPTIONS]
    return run_process(command, lowered.encode(), target.spec.timeout, target.spec.memory)


def refusal_in(finished: Finished) -> str:
    """Why the JIT did not even start the program, if it did not."""
    is_refused = (finished.code == 1 and not finished.out) or "LLVM ERROR" in finished.err
    return (finished.err.strip().partition("\n")[0] or "it gives no reason") if is_refused else ""
