"""Real passes on vectors and math: what is reported, what is not, and what a finding reduces to."""

import pytest
from support import CORPUS, cli, diagnosis_of, doubts, known_as, programs, report_on

from mlirfuzz.fuzz import api
from mlirfuzz.fuzz.checks import Checker, jit
from mlirfuzz.fuzz.passes.catalogue import profiles_for
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.fuzz.targets.native import run_natively
from mlirfuzz.generators.builders.harness import Unavailable
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.dialects import UPSTREAM
from mlirfuzz.oracle.execution.differences import refines
from mlirfuzz.oracle.execution.reference import proves_nothing
from mlirfuzz.oracle.ir import parse
from mlirfuzz.oracle.ir.types import vector_type

WIDE = "arith-emulate-wide-int{widest-int-supported=32}"


def one_op(signature, body):
    return f"func.func @main{signature} {{ {body}  return %r : {signature.partition('-> ')[2]} }}"


@pytest.mark.parametrize(
    ("pipeline", "signature", "body", "doubt"),
    [
        (
            "math-expand-ops",
            "(%a: f32, %b: f32) -> f32",
            "%r = math.fma %a, %a, %b : f32",
            "an fma that may round twice",
        ),
        (
            "math-expand-ops",
            "(%a: f32, %b: f32, %c: f32) -> f32",
            "%r = math.clampf %a to [%b, %c] : f32",
            "clampf, which 22 defines with swapped bounds",
        ),
        (
            "arith-emulate-unsupported-floats{source-types=bf16},canonicalize",
            "(%a: bf16, %b: bf16) -> bf16",
            "%p = arith.mulf %a, %b : bf16  %r = arith.subf %p, %b : bf16",
            None,
        ),
        ("math-expand-ops", "(%a: f32) -> f32", "%r = math.exp2 %a : f32", None),
        ("math-extend-to-supported-types", "(%a: f16) -> f16", "%r = math.tan %a : f16", None),
        (
            WIDE,
            "(%a: index) -> index",
            """%w = arith.index_cast %a : index to i64  %s = arith.addi %w, %w : i64
            %r = arith.index_cast %s : i64 to index""",
            "an index that the pass takes for narrow",
        ),
    ],
)
def test_what_a_pass_may_change_raises_no_alarm(mlir22, pipeline, signature, body, doubt):
    report = report_on(mlir22, one_op(signature, body), pipeline)
    assert (report.findings, report.changed, report.judged) == ([], True, True)
    assert doubt is None or doubts(report) == [doubt]


def test_printing_survives_its_lowering(any_mlir):
    text = """func.func @main(%a: vector<2x3xi1>, %b: vector<f32>) {
      vector.print %a : vector<2x3xi1>  vector.print %b : vector<f32>  return }"""
    report = report_on(any_mlir, text, "convert-vector-to-scf")
    assert (report.findings, report.changed, report.judged, doubts(report)) == ([], True, True, [])


def test_every_op_that_has_a_meaning_is_generated():
    made = set()
    for release, count in ((19, 100), (24, 250)):
        limits = Limits(release)
        for profile in ("vectors", "vectors-shapes", "vectors-masks", "math", "math-casts", "math-arith", "math-i64"):
            for index in range(count):
                made.update(
                    op.name for op in generate(seeded_bytes(index), profile, limits, steered=False).module.op.walk()
                )
    assert {name for name in UPSTREAM - made if name.startswith(("vector.", "math."))} == set()


def test_vectors_flow_through_control_flow_and_reach_the_default_profile():
    def takers(profile):
        ops = [op for program in programs(profile, 100, 22) for op in program.module.op.walk()]
        return {op.name for op in ops if any(vector_type(value.type) for value in op.operands)}

    assert takers("vectors") >= {"scf.yield", "scf.for", "scf.condition", "cf.br", "func.call", "func.return"}
    assert any(name.startswith("vector.") for name in takers("default"))


def test_targets_of_two_releases_get_programs_that_both_read(any_mlir):
    limits = Limits(19, newest=22)
    texts = [
        str(generate(seeded_bytes(i), name, limits, steered=False).module)
        for i in range(60)
        for name in ("vectors", "math-casts")
    ]
    assert {outcome.first_error() for outcome in any_mlir.run(texts, ())} == {""}


def test_generate_uses_the_ops_of_a_named_target(mlir22):
    arguments = "generate", "--profile", "vectors-shapes", "--count", 80
    assert "vector.shuffle" in cli(*arguments, "--target", "mlir-opt-22").stdout
    assert "vector.shuffle" not in cli(*arguments).stdout


def test_a_property_gets_vectors_only_where_they_are_the_point():
    def dialects(**choice):
        seen = set()
        api.given_programs(examples=40, **choice)(
            lambda program: seen.update(op.name.split(".")[0] for op in program.op.walk())
        )()
        return seen

    assert not dialects(pipeline="canonicalize") & {"vector", "math", "tensor", "linalg"}
    assert "vector" in dialects(pipeline="lower-vector-mask")


def test_an_option_gets_the_programs_that_it_acts_on():
    assert profiles_for(parse_pipeline("arith-emulate-wide-int{widest-int-supported=8}")) == ["math-i16"]
    assert profiles_for(parse_pipeline("arith-expand{include-f4e2m1}")) == ["math-casts"]


def test_the_interpreter_agrees_with_native_code_on_vectors(mlir22):
    ran = 0
    for program in [
        each for profile in ("vectors-shapes", "vectors-transfers") for each in programs(profile, 6, 22, mask_regions=0)
    ]:
        inputs = [args for args, run in program.reference.runs("main") if not proves_nothing(run)][:3]
        try:
            native = run_natively(mlir22, program.module, "main", inputs)
        except Unavailable:
            continue
        assert refines([jit.interpreted(program.module, "main", args) for args in inputs], native)
        ran += 1
    assert ran >= 8


def test_the_jit_confirms_a_wrong_fold_that_shows_in_a_printed_vector(mlir):
    text = """func.func @main(%a: vector<2xindex>) {
      %n = arith.index_cast %a : vector<2xindex> to vector<2xi8>
      %r = arith.index_cast %n : vector<2xi8> to vector<2xindex>
      vector.print %r : vector<2xindex>  return }"""
    (finding,) = report_on(mlir, text, "canonicalize").findings
    assert "calls vector.print((" in finding.message and jit.second_opinion(mlir, finding)["confirms"]


def reduced_types(target, text, pipeline):
    finding = report_on(target, text, pipeline).findings[0]
    module = parse(reduce_finding(Checker(target), finding).finding.program)
    return {value.type for value in module.op.values()}


def test_a_bug_that_needs_no_vector_reduces_to_scalars(mlir):
    body = """%t = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
      %r = arith.maximumf %t, %b : vector<3x2xf32>"""
    assert reduced_types(
        mlir, one_op("(%a: vector<2x3xf32>, %b: vector<3x2xf32>) -> vector<3x2xf32>", body), "arith-expand"
    ) == {"f32"}


def test_ranks_sizes_and_masks_shrink_together(mlir):
    body = """%c = arith.constant 0 : index
      %r = vector.mask %m { vector.transfer_read %b[%c, %c, %c], %p, %n
        {permutation_map = affine_map<(i, j, k) -> (k, i)>}
        : memref<3x2x4xi32>, vector<4x3xi32> } : vector<3x4xi1> -> vector<4x3xi32>"""
    signature = "(%b: memref<3x2x4xi32>, %p: i32, %m: vector<3x4xi1>, %n: vector<3x4xi1>) -> vector<4x3xi32>"
    types = reduced_types(mlir, one_op(signature, body), "lower-vector-mask")
    assert {vector.shape for vector in map(vector_type, types) if vector} == {(1,)}


@pytest.mark.parametrize("name", ["math-expand-powf-half-minus-infinity", "math-expand-powf-negative-base"])
def test_two_wrong_expansions_of_one_op_are_two_bugs(mlir22, name):
    text = (CORPUS / f"{name}.mlir").read_text()
    assert known_as(mlir22, diagnosis_of(mlir22, text, "math-expand-ops")) == name
    finding = report_on(mlir22, text, "math-expand-ops").findings[0]
    output = reduce_finding(Checker(mlir22), finding).finding.output
    assert ("math.sqrt" in output) == ("half" in name)
