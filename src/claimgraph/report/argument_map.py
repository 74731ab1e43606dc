"""The trees beside an essay: the outline of its elements, and the map of its graph, paragraph by paragraph."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from claimgraph.formats.labels import by_source, links_with_stances, of_elements, walk
from claimgraph.model_code.graph import Component, Graph, Relation
from claimgraph.model_code.scheme import Roles
from claimgraph.report.facts import Facts
from claimgraph.report.marked_text import Mark

_MAX_DEPTH = 4  # deeper than this, a phone has no room, so a node only names its target
_PASSIVE = {"backs": "backed by", "opposes": "opposed by", "answers": "answered by"}
_SIDES = {False: ("supports", "supported by"), True: ("attacks", "attacked by")}


class Link(NamedTuple):
    type: str
    target: Mark
    opposes: bool


@dataclass
class Node:
    """A passage in a tree. It names all its `links`, and the one to its parent is also drawn as a line.

    `sources` are the passages that point at it, under words such as "backed by".
    """

    mark: Mark
    links: list[Link] = field(default_factory=list)
    sources: dict[str, list[Mark]] = field(default_factory=lambda: defaultdict(list))
    doubts: list[str] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    opposes: bool = False
    is_tied: bool = False  # to the thesis
    line_above: bool = False
    line_below: bool = False


class MapRow(NamedTuple):
    trees: list[Node]
    line_below: bool


def outline(graph: Graph, marks: Sequence[Mark]) -> list[Node]:
    """Each element under its target. `marks` are those of the elements."""
    coarse, opposes = of_elements(graph), lambda label: label in ("opposes", "answers")
    nodes = _nodes(dict(enumerate(marks)), coarse.relations, opposes)
    return _trees(coarse.components, nodes, by_source(coarse.relations), opposes)


def argument_map(graph: Graph, rows: Sequence[Sequence[Mark]], facts: Facts) -> list[MapRow]:
    """For each paragraph a few small trees, which hang from one line that leads to the thesis."""
    roles, outgoing = Roles.of(graph), by_source(graph.relations)
    opposes = roles.opposes.__contains__
    nodes = _nodes({mark.component.id: mark for row in rows for mark in row}, links_with_stances(graph, roles), opposes)
    for component in facts.unsure_statements:
        nodes[component.id].doubts.append("statement")
    for source in dict.fromkeys(relation.source for relation in facts.unsure_links):
        nodes[source].doubts.append("link")
    return _with_line([_trees([mark.component for mark in row], nodes, outgoing, opposes) for row in rows])


def _nodes(marks: Mapping[int, Mark], links: Iterable[Relation], opposes: Callable[..., bool]) -> dict[int, Node]:
    nodes = {number: Node(mark) for number, mark in marks.items()}
    for link in links:
        if link.source in nodes and link.target in nodes:
            verb, passive = _SIDES[is_against := opposes(link.type)]
            is_stance = link.type == getattr(marks[link.source].component, "stance", None)
            nodes[link.source].links.append(Link(verb if is_stance else link.type, marks[link.target], is_against))
            nodes[link.target].sources[_PASSIVE.get(link.type, passive)].append(marks[link.source])
    return nodes


def _trees(
    row: Sequence[Component], nodes: dict[int, Node], links: dict[int, list[Relation]], opposes: Callable[..., bool]
) -> list[Node]:
    """A node with several targets in its row stands under the first that the walk reaches."""
    tops: list[Node] = []
    siblings = [tops]  # at each depth
    for component, link, depth, is_repeat, _ in walk(row, (link for item in row for link in links[item.id])):
        if not is_repeat:
            node, level = nodes[component.id], min(depth, _MAX_DEPTH)
            node.opposes = opposes(link.type if link else component.stance)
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
