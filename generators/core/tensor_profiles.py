"""The profiles of tensors and linalg."""

from collections.abc import Mapping
from dataclasses import replace

from ...oracle.execution.reference import COVERING
from .kind import Tuning
from .profile import Profile, times

_SLICES = {"tensor-slice": 4, "tensor-put-slice": 4}
_RESHAPES = {"tensor-cast": 3, "tensor-collapse": 3, "tensor-expand": 3, "tensor-reshape": 2}
_PACKS = {"tensor-pad": 4, "tensor-pack": 3, "tensor-unpack": 3}
_FILLS = {"linalg-fresh-fill": 3, "linalg-fill": 1, "linalg-copy": 2, "linalg-transpose": 2, "linalg-broadcast": 2}
_TENSORS = {
    **(_SLICES | _RESHAPES | _PACKS | _FILLS),
    **{"tensor-concat": 3, "tensor-extract": 4, "tensor-insert": 1, "tensor-dim": 3, "tensor-arith": 1},
    **{"tensor-generate": 2, "tensor-gather": 1, "tensor-scatter": 1, "tensor-bitcast": 1, "tensor-transfer": 2},
}
_NAMED = {
    "linalg-contraction": 4,
    "linalg-convolution": 3,
    "linalg-elementwise": 2,
    "linalg-reduce": 2,
    "linalg-map": 1,
}
_TILED = {"tensor-forall": 8, "tensor-slice-loop": 5, "tensor-resizing-loop": 1}
_FLOWING = {
    **{"if": 8, "for": 8, "while": 5, "index-switch": 3, "execute-region": 8, "affine-for": 5, "affine-if": 2},
    **{"call": 10, "external-call": 1, "reduction": 2, "alloca-scope": 1, "twin": 1},
    **{"tensor-generate": 6, "linalg-generic": 4, "tensor-forall": 5, "tensor-slice-loop": 3, "tensor-transfer": 6},
    **{"tensor-slice": 4, "tensor-put-slice": 5, "linalg-fill": 5, "tensor-cast": 3, "tensor-shrink": 3},
    **{"tensor-resizing-loop": 1, "tensor-materialize": 2, "tensor-buffer": 1, "tensor-dim": 1},
}
_TENSOR_OPTIONS: dict[str, float] = {
    **dict.fromkeys(("graphs", "dead-values", "flags", "odd-widths", "index-type", "memref-arguments"), 0.0),
    **{"narrow-types": 0.25, "repeated-operands": 0.0, "float-elements": 0.15, "dynamic-shapes": 0.4},
    **{"strides": 0.4, "rank-reductions": 0.4, "old-values": 0.15, "varying-padding": 0.15, "wholly-dynamic": 0.05},
    **{"mask-operands": 0.25, "permuted-transfers": 0.5, "tensor-allocations": 0.03},
    **{"odd-maps": 0.4, "permuted-maps": 0.6, "reductions": 0.5, "mixed-elements": 0.3, "scalar-operands": 0.2},
    **{"outer-values": 0.2, "loop-indices": 0.25, "effects-in-bodies": 0.15, "divisions": 0.08, "spelled-out": 0.1},
}
_FLOWING_OPTIONS: dict[str, float] = {
    **dict.fromkeys(("unreachable", "spin-loops", "wide-loops", "unsigned-loops", "uncalled-functions"), 0.0),
    **dict.fromkeys(("indirect-calls", "narrow-types", "float-elements", "effects-in-bodies", "affine-bounds"), 0.0),
    **{"old-values": 1.0, "repeated-operands": 0.6, "graphs": 0.6, "dynamic-shapes": 0.2, "odd-maps": 0.1},
    **{"tensors-in-bodies": 0.8, "tensor-allocations": 0.15, "constant-conditions": 0.05, "divisions": 0.0},
}
_STEPS = (
    "tile threads fuse fuse-producer loop pad pack vectorize split split-reduction tile-reduction interchange rewrite"
)
_SCHEDULED = {"schedules": 1.0, "effects-in-bodies": 0.0, **{f"schedule-{name}": 0.9 for name in _STEPS.split()}}


def _tensors(core: Mapping[str, int], extra: Mapping[str, int], statements: int, **options: float) -> Profile:
    chances = _TENSOR_OPTIONS | {name.replace("_", "-"): chance for name, chance in options.items()}
    return Profile(times(10, core), times(10, extra), chances, statements, ("bare", "tensor"))


def _flowing(**options: float) -> Profile:
    """Tensors that are written, and read again on the other side of a region, an edge or a call."""
    chances = _TENSOR_OPTIONS | _FLOWING_OPTIONS | {name.replace("_", "-"): each for name, each in options.items()}
    return Profile(
        {"tensor-insert": 12, "tensor-extract": 3}, _FLOWING, chances, 5, ("scalar", "tensor"), Tuning(COVERING)
    )


TENSOR_PROFILES = {
    "tensors": _flowing(),
    "tensors-graphs": _flowing(branching_functions=1.0, graphs=1.0),
    "tensors-shapes": _tensors({}, _TENSORS, 3),
    "tensors-slices": _tensors(_SLICES, _TENSORS | {"tensor-transfer": 8}, 3),
    "tensors-padding": _tensors({"tensor-pad": 4, "tensor-put-slice": 2}, _PACKS | _SLICES | _FILLS, 2),
    "tensors-loops": _tensors(_TILED, _SLICES | _FILLS | {"tensor-transfer": 2, "tensor-cast": 2}, 2),
    "tensors-empties": _tensors(
        {"tensor-into-place": 12},
        _RESHAPES | _FILLS | {"tensor-reshape": 6, "tensor-materialize": 2, "tensor-slice": 2},
        1,
        wholly_dynamic=0.4,
        reductions=0.0,
        odd_maps=0.0,
    ),
    "tensors-subsets": _tensors({"tensor-slice-loop": 12, "tensor-transfer": 1}, _FILLS, 1, permuted_transfers=0.8),
    "tensors-sizes": _tensors({"tensor-dim": 6}, _TENSORS | _NAMED | {"linalg-generic": 5}, 3, dynamic_shapes=1.0),
    "tensors-bufferized": _flowing(),
    "tensors-arith": _tensors({"tensor-arith": 4}, _RESHAPES, 2),
    "tensors-schedules": _tensors({}, _TENSORS | {"linalg-generic": 3}, 3, **_SCHEDULED, pattern_sets_alone=0.7),
}
LINALG_PROFILES = {
    "linalg": _tensors({"linalg-generic": 12}, _RESHAPES | _FILLS | _NAMED | _SLICES | {"tensor-dim": 1}, 2),
    "linalg-named": _tensors(
        _NAMED, _FILLS | {"tensor-cast": 2, "tensor-pad": 1}, 1, mixed_elements=0.5, spelled_out=0.0
    ),
    "linalg-lookalikes": _tensors(
        _NAMED | _FILLS, {"linalg-generic": 12}, 1, mixed_elements=0.5, spelled_out=1.0, float_elements=0.3
    ),
    "linalg-elementwise": _tensors({"linalg-elementwise": 3, "linalg-transpose": 2, "linalg-broadcast": 2}, {}, 2),
    "linalg-matmuls": _tensors({"linalg-contraction": 1}, {}, 1, spelled_out=0.3, dynamic_shapes=0.15),
    "linalg-scalars": replace(
        _flowing(branching_functions=1.0, graphs=1.0, without_dimensions=1.0), core={"linalg-generic": 30}
    ),
    "linalg-bufferized": _tensors({"linalg-generic": 8}, _FILLS | _NAMED | _SLICES | _TILED, 2),
    "linalg-schedules": _tensors({"linalg-generic": 10}, _NAMED | _FILLS | _PACKS, 2, **_SCHEDULED, divisions=0.15),
}
