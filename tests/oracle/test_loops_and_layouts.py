"""Parallel loops, atomics, layouts and the rarer ops of memref."""

import pytest
from support import load

from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.reference import QUICK, THOROUGH, Reference
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.execution.stops import Inconclusive, Undefined
from mlirfuzz.oracle.ir.symbols import entry_points


def program(body):
    return f"""memref.global "private" @g : memref<6xi32> = dense<[11, 12, 13, 14, 15, 16]>
    func.func @main(%n: index) -> i32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %two = arith.constant 2 : i32
      %m = memref.get_global @g : memref<6xi32>
      {body}
      return %r : i32
    }}"""


def outcome(module, n=3):
    done = Interpreter(module).run(entry_points(module)["main"], (n,), 10_000)
    return done.stop or done.results[0]


LOOPS = {
    "affine.parallel": "affine.parallel (%i) = (0) to (symbol(%n)) {{ {} }}",
    "scf.forall": "scf.forall (%i) in (%n) {{ {} }}",
    "scf.parallel": "scf.parallel (%i) = (%c0) to (%n) step (%c1) {{ {} }}",
}
BODIES = {
    "own cells": ("memref.store %two, %m[%i] : memref<6xi32>", 2),
    "shared reads": ("%v = memref.load %m[%c0] : memref<6xi32>", 12),
    "atomic sum": ("%v = memref.atomic_rmw addi %two, %m[%c1] : (i32, memref<6xi32>) -> i32", 18),
    "own scratch": ("%s = memref.alloca() : memref<i32>  memref.store %two, %s[] : memref<i32>", 12),
    "one cell": ("%v = arith.index_cast %i : index to i32  memref.store %v, %m[%c1] : memref<6xi32>", Undefined),
    "read of another's cell": (
        "%v = memref.load %m[%c1] : memref<6xi32>  %w = arith.addi %v, %two : i32 "
        "memref.store %w, %m[%i] : memref<6xi32>",
        Undefined,
    ),
    "atomic beside a plain read": (
        "%v = memref.atomic_rmw addi %two, %m[%i] : (i32, memref<6xi32>) -> i32 "
        "%w = memref.load %m[%c0] : memref<6xi32>",
        Undefined,
    ),
    "atomics in some order": (
        "%v = arith.index_cast %i : index to i32 "
        "%w = memref.atomic_rmw assign %v, %m[%c1] : (i32, memref<6xi32>) -> i32",
        Inconclusive,
    ),
}


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("case", BODIES)
def test_iterations_that_conflict_are_a_race(ir, loop, case):
    body, expected = BODIES[case]
    got = outcome(ir(program(f"{LOOPS[loop].format(body)}  %r = memref.load %m[%c1] : memref<6xi32>")))
    assert got == expected if isinstance(expected, int) else isinstance(got, expected)


def test_a_new_race_is_wrong_code_though_the_values_are_right(ir):
    body = """{ %v = affine.load %m[%i] : memref<6xi32>  affine.store %v, %m[%i + 1] : memref<6xi32> }
    %r = affine.load %m[3] : memref<6xi32>"""
    ordered, parallel = (
        ir(program(head + body)) for head in ("affine.for %i = 0 to 3", "affine.parallel (%i) = (0) to (3)")
    )
    assert str(judge(Reference(ordered), parallel).mismatch.actual.stop) == "data race"
    assert not judge(Reference(parallel), ordered).judged


REDUCTIONS = [
    *(("addi", "i32", 36), ("muli", "i32", 1716), ("andi", "i32", 8), ("ori", "i32", 15)),
    *(("maximumf", "f32", 13), ("minimumf", "f32", 11)),
]


@pytest.mark.parametrize(("kind", "type", "expected"), REDUCTIONS)
def test_reductions_mean_the_same_however_a_release_numbers_them(any_mlir, kind, type, expected):
    cells = [11.0, 12.0, 13.0] if type == "f32" else [11, 12, 13]
    text = f"""memref.global "private" @g : memref<3x{type}> = dense<{cells}>
    func.func @main(%n: index) -> {type} {{
      %m = memref.get_global @g : memref<3x{type}>
      %r = affine.parallel (%i) = (0) to (3) reduce ("{kind}") -> {type} {{
        %v = affine.load %m[%i] : memref<3x{type}>
        affine.yield %v : {type}
      }}
      return %r : {type}
    }}"""
    module = load(any_mlir, text)
    assert outcome(module) == expected
    assert f'"{kind}"' in any_mlir.run([str(module)], (), custom=True)[0].text


TILED = "memref<4xi32, affine_map<(d0) -> (d0 floordiv 2, d0 mod 2)>>"
OTHERS = {
    "layout map": (
        f"""%a = memref.alloc() : {TILED}
        affine.for %i = 0 to 4 {{ %v = affine.load %m[%i] : memref<6xi32>  affine.store %v, %a[%i] : {TILED} }}
        %r = memref.load %a[%n] : {TILED}""",
        14,
    ),
    "reshape": (
        """%s = memref.alloca() : memref<2xindex>  %c2 = arith.constant 2 : index
        memref.store %c2, %s[%c0] : memref<2xindex>  memref.store %n, %s[%c1] : memref<2xindex>
        %v = memref.reshape %m(%s) : (memref<6xi32>, memref<2xindex>) -> memref<?x?xi32>
        %r = memref.load %v[%c1, %c1] : memref<?x?xi32>""",
        15,
    ),
    "realloc": (
        """%a = memref.alloc() : memref<2xi32>  memref.store %two, %a[%c1] : memref<2xi32>
        %b = memref.realloc %a(%n) : memref<2xi32> to memref<?xi32>  %r = memref.load %b[%c1] : memref<?xi32>""",
        2,
    ),
    "view of bytes": (
        """%a = memref.alloc() : memref<8xi8>  %c4 = arith.constant 4 : index
        %v = memref.view %a[%c0][] : memref<8xi8> to memref<2xi32>  memref.store %two, %v[%c1] : memref<2xi32>
        %w = memref.view %a[%c4][] : memref<8xi8> to memref<1xi32>  %r = memref.load %w[%c0] : memref<1xi32>""",
        2,
    ),
    "an atomic gives the old value": ("%r = memref.atomic_rmw muli %two, %m[%n] : (i32, memref<6xi32>) -> i32", 14),
    "generic atomic": (
        """%o = memref.generic_atomic_rmw %m[%n] : memref<6xi32> {
        ^bb0(%v: i32): %w = arith.subi %v, %two : i32  memref.atomic_yield %w : i32 }
        %r = memref.load %m[%n] : memref<6xi32>""",
        12,
    ),
    "vector store": (
        """%v = affine.vector_load %m[4] : memref<6xi32>, vector<2xi32>
        affine.vector_store %v, %m[2] : memref<6xi32>, vector<2xi32>  %r = memref.load %m[%n] : memref<6xi32>""",
        16,
    ),
}


@pytest.mark.parametrize("case", OTHERS)
def test_memory_ops(ir, case):
    body, expected = OTHERS[case]
    assert outcome(ir(program(body))) == expected


def applying(expression):
    return f"""func.func @main(%a: index, %b: index) -> index {{
      %r = affine.apply affine_map<()[s0, s1] -> ({expression})>()[%a, %b]  return %r : index }}"""


def test_expressions_that_divide_are_compared_on_a_grid(ir):
    """They differ where s0 is 4 and s1 is 6, modulo 11."""
    right, wrong = ir(applying("s0 * 0")), ir(applying("1 - ((s0 + 7) mod 11 + (s1 + 5) mod 11) ceildiv 30"))
    assert not judge(Reference(wrong, QUICK), right).mismatch
    assert judge(Reference(wrong, QUICK._replace(grid=100)), right).mismatch.args == (4, 6)


def test_a_function_that_is_seldom_defined_gets_all_small_indices(ir):
    module = ir("""func.func @main(%m: memref<35xi32>, %p: index, %q: index) {
      %d = memref.cast %m : memref<35xi32> to memref<?xi32>
      %e = memref.expand_shape %d [[0, 1]] output_shape [%p, %q] : memref<?xi32> into memref<?x?xi32>
      return }""")
    defined = {args[1:] for args, run in Reference(module, THOROUGH).runs("main") if not run.stop}
    assert {(5, 7), (7, 5)} <= defined
