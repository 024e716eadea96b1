import itertools
import random

import pytest
from support import programs

from mlirfuzz.generators.builders.graph_regions import UNREGISTERED
from mlirfuzz.oracle.analysis.dominance import Dominance
from mlirfuzz.oracle.execution.differences import refines
from mlirfuzz.oracle.execution.inputs import choose
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.execution.registry import OPS
from mlirfuzz.oracle.execution.stops import OpenResult
from mlirfuzz.oracle.ir import Op, Value
from mlirfuzz.oracle.models.cse import eliminate
from mlirfuzz.oracle.models.repeats import only_drops_repeats
from mlirfuzz.oracle.models.versions import VARIANTS

ADD, LOAD = "%x = arith.addi %a, %b : i32", "%x = memref.load %m[] : memref<i32>"
STORE, DIVIDE = "memref.store %a, %m[] : memref<i32>", "%q = arith.divsi %a, %b : i32"
NESTED = f"scf.if %c {{ {STORE} }}"


def function(body, results):
    arguments = "%a: i32, %b: i32, %c: i1, %m: memref<i32>"
    return f"func.func @main({arguments}) -> (i32, i32) {{\n{body}\nreturn {results} : i32, i32\n}}"


@pytest.mark.parametrize(
    ("before", "after", "proved"),
    [
        (f"{ADD}\n%y = arith.addi %b, %a : i32", ADD, True),
        (f"{LOAD}\n{DIVIDE}\n%y = memref.load %m[] : memref<i32>", LOAD, True),
        ("%x = arith.subi %a, %b : i32\n%y = arith.subi %b, %a : i32", "%x = arith.subi %a, %b : i32", False),
        (f"{ADD} \n%y = arith.addi %a, %b overflow<nsw> : i32", "%x = arith.addi %a, %b overflow<nsw> : i32", False),
        (f"{LOAD}\n{STORE}\n%y = memref.load %m[] : memref<i32>", f"{LOAD}\n{STORE}", False),
        (
            f"{LOAD}\n{NESTED}\n%y = memref.load %m[] : memref<i32>",
            f"{LOAD}\n{NESTED}",
            False,
        ),
        (f"{ADD}\n{STORE}\n%y = arith.addi %a, %b : i32", ADD, False),
        (f"{ADD}\nscf.if %c {{ {DIVIDE} }}\n%y = arith.addi %a, %b : i32", f"{ADD}\n{DIVIDE}\nscf.if %c {{}}", False),
    ],
    ids=["twin", "load", "order", "flags", "store", "nested store", "lost store", "speculation"],
)
def test_only_what_is_safe_to_drop_is_proved(ir, before, after, proved):
    assert only_drops_repeats(ir(function(before, "%x, %y")), ir(function(after, "%x, %x"))) == proved


def after_cse(program):
    module = program.module.clone()
    eliminate(module.op, VARIANTS["19"], UNREGISTERED)
    return module


def test_most_of_what_cse_does_is_proved():
    assert sum(only_drops_repeats(each.module, after_cse(each)) for each in programs("cse", 100)) > 80


def test_a_rewiring_that_changes_a_run_is_never_proved():
    rng, wrong, proved = random.Random(0), 0, 0
    for program in programs("cse", 150, graph_regions=0):
        for _ in range(4):
            module, dominance = after_cse(program), Dominance()
            op = rng.choice([op for op in module.op.walk() if op.operands])
            index, function = rng.randrange(len(op.operands)), list(op.ancestors())[-2]
            alike = [value for value in function.values() if value.type == op.operands[index].type]
            others = [value for value in alike if dominance.value_properly_dominates(value, op)]
            op.set_operand(index, rng.choice(others or [op.operands[index]]))
            is_wrong, is_proved = (
                bool(judge(program.reference, module).mismatch),
                only_drops_repeats(program.module, module),
            )
            assert not (is_wrong and is_proved), program.module
            wrong, proved = wrong + is_wrong, proved + is_proved
    assert wrong > 100 and proved > 50


@pytest.mark.parametrize("name", [name for name, each in OPS.items() if each.commutative and each.compute])
def test_an_op_that_is_declared_commutative_is(name):
    type = "index" if name.startswith("index.") else "f32" if name.endswith("f") else "i8"
    function = OPS[name].compute(Op(name, [Value(type), Value(type)], [type] * (1 + name.endswith("extended"))))

    def result(a, b):
        try:
            return function(a, b)
        except OpenResult:
            return "open"

    for a, b in itertools.islice(choose([type, type], ()), 300):
        assert refines(result(a, b), result(b, a)) and refines(result(b, a), result(a, b))
