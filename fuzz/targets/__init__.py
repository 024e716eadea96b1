"""A target is a real MLIR in another process, so its crash or hang costs one program."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ..errors import UserError
from . import conda, iree
from .base import Outcome, Target, TargetSpec, Unusable
from .bindings import Bindings
from .executable import Executable

__all__ = ["Outcome", "Target", "TargetSpec", "Unusable", "executable_of", "open_target"]


_PLUGIN = re.compile(r"--?load-pass-plugin=(.+)")


class _WithPlugins(Executable):
    """The default target's `mlir-opt`. It is linked statically, so its passes are traced in the bindings."""

    def with_probe(self, library: Path) -> Target:
        bindings = _default(replace(self.spec, args=()))
        self.dependents.append(bindings)
        return bindings.with_probe(library, [os.path.abspath(each.partition("=")[2]) for each in self.spec.args])


def _default(spec: TargetSpec) -> Bindings:
    return Bindings(spec, str(conda.ensure(conda.DEFAULT) / "bin" / "python"), "mlir", "default", ours=True)


def open_target(spec: TargetSpec) -> Target:
    """Start the target, installing it first if it comes from conda-forge."""
    name, kind = spec.name, Executable
    if spec.args and name in (None, "default"):  # bindings take no flags, but the mlir-opt beside them does
        name, kind = "conda:19", _WithPlugins if all(map(_PLUGIN.fullmatch, spec.args)) else Executable
    if name is None or name == "default":
        return _default(spec)
    if name.startswith("python:"):
        python, _, package = name.removeprefix("python:").partition(":")
        return Bindings(spec, python, package or "mlir", name)
    if name.startswith("conda:"):
        release = name.removeprefix("conda:")
        if not re.fullmatch(r"19|[2-9][0-9]", release):
            raise UserError(f"'{name}' names no supported release of MLIR. Try: --target conda:21")
        target = kind(spec, str(conda.ensure(conda.release_environment(release)) / "bin" / "mlir-opt"), name)
    elif name == iree.NAME:
        target = Executable(spec, str(iree.ensure()), name)
    else:
        target = Executable(spec, name)
    target.make_sure()
    return target


def executable_of(target: Target) -> Executable | None:
    """The same build as an `mlir-opt`, for what only a command line can do."""
    return target.beside if isinstance(target, Bindings) else target if isinstance(target, Executable) else None
