"""Tells apart the bugs of passes that transform affine loops and accesses.

Every such case has loops, loads and stores, so its ops say little. What a reduced one still has is what its bug
needs. Of those oddities only the strangest counts, since the others are then chance. Ids rest on all of this.
"""

from collections.abc import Callable
from functools import cached_property

from ...oracle.execution.registry import Effect, entry_of
from ...oracle.execution.tracing import Access, accesses_of
from ...oracle.ir import Op, Value, attributes, parse
from ...oracle.ir.affine import AffineMap, affine_map, divides
from ...oracle.ir.types import is_memref, shaped_type
from ..checks.findings import Finding
from ..reduce import Subject
from .names import family


class _Case:
    def __init__(self, finding: Finding) -> None:
        self.subject = Subject(parse(finding.program), finding.call)
        self.loops = [op for op in self.subject.ops if entry_of(op.name).loop]
        self.accesses = [op for op in self.subject.ops if _is_access(op)]

    @cached_property
    def trace(self) -> list[Access]:
        subject = self.subject
        return accesses_of(subject.module, subject.function, [*subject.arguments.values()]) if subject.function else []

    def aliases(self) -> list[Op]:
        """The ops that give a second name to a buffer that is accessed."""
        return [op for op in self.subject.ops if entry_of(op.name).aliases and any(map(_is_buffer, op.results))]

    def hidden_accesses(self) -> list[Op]:
        return [op for op in self.accesses if not entry_of(op.name).maps]

    def vector_accesses(self) -> list[Op]:
        return [op for op in self.accesses if any(shaped_type(each.type) for each in (*op.operands, *op.results))]

    def parallel_loops(self) -> list[Op]:
        return [op for op in self.loops if entry_of(op.name).parallel]

    def carrying_loops(self) -> list[Op]:
        return [op for op in self.loops if op.results]

    def guards(self) -> list[Op]:
        return [op for op in self.subject.ops if len(op.regions) > 1 and op not in self.loops]

    def empty_loops(self) -> list[Op]:
        path = set(self.subject.run.path)
        return [op for op in self.loops if op.block in path and op.regions[0].entry not in path]

    def striding_loops(self) -> list[Op]:
        return [op for op in self.loops if attributes.integer(op.get("step") or "1") > 1]

    def dividing_maps(self) -> list[Op]:
        return [op for op in self.subject.ops if any(divides(expr) for each in _maps(op) for expr in each.results)]

    def varying_bounds(self) -> list[Op]:
        return [op for op in self.loops if any(each.inputs or each.results[1:] for each in _maps(op))]


# From the strangest. The first two are plentiful, and each of them is one bug per pass.
_ODDITIES: dict[str, Callable[[_Case], list[Op]]] = {
    "(alias)": _Case.aliases,
    "(non-affine access)": _Case.hidden_accesses,
    "(vector access)": _Case.vector_accesses,
    "(parallel loop)": _Case.parallel_loops,
    "(guard)": _Case.guards,
    "(empty loop)": _Case.empty_loops,
    "(carried values)": _Case.carrying_loops,
    "(long steps)": _Case.striding_loops,
    "(division)": _Case.dividing_maps,
    "(varying bounds)": _Case.varying_bounds,
}


def oddity_of(finding: Finding) -> tuple[str, frozenset[str]]:
    """With the families of the ops that it takes."""
    case = _Case(finding)
    for name, having in _ODDITIES.items():
        if ops := having(case):
            return name, frozenset({family(ops[0].name)}) - {""}
    return "", frozenset()


def _is_access(op: Op) -> bool:
    return bool(entry_of(op.name).effects & (Effect.READ | Effect.WRITE))


def _is_buffer(value: Value) -> bool:
    return is_memref(value.type)


def _maps(op: Op) -> list[AffineMap]:
    return [affine_map(op[name]) for name in entry_of(op.name).maps]
