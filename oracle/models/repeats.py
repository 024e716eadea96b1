"""Proves, for every input at once, that a pass only dropped ops that were unused or repeated.

Values get equal numbers when the same function of the same operands gives them. The output must be the
input with some such ops left out, and each op that stays must get operands of the same numbers. Both
sides are valid SSA, so equal numbers mean equal values wherever both are in scope.

This leans on the ops' meanings, not on the effects that they declare, and so judges the CSE model too.
Whatever else has changed, it says no, and running the program decides.
"""

from typing import Any

from ..analysis.dominance import depth_first, successors
from ..execution.registry import OPS
from ..ir import Block, Module, Op, Region, Value
from ..ir.equality import attributes_equal

_LOADS = ("memref.load", "affine.load")


def only_drops_repeats(before: Module, after: Module) -> bool:
    """Ops in the module that are no symbols never run, and do not count."""
    old, new = ([op for op in module.body.ops if op.get("sym_name")] for module in (before, after))
    proof = _Proof()
    return len(old) == len(new) and all(map(proof.keeps, old, new))


class _Proof:
    def __init__(self) -> None:
        self.number: dict[Any, Any] = {}
        """Of the values on both sides. A block of the output has its counterpart here."""
        self.first: dict[object, Value] = {}

    def is_alike(self, old: Op, new: Op, operands: list[Value]) -> bool:
        """`operands` are the numbers of those of `old`."""
        if old.name != new.name or len(old.results) != len(new.results) or not attributes_equal(old, new):
            return False
        if len(old.results) == 1:
            if old.results[0].type != new.results[0].type:
                return False
        elif old.results and [a.type for a in old.results] != [b.type for b in new.results]:
            return False
        return operands == [*map(self.number.get, new.operands)] if new.operands else not operands

    def keeps(self, old: Op, new: Op) -> bool:
        """Whether `new` does what `old` does. Its results are yet to be numbered."""
        number = self.number.get
        return (
            self.is_alike(old, new, [*map(number, old.operands, old.operands)])
            and (not old.successors or [*old.successors] == [*map(number, new.successors)])
            and len(old.regions) == len(new.regions)
            and (not old.regions or all(map(self.region, old.regions, new.regions)))
        )

    def region(self, old: Region, new: Region) -> bool:
        if len(old.blocks) != len(new.blocks):
            return False
        if len(old.blocks) < 2:
            return not old.blocks or self.block(old.blocks[0], new.blocks[0])
        self.number.update(zip(new.blocks, old.blocks, strict=True))
        counterpart = dict(zip(old.blocks, new.blocks, strict=True))
        # In this order definitions come before their uses, and a block that cannot run is left out.
        return all(self.block(block, counterpart[block]) for block in depth_first(old.entry, successors)[0])

    def block(self, old: Block, new: Block) -> bool:
        number = self.number
        if len(old.args) != len(new.args):
            return False
        for a, b in zip(old.args, new.args, strict=True):
            number[b] = a if a.type == b.type else None
        memory: object = old  # what may have changed it last
        rest = iter(new.ops)
        wanted = next(rest, None)
        for op in old.ops:
            definition = OPS.get(op.name)
            if definition and ((definition.compute and len(op.results) == 1) or op.name in _LOADS):
                result, given = op.results[0], [*map(number.get, op.operands, op.operands)] if op.operands else []
                operands = sorted(given, key=id) if definition.commutative else given
                key = op.name, result.type, None if definition.compute else memory, *operands
                if op.props or op.attrs:
                    key += (*op.props.items(), *op.attrs.items())
                same = number[result] = self.first.setdefault(key, result)
                if wanted and self.is_alike(op, wanted, given):
                    number[wanted.results[0]] = same
                    wanted = next(rest, None)
            elif wanted and self.keeps(op, wanted):
                if op.results:
                    number.update(zip(wanted.results, op.results, strict=True))
                memory, wanted = op, next(rest, None)
            else:
                return False
        return wanted is None
