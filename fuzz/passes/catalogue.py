"""The passes that a campaign fuzzes unasked. Supporting one more is one row."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ...oracle.execution.differences import Promises
from ...oracle.models import contracts, liberties
from .entry import FUNCTION as FUNCTION
from .entry import Entry
from .lowering_passes import AFFINE_FEATURES, LOWERING_PASSES, TO_LLVM_OPS
from .pipeline import Pass, Pipeline
from .tensor_passes import PRELUDES, TENSOR_PASSES

# These ops take a single block, so the scf ops inside them cannot be lowered to branches.
_NO_SINGLE_BLOCK = {"affine-for": 0, "affine-if": 0, "alloca-scope": 0.1}
_WHOLE_PROGRAM = Promises(knows_callers=True)
_HOISTING = (contracts.FREES, contracts.CYCLES, contracts.NESTED)
_OWNERSHIP = Entry(
    "ownership-based-buffer-deallocation",
    (),
    ["buffers", "buffers", "buffer-loops"],
    ["", "private-function-dynamic-ownership=true"],
    avoids={"switches": 0},
    mixes=False,
    promises=Promises(frees_everything=True, owns_results=True),
    contract=(contracts.NESTED, contracts.REWRITES_RESULT),
)
_PIPELINE = replace(
    _OWNERSHIP,
    name="buffer-deallocation-pipeline",
    profiles=[*_OWNERSHIP.profiles, "tensors-bufferized"],
    is_pipeline=True,
)
# Affine analysis takes two memref arguments for two buffers.
_DEPENDENCES = (contracts.ALIASES,)
_ALLOCATES = Promises(may_leak=True)
_FUSION = [
    *("", "mode=producer", "mode=sibling"),
    *(f"{prefix}{option}" for prefix in ("", "fusion-") for option in ("maximal", "compute-tolerance=4")),
]
_EXPANDED_TYPES = [f"include-{type}=true" for type in ("bf16", "f4e2m1", "f8e8m0")]
_EXPANDED_OPS = ["include-min-max-f=true include-min-max-i=true", "include-flush-denormals=true"]
_WIDE_INTEGERS = {f"widest-int-supported={width}": f"math-i{2 * width}" for width in (32, 8, 64)}
_EMULATED = [
    f"arith.{name}"
    for names in ("addi subi muli shli shrsi shrui minsi maxsi minui maxui cmpi", "sitofp uitofp fptosi fptoui")
    for name in names.split()
]
_SPLITS_FMA = Promises(liberties=(liberties.SPLITS_FMA,))

_ENTRIES = [
    Entry("cse", (), ["cse", "cse", "cse", "vectors", "cse", "cse", "tensors", "cse", "llvm"]),
    Entry(
        "canonicalize",
        FUNCTION,
        [
            *("default", "vectors-shapes", "tensors-shapes", "scalars", "vectors-transfers", "graphs", "tensors-loops"),
            *("regions", "vectors", "tensors-padding", "scalars", "vectors-reductions", "linalg", "loops", "math"),
            *("tensors", "views", "vectors-masks", "tensors-slices", "memory", "linalg-bufferized"),
            *("llvm-values", "llvm-lowered"),
        ],
        ["", "region-simplify=aggressive", "top-down=false", "region-simplify=disabled"],
        weight=22,
        closed_forms=2,
        folds=True,
    ),
    Entry("sccp", (), ["default", "graphs", "calls", "regions"], promises=_WHOLE_PROGRAM, folds=True),
    Entry(
        "remove-dead-values",
        (),
        ["calls", "calls", "regions", "default"],
        ["", "canonicalize=false"],
        weight=2,
        promises=_WHOLE_PROGRAM,
        without_canonicalizing="canonicalize=false",
    ),
    Entry(
        "inline",
        (),
        ["calls", "calls", "llvm-calls"],
        ["", "default-pipeline=cse", "max-iterations=1"],
        weight=1.5,
        without_canonicalizing="default-pipeline=",
    ),
    Entry("loop-invariant-code-motion", FUNCTION, ["loops", "loops", "nests", "loops", "tensors"]),
    Entry("control-flow-sink", FUNCTION, ["branches"]),
    Entry("mem2reg", FUNCTION, ["memory", "llvm", "memory", "llvm-slots"], ["", "region-simplify=false"], weight=1.6),
    Entry("sroa", FUNCTION, ["memory", "llvm-slots", "memory", "llvm"], weight=1.6),
    Entry(
        "int-range-optimizations",
        (),
        ["ranges", "vectors-ranges", "ranges", "ranges", "graphs", "loops"],
        weight=3.5,
        promises=_WHOLE_PROGRAM,
    ),
    Entry(
        "arith-int-range-narrowing",
        FUNCTION,
        ["ranges"],
        [f"int-bitwidths-supported={widths}" for widths in ("32", "8,16,32", "16", "8")],
        weight=2,
        promises=_WHOLE_PROGRAM,
    ),
    Entry("arith-unsigned-when-equivalent", FUNCTION, ["ranges"], promises=_WHOLE_PROGRAM),
    Entry(
        "arith-expand",
        FUNCTION,
        ["division", "math-casts", "math-arith"],
        ["", *_EXPANDED_TYPES, *_EXPANDED_OPS],
        weight=2,
        suits=dict.fromkeys(_EXPANDED_TYPES, "math-casts"),
    ),
    Entry(
        "arith-emulate-wide-int",
        (),
        list(dict.fromkeys(_WIDE_INTEGERS.values())),
        list(_WIDE_INTEGERS),
        weight=0.7,
        mixes=False,
        promises=Promises(liberties=(liberties.ROUNDS_TWICE, liberties.NARROW_INDEX)),
        suits=_WIDE_INTEGERS,
        rewrites=_EMULATED,
    ),
    Entry(
        "arith-emulate-unsupported-floats",
        (),
        ["math-halves"],
        [f"source-types={types} target-type={wide}" for types, wide in (("f16,bf16", "f32"), ("f16,bf16,f32", "f64"))],
        weight=0.5,
        promises=Promises(liberties=(liberties.SPLITS_FMA, liberties.ROUNDS_TWICE)),
        grants=[liberties.SKIPS_ROUNDING],
    ),
    Entry(
        "math-expand-ops",
        (),
        ["math"],
        ["", "", "", "ops=ctlz,ceil,round,roundeven,fpowi,rsqrt", "ops=tanh,tan,powf,exp2,acosh,atanh,cosh,fma"],
        weight=1.5,
        promises=_SPLITS_FMA,
    ),
    Entry("math-uplift-to-fma", (), ["math-contracted"], weight=0.2),
    Entry(
        "math-extend-to-supported-types",
        (),
        ["math"],
        ["", "target-type=f64", "extra-types=f16"],
        weight=0.3,
        promises=_SPLITS_FMA,
    ),
    Entry("convert-math-to-funcs", (), ["math-powers"], ["", "convert-ctlz=true"], weight=0.4),
    Entry("lower-vector-mask", FUNCTION, ["vectors-masks"], weight=0.5),
    Entry(
        "lower-vector-multi-reduction",
        FUNCTION,
        ["vectors-reductions"],
        ["", "lowering-strategy=inner-reduction"],
        weight=0.4,
    ),
    Entry(
        "convert-vector-to-scf",
        FUNCTION,
        ["vectors-transfers"],
        [
            f"{unroll}{more}".strip()
            for unroll in ("full-unroll=true ", "")
            for more in ("", "lower-tensors=true", "lower-scalable=true", "target-rank=2", "target-rank=0")
        ],
        weight=1.2,
    ),
    Entry("lift-cf-to-scf", FUNCTION, ["graphs"], avoids={"unreachable": 0.3}),
    Entry(
        "convert-scf-to-cf",
        FUNCTION,
        ["regions", "branches", "loops", "parallel"],
        avoids=_NO_SINGLE_BLOCK,
        settles=(contracts.BRANCHES_IN_SCF,),
        contract=(contracts.UNLOWERED_AFFINE,),
    ),
    Entry("fold-memref-alias-ops", FUNCTION, ["views"]),
    Entry(
        "scf-for-loop-peeling",
        FUNCTION,
        ["loops"],
        ["", "peel-front=true", "skip-partial=false"],
        modes=["peel-front"],
        rewrites=["scf.for"],
    ),
    Entry("scf-for-loop-range-folding", FUNCTION, ["scaled", "scaled", "loops"]),
    Entry("scf-for-loop-specialization", FUNCTION, ["tiles"], rewrites=["scf.for"]),
    Entry("scf-for-to-while", FUNCTION, ["loops"]),
    Entry("affine-loop-coalescing", FUNCTION, ["nests"], rewrites=["scf.for", "affine.for"]),
    Entry(
        "scf-parallel-loop-tiling",
        FUNCTION,
        ["parallel"],
        [
            f"parallel-loop-tile-sizes={sizes}{bounds}"
            for sizes in ("2", "3,2")
            for bounds in ("", " no-min-max-bounds=true")
        ],
        modes=["no-min-max-bounds"],
        rewrites=["scf.parallel"],
    ),
    Entry("scf-parallel-loop-fusion", FUNCTION, ["parallel"]),
    Entry("scf-forall-to-for", FUNCTION, ["forall", "forall", "tensors-loops"], weight=0.2),
    Entry("scf-forall-to-parallel", FUNCTION, ["forall"], weight=0.2),
    Entry(
        "affine-loop-fusion",
        FUNCTION,
        ["affine-pairs"],
        _FUSION,
        promises=_ALLOCATES,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry(
        "affine-loop-tile",
        FUNCTION,
        ["affine-bands"],
        ["tile-size=2", "tile-size=3", "tile-sizes=3,2", "tile-size=2 separate"],
        weight=0.5,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry(
        "affine-loop-unroll",
        FUNCTION,
        ["affine-carried", "affine-carried", "affine"],
        [
            *("unroll-factor=2", "unroll-factor=3", "unroll-factor=4", "unroll-factor=3 cleanup-unroll"),
            *(
                "unroll-factor=-1",
                "unroll-full",
                "unroll-factor=4 unroll-up-to-factor",
                "unroll-factor=2 unroll-num-reps=2",
            ),
        ],
        weight=0.5,
        moves_accesses=True,
    ),
    Entry(
        "affine-loop-unroll-jam",
        FUNCTION,
        ["affine-independent"],
        ["unroll-jam-factor=2", "unroll-jam-factor=3"],
        weight=0.3,
        mixes=False,
        contract=(*_DEPENDENCES, contracts.DEPENDENT_TRIPS),
        moves_accesses=True,
    ),
    Entry(
        "affine-loop-normalize",
        FUNCTION,
        ["affine", "affine-carried"],
        ["", "promote-single-iter"],
        weight=0.3,
        moves_accesses=True,
    ),
    Entry(
        "affine-loop-invariant-code-motion",
        FUNCTION,
        ["affine-bodies", "affine"],
        weight=0.5,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry("affine-scalrep", FUNCTION, ["affine-bodies"], weight=0.5, moves_accesses=True),
    Entry(
        "affine-parallelize",
        FUNCTION,
        ["affine", "affine-carried"],
        ["", "parallel-reductions", "max-nested=1"],
        weight=0.4,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry(
        "affine-data-copy-generate",
        FUNCTION,
        ["affine"],
        ["generate-dma=false fast-mem-space=0"],
        weight=0.3,
        promises=_ALLOCATES,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry(
        "affine-super-vectorize",
        FUNCTION,
        ["affine-vectors", "vectors-loops"],
        [
            "virtual-vector-size=4",
            "virtual-vector-size=2",
            "virtual-vector-size=2 vectorize-reductions",
            "virtual-vector-size=2,2",
        ],
        weight=0.4,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry("affine-simplify-structures", FUNCTION, ["affine-maps"], weight=0.5),
    Entry("affine-simplify-min-max", FUNCTION, ["affine-maps"], weight=0.2),
    Entry("affine-expand-index-ops", FUNCTION, ["affine-indices"], weight=0.2),
    Entry("affine-raise-from-memref", FUNCTION, ["affine-foreign", "views"], weight=0.2),
    Entry(
        "lower-affine",
        FUNCTION,
        ["affine", "affine-maps", "affine-indices", "affine-carried"],
        weight=0.3,
        settles=(*AFFINE_FEATURES, contracts.AFFINE_LEFT, contracts.UNLOWERED_AFFINE),
    ),
    Entry("normalize-memrefs", (), ["affine-layouts"], weight=0.2, mixes=False, moves_accesses=True),
    Entry("expand-strided-metadata", FUNCTION, ["views", "memrefs"], weight=0.4),
    Entry("flatten-memref", (), ["views", "memrefs"], weight=0.3),
    Entry("expand-realloc", FUNCTION, ["memrefs"], ["", "emit-deallocs=false"], weight=0.2, promises=_ALLOCATES),
    Entry("memref-expand", FUNCTION, ["memrefs"], weight=0.2),
    Entry("buffer-hoisting", FUNCTION, ["buffers"], mixes=False, contract=_HOISTING),
    Entry("buffer-loop-hoisting", FUNCTION, ["buffer-loops"], mixes=False, contract=_HOISTING),
    Entry(
        "promote-buffers-to-stack",
        FUNCTION,
        ["buffers", "buffer-loops"],
        ["", "max-alloc-size-in-bytes=8"],
        mixes=False,
        contract=_HOISTING,
    ),
    Entry(
        "buffer-deallocation",
        FUNCTION,
        ["buffers", "buffers", "buffer-loops"],
        avoids={"rewrite": 0, "returned-buffers": 0},
        mixes=False,
        promises=Promises(frees_everything=True),
        contract=(contracts.FREES, contracts.NESTED, contracts.RETURNS, contracts.REWRITES),
    ),
    _OWNERSHIP,
    _PIPELINE,
    *(
        Entry(
            name,
            FUNCTION,
            _OWNERSHIP.profiles,
            avoids=_OWNERSHIP.avoids,
            mixes=False,
            contract=(contracts.NESTED,),
            prelude=(before.variants()[0],),
        )
        for name, before in (
            ("buffer-deallocation-simplification", _OWNERSHIP),
            ("optimize-allocation-liveness", _PIPELINE),
        )
    ),
]
CATALOGUE = {entry.name: entry for entry in (*_ENTRIES, *TENSOR_PASSES, *LOWERING_PASSES)}
_PRELUDES = {**PRELUDES, "llvm-lowered": TO_LLVM_OPS}
CANONICALIZE = CATALOGUE["canonicalize"].variants()[0]


def _entries(pipeline: Pipeline) -> list[tuple[Pass, Entry]]:
    return [(each, CATALOGUE[each.name]) for each in pipeline if each.name in CATALOGUE]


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
        + tuple(liberty for each, entry in _entries(pipeline) for liberty in _optional_liberties(each, entry)),
    )


def lowers(pipeline: Pipeline) -> bool:
    """Whether it makes ops of the llvm dialect."""
    return any(re.search("(to|lower)-llvm|llvm-pipeline", each.name) for each in pipeline)


def is_upstream(pipeline: Pipeline) -> bool:
    """We know each of its passes, and none does what the program tells it."""
    return all(each.name in CATALOGUE and not CATALOGUE[each.name].runs_schedule for each in pipeline)


def _with_settled(pipeline: Pipeline) -> Iterator[tuple[Pass, Entry, set[str]]]:
    """Each with what the passes before it have settled."""
    settled: set[str] = set()
    for each, entry in _entries(pipeline):
        yield each, entry, set(settled)
        settled.update(entry.settles)


def contract_of(pipeline: Pipeline) -> list[str]:
    return [
        term
        for each, entry, settled in _with_settled(pipeline)
        for term in (
            *entry.contract,
            *(term for option, term in entry.contract_under.items() if option in _switched_on(each)),
        )
        if term not in settled
    ]


def prelude_for(pipeline: Pipeline, profile: str) -> Pipeline:
    """The passes whose output a generated program is to be."""
    return _PRELUDES.get(profile, ()) + tuple(each for _, entry in _entries(pipeline[:1]) for each in entry.prelude)


def closed_forms_for(pipeline: Pipeline) -> int:
    return min((CATALOGUE[each.name].closed_forms if each.name in CATALOGUE else 0 for each in pipeline), default=0)


def moves_accesses(pipeline: Pipeline) -> bool:
    return any(entry.moves_accesses for _, entry in _entries(pipeline))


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
