"""A transform schedule can be wrong by itself, and then what it makes is no fault of MLIR."""

from collections.abc import Callable, Sequence

from ..execution.registry import Structure, entry_of
from ..ir import Op, attributes
from ..ir.affine import Input, parts
from ..ir.symbols import is_schedule

_SUMS, _PRODUCTS = ("arith.addi", "arith.addf"), ("arith.muli", "arith.mulf")
PER_LOOP = (
    *("static_sizes", "static_tile_sizes", "static_num_threads", "tile_sizes", "num_threads"),
    *("static_vector_sizes", "static_packed_sizes"),
)
"""The attributes of a step that have a size for each loop."""
ORDERS = ("interchange", "iterator_interchange", "tile_interchange", "static_tile_interchange")
_KEEP_ZERO = ("arith.ext", "arith.trunc", "arith.sitofp", "arith.uitofp")


def takes_zeros(op: Op, loop: int) -> bool:
    """Whether a structured op only adds up its inputs or their product, so that trips on zeros change nothing.

    Only an input that this loop runs along is zero on those trips. Another may be infinite, if it is a float.
    """
    body, structure = op.regions[0].entry, entry_of(op.name).structure
    inputs, end = body.args[:-1], body.ops[-1]
    total = end.operands[0].op
    if len(end.operands) > 1 or not total or total.name not in _SUMS or body.args[-1] not in total.operands:
        return False
    maps = structure(op).maps if structure else ()
    zeros = {arg for arg, each in zip(inputs, maps, strict=False) if Input(loop) in each.results}
    plain = set(inputs)
    for each in body.ops:
        if each.name.startswith((*_KEEP_ZERO, *_PRODUCTS)) and plain.issuperset(each.operands):
            plain.update(each.results)
            if (any if each.name == "arith.muli" else all)(value in zeros for value in each.operands):
                zeros.update(each.results)
    return not zeros.isdisjoint(total.operands)


def _are_parallel(structure: Structure) -> list[bool]:
    """A loop that an output lacks is not, whatever it is called."""
    outputs = [
        {part for result in each.results for part in parts(result)} for each in structure.maps[structure.inputs :]
    ]
    return [each and all(Input(loop) in used for used in outputs) for loop, each in enumerate(structure.parallel)]


def _loops(root: Op) -> list[tuple[Op, list[bool]]]:
    return [(op, _are_parallel(structure(op))) for op in root.walk() if (structure := entry_of(op.name).structure)]


def _steps(root: Op, *names: str) -> list[Op]:
    return [op for op in root.walk() if is_schedule(op) and op.name.rpartition(".")[2] in names]


def _cut(step: Op, *names: str) -> set[int]:
    """The loops that have a size in one of these lists."""
    return {loop for name in names for loop, size in enumerate(attributes.integers(step.get(name) or "")) if size}


def targets_of(step: Op, root: Op) -> list[tuple[Op, list[bool]]]:
    """The structured ops that it may get, as far as the last match before it tells."""
    while step.operands and step.operands[0].op and not step.name.endswith(".match"):
        step = step.operands[0].op
    names, marks = step.get("ops"), (step.get("op_attrs") or "").strip("{}")
    return [
        (op, parallel)
        for op, parallel in _loops(root)
        if (not names or f'"{op.name}"' in names)
        and all(
            mark in {f"{k} = {v}".rstrip(" =") for k, v in op.attrs.items()} for mark in filter(None, marks.split(", "))
        )
    ]


def _order_at(step: Op, loops: int) -> list[int]:
    """The loops of the op that was matched, in the order in which this step gets them."""
    order = list(range(loops))
    while step.operands and step.operands[0].op and not step.name.endswith(".match"):
        step = step.operands[0].op
        if sorted(moved := attributes.integers(step.get("iterator_interchange") or "")) == sorted(order):
            order = [moved[place] for place in order]
    return order


def shares_a_reduction(root: Op) -> bool:
    """Threads get parts of a loop that is not parallel."""
    return any(
        not parallel[_order_at(step, len(parallel))[loop]]
        for step in _steps(root, "tile_using_forall")
        for _, parallel in targets_of(step, root)
        for loop in _cut(step, "static_tile_sizes", "static_num_threads") & set(range(len(parallel)))
    )


def pads_with_effect(root: Op) -> bool:
    """The padding enters a reduction in which it counts, or a division."""
    for step in _steps(root, "pad", "pack", "pad_tiling_interface"):
        listed = step.get("padding_dimensions")
        padded = (
            set(attributes.integers(listed)) if listed else _cut(step, "static_packed_sizes", "static_padding_sizes")
        )
        numbers = (item.partition(" :")[0] for item in attributes.items(step.get("padding_values") or "[]"))
        is_zero = all(not number.strip("0.e+") for number in numbers)
        for op, parallel in targets_of(step, root):
            order = _order_at(step, len(parallel))
            sums = [loop for place, loop in enumerate(order) if not parallel[loop] and (place in padded or not padded)]
            if not all(is_zero and takes_zeros(op, loop) for loop in sums) or any(
                entry_of(each.name).divisor is not None for each in op.walk()
            ):
                return True
    return False


def _misses(step: Op, op: Op, loops: int) -> bool:
    lengths = [len(attributes.integers(step.get(name) or "")) for name in PER_LOOP]
    orders = [order for name in ORDERS if (order := attributes.integers(step.get(name) or ""))]
    named = attributes.integers(f"{step.get('padding_dimensions') or ''} {step.get('dimension') or ''}")
    values = attributes.items(step.get("padding_values") or "[]")
    is_short = step.name.endswith(".pad") and len(values) != len(op.operands)
    return (
        is_short
        or 0 in attributes.integers(step.get("static_vector_sizes") or "")
        or max(lengths) > loops
        or any(len(each) != loops for each in orders)
        or max(named, default=-1) >= loops
    )


def misses_its_op(root: Op) -> bool:
    """A step names a loop or an operand that its op lacks. MLIR seldom checks, and then reads past a list."""
    steps = [op for op in root.walk() if is_schedule(op) and op.operands]
    if any(value.op in steps[i:] for i, step in enumerate(steps) for value in step.operands):  # a handle of its own
        return True
    return any(
        _misses(step, op, len(loops)) for step in steps if _keeps_its_op(step) for op, loops in targets_of(step, root)
    )


def _keeps_its_op(step: Op) -> bool:
    """It gets what was matched, or that op tiled, padded or spelled out."""
    source = step.operands[0].op if step.operands else None
    if not source or source.name.endswith(".match"):
        return bool(source)
    is_alike = source.name.endswith(("tile_using_for", "tile_using_forall", ".pad", ".interchange", ".generalize"))
    return is_alike and step.operands[0] is source.results[0] and _keeps_its_op(source)


def outgrows_its_vectors(root: Op, extents: Callable[[Op], Sequence[int]]) -> bool:
    """Masked vectorization takes it on trust that a loop has no more trips than lanes. `extents` are those of a run."""
    for step in _steps(root, "vectorize"):
        lanes, source = attributes.integers(step.get("static_vector_sizes") or ""), step.operands[0].op
        bounded: set[int] = set()
        while source and source.name.endswith("tile_using_for"):
            tiles = zip(attributes.integers(source["static_sizes"]), lanes, strict=False)
            bounded |= {loop for loop, (tile, most) in enumerate(tiles) if 0 < tile <= most}
            source = source.operands[0].op
        for op, _ in targets_of(step, root) if source and source.name.endswith(".match") else ():
            trips = enumerate(zip(extents(op), lanes, strict=False))
            if any(count > most and loop not in bounded for loop, (count, most) in trips):
                return True
    return False
