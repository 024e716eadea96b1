"""Options of `run` from a TOML file. The command line wins over it."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..triage.known import read_toml

_REPEATABLE = ("target", "pipeline", "profile", "check", "target_arg", "plugin", "merge")
_PATHS = ("corpus", "out", "known_bugs", "plugin", "merge")
_SWITCHES = ("coverage", "reduce", "exit_zero", "strict", "json")


def defaults_from(path: Path, options: Collection[str]) -> dict[str, Any]:
    """A key is an option's long name. Paths are relative to the file."""
    defaults: dict[str, Any] = {}
    for key, value in read_toml(path).items():
        name = key.replace("-", "_")
        if name not in options or name == "config":
            names = ", ".join(option.replace("_", "-") for option in options if option != "config")
            raise UserError(f"{path}: there is no setting '{key}'. Choose from: {names}")
        items: Any = value if name in _REPEATABLE and isinstance(value, list) else [value]  # pyright: ignore[reportUnknownVariableType]
        if any(type(item) not in ((bool,) if name in _SWITCHES else (str, int, float)) for item in items):
            raise UserError(
                f"{path}: '{key}' must be {'true or false' if name in _SWITCHES else 'a string or a number'}"
            )
        is_path = name in _PATHS or (
            name in ("target", "baseline") and items and re.match("(?!python:).*/", str(items[0]))
        )
        texts = [os.path.join(os.path.dirname(path), str(item)) if is_path else str(item) for item in items]
        defaults[name] = value if name in _SWITCHES else texts if name in _REPEATABLE else texts[0]
    return defaults
