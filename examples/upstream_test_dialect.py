"""A plugin with only traits and effects: enough for the exact models to follow upstream's test dialect."""

from mlirfuzz.fuzz.api import Effect, Flow, declare

declare("test.op_with_memread", effects=Effect.READ)
declare("test.op_with_memwrite", effects=Effect.WRITE)
declare("test.buffer_based", "test.copy", effects=Effect.READ | Effect.WRITE)
declare("test.region_buffer_based", effects=Effect.UNKNOWN)
declare("test.graph_region", effects=Effect.UNKNOWN, graph=True)
declare("test.cse_of_single_block_op", effects=Effect.NESTED)
declare("test.region_yield", "test.region_if_yield", terminator=True)
# The dialect admits ops that it does not define, and MLIR assumes the worst of those.
declare(
    "test.bar",
    "test.terminator",
    "test.yield",
    "test.make_condition",
    effects=Effect.UNKNOWN,
    isolated=True,
    graph=True,
)


def region_if_flows(op):
    """The operands enter the first or the second region. What that yields enters the third, and leaves."""
    then, otherwise, join = (region.entry for region in op.regions)
    return [
        *(Flow([(op, i)], [then.args[i], otherwise.args[i]]) for i in range(len(op.operands))),
        *(Flow([(then.ops[-1], i), (otherwise.ops[-1], i)], [arg]) for i, arg in enumerate(join.args)),
        *(Flow([(join.ops[-1], i)], [result]) for i, result in enumerate(op.results)),
    ]


declare("test.region_if", effects=Effect.NESTED, flows=region_if_flows)
