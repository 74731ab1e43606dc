"""An essay in the terminal: its verdicts, and one coloured tree, of its elements or else of its graph."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import TextIO

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from claimgraph.formats.labels import Step, links_with_stances, type_name, walk
from claimgraph.inputs.submission import Essay
from claimgraph.model_code.elements import CONCLUSION, EVIDENCE, LEAD
from claimgraph.model_code.graph import ARGUMENT, NO, THESIS, UNSURE, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Roles
from claimgraph.report.argument_map import Node, outline
from claimgraph.report.facts import find_facts, withheld
from claimgraph.report.index import HEADINGS, NO_ARGUMENT, NO_POSITION
from claimgraph.report.marked_text import element_marks
from claimgraph.report.students import name_with_id, student_name
from claimgraph.report.summary import problem_of
from claimgraph.terminal import printable

_THESIS_STYLE = "bold magenta"
_COLOURS = {"thesis": _THESIS_STYLE, "claim": "bold green", "against": "bold red", "premise": "green"}
_UNWRAPPED_WIDTH = 10_000
_QUOTED_WORDS = 14  # of a lead, a conclusion or evidence, which may fill a paragraph
_MAX_DEPTH = 12  # deeper than this, indentation would leave no room, so a premise quotes its target


def console_for(stream: TextIO) -> Console:
    """In colour and wrapped for a terminal; elsewhere plain, with one line per passage."""
    return Console(file=stream, width=None if stream.isatty() else _UNWRAPPED_WIDTH)


def write_trees(graphs: Iterable[Graph], stream: TextIO) -> None:
    console = console_for(stream)
    for number, graph in enumerate(graphs):
        if number:
            console.print()
        console.print(*_essay(graph), sep="\n")


def _essay(graph: Graph) -> list[Tree | Text]:
    document = Document.from_text(graph.text)
    heading = Text.assemble((printable(_whose(graph)), "bold"))
    if title := document.title_text:  # shown, since nothing is sought in it
        heading.append(f": {printable(title)}")
    root, facts = Tree(heading, guide_style="dim"), find_facts(graph, document)
    if not graph.components and not graph.elements:
        advice = " To mark it anyway, parse it with --always-mark." * bool(withheld(graph))
        root.add(Text((problem_of(graph) or NO_ARGUMENT) + advice, style="dim"))
        return [root]
    if graph.elements:
        _add_elements(root, outline(graph, element_marks(graph.elements, 0, facts.doubts)))
    else:
        _add_components(root, graph)
    if document.references:
        root.add(Text("reference list, left out", style="dim"))
    return [root, *(_verdict(*pair) for pair in facts.verdicts.items() if pair[0] != ARGUMENT or pair[1] == UNSURE)]


def _whose(graph: Graph) -> str:
    """A tree does not wait until the class's folders are known, so it shows the one that may name the student."""
    name, file = student_name(graph) or "essay", Essay.of_graph(graph).file or ""
    return file if "/" in file and name == PurePosixPath(file).stem else name_with_id(name, graph)


def _verdict(question: str, verdict: str) -> Text:
    more = f". {NO_POSITION}" * ((question, verdict) == (THESIS, NO))
    return Text.assemble((f"{HEADINGS[question]}: ", "bold"), (verdict, "yellow" * (verdict == UNSURE)), more)


def _add_elements(parent: Tree, nodes: Iterable[Node]) -> None:
    for node in nodes:
        mark, words = node.mark, printable(node.mark.component.text).split()
        if mark.component.type in (LEAD, EVIDENCE, CONCLUSION) and len(words) > _QUOTED_WORDS + 1:
            words = [*words[:_QUOTED_WORDS], "…"]
        name = printable(mark.name), _COLOURS.get(mark.style, "cyan")
        label = Text.assemble(name, (" (unsure)" * mark.tag.endswith("?"), "yellow"), ": ", " ".join(words))
        _add_elements(parent.add(label), node.children)


def _add_components(root: Tree, graph: Graph) -> None:
    """A component with several links is shown once, with a number, and is referred to by it elsewhere."""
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


def _label(step: Step, roles: Roles, *, is_numbered: bool) -> Text:
    component, link = step.component, step.link
    sides = [*dict.fromkeys(filter(None, [link.type if link else None, None if step.is_repeat else component.stance]))]
    heading = type_name(component.type, roles) + f" #{component.id + 1}" * is_numbered
    if sides:
        heading += f" ({', '.join(sides).lower()})"
        style = "bold " * (sides[0] == component.stance) + ("red" if sides[0] in roles.opposes else "green")
    else:
        style = _THESIS_STYLE if component.type == roles.thesis else "cyan"
    reference = "see above" + ", which closes a cycle" * step.closes_cycle, "yellow" if step.closes_cycle else "dim"
    return Text.assemble((f"{printable(heading)}: ", style), reference if step.is_repeat else printable(component.text))
