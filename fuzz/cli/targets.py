"""`mlirfuzz targets`."""

import os
import re
from pathlib import Path

from ..checks.findings import Json
from ..checks.variants import variant_of
from ..errors import UserError
from ..passes.catalogue import CATALOGUE
from ..targets import TargetSpec, conda, iree, open_target
from ..targets.probe.build import can_build
from ..targets.runner import runner_of
from .output import print_json


def _on_path() -> list[str]:
    folders = [Path(folder) for folder in os.get_exec_path() if os.access(folder, os.R_OK | os.X_OK)]
    names = {path.name for folder in folders for path in folder.glob("*-opt*")}
    return sorted(name for name in names if re.fullmatch(r"(mlir|iree)-opt(-\d+)?", name))


def _describe(name: str) -> Json:
    try:
        with open_target(TargetSpec(name)) as target:
            return {
                "name": name,
                "installed": True,
                "version": target.version,
                "passes": [each.name for each in target.available(e.variants()[0] for e in CATALOGUE.values())],
                "exact_models": variant_of(target) is not None,
                "jit": runner_of(target) is not None,
                "probe": can_build(target),
            }
    except UserError as error:
        return {"name": name, "installed": True, "error": str(error).partition("\n")[0]}


def run(as_json: bool) -> None:
    managed = {"default": conda.DEFAULT} | {f"conda:{n}": conda.release_environment(n) for n in conda.releases()}
    managed[iree.NAME] = iree.NAME
    found: list[Json] = [
        _describe(name) if conda.installed(env) else {"name": name, "installed": False} for name, env in managed.items()
    ]
    found += [_describe(name) for name in _on_path()]
    if as_json:
        print_json({"targets": found})
        return
    for each in found:
        if "version" in each:
            abilities = [text for key, text in _ABILITIES.items() if each[key]]
            about = ", ".join(
                [f"MLIR {each['version']}", f"{len(each['passes'])} of {len(CATALOGUE)} passes", *abilities]
            )
        else:
            about = each.get("error", "not installed; installs itself on first use")
        print(f"{each['name']:14} {about}")
    print(f"\nAlso: any mlir-opt-like program by path, and python:EXE[:PACKAGE]. Downloads go to {conda.cache_dir()}")


_ABILITIES = {"exact_models": "exact models", "jit": "JIT", "probe": "listener probe"}
