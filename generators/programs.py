"""From a byte string to a program."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..oracle.execution.refinement import Reference
from ..oracle.ir import Module, Op
from . import builders as builders  # registers them, and the kinds
from .builders import graph_regions
from .builders.functions import function
from .core.choices import Choices
from .core.profiles import OPTIONS, PROFILES, Profile
from .core.registry import BUILDERS, KINDS
from .core.switches import Switches
from .core.unit import Unit
from .mutation.steering import steer


@dataclass(frozen=True)
class Limits:
    """What the MLIR under test can parse, and what a campaign has learned to go easy on."""

    release: int = 0
    """Its major version. With 0, ops whose generic form differs between versions are left out."""
    missing_dialects: frozenset[str] = frozenset()
    damping: Mapping[str, float] = field(default_factory=dict[str, float])
    """A factor on the chance that a program has a builder or an option."""
    switches: dict[str, Switches] = field(default_factory=dict[str, Switches], init=False, repr=False, compare=False)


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
    if profile not in limits.switches:
        limits.switches[profile] = _switches(profile, limits)
    unit = _start(Choices(data), PROFILES[profile], limits.switches[profile], limits.release)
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
    effort = unit.tuning.effort
    return Program(module, frozenset(unit.used), steer(module, effort) if steered else Reference(module, effort))


def _switches(profile: str, limits: Limits) -> Switches:
    chosen = PROFILES[profile]
    core = {**chosen.core, **{name: each.weight for name, each in BUILDERS.items() if each.weight}}
    chances = dict.fromkeys(chosen.extra, 1 / 3) | dict.fromkeys(core, 1.0) | OPTIONS | {**chosen.options}
    missing = [name for name, each in BUILDERS.items() if each.dialect in limits.missing_dialects]
    if "affine" in limits.missing_dialects:
        missing.append("affine-bounds")
    factors = {**limits.damping, **dict.fromkeys(missing, 0)}
    damped = {name: chance * factors.get(name, 1) for name, chance in chances.items()}
    return Switches(profile, damped, {**chosen.extra, **core})


def _start(choices: Choices, profile: Profile, switches: Switches, release: int) -> Unit:
    enabled = switches.draw(choices)
    unit = Unit(choices, enabled, switches.menu(enabled), switches.rivals(enabled), release)
    unit.tuning = profile.tuning
    for name in profile.kinds:
        unit.add_kind(KINDS[name](unit))
    unit.budget = choices.between(1 + profile.statements // 2, profile.statements * 3 // 2)
    return unit
