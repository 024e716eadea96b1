"""Picks the places at which a program is mutated."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...oracle.analysis.dominance import Dominance
from ...oracle.ir import Module, Op, Value
from ...oracle.ir.symbols import is_schedule
from ..core.choices import Choices

T = TypeVar("T")


class NoSite(Exception):
    """The program has no place for this mutation."""


class Site:
    def __init__(self, choices: Choices, module: Module, donor: Module) -> None:
        self.choices, self.module, self.donor = choices, module, donor

    def pick(self, items: Sequence[T]) -> T:
        if not items:
            raise NoSite
        return items[self.choices.bits(16) % len(items)]

    def op(self, wanted: Callable[[Op], object], module: Module | None = None) -> Op:
        """An op inside a function or the like. A schedule is left alone, since another need not be legal."""
        ops = [op for op in (module or self.module).op.walk()[1:] if not is_schedule(op)]
        return self.pick([op for op in ops if op.parent and op.parent.block and wanted(op)])

    def visible(self, user: Op, type: str) -> Value:
        outermost = next(op for op in user.ancestors() if op.get("sym_name") or not op.parent or not op.parent.block)
        values = outermost.values()
        dominance = Dominance()
        return self.pick([v for v in values if v.type == type and dominance.value_properly_dominates(v, user)])

    def insert_before(self, user: Op, op: Op) -> None:
        """And put its results to use."""
        assert user.block
        user.block.insert(user.block.ops.index(user), op)
        for result in op.results:
            slots = [i for i, operand in enumerate(user.operands) if operand.type == result.type]
            if slots:
                user.set_operand(self.pick(slots), result)
