"""A target is a real MLIR in another process, so its crash or hang costs one program."""

import re

from ..errors import UserError
from . import conda
from .base import Outcome, Target, TargetSpec, Unusable
from .bindings import Bindings
from .executable import Executable

__all__ = ["Outcome", "Target", "TargetSpec", "Unusable", "executable_of", "open_target"]


def open_target(spec: TargetSpec) -> Target:
    """Start the target, installing it first if it comes from conda-forge."""
    name = spec.name
    if spec.args and name in (None, "default"):  # bindings take no flags, but the mlir-opt beside them does
        name = "conda:19"
    if name is None or name == "default":
        return Bindings(spec, str(conda.ensure(conda.DEFAULT) / "bin" / "python"), "mlir", "default", ours=True)
    if name.startswith("python:"):
        python, _, package = name.removeprefix("python:").partition(":")
        return Bindings(spec, python, package or "mlir", name)
    if name.startswith("conda:"):
        release = name.removeprefix("conda:")
        if not re.fullmatch(r"19|[2-9][0-9]", release):
            raise UserError(f"'{name}' names no supported release of MLIR. Try: --target conda:21")
        target = Executable(spec, str(conda.ensure(conda.release_environment(release)) / "bin" / "mlir-opt"), name)
    else:
        target = Executable(spec, name)
    target.make_sure()
    return target


def executable_of(target: Target) -> Executable | None:
    """The same build as an `mlir-opt`, for what only a command line can do."""
    return target.beside if isinstance(target, Bindings) else target if isinstance(target, Executable) else None
