"""Linalg's named ops, a row each.

A row gives the loops in order, a letter each, and then the letters that index each operand; `-` is none. A loop that
the output lacks is a reduction. Where `H` is a loop, the `h` of the first operand stands for
`h * stride + H * dilation`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..ir.affine import AffineMap, Binary, Expr, Input
from .linalg_bodies import UNARY_FUNCTIONS

_NEVER = 10**6


class Named(NamedTuple):
    indices: str
    """Empty for an op of any rank, whose operands are scalars or have the shape of its output."""
    formula: str
    """See `linalg_bodies.described`. Empty where the body that the op carries is all we know."""
    inputs: int = 0
    """For an op of any rank."""
    function: str = ""
    """The attribute that names the function of its formula."""
    is_unsigned: bool = False
    since: int = 0
    until: int = 1000
    """The releases that have it."""
    casts: int = _NEVER
    """The first release in which it takes a `cast`."""
    maps: int = _NEVER
    """The same for `indexing_maps`."""

    @property
    def loops(self) -> str:
        return self.indices.partition(":")[0]

    @property
    def operands(self) -> list[str]:
        return [each.strip("-") for each in self.indices.split()[1:]]

    @property
    def windows(self) -> list[str]:
        """The loops along which a window slides."""
        return [letter for letter in "dhw" if letter.upper() in self.loops]


def _term(loop: Expr, factor: int) -> Expr:
    return loop if factor == 1 else Binary("*", loop, factor)


@lru_cache(maxsize=1024)
def maps_of(named: Named, strides: Sequence[int] = (), dilations: Sequence[int] = ()) -> tuple[AffineMap, ...]:
    loops: dict[str, Expr] = {letter: Input(position) for position, letter in enumerate(named.loops)}
    ones = [1] * len(named.windows)
    slid = loops | {
        letter: Binary("+", _term(loops[letter], stride), _term(loops[letter.upper()], dilation))
        for letter, stride, dilation in zip(named.windows, strides or ones, dilations or ones, strict=True)
    }
    return tuple(
        AffineMap(len(loops), len(loops), tuple((loops if position else slid)[letter] for letter in letters))
        for position, letters in enumerate(named.operands)
    )


_CONTRACTIONS = {
    "dot": "k: k k -",
    "matvec": "mk: mk k m",
    "vecmat": "nk: k kn n",
    "batch_matvec": "bmk: bmk bk bm",
    "batch_vecmat": "bnk: bk bkn bn",
    "mmt4d": "mnkxyz: mkxz nkyz mnxy",
    "batch_mmt4d": "bmnkxyz: bmkxz bnkyz bmnxy",
    "quantized_matmul": "mnk: mk kn - - mn",
    "quantized_batch_matmul": "bmnk: bmk bkn - - bmn",
    "conv_1d": "wW: w W w",
    "conv_2d": "hwHW: hw HW hw",
    "conv_3d": "dhwDHW: dhw DHW dhw",
    "conv_1d_nwc_wcf": "nwfWc: nwc Wcf nwf",
    "conv_1d_ncw_fcw": "nfwcW: ncw fcW nfw",
    "conv_2d_nhwc_hwcf": "nhwfHWc: nhwc HWcf nhwf",
    "conv_2d_nhwc_fhwc": "nhwfHWc: nhwc fHWc nhwf",
    "conv_2d_nchw_fchw": "nfhwcHW: nchw fcHW nfhw",
    "conv_2d_ngchw_fgchw": "ngfhwcHW: ngchw fgcHW ngfhw",
    "conv_2d_ngchw_gfchw": "ngfhwcHW: ngchw gfcHW ngfhw",
    "conv_2d_nhwgc_gfhwc": "nhwgfHWc: nhwgc gfHWc nhwgf",
    "conv_3d_ndhwc_dhwcf": "ndhwfDHWc: ndhwc DHWcf ndhwf",
    "conv_3d_ncdhw_fcdhw": "nfdhwcDHW: ncdhw fcDHW nfdhw",
    "depthwise_conv_1d_nwc_wc": "nwcW: nwc Wc nwc",
    "depthwise_conv_1d_ncw_cw": "nwcW: ncw cW ncw",
    "depthwise_conv_1d_nwc_wcm": "nwcmW: nwc Wcm nwcm",
    "depthwise_conv_2d_nhwc_hwc": "nhwcHW: nhwc HWc nhwc",
    "depthwise_conv_2d_nchw_chw": "nhwcHW: nchw cHW nchw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwcmHW: nhwc HWcm nhwcm",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwDHWc: ndhwc DHWc ndhwc",
    "depthwise_conv_3d_ncdhw_cdhw": "ndhwDHWc: ncdhw cDHW ncdhw",
    "depthwise_conv_3d_ndhwc_dhwcm": "ndhwmDHWc: ndhwc DHWcm ndhwcm",
}
_QUANTIZED = (
    *(f"conv_2d_{layout}" for layout in ("nhwc_hwcf", "nhwc_fhwc", "nchw_fchw", "ngchw_gfchw", "nhwgc_gfhwc")),
    *("conv_3d_ndhwc_dhwcf", "depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nhwc_hwcm"),
)
_SINCE_20 = ("conv_2d_nhwgc_gfhwc", "conv_2d_nhwgc_gfhwc_q", "conv_2d_nchw_fchw_q")
_POOLED = {"sum": "add", "max": "max_signed", "min": "min_signed"} | {
    name: name for name in ("max_unsigned", "min_unsigned")
}
_POOLS = {
    "nwc": ("nwcW: nwc W nwc", _POOLED),
    "ncw": ("ncwW: ncw W ncw", ("sum", "max")),
    "nhwc": ("nhwcHW: nhwc HW nhwc", _POOLED),
    "nchw": ("nchwHW: nchw HW nchw", ("sum", "max")),
    "ndhwc": ("ndhwcDHW: ndhwc DHW ndhwc", ("sum", "max", "min")),
}
_BINARY = {name: name for name in ("add", "sub", "mul", "div", "div_unsigned", "powf")}

NAMED = {
    **{name: Named(indices, "contract") for name, indices in _CONTRACTIONS.items()},
    **{f"{name}_q": Named(re.sub(r"(\S+)$", r"- - \1", _CONTRACTIONS[name]), "contract") for name in _QUANTIZED},
    **{
        f"pooling_{layout}_{kind}": Named(indices, f"pool {_POOLED[kind]}", is_unsigned=kind.endswith("unsigned"))
        for layout, (indices, kinds) in _POOLS.items()
        for kind in kinds
    },
    "matmul": Named("mnk: mk kn mn", "contract", casts=0, maps=20),
    "matmul_transpose_a": Named("mnk: km kn mn", "contract", until=21, casts=0),
    "matmul_transpose_b": Named("mnk: mk nk mn", "contract", until=21, casts=0),
    "batch_matmul": Named("bmnk: bmk bkn bmn", "contract", casts=21, maps=21),
    "batch_matmul_transpose_a": Named("bmnk: bkm bkn bmn", "contract", until=21),
    "batch_matmul_transpose_b": Named("bmnk: bmk bnk bmn", "contract", until=21),
    "batch_reduce_matmul": Named("bmnk: bmk bkn mn", "contract", casts=21, maps=21),
    "contract": Named("mnk: mk kn mn", "contract", since=21, casts=0, maps=0),
    "fill_rng_2d": Named("mn: - - - mn", ""),
    "fill": Named("", "copy", 1),
    "copy": Named("", "copy", 1, casts=0),
    "select": Named("", "apply select", 3, until=22),
    "reciprocal": Named("", "", 1, until=22),
    **{name: Named("", f"apply {name}", 1, until=22) for name in UNARY_FUNCTIONS},
    **{
        name: Named("", f"apply {function}", 2, until=22)
        for name, function in (_BINARY | {"max": "max_signed", "min": "min_signed"}).items()
    },
    "elemwise_unary": Named("", "convert exp", 1, "fun", until=20, casts=0),
    "elemwise_binary": Named("", "convert add", 2, "fun", until=20, casts=0),
    "elementwise": Named("", "apply add", 2, "kind", since=21, maps=0),
}
NAMED.update({name: NAMED[name]._replace(since=20) for name in _SINCE_20})
