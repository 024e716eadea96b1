import math

import pytest
from support import doubts

from mlirfuzz.fuzz.wording.reasons import words
from mlirfuzz.oracle.execution.arguments import parse_arguments
from mlirfuzz.oracle.execution.floats import round_float
from mlirfuzz.oracle.execution.inputs import choose
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.reference import THOROUGH, Reference
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.execution.stops import Inconclusive, OutOfFuel, Undefined
from mlirfuzz.oracle.execution.values import Shaped
from mlirfuzz.oracle.ir.symbols import entry_points


def run(module, *args):
    return Interpreter(module).run(entry_points(module)["main"], args, 10_000)


@pytest.mark.parametrize(
    ("op", "a", "b", "expected"),
    [
        ("addi %a, %b", 127, 1, -128),
        ("addi %a, %b overflow<nsw>", 127, 1, None),
        ("addi %a, %b overflow<nuw>", 127, 1, -128),
        ("addi %a, %b overflow<nuw>", -1, 1, None),
        ("subi %a, %b overflow<nuw>", 0, 1, None),
        ("shli %a, %b overflow<nsw>", 64, 1, None),
        ("shli %a, %b", 1, 8, None),
        ("shrui %a, %b", -128, 7, 1),
        ("divsi %a, %b", -7, 2, -3),
        ("floordivsi %a, %b", -7, 2, -4),
        ("ceildivsi %a, %b", -128, 3, -42),
        ("remsi %a, %b", -7, 2, -1),
        ("divui %a, %b", -1, 2, 127),
        ("minui %a, %b", -1, 2, 2),
        ("divsi %a, %b", 1, 0, Undefined),
        ("divsi %a, %b", -128, -1, Undefined),
        ("divui %a, %b", 1, None, Undefined),
        ("muli %a, %b", None, 0, None),
    ],
)
def test_integer_ops(ir, op, a, b, expected):
    done = run(ir(f"func.func @main(%a: i8, %b: i8) -> i8 {{ %r = arith.{op} : i8  return %r : i8 }}"), a, b)
    assert isinstance(done.stop, Undefined) if expected is Undefined else done.results == [expected]


@pytest.mark.parametrize(
    ("value", "type", "expected"),
    [
        (2049.0, "f16", 2048.0),
        (2051.0, "f16", 2052.0),
        (65520.0, "f16", math.inf),
        (2.0**-25, "f16", 0.0),
        (257.0, "bf16", 256.0),
        (2**60 + 2**36 + 1, "f32", 2.0**60 + 2.0**37),  # by way of a double it would tie, and round down
    ],
)
def test_floats_round_once_to_nearest_even(value, type, expected):
    assert round_float(value, type) == expected


def body(text, signature="(%x: index) -> index"):
    return f"""func.func private @outside(memref<2xindex>)
    func.func @main{signature} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %m = memref.alloc() : memref<2xindex>
      {text}
      return %r : index
    }}"""


LOAD = "%r = memref.load %m[%x] : memref<2xindex>"
FREE = "memref.dealloc %m : memref<2xindex>\n"


@pytest.mark.parametrize(
    ("text", "x", "stop", "says"),
    [
        (LOAD, 2, Undefined, "out of bounds"),
        (FREE + LOAD, 0, Undefined, "use after free"),
        (LOAD + "\n" + FREE * 2, 0, Undefined, "double free"),
        (LOAD + "\nscf.index_switch %r default { scf.yield }", 0, Undefined, "branch on poison"),
        ("scf.for %i = %c0 to %c1 step %x {}\n" + LOAD, 0, Undefined, "step"),
        ("scf.for %i = %c0 to %x step %c1 {}\n" + LOAD, 10**9, OutOfFuel, "fuel"),
        ('%r = "x.y"() : () -> index', 0, Inconclusive, "unknown op x.y"),
        (
            "scf.parallel (%i) = (%c0) to (%x) step (%c1) { memref.store %i, %m[%c0] : memref<2xindex> }\n" + LOAD,
            2,
            Undefined,
            "data race",
        ),
        (
            "%s = memref.alloca_scope -> memref<index> {\n%a = memref.alloca() : memref<index>\n"
            "memref.alloca_scope.return %a : memref<index> }\n%r = memref.load %s[] : memref<index>",
            0,
            Undefined,
            "outside its scope",
        ),
    ],
)
def test_a_run_stops_with_the_reason(ir, text, x, stop, says):
    done = run(ir(body(text)), x)
    assert isinstance(done.stop, stop) and says in (
        words(done.stop.reason) if isinstance(done.stop, Inconclusive) else str(done.stop)
    )


def test_uninitialised_memory_is_poison_and_an_unfreed_buffer_leaks(ir):
    done = run(ir(body(LOAD)), 0)
    assert done.results == [None] and len(done.leaks) == 1


def test_an_external_call_is_recorded_and_may_write(ir):
    text = "memref.store %x, %m[%c1] : memref<2xindex>\nfunc.call @outside(%m) : (memref<2xindex>) -> ()\n"
    done = run(ir(body(text + LOAD)), 0)
    assert done.calls == [("outside", [Shaped((2,), (None, 0))])]
    assert done.results != [None]


def test_inputs_include_boundaries_and_the_neighbours_of_constants():
    chosen = choose(["i32"], [12345])
    assert {0, -1, 2**31 - 1, -(2**31), 12344, 12345, 12346} <= {next(chosen)[0] for _ in range(100)}


def test_few_inputs_are_all_tried_once():
    assert len(list(choose(["i1", "i1"], []))) == 4
    assert sorted(choose(["i2"], [])) == [(-2,), (-1,), (0,), (1,)]


def test_arguments_are_read_by_type():
    types = ["i8", "i1", "f32", "memref<?x2xi8>"]
    assert parse_arguments("200, 1, 0.5, [[1, 2]]", types) == (-56, -1, 0.5, Shaped((1, 2), (1, 2)))
    with pytest.raises(ValueError, match="does not fit in i8"):
        parse_arguments("256", ["i8"])


SAME, NSW = "%r = arith.addi %x, %c1 : index", "%r = arith.addi %x, %c1 overflow<nsw> : index"
SPIN = "%t = arith.constant true\nscf.while : () -> () { scf.condition(%t) } do { scf.yield }\n"


@pytest.mark.parametrize(
    ("before", "after", "aspect"),
    [
        (NSW, SAME, None),
        (SAME, NSW, "results"),
        ("%r = ub.poison : index", SAME, None),
        ("%r = arith.divui %x, %x : index", "%r = arith.constant 1 : index", None),
        ("%r = arith.constant 1 : index", "%r = arith.divui %x, %x : index", "ub"),
        (SAME, SPIN + SAME, "diverges"),
        (FREE + SAME, SAME, "leak"),
        (SAME, "func.call @outside(%m) : (memref<2xindex>) -> ()\n" + SAME, "calls"),
    ],
)
def test_refinement(ir, before, after, aspect):
    verdict = judge(Reference(ir(body(before)), THOROUGH), ir(body(after)))
    assert (verdict.mismatch and verdict.mismatch.aspect) == aspect
    assert verdict.compared


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("%r = arith.divui %x, %c0 : index", SAME, "input has undefined behaviour"),
        ("%k = arith.constant 64 : index\n%r = arith.shli %x, %k : index", SAME, "input shifts by too much"),
        (SAME, '%r = "x.y"() : () -> index', "unknown op x.y"),
        (SPIN + SAME, SAME, "out of fuel"),
    ],
)
def test_what_proves_nothing_is_inconclusive(ir, before, after, reason):
    verdict = judge(Reference(ir(body(before))), ir(body(after)))
    assert (verdict.mismatch, doubts(verdict)) == (None, [reason])


def test_fast_math_leaves_a_result_open_on_either_side(ir):
    text = "func.func @main(%a: f32) -> f32 {{ %r = arith.{} : f32  return %r : f32 }}"
    fast, plain, other = (ir(text.format(op)) for op in ("addf %a, %a fastmath<fast>", "addf %a, %a", "negf %a"))
    assert not judge(Reference(fast), other).mismatch
    assert doubts(judge(Reference(plain), fast)) == ["fast-math"]
    assert judge(Reference(plain), other).mismatch


def test_an_op_in_a_form_that_we_do_not_know_is_inconclusive(ir):
    module = ir(body("%r = affine.apply affine_map<(d0) -> (d0 + 1)>(%x)"))
    module.op.walk()[-2].props = {}
    assert str(run(module, 0).stop) == "affine.apply has no attribute 'map'"
