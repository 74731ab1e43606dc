"""The summary, or gradebook: a row for each essay, with its facts, its file, its problem and its roster."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from claimgraph.files import spool
from claimgraph.formats.spreadsheets import Sheet
from claimgraph.inputs.submission import BLANK, is_blank
from claimgraph.model_code.graph import Graph
from claimgraph.report.facts import Facts, summarise


def summary_row(graph: Graph, facts: Facts | None = None) -> dict[str, Any]:
    """The facts, then `file` and `problem`. An essay with a problem has no facts, so that none reads as a finding."""
    row = summarise(graph, facts)
    if problem := graph.origin.problem or (BLANK if is_blank(graph.text) else None):
        row = dict.fromkeys(row) | {"id": graph.id, "words": row["words"] if graph.origin.state == "read" else None}
    return row | {"file": graph.origin.file, "problem": problem}


def roster(graph: Graph) -> Mapping[str, Any]:
    """The other cells of the essay's row, by column, or only those that were kept in `meta`."""
    cells = graph.origin.columns
    return {column: cells.get(column, kept) for column, kept in graph.meta.items()} if graph.meta else cells


@contextmanager
def summary_sheet(graphs: Iterable[Graph]) -> Iterator[Sheet]:
    """The rows wait on disk until the columns of every table are known.

    A roster's column with the name of one of ours is called `input_words`, say. Its `id` is left out if it is ours.
    """
    ours = list(summary_row(Graph(text="")))
    theirs: dict[str, None] = {}
    is_id_ours = True
    with spool() as rows:
        for graph in graphs:
            cells = roster(graph)
            theirs |= dict.fromkeys(cells)
            is_id_ours &= str(cells.get("id", graph.id)) == graph.id
            rows.append((summary_row(graph), cells))
        columns = [column for column in theirs if column != "id" or not is_id_ours]
        header = [*ours, *(_free_name(column, {*ours, *theirs}) if column in ours else column for column in columns)]
        yield Sheet(header, ([*row.values(), *map(cells.get, columns)] for row, cells in rows))


def _free_name(column: str, taken: set[str]) -> str:
    while column in taken:
        column = f"input_{column}"
    return column
