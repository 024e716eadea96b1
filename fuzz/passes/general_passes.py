"""The catalogue's rows for the passes that work on any dialect, and for range analysis."""

from ...oracle.execution.differences import Promises
from .entry import FUNCTION, Entry

_WHOLE_PROGRAM = Promises(knows_callers=True)

GENERAL_PASSES = [
    Entry("cse", (), ["cse", "cse", "cse", "vectors", "cse", "cse", "tensors", "cse", "llvm", "vectors-twins"]),
    Entry(
        "canonicalize",
        FUNCTION,
        [
            *("default", "vectors-shapes", "tensors-shapes", "scalars", "vectors-transfers", "graphs", "tensors-loops"),
            *("regions", "vectors", "tensors-padding", "scalars", "vectors-reductions", "linalg", "loops", "math"),
            *("tensors", "views", "vectors-masks", "tensors-slices", "memory", "linalg-bufferized"),
            *("llvm-values", "idioms", "llvm-lowered", "vectors-masked-tensors", "affine-symbolic", "vectors-shapes"),
        ],
        ["", "region-simplify=aggressive", "top-down=false", "region-simplify=disabled"],
        weight=28,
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
    Entry("loop-invariant-code-motion", FUNCTION, ["invariants", "loops", "nests", "invariants", "tensors"]),
    Entry("control-flow-sink", FUNCTION, ["branches"]),
    Entry("mem2reg", FUNCTION, ["memory", "llvm", "memory", "llvm-slots"], ["", "region-simplify=false"], weight=1.6),
    Entry("sroa", FUNCTION, ["memory", "llvm-slots", "memory", "llvm"], weight=1.6),
    Entry(
        "int-range-optimizations",
        (),
        ["ranges", "vectors-ranges", "ranges-affine", "ranges", "graphs", "loops", "ranges", "calls"],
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
]
