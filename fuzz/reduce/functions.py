"""Reduces symbols, calls and signatures."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...oracle.analysis.dominance import Dominance
from ...oracle.dialects.func import return_op
from ...oracle.execution.registry import entry_of
from ...oracle.ir import Op, Value, attributes
from ...oracle.ir.core import erase_all
from ...oracle.ir.edits import remove_operand
from ...oracle.ir.llvm_types import signature, signature_like
from ...oracle.ir.symbols import is_function, symbols_in
from ...oracle.ir.types import is_scalar, shaped_type
from .graphs import prune
from .regions import inline
from .subject import Draft, Edit, Impossible, Subject, halves, has_known_type, remove_blocks

_HIDING = ("sym_visibility", "linkage")


def _functions(subject: Subject) -> list[Op]:
    return [op for op in subject.ops if is_function(op) and op.regions[0].blocks]


def _outermost(subject: Subject) -> list[Op]:
    """The functions that may return whatever we like."""
    return [op for op in _functions(subject) if entry_of(op.name).function and not subject.users_of(op)]


def _is_direct_call(op: Op) -> bool:
    return entry_of(op.name).call and op.get("callee") is not None


def symbols(subject: Subject) -> Iterator[Edit]:
    """Erase symbols, except for those that the rest still need."""
    named = [op for op in subject.ops if op.get("sym_name") and op is not subject.function]
    for part in halves(named):
        yield partial(_erase_symbols, part)
    if subject.module.resources:
        yield lambda draft: setattr(draft.module, "resources", "")


def _erase_symbols(symbols: Sequence[Op], draft: Draft) -> None:
    doomed = {attributes.symbol(op["sym_name"]): op for op in symbols}
    inside = {inner for op in symbols for inner in op.walk()}
    needed = [name for op in draft.subject.ops if op not in inside for name in symbols_in(op)]
    while needed:
        if kept := doomed.pop(needed.pop(), None):
            needed += [name for op in kept.walk() for name in symbols_in(op)]
    erase_all([draft[op] for op in doomed.values()])


def calls(subject: Subject) -> Iterator[Edit]:
    """Observe a callee directly, inline it, or leave only its declaration."""
    for function in _functions(subject):
        users = subject.users_of(function)
        if users and function is not subject.function:
            yield partial(_declare, function)
        if len(users) == 1 and _is_direct_call(users[0]) and function not in users[0].ancestors():
            yield partial(_inline_call, users[0], function)
            yield partial(_promote, function)


def _declare(function: Op, draft: Draft) -> None:
    copy = draft[function]
    remove_blocks(copy.regions[0], list(copy.regions[0].blocks))
    copy.props = {**copy.props, "sym_visibility": '"private"'}


def _inline_call(call: Op, function: Op, draft: Draft) -> None:
    inline(draft[call], draft[function].regions[0], draft[call].operands)
    draft[function].erase()


def _promote(function: Op, draft: Draft) -> None:
    """Make a callee the one function, which the witness calls as its caller last did."""
    subject, copy = draft.subject, draft[function]
    callers = [op for op in subject.users_of(function)[0].ancestors() if is_function(op)]
    args = function.regions[0].entry.args
    if not callers or subject.users_of(callers[0]):
        raise Impossible
    if callers[0] is subject.function:
        if not all(is_scalar(arg.type) for arg in args):
            raise Impossible
        draft.function = copy
        draft.arguments = {draft[arg]: subject.held(arg) for arg in args}
    draft[callers[0]].erase()
    copy.props = {k: v for k, v in copy.props.items() if k not in _HIDING} | {"sym_name": callers[0]["sym_name"]}


def _returns(function: Op) -> list[Op]:
    ends = [block.ops[-1] for block in function.regions[0].blocks if block.ops]
    return [op for op in ends if entry_of(op.name).returns]


def results(subject: Subject) -> Iterator[Edit]:
    for function in _functions(subject):
        returns = _returns(function)
        count = len(returns[0].operands) if returns else 0
        if count > 2:
            for kept in range(count):
                yield partial(_drop_results, function, [i for i in range(count) if i != kept])
        for index in range(count):
            yield partial(_drop_results, function, [index])


def _drop_results(function: Op, positions: list[int], draft: Draft) -> None:
    for position in reversed(positions):
        for op in _returns(draft[function]):
            remove_operand(op, position)
        for call in draft.subject.users_of(function):
            if not _is_direct_call(call):
                raise Impossible
            if call.results[position].users:
                draft[call.results[position]].replace_with(draft.stand_in(call.results[position]))
            del draft[call].results[position]


def observations(subject: Subject) -> Iterator[Edit]:
    """Return some earlier value and nothing else: it may be the one that goes wrong."""
    for function in _outermost(subject):
        blocks = function.regions[0].blocks
        values = [value for block in blocks for value in block.values()][len(blocks[0].args) :]
        values = [v for v in values if is_scalar(v.type) or shaped_type(v.type)]
        values = [v for v in values if not v.op or v.op.operands or v.op.regions]
        step = max(1, len(values) // 32)
        for value in values[::step]:
            yield partial(_return_early, function, value)


def _return_early(function: Op, value: Value, draft: Draft) -> None:
    copy, body = draft[value], draft[function].regions[0]
    block = copy.block
    erase_all(block.ops[block.ops.index(copy.op) + 1 if copy.op else 0 :])
    block.append(return_op([copy], function))
    prune(body)
    dominance, spare = Dominance(), None
    for other in _returns(draft[function]):
        if not dominance.value_properly_dominates(copy, other):
            spare = spare or draft.argument(value)
        other.set_operands([copy if dominance.value_properly_dominates(copy, other) or not spare else spare])


def arguments(subject: Subject) -> Iterator[Edit]:
    """Drop the unused ones, and let one argument serve for another."""
    for function in [op for op in subject.ops if is_function(op) and has_known_type(op)]:
        if not function.regions[0].blocks:
            for index in range(len(signature(function["function_type"])[0])):
                yield partial(_drop_arguments, function, [index])
            continue
        args = function.regions[0].entry.args
        for part in halves([index for index, arg in enumerate(args) if not arg.users]):
            yield partial(_drop_arguments, function, part)
        for index, arg in enumerate(args if len(args) < 32 else ()):
            for other in [other for other in args if other.type == arg.type and other is not arg and arg.users]:
                yield partial(_merge_arguments, function, index, other)


def _merge_arguments(function: Op, index: int, other: Value, draft: Draft) -> None:
    draft[function].regions[0].entry.args[index].replace_with(draft[other])
    _drop_arguments(function, [index], draft)


def _drop_arguments(function: Op, positions: Sequence[int], draft: Draft) -> None:
    copy = draft[function]
    inputs, outputs = map(list, signature(function["function_type"]))
    for position in reversed(positions):
        del inputs[position]
        if copy.regions[0].blocks:
            del copy.regions[0].entry.args[position]
            copy.regions[0].entry.arg_locs = None
        for call in draft.subject.users_of(function):
            if position >= len(draft[call].operands):
                raise Impossible
            remove_operand(draft[call], position)
    if not copy.regions[0].blocks:
        copy.props = {**copy.props, "function_type": signature_like(copy["function_type"], inputs, outputs)}
