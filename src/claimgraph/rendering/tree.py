"""A graph as a coloured tree for the terminal."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TextIO

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from claimgraph.model_code.graph import Component, Graph, Relation
from claimgraph.rendering.terminal import printable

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
    root = Tree(Text(printable(graph.id or "essay"), style="bold"), guide_style="dim")
    if not graph.components:
        root.add(Text("no argument found", style="dim"))
    incoming = defaultdict(list)
    for relation in graph.relations:
        incoming[relation.target].append(relation)
    sources = {relation.source for relation in graph.relations}
    tops = [component for component in graph.components if component.id not in sources]
    has_stances = any(component.stance for component in tops)

    def add(parent: Tree, component: Component, relation: Relation | None, depth: int) -> Tree:
        label = _label(component, relation)
        if relation and depth > _MAX_DEPTH:
            label.append(f" → {printable(graph.components[relation.target].text)}", style="dim")
        node = parent.add(label)
        for child in incoming[component.id]:
            add(node if depth < _MAX_DEPTH else parent, graph.components[child.source], child, depth + 1)
        return node

    thesis = root
    for component in sorted(tops, key=lambda component: has_stances and component.type != "MajorClaim"):
        node = add(thesis if component.stance else root, component, None, 0)
        if component.type == "MajorClaim":
            thesis = node
    return root


def _label(component: Component, relation: Relation | None) -> Text:
    role = relation.type if relation else component.stance
    name = "Major claim" if component.type == "MajorClaim" else component.type
    heading = printable(f"{name} ({role.lower()})" if role else name)
    return Text.assemble((f"{heading}: ", _STYLES.get(role or component.type, "cyan")), printable(component.text))
