"""A miscompile as a program that shows it under `mlir-runner`, so that a maintainer need not trust our interpreter.

Its entry point calls the function on the witness, and returns one number that comes out wrong, which the runner prints.
"""

import contextlib
import itertools
import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...generators.builders.harness import Unavailable
from ...oracle.dialects.arith import constant_op
from ...oracle.dialects.func import function_op
from ...oracle.execution.arguments import parse_arguments
from ...oracle.execution.interpreter import Interpreter
from ...oracle.execution.reference import THOROUGH
from ...oracle.execution.runs import Alias, Argument, Run
from ...oracle.execution.values import POISON, Shaped, points
from ...oracle.ir import Attributes, Block, Op, Region, Value, attributes, parse
from ...oracle.ir.core import NO_ATTRIBUTES
from ...oracle.ir.symbols import argument_types, entry_points
from ...oracle.ir.syntax import scan_function_type
from ...oracle.ir.types import element_of, float_width, int_width, is_memref, is_scalar, memref_type, shaped_type
from ..passes.pipeline import Pipeline
from ..targets import Target
from ..targets.bufferizing import bufferizations
from ..targets.native import lowering
from ..targets.runner import UTILITIES, Launch, execute, runner_of
from .findings import Finding

ENTRY = "entry"
_TRIES = 3
_REPEATS = 2


class Demonstration(NamedTuple):
    program: str
    lowering: Pipeline
    result: str
    """The type that the entry point returns."""
    what: str
    """Which number that is."""
    right: str
    wrong: str
    is_fixed: bool
    """Otherwise the wrong number is chance, as from memory that was never written."""
    utilities: tuple[str, ...]
    """The libraries that it needs."""


class _Place(NamedTuple):
    name: str
    """`result0` or `arg1`."""
    point: tuple[int, ...]
    value: float


def _places(run: Run) -> Iterator[_Place]:
    held = {f"result{position}": each for position, each in enumerate(run.results)} | {**run.buffers}
    for name, each in held.items():
        lanes = zip(points(each.sizes), each.elements, strict=True) if isinstance(each, Shaped) else [((), each)]
        yield from (_Place(name, point, lane) for point, lane in lanes if isinstance(lane, int | float))


class _Entry:
    def __init__(self) -> None:
        self.block = Block()

    def emit(self, name: str, operands: Sequence[Value], type: str, props: Attributes = NO_ATTRIBUTES) -> Value:
        return self.block.append(Op(name, operands, [type], props)).result

    def constant(self, value: float | Shaped, type: str) -> Value:
        return self.block.append(constant_op(value, type)).result

    def indices(self, point: Sequence[int]) -> list[Value]:
        return [self.constant(each, "index") for each in point]

    def argument(self, given: object, type: str, earlier: Sequence[Value]) -> Value:
        if isinstance(given, Alias) and not given.shift and given.position < len(earlier):
            return earlier[given.position]
        if isinstance(given, int | float):
            return self.constant(given, type)
        holder = memref_type(type) or shaped_type(type)
        if not isinstance(given, Shaped) or not holder or POISON in given.elements:
            raise Unavailable
        kind, element = type.partition("<")[0], holder.element
        static = f"{kind}<{'x'.join([*map(str, given.sizes), element])}>"
        if is_memref(type):
            value = self.emit("memref.alloc", (), static, attributes.segment_sizes([], []))
            for point, lane in zip(points(given.sizes), given.elements, strict=True):
                self.block.append(Op("memref.store", [self.argument(lane, element, ()), value, *self.indices(point)]))
        else:
            value = self.constant(given, static)
        return value if static == type else self.emit(f"{kind}.cast", [value], type)

    def element(self, value: Value, point: Sequence[int]) -> Value:
        if is_scalar(value.type):
            return value
        if not (holder := memref_type(value.type) or shaped_type(value.type)):
            raise Unavailable
        element = holder.element
        if value.type.startswith("vector"):
            return self.emit(
                "vector.extract", [value], element, {"static_position": attributes.array_text(point, "i64")}
            )
        return self.emit(
            "memref.load" if is_memref(value.type) else "tensor.extract", [value, *self.indices(point)], element
        )

    def printable(self, value: Value) -> Value:
        """The runner prints an `i64` or an `f32`."""
        if 0 < float_width(value.type) <= 32:
            return value if value.type == "f32" else self.emit("arith.extf", [value], "f32")
        name = "bitcast" if value.type == "f64" else "index_cast" if value.type == "index" else "extsi"
        name = "extui" if value.type == "i1" else "trunci" if int_width(value.type) > 64 else name
        return value if value.type == "i64" else self.emit(f"arith.{name}", [value], "i64")


def _with_entry(finding: Finding, name: str, args: Sequence[Argument], place: _Place) -> tuple[str, str, str]:
    """The program, the type of its result, and that of the number."""
    module, entry = parse(finding.program), _Entry()
    inputs, results, _ = scan_function_type(entry_points(module)[name]["function_type"])
    operands: list[Value] = []
    for given, type in zip(args, inputs, strict=True):
        operands.append(entry.argument(given, type, operands))
    call = entry.block.append(Op("func.call", operands, results, {"callee": f"@{name}"}))
    kind, position = re.findall(r"[a-z]+|\d+", place.name)
    number = entry.element((call.results if kind == "result" else operands)[int(position)], place.point)
    printed = entry.printable(number)
    entry.block.append(Op("func.return", [printed]))
    module.body.append(function_op(ENTRY, [], [printed.type], Region(entry.block), public=True))
    return str(module), printed.type, element_of(number.type)


def demonstration(target: Target, finding: Finding) -> Demonstration | None:
    """For a finding that the JIT has confirmed. None unless its commands have shown the difference here."""
    runner, source, output = runner_of(target), parse(finding.program), parse(finding.output)
    functions = entry_points(source)
    if not (runner and finding.call) or ENTRY in functions:
        return None
    name = finding.call[0]
    before, after = functions[name], entry_points(output).get(name)
    if before["function_type"].count("(") > 2 or not after:
        return None
    args = parse_arguments(finding.call[1], argument_types(before))
    right = list(_places(Interpreter(source).run(before, args, THOROUGH.fuel)))
    wrong: dict[object, float] = {}
    if len(argument_types(after)) == len(args):
        wrong = {each[:2]: each.value for each in _places(Interpreter(output).run(after, args, THOROUGH.fuel))}
    differing = (each for each in right if repr(each.value) != repr(wrong.get(each[:2])) and each.name[0] != "@")
    for place in itertools.islice(differing, _TRIES):
        with contextlib.suppress(Unavailable):
            entry = _with_entry(finding, name, args, place)
            if shown := _shown(target, runner, finding, place, wrong.get(place[:2]), entry):
                return shown
    return None


def _shown(
    target: Target, runner: Path, finding: Finding, place: _Place, foreseen: float | None, entry: tuple[str, str, str]
) -> Demonstration | None:
    """`foreseen` is the wrong number, if the output defines one."""
    program, result, type = entry
    miscompiled = target.run_one(program, finding.pipeline)
    if miscompiled.status != "ok":
        return None
    both = program + miscompiled.text
    for before in bufferizations(target, [program, miscompiled.text]):
        pipeline = (*before, *lowering(target, both, after_bufferizing=bool(before)))
        lowered = target.run([program, miscompiled.text], pipeline)
        if any(each.status != "ok" for each in lowered):
            continue
        right, wrong = (_printed(target, runner, each.text, result) for each in lowered)
        is_fixed = foreseen is not None and _is_printed(foreseen, type, wrong)
        again = (_printed(target, runner, lowered[1].text, result) for _ in range(0 if is_fixed else _REPEATS))
        if _is_printed(place.value, type, right) and all(
            each not in ("", right) for each in itertools.chain([wrong], again)
        ):
            what = place.name + str(list(place.point)) * bool(place.point)
            what = f"the bits of {what}" if type == "f64" else what
            utilities = _needed(target, runner, [each.text for each in lowered], result)
            return Demonstration(program, pipeline, result, what, right, wrong, is_fixed, utilities)
    return None


def _needed(target: Target, runner: Path, lowered: Sequence[str], result: str) -> tuple[str, ...]:
    """By trial, since LLVM makes calls that the IR does not show, as for `bf16`."""
    fewer = (UTILITIES[:count] for count in range(len(UTILITIES)))
    return next(
        (few for few in fewer if all(_printed(target, runner, each, result, few) for each in lowered)), UTILITIES
    )


def _printed(target: Target, runner: Path, lowered: str, result: str, utilities: tuple[str, ...] = UTILITIES) -> str:
    finished = execute(target, runner, lowered, Launch(ENTRY, utilities=utilities), result)
    return finished.text.strip() if finished.code == 0 else ""


def _is_printed(value: float, type: str, text: str) -> bool:
    """The input must give natively what we say it does, or the lowering is what is wrong."""
    last = text.rpartition("\n")[2]
    if isinstance(value, float) and type != "f64":
        return last.lower().replace("-nan", "nan") == f"{value:e}"
    number = int.from_bytes(struct.pack("<d", value), "little") if isinstance(value, float) else value
    return bool(re.fullmatch(r"-?\d+", last)) and (int(last) - (abs(number) if type == "i1" else number)) % 2**64 == 0
