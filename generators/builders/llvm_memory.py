"""Slots of the llvm dialect, and all the ways to reach into one: by its own type, by another, and byte by byte."""

from collections.abc import Sequence

from ...oracle.dialects.llvm_memory import DYNAMIC, INBOUNDS, NUSW, NUW
from ...oracle.execution.layout import offset_of, size_of, stored_size
from ...oracle.execution.literals import scalar_text
from ...oracle.ir import Op, Region, Value, attributes
from ...oracle.ir.llvm_types import POINTER, ArrayType, array_type, is_aggregate, member_of
from ...oracle.ir.types import float_width
from ..core.registry import builder
from ..kinds.context import Context
from ..kinds.llvm import LAYOUT, Place, any_type, constant, operand, parts_of, places_of, scalar_type, vector_of

_LOOSE = {"alignment": "1 : i64"}
_ALIGNMENT = 16
"""Of each slot that may be accessed as another type."""


def _gep(ctx: Context, base: Value, type: str, indices: Sequence[int | Value], place: Place) -> Value:
    raw = [DYNAMIC if isinstance(each, Value) else each for each in indices]
    props = {"elem_type": type, "rawConstantIndices": attributes.array_text(raw)}
    if ctx.choices.chance(0.4) and ctx.unit.release:
        goes_on = place.offset >= places_of(ctx)[base].offset
        flags = ctx.choices.pick((INBOUNDS | NUSW, NUSW, INBOUNDS | NUSW | NUW * goes_on))
        if ctx.unit.release >= 21 or ctx.unit.newest < 21:
            props |= {"noWrapFlags": f"{flags} : i32"} if ctx.unit.release >= 21 else {"inbounds": ""}
    dynamic = [each for each in indices if isinstance(each, Value)]
    pointer = ctx.emit("llvm.getelementptr", (base, *dynamic), (POINTER,), dict(sorted(props.items()))).result
    places_of(ctx)[pointer] = place
    return pointer


def _index(ctx: Context, number: int) -> int | Value:
    """As an attribute, or as a constant that a fold may turn into one."""
    return constant(ctx, number, ctx.choices.pick(("i32", "i64", "i8"))) if ctx.choices.chance(0.25) else number


def _member(ctx: Context, base: Value, path: Sequence[int], *, may_vary: bool = True) -> Value:
    place, indices = places_of(ctx)[base], list[int | Value]([_index(ctx, 0)])
    type, offset = place.type, place.offset
    for position in path:
        array = array_type(type)
        if array and may_vary and position and ctx.option("dynamic-indices", 0.25):
            operands = ctx.unknown("i32"), constant(ctx, position + 1, "i32")
            indices.append(ctx.emit("llvm.urem", operands, ("i32",)).result)  # at most as far as the known place
        else:
            indices.append(_index(ctx, position) if array else position)
        type, offset = member_of(type, position), offset + offset_of(LAYOUT, type, position)
    varies = any(isinstance(each, Value) and each.op and each.op.operands for each in indices)
    known = (
        Place(type, 0, size_of(LAYOUT, type), place.is_writable) if varies else place._replace(type=type, offset=offset)
    )
    return _gep(ctx, base, place.type, indices, known)


def _moved(ctx: Context, base: Value) -> Value:
    """By whole steps of some scalar, forwards or back."""
    place, type = places_of(ctx)[base], ctx.choices.pick(("i8", "i8", "i8", "i16", "i32"))
    step = size_of(LAYOUT, type)
    count = ctx.choices.pick(range(-(place.offset // step), min((place.room - 1) // step + 1, 100)))
    return _gep(ctx, base, type, [_index(ctx, count)], place._replace(type="i8", offset=place.offset + count * step))


def _derived(ctx: Context, base: Value) -> Value:
    for _ in range(ctx.choices.pick((1, 0, 1, 1, 2))):
        type = places_of(ctx)[base].type
        if ctx.option("byte-offsets", 0.4):
            base = _moved(ctx, base)
        elif is_aggregate(type):
            base = _member(ctx, base, ctx.choices.pick(list(parts_of(type))[1:60])[0])
    return base


def _some_pointer(ctx: Context, *, writable: bool = False, other_than: Value | None = None) -> Value | None:
    places = places_of(ctx)
    known = [each for each in ctx.by_type.get(POINTER, ()) if each in places and each is not other_than]
    roots = [each for each in known if not places[each].offset and places[each].is_writable >= writable]
    roots = [each for each in roots if not (each.op and each.op.name == "llvm.getelementptr")]
    return roots[-1 - ctx.choices.below(min(len(roots), 4))] if roots else None


def _access(ctx: Context, pointer: Value) -> tuple[str, dict[str, str]]:
    """A type that fits there, and the attributes of a load or a store of it."""
    place = places_of(ctx)[pointer]
    type = place.type
    if ctx.option("punning", 0.5):
        others = [scalar_type(ctx) if ctx.choices.chance(0.85) else vector_of(ctx) for _ in range(4)]
        others.insert(3, f"i{8 * min(place.room, 16)}")
        type = next(
            each for each in others[ctx.choices.pick((0, 0, 3)) :] + others if stored_size(LAYOUT, each) <= place.room
        )
    return type, _LOOSE | ({"volatile_": ""} if ctx.option("volatile", 0.2) else {})


def _load(ctx: Context, pointer: Value) -> None:
    type, props = _access(ctx, pointer)
    ctx.emit("llvm.load", (pointer,), (type,), props)


def _store(ctx: Context, pointer: Value) -> None:
    type, props = _access(ctx, pointer)
    ctx.emit("llvm.store", (operand(ctx, type), pointer), (), props)


def _length(ctx: Context, most: int, whole: int) -> int:
    return min(most, whole) if ctx.choices.chance(0.7) else ctx.choices.between(0, min(most, 200))


def _intrinsic(ctx: Context, name: str, operands: Sequence[Value], length: int) -> None:
    props, type = {"isVolatile": "true" if ctx.option("volatile", 0.2) else "false"}, ctx.choices.pick(("i32", "i64"))
    if name != "memmove" and ctx.choices.chance(0.15) and (name == "memcpy" or ctx.unit.release >= 20):
        ctx.emit(f"llvm.intr.{name}.inline", operands, (), props | {"len": f"{length} : {type}"})
    else:
        ctx.emit(f"llvm.intr.{name}", (*operands, constant(ctx, length, type)), (), props)


def _memset(ctx: Context, pointer: Value, length: int) -> None:
    _intrinsic(ctx, "memset", (pointer, operand(ctx, "i8", 0.5)), length)


def new_slot(ctx: Context, type: str = "") -> Value:
    """It is filled, and may have the size of another, from which it is then often copied."""
    places, other = places_of(ctx), _some_pointer(ctx)
    type = type or any_type(ctx, places[other].size if other and ctx.choices.chance(0.6) else 0)
    count = 2 if ctx.choices.chance(0.08) else 1
    props = {"alignment": f"{_ALIGNMENT} : i64", "elem_type": type}
    slot = ctx.emit("llvm.alloca", (constant(ctx, count, "i32"),), (POINTER,), props).result
    size = (place := places.setdefault(slot, Place(type, 0, count * size_of(LAYOUT, type)))).size
    if ctx.unit.release >= 22 and ctx.option("lifetimes", 0.4):
        ctx.emit("llvm.intr.lifetime.start", (slot,))
    roll = ctx.choices.below(10)
    if roll > 5 and other and places[other].size >= size:
        _intrinsic(ctx, "memcpy", (slot, other), size)
    elif roll == 5 or count > 1:
        _memset(ctx, slot, size)
    elif roll > 2 and is_aggregate(type):
        for path, each in parts_of(place.type):
            if not is_aggregate(each):
                ctx.emit("llvm.store", (operand(ctx, each), _member(ctx, slot, path, may_vary=False)), (), _LOOSE)
    else:
        ctx.emit("llvm.store", (operand(ctx, type), slot))
    return slot


def read_back(ctx: Context, pointer: Value) -> None:
    type = places_of(ctx)[pointer].type
    leaves = [(path, each) for path, each in parts_of(type) if path and not is_aggregate(each)]
    if not leaves or ctx.choices.chance(0.3):
        _load(ctx, pointer)
        return
    for path, each in ctx.choices.shuffled(leaves[:40])[:3]:
        ctx.emit("llvm.load", (_member(ctx, pointer, path, may_vary=False),), (each,), _LOOSE)


@builder("llvm-slot", writes=True, needs="llvm", kind="llvm")
def slot(ctx: Context) -> None:
    pointer = new_slot(ctx)
    ctx.statements(ctx.choices.below(4))
    read_back(ctx, pointer)


@builder("llvm-load", needs="llvm", kind="llvm")
def load(ctx: Context) -> None:
    if pointer := _some_pointer(ctx):
        _load(ctx, _derived(ctx, pointer))


@builder("llvm-store", writes=True, needs="llvm", kind="llvm")
def store(ctx: Context) -> None:
    if pointer := _some_pointer(ctx, writable=True):
        _store(ctx, _derived(ctx, pointer))


@builder("llvm-memset", writes=True, needs="llvm", kind="llvm")
def memset(ctx: Context) -> None:
    if root := _some_pointer(ctx, writable=True):
        place = places_of(ctx)[pointer := _derived(ctx, root) if ctx.choices.chance(0.4) else root]
        _memset(ctx, pointer, _length(ctx, place.room, size_of(LAYOUT, place.type)))


@builder("llvm-copy", writes=True, needs="llvm", kind="llvm")
def copy(ctx: Context) -> None:
    """A `memmove` may stay within one slot."""
    moves, first = ctx.choices.chance(0.35), _some_pointer(ctx, writable=True)
    if first and (second := _some_pointer(ctx, other_than=None if moves else first)):
        pointers = [_derived(ctx, each) if ctx.choices.chance(0.3) else each for each in (first, second)]
        places = [places_of(ctx)[each] for each in pointers]
        whole = size_of(LAYOUT, ctx.choices.pick(places).type)
        _intrinsic(
            ctx, "memmove" if moves else "memcpy", pointers, _length(ctx, min(each.room for each in places), whole)
        )


@builder("llvm-detour", writes=True, needs="llvm", kind="llvm")
def detour(ctx: Context) -> None:
    """A pointer that comes back as it was: through memory, a number, a select or another address space."""
    if not (pointer := _some_pointer(ctx)):
        return
    roll, same = ctx.choices.below(5), pointer
    if roll < 2:
        holder = ctx.emit("llvm.alloca", (constant(ctx, 1, "i32"),), (POINTER,), {"elem_type": (POINTER, "i64")[roll]})
        ctx.emit("llvm.store", (pointer, holder.result), (), _LOOSE)
        same = ctx.emit("llvm.load", holder.results, (POINTER,), _LOOSE).result
    elif roll == 2:
        same = ctx.emit("llvm.select", (ctx.condition(), pointer, pointer), (POINTER,)).result
    else:
        there, middle, back = (("ptrtoint", "i64", "inttoptr"), ("addrspacecast", f"{POINTER}<1>", "addrspacecast"))[
            roll - 3
        ]
        mark = len(ctx.scope)
        passed = ctx.emit(f"llvm.{there}", (pointer,), (middle,)).results
        ctx.withdraw(mark)
        same = ctx.emit(f"llvm.{back}", passed, (POINTER,)).result
    place = places_of(ctx)[same] = places_of(ctx)[pointer]
    (_store if place.is_writable and ctx.choices.chance(0.5) else _load)(ctx, _derived(ctx, same))


@builder("llvm-compare-pointers", needs="llvm", kind="llvm")
def compare_pointers(ctx: Context) -> None:
    """With null, or with one into the same buffer."""
    if root := _some_pointer(ctx):
        is_null = ctx.choices.chance(0.5)
        other = ctx.emit("llvm.mlir.zero", (), (POINTER,)).result if is_null else _derived(ctx, root)
        predicate = ctx.choices.pick((0, 1) if is_null else (0, 1, 6, 7, 8, 9))
        operands = [_derived(ctx, root), other][:: ctx.choices.pick((1, -1))]
        ctx.emit("llvm.icmp", operands, ("i1",), {"predicate": f"{predicate} : i64"})


def global_pointer(ctx: Context) -> Value:
    """Mostly of a global that other code has used."""
    made = [op for op in ctx.unit.symbols if op.name == "llvm.mlir.global"]
    if not made or ctx.choices.chance(0.2):
        type = scalar_type(ctx)
        text = scalar_text(1.0 if float_width(type) else -1, type)
        if ctx.choices.chance(0.3):
            type, text = str(ArrayType(2, type)), f"dense<{text.partition(' :')[0]}> : tensor<2x{type}>"
        linkage = ctx.choices.pick(("internal", "internal", "external"))
        props = {"addr_space": "0 : i32", "global_type": type, "linkage": f"#llvm.linkage<{linkage}>"}
        props |= {"sym_name": f'"{ctx.unit.fresh_name("global")}"', "value": text}
        ctx.unit.symbols.append(Op("llvm.mlir.global", props=props, regions=[Region()]))
        made = ctx.unit.symbols[-1:]
    chosen = ctx.choices.pick(made)
    props = {"global_name": "@" + attributes.symbol(chosen["sym_name"])}
    pointer = ctx.emit("llvm.mlir.addressof", (), (POINTER,), props).result
    places_of(ctx)[pointer] = Place(chosen["global_type"], 0, size_of(LAYOUT, chosen["global_type"]))
    return pointer


@builder("llvm-global", writes=True, needs="llvm", kind="llvm")
def global_(ctx: Context) -> None:
    (_store if ctx.choices.chance(0.7) else _load)(ctx, _derived(ctx, global_pointer(ctx)))
