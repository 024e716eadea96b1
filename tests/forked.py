"""Runs the command line in a fork of a process that has imported it, since the imports take most of a short run.

A few tests start `support.COMMAND` in the ordinary way, and so cover the start itself.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    ["pydantic", *(f"mlirfuzz.fuzz.cli.{name}" for name in ("check", "compare", "reduce", "replay", "run", "trace"))]
)


def _main(words, cwd, environment, folder):
    from mlirfuzz.fuzz.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, flags in enumerate((os.O_RDONLY, os.O_WRONLY | os.O_CREAT, os.O_WRONLY | os.O_CREAT)):
        os.dup2(os.open(Path(folder, str(number)), flags), number)
    sys.argv, sys.stdin = ["mlirfuzz", *words], open(0, closefd=False)  # noqa: SIM115
    main()


def run(words, cwd, stdin):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "0").write_text(stdin)
        process = _context.Process(target=_main, args=(words, str(cwd or Path.cwd()), dict(os.environ), folder))
        process.start()
        process.join()
        return subprocess.CompletedProcess(words, process.exitcode, *(Path(folder, name).read_text() for name in "12"))
