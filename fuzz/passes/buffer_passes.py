"""The catalogue's rows for memrefs and buffer placement."""

from dataclasses import replace

from ...oracle.execution.differences import Promises
from ...oracle.models import contracts
from .entry import FUNCTION, Entry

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
_ALLOCATES = Promises(may_leak=True)

BUFFER_PASSES = [
    Entry("normalize-memrefs", (), ["affine-layouts"], weight=0.2, mixes=False, moves_accesses=True),
    Entry("expand-strided-metadata", FUNCTION, ["views", "memrefs"], weight=0.4),
    Entry("flatten-memref", (), ["views", "memrefs"], weight=0.3),
    # Each shrink between static sizes ends in invalid IR, and so hides the rest of its program from the later passes.
    Entry(
        "expand-realloc",
        FUNCTION,
        ["memrefs"],
        ["", "emit-deallocs=false"],
        weight=0.2,
        avoids={"static-shrinks": 0.15},
        promises=_ALLOCATES,
    ),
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
