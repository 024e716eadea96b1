"""The profiles by name, and the chances of the options that they share."""

from collections.abc import Mapping
from dataclasses import replace

from ...oracle.dialects import UPSTREAM
from ...oracle.execution.reference import Effort
from ...oracle.execution.registry import dialect_of
from .kind import Tuning
from .lowering_profiles import LLVM_PROFILES, lowering_profiles
from .profile import Profile as Profile
from .profile import times
from .tensor_profiles import LINALG_PROFILES, TENSOR_PROFILES

OPTIONS = {
    # Types and values
    "narrow-types": 0.5,
    "odd-widths": 0.15,
    "index-type": 0.45,
    "flags": 0.35,
    "unguarded-division": 0.3,
    "constant-conditions": 0.25,
    "repeated-operands": 0.5,
    "dead-values": 0.25,
    "vector-values": 0.0,
    "borrows": 0.0,
    # Graphs
    "graphs": 0.35,
    "cycles": 0.65,
    "switches": 0.5,
    "unreachable": 0.25,
    "exits": 0.4,
    "twin-blocks": 0.4,
    "spin-loops": 0.04,
    "graph-regions": 0.0,
    # Loops
    "carried-values": 0.75,
    "lower-bounds": 0.6,
    "dynamic-steps": 0.3,
    "narrow-loops": 0.3,
    "wide-loops": 0.15,
    "unsigned-loops": 0.1,
    "affine-bounds": 0.15,
    "scaled-indices": 0.2,
    "forwarded-slots": 0.5,
    "affine-reads": 0.0,
    "mirrored-stores": 0.0,
    # Memory and calls
    "returned-reallocations": 0.0,
    "static-shrinks": 1.0,
    "memref-arguments": 0.25,
    "dynamic-indices": 0.6,
    "public-callees": 0.3,
    "uncalled-functions": 0.2,
    "indirect-calls": 0.15,
    "dynamic-sizes": 0.4,
    "stack-buffers": 0.25,
    "byte-views": 0.15,
    "returned-buffers": 0.25,
}
DIALECTS_OF_OPTIONS = {
    **dict.fromkeys(("affine-bounds", "affine-reads"), "affine"),
    **{"vector-values": "vector", "vector-tensors": "tensor", "poison-lanes": "ub"},
    **{"schedules": "transform", "tensor-allocations": "bufferization"},
}

_SCALARS = {
    **{"constant-chain": 3, "division": 2, "shift": 2, "compare": 3, "select": 3, "logic": 2, "casts": 3},
    **{"extended": 1, "bounded": 2, "index": 5, "poison": 1, "float": 5},
}
_IDIOMS = {"extended-operands": 2, "negated-operands": 3, "cast-of-cast": 3, "half-used": 2, "index-chain": 2}
_REGIONS = {"if": 3, "for": 2, "while": 1, "index-switch": 1, "execute-region": 1}
_MEMORY = {"alloca": 1, "alloc": 1, "load": 2, "store": 2, "reload": 1}
_VIEWS = {"view": 3, "copy": 1, "global": 1, "alloca-scope": 1}
_ODD_VIEWS = {"byte-view": 1, "dynamic-view": 3, "dynamic-expansion": 1}
_AFFINE = {"affine-apply": 3, "affine-index": 1, "affine-for": 2, "affine-if": 1, "affine-access": 2}
_CALLS = {"call": 2, "external-call": 1, "recursion": 1}
_REST = {"twin": 2, "near-twin": 1, "dead": 1, "assert": 1, "nest": 1, "reduction": 1}
_EVERYTHING = _SCALARS | _REGIONS | _MEMORY | _VIEWS | _AFFINE | _CALLS | _REST
_LOOP_BODY = {"division": 2, "select": 1, "casts": 1, "compare": 1, "if": 1, "load": 1, "store": 1}
_RANGED = {"bounded": 5, "binary": 3, "compare": 4}
_FLAT = {"graphs": 0.1}
_BUFFERS = {"buffer-select": 2, "buffer-view": 1, "buffer-call": 1, "rewrite": 1, "size": 1, "scratch": 1}
_PLAIN: dict[str, float] = {
    **dict.fromkeys(("odd-widths", "index-type", "flags", "spin-loops", "cycles"), 0.0),
    **dict.fromkeys(("wide-loops", "unsigned-loops", "affine-bounds"), 0.0),
    **{"unreachable": 0.1, "constant-conditions": 0.1},
}
_NEST_OPTIONS: dict[str, float] = {
    **dict.fromkeys(("graphs", "odd-widths", "narrow-types", "dead-values", "flags"), 0.0),
    **{"index-type": 0.1, "deep-nests": 0.4, "imperfect-nests": 0.3, "long-bodies": 0.3, "guards": 0.15},
    **{"carried-values": 0.2, "in-place": 0.5, "loose-accesses": 0.2, "parallel-loops": 0.06},
    **{"lower-bounds": 0.4, "long-steps": 0.2, "empty-loops": 0.1},
    **{"symbolic-bounds": 0.2, "min-max-bounds": 0.12, "triangular-bounds": 0.15},
    **{"invariant-subscripts": 0.35, "permuted-subscripts": 0.3, "scaled-subscripts": 0.25},
    **{"skewed-subscripts": 0.2, "symbolic-subscripts": 0.15, "divided-subscripts": 0.2},
    **{"local-arrays": 0.6, "temporaries": 0.7, "global-arrays": 0.1, "layout-maps": 0.03},
    # What affine analysis overlooks. Such misses come so easily that they would drown the rest.
    **{"aliased-views": 0.04, "foreign-accesses": 0.05, "accesses-in-callees": 0.3, "vector-accesses": 0.03},
}
_ARRAYS = Tuning(Effort(4, 20_000, 6_000, distinct=True, aliases=False), plain_memrefs=False)

_SHAPES = {
    **{"vector-broadcast": 3, "vector-extract": 5, "vector-insert": 3, "vector-slice": 4, "vector-put-slice": 3},
    **{"vector-transpose": 3, "vector-shape-cast": 4},
}
_RARE_SHAPES = {
    **{"vector-shuffle": 4, "vector-interleave": 2, "vector-deinterleave": 2, "vector-bitcast": 3, "vector-fill": 2},
    **{"vector-elements": 4, "vector-step": 2, "vector-mask": 4, "vector-scalable": 1},
    **{"vector-elementop": 2, "vector-matrix": 1, "vector-reshape": 1},
}
_LANEWISE = {"vector-arith": 4, "vector-compare": 2, "vector-select": 2, "vector-cast": 2, "vector-fma": 1}
_REDUCTIONS = {"vector-reduction": 3, "vector-multi-reduction": 4, "vector-contract": 3, "vector-outerproduct": 1}
_ACCESSES = {
    **{"vector-access": 2, "vector-masked-access": 3, "vector-gather": 3},
    **{"vector-type-cast": 1, "vector-elements-in-memory": 1},
}
_VECTORS = {
    **(_SHAPES | _RARE_SHAPES | _LANEWISE | _REDUCTIONS | _ACCESSES),
    **{"vector-transfers": 4, "vector-scan": 1, "vector-print": 1, "vector-empty-mask": 1, "vector-tensor-lanes": 1},
}
_LANES = {
    **{"float-lanes": 0.25, "scalable-lanes": 0.06, "poison-lanes": 0.1, "sparse-constants": 0.06},
    **{"dynamic-positions": 0.25, "mask-regions": 0.25, "mask-operands": 0.4, "vector-tensors": 0.5},
    **{"permuted-transfers": 0.5, "broadcast-transfers": 0.25, "extreme-starts": 0.08, "odd-holders": 0.15},
}
_SHORT = dict.fromkeys(("graphs", "dead-values", "repeated-operands", "memref-arguments"), 0.0) | {"flags": 0.1}
_FUNCTIONS = dict.fromkeys(sorted(name.replace(".", "-") for name in UPSTREAM if dialect_of(name) == "math"), 1)
_EXPANDED = dict.fromkeys(("math-powf", "math-fpowi", "math-ctlz"), 2)
_FLOAT_CASTS = {"float-extension": 3, "float-truncation": 4, "float-scaling": 1, "float-conversion": 1}
_MANY_INPUTS = Tuning(Effort(18, 3_000, 30_000), plain_memrefs=False)


def _vectors(core: Mapping[str, int], extra: Mapping[str, int], statements: int, **options: float) -> Profile:
    chances = _LANES | _SHORT | {"vector-values": 1.0} | {name.replace("_", "-"): n for name, n in options.items()}
    return Profile(times(10, core), times(10, extra), chances, statements, ("bare",), Tuning(plain_memrefs=False))


def _math(core: Mapping[str, int], extra: Mapping[str, int], **options: float) -> Profile:
    chances = _SHORT | {"math-lanes": 0.15, "small-floats": 0.05}
    chances |= {name.replace("_", "-"): chance for name, chance in options.items()}
    return Profile(times(50, core), times(50, extra), chances, 1, ("bare",), _MANY_INPUTS)


def _nests(options: Mapping[str, float], builder: str = "loop-nests") -> Profile:
    return Profile({builder: 250}, {}, {**_NEST_OPTIONS, **options}, 1, tuning=_ARRAYS)


_VECTORIZABLE = _nests(
    {"lower-bounds": 0.2, "in-place": 0.3, "local-arrays": 0.1, "long-steps": 0.1, "vector-accesses": 0}
    | {"whole-vectors": 0.9}
    | dict.fromkeys(("min-max-bounds", "triangular-bounds", "parallel-loops", "guards", "layout-maps"), 0.02)
)
PROFILES = {
    "default": Profile({"binary": 4, "if": 1}, _EVERYTHING | _VECTORS, _LANES | {"vector-values": 0.1, "borrows": 1.0}),
    "cse": Profile(
        {"binary": 5, "twin": 4, "near-twin": 2, "if": 1},
        _SCALARS | _REGIONS | _MEMORY | {"reload": 3, "dead": 2, "external-call": 1, "call": 1, "assert": 1},
        {"graphs": 0.5, "cycles": 0.8, "graph-regions": 0.2, "memref-arguments": 0.5, "spin-loops": 0.0},
    ),
    "scalars": Profile({"binary": 3}, _SCALARS | {"twin": 1}, {"graphs": 0.0, "flags": 0.5}, 10),
    "idioms": Profile(times(10, _IDIOMS), {"constant-chain": 30}, {"graphs": 0.0, "flags": 0.5, "dead-values": 0.0}, 2),
    "division": Profile({"division": 4, "binary": 2}, _SCALARS, {"graphs": 0.0}, 6),
    "ranges": Profile(
        _RANGED,
        _SCALARS | {"float": 0, "division": 4, "shift": 4, "if": 1, "for": 2, "affine-apply": 4, "affine-for": 1},
        {"graphs": 0.2},
        12,
    ),
    "graphs": Profile({"binary": 4}, _SCALARS | _MEMORY | {"execute-region": 2, "if": 1}, {"graphs": 1.0}, 10),
    "regions": Profile({"binary": 4, "if": 2}, _SCALARS | _REGIONS | _MEMORY | _AFFINE | _REST, _FLAT, 12),
    "loops": Profile(
        {"binary": 3, "for": 4},
        _LOOP_BODY | {"while": 1, "affine-for": 1, "nest": 1, "reduction": 1, "affine-apply": 1},
        _FLAT | {"affine-bounds": 0.35, "memref-arguments": 0.6},
        7,
    ),
    "invariants": Profile(
        {"for": 8, "invariant": 12, "division": 6},
        {"shift": 3, "index": 4, "affine-index": 6, "affine-for": 3, "while": 2, "load": 3, "if": 2},
        {"graphs": 0.0, "unguarded-division": 1.0, "dynamic-bases": 0.7, "index-type": 0.7, "wide-loops": 0.0},
        4,
    ),
    "ranges-affine": Profile(
        {"affine-apply": 8, "bounded": 5, "compare": 6}, {}, {"graphs": 0.0, "index-type": 1.0, "narrow-types": 0.0}, 4
    ),
    "branches": Profile(
        {"binary": 5, "if": 4},
        _SCALARS | {"index-switch": 3, "affine-access": 2, "store": 1, "load": 1},
        _FLAT,
        12,
    ),
    "tiles": Profile(
        {"binary": 3, "for": 4},
        _LOOP_BODY,
        _FLAT | {"affine-bounds": 1.0, "narrow-loops": 0.0, "memref-arguments": 0.8},
        6,
    ),
    "scaled": Profile({"binary": 3, "for": 4}, _LOOP_BODY, _FLAT | {"scaled-indices": 1.0}, 6),
    "nests": Profile({"binary": 2, "nest": 3}, _LOOP_BODY | {"affine-for": 4, "affine-access": 2}, _FLAT, 4),
    "parallel": Profile(
        {"binary": 2, "parallel": 3},
        _LOOP_BODY | {"reduction": 3},
        _FLAT | {"affine-bounds": 0.5, "affine-reads": 0.3, "mirrored-stores": 0.3},
        4,
    ),
    "memory": Profile(
        {"binary": 2, "alloca": 3, "load": 2, "store": 3},
        _REGIONS | _MEMORY | _VIEWS | {"float": 2, "external-call": 1, "affine-access": 1},
        {"graphs": 0.5, "dynamic-indices": 0.3},
        10,
    ),
    "views": Profile(
        {"view": 4, "store": 2, "binary": 1},
        _MEMORY | _VIEWS | {"affine-access": 3, "affine-for": 1, "for": 1},
        _FLAT | {"memref-arguments": 1.0},
        7,
    ),
    "calls": Profile(
        {"binary": 4, "call": 3},
        _REGIONS | _MEMORY | _CALLS | {"select": 1, "dead": 2, "affine-for": 1, "affine-access": 1},
        {"graphs": 0.2, "dead-values": 0.75},
        10,
    ),
    "buffers": Profile(
        {"allocate": 3, "read": 3, "if": 2},
        _BUFFERS | {"for": 2, "while": 1, "index-switch": 1, "execute-region": 1},
        _PLAIN | {"graphs": 0.5},
        8,
        kinds=("scalar", "buffer"),
    ),
    "buffer-loops": Profile(
        {"allocate": 4, "read": 2, "for": 3},
        _BUFFERS | {"if": 2, "while": 2, "nest": 1, "reduction": 1},
        _PLAIN | {"graphs": 0.2},
        8,
        kinds=("scalar", "buffer"),
    ),
    "affine": _nests({}),
    "affine-pairs": _nests({"local-arrays": 0.9, "carried-values": 0.08, "deep-nests": 0.3, "imperfect-nests": 0.15}),
    "affine-bands": _nests({"deep-nests": 0.9, "imperfect-nests": 0.1, "carried-values": 0.05, "local-arrays": 0.2}),
    "affine-bodies": _nests(
        {"long-bodies": 1.0, "loose-accesses": 0.6, "invariant-subscripts": 0.7, "guards": 0.3, "vector-accesses": 0.1}
    ),
    "affine-carried": _nests({"carried-values": 1.0, "local-arrays": 0.1, "long-steps": 0.35, "symbolic-bounds": 0.35}),
    "affine-parallel": _nests({"parallel-loops": 1.0, "assigning-reductions": 0.2, "min-max-bounds": 0.3}),
    "affine-foreign": _nests({"foreign-accesses": 1.0}),
    "affine-overlooked": _nests(
        {"aliased-views": 0.4, "foreign-accesses": 0.3, "vector-accesses": 0.3, "deep-nests": 0.7, "local-arrays": 0.2}
        | {"long-bodies": 0.7, "invariant-subscripts": 0.7, "loose-accesses": 0.4}
    ),
    "affine-symbolic": _nests(
        {"symbolic-bounds": 1.0, "min-max-bounds": 0.4, "deep-nests": 0.8, "lower-bounds": 0.1, "local-arrays": 0.2}
        | {"carried-values": 0.35, "imperfect-nests": 0.1}
    ),
    "affine-layouts": _nests({"local-arrays": 1.0, "layout-maps": 1.0, "foreign-accesses": 0.3}),
    "affine-independent": _nests(
        {"dynamic-trips": 0.3, "carried-values": 0.4, "aliased-views": 0, "vector-accesses": 0}
        | dict.fromkeys(("symbolic-bounds", "min-max-bounds", "symbolic-subscripts"), 0.0),
        "independent-nest",
    ),
    "affine-maps": Profile(
        {"deep-maps": 250},
        {},
        _NEST_OPTIONS | {"index-type": 0.0, "symbolic-factors": 0.7, "extrema": 0.4},
        1,
        tuning=Tuning(Effort(1, 3_000, 10_000, grid=100), plain_memrefs=False),
    ),
    "affine-indices": Profile(
        {"affine-index": 4, "binary": 1}, _AFFINE, {"graphs": 0.0, "index-type": 1.0, "dynamic-bases": 0.25}, 4
    ),
    **dict.fromkeys(("affine-vectors", "vectors-loops"), _VECTORIZABLE),
    "vectors": Profile(
        {"vector-arith": 3, "vector-extract": 2, "twin": 1},
        _VECTORS | _REGIONS | _CALLS | {"near-twin": 1, "select": 1, "dead": 1},
        _LANES | {"vector-values": 1.0, "graphs": 0.2},
        7,
    ),
    "vectors-shapes": _vectors(times(2, _SHAPES), _RARE_SHAPES | _LANEWISE, 4),
    "vectors-transfers": _vectors(
        {"vector-transfers": 12}, _SHAPES | {"vector-insert": 12, "vector-print": 2, "vector-elements-in-memory": 1}, 2
    ),
    "vectors-reductions": _vectors(_REDUCTIONS, _SHAPES | {"vector-arith": 3, "vector-scan": 1}, 2, mask_regions=0.4),
    "vectors-masks": _vectors(
        {"vector-transfers": 3, "vector-gather": 3},
        _ACCESSES | _REDUCTIONS | {"vector-mask": 5, "vector-empty-mask": 2} | _SHAPES,
        2,
        mask_regions=0.8,
        mask_operands=0.7,
    ),
    "vectors-twins": _vectors(_REDUCTIONS, {"vector-transfers": 3, "twin": 2}, 2, mask_regions=1.0, unmasked_twins=0.7),
    "vectors-masked-tensors": _vectors(
        {"vector-transfers": 12}, {}, 1, mask_regions=1.0, mask_operands=0.1, vector_tensors=1.0, permuted_transfers=0.1
    ),
    "vectors-ranges": Profile(
        {"vector-arith": 4, "vector-compare": 2, "vector-select": 3, "bounded": 1},
        _SHAPES | _RARE_SHAPES | {"vector-cast": 3, "vector-step": 5, "vector-reduction": 1, "if": 2, "for": 1},
        _LANES | {"vector-values": 1.0, "graphs": 0.1, "float-lanes": 0.0, "sparse-constants": 0.25},
        6,
    ),
    "math": replace(_math({}, _FUNCTIONS | _EXPANDED | {"float-arith": 1}, wide_floats=0.02), statements=2),
    "math-powers": _math(_EXPANDED | {"math-ipowi": 2}, {}),
    "math-contracted": _math({"multiply-add": 1}, {}),
    "math-casts": _math(_FLOAT_CASTS, {}, rounding_modes=0.3),
    "math-arith": _vectors({"vector-arith": 2, "float-arith": 2}, {"arith-flush_denormals": 1}, 1, math_lanes=0.3),
    "math-halves": _vectors(
        {"vector-arith": 1, "float-arith": 2, "float-conversion": 1},
        _REDUCTIONS | _LANEWISE | {"vector-extract": 2, "vector-broadcast": 2, "vector-scan": 1},
        2,
        float_lanes=1.0,
        half_floats=1.0,
    ),
    **{f"math-i{width}": _math({f"emulated-i{width}": 5}, {}) for width in (16, 64, 128)},
    **TENSOR_PROFILES,
    "tensors-results": Profile(
        {"returning-call": 30},
        {},
        _PLAIN | {"graphs": 0.0, "returned-reallocations": 0.3},
        1,
        kinds=("scalar", "buffer"),
    ),
    **LINALG_PROFILES,
    "forall": Profile({"binary": 2, "forall": 3}, _LOOP_BODY, _FLAT, 3),
    "memrefs": Profile(
        {"binary": 1, "view": 2, "reshape": 2, "realloc": 2, "atomic": 2},
        _MEMORY | _VIEWS | _ODD_VIEWS | {"affine-access": 2, "for": 1, "float": 1},
        _FLAT | {"memref-arguments": 0.8},
        5,
    ),
    **LLVM_PROFILES,
}
PROFILES.update(lowering_profiles(PROFILES))
