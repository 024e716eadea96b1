"""For reduction: the dimensions that one loop of a structured op indexes belong together, and go with it."""

from collections.abc import Callable, Sequence

from ..execution.registry import Axes, Structure
from ..ir import Op, attributes
from ..ir.affine import AffineMap, Expr, Input, substitute
from ..ir.edits import assign, edit_list, renumber
from .tensor_axes import drop_from_number, index_before
from .vector_axes import Labels, rank_of, shaped_only

ALONG_ONE = Axes(lambda op: [range(rank_of(op, 0))] * 3, drop_from_number("dimension"))


def set_maps(op: Op, maps: Sequence[AffineMap]) -> None:
    assign(op, "indexing_maps", f"[{', '.join(map(str, maps))}]")


def _labels(maps: Sequence[AffineMap]) -> list[list[int]]:
    """A dimension that no loop indexes alone has a negative one of its own."""
    return [
        [
            each.position if isinstance(each, Input) else -1 - axis * len(maps) - i
            for axis, each in enumerate(map_.results)
        ]
        for i, map_ in enumerate(maps)
    ]


def _drop_from_maps(op: Op, maps: Sequence[AffineMap], label: int) -> None:
    loops = maps[0].inputs - (label >= 0)
    new: dict[Expr, Expr] = {Input(i): Input(i - 1) if i > label else 0 for i in range(label, loops + 1) if label >= 0}
    rows = [
        [substitute(result, new) for result, own in zip(map_.results, labels, strict=True) if own != label]
        for map_, labels in zip(maps, _labels(maps), strict=True)
    ]
    set_maps(op, [AffineMap(loops, loops, tuple(row)) for row in rows])


def _drop_loop(op: Op, loop: int) -> None:
    if kinds := op.get("iterator_types"):
        assign(op, "iterator_types", f"[{', '.join(k for i, k in enumerate(attributes.items(kinds)) if i != loop)}]")
    renumber(op, "dimensions", loop)
    if order := attributes.array(op.get("permutation") or ""):
        edit_list(op, "permutation", lambda old: [axis - (axis > order[loop]) for axis in old if axis != order[loop]])
    for index in [each for each in op.regions[0].entry.ops if each.name == "linalg.index"]:
        if (own := attributes.integer(index["dim"])) == loop:
            index.result.replace_with(index_before(index, 0))
            index.erase()
        else:
            assign(index, "dim", f"{own - (own > loop)} : i64")


def of_loops(structure: Callable[[Op], Structure]) -> Axes:
    def labels(op: Op) -> Labels:
        maps, inputs, _ = structure(op)
        return shaped_only(op, [*_labels(maps), *_labels(maps)[inputs:]])

    def drop(op: Op, label: int) -> None:
        if op.get("indexing_maps"):
            _drop_from_maps(op, structure(op).maps, label)
        if label >= 0:
            _drop_loop(op, label)

    return Axes(labels, drop)
