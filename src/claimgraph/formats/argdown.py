"""Argdown: a statement, and indented below it those that support or attack it."""

import re
from collections.abc import Iterator
from typing import TextIO

from claimgraph.formats.base import Format, Graphs
from claimgraph.formats.labels import as_word, links_with_stances, walk
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Roles
from claimgraph.terminal import printable

# Marks, and the characters that begin a code for an emoji (:smile:) or a logical sign (.A.).
_SYNTAX = re.compile(r"[\\\[\]<>{}#_*/@]|:(?=\S+:)|\.(?=\S{1,3}\.)")


def write_argdown(graphs: Graphs, stream: TextIO) -> None:
    """A section for each essay. A statement's title has its essay's number, as Argdown merges equal titles."""
    for number, graph in enumerate(graphs, 1):
        stream.write("\n" * (number > 1) + f"# {_escaped(graph.id or 'essay')}\n")
        stream.writelines(f"{line}\n" for line in _lines(graph, number))


def _lines(graph: Graph, essay: int) -> Iterator[str]:
    roles = Roles.of(graph)
    for component, link, depth, is_repeat, _ in walk(graph.components, links_with_stances(graph, roles)):
        start = "  " * depth + ("<- " if link.type in roles.opposes else "<+ ") if link else "\n"
        title = f"{start}[{as_word(component.type)} {essay}.{component.id + 1}]"
        yield title if is_repeat else f"{title}: {_escaped(component.text)}"


def _escaped(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", printable(text))


_LOSES = ("the text between components", "offsets", "scores", "labels other than support and attack")
ARGDOWN = Format("argdown", ".argdown", write_argdown, loses=_LOSES, needs_roles=True)
