"""Takes the tensors out of a program that is to run natively."""

import re
from collections.abc import Sequence

from ...generators.builders.harness import Unavailable
from ...generators.builders.schedules import unpacking
from ...oracle.execution.registry import entry_of
from ...oracle.ir import Module, Op, parse
from ...oracle.ir.core import erase_all
from ...oracle.ir.symbols import is_schedule
from ..passes.pipeline import Pass, Pipeline
from .base import Target

_OPTIONS = (
    "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
)
_INLINE = Pass("inline", "default-pipeline=", ())


def _after(target: Target, module: Module, name: str, options: str = "") -> Module:
    outcome = target.run_one(str(module), (Pass(name, options, ()),))
    if outcome.status != "ok":
        raise Unavailable(f"the program does not lower: {outcome.first_error()}")
    return parse(outcome.text)


def _without_schedules(module: Module) -> Module:
    found = [op for op in module.op.walk() if is_schedule(op) and op.parent and not is_schedule(op.parent)]
    erase_all([op.parent if op.parent and op.parent is not module.op else op for op in found])
    return module


def _has_tensors(op: Op) -> bool:
    return any(value.type.startswith("tensor<") for value in (*op.operands, *op.results))


def on_buffers(target: Target, module: Module) -> Module:
    """A copy. The analysis of what may be written in place is under test, so it is left out where it can be."""
    module = _without_schedules(module.clone())
    if not any(value.type.startswith("tensor<") for value in module.op.values()):
        return module
    if packs := re.search(r'"(\w+)\.(?:un)?pack"\(', str(module)):
        module.body.append(unpacking(packs[1]))
        module = _without_schedules(_after(target, module, "transform-interpreter"))
    ops = list(filter(_has_tensors, module.op.walk()))
    if any(entry_of(op.name).compute and op.operands for op in ops):
        module = _after(target, module, "convert-elementwise-to-linalg")
    # Without it, a call crashes, and a transfer loses what it does not overwrite.
    needs_analysis = any(entry_of(op.name).call or entry_of(op.name).masked for op in ops)
    return _after(target, module, "one-shot-bufferize", _OPTIONS + " copy-before-write" * (not needs_analysis))


def bufferizations(target: Target, texts: Sequence[str]) -> list[Pipeline]:
    """Ways to do the same as `on_buffers` in one pipeline, for a command that others run. The safest comes first.

    Without the analysis, a call may well get through here and then crash or hang for them. So none may be left.
    """
    text = "".join(texts)
    erasing = [Pass("test-transform-dialect-erase-schedule", "", ())] * ('"transform.' in text)
    if "tensor<" not in text:
        return [tuple(target.available(erasing))]
    first = [
        *erasing,
        *[Pass("convert-elementwise-to-linalg", "", ())] * bool(re.search(r'"(arith|math)\..*\(tensor<', text)),
    ]
    has_no_call = all(each.status == "ok" and '"func.call' not in each.text for each in target.run(texts, (_INLINE,)))
    copying = [_INLINE, Pass("one-shot-bufferize", f"{_OPTIONS} copy-before-write", ())]
    ways = [*[copying] * has_no_call, [Pass("one-shot-bufferize", _OPTIONS, ())]]
    return [tuple(target.available([*first, *each])) for each in ways]
