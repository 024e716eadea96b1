"""The memref ops that make or inspect a view of a buffer, and touch none of its elements."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Unpack

from ..execution.heap import SHARED_CELLS, ByteView, MemRef, overlaps, row_major
from ..execution.literals import width_of
from ..execution.lowering import element_in, pointer_of
from ..execution.machine import Machine
from ..execution.reasons import Reason, Why
from ..execution.registry import Effect, Role, Traits, executes
from ..execution.stops import Inconclusive, OutOfBounds, PoisonOrUndefined, Undefined
from ..execution.values import POISON, Datum, Operands
from ..ir import Op, attributes
from ..ir.affine import Input, affine_map
from ..ir.types import OtherType, float_width, memref_type, parse_type
from .memref import is_aligned, result_type, sizes_of

_OPEN_LAYOUT = Reason(Why.OPEN, "the layout of a new buffer")
_MISALIGNED = Reason(Why.GAP_IN_THE_DOCS, "a view whose elements are not aligned")
_OPEN_STRIDE = Reason(Why.OPEN, "the stride of a unit dimension")

_Meaning = Callable[[Op, MemRef, Sequence[int]], Operands]


def _require_no_poison(operands: Operands) -> None:
    if POISON in operands:
        raise PoisonOrUndefined("a view or a dimension of poison")


def _on_memref(name: str, **traits: Unpack[Traits]) -> Callable[[_Meaning], _Meaning]:
    """Declare a pure op on a memref and some indices, which is undefined for some of them."""

    def define(meaning: _Meaning) -> _Meaning:
        @executes(name, **traits)
        def _(machine: Machine, op: Op, operands: Operands) -> Operands:
            _require_no_poison(operands)
            return meaning(op, operands[0], operands[1:])

        return meaning

    return define


def _typed(op: Op, view: MemRef, *, ambiguous: bool = False) -> Operands:
    """The view, which must be what the result type says. Its lowering trusts the type.

    A stride that never moves to another element is the type's to say. Where that is dynamic and the op is
    `ambiguous`, it is open.
    """
    try:
        strides = hold_against(op.result.type, view.offset, view.sizes, view.strides)
    except Undefined:
        if view.buffer.has_open_layout:
            raise Inconclusive(_OPEN_LAYOUT) from None
        raise
    if ambiguous or strides != view.strides:
        view = replace(view, strides=strides, has_open_strides=True)
    return (view,)


@lru_cache(maxsize=1024)
def hold_against(type_text: str, offset: int, sizes: tuple[int, ...], strides: tuple[int, ...]) -> tuple[int, ...]:
    """Gives the strides, as the type has them."""
    type = memref_type(type_text)
    if not type:
        if parse_type(type_text) == OtherType("memref", is_unranked=True):
            return strides
        raise Inconclusive("unranked memref")
    if len(type.shape) != len(sizes):
        raise Undefined("memref does not have the rank of its type")
    claimed = row_major(sizes) if type.strides is None else type.strides
    claims = list(zip(type.shape, sizes, strict=True))
    if all(sizes):
        claims += [(type.offset, offset), *((claimed[i], strides[i]) for i, size in enumerate(sizes) if size > 1)]
    if any(claim is not None and claim != actual for claim, actual in claims):
        raise Undefined("memref does not have the shape or layout of its type")
    if any(size < 0 for size in sizes):
        raise Undefined("view of a negative size")
    return tuple(actual if claim is None else claim for claim, actual in zip(claimed, strides, strict=True))


def _offsets_sizes_strides(op: Op, operands: Sequence[int]) -> list[tuple[int, ...]]:
    dynamic = iter(operands)
    return [attributes.mixed(op[name], dynamic) for name in ("static_offsets", "static_sizes", "static_strides")]


@_on_memref("memref.cast", aliases=(0,), role=Role.PLUMBING)
def cast(op: Op, source: MemRef, operands: Sequence[int]) -> Operands:
    return _typed(op, source)


_on_memref("memref.memory_space_cast", aliases=(0,))(cast)


@executes("memref.reshape", effects=Effect.READ, aliases=(0,))
def reshape(machine: Machine, op: Op, operands: Operands) -> Operands:
    _require_no_poison(operands)
    source, shape = operands
    sizes: tuple[Any, ...] = tuple(machine.heap.load(shape, (axis,)) for axis in range(shape.sizes[0]))
    if POISON in sizes or math.prod(sizes) != math.prod(source.sizes):
        raise Undefined("reshape to another number of elements")
    return _typed(op, source.reshaped(source.offset, sizes, row_major(sizes)))


@_on_memref("memref.subview", aliases=(0,))
def subview(op: Op, source: MemRef, operands: Sequence[int]) -> Operands:
    offsets, sizes, steps = _offsets_sizes_strides(op, operands)
    static, wanted = attributes.array(op["static_sizes"]), result_type(op).shape
    offset = source.offset
    kept: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    for axis, (start, size, step, extent) in enumerate(zip(offsets, sizes, steps, source.sizes, strict=True)):
        if size > 0 and not (0 <= start < extent and 0 <= start + (size - 1) * step < extent):
            raise OutOfBounds("subview out of bounds")
        if size > 1 and not step:
            raise Inconclusive("a subview with a stride of zero")
        offset += start * source.strides[axis]
        # A rank-reducing subview drops static unit dimensions. Which of them shows only in the strides.
        if static[axis] != 1 or wanted[len(kept) : len(kept) + 1] == (1,):
            kept, strides = (*kept, size), (*strides, step * source.strides[axis])
    return _typed(op, source.reshaped(offset, kept, strides), ambiguous=len(kept) < len(sizes) and 1 in wanted)


@executes("memref.reinterpret_cast", aliases=(0,))
def reinterpret_cast(machine: Machine, op: Op, operands: Operands) -> Operands:
    _require_no_poison(operands)
    source, ((offset,), sizes, strides) = operands[0], _offsets_sizes_strides(op, operands[1:])
    if source.buffer.has_open_layout:
        raise Inconclusive(_OPEN_LAYOUT)
    if overlaps(sizes, strides):  # in an output, the run goes on to show what harm that does
        machine.run.unusable = Reason(Why.UNSUPPORTED, SHARED_CELLS)
    return _typed(op, source.reshaped(offset, sizes, strides))


@_on_memref("memref.collapse_shape", aliases=(0,))
def collapse_shape(op: Op, source: MemRef, operands: Sequence[int]) -> Operands:
    sizes: list[int] = []
    strides: list[int] = []
    for group in attributes.groups(op["reassociation"]):
        wide = [axis for axis in group if source.sizes[axis] != 1] or group
        for outer, inner in itertools.pairwise(wide if all(source.sizes) else ()):
            if source.sizes[inner] > 1 and source.strides[outer] != source.strides[inner] * source.sizes[inner]:
                raise Undefined("collapse of dimensions that are not contiguous")
        sizes.append(math.prod(source.sizes[axis] for axis in group))
        strides.append(source.strides[wide[-1]])
    return _typed(op, source.reshaped(source.offset, tuple(sizes), tuple(strides)), ambiguous=True)


@_on_memref("memref.expand_shape", aliases=(0,))
def expand_shape(op: Op, source: MemRef, operands: Sequence[int]) -> Operands:
    sizes = attributes.mixed(op["static_output_shape"], iter(operands))
    strides = [1] * len(sizes)
    for axis, group in enumerate(attributes.groups(op["reassociation"])):
        parts = tuple(sizes[part] for part in group)
        if math.prod(parts) != source.sizes[axis]:
            raise Undefined("expansion to another number of elements")
        for part, stride in zip(group, row_major(parts), strict=True):
            strides[part] = stride * source.strides[axis]
    return _typed(op, source.reshaped(source.offset, sizes, tuple(strides)), ambiguous=True)


@_on_memref("memref.transpose", aliases=(0,))
def transpose(op: Op, source: MemRef, operands: Sequence[int]) -> Operands:
    order = [axis.position for axis in affine_map(op["permutation"]).results if isinstance(axis, Input)]
    sizes, strides = (tuple(values[axis] for axis in order) for values in (source.sizes, source.strides))
    return _typed(op, source.reshaped(source.offset, sizes, strides))


@_on_memref("memref.view", aliases=(0,))
def view(op: Op, source: MemRef, operands: Sequence[int]) -> Operands:
    type = result_type(op)
    sizes = tuple(sizes_of(type, operands[1:]))
    if any(size < 0 for size in sizes):
        raise Undefined("view of a negative size")
    size = ((float_width(type.element) or width_of(type.element)) + 7) // 8
    shift = (source.view.shift if source.view else 0) + operands[0]
    if shift % (size & -size):
        raise Inconclusive(_MISALIGNED)
    bytes_ = ByteView(shift, size, type.element, source.view.allocated if source.view else ())
    return (MemRef(source.buffer, 0, sizes, row_major(sizes), bytes_),)


@_on_memref("memref.dim")
def dim(op: Op, source: MemRef, operands: Sequence[int]) -> Operands:
    if not 0 <= operands[0] < len(source.sizes):
        raise OutOfBounds("dimension out of bounds")
    return (source.sizes[operands[0]],)


@executes("memref.assume_alignment", effects=Effect.UNKNOWN, aliases=(0,))
def assume_alignment(machine: Machine, op: Op, operands: Operands) -> Operands:
    """From 21, it gives the memref again. The docs speak of the buffer, and the lowering of the first element."""
    memref = operands[0]
    if (
        isinstance(memref, MemRef)
        and memref.offset
        and not is_aligned(op, memref, element_in(op.operands[0].type), [0] * len(memref.sizes))
    ):
        machine.run.maybe_undefined = Reason(Why.GAP_IN_THE_DOCS, "an alignment that an offset spoils")
    return operands[: len(op.results)]


@executes("memref.rank")
def rank(machine: Machine, op: Op, operands: Operands) -> Operands:
    return (POISON if operands[0] is POISON else len(operands[0].sizes),)


@executes("memref.extract_strided_metadata", aliases=(0,))
def extract_strided_metadata(machine: Machine, op: Op, operands: Operands) -> Operands:
    source, type = operands[0], memref_type(op.operands[0].type)
    if source is POISON:
        return [POISON] * len(op.results)
    if not type:
        raise Inconclusive("unranked memref")
    is_empty = not all(source.sizes)

    def told(claim: int | None, actual: int, is_idle: bool) -> Datum:
        if claim is not None or type.strides is None:
            return actual if claim is None else claim
        if source.buffer.has_open_layout:
            return machine.open(_OPEN_LAYOUT)
        return machine.open(_OPEN_STRIDE) if is_idle and source.has_open_strides else actual

    axes = zip(type.layout(), source.strides, source.sizes, strict=True)
    strides = [told(claim, stride, is_empty or size == 1) for claim, stride, size in axes]
    return source.reshaped(0, (), ()), told(type.offset, source.offset, is_empty), *source.sizes, *strides


@executes("memref.extract_aligned_pointer_as_index")
def aligned_pointer(machine: Machine, op: Op, operands: Operands) -> Operands:
    """Addresses are ours to choose, so a program may compare one for equality, or make a pointer of it."""
    for user in itertools.filterfalse(_only_compares, op.result.users):
        if not user.name.endswith("_cast"):  # on its way to a pointer, or to lowered code
            raise Inconclusive("arithmetic on an address")
        if operands[0] is not POISON:
            machine.heap.address_of(pointer_of(machine, operands[0], element_in(op.operands[0].type)))
    return (POISON if operands[0] is POISON else operands[0].address(),)


def _only_compares(user: Op) -> bool:
    if user.name == "arith.cmpi":
        return attributes.integer(user["predicate"]) < 2
    # The lowering of `bufferization.dealloc` hands its helper function a scratch list of addresses.
    scratch = user.operands[1].op if user.name == "memref.store" else None
    return scratch is not None and scratch.name in ("memref.alloc", "memref.alloca")
