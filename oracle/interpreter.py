"""Runs functions. The meaning of each op is in `dialects/`; this file only moves between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .dialects import OPS
from .heap import Buffer, Heap, MemRef, strided
from .ir import Block, Module, Op, Region, Value, attributes
from .ir.types import FLOAT_WIDTHS, int_width, memref_type
from .literals import unsupported
from .runtime import POISON, Datum, Inconclusive, Jump, OpenResult, OutOfFuel, OversizedShift, Stop, wrap

MAX_CALL_DEPTH = 200
_EXTERNAL_RESULTS = (3, 0, -1, 7, 1, -128, 100, 2, -5, 127, 2**31, 12345)


class Contents(NamedTuple):
    """A memref as an outsider sees it."""

    sizes: tuple[int, ...]
    elements: Sequence[Datum]


class Call(NamedTuple):
    callee: str
    args: list[Datum]


@dataclass(slots=True)
class Run:
    """All that can be observed of one call. If `stop` is set, only `calls` and `path` are complete."""

    results: list[Datum] = field(default_factory=list[Datum])
    buffers: dict[str, Contents] = field(default_factory=dict[str, Contents])
    """The final contents of memref arguments (`arg0`) and public globals (`@name`)."""
    calls: list[Call] = field(default_factory=list[Call])
    """To functions that are only declared."""
    leaks: list[Buffer] = field(default_factory=list[Buffer])
    returns_argument: bool = False
    stop: Stop | None = None
    steps: int = 0
    open: str = ""
    """Why some poison in this run stands for a result that is merely unspecified."""
    oversized_shift: bool = False
    path: list[Block] = field(default_factory=list[Block])
    values: dict[Value, Datum] = field(default_factory=dict[Value, Datum])
    """The last value of everything that was computed."""


_CONSTANT, _UNARY, _BINARY, _GENERAL = range(4)
# kind, op, function (or the constant), first operand, second operand, result
_Step = tuple[int, Op, Any, Any, Any, Any]
_FUNCTIONS: dict[tuple[object, ...], Any] = {}


class Interpreter:
    """Holds a module ready to run on many inputs. The module must not change meanwhile."""

    def __init__(self, module: Module, *, callees_write: bool = True) -> None:
        self.module = module
        self.callees_write = callees_write
        self.steps: dict[Block, list[_Step]] = {}
        self._symbols: dict[Op, dict[str, Op]] = {}

    def lookup(self, user: Op, reference: str) -> Op:
        table = next(op for op in user.ancestors() if op.name == "builtin.module")
        if table not in self._symbols:
            ops = table.regions[0].entry.ops
            self._symbols[table] = {attributes.symbol(name): op for op in ops if (name := op.get("sym_name"))}
        found = self._symbols[table].get(attributes.symbol(reference))
        if not found:
            raise Inconclusive("symbol in another table")
        return found

    def run(self, function: Op, args: Sequence[Datum], fuel: int) -> Run:
        machine = Machine(self, fuel, sum(arg for arg in args if isinstance(arg, int)))
        run = machine.run
        try:
            parameters = function.regions[0].entry.args
            actual = [machine.argument(arg, p.type) for arg, p in zip(args, parameters, strict=True)]
            machine.finish(function, actual, machine.call(function, actual))
        except Stop as stop:
            run.stop = stop.with_traceback(None)
        run.steps = fuel - machine.fuel
        return run


class Machine:
    """The state of one run, and what an op's meaning may ask of it."""

    def __init__(self, interpreter: Interpreter, fuel: int, salt: int) -> None:
        self.interpreter = interpreter
        self.fuel = fuel
        self.salt = salt
        self.heap = Heap()
        self.globals: dict[Op, MemRef] = {}
        self.run = Run()
        self.values = self.run.values
        self.active: list[Op] = []

    def burn(self, fuel: int) -> None:
        self.fuel -= fuel
        if self.fuel < 0:
            raise OutOfFuel("out of fuel")

    def enter(self, region: Region, args: Sequence[Datum] = ()) -> Sequence[Datum]:
        """Run a region from its entry block, and give what it yields."""
        values, prepared, block = self.values, self.interpreter.steps, region.blocks[0]
        while True:
            steps = prepared.get(block) or prepared.setdefault(block, [_prepare(op) for op in block.ops])
            self.burn(len(steps))
            self.run.path.append(block)
            if args:
                values.update(zip(block.args, args, strict=True))
            answer: Any = ()
            for kind, op, function, first, second, result in steps:
                try:
                    if kind == _BINARY:
                        a, b = values[first], values[second]
                        values[result] = POISON if a is POISON or b is POISON else function(a, b)
                    elif kind == _CONSTANT:
                        values[result] = function
                    elif kind == _UNARY:
                        a = values[first]
                        values[result] = POISON if a is POISON else function(a)
                    else:
                        answer = function(self, op, [values[operand] for operand in first])
                        if result:
                            values.update(zip(result, answer, strict=True))
                except OpenResult as reason:
                    self.run.open = str(reason)
                    values.update(dict.fromkeys(op.results, POISON))
                except OversizedShift:
                    self.run.oversized_shift = True
                    values[op.result] = POISON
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
        value = _EXTERNAL_RESULTS[(self.salt + 5 * len(self.run.calls)) % len(_EXTERNAL_RESULTS)]
        return float(wrap(value, 8)) if type in FLOAT_WIDTHS else wrap(value, int_width(type))

    def argument(self, arg: Datum, type_text: str) -> Datum:
        if not isinstance(arg, Contents):
            return arg
        type = memref_type(type_text)
        assert type
        memref = self.heap.allocate("argument", arg.sizes)
        if type.strides is not None:
            memref = strided(memref, type.offset, type.strides)
        return self.heap.fill(memref, arg.elements)

    def observe(self, value: Datum) -> Datum:
        if isinstance(value, MemRef):
            return Contents(value.sizes, [self.observe(element) for element in value.elements()])
        return value.get("sym_name") if isinstance(value, Op) else value

    def finish(self, function: Op, args: Sequence[Datum], results: Sequence[Datum]) -> None:
        run = self.run
        if not self.heap.buffers:
            run.results = list(results)
            return
        visible = {f"arg{i}": arg for i, arg in enumerate(args) if isinstance(arg, MemRef)}
        for op, memref in self.globals.items():
            if op.get("sym_visibility") != '"private"':
                visible["@" + attributes.symbol(op["sym_name"])] = memref
        try:
            run.results = [self.observe(result) for result in results]
            run.buffers = {name: self.observe(memref) for name, memref in visible.items()}
        except Stop as stop:
            stop.op = next(b.ops[-1] for b in reversed(run.path) if b.parent is function)
            raise
        returned = [result.buffer for result in results if isinstance(result, MemRef)]
        run.returns_argument = any(buffer.origin == "argument" for buffer in returned)
        unfreed = [b for b in self.heap.buffers if b.origin == "heap" and not b.freed_by]
        if unfreed:
            kept = _reachable([*returned, *(m.buffer for m in [*visible.values(), *self.globals.values()])])
            run.leaks = [buffer for buffer in unfreed if buffer not in kept]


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


def _prepare(op: Op) -> _Step:
    definition = OPS.get(op.name)
    operands = op.operands
    if definition and definition.execute:
        return _GENERAL, op, definition.execute, operands, None, op.results
    if not definition or not definition.compute:
        return _GENERAL, op, _stops(f"unknown op {op.name}"), (), None, ()
    result = op.results[0]
    key = (op.name, result.type, operands[0].type if operands else "", *op.props.items(), *op.attrs.items())
    function = _FUNCTIONS.get(key)
    if function is None:
        try:
            function = definition.compute(op)
        except Inconclusive as reason:
            return _GENERAL, op, _stops(str(reason)), (), None, ()
        if len(_FUNCTIONS) > 50_000:
            _FUNCTIONS.clear()
        _FUNCTIONS[key] = function
    if not operands:
        return _CONSTANT, op, function(), None, None, result
    if definition.takes_poison:
        return _GENERAL, op, _lifted(function), operands, None, op.results
    return _UNARY if len(operands) == 1 else _BINARY, op, function, operands[0], operands[-1], result


def _lifted(function: Callable[..., Datum]) -> Callable[[Machine, Op, list[Datum]], Sequence[Datum]]:
    return lambda machine, op, operands: (function(*operands),)


def _stops(reason: str) -> Callable[..., Any]:
    def stop(*_: object) -> Any:
        raise Inconclusive(reason)

    return stop
