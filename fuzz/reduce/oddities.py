"""What is odd about a program of affine loops and accesses.

Every such case has loops, loads and stores, so its ops tell no bugs apart. But what reduction could not take away
is what the bug needs. Of that only the strangest counts, since the rest is then chance. Ids rest on all of this.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator

from ...oracle.execution.registry import Effect, entry_of
from ...oracle.ir import Op, Value, attributes
from ...oracle.ir.affine import DIVISIONS, AffineMap, Binary, affine_map, divides, evaluate, parts
from ...oracle.ir.types import is_memref, shaped_type
from .subject import Subject

Oddity = Callable[[Subject], list[Op]]
"""Gives the ops that have it."""


def _loops(ops: list[Op]) -> list[Op]:
    return [op for op in ops if entry_of(op.name).loop]


def _nests(subject: Subject) -> list[Op]:
    return [op for op in _loops(subject.ops) if op.parent and entry_of(op.parent.name).function]


def _accesses(ops: list[Op], effects: Effect = Effect.READ | Effect.WRITE) -> list[Op]:
    return [op for op in ops if entry_of(op.name).effects & effects]


def _maps(op: Op) -> list[AffineMap]:
    return [affine_map(op[name]) for name in entry_of(op.name).maps]


def _aliases(subject: Subject) -> list[Op]:
    return [op for op in subject.ops if entry_of(op.name).aliases and is_memref(op.results[0].type)]


def _hidden_accesses(subject: Subject) -> list[Op]:
    calls = [op for op in subject.ops if entry_of(op.name).call and any(is_memref(each.type) for each in op.operands)]
    return [op for op in _accesses(subject.ops) if not _maps(op)] + calls


def _vector_accesses(subject: Subject) -> list[Op]:
    return [op for op in _accesses(subject.ops) if any(shaped_type(each.type) for each in (*op.operands, *op.results))]


def _empty_loops(subject: Subject) -> list[Op]:
    """Their bodies run less often than they are reached."""
    visits = Counter(subject.run.path)
    return [op for op in _loops(subject.ops) if op.block and visits[op.regions[0].entry] < visits[op.block]]


def _shared_starts(subject: Subject) -> list[Op]:
    """A carried value starts from the same value as another, or as a bound."""
    carrying = [op for op in _loops(subject.ops) if op.results and not entry_of(op.name).parallel]
    return [op for op in carrying if any(op.operands.count(each) > 1 for each in op.operands[-len(op.results) :])]


def _crossing(first: Effect, second: Effect, *, in_one: bool = False) -> Oddity:
    """Of several nests, one does the `first` to a buffer, and a later one the `second`; or with `in_one`, the same."""

    def buffers(nest: Op, effect: Effect) -> set[Value]:
        return {each for op in _accesses(nest.walk(), effect) for each in op.operands if is_memref(each.type)}

    def having(subject: Subject) -> list[Op]:
        nests = _nests(subject)
        pairs = zip(nests[:-1], nests, strict=False) if in_one else itertools.combinations(nests, 2)
        return [one for one, other in pairs if buffers(one, first) & buffers(other, second)]

    return having


def _dividing(*inner: str) -> Oddity:
    """An expression divides one that has an `inner` operator, and one of the two is by a symbol."""

    def is_such(outer: Binary) -> bool:
        within = (part for part in parts(outer.left) if isinstance(part, Binary) and part.operator in inner)
        return any(not isinstance(outer.right, int) or not isinstance(part.right, int) for part in within)

    def has_one(op: Op) -> bool:
        found = (part for each in _maps(op) for result in each.results for part in parts(result))
        return any(isinstance(part, Binary) and part.operator in DIVISIONS and is_such(part) for part in found)

    return lambda subject: [op for op in subject.ops if has_one(op)]


UNSEEN: dict[str, Oddity] = {
    "(alias)": _aliases,
    "(non-affine access)": _hidden_accesses,
    "(vector access)": _vector_accesses,
}
"""What affine analysis overlooks. Such misses are plentiful, and each kind counts as one bug per pass."""
EMPTY: dict[str, Oddity] = {"(empty loop)": _empty_loops}
SHAPES: dict[str, Oddity] = {
    "(parallel loop)": lambda subject: [op for op in _loops(subject.ops) if entry_of(op.name).parallel],
    "(guard)": lambda subject: [op for op in subject.ops if op.regions[1:] and not entry_of(op.name).loop],
    **EMPTY,
    "(shared initial value)": _shared_starts,
    "(carried values)": lambda subject: [op for op in _loops(subject.ops) if op.results],
    "(long steps)": lambda subject: [op for op in _loops(subject.ops) if attributes.integer(op.get("step") or "1") > 1],
    "(division)": lambda subject: [op for op in subject.ops if any(divides(e) for m in _maps(op) for e in m.results)],
    "(varying bounds)": lambda subject: [op for op in _loops(subject.ops) if any(each.inputs for each in _maps(op))],
}
IN_PLACE: dict[str, Oddity] = {"(producer in place)": _crossing(Effect.READ, Effect.WRITE, in_one=True)}
DEPENDENCES: dict[str, Oddity] = {
    **IN_PLACE,
    "(input overwritten)": _crossing(Effect.READ, Effect.WRITE),
    "(output overwritten)": _crossing(Effect.WRITE, Effect.WRITE),
    "(siblings)": _crossing(Effect.READ, Effect.READ),
}
EXPRESSIONS: dict[str, Oddity] = {
    "(quotient divided)": _dividing(*DIVISIONS),
    "(product divided)": _dividing("*"),
}


def _strided(subject: Subject) -> list[Op]:
    """A subscript moves by other than one when an index does."""

    def is_strided(map_: AffineMap) -> bool:
        if any(map(divides, map_.results)):
            return True
        starts = [[int(axis == moved) for axis in range(map_.inputs)] for moved in range(-1, map_.inputs)]
        first, *others = ([evaluate(each, start) for each in map_.results] for start in starts)
        return any([a - b for a, b in zip(other, first, strict=True) if a != b] not in ([], [1]) for other in others)

    return [op for op in _accesses(subject.ops) if any(map(is_strided, _maps(op)))]


def for_vectors(width: int) -> dict[str, Oddity]:
    """What a vectorizer stumbles on. The first: a loop's trips do not fill its last vector."""

    def partial(subject: Subject) -> list[Op]:
        visits = Counter(subject.run.path)
        reached = [op for op in _loops(subject.ops) if op.block and visits[op.block]]
        return [op for op in reached if op.block and visits[op.regions[0].entry] // visits[op.block] % width]

    return {"(partial vector)": partial, "(strided subscript)": _strided} if width else {}


def found_in(subject: Subject, oddities: dict[str, Oddity]) -> Iterator[tuple[str, list[Op]]]:
    """From the strangest."""
    return ((name, ops) for name, having in oddities.items() if (ops := having(subject)))


def shared_by_nests(subject: Subject) -> list[Op]:
    """The accesses in loops that stand side by side, which a dependence test has to understand."""
    nests = _nests(subject)
    return [op for nest in nests for op in _accesses(nest.walk())] if len(nests) > 1 else []


def dropped(before: list[Op], after: list[Op]) -> str:
    """Which kind of access a pass has taken away, if it has left the loops alone."""
    if len(_loops(before)) == len(_loops(after)):
        for name, effect in (("(read dropped)", Effect.READ), ("(write dropped)", Effect.WRITE)):
            if len(_accesses(after, effect)) < len(_accesses(before, effect)):
                return name
    return ""


def slopes(subject: Subject, vector_width: int) -> set[str]:
    """The oddities that a simplification can bring in, and on which a reduction would slide into another bug."""
    watched = {name: SHAPES[name] for name in ("(empty loop)", "(shared initial value)")} | for_vectors(vector_width)
    return {name for name, _ in found_in(subject, watched)}
