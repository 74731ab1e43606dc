"""CSV for a spreadsheet: one row for each component, or one for each essay."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from claimgraph.model_code.graph import Graph

_COLUMNS = ["document", "component", "type", "stance", "start", "end", "text", "score"]
_LINK_COLUMNS = {"parent": "target", "relation": "type", "relation_score": "score"}


def write_components(graphs: Iterable[Graph], stream: TextIO) -> None:
    """A component with several parents lists them, and their relations, with semicolons between."""
    _write([*_COLUMNS, *_LINK_COLUMNS], (row for graph in graphs for row in _component_rows(graph)), stream)


def write_summaries(graphs: Iterable[Graph], stream: TextIO) -> None:
    _write(list(Graph(text="").summary()), (list(graph.summary().values()) for graph in graphs), stream)


def _component_rows(graph: Graph) -> Iterator[list[Any]]:
    outgoing = defaultdict(list)
    for relation in graph.relations:
        outgoing[relation.source].append(relation)
    for item in graph.components:
        links = [[getattr(link, name) for link in outgoing[item.id]] for name in _LINK_COLUMNS.values()]
        lists = [";".join(str(value) for value in values if value is not None) for values in links]
        yield [graph.id, item.id, item.type, item.stance, item.start, item.end, item.text, item.score, *lists]


def _write(header: list[str], rows: Iterable[list[Any]], stream: TextIO) -> None:
    writer = csv.writer(stream)
    writer.writerow(header)
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + cell.replace("\0", "\ufffd")
