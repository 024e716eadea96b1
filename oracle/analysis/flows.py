"""How control flow carries values: along branches, and into and out of regions."""

from ..execution.registry import OPS, Flow
from ..ir import Op, Region, attributes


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


def remove_operand(op: Op, position: int) -> None:
    """Also shrinks the segment that the operand was in."""
    props, start = dict(op.props), 0
    for name in ("operandSegmentSizes", "case_operand_segments"):
        if name in props:
            sizes = list(attributes.array(props[name]))
            if name == "case_operand_segments":  # it divides the last segment further
                start = len(op.operands) - sum(sizes)
            for index, size in enumerate(sizes):
                if start <= position < start + size:
                    sizes[index] -= 1
                start += size
            props[name] = attributes.array_text(sizes)
    op.props = props
    op.set_operands(op.operands[:position] + op.operands[position + 1 :])
