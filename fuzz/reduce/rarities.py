"""What tells bugs in vectors, math and small floats apart, beside their ops. Ids rest on all of this."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...oracle.execution.registry import dialect_of, entry_of, is_constant
from ...oracle.ir import Op
from ...oracle.ir.types import element_of, float_width, vector_type

SPARSE = "(sparse constant)"


def rare_types_in(ops: Iterable[Op]) -> set[str]:
    """Each small float type has code of its own, and so have a rounding mode and a sparse constant."""
    facts: set[str] = set()
    for op in ops:
        elements = (element_of(value.type) for value in (*op.operands, *op.results))
        facts.update(f"({type})" for type in elements if 0 < float_width(type) <= 8)
        facts.update(["(rounding mode)"] * (op.get("roundingmode") is not None))
        facts.update([SPARSE] * (op.get("value") or "").startswith("sparse"))
    return facts


def is_masked(op: Op) -> bool:
    return bool(op.parent and entry_of(op.parent.name).masks)


def lane_traits(op: Op) -> Iterator[str]:
    """Of an op on whole vectors."""
    vectors = [vector for value in op.operands if (vector := vector_type(value.type))]
    if is_masked(op):
        yield "(mask region)"
    if entry_of(op.name).masked and op.operands and element_of(op.operands[0].type) != "i1":
        yield from {"(mask operand)" for vector in vectors if vector.element == "i1"}
    if any(vector.scalable for value in (*op.operands, *op.results) if (vector := vector_type(value.type))):
        yield "(scalable)"


def functions_in(ops: Iterable[Op]) -> set[str]:
    """One math op has several expansions, which differ in the functions that they call on."""
    return {op.name for op in ops if dialect_of(op.name) == "math"}


def hangs_on_values(ops: Sequence[Op]) -> bool:
    """Whether one op can be wrong in several ways, so that another witness may well be another bug's."""
    return bool(functions_in(ops) or rare_types_in(ops) - {SPARSE})


def without_filler(made: set[str], ops: Sequence[Op]) -> set[str]:
    """What a rewrite of vectors, math or small floats makes of arith and branches follows from types and kinds."""
    is_such = rare_types_in(ops) or any(dialect_of(op.name) in ("vector", "math") for op in ops)
    return {name for name in made if not is_such or dialect_of(name) in ("vector", "math")}


def marks_in(ops: Sequence[Op], output: str) -> set[str]:
    """For a program of vectors, math or small floats: what a hit must share with a bug to be taken for it."""
    special = [op for op in ops if dialect_of(op.name) in ("vector", "math") and not entry_of(op.name).terminator]
    marks = rare_types_in(ops) | {trait for op in special for trait in lane_traits(op)}
    marks.update(entry_of(op.name).family or op.name for op in special)
    constants = (
        value.op.get("value") or "" for op in special for value in op.operands if is_constant(value) and value.op
    )
    marks.update("(extreme index)" for text in constants if re.fullmatch(r"-?\d{10,} : index", text))
    if functions_in(special):
        marks.update(f">{name}" for name in re.findall(r'"(math\.\w+)"\(', output))
    return marks
