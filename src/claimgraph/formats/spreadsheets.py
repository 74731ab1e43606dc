"""CSV for a spreadsheet, with one row for each component."""

import csv
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from claimgraph.formats.base import Format, Graphs
from claimgraph.formats.labels import by_source
from claimgraph.model_code.graph import Graph

EXCEL_ENCODING = "utf-8-sig"  # without a byte order mark, Excel reads a file in the system's encoding
_COLUMNS = ["document", "component", "type", "stance", "start", "end", "text", "score"]
_LINK_COLUMNS = {"parent": "target", "relation": "type", "relation_score": "score"}


def write_components(graphs: Graphs, stream: TextIO) -> None:
    """A component with several parents lists them, and their relations, with semicolons between."""
    write_rows([*_COLUMNS, *_LINK_COLUMNS], (row for graph in graphs for row in _component_rows(graph)), stream)


def _component_rows(graph: Graph) -> Iterator[list[Any]]:
    outgoing = by_source(graph.relations)
    for item in graph.components:
        links = [[getattr(link, name) for link in outgoing[item.id]] for name in _LINK_COLUMNS.values()]
        lists = [";".join(str(value) for value in values if value is not None) for values in links]
        yield [graph.id, item.id, item.type, item.stance, item.start, item.end, item.text, item.score, *lists]


def write_rows(header: Iterable[str], rows: Iterable[Iterable[Any]], stream: TextIO) -> None:
    writer = csv.writer(stream)
    writer.writerow(header)
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + cell.replace("\0", "\ufffd")


_LOSES = ("the text between components", "an essay with none")
CSV = Format("csv", ".csv", write_components, encoding=EXCEL_ENCODING, loses=_LOSES)
