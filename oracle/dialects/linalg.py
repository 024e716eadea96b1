"""Each structured op comes down to its indexing maps and a body, and `linalg_loops.py` runs those."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from ..execution.literals import dense
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect, Structure, executes, leave
from ..execution.stops import Inconclusive
from ..execution.values import POISON, Operands, points
from ..ir import Op, Region, attributes, equivalent_regions
from ..ir.affine import AffineMap, Input, affine_map, parts
from . import linalg_axes as axes
from .holders import Holder
from .lanes import on_shapes
from .linalg_bodies import described
from .linalg_loops import run_loops
from .linalg_named import NAMED, Named, maps_of
from .slices import agree
from .vector_axes import indexing_maps, rank_of

_ON_BUFFERS = Effect.READ | Effect.WRITE
_FOREIGN_BODY = Reason(Why.UNSUPPORTED, "a named op with a body that is not its own")
_SOFTMAX = Reason(Why.OPEN, "a result of no promised accuracy")

executes("linalg.yield", terminator=True)(leave)


@executes("linalg.index")
def index(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (machine.iteration[attributes.integer(op["dim"])],)


def projection(loops: int, kept: Iterable[int]) -> AffineMap:
    return AffineMap(loops, loops, tuple(map(Input, kept)))


def _with_one_output(maps: Sequence[AffineMap]) -> Structure:
    """The loops that the output lacks are the reductions."""
    kept = {part for result in maps[-1].results for part in parts(result)}
    return Structure(maps, len(maps) - 1, [Input(loop) in kept for loop in range(maps[-1].inputs)])


def _structured(name: str, structure: Callable[[Op], Structure], named: Named | None = None) -> None:
    @on_shapes(
        f"linalg.{name}",
        effects=_ON_BUFFERS | Effect.NESTED,
        only_on_memrefs=True,
        loop=True,
        counted=True,
        structure=structure,
        implies_body=named is not None,
        axes=axes.of_loops(structure),
    )
    def _(machine: Machine, op: Op, operands: Operands) -> Operands:
        if op not in (prepared := machine.program.prepared):
            prepared[op] = structure(op), *(_body(op, named) if named else (op.regions[0], True))
        loops, body, is_own = prepared[op]
        if not is_own:
            machine.run.unusable = _FOREIGN_BODY
        return run_loops(machine, op, loops, body, operands)


def body_for(name: str, named: Named, types: Sequence[str], get: Callable[[str], str | None]) -> Region | None:
    """From the element types and the attributes of a named op. It is shared, so a program needs a copy."""
    formula = named.formula
    if function := attributes.flags(get(named.function) if named.function else None):
        formula = f"{formula.partition(' ')[0]} {min(function)}"
    holder = described(name, formula, tuple(types), named.is_unsigned or "unsigned" in (get("cast") or ""))
    return holder and holder.regions[0]


def _body(op: Op, named: Named) -> tuple[Region, bool]:
    """The described one, and whether the op carries what MLIR would build. That may overlook the `cast`."""
    types = [arg.type for arg in op.regions[0].entry.args]
    if not (body := body_for(op.name, named, types, op.get)):
        return op.regions[0], True
    signed = body_for(op.name, named, types, lambda name: None if name == "cast" else op.get(name))
    return body, any(equivalent_regions([each], op.regions) for each in (body, signed) if each)


def _generic(op: Op) -> Structure:
    kinds = attributes.items(op["iterator_types"])
    maps = [affine_map(each) for each in indexing_maps(op)]
    return Structure(maps, attributes.array(op["operandSegmentSizes"])[0], ["parallel" in kind for kind in kinds])


def _elementwise(op: Op) -> Structure:
    loops = rank_of(op, -1)
    return _with_one_output([projection(loops, range(rank_of(op, i))) for i in range(len(op.operands))])


def _reduce(op: Op) -> Structure:
    loops, count, gone = rank_of(op, 0), len(op.operands) // 2, attributes.array(op["dimensions"])
    kept = projection(loops, [loop for loop in range(loops) if loop not in gone])
    maps = [projection(loops, range(loops))] * count + [kept] * count
    return Structure(maps, count, [loop not in gone for loop in range(loops)])


def _transpose(op: Op) -> Structure:
    order, loops = attributes.array(op["permutation"]), rank_of(op, -1)
    return _with_one_output([projection(loops, map(order.index, range(loops))), projection(loops, range(loops))])


def _broadcast(op: Op) -> Structure:
    added, loops = attributes.array(op["dimensions"]), rank_of(op, -1)
    kept = [loop for loop in range(loops) if loop not in added]
    return _with_one_output([projection(loops, kept), projection(loops, range(loops))])


def _named(named: Named, op: Op) -> Structure:
    if op.get("indexing_maps"):
        return _with_one_output([affine_map(each) for each in indexing_maps(op)])
    if not named.indices:
        return _elementwise(op)
    factors = [op.get(name) if named.windows else None for name in ("strides", "dilations")]
    return _with_one_output(maps_of(named, *(dense(each or "dense<1>", "i64", len(named.windows)) for each in factors)))


_structured("generic", _generic)
_structured("map", _elementwise)
_structured("reduce", _reduce)
_structured("transpose", _transpose, NAMED["copy"])
_structured("broadcast", _broadcast, NAMED["copy"])
for _name, _row in NAMED.items():
    _structured(_name, partial(_named, _row), _row)


@on_shapes("linalg.softmax", effects=_ON_BUFFERS, only_on_memrefs=True, axes=axes.ALONG_ONE)
def softmax(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Each result is open, and equal only to the same one of the same row."""
    source, target = (Holder(machine, *each) for each in zip(op.operands, operands, strict=True))
    agree(source.sizes, target.sizes, "operands that disagree on a loop's extent")
    if source.element != target.element:
        raise Inconclusive("a softmax that converts")
    axis, elements = attributes.integer(op["dimension"]), source.elements()
    machine.burn(len(elements))
    step = math.prod(source.sizes[axis + 1 :])
    for start, point in enumerate(points(source.sizes)):
        if not point[axis]:
            row = elements[start : start + step * source.sizes[axis] : step]
            all_of_it = machine.open(_SOFTMAX, source.element, row)
            for at in range(len(row)):
                result = POISON if any(each is POISON for each in row) else machine.open(_SOFTMAX, all_of_it, at)
                target.write((*point[:axis], at, *point[axis + 1 :]), result)
    return target.results()
