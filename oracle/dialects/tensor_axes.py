"""How the dimensions of tensor ops belong together, and what an op needs when reduction shrinks or drops one."""

import itertools
from collections.abc import Callable, Mapping, Sequence

from ..execution.registry import Axes, is_constant
from ..ir import Op, Value, attributes
from ..ir.attributes import DYNAMIC
from ..ir.edits import assign, edit_list, omit, remove_operand, renumber
from ..ir.types import shape_of
from .arith import constant_op
from .slices import LISTS, kept_axes
from .vector_axes import Labels, rank_of, shaped_only

Settle = Callable[[Op, Mapping[Value, int], Op], None]


def index_before(op: Op, number: int) -> Value:
    assert op.block
    op.block.insert(op.block.ops.index(op), constant := constant_op(number, "index"))
    return constant.result


def omit_mixed(op: Op, names: Sequence[str], axis: int, first: int) -> None:
    """From lists whose dynamic items are the operands from `first` on."""
    for name in names:
        items = attributes.array(op[name])
        if items[axis] == DYNAMIC:
            remove_operand(op, first + items[:axis].count(DYNAMIC))
        omit(op, name, axis)
        first += attributes.array(op[name]).count(DYNAMIC)


def sized(first: int) -> Axes:
    """For an op that has an operand for each dynamic size of its result, from this one on."""

    def drop(op: Op, label: int) -> None:
        shape = shape_of(op.result.type)
        if not shape[label]:
            remove_operand(op, first + shape[:label].count(0))

    def settle(op: Op, held: Mapping[Value, int], former: Op) -> None:
        sizes = [
            new for old, new in zip(shape_of(former.result.type), shape_of(op.result.type), strict=True) if not old
        ]
        for position in reversed([first + i for i, size in enumerate(sizes) if size]):
            if op.operands[position:] and op.operands[position] in held:
                remove_operand(op, position)

    return Axes(drop=drop, settle=settle)


def _settling(first: int, *names: str, sizes_of: Callable[[Op], Value] | None = None) -> Settle:
    """For lists whose dynamic items are the operands from `first` on. Sizes wait until that value's type is static."""

    def settle(op: Op, held: Mapping[Value, int], former: Op) -> None:
        position = first
        for name in names:
            items = list(attributes.array(op[name]))
            waits = sizes_of and ("sizes" in name or "shape" in name) and not all(shape_of(sizes_of(op).type))
            for axis in (axis for axis, item in enumerate(items) if item == DYNAMIC):
                if not waits:
                    items[axis] = held[op.operands[position]]
                    remove_operand(op, position)
                position += bool(waits)
            assign(op, name, attributes.array_text(items, "i64"))

    return settle


def _drop_index(op: Op, axis: int) -> None:
    body = op.regions[0].entry
    body.args.pop(axis).replace_with(index_before(body.ops[0], 0))


def _drop_from_generate(op: Op, label: int) -> None:
    _drop_index(op, label)
    if drop := sized(0).drop:
        drop(op, label)


GENERATE = Axes(drop=_drop_from_generate, settle=sized(0).settle)


def _drop_from_dim(op: Op, label: int) -> None:
    if (source := op.operands[1].op) and is_constant(op.operands[1]):
        axis = attributes.integer(source["value"])
        op.set_operand(1, index_before(op, axis - (axis > rank_of(op, 0) + label)))


DIM = Axes(drop=_drop_from_dim)


def _drop_from_pad(op: Op, label: int) -> None:
    _drop_index(op, label)
    omit_mixed(op, ("static_low", "static_high"), rank_of(op, 0) + label, 1)


def _refit_pad(op: Op) -> None:
    lows, highs = (list(attributes.array(op[name])) for name in ("static_low", "static_high"))
    for axis, (old, new) in enumerate(zip(shape_of(op.operands[0].type), shape_of(op.result.type), strict=True)):
        if 0 < old <= new and DYNAMIC not in (lows[axis], highs[axis]):
            lows[axis] = min(lows[axis], new - old)
            highs[axis] = new - old - lows[axis]
    edit_list(op, "static_low", lambda _: lows)
    edit_list(op, "static_high", lambda _: highs)


PAD = Axes(drop=_drop_from_pad, refit=_refit_pad, settle=_settling(1, "static_low", "static_high"), loose=True)


def _apart(op: Op, axis: int | None = None) -> Labels:
    """Each value has a label of its own for this axis, or for all."""
    own = itertools.count(-1, -1)
    shapes = [shape_of(value.type) for value in (*op.operands, *op.results)]
    return shaped_only(op, [[next(own) if axis in (i, None) else i for i in range(len(each))] for each in shapes])


def drop_from_number(name: str) -> Callable[[Op, int], None]:
    """For an op that names one axis in this attribute."""

    def drop(op: Op, label: int) -> None:
        axis = attributes.integer(op[name])
        assign(op, name, f"{axis - (axis > label >= 0)} : i64")

    return drop


APART = RESHAPE = Axes(_apart)
CONCAT = Axes(lambda op: _apart(op, attributes.integer(op["dim"])), drop_from_number("dim"))


def _regrouped(op: Op) -> Labels:
    groups = attributes.groups(op["reassociation"])
    wide, narrow = range(max(rank_of(op, 0), len(shape_of(op.result.type)))), list[int]()
    narrow += [group[0] if len(group) == 1 else -1 - i for i, group in enumerate(groups)]
    return [narrow, wide] if op.get("static_output_shape") else [wide, narrow]


def _drop_from_groups(op: Op, label: int) -> None:
    old = attributes.groups(op["reassociation"])
    groups = [[axis - (axis > label >= 0) for axis in group if axis != label] for group in old]
    assign(op, "reassociation", str([group for i, group in enumerate(groups) if group and label != -1 - i]))
    if label >= 0 and op.get("static_output_shape"):
        omit_mixed(op, ["static_output_shape"], label, 1)


def _refit_groups(op: Op) -> None:
    edit_list(op, "static_output_shape", lambda old: _static(old, shape_of(op.result.type)))


def _static(old: Sequence[int], shape: Sequence[int]) -> list[int]:
    return [before if before == DYNAMIC or not size else size for before, size in zip(old, shape, strict=False)]


COLLAPSE = Axes(_regrouped, _drop_from_groups)
EXPAND = Axes(
    _regrouped, _drop_from_groups, _refit_groups, _settling(1, "static_output_shape", sizes_of=lambda op: op.result)
)


def _slice(whole: int) -> Axes:
    """For an op that has the whole tensor as this operand."""

    def part_of(op: Op) -> Value:
        return op.operands[0] if whole else op.result

    def labels(op: Op) -> Labels:
        axes, kept = range(rank_of(op, whole)), kept_axes(op, part_of(op))
        return [kept, axes, axes] if whole else [axes, kept]

    def refit(op: Op) -> None:
        offsets, sizes, steps = (list(attributes.array(op[name])) for name in LISTS)
        shape = shape_of(part_of(op).type)
        wide = [axis for axis, size in enumerate(sizes) if size != 1]
        for axis, size in zip(range(len(sizes)) if len(shape) == len(sizes) else wide, shape, strict=False):
            sizes[axis] = _static([sizes[axis]], [size])[0]
        for axis, extent in enumerate(shape_of(op.operands[whole].type)):
            if extent and sizes[axis] > 0:
                steps[axis] = min(steps[axis], max(1, (extent - 1) // max(1, sizes[axis] - 1)))
                offsets[axis] = min(offsets[axis], max(0, extent - 1 - (sizes[axis] - 1) * max(1, steps[axis])))
        for name, items in zip(LISTS, (offsets, sizes, steps), strict=True):
            assign(op, name, attributes.array_text(items, "i64"))

    return Axes(
        labels,
        lambda op, label: omit_mixed(op, LISTS, label, whole + 1),
        refit,
        _settling(whole + 1, *LISTS, sizes_of=part_of),
        loose=True,
    )


EXTRACT_SLICE, INSERT_SLICE = _slice(0), _slice(1)


def packing(*, plain: int) -> Axes:
    """For an op that has the plain shape as this one of its first two operands."""

    def labels(op: Op) -> Labels:
        axes, tiled = range(rank_of(op, plain)), attributes.array(op["inner_dims_pos"])
        order = attributes.array(op.get("outer_dims_perm") or "") or axes
        packed = [-1 - axis if axis in tiled else axis for axis in order] + [-1 - len(axes) - i for i in tiled]
        return [packed, axes, axes] if plain else [axes, packed, packed]

    def drop(op: Op, label: int) -> None:
        for name in ("inner_dims_pos", "outer_dims_perm") if label >= 0 else ():
            renumber(op, name, label)

    return Axes(labels, drop)
