"""A graph as a coloured tree for the terminal."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import TextIO

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from claimgraph.formats.printable import printable
from claimgraph.model_code.document import Document
from claimgraph.model_code.graph import Component, Graph, Relation

_STYLES = {
    "MajorClaim": "bold magenta",
    "For": "bold green",
    "Against": "bold red",
    "supports": "green",
    "attacks": "red",
}
_UNWRAPPED_WIDTH = 10_000
_MAX_DEPTH = 12  # deeper than this, indentation would leave no room, so a premise quotes its target


def write_trees(graphs: Iterable[Graph], stream: TextIO) -> None:
    """In colour and wrapped for a terminal; elsewhere plain, with one line per component."""
    console = Console(file=stream, width=None if stream.isatty() else _UNWRAPPED_WIDTH)
    for number, graph in enumerate(graphs):
        if number:
            console.print()
        console.print(_tree(graph))


def _tree(graph: Graph) -> Tree:
    """Claims hang from the major claim, or from the last if the thesis is stated more than once."""
    heading = Text.assemble((printable(graph.id or "essay"), "bold"))
    if title := Document.from_text(graph.text).title_text:  # shown, since no component is sought in it
        heading.append(f": {printable(title)}")
    root = Tree(heading, guide_style="dim")
    if not graph.components:
        root.add(Text("no argument found", style="dim"))
    incoming = defaultdict(list)
    for relation in graph.relations:
        incoming[relation.target].append(relation)
    sources = {relation.source for relation in graph.relations}
    tops = [component for component in graph.components if component.id not in sources]
    has_stances = any(component.stance for component in tops)

    thesis = root
    for top in sorted(tops, key=lambda component: has_stances and component.type != "MajorClaim"):
        node = (thesis if top.stance else root).add(_label(top, None))
        _add_premises(node, incoming[top.id], graph, incoming)
        if top.type == "MajorClaim":
            thesis = node
    return root


def _add_premises(top: Tree, relations: list[Relation], graph: Graph, incoming: dict[int, list[Relation]]) -> None:
    waiting = deque((top, relation, 1) for relation in relations)
    while waiting:
        parent, relation, depth = waiting.popleft()
        label = _label(graph.components[relation.source], relation)
        if depth > _MAX_DEPTH:
            label.append(f" → {printable(graph.components[relation.target].text)}", style="dim")
        node = parent.add(label)
        waiting += [(node if depth < _MAX_DEPTH else parent, child, depth + 1) for child in incoming[relation.source]]


def _label(component: Component, relation: Relation | None) -> Text:
    role = relation.type if relation else component.stance
    name = "Major claim" if component.type == "MajorClaim" else component.type
    heading = printable(f"{name} ({role.lower()})" if role else name)
    return Text.assemble((f"{heading}: ", _STYLES.get(role or component.type, "cyan")), printable(component.text))
