"""Loads users' own ops and builders."""

import runpy
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

from ..errors import UserError

ENTRY_POINTS = "mlirfuzz.plugins"
_loaded: set[str] = set()


def load_plugins(files: Iterable[str | Path] = ()) -> None:
    """Import the installed plugins, and run these files. Each is loaded once."""
    for entry in entry_points(group=ENTRY_POINTS):
        _load(entry.value, entry.load)
    for file in files:
        if not Path(file).is_file():
            raise UserError(f"cannot read the plugin {file}: no such file")
        _load(str(Path(file).resolve()), partial(runpy.run_path, str(file)))


def _load(name: str, load: Callable[[], object]) -> None:
    if name in _loaded:
        return
    try:
        load()
    except Exception as error:
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).name == Path(name).name
        ]
        where = f" at line {frames[-1].lineno}" if frames else ""
        raise UserError(f"the plugin {name} fails{where}: {type(error).__name__}: {error}") from None
    _loaded.add(name)
