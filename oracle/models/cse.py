"""An exact model of upstream's `cse` pass.

Walk the dominator tree with a scoped table of the ops seen on the way down. An op that nothing uses
and that leaves no trace is dead. A pure op with a twin in the table gives way to it. So does a read,
if the twin is in the same block with no write between. Nothing is visited twice, so one run does not
reach a fixpoint, and neither does the model.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, reduce
from typing import Literal, NamedTuple

from ..analysis.dominance import DominatorTree, is_graph_region
from ..execution.registry import OPS, Effect, OpDef
from ..execution.stops import Inconclusive, unknown_op
from ..ir import Block, Op, Region, Value, equivalent_regions
from ..ir.core import erase_all
from ..ir.types import is_memref
from .versions import Variant

_UNREGISTERED = OpDef(effects=Effect.UNKNOWN, isolated=True)
_UNDECLARED = OpDef(effects=Effect.UNKNOWN)
_NONE, _READ = Effect.NONE, Effect.READ  # a flag's members and operators are slow, hence also the caches


@cache
def _may_write(effects: Effect) -> bool:
    return bool(effects & (Effect.WRITE | Effect.UNKNOWN))


@cache
def _leaves_a_trace(effects: Effect) -> bool:
    return bool(effects & (Effect.WRITE | Effect.FREE | Effect.UNKNOWN))


class Event(NamedTuple):
    """What the pass owes a rewriter's listener."""

    kind: Literal["replaced", "modified", "erased"]
    op: Op
    replacement: Op | None = None


def eliminate(root: Op, variant: Variant, unregistered: Collection[str] = ()) -> list[Event]:
    """Run CSE on the regions of `root`, in place. `unregistered` names ops that MLIR does not know."""
    return Eliminator(variant, unregistered).run(root)


class Table:
    """The ops in scope, by all that twins have in common except their regions."""

    def __init__(self) -> None:
        self.entries: dict[object, list[Op]] = {}
        self.added: list[list[Op]] = []

    def add(self, key: object, op: Op) -> None:
        alike = self.entries.setdefault(key, [])
        alike.append(op)
        self.added.append(alike)

    def forget_since(self, mark: int) -> None:
        while len(self.added) > mark:
            self.added.pop().pop()


class Eliminator:
    def __init__(self, variant: Variant, unregistered: Collection[str] = ()) -> None:
        self.variant = variant
        self.unregistered = unregistered
        self.definitions: dict[str, OpDef] = {}
        self.events: list[Event] = []
        self.doomed: list[Op] = []
        self.writes: defaultdict[Block | None, int] = defaultdict(int)  # the ops passed so far that may write
        self.writes_before: dict[Op, int] = {}  # per read in the table

    def run(self, root: Op) -> list[Event]:
        # Looking all of them up first gives up on an unknown op before anything changes.
        self.definitions = {name: self.definition(name) for name in dict.fromkeys([op.name for op in root.walk()[1:]])}
        table = Table()
        for region in root.regions:
            self.visit_region(region, table)
        self.sweep()
        return self.events

    def visit_region(self, region: Region, table: Table) -> None:
        if not region.blocks:
            return
        graph = is_graph_region(region)
        children = DominatorTree(region.entry).children if len(region.blocks) > 1 else {}
        stack = [(region.entry, start := len(table.added))]
        while stack:
            block, scope = stack.pop()
            table.forget_since(scope)
            self.visit_block(block, table, graph)
            stack += [(child, len(table.added)) for child in reversed(children.get(block, ()))]
        table.forget_since(start)

    def visit_block(self, block: Block, table: Table, graph: bool) -> None:
        for op in block.ops:
            definition = self.definitions[op.name]
            if op.regions:
                if self.variant.cse_erases_at_once and self.is_dead(op, definition):
                    self.erase(op)
                    continue
                inner = Table() if definition.isolated else table
                for region in op.regions:
                    self.visit_region(region, inner)
            if not definition.terminator:
                self.visit_op(op, definition, table, graph)
        if self.doomed and self.variant.cse_erases_at_once:
            self.sweep()

    def visit_op(self, op: Op, definition: OpDef, table: Table, graph: bool) -> None:
        is_plain = not (op.regions or definition.only_on_memrefs or definition.is_ordered)
        effects = definition.effects if is_plain else self.effects(op)
        is_used = len(op.results) == 1 and op.results[0].users  # as most are, and a call costs more
        if not (is_used or (op.regions and self.variant.cse_erases_at_once)) and self.is_dead(op, definition):
            self.erase(op)
        elif effects is not _NONE and (definition.effects is not _READ or effects is not _READ):
            if _may_write(effects):
                self.writes[op.block] += 1
        elif not (op.regions and any(len(region.blocks) > 1 for region in op.regions)):
            key = self.key(op, definition)
            twin = self.find(key, op, table) if key in table.entries else None
            if twin and (effects is _NONE or self.reads_the_same(twin, op)):
                self.replace(op, twin, table, graph)
            else:
                table.add(key, op)
                if effects is not _NONE:
                    self.writes_before[op] = self.writes[op.block]

    def reads_the_same(self, earlier: Op, op: Op) -> bool:
        return earlier.block is op.block and self.writes_before[earlier] == self.writes[op.block]

    def replace(self, op: Op, twin: Op, table: Table, graph: bool) -> None:
        """In a graph region, a user that is in the table already, or has a twin there, is left alone."""

        def is_new(user: Op) -> bool:
            return not graph or not self.find(self.key(user, self.definitions[user.name]), user, table)

        announcements = sum(all(map(is_new, result.users)) for result in op.results) if graph else 1
        self.events += [Event("replaced", op, twin)] * announcements
        for old, new in zip(op.results, twin.results, strict=True):
            for user, index in self.in_use_list_order(old) if graph else old.uses():
                if is_new(user):
                    user.set_operand(index, new)
                    self.events.append(Event("modified", user))
        if not op.is_used():
            self.erase(op)

    def in_use_list_order(self, value: Value) -> list[tuple[Op, int]]:
        """Order matters within one user, which can turn into a known op halfway.

        A use list has the newest use first, but the parser reverses the uses that precede a definition.
        """
        uses = value.uses()
        if len(uses) == len(value.users):
            return uses
        ops = value.block.ops
        assert value.op
        earlier = {op for outer in ops[: ops.index(value.op)] for op in outer.walk()}
        return [use for use in uses if use[0] in earlier] + [u for u in uses[::-1] if u[0] not in earlier]

    def erase(self, op: Op) -> None:
        self.doomed.append(op)
        if self.variant.cse_erases_at_once:
            op.drop_uses()

    def sweep(self) -> None:
        gone: dict[Op, None] = {}
        for op in self.doomed:
            gone.update(dict.fromkeys(reversed(op.walk())))
        self.events += [Event("erased", op) for op in gone]
        erase_all(self.doomed)
        self.doomed = []

    def key(self, op: Op, definition: OpDef) -> object:
        operands = sorted(op.operands, key=id) if definition.commutative else op.operands
        types = op.results[0].type if len(op.results) == 1 else tuple(result.type for result in op.results)
        if not (op.props or op.attrs):
            return op.name, types, *operands
        return op.name, types, *operands, *op.props.items(), *op.attrs.items()  # MLIR keeps them sorted

    def find(self, key: object, op: Op, table: Table) -> Op | None:
        commutes = self.commutes if self.variant.cse_commutes_within_regions else None
        for known in reversed(table.entries.get(key, ())):
            if not (op.regions or known.regions) or equivalent_regions(op.regions, known.regions, commutes):
                return known
        return None

    def commutes(self, op: Op) -> bool:
        return self.definitions[op.name].commutative

    def is_dead(self, op: Op, definition: OpDef) -> bool:
        if op.is_used() or definition.terminator or definition.symbol:
            return False
        return not _leaves_a_trace(self.effects(op))

    def effects(self, op: Op) -> Effect:
        definition = self.definitions[op.name]
        effects = definition.effects
        if definition.only_on_memrefs and not any(is_memref(value.type) for value in op.operands):
            effects &= Effect.NESTED
        if definition.is_ordered and definition.is_ordered(op):
            return Effect.READ | Effect.WRITE
        if op.regions and Effect.NESTED in effects:
            inner = {self.effects(each) for region in op.regions for block in region.blocks for each in block.ops}
            return reduce(Effect.__or__, inner, effects) & ~Effect.NESTED
        return effects if effects is _NONE else effects & ~Effect.NESTED

    def definition(self, name: str) -> OpDef:
        if name == "scf.execute_region" and not self.variant.execute_region_declares_effects:
            return _UNDECLARED
        if name == "memref.reshape" and not self.variant.reshape_declares_read:
            return OpDef()
        if name in self.unregistered:  # whatever a plugin says of it, this MLIR knows nothing
            return _UNREGISTERED
        if name not in OPS:
            raise unknown_op(name)
        if not OPS[name].has_exact_effects:
            raise Inconclusive(f"releases differ in the effects of {name}")
        return OPS[name]
