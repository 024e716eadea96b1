"""Installs MLIR from conda-forge into the user's cache, with no conda."""

import importlib
import os
import shutil
import sys
import time
from pathlib import Path

import platformdirs

from ..errors import UserError

DEFAULT = "bindings-19"
ENVIRONMENTS = {
    DEFAULT: ["mlir-python-bindings=19.1.7", "mlir=19.1.7", "python=3.12"],
    "mlir-20": ["mlir=20.1.8"],
    "mlir-21": ["mlir=21.1.8"],
}
# Written last, so an install that was cut off is never taken for a whole one.
COMPLETE = ".mlirfuzz-complete"


def cache_dir() -> Path:
    return Path(os.environ.get("MLIRFUZZ_CACHE") or platformdirs.user_cache_dir("mlirfuzz")).absolute()


def release_environment(release: str) -> str:
    """The environment that holds the `mlir-opt` of a major release."""
    return DEFAULT if release == "19" else f"mlir-{release}"


def releases() -> list[str]:
    """Those that are pinned, and any other that has been installed."""
    others = (path.parent.name for path in cache_dir().glob(f"envs/mlir-*/{COMPLETE}"))
    return sorted({"19", *(name.removeprefix("mlir-") for name in (*ENVIRONMENTS, *others) if name != DEFAULT)})


def installed(name: str) -> Path | None:
    prefix = cache_dir() / "envs" / name
    return prefix if (prefix / COMPLETE).exists() else None


def ensure(name: str) -> Path:
    """The environment's prefix. Only the first call on a machine touches the network."""
    if prefix := installed(name):
        return prefix
    from filelock import FileLock

    unsolvable: type[Exception] = importlib.import_module("rattler.exceptions").SolverError  # it has no type stub
    prefix = cache_dir() / "envs" / name
    specs = ENVIRONMENTS.get(name) or [f"mlir {name.removeprefix('mlir-')}.*"]
    print(f"Installing {specs[0]} from conda-forge into {prefix} (once)", file=sys.stderr)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.parent / f"{name}.lock"):
            if not installed(name):
                shutil.rmtree(prefix, ignore_errors=True)
                _install(specs, prefix)
                (prefix / COMPLETE).touch()
    except unsolvable as error:
        raise UserError(
            f"conda-forge has no build of {specs[0]} that can be installed here: {str(error).strip()}\n"
            "Try another release, such as --target conda:21, or an MLIR that you have: --target mlir-opt"
        ) from error
    except Exception as error:  # rattler's errors share no base class
        raise UserError(
            f"cannot install {specs[0]} from conda-forge: {str(error).strip()}\n"
            "Run the command again to retry, or name an MLIR that you have: --target mlir-opt"
        ) from error
    return prefix


def _install(specs: list[str], prefix: Path) -> None:
    import asyncio

    import rattler

    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache_dir() / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache_dir() / "packages", show_progress=True)

    try:
        asyncio.run(solve_and_install())
    finally:  # the interpreter aborts if it exits while rattler's thread is still handing over the result
        time.sleep(0.5)
