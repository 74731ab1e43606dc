"""A graph as a coloured tree for the terminal."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from claimgraph.formats.labels import Step, links_with_stances, type_name, walk
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Roles
from claimgraph.report.facts import Passage, find_facts, is_unsure
from claimgraph.report.marked_text import element_marks
from claimgraph.text import printable

_THESIS_STYLE = "bold magenta"
_UNWRAPPED_WIDTH = 10_000
_QUOTED_WORDS = 12
_MAX_DEPTH = 12  # deeper than this, indentation would leave no room, so a premise quotes its target


def write_trees(graphs: Iterable[Graph], stream: TextIO) -> None:
    """In colour and wrapped for a terminal; elsewhere plain, with one line per component."""
    console = Console(file=stream, width=None if stream.isatty() else _UNWRAPPED_WIDTH)
    for number, graph in enumerate(graphs):
        if number:
            console.print()
        document = Document.from_text(graph.text)
        console.print(_tree(graph, document))
        if graph.elements:
            console.print(_elements(graph, document))


def _elements(graph: Graph, document: Document) -> Tree:
    """The thesis, counter-argument and answer that the elements show, and then the first words of each element."""
    facts, root = find_facts(graph, document), Tree(Text("Elements", "bold"), guide_style="dim")
    if facts.from_elements:
        thesis = printable(facts.thesis.text) if facts.thesis else "none found"
        label = Text.assemble(("Thesis: ", _THESIS_STYLE), thesis, _doubt(facts.theses))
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


def _tree(graph: Graph, document: Document) -> Tree:
    """A component with several links is shown once, with a number, and is referred to by it elsewhere."""
    heading = Text.assemble((printable(graph.id or "essay"), "bold"))
    if title := document.title_text:  # shown, since no component is sought in it
        heading.append(f": {printable(title)}")
    root = Tree(heading, guide_style="dim")
    if not graph.components:
        root.add(Text("no argument found", style="dim"))
    roles = Roles.of(graph)
    has_stances = any(component.stance for component in graph.components)
    components = sorted(graph.components, key=lambda component: has_stances and component.type != roles.thesis)
    steps = list(walk(components, links_with_stances(graph, roles)))
    repeated, parents = {step.component.id for step in steps if step.is_repeat}, [root]
    for step in steps:
        label = _label(step, roles, is_numbered=step.component.id in repeated)
        if step.link and step.depth > _MAX_DEPTH:
            label.append(f" → {printable(graph.components[step.link.target].text)}", style="dim")
        level = min(step.depth, _MAX_DEPTH)
        parents[level + 1 :] = [parents[level].add(label)]
    if document.references:
        root.add(Text("reference list, left out", style="dim"))
    return root


def _label(step: Step, roles: Roles, *, is_numbered: bool) -> Text:
    component, link = step.component, step.link
    sides = [*dict.fromkeys(filter(None, [link.type if link else None, None if step.is_repeat else component.stance]))]
    heading = type_name(component, roles) + f" #{component.id + 1}" * is_numbered
    if sides:
        heading += f" ({', '.join(sides).lower()})"
        style = "bold " * (sides[0] == component.stance) + ("red" if sides[0] in roles.opposes else "green")
    else:
        style = _THESIS_STYLE if component.type == roles.thesis else "cyan"
    reference = "see above" + ", which closes a cycle" * step.closes_cycle, "yellow" if step.closes_cycle else "dim"
    return Text.assemble((f"{printable(heading)}: ", style), reference if step.is_repeat else printable(component.text))
