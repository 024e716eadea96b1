"""The passes that a campaign fuzzes unasked. Supporting one more is one row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..oracle.refinement import Promises
from .pipeline import Pass, Pipeline

FUNCTION = ("func.func",)


@dataclass(frozen=True)
class Entry:
    name: str
    nesting: tuple[str, ...]
    profiles: Sequence[str]
    """Of programs that make the pass act."""
    options: Sequence[str] = ("",)
    """Each is a whole option string. A target is asked which of them it takes."""
    weight: float = 1
    """Its share of a campaign's time."""
    avoids: Mapping[str, float] = field(default_factory=dict[str, float])
    """Its preconditions: a factor on the chance of each generator feature that it only refuses."""
    mixes: bool = True
    """It may stand anywhere in a random pipeline."""
    promises: Promises = field(default_factory=Promises)

    def variants(self) -> list[Pass]:
        return [Pass(self.name, options, self.nesting) for options in self.options]


# These ops take a single block, so the scf ops inside them cannot be lowered to branches.
_NO_SINGLE_BLOCK = dict.fromkeys(("affine-for", "affine-if", "alloca-scope"), 0.1)

_ENTRIES = [
    Entry("cse", (), ["cse"]),
    Entry(
        "canonicalize",
        FUNCTION,
        ["default", "scalars", "graphs", "regions", "scalars", "loops", "views", "memory"],
        ["", "region-simplify=aggressive", "top-down=false", "region-simplify=disabled"],
        weight=6,
    ),
    Entry("sccp", (), ["default", "graphs", "calls", "regions"]),
    Entry(
        "remove-dead-values",
        (),
        ["calls", "calls", "regions", "default"],
        ["", "canonicalize=false"],
        weight=2,
    ),
    Entry("inline", (), ["calls"], ["", "default-pipeline=cse", "max-iterations=1"]),
    Entry("loop-invariant-code-motion", FUNCTION, ["loops", "loops", "nests"]),
    Entry("control-flow-sink", FUNCTION, ["branches"]),
    Entry("mem2reg", FUNCTION, ["memory"], ["", "region-simplify=false"]),
    Entry("sroa", FUNCTION, ["memory"]),
    Entry("int-range-optimizations", (), ["ranges", "ranges", "ranges", "graphs", "loops"], weight=3),
    Entry(
        "arith-int-range-narrowing",
        FUNCTION,
        ["ranges"],
        [f"int-bitwidths-supported={widths}" for widths in ("32", "8,16,32", "16", "8")],
        weight=2,
    ),
    Entry("arith-unsigned-when-equivalent", FUNCTION, ["ranges"]),
    Entry("arith-expand", FUNCTION, ["division"], ["", "include-bf16=true"]),
    Entry("lift-cf-to-scf", FUNCTION, ["graphs"], avoids={"unreachable": 0.3}),
    Entry(
        "convert-scf-to-cf", FUNCTION, ["regions", "branches", "loops", "parallel"], avoids=_NO_SINGLE_BLOCK
    ),
    Entry("fold-memref-alias-ops", FUNCTION, ["views"]),
    Entry("scf-for-loop-peeling", FUNCTION, ["loops"], ["", "peel-front=true", "skip-partial=false"]),
    Entry("scf-for-loop-range-folding", FUNCTION, ["scaled", "scaled", "loops"]),
    Entry("scf-for-loop-specialization", FUNCTION, ["tiles"]),
    Entry("scf-for-to-while", FUNCTION, ["loops"]),
    Entry("affine-loop-coalescing", FUNCTION, ["nests"]),
    Entry(
        "scf-parallel-loop-tiling",
        FUNCTION,
        ["parallel"],
        [
            f"parallel-loop-tile-sizes={sizes}{bounds}"
            for sizes in ("2", "3,2")
            for bounds in ("", " no-min-max-bounds=true")
        ],
    ),
    Entry("scf-parallel-loop-fusion", FUNCTION, ["parallel"]),
]
CATALOGUE = {entry.name: entry for entry in _ENTRIES}


def profiles_for(pipeline: Pipeline) -> list[str]:
    """A pass that is not in the catalogue gets a bit of everything."""
    entries = [CATALOGUE[each.name] for each in pipeline if each.name in CATALOGUE]
    if strict := [entry for entry in entries if not entry.mixes]:
        return list(strict[0].profiles)
    known = [profile for entry in entries for profile in entry.profiles]
    return (
        known
        if len(entries) == len(pipeline) and known
        else [*known, *CATALOGUE["canonicalize"].profiles, "calls"]
    )


def promises_of(pipeline: Pipeline) -> Promises:
    made = [CATALOGUE[each.name].promises for each in pipeline if each.name in CATALOGUE]
    return Promises(any(p.frees_everything for p in made), any(p.owns_results for p in made))
