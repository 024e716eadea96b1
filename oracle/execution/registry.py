"""What we know about each op: its traits, its effects and its meaning. Other code asks here, and names no op."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, Flag, auto
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict, Unpack

from ..ir import Block, Op, Value
from ..ir.affine import AffineMap
from ..ir.types import is_memref
from .values import Datum, Operands


class Effect(Flag):
    """What an op tells MLIR about memory, which is not always what it does."""

    NONE = 0
    READ = auto()
    WRITE = auto()
    ALLOCATE = auto()
    """Of its own result."""
    FREE = auto()
    NESTED = auto()
    """Those of the ops in its regions."""
    UNKNOWN = auto()
    """It declares nothing, so MLIR assumes the worst."""


class Role(Enum):
    """What it says about a bug that this op is left in the reduced case. Ids rest on it."""

    SUSPECT = auto()
    ARITHMETIC = auto()
    """It may be guilty, or may only feed the op that is."""
    COMPARISON = auto()
    PLUMBING = auto()
    """It feeds or observes the guilty op, in one of several interchangeable ways."""
    WRAPPER = auto()
    """It only surrounds the guilty op."""
    PLAINEST_WRAPPER = auto()
    SCAFFOLD = auto()
    """It holds a program together, whatever its bug."""


class Flow(NamedTuple):
    """Control flow carries each of these operands into some of these values."""

    sources: list[tuple[Op, int]]
    targets: list[Value]


class Bounds(NamedTuple):
    """A loop's operands, with one entry per dimension."""

    lower: Sequence[Value]
    upper: Sequence[Value]
    steps: Sequence[Value]


class Structure(NamedTuple):
    """The loops of an op that runs its body at each of their points."""

    maps: Sequence[AffineMap]
    """From a point to the element of each operand."""
    inputs: int
    """The operands after these are written."""
    parallel: Sequence[bool]
    """For each loop."""


@dataclass(frozen=True)
class Axes:
    """How the dimensions of an op's shaped operands and results belong together, for reduction."""

    labels: Callable[[Op], Sequence[Sequence[int]]] | None = None
    """For each of those in turn, and then for a mask around the op: a label per dimension. Without this, they are
    aligned at their ends, and the last dimension has the label -1."""
    drop: Callable[[Op, int], None] | None = None
    """Edits the op, which still has its old types, for the loss of the dimension that has this label."""
    refit: Callable[[Op], None] | None = None
    """Edits the op for its new, smaller types."""
    settle: Callable[[Op, Mapping[Value, int], Op], None] | None = None
    """Makes attributes of index operands, as far as its types have become static. It gets what those operands held,
    and the op as it was."""
    loose: bool = False
    """Dimensions with one label go together, but each may shrink alone."""


Edge = tuple[Block, Sequence[Value]]
"""A successor, and what a branch passes to it."""
Compute = Callable[[Op], Callable[..., Any]]
"""Given an op on scalars, a function from its operands to its result, or to a tuple of several."""
Execute = Callable[[Any, Op, Operands], Operands]
"""Runs an op on the `Machine`, and gives its results. A terminator gives a `Jump`, or what its region yields."""
Masked = Callable[[Any, Op, Operands, Any], Operands]
"""The same, where only the lanes that a mask sets take part."""
Simplification = Callable[[Op, Callable[[str, Datum], Value]], None]
"""Edits a copy of the op. It can ask for a new argument of the function, with a type and the value to pass."""


class Traits(TypedDict, total=False):
    effects: Effect
    commutative: bool
    associative: bool
    terminator: bool
    isolated: bool
    symbol: bool
    graph: bool
    module: bool
    function: bool
    returns: bool
    call: bool
    branch: bool
    constant: bool
    poison: bool
    cast: bool
    loop: bool
    counted: bool
    parallel: bool
    bounds: Callable[[Op], Bounds]
    structure: Callable[[Op], Structure]
    implies_body: bool
    divisor: int
    maps: Sequence[str]
    applies: bool
    affine_form: str
    scalar_form: str
    aliases: Sequence[int]
    flows: Callable[[Op], list[Flow]]
    forwarded: Callable[[Op], list[range]]
    rerouted: Callable[[Op, Sequence[Edge]], Op]
    simpler: Callable[[Op], Iterable[Simplification]]
    role: Role
    family: str
    axes: Axes
    only_on_memrefs: bool
    is_ordered: Callable[[Op], bool]
    is_never_defined: Callable[[Op], bool]
    aborts: bool
    masks: bool
    moves: bool
    keeps_sign: bool
    takes_poison: bool
    masked: Masked
    storage: Callable[[Any, Op], Any]
    seen_as: Callable[[Op], str]
    twin: Callable[[Op], Op]
    has_exact_effects: bool


@dataclass(frozen=True, slots=True)
class OpDef:
    effects: Effect = Effect.NONE
    only_on_memrefs: bool = False
    """On tensors, it has no effects but those of its regions."""
    is_ordered: Callable[[Op], bool] | None = None
    """Whether an access is volatile or atomic, and so counts as a read and a write."""
    is_never_defined: Callable[[Op], bool] | None = None
    """Whether its constants and types alone show that, so that it need not be run."""
    has_exact_effects: bool = True
    """Each release declares just these, whatever its attributes."""
    commutative: bool = False
    associative: bool = False
    """Exactly so, unless it has flags."""
    terminator: bool = False
    isolated: bool = False
    """Its regions use no value from outside."""
    symbol: bool = False
    graph: bool = False
    """Its regions are graph regions, where a use may come before its definition."""

    # What it is
    module: bool = False
    function: bool = False
    """A call runs its region."""
    returns: bool = False
    """It ends a function, or something like one."""
    aborts: bool = False
    """A terminator that goes nowhere."""
    call: bool = False
    """Of the function that its `callee` names, or else of its first operand."""
    branch: bool = False
    constant: bool = False
    poison: bool = False
    cast: bool = False
    """It does nothing if its result has its operand's type."""
    loop: bool = False
    """Its regions can run more than once."""
    counted: bool = False
    """A loop whose trips are fixed when it starts."""
    parallel: bool = False
    applies: bool = False
    """It gives the one result of its map."""
    masks: bool = False
    """Its first operand is a mask for the op in its region."""

    # What its operands are
    bounds: Callable[[Op], Bounds] | None = None
    structure: Callable[[Op], Structure] | None = None
    implies_body: bool = False
    """Its name says what its region holds, and only generic form shows that."""
    divisor: int | None = None
    maps: Sequence[str] = ()
    """The attributes that are affine maps or sets of its operands: of its first if it has regions, else of its last."""
    aliases: Sequence[int] = ()
    """The operands that its first result may be a view of."""
    flows: Callable[[Op], list[Flow]] | None = None
    """How values enter and leave its regions."""
    forwarded: Callable[[Op], list[range]] | None = None
    """For a branch, per successor: the positions of the operands that become its arguments."""

    # For reduction and identity
    rerouted: Callable[[Op, Sequence[Edge]], Op] | None = None
    """The same branch with other edges."""
    simpler: Callable[[Op], Iterable[Simplification]] | None = None
    """Plainer forms of it that no general edit finds."""
    affine_form: str = ""
    """The op that does the same with a `map` for its subscripts."""
    scalar_form: str = ""
    """For an op on a vector: the op that does the same to one element."""
    axes: Axes = Axes()
    role: Role = Role.SUSPECT
    family: str = ""
    """A name for it and the ops that rewrites tend to treat alike. Ids rest on it."""

    # Its meaning
    takes_poison: bool = False
    """`compute`'s function is called on poison too. Otherwise poison in gives poison out."""
    moves: bool = False
    """It works on whole vectors or tensors, and sees to their open and poison elements itself."""
    keeps_sign: bool = False
    """Of its one operand, or always flips it. So an `Inexact` stays one."""
    masked: Masked | None = None
    compute: Compute | None = None
    """It is lifted to vectors and tensors, element by element."""
    execute: Execute | None = None
    storage: Callable[[Any, Op], Any] | None = None
    """For a global: makes its buffer on the `Machine`, as a program starts with it."""
    seen_as: Callable[[Op], str] | None = None
    """For a global without a `type`: the memref that an outsider takes it for."""
    twin: Callable[[Op], Op] | None = None
    """The op that it is the lowering of. What one leaves open, the other leaves open alike."""


OPS: dict[str, OpDef] = {}
# All dialects name these ops alike.
_BY_CONVENTION: dict[str, Traits] = {
    "constant": {"constant": True, "role": Role.SCAFFOLD},
    "return": {"returns": True, "role": Role.SCAFFOLD},
    "yield": {"role": Role.SCAFFOLD},
    "condition": {"role": Role.SCAFFOLD},
    "unreachable": {"aborts": True},
    "poison": {"poison": True},
    "parallel": {"parallel": True},
    "forall": {"parallel": True},
    "br": {"branch": True},
    "cond_br": {"branch": True},
}


def _entry(name: str, traits: Traits) -> OpDef:
    return replace(OpDef(**_BY_CONVENTION.get(name.rpartition(".")[2], {})), **traits)


@lru_cache(maxsize=1024)
def _guess(name: str) -> OpDef:
    return _entry(name, {"effects": Effect.UNKNOWN})


def entry_of(name: str) -> OpDef:
    """For an op that we do not know, what its name suggests."""
    return OPS.get(name) or _guess(name)


def is_constant(value: Value) -> bool:
    owner = value.owner
    return isinstance(owner, Op) and not owner.operands and entry_of(owner.name).constant


def effects_of(op: Op) -> Effect:
    entry = entry_of(op.name)
    if entry.only_on_memrefs and not any(is_memref(value.type) for value in op.operands):
        return entry.effects & Effect.NESTED
    return Effect.READ | Effect.WRITE if entry.is_ordered and entry.is_ordered(op) else entry.effects


def is_pure(root: Op, but_for: Effect = Effect.NONE) -> bool:
    """Neither it nor any op in its regions has an effect."""
    allowed = Effect.NESTED | but_for
    return all(effects_of(op) in allowed for op in root.walk())


def leave(machine: Any, op: Op, operands: Operands) -> Operands:
    """The meaning of a terminator that hands its operands to the parent op."""
    return operands


def declare(*names: str, **traits: Unpack[Traits]) -> None:
    """Give ops their traits and effects. Without `effects`, an op is pure."""
    for name in names:
        OPS[name] = _entry(name, traits)


def computes(name: str, **traits: Unpack[Traits]) -> Callable[[Compute], Compute]:
    """Declare an op whose meaning is a function of its operands."""
    return _definer(name, "compute", traits)


def executes(name: str, **traits: Unpack[Traits]) -> Callable[[Execute], Execute]:
    """Declare an op whose meaning needs the machine."""
    return _definer(name, "execute", traits)


def _definer(name: str, field: str, traits: Traits) -> Callable[[Any], Any]:
    def define(meaning: Any) -> Any:
        OPS[name] = replace(_entry(name, traits), **{field: meaning})
        return meaning

    return define


def dialect_of(name: str) -> str:
    return name.partition(".")[0]
