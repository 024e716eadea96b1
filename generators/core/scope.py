"""Where the next op goes and which values it may use, whatever their kind."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager

from ...oracle.ir import Attributes, Block, Op, Region, Value
from ...oracle.ir.core import NO_ATTRIBUTES
from ...oracle.ir.types import is_memref
from . import frozen
from .registry import BUILDERS, Builder
from .switches import ahead_of_menu, chance_by_name
from .unit import Unit

MAX_DEPTH = 3


class Scope(ABC):
    def __init__(self, unit: Unit, block: Block, depth: int = 0) -> None:
        self.unit = unit
        self.choices = unit.choices
        self.block = self.entry = block
        self.depth = depth
        self.takes_arguments = not depth
        """Its function has no caller, and so may gain arguments."""
        self.top_level = {block}
        """The blocks directly in the function."""
        self.affine_indices: set[Value] = set()
        self.sizes: set[Value] = set()
        self.may_write = True
        self.scope: list[Value] = []
        self.by_type: defaultdict[str, list[Value]] = defaultdict(list)
        self.history: list[Op] = []
        """The last op of each statement so far, in scope or not."""
        self.offer(block.args)

    def option(self, name: str, probability: float) -> bool:
        """Take an option with this probability, if the program has it switched on."""
        if name not in self.unit.enabled:
            return False
        if name in frozen.OPTIONS:
            taken = self.choices.chance(probability)
        else:
            taken = chance_by_name(self.choices, name, probability)
        if taken:
            self.unit.used.add(name)
        return taken

    # Scope

    def offer(self, values: Iterable[Value]) -> None:
        for value in values:
            self.scope.append(value)
            self.by_type[value.type].append(value)

    def withdraw(self, mark: int) -> list[Value]:
        """Take out of scope all that came in since it had `mark` values."""
        gone = self.scope[mark:]
        del self.scope[mark:]
        for value in gone:
            self.by_type[value.type].pop()
        return gone

    def new_argument(self, type: str) -> Value:
        """Of the function. It does not come into scope."""
        return self.entry.add_argument(type)

    def argument(self, type: str) -> Value:
        """A new one, in scope."""
        self.offer([value := self.new_argument(type)])
        return value

    def sees(self, value: Value) -> bool:
        return value in self.by_type.get(value.type, ())

    @contextmanager
    def inside(self, block: Block, offered: Iterable[Value] | None = None) -> Generator[int]:
        """Build in a nested block, with its arguments in scope. Gives the scope's mark."""
        outer, mark, may_write = self.block, len(self.scope), self.may_write
        self.block = block
        self.depth += 1
        self.offer(block.args if offered is None else offered)
        yield mark
        self.withdraw(mark)
        self.depth -= 1
        self.block, self.may_write = outer, may_write

    # Ops and statements

    def emit(
        self,
        name: str,
        operands: Iterable[Value] = (),
        types: Iterable[str] = (),
        props: Attributes = NO_ATTRIBUTES,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
    ) -> Op:
        """Append an op and bring its results into scope."""
        op = Op(name, operands, types, props, regions, successors)
        block = op.block = self.block
        block.ops.append(op)
        for value in op.results:
            self.scope.append(value)
            self.by_type[value.type].append(value)
        return op

    def statements(self, count: int) -> None:
        unit, choices = self.unit, self.choices
        for _ in range(count):
            if unit.budget <= 0 or not choices.next_cell():
                return
            unit.budget -= 1
            if not (unit.rivals and self._build_rival()):
                name = choices.pick(unit.menu)
                self._build(name if self._allows(BUILDERS[name]) else frozen.SIMPLEST)

    def _allows(self, builder: Builder) -> bool:
        return (self.depth < MAX_DEPTH or not builder.nests) and (self.may_write or not builder.writes)

    def _build(self, name: str) -> bool:
        block, before = self.block, len(self.block.ops)
        BUILDERS[name].build(self)
        if len(block.ops) == before:
            return False
        self.unit.used.add(name)
        self.history.append(block.ops[-1])
        return True

    def _build_rival(self) -> bool:
        """One that may not stand here, or that declines, leaves the statement as it would be without it."""
        unit, choices = self.unit, self.choices
        start, symbols = (choices.position, unit.budget, unit.names), len(unit.symbols)
        for name in ahead_of_menu(unit.rivals, len(unit.menu), choices.cell()):
            if self._allows(BUILDERS[name]) and (self._build(name) or len(unit.symbols) > symbols):
                unit.used.add(name)
                return True
            choices.position, unit.budget, unit.names = start
        return False

    # Choosing types and values

    def carried_type(self) -> str:
        """For a block argument or a loop-carried value."""
        for kind in reversed(self.unit.kinds):
            if type := kind.carried_type(self):
                return type
        raise LookupError("none of the profile's kinds offers a type")

    def argument_types(self) -> list[str]:
        types: list[str] = []
        for kind in self.unit.kinds:
            types = kind.argument_types(self, types)
        return types

    def natural_types(self, mark: int, most: int, *, buffers: bool = True) -> list[str]:
        """Result types that let the unused values leave as they are."""
        types = [value.type for value in self.unused(mark)][-most:]
        for kind in self.unit.kinds:
            types = kind.result_types(self, types, buffers)
        return types

    def existing(self, type: str) -> Value | None:
        """A value in scope. The latest are favoured, so that ops form chains."""
        values = self.by_type.get(type)
        if not values:
            return None
        roll = self.choices.below(8)
        if roll < 4:
            for value in values[:-7:-1]:
                if not value.users:
                    return value
            return values[-1]
        return values[0] if roll == 4 else self.choices.pick(values)

    def value(self, type: str) -> Value:
        return self.unit.kind_of(type).make(self, type)

    # Keeping values alive

    def unused(self, mark: int) -> list[Value]:
        """Results since `mark` that nothing uses. A memref is only a place for values, and does not count."""
        return [v for v in self.scope[mark:] if not v.users and v.owner.__class__ is Op and not is_memref(v.type)]

    def gather(self, types: Sequence[str], mark: int) -> list[Value]:
        """Values of these types that depend on whatever is still unused since `mark`."""
        for kind in self.unit.kinds:
            kind.before_exit(self, mark)
        values: list[Value] = []
        last: dict[str, Value] = {}
        unused = self.unused(mark)
        for type in types:
            if not (type in last and self.option("repeated-operands", 0.4)):
                fresh = [value for value in unused if value.type == type and value not in values]
                last[type] = fresh[-1] if fresh else self.value(type)
                unused = unused if fresh else self.unused(mark)
            values.append(last[type])
        for extra in unused:
            if extra not in values and not self.option("dead-values", 0.3):
                for scalar in self.unit.kind_of(extra.type).observe(self, extra):
                    self.mix(values, types, scalar)
        return values

    @abstractmethod
    def mix(self, values: list[Value], types: Sequence[str], extra: Value) -> None:
        """Replace one of the values by one that also depends on the scalar `extra`, if any has a type for that."""
