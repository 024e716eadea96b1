"""From a byte string to a program."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..oracle.execution.refinement import COVERING, QUICK, Reference
from ..oracle.ir import Module, Op
from ..oracle.ir.types import MemRefType
from . import builders as builders  # registers them
from .builders import graph_regions
from .builders.functions import function
from .core.choices import Choices
from .core.context import BUILDERS, Unit
from .core.profiles import OPTIONS, PROFILES, Profile
from .mutation.steering import steer


@dataclass(frozen=True)
class Limits:
    """What the MLIR under test can parse, and what a campaign has learned to go easy on."""

    release: int = 0
    """Its major version. With 0, ops whose generic form differs between versions are left out."""
    missing_dialects: frozenset[str] = frozenset()
    damping: Mapping[str, float] = field(default_factory=dict[str, float])
    """A factor on the chance that a program has a builder or an option."""
    odds: dict[str, "_Odds"] = field(default_factory=dict[str, "_Odds"], init=False, repr=False, compare=False)


class _Odds(NamedTuple):
    """A profile under some limits, worked out once for all its programs."""

    chances: dict[str, float]
    menu: list[tuple[str, list[str]]]
    """Each builder, and its name as often as its weight."""


@dataclass
class Program:
    module: Module
    features: frozenset[str]
    """The builders and options that went into it."""
    reference: Reference
    """Its runs, which were needed to steer it and are needed again to judge a pass."""


def generate(
    data: bytes, profile: str = "default", limits: Limits | None = None, *, functions: int = 1, steered: bool = True
) -> Program:
    """Unless it is `steered`, the program is not run, and is more often undefined."""
    limits = limits or Limits()
    if profile not in limits.odds:
        limits.odds[profile] = _odds(PROFILES[profile], limits)
    unit = _switch_on(Choices(data), PROFILES[profile], limits.odds[profile], limits.release)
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
    effort = COVERING if unit.buffer_type else QUICK
    return Program(module, frozenset(unit.used), steer(module, effort) if steered else Reference(module, effort))


def _odds(profile: Profile, limits: Limits) -> _Odds:
    core = {**profile.core, **{name: each.weight for name, each in BUILDERS.items() if each.weight}}
    chances = dict.fromkeys(profile.extra, 1 / 3) | dict.fromkeys(core, 1.0) | OPTIONS | {**profile.options}
    missing = [name for name, each in BUILDERS.items() if each.dialect in limits.missing_dialects]
    factors = {
        **limits.damping,
        **dict.fromkeys(missing + ["affine-bounds"] * ("affine" in limits.missing_dialects), 0),
    }
    return _Odds(
        {name: chance * factors.get(name, 1) for name, chance in chances.items()},
        [(name, [name] * weight) for name, weight in sorted({**profile.extra, **core}.items())],
    )


def _switch_on(choices: Choices, profile: Profile, odds: _Odds, release: int) -> Unit:
    enabled = choices.some_of(odds.chances)
    menu = ["binary"]
    for name, entries in odds.menu:
        if name in enabled:
            menu += entries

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
    unit = Unit(choices, enabled, menu, release, budget, types, float_type, used=used)
    if profile.buffers:
        used |= {"dynamic-sizes"} & enabled
        unit.buffer_type = MemRefType((None if "dynamic-sizes" in used else 2,), types[0])
    return unit
