"""Writing files so that a reader, or a kill, never meets half of one."""

import hashlib
import os
from pathlib import Path

from ..errors import UserError

_LONGEST_NAME = 255


def fitted_name(stem: str, ending: str) -> str:
    """A file name that is not too long. Where the stem is cut, a hash keeps it apart from others."""
    if len(os.fsencode(stem + ending)) > _LONGEST_NAME:
        ending = f"-{hashlib.sha256(os.fsencode(stem)).hexdigest()[:8]}{ending}"
    while len(os.fsencode(stem + ending)) > _LONGEST_NAME:
        stem = stem[:-1]
    return stem + ending


def write_atomically(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """A `durable` file also survives a power cut."""
    scratch = path.with_name(fitted_name(f".{path.name}", f".{os.getpid()}.tmp"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(scratch, "wb") as file:
                file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
