"""A graph as a coloured tree for the terminal."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from claimgraph.model_code.graph import Component, Graph, Relation
from claimgraph.model_code.processing_document import Document
from claimgraph.report.facts import Passage, find_facts, is_unsure
from claimgraph.report.marked_text import element_marks
from claimgraph.text import printable

_STYLES = {
    "MajorClaim": "bold magenta",
    "For": "bold green",
    "Against": "bold red",
    "supports": "green",
    "attacks": "red",
}
_UNWRAPPED_WIDTH = 10_000
_QUOTED_WORDS = 12
_MAX_DEPTH = 12  # deeper than this, indentation would leave no room, so a premise quotes its target


def write_trees(graphs: Iterable[Graph], stream: TextIO) -> None:
    """In colour and wrapped for a terminal; elsewhere plain, with one line per component."""
    console = Console(file=stream, width=None if stream.isatty() else _UNWRAPPED_WIDTH)
    for number, graph in enumerate(graphs):
        if number:
            console.print()
        console.print(_tree(graph))
        if graph.elements:
            console.print(_elements(graph))


def _elements(graph: Graph) -> Tree:
    """The facts that they give, and then each one's first words."""
    facts, root = find_facts(graph, Document.from_text(graph.text)), Tree(Text("Elements", "bold"), guide_style="dim")
    if facts.from_elements:
        thesis = printable(facts.thesis.text) if facts.thesis else "none found"
        label = Text.assemble(("Thesis: ", _STYLES["MajorClaim"]), thesis, _doubt(facts.theses))
        for name, found in (("Counter-argument", facts.counter_arguments), ("Answer to it", facts.answers)):
            label += Text.assemble((f"\n{name}: ", "bold"), "found" if found else "none found", _doubt(found))
        root.label = label.append("\nElements", "bold")
    for mark in element_marks(graph.elements, 0):
        words = printable(mark.component.text).split()
        quote = " ".join(words[:_QUOTED_WORDS]) + " …" * (len(words) > _QUOTED_WORDS)
        root.add(Text.assemble((f"{printable(mark.name)}: ", "cyan"), quote, _doubt([mark.component])))
    return root


def _doubt(passages: Sequence[Passage] | None) -> tuple[str, str]:
    return " (unsure)" if passages and all(map(is_unsure, passages)) else "", "yellow"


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
