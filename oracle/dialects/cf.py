from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ..execution.literals import dense
from ..execution.machine import Jump, Machine
from ..execution.registry import Edge, Effect, Role, Simplification, dialect_of, executes
from ..execution.stops import Aborted
from ..execution.values import Datum, Operands
from ..ir import Op, Value, attributes
from .control import consecutive, decided

_after_selector = consecutive(1)


def branch(selector: Value | None, edges: Sequence[Edge], cases: Sequence[int] = ()) -> Op:
    """A `cf.br`, a `cf.cond_br`, or with `cases` a `cf.switch` whose first edge is the default."""
    successors = [block for block, _ in edges]
    first, *others = [values for _, values in edges]
    if selector is None:
        return Op("cf.br", first, successors=successors)
    rest = [value for values in others for value in values]
    props = attributes.segment_sizes([selector], first, rest)
    if not cases:
        return Op("cf.cond_br", [selector, *first, *rest], (), props, (), successors)
    listed = str(cases[0]) if len(cases) == 1 else str(list(cases))
    props = {
        "case_operand_segments": attributes.array_text(map(len, others)),
        "case_values": f"dense<{listed}> : vector<{len(cases)}x{selector.type}>",
        **props,
    }
    return Op("cf.switch", [selector, *first, *rest], (), props, (), successors)


def jump_in_place_of(terminator: Op, edge: Edge) -> Op:
    return _like(terminator, branch(None, [edge]))


def _like(old: Op, new: Op) -> Op:
    """The llvm dialect has the same branches, and its functions take only those."""
    new.name = new.name.replace("cf.", "llvm.") if dialect_of(old.name) == "llvm" else new.name
    return new


def _rerouted_fork(op: Op, edges: Sequence[Edge]) -> Op:
    return _like(op, branch(op.operands[0], edges))


def _rerouted_switch(op: Op, edges: Sequence[Edge]) -> Op:
    return _like(op, branch(op.operands[0], edges, case_values(op)))


def _simpler_switches(original: Op) -> Iterator[Simplification]:
    """Without one case; or as a plain fork, whose condition can be an argument."""

    def edit(dropped: int | None, op: Op, argument: Callable[[str, Datum], Value]) -> None:
        spans, cases = zip(op.successors, _after_selector(op), strict=True), list(case_values(op))
        edges: list[Edge] = [(block, op.operands[span.start : span.stop]) for block, span in spans]
        if dropped:
            del edges[dropped], cases[dropped - 1]
        new = branch(op.operands[0], edges, cases) if dropped else branch(argument("i1", 0), edges[1::-1])
        assert op.block
        op.block.append(_like(op, new))
        op.erase()

    count = len(original.successors)
    yield from (partial(edit, index) for index in range(1, count if count > 2 else 0))
    if count > 1:
        yield partial(edit, None)


_branches = partial(executes, terminator=True, branch=True, role=Role.PLUMBING, family="branch")
_jumps = partial(_branches, forwarded=consecutive(0), rerouted=lambda op, edges: jump_in_place_of(op, edges[0]))
_forks = partial(_branches, forwarded=_after_selector, rerouted=_rerouted_fork)
_switches = partial(_branches, forwarded=_after_selector, rerouted=_rerouted_switch, simpler=_simpler_switches)


@_jumps("llvm.br")
@_jumps("cf.br")
def br(machine: Machine, op: Op, operands: Operands) -> Jump:
    return Jump((op.successors[0], operands))


@_forks("llvm.cond_br")
@_forks("cf.cond_br")
def cond_br(machine: Machine, op: Op, operands: Operands) -> Jump:
    if_true, if_false = op.successors
    split = 1 + len(if_true.args)
    return Jump((if_true, operands[1:split]) if decided(operands[0]) else (if_false, operands[split:]))


@_switches("llvm.switch")
@_switches("cf.switch")
def switch(machine: Machine, op: Op, operands: Operands) -> Jump:
    selector, cases = decided(operands[0]), case_values(op)
    taken = cases.index(selector) + 1 if selector in cases else 0
    positions = _after_selector(op)[taken]
    return Jump((op.successors[taken], operands[positions.start : positions.stop]))


def case_values(switch: Op) -> Sequence[int]:
    count = len(switch.successors) - 1
    return [int(case) for case in dense(switch["case_values"], switch.operands[0].type, count)] if count else ()


@executes("cf.assert", effects=Effect.WRITE)
def assert_(machine: Machine, op: Op, operands: Operands) -> Operands:
    if not decided(operands[0]):
        raise Aborted("assertion failed")
    return ()
