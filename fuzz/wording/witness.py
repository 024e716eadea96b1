"""Words a mismatch, for people and as JSON."""

import json
import math
from collections.abc import Sequence
from typing import Any

from ...oracle.execution.differences import changed, newly_shared
from ...oracle.execution.heap import Buffer, HeapFault
from ...oracle.execution.refinement import Mismatch
from ...oracle.execution.runs import Alias, Arguments, Call, Line, Run, Seen
from ...oracle.execution.stops import Aborted, OutOfFuel
from ...oracle.execution.values import POISON, Aggregate, Inexact, Open, Shaped
from ...oracle.ir import Block, Op, describe
from ...oracle.ir.llvm_types import as_given, member_of, signature
from ...oracle.ir.symbols import argument_types
from ...oracle.ir.types import memref_type, shaped_type

Json = dict[str, Any]
_LONGEST_PATH = 40
_MOST_CALLS = 6


def value_json(value: Seen | Alias, type: str = "") -> object:
    if value is POISON:
        return "poison"
    if isinstance(value, Inexact):
        return f"about {value.value:.6g}"
    if isinstance(value, Open | Alias):
        return "open" if isinstance(value, Open) else str(value)
    if isinstance(value, Aggregate):
        return [value_json(member, member_of(type, position)) for position, member in enumerate(value)]
    if isinstance(value, Shaped):
        type = as_given(type)
        if 0 in value.sizes and any(value.sizes[value.sizes.index(0) :]):  # a list would lose the later sizes
            return f"empty<{'x'.join(map(str, value.sizes))}>"
        parsed = memref_type(type) or shaped_type(type)
        level = [value_json(element, parsed.element if parsed else "") for element in value.elements]
        for axis in range(len(value.sizes) - 1, 0, -1):
            size = value.sizes[axis]
            level = [level[i * size : (i + 1) * size] for i in range(math.prod(value.sizes[:axis]))]
        return level
    if isinstance(value, int):
        return -value if type == "i1" else value if abs(value) <= 2**53 else str(value)
    return str(value)


def values_json(values: Sequence[Seen | Alias], types: Sequence[str]) -> list[object]:
    return [value_json(value, type) for value, type in zip(values, types, strict=True)]


def _text(value: object) -> str:
    return json.dumps(value).replace('"', "")


def _listed(values: Sequence[object] | str) -> str:
    return values if isinstance(values, str) else _text(values)[1:-1]


def _outcome(run: Run, types: Sequence[str]) -> list[object] | str:
    if run.stop is None:
        return values_json(run.results, types)
    return "diverges" if isinstance(run.stop, OutOfFuel) else "aborts" if isinstance(run.stop, Aborted) else "ub"


def _given(call: Call) -> str:
    if not isinstance(call, Line):
        return _listed([value_json(arg) for arg in call.args])
    return " ".join("".join(each if isinstance(each, str) else str(value_json(each)) for each in call.args).split())


def _calls(run: Run) -> list[str]:
    return [
        f"{call.callee}({_given(call)})"
        + "".join(f" with {name} = {_text(value_json(contents))}" for name, contents in seen.items())
        for call, seen in zip(run.calls, run.seen, strict=False)
    ]


def _path(blocks: Sequence[Block]) -> list[str]:
    names: list[str] = []
    for block in blocks[-_LONGEST_PATH:]:
        parent, region = block.parent, block.region
        assert parent and region
        owner = parent.get("sym_name") or f"{parent.name} region {list(parent.regions).index(region)}"
        names.append(f"{owner.strip(chr(34))} ^bb{region.blocks.index(block)}")
    return names


def _heap(buffer: Buffer, run: Run) -> Json:
    return {
        "allocation": describe(buffer.allocated_by) if buffer.allocated_by else "an argument",
        "free": buffer.freed_by and describe(buffer.freed_by),
        "use": run.stop and run.stop.op and describe(run.stop.op),
        "path": _path(run.path),
    }


def to_json(mismatch: Mismatch) -> Json:
    expected, actual = mismatch.expected, mismatch.actual
    inputs, results = signature(mismatch.function["function_type"])
    found: Json = {
        "function": mismatch.name,
        "args": values_json(mismatch.args, inputs),
        "expected": _outcome(expected, results),
        "actual": _outcome(actual, results),
    }
    if vscale := expected.vscale or actual.vscale:
        found["vscale"] = vscale
    if mismatch.after:
        found["after"] = [_call_text(*each) for each in mismatch.after]
    if mismatch.aspect == "buffers":
        found["buffers"] = {
            name: {"expected": value_json(expected.buffers[name]), "actual": value_json(actual.buffers[name])}
            for name in changed(expected.buffers, actual.buffers)
        }
    elif mismatch.aspect == "calls":
        found["calls"] = {"expected": _calls(expected)[:100], "actual": _calls(actual)[:100]}
    elif isinstance(actual.stop, HeapFault):
        found["heap"] = _heap(actual.stop.buffer, actual)
    elif mismatch.aspect == "leak":
        found["heap"] = _heap(actual.leaks[0], actual)
    return found


def arguments_text(args: Sequence[Seen | Alias], types: Sequence[str]) -> str:
    """As `--args` takes them."""
    return _listed(values_json(args, types))


def _call_text(name: str, function: Op, args: Arguments) -> str:
    return f"{name}({arguments_text(args, argument_types(function))})"


def call(mismatch: Mismatch) -> tuple[str, str]:
    """Of several, the first. The others follow from it."""
    name, function, args = mismatch.after[0] if mismatch.after else mismatch[:3]
    return name, arguments_text(args, argument_types(function))


def sentence(mismatch: Mismatch, change: str = "the pass") -> str:
    """It starts with the call, then gives what is right before what is wrong."""
    found, stop = to_json(mismatch), mismatch.actual.stop
    start = ", then ".join(_call_text(*each) for each in (*mismatch.after, mismatch[:3]))
    start += f" at vscale {found['vscale']}" if "vscale" in found else ""
    if heap := found.get("heap"):
        path = f"path: {' > '.join(heap['path'])}"
        if not stop:
            return f"{start} leaks the buffer from {heap['allocation']}; {path}"
        ended = f", ended by {heap['free']}" if heap["free"] else ""
        return f"{start}: {stop} at {heap['use']}; the buffer is from {heap['allocation']}{ended}; {path}"
    if buffers := found.get("buffers"):
        name, contents = next(iter(buffers.items()))
        return f"{start} leaves {name} = {_text(contents['expected'])}, not {_text(contents['actual'])}"
    if calls := found.get("calls"):
        pairs = enumerate(zip(calls["expected"], calls["actual"], strict=False))
        same = next((i for i, (a, b) in pairs if a != b), min(map(len, calls.values())))
        if _MOST_CALLS < max(map(len, calls.values())) > same:  # only the first that differs
            right, wrong = (_listed(each[same : same + 1]) or "nothing" for each in calls.values())
            return f"{start} calls {right}, not {wrong}, as its call number {same + 1}"
        return f"{start} calls {_listed(calls['expected']) or 'nothing'}, not {_listed(calls['actual']) or 'nothing'}"
    if mismatch.aspect == "diverges":
        return f"{start} finishes, but not after {change}"
    if mismatch.aspect == "aliasing":
        return f"{start} returns a buffer that aliases an argument, though the caller is to own it"
    if mismatch.aspect == "sharing" and (position := newly_shared(mismatch.expected, mismatch.actual)) is not None:
        other = mismatch.actual.homes[position]
        return f"{start} keeps result{position} out of the buffer of {other}, but not after {change}"
    right, wrong = (_listed(found[side]) or "nothing" for side in ("expected", "actual"))
    if mismatch.aspect == "ub" and stop and stop.op:
        wrong = f"undefined behaviour ({stop} in {stop.op.name})"
        if not found["expected"]:
            return f"{start} is defined, but after {change} has {wrong}"
    return f"{start} = {right}, not {wrong}"
