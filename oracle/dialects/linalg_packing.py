"""`pack` and `unpack`, which were tensor ops up to 20. Both pair each place of a packed shape with one of a plain."""

from collections.abc import Iterator, Sequence

from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect
from ..execution.stops import Inconclusive, Misfit, Undefined
from ..execution.values import Operands, points
from ..ir import Op, attributes
from . import tensor_axes as axes
from .holders import Holder
from .lanes import Point, on_shapes
from .slices import agree, known

_DROPS_PADDING = Reason(Why.GAP_IN_THE_DOCS, "an unpack of a dynamic size that drops padding")


def packed_sizes(plain: Sequence[int], tiled: Sequence[int], tiles: Sequence[int], order: Sequence[int]) -> list[int]:
    divisors = dict(zip(tiled, tiles, strict=True))
    outer = [-(-size // divisors[axis]) if axis in divisors else size for axis, size in enumerate(plain)]
    return [*(outer[axis] for axis in order or range(len(plain))), *tiles]


def _pairs(machine: Machine, op: Op, plain: Holder, packed: Holder, dynamic: Operands) -> Iterator[tuple[Point, Point]]:
    """Each place of the packed shape, and the plain one, which lies outside where there is padding."""
    tiled, tiles = (
        attributes.array(op["inner_dims_pos"]),
        attributes.mixed(op["static_inner_tiles"], iter(known(dynamic))),
    )
    order = attributes.array(op.get("outer_dims_perm") or "") or range(len(plain.sizes))
    for tile in tiles:
        if tile < 1:
            raise Misfit("a tile that is not positive", tile, 2)
    wanted = packed_sizes(plain.sizes, tiled, tiles, order)
    agree(packed.sizes[len(order) :], tiles, "tiles that differ from the packed tensor's")
    if any(map(int.__gt__, packed.sizes, wanted)) and all(map(int.__ge__, packed.sizes, wanted)):
        machine.run.unusable = Reason(Why.GAP_IN_THE_DOCS, "a packed tensor with tiles to spare")
    else:
        agree(packed.sizes, wanted, "a packed tensor of the wrong size")
    machine.burn(len(points(packed.sizes)))
    for place in points(packed.sizes):
        point = dict(zip(order, place, strict=False))
        for axis, tile, within in zip(tiled, tiles, place[len(order) :], strict=True):
            point[axis] = point[axis] * tile + within
        yield place, tuple(point[axis] for axis in range(len(order)))


def _holders(machine: Machine, op: Op, operands: Operands) -> list[Holder]:
    return [Holder(machine, op.operands[i], operands[i]) for i in range(2)]


def pack(machine: Machine, op: Op, operands: Operands) -> Operands:
    source, target = _holders(machine, op, operands)
    has_padding = attributes.array(op["operandSegmentSizes"])[2]
    for place, point in _pairs(machine, op, source, target, operands[2 + has_padding :]):
        if not (has_padding or source.has(point)):
            raise Undefined("a tile that is not full, and no padding")
        target.write(place, source.read(point) if source.has(point) else operands[2])
    return target.results()


def unpack(machine: Machine, op: Op, operands: Operands) -> Operands:
    source, target = _holders(machine, op, operands)
    if source.memref and target.memref and source.memref.buffer is target.memref.buffer:
        raise Inconclusive("overlapping copy")
    for place, point in _pairs(machine, op, target, source, operands[2:]):
        if target.has(point):
            target.write(point, source.read(place))
        elif any(
            static is None and index >= size
            for static, index, size in zip(target.shape, point, target.sizes, strict=True)
        ):
            machine.run.unusable = _DROPS_PADDING
    return target.results()


for _dialect in ("tensor", "linalg"):
    for _meaning in (pack, unpack):
        on_shapes(
            f"{_dialect}.{_meaning.__name__}",
            effects=Effect.READ | Effect.WRITE,
            only_on_memrefs=True,
            family=_meaning.__name__,
            axes=axes.packing(plain=int(_meaning is unpack)),
        )(_meaning)
