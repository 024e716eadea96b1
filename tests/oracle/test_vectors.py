"""The meaning of the vector dialect. Each case is a function's body, its arguments, and what it gives."""

import re

import numpy
import pytest
from support import doubts, load

from mlirfuzz.fuzz.wording import witness
from mlirfuzz.oracle.execution.arguments import parse_arguments
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.reference import THOROUGH, Reference, proves_nothing
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.execution.stops import Undefined
from mlirfuzz.oracle.execution.values import Shaped
from mlirfuzz.oracle.ir.symbols import argument_types, entry_points
from mlirfuzz.oracle.ir.syntax import scan_function_type


def function(signature, body):
    """`V2x3` is short for `vector<2x3xi32>`, `M` for a mask, `F` for floats and `B` for a buffer."""
    result = signature.partition("-> ")[2]
    text = f"""func.func @main{signature} {{
      %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %pad = arith.constant -1 : i32
      {body}
      return {f"%r : {result}" if result else ""} }}"""
    for letter, form in (
        ("V", "vector<%sxi32>"),
        ("M", "vector<%sxi1>"),
        ("F", "vector<%sxf32>"),
        ("B", "memref<%sxi32>"),
    ):
        text = re.sub(rf"\b{letter}([\dx\[\]]+)", lambda found, form=form: form % found[1], text)
    return text


def outcome(module, arguments):
    """The result, or else the first buffer."""
    main = entry_points(module)["main"]
    run = Interpreter(module).run(main, parse_arguments(arguments, argument_types(main)), 10_000)
    if run.stop or proves_nothing(run):
        return "ub" if isinstance(run.stop, Undefined) else "unknown"
    types = scan_function_type(main["function_type"])[1]
    return witness.arguments_text(run.results or [run.buffers["arg0"]], types or argument_types(main)[:1])


def read(attributes, mask=""):
    return f"%r = vector.transfer_read %b[%i, %c0], %pad{mask} {{{attributes}}} : B2x3, "


ROWS = "[[1, 2, 3], [4, 5, 6]]"
SWAP = "permutation_map = affine_map<(i, j) -> (j, i)>"
DOT = """vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"], kind = #vector.kind<%s>} %%a, %%a, %%s : %s"""
CASES = {
    "broadcast stretches and repeats": (
        ("(%a: V2x1) -> V2x2x2", "%r = vector.broadcast %a : V2x1 to V2x2x2"),
        {"[[1], [2]]": "[[[1, 1], [2, 2]], [[1, 1], [2, 2]]]"},
    ),
    "an extract at -1 is poison, and elsewhere outside proves nothing": (
        ("(%a: V2x3, %i: index) -> V3", "%r = vector.extract %a[%i] : V3 from V2x3"),
        {
            f"{ROWS}, 1": "[4, 5, 6]",
            f"{ROWS}, -1": "[poison, poison, poison]",
            f"{ROWS}, 2": "unknown",
        },
    ),
    "an insert at -1 spoils every lane, and a poison piece only its own": (
        ("(%a: V2, %x: i32, %i: index) -> V2", "%r = vector.insert %x, %a[%i] : i32 into V2"),
        {"[1, 2], 7, 1": "[1, 7]", "[1, 2], 7, -1": "[poison, poison]", "[1, 2], poison, 0": "[poison, 2]"},
    ),
    "a shuffle's -1 is one poison lane": (
        ("(%a: V2, %b: V1) -> V3", "%r = vector.shuffle %a, %b [2, -1, 0] : V2, V1"),
        {"[1, 2], [3]": "[3, poison, 1]"},
    ),
    "a slice keeps the dimensions that it does not name": (
        (
            "(%a: V2x3) -> V1x3",
            "%r = vector.extract_strided_slice %a {offsets = [1], sizes = [1], strides = [1]} : V2x3 to V1x3",
        ),
        {ROWS: "[[4, 5, 6]]"},
    ),
    "a slice of lower rank goes into the last dimensions": (
        (
            "(%a: V2, %b: V2x3) -> V2x3",
            "%r = vector.insert_strided_slice %a, %b {offsets = [1, 1], strides = [1]} : V2 into V2x3",
        ),
        {f"[8, 9], {ROWS}": "[[1, 2, 3], [4, 8, 9]]"},
    ),
    "a bitcast is little-endian, and poison spreads over its bits": (
        ("(%a: vector<4xi16>) -> V2", "%r = vector.bitcast %a : vector<4xi16> to V2"),
        {"[1, 2, -1, 0]": "[131073, 65535]", "[1, 2, poison, 0]": "[131073, poison]"},
    ),
    "a mask's bound is signed and clamped": (
        ("(%n: index) -> M2", "%r = vector.create_mask %n : M2"),
        {"1": "[1, 0]", "-9223372036854775808": "[0, 0]", "4294967296": "[1, 1]"},
    ),
    "masked-off lanes enter no reduction": (
        ("(%a: V3, %m: M3) -> i32", "%r = vector.mask %m { vector.reduction <mul>, %a : V3 into i32 } : M3 -> i32"),
        {"[2, poison, 5], [1, 0, 1]": "10", "[2, 3, 5], [0, 0, 0]": "1"},
    ),
    "a float sum is open if its order matters": (
        ("(%a: F3) -> f32", "%r = vector.reduction <add>, %a : F3 into f32"),
        {"[1, 2.5, -4]": "-0.5", "[1e8, 1, -1e8]": "open", "[-0.0, -0.0, -0.0]": "open", "[inf, 1, -inf]": "nan"},
    ),
    "a reduction's flags hold of a lone lane": (
        ("(%a: F1) -> f32", "%r = vector.reduction <add>, %a fastmath<nnan> : F1 into f32"),
        {"[nan]": "poison", "[2]": "2.0"},
    ),
    "a float product is open if its order matters": (
        ("(%a: F3) -> f32", "%r = vector.reduction <mul>, %a : F3 into f32"),
        {"[3, 5, -0.5]": "-7.5", "[1e30, 1e30, 0]": "open", "[4097, 4097, 3]": "open"},
    ),
    "a contraction extends by the sign": (
        ("(%a: vector<2xi8>, %s: i32) -> i32", "%r = " + DOT % ("add", "vector<2xi8>, vector<2xi8> into i32")),
        {"[-128, 2], 1": "16389"},
    ),
    "its kind combines all products": (
        ("(%a: V2, %s: i32) -> i32", "%r = " + DOT % ("maxsi", "V2, V2 into i32")),
        {"[-3, 2], 5": "9"},
    ),
    "a product that could be fused is open": (
        ("(%a: F1, %s: f32) -> f32", "%r = " + DOT % ("add", "F1, F1 into f32")),
        {"[3], 0.1": "9.100000381469727", "[4097], 1": "open"},
    ),
    "an exclusive scan starts from the initial value": (
        (
            "(%a: V2x3, %s: V2) -> V2x3",
            "%r, %t = vector.scan <add>, %a, %s {inclusive = false, reduction_dim = 1} : V2x3, V2",
        ),
        {f"{ROWS}, [10, 20]": "[[10, 11, 13], [20, 24, 29]]"},
    ),
    "a read pads where it may leave its bounds": (
        ("(%b: B2x3, %i: index) -> V2x2", read("in_bounds = [false, true]") + "V2x2"),
        {f"{ROWS}, 1": "[[4, 5], [-1, -1]]", f"{ROWS}, {2**63 - 1}": "[[-1, -1], [-1, -1]]", f"{ROWS}, -1": "unknown"},
    ),
    "and is undefined where it may not": (
        ("(%b: B2x3, %i: index) -> V2", read("in_bounds = [false]") + "V2"),
        {f"{ROWS}, 1": "[4, 5]", f"{ROWS}, 2": "ub"},
    ),
    "a transfer's mask is in the order of memory": (
        ("(%b: B2x3, %i: index, %m: M2x3) -> V3x2", read(SWAP, ", %m") + "V3x2"),
        {f"{ROWS}, 0, [[1, 0, 1], [1, 1, 0]]": "[[1, 4], [-1, 5], [3, -1]]"},
    ),
    "and has no dimension for a broadcast": (
        (
            "(%b: B2x3, %i: index, %m: M2) -> V2x2",
            read("permutation_map = affine_map<(i, j) -> (0, i)>", ", %m") + "V2x2",
        ),
        {f"{ROWS}, 0, [0, 1]": "[[-1, 4], [-1, 4]]"},
    ),
    "a write obeys both its masks": (
        ("(%b: B3, %a: V3, %m: M3, %n: M3)", "vector.mask %m { vector.transfer_write %a, %b[%c0], %n : V3, B3 } : M3"),
        {"[0, 0, 0], [1, 2, 3], [1, 1, 0], [0, 1, 1]": "[0, 2, 0]"},
    ),
    "a clear lane may lie outside": (
        ("(%b: B2, %m: M2, %p: V2) -> V2", "%r = vector.maskedload %b[%c1], %m, %p : B2, M2, V2 into V2"),
        {"[1, 2], [1, 0], [8, 9]": "[2, 9]", "[1, 2], [1, 1], [8, 9]": "ub"},
    ),
    "set lanes are compressed": (
        ("(%b: B3, %m: M3, %a: V3)", "vector.compressstore %b[%c1], %m, %a : B3, M3, V3"),
        {"[0, 0, 0], [1, 0, 1], [1, 2, 3]": "[0, 1, 3]"},
    ),
    "a scatter may not repeat a place, and a narrow index has no sign": (
        ("(%b: B3, %i: V2, %m: M2, %a: V2)", "vector.scatter %b[%c1] [%i], %m, %a : B3, V2, M2, V2"),
        {
            "[0, 0, 0], [1, 0], [1, 1], [7, 8]": "[0, 8, 7]",
            "[0, 0, 0], [1, 1], [1, 1], [7, 8]": "ub",
            "[0, 0, 0], [1, -1], [1, 1], [7, 8]": "unknown",
        },
    ),
    "a broken alignment is undefined": (
        ("(%b: B4, %i: index) -> V2", "%r = vector.load %b[%i] {alignment = 8} : B4, V2"),
        {"[1, 2, 3, 4], 2": "[3, 4]", "[1, 2, 3, 4], 1": "ub", "[1, 2, 3, 4], 4": "ub"},
    ),
    "a buffer of one vector can be seen as a buffer of its rows": (
        (
            "(%a: V2x3) -> V3",
            """%b = memref.alloca() : memref<V2x3>  memref.store %a, %b[] : memref<V2x3>
            %rows = vector.type_cast %b : memref<V2x3> to memref<2xvector<3xi32>>
            %r = memref.load %rows[%c1] : memref<2xvector<3xi32>>""",
        ),
        {ROWS: "[4, 5, 6]"},
    ),
    "a scalable argument says what vscale is": (
        ("(%a: V[2]) -> index", "%r = vector.vscale"),
        {"[1, 2]": "1", "[1, 2, 3, 4, 5, 6]": "3"},
    ),
}


@pytest.fixture(scope="module")
def modules(mlir22):
    texts = [function(*program) for program, _ in CASES.values()]
    return dict(zip(CASES, (load(mlir22, text) for text in texts), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_meaning(modules, name):
    assert {arguments: outcome(modules[name], arguments) for arguments in CASES[name][1]} == CASES[name][1]


@pytest.mark.parametrize(
    ("signature", "body", "arguments", "result"),
    [
        ("(%a: V2, %i: i8) -> i32", "%r = vector.extractelement %a[%i : i8] : V2", "[1, 2], 1", "2"),
        (
            "(%a: V6) -> V6",
            "%r = vector.flat_transpose %a {rows = 2 : i32, columns = 3 : i32} : V6 -> V6",
            "[1, 2, 3, 4, 5, 6]",
            "[1, 3, 5, 2, 4, 6]",
        ),
        (
            "(%a: V2x3) -> V3",
            "%s = vector.splat %pad : V3  %r = vector.multi_reduction <add>, %a, %s [0] : V2x3 to V3",
            ROWS,
            "[4, 6, 8]",
        ),
    ],
)
def test_the_forms_of_19(ir, signature, body, arguments, result):
    assert outcome(ir(function(signature, body)), arguments) == result


def test_a_contraction_after_a_transposition_is_numpys(ir):
    maps = ", ".join(f"affine_map<(b, i, j, k) -> ({axes})>" for axes in ("k, b, i", "b, j, k", "j, b, i"))
    body = f"""%t = vector.transpose %a, [2, 0, 1] : V2x3x4 to V4x2x3
      %r = vector.contract {{indexing_maps = [{maps}],
        iterator_types = ["parallel", "parallel", "parallel", "reduction"]}}
        %t, %b, %s : V4x2x3, V2x5x4 into V5x2x3"""
    module = ir(function("(%a: V2x3x4, %b: V2x5x4, %s: V5x2x3) -> V5x2x3", body))
    a, b, start = (numpy.random.default_rng(0).integers(-9, 9, shape) for shape in ((2, 3, 4), (2, 5, 4), (5, 2, 3)))
    args = [Shaped(each.shape, tuple(each.flatten().tolist())) for each in (a, b, start)]
    (result,) = Interpreter(module).run(entry_points(module)["main"], args, 10_000).results
    assert list(result.elements) == (start + numpy.einsum("kbi,bjk->jbi", a.transpose(2, 0, 1), b)).flatten().tolist()


def judged(ir, signature, before, after):
    return judge(Reference(ir(function(signature, before)), THOROUGH), ir(function(signature, after)))


def test_printed_lines_are_compared_in_whatever_pieces_they_come(ir):
    def pieces(first, second):
        return f"""%x = vector.extract %a[{first}] : i32 from V2  %y = vector.extract %a[{second}] : i32 from V2
          vector.print punctuation <open>  vector.print %x : i32 punctuation <comma>
          vector.print %y : i32 punctuation <close>  vector.print"""

    right, wrong = (judged(ir, "(%a: V2)", "vector.print %a : V2", pieces(*order)) for order in ((0, 1), (1, 0)))
    assert (right.mismatch, right.judged, doubts(right)) == (None, True, [])
    assert re.search(
        r"calls vector.print\(\( (\S+), (\S+) \)\), not vector.print\(\( \2, \1 \)\)", witness.sentence(wrong.mismatch)
    )


def test_a_function_without_scalable_arguments_runs_at_several_scales(ir):
    total = "%v = vector.step : vector<[1]xindex>  %r = vector.reduction <add>, %v : vector<[1]xindex> into index"
    mismatch = judged(ir, "() -> index", total, "%s = vector.vscale  %r = arith.subi %s, %c1 : index").mismatch
    assert witness.sentence(mismatch) == "main() at vscale 4 = 6, not 3"


def test_an_open_lane_stays_open_and_leaves_the_others_to_be_compared(ir):
    body = """%x = arith.fptosi %f : f32 to i32  %v = vector.broadcast %x : i32 to V2
      %r = vector.insert {}, %v[0] : i32 into V2"""
    module = ir(function("(%f: f32) -> V2", body.format("%pad")))
    assert outcome(module, "inf") == "[-1, open]"
    other = ir(function("(%f: f32) -> V2", "%z = arith.constant 0 : i32 " + body.format("%z")))
    assert judge(Reference(module, THOROUGH._replace(inputs=0), first={"main": [(float("inf"),)]}), other).mismatch


def test_an_output_that_alone_uses_vscale_runs_at_several_scales(ir):
    mismatch = judged(ir, "() -> index", "%r = arith.constant 2 : index", "%r = vector.vscale").mismatch
    assert witness.sentence(mismatch) == "main() at vscale 1 = 2, not 1"


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ('vector.print str "a"  vector.print str "b"', 'vector.print str "ab"', True),
        ("vector.print %pad : i32", 'vector.print str "-1\\0A"', True),
        ("vector.print %pad : i32", "%f = arith.sitofp %pad : i32 to f32  vector.print %f : f32", False),
        ("%f = arith.constant 0x7FC00000 : f32  vector.print %f : f32", "vector.print punctuation <open>", False),
    ],
)
def test_a_printed_line_is_its_text(ir, before, after, is_same):
    assert (judged(ir, "()", before, after).mismatch is None) == is_same
