"""The catalogue's rows for loops and branches, affine or not."""

from ...oracle.execution.differences import Promises
from ...oracle.models import contracts
from .entry import FUNCTION, Entry
from .lowering_passes import AFFINE_FEATURES

# These ops take a single block, so the scf ops inside them cannot be lowered to branches.
_NO_SINGLE_BLOCK = {"affine-for": 0, "affine-if": 0, "alloca-scope": 0.1}
# Affine analysis takes two memref arguments for two buffers.
_DEPENDENCES = (contracts.ALIASES,)
_ALLOCATES = Promises(may_leak=True)
_FUSION = [
    *("", "mode=producer", "mode=sibling"),
    *(f"{prefix}{option}" for prefix in ("", "fusion-") for option in ("maximal", "compute-tolerance=4")),
]

LOOP_PASSES = [
    Entry("lift-cf-to-scf", FUNCTION, ["graphs", "graphs", "default"], avoids={"unreachable": 0.3}),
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
    Entry("affine-loop-coalescing", FUNCTION, ["nests", "affine-symbolic"], rewrites=["scf.for", "affine.for"]),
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
        ["affine-pairs", "affine-pairs", "affine-symbolic"],
        _FUSION,
        promises=_ALLOCATES,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry(
        "affine-loop-tile",
        FUNCTION,
        ["affine-bands", "affine-overlooked"],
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
        weight=0.6,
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
        ["affine-bodies", "affine-overlooked", "affine"],
        weight=0.5,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry("affine-scalrep", FUNCTION, ["affine-bodies", "affine-overlooked"], weight=0.8, moves_accesses=True),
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
        ["affine", "affine-overlooked"],
        ["generate-dma=false fast-mem-space=0"],
        weight=0.3,
        promises=_ALLOCATES,
        contract=_DEPENDENCES,
        moves_accesses=True,
    ),
    Entry(
        "affine-super-vectorize",
        FUNCTION,
        ["affine-vectors", "vectors-loops", "affine-overlooked"],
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
    Entry("affine-simplify-structures", FUNCTION, ["affine-maps"], weight=1),
    Entry("affine-simplify-min-max", FUNCTION, ["affine-maps"], weight=0.2),
    Entry("affine-expand-index-ops", FUNCTION, ["affine-indices"], weight=0.2),
    Entry("affine-raise-from-memref", FUNCTION, ["affine-foreign", "views"], weight=0.2),
    Entry(
        "lower-affine",
        FUNCTION,
        ["affine", "affine-maps", "affine-indices", "affine-carried", "ranges-affine", "affine-parallel"],
        weight=0.3,
        settles=(*AFFINE_FEATURES, contracts.AFFINE_LEFT, contracts.UNLOWERED_AFFINE),
    ),
]
