"""The meaning of tensor, linalg and bufferization ops, on small programs whose results are worked out by hand."""

import numpy
import pytest
from support import doubts, load

from mlirfuzz.oracle.execution.arguments import parse_arguments
from mlirfuzz.oracle.execution.differences import Promises
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.reference import THOROUGH, Reference, proves_nothing
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.execution.stops import Undefined
from mlirfuzz.oracle.execution.values import POISON, Open, Shaped
from mlirfuzz.oracle.ir.symbols import argument_types, entry_points

ROW = "affine_map<(i) -> (i)>"


@pytest.fixture
def run(mlir22):
    def call(signature, body, args):
        results = signature.partition("-> ")[2]
        module = load(mlir22, f"func.func @main{signature} {{ {body}\n return %r : {results} }}")
        main = entry_points(module)["main"]
        given = parse_arguments(args, argument_types(main)) if isinstance(args, str) else args
        return Interpreter(module).run(main, given, 1_000_000)

    return call


def generic(maps, kinds, ins, outs, body):
    names, types = zip(*ins, strict=True)
    return f"""%r = linalg.generic {{indexing_maps = [{", ".join(maps)}], iterator_types = {kinds}}}
      ins({", ".join(names)} : {", ".join(types)}) outs({outs[0]} : {outs[1]}) {{ {body} }} -> {outs[1]}"""


@pytest.mark.parametrize(
    ("signature", "body", "args", "sizes", "elements"),
    [
        (
            "(%a: tensor<2x3xi32>) -> tensor<2xi32>",
            "%r = tensor.extract_slice %a[1, 0] [1, 2] [1, 2] : tensor<2x3xi32> to tensor<2xi32>",
            "[[1, 2, 3], [4, 5, 6]]",
            (2,),
            (4, 6),
        ),
        (
            "(%a: tensor<2xi32>, %n: index) -> tensor<?xi32>",
            """%r = tensor.pad %a low[%n] high[1] { ^bb0(%i: index):
              %v = arith.index_cast %i : index to i32  tensor.yield %v : i32 } : tensor<2xi32> to tensor<?xi32>""",
            "[8, 9], 2",
            (5,),
            (0, 1, 8, 9, 4),
        ),
        (
            "(%a: tensor<2x1xi32>, %b: tensor<2x2xi32>) -> tensor<2x3xi32>",
            "%r = tensor.concat dim(1) %a, %b : (tensor<2x1xi32>, tensor<2x2xi32>) -> tensor<2x3xi32>",
            "[[1], [2]], [[3, 4], [5, 6]]",
            (2, 3),
            (1, 3, 4, 2, 5, 6),
        ),
        (
            "(%a: tensor<2x3xi32>, %v: i32) -> tensor<2x2x2xi32>",
            """%e = tensor.empty() : tensor<2x2x2xi32>
            %r = linalg.pack %a padding_value(%v : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
              into %e : tensor<2x3xi32> -> tensor<2x2x2xi32>""",
            "[[1, 2, 3], [4, 5, 6]], 0",
            (2, 2, 2),
            (1, 2, 4, 5, 3, 0, 6, 0),
        ),
        (
            "(%a: tensor<2x2xi32>, %i: tensor<2x1xindex>) -> tensor<2x2xi32>",
            "%r = tensor.gather %a[%i] gather_dims([1]) : (tensor<2x2xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>",
            "[[1, 2], [3, 4]], [[1], [0]]",
            (2, 2),
            (2, 4, 1, 3),
        ),
        (
            "(%a: tensor<1xi32>) -> tensor<3xi32>",
            """%e = tensor.empty() : tensor<3xi32>
            %r = tensor.insert_slice %a into %e[1] [1] [1] : tensor<1xi32> into tensor<3xi32>""",
            "[7]",
            (3,),
            (POISON, 7, POISON),
        ),
        (
            "(%a: tensor<1x5x1xi8>, %w: tensor<2x1x1xi8>, %o: tensor<1x2x1xi32>) -> tensor<1x2x1xi32>",
            """%r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
              ins(%a, %w : tensor<1x5x1xi8>, tensor<2x1x1xi8>) outs(%o : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>""",
            "[[[1], [2], [3], [4], [-5]]], [[[100]], [[1]]], [[[0], [1000]]]",
            (1, 2, 1),
            (103, 1295),
        ),
        (
            "(%a: tensor<1x1x1xi8>, %o: tensor<1x1xi32>) -> tensor<1x1xi32>",
            """%r = linalg.batch_reduce_matmul {cast = #linalg.type_fn<cast_unsigned>}
              ins(%a, %a : tensor<1x1x1xi8>, tensor<1x1x1xi8>) outs(%o : tensor<1x1xi32>) -> tensor<1x1xi32>""",
            "[[[-1]]], [[0]]",
            (1, 1),
            (65025,),
        ),
        (
            "(%a: tensor<4xi32>) -> tensor<4xi32>",
            """%r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<4xi32> {
              %s = tensor.extract_slice %a[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
              %j = affine.apply affine_map<(i) -> (3 - i)>(%i)
              scf.forall.in_parallel {
                tensor.parallel_insert_slice %s into %o[%j] [1] [1] : tensor<1xi32> into tensor<4xi32> } }""",
            "[1, 2, 3, 4]",
            (4,),
            (1, 2, 2, 1),
        ),
    ],
)
def test_result(run, signature, body, args, sizes, elements):
    assert run(signature, body, args).results == [Shaped(sizes, elements)]


@pytest.mark.parametrize(
    ("signature", "body", "args"),
    [
        (
            "(%a: tensor<3xi32>, %n: index) -> tensor<2xi32>",
            "%r = tensor.extract_slice %a[%n] [2] [1] : tensor<3xi32> to tensor<2xi32>",
            "[1, 2, 3], 2",
        ),
        (
            "(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32>",
            "%r = linalg.copy ins(%a : tensor<?xi32>) outs(%b : tensor<?xi32>) -> tensor<?xi32>",
            "[1, 2], [3]",
        ),
        (
            "(%a: tensor<2xi32>, %o: tensor<i32>) -> tensor<i32>",
            generic(
                [ROW, "affine_map<(i) -> ()>"],
                '["parallel"]',
                [("%a", "tensor<2xi32>")],
                ("%o", "tensor<i32>"),
                "^bb0(%x: i32, %y: i32): %s = arith.addi %x, %y : i32  linalg.yield %s : i32",
            ),
            "[1, 2], [0]",
        ),
        (
            "(%a: tensor<2xi32>, %s: tensor<1xi32>) -> tensor<2xi32>",
            """%r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<2xi32> {
              %own = tensor.extract_slice %a[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
              scf.forall.in_parallel {
              tensor.parallel_insert_slice %own into %o[0] [1] [1] : tensor<1xi32> into tensor<2xi32> } }""",
            "[1, 2], [3]",
        ),
    ],
)
def test_undefined(run, signature, body, args):
    assert isinstance(run(signature, body, args).stop, Undefined)


def test_a_float_sum_is_open_only_where_its_order_matters(run):
    signature = "(%a: tensor<3xf32>, %o: tensor<f32>) -> tensor<f32>"
    body = "%r = linalg.reduce { arith.addf } ins(%a : tensor<3xf32>) outs(%o : tensor<f32>) dimensions = [0]"
    assert run(signature, body, "[1.0, 2.0, 4.0], [8.0]").results == [Shaped((), (15.0,))]
    assert isinstance(run(signature, body, "[1e30, 1.0, -1e30], [0.0]").results[0].elements[0], Open)


@pytest.mark.parametrize("element", ["i8", "f32"])
def test_a_large_matmul_equals_numpy(run, element):
    type, dtype = f"tensor<128x128x{element}>", numpy.int8 if element == "i8" else numpy.float32
    a, b, c = numpy.random.default_rng(1).integers(-20, 20, (3, 128, 128)).astype(dtype)
    args = [Shaped((128, 128), tuple(each.ravel().tolist())) for each in (a, b, c)]
    body = f"%r = linalg.matmul ins(%a, %b : {type}, {type}) outs(%c : {type}) -> {type}"
    (result,) = run(f"(%a: {type}, %b: {type}, %c: {type}) -> {type}", body, args).results
    assert list(result.elements) == (a @ b + c).ravel().tolist()


def test_dynamic_sizes_are_solved(ir):
    text = """func.func @main(%a: tensor<?x7xi32>, %b: tensor<?x?xi32>, %n: index) -> tensor<11x?xi32> {
      %e = tensor.empty(%n) : tensor<11x?xi32>  %z = arith.constant 0 : i32
      %f = linalg.fill ins(%z : i32) outs(%e : tensor<11x?xi32>) -> tensor<11x?xi32>
      %r = linalg.matmul ins(%a, %b : tensor<?x7xi32>, tensor<?x?xi32>) outs(%f : tensor<11x?xi32>) -> tensor<11x?xi32>
      return %r : tensor<11x?xi32> }"""
    useful = [args for args, run in Reference(ir(text)).runs("main") if not proves_nothing(run)]
    assert useful and all(a.sizes == (11, 7) and b.sizes == (7, n) for a, b, n in useful)


def test_a_kernel_that_is_too_large_says_so(ir):
    text = "func.func @main(%a: tensor<1024x1024xf32>) -> tensor<1024x1024xf32> { return %a : tensor<1024x1024xf32> }"
    assert doubts(judge(Reference(ir(text)), ir(text))) == ["tensor argument too large"]


SOURCE = """func.func @main(%a: tensor<2xi32> MARK, %v: i32) -> tensor<2xi32> {
  %i = arith.constant 0 : index  %r = tensor.insert %v into %a[%i] : tensor<2xi32>  return %r : tensor<2xi32> }"""
STORE = "%i = arith.constant INDEX : index  memref.store %v, %a[%i] : memref<2xi32>"
IN_PLACE = f"func.func @main(%a: memref<2xi32>, %v: i32) -> memref<2xi32> {{ {STORE}  return %a : memref<2xi32> }}"
DROPPED = f"func.func @main(%a: memref<2xi32>, %v: i32) {{ {STORE}  return }}"
OUT = f"""func.func @main(%a: memref<2xi32>, %v: i32, %o: memref<2xi32>) {{
  {STORE}  memref.copy %a, %o : memref<2xi32> to memref<2xi32>  return }}"""


@pytest.mark.parametrize("output", [IN_PLACE, DROPPED, OUT])
@pytest.mark.parametrize(("index", "mark", "aspect"), [(0, "", None), (1, "", "results"), (0, "read-only", "buffers")])
def test_a_bufferized_function_is_held_against_its_tensor_form(ir, output, index, mark, aspect):
    source = ir(SOURCE.replace("MARK", mark and "{bufferization.writable = false}"))
    promises = Promises(drops_results=output is DROPPED)
    verdict = judge(Reference(source, THOROUGH), ir(output.replace("INDEX", str(index))), promises)
    assert verdict.judged and (verdict.mismatch and verdict.mismatch.aspect) == aspect
