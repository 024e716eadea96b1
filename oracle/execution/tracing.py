"""Which cells a run touches, through which op and in which trip of which loop."""

from collections.abc import Sequence
from typing import NamedTuple

from ..ir import Module, Op, Region
from .heap import Accesses, Buffer
from .interpreter import Interpreter
from .machine import Machine, Program
from .registry import Effect, entry_of
from .runs import Argument
from .values import Operands

_FUEL = 100_000


class Access(NamedTuple):
    op: Op
    buffer: Buffer
    cell: int
    writes: bool
    trips: dict[Op, int]
    """Per loop that is running, a number that only this trip has."""


class _Tracer(Machine):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.accesses: list[Access] = []
        self.trips: dict[Op, int] = {}

    def enter(self, region: Region, args: Operands = ()) -> Operands:
        outer = self.trips
        if region.parent and entry_of(region.parent.name).loop:
            self.trips = {**outer, region.parent: len(self.run.path)}
        results = super().enter(region, args)
        self.trips = outer
        return results

    def evaluate(self, op: Op, operands: Operands) -> Operands:
        if not entry_of(op.name).effects & (Effect.READ | Effect.WRITE):
            return super().evaluate(op, operands)
        self.heap.watchers.append(seen := Accesses())
        results = super().evaluate(op, operands)
        self.heap.watchers.pop()
        for cells, writes in ((seen.reads, False), (seen.writes, True), (seen.updates, True)):
            self.accesses += [Access(op, buffer, cell, writes, self.trips) for buffer, cell in cells]
        return results


def accesses_of(module: Module, function: Op, args: Sequence[Argument]) -> list[Access]:
    """In order, as far as the run gets."""
    interpreter = Interpreter(module)
    tracer = _Tracer(interpreter.program)
    interpreter.run(function, args, _FUEL, tracer)
    return tracer.accesses
