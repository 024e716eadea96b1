"""Each example states what the model does, and the real pass is asked to agree."""

import pytest
from support import load, report_on

from mlirfuzz.oracle.models.cse import eliminate
from mlirfuzz.oracle.models.versions import VARIANTS

HEAD = "func.func private @g()\nfunc.func @f(%a: i32, %b: i32, %c: i1, %m: memref<i32>) -> (i32, i32) {\n"
ADD, LOAD = "arith.addi %a, %b : i32", "memref.load %m[] : memref<i32>"
PURE_IF = "scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }"
LOADING_IF = f"scf.if %c -> i32 {{ %l = {LOAD}  scf.yield %l : i32 }} else {{ scf.yield %b : i32 }}"
RULES = {
    "twins_are_merged": (ADD, "", ADD, True),
    "commuted_twins_are_merged": (ADD, "", "arith.addi %b, %a : i32", True),
    "swapped_subtractions_are_kept": ("arith.subi %a, %b : i32", "", "arith.subi %b, %a : i32", False),
    "flags_tell_twins_apart": (ADD, "", "arith.addi %a, %b overflow<nsw> : i32", False),
    "attributes_tell_twins_apart": (ADD, "", "arith.addi %a, %b {x.tag} : i32", False),
    "twins_are_merged_across_a_branch": (ADD, "cf.br ^next\n^next:", ADD, True),
    "pure_ifs_are_merged": (PURE_IF, "", PURE_IF, True),
    "loading_ifs_are_kept": (LOADING_IF, "", LOADING_IF, False),
    "loads_are_merged_across_a_free": (LOAD, "memref.dealloc %m : memref<i32>", LOAD, True),
    "load_is_not_merged_across_a_store": (LOAD, "memref.store %a, %m[] : memref<i32>", LOAD, False),
    "load_is_not_merged_across_a_call": (LOAD, "func.call @g() : () -> ()", LOAD, False),
    "load_is_not_merged_across_a_branch": (LOAD, "cf.br ^next\n^next:", LOAD, False),
    "unregistered_ops_are_kept": ('"x.op"() : () -> i32', "", '"x.op"() : () -> i32', False),
}


@pytest.mark.parametrize("rule", RULES)
def test_rule(mlir, rule):
    first, between, second, merged = RULES[rule]
    text = f"{HEAD}%x = {first}\n{between}\n%y = {second}\nreturn %x, %y : i32, i32\n}}"
    module = load(mlir, text)
    eliminate(module.op, VARIANTS["19"], ["x.op"])
    x, y = module.op.walk()[-1].operands
    assert (x is y) == merged
    report = report_on(mlir, text, "cse", "cse")
    assert not report.findings and not report.inconclusive


def test_only_the_last_of_a_dead_chain_is_erased(ir):
    module = ir(f"{HEAD}%x = {ADD}\n%y = arith.muli %x, %x : i32\nreturn %a, %b : i32, i32\n}}")
    assert [(event.kind, event.op.name) for event in eliminate(module.op, VARIANTS["19"])] == [("erased", "arith.muli")]


def test_a_merge_is_announced_then_each_use_then_the_erasure(ir):
    module = ir(f"{HEAD}%x = {ADD}\n%y = {ADD}\n%z = arith.muli %y, %y : i32\nreturn %x, %z : i32, i32\n}}")
    x, y, z, _ = module.body.ops[1].regions[0].entry.ops
    events = [tuple(event) for event in eliminate(module.op, VARIANTS["19"])]
    assert events == [("replaced", y, x), ("modified", z, None), ("modified", z, None), ("erased", y, None)]


@pytest.mark.parametrize(("release", "left"), [("21", 1), ("22", 0)])
def test_a_dead_execute_region_is_erased_from_22_on(ir, release, left):
    module = ir(f"{HEAD}%x = scf.execute_region -> i32 {{ scf.yield %a : i32 }}\nreturn %a, %b : i32, i32\n}}")
    eliminate(module.op, VARIANTS[release])
    assert str(module).count("execute_region") == left
