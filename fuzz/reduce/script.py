"""A user's own test of a candidate, as in llvm-reduce."""

import shlex
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..errors import UserError
from ..targets import Target
from ..targets.process import run_process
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

    def interesting(self, text: str) -> bool:
        with tempfile.TemporaryDirectory(prefix="mlirfuzz-") as folder:
            path = Path(folder, self.name)
            path.write_text(text, encoding="utf-8")
            try:
                runs = (
                    run_process([*self.command, str(path)], b"", self.target.spec.timeout, 0)
                    for _ in range(self.tries)
                )
                return any(finished.code == 0 for finished in runs)
            except OSError as error:
                raise UserError(f"cannot run the test '{self.command[0]}': {error.strerror}") from None

    def __call__(self, candidates: Sequence[Subject]) -> Subject | None:
        """The test sees only what verifies, in custom syntax."""
        outcomes = self.target.run([candidate.text for candidate in candidates], (), custom=True)
        valid = [
            (c, o.text.rstrip() + "\n") for c, o in zip(candidates, outcomes, strict=True) if o.status == "ok"
        ]
        with ThreadPoolExecutor(self.jobs) as pool:
            for start in range(0, len(valid), self.jobs):
                part = valid[start : start + self.jobs]
                for (candidate, text), passed in zip(
                    part, pool.map(self.interesting, [t for _, t in part]), strict=True
                ):
                    if passed:
                        self.text = text
                        return candidate
        return None
