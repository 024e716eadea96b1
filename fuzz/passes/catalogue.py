"""The passes that a campaign fuzzes unasked, and what their rows say about a pipeline."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ...oracle.execution.differences import Promises
from ...oracle.models import contracts, liberties
from .buffer_passes import BUFFER_PASSES
from .entry import FUNCTION, Entry
from .general_passes import GENERAL_PASSES
from .loop_passes import LOOP_PASSES
from .lowering_passes import LOWERING_PASSES, TO_LLVM_OPS
from .pipeline import Pass, Pipeline
from .tensor_passes import PRELUDES, TENSOR_PASSES
from .vector_passes import VECTOR_PASSES

_ROWS = (*GENERAL_PASSES, *VECTOR_PASSES, *LOOP_PASSES, *BUFFER_PASSES, *TENSOR_PASSES, *LOWERING_PASSES)
CATALOGUE = {entry.name: entry for entry in _ROWS}
_PRELUDES = {**PRELUDES, "llvm-lowered": TO_LLVM_OPS}
_ANY_LOWERING = replace(CATALOGUE["convert-to-llvm"], avoids={}, contract=())
CANONICALIZE = CATALOGUE["canonicalize"].variants()[0]


def _entries(pipeline: Pipeline) -> list[tuple[Pass, Entry]]:
    return [(each, entry) for each in pipeline if (entry := _entry(each.name))]


def _entry(name: str) -> Entry | None:
    """Of a pass without a row, only the name can tell that it lowers. It then has upstream's patterns in it."""
    return CATALOGUE.get(name) or (_ANY_LOWERING if re.search("(to|lower)-llvm|llvm-pipeline", name) else None)


def profiles_for(pipeline: Pipeline) -> list[str]:
    """A pass that is not in the catalogue gets a bit of everything."""
    entries = [CATALOGUE[each.name] for each in pipeline if each.name in CATALOGUE]
    if len(pipeline) == 1 and (profile := suited_to(pipeline)):
        return [profile]
    if strict := [entry for entry in entries if not entry.mixes]:
        return list(strict[0].profiles)
    known = [profile for entry in entries for profile in entry.profiles]
    return known if len(entries) == len(pipeline) and known else [*known, *CATALOGUE["canonicalize"].profiles, "calls"]


def suited_to(pipeline: Pipeline) -> str:
    """The one profile that its options act on, if there is such a one."""
    options = ((entry, option) for each, entry in _entries(pipeline) for option in each.option_list())
    return next(
        (each for entry, option in options if (each := entry.suits.get(option) or entry.suits.get(f"{option}=true"))),
        "",
    )


def _optional_liberties(each: Pass, entry: Entry) -> Iterator[liberties.Liberty]:
    given = {re.sub("=0$", "=false", option) for option in each.option_list()}
    yield from (liberty for option, liberty in entry.liberties_unless.items() if option not in given)
    yield from (liberty for option, liberty in entry.liberties_under.items() if option in _switched_on(each))


def _resizes_index(each: Pass) -> bool:
    """Whether it has a row or not. The conversions to SPIR-V take 32 bits unless they are told otherwise."""
    if each.name.endswith("-to-spirv"):
        return "use-64bit-index" not in _switched_on(each)
    return any(re.fullmatch(r"index-bitwidth=(?!(0|64)$)\d+", option) for option in each.option_list())


def _passes_bare_pointers(each: Pass) -> bool:
    """Whether it has a row or not. Each pass has its own name for that option."""
    return any(re.fullmatch(r"[\w-]*bare-(ptr|pointer)[\w-]*", option) for option in _switched_on(each))


@lru_cache(maxsize=256)
def promises_of(pipeline: Pipeline) -> Promises:
    made = [(each, entry.promises) for each, entry in _entries(pipeline)]
    return Promises(
        any(promises.frees_everything for _, promises in made),
        any(promises.owns_results for _, promises in made),
        any(promises.may_leak for _, promises in made),
        any(promises.knows_callers and each.nesting != FUNCTION for each, promises in made),
        any(promises.drops_results for _, promises in made),
        tuple(liberty for _, promises in made for liberty in promises.liberties)
        + tuple(liberty for _, entry in _entries(pipeline[:-1]) for liberty in entry.grants)
        + tuple(liberty for each, entry in _entries(pipeline) for liberty in _optional_liberties(each, entry))
        + (liberties.has_an_index,) * any(map(_resizes_index, pipeline)),
    )


def lowers(pipeline: Pipeline) -> bool:
    """Whether it makes ops of the llvm dialect."""
    return any(entry.lowers for _, entry in _entries(pipeline))


def kin_of(pipeline: Pipeline) -> list[Pass]:
    """The passes whose patterns a lone pass may have. Of one without a row, only the name can tell."""
    if len(pipeline) != 1:
        return []
    name = pipeline[0].name
    if name in CATALOGUE:
        return list(CATALOGUE[name].stands_for)
    alike = (each for each in _ROWS if len(set(each.name.split("-")).intersection(name.split("-"))) > 1)
    return [Pass(each.name, "", each.nesting) for each in alike if not each.stands_for]


def is_listed(pipeline: Pipeline) -> bool:
    return all(each.name in CATALOGUE for each in pipeline)


def is_upstream(pipeline: Pipeline) -> bool:
    """We know each of its passes, and none does what the program tells it."""
    return all(each.name in CATALOGUE and not CATALOGUE[each.name].runs_schedule for each in pipeline)


def _with_settled(pipeline: Pipeline) -> Iterator[tuple[Pass, Entry, set[str]]]:
    """Each with what the passes before it have settled."""
    settled: set[str] = set()
    for each, entry in _entries(pipeline):
        yield each, entry, set(settled)
        settled.update(entry.settles)


@lru_cache(maxsize=256)
def contract_of(pipeline: Pipeline) -> tuple[str, ...]:
    return tuple(
        term
        for each, entry, settled in _with_settled(pipeline)
        for term in (
            *entry.contract,
            *(term for option, term in entry.contract_under.items() if option in _switched_on(each)),
        )
        if term not in settled
    ) + (contracts.ODD_BARE_POINTERS,) * any(map(_passes_bare_pointers, pipeline))


def prelude_for(pipeline: Pipeline, profile: str) -> Pipeline:
    """The passes whose output a generated program is to be."""
    return _PRELUDES.get(profile, ()) + tuple(each for _, entry in _entries(pipeline[:1]) for each in entry.prelude)


def closed_forms_for(pipeline: Pipeline) -> int:
    return min((CATALOGUE[each.name].closed_forms if each.name in CATALOGUE else 0 for each in pipeline), default=0)


def moves_accesses(pipeline: Pipeline) -> bool:
    return any(entry.moves_accesses for _, entry in _entries(pipeline))


def runs_schedule(pipeline: Pipeline) -> bool:
    return any(entry.runs_schedule for _, entry in _entries(pipeline))


def vector_width(pipeline: Pipeline) -> int:
    """The lanes per dimension that it makes of a loop's trips, or 0."""
    sizes = (re.search(r"virtual-vector-size=\D*(\d+)", each.options) for each in pipeline)
    return next((int(found[1]) for found in sizes if found), 0)


def _switched_on(each: Pass) -> set[str]:
    return {option.removesuffix("=true").removesuffix("=1") for option in each.option_list()}


def modes_of(each: Pass) -> list[str]:
    return [mode for mode in CATALOGUE[each.name].modes if mode in _switched_on(each)] if each.name in CATALOGUE else []


def avoided_by(pipeline: Pipeline) -> dict[str, float]:
    return {
        name: factor
        for _, entry, settled in _with_settled(pipeline)
        for name, factor in entry.avoids.items()
        if name not in settled
    }
