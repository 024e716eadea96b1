import gc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlirfuzz.generators.strategies import programs
from mlirfuzz.oracle.ir import ParseError, diff, equal, parse
from mlirfuzz.oracle.ir.parser import MAX_NESTING
from mlirfuzz.oracle.ir.syntax import scan_list

EXOTIC = r"""
#set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 == 0)>
!pair = tuple<i32, !x.y<"a>b", (i1) -> i2>>
#here = loc("a.c":1:2)
#there = loc("b.c":3:4)
"builtin.module"() ({
  %0:2 = "x.pair"() <{shape = #set, "odd name" = "}) // \22", unit}> : () -> (!pair, (i32) -> i32) loc(#here)
  "x.loop"(%0#1, %later) <[1, 2]> ({
  ^entry(%a: !pair loc(callsite(#here at #there))):
    "x.br"(%a)[^next, ^next] {data = dense_resource<blob> : tensor<1xi32>} : (!pair) -> ()
  ^next:  // a comment
    "x.end"() : () -> ()
  }, {
  }) : ((i32) -> i32, f32) -> ()
  %later = "x.late"() : () -> f32 loc(#late)
}) : () -> ()
#late = loc("c.c":5:6)
{-#
  dialect_resources: { builtin: { blob: "0x0400000001000000" } }
#-}
"""


def test_any_dialect_round_trips_as_mlir_sees_it(mlir):
    printed = str(parse(EXOTIC))
    assert mlir.run_one(printed) == mlir.run_one(EXOTIC)
    assert mlir.run_one(printed).status == "ok"
    assert 'loc(callsite("a.c":1:2 at "b.c":3:4))' in printed
    assert "0x0400000001000000" in printed


@given(programs())
def test_printing_and_parsing_changes_nothing(module):
    assert equal(parse(str(module)), module)
    assert str(parse(str(module))) == str(module) == str(module.clone())


def test_aliases_that_double_at_each_step_stay_small():
    aliases = "#a0 = [1]\n" + "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(60))
    module = parse(aliases + '"x.y"() {a = #a60} : () -> ()')
    assert len(str(module)) < 100_000
    assert equal(parse(str(module)), module)


def test_use_lists_follow_edits():
    module = parse('%a = "x.a"() : () -> i1\n%b = "x.b"() : () -> i1\n"x.c"(%a, %a) : (i1, i1) -> ()')
    a, b, user = module.body.ops
    user.set_operand(0, b.result)
    assert (a.result.uses(), b.result.uses()) == ([(user, 1)], [(user, 0)])
    user.erase()
    assert not a.is_used() and not b.is_used()


def test_equality_ignores_names_but_not_wiring():
    text = '%{0} = "x.a"() : () -> i1\n%{1} = "x.a"() : () -> i1\n"x.use"(%{2}) : (i1) -> ()'
    assert equal(parse(text.format("a", "b", "a")), parse(text.format("p", "q", "p")))
    first, second = parse(text.format("a", "b", "a")), parse(text.format("a", "b", "b"))
    assert not equal(first, second)
    assert '-  "x.use"(%0)' in diff(first, second) and '+  "x.use"(%1)' in diff(first, second)


def test_nothing_recurses_over_a_long_graph():
    blocks = "".join(f'^b{i}:\n"cf.br"()[^b{i + 1}] : () -> ()\n' for i in range(30_000))
    module = parse(f'"x.f"() ({{\n{blocks}^b30000:\n"x.end"() : () -> ()\n}}) : () -> ()')
    assert equal(module, module.clone())


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('"x.y"(%a) : (i1) -> ()', "%a is used but never defined"),
        ('%a = "x.y"() : () -> ()', "names 1 results and has 0"),
        ('"x.y"() ({ "x.br"()[^nowhere] : () -> () }) : () -> ()', "never defined"),
        ('\n\n"x.y"() {a = [} : () -> ()', "line 3: unbalanced"),
        ("func.func @f()", "generic form"),
        ('"x.y"() ({' * (MAX_NESTING + 1), "limit"),
    ],
)
def test_errors_name_the_cause(text, problem):
    with pytest.raises(ParseError, match=problem):
        parse(text)


@given(st.integers(0, len(EXOTIC)), st.integers(0, 30), st.text('"%^#!(){}[]<>,:= \n0a', max_size=4))
def test_damaged_text_parses_or_raises_our_error(start, length, insert):
    try:
        module = parse(EXOTIC[:start] + insert + EXOTIC[start + length :])
    except ParseError:
        return
    assert module.size() >= 1


def test_a_disposed_module_leaves_the_collector_nothing():
    gc.collect()
    module = parse(EXOTIC)
    module.dispose()
    del module
    assert gc.collect() == 0


@given(st.lists(st.sampled_from(["a", "1", ", ", ",", " ", "<", ">", "(", ")", "->", "-", "=", '"', "?"]), max_size=12))
@settings(max_examples=3000)
def test_the_short_cut_for_plain_lists_agrees_with_the_general_scan(pieces):
    def scanned(text):
        try:
            return scan_list(text, 0)
        except ParseError:
            return None

    inside = "a" + "".join(pieces)
    quick, general = scanned(f"({inside})"), scanned(f"( {inside})")  # a leading space rules the short cut out
    assert quick == (general and (general[0], general[1] - 1))
