"""Geometry for the page's two kinds of drawing. The template turns it into SVG."""

from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from ...oracle.analysis.dominance import postorder, successors
from ...oracle.ir import Block, Module
from .merge import Merged

NODE_WIDTH, NODE_HEIGHT = 96, 30
_COLUMN, _ROW, _MARGIN = 124, 64, 44
_MAX_BLOCKS = 60


class Node(NamedTuple):
    x: int
    y: int
    label: str
    reachable: bool


class Graph(NamedTuple):
    width: int
    height: int
    nodes: list[Node]
    edges: list[str]
    """SVG paths."""


def graph_of(module: Module) -> Graph | None:
    """The largest region of several blocks, in layers by the longest way from the entry."""
    region = max((region for op in module.op.walk() for region in op.regions), key=lambda r: len(r.blocks))
    if not 1 < len(region.blocks) <= _MAX_BLOCKS:
        return None
    order = postorder(region.entry, successors)[::-1]
    reachable = set(order)
    order += [block for block in region.blocks if block not in reachable]
    layer = dict.fromkeys(order, 0)
    for index, block in enumerate(order):
        for following in block.successors:
            if order.index(following) > index:
                layer[following] = max(layer[following], layer[block] + 1)
    filled: Counter[int] = Counter()
    nodes: dict[Block, Node] = {}
    for block in order:
        label = f"^bb{region.blocks.index(block)} ({len(block.ops)} op{'s' * (len(block.ops) != 1)})"
        nodes[block] = Node(
            _MARGIN + filled[layer[block]] * _COLUMN, 16 + layer[block] * _ROW, label, block in reachable
        )
        filled[layer[block]] += 1
    edges = [_edge(nodes[block], nodes[following]) for block in order for following in dict.fromkeys(block.successors)]
    return Graph(max(filled.values()) * _COLUMN + 2 * _MARGIN, len(filled) * _ROW + 8, list(nodes.values()), edges)


def _edge(a: Node, b: Node) -> str:
    """Straight to the next layer; around the left when it skips one, and around the right when it goes back."""
    if b.y - a.y == _ROW:
        return f"M{a.x + NODE_WIDTH // 2},{a.y + NODE_HEIGHT} L{b.x + NODE_WIDTH // 2},{b.y}"
    side, bulge = (0, -40) if b.y > a.y else (NODE_WIDTH, 40)
    (x1, y1), (x2, y2) = (a.x + side, a.y + 22), (b.x + side, b.y + 8)
    return f"M{x1},{y1} C{x1 + bulge},{y1 + 8} {x2 + bulge},{y2 - 8} {x2},{y2}"


class Timeline(NamedTuple):
    points: str
    """A step line in a box of 640 by 160."""
    total: int
    start: str
    end: str


def timeline_of(merged: Merged) -> Timeline | None:
    times = sorted(entry.found for entry in merged.entries)
    if not times:
        return None
    start = min([times[0], *(run.started for run in merged.runs)])
    end = max(start + 1, times[-1], *(run.started + run.seconds for run in merged.runs))
    points = ["0,160"]
    for count, time in enumerate(times, 1):
        x = 640 * (time - start) / (end - start)
        points += [f"{x:.1f},{160 - 160 * steps / len(times):.1f}" for steps in (count - 1, count)]
    return Timeline(" ".join([*points, "640,0"]), len(times), stamp(start), stamp(end))


def stamp(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M UTC")
