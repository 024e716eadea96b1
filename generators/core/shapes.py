"""The shape of a control-flow graph, chosen before any op is."""

from .choices import Choices

Shape = list[list[int]]
"""Per block, the numbers of its successors. Block 0 is the entry."""


def graph(choices: Choices, size: int, *, cycles: bool, switches: bool, unreachable: bool, exits: bool) -> Shape:
    """A graph in which each block that branches has a later block as its first successor.

    Taking that edge often enough therefore ends a run. Edges that go back aim anywhere, so loops
    overlap and have several entries.
    """
    shape: Shape = []
    reached = {0}
    for block in range(size):
        later = range(block + 1, size)
        if not later or (exits and block and block + 1 in reached and choices.chance(0.3)):
            shape.append([])
            continue
        skips = unreachable and len(later) > 1 and choices.chance(0.25)
        targets = [choices.pick(later[1:] if skips else later) if skips or block + 1 in reached else block + 1]
        extra = choices.pick((0, 1, 1, 1, 2, 3) if switches else (0, 1, 1))
        for _ in range(extra):
            back = cycles and block > 0 and choices.chance(0.4)
            targets.append(choices.between(1, block) if back else choices.pick(later))
        shape.append(targets)
        reached.update(targets)
    return shape


def wild_graph(choices: Choices, size: int) -> Shape:
    """Any graph at all, also with no exit. For analyses only: it need not terminate."""
    degrees = (1, 2, 2, 0, 1, 3) if size > 1 else (0,)
    return [[choices.between(1, size - 1) for _ in range(choices.pick(degrees))] for _ in range(size)]
