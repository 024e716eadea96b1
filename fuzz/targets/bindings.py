"""MLIR's Python bindings as a target, in a long-lived worker."""

import base64
import contextlib
import json
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..passes.pipeline import Pipeline, pipeline_text
from ..system.process import kill, run_process, spawn
from .base import EMPTY_MODULE, Outcome, Target, TargetSpec, Unusable
from .endings import HANG, crash, is_from_outside, lost
from .executable import Executable, pipeline_complaint
from .libraries import preloading
from .numbering import Numbering

_WORKER = Path(__file__).with_name("worker.py")
# The worker's folder is no place to import from. One thread keeps it safe to fork.
_ENVIRONMENT = {"PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"}
_TRIES = 4


class Bindings(Target):
    batch_size = 6

    def __init__(
        self,
        spec: TargetSpec,
        python: str,
        package: str,
        name: str,
        *,
        ours: bool = False,
        preload: Sequence[Path] = (),
        plugins: Sequence[str] = (),
    ) -> None:
        """`ours` is an environment that we installed, which the user's PYTHONPATH must not reach into."""
        super().__init__(spec)
        path = shutil.which(python)
        if not path:
            raise Unusable(f"the Python interpreter '{python}' was not found")
        if spec.args:
            raise UserError("--target-arg goes to an executable. Name your mlir-opt with --target")
        self.name = name
        self.tool = "iree-opt" if package.startswith("iree") else "mlir-opt"
        self.python = Path(path).absolute()
        self.command = [str(self.python), *["-I"] * ours, str(_WORKER), package]
        self.plugins = plugins
        self.ours, self.preload = ours, preload
        self.process: subprocess.Popen[bytes] | None = None
        self.location = Path()
        self.shares_pools = False
        self.start()

    def start(self) -> subprocess.Popen[bytes]:
        with tempfile.TemporaryFile() as errors:
            env = _ENVIRONMENT | (preloading(*self.preload) | {"MLIRFUZZ_PROBED": "1"} if self.preload else {})
            try:
                process = self.process = spawn([*self.command, *self.plugins], self.spec.memory, stderr=errors, env=env)
            except OSError as error:
                raise Unusable(f"cannot start {self.python}: {error.strerror}") from None
            assert process.stdout
            for line in process.stdout:
                if line.startswith(b'["ready"'):
                    _, location, self.shares_pools = json.loads(line)
                    self.location = Path(location)
                    return process
            self.close()
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise Unusable(
            f"{self.python} cannot load the MLIR bindings '{self.command[-1]}': {said}\n"
            "Name their package with: --target python:EXE:PACKAGE"
        )

    def with_probe(self, library: Path, plugins: Sequence[str] = ()) -> Target:
        """The bindings' library holds an MLIR of its own, and must be there when the probe is loaded."""
        preload = [library, *(self.location.parent / "_mlir_libs").glob("lib*CAPI.so")]
        python, package = str(self.python), self.command[-1]
        other = Bindings(self.spec, python, package, self.name, ours=self.ours, preload=preload, plugins=plugins)
        self.dependents.append(other)
        return other

    def close(self) -> None:
        super().close()
        if self.process:
            kill(self.process)
            self.process = None

    @cached_property
    def beside(self) -> Executable | None:
        """The `mlir-opt` of the same build: in a conda environment, an LLVM build tree, or IREE's wheel."""
        folders = [folder / "bin" for folder in self.location.parents[:7] if len(folder.parts) > 2]
        candidates = [self.location.parent / "_mlir_libs" / "iree-opt"]
        candidates += [folder / "mlir-opt" for folder in folders if self.command[-1] == "mlir"]
        path = next((path for path in candidates if path.is_file()), None)
        found = path and Executable(self.spec, str(path))
        self.dependents += [found] if found else []
        return found

    @cached_property
    def version(self) -> str:
        for record in (self.python.parent.parent / "conda-meta").glob("mlir-python-bindings-*.json"):
            if self.python.parent.parent in self.location.parents:
                return record.name.split("-")[3]
        return self.beside.version if self.beside else "unknown"

    @cached_property
    def tools(self) -> Path | None:
        return self.beside and self.beside.tools

    def stack_of(self, program: str, pipeline: Pipeline, crash: Outcome) -> str:
        with contextlib.suppress(Unusable):  # the bindings work, and their own account will do
            again = not self.preload and self.beside and self.beside.run_one(program, pipeline)
            if again and again.status == "crash":
                return again.diagnostics
        return crash.diagnostics

    def pipeline_error(self, pipeline: Pipeline) -> str:
        outcome = self.run_one(EMPTY_MODULE, pipeline)
        return pipeline_complaint(outcome.diagnostics) if outcome.status != "ok" else ""

    def bytecode_to_text(self, data: bytes) -> Outcome:
        return self.request([base64.b64encode(data).decode()], (), bytecode=True)[0]

    def run(
        self,
        programs: Sequence[str],
        pipeline: Pipeline,
        *,
        custom: bool = False,
        timeout: float | None = None,
    ) -> list[Outcome]:
        return self.request(programs, pipeline, custom=custom, timeout=timeout or self.spec.timeout)

    @property
    def threading_modes(self) -> tuple[str, ...]:
        return ("off", "on", "shared") if self.shares_pools else ("off", "on")

    def run_threaded(self, programs: Sequence[str], pipeline: Pipeline, mode: str, timeout: float) -> list[Outcome]:
        return self.request(programs, pipeline, threads=mode, timeout=timeout)

    def churn(self, program: str, pipeline: Pipeline, timeout: float) -> str:
        """In an interpreter of its own, which then exits in the ordinary way."""
        request = json.dumps({"program": program, "pipeline": pipeline_text(pipeline)}).encode()
        command, limit = [*self.command, "churn"], 20 + 10 * timeout
        runs = (run_process(command, request, limit, self.spec.memory, env=_ENVIRONMENT) for _ in range(_TRIES))
        finished = next((run for run in runs if not is_from_outside(run.code or 0)), None)
        if not finished:
            raise Unusable(f"the interpreter for {self.name} keeps being killed. Is the machine out of memory?")
        counts = [int(word) for word in finished.text.split() if word.isdigit()]
        if finished.code != 0:
            return (
                f"the process {'hangs' if finished.code is None else 'crashes'} {'at exit' if counts else 'on the way'}"
            )
        return "threads are left behind" if counts[-1] > counts[-2] else ""

    def request(self, programs: Sequence[str], pipeline: Pipeline, **options: object) -> list[Outcome]:
        numbering = self._numbering
        return numbering.inward(self._insist(numbering.outward(programs), pipeline, options))

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(lambda probes: self._insist(probes, (), {}))

    def _insist(self, programs: Sequence[str], pipeline: Pipeline, options: dict[str, object]) -> list[Outcome]:
        """A program whose fork is killed from outside is tried again."""
        outcomes = self._request(programs, pipeline, options)
        for _ in range(_TRIES - 1):
            again = [index for index, outcome in enumerate(outcomes) if outcome.status == "lost"]
            for index, outcome in zip(
                again, self._request([programs[i] for i in again], pipeline, options), strict=True
            ):
                outcomes[index] = outcome
        if any(outcome.status == "lost" for outcome in outcomes):
            controls = self._request([EMPTY_MODULE] * _TRIES, (), {})
            if all(control.status != "ok" for control in controls):
                raise Unusable(f"{self} has stopped working: {controls[0].first_error()}")
        return outcomes

    def _request(self, programs: Sequence[str], pipeline: Pipeline, options: dict[str, object]) -> list[Outcome]:
        defaults = {"pipeline": pipeline_text(pipeline), "custom": False, "timeout": self.spec.timeout}
        replies: list[Any] = []
        if not programs:
            return []
        for _ in range(_TRIES):  # something outside, such as the kernel short of memory, may end the worker
            process = self.process or self.start()
            assert process.stdin and process.stdout
            try:
                with contextlib.suppress(BrokenPipeError):
                    message = {**defaults, **options, "programs": programs[len(replies) :]}
                    process.stdin.write(json.dumps(message).encode() + b"\n")
                    process.stdin.flush()
                while len(replies) < len(programs) and (line := process.stdout.readline()).endswith(b"\n"):
                    replies.append(json.loads(line))
            finally:
                if len(replies) < len(programs):
                    self.close()
            if len(replies) == len(programs):
                return [_outcome(*reply) for reply in replies]
        raise Unusable(f"the worker for {self.name} keeps dying. Is the machine out of memory?")


def _outcome(status: Any, text: Any, diagnostics: str) -> Outcome:
    if status != "died":
        # Word a diagnostic as mlir-opt does: first the place, then the severity.
        place = r'(?m)^ ?(error|note|warning): (?:"-":(\d+:\d+)|unknown|\S.*?[)\]]|"[^"]*"[:\d]*): '
        return Outcome(status, text, re.sub(place, r"<stdin>:\2: \1: ", diagnostics))
    if text == -signal.SIGALRM:
        return HANG
    return lost(text) if is_from_outside(text) else crash(text, diagnostics)
