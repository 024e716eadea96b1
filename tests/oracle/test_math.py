"""The math dialect, the small float types, and what is compared of a result without a promised accuracy."""

import itertools
import math
import random
from fractions import Fraction

import ml_dtypes
import numpy
import pytest

from mlirfuzz.oracle.execution.differences import ROUGHLY, refines
from mlirfuzz.oracle.execution.elementwise import scalar_op
from mlirfuzz.oracle.execution.floats import Rounding, float_bits, float_from_bits, is_small, round_float, rounded
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.machine import Machine, Program
from mlirfuzz.oracle.execution.runs import Run
from mlirfuzz.oracle.execution.values import POISON, Inexact, Open
from mlirfuzz.oracle.ir.symbols import entry_points
from mlirfuzz.oracle.ir.types import FLOAT_WIDTHS

INF, NAN = math.inf, math.nan


def result(name, *operands, types="f32", to=None, **props):
    machine = Machine(Program())
    machine.run, machine.has_open = Run(), any(isinstance(each, Open) for each in operands)
    op = scalar_op(name, (types,) * len(operands), (to or types,), tuple(props.items()))
    return machine.evaluate(op, operands)[0]


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("round", (0.49999997019767761,), 0.0),
        ("round", (-2.5,), -3.0),
        ("roundeven", (2.5,), 2.0),
        ("ceil", (-0.5,), -0.0),
        ("trunc", (-INF,), -INF),
        ("sqrt", (-0.0,), -0.0),
        ("sqrt", (-1.0,), NAN),
        ("fma", (4097.0, 4097.0, -16785408.0), 1.0),
        ("fma", (2.0**127, 2.0**127, -INF), -INF),
        ("clampf", (5.0, 1.0, 3.0), 3.0),
        ("clampf", (2.0, 3.0, 1.0), POISON),
        ("tanh", (-0.0,), -0.0),
        ("tanh", (-INF,), -1.0),
        ("log", (-0.0,), -INF),
        ("log", (1.0,), 0.0),
        ("atanh", (-1.0,), -INF),
        ("acosh", (0.5,), NAN),
        ("rsqrt", (-0.0,), -INF),
        ("exp", (1000.0,), INF),
        ("sinh", (-1000.0,), -INF),
        ("powf", (-INF, 0.5), INF),
        ("powf", (-0.0, -3.0), -INF),
        ("powf", (NAN, 0.0), 1.0),
        ("powf", (1.0, NAN), 1.0),
        ("powf", (-1.0, NAN), NAN),
        ("powf", (-2.0, 0.5), NAN),
    ],
)
def test_results_that_are_fixed(name, operands, expected):
    assert repr(result(f"math.{name}", *operands)) == repr(expected)


def test_an_fma_of_doubles_is_rounded_once():
    a = 1 + 2.0**-30
    assert result("math.fma", a, a, -(1 + 2.0**-29), types="f64") == 2.0**-60


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("ctlz", (1,), 23),
        ("cttz", (0,), 24),
        ("ctpop", (-1,), 24),
        ("absi", (-(2**23),), -(2**23)),
        ("ipowi", (3, 16), 3**16 % 2**24 - 2**24),
        ("ipowi", (-1, -3), -1),
        ("ipowi", (2, -1), 0),
    ],
)
def test_integer_ops_on_an_odd_width(name, operands, expected):
    assert result(f"math.{name}", *operands, types="i24") == expected


@pytest.mark.parametrize(
    ("name", "operands", "allowed", "wrong"),
    [
        ("sin", (1.0,), (0.84, 0.9, 0.0), (-0.84, NAN, POISON)),
        ("sin", (3.1415927410125732,), (1e-7, -1e-7), (NAN,)),
        ("exp", (88.72283935546875,), (INF, 3.4e38), (-INF,)),
        ("powf", (-2.0, 3.0), (-8.0, -7.9999995), (8.0, -6.0, NAN)),
    ],
)
def test_of_an_inexact_result_only_the_sign_and_a_small_power_are_compared(name, operands, allowed, wrong):
    expected, doubts = result(f"math.{name}", *operands), []
    assert all(refines(expected, value, doubts) for value in allowed) and set(doubts) == {ROUGHLY}
    assert not any(refines(expected, value) for value in wrong)


def test_an_inexact_result_keeps_its_sign_through_casts_and_is_open_after_arithmetic():
    sine = result("math.sin", 1.0)
    negated = result("arith.negf", result("arith.truncf", sine, to="f16"), types="f16")
    assert isinstance(negated, Inexact) and not refines(sine, negated)
    doubts = []
    assert refines(result("arith.subf", sine, 1.0), 5.0, doubts) and doubts


@pytest.mark.parametrize("type", [type for type in FLOAT_WIDTHS if is_small(type)])
def test_small_types_round_as_ml_dtypes_does(type):
    dtype = getattr(ml_dtypes, f"float{type[1]}_{type[2:].lower()}")
    values = sorted(x for bits in range(1 << FLOAT_WIDTHS[type]) if math.isfinite(x := float_from_bits(bits, type)))
    assert all(float_from_bits(float_bits(x, type), type) == x == round_float(x, type) for x in values)
    between = [low + (high - low) * part for low, high in itertools.pairwise(values[1:]) for part in (0.25, 0.75)]
    assert [round_float(x, type) for x in between] == [float(dtype(x)) for x in between]


def test_directed_rounding_gives_the_neighbours():
    generator = random.Random(0)
    for _ in range(300):
        exact = Fraction(generator.randrange(-(2**40), 2**40) * 2 + 1, 2 ** generator.randrange(26, 70))
        down, up = (rounded(exact, "f16", mode) for mode in (Rounding.DOWNWARD, Rounding.UPWARD))
        assert down < exact < up == float(numpy.nextafter(numpy.float16(down), numpy.float16(INF)))
        assert rounded(exact, "f16", Rounding.TOWARD_ZERO) == min(down, up, key=abs)
        assert rounded(exact, "f16") == float(numpy.float16(float(exact)))


@pytest.mark.parametrize(
    ("value", "type", "mode", "expected"),
    [
        (2.875, "f4E2M1FN", None, 3.0),
        (2.875, "f4E2M1FN", Rounding.TOWARD_ZERO, 2.0),
        (2.5, "f4E2M1FN", Rounding.NEAREST_EVEN, 2.0),
        (2.5, "f4E2M1FN", None, Open),
        (100.0, "f4E2M1FN", None, Open),
        (1000.0, "f8E4M3FN", None, Open),
        (1e6, "f8E5M2", None, INF),
        (3.5, "f8E8M0FNU", None, Open),
        (1e6, "f16", Rounding.TOWARD_ZERO, 65504.0),
    ],
)
def test_a_truncation_is_open_where_targets_differ(value, type, mode, expected):
    props = {} if mode is None else {"roundingmode": f"{mode.value} : i32"}
    got = result("arith.truncf", value, to=type, **props)
    assert isinstance(got, Open) if expected is Open else got == expected


def test_a_product_that_may_be_contracted_is_fixed_only_if_it_is_exact():
    contract = {"fastmath": "#arith.fastmath<contract>"}
    assert result("arith.mulf", 3.0, 5.0, **contract) == 15.0
    assert isinstance(result("arith.mulf", 4097.0, 4097.0, **contract), Open)


def test_an_overflow_that_rounded_squares_may_escape_is_not_fixed(ir):
    text = """func.func @main(%a: f8E5M2) -> f8E5M2 {
      %n = arith.constant 31 : i64  %r = math.fpowi %a, %n : f8E5M2, i64  return %r : f8E5M2 }"""
    module = ir(text)
    results = [Interpreter(module).run(entry_points(module)["main"], [a], 100).results[0] for a in (-1.5, -4.0)]
    assert isinstance(results[0], Open) and results[1] == -INF


def test_the_inverse_of_a_power_that_a_small_type_lacks_is_open(ir):
    text = """func.func @main(%a: f8E4M3FN) -> f8E4M3FN {
      %n = arith.constant -1000 : i32  %r = math.fpowi %a, %n : f8E4M3FN, i32  return %r : f8E4M3FN }"""
    module = ir(text)
    assert type(Interpreter(module).run(entry_points(module)["main"], [-1.5], 100).results[0]) is Open
