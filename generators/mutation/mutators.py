"""Structural mutation and splicing of programs in any dialect. A mutant may be invalid; the target says."""

import contextlib
from collections.abc import Sequence

from ...oracle.dialects.scf import wrapped
from ...oracle.execution.registry import OPS
from ...oracle.ir import Module, Op
from ..core.choices import Choices
from . import details
from .site import NoSite, Site


def _is_movable(op: Op) -> bool:
    return bool(op.block and op.block.ops[-1] is not op and not op.get("sym_name"))


def _rewire(site: Site) -> None:
    op = site.op(lambda op: op.operands)
    index = site.choices.below(min(len(op.operands), 256))
    op.set_operand(index, site.visible(op, op.operands[index].type))


def _swap_operands(site: Site) -> None:
    op = site.op(lambda op: len(op.operands) == 2 and op.operands[0].type == op.operands[1].type)
    op.set_operands(op.operands[::-1])


def _duplicate(site: Site) -> None:
    op = site.op(_is_movable)
    assert op.block
    site.insert_before(site.pick(op.block.ops[op.block.ops.index(op) + 1 :]), op.clone())


def _delete(site: Site) -> None:
    op = site.op(_is_movable)
    for result, other in [(result, site.visible(op, result.type)) for result in op.results if result.users]:
        result.replace_with(other)
    op.erase()


def _signature(op: Op) -> tuple[list[str], list[str]]:
    return [value.type for value in op.operands], [value.type for value in op.results]


def _change_op(site: Site) -> None:
    """To one of the same signature that the donor has."""
    op = site.op(lambda op: op.results and not op.regions)
    model = site.op(lambda other: not other.regions and _signature(other) == _signature(op), site.donor)
    op.name, op.props, op.attrs = model.name, model.props, model.attrs


def _splice(site: Site) -> None:
    """Copy an op of the donor, with its regions, and feed it from the values here."""
    user, op = site.op(lambda op: True), site.op(_is_movable, site.donor)
    own = {*op.walk(), *op.blocks()}
    outside = dict.fromkeys(value for inner in op.walk() for value in inner.operands if value.owner not in own)
    site.insert_before(user, op.clone({value: site.visible(user, value.type) for value in outside}))


def _wrap(site: Site) -> None:
    """Move an op into a region of its own."""
    op = site.op(lambda op: _is_movable(op) and (op.name in OPS or op.results))
    assert op.block
    outer = wrapped(op)
    op.block.insert(op.block.ops.index(op), outer)
    for old, new in zip(op.results, outer.results, strict=True):
        old.replace_with(new)
    op.erase()


_MUTATIONS = (
    *(_rewire, _rewire, _swap_operands, _duplicate, _delete, _change_op, _splice, _splice, _wrap),
    *(details.change_element_type, details.change_size, details.change_size, details.make_dynamic),
    *(details.change_constant, details.change_constant, details.change_number, details.change_number),
    *(details.change_float, details.flip, details.swap_entries, details.borrow_attribute),
)
_TRIES = 12


def mutate(data: bytes, seeds: Sequence[Module]) -> Module:
    """A seed after up to three mutations. Each further one makes it likelier to be invalid, so most have one."""
    choices = Choices(data)
    module = seeds[choices.bits(16) % len(seeds)].clone()
    wanted = choices.pick((1, 1, 1, 2, 2, 3))
    for _ in range(_TRIES):
        donor = seeds[choices.bits(16) % len(seeds)]
        choices.next_cell()
        with contextlib.suppress(NoSite):
            choices.pick(_MUTATIONS)(Site(choices, module, donor))
            if not (wanted := wanted - 1):
                break
    return module
