import ast
import re
from pathlib import Path

import pytest
from support import programs

from mlirfuzz.generators import core
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.core.kind import Kind
from mlirfuzz.generators.core.profiles import PROFILES, Profile
from mlirfuzz.generators.core.registry import BUILDERS, KINDS, Builder
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.ir import Op

PAIR = "vector<2xi8>"
STATEMENTS = {"binary": 2, "pair": 3, "if": 2, "for": 2, "while": 1, "execute-region": 1, "call": 2}


class Pairs(Kind):
    def owns(self, type):
        return type == PAIR

    def make(self, ctx, type):
        return ctx.existing(type) or ctx.emit("vector.broadcast", [ctx.value("i8")], [type]).result

    def observe(self, ctx, value):
        positions = [{"static_position": f"array<i64: {index}>"} for index in range(2)]
        return [ctx.emit("vector.extract", [value], ["i8"], position).result for position in positions]

    def carried_type(self, ctx):
        return PAIR if ctx.choices.chance(0.6) else None

    def argument_types(self, ctx, types):
        return [*types, PAIR] if ctx.depth else types

    def result_types(self, ctx, types, buffers):
        return [*types, PAIR] if ctx.choices.chance(0.3) else types


def add_pairs(ctx):
    ctx.arith("addi", ctx.value(PAIR), ctx.value(PAIR))


@pytest.fixture
def with_pairs(monkeypatch):
    monkeypatch.setitem(KINDS, "pair", Pairs)
    monkeypatch.setitem(BUILDERS, "pair", Builder(add_pairs, False, False, "vector", 0))

    def modules(kinds=("scalar", "pair"), statements=STATEMENTS, options=None):
        profile = Profile(statements, options=options or {"graphs": 0.6}, kinds=kinds)
        monkeypatch.setitem(PROFILES, "pairs", profile)
        return [program.module for program in programs("pairs", 60)]

    return modules


def takers_of(type, modules):
    ops = [op for module in modules for op in module.op.walk()]
    return {op.name for op in ops if any(operand.type == type for operand in op.operands)}


def test_a_third_kind_flows_through_branches_loops_and_calls(with_pairs):
    modules = with_pairs()
    carriers = {"cf.br", "cf.cond_br", "cf.switch", "scf.for", "scf.while", "scf.condition", "scf.yield"}
    assert takers_of(PAIR, modules) >= {*carriers, "func.call", "func.return", "vector.extract"}
    values = [value for module in modules for value in module.op.values() if value.type == PAIR and value.users]
    makers = {value.op.name for value in values if value.op}
    assert makers >= {"vector.broadcast", "scf.if", "scf.for", "scf.while", "scf.execute_region", "func.call"}
    blocks = {value.block for value in values if not value.op}
    assert {block.parent.name for block in blocks} >= {"func.func", "scf.for", "scf.while"}
    assert any(block is not block.region.entry for block in blocks)


@pytest.mark.parametrize("kinds", [("scalar", "pair"), ("scalar", "buffer", "pair"), ("scalar", "pair", "buffer")])
def test_programs_with_a_third_kind_verify(any_mlir, with_pairs, kinds):
    texts = [str(module) for module in with_pairs(kinds)]
    assert sum(PAIR in text for text in texts) > 50
    assert {outcome.first_error() for outcome in any_mlir.run(texts, ())} == {""}


def test_a_value_that_cannot_leave_as_it_is_is_observed(with_pairs, monkeypatch):
    def two_leftovers(ctx):
        mark = len(ctx.scope)
        for _ in range(2):
            ctx.emit("vector.broadcast", [ctx.constant(1, "i8")], [PAIR])
        ctx.emit("fuzz.sink", ctx.gather(["i32"], mark))

    def depends_on(op: Op):
        return {op}.union(*(depends_on(operand.op) for operand in op.operands if operand.op))

    monkeypatch.setitem(BUILDERS, "leftovers", Builder(two_leftovers, False, False, "", 0))
    modules = with_pairs(statements={"leftovers": 50}, options={"dead-values": 0})
    for module in modules[:5]:
        sink = next(op for op in module.op.walk() if op.name == "fuzz.sink")
        assert sum(op.name == "vector.extract" for op in depends_on(sink)) == 4


def test_the_core_names_no_op():
    trees = [ast.parse(path.read_text()) for path in Path(core.__file__).parent.glob("*.py")]
    texts = [node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert [text for text in texts if isinstance(text, str) and re.fullmatch(r"[a-z]+\.[\w.]*", text)] == []


def test_a_context_has_all_that_plugins_were_given(monkeypatch):
    promised = """
        unit choices block depth top_level affine_indices sizes may_write scope by_type history option offer withdraw
        sees inside emit arith compare constant cast statements int_type scalar_type carried_type any_constant existing
        variable value condition small read unused gather natural_types
    """
    seen = []
    monkeypatch.setitem(BUILDERS, "spy", Builder(seen.append, False, False, "", 100))
    generate(seeded_bytes(0), "buffers", Limits())
    assert set(promised.split()) - set(dir(seen[0])) == set()
