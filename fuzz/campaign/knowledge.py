"""What a campaign knows of its target beside bugs: what it has reached, what makes passes act, and what yields."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError
from ..passes.pipeline import parse_pipeline, pipeline_text
from ..search.batches import Parent
from ..search.coverage import Coverage
from ..search.guidance import Guidance
from ..search.survey import Surveyor
from ..system.files import write_atomically
from .learned import COVERAGE, SURVEYS, YIELDS
from .store import Store

_WHOLE = ""
"""The one entry of the row of coverage."""


@dataclass
class Knowledge:
    target: str
    """As the table `learned` names it."""
    coverage: Coverage
    guidance: Guidance | None
    surveyor: Surveyor | None

    def __post_init__(self) -> None:
        self._files: dict[tuple[str, Parent], Path] = {}

    def recall(self, store: Store, *, is_own: bool) -> None:
        """From the campaign's own folder, or from another shard's, whose target may have had another path."""
        major = self.target.partition(" beside ")[0].rpartition(" ")[2]
        names = [self.target] if is_own else [name for name in store.targets() if name.endswith(f" {major}")]
        for name in names:
            for coverage in store.recall(name, COVERAGE).values():
                self.coverage.merge(coverage)
            if self.surveyor:
                self.surveyor.recall(store.recall(name, SURVEYS))
            if self.guidance:
                self.guidance.yields = store.recall(name, YIELDS) | self.guidance.yields
                for path, task, parent in _kept_in(_folder(store, name)):
                    self.guidance.keep(task, parent)
                    self._files |= {(task, parent): path} if is_own else {}

    def save(self, store: Store) -> None:
        rows = [COVERAGE.row({_WHOLE: self.coverage})] if self.coverage.is_measured else []
        rows += [SURVEYS.row(self.surveyor.found)] if self.surveyor else []
        rows += [YIELDS.row(self.guidance.yields)] if self.guidance else []
        store.remember(self.target, *rows)
        if self.guidance:
            wanted = [(task, parent) for task, parents in self.guidance.parents.items() for parent in parents]
            files = {each: self._files.get(each) or _write(_folder(store, self.target), *each) for each in wanted}
            for path in set(self._files.values()) - set(files.values()):
                path.unlink(missing_ok=True)
            self._files = files


def _folder(store: Store, target: str) -> Path:
    return store.folder / "kept" / hashlib.sha256(target.encode(errors="replace")).hexdigest()[:8]


def _write(folder: Path, task: str, parent: Parent) -> Path:
    fields = parent._asdict() | {
        "task": task,
        "pipeline": pipeline_text(parent.pipeline),
        "choices": parent.choices.hex(),
    }
    text = json.dumps(fields, indent=1)
    path = folder / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
    write_atomically(path, text, durable=False)
    return path


def _kept_in(folder: Path) -> Iterator[tuple[Path, str, Parent]]:
    """A file that is torn or gone costs one program, which the search will find again."""
    for path in sorted(folder.glob("*.json")):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError, UserError):
            kept = json.loads(path.read_bytes())
            pipeline, choices = parse_pipeline(kept["pipeline"]), bytes.fromhex(kept["choices"])
            yield path, str(kept["task"]), Parent(str(kept["text"]), pipeline, str(kept["source"]), choices)
