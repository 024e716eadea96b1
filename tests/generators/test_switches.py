import hashlib
from collections import Counter
from dataclasses import replace

import pytest

from mlirfuzz.generators.core import frozen
from mlirfuzz.generators.core.choices import Choices, seeded_bytes
from mlirfuzz.generators.core.profiles import OPTIONS, PROFILES, Profile
from mlirfuzz.generators.core.registry import BUILDERS, Builder
from mlirfuzz.generators.core.switches import Switches, ahead_of_menu
from mlirfuzz.generators.programs import Limits, generate

INPUTS = [seeded_bytes(index) for index in range(150)]
NEW_PROFILE = Profile({"binary": 3, "if": 1}, {"for": 2, "compare": 2, "float": 2})
RELEASED = {
    "default": "94242994d74c",
    "cse": "905f377acd74",
    "scalars": "aec350d7cb4e",
    "division": "2067e40c39b2",
    "ranges": "15a7182144fc",
    "graphs": "999f651d7be1",
    "regions": "0c1ebfdd2700",
    "loops": "642e87ba65e0",
    "branches": "0b2393c2a7cc",
    "tiles": "a371bce6b900",
    "scaled": "3773585eda1c",
    "nests": "201bb17004e9",
    "parallel": "6a5b297d5683",
    "memory": "4c14d7b4b296",
    "views": "284850d49ae1",
    "calls": "0f6ca3427177",
    "buffers": "71d82597a004",
    "buffer-loops": "ae15f42b736d",
}
"""Digests of what the first release makes of the first inputs. Its campaign folders hold such inputs."""


@pytest.fixture(params=["default", "buffers", "later"])
def profile(request, monkeypatch):
    monkeypatch.setitem(PROFILES, "later", NEW_PROFILE)
    return request.param


def made(profile, inputs=INPUTS):
    limits = Limits(22)
    programs = [generate(data, profile, limits, steered=False) for data in inputs]
    return [(str(program.module), program.features) for program in programs]


def register(monkeypatch, name, *, weight=0, nests=False, chance=1):
    def build(ctx):
        if ctx.choices.chance(chance):
            ctx.emit(f"fuzz.{name}", [ctx.value(ctx.int_type())])

    monkeypatch.setitem(BUILDERS, name, Builder(build, nests, nests, "", weight))


def assert_only_its_users_change(name, before, after):
    others = [(old, new) for old, new in zip(before, after, strict=True) if name not in new[1]]
    assert 5 < len(others) < len(after) - 5
    assert all(old == new for old, new in others)


@pytest.mark.parametrize("name", RELEASED)
def test_stored_inputs_keep_their_meaning(name):
    later = {*BUILDERS, *OPTIONS} - {*frozen.header(name)}
    limits = Limits(22, damping=dict.fromkeys(later, 0))
    programs = [generate(data, name, limits, steered=False) for data in INPUTS[:12]]
    text = "".join(str(program.module) for program in programs)
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == RELEASED[name]


@pytest.mark.parametrize("traits", [{}, {"nests": True}, {"chance": 0.5}], ids=["plain", "nests", "declines"])
def test_a_plugins_builder_changes_only_the_programs_that_use_it(monkeypatch, profile, traits):
    before = made(profile)
    register(monkeypatch, "added", weight=2, **traits)
    assert_only_its_users_change("added", before, made(profile))


def test_a_builder_added_to_a_profile_changes_only_the_programs_that_use_it(monkeypatch, profile):
    before, old = made(profile), PROFILES[profile]
    register(monkeypatch, "added")
    monkeypatch.setitem(PROFILES, profile, replace(old, extra={"added": 3, **old.extra}))
    assert_only_its_users_change("added", before, made(profile))


def test_a_second_builder_leaves_the_first_its_statements_in_either_order(monkeypatch, profile):
    register(monkeypatch, "first", weight=2)
    before = made(profile)
    register(monkeypatch, "second", weight=2)
    after = made(profile)
    assert_only_its_users_change("second", before, after)
    BUILDERS["first"] = BUILDERS.pop("first")
    assert made(profile) == after


def test_an_added_option_changes_only_the_programs_that_take_it(monkeypatch, profile):
    before, old = made(profile), BUILDERS["if"]

    def build(ctx):
        if ctx.option("added", 0.5):
            ctx.emit("fuzz.added")
        old.build(ctx)

    monkeypatch.setitem(BUILDERS, "if", old._replace(build=build))
    monkeypatch.setitem(OPTIONS, "added", 0.6)
    assert_only_its_users_change("added", before, made(profile))


def test_the_order_of_a_profiles_tables_means_nothing(monkeypatch, profile):
    before, old = made(profile, INPUTS[:20]), PROFILES[profile]
    turned = replace(old, core=dict(reversed(old.core.items())), extra=dict(reversed(old.extra.items())))
    monkeypatch.setitem(PROFILES, profile, turned)
    assert made(profile, INPUTS[:20]) == before


def test_a_new_builder_occurs_at_about_its_weight(monkeypatch):
    monkeypatch.setitem(PROFILES, "scalars", Profile({"binary": 3}, statements=40))
    monkeypatch.setitem(BUILDERS, "binary", BUILDERS["binary"]._replace(build=lambda ctx: ctx.emit("fuzz.binary")))
    register(monkeypatch, "light", weight=1)
    register(monkeypatch, "heavy", weight=5)
    text = "".join(text for text, _ in made("scalars"))
    counts = [text.count(f'"fuzz.{name}"') for name in ("binary", "light", "heavy")]
    # The menu has the simplest builder once more than its weight.
    assert [count / sum(counts) for count in counts] == pytest.approx([0.4, 0.1, 0.5], abs=0.02)


def test_new_names_are_switched_on_at_their_chances_and_independently():
    switches = Switches("default", {"a": 0.5, "b": 0.2}, {})
    counts = Counter("".join(sorted(switches.draw(Choices(seeded_bytes(index))))) for index in range(3000))
    shares = {names: count / 3000 for names, count in counts.items()}
    assert shares == pytest.approx({"": 0.4, "a": 0.4, "b": 0.1, "ab": 0.1}, abs=0.03)


@pytest.mark.parametrize("data", [b"", bytes(5), bytes(4096)], ids=len)
def test_zero_bytes_make_the_simplest_choice_for_new_names_too(data):
    assert Switches("later", {"likely": 0.99, "certain": 1}, {}).draw(Choices(data)) == {"certain"}
    assert ahead_of_menu({"heavy": 100}, 1, Choices(data).cell()) == []
