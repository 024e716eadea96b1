"""Writing files so that a reader, or a kill, never meets half of one."""

import os
from pathlib import Path

from .errors import UserError


def write_atomically(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """A `durable` file also survives a power cut."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(scratch, "wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
