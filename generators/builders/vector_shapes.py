"""The vector ops that move lanes. Each looks at its operand's op, and matches that or misses it by one."""

import math
from collections.abc import Sequence

from ...oracle.execution.values import points
from ...oracle.ir import Value, attributes
from ...oracle.ir.types import element_of, float_width, int_width, vector_type
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.vector import MOST_LANES, Scalable, Shape, fresh_mask, has_one_form, is_fixed, lanes_of, vector, vectors_of
from .chains import any_size, listed, made_by, near, or_its_lane, other, shaped_or_scalar, step, versioned


def _earlier_shapes(value: Value) -> list[Shape]:
    """Of the vectors that it is made from, two ops back."""
    ops = [op for op in (value.op, *(each.op for each in value.op.operands)) if op] if value.op else []
    return [lanes_of(each.type) for op in ops for each in op.operands if vector_type(each.type)]


def _earlier_place(value: Value) -> Sequence[int]:
    """Where the op before it has put or taken something. It looks through one transposition."""
    op = value.op.operands[0].op if value.op and made_by(value, "transpose") else value.op
    return attributes.integers(text) if op and (text := op.get("static_position") or op.get("offsets")) else ()


def _grown(ctx: Context, shape: Shape, count: int) -> Shape:
    for _ in range(count):
        size = any_size(ctx)
        shape = (size if size * math.prod(shape) <= MOST_LANES else 1, *shape)[-4:]
    return shape


@step("vector-broadcast")
def broadcast(ctx: Context, value: Value) -> None:
    value = or_its_lane(ctx, value)
    old = lanes_of(value.type)
    stretched = tuple(any_size(ctx) if n == 1 and is_fixed([n]) and ctx.choices.chance(0.5) else n for n in old)
    new = _grown(
        ctx,
        stretched if math.prod(stretched) <= MOST_LANES else old,
        ctx.choices.pick((1, 1, 2, 0 if stretched != old else 1, 0)),
    )
    for earlier in _earlier_shapes(value)[:1] if is_fixed(old) and ctx.choices.chance(0.4) else ():
        fits = all(a in (1, b) for a, b in zip(old[::-1], earlier[::-1], strict=False))
        new = earlier if fits and len(earlier) >= len(old) and is_fixed(earlier) else new
    ctx.emit("vector.broadcast", (value,), (vector(new, element_of(value.type)),))


def _index_below(ctx: Context, size: int) -> Value:
    return ctx.arith("remui", ctx.unknown("index"), ctx.constant(size, "index"))


def _position(ctx: Context, wanted: Sequence[int], shape: Sequence[int]) -> tuple[dict[str, str], list[Value]]:
    static, dynamic = near(ctx, wanted, [size - 1 for size in shape]), list[Value]()
    for axis, size in enumerate(shape):
        if ctx.option("dynamic-positions", 0.35):
            index = ctx.constant(static[axis], "index") if ctx.choices.chance(0.3) else None
            dynamic.append(index or _index_below(ctx, size))
            static[axis] = attributes.DYNAMIC
        elif ctx.unit.release >= 21 and ctx.option("poison-lanes", 0.1):
            static[axis] = -1
    return {"static_position": attributes.array_text(static, "i64")}, dynamic


def _depth(ctx: Context, wanted: Sequence[int], rank: int) -> int:
    """How many indices a position has."""
    return min(
        rank, ctx.choices.pick((rank, 1, len(wanted) or 1, len(wanted) or rank, rank - 1 or 1, rank - 1 or 1, 1, 2))
    )


def _extract(ctx: Context, value: Value, wanted: Sequence[int], depth: int) -> Value:
    shape = lanes_of(value.type)
    props, dynamic = _position(ctx, wanted, shape[:depth])
    return ctx.emit(
        "vector.extract", (value, *dynamic), (shaped_or_scalar(shape[depth:], element_of(value.type)),), props
    ).result


@step("vector-extract")
def extract(ctx: Context, value: Value) -> None:
    wanted, rank = _earlier_place(value), len(lanes_of(value.type))
    if rank or ctx.unit.release >= 20:
        _extract(ctx, value, wanted, max(0, _depth(ctx, wanted, rank)))


@step("vector-insert", 1)
def insert(ctx: Context, value: Value) -> None:
    """The value as the piece, or as what a piece goes into."""
    piece, wanted = or_its_lane(ctx, value), _earlier_place(value)
    shape = lanes_of(piece.type)
    if piece is not value or (len(shape) < 4 and ctx.choices.chance(0.4)):
        homes = [
            each for each in _earlier_shapes(piece) if each[len(each) - len(shape) :] == shape and each[len(shape) :]
        ]
        is_back = homes and is_fixed((*homes[0], *shape)) and ctx.choices.chance(0.6)
        target = other(ctx, homes[0] if is_back else _grown(ctx, shape, ctx.choices.pick((1, 1, 2))), piece)
        wanted = _earlier_place(piece)
    else:
        target = value
        piece = ctx.value(shaped_or_scalar(shape[_depth(ctx, wanted, len(shape)) :], element_of(value.type)))
    outer = lanes_of(target.type)
    props, dynamic = _position(ctx, wanted, outer[: len(outer) - len(lanes_of(piece.type))])
    ctx.emit("vector.insert", (piece, target, *dynamic), (target.type,), props)


@step("vector-fill", 1, 3, fixed=True)
def fill(ctx: Context, value: Value) -> None:
    """Inserts that leave no lane of it, or one."""
    shape = lanes_of(value.type)
    depth = len(shape) if math.prod(shape) <= 4 else 1
    places = list(points(shape[:depth]))[:: ctx.choices.pick((1, -1))]
    if ctx.choices.chance(0.3):
        places[ctx.choices.below(len(places))] = ctx.choices.pick(places)
    for place in places:
        piece = ctx.value(shaped_or_scalar(shape[depth:], element_of(value.type)))
        props = {"static_position": attributes.array_text(place, "i64")}
        value = ctx.emit("vector.insert", (piece, value), (value.type,), props).result


@step("vector-elementop", 0, 1, until=21)
def element_op(ctx: Context, value: Value) -> None:
    shape, element = lanes_of(value.type), element_of(value.type)
    place = [ctx.constant(ctx.choices.below(size), ctx.choices.pick(("i32", "index"))) for size in shape]
    if ctx.choices.chance(0.5):
        ctx.emit("vector.extractelement", (value, *place), (element,))
    else:
        ctx.emit("vector.insertelement", (ctx.value(element), value, *place), (value.type,))


@step("vector-slice", 1, fixed=True)
def extract_strided_slice(ctx: Context, value: Value) -> None:
    """Its lists may name only the leading dimensions."""
    shape, put = lanes_of(value.type), made_by(value, "insert_strided_slice")
    count = len(shape) if ctx.choices.chance(0.55) else ctx.choices.between(1, len(shape))
    piece = lanes_of(put.operands[0].type) if put else ()
    wanted = [size - 1 for size in (1,) * (len(shape) - len(piece)) + piece] if put else []
    sizes = [1 + less for less in near(ctx, wanted, [size - 1 for size in shape[:count]])]
    offsets = near(ctx, _earlier_place(value), list(map(int.__sub__, shape, sizes)))
    props = {"offsets": listed(offsets), "sizes": listed(sizes), "strides": listed([1] * count)}
    ctx.emit(
        "vector.extract_strided_slice", (value,), (vector((*sizes, *shape[count:]), element_of(value.type)),), props
    )


@step("vector-put-slice", 1, fixed=True)
def insert_strided_slice(ctx: Context, value: Value) -> None:
    shape, choices = lanes_of(value.type), ctx.choices
    if (taken := made_by(value, "extract_strided_slice")) and choices.chance(0.6):
        piece, target = value, taken.operands[0] if choices.chance(0.5) else ctx.value(taken.operands[0].type)
    elif choices.chance(0.5) and math.prod(shape) <= 8:
        larger = tuple(size + choices.below(2) for size in shape)
        piece, target = value, other(ctx, _grown(ctx, larger, choices.pick((0, 0, 1))), value)
    else:
        smaller = [choices.between(1, size) for size in shape[choices.pick((0, 0, choices.below(len(shape)))) :]]
        piece, target = other(ctx, smaller, value), value
    inner, outer = lanes_of(piece.type), lanes_of(target.type)
    offsets = near(ctx, _earlier_place(value), list(map(int.__sub__, outer, (1,) * (len(outer) - len(inner)) + inner)))
    props = {"offsets": listed(offsets), "strides": listed([1] * len(inner))}
    ctx.emit("vector.insert_strided_slice", (piece, target), (target.type,), props)


@step("vector-transpose")
def transpose(ctx: Context, value: Value) -> None:
    shape, before = lanes_of(value.type), made_by(value, "transpose")
    order = ctx.choices.shuffled(range(len(shape)))
    if before and ctx.choices.chance(0.3):
        order = sorted(order, key=attributes.array(before["permutation"]).__getitem__)
    elif order == sorted(order) and ctx.choices.chance(0.85):
        if len(order) < 2:
            return
        order[-2:] = order[:-3:-1]
    type = vector([shape[axis] for axis in order], element_of(value.type))
    ctx.emit("vector.transpose", (value,), (type,), {"permutation": attributes.array_text(order, "i64")})


def _regrouped(ctx: Context, shape: Shape) -> Shape:
    """One step of collapsing or expanding, which all releases allow."""
    choices, axis = ctx.choices, ctx.choices.below(len(shape))
    if shape[axis + 1 :] and is_fixed(shape[axis : axis + 2]) and (choices.chance(0.5) or len(shape) == 4):
        return (*shape[:axis], shape[axis] * shape[axis + 1], *shape[axis + 2 :])
    if not shape or len(shape) == 4:
        return shape or (1,)
    if not is_fixed(shape[axis : axis + 1]):
        return (*shape[:axis], 1, *shape[axis:])
    factor = choices.pick([n for n in range(1, shape[axis] + 1) if shape[axis] % n == 0])
    return (*shape[:axis], factor, shape[axis] // factor, *shape[axis + 1 :])


@step("vector-shape-cast")
def shape_cast(ctx: Context, value: Value) -> None:
    old, choices = lanes_of(value.type), ctx.choices
    new = _regrouped(ctx, old)
    if is_fixed(old) and choices.chance(0.25) and (old or ctx.unit.release) and 1 in old:
        new = tuple(size for size in old if size > 1)
    elif is_fixed(old) and ctx.unit.release >= 21 and choices.chance(0.3):  # only its unit dimensions change
        sizes = [size for size in old if size > 1]
        for _ in range(min(4 - len(sizes), choices.pick((1, 1, 2)))):
            sizes.insert(choices.below(len(sizes) + 1), 1)
        new = tuple(sizes)
    elif is_fixed(old) and ctx.unit.release >= 21 and choices.chance(0.5):
        alike = [each for each in _earlier_shapes(value) if math.prod(each) == math.prod(old) and is_fixed(each)]
        new = choices.pick([*alike, tuple(choices.shuffled(old)), _regrouped(ctx, new)])
    ctx.emit("vector.shape_cast", (value,), (vector(new, element_of(value.type)),))


@step("vector-shuffle", 0, 3, fixed=True)
def shuffle(ctx: Context, value: Value) -> None:
    """Folds look for one operand whole, for an interleaving and for a single row."""
    if not has_one_form(ctx):
        return
    choices, shape = ctx.choices, lanes_of(value.type)
    second = other(ctx, (any_size(ctx), *shape[1:]) if shape and choices.chance(0.3) else shape, value)
    operands = [value, second][:: choices.pick((1, 1, -1))]
    left, right = ((*lanes_of(each.type), 1)[0] for each in operands)
    woven = [row for pair in zip(range(left), range(left, left + right), strict=False) for row in pair]
    wanted = choices.pick(([], [], range(left), range(left, left + right), woven))
    count = len(wanted) or choices.between(1, 3)
    rows = near(ctx, wanted, [left + right - 1] * min(count, max(1, MOST_LANES // math.prod(shape[1:]))))
    rows = [-1 if ctx.unit.release >= 20 and ctx.option("poison-lanes", 0.2) else row for row in rows]
    type = vector((len(rows), *shape[1:]), element_of(value.type))
    ctx.emit("vector.shuffle", operands, (type,), {"mask": versioned(ctx, rows)})


def _with_last(shape: Shape, size: int) -> Shape:
    return (*shape[:-1], size if is_fixed(shape[-1:]) else Scalable(size))


@step("vector-interleave", 0, 3)
def interleave(ctx: Context, value: Value) -> None:
    shape, halves = lanes_of(value.type), made_by(value, "deinterleave")
    if math.prod(shape) <= MOST_LANES // 2:
        pair = halves.results if halves else [value, ctx.value(value.type)]
        type = vector(_with_last(shape, 2 * (1, *shape)[-1]), element_of(value.type))
        ctx.emit("vector.interleave", pair[:: ctx.choices.pick((1, 1, -1))], (type,))


@step("vector-deinterleave", 1)
def deinterleave(ctx: Context, value: Value) -> None:
    if (shape := lanes_of(value.type))[-1] % 2 == 0:
        ctx.emit(
            "vector.deinterleave", (value,), [vector(_with_last(shape, shape[-1] // 2), element_of(value.type))] * 2
        )


@step("vector-bitcast", fixed=True)
def bitcast(ctx: Context, value: Value) -> None:
    shape, old = lanes_of(value.type), element_of(value.type)
    bits = (1, *shape)[-1] * (float_width(old) or int_width(old))
    before = [element_of(op.operands[0].type)] * 3 if (op := made_by(value, "bitcast")) else []
    widths = [
        (each, float_width(each) or int_width(each)) for each in (*before, "i8", "i16", "i32", "i64", "f16", "f32")
    ]
    fitting = [(each, bits // width) for each, width in widths if bits % width == 0 and (shape or bits == width)]
    if fitting := [(each, size) for each, size in fitting if size * math.prod(shape[:-1]) <= MOST_LANES]:
        new, size = ctx.choices.pick(fitting)
        ctx.emit("vector.bitcast", (value,), (vector((*shape[:-1], size) if shape else (), new),))


@step("vector-elements", 1, 3, fixed=True)
def elements(ctx: Context, value: Value) -> None:
    """Some of its lanes, in order or nearly, made into a vector again."""
    choices, shape, element = ctx.choices, lanes_of(value.type), element_of(value.type)
    depth = next(depth for depth in range(len(shape) + 1) if math.prod(shape[depth:]) <= 6)
    depth = choices.between(depth, max(depth, len(shape) - 1))
    row, mark = [choices.below(size) for size in shape[:depth]], len(ctx.scope)
    places = [(*row, *point) for point in points(shape[depth:])]
    if ctx.unit.release >= 21 and choices.chance(0.35):
        every = ctx.emit("vector.to_elements", (value,), [element] * math.prod(shape)).results
        lanes = [every[points(shape).index(place)] for place in places]
    elif ctx.option("dynamic-positions", 0.6):
        lanes = (
            [_extract(ctx, value, place, len(shape)) for place in places]
            if not row
            else _of_any_row(ctx, value, places)
        )
    else:
        lanes = [_lane(ctx, value, place) for place in places]
    ctx.withdraw(mark)
    if choices.chance(0.3):
        lanes[choices.below(len(lanes))] = choices.pick(lanes) if choices.chance(0.6) else ctx.value(element)
    new = choices.pick((shape[depth:], (len(lanes),), shape[depth:][::-1], (1, *shape[depth:])))
    ctx.emit("vector.from_elements", lanes, (vector(new, element),))


def _of_any_row(ctx: Context, value: Value, places: Sequence[Shape]) -> list[Value]:
    """Each from the row that one of two indices picks."""
    rows = [_index_below(ctx, lanes_of(value.type)[0]) for _ in range(ctx.choices.between(1, 2))]
    return [_lane(ctx, value, (attributes.DYNAMIC, *place[1:]), ctx.choices.pick(rows)) for place in places]


def _lane(ctx: Context, value: Value, place: Sequence[int], *dynamic: Value) -> Value:
    props = {"static_position": attributes.array_text(place, "i64")}
    return ctx.emit("vector.extract", (value, *dynamic), (element_of(value.type),), props).result


@step("vector-matrix", 1, 1, fixed=True, until=21)
def matrix(ctx: Context, value: Value) -> None:
    (count,), element = lanes_of(value.type), element_of(value.type)
    rows = ctx.choices.pick([n for n in range(1, count + 1) if count % n == 0])
    sizes = f"{rows} : i32", f"{count // rows} : i32"
    if ctx.choices.chance(0.5):
        ctx.emit("vector.flat_transpose", (value,), (value.type,), {"columns": sizes[1], "rows": sizes[0]})
    elif count <= 6:
        props = {"lhs_columns": sizes[1], "lhs_rows": sizes[0], "rhs_columns": "2 : i32"}
        operands = value, other(ctx, (2 * count // rows,), value)
        ctx.emit("vector.matrix_multiply", operands, (vector((2 * rows,), element),), props)


@step("vector-reshape", 2, 2, fixed=True, until=19)
def reshape(ctx: Context, value: Value) -> None:
    rows, tile = lanes_of(value.type)
    old, new = [ctx.constant(rows * tile, "index")], [ctx.constant(size, "index") for size in (rows, tile)]
    props = {"fixed_vector_sizes": listed([tile]), **attributes.segment_sizes([value], old, new)}
    ctx.emit("vector.reshape", (value, *old, *new), (vector((rows, 1, tile), element_of(value.type)),), props)


@step("vector-scalable", 1, 1, fixed=True)
def scalable(ctx: Context, value: Value) -> None:
    """A fixed piece into a scalable vector, and perhaps a piece out again."""
    (size,), element = lanes_of(value.type), element_of(value.type)
    if size <= 4:
        outer = other(ctx, (Scalable(2 * size),), value)
        places = [{"pos": f"{size * ctx.choices.below(2)} : i64"} for _ in range(2)]
        outer = ctx.emit("vector.scalable.insert", (value, outer), (outer.type,), places[0]).result
        if ctx.choices.chance(0.7):
            piece = vector((ctx.choices.pick((size, Scalable(size))),), element)
            ctx.emit("vector.scalable.extract", (outer,), (piece,), places[1])


@builder("vector-step", needs="vector", kind="vector")
def step_(ctx: Context) -> None:
    element = ctx.int_type() if ctx.unit.release >= 24 and ctx.choices.chance(0.3) else "index"
    element = element if int_width(element) >= 8 else "index"
    ctx.emit("vector.step", (), (vector(vectors_of(ctx).shape(ctx, 1, 1), element),))


@builder("vector-mask", needs="vector", kind="vector")
def mask(ctx: Context) -> None:
    fresh_mask(ctx, vectors_of(ctx).shape(ctx))
