"""The catalogue's rows for the expansions of arith, math and vector ops."""

from ...oracle.execution.differences import Promises
from ...oracle.models import liberties
from .entry import FUNCTION, Entry
from .pipeline import Pass

_EXPANDED_TYPES = [f"include-{type}=true" for type in ("bf16", "f4e2m1", "f8e8m0")]
_EXPANDED_OPS = ["include-min-max-f=true include-min-max-i=true", "include-flush-denormals=true"]
_WIDE_INTEGERS = {f"widest-int-supported={width}": f"math-i{2 * width}" for width in (32, 8, 64)}
_EMULATED = [
    f"arith.{name}"
    for names in ("addi subi muli shli shrsi shrui minsi maxsi minui maxui cmpi", "sitofp uitofp fptosi fptoui")
    for name in names.split()
]
_EMULATES = Promises(liberties=(liberties.ROUNDS_TWICE, liberties.NARROW_INDEX))
_SPLITS_FMA = Promises(liberties=(liberties.SPLITS_FMA,))

VECTOR_PASSES = [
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
        promises=_EMULATES,
        suits=_WIDE_INTEGERS,
        rewrites=_EMULATED,
    ),
    Entry(
        "memref-emulate-wide-int",
        (),
        ["memory"],
        weight=0.1,
        mixes=False,
        promises=_EMULATES,
        stands_for=[Pass("arith-emulate-wide-int", "", ())],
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
]
