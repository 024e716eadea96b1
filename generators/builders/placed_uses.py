"""Programs for the dominance check: any graphs, and one use that may or may not be legal."""

from typing import NamedTuple

from ...oracle.analysis.dominance import Dominance
from ...oracle.dialects.cf import branch
from ...oracle.dialects.func import function_op
from ...oracle.ir import Block, Module, Op, Region, Value
from ..core import shapes
from ..core.choices import Choices


class PlacedUse(NamedTuple):
    module: Module
    value: Value
    user: Op


def skeleton(choices: Choices) -> Module:
    """A function of nested graphs, with no use of any value but its two arguments."""
    region = Region(Block(["i1", "i32"]))
    _fill(choices, region, region.entry.args, "func.return", 0)
    return Module.of([function_op("main", ["i1", "i32"], [], region, public=True)])


def _fill(choices: Choices, region: Region, args: list[Value], terminator: str, depth: int) -> None:
    shape = shapes.wild_graph(choices, choices.between(1, 4 if depth else 9))
    blocks = [region.entry, *(region.append(Block(["i32"] * choices.below(2))) for _ in shape[1:])]
    for block, targets in zip(blocks, shape, strict=True):
        _definitions(choices, block, args, depth)
        edges = [(blocks[target], [args[1]] * len(blocks[target].args)) for target in targets]
        if not edges:
            block.append(Op(terminator))
        elif len(edges) > 2:
            block.append(branch(args[1], edges, range(len(edges) - 1)))
        else:
            block.append(branch(args[0] if len(edges) == 2 else None, edges))


def _definitions(choices: Choices, block: Block, args: list[Value], depth: int) -> None:
    for _ in range(choices.between(1, 2)):
        kind = choices.below(12) if depth < 2 else 0
        if kind < 9:
            block.append(Op("arith.addi", (args[1], args[1]), ("i32",)))
        elif kind == 9:
            region = Region(Block())
            _fill(choices, region, args, "scf.yield", depth + 1)
            block.append(Op("scf.execute_region", regions=[region]))
        elif kind == 10:
            arms = [Block(), Block()]
            for arm in arms:
                _definitions(choices, arm, args, depth + 1)
                arm.append(Op("scf.yield", args[1:]))
            block.append(Op("scf.if", args[:1], ("i32",), regions=[Region(arm) for arm in arms]))
        else:
            body = Block(["i32"])
            _definitions(choices, body, args, depth + 1)
            body.append(Op("fuzz.sink"))
            block.append(Op("fuzz.graph", (), ("i32",), regions=[Region(body)]))


def placed_use(data: bytes) -> PlacedUse:
    """Legal and illegal placements are about equally likely."""
    choices = Choices(data)
    module = skeleton(choices)
    function = module.body.ops[0]
    users = [op for op in function.walk() if op.name == "arith.addi"]
    values = function.values()
    dominance, legal = Dominance(), choices.chance(0.5)
    user, value = users[0], values[1]
    for _ in range(8):
        user = choices.pick(users)
        # MLIR's parser, not its verifier, turns down a name that an inner region has closed over.
        regions = {op.block.region for op in user.ancestors() if op.block}
        value = choices.pick([v for v in values[2:] if v.block.region in regions])
        if dominance.verifier_accepts(value, user) == legal:
            break
    user.set_operand(0, value)
    return PlacedUse(module, value, user)
