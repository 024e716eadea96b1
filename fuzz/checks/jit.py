"""Runs a function natively, in a process of its own, as a second opinion.

It is not the judge: native code hides poison, and the lowering has bugs of its own.
"""

import itertools
import struct
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ...generators.builders.functions import function_op
from ...oracle.execution.arguments import parse_arguments
from ...oracle.execution.differences import refines
from ...oracle.execution.heap import row_major
from ...oracle.execution.interpreter import Interpreter
from ...oracle.execution.literals import scalar_text
from ...oracle.execution.refinement import THOROUGH
from ...oracle.execution.runs import Alias, Arguments, Contents
from ...oracle.execution.values import Datum, float_from_bits, wrap
from ...oracle.ir import Block, Module, Op, Region, Value, attributes, parse
from ...oracle.ir.symbols import argument_types, entry_points
from ...oracle.ir.syntax import scan_function_type
from ...oracle.ir.types import FLOAT_WIDTHS, MemRefType, int_width, memref_type
from ..passes.pipeline import Pass
from ..system.process import run_process
from ..targets import Target
from ..wording.witness import value_json
from .findings import Finding, Json

_ENTRY = "mlirfuzz_entry"
_LOWERING = (
    *(
        "convert-bufferization-to-memref",
        "affine-expand-index-ops",
        "expand-strided-metadata",
        "lower-affine",
    ),
    *("convert-scf-to-cf", "arith-expand", "finalize-memref-to-llvm", "convert-arith-to-llvm"),
    *("convert-index-to-llvm", "convert-ub-to-llvm", "convert-func-to-llvm", "convert-cf-to-llvm"),
    "reconcile-unrealized-casts",
)


class Unavailable(Exception):
    """This program cannot be run natively here."""


def runner_of(target: Target) -> Path | None:
    candidates = [target.tools / name for name in ("mlir-runner", "mlir-cpu-runner")] if target.tools else []
    return next((path for path in candidates if path.is_file()), None)


@lru_cache(maxsize=16)
def _lowering(target: Target) -> tuple[Pass, ...]:
    return tuple(target.available(Pass(name, "", ()) for name in _LOWERING))


def run_natively(target: Target, module: Module, name: str, inputs: Sequence[Arguments]) -> list[list[Datum]] | str:
    """Per input, the results and then the elements of each memref argument; or `crashes` or `diverges`."""
    runner = runner_of(target)
    if not runner:
        raise Unavailable("the target has no JIT")
    module = module.clone()
    if any(op.name == "func.func" and not op.regions[0].blocks for op in module.body.ops) or "::" in name:
        raise Unavailable("the program calls external functions")
    if any(isinstance(arg, Alias) and arg.shift for args in inputs for arg in args):
        raise Unavailable("one argument lies within another")
    harness = _Harness(entry_points(module)[name])
    counts = [harness.call(args) for args in inputs]
    module.body.insert(0, *harness.finish())
    lowered = target.run_one(str(module), _lowering(target))
    if lowered.status != "ok":
        raise Unavailable(f"the program does not lower: {lowered.first_error()}")
    libraries = sorted((runner.parent.parent / "lib").glob("libmlir_c_runner_utils.so*"))[:1]
    command = [
        str(runner),
        "-e",
        _ENTRY,
        "-entry-point-result=void",
        *(f"-shared-libs={lib}" for lib in libraries),
    ]
    finished = run_process(command, lowered.text.encode(), target.spec.timeout, target.spec.memory)
    if finished.code == 1:
        raise Unavailable(f"the JIT does not take the program: {finished.err.strip().partition(chr(10))[0]}")
    if finished.code != 0 or len(finished.out) != 8 * len(harness.types):
        return "diverges" if finished.code is None else "crashes"
    words = struct.unpack(f"<{len(harness.types)}q", finished.out)
    values = iter(
        float_from_bits(word, type) if type in FLOAT_WIDTHS else wrap(word, int_width(type))
        for word, type in zip(words, harness.types, strict=True)
    )
    return [[next(values) for _ in range(count)] for count in counts]


def interpreted(module: Module, name: str, args: Arguments) -> list[Datum] | None:
    """What `run_natively` should give for one input, or None if the run does not finish."""
    run = Interpreter(module).run(entry_points(module)[name], args, THOROUGH.fuel)
    buffers = [contents for key, contents in run.buffers.items() if key.startswith("arg")]
    return None if run.stop else [*run.results, *(value for contents in buffers for value in contents.elements)]


def second_opinion(target: Target, finding: Finding) -> Json | None:
    """It confirms a miscompile if the input natively gives what we expect, and the output does not."""
    if finding.kind != "miscompile" or not finding.call or not runner_of(target):
        return None
    if finding.witness and "after" in finding.witness:
        return {"confirms": None, "reason": "it takes several calls"}
    name, before, after = finding.call[0], parse(finding.program), parse(finding.output)
    args = parse_arguments(finding.call[1], argument_types(entry_points(before)[name]))
    expected = interpreted(before, name, args)
    try:
        sides = [run_natively(target, module, name, [args]) for module in (before, after)]
    except Unavailable as reason:
        return {"confirms": None, "reason": str(reason)}
    right = [not isinstance(side, str) and refines(expected, side[0]) for side in sides]
    shown = [side if isinstance(side, str) else [value_json(value) for value in side[0]] for side in sides]
    return {"confirms": right == [True, False], "input": shown[0], "output": shown[1]}


class _Harness:
    """An entry point that calls the function, and writes each value to standard output as eight bytes."""

    def __init__(self, function: Op) -> None:
        self.callee = {"callee": "@" + function["sym_name"]}
        self.inputs, self.results, _ = scan_function_type(function["function_type"])
        self.block = Block()
        self.types: list[str] = []
        self.slot = self.emit("memref.alloca", (), "memref<i64>", attributes.segment_sizes((), ()))

    def emit(self, name: str, operands: Sequence[Value], type: str, props: dict[str, str] | None = None) -> Value:
        return self.block.append(Op(name, operands, (type,), props or {})).result

    def constant(self, value: Datum, type: str) -> Value:
        return self.emit("arith.constant", (), type, {"value": scalar_text(value, type)})

    def cells(self, buffer: Value, sizes: Sequence[int]) -> list[list[Value]]:
        """The operands that address each element."""
        points = itertools.product(*map(range, sizes))
        return [[buffer, *(self.constant(index, "index") for index in point)] for point in points]

    def buffer(self, contents: Contents, element: str) -> Value:
        static = str(MemRefType(contents.sizes, element))
        buffer = self.emit("memref.alloca", (), static, attributes.segment_sizes((), ()))
        for value, address in zip(contents.elements, self.cells(buffer, contents.sizes), strict=True):
            self.block.append(Op("memref.store", (self.constant(value, element), *address)))
        return buffer

    def reshaped(self, buffer: Value, sizes: tuple[int, ...], element: str) -> Value:
        props = attributes.segment_sizes([buffer], (), (), ())
        for name, items in (("offsets", (0,)), ("sizes", sizes), ("strides", row_major(sizes))):
            props[f"static_{name}"] = attributes.array_text(items, "i64")
        return self.emit("memref.reinterpret_cast", (buffer,), str(MemRefType(sizes, element)), props)

    def call(self, args: Arguments) -> int:
        start, types = len(self.types), [memref_type(type) for type in self.inputs]
        buffers = {
            i: self.buffer(arg, type.element)
            for i, (arg, type) in enumerate(zip(args, types, strict=True))
            if type and isinstance(arg, Contents)
        }
        operands: list[Value] = []
        cells: list[tuple[list[Value], str]] = []
        for i, (arg, type, text) in enumerate(zip(args, types, self.inputs, strict=True)):
            if not type:
                operands.append(self.constant(arg, text))
                continue
            if isinstance(arg, Alias):
                sizes = arg.sizes_in(type, args[arg.position].sizes)
                buffer = self.reshaped(buffers[arg.position], sizes, type.element)
            else:
                sizes, buffer = arg.sizes, buffers[i]
            cells += [(address, type.element) for address in self.cells(buffer, sizes)]
            operands.append(self.emit("memref.cast", (buffer,), text))
        for result in self.block.append(Op("func.call", operands, self.results, self.callee)).results:
            self.write(result)
        for address, element in cells:
            self.write(self.emit("memref.load", address, element))
        return len(self.types) - start

    def write(self, value: Value) -> None:
        self.types.append(value.type)
        if value.type in FLOAT_WIDTHS:
            value = self.emit("arith.bitcast", (value,), f"i{FLOAT_WIDTHS[value.type]}")
        if not 0 < int_width(value.type) <= 64:
            raise Unavailable(f"a result has the type {value.type}")
        if value.type != "i64":
            value = self.emit("arith.index_cast" if value.type == "index" else "arith.extsi", (value,), "i64")
        self.block.append(Op("memref.store", (value, self.slot)))
        address = self.emit("memref.extract_aligned_pointer_as_index", (self.slot,), "index")
        operands = self.constant(1, "i32"), address, self.constant(8, "i64")
        self.emit("func.call", operands, "i64", {"callee": "@write"})

    def finish(self) -> list[Op]:
        self.block.append(Op("func.return"))
        return [
            function_op("write", ["i32", "index", "i64"], ["i64"], Region(), public=False),
            function_op(_ENTRY, [], [], Region(self.block), public=True),
        ]
