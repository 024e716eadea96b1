"""How the dimensions of vector ops belong together, and what an op needs when reduction shrinks or drops one."""

import math
import re
from collections.abc import Sequence

from ..execution.registry import Axes
from ..ir import Op, attributes
from ..ir.affine import AffineMap, Input, affine_map
from ..ir.edits import cap, omit, remove_operand, renumber
from ..ir.types import is_memref, shape_of, shaped_type

Labels = Sequence[Sequence[int]]


def rank_of(op: Op, operand: int) -> int:
    return len(shape_of(op.operands[operand].type))


def position(vector: int) -> Axes:
    """For an op that has a position in this operand, and the dynamic part of that behind it."""

    def drop(op: Op, label: int) -> None:
        axis, static = rank_of(op, vector) + label, attributes.array(op["static_position"])
        if static[axis : axis + 1] == (attributes.DYNAMIC,):
            remove_operand(op, vector + 1 + static[:axis].count(attributes.DYNAMIC))
        omit(op, "static_position", axis)

    def refit(op: Op) -> None:
        cap(op, "static_position", [size - 1 for size in shape_of(op.operands[vector].type)])

    return Axes(drop=drop, refit=refit)


def _drop_from_slice(op: Op, label: int) -> None:
    omit(op, "offsets", rank_of(op, -1) + label)
    for name in ("sizes", "strides"):
        omit(op, name, rank_of(op, 0) + label)


def _refit_slice(op: Op) -> None:
    outer = shape_of(op.operands[-1].type)
    inner = shape_of(op.operands[0].type if op.operands[1:] else op.result.type)
    inner = (1,) * (len(outer) - len(inner)) + inner
    cap(op, "sizes", inner)
    cap(op, "offsets", map(int.__sub__, outer, inner))


SLICE = Axes(drop=_drop_from_slice, refit=_refit_slice)


def _refit_shuffle(op: Op) -> None:
    rows = sum((*shape_of(value.type), 1)[0] for value in op.operands)
    cap(op, "mask", [rows - 1] * (*shape_of(op.result.type), 1)[0])


SHUFFLE = Axes(refit=_refit_shuffle)
ELEMENTS = Axes(refit=lambda op: op.set_operands(op.operands[: math.prod(shape_of(op.result.type))]))


def _drop_bound(op: Op, label: int) -> None:
    rank = len(shape_of(op.result.type))
    if rank > 1:  # a mask without dimensions has one bound
        omit(op, "mask_dim_sizes", rank + label)
        remove_operand(op, rank + label)


BOUNDS = Axes(drop=_drop_bound, refit=lambda op: cap(op, "mask_dim_sizes", shape_of(op.result.type) or (1,)))
TRANSPOSE = Axes(
    lambda op: [range(rank_of(op, 0)), attributes.integers(op["permutation"])],
    lambda op, label: renumber(op, "permutation", label),
)


def shaped_only(op: Op, labels: Labels) -> Labels:
    """From labels for all operands and results, and for a mask."""
    values = [*op.operands, *op.results]
    kept = [
        each for value, each in zip(values, labels, strict=False) if shaped_type(value.type) or is_memref(value.type)
    ]
    return [*kept, *labels[len(values) :]]


def _reduced(op: Op) -> Labels:
    source = range(rank_of(op, 0))
    kept = [axis for axis in source if axis not in attributes.integers(op["reduction_dims"])]
    return shaped_only(op, [source, kept, kept, source])


MULTI_REDUCTION = Axes(_reduced, lambda op, label: renumber(op, "reduction_dims", label))


def _scanned(op: Op) -> Labels:
    source = range(rank_of(op, 0))
    return [source, [axis for axis in source if axis != attributes.integer(op["reduction_dim"])]] * 2


def _drop_from_scan(op: Op, label: int) -> None:
    axis = attributes.integer(op["reduction_dim"])
    op.props = {**op.props, "reduction_dim": f"{axis - (axis > label)} : i64"}


SCAN = Axes(_scanned, _drop_from_scan)
OUTER_PRODUCT = Axes(lambda op: shaped_only(op, [[0], [1], *[range(1 + rank_of(op, 1))] * len(op.operands)]))


def dimensions(map_: str) -> list[int]:
    """Of a map that only permutes and projects. A result that is no dimension gets a negative number of its own."""
    return [each.position if isinstance(each, Input) else -1 - i for i, each in enumerate(affine_map(map_).results)]


def _without(map_: str, label: int) -> str:
    inputs = affine_map(map_).inputs - (label >= 0)
    kept = [each for each in dimensions(map_) if each != label]
    return str(AffineMap(inputs, inputs, tuple(0 if each < 0 else Input(each - (0 <= label < each)) for each in kept)))


def indexing_maps(op: Op) -> list[str]:
    return re.findall(r"affine_map<.*?\)>", op["indexing_maps"])


def _contracted(op: Op) -> Labels:
    maps = indexing_maps(op)
    return shaped_only(op, [*map(dimensions, [*maps, maps[2]]), range(affine_map(maps[0]).inputs)])


def _drop_from_contraction(op: Op, label: int) -> None:
    maps = [_without(each, label) for each in indexing_maps(op)]
    kinds = [each for i, each in enumerate(attributes.items(op["iterator_types"])) if i != label]
    op.props = {**op.props, "indexing_maps": f"[{', '.join(maps)}]", "iterator_types": f"[{', '.join(kinds)}]"}


CONTRACTION = Axes(_contracted, _drop_from_contraction)


def transfer(holder: int) -> Axes:
    """For a transfer whose memref or tensor is this operand."""

    def labels(op: Op) -> Labels:
        vector, memory = dimensions(op["permutation_map"]), range(rank_of(op, holder))
        mask = sorted(axis for axis in vector if axis >= 0)
        rest = [mask] * (len(op.operands) - holder - 1)
        return shaped_only(
            op, [*[vector] * holder, memory, *rest, *[memory if holder else vector] * len(op.results), mask]
        )

    def drop(op: Op, label: int) -> None:
        flags = zip(dimensions(op["permutation_map"]), attributes.items(op.get("in_bounds") or "[]"), strict=False)
        if label >= 0:
            remove_operand(op, holder + 1 + label)
        op.props = {
            **op.props,
            "in_bounds": f"[{', '.join(flag for axis, flag in flags if axis != label)}]",
            "permutation_map": _without(op["permutation_map"], label),
        }

    return Axes(labels, drop)


def access(holder: int) -> Axes:
    """For an op that has an index per dimension behind this operand, and its vectors in the last of them."""

    def drop(op: Op, label: int) -> None:
        if rank_of(op, holder) + label >= 0:
            remove_operand(op, holder + 1 + rank_of(op, holder) + label)

    return Axes(drop=drop)


def _recast(op: Op) -> Labels:
    """Apart from unit dimensions, those that both shapes start or end with are the same."""
    shapes = shape_of(op.operands[0].type), shape_of(op.result.type)
    labels = [list(range(len(shapes[0]))), list(range(-len(shapes[1]), 0))]
    old, new = ([axis for axis, size in enumerate(shape) if size > 1] for shape in shapes)
    for order in (1, -1):
        for here, there in zip(old[::order], new[::order], strict=False):
            if shapes[0][here] != shapes[1][there]:
                break
            labels[1][there] = here
    return labels


SHAPE_CAST = Axes(_recast)
