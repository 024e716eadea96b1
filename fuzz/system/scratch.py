"""Temporary folders that do not outlast us."""

import contextlib
import subprocess
import tempfile
from collections.abc import Generator

from .process import kill


@contextlib.contextmanager
def scratch_folder() -> Generator[str]:
    """If we are killed, a shell that waits for the end of its input removes the folder."""
    with contextlib.ExitStack() as stack, tempfile.TemporaryDirectory(prefix="mlirfuzz-") as folder:
        janitor = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r line; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }', "sh", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        stack.callback(kill, janitor)
        yield folder
