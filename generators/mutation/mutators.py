"""Structural mutation and splicing of programs in any dialect. A mutant may be invalid; the target says."""

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from ...oracle.analysis.dominance import Dominance
from ...oracle.dialects.scf import wrapped
from ...oracle.execution.inputs import boundaries
from ...oracle.execution.registry import OPS
from ...oracle.execution.values import wrap
from ...oracle.ir import Module, Op, Value, attributes
from ...oracle.ir.types import int_width
from ..core.choices import Choices

T = TypeVar("T")


class _NoSite(Exception):
    """The program has no place for this mutation."""


class _Site:
    def __init__(self, choices: Choices, module: Module, donor: Module) -> None:
        self.choices, self.module, self.donor = choices, module, donor

    def pick(self, items: Sequence[T]) -> T:
        if not items:
            raise _NoSite
        return items[self.choices.bits(16) % len(items)]

    def op(self, wanted: Callable[[Op], object], module: Module | None = None) -> Op:
        """An op inside a function or the like."""
        ops = (module or self.module).op.walk()[1:]
        return self.pick([op for op in ops if op.parent and op.parent.block and wanted(op)])

    def visible(self, user: Op, type: str) -> Value:
        outermost = next(op for op in user.ancestors() if op.get("sym_name") or not op.parent or not op.parent.block)
        values = outermost.values()
        dominance = Dominance()
        return self.pick([v for v in values if v.type == type and dominance.value_properly_dominates(v, user)])

    def insert_before(self, user: Op, op: Op) -> None:
        """And put its results to use."""
        assert user.block
        user.block.insert(user.block.ops.index(user), op)
        for result in op.results:
            slots = [i for i, operand in enumerate(user.operands) if operand.type == result.type]
            if slots:
                user.set_operand(self.pick(slots), result)


def _is_movable(op: Op) -> bool:
    return bool(op.block and op.block.ops[-1] is not op and not op.get("sym_name"))


def _rewire(site: _Site) -> None:
    op = site.op(lambda op: op.operands)
    index = site.choices.below(min(len(op.operands), 256))
    op.set_operand(index, site.visible(op, op.operands[index].type))


def _swap_operands(site: _Site) -> None:
    op = site.op(lambda op: len(op.operands) == 2 and op.operands[0].type == op.operands[1].type)
    op.set_operands(op.operands[::-1])


def _duplicate(site: _Site) -> None:
    op = site.op(_is_movable)
    assert op.block
    site.insert_before(site.pick(op.block.ops[op.block.ops.index(op) + 1 :]), op.clone())


def _delete(site: _Site) -> None:
    op = site.op(_is_movable)
    for result, other in [(result, site.visible(op, result.type)) for result in op.results if result.users]:
        result.replace_with(other)
    op.erase()


def _change_constant(site: _Site) -> None:
    op = site.op(lambda op: re.fullmatch(r"-?\d+ : (i\d+|index)", op.props.get("value", "")))
    type = op["value"].rpartition(" ")[2]
    old, width = attributes.integer(op["value"]), int_width(type) or 64
    new = site.pick([0, 1, -1, old + 1, old - 1, -old, site.pick(boundaries(width))])
    op.props = {**op.props, "value": attributes.integer_text(wrap(new, width), type)}


def _signature(op: Op) -> tuple[list[str], list[str]]:
    return [value.type for value in op.operands], [value.type for value in op.results]


def _change_op(site: _Site) -> None:
    """To one of the same signature that the donor has."""
    op = site.op(lambda op: op.results and not op.regions)
    model = site.op(lambda other: not other.regions and _signature(other) == _signature(op), site.donor)
    op.name, op.props, op.attrs = model.name, model.props, model.attrs


def _splice(site: _Site) -> None:
    """Copy an op of the donor, with its regions, and feed it from the values here."""
    user, op = site.op(lambda op: True), site.op(_is_movable, site.donor)
    own = {*op.walk(), *op.blocks()}
    outside = dict.fromkeys(value for inner in op.walk() for value in inner.operands if value.owner not in own)
    site.insert_before(user, op.clone({value: site.visible(user, value.type) for value in outside}))


def _wrap(site: _Site) -> None:
    """Move an op into a region of its own."""
    op = site.op(lambda op: _is_movable(op) and (op.name in OPS or op.results))
    assert op.block
    outer = wrapped(op)
    op.block.insert(op.block.ops.index(op), outer)
    for old, new in zip(op.results, outer.results, strict=True):
        old.replace_with(new)
    op.erase()


_MUTATIONS = (
    _rewire,
    _change_constant,
    _swap_operands,
    _duplicate,
    _delete,
    _change_op,
    _splice,
    _splice,
    _wrap,
)


def mutate(data: bytes, seeds: Sequence[Module]) -> Module:
    """A seed after up to four mutations."""
    choices = Choices(data)
    module = seeds[choices.bits(16) % len(seeds)].clone()
    for _ in range(choices.between(0, 4)):
        donor = seeds[choices.bits(16) % len(seeds)]
        choices.next_cell()
        with contextlib.suppress(_NoSite):
            choices.pick(_MUTATIONS)(_Site(choices, module, donor))
    return module
