"""Runs a function natively, in a process of its own."""

import re
import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ...generators.builders.harness import END, ENTRY, Harness, Unavailable, Written, insulate
from ...oracle.execution.conventions import convention_of
from ...oracle.execution.floats import float_from_bits
from ...oracle.execution.interpreter import Interpreter
from ...oracle.execution.reference import THOROUGH
from ...oracle.execution.runs import Alias, Arguments
from ...oracle.execution.values import Datum, unsigned, wrap
from ...oracle.ir import Module, Op
from ...oracle.ir.symbols import argument_types, entry_points, is_function
from ...oracle.ir.types import float_width, int_width, is_memref
from ..passes.pipeline import Pass, Pipeline
from .base import Target
from .bufferizing import on_buffers
from .runner import Launch, execute, refusal_in, runner_of

_FUNCTION = ("func.func",)
_TO_LLVM = Pass("convert-vector-to-llvm", "force-32bit-vector-indices=false", ())
_LINALG, _EXPANDED = r'"linalg\.', r"arith\.(ceildiv|floordiv|scaling)|affine|_shape"
_SMALL_FLOAT = r"f[468]E\d"
# Most of these also fold other ops, or have bugs of their own. So each runs only on a program that matches.
_LOWERING = (
    ("", Pass("convert-bufferization-to-memref", "", ())),
    (_LINALG, Pass("convert-linalg-to-loops", "", ())),
    (r"scf\.forall", Pass("scf-forall-to-for", "", ())),
    (r"vector\.scan", Pass("test-vector-scan-lowering", "", _FUNCTION)),
    (r'vector\.mask"', Pass("lower-vector-mask", "", _FUNCTION)),
    (r"vector\.multi_", Pass("lower-vector-multi-reduction", "", _FUNCTION)),
    (r"vector\.transfer_", Pass("convert-vector-to-scf", "", ())),
    (r"math\.[if]powi", Pass("convert-math-to-funcs", "", ())),
    *(("", Pass(name, "", ())) for name in ("affine-expand-index-ops", "expand-realloc", "memref-expand")),
    *(("", Pass(name, "", ())) for name in ("expand-strided-metadata", "lower-affine", "convert-scf-to-cf")),
    (_EXPANDED, Pass("arith-expand", "", ())),
    (_SMALL_FLOAT, Pass("convert-math-to-apfloat", "", ())),
    (_SMALL_FLOAT, Pass("convert-arith-to-apfloat", "", ())),
    (r"vector\.contract", Pass(_TO_LLVM.name, f"{_TO_LLVM.options} vector-contract-lowering=outerproduct", ())),
    ("vector<", _TO_LLVM),
    (r'"math\.', Pass("convert-math-to-llvm", "approximate-log1p=false", ())),
    (r'"math\.', Pass("convert-math-to-libm", "", ())),
    ("vector<", _TO_LLVM),
    *(
        ("", Pass(name, "", ()))
        for name in ("finalize-memref-to-llvm", "convert-arith-to-llvm", "convert-index-to-llvm")
    ),
    *(("", Pass(name, "", ())) for name in ("convert-ub-to-llvm", "convert-func-to-llvm", "convert-cf-to-llvm")),
    ("", Pass("reconcile-unrealized-casts", "", ())),
)


@lru_cache(maxsize=16)
def _available(target: Target) -> set[Pass]:
    return set(target.available(dict.fromkeys(each for _, each in _LOWERING)))


def lowering(target: Target, text: str, *, after_bufferizing: bool = False) -> Pipeline:
    """Bufferization brings in ops that the text does not show."""
    brought = (_LINALG, _EXPANDED) * after_bufferizing
    needed = (each for wanted, each in _LOWERING if wanted in brought or re.search(wanted, text))
    return tuple(each for each in needed if each in _available(target))


def run_natively(
    target: Target, module: Module, name: str, inputs: Sequence[Arguments], source: Module | None = None
) -> list[list[Datum]] | str:
    """Per input, the scalars that are printed, returned, and left in memref arguments and public globals.

    Or `crashes` or `diverges`. If it is a pass's output, the function has the signature that it has in the `source`.
    """
    runner = runner_of(target)
    if not runner:
        raise Unavailable("the target has no JIT")
    source = source or module
    module = on_buffers(target, module)
    if any(is_function(op) and not op.regions[0].blocks for op in module.body.ops) or "::" in name:
        raise Unavailable("the program calls external functions")
    if any(isinstance(arg, Alias) and arg.shift for args in inputs for arg in args):
        raise Unavailable("one argument lies within another")
    if re.search(r"vector<[\dx]*\[|vector\.vscale", str(module)):
        raise Unavailable("the program has scalable vectors")
    if re.search(r'"llvm\.(func|mlir\.global)"', str(module)):
        raise Unavailable("the program has functions or globals that are lowered already")
    harness = Harness(entry_points(module)[name], Interpreter(module).program.shared)
    insulate(module)
    harness.redirect_prints(module)
    for args in inputs:
        harness.call(*_adapted(source, name, entry_points(module)[name], args))
    module.body.insert(0, *harness.finish())
    text = str(module)
    lowered = target.run_one(text, lowering(target, text))
    if lowered.status != "ok":
        raise Unavailable(f"the program does not lower: {lowered.first_error()}")
    if left := re.search(r'"((?:vector|math|arith|linalg|tensor|bufferization)\.[\w.]+)"\(', lowered.text):
        raise Unavailable(f"the program does not lower: {left[1]} is left")
    finished = execute(target, runner, lowered.text, Launch(ENTRY))
    if refusal := refusal_in(finished):
        raise Unavailable(f"the JIT does not take the program: {refusal}")
    if finished.code != 0:
        return "diverges" if finished.code is None else "crashes"
    return list(_calls(struct.iter_unpack("<2q", finished.out), harness.tags))


def _adapted(
    source: Module, name: str, function: Op, args: Arguments
) -> tuple[Arguments, Sequence[int | str], list[int]]:
    """What to pass, where to find the results, and which arguments the source's caller can look into."""
    original = entry_points(source)[name]
    convention = convention_of(original["function_type"], function["function_type"], True)
    if convention and convention.out:
        args = convention.arguments(args, Interpreter(source).run(original, args, THOROUGH.fuel)) or ()
    if not convention or len(convention.readings) > 1 or len(args) != len(argument_types(function)):
        raise Unavailable("the function has another signature")
    return args, convention.readings[0], [i for i, type in enumerate(argument_types(original)) if is_memref(type)]


def _calls(records: Iterator[tuple[int, int]], tags: Sequence[Written]) -> Iterator[list[Datum]]:
    values: list[Datum] = []
    for tag, bits in records:
        if tag == END:
            yield values
            values = []
            continue
        type, is_printed = tags[tag]
        for shift in range(64, int_width(type), 64):
            bits = unsigned(bits, shift) | next(records)[1] << shift
        if float_width(type):
            values.append(float_from_bits(bits, type))
        else:
            values.append((unsigned if is_printed and type in ("i1", "index") else wrap)(bits, int_width(type)))
