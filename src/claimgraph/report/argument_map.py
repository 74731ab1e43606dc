"""The map beside an essay: for each paragraph a few small trees, which hang from one line that leads to the thesis."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from claimgraph.formats.labels import by_source, walk
from claimgraph.model_code.graph import Component, Graph, Relation
from claimgraph.model_code.scheme import Roles
from claimgraph.report.facts import Facts
from claimgraph.report.marked_text import Mark

_MAX_DEPTH = 4  # deeper than this, a phone has no room, so a node only names its target


class Link(NamedTuple):
    type: str
    target: Mark
    opposes: bool


@dataclass
class Node:
    """A component in the map. It names all its `links`, and the one to its parent is also drawn as a line."""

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
    roles, outgoing = Roles.of(graph), by_source(graph.relations)
    for number, node in nodes.items():
        links = (link for link in outgoing[number] if link.target in nodes)
        node.links = [Link(link.type, nodes[link.target].mark, link.type in roles.opposes) for link in links]
    for component in facts.unsure_statements:
        nodes[component.id].doubts.append("statement")
    for source in dict.fromkeys(relation.source for relation in facts.unsure_links):
        nodes[source].doubts.append("link")
    return _with_line([_trees([mark.component for mark in row], nodes, outgoing, roles) for row in rows])


def _trees(row: list[Component], nodes: dict[int, Node], links: dict[int, list[Relation]], roles: Roles) -> list[Node]:
    """A node with several targets in its row stands under the first that the walk reaches."""
    tops: list[Node] = []
    siblings = [tops]  # at each depth
    for component, link, depth, is_repeat, _ in walk(row, (link for item in row for link in links[item.id])):
        if not is_repeat:
            node, level = nodes[component.id], min(depth, _MAX_DEPTH)
            node.opposes = (link.type if link else component.stance) in roles.opposes
            siblings[level].append(node)
            siblings[level + 1 :] = [node.children]
    return sorted(tops, key=lambda node: node.mark.component.start)


def _with_line(rows: list[list[Node]]) -> list[MapRow]:
    """Add the line that joins the statements of the thesis and the claims that take a stance on it."""
    tops = [node for row in rows for node in row]
    has_thesis = any(node.mark.style == "thesis" for node in tops)
    for node in tops:
        node.is_tied = has_thesis and bool(node.mark.component.stance or node.mark.style == "thesis")
    tied = [index for index, node in enumerate(tops) if node.is_tied] or [0]
    for index, node in enumerate(tops):
        node.line_above, node.line_below = tied[0] < index <= tied[-1], tied[0] <= index < tied[-1]
    result, goes_on = [], False
    for row in rows:
        goes_on = row[-1].line_below if row else goes_on
        result.append(MapRow(row, goes_on))
    return result
