"""What a team reads in the morning."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..system.files import write_atomically
from ..triage.known import Known
from .merge import merge
from .page import page
from .summaries import junit, markdown


def write_report(folders: Sequence[Path], out: Path, since: float = 0, listed: Mapping[str, Known] = {}) -> list[Path]:
    merged = merge(folders, since, listed)
    contents = {"index.html": page(merged), "junit.xml": junit(merged), "summary.md": markdown(merged)}
    for name, text in contents.items():
        write_atomically(out / name, text)
    return [out / name for name in contents]
