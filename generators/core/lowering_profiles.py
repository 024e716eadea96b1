"""The profiles of the llvm dialect, and of programs that are to be lowered to it."""

from collections.abc import Mapping
from dataclasses import replace

from .kind import Tuning
from .profile import Profile, times

_SLOTS = {"llvm-slot": 4, "llvm-load": 3, "llvm-store": 3}
_RARE_SLOTS = {"llvm-memset": 3, "llvm-copy": 5, "llvm-detour": 1, "llvm-global": 1, "llvm-compare-pointers": 1}
_VALUES = {"llvm-arith": 5, "llvm-aggregate": 4, "llvm-vector": 2, "llvm-bitcasts": 1, "llvm-float": 1}
_OPTIONS = {
    **{"punning": 0.5, "byte-offsets": 0.4, "odd-members": 0.2, "volatile": 0.1, "lifetimes": 0.2},
    **{"index-attributes": 0.2, "index-type": 0.0, "dynamic-indices": 0.3, "spin-loops": 0.0, "unreachable": 0.1},
}
_SHORT = _OPTIONS | {"graphs": 0.0, "dead-values": 0.0, "repeated-operands": 0.0}
_NO_MEMREFS = Tuning(plain_memrefs=False)


def _llvm(core: Mapping[str, int], extra: Mapping[str, int], statements: int, **options: float) -> Profile:
    return Profile(times(10, core), times(10, extra), _SHORT | options, statements, ("bare", "llvm"), _NO_MEMREFS)


LLVM_PROFILES = {
    "llvm": Profile(
        times(2, _SLOTS),
        times(2, _RARE_SLOTS) | _VALUES | {"twin": 3, "if": 2, "for": 1, "llvm-call": 1},
        _OPTIONS | {"graphs": 0.6},
        7,
        ("scalar", "llvm"),
        _NO_MEMREFS,
    ),
    "llvm-slots": _llvm(_SLOTS | {"llvm-copy": 2}, _RARE_SLOTS, 5),
    "llvm-values": _llvm({"llvm-arith": 2}, _VALUES | _SLOTS | {"llvm-compare-pointers": 2, "llvm-detour": 1}, 3),
    "llvm-calls": _llvm({"llvm-call": 5, "llvm-global": 4, "llvm-store": 2}, _SLOTS | _RARE_SLOTS, 5, graphs=0.25),
}

_IN_MEMORY = {"odd-widths": 0.04, "vector-tensors": 0.0}
_ON_INTEGERS: Mapping[str, int] = dict.fromkeys(
    ("binary", "division", "shift", "compare", "casts", "extended", "select"), 20
)
_SOURCES: dict[str, tuple[str, Mapping[str, int], Mapping[str, float]]] = {
    "": ("default", {}, _IN_MEMORY),
    "scalars": ("scalars", {}, {"odd-widths": 0.3}),
    "arith": ("short", _ON_INTEGERS, {"odd-widths": 0.3, "flags": 0.4, "unguarded-division": 0.8}),
    "index": ("short", {"index": 200}, {"unguarded-division": 0.8}),
    "floats": ("math-casts", {"float-arith": 200, "float-conversion": 150}, {"rounding-modes": 0.15}),
    "math": ("math", {}, {"wide-floats": 0.0}),
    "memrefs": ("memrefs", {}, {}),
    "buffers": ("buffers", {}, {"c-wrappers": 0.2}),
    "calls": (
        "calls",
        {},
        {"c-wrappers": 0.3, "memref-arguments": 0.5, "vector-values": 0.1, "vector-tensors": 0.0, "graphs": 0.4},
    ),
    "affine": ("affine", {}, {}),
    "vectors": ("vectors", {}, _IN_MEMORY),
    "shapes": ("vectors-shapes", {}, {}),
    "transfers": ("vectors-transfers", {}, _IN_MEMORY),
    "reductions": ("vectors-reductions", {}, {"float-lanes": 0.5, "mask-regions": 0.6}),
    "masks": ("vectors-masks", {}, _IN_MEMORY),
    "tensors": ("tensors", {}, {}),
    "linalg": ("linalg", {}, {}),
}
"""Each is another profile, with more builders and other chances."""


def lowering_profiles(others: Mapping[str, Profile]) -> dict[str, Profile]:
    others = {**others, "short": replace(others["math"], core={}, extra={})}
    made = {
        f"lowering-{name}".rstrip("-"): replace(each, core={**each.core, **core}, options={**each.options, **options})
        for name, (source, core, options) in _SOURCES.items()
        for each in [others[source]]
    }
    return {"llvm-lowered": others["memory"], **made}
