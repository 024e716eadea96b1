"""The catalogue's rows for the conversions to the llvm dialect, and whole pipelines that end there."""

import random
from collections.abc import Sequence
from functools import cache
from typing import Any

from ...oracle.execution.differences import Promises
from ...oracle.models import contracts, liberties
from .entry import Entry
from .pipeline import Pass, Pipeline, parse_pipeline

_WIDE_INDICES = "force-32bit-vector-indices=false"
_FORMULAS = Promises(liberties=(liberties.BY_FORMULA,))
_LANES_IN_MEMORY = (contracts.PACKED_LANES, contracts.STRIDED_LANES)
AFFINE_FEATURES = ("affine-for", "affine-if", "affine-access", "affine-apply", "affine-bounds")
_NOT_IN_LIBM = "isnan isinf isfinite isnormal absi ctlz cttz ctpop ipowi fpowi copysign clampf sincos"
_VECTOR_OPTIONS = [
    *("", "", "reassociate-fp-reductions"),
    *(f"vector-contract-lowering={way}" for way in ("outerproduct", "parallelarith", "llvmintr", "matmul")),
    *(f"vector-transpose-lowering={way}" for way in ("shuffle1d", "llvmintr", "flat")),
]


def _row(name: str, profiles: str, options: Sequence[str] = ("",), weight: float = 0.3, **rest: Any) -> Entry:
    rest["avoids"] = dict.fromkeys((*AFFINE_FEATURES, "graph-regions"), 0.0) | rest.get("avoids", {})
    rest["contract"] = (contracts.AFFINE_LEFT, *rest.get("contract", ()))
    return Entry(name, (), [f"lowering-{each}" for each in profiles.split()], options, weight, lowers=True, **rest)


LOWERING_PASSES = [
    _row("convert-arith-to-llvm", "arith floats vectors floats scalars", weight=0.6),
    _row("convert-index-to-llvm", "index", weight=0.2),
    _row("convert-math-to-llvm", "math", ["", "approximate-log1p=false"], promises=_FORMULAS),
    _row(
        "convert-math-to-libm",
        "math",
        weight=0.15,
        promises=Promises(liberties=(liberties.SPLITS_FMA,)),
        avoids={"small-floats": 0} | {f"math-{each}": 0 for each in _NOT_IN_LIBM.split()},
    ),
    _row("convert-cf-to-llvm", "calls", weight=0.1),
    _row("convert-ub-to-llvm", "scalars vectors", weight=0.05),
    _row("convert-func-to-llvm", "calls", ["", "", "", "use-bare-ptr-memref-call-conv"]),
    _row(
        "finalize-memref-to-llvm",
        "memrefs memrefs buffers",
        ["", "", "use-aligned-alloc", "use-generic-functions"],
        0.8,
        contract=(contracts.BRANCHES_IN_SCF,),
    ),
    _row(
        "convert-vector-to-llvm",
        "transfers reductions shapes masks vectors",
        [f"{_WIDE_INDICES} {more}".strip() for more in _VECTOR_OPTIONS],
        2,
        contract=_LANES_IN_MEMORY,
        liberties_unless={_WIDE_INDICES: liberties.has_a_wide_bound},
        liberties_under={"use-vector-alignment": liberties.accesses_a_vector},
    ),
    _row(
        "convert-to-llvm",
        "scalars memrefs vectors calls math",
        ["", "dynamic=true"],
        0.5,
        promises=_FORMULAS,
        contract=(*_LANES_IN_MEMORY, contracts.BRANCHES_IN_SCF),
        stands_for=[
            Pass("finalize-memref-to-llvm", "", ()),
            *(
                Pass(f"convert-{each}-to-llvm", "", ())
                for each in ("arith", "index", "math", "cf", "func", "ub", "vector")
            ),
        ],
    ),
]

_BUFFERIZE = "bufferize-function-boundaries allow-return-allocs-from-loops allow-unknown-ops"
_TO_BRANCHES = "expand-realloc,memref-expand,expand-strided-metadata,lower-affine,convert-scf-to-cf"
_CONVERSIONS = "finalize-memref-to-llvm,convert-index-to-llvm,convert-arith-to-llvm,convert-cf-to-llvm"
_ANYWHERE = "func.func(canonicalize),cse,sccp"
_STAGES = (
    ("", f"{_ANYWHERE},inline,func.func(linalg-fuse-elementwise-ops,linalg-generalize-named-ops)"),
    (
        f"func.func(lower-affine,lift-cf-to-scf,convert-elementwise-to-linalg),one-shot-bufferize{{{_BUFFERIZE}}}",
        _ANYWHERE,
    ),
    (
        "func.func(convert-linalg-to-loops,scf-forall-to-for)",
        f"{_ANYWHERE},func.func(loop-invariant-code-motion,fold-memref-alias-ops,affine-scalrep)",
    ),
    ("func.func(lower-vector-mask,lower-vector-multi-reduction,convert-vector-to-scf{full-unroll=true})", "cse"),
    (f"convert-math-to-funcs,affine-expand-index-ops,{_TO_BRANCHES}", f"{_ANYWHERE},func.func(arith-expand,mem2reg)"),
    (f"convert-vector-to-llvm{{{_WIDE_INDICES}}},convert-math-to-llvm", "convert-math-to-libm"),
    (f"{_CONVERSIONS},convert-ub-to-llvm,convert-func-to-llvm", ""),
    ("reconcile-unrealized-casts", "canonicalize,cse,inline,sroa,mem2reg"),
)
"""The passes that it takes to get there, each group with those that may follow it."""
_FIRST_WITHOUT_TENSORS = 3
_WHOLE = "scalars memrefs vectors calls affine tensors math transfers linalg buffers"
WHOLE_PROFILES = ["lowering", *(f"lowering-{each}" for each in _WHOLE.split())]


@cache
def _passes(text: str) -> Pipeline:
    return parse_pipeline(f"builtin.module({text})") if text else ()


def whole_lowering(*, tensors: bool = True, seed: int | None = None) -> Pipeline:
    """With a `seed`, optional passes are mixed in."""
    chance = random.Random(seed)
    stages = [_STAGES[0], *_STAGES[1 if tensors else _FIRST_WITHOUT_TENSORS :]]
    return tuple(
        each
        for needed, optional in stages
        for each in (
            *_passes(needed),
            *(each for each in _passes(optional) if seed is not None and chance.random() < 0.2),
        )
    )


TO_LLVM_OPS = _passes(f"{_TO_BRANCHES},{_CONVERSIONS},convert-ub-to-llvm,reconcile-unrealized-casts")
"""It leaves the functions and their signatures as they are."""
