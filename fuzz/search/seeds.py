"""Users' files as seeds: each function on its own, with the pipelines of its RUN lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...oracle.ir import Module, ParseError, parse
from ...oracle.ir.symbols import each_function
from ..errors import UserError
from ..inputs.plans import Planner
from ..inputs.sources import Chunk, expand, read_chunks
from ..passes.pipeline import Pipeline
from ..targets import Target, Unusable
from .batches import Parent
from .errands import Question, Tools

_MOST_OPS = 2000
_TEST_PASS = re.compile(r"(^|-)test(-|$)")


@dataclass
class Seeds:
    parents: list[Parent] = field(default_factory=list[Parent])
    """Each once per pipeline, or once with none. Their source is their file."""
    skipped: dict[str, str] = field(default_factory=dict[str, str])
    """Places, and why."""


def files_in(folder: str, target: Target, skipped: dict[str, str]) -> list[list[Chunk]]:
    files: list[list[Chunk]] = []
    for path in expand([folder]):
        try:
            files.append(read_chunks(path, target))
        except Unusable:
            raise
        except UserError as error:
            skipped[path] = str(error)
    return files


@dataclass(frozen=True)
class Reading(Question[Seeds]):
    chunks: Sequence[Chunk]
    takes_pipelines: bool

    def answer(self, tools: Tools) -> Seeds:
        return self.read(tools.planner)

    def read(self, planner: Planner) -> Seeds:
        seeds = Seeds()
        for chunk, outcome in zip(
            self.chunks, planner.target.run([each.text for each in self.chunks], ()), strict=True
        ):
            if outcome.status != "ok":
                seeds.skipped[chunk.place] = outcome.first_error()
            elif '"transform.test' in outcome.text:
                seeds.skipped[chunk.place] = "its schedule has ops that exist only for tests"
            elif outside := planner.help.outside_in(chunk.registered_passes()):
                seeds.skipped[chunk.place] = f"'{outside}' may write a file or start a program"
            else:
                pipelines = list(_pipelines(planner, chunk, seeds.skipped)) if self.takes_pipelines else []
                for text in _programs(outcome.text, chunk.place, seeds.skipped):
                    seeds.parents += [Parent(text, pipeline, chunk.path) for pipeline in pipelines or [()]]
        return seeds


def _programs(text: str, place: str, skipped: dict[str, str]) -> Iterator[str]:
    try:
        module = parse(text)
    except ParseError as error:
        skipped[place] = f"the target reads it, and we do not: {error.problem}"
        return
    parts: list[Module] = [part for _, part in each_function(module)] or [module]
    if any(part.size() > _MOST_OPS for part in parts):
        skipped[place] = f"a seed has at most {_MOST_OPS} ops"
    yield from (str(part) for part in parts if part.size() <= _MOST_OPS)


def _pipelines(planner: Planner, chunk: Chunk, skipped: dict[str, str]) -> Iterator[Pipeline]:
    plans, left_out = planner.of(chunk)
    skipped.update({f"the RUN line at {chunk.path}:{each.line}": each.detail for each in left_out})
    for plan in plans:
        if plan.target is not planner.target:
            skipped[f"a RUN line of {chunk.path}"] = f"it needs {plan.target.spec.args[0]}"
        elif plan.negated or any(_TEST_PASS.search(each.name) for each in plan.pipeline):
            skipped[f"a RUN line of {chunk.path}"] = "it is meant to fail, or names a test pass"
        elif plan.pipeline:
            yield plan.pipeline
