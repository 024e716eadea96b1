"""Compiles the probe against a target's headers, once per build."""

import hashlib
import os
import shlex
import shutil
import sys
from pathlib import Path

from ...errors import UserError
from .. import Target
from ..conda import cache_dir
from ..libraries import NoCompiler, compile_once

_SOURCES = sorted(path for path in Path(__file__).parent.iterdir() if path.suffix in (".cpp", ".h"))
# With no library of its own, not even C++'s, it uses whichever ones the host was built against.
_FLAGS = ["-std=c++17", "-O1", "-DNDEBUG", "-fPIC", "-shared", "-fno-exceptions", "-nodefaultlibs", "-w"]


class NoProbe(UserError):
    """The message says what to install."""


def _include_folders(target: Target) -> list[Path]:
    prefix = target.tools.parent if target.tools else None
    extra = [Path(folder) for folder in os.environ.get("MLIRFUZZ_INCLUDE", "").split(os.pathsep) if folder]
    folders = extra + ([prefix / "include"] if prefix else [])
    needed = "mlir/IR/PatternMatch.h", "llvm/Config/llvm-config.h"
    if not all(any((folder / header).is_file() for folder in folders) for header in needed):
        raise NoProbe(
            f"the probe needs the C++ headers of {target}, and there are none beside it.\n"
            f"On Debian: apt install libmlir-{target.major}-dev llvm-{target.major}-dev. "
            "For a build tree, list its include folders in MLIRFUZZ_INCLUDE"
        )
    return folders


def _compiler() -> list[str]:
    return shlex.split(os.environ.get("CXX") or "c++")


def can_build(target: Target) -> bool:
    try:
        return bool(sys.platform == "linux" and _include_folders(target) and shutil.which(_compiler()[0]))
    except NoProbe:
        return False


def library_for(target: Target) -> Path:
    if sys.platform != "linux":
        raise NoProbe("the probe works only on Linux")
    folders = _include_folders(target)
    flags = [*_FLAGS, *shlex.split(os.environ.get("MLIRFUZZ_CXXFLAGS", ""))]
    flags += [flag for folder in folders for flag in ("-isystem", str(folder))]
    hosts = [path.stat().st_mtime for path in target.tools.glob("*-opt")] if target.tools else []
    key = repr([flags, target.version, hosts, *(path.read_bytes() for path in _SOURCES)])
    library = cache_dir() / "probes" / f"probe-{hashlib.sha256(key.encode()).hexdigest()[:16]}.so"
    if library.exists():
        return library
    compiler = _compiler()
    if not shutil.which(compiler[0]):
        raise NoProbe(f"the probe needs a C++ compiler, and '{compiler[0]}' was not found.\nInstall g++, or set CXX")
    command = [*compiler, *flags, str(Path(__file__).with_name("probe.cpp")), "-lc"]
    try:
        return compile_once(library, command, f"Compiling the probe for {target} (once)")
    except NoCompiler as said:
        raise NoProbe(f"the probe does not compile against {target}: {said}\nAdd flags in MLIRFUZZ_CXXFLAGS") from None
