"""Arithmetic in the llvm dialect. Most of its ops do what an op of arith or math does, and are that op's twin."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Unpack

from ..execution.elementwise import scalar_op
from ..execution.floats import holds, least_normal
from ..execution.heap import Pointer
from ..execution.literals import width_of
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import OPS, Compute, Role, Traits, computes, entry_of, executes
from ..execution.stops import OpenEachTime, OpenResult, PoisonOrUndefined
from ..execution.values import POISON, Aggregate, Datum, Open, Operands, Shaped, unsigned, wrap
from ..ir import Op, Value, attributes
from ..ir.llvm_types import is_pointer, member_of
from ..ir.types import ShapedType, element_of, float_width, int_width, vector_type
from . import integers
from .lanes import at, made, on_shapes
from .rounding import float_type

_FAST_MATH = ("fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
"""In the order in which arith prints them."""
Wrapper = Callable[[Op, Callable[..., Any]], Callable[..., Any]]


def fast_math_of(op: Op) -> str | None:
    flags = attributes.flags(op.get("fastmathFlags"))
    return f"#arith.fastmath<{','.join(each for each in _FAST_MATH if each in flags)}>" if flags else None


def _overflow_of(op: Op) -> str | None:
    """From 21 on, the flags are the bits of a number."""
    text = op.get("overflowFlags") or "0"
    named = attributes.flags(text)
    bits = ("nsw" in named) + 2 * ("nuw" in named) if text.startswith("#") else attributes.integer(text)
    return f"#arith.overflow<{('nsw', 'nuw', 'nsw, nuw')[bits - 1]}>" if bits else None


def _as(name: str, op: Op) -> Op:
    props = {"fastmath": fast_math_of(op), "overflowFlags": _overflow_of(op)}
    props |= {each: op.get(each) for each in ("isExact", "nonNeg", "predicate")}
    kept = tuple(sorted((key, text) for key, text in props.items() if text is not None))
    operands, results = (tuple(value.type for value in values) for values in (op.operands, op.results))
    others = tuple(item for item in op.attrs.items() if "." in item[0])
    return scalar_op(name, operands, results, kept, others)


def _twin(name: str, other: str, wrapper: Wrapper | None = None, **traits: Unpack[Traits]) -> None:
    """A `wrapper` sees to where the two differ."""

    def compute(op: Op) -> Callable[..., Any]:
        meaning = OPS[other].compute
        assert meaning
        function = meaning(_as(other, op))
        return wrapper(op, function) if wrapper else function

    entry = entry_of(other)  # arith is declared by now, and the ops of math have none of these traits
    shared: Traits = {"takes_poison": entry.takes_poison, "keeps_sign": entry.keeps_sign, "cast": entry.cast}
    shared |= {"role": entry.role, "twin": lambda op: _as(other, op)}
    computes(f"llvm.{name}", **(shared | traits))(compute)


def _poison_if(attribute: str, test: Callable[..., bool]) -> Wrapper:
    """The test gets the width first."""

    def wrapper(op: Op, function: Callable[..., Any]) -> Callable[..., Any]:
        if op.get(attribute) in (None, "false"):
            return function
        width = width_of(op.result.type)

        def checked(*operands: int) -> Any:
            return POISON if test(width, *operands) else function(*operands)

        return checked

    return wrapper


def _where_open(outcome: Callable[[], Datum]) -> Wrapper:
    """LLVM says what arith leaves open."""

    def wrapper(op: Op, function: Callable[..., Any]) -> Callable[..., Any]:
        def definite(*operands: Any) -> Any:
            try:
                return function(*operands)
            except OpenResult:
                return outcome()

        return definite

    return wrapper


def _remainder_overflows() -> Datum:
    """It is undefined. But arith's docs are silent, so its lowering is not to blame."""
    raise PoisonOrUndefined("remainder of the minimum by -1")


def _share_bits(width: int, a: int, b: int) -> bool:
    return bool(a & b)


def _is_zero(width: int, a: int) -> bool:
    return not a


def _is_minimum(width: int, a: int) -> bool:
    return a == -(1 << width - 1)


def _fused_or_not(op: Op, function: Callable[..., Any]) -> Callable[..., Any]:
    def either(a: float, b: float, c: float) -> Any:
        if math.isfinite(a) and math.isfinite(b) and not holds(Fraction(a) * Fraction(b), op.result.type):
            raise OpenResult("a product that may be rounded or fused")
        return function(a, b, c)

    return either


_twin("add", "arith.addi", commutative=True)
_twin("mul", "arith.muli", commutative=True)
_twin("or", "arith.ori", _poison_if("isDisjoint", _share_bits))
_twin("srem", "arith.remsi", _where_open(_remainder_overflows), divisor=1)
_twin("fptosi", "arith.fptosi", _where_open(lambda: POISON))
_twin("fptoui", "arith.fptoui", _where_open(lambda: POISON))
_twin("intr.abs", "math.absi", _poison_if("is_int_min_poison", _is_minimum))
_twin("intr.ctlz", "math.ctlz", _poison_if("is_zero_poison", _is_zero))
_twin("intr.cttz", "math.cttz", _poison_if("is_zero_poison", _is_zero))
_twin("intr.fmuladd", "math.fma", _fused_or_not)
# Its mode only says which one is in force, and nothing has changed that from the nearest.
_twin("intr.experimental.constrained.fptrunc", "arith.truncf", has_exact_effects=False)
for _name, _other in {"sdiv": "divsi", "udiv": "divui", "urem": "remui"}.items():
    _twin(_name, f"arith.{_other}", divisor=1)
for _name, _other in {
    **{"sub": "subi", "and": "andi", "xor": "xori", "shl": "shli", "ashr": "shrsi", "lshr": "shrui"},
    **{"sext": "extsi", "zext": "extui", "trunc": "trunci", "fpext": "extf", "fptrunc": "truncf", "fcmp": "cmpf"},
    **{"fadd": "addf", "fsub": "subf", "fmul": "mulf", "fdiv": "divf", "frem": "remf", "fneg": "negf"},
    **{"sitofp": "sitofp", "uitofp": "uitofp", "select": "select"},
    **{"intr.smax": "maxsi", "intr.smin": "minsi", "intr.umax": "maxui", "intr.umin": "minui"},
    **{f"intr.{each}": f"{each}f" for each in ("maximum", "minimum", "maxnum", "minnum")},
}.items():
    _twin(_name, f"arith.{_other}")
for _name, _other in {
    **{each: each for each in ("ceil", "floor", "trunc", "round", "roundeven", "sqrt", "fma", "copysign", "ctpop")},
    **{each: each for each in ("exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{each: each for each in ("asin", "acos", "atan", "atan2")},
    **{"fabs": "absf", "pow": "powf", "powi": "fpowi", "rint": "roundeven", "nearbyint": "roundeven"},
}.items():
    _twin(f"intr.{_name}", f"math.{_other}")


@computes("llvm.icmp", role=Role.COMPARISON, twin=lambda op: _as("arith.cmpi", op))
def icmp(op: Op) -> Callable[[Any, Any], Datum]:
    predicate, type = integers.PREDICATES[attributes.integer(op["predicate"])], op.operands[0].type
    if not is_pointer(type):
        return integers.comparison(predicate, type)
    compare = integers.comparison(predicate, "i64")

    def on_pointers(a: Pointer | Op, b: Pointer | Op) -> Datum:
        if predicate in ("eq", "ne") and (isinstance(a, Op) or isinstance(b, Op)):
            return -((a is b) == (predicate == "eq"))
        if isinstance(a, Op) or isinstance(b, Op) or (a.buffer is not b.buffer and predicate not in ("eq", "ne")):
            raise OpenEachTime("where a buffer lies")
        return compare(wrap(a.address, 64), wrap(b.address, 64))

    return on_pointers


def _on_bits(function: Callable[..., int]) -> Compute:
    """The function gets the width, and then the operands without their signs."""

    def make(op: Op) -> Callable[..., int]:
        width = width_of(op.result.type)

        def compute(*operands: int) -> int:
            return wrap(function(width, *(unsigned(each, width) for each in operands)), width)

        return compute

    return make


def _swapped(width: int, a: int) -> int:
    return int.from_bytes(a.to_bytes(width // 8, "little"), "big")


def _reversed(width: int, a: int) -> int:
    return int(f"{a:0{width}b}"[::-1], 2)


def _funnel_left(width: int, high: int, low: int, amount: int) -> int:
    return (high << width | low) << amount % width >> width


def _funnel_right(width: int, high: int, low: int, amount: int) -> int:
    return (high << width | low) >> amount % width


computes("llvm.intr.bswap")(_on_bits(_swapped))
computes("llvm.intr.bitreverse")(_on_bits(_reversed))
computes("llvm.intr.fshl")(_on_bits(_funnel_left))
computes("llvm.intr.fshr")(_on_bits(_funnel_right))


@computes("llvm.intr.is.fpclass")
def is_fpclass(op: Op) -> Callable[[float], int]:
    """From the lowest bit: two kinds of NaN, and then the classes from minus infinity up."""
    wanted, least = attributes.integer(op["bit"]), least_normal(float_type(op.operands[0].type))

    def classify(a: float) -> int:
        if math.isnan(a):
            if wanted & 3 in (1, 2):
                raise OpenEachTime("bits of a NaN")
            return -(wanted & 1)
        distance = (a != 0) + (abs(a) >= least) + math.isinf(a)
        return -(wanted >> (6 + distance if math.copysign(1, a) > 0 else 5 - distance) & 1)

    return classify


@executes("llvm.intr.sincos", moves=True)
def sincos(machine: Machine, op: Op, operands: Operands) -> Operands:
    type, flags = op.operands[0].type, fast_math_of(op)
    both = scalar_op("math.sincos", (type,), (type, type), (("fastmath", flags),) if flags else ())
    return (Aggregate(machine.evaluate(both, operands)),)


def _with_overflow(name: str, flag: str) -> None:
    @on_shapes(f"llvm.intr.{flag[1]}{name}.with.overflow")
    def _(machine: Machine, op: Op, operands: Operands) -> Operands:
        type = element_of(op.operands[0].type)
        types = (type, type), (type,)
        plain = scalar_op(f"arith.{name}i", *types)
        flagged = scalar_op(plain.name, *types, (("overflowFlags", f"#arith.overflow<{flag}>"),))

        def result(each: Op, point: tuple[int, ...]) -> Any:
            return machine.evaluate(each, [at(operand, point) for operand in operands])[0]

        def overflows(point: tuple[int, ...]) -> Datum:
            if (wrapped := result(plain, point)) is POISON or isinstance(wrapped, Open):
                return POISON if wrapped is POISON else Open(wrapped.reason, wrapped, flag)
            return -(result(flagged, point) is POISON)

        values = made(machine, op.operands[0], lambda point: result(plain, point))
        return (Aggregate((values, made(machine, Value(member_of(op.result.type, 1)), overflows))),)


for _name in ("add", "sub", "mul"):
    _with_overflow(_name, "nsw")
    _with_overflow(_name, "nuw")


def _changes_size(op: Op) -> bool:
    """LLVM rejects that, and MLIR's verifier does not."""

    def bits(type: str) -> int:
        lanes, element = vector_type(type), element_of(type)
        return (int_width(element) or float_width(element)) * math.prod(lanes.sizes() if lanes else ())

    return 0 != bits(op.operands[0].type) != bits(op.result.type) != 0


@on_shapes("llvm.bitcast", cast=True, is_never_defined=_changes_size)
def bitcast(machine: Machine, op: Op, operands: Operands) -> Operands:
    """To it, a scalar is a vector of one lane."""
    types = op.operands[0].type, op.result.type
    if types[0] == types[1] or is_pointer(element_of(types[0])):
        return operands
    if _changes_size(op):  # in an output, the run goes on to show what harm that does
        machine.run.unusable = Reason(Why.UNDEFINED_INPUT)
    if not any(map(vector_type, types)):
        return machine.evaluate(scalar_op("arith.bitcast", types[:1], types[1:]), operands)
    old, new = (each if vector_type(each) else str(ShapedType("vector", (1,), each)) for each in types)
    lanes = operands[0] if vector_type(types[0]) else Shaped((1,), (operands[0],))
    (result,) = machine.evaluate(scalar_op("vector.bitcast", (old,), (new,)), [lanes])
    return (result if vector_type(types[1]) else result.elements[0],)
