"""From a byte string to a program."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..oracle.execution.reference import Reference
from ..oracle.ir import Module, Op
from . import builders as builders  # registers them, and the kinds
from .builders import graph_regions
from .builders.functions import function
from .builders.schedules import schedule_for
from .core.choices import Choices
from .core.profiles import DIALECTS_OF_OPTIONS, OPTIONS, PROFILES, Profile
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
    newest: int = 0
    """If a later release has to read the programs too."""
    switches: dict[str, Switches] = field(default_factory=dict[str, Switches], init=False, repr=False, compare=False)


@dataclass
class Program:
    module: Module
    features: frozenset[str]
    """The builders and options that went into it."""
    reference: Reference
    """Its runs, which were needed to steer it and are needed again to judge a pass."""


def dialects_needed() -> set[str]:
    """By some builder or option, and not by all."""
    return {*(each.dialect for each in BUILDERS.values()), *DIALECTS_OF_OPTIONS.values()} - {""}


def generate(
    data: bytes, profile: str = "default", limits: Limits | None = None, *, functions: int = 1, steered: bool = True
) -> Program:
    """Unless it is `steered`, the program is not run, and is more often undefined."""
    limits = limits or Limits()
    if profile not in limits.switches:
        limits.switches[profile] = _switches(profile, limits)
    unit = _start(Choices(data), PROFILES[profile], limits.switches[profile], limits)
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
    if "schedules" in unit.enabled:
        ops.append(schedule_for(unit, main))
    module = Module.of(ops)
    fit = {i: unit.meant[arg] for i, arg in enumerate(main.regions[0].entry.args) if arg in unit.meant}
    reference = Reference(module, unit.tuning.effort, meant={"main": fit})
    return Program(module, frozenset(unit.used), steer(reference) if steered else reference)


def _switches(profile: str, limits: Limits) -> Switches:
    chosen = PROFILES[profile]
    core = {**chosen.core, **{name: each.weight for name, each in BUILDERS.items() if each.weight}}
    chances = dict.fromkeys(chosen.extra, 1 / 3) | dict.fromkeys(core, 1.0) | OPTIONS | {**chosen.options}
    missing = [name for name, each in BUILDERS.items() if each.dialect in limits.missing_dialects]
    missing += [name for name, dialect in DIALECTS_OF_OPTIONS.items() if dialect in limits.missing_dialects]
    factors = {**limits.damping, **dict.fromkeys(missing, 0)}
    damped = {name: chance * factors.get(name, 1) for name, chance in chances.items()}
    return Switches(profile, damped, {**chosen.extra, **core})


def _start(choices: Choices, profile: Profile, switches: Switches, limits: Limits) -> Unit:
    enabled = switches.draw(choices)
    optional = [name for name in KINDS if f"{name}-values" in enabled]
    kinds = [profile.kinds[0], *optional, *(name for name in profile.kinds[1:] if name not in limits.missing_dialects)]
    rivals = {name: weight for name, weight in switches.rivals(enabled).items() if BUILDERS[name].kind in ("", *kinds)}
    unit = Unit(choices, enabled, switches.menu(enabled), rivals, limits.release)
    unit.newest = max(unit.newest, limits.newest)
    unit.missing = limits.missing_dialects
    unit.used.update(f"{name}-values" for name in optional)
    unit.tuning = profile.tuning
    for name in kinds:
        unit.add_kind(KINDS[name](unit))
    unit.budget = choices.between(1 + profile.statements // 2, profile.statements * 3 // 2)
    return unit
