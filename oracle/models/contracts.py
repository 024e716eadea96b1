"""What passes assume of their input. Each term says what breaking it looks like."""

import graphlib
from collections import defaultdict
from collections.abc import Callable, Iterable

from ..analysis.aliases import Aliases, holds_buffer
from ..analysis.dominance import has_cycle
from ..execution.refinement import Mismatch
from ..execution.registry import Effect, entry_of
from ..execution.runs import Alias, Arguments
from ..execution.tracing import Access, accesses_of
from ..ir import Module, Op, Value, attributes
from ..ir.llvm_types import signature
from ..ir.symbols import is_function, symbols_in
from ..ir.types import MemRefType, element_of, float_width, int_width, is_memref, memref_type
from . import schedules

FREES = "the input already frees buffers"
CYCLES = "the input has a loop of branches"
NESTED = "the input stores a buffer in a buffer"
RETURNS = "a function returns a buffer"
REWRITES = "the input writes to a buffer that may have been copied"
REWRITES_RESULT = "the input writes to a buffer that a callee may have returned as a copy"
ALIASES = "two arguments are one buffer"
"""Of a call, not of the IR."""
DEPENDENT_TRIPS = "the trips of the loop to be jammed depend on each other"
"""Of a call too."""
UNLOWERED_AFFINE = "an scf op lies in an affine one, which is to be lowered first"
AFFINE_LEFT = "an affine op is left, which is to be lowered first"
ODD_FUNCTIONS = "a function has several blocks, calls itself, or returns a tensor and has no body"
SHARED_REDUCTION = "the schedule gives parts of a reduction to several threads"
PADDING_COUNTS = "the schedule pads a reduction with a value that is not neutral, or pads a divisor"
PACKED_LANES = "a vector goes to or from a memref of an odd width, whose elements are padded where its lanes are not"
STRIDED_LANES = "a vector op that takes adjacent elements has a memref whose last stride may not be 1"
ODD_BARE_POINTERS = "a memref that is passed as a bare pointer is more than a pointer: dynamic, strided or aligned"
BRANCHES_IN_SCF = "an op that is lowered to branches lies in an scf op, which is to be lowered first"
_ADJACENT = tuple(f"vector.{each}" for each in ("load", "store", "masked", "expandload", "compressstore"))


def _memrefs_of(root: Op, names: tuple[str, ...]) -> Iterable[MemRefType]:
    found = (memref_type(value.type) for op in root.walk() if op.name.startswith(names) for value in op.operands)
    return filter(None, found)


def _has_packed_lanes(root: Op) -> bool:
    elements = (each.element for each in _memrefs_of(root, ("vector.", "affine.vector_")))
    widths = (int_width(each) or float_width(each) for each in map(element_of, elements))
    return any(width < 8 or width.bit_count() > 1 for width in widths)


def _has_odd_bare_pointer(root: Op) -> bool:
    types = (
        type for op in root.walk() if is_function(op) for types in signature(op["function_type"]) for type in types
    )
    makers = (op for op in root.walk() if any(map(holds_buffer, op.results)))
    memrefs = map(memref_type, filter(is_memref, types))
    return any(not each or not each.is_plain or None in each.shape for each in memrefs) or any(
        op.name in ("memref.get_global", "memref.view") or op.get("alignment") for op in makers
    )


def _has_odd_function(root: Op) -> bool:
    functions = {attributes.symbol(op["sym_name"]): op for op in root.walk() if entry_of(op.name).function}
    callees = {name: {each for op in body.walk() for each in symbols_in(op)} for name, body in functions.items()}
    try:
        graphlib.TopologicalSorter(callees).prepare()
    except graphlib.CycleError:
        return True
    return any(
        len(op.regions[0].blocks) > 1
        or (not op.regions[0].blocks and "tensor<" in op["function_type"].partition("->")[2])
        for op in functions.values()
    )


def _destinations(op: Op) -> list[Value]:
    """The buffers that it may write to. For a call, that is up to the callee."""
    entry, buffers = entry_of(op.name), list(filter(holds_buffer, op.operands))
    if not buffers or entry.call:
        return buffers
    if Effect.WRITE not in entry.effects or Effect.ALLOCATE in entry.effects:
        return []
    return list(filter(holds_buffer, op.operands[entry.structure(op).inputs :])) if entry.structure else buffers[-1:]


def _written(root: Op) -> Iterable[tuple[Op, Value]]:
    """Under a pass that may copy a buffer, a function that is only declared is run as one that does not write."""
    functions = filter(is_function, root.walk())
    harmless = {attributes.symbol(op["sym_name"]) for op in functions if not any(map(_destinations, op.walk()))}
    writes = (op for op in root.walk() if not (entry_of(op.name).call and harmless.intersection(symbols_in(op))))
    return ((op, buffer) for op in writes for buffer in _destinations(op))


def _initialises(write: Op, buffer: Value) -> bool:
    """It writes to a fresh allocation before anything else can have seen that."""
    source = buffer.op
    if source and source.name == "memref.view" and len(source.operands[0].users) == 1:
        source = source.operands[0].op
    if not source or not source.name.startswith("memref.alloc") or write.block is not buffer.block:
        return False
    earlier = buffer.block.ops[: buffer.block.ops.index(write)]
    return not any(
        buffer in op.operands and (op.regions or op.results)
        for outer in earlier
        for op in outer.walk()
        if op.name != "memref.load"
    )


def _rewrites(root: Op, is_copy: Callable[[Aliases, Value], bool]) -> bool:
    aliases = Aliases(root)
    late = [(write, buffer) for write, buffer in _written(root) if not _initialises(write, buffer)]
    families = [aliases.closure(value) for value in [*aliases.immediate, *(each for _, each in late)]] if late else []

    def splits(family: list[Value]) -> bool:
        """A callee copies its result after its own writes."""
        writes = {write for write, buffer in late if buffer in family}
        return bool(writes) and any(writes - {value.op} and is_copy(aliases, value) for value in family)

    return any(map(splits, families))


_BROKEN: dict[str, Callable[[Op], bool]] = {
    FREES: lambda root: any(op.name.endswith((".dealloc", ".realloc")) for op in root.walk()),
    CYCLES: lambda root: any(has_cycle(region) for op in root.walk() for region in op.regions if region.blocks),
    NESTED: lambda root: any(
        op.name.endswith(".store") and holds_buffer(op.operands[0]) for op in root.walk() if op.operands
    ),
    RETURNS: lambda root: any(op.name == "func.return" and any(map(holds_buffer, op.operands)) for op in root.walk()),
    UNLOWERED_AFFINE: lambda root: any(
        op.regions and op.name.startswith("scf.") and op.parent and op.parent.name.startswith("affine.")
        for op in root.walk()
    ),
    AFFINE_LEFT: lambda root: any(op.name.startswith("affine.") for op in root.walk()),
    BRANCHES_IN_SCF: lambda root: any(
        op.regions and op.name.startswith("memref.") and op.parent and op.parent.name.startswith("scf.")
        for op in root.walk()
    ),
    ODD_FUNCTIONS: _has_odd_function,
    PACKED_LANES: _has_packed_lanes,
    STRIDED_LANES: lambda root: any(each.layout()[-1:] not in ((), (1,)) for each in _memrefs_of(root, _ADJACENT)),
    ODD_BARE_POINTERS: _has_odd_bare_pointer,
    SHARED_REDUCTION: schedules.shares_a_reduction,
    PADDING_COUNTS: schedules.pads_with_effect,
    REWRITES: lambda root: _rewrites(root, lambda aliases, value: aliases.flow_into(value) is not None),
    REWRITES_RESULT: lambda root: _rewrites(root, lambda _, value: bool(value.op and "call" in value.op.name)),
}


def excuses(terms: Iterable[str], *, is_invalid: bool) -> list[str]:
    """Those that can excuse invalid IR, or else wrong code."""
    of_order = (UNLOWERED_AFFINE, AFFINE_LEFT, BRANCHES_IN_SCF)
    return [term for term in terms if term in (ODD_FUNCTIONS, ODD_BARE_POINTERS) or (term in of_order) == is_invalid]


def has_dependent_trips(module: Module, function: Op, args: Arguments) -> bool:
    """A loop that starts a function carries more than plain reductions, or has inner loops and shares a cell."""
    firsts = [op.regions[0].entry.ops[0] for op in module.op.walk() if is_function(op) and op.regions[0].blocks]
    loops = [op for op in firsts if op.name == "affine.for"]
    if any(not _is_plain_reduction(loop, slot) for loop in loops for slot in range(len(loop.results))):
        return True
    nests = [loop for loop in loops if any(op.name == loop.name for op in loop.walk()[1:])]
    touched: defaultdict[object, list[Access]] = defaultdict(list)
    for access in accesses_of(module, function, args) if nests else ():
        for loop in nests:
            if loop in access.trips:
                touched[loop, access.buffer, access.cell].append(access._replace(trips={loop: access.trips[loop]}))
    return any(
        any(each.writes for each in group) and any(each.trips != group[0].trips for each in group)
        for group in touched.values()
    )


def _is_plain_reduction(loop: Op, slot: int) -> bool:
    body = loop.regions[0].entry
    old, new = body.args[slot + 1], body.ops[-1].operands[slot]
    combines = new.op is not None and entry_of(new.op.name).associative and old in new.op.operands
    return combines and len(old.uses()) == len(new.uses()) == 1


def broken(root: Op, terms: Iterable[str], witness: Mismatch | None = None) -> list[str]:
    _, function, args = (witness.after[0] if witness.after else witness[:3]) if witness else ("", None, ())

    def is_broken(term: str) -> bool:
        if term == DEPENDENT_TRIPS:
            return function is not None and has_dependent_trips(Module(root), function, args)
        return Alias in map(type, args) if term == ALIASES else _BROKEN[term](root)

    return list(filter(is_broken, dict.fromkeys(terms)))
