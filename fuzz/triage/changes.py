"""What one rewrite did to a program, told from the program before and after it."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property

from ...oracle.execution.registry import Role, entry_of, is_pure
from ...oracle.ir import Module, Op, ParseError, Value, parse
from ...oracle.ir.equality import significant

Form = Callable[[Op], object]
_BYSTANDERS = (Role.SCAFFOLD, Role.PLUMBING, Role.WRAPPER, Role.PLAINEST_WRAPPER)


def is_bystander(name: str) -> bool:
    """Such an op only holds, feeds or observes other ops."""
    return entry_of(name).role in _BYSTANDERS


def _settings(op: Op) -> object:
    """What the op does, whatever it does it to."""
    return op.name, *(item for item in significant(op).items() if "egment" not in item[0])


def _typed(op: Op) -> object:
    depth = sum(entry_of(each.name).loop for each in op.ancestors())
    return _settings(op), depth, *(value.type for value in (*op.operands, *op.results))


def _wired(op: Op) -> object:
    def source(value: Value) -> object:
        return _settings(value.op) if value.op else value.block.args.index(value)

    return _typed(op), *map(source, op.operands)


def _surplus(ops: list[Op], others: list[Op], form: Form) -> list[Op]:
    more = Counter(map(form, ops)) - Counter(map(form, others))
    return [op for op in ops if form(op) in more]


def _telling(module: Module) -> list[Op]:
    return [op for op in module.op.walk() if entry_of(op.name).role is not Role.SCAFFOLD]


class Change:
    def __init__(self, before: Module, after: str) -> None:
        """`after` is in generic form, or empty after a crash."""
        self.old = _telling(before)
        try:
            self.new = _telling(parse(after)) if after else None
        except ParseError:
            self.new = None

    @cached_property
    def rewritten(self) -> list[Op]:
        """The ops that are gone or altered; failing that, those with other operands. All, if that is unknown."""
        if self.new is None:
            return self.old
        return _surplus(self.old, self.new, _typed) or _surplus(self.old, self.new, _wired)

    @cached_property
    def suspects(self) -> list[Op]:
        """Without the bystanders, if there are others."""
        return [op for op in self.rewritten if not is_bystander(op.name)] or self.rewritten

    @property
    def suspect_names(self) -> set[str]:
        return {op.name for op in self.suspects}

    @cached_property
    def made(self) -> list[Op]:
        """The ops of which there are more, with these attributes."""
        return _surplus(self.new or [], self.old, _settings)

    def root(self, cleared: Collection[str] = ()) -> Op | None:
        """In a reduced case. Reduction cuts a chain off where it first goes wrong, so the others only feed it."""
        suspects = [op for op in self.suspects if op.name not in cleared]
        outermost = [op for op in suspects if sum(each in suspects for each in op.ancestors()) == 1]
        return (self._folded_in_place(outermost[-1]) or outermost[-1]) if outermost else None

    def _folded_in_place(self, last: Op) -> Op | None:
        """An op that has only looked through a chain keeps its form. Reduction would have cut off a mere user."""
        rewired = _surplus(self.old, self.new or [], _wired) if len(self.suspect_names) > 1 else []
        users = (user for value in last.results for user in value.users if user in rewired)
        return next((user for user in users if user.results and is_pure(user) and not is_bystander(user.name)), None)
