"""Where the next op goes and which values it may use. Builders work through this."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ...oracle.dialects.integers import PREDICATES
from ...oracle.execution.inputs import boundaries
from ...oracle.execution.literals import scalar_text
from ...oracle.execution.values import Datum, round_float, wrap
from ...oracle.ir import Attributes, Block, Op, Region, Value
from ...oracle.ir.core import NO_ATTRIBUTES
from ...oracle.ir.types import FLOAT_WIDTHS, MemRefType, int_width, is_memref
from .choices import Choices

MAX_DEPTH = 3
_FLOATS = (0.0, 1.0, -1.0, -0.0, 2.0, 0.5, 3.0, -2.5, 0.375, 100.0, float("inf"), float("-inf"), float("nan"))


class Builder(NamedTuple):
    """Appends one statement, which may be several ops. It may decline, by appending nothing."""

    build: Callable[[Context], object]
    nests: bool
    writes: bool
    dialect: str
    weight: int


BUILDERS: dict[str, Builder] = {}
Build = Callable[["Context"], object]


def builder(
    name: str, *, nests: bool = False, writes: bool = False, needs: str = "", weight: int = 0
) -> Callable[[Build], Build]:
    """Register a builder. It `nests` if it makes regions, and `needs` a dialect that a target may lack.

    With a `weight` it joins every profile, as a plugin's does. Otherwise profiles name it.
    """

    def register(build: Build) -> Build:
        BUILDERS[name] = Builder(build, nests, writes, needs, weight)
        return build

    return register


@dataclass
class Unit:
    """What the functions of one program share."""

    choices: Choices
    enabled: set[str]
    """The builders and options that are switched on."""
    menu: list[str]
    """Builders, each as often as its weight."""
    release: int
    budget: int
    int_types: list[str]
    float_type: str
    buffer_type: MemRefType | None = None
    """If set, buffers of this type flow through branches and regions as scalars do."""
    symbols: list[Op] = field(default_factory=list[Op])
    callees: list[Op] = field(default_factory=list[Op])
    used: set[str] = field(default_factory=set[str])
    names: int = 0

    def fresh_number(self) -> int:
        self.names += 1
        return self.names

    def fresh_name(self, stem: str) -> str:
        return f"{stem}{self.fresh_number()}"


@lru_cache(maxsize=4096)
def _integer_props(value: int, type: str) -> Attributes:
    return {"value": scalar_text(wrap(value, int_width(type)), type)}


_PREDICATE_PROPS = {name: {"predicate": f"{number} : i64"} for number, name in enumerate(PREDICATES)}


class Context:
    def __init__(self, unit: Unit, block: Block, depth: int = 0) -> None:
        self.unit = unit
        self.choices = unit.choices
        self.block = block
        self.depth = depth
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
        if name in self.unit.enabled and self.choices.chance(probability):
            self.unit.used.add(name)
            return True
        return False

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

    # Ops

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

    def arith(self, name: str, a: Value, b: Value) -> Value:
        return self.emit(f"arith.{name}", (a, b), (a.type,)).results[0]

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        return self.emit("arith.cmpi", (a, b), ("i1",), _PREDICATE_PROPS[predicate]).results[0]

    def constant(self, value: Datum, type: str) -> Value:
        if type in FLOAT_WIDTHS:
            props = {"value": scalar_text(round_float(value, type), type)}
        else:
            props = _integer_props(value, type)
        return self.emit("arith.constant", (), (type,), props).results[0]

    def cast(self, value: Value, type: str, *, signed: bool = True) -> Value:
        """From any scalar to an integer type."""
        if value.type in FLOAT_WIDTHS:
            operands = value, self.constant(1.0, value.type)
            value = self.emit("arith.cmpf", operands, ("i1",), {"predicate": "4 : i64"}).result
        if value.type == type:
            return value
        if "index" in (value.type, type):
            name = "index_cast" if signed else "index_castui"
        else:
            name = "trunci" if int_width(type) < int_width(value.type) else "extsi" if signed else "extui"
        return self.emit(f"arith.{name}", (value,), (type,)).result

    def statements(self, count: int) -> None:
        unit = self.unit
        for _ in range(count):
            if unit.budget <= 0 or not self.choices.next_cell():
                return
            name = self.choices.pick(unit.menu)
            chosen = BUILDERS[name]
            if (chosen.nests and self.depth >= MAX_DEPTH) or (chosen.writes and not self.may_write):
                name, chosen = "binary", BUILDERS["binary"]
            unit.budget -= 1
            block, before = self.block, len(self.block.ops)
            chosen.build(self)
            if len(block.ops) > before:
                unit.used.add(name)
                self.history.append(block.ops[-1])

    # Choosing types and values

    def int_type(self) -> str:
        return self.choices.pick(self.unit.int_types)

    def scalar_type(self) -> str:
        return self.unit.float_type if self.unit.float_type and self.choices.chance(0.35) else self.int_type()

    def carried_type(self) -> str:
        """For a block argument or a loop-carried value."""
        buffer = self.unit.buffer_type
        return str(buffer) if buffer and self.choices.chance(0.8) else self.scalar_type()

    def any_constant(self, type: str) -> Value:
        choices = self.choices
        if type in FLOAT_WIDTHS:
            return self.constant(choices.pick(_FLOATS), type)
        kind, width = choices.below(16), int_width(type)
        if kind < 6:
            return self.constant(choices.pick((0, 1, 1, -1, 2)), type)
        if kind < 10:
            return self.constant(choices.between(-8, 12), type)
        if kind < 13:
            return self.constant(choices.pick(boundaries(width)), type)
        return self.constant(1 << choices.below(width) if kind < 14 else choices.bits(width), type)

    def existing(self, type: str) -> Value | None:
        """A value in scope. The latest are favoured, so that ops form chains."""
        values = self.by_type.get(type)
        if not values:
            return None
        kind = self.choices.below(8)
        if kind < 4:
            for value in values[:-7:-1]:
                if not value.users:
                    return value
            return values[-1]
        return values[0] if kind == 4 else self.choices.pick(values)

    def variable(self, type: str) -> Value:
        """A scalar that is not a constant, if there is any way to get one."""
        for _ in range(2):
            value = self.existing(type)
            if value and not is_constant(value):
                return value
        sources = [v for v in self.scope if int_width(v.type) and not is_constant(v)]
        if not sources:
            return self.any_constant(type)
        source = self.choices.pick(sources)
        if type in FLOAT_WIDTHS:
            return self.emit("arith.sitofp", (self.cast(source, "i16"),), (type,)).result
        return self.cast(source, type, signed=not self.choices.chance(0.3))

    def value(self, type: str) -> Value:
        if self.unit.buffer_type and is_memref(type):
            if not self.by_type.get(type) or self.choices.chance(0.35):
                BUILDERS["allocate"].build(self)
                return self.by_type[type][-1]
            return self.existing(type) or self.by_type[type][0]
        if self.choices.chance(0.2):
            return self.any_constant(type)
        return self.existing(type) or self.variable(type)

    def condition(self) -> Value:
        if self.option("constant-conditions", 0.25):
            return self.constant(self.choices.below(2), "i1")
        if self.choices.chance(0.8 if self.unit.buffer_type else 0.3) and (value := self.existing("i1")):
            return value
        a = self.variable(self.int_type())
        b = self.value(a.type)
        return self.compare(self.choices.pick(PREDICATES), a, self.any_constant(a.type) if b is a else b)

    def small(self, type: str, limit: int) -> Value:
        """A value whose magnitude is at most `limit`."""
        kind = self.choices.below(6)
        if kind < 2:
            return self.constant(self.choices.between(-limit // 2, limit), type)
        value = self.variable(type)
        if kind < 4:
            return self.arith("remsi", value, self.constant(limit + 1, type))
        if kind < 5:
            return self.arith("minui", value, self.constant(limit, type))
        value = self.arith("minsi", value, self.constant(limit, type))
        return self.arith("maxsi", value, self.constant(-limit, type))

    # Keeping values alive

    def read(self, buffer: Value) -> Value:
        assert self.unit.buffer_type
        return self.emit("memref.load", (buffer, self.constant(0, "index")), (self.unit.buffer_type.element,)).result

    def unused(self, mark: int) -> list[Value]:
        return [v for v in self.scope[mark:] if not v.users and v.owner.__class__ is Op and not is_memref(v.type)]

    def gather(self, types: Sequence[str], mark: int) -> list[Value]:
        """Values of these types that depend on whatever is still unused since `mark`."""
        values: list[Value] = []
        for buffer in self.scope[mark:] if self.unit.buffer_type else ():
            if is_memref(buffer.type) and not buffer.users and self.choices.chance(0.6):
                self.read(buffer)
        last: dict[str, Value] = {}
        unused = self.unused(mark)
        for type in types:
            if not (type in last and self.option("repeated-operands", 0.4)):
                fresh = [value for value in unused if value.type == type and value not in values]
                last[type] = fresh[-1] if fresh else self.value(type)
                unused = unused if fresh else self.unused(mark)
            values.append(last[type])
        for extra in unused:
            if extra in values or self.option("dead-values", 0.3):
                continue
            if extra.type in types and extra.type in FLOAT_WIDTHS:
                slot = types.index(extra.type)
                values[slot] = self.arith("addf", values[slot], extra)
            elif sinks := [i for i, type in enumerate(types) if int_width(type) > 1]:
                slot = types.index(extra.type) if extra.type in types and extra.type != "i1" else sinks[0]
                mixer = self.choices.pick(("xori", "addi", "subi"))
                values[slot] = self.arith(mixer, values[slot], self.cast(extra, types[slot]))
        return values

    def natural_types(self, mark: int, most: int, *, buffers: bool = True) -> list[str]:
        """Result types that let the unused values leave as they are."""
        types = [value.type for value in self.unused(mark)][-most:]
        if not any(int_width(type) > 1 for type in types) or self.choices.chance(0.2):
            types.append(self.int_type())
        if self.unit.buffer_type and buffers and self.choices.chance(0.7):
            types.append(str(self.unit.buffer_type))
        return types


def is_constant(value: Value) -> bool:
    owner = value.owner
    return isinstance(owner, Op) and not owner.operands and owner.name.endswith("constant")
