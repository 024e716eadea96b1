"""The passes on affine loops: their programs, their contracts, and how their bugs are reduced and told apart."""

import pytest
from support import CORPUS, cli, cli_json, diagnosis_of, known_as, programs, report_on

from mlirfuzz.fuzz.checks import Checker
from mlirfuzz.fuzz.passes.catalogue import CATALOGUE
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.triage.diagnosis import diagnose
from mlirfuzz.fuzz.triage.needs import marks_of
from mlirfuzz.oracle.ir import equal, parse
from mlirfuzz.oracle.ir.types import memref_type
from mlirfuzz.oracle.models import contracts

JAM = "affine-loop-unroll-jam{unroll-jam-factor=2}"


@pytest.mark.parametrize(
    "name",
    [
        "affine-loop-fusion",
        "affine-loop-tile",
        "affine-loop-unroll",
        "affine-loop-invariant-code-motion",
        "affine-scalrep",
    ],
)
def test_a_pass_changes_the_programs_made_for_it(mlir22, name):
    entry = CATALOGUE[name]
    texts = [str(program.module) for program in programs(entry.profiles[0], 80, 22)]
    pairs = zip(mlir22.run(texts, ()), mlir22.run(texts, (entry.variants()[0],)), strict=True)
    assert sum(new.status == "ok" and not equal(parse(old.text), parse(new.text)) for old, new in pairs) > 20


def test_programs_for_unroll_and_jam_keep_its_contract():
    for program in programs("affine-independent", 60, 22):
        function = program.reference.functions["main"]
        for args, _ in program.reference.runs("main"):
            assert not contracts.has_dependent_trips(program.module, function, args)


@pytest.mark.parametrize(
    ("path", "terms"),
    [
        ("out-of-contract/affine-jam-dependence", [contracts.DEPENDENT_TRIPS]),
        ("out-of-contract/affine-jam-carried-scalar", [contracts.DEPENDENT_TRIPS]),
        ("affine-jam-reduction-init-repeated", None),
    ],
)
def test_dependent_trips_are_outside_the_contract_of_unroll_and_jam(mlir, path, terms):
    (finding,) = report_on(mlir, (CORPUS / f"{path}.mlir").read_text(), JAM).findings
    assert finding.extra.get("contract") == terms


BLOATED = """func.func @main(%n: index, %m: memref<6x5xi32>, %out: memref<6x5xi32>) {
  %one = arith.constant 77 : i32
  affine.for %i = 0 to 3 {
    affine.for %j = 1 to 5 step 2 {
      affine.for %k = 0 to min affine_map<()[s0] -> (s0 mod 4, 3)>()[%n] {
        affine.store %one, %m[(%i * 2 + %j) mod 6, 4 - %j] : memref<6x5xi32>
        %v = arith.index_cast %k : index to i32
        affine.store %v, %out[%k + %i, %j floordiv 2] : memref<6x5xi32>
      }
    }
  }
  return
}"""


def reduced(target, text, pipeline):
    checker = Checker(target)
    return checker, reduce_finding(checker, report_on(target, text, pipeline).findings[0]).finding


def test_maps_shapes_and_depth_shrink(mlir):
    _, finding = reduced(mlir, BLOATED, "affine-loop-invariant-code-motion")
    root = parse(finding.program).op
    assert [op.name for op in root.walk()].count("affine.for") == 1
    assert [type.shape for value in root.values() if (type := memref_type(value.type))] == [()]
    assert " mod " not in finding.program and "floordiv" not in finding.program


def test_a_bug_has_one_key_in_any_shape_and_another_bug_has_another(mlir):
    def key(text):
        checker, finding = reduced(mlir, text, "affine-loop-invariant-code-motion")
        return diagnose(checker, finding, deadline=float("inf")).identity.key

    plain, aliased = (
        (CORPUS / f"affine-licm-{name}.mlir").read_text() for name in ("store-zero-trip", "write-through-alias")
    )
    assert key(BLOATED) == key(plain) != key(aliased)


def test_a_profile_selects_the_passes_that_it_is_made_for(tmp_path):
    _, done = cli_json(
        "run", "--profile", "forall", "--programs", 60, "--seed", 1, "-j", 1, "--no-reduce", "--out", tmp_path
    )
    assert done["programs"] == 60 and set(done["passes"]) - {"(random pipelines)"} == {
        "scf-forall-to-for",
        "scf-forall-to-parallel",
    }


def test_a_profile_feeds_any_pass_that_is_named(tmp_path):
    options = ("--pipeline", "lower-affine", "--programs", 30, "-j", 1, "--no-reduce", "--seed", 1)
    changed = [
        cli_json("run", "--profile", name, *options, "--out", tmp_path / name)[1]["passes"]["lower-affine"]["changed"]
        for name in ("affine", "buffers")
    ]
    assert changed[0] >= 27 and changed[1] == 0


def test_an_unknown_profile_is_refused(tmp_path):
    done = cli("run", "--profile", "afine", "--out", tmp_path)
    assert done.returncode == 2 and "there is no profile 'afine'" in done.stderr


def test_a_vector_store_stays_only_if_the_bug_needs_it(mlir):
    hoisted = """func.func @main(%m: memref<2xi32>) {
      %v = arith.constant dense<[7, 9]> : vector<2xi32>
      affine.for %i = 0 to 0 { affine.vector_store %v, %m[0] : memref<2xi32>, vector<2xi32> }
      return
    }"""
    assert "vector" not in reduced(mlir, hoisted, "affine-loop-invariant-code-motion")[1].program
    overlooked = (CORPUS / "affine-scalrep-vector-store-width.mlir").read_text()
    assert "vector_store" in reduced(mlir, overlooked, "affine-scalrep")[1].program


@pytest.mark.parametrize(
    "expression",
    [
        "(4294967295 * 4294967295) ceildiv s0",
        "(s0 + 4294967295) * 4294967295 + 7 mod s0",
        "7 floordiv ((s0 + 4294967295) * 4294967295)",
        "d0 mod s0",
    ],
)
def test_overflow_or_poison_hides_no_division_that_may_trap(mlir22, expression):
    text = f"""func.func @main(%s: index) -> index {{
      %p = ub.poison : index
      %r = affine.apply affine_map<(d0)[s0] -> ({expression})>(%p)[%s]
      return %r : index
    }}"""
    assert report_on(mlir22, text, "lower-affine").findings == []


BOUND_AS_START = """func.func @main(%few: i4) -> index {
  %one = arith.constant 1 : index
  %wide = arith.index_castui %few : i4 to index
  %n = arith.addi %wide, %one : index
  %big = arith.constant 5000000000 : index
  %c9 = arith.constant 9 : index
  %r = affine.for %i = 0 to %n iter_args(%a = %n) -> index {
    %first = arith.cmpi ult, %i, %c9 : index
    %b = arith.select %first, %i, %big : index
    %c = arith.addi %a, %b : index
    affine.yield %c : index
  }
  return %r : index
}"""


def test_a_wrong_value_stays_one_and_a_bound_can_be_the_shared_start(mlir22):
    checker, finding = reduced(mlir22, BOUND_AS_START, "affine-loop-unroll")
    assert finding.witness["actual"] not in ("diverges", finding.witness["expected"])
    assert known_as(mlir22, diagnose(checker, finding, deadline=float("inf"))) == "affine-unroll-shared-init"


def test_a_hit_without_a_bugs_oddity_is_not_explained_by_it(mlir22):
    texts = BOUND_AS_START, (CORPUS / "affine-unroll-negative-trip-count.mlir").read_text()
    shared, empty = (report_on(mlir22, text, "affine-loop-unroll").findings[0] for text in texts)
    trigger = diagnose(Checker(mlir22), shared).identity.trigger
    assert trigger <= marks_of(shared) and not trigger <= marks_of(empty)


def test_a_lost_initialisation_is_not_taken_for_a_producer_that_runs_twice(mlir22):
    text = """func.func @main(%x: i64) -> i64 {
      %m = memref.alloc() : memref<6x6xi64>
      affine.for %i = 0 to 6 { affine.for %j = 0 to 6 { affine.store %x, %m[%i, %j] : memref<6x6xi64> } }
      affine.for %i = 0 to 6 {
        %v = affine.load %m[%i, %i] : memref<6x6xi64>
        affine.store %v, %m[%i, %i] : memref<6x6xi64>
      }
      %r = affine.load %m[0, 1] : memref<6x6xi64>
      return %r : i64
    }"""
    assert known_as(mlir22, diagnosis_of(mlir22, text, "affine-loop-fusion")) is None


def test_a_loop_that_is_empty_at_times_counts_as_empty_though_the_damage_is_out_of_bounds(mlir):
    text = """func.func @main(%m: memref<1xindex>, %x: index) {
      affine.for %i = 0 to 2 {
        affine.for %j = affine_map<(d0) -> (d0)>(%i) to 1 { affine.store %x, %m[%i] : memref<1xindex> }
      }
      return
    }"""
    diagnosis = diagnosis_of(mlir, text, "affine-loop-invariant-code-motion")
    assert (diagnosis.finding.witness["actual"], known_as(mlir, diagnosis)) == ("ub", "affine-licm-store-zero-trip")


def test_a_loop_whose_bound_has_no_value_is_wrong_code(mlir):
    text = """func.func @main(%m: memref<1x1xindex>, %i: index) -> index {
      %r = affine.load %m[symbol(%i) mod 3, symbol(%i) mod 3] : memref<1x1xindex>
      return %r : index }"""
    (finding,) = report_on(mlir, text, "affine-data-copy-generate{generate-dma=false}").findings
    assert "a bound has no value in affine.for" in finding.message
