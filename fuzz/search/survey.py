"""Learns what makes a pass act that the catalogue lacks: it is tried on a few programs of each kind.

An output with ops that no specimen has becomes a specimen too. That is how a pass is found to prepare another's input.
"""

import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ...generators.core.choices import seeded_bytes
from ...generators.core.profiles import PROFILES
from ...generators.programs import Limits, generate
from ..checks import Report, folding
from ..errors import UserError
from ..inputs.options import Help
from ..passes.catalogue import CATALOGUE, avoided_by, prelude_for
from ..passes.lowering_passes import whole_lowering
from ..passes.pipeline import Pass, Pipeline
from ..targets import Target, Unusable
from ..triage.names import op_names
from .errands import Question, Tools
from .tasks import Source

_PROFILES = (
    "default scalars graphs regions loops nests parallel forall calls memory views memrefs buffers affine affine-pairs "
    "affine-indices vectors vectors-transfers vectors-reductions math math-casts math-halves tensors tensors-shapes "
    "tensors-bufferized linalg linalg-named linalg-bufferized llvm llvm-calls"
)
_PER_PROFILE = 2
_PREPARED = 2
"""Specimens that one pass may add."""
_LONGEST_PRELUDE = 3
_NO_TRANSFORM = re.compile(r"(^|-)(test|print|dump|view|snapshot|stats|debug|verify)(-|$)")
_AMOUNT = re.compile(r"(^|-)(size|factor|threshold|count|max|num|depth)s?(-|$)")


class Specimen(NamedTuple):
    source: Source
    text: str


class Acts(NamedTuple):
    """What a survey has found."""

    variants: Sequence[Pass]
    sources: Sequence[Source]
    """Those on which the pass does more than fold."""
    made: Sequence[Specimen] = ()


def unlisted_passes(help: Help) -> dict[str, list[str]]:
    """The target's passes that have no row, and that only transform. Each with the options to try, one at a time."""
    names = (name for name in help.passes() if name not in CATALOGUE and not _NO_TRANSFORM.search(name))
    return {name: list(_options(help, name)) for name in names if not help.outside_in(name)}


def _options(help: Help, name: str) -> Iterable[str]:
    """Text and most numbers are left alone, since a wrong one is the user's error and not the pass's."""
    for option, values in help.values_of(name).items():
        values = values if values is not None else ["2", "4"] if _AMOUNT.search(option) else []
        settings = [f"{option}={value}" for value in values if not _NO_TRANSFORM.search(option)]
        yield from (each for each in settings if not help.outside_in(f"{name}{{{each}}}"))


@lru_cache(maxsize=1)
def _generated(target: Target, release: int, missing: frozenset[str]) -> list[Specimen]:
    specimens: list[Specimen] = []
    lowering = tuple(target.available(whole_lowering(tensors=False)))
    for source in (*map(Source, _PROFILES.split()), Source("lowering", lowering)):
        limits = Limits(release, missing, avoided_by(source.prelude))
        data = (seeded_bytes("survey", source.profile, index) for index in range(_PER_PROFILE))
        texts = [str(generate(each, source.profile, limits, steered=False).module) for each in data]
        passes = target.available((*prelude_for((), source.profile), *source.prelude))
        specimens += [Specimen(source, text) for text in _outputs(target, texts, tuple(passes)) if text]
    return specimens


def _outputs(target: Target, texts: Sequence[str], pipeline: Pipeline) -> list[str]:
    outcomes = target.sift(texts, pipeline, target.spec.screening, wants_invalid=False)
    return [each.text if each.status == "ok" else "" for each in outcomes]


@dataclass(frozen=True)
class Survey(Question[Acts]):
    name: str
    options: Sequence[str]
    prepared: Sequence[Specimen]
    is_first: bool
    """Later, only `prepared` ones are tried."""

    def answer(self, tools: Tools) -> Acts:
        target, limits = tools.target, tools.source.limits
        try:
            (plain,) = target.resolve((Pass(self.name),))
        except Unusable:
            raise
        except UserError:  # it needs an option, or an op that we cannot guess
            return Acts([], [])
        generated = _generated(target, limits.release, limits.missing_dialects)
        specimens = [*(generated if self.is_first else ()), *self.prepared]
        outputs = _outputs(target, [each.text for each in specimens], (plain,))
        reports = [
            Report(changed=bool(output) and not folding.is_alike(each.text, output), texts=(each.text, output))
            for each, output in zip(specimens, outputs, strict=True)
        ]
        # Conversions fold too, and not as the greedy driver does.
        folding.compare_folded(target, reports, target.spec.screening)
        changed = [(each.source, own.texts[1]) for each, own in zip(specimens, reports, strict=True) if own.changed]
        seen = {name for each in (*generated, *self.prepared) for name in op_names(each.text)}
        made: list[Specimen] = []
        for source, output in changed:
            if len(source.prelude) < _LONGEST_PRELUDE and not seen.issuperset(names := op_names(output)):
                seen.update(names)
                made.append(Specimen(source._replace(prelude=(*source.prelude, plain)), output))
        variants = target.available(plain._replace(options=each) for each in self.options) if changed else []
        sources = list(dict.fromkeys(source for source, _ in changed))
        direct = [source for source in sources if not source.prelude]
        return Acts([plain, *variants], direct or sources, made[:_PREPARED])


class Surveyor:
    """Each pass is tried on what is there. One that does nothing is tried again on what the others have made since."""

    def __init__(self, options: Mapping[str, Sequence[str]], seed: int) -> None:
        self.options = options
        self.found: dict[str, Acts] = {}
        self.prepared: list[Specimen] = []
        self.waiting = deque(Random(seed).sample(sorted(options), len(options)))
        self.tried: dict[str, int] = {}
        """For each pass that has not acted, on how many of the prepared specimens."""

    def recall(self, known: Mapping[str, Acts]) -> None:
        """From earlier runs, perhaps on another build."""
        listed = {*self.options, *CATALOGUE, *(each.name for each in whole_lowering())}
        for name, acts in known.items():
            preparers = {each.name for source in acts.sources for each in source.prelude}
            if name in self.waiting and preparers <= listed and all(each.profile in PROFILES for each in acts.sources):
                variants = [each for each in acts.variants if each.options in ("", *self.options[name])]
                self.found[name] = acts._replace(variants=variants)
                self.waiting.remove(name)

    def next(self) -> Survey | None:
        if not self.waiting:
            self.waiting += (name for name, count in self.tried.items() if count < len(self.prepared))
        if not self.waiting:
            return None
        name = self.waiting.popleft()
        survey = Survey(name, self.options[name], self.prepared[self.tried.get(name, 0) :], name not in self.tried)
        self.tried[name] = len(self.prepared)
        return survey

    def take(self, survey: Survey, acts: Acts) -> bool:
        """Whether the pass is newly found to act."""
        if not acts.sources or survey.name in self.found:
            return False
        self.found[survey.name] = acts
        self.prepared += acts.made
        del self.tried[survey.name]
        self.waiting = deque(name for name in self.waiting if name != survey.name)
        return True
