"""How control flow carries values: along branches, and into and out of regions."""

from ..execution.registry import OPS, Flow
from ..ir import Op, Region


def forwarded(branch: Op) -> list[range] | None:
    """Per successor, the positions of the operands that become its arguments. None if we do not know."""
    definition = OPS.get(branch.name)
    if definition and definition.forwarded:
        return definition.forwarded(branch)
    # Other dialects' branches list them last too. A caller that edits IR has the verifier judge that.
    counts = [len(successor.args) for successor in branch.successors]
    start = len(branch.operands) - sum(counts)
    if start < 0:
        return None
    return [range(start + sum(counts[:i]), start + sum(counts[: i + 1])) for i in range(len(counts))]


def branch_flows(region: Region) -> list[Flow]:
    """One for each argument of each block but the entry."""
    flows = {arg: Flow([], [arg]) for block in region.blocks[1:] for arg in block.args}
    for block in region.blocks:
        if block.successors:
            branch = block.ops[-1]
            for successor, positions in zip(branch.successors, forwarded(branch) or (), strict=False):
                for arg, position in zip(successor.args, positions, strict=True):
                    flows[arg].sources.append((branch, position))
    return list(flows.values())


def flows_under(root: Op) -> list[Flow]:
    found: list[Flow] = []
    for op in root.walk():
        if op.regions:
            definition = OPS.get(op.name)
            found += definition.flows(op) if definition and definition.flows else []
            found += [flow for region in op.regions for flow in branch_flows(region)]
    return found
