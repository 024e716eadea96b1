"""Wrong code is not called clean, and right code is not called wrong."""

from pathlib import Path

import pytest
from planted import Planted
from support import CORPUS, doubts, load, report_on

from mlirfuzz.fuzz.checks import Checker
from mlirfuzz.fuzz.checks.inspection import Request, inspect
from mlirfuzz.fuzz.inputs.sources import Chunk
from mlirfuzz.fuzz.reduce import reduce_finding
from mlirfuzz.oracle.dialects.func import function_op
from mlirfuzz.oracle.execution import refinement
from mlirfuzz.oracle.execution.differences import Promises
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.reference import THOROUGH, Reference
from mlirfuzz.oracle.ir import Block, Module, Op, Region
from mlirfuzz.oracle.models import contracts

CASES = sorted(p for p in (Path(__file__).parents[1] / "cases/verdicts").glob("*.mlir") if ".out." not in p.name)
EFFORT = THOROUGH._replace(inputs=100)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_verdict_is_as_the_header_says(mlir22, path):
    """Beside a case may lie what a faulty pass makes of it."""
    text, wrong, target = path.read_text(), path.with_suffix(".out.mlir"), mlir22
    if wrong.exists():
        target = Planted(mlir22, lambda module: setattr(module, "op", load(mlir22, wrong.read_text()).op))
    chunk = Chunk(path.name, 1, text, text)
    report = next(inspect(target, chunk, Request(effort=EFFORT))).report
    kinds = [finding.kind for finding in report.findings]
    if chunk.header("expect") == "not-clean":
        assert kinds or report.inconclusive
    else:
        assert kinds == [kind for kind in [chunk.header("expect")] if kind != "clean"]
    assert not any(finding.flaky for finding in report.findings)  # so its witness reads back


@pytest.fixture
def judge(ir):
    """The verdict on a pass that replaces one piece of a program's text."""

    def verdict(text, old, new, **promises):
        assert old in text
        return refinement.judge(Reference(ir(text), EFFORT), ir(text.replace(old, new)), Promises(**promises))

    return verdict


OPEN = """func.func @main(%x: i32, %f: f32, %m: memref<f32>) -> (i32, f32) {{
  %open = arith.addf %f, %f fastmath<fast> : f32
  %less = arith.cmpf olt, %open, %f : f32
  {}
  %sum = arith.addi %x, %x : i32
  return %sum, %r : i32, f32
}}"""


@pytest.mark.parametrize(
    "use",
    [
        "%r = arith.mulf %open, %f : f32",
        "%r = arith.select %less, %f, %open : f32",
        "%r = scf.if %less -> f32 { scf.yield %f : f32 } else { scf.yield %open : f32 }",
        "memref.store %open, %m[] : memref<f32>\n%r = memref.load %m[] : memref<f32>",
        "cf.br ^next(%open : f32)\n^next(%r: f32):",
    ],
)
def test_an_open_value_excuses_only_what_depends_on_it(judge, use):
    assert judge(OPEN.format(use), "addi", "muli").mismatch.aspect == "results"
    doubted = judge(OPEN.format(use), "addf", "subf")
    assert (doubted.mismatch, doubts(doubted), doubted.judged) == (None, ["fast-math"], False)


def test_the_same_open_computation_on_both_sides_is_no_doubt(judge):
    verdict = judge(OPEN.format("%r = arith.mulf %open, %f : f32"), "mulf %open, %f", "mulf %f, %open")
    assert (verdict.mismatch, verdict.inconclusive, verdict.judged) == (None, [], True)


def test_an_open_value_that_a_select_drops_taints_nothing(judge):
    text = OPEN.format("%no = arith.constant false\n%r = arith.select %no, %open, %f : f32")
    assert judge(text, "%open, %f : f32\n  %sum", "%f, %f : f32\n  %sum").inconclusive == []


def test_an_effect_that_depends_on_an_open_value_is_inconclusive(judge):
    text = OPEN.format("scf.if %less { memref.store %f, %m[] : memref<f32> }\n%r = arith.negf %f : f32")
    verdict = judge(text, "addi", "muli")
    assert (verdict.mismatch, doubts(verdict)) == (None, ["fast-math"])


LOOP = """func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> index {
    %b = arith.addi %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}"""


def test_a_run_that_is_only_too_long_leaves_no_doubt_about_code_that_others_ran(judge):
    assert judge(LOOP, "%a, %i", "%i, %a").inconclusive == []
    all_or_nothing = """%t = arith.constant 9000000 : index
      %big = arith.cmpi eq, %n, %t : index
      %u = arith.select %big, %t, %c0 : index
      %r = scf.for %i = %c0 to %u"""
    never_finished = LOOP.replace("%r = scf.for %i = %c0 to %n", all_or_nothing)
    verdict = judge(never_finished, "%a, %i", "%i, %i")
    assert (verdict.judged, doubts(verdict)) == (True, ["out of fuel"])


def test_a_loop_that_never_leaves_diverges_however_long_the_input_runs(judge):
    text = LOOP.replace("%c0 to %n", "%c0 to %many").replace("%r =", "%many = arith.constant 5000 : index\n%r =")
    spin = "%t = arith.constant true\nscf.while : () -> () { scf.condition(%t) } do { scf.yield }\nreturn"
    assert judge(text, "return", spin).mismatch.aspect == "diverges"


ACCESSORS = """memref.global {} @g : memref<i32> = dense<0>
func.func @set(%x: i32) {{
  %g = memref.get_global @g : memref<i32>
  memref.store %x, %g[] : memref<i32>
  return
}}
func.func @get() -> i32 {{
  %g = memref.get_global @g : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %v : i32
}}"""
FOLDED = "memref.load %g[] : memref<i32>", "arith.constant 0 : i32"


def test_a_private_global_carries_state_from_one_function_to_another(judge):
    text = ACCESSORS.format('"private"')
    for old, new in (FOLDED, ("memref.store %x, %g[] : memref<i32>", "")):
        mismatch = judge(text, old, new).mismatch
        assert (mismatch.name, mismatch.after[0][0]) == ("get", "set")


def test_only_a_public_global_can_be_written_from_outside(judge):
    getter = ACCESSORS.replace("memref.store %x, %g[] : memref<i32>", "")
    assert judge(getter.format('"public"'), *FOLDED).mismatch
    assert judge(getter.format('"private"'), *FOLDED).mismatch is None


def test_a_public_global_that_is_gone_is_a_doubt(judge):
    text = "memref.global @g : memref<i32> = dense<0>\nfunc.func @main() { return }"
    assert doubts(judge(text, "@g", "@h")) == ["a public global is gone or has another type"]


FORWARDED = """func.func @main(%p: {0} {2}, %q: {1}, %x: i32, %y: i32) -> i32 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %p[%c1] : {0}
  memref.store %y, %q[{3}] : {1}
  %v = memref.load %p[%c1] : {0}
  return %v : i32
}}"""
SHIFTED = "memref<2xi32, strided<[1], offset: ?>>"


@pytest.mark.parametrize(
    ("first", "second", "mark", "index", "found"),
    [
        ("memref<4xi32>", "memref<?xi32>", "", "%c1", True),
        ("memref<2xi32>", "memref<2x2xi32>", "", "%c0, %c1", True),
        (SHIFTED, SHIFTED, "", "%c0", True),
        ("memref<4xi32>", "memref<4xi32>", "", "%c0", False),
        ("memref<4xi32>", "memref<4xi32>", "{llvm.noalias}", "%c1", False),
    ],
)
def test_arguments_alias_wherever_their_types_allow(judge, first, second, mark, index, found):
    assert bool(judge(FORWARDED.format(first, second, mark, index), "return %v", "return %x").mismatch) == found


def test_a_pass_that_takes_arguments_for_distinct_is_held_to_its_contract(mlir22):
    text = """func.func @main(%a: memref<4xi32>, %b: memref<4xi32>) {
      affine.for %i = 0 to 4 {
        %v = affine.load %a[0] : memref<4xi32>
        %w = arith.addi %v, %v : i32
        affine.store %w, %b[%i] : memref<4xi32>
      }
      return
    }"""
    (finding,) = report_on(mlir22, text, "affine-loop-invariant-code-motion").findings
    assert finding.extra["contract"] == [contracts.ALIASES]
    assert {"arg0", "arg1"} & set(map(str, finding.witness["args"]))


TWO_RESULTS = """func.func @main() -> (memref<i8>, memref<i8>) {
  %a = memref.alloc() : memref<i8>
  %b = memref.alloc() : memref<i8>
  return %a, %b : memref<i8>, memref<i8>
}"""


def test_two_results_may_not_become_one_buffer(judge):
    assert judge(TWO_RESULTS, "%a, %b :", "%a, %a :").mismatch.aspect == "sharing"
    assert judge(TWO_RESULTS, "%a, %b :", "%b, %a :").mismatch is None


def test_only_a_deallocation_pass_may_give_a_result_a_buffer_of_its_own(judge):
    text = TWO_RESULTS.replace("%a, %b :", "%a, %a :")
    assert judge(text, "%a, %a :", "%a, %b :").inconclusive
    assert judge(text, "%a, %a :", "%a, %b :", frees_everything=True).inconclusive == []


PRIVATE = """func.func private @unused(%x: i32) -> i32 { %r = arith.addi %x, %x : i32  return %r : i32 }
"""


def test_a_private_function_that_nothing_calls_is_run_unless_the_pass_knows_that(judge):
    assert judge(PRIVATE + "func.func @main() { return }", "addi", "muli").mismatch.name == "unused"
    verdict = judge(PRIVATE, "addi", "muli", knows_callers=True)
    assert (verdict.mismatch, verdict.judged) == (None, False)


def test_dead_code_may_go_if_there_is_other_code_to_judge(judge):
    assert judge(PRIVATE + "func.func @main() { return }", PRIVATE, "").judged
    assert not judge(PRIVATE, PRIVATE, "module {}").judged


def test_a_private_callee_is_judged_only_by_what_its_callers_pass(judge):
    caller = """func.func @main() -> i32 {
      %two = arith.constant 2 : i32
      %r = func.call @unused(%two) : (i32) -> i32
      return %r : i32
    }"""
    assert judge(PRIVATE + caller, "addi", "muli").mismatch is None


def test_a_new_buffer_is_no_leak_but_a_dropped_free_is(judge):
    text = "func.func @main() { %m = memref.alloc() : memref<i8>\nmemref.dealloc %m : memref<i8>\nreturn }"
    assert judge(text, "return", "%new = memref.alloc() : memref<i8>\nreturn").mismatch is None
    assert judge(text, "memref.dealloc %m :", "%new = memref.alloc() :").mismatch.aspect == "leak"


def test_a_manual_free_must_stay(judge):
    text = """func.func @main() {
      %m = memref.alloc() {bufferization.manual_deallocation} : memref<i8>
      memref.dealloc %m : memref<i8>
      return
    }"""
    assert judge(text, "memref.dealloc %m : memref<i8>", "", frees_everything=True).mismatch.aspect == "leak"


def test_a_speculated_op_on_poison_is_a_doubt_and_no_finding(mlir22):
    text = """func.func @main(%n: index) {
      %c1 = arith.constant 1 : index
      %p = ub.poison : index
      scf.for %i = %n to %n step %c1 { %r:2 = affine.delinearize_index %n into (%p) : index, index }
      return
    }"""
    report = report_on(mlir22, text, "loop-invariant-code-motion")
    assert (report.findings, doubts(report)) == ([], ["delinearization with a poison basis or index"])


@pytest.mark.parametrize(("type", "literal"), [("f16", "0x4A40"), ("f64", "-1234.5"), ("bf16", "0.3")])
def test_a_float_constant_is_tried_as_an_argument(judge, type, literal):
    text = f"""func.func @main(%x: {type}) -> i1 {{
      %k = arith.constant {literal} : {type}
      %r = arith.cmpf olt, %x, %k : {type}
      return %r : i1
    }}"""
    assert judge(text, "olt", "ole").mismatch


def test_a_dynamic_size_goes_beyond_a_tile(judge):
    text = """func.func @main(%m: memref<?xi8>) -> index {
      %c0 = arith.constant 0 : index
      %n = memref.dim %m, %c0 : memref<?xi8>
      return %n : index
    }"""
    capped = "%k = arith.constant 32 : index\n%r = arith.minsi %n, %k : index\nreturn %r"
    assert judge(text, "return %n", capped).mismatch


@pytest.mark.parametrize(
    ("op", "types", "args", "expected"),
    [
        ("subui_extended", ("i8", "i8", "i8", "i1"), (1, 2), [-1, -1]),
        ("subui_extended", ("i8", "i8", "i8", "i1"), (-1, 2), [-3, 0]),
        ("convertf", ("f16", "bf16"), (257.0,), [256.0]),
        ("flush_denormals", ("f16", "f16"), (-(2.0**-15),), [-0.0]),
        ("flush_denormals", ("f16", "f16"), (2.0**-14,), [2.0**-14]),
    ],
)
def test_the_scalar_ops_of_trunk(op, types, args, expected):
    body = Block(types[: len(args)])
    body.append(Op("func.return", body.append(Op(f"arith.{op}", body.args, types[len(args) :])).results))
    main = function_op("main", types[: len(args)], types[len(args) :], Region(body), public=True)
    assert repr(Interpreter(Module.of([main])).run(main, args, 100).results) == repr(expected)


def test_a_witness_with_an_alias_reduces(mlir):
    def forward_the_store(module):
        for load_op in [op for op in module.op.walk() if op.name == "memref.load"]:
            for store in [op for op in load_op.operands[0].users if op.name == "memref.store"][:1]:
                load_op.result.replace_with(store.operands[0])

    target = Planted(mlir, forward_the_store)
    text = FORWARDED.format("memref<4xi32>", "memref<4xi32>", "", "%c1").replace("(%p", "(%unused: i8, %p")
    reduced = reduce_finding(Checker(target), report_on(target, text, "sccp").findings[0]).finding
    assert len(reduced.witness["args"]) < 5 and Checker(target).again(reduced)


def test_scf_inside_affine_is_outside_the_contract_of_its_lowering(mlir):
    text = (CORPUS / "out-of-contract/scf2cf-inside-affine-for.mlir").read_text()
    (finding,) = report_on(mlir, text, "convert-scf-to-cf").findings
    assert finding.extra["contract"] == [contracts.UNLOWERED_AFFINE]


def test_a_call_to_a_library_that_the_pass_brings_in_is_inconclusive(mlir22):
    text = "func.func @main(%a: f32) -> f32 { %r = arith.negf %a : f32  return %r : f32 }"
    report = report_on(mlir22, text, "convert-arith-to-apfloat")
    assert (report.findings, report.judged) == ([], False) and "library" in doubts(report)[0]


def test_a_long_loop_that_is_swapped_with_an_empty_one_is_slow_and_not_wrong(judge):
    text = """func.func @main(%m: memref<i8>, %x: i8) {
      affine.for %i = 0 to 0 { affine.for %j = 0 to 2000000000 { affine.store %x, %m[] : memref<i8> } }
      return
    }"""
    verdict = judge(text, "0 to 0 { affine.for %j = 0 to 2000000000", "0 to 2000000000 { affine.for %j = 0 to 0")
    assert (verdict.mismatch, doubts(verdict)) == (None, ["the output runs a long loop that the input skips"])


def test_a_schedule_of_test_ops_may_change_what_a_program_does(mlir22):
    text = """func.func private @bar()
    func.func @main() { func.call @bar() : () -> ()  return }
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op) {
        %call = transform.structured.match ops{["func.call"]} in %root : (!transform.any_op) -> !transform.any_op
        transform.test_emit_remark_and_erase_operand %call, "gone" : !transform.any_op
        transform.yield
      }
    }"""
    report = next(inspect(mlir22, Chunk("x", 1, text, text), Request("transform-interpreter"))).report
    assert not report.findings and "as its test expects" in doubts(report)[-1]


COUNTED = {
    "scf.for": "%r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> index { scf.yield %c1 : index }",
    "affine.for": "%r = affine.for %i = 0 to %n iter_args(%a = %c0) -> index { affine.yield %c1 : index }",
}


@pytest.mark.parametrize("loop", COUNTED)
@pytest.mark.parametrize(
    ("trips", "expected"),
    [(12_000, (None, [])), (2**29, (None, ["the output runs much longer than the input"])), (2**40, ("diverges", []))],
)
def test_a_counted_loop_is_endless_only_if_its_count_is(ir, loop, trips, expected):
    def program(count):
        constants = "".join(
            f"%{name} = arith.constant {n} : index\n" for name, n in (("c0", 0), ("c1", 1), ("n", count))
        )
        return ir(f"func.func @main() -> index {{\n{constants}{COUNTED[loop]}\nreturn %r : index\n}}")

    verdict = refinement.judge(Reference(program(2)), program(trips))
    assert (verdict.mismatch and verdict.mismatch.aspect, doubts(verdict)) == expected


def test_a_declared_callee_may_get_other_types_but_keeps_its_arguments(mlir22, judge):
    text = """#tiles = affine_map<(i) -> (i floordiv 2, i mod 2)>
    func.func private @take(memref<4xi8, #tiles>)
    func.func @main() {
      %m = memref.alloc() : memref<4xi8, #tiles>
      call @take(%m) : (memref<4xi8, #tiles>) -> ()
      return
    }"""
    report = report_on(mlir22, text, "normalize-memrefs")
    assert (report.findings, doubts(report)) == ([], ["function removed or given another signature"])
    text = "func.func private @take(i8)\nfunc.func @main(%x: i8) {\ncall @take(%x) : (i8) -> ()\nreturn\n}"
    bare = text.replace("(i8)", "()").replace("take(%x)", "take()")
    assert judge(text, text, bare).mismatch.aspect == "calls"
