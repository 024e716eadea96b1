"""What tells bugs in tensors and structured ops apart. Reduction has taken away each that the bug can do without.

They come in order, from the one that says most. Ids rest on all of this.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from ...oracle.execution.registry import Effect, effects_of, entry_of
from ...oracle.ir import Op, attributes
from ...oracle.ir.affine import Binary, Expr, Input, divides, parts
from ...oracle.ir.symbols import is_schedule
from ...oracle.ir.types import float_width, int_width, is_scalar

_ORDER = (
    *(
        "(write in a body)",
        "(load in a body)",
        "(tensor in a body)",
        "(several inserts)",
        "(computed part)",
        "(reversed map)",
        "(divided map)",
    ),
    *("(scaled map)", "(offset map)", "(constant subscript)", "(diagonal)", "(division)", "(loop index)"),
    *("(unsigned cast)", "(unary op)", "(window)", "(conversion)", "(scalar operand)", "(reads its init)"),
    *("(permuted map)", "(strided slice)", "(dynamic size)"),
)
_BEYOND_TILING = {"(reversed map)", "(divided map)", "(scaled map)", "(offset map)"}
_OF_SHARED_OUTPUTS = ("(several inserts)", "(computed part)")
_TILINGS = ("tile_using_for", "tile_using_forall", "fuse", "split")


def has_tensors(ops: Sequence[Op]) -> bool:
    return any(
        entry_of(op.name).structure or any(v.type.startswith("tensor<") for v in (*op.operands, *op.results))
        for op in ops
    )


def _subscript(expr: Expr) -> str:
    factors = [each.right for each in parts(expr) if isinstance(each, Binary) and each.operator == "*"]
    if any(isinstance(factor, int) and factor < 0 for factor in factors):
        return "(reversed map)"
    if divides(expr) or factors:
        return "(divided map)" if divides(expr) else "(scaled map)"
    loops = sum(isinstance(each, Input) for each in parts(expr))
    return "" if isinstance(expr, Input) else ("(constant subscript)", "(offset map)", "(window)")[min(loops, 2)]


def _in_body(op: Op) -> Iterator[str]:
    if effects := effects_of(op) & ~Effect.NESTED:
        yield "(load in a body)" if effects is Effect.READ else "(write in a body)"
    elif any(result.type.startswith("tensor<") for result in op.results):
        yield "(tensor in a body)"
    elif entry_of(op.name).divisor is not None:
        yield "(division)"
    elif op.get("dim") and not op.operands:
        yield "(loop index)"
    elif len(op.operands) == len(op.results) == 1 and (
        int_width(op.operands[0].type) or float_width(op.operands[0].type)
    ):
        is_cast = op.operands[0].type != op.result.type
        yield "(unary op)" if not is_cast else "(unsigned cast)" if "ui" in op.name else "(conversion)"


def _of(op: Op) -> Iterator[str]:
    entry = entry_of(op.name)
    if entry.moves and entry.loop:
        yield from (name for inner in op.walk()[1:] for name in _in_body(inner))
    if entry.parallel and op.results and (ends := op.regions[0].entry.ops[-1].regions):
        inserts = ends[0].entry.ops
        sources = [each.operands[0].op for each in inserts if each.operands]
        yield "(several inserts)" * (len(inserts) > 1)
        yield "(computed part)" * any(each and each.parent is op and not each.get("static_sizes") for each in sources)
    if entry.structure:
        maps, inputs, parallel = entry.structure(op)
        for results in (each.results for each in maps):
            yield from map(_subscript, results)
            loops = [each for each in results if isinstance(each, Input)]
            yield "(diagonal)" if len(set(loops)) < len(loops) else "(permuted map)" * (loops != sorted(loops))
        yield "(scalar operand)" * (not entry.implies_body and any(is_scalar(each.type) for each in op.operands))
        yield "(reads its init)" * (all(parallel) and any(arg.users for arg in op.regions[0].entry.args[inputs:]))
    yield "(strided slice)" * any(step != 1 for step in attributes.array(op.get("static_strides") or ""))
    yield "(dynamic size)" * any(
        each.type.startswith("tensor<") and "?" in each.type for each in (*op.operands, *op.results)
    )


def found_in(ops: Sequence[Op]) -> list[str]:
    found = {name for op in ops for name in _of(op)}
    return [name for name in _ORDER if name in found]


def steps_in(ops: Sequence[Op]) -> set[str]:
    """Those of a schedule that change the program. The ways to tile share their code."""
    names = {op.name.rpartition(".")[2] for op in ops if is_schedule(op)}
    return {
        "(tiling)" if name in _TILINGS else name
        for name in names - {"named_sequence", "match", "yield", "apply_patterns"}
    }


def telling_steps(ops: Sequence[Op]) -> set[str]:
    """Tiling gets an odd map wrong whichever steps have led up to it."""
    steps, odd = steps_in(ops), found_in(ops)[:1]
    return {"(tiling)"} if "(tiling)" in steps and set(odd) & _BEYOND_TILING else steps


def _carries(op: Op) -> bool:
    entry = entry_of(op.name)
    if entry.moves:
        return entry.loop and "(tensor in a body)" in _of(op)
    return entry.call or bool(op.regions and not (entry.function or entry.module or entry.terminator))


def carriers_in(ops: Sequence[Op]) -> set[str]:
    """Where bufferization goes wrong, it is across one of these, and any write and any read will do."""
    return {op.name for op in ops if _carries(op)}


def across_iterations(ops: Sequence[Op], *, is_race: bool) -> set[str]:
    """The parallel op that is at fault, if there is one, and what is odd about that op itself.

    A race is between the iterations of the outermost. Otherwise, ops around one only give it a tensor to write to.
    """
    parallel = [op for op in ops if _carries(op) and (entry_of(op.name).parallel or entry_of(op.name).moves)]
    if not parallel:
        return set()
    guilty = parallel[0 if is_race else -1]
    if entry_of(guilty.name).moves:
        return {"(tensor in a body)", guilty.name}
    has_shared_outputs = any(result.type.startswith("tensor<") for result in guilty.results)
    odd = (name for name in found_in([guilty]) if has_shared_outputs and name in _OF_SHARED_OUTPUTS)
    return {*islice(odd, 1), guilty.name}
