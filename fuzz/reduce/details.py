"""Reduces flags, attributes, constants, types and the witness's arguments."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ...oracle.execution.floats import round_float
from ...oracle.execution.literals import literal, literal_text, scalar, scalar_text
from ...oracle.execution.registry import entry_of
from ...oracle.execution.runs import Alias, Argument
from ...oracle.execution.stops import Stop
from ...oracle.execution.values import POISON, Shaped, wrap
from ...oracle.ir import Op, Value, attributes
from ...oracle.ir.core import erase_all
from ...oracle.ir.llvm_types import is_pointer
from ...oracle.ir.types import element_of, float_width, int_width, is_scalar, memref_type, shaped_type, with_element
from .subject import Draft, Edit, Impossible, Subject

# An op cannot do without these, so there is no point in asking.
_ESSENTIAL = re.compile(
    r"function_type|sym_name|value|pred(icate)?|callee|.*[sS]egment.*|static_.*|.*[mM]ap|step"
    r"|indexing_maps|iterator_types|ops|op_attrs|reassociation|inner_dims_pos"
)


def _set(op: Op, holder: str, name: str, text: str | None, draft: Draft) -> None:
    entries = {key: text if key == name else old for key, old in getattr(op, holder).items()}
    setattr(draft[op], holder, {key: value for key, value in entries.items() if value is not None})


def attributes_and_flags(subject: Subject) -> Iterator[Edit]:
    for op in [subject.module.op, *subject.ops]:
        for holder in ("attrs", "props"):
            for name, text in getattr(op, holder).items():
                if not text.endswith("<none>") and (holder == "attrs" or not _ESSENTIAL.fullmatch(name)):
                    yield partial(_set, op, holder, name, None)
                if text.startswith("#arith.") and len(flags := attributes.flags(text)) > 1:
                    for flag in sorted(flags):
                        yield partial(_set, op, holder, name, f"{text.partition('<')[0]}<{flag}>")


def _mapped(argument: Shaped, function: Callable[[Any], float]) -> tuple[float, ...]:
    return tuple(map(function, argument.elements))


def _simpler(datum: Any, type: str) -> list[Any]:
    if isinstance(datum, Alias):
        return []
    if isinstance(datum, Shaped):
        return [datum._replace(elements=_mapped(datum, lambda element: (element or 0) * 0))]
    if float_width(type):
        return [round_float(0.0, type), 1.0]
    smaller = [
        0,
        1,
        -1,
        2,
        -2,
        3,
        -datum,
        datum >> 32,
        datum >> 8,
        int(datum / 2),
        1 << datum.bit_length() >> 1,
    ]
    return [wrap(value, int_width(type)) for value in dict.fromkeys(smaller) if value != datum]


def _simpler_lanes(datum: Shaped, element: str) -> list[Shaped]:
    """All alike, counting up, or with a zero in one of the first lanes. For a mask, that is full, empty or emptier."""
    lanes = range(len(datum.elements))
    rows: list[Sequence[Any]] = [[each] * len(lanes) for each in (0, 1, *datum.elements[:1])]
    rows.append([lane + 1 for lane in lanes])
    rows += [[0 if lane == zero else datum.elements[lane] for lane in lanes] for zero in lanes[:4]]
    fit = partial(wrap, width=int_width(element)) if int_width(element) else partial(round_float, type=element)
    return [datum._replace(elements=tuple(map(fit, row))) for row in rows]


def _constant(op: Op) -> Shaped | None:
    """What a constant vector or tensor holds."""
    with contextlib.suppress(Stop):
        if entry_of(op.name).constant and op.results and shaped_type(op.result.type) and "value" in op.props:
            return held if isinstance(held := literal(op["value"], op.result.type), Shaped) else None
    return None


def numbers(subject: Subject) -> Iterator[Edit]:
    for op in subject.ops:
        number, _, type = op.props.get("value", "").partition(" : ")
        if entry_of(op.name).constant and is_scalar(type):
            for datum in _simpler(scalar(number, type), type):
                yield partial(_set, op, "props", "value", scalar_text(datum, type))
        elif subject.has_shapes and (held := _constant(op)):
            for lanes in _simpler_lanes(held, element_of(op.result.type)):
                yield partial(_set, op, "props", "value", literal_text(lanes, op.result.type))
    for arg, old in subject.arguments.items():
        if is_pointer(arg.type) and isinstance(old, Shaped):
            for size in sorted({len(old.elements) // 2, len(old.elements) - 1} - {-1}):
                yield partial(_pass, arg, Shaped((size,), old.elements[:size]))
        holder = subject.has_shapes and (shaped_type(arg.type) or memref_type(arg.type))
        if holder and isinstance(old, Shaped) and POISON not in old.elements:
            yield from (partial(_pass, arg, lanes) for lanes in _simpler_lanes(old, holder.element))
        else:
            yield from (partial(_pass, arg, datum) for datum in _simpler(old, arg.type))


def _pass(arg: Value, datum: Argument, draft: Draft) -> None:
    draft.arguments[draft[arg]] = datum


def types(subject: Subject) -> Iterator[Edit]:
    """Change one integer type throughout to another, and drop the casts that then do nothing."""
    found = list(
        dict.fromkeys(
            re.findall(r"\b(?:i\d+|index)\b", " ".join(element_of(v.type) for v in subject.module.op.values()))
        )
    )
    for old in found:
        for new in dict.fromkeys([*found, "i32", "i8"]):
            if new != old and new != "i1":
                yield partial(_retype, old, new)


def _retype(old: str, new: str, draft: Draft) -> None:
    word, width = re.compile(rf"(?:\b|(?<=\dx)|(?<=[?\]]x)){old}\b"), int_width(new)
    for arg, datum in draft.arguments.items():
        if isinstance(datum, Shaped) and with_element(arg.type, old, new) != arg.type:
            draft.arguments[arg] = datum._replace(elements=_mapped(datum, lambda element: wrap(element, width)))
        elif arg.type == old and isinstance(datum, int):
            draft.arguments[arg] = wrap(datum, width)
    ops = draft.module.op.walk()
    for op in ops:
        if entry_of(op.name).constant and op.results and op.result.type == old and "value" in op.props:
            if not re.fullmatch(r"-?\d+ : \w+|true|false", op["value"]):
                raise Impossible
            op.props = {**op.props, "value": scalar_text(wrap(attributes.integer(op["value"]), width), new)}
        elif op.results and element_of(op.result.type) == old and (held := _constant(op)):
            lanes = held._replace(elements=_mapped(held, lambda element: wrap(element, width)))
            op.props = {**op.props, "value": literal_text(lanes, with_element(op.result.type, old, new))}
        else:
            op.props = {
                k: word.sub(new, v) if k in ("function_type", "case_values") else v for k, v in op.props.items()
            }
    for value in draft.module.op.values():
        value.type = word.sub(new, value.type)
    idle = [op for op in ops if entry_of(op.name).cast and op.result.type == op.operands[0].type]
    for op in idle:
        op.result.replace_with(op.operands[0])
    erase_all(idle)
