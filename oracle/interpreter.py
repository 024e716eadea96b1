"""Runs functions. The meaning of each op is in `dialects/`; this file only moves between them."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from .heap import Buffer, Heap, MemRef, strided
from .ir import Block, Module, Op, Region, Value, attributes
from .ir.core import MissingAttribute
from .ir.types import FLOAT_WIDTHS, int_width, memref_type
from .literals import unsupported
from .runtime import POISON, Datum, Inconclusive, Jump, OpenResult, OutOfFuel, OversizedShift, Stop, wrap
from .steps import BINARY, LEAVE, ONE_RESULT, SPREAD, UNARY, Prepared, prepare

MAX_CALL_DEPTH = 200
_EXTERNAL_RESULTS = (3, 0, -1, 7, 1, -128, 100, 2, -5, 127, 2**31, 12345)


class Contents(NamedTuple):
    """A memref as an outsider sees it."""

    sizes: tuple[int, ...]
    elements: Sequence[Datum]


class Call(NamedTuple):
    callee: str
    args: list[Datum]


class Run:
    """All that can be observed of one call. If `stop` is set, only `calls` and `path` are complete."""

    results: Sequence[Datum] = ()
    buffers: Mapping[str, Contents] = MappingProxyType({})
    """The final contents of memref arguments (`arg0`) and public globals (`@name`)."""
    leaks: Sequence[Buffer] = ()
    returns_argument = False
    steps = 0
    open = ""
    """Why some poison in this run stands for a result that is merely unspecified."""
    oversized_shift = False

    def __init__(self, stop: Stop | None = None) -> None:
        self.stop = stop
        self.calls: list[Call] = []
        """To functions that are only declared."""
        self.path: list[Block] = []
        self.values: dict[Value, Datum] = {}
        """The last value of everything that was computed."""


class Interpreter:
    """Holds a module ready to run on many inputs. The module must not change meanwhile."""

    def __init__(self, module: Module, *, callees_write: bool = True) -> None:
        self.module = module
        self.callees_write = callees_write
        self.prepared: dict[Block, Prepared] = {}
        self._symbols: dict[Op, dict[str, Op]] = {}
        self._resolved: dict[tuple[Op, str], Op] = {}

    def lookup(self, user: Op, reference: str) -> Op:
        if found := self._resolved.get((user, reference)):
            return found
        table = next(op for op in user.ancestors() if op.name == "builtin.module")
        if table not in self._symbols:
            ops = table.regions[0].entry.ops
            self._symbols[table] = {attributes.symbol(name): op for op in ops if (name := op.get("sym_name"))}
        found = self._symbols[table].get(attributes.symbol(reference))
        if not found:
            raise Inconclusive("symbol in another table")
        self._resolved[user, reference] = found
        return found

    def run(self, function: Op, args: Sequence[Datum], fuel: int) -> Run:
        machine = Machine(self, fuel, args)
        run = machine.run
        try:
            if Contents in map(type, args):
                typed = zip(args, function.regions[0].entry.args, strict=True)
                args = [machine.argument(arg, to.type) if type(arg) is Contents else arg for arg, to in typed]
            machine.finish(function, args, machine.call(function, args))
        except Stop as stop:
            run.stop = stop.with_traceback(None)
        run.steps = fuel - machine.fuel
        return run


class Machine:
    """The state of one run, and what an op's meaning may ask of it."""

    def __init__(self, interpreter: Interpreter, fuel: int, args: Sequence[Datum]) -> None:
        self.interpreter = interpreter
        self.prepared = interpreter.prepared
        self.fuel = fuel
        self.args = args
        self.heap = Heap()
        self.globals: dict[Op, MemRef] = {}
        self.run = Run()
        self.values, self.path = self.run.values, self.run.path
        self.active: list[Op] = []

    def burn(self, fuel: int) -> None:
        self.fuel -= fuel
        if self.fuel < 0:
            raise OutOfFuel("out of fuel")

    def enter(self, region: Region, args: Sequence[Datum] = ()) -> Sequence[Datum]:
        """Run a region from its entry block, and give what it yields."""
        values, prepared, block = self.values, self.prepared, region.blocks[0]
        while True:
            constants, steps, fuel = prepared.get(block) or prepared.setdefault(block, prepare(block))
            self.fuel -= fuel
            if self.fuel < 0:
                raise OutOfFuel("out of fuel")
            self.path.append(block)
            if constants:
                values |= constants
            if args:
                position = 0  # `zip` and `enumerate` each take longer than an op
                for arg in block.args:
                    values[arg] = args[position]
                    position += 1  # noqa: SIM113
            answer: Any = ()
            for kind, op, function, first, second, result in steps:
                try:
                    if kind is BINARY:
                        a, b = values[first], values[second]
                        values[result] = None if a is None or b is None else function(a, b)  # None is poison
                    elif kind is UNARY:
                        a = values[first]
                        values[result] = None if a is None else function(a)
                    elif kind is ONE_RESULT:
                        values[result] = function(self, op, first(values) if first else (values[second],))[0]
                    elif kind is SPREAD:
                        values[result] = function(*first(values)) if first else function(values[second])
                    elif kind is LEAVE:
                        return first(values) if first else (values[second],)
                    else:
                        answer = function(self, op, first(values) if first else (values[second],))
                        if result:
                            values.update(zip(result, answer, strict=True))
                except OpenResult as reason:
                    self.run.open = str(reason)
                    values.update(dict.fromkeys(op.results, POISON))
                except OversizedShift:
                    self.run.oversized_shift = True
                    values[op.result] = POISON
                except MissingAttribute as error:
                    raise Inconclusive(str(error)) from None
                except KeyError as error:
                    if not isinstance(error.args[0], Value):
                        raise
                    raise Inconclusive("use of a value that was never computed") from None
                except Stop as stop:
                    stop.op = stop.op or op
                    raise
            if answer.__class__ is not Jump:
                return answer
            block, args = answer

    def call(self, function: Op, args: Sequence[Datum]) -> Sequence[Datum]:
        if function.name != "func.func":
            raise Inconclusive(f"unknown op {function.name}")
        if len(self.active) >= MAX_CALL_DEPTH:
            raise Inconclusive("calls nest too deeply")
        caller_values, depth = self.values, len(self.heap.stack)
        if function in self.active:  # only recursion needs values of its own
            self.values = {}
        self.active.append(function)
        results = self.enter(function.regions[0], args)
        self.active.pop()
        self.values = caller_values
        if self.heap.stack:
            self.heap.unwind(depth, function)
        return results

    def call_external(self, call: Op, callee: str, args: Sequence[Datum]) -> list[Datum]:
        """Record the call, and act as some function might: the same one on both sides of a pass."""
        if self.heap.watchers:
            raise Inconclusive("external call in a parallel loop")
        self.run.calls.append(Call(callee, [self.observe(arg) for arg in args]))
        for operand, arg in zip(reversed(call.operands), reversed(args), strict=False):
            type = memref_type(operand.type)
            writable = self.interpreter.callees_write and arg is not POISON
            if writable and type and arg.buffer.origin != "constant" and _is_scalar(type.element):
                for index in arg.indices():
                    self.heap.store(self.invent(type.element), arg, index)
        return [self.invent(result.type) for result in call.results]

    def invent(self, type: str) -> Datum:
        if not _is_scalar(type):
            raise unsupported(type)
        salt = sum(arg for arg in self.args if isinstance(arg, int))
        value = _EXTERNAL_RESULTS[(salt + 5 * len(self.run.calls)) % len(_EXTERNAL_RESULTS)]
        return float(wrap(value, 8)) if type in FLOAT_WIDTHS else wrap(value, int_width(type))

    def argument(self, arg: Contents, type_text: str) -> MemRef:
        type = memref_type(type_text)
        assert type
        memref = self.heap.allocate("argument", arg.sizes)
        if type.strides is not None:
            memref = strided(memref, type.offset, type.strides)
        return self.heap.fill(memref, arg.elements)

    def observe(self, value: Datum) -> Datum:
        if isinstance(value, MemRef):
            elements = value.elements()
            if MemRef in map(type, elements):
                elements = [self.observe(element) for element in elements]
            return Contents(value.sizes, elements)
        return value.get("sym_name") if isinstance(value, Op) else value

    def finish(self, function: Op, args: Sequence[Datum], results: Sequence[Datum]) -> None:
        run, kinds = self.run, {*map(type, args), *map(type, results)}
        if self.globals or MemRef in kinds or Op in kinds:
            kept = self.observe_memory(function, args, results)
        else:
            run.results, kept = list(results), []
        for buffer in self.heap.buffers:
            if buffer.origin == "heap" and not buffer.freed_by:
                reachable = _reachable(kept)
                run.leaks = [b for b in self.heap.buffers if b.origin == "heap" and not (b.freed_by or b in reachable)]
                break

    def observe_memory(self, function: Op, args: Sequence[Datum], results: Sequence[Datum]) -> list[Buffer]:
        """Gives the buffers that outlive the call."""
        run = self.run
        visible = {f"arg{i}": arg for i, arg in enumerate(args) if isinstance(arg, MemRef)}
        for op, memref in self.globals.items():
            if op.get("sym_visibility") != '"private"':
                visible["@" + attributes.symbol(op["sym_name"])] = memref
        try:
            run.results = [result if type(result) is int else self.observe(result) for result in results]
            run.buffers = {name: self.observe(memref) for name, memref in visible.items()}
        except Stop as stop:
            stop.op = next(b.ops[-1] for b in reversed(run.path) if b.parent is function)
            raise
        returned = [result.buffer for result in results if isinstance(result, MemRef)]
        run.returns_argument = bool(returned) and any(buffer.origin == "argument" for buffer in returned)
        return returned + [memref.buffer for memref in (*visible.values(), *self.globals.values())]


def _is_scalar(type: str) -> bool:
    return type in FLOAT_WIDTHS or int_width(type) > 0


def _reachable(roots: list[Buffer]) -> set[Buffer]:
    seen: set[Buffer] = set()
    while roots:
        buffer = roots.pop()
        if buffer not in seen:
            seen.add(buffer)
            roots += [cell.buffer for cell in buffer.cells.values() if isinstance(cell, MemRef)]
    return seen
