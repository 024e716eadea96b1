"""Masks, `vscale` and printing. The rest of the dialect is in the `vector_` files."""

from collections.abc import Iterator

from ..execution import outside
from ..execution.machine import Machine
from ..execution.registry import Effect, Role, entry_of, executes, leave
from ..execution.runs import Seen
from ..execution.stops import Inconclusive, unknown_op
from ..execution.values import POISON, Datum, Operands, Shaped, unsigned
from ..ir import Op, attributes
from ..ir.types import INDEX_WIDTH, element_of, vector_type
from . import vector_axes as axes
from .lanes import Point, is_on, made, on_shapes, whole

executes("vector.yield", terminator=True)(leave)


@executes("vector.vscale")
def vscale(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (machine.scale(),)


@on_shapes("vector.create_mask", axes=axes.BOUNDS)
def create_mask(machine: Machine, op: Op, operands: Operands) -> Operands:
    def element(point: Point) -> Datum:
        if POISON in operands:
            return POISON
        return -all(index < bound for index, bound in zip(point or (0,), operands, strict=True))

    return (made(machine, op.result, element),)


@on_shapes("vector.constant_mask", axes=axes.BOUNDS)
def constant_mask(machine: Machine, op: Op, operands: Operands) -> Operands:
    type, bounds = vector_type(op.result.type), attributes.integers(op["mask_dim_sizes"])
    assert type
    return create_mask(machine, op, [n * (machine.scale() if i in type.scalable else 1) for i, n in enumerate(bounds)])


@on_shapes("vector.mask", effects=Effect.NESTED, masks=True, role=Role.WRAPPER)
def mask(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Its op says what a mask means to it. Without an op, only the pass-through does."""
    bits, *other = operands
    *inner, end = op.regions[0].entry.ops
    for each in inner:
        if not (meaning := entry_of(each.name).masked):
            raise (
                Inconclusive("a mask around an op that we cannot mask")
                if entry_of(each.name).execute
                else unknown_op(each.name)
            )
        machine.run.path.append(op.regions[0].entry)
        results = meaning(machine, each, [machine.values[value] for value in each.operands], bits)
        machine.values.update(zip(each.results, results, strict=True))
    yielded = [whole(machine, value, machine.values[value]) for value in end.operands]
    if not other:
        return yielded
    if not (isinstance(other[0], Shaped) and other[0].sizes == bits.sizes):
        raise Inconclusive("a pass-through that lacks the shape of its mask")
    return (made(machine, op.result, lambda point: (yielded[0] if is_on(bits, point) else other[0]).at(point)),)


_PUNCTUATION = {"no_punctuation": (), "newline": ("\n",), "comma": (", ",), "open": ("( ",), "close": (" )",)}


def _tokens(numbers: Iterator[Seen], sizes: Point) -> Iterator[Seen]:
    if not sizes:
        yield next(numbers)
        return
    for index in range(sizes[0]):
        yield ", " if index else "( "
        yield from _tokens(numbers, sizes[1:])
    yield " )"


@on_shapes("vector.print", effects=Effect.WRITE, role=Role.PLUMBING)
def print_(machine: Machine, op: Op, operands: Operands) -> Operands:
    """A boolean and an index are shown without a sign."""
    tokens: list[Seen] = []
    for value, datum in zip(op.operands, operands, strict=True):
        width = {"i1": 1, "index": INDEX_WIDTH}.get(element_of(value.type))
        numbers, sizes = (datum.elements, datum.sizes or (1,)) if isinstance(datum, Shaped) else ((datum,), ())
        tokens += _tokens((unsigned(n, width) if width and isinstance(n, int) else n for n in numbers), sizes)
    if (text := op.get("stringLiteral")) is not None:
        tokens.append(text[1:-1].replace("\\0A", "\n"))
    else:
        (punctuation,) = attributes.flags(op.get("punctuation")) or ["newline"]
        tokens += _PUNCTUATION[punctuation]
    outside.show(machine, op.name, tokens)
    return ()
