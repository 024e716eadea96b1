"""What the parent and its workers say to each other."""

from dataclasses import dataclass

from ...generators.programs import Limits
from ..search.batches import Batch, BatchResult
from ..targets import TargetSpec
from ..triage.jobs import Triage, Triaged

Job = Batch | Triage
Result = BatchResult | Triaged


@dataclass(frozen=True)
class Setup:
    """The same for every job of a run."""

    target: TargetSpec
    engine: str
    seed: int
    limits: Limits
    seeds: tuple[str, ...] = ()
    """The user's corpus, in generic form."""
    corpus: tuple[bytes, ...] = ()
    """What the atheris engine kept from earlier runs."""
    plugins: tuple[str, ...] = ()
    baseline: str | None = None
