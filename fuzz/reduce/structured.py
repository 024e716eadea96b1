"""Reduces the operands and the indexing maps of generic ops. Their loops go with the dimensions that they index."""

from collections.abc import Iterator
from functools import partial

from ...oracle.dialects.linalg_axes import set_maps
from ...oracle.execution.registry import Structure, entry_of
from ...oracle.ir import Op
from ...oracle.ir.affine import AffineMap, Input
from ...oracle.ir.edits import remove_operand
from .maps import simpler
from .ops import replace_value
from .schedules import drop_operand
from .subject import Draft, Edit, Impossible, Subject


def _generics(subject: Subject) -> Iterator[tuple[Op, Structure]]:
    for op in subject.ops:
        entry = entry_of(op.name)
        if entry.structure and not entry.implies_body:
            yield op, entry.structure(op)


def operands(subject: Subject) -> Iterator[Edit]:
    for op, structure in _generics(subject):
        args = op.regions[0].entry.args
        for position in range(min(len(op.operands), len(args))):
            yield partial(_remove, op, structure, position)
        for position, arg in enumerate(args):
            others = [other for other in args[:position] if other.type == arg.type and arg.users]
            yield from (partial(replace_value, arg, other) for other in others)


def _remove(op: Op, structure: Structure, position: int, draft: Draft) -> None:
    """An output goes with its result, and what the body read becomes a constant."""
    copy, slot, arg = draft[op], position - structure.inputs, op.regions[0].entry.args[position]
    body = copy.regions[0].entry
    if slot >= 0:
        if len(op.operands) == structure.inputs + 1:
            raise Impossible
        remove_operand(body.ops[-1], slot)
        if op.results[slot:]:
            copy.results.pop(slot).replace_with(copy.operands[position])
    if draft[arg].users:
        draft[arg].replace_with(draft.constant(arg))
    del body.args[position]
    remove_operand(copy, position)
    drop_operand(op, position, draft)
    if op.get("indexing_maps"):
        set_maps(copy, [each for i, each in enumerate(structure.maps) if i != position])


def subscripts(subject: Subject) -> Iterator[Edit]:
    """A plainer one, or the loops in their order. The verifier says whether the sizes still fit."""

    def change(op: Op, maps: list[AffineMap], position: int, new: AffineMap, draft: Draft) -> None:
        set_maps(draft[op], [*maps[:position], new, *maps[position + 1 :]])

    for op, structure in _generics(subject):
        maps = list(structure.maps) if op.get("indexing_maps") else []
        for position, old in enumerate(maps):
            rows = [
                (*old.results[:i], new, *old.results[i + 1 :])
                for i, each in enumerate(old.results)
                for new in simpler(each, ())
                if not isinstance(each, Input)
            ]
            rows += [tuple(sorted(old.results))] if all(isinstance(each, Input) for each in old.results) else []
            yield from (partial(change, op, maps, position, old._replace(results=row)) for row in rows)
