"""Installs iree-base-compiler into the user's cache. Its `iree-opt` is the nearest thing to trunk without a build."""

import shutil
import subprocess
import sys
from pathlib import Path

from ..errors import UserError
from .conda import COMPLETE, cache_dir, installed

NAME, _PACKAGE = "iree", "iree-base-compiler"


def ensure() -> Path:
    """Its `iree-opt`. Only the first call on a machine touches the network."""
    prefix = cache_dir() / "envs" / NAME
    if not installed(NAME):
        from filelock import FileLock

        print(f"Installing {_PACKAGE} from PyPI into {prefix} (once)", file=sys.stderr)
        try:
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(prefix.parent / f"{NAME}.lock"):
                if not installed(NAME):
                    _install(prefix)
        except (OSError, subprocess.CalledProcessError) as error:
            said = (
                error.stderr.strip().rpartition("\n")[2] if isinstance(error, subprocess.CalledProcessError) else error
            )
            raise UserError(f"cannot install {_PACKAGE}: {said}\nRun the command again to retry") from None
    return prefix / "iree" / "compiler" / "_mlir_libs" / "iree-opt"


def _install(prefix: Path) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--only-binary=:all:",
        "--target",
        str(prefix),
        _PACKAGE,
    ]
    subprocess.run(pip, check=True, capture_output=True, text=True)
    (prefix / COMPLETE).touch()
