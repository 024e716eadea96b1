"""Elementwise ops on vectors and tensors, which no op's entry mentions."""

import re

import pytest
from support import doubts, programs, report_on

from mlirfuzz.fuzz.checks import Checker
from mlirfuzz.oracle.execution import machine
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.literals import literal
from mlirfuzz.oracle.execution.reference import THOROUGH, Reference
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.execution.registry import OPS
from mlirfuzz.oracle.execution.stops import Undefined
from mlirfuzz.oracle.execution.values import Open, Shaped
from mlirfuzz.oracle.ir.symbols import entry_points
from mlirfuzz.oracle.ir.types import MemRefType, OtherType, ShapedType, is_scalar, parse_type


def run(module, *args):
    return Interpreter(module).run(entry_points(module)["main"], args, 10_000)


def row(*elements):
    return Shaped((len(elements),), elements)


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("vector<2x4xi8>", ShapedType("vector", (2, 4), "i8")),
        ("tensor<2x?xf32>", ShapedType("tensor", (2, None), "f32")),
        ("tensor<index>", ShapedType("tensor", (), "index")),
        ("memref<?xvector<4xf32>, 1>", MemRefType((None,), "vector<4xf32>")),
        ("vector<2x[4]xi8>", ShapedType("vector", (2, 4), "i8", frozenset({1}))),
        ("tensor<*xf32>", OtherType("tensor", is_unranked=True)),
        ('tensor<4xf32, "encoded">', OtherType("tensor")),
        ("!my.memref<4xi8>", OtherType("!my.memref")),
        ("(memref<i8>) -> i8", OtherType("function")),
    ],
)
def test_a_type_is_parsed(text, parsed):
    assert (type(parse_type(text)), parse_type(text)) == (type(parsed), parsed)


@pytest.mark.parametrize(
    ("text", "type", "elements"),
    [
        ("dense<[[1, -2], [3, 4]]>", "vector<2x2xi8>", (1, -2, 3, 4)),
        ("dense<7>", "tensor<3xindex>", (7, 7, 7)),
        ("dense<[true, false]>", "vector<2xi1>", (-1, 0)),
        ("dense<[0xFF800000, 1.500000e+00]>", "vector<2xf32>", (float("-inf"), 1.5)),
        ('dense<"0x0100FFFF">', "tensor<2xi16>", (1, -1)),
        ('dense<"0x0000C03F">', "tensor<2xf32>", (1.5, 1.5)),
        ('dense<"0x0501">', "tensor<9xi1>", (-1, 0, -1, 0, 0, 0, 0, 0, -1)),
        ('dense<"0x010001">', "tensor<3xi1>", (-1, 0, -1)),
        ("dense<>", "tensor<0x2xi8>", ()),
    ],
)
def test_dense_splat_and_hexadecimal_constants_are_read(text, type, elements):
    assert literal(f"{text} : {type}", type).elements == elements


@pytest.mark.parametrize("element", ["i1", "i7", "index", "bf16"])
def test_a_constant_that_mlir_prints_in_hexadecimal_is_what_was_written(ir, element):
    cast = {"i1": lambda n: -(n % 3 == 0), "bf16": float}.get(element, lambda n: n % 100 - 50)
    values = [cast(n) for n in range(131)]
    listed = ", ".join(str(abs(value) if element == "i1" else value) for value in values)
    type = f"tensor<131x{element}>"
    module = ir(f"func.func @main() -> {type} {{ %c = arith.constant dense<[{listed}]> : {type}  return %c : {type} }}")
    assert '"0x' in str(module) and run(module).results == [row(*values)]


def binary(op, type="vector<4xi8>"):
    return f"func.func @main(%a: {type}, %b: {type}) -> {type} {{ %r = arith.{op} : {type}  return %r : {type} }}"


def test_poison_stays_in_its_element(ir):
    done = run(ir(binary("addi %a, %b overflow<nsw>")), row(127, 1, None, -4), row(1, 1, 1, 1))
    assert done.results == [row(None, 2, None, -3)]


def test_an_open_result_stays_in_its_element(ir):
    first, second = (
        run(ir(binary("minnumf %a, %b", "vector<2xf32>")), row(0.0, 1.0), row(-0.0, 2.0)).results[0].elements
    )
    assert isinstance(first, Open) and second == 1.0


def test_one_bad_element_or_unequal_shapes_are_undefined(ir):
    assert isinstance(run(ir(binary("divui %a, %b")), row(1, 1, 1, 1), row(1, 1, 0, 1)).stop, Undefined)
    stop = run(ir(binary("addi %a, %b", "tensor<?xi8>")), row(1, 2), row(1, 2, 3)).stop
    assert isinstance(stop, Undefined) and stop.op.block


def test_a_select_takes_one_condition_or_one_per_element(ir):
    text = """func.func @main(%c: {}, %a: vector<2xi8>) -> vector<2xi8> {{
      %p = ub.poison : vector<2xi8>
      %r = arith.select %c, %a, %p : {}vector<2xi8>
      return %r : vector<2xi8>
    }}"""
    assert run(ir(text.format("i1", "")), -1, row(1, 2)).results == [row(1, 2)]
    assert run(ir(text.format("vector<2xi1>", "vector<2xi1>, ")), row(0, -1), row(1, 2)).results == [row(None, 2)]


def test_every_op_of_arith_gives_each_element_what_it_gives_a_scalar():
    """Each program's ops, with their operands from its run, are run again on two elements."""
    tried = set()
    for program in programs("scalars", 300, 22) + programs("math-casts", 150, 22):
        done = program.reference.runs("main")[-1][1]
        for op in program.module.op.walk():
            operands = [done.values.get(value) for value in op.operands]
            plain = operands and all(is_scalar(v.type) and v in done.values for v in (*op.operands, *op.results))
            if op.name.startswith("arith.") and plain and not done.stop:
                copy = op.clone({value: type(value)(f"vector<2x{value.type}>") for value in op.operands})
                for result in copy.results:
                    result.type = f"vector<2x{result.type}>"
                lifting = machine.Machine(machine.Program())
                lifting.run, lifting.fuel, lifting.has_open = type(done)(), 100, True
                results = lifting.evaluate(copy, [row(operand, operand) for operand in operands])
                assert repr(results) == repr([row(done.values[value], done.values[value]) for value in op.results])
                tried.add(op.name)
    on_trunk_only = {"arith.subui_extended", "arith.convertf", "arith.flush_denormals"}
    assert {name for name in OPS if name.startswith("arith.")} - tried == {"arith.constant", *on_trunk_only}


@pytest.mark.parametrize(
    ("type", "op", "wrong"),
    [("vector<4xi8>", "addi %a, %b", "subi %a, %b"), ("tensor<2x?xf32>", "addf %a, %b", "mulf %a, %b")],
)
def test_arith_on_shapes_is_judged(any_mlir, ir, type, op, wrong):
    text = binary(op, type).replace("%r =", f"%dead = arith.{wrong} : {type}\n%r =")
    report = report_on(any_mlir, text, "canonicalize")
    assert (report.changed, report.judged, report.findings, doubts(report)) == (True, True, [], [])
    assert judge(Reference(ir(binary(op, type)), THOROUGH), ir(binary(wrong, type))).mismatch


def test_poison_in_one_element_leaves_the_others_compared(ir):
    def returning(elements, flags):
        return ir(f"""func.func @main() -> vector<2xi8> {{
          %c = arith.constant dense<{elements}> : vector<2xi8>
          %r = arith.addi %c, %c {flags} : vector<2xi8>
          return %r : vector<2xi8>
        }}""")

    reference = Reference(returning([127, 1], "overflow<nsw>"))
    assert not judge(reference, returning([5, 1], "")).mismatch
    assert judge(reference, returning([127, 2], "")).mismatch


def test_a_real_bug_on_vectors_is_found_with_a_witness_that_reads_back(mlir):
    text = """func.func @main(%a: vector<2xindex>) -> vector<2xindex> {
      %n = arith.index_cast %a : vector<2xindex> to vector<2xi8>
      %r = arith.index_cast %n : vector<2xi8> to vector<2xindex>
      return %r : vector<2xindex>
    }"""
    (finding,) = report_on(mlir, text, "canonicalize").findings
    assert len(finding.witness["args"][0]) == 2 and Checker(mlir).again(finding).witness == finding.witness


def test_the_shortcuts_change_nothing(monkeypatch):
    def observed(program):
        runs = Reference(program.module).runs("main")
        seen = repr([(done.results, done.buffers, done.calls, done.steps, type(done.stop)) for _, done in runs])
        return re.sub(r"Open\(.*?\)", "open", seen)

    def every_op(_, block, values, evaluate):
        for op in block.ops:
            answer = evaluate(op, [values[value] for value in op.operands])
            values.update(zip(op.results, answer, strict=False))
        return answer

    made = programs("default", 150, 22)
    quick = list(map(observed, made))
    monkeypatch.setattr(machine.Shortcuts, "run", every_op)
    assert list(map(observed, made)) == quick


def test_a_constant_of_a_dynamic_shape_has_no_value():
    with pytest.raises(Undefined):
        literal("dense<0> : tensor<?xi32>", "tensor<?xi32>")
