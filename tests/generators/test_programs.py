import pytest
from hypothesis import find, settings
from support import programs

from mlirfuzz.generators import strategies
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.core.profiles import OPTIONS, PROFILES
from mlirfuzz.generators.core.registry import BUILDERS
from mlirfuzz.generators.mutation.mutators import mutate
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.execution.reference import proves_nothing
from mlirfuzz.oracle.ir import equal


def errors(target, modules):
    return [each.first_error() for each in target.run(list(map(str, modules)), ()) if each.status != "ok"]


@pytest.mark.parametrize("profile", PROFILES)
def test_programs_for_19_verify(mlir, profile):
    made = (generate(seeded_bytes(profile, index), profile, Limits(19), steered=False) for index in range(30))
    assert errors(mlir, (program.module for program in made)) == []


@pytest.mark.parametrize("profile", PROFILES)
def test_programs_verify_and_are_mostly_defined(mlir22, profile):
    made = programs(profile, 30 if profile.startswith(("math", "lowering")) else 50 if "-" in profile else 80, 22)
    assert errors(mlir22, (program.module for program in made)) == []
    runs = [run for program in made for _, run in program.reference.runs("main")]
    on_grid = profile == "affine-maps"  # which has indices below 1 on purpose, though a divisor may not be one
    assert sum(not proves_nothing(run) for run in runs) > (0.7 if on_grid else 0.85) * len(runs)


def test_programs_for_no_version_in_particular_suit_each(any_mlir):
    texts = [str(program.module) for program in programs("default", 200, 0)]
    assert {outcome.first_error() for outcome in any_mlir.run(texts, ())} == {""}


def test_any_bytes_give_a_valid_program(mlir):
    inputs = [b"", bytes(4096), b"\xff" * 4096, *(seeded_bytes(i)[: 16 * i] for i in range(20))]
    texts = [str(generate(data, profile).module) for data in inputs for profile in ("default", "cse")]
    assert {outcome.status for outcome in mlir.run(texts, ())} == {"ok"}


def test_every_builder_and_option_occurs():
    used = set()
    for limits, profiles in ((Limits(24), PROFILES), (Limits(19), ["vectors-shapes"])):
        for profile in profiles:
            used.update(
                *(generate(seeded_bytes(profile, i), profile, limits, steered=False).features for i in range(150))
            )
    assert {*BUILDERS, *OPTIONS} - used == set()


def test_damping_and_missing_dialects_keep_features_out():
    limits = Limits(missing_dialects=frozenset({"index", "affine"}), damping={"external-call": 0})
    text = "".join(str(generate(seeded_bytes(i), "default", limits).module) for i in range(150))
    assert '"index.' not in text and '"affine.' not in text and "@external" not in text


def test_the_strategy_shrinks():
    small = find(strategies.programs(), lambda m: "scf.if" in str(m), settings=settings(max_examples=200))
    assert small.size() <= 16


def test_mutants_differ_and_often_verify(mlir):
    seeds = [program.module for program in programs("default", 5)]
    mutants = [mutate(seeded_bytes(i), seeds) for i in range(150)]
    assert sum(not any(equal(mutant, seed) for seed in seeds) for mutant in mutants) > 90
    assert sum(outcome.status == "ok" for outcome in mlir.run([str(m) for m in mutants], ())) > 110
