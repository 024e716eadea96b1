"""Runs a function natively, in a process of its own."""

import struct
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ...generators.builders.harness import ENTRY, Harness, Unavailable
from ...oracle.execution.floats import float_from_bits
from ...oracle.execution.interpreter import Interpreter
from ...oracle.execution.runs import Alias, Arguments
from ...oracle.execution.values import Datum, wrap
from ...oracle.ir import Module
from ...oracle.ir.symbols import entry_points, is_function
from ...oracle.ir.types import float_width, int_width
from ..passes.pipeline import Pass
from ..system.process import run_process
from .base import Target

_LOWERING = (
    *(
        "convert-bufferization-to-memref",
        "affine-expand-index-ops",
        "expand-realloc",
        "memref-expand",
        "expand-strided-metadata",
        "lower-affine",
    ),
    *(
        "convert-scf-to-cf",
        "convert-vector-to-llvm",
        "arith-expand",
        "finalize-memref-to-llvm",
        "convert-arith-to-llvm",
    ),
    *("convert-index-to-llvm", "convert-ub-to-llvm", "convert-func-to-llvm", "convert-cf-to-llvm"),
    "reconcile-unrealized-casts",
)


def runner_of(target: Target) -> Path | None:
    candidates = [target.tools / name for name in ("mlir-runner", "mlir-cpu-runner")] if target.tools else []
    return next((path for path in candidates if path.is_file()), None)


@lru_cache(maxsize=16)
def _lowering(target: Target) -> tuple[Pass, ...]:
    return tuple(target.available(Pass(name, "", ()) for name in _LOWERING))


def run_natively(target: Target, module: Module, name: str, inputs: Sequence[Arguments]) -> list[list[Datum]] | str:
    """Per input, the results and the elements of the memref arguments and public globals; or `crashes`, `diverges`."""
    runner = runner_of(target)
    if not runner:
        raise Unavailable("the target has no JIT")
    module = module.clone()
    if any(is_function(op) and not op.regions[0].blocks for op in module.body.ops) or "::" in name:
        raise Unavailable("the program calls external functions")
    if any(isinstance(arg, Alias) and arg.shift for args in inputs for arg in args):
        raise Unavailable("one argument lies within another")
    harness = Harness(entry_points(module)[name], Interpreter(module).program.shared)
    counts = [harness.call(args) for args in inputs]
    module.body.insert(0, *harness.finish())
    text = str(module)
    # The lowering of vectors also folds other ops, and so would share the bugs of their folders.
    passes = tuple(each for each in _lowering(target) if "vector" not in each.name or "vector<" in text)
    lowered = target.run_one(text, passes)
    if lowered.status != "ok":
        raise Unavailable(f"the program does not lower: {lowered.first_error()}")
    libraries = sorted((runner.parent.parent / "lib").glob("libmlir_c_runner_utils.so*"))[:1]
    command = [
        str(runner),
        "-e",
        ENTRY,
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
        float_from_bits(word, type) if float_width(type) else wrap(word, int_width(type))
        for word, type in zip(words, harness.types, strict=True)
    )
    return [[next(values) for _ in range(count)] for count in counts]
