import networkx as nx
import pytest

from mlirfuzz.generators.core import shapes
from mlirfuzz.generators.core.choices import Choices, seeded_bytes
from mlirfuzz.oracle.analysis.dominance import Dominance, DominatorTree
from mlirfuzz.oracle.ir import Block, Op, Region


def region_of(shape):
    blocks = [Block() for _ in shape]
    for block, targets in zip(blocks, shape, strict=True):
        block.append(Op("x.end", successors=[blocks[target] for target in targets]))
    return Op("x.f", regions=[Region(*blocks)]).regions[0]


def random_graphs():
    for seed in range(400):
        shape = shapes.wild_graph(Choices(seeded_bytes(seed)), 2 + seed % 9)
        graph = nx.DiGraph([(a, b) for a, targets in enumerate(shape) for b in targets])
        graph.add_nodes_from(range(len(shape)))
        yield region_of(shape).blocks, graph


def test_immediate_dominators_equal_those_of_networkx():
    for blocks, graph in random_graphs():
        ours = {blocks.index(b): blocks.index(d) for b, d in DominatorTree(blocks[0]).parent.items()}
        assert ours == {b: d for b, d in nx.immediate_dominators(graph, 0).items() if b}


def test_a_dominator_lies_on_every_path_from_the_entry():
    for blocks, graph in random_graphs():
        dominance = Dominance()
        for a in graph:
            rest = graph.subgraph(set(graph) - {a})
            for b in rest:
                avoidable = a != 0 and nx.has_path(rest, 0, b)
                assert dominance.block_properly_dominates(blocks[a], blocks[b]) == (not avoidable)


def test_a_post_dominator_lies_on_every_path_to_an_exit():
    checked = 0
    for blocks, graph in random_graphs():
        graph.add_edges_from([(node, "exit") for node in graph if not graph.out_degree(node)])
        if "exit" not in graph or len(nx.ancestors(graph, "exit")) < len(blocks):
            continue
        checked += 1
        post = Dominance(post=True)
        for a in range(len(blocks)):
            rest = graph.subgraph(set(graph) - {a})
            for b in set(rest) - {"exit"}:
                assert post.block_properly_dominates(blocks[a], blocks[b]) != nx.has_path(rest, b, "exit")
    assert checked > 100


def test_a_graph_with_no_exit_still_has_post_dominators():
    entry, head, latch = region_of([[1], [2], [1]]).blocks
    assert Dominance(post=True).block_properly_dominates(head, entry)
    assert Dominance(post=True).block_properly_dominates(latch, head)


def test_a_long_chain_needs_no_recursion():
    blocks = region_of([[i + 1] for i in range(50_000)] + [[]]).blocks
    assert Dominance().block_properly_dominates(blocks[1], blocks[-1])
    assert Dominance(post=True).block_properly_dominates(blocks[-1], blocks[1])


def test_a_result_does_not_reach_into_its_own_op(ir):
    module = ir("""func.func @f(%c: i1) {
      %r = scf.execute_region -> i1 { scf.yield %c : i1 }
      return
    }""")
    _, function, outer, inner, end = module.op.walk()
    dominance = Dominance()
    assert dominance.op_properly_dominates(outer, inner)
    assert not dominance.value_properly_dominates(outer.result, inner)
    assert dominance.value_properly_dominates(outer.result, end)
    assert dominance.value_properly_dominates(function.regions[0].entry.args[0], inner)
    assert not dominance.op_properly_dominates(inner, end)


@pytest.mark.parametrize("order", [1, -1])
def test_order_does_not_count_in_a_graph_region(ir, order):
    first, second = ir('%a = "x.a"() : () -> i1\n%b = "x.b"() : () -> i1').body.ops[::order]
    assert Dominance().value_properly_dominates(first.result, second)
