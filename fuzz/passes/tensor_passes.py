"""The catalogue's rows for tensors, linalg and bufferization."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...oracle.execution.differences import Promises
from ...oracle.models import contracts, liberties
from .entry import FUNCTION, Entry
from .pipeline import Pass, Pipeline

_BOUNDARIES, _LOOPS = "bufferize-function-boundaries", "allow-return-allocs-from-loops"
_IDENTITY = "function-boundary-type-conversion=identity-layout-map"
_UNKNOWN_IDENTITY = "unknown-type-conversion=identity-layout-map"
_BUFFERIZING = [
    *(f"{_BOUNDARIES} {_LOOPS} {more}".strip() for more in ("", "", "", "allow-unknown-ops", "copy-before-write")),
    *(f"{_BOUNDARIES} {_LOOPS} analysis-heuristic={name}" for name in ("top-down", "bottom-up-from-terminators")),
    f"{_BOUNDARIES} {_LOOPS} analysis-heuristic=fuzzer analysis-fuzzer-seed=23",
    f"{_BOUNDARIES} {_LOOPS} {_IDENTITY}",
    f"{_BOUNDARIES} {_LOOPS} function-boundary-type-conversion=fully-dynamic-layout-map buffer-alignment=8",
    _BOUNDARIES,
    f"{_LOOPS} {_UNKNOWN_IDENTITY}",
    f"{_LOOPS} dialect-filter=tensor,linalg,bufferization allow-unknown-ops",
    _LOOPS,
]
_RESHAPES = [f"tensor.{name}" for name in ("cast", "reshape", "expand_shape", "collapse_shape")]
PRELUDES: dict[str, Pipeline] = {
    "tensors-bufferized": (Pass("one-shot-bufferize", f"{_BOUNDARIES} {_LOOPS} {_IDENTITY}", ()),),
    "linalg-bufferized": (Pass("one-shot-bufferize", f"{_BOUNDARIES} {_LOOPS}", ()),),
}
"""By profile: what its programs go through before the pass under test."""


def _row(name: str, profiles: str, options: Sequence[str] = ("",), weight: float = 0.3, **rest: Any) -> Entry:
    """Few other passes act on their programs, so they stay out of random pipelines."""
    return Entry(name, rest.pop("nesting", FUNCTION), profiles.split(), options, weight, mixes=False, **rest)


_ONE_SHOT = _row(
    "one-shot-bufferize",
    "tensors tensors-loops tensors tensors-graphs tensors tensors-slices tensors linalg tensors-shapes",
    _BUFFERIZING,
    5,
    nesting=(),
    promises=Promises(
        may_leak=True, liberties=(liberties.gives_up_a_buffer, liberties.reads_a_blank, liberties.has_poison_sizes)
    ),
    avoids={f"tensor-{name}": 0 for name in ("arith", "gather", "scatter", "pack", "unpack", "bitcast")},
    contract=(contracts.ALIASES,),
    contract_under={_BOUNDARIES: contracts.ODD_FUNCTIONS},
    suits={_UNKNOWN_IDENTITY: "tensors-graphs"},
)
TENSOR_PASSES = [
    _row("linalg-fuse-elementwise-ops", "linalg", weight=1.2),
    _row("linalg-fold-unit-extent-dims", "linalg linalg tensors-shapes", ["", "use-rank-reducing-slices"], 0.8),
    _row("linalg-generalize-named-ops", "linalg-named", weight=0.4),
    _row("linalg-specialize-generic-ops", "linalg-lookalikes", weight=1.5),
    _row(
        "linalg-morph-ops",
        "linalg-named",
        ["named-to-category", "named-to-category category-to-generic", "named-to-generic"],
        0.2,
    ),
    _row("linalg-inline-scalar-operands", "linalg"),
    _row("linalg-fold-into-elementwise", "linalg-elementwise", weight=0.2),
    _row("linalg-detensorize", "linalg-scalars", ["aggressive-mode", ""], 0.2),
    _row(
        "linalg-block-pack-matmul",
        "linalg-matmuls",
        [
            *("block-factors=2,2,2", "block-factors=2,1,3 mnk-order=2,0,1", "block-factors=1,2,2 allow-padding=false"),
            "block-factors=2,3,2 lhs-transpose-outer-blocks lhs-transpose-inner-blocks",
            "block-factors=2,2,2 mnk-padded-multiples=4,2,4 rhs-transpose-outer-blocks=false",
        ],
        0.2,
    ),
    *(_row(name, "linalg-named", weight=0.1) for name in ("simplify-depthwise-conv", "linalg-named-op-conversion")),
    _row("convert-elementwise-to-linalg", "tensors-arith", weight=0.15, settles=["tensor-arith"]),
    _row("convert-tensor-to-linalg", "tensors-padding", weight=0.15, nesting=()),
    *(_row(f"convert-linalg-to-{each}loops", "linalg-bufferized") for each in ("", "affine-", "parallel-")),
    _row("fold-tensor-subset-ops", "tensors-slices tensors-slices tensors-loops", weight=0.6),
    _row("loop-invariant-subset-hoisting", "tensors-subsets", weight=0.6),
    *(_row(f"resolve-{each}shaped-type-result-dims", "tensors-sizes", weight=0.15) for each in ("", "ranked-")),
    _row("reify-result-shapes", "tensors-sizes", weight=0.15),
    _row("eliminate-empty-tensors", "tensors-empties", weight=0.8, nesting=(), rewrites=_RESHAPES),
    _row("empty-tensor-to-alloc-tensor", "tensors-empties", weight=0.05),
    _ONE_SHOT,
    replace(
        _ONE_SHOT,
        name="sparsification-and-bufferization",
        profiles=["tensors", "linalg", "tensors-loops"],
        options=[""],
        weight=0.2,
        promises=replace(_ONE_SHOT.promises, liberties=(*_ONE_SHOT.promises.liberties, liberties.may_hoist_a_blank)),
        contract=(contracts.ALIASES, contracts.ODD_FUNCTIONS),
        stands_for=[
            Pass(_ONE_SHOT.name, f"{_BOUNDARIES} {_IDENTITY} {_UNKNOWN_IDENTITY} allow-unknown-ops", ()),
            Pass("loop-invariant-code-motion", "", FUNCTION),
        ],
    ),
    _row(
        "buffer-results-to-out-params",
        "tensors-results tensors-results tensors-bufferized",
        [
            "",
            "hoist-static-allocs",
            "hoist-dynamic-allocs",
            "hoist-static-allocs modify-public-functions add-result-attr",
        ],
        0.5,
        nesting=(),
        promises=Promises(may_leak=True),
        contract=(contracts.REWRITES_RESULT,),
        modes=["hoist-static-allocs", "hoist-dynamic-allocs"],
    ),
    _row(
        "drop-equivalent-buffer-results",
        "tensors-results tensors-bufferized",
        weight=0.2,
        nesting=(),
        promises=Promises(drops_results=True),
    ),
    _row(
        "transform-interpreter",
        "linalg-schedules linalg-schedules tensors-schedules",
        weight=6,
        nesting=(),
        promises=Promises(may_leak=True),
        contract=(contracts.SHARED_REDUCTION, contracts.PADDING_COUNTS),
        runs_schedule=True,
    ),
]
