"""What it means to run a region, an op and a call. The meaning of each op is in `dialects/`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..ir import Block, Op, ParseError, Region, Value
from ..ir.core import MissingAttribute
from ..ir.equality import significant
from ..ir.llvm_types import lowered
from ..ir.symbols import SymbolTables
from ..ir.types import ShapedType, shaped_type
from . import elementwise
from .heap import MAX_ELEMENTS, Heap, MemRef
from .layout import Layout
from .reasons import Reason, Why
from .registry import OPS, Effect, Execute, OpDef, entry_of
from .runs import Run
from .shortcuts import Shortcuts, function_of
from .stops import (
    Approximated,
    Inconclusive,
    Limit,
    OpenEachTime,
    OpenOrUndefined,
    OpenResult,
    OutOfFuel,
    OversizedShift,
    PoisonOrUndefined,
    Stop,
    Undefined,
    unknown_op,
)
from .values import POISON, Arbitrary, Datum, Inexact, Open, Operands, Shaped

MAX_CALL_DEPTH = 200
VSCALES = (2, 1, 4)
"""The values that `vscale` is tried with. The first is the usual one."""


class Jump(tuple[Block, Operands]):
    """A terminator's answer: go on in this block, with these arguments. Any other leaves the region."""

    __slots__ = ()


@dataclass
class Program:
    """What all runs of one module share."""

    callees_write: bool = True
    """A function that is only declared writes to all that it can reach."""
    callees: Mapping[str, list[str]] | None = None
    """For a pass's output, the symbols that its input had, and their function types in any of its tables."""
    shared: Mapping[str, Op] = field(default_factory=dict[str, Op])
    """The globals that an outsider can read and write, by `@name`."""
    shared_types: Mapping[str, str] = field(default_factory=dict[str, str])
    """The memref that an outsider takes each of them for."""
    layout: Layout | None = field(default_factory=Layout)
    """None for one that we do not follow."""
    foreign: Mapping[str, Execute] = field(default_factory=dict[str, Execute])
    """Meanings for ops that have no entry."""
    prepared: dict[Op, Any] = field(default_factory=dict[Op, Any])
    """What the meaning of an op has worked out from its attributes."""
    tables: SymbolTables = field(default_factory=SymbolTables)
    shortcuts: Shortcuts = field(default_factory=Shortcuts)
    repeats: dict[object, Datum] = field(default_factory=dict[object, Datum])
    """Values that are one byte throughout."""

    @property
    def is_output(self) -> bool:
        return self.callees is not None


class Machine:
    """The state of a running program, and what an op's meaning may ask of it."""

    run: Run
    """Of the present call from outside."""
    values: dict[Value, Datum]
    fuel = 0
    has_open = False
    """Some value is an `Open`."""
    iteration: tuple[int, ...] = ()
    """The point whose body the innermost structured op is running."""

    def __init__(self, program: Program, vscale: int = 0) -> None:
        self.program = program
        self.vscale = vscale or VSCALES[0]
        self.heap = Heap()
        self.globals: dict[Op, MemRef] = {}
        self.active: list[Op] = []

    def burn(self, fuel: int) -> None:
        self.fuel -= fuel
        if self.fuel < 0:
            raise OutOfFuel

    def scale(self) -> int:
        self.run.vscale = self.vscale
        return self.vscale

    def sizes_of(self, type: ShapedType) -> tuple[int, ...]:
        """Of a value that is about to be made whole."""
        sizes = type.sizes(self.scale() if type.scalable else 1)
        if math.prod(sizes) > MAX_ELEMENTS:
            raise Limit(f"{type.name} too large")
        return sizes

    def enter(self, region: Region, args: Operands = ()) -> Operands:
        """Run a region from its entry block, and give what it yields."""
        values, block = self.values, region.blocks[0]
        while True:
            self.burn(len(block.ops))
            self.run.path.append(block)
            if args:
                values.update(zip(block.args, args, strict=False))
            answer = self.program.shortcuts.run(block, values, self.evaluate)
            if not isinstance(answer, Jump):
                return answer
            block, args = answer

    def evaluate(self, op: Op, operands: Operands) -> Operands:
        """An op's results, or a terminator's answer."""
        try:
            definition = OPS.get(op.name) or entry_of(op.name)
            if definition.execute and not self.has_open:
                return definition.execute(self, op, operands)
            return self._apply(definition, op, operands)
        except OpenResult as raised:
            if isinstance(raised, OpenOrUndefined):
                self.run.maybe_undefined = raised.reason
            if isinstance(raised, OpenEachTime):
                return [self.open(raised.reason) for _ in op.results]
            return self._open_results(op, operands, raised.reason)
        except Approximated as raised:
            self.has_open = True
            return raised.args
        except PoisonOrUndefined as raised:
            self.run.maybe_undefined = raised.reason
            return [POISON] * len(op.results)
        except OversizedShift:
            self.run.unusable = Reason(Why.OVERSIZED_SHIFT)
            return [POISON] * len(op.results)
        except (MissingAttribute, ParseError) as error:
            raise Inconclusive(error) from None
        except Stop as stop:
            stop.op = stop.op or op
            raise

    def _apply(self, definition: OpDef, op: Op, operands: Operands) -> Operands:
        if definition.compute and (shaped := shaped_type(op.results[0].type)):
            if elementwise.applies(op, operands):
                self.burn(max(len(datum.elements) if isinstance(datum, Shaped) else 0 for datum in operands))
                return self._lift(op, operands)
            if shaped.scalable and not operands and isinstance(splat := definition.compute(op)(), Shaped):
                sizes = self.sizes_of(shaped)
                return (Shaped(sizes, splat.elements[:1] * math.prod(sizes)),)
        if self.has_open and definition.effects is Effect.NONE and not (definition.terminator or op.regions):
            for datum in () if definition.moves else operands:
                if isinstance(datum, Inexact) and definition.keeps_sign:
                    return self._on_inexact(definition, op, datum)
                if isinstance(datum, Open):
                    return self._on_open(definition, op, operands, datum.reason)
        if definition.execute:
            return definition.execute(self, op, operands)
        if not definition.compute:
            if meaning := self.program.foreign.get(op.name):
                return meaning(self, op, operands)
            raise unknown_op(op.name)
        function = function_of(op, definition.compute)
        if not definition.takes_poison and POISON in operands:
            return [POISON] * len(op.results)
        return (function(*operands),) if len(op.results) == 1 else function(*operands)

    def _lift(self, op: Op, operands: Operands) -> Operands:
        try:
            return elementwise.lift(op, operands, self.evaluate)
        except Stop as stop:
            stop.op = op  # and not its stand-in for one element
            raise

    def _on_inexact(self, definition: OpDef, op: Op, operand: Inexact) -> Operands:
        (value,) = self._apply(definition, op, [operand.value])
        if not isinstance(value, float) or "ninf" in (op.get("fastmath") or ""):
            return self._open_results(op, [operand], operand.reason)
        return (Inexact(value, op.name, operand, op.result.type, has_sign=operand.has_sign),)

    def _on_open(self, definition: OpDef, op: Op, operands: Operands, reason: Reason) -> Operands:
        """What a pure op gives even for poison, it gives for any value. Its other results are open."""
        try:
            results = self._apply(definition, op, [POISON if isinstance(each, Open) else each for each in operands])
        except (Undefined, PoisonOrUndefined):
            usual = [each.usual if isinstance(each, Arbitrary) else each for each in operands]
            if not any(isinstance(each, Open) for each in usual):
                self._apply(definition, op, usual)
            raise Inconclusive(reason) from None
        opened = self._open_results(op, operands, reason)
        return [other if result is POISON else result for result, other in zip(results, opened, strict=True)]

    def _open_results(self, op: Op, operands: Operands, reason: Reason) -> list[Open]:
        if op.regions or not all(isinstance(each, int | float | Open | None) for each in operands):
            return [self.open(reason) for _ in op.results]
        op = twin(op) if (twin := OPS[op.name].twin) else op
        texts = sorted(map(repr, operands)) if OPS[op.name].commutative else list(operands)
        types = [lowered(each.type) for each in op.results]
        return [self.open(reason, op.name, significant(op), texts, i, type) for i, type in enumerate(types)]

    def open(self, reason: Reason, *origin: object) -> Open:
        self.has_open = True
        return Open(reason, *origin)

    def call(self, function: Op, args: Operands) -> Operands:
        if not entry_of(function.name).function:
            raise unknown_op(function.name)
        if len(self.active) >= MAX_CALL_DEPTH:
            raise Limit("calls nest too deeply")
        caller_values, depth = self.values, len(self.heap.stack)
        if function in self.active:  # only recursion needs values of its own
            self.values = {}
        self.active.append(function)
        results = self.enter(function.regions[0], args)
        self.active.pop()
        self.values = caller_values
        self.heap.unwind(depth, function)
        return results

    def lookup(self, user: Op, reference: str) -> Op:
        found = self.program.tables.lookup(user, reference)
        if not found:
            raise Inconclusive("symbol in another table")
        return found

    def storage(self, op: Op) -> MemRef:
        """A global's buffer."""
        if op not in self.globals:
            make = entry_of(op.name).storage
            if not make:
                raise unknown_op(op.name)
            self.globals[op] = make(self, op)
        return self.globals[op]
