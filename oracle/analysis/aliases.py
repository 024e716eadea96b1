"""Which values may hold the buffer that another value holds."""

from collections.abc import Callable, Collection

from ..execution.registry import OPS, Flow
from ..ir import Block, Op, Value
from ..ir.types import is_memref
from .flows import flows_under


def holds_buffer(value: Value) -> bool:
    return is_memref(value.type)


class Aliases:
    """Buffers move forward through branches, region flows, views, selects and calls."""

    def __init__(self, root: Op, *, any_type: bool = False) -> None:
        """With `any_type`, a call's integer result counts as an alias of its buffers too, as upstream has it."""
        self.counts: Callable[[Value], bool] = (lambda value: True) if any_type else holds_buffer
        self.flows = [flow for flow in flows_under(root) if self.counts(flow.targets[0])]
        self.immediate: dict[Value, list[Value]] = {}
        for flow in self.flows:
            for op, position in flow.sources:
                self._link(op.operands[position], flow.targets)
        for op in root.walk():
            definition = OPS.get(op.name)
            for position in definition.aliases if definition else ():
                self._link(op.operands[position], op.results[:1])
            if definition and definition.call:  # a callee may return any of its arguments
                for operand in op.operands:
                    self._link(operand, op.results)

    def _link(self, source: Value, targets: list[Value]) -> None:
        if self.counts(source):
            self.immediate.setdefault(source, []).extend(filter(self.counts, targets))

    def flow_into(self, value: Value) -> Flow | None:
        return next((flow for flow in self.flows if value in flow.targets), None)

    def closure(self, value: Value, barriers: Collection[Value] = ()) -> list[Value]:
        """The value and all that it reaches, without entering a barrier."""
        found = {value: None}
        pending = [value]
        while pending:
            for alias in self.immediate.get(pending.pop(), ()):
                if alias not in found and alias not in barriers:
                    found[alias] = None
                    pending.append(alias)
        return list(found)


def span(aliases: list[Value]) -> list[Block]:
    """Every block that defines or uses one of the values."""
    users = [user.block for alias in aliases for user in alias.users if user.block]
    return list(dict.fromkeys([*(alias.block for alias in aliases), *users]))
