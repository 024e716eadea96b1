"""What kind of program to make. Each program then switches on only a part of its profile."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...oracle.execution.refinement import Effort
from .kind import Tuning


@dataclass(frozen=True)
class Profile:
    core: Mapping[str, int]
    """Builders that nearly every program has, with their weights."""
    extra: Mapping[str, int] = field(default_factory=dict[str, int])
    """Builders that each program has with a chance of one in three."""
    options: Mapping[str, float] = field(default_factory=dict[str, float])
    """The chance that a program has an option, where it is not that in `OPTIONS`."""
    statements: int = 14
    kinds: tuple[str, ...] = ("scalar",)
    """The kinds of type that flow through it. Scalars come first."""
    tuning: Tuning = Tuning()  # noqa: RUF009 (it is immutable)
    """Unless one of its kinds has another."""

    def essentials(self) -> set[str]:
        return {*self.core, *(name for name, chance in self.options.items() if chance == 1)}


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
    # Memory and calls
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

_SCALARS = {
    **{"constant-chain": 3, "division": 2, "shift": 2, "compare": 3, "select": 3, "logic": 2, "casts": 3},
    **{"extended": 1, "bounded": 2, "index": 5, "poison": 1, "float": 5},
}
_REGIONS = {"if": 3, "for": 2, "while": 1, "index-switch": 1, "execute-region": 1}
_MEMORY = {"alloca": 1, "alloc": 1, "load": 2, "store": 2, "reload": 1}
_VIEWS = {"view": 3, "copy": 1, "global": 1, "alloca-scope": 1}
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


def _nests(options: Mapping[str, float], builder: str = "loop-nests") -> Profile:
    return Profile({builder: 250}, {}, {**_NEST_OPTIONS, **options}, 1, tuning=_ARRAYS)


PROFILES = {
    "default": Profile({"binary": 4, "if": 1}, _EVERYTHING),
    "cse": Profile(
        {"binary": 5, "twin": 4, "near-twin": 2, "if": 1},
        _SCALARS | _REGIONS | _MEMORY | {"reload": 3, "dead": 2, "external-call": 1, "call": 1, "assert": 1},
        {"graphs": 0.5, "cycles": 0.8, "graph-regions": 0.2, "memref-arguments": 0.5, "spin-loops": 0.0},
    ),
    "scalars": Profile({"binary": 3}, _SCALARS | {"twin": 1}, {"graphs": 0.0, "flags": 0.5}, 10),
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
    "parallel": Profile({"binary": 2, "parallel": 3}, _LOOP_BODY | {"reduction": 3}, _FLAT | {"affine-bounds": 0.5}, 4),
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
    "affine-foreign": _nests({"foreign-accesses": 1.0}),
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
    "affine-indices": Profile({"affine-index": 4, "binary": 1}, _AFFINE, {"graphs": 0.0, "index-type": 1.0}, 4),
    "forall": Profile({"binary": 2, "forall": 3}, _LOOP_BODY, _FLAT, 3),
    "memrefs": Profile(
        {"binary": 1, "view": 2, "reshape": 2, "realloc": 2, "atomic": 2},
        _MEMORY | _VIEWS | {"byte-view": 1, "dynamic-view": 3, "affine-access": 2, "for": 1, "float": 1},
        _FLAT | {"memref-arguments": 0.8},
        5,
    ),
}
