"""Runs functions. The meaning of each op is in `dialects/`; this file only moves between them."""

from collections.abc import Sequence
from functools import cached_property

from ..ir import Block, Module, Op, ParseError, Region, Value
from ..ir.core import MissingAttribute
from ..ir.equality import significant
from ..ir.symbols import SymbolTables, is_public, symbols_of
from . import outside
from .heap import Heap, MemRef
from .registry import OPS, Effect
from .runs import Alias, Contents, Run
from .steps import BINARY, LEAVE, ONE_RESULT, SPREAD, UNARY, Prepared, prepare
from .values import (
    POISON,
    Datum,
    Inconclusive,
    Jump,
    Limit,
    Open,
    OpenOrUndefined,
    OpenResult,
    OutOfFuel,
    OversizedShift,
    PoisonOrUndefined,
    Stop,
    Undefined,
)

MAX_CALL_DEPTH = 200


def _globals(module: Module) -> dict[str, Op]:
    return {f"@{name}": op for name, op in symbols_of(module).items() if op.name in OPS and OPS[op.name].storage}


class Interpreter:
    """Holds a module ready to run on many inputs. The module must not change meanwhile."""

    def __init__(self, module: Module, *, callees_write: bool = True, like: "Interpreter | None" = None) -> None:
        """`like` runs the input of which this is an output, and says how the world outside behaves."""
        self.module = module
        self.callees_write: bool = like.callees_write if like else callees_write
        self.like = like
        self.prepared: dict[Block, Prepared] = {}
        self._tables = SymbolTables()
        self._resolved: dict[tuple[Op, str], Op] = {}
        self.shared: dict[str, Op] = {}
        """The globals that an outsider can read and write, by `@name`."""
        if not like:
            self.shared = {name: op for name, op in _globals(module).items() if is_public(op) and self._is_writable(op)}
        elif like.shared:
            own = _globals(module)
            self.shared = {n: own[n] for n, op in like.shared.items() if n in own and own[n]["type"] == op["type"]}

    def _is_writable(self, op: Op) -> bool:
        try:
            return Machine(self).storage(op).buffer.origin != "constant"
        except Inconclusive:  # any run that uses it says so
            return False

    @cached_property
    def names(self) -> set[str]:
        """Of all symbols, without those of the tables that they are in."""
        return {name.rpartition("::")[2] for name in symbols_of(self.module)}

    def lookup(self, user: Op, reference: str) -> Op:
        found = self._resolved.get((user, reference)) or self._tables.lookup(user, reference)
        if not found:
            raise Inconclusive("symbol in another table")
        self._resolved[user, reference] = found
        return found

    def run(self, function: Op, args: Sequence[Datum], fuel: int) -> Run:
        return Machine(self).start(function, args, fuel)


class Machine:
    """The state of a running program, and what an op's meaning may ask of it."""

    run: Run
    args: Sequence[Datum]
    values: dict[Value, Datum]
    fuel = 0
    has_state = False
    """It has used a global that can change."""
    has_open = False
    """Some value is an `Open`, so that each op's operands need a look."""

    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter = interpreter
        self.prepared = interpreter.prepared
        self.heap = Heap()
        self.globals: dict[Op, MemRef] = {}
        self.active: list[Op] = []

    def start(self, function: Op, args: Sequence[Datum], fuel: int) -> Run:
        """Call a function from outside. A later call finds the globals as this one and an outsider leave them."""
        is_later = bool(self.globals)
        run = self.run = Run()
        self.args, self.fuel, self.values, self.path = args, fuel, run.values, run.path
        try:
            if is_later:
                outside.write_globals(self)
            kinds = set(map(type, args))
            given = outside.pass_in(self.heap, function, args) if Contents in kinds or Alias in kinds else args
            outside.take_out(self, given, self.call(function, given))
        except Stop as stop:
            stop.op = stop.op or next((b.ops[-1] for b in reversed(run.path) if b.parent is function), None)
            run.stop = stop.with_traceback(None)
        if self.heap.wrote_to_clone:
            run.unusable = "input writes to the source or the result of a clone"
        run.steps += fuel - self.fuel
        return run

    def storage(self, op: Op) -> MemRef:
        """A global's buffer."""
        if op not in self.globals:
            make = OPS[op.name].storage if op.name in OPS else None
            if not make:
                raise Inconclusive(f"unknown op {op.name}")
            self.globals[op] = make(self, op)
        return self.globals[op]

    def open(self, reason: str, *origin: object) -> Open:
        self.has_open = True
        return Open(reason, *origin)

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
            answer: Datum = ()
            for kind, op, function, first, second, result in steps:
                try:
                    if self.has_open and self.pass_on_open(op, kind, function):
                        pass
                    elif kind is BINARY:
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
                    if isinstance(reason, OpenOrUndefined):
                        self.run.maybe_undefined = str(reason)
                    values.update(zip(op.results, self.open_results(op, str(reason)), strict=True))
                except PoisonOrUndefined as reason:
                    self.run.maybe_undefined = str(reason)
                    values.update(dict.fromkeys(op.results, POISON))
                except OversizedShift:
                    self.run.unusable = "input shifts by too much"
                    values[op.result] = POISON
                except (MissingAttribute, ParseError) as error:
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

    def open_results(self, op: Op, reason: str) -> list[Open]:
        operands = [self.values[value] for value in op.operands]
        if op.regions or not all(isinstance(each, int | float | Open | None) for each in operands):
            return [self.open(reason) for _ in op.results]
        texts = sorted(map(repr, operands)) if OPS[op.name].commutative else operands
        return [self.open(reason, op.name, significant(op), texts, i, each.type) for i, each in enumerate(op.results)]

    def pass_on_open(self, op: Op, kind: int, function: Datum) -> bool:
        """Run a pure op that has an open operand. What it gives even for poison, it gives for any value."""
        definition, operands = OPS.get(op.name), [self.values[value] for value in op.operands]
        first = next((each for each in operands if isinstance(each, Open)), None)
        if first is None or not definition or definition.effects != Effect.NONE or definition.terminator or op.regions:
            return False
        masked = [POISON if isinstance(each, Open) else each for each in operands]
        results: Sequence[Datum] = [POISON] * len(op.results)
        try:
            if kind not in (BINARY, UNARY):
                results = [function(*masked)] if kind is SPREAD else function(self, op, masked)
        except (Undefined, PoisonOrUndefined):
            raise Inconclusive(first.reason) from None
        opened = zip(results, self.open_results(op, first.reason), strict=True)
        self.values.update(zip(op.results, [new if old is POISON else old for old, new in opened], strict=True))
        return True

    def call(self, function: Op, args: Sequence[Datum]) -> Sequence[Datum]:
        if function.name != "func.func":
            raise Inconclusive(f"unknown op {function.name}")
        if len(self.active) >= MAX_CALL_DEPTH:
            raise Limit("calls nest too deeply")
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
        return outside.call(self, call, callee, args)
