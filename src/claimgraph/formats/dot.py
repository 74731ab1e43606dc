"""Graphviz's DOT: one digraph for each essay, with the thesis on the left."""

from textwrap import wrap
from typing import TextIO

from claimgraph.formats.base import Format, Graphs
from claimgraph.formats.labels import links_with_stances, type_name
from claimgraph.model_code.scheme import Roles
from claimgraph.terminal import printable

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})  # Graphviz reads entities in every label
_LINE_CHARACTERS = 40
_LINES_IN_A_STRING = 50  # Graphviz refuses a quoted string of more than 16 kB


def write_dot(graphs: Graphs, stream: TextIO) -> None:
    for graph in graphs:
        stream.write(f"digraph {{\n  label={_label(graph.id or '')}; labelloc=t; rankdir=RL\n  node [shape=box]\n")
        roles = Roles.of(graph)
        for component in graph.components:
            heading = type_name(component.type, roles) + (f" ({component.stance})" if component.stance else "")
            border = ", peripheries=2" if component.type == roles.thesis else ""
            stream.write(f"  {component.id} [label={_label(heading, component.text)}{border}]\n")
        for link in links_with_stances(graph, roles):
            style = ", style=dashed" if link.type in roles.opposes else ""
            stream.write(f"  {link.source} -> {link.target} [label={_label(link.type)}{style}]\n")
        stream.write("}\n")


def _label(*texts: str) -> str:
    wrapped = (line for text in texts for line in wrap(printable(text), _LINE_CHARACTERS, break_on_hyphens=False))
    lines = [line.translate(_ESCAPES) for line in wrapped]
    pieces = ["\\n".join(lines[at : at + _LINES_IN_A_STRING]) for at in range(0, len(lines), _LINES_IN_A_STRING)]
    return '"' + '\\n" + "'.join(pieces) + '"'


DOT = Format("dot", ".dot", write_dot, loses=("the text between components", "offsets", "scores"), needs_roles=True)
