"""The map beside an essay: for each paragraph a few small trees, which hang from one line that leads to the thesis."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from claimgraph.formats.labels import opposes
from claimgraph.model_code.graph import Graph
from claimgraph.report.facts import Facts
from claimgraph.report.marked_text import Mark

_MAX_DEPTH = 4  # deeper than this, a phone has no room, so a node only names its target


class Link(NamedTuple):
    type: str
    target: Mark
    opposes: bool


@dataclass
class Node:
    """Every link is named in the node. The one to the node that it stands under, if any, is also drawn."""

    mark: Mark
    links: list[Link] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    opposes: bool = False
    is_tied: bool = False  # to the thesis
    line_above: bool = False
    line_below: bool = False


class MapRow(NamedTuple):
    trees: list[Node]
    line_below: bool


def argument_map(graph: Graph, rows: Sequence[Sequence[Mark]], facts: Facts) -> list[MapRow]:
    nodes = {mark.component.id: Node(mark) for row in rows for mark in row}
    for relation in graph.relations:
        if relation.source in nodes and relation.target in nodes:
            nodes[relation.source].links.append(
                Link(relation.type, nodes[relation.target].mark, opposes(relation.type))
            )
    for component in facts.unsure_statements:
        nodes[component.id].doubts.append("statement")
    for source in dict.fromkeys(relation.source for relation in facts.unsure_links):
        nodes[source].doubts.append("link")
    return _with_line([_trees([nodes[mark.component.id] for mark in row]) for row in rows])


def _trees(nodes: list[Node]) -> list[Node]:
    """A node with several targets stands under the first to be placed. A cycle is cut at its first node."""
    keys = {node.mark.key for node in nodes}
    incoming = defaultdict(list)
    for node in nodes:
        for link in node.links:
            incoming[link.target.key].append((node, link))
    tops, placed = [], set()
    for top in sorted(nodes, key=lambda node: any(link.target.key in keys for link in node.links)):
        if top.mark.key in placed:
            continue
        placed.add(top.mark.key)
        tops.append(top)
        waiting = deque([(top, top, 1)])
        while waiting:
            target, holder, depth = waiting.popleft()
            for child, link in incoming[target.mark.key]:
                if child.mark.key not in placed:
                    placed.add(child.mark.key)
                    child.opposes = link.opposes
                    holder.children.append(child)
                    waiting.append((child, child if depth < _MAX_DEPTH else holder, depth + 1))
    return sorted(tops, key=lambda node: node.mark.component.start)


def _with_line(rows: list[list[Node]]) -> list[MapRow]:
    """The line joins the statements of the thesis and the claims that take a stance on it."""
    tops = [node for row in rows for node in row]
    has_thesis = any(node.mark.style == "thesis" for node in tops)
    for node in tops:
        node.opposes = opposes(node.mark.component.stance)
        node.is_tied = has_thesis and bool(node.mark.component.stance or node.mark.style == "thesis")
    tied = [index for index, node in enumerate(tops) if node.is_tied] or [0]
    for index, node in enumerate(tops):
        node.line_above, node.line_below = tied[0] < index <= tied[-1], tied[0] <= index < tied[-1]
    result, goes_on = [], False
    for row in rows:
        goes_on = row[-1].line_below if row else goes_on
        result.append(MapRow(row, goes_on))
    return result
