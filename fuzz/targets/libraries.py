"""Libraries of ours that are compiled on the user's machine, and preloaded into a target."""

import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .conda import cache_dir

_HEAD = 4096


class NoCompiler(Exception):
    """There is none, or it fails. The message is its first error."""


def compile_once(library: Path, command: Sequence[str], note: str = "") -> Path:
    """`command` lacks only its output. Processes that need the same library wait for the first."""
    if library.exists():
        return library
    from filelock import FileLock

    library.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(library.with_suffix(".lock")):
        if not library.exists():
            if note:
                print(note, file=sys.stderr)
            partial = library.with_suffix(".partial")
            done = subprocess.run([*command, "-o", str(partial)], capture_output=True, text=True, errors="replace")
            if done.returncode:
                errors = (line for line in done.stderr.splitlines() if "error" in line)
                raise NoCompiler(next(errors, done.stderr.strip()))
            partial.replace(library)
    return library


def c_library(source: Path) -> Path:
    """Of one C file that needs nothing but glibc."""
    name = hashlib.sha256(source.read_bytes() + repr((platform.machine(), os.confstr("CS_GNU_LIBC_VERSION"))).encode())
    library = cache_dir() / "probes" / f"{source.stem}-{name.hexdigest()[:16]}.so"
    compiler = shlex.split(os.environ.get("CC") or "cc")
    if not library.exists() and not shutil.which(compiler[0]):
        raise NoCompiler(f"'{compiler[0]}' was not found")
    return compile_once(library, [*compiler, "-O2", "-fPIC", "-shared", str(source), "-ldl"])


def is_dynamic_program(path: str) -> bool:
    """It is loaded by glibc's dynamic linker, which honours LD_PRELOAD."""
    with open(path, "rb") as file:
        head = file.read(_HEAD)
    return head.startswith(b"\x7fELF") and b"/ld-linux" in head


def preloading(*libraries: Path) -> dict[str, str]:
    """By name and folder, because LD_PRELOAD cannot hold a path with a space. The user's own come first."""
    if not libraries:
        return {}
    names = [os.environ.get("LD_PRELOAD"), *(library.name for library in libraries)]
    folders = [*(str(library.parent) for library in libraries), os.environ.get("LD_LIBRARY_PATH")]
    return {"LD_PRELOAD": " ".join(filter(None, names)), "LD_LIBRARY_PATH": ":".join(filter(None, folders))}
