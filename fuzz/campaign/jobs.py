"""What the parent and its workers say to each other."""

from dataclasses import dataclass, field

from ...generators.programs import Limits
from ..search.batches import Batch, BatchResult
from ..search.coverage import Coverage
from ..search.errands import Answered, Errand
from ..targets import TargetSpec
from ..triage.jobs import Triage, Triaged

Job = Batch | Errand | Triage
Result = BatchResult | Answered | Triaged
STATELESS = ("random", "guided")
"""The engines whose jobs hold all that they need. The others keep their state in one process."""


@dataclass(frozen=True)
class Setup:
    """The same for every job of a run."""

    target: TargetSpec
    engine: str
    seed: int
    limits: Limits
    corpus: tuple[bytes, ...] = ()
    """What the atheris engine kept from earlier runs."""
    plugins: tuple[str, ...] = ()
    baseline: str | None = None
    coverage: Coverage = field(default_factory=Coverage)
    """The campaign's own, so a worker that starts later knows what has been reached by then."""

    @property
    def is_stateless(self) -> bool:
        return self.engine in STATELESS
