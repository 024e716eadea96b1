"""Where a pass may change a result, by its purpose or by a known dispute. Each looks at a run of the input."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from ..execution.floats import holds
from ..execution.reasons import Reason, Why
from ..execution.registry import entry_of
from ..execution.runs import Run
from ..execution.values import POISON, Shaped, unsigned
from ..ir import Op
from ..ir.types import element_of, float_width, int_width, is_memref, shaped_type

Liberty = Callable[[Run], Reason | None]
_BLANK = Reason(Why.OPEN, "an element of an empty tensor that is read")


def _reached(run: Run) -> Iterator[Op]:
    return (op for block in set(run.path) for op in block.ops)


def _lanes(run: Run, op: Op) -> Iterator[tuple[Any, ...]]:
    columns = [run.values.get(value) for value in op.operands]
    return zip(*(each.elements if isinstance(each, Shaped) else (each,) for each in columns), strict=False)


def _where(is_such: Callable[[Op], bool], is_safe: Callable[..., bool], words: str) -> Liberty:
    """A run keeps only an op's last operands, so an op that ran several times is never taken for safe."""

    def liberty(run: Run) -> Reason | None:
        for block, visits in Counter(run.path).items():
            for op in filter(is_such, block.ops):
                numbers = (lane for lane in _lanes(run, op) if all(isinstance(each, int | float) for each in lane))
                if visits > 1 or not all(is_safe(op, *lane) for lane in numbers):
                    return Reason(Why.OPEN, words)
        return None

    return liberty


def _has_exact_product(op: Op, a: float, b: float, _: float) -> bool:
    return not (math.isfinite(a) and math.isfinite(b)) or holds(Fraction(a) * Fraction(b), element_of(op.result.type))


def _converts_exactly(op: Op, a: int) -> bool:
    value = unsigned(a, int_width(element_of(op.operands[0].type))) if op.name == "arith.uitofp" else a
    return holds(value, element_of(op.result.type))


def _is_index_cast(op: Op) -> bool:
    return entry_of(op.name).cast and any(element_of(value.type) == "index" for value in (*op.operands, *op.results))


def _is_chained(op: Op) -> bool:
    """It computes with a float that another op has computed."""
    sources = [value.op for value in op.operands if float_width(element_of(value.type)) and value.op]
    return not op.regions and bool(op.results) and any(each.operands and not each.regions for each in sources)


def _is_small(_: Op, a: int) -> bool:
    return 0 <= a < 128


def _is_not_tiny(_: Op, a: float) -> bool:
    return not abs(a) < 2**-6


def _never(*_: object) -> bool:
    return False


def reads_a_blank(run: Run) -> Reason | None:
    """Bufferization sees no conflict in a read of undefined contents, so that may race with a write."""
    reads = (op for op in _reached(run) if op.name == "tensor.extract")
    is_such = any(run.values.get(op.result, 0) is POISON for op in reads)
    return _BLANK if is_such else None


def may_hoist_a_blank(run: Run) -> Reason | None:
    """The same for a read that the input skips, and that a pass takes out of its loop before it bufferizes."""
    ran = set(run.path)
    reads = (inner for op in _reached(run) for inner in op.walk() if inner.name == "tensor.extract")
    sources = (run.values.get(op.operands[0]) for op in reads if op.block not in ran)
    is_such = any(isinstance(each, Shaped) and POISON in each.elements for each in sources)
    return _BLANK if is_such else None


def has_a_wide_bound(run: Run) -> Reason | None:
    """By default, the lowering of vectors takes the bound of a mask for one of 32 bits."""
    ops = (op for op in _reached(run) if op.name.startswith(("vector.create_", "vector.transfer_")))
    bounds = (run.values.get(value) for op in ops for value in op.operands if value.type == "index")
    is_such = any(isinstance(each, int) and abs(each) >= 2**30 for each in bounds)
    return Reason(Why.OPEN, "an index that the pass takes for narrow") if is_such else None


def has_an_index(run: Run) -> Reason | None:
    """Ours has 64 bits. A memref holds some."""
    types = (value.type for op in _reached(run) for value in (*op.operands, *op.results))
    is_such = any(element_of(each) == "index" or is_memref(each) for each in types)
    return Reason(Why.OPEN, "an index that the pass gives another width") if is_such else None


def accesses_a_vector(run: Run) -> Reason | None:
    ops = (op for op in _reached(run) if op.name.startswith("vector."))
    is_such = any(is_memref(value.type) for op in ops for value in op.operands)
    return Reason(Why.OPEN, "an access that the pass takes for aligned as its vector") if is_such else None


def has_poison_sizes(run: Run) -> Reason | None:
    """Bufferization may copy any tensor, and the docs do not say what the sizes of a poison one are."""
    made = (op.result.type for op in _reached(run) if entry_of(op.name).poison and op.results)
    is_such = any(None in tensor.shape for tensor in filter(None, map(shaped_type, made)))
    return Reason(Why.GAP_IN_THE_DOCS, "a tensor whose sizes are poison") if is_such else None


def gives_up_a_buffer(run: Run) -> Reason | None:
    is_such = any(op.name == "bufferization.to_tensor" and op.get("writable") is not None for op in _reached(run))
    return Reason(Why.OPEN, "a buffer that its tensor may overwrite") if is_such else None


SPLITS_FMA = _where(lambda op: entry_of(op.name).family == "fma", _has_exact_product, "an fma that may round twice")
ROUNDS_TWICE = _where(
    lambda op: entry_of(op.name).family == "int-to-float", _converts_exactly, "a conversion that may round twice"
)
NARROW_INDEX = _where(_is_index_cast, _is_small, "an index that the pass takes for narrow")
SKIPS_ROUNDING = _where(_is_chained, _never, "an intermediate float that may stay unrounded")
BY_FORMULA = _where(
    lambda op: op.name in ("math.log1p", "math.expm1"), _is_not_tiny, "a function that is documented as a formula"
)
_CLAMP = _where(lambda op: op.name == "math.clampf", _never, "clampf, which 22 defines with swapped bounds")


def of_release(major: int) -> tuple[Liberty, ...]:
    return (_CLAMP,) if major == 22 else ()
