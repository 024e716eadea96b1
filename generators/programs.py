"""From a byte string to a program."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..oracle.ir import Module, Op
from ..oracle.ir.types import MemRefType
from ..oracle.refinement import COVERING, QUICK, Reference
from . import builders as builders  # registers them
from . import graph_regions
from .choices import Choices
from .context import BUILDERS, Unit
from .functions import function
from .profiles import OPTIONS, PROFILES, Profile
from .steering import steer


@dataclass(frozen=True)
class Limits:
    """What the MLIR under test can parse, and what a campaign has learned to go easy on."""

    release: int = 0
    """Its major version. With 0, ops whose generic form differs between versions are left out."""
    missing_dialects: frozenset[str] = frozenset()
    damping: Mapping[str, float] = field(default_factory=dict[str, float])
    """A factor on the chance that a program has a builder or an option."""


@dataclass
class Program:
    module: Module
    features: frozenset[str]
    """The builders and options that went into it."""
    reference: Reference
    """Its runs, which were needed to steer it and are needed again to judge a pass."""


def generate(data: bytes, profile: str = "default", limits: Limits | None = None, *, functions: int = 1) -> Program:
    unit = _switch_on(Choices(data), PROFILES[profile], limits or Limits())
    statements = unit.budget if functions == 1 else unit.budget // 2 + 1
    for index in range(1, functions):
        unit.budget = statements
        unit.symbols.append(function(unit, f"main{index}", statements))
    unit.budget = statements
    main = function(unit, "main", statements)
    ops: list[Op] = list(unit.symbols)
    ops.insert(unit.choices.below(len(ops) + 1), main)
    if "graph-regions" in unit.enabled:
        unit.used.add("graph-regions")
        ops = graph_regions.graph_ops(unit.choices, unit.int_types[0]) + ops
    module = Module.of(ops)
    return Program(module, frozenset(unit.used), steer(module, COVERING if unit.buffer_type else QUICK))


def _switch_on(choices: Choices, profile: Profile, limits: Limits) -> Unit:
    if joining := {name: each.weight for name, each in BUILDERS.items() if each.weight}:
        profile = replace(profile, core={**profile.core, **joining})
    chances = dict.fromkeys(profile.extra, 1 / 3) | dict.fromkeys(profile.core, 1.0) | OPTIONS | {**profile.options}
    enabled = {name for name, chance in chances.items() if choices.chance(chance * limits.damping.get(name, 1))}
    enabled -= {name for name, each in BUILDERS.items() if each.dialect in limits.missing_dialects}
    if "affine" in limits.missing_dialects:
        enabled.discard("affine-bounds")
    weights = {name: weight for name, weight in {**profile.extra, **profile.core}.items() if name in enabled}
    menu = ["binary", *(name for name, weight in sorted(weights.items()) for _ in range(weight))]

    types = [choices.pick(("i32", "i64"))]
    used = {"narrow-types", "odd-widths", "index-type"} & enabled
    if "narrow-types" in used:
        types[choices.below(2) :] = [choices.pick(("i8", "i8", "i16"))]
    if "odd-widths" in used:
        types[choices.below(2) :] = [choices.pick(("i7", "i3", "i4", "i13", "i33", "i63"))]
    if "index-type" in used:
        types[choices.pick((len(types), len(types), 0)) :] = ["index"]
    float_type = choices.pick(("f32", "f32", "f64", "f16", "bf16")) if "float" in menu else ""
    budget = choices.between(1 + profile.statements // 2, profile.statements * 3 // 2)
    unit = Unit(choices, enabled, menu, limits.release, budget, types, float_type, used=used)
    if profile.buffers:
        used |= {"dynamic-sizes"} & enabled
        unit.buffer_type = MemRefType((None if "dynamic-sizes" in used else 2,), types[0])
    return unit
