"""Argdown: a statement, and indented below it those that support or attack it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TextIO

from claimgraph.formats.labels import as_word, links_with_stances, opposes
from claimgraph.model_code.graph import Graph
from claimgraph.text import printable

# Marks, and the characters that begin a code for an emoji (:smile:) or a logical sign (.A.).
_SYNTAX = re.compile(r"[\\\[\]<>{}#_*/@]|:(?=\S+:)|\.(?=\S{1,3}\.)")


def write_argdown(graphs: Iterable[Graph], stream: TextIO) -> None:
    """A section for each essay. Titles count the essays too, since statements of one title are the same."""
    for number, graph in enumerate(graphs, 1):
        stream.write("\n" * (number > 1) + f"# {_escaped(graph.id or 'essay')}\n")
        stream.writelines(f"{line}\n" for line in _lines(graph, number))


def _lines(graph: Graph, essay: int) -> Iterator[str]:
    links = links_with_stances(graph)
    incoming = defaultdict(list)
    for link in links:
        incoming[link.target].append(link)
    sources, written = {link.source for link in links}, set()
    for top in sorted(graph.components, key=lambda component: component.id in sources):  # those in a cycle come last
        waiting = [] if top.id in written else [(top, "\n", 1)]
        while waiting:
            component, start, depth = waiting.pop()
            title = f"{start}[{as_word(component.type)} {essay}.{component.id + 1}]"
            if component.id in written:
                yield title
                continue
            written.add(component.id)
            yield f"{title}: {_escaped(component.text)}"
            for link in reversed(incoming[component.id]):
                arrow = "  " * depth + ("<- " if opposes(link.type) else "<+ ")
                waiting.append((graph.components[link.source], arrow, depth + 1))


def _escaped(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", printable(text))
