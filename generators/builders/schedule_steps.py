"""The steps of a transform schedule on a structured op. Each declines an op for which it would not be legal.

No step cuts a reduction across threads, or pads one with a value that counts. Sizes seldom divide their loops.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...oracle.execution.literals import scalar_text
from ...oracle.execution.registry import entry_of, is_pure
from ...oracle.ir import Block, Op, Value
from ...oracle.ir.affine import Input
from ...oracle.ir.types import element_of, float_width
from ...oracle.models.schedules import takes_zeros
from ..core.unit import Unit
from .tensor_chains import listed

ANY = "!transform.any_op"
_MARK = "fuzz.target"


class Focus(NamedTuple):
    """The op that the next step gets, as far as we can tell what has become of it."""

    handle: Value
    op: Op
    name: str
    extents: Sequence[int]
    """The most that each loop may have."""
    parallel: Sequence[bool]
    order: Sequence[int]
    """The place that each loop has in `op`."""
    is_static: bool
    loop: Value | None = None
    """The innermost that tiling has put around it."""

    @property
    def has_plain_maps(self) -> bool:
        structure = entry_of(self.op.name).structure
        rows = [each.results for each in structure(self.op).maps] if structure else []
        return all(all(isinstance(each, Input) for each in row) and len(set(row)) == len(row) for row in rows)


class Schedule:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.choices, self.block = unit, unit.choices, Block([ANY])

    def emit(self, name: str, operands: Sequence[Value], results: int | Sequence[str], **props: str) -> list[Value]:
        types = [ANY] * results if isinstance(results, int) else results
        name = f"transform.{name}" if "." in name else f"transform.structured.{name}"
        return self.block.append(Op(name, operands, types, dict(sorted(props.items())))).results

    def match(self, op: Op, type: str = ANY) -> Value:
        op.attrs = {**op.attrs, _MARK: op.attrs.get(_MARK, f"{self.unit.fresh_number()} : i64")}
        return self.emit("match", self.block.args, [type], op_attrs=f"{{{_MARK} = {op.attrs[_MARK]}}}")[0]

    def functions(self) -> Value:
        return self.emit("match", self.block.args, 1, ops='["func.func"]')[0]

    def sizes(self, allowed: Sequence[bool]) -> list[int]:
        """At least one is not zero, if any may be."""
        sizes = [self.choices.pick((2, 3, 0, 1, 2)) * each for each in allowed]
        if any(allowed) and not any(sizes):
            sizes[allowed.index(True)] = 2
        return sizes

    def order(self, count: int) -> list[int]:
        return self.choices.shuffled(range(count)) if self.choices.chance(0.3) else []


Step = Callable[[Schedule, Focus], Focus | bool]
"""Gives the op to go on with, or else whether it has added anything."""
STEPS: dict[str, Step] = {}
WEIGHTS: dict[str, int] = {}


def _step(name: str, weight: int = 1) -> Callable[[Step], Step]:
    def register(step: Step) -> Step:
        STEPS[f"schedule-{name}"], WEIGHTS[f"schedule-{name}"] = step, weight
        return step

    return register


def _tiled(focus: Focus, handle: Value, sizes: Sequence[int], loop: Value | None) -> Focus:
    pairs = list(zip(focus.extents, sizes, strict=True))
    divides = all(not size or size >= extent or extent % size == 0 for extent, size in pairs)
    extents = [min(extent, size or extent) for extent, size in pairs]
    return focus._replace(handle=handle, extents=extents, is_static=focus.is_static and divides, loop=loop)


@_step("tile", 6)
def tile(schedule: Schedule, focus: Focus) -> Focus | bool:
    sizes = schedule.sizes([True] * len(focus.extents))
    if not sizes or schedule.unit.newest > 22:
        return False
    props = {"scalable_sizes": f"array<i1: {', '.join(['false'] * len(sizes))}>", "static_sizes": listed(sizes)}
    props |= {"interchange": listed(order)} if all(sizes) and (order := schedule.order(len(sizes))) else {}
    types = [ANY, *['!transform.op<"scf.for">'] * sum(map(bool, sizes))]
    tiled, *loops = schedule.emit("tile_using_for", [focus.handle], types, **props)
    return _tiled(focus, tiled, sizes, loops[-1])


@_step("threads", 3)
def _threads(schedule: Schedule, focus: Focus) -> Focus | bool:
    if not any(sizes := schedule.sizes(focus.parallel)):
        return False
    is_count = schedule.choices.chance(0.4)
    props = {"static_num_threads" if is_count else "static_tile_sizes": listed(sizes)}
    tiled, loop = schedule.emit(
        "tile_using_forall", [focus.handle], 2, operandSegmentSizes="array<i32: 1, 0, 0, 0, 0>", **props
    )
    return focus._replace(handle=tiled, is_static=False, loop=loop) if is_count else _tiled(focus, tiled, sizes, loop)


@_step("fuse", 4)
def _fuse(schedule: Schedule, focus: Focus) -> Focus | bool:
    sizes, unit = schedule.sizes(focus.parallel), schedule.unit
    if not any(sizes) or focus.loop or unit.release < 22 <= unit.newest or unit.newest > 22:
        return False
    props = {"tile_sizes": str(sizes)}
    if unit.release >= 22:
        props = {"operandSegmentSizes": "array<i32: 1, 0, 0>", "static_tile_sizes": listed(sizes)}
        props |= {"apply_cleanup": ""} if schedule.choices.chance(0.3) else {}
    schedule.emit("fuse", [focus.handle], 1 + sum(map(bool, sizes)), **props)
    return True


@_step("fuse-producer", 6)
def _fuse_producer(schedule: Schedule, focus: Focus) -> Focus | bool:
    """Only into threads: in a loop of reductions, the init's producer would start again on each trip."""
    producers = [each.op for each in focus.op.operands if each.op and entry_of(each.op.name).structure]
    if not (focus.loop and focus.loop.type == ANY and producers):
        return False
    schedule.emit("fuse_into_containing_op", [schedule.match(schedule.choices.pick(producers)), focus.loop], 2)
    return True


@_step("loop", 3)
def _loop(schedule: Schedule, focus: Focus) -> Focus | bool:
    if not focus.loop or focus.loop.type == ANY:
        return False
    if schedule.choices.chance(0.5):
        schedule.emit("loop.unroll", [focus.loop], 0, factor=f"{schedule.choices.between(2, 3)} : i64")
    else:
        schedule.emit("loop.peel", [focus.loop], 2)
    return True


def _may_pad(focus: Focus) -> list[bool]:
    """For each loop, whether trips on zeros would be harmless."""
    is_total = all(is_pure(op) and entry_of(op.name).divisor is None for op in focus.op.regions[0].entry.ops)
    return [
        is_total and (each or takes_zeros(focus.op, loop))
        for each, loop in zip(focus.parallel, focus.order, strict=True)
    ]


@_step("pad", 3)
def _pad(schedule: Schedule, focus: Focus) -> Focus | bool:
    sizes = schedule.sizes(_may_pad(focus))
    if not any(sizes) or not focus.has_plain_maps:
        return False
    elements = [element_of(each.type) for each in focus.op.operands]
    props = {
        "copy_back_op": schedule.choices.pick(
            ('"none"', '"bufferization.materialize_in_destination"', '"linalg.copy"')
        ),
        "padding_dimensions": str([loop for loop, size in enumerate(sizes) if size]),
        "padding_values": f"[{', '.join(scalar_text(0.0 if float_width(each) else 0, each) for each in elements)}]",
        "static_pad_to_multiple_of": listed([size for size in sizes if size]),
    }
    padded = schedule.emit("pad", [focus.handle], 3, **props)[0]
    extents = [math.ceil(extent / (size or 1)) * (size or 1) for extent, size in zip(focus.extents, sizes, strict=True)]
    return focus._replace(handle=padded, extents=extents, loop=None)


@_step("pack", 2)
def _pack(schedule: Schedule, focus: Focus) -> Focus | bool:
    sizes = schedule.sizes(_may_pad(focus))
    if not any(sizes) or not focus.has_plain_maps:
        return False
    schedule.emit("pack", [focus.handle], 1, static_packed_sizes=listed(sizes))
    return True


@_step("vectorize", 6)
def _vectorize(schedule: Schedule, focus: Focus) -> Focus | bool:
    """With masks, where it has more lanes than trips."""
    is_window = "_1d" in focus.name or "_nwc_" in focus.name or "_ncw_" in focus.name
    if not is_pure(focus.op) or not (focus.has_plain_maps or (is_window and focus.is_static)):
        return False
    props: dict[str, str] = {}
    if focus.extents and not is_window and (not focus.is_static or schedule.choices.chance(0.6)):
        sizes = [extent + schedule.choices.pick((0, 1, 0, 2)) for extent in focus.extents]
        props = {
            "scalable_sizes": f"array<i1: {', '.join(['false'] * len(sizes))}>",
            "static_vector_sizes": listed(sizes),
        }
    schedule.emit(
        "vectorize", [focus.handle], 0, **props, **{"vectorize_nd_extract": ""} if schedule.choices.chance(0.5) else {}
    )
    return True


@_step("split", 2)
def _split(schedule: Schedule, focus: Focus) -> Focus | bool:
    unit = schedule.unit
    if not focus.extents or unit.release < 20 <= unit.newest:
        return False
    loop = schedule.choices.below(len(focus.extents))
    if focus.extents[loop] < 2 or not focus.is_static:
        return False
    props = {
        "dimension": f"{loop} : i64",
        "static_chunk_sizes": f"{schedule.choices.between(1, focus.extents[loop] - 1)} : i64",
    }
    schedule.emit("split", [focus.handle], 1 + (unit.release < 20), **props)
    return True


@_step("split-reduction", 8)
def _split_reduction(schedule: Schedule, focus: Focus) -> Focus | bool:
    reductions = [extent for extent, each in zip(focus.extents, focus.parallel, strict=True) if not each]
    factors = [n for n in (2, 3) if len(reductions) == 1 and reductions[0] % n == 0]
    if not (factors and focus.is_static and len(focus.op.results) == 1 and focus.has_plain_maps):
        return False
    props = {"split_factor": f"{factors[0]} : i64", "insert_split_dimension": "0 : i64"}
    props |= schedule.choices.pick(({}, {}, {"inner_parallel": ""}, {"use_scaling_algorithm": ""}))
    schedule.emit("split_reduction", [focus.handle], 4, **props)
    return True


@_step("tile-reduction", 6)
def _tile_reduction(schedule: Schedule, focus: Focus) -> Focus | bool:
    sizes, unit = schedule.sizes([not each for each in focus.parallel]), schedule.unit
    if not (any(sizes) and len(focus.op.results) == 1 and focus.has_plain_maps) or unit.release < 21 <= unit.newest:
        return False
    if sum(map(bool, sizes)) == 1 and schedule.choices.chance(0.4):
        schedule.emit("tile_reduction_using_forall", [focus.handle], 4, num_threads=listed(sizes))
    else:
        schedule.emit(
            "tile_reduction_using_for",
            [focus.handle],
            4,
            tile_sizes=str(sizes) if unit.release >= 21 else listed(sizes),
        )
    return True


@_step("interchange", 2)
def _interchange(schedule: Schedule, focus: Focus) -> Focus | bool:
    """A named op becomes a generic one instead."""
    if focus.name != "linalg.generic":
        return focus.name != "linalg.map" and focus._replace(
            handle=schedule.emit("generalize", [focus.handle], 1)[0], name="linalg.generic"
        )
    if len(order := schedule.choices.shuffled(range(len(focus.extents)))) < 2:
        return False
    (handle,) = schedule.emit("interchange", [focus.handle], 1, iterator_interchange=listed(order))
    extents, parallel = [focus.extents[i] for i in order], [focus.parallel[i] for i in order]
    return focus._replace(handle=handle, extents=extents, parallel=parallel, order=[focus.order[i] for i in order])


@_step("rewrite", 12)
def _rewrite(schedule: Schedule, focus: Focus) -> Focus | bool:
    """Those that take only certain ops."""
    name = focus.name.removeprefix("linalg.")
    options = [("transpose_matmul", 1)] * (name in ("matmul", "batch_matmul"))
    options += [("transpose_conv2d", 1)] * name.startswith("conv_2d_nhwc_fhwc")
    if focus.is_static and name in (
        "conv_2d_nhwc_hwcf",
        "conv_2d_nhwc_fhwc",
        "conv_2d_nchw_fchw",
        "depthwise_conv_2d_nhwc_hwc",
    ):
        options.append(("convert_conv2d_to_img2col", 2))
    if options:
        chosen, results = schedule.choices.pick(options)
        schedule.emit(chosen, [focus.handle], results)
    return bool(options)
