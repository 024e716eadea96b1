"""The meaning of the llvm dialect, and of programs that are half lowered."""

import math

import pytest
from support import load

from mlirfuzz.oracle.execution import refinement
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.layout import Layout, layout_of, offsets_in, size_of
from mlirfuzz.oracle.execution.reference import Reference
from mlirfuzz.oracle.execution.stops import Aborted, Inconclusive, Undefined
from mlirfuzz.oracle.execution.values import POISON, Open, Shaped
from mlirfuzz.oracle.ir.llvm_types import lowered, signature, signature_like
from mlirfuzz.oracle.ir.symbols import entry_points

ONE = "%one = llvm.mlir.constant(1 : i32) : i32\n"
DESCRIPTOR = "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>"


def slot(name, type, alignment=16):
    return f"%{name} = llvm.alloca %one x {type} {{alignment = {alignment} : i64}} : (i32) -> !llvm.ptr\n"


def main(arguments, result, body, before=""):
    return f"{before}\nfunc.func @main({arguments}) -> {result} {{\n{ONE}{body}\nreturn %r : {result}\n}}"


@pytest.fixture
def run(mlir22):
    def run(text, *args):
        module = load(mlir22, text)
        return Interpreter(module).run(entry_points(module)["main"], args, 10_000)

    return run


@pytest.fixture
def judge(mlir22):
    return lambda before, after: refinement.judge(Reference(load(mlir22, before)), load(mlir22, after))


@pytest.mark.parametrize(
    ("type", "low"),
    [
        ("index", "i64"),
        ("f8E5M2", "i8"),
        ("vector<index>", "vector<1xi64>"),
        ("vector<2x3x[4]xf32>", "!llvm.array<2 x array<3 x vector<[4]xf32>>>"),
        ("vector<[2]x4xf32>", "vector<[2]x4xf32>"),
        ("memref<?xf32>", DESCRIPTOR),
        ("memref<i1>", "!llvm.struct<(ptr, ptr, i64)>"),
        ("memref<*xi8>", "!llvm.struct<(i64, ptr)>"),
        ("(i32) -> i32", "!llvm.ptr"),
    ],
)
def test_a_type_has_its_lowered_form(type, low):
    assert lowered(type) == low


@pytest.mark.parametrize(
    "text", ["!llvm.func<void ()>", "!llvm.func<i32 (ptr, ...)>", "!llvm.func<struct<(i1, ptr)> (array<2 x i8>, f32)>"]
)
def test_a_function_type_is_read_and_written(text):
    assert signature_like(text, *signature(text)) == text


def test_sizes_follow_the_default_layout():
    types = ("i1", "i24", "vector<3xi32>", "!llvm.array<3 x i24>", "!llvm.struct<packed (i8, i32)>")
    assert [size_of(Layout(), type) for type in types] == [1, 4, 16, 12, 5]
    assert offsets_in(Layout(), "!llvm.struct<(i8, i64, i16)>") == (0, 4, 12, 14)


def test_a_module_may_name_its_own_layout(mlir22):
    def layout(entries):
        return layout_of(load(mlir22, f"module attributes {{dlti.dl_spec = #dlti.dl_spec<{entries}>}} {{}}"))

    assert offsets_in(layout("i64 = dense<64> : vector<2xi64>"), "!llvm.struct<(i8, i64)>")[1] == 8
    assert layout('"dlti.endianness" = "big"') is None
    assert layout("index = 32 : i64") is None


@pytest.mark.parametrize(
    ("op", "args", "expected"),
    [
        ("llvm.add %a, %b : i8", (127, 1), -128),
        ("llvm.add %a, %b overflow<nsw> : i8", (127, 1), POISON),
        ("llvm.sub %a, %b overflow<nuw> : i8", (0, 1), POISON),
        ("llvm.mul %a, %b overflow<nsw, nuw> : i8", (3, 5), 15),
        ("llvm.or disjoint %a, %b : i8", (3, 1), POISON),
        ("llvm.or disjoint %a, %b : i8", (2, 1), 3),
        ("llvm.lshr exact %a, %b : i8", (3, 1), POISON),
        ("llvm.udiv %a, %b : i8", (-1, 2), 127),
        ("llvm.intr.umax(%a, %b) : (i8, i8) -> i8", (-1, 2), -1),
        ("llvm.intr.fshl(%a, %b, %b) : (i8, i8, i8) -> i8", (-127, 1), 2),
        ('"llvm.intr.ctlz"(%a) <{is_zero_poison = true}> : (i8) -> i8', (0, 0), POISON),
        ('"llvm.intr.abs"(%a) <{is_int_min_poison = false}> : (i8) -> i8', (-128, 0), -128),
        ("llvm.mlir.constant(255 : index) : i8", (0, 0), -1),
    ],
)
def test_an_integer_op_keeps_to_its_flags(run, op, args, expected):
    assert run(main("%a: i8, %b: i8", "i8", f"%r = {op}"), *args).results == [expected]


def test_an_overflow_is_told_beside_the_result(run):
    type = "!llvm.struct<(i8, i1)>"
    text = main("%a: i8", type, f'%r = "llvm.intr.smul.with.overflow"(%a, %a) : (i8, i8) -> {type}')
    assert [run(text, a).results for a in (11, 12)] == [[(121, 0)], [(-112, -1)]]


def test_a_float_beyond_an_integer_is_poison(run):
    assert run(main("%a: f32", "i8", "%r = llvm.fptosi %a : f32 to i8"), 128.0).results == [POISON]


def test_a_multiply_add_is_open_only_where_fusing_matters(run):
    text = main("%a: f16, %b: f16", "f16", "%r = llvm.intr.fmuladd(%a, %b, %b) : (f16, f16, f16) -> f16")
    assert run(text, 2.0, 3.0).results == [9.0] and isinstance(run(text, 683.0, 3.0).results[0], Open)


def test_a_class_of_floats_is_tested_by_its_bit(run):
    text = main("%a: f32", "i1", '%r = "llvm.intr.is.fpclass"(%a) <{bit = 164 : i32}> : (f32) -> i1')
    inside = [-math.inf, -0.0, 2.0**-140]
    assert [a for a in (*inside, 0.0, 1.0, -1.0, math.inf, math.nan) if run(text, a).results[0]] == inside


def test_memory_is_little_endian_bytes(run):
    body = f"""{slot("p", "i32")} llvm.store %a, %p : i32, !llvm.ptr
      %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
      %r = llvm.load %q {{alignment = 1 : i64}} : !llvm.ptr -> i16"""
    assert run(main("%a: i32", "i16", body), 0x11223344).results == [0x2233]
    assert "not aligned" in str(run(main("%a: i32", "i16", body.replace("= 1 : i64", "= 2 : i64")), 0).stop)


def test_an_input_may_not_count_on_more_alignment_than_it_asks_for(run):
    body = "llvm.store %a, %p : i32, !llvm.ptr\n %r = llvm.load %p : !llvm.ptr -> i32"
    stops = [run(main("%a: i32", "i32", slot("p", "i32", each) + body), 1).stop for each in (4, 1)]
    assert stops[0] is None and isinstance(stops[1], Undefined)


@pytest.mark.parametrize(
    ("flags", "steps", "is_poison"),
    [("", (9, -9), False), ("inbounds", (4, -4), False), ("inbounds", (5, -5), True), ("nuw", (1, -1), True)],
)
def test_a_gep_that_breaks_its_flags_gives_poison(run, flags, steps, is_poison):
    body = f"""{slot("p", "!llvm.array<4 x i8>")} llvm.store %a, %p : i8, !llvm.ptr
      %q = llvm.getelementptr {flags} %p[{steps[0]}] : (!llvm.ptr) -> !llvm.ptr, i8
      %s = llvm.getelementptr {flags} %q[{steps[1]}] : (!llvm.ptr) -> !llvm.ptr, i8
      %r = llvm.load %s : !llvm.ptr -> i8"""
    done = run(main("%a: i8", "i8", body), 7)
    assert "poison pointer" in str(done.stop) if is_poison else done.results == [7]


def test_a_pointer_survives_memory_and_a_number(run):
    body = f"""{slot("p", "i8")}{slot("holder", "i64")} llvm.store %a, %p : i8, !llvm.ptr
      llvm.store %p, %holder : !llvm.ptr, !llvm.ptr
      %n = llvm.load %holder : !llvm.ptr -> i64
      %q = llvm.inttoptr %n : i64 to !llvm.ptr
      %r = llvm.load %q : !llvm.ptr -> i8"""
    assert run(main("%a: i8", "i8", body), 7).results == [7]


def test_where_a_buffer_lies_is_no_result(judge):
    address = "%r = llvm.ptrtoint %p : !llvm.ptr to i64"
    verdict = judge(
        main("", "i64", slot("p", "i8") + address), main("", "i64", slot("q", "i8") + slot("p", "i8") + address)
    )
    assert not verdict.mismatch and not verdict.judged


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("llvm.call @free(%p) : (!llvm.ptr) -> ()\n llvm.store %one, %p : i32, !llvm.ptr", "use after free"),
        ("llvm.call @free(%p) : (!llvm.ptr) -> ()\n" * 2, "double free"),
        ("llvm.store %n, %p : i64, !llvm.ptr", "out of bounds"),
        (
            "%q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8\n llvm.call @free(%q) : (!llvm.ptr) -> ()",
            "into a buffer",
        ),
    ],
)
def test_the_heap_knows_malloc_and_free(run, body, problem):
    library = "llvm.func @malloc(i64) -> !llvm.ptr\n llvm.func @free(!llvm.ptr)"
    body = f"%p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr\n{body}\n%r = llvm.mlir.zero : i8"
    assert problem in str(run(main("%n: i64", "i8", body, library), 4).stop)


def test_abort_is_a_failed_assertion(run):
    assert isinstance(
        run(main("", "i8", "llvm.call @abort() : () -> ()\n%r = llvm.mlir.zero : i8", "llvm.func @abort()")).stop,
        Aborted,
    )


def test_undef_may_become_anything_and_nothing_defined_may_become_undef(judge):
    undefined, zero = (main("", "i8", f"%r = llvm.mlir.{each} : i8") for each in ("undef", "zero"))
    assert not judge(undefined, zero).mismatch and judge(zero, undefined).mismatch
    masked = main("", "i8", "%u = llvm.mlir.undef : i8\n%z = llvm.mlir.zero : i8\n%r = llvm.and %u, %z : i8")
    assert not judge(zero, masked).mismatch and judge(zero, masked.replace("undef", "poison")).mismatch


def test_a_byval_argument_is_a_copy(run):
    callee = """llvm.func @f(%p: !llvm.ptr {llvm.byval = i32}, %v: i32) ATTRIBUTES {
      llvm.store %v, %p : i32, !llvm.ptr
      llvm.return
    }"""
    body = f"""{slot("p", "i32")} llvm.store %a, %p : i32, !llvm.ptr
      llvm.call @f(%p, %one) : (!llvm.ptr, i32) -> ()
      %r = llvm.load %p : !llvm.ptr -> i32"""
    assert run(main("%a: i32", "i32", body, callee.replace("ATTRIBUTES", "")), 5).results == [5]
    liar = callee.replace("ATTRIBUTES", "").replace("= i32}", "= i32, llvm.readonly}")
    assert isinstance(run(main("%a: i32", "i32", body, liar), 5).stop, Undefined)


def test_a_masked_load_touches_no_lane_that_is_off(run):
    body = f"""{slot("p", "i8")} llvm.store %a, %p : i8, !llvm.ptr
      %z = llvm.mlir.zero : vector<2xi8>
      %r = llvm.intr.masked.load %p, %m, %z {{alignment = 1 : i32}}
        : (!llvm.ptr, vector<2xi1>, vector<2xi8>) -> vector<2xi8>"""
    text = main("%a: i8, %m: vector<2xi1>", "vector<2xi8>", body)
    assert run(text, 7, Shaped((2,), (-1, 0))).results == [Shaped((2,), (7, 0))]
    assert isinstance(run(text, 7, Shaped((2,), (-1, -1))).stop, Undefined)


def test_a_memref_and_its_descriptor_see_one_buffer(run):
    body = f"""%d = builtin.unrealized_conversion_cast %m : memref<2xi16> to {DESCRIPTOR}
      %p = llvm.extractvalue %d[1] : {DESCRIPTOR}
      %c1 = arith.constant 1 : index
      %v = arith.constant 1 : i16
      memref.store %v, %m[%c1] : memref<2xi16>
      %r = llvm.load %p : !llvm.ptr -> i32
      llvm.store %one, %p : i32, !llvm.ptr"""
    done = run(main("%m: memref<2xi16>", "i32", body), Shaped((2,), (5, 6)))
    assert done.results == [0x10005] and done.buffers["arg0"].elements == (1, 0)


@pytest.mark.parametrize(
    "body",
    [
        """%f = builtin.unrealized_conversion_cast %a : i8 to f8E5M2
           %r = builtin.unrealized_conversion_cast %f : f8E5M2 to i8""",
        f"""%f = arith.bitcast %a : i8 to f8E5M2
            %m = memref.alloca() : memref<2xf8E5M2>
            %c0 = arith.constant 0 : index
            memref.store %f, %m[%c0] : memref<2xf8E5M2>
            %d = builtin.unrealized_conversion_cast %m : memref<2xf8E5M2> to {DESCRIPTOR}
            %p = llvm.extractvalue %d[1] : {DESCRIPTOR}
            %r = llvm.load %p : !llvm.ptr -> i8""",
    ],
    ids=["cast", "memory"],
)
def test_the_bits_of_a_small_nan_are_open_once_it_is_lowered(run, body):
    text = main("%a: i8", "i8", body)
    assert run(text, 0x3C).results == [0x3C]
    assert isinstance(run(text, -1).results[0], Open)


def test_a_cast_between_unrelated_types_has_no_meaning(run):
    stop = run(main("%a: i32", "f32", "%r = builtin.unrealized_conversion_cast %a : i32 to f32"), 1).stop
    assert isinstance(stop, Inconclusive)


def test_what_a_pointer_argument_points_to_is_compared(judge):
    before = "llvm.func @main(%p: !llvm.ptr, %a: i8) {\n llvm.store %a, %p : i8, !llvm.ptr\n llvm.return\n}"
    assert judge(before, before).judged
    assert judge(before, before.replace("llvm.store", "//")).mismatch.aspect == "buffers"


@pytest.mark.parametrize("type", ["!llvm.ptr", "vector<2x!llvm.ptr>", "!llvm.struct<(ptr)>"])
def test_a_pointer_that_is_returned_is_seen_by_what_it_points_to(judge, type):
    def returning(name):
        held = {
            "v": f"llvm.insertelement %{name}, %z[%one : i32] : {type}",
            "s": f"llvm.insertvalue %{name}, %z[0] : {type}",
        }.get(type.removeprefix("!llvm.")[0], f"llvm.freeze %{name} : {type}")
        return main("%p: !llvm.ptr, %q: !llvm.ptr", type, f"%z = llvm.mlir.zero : {type}\n%r = {held}")

    same = judge(returning("p"), returning("p"))
    assert same.judged and not same.mismatch and judge(returning("p"), returning("q")).mismatch
