"""A user's own test of a candidate, as in llvm-reduce."""

import contextlib
import shlex
import subprocess
import time
from collections.abc import Generator, Sequence
from pathlib import Path

from ..errors import UserError
from ..system.process import kill, spawn
from ..system.scratch import scratch_folder
from ..targets import Target
from .subject import Subject


class ScriptTest:
    """The candidate's path is the last argument, and exit status 0 means that it is interesting."""

    def __init__(self, command: str, target: Target, name: str, jobs: int) -> None:
        try:
            self.command = shlex.split(command)
        except ValueError as error:
            raise UserError(f"cannot read the command {command!r}: {error}") from None
        if not self.command:
            raise UserError("the command given with --test is empty")
        self.target = target
        self.name = name
        self.jobs = jobs
        self.tries = 1
        self.text = ""
        """The last interesting candidate, exactly as the test saw it."""

    def verdicts(self, texts: Sequence[str]) -> Generator[bool]:
        """The test runs on all the texts at once. Whatever still runs when the caller stops is ended."""
        with contextlib.ExitStack() as stack:
            processes: list[subprocess.Popen[bytes]] = []
            for text in texts:
                path = Path(stack.enter_context(scratch_folder()), self.name)
                path.write_text(text, encoding="utf-8")
                try:
                    processes.append(spawn([*self.command, str(path)], 0, silent=True))
                except OSError as error:
                    raise UserError(f"cannot run the test '{self.command[0]}': {error.strerror}") from None
                stack.callback(kill, processes[-1])
            deadline = time.monotonic() + self.target.spec.timeout
            for process in processes:
                try:
                    yield process.wait(max(0, deadline - time.monotonic())) == 0
                except subprocess.TimeoutExpired:
                    yield False

    def __call__(self, candidates: Sequence[Subject]) -> Subject | None:
        """The test sees only what verifies, in custom syntax."""
        outcomes = self.target.run([candidate.text for candidate in candidates], (), custom=True)
        valid = [(c, o.text.rstrip() + "\n") for c, o in zip(candidates, outcomes, strict=True) if o.status == "ok"]
        attempts = [each for each in valid for _ in range(self.tries)]
        for start in range(0, len(attempts), self.jobs):
            part = attempts[start : start + self.jobs]
            with contextlib.closing(self.verdicts([text for _, text in part])) as verdicts:
                for (candidate, text), passed in zip(part, verdicts, strict=True):
                    if passed:
                        self.text = text
                        return candidate
        return None
