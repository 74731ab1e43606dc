"""The summary: a table with one row of facts for each essay."""

from typing import TextIO

from claimgraph.formats.base import Format, Graphs
from claimgraph.formats.spreadsheets import EXCEL_ENCODING, write_rows
from claimgraph.model_code.graph import Graph


def write_summaries(graphs: Graphs, stream: TextIO) -> None:
    write_rows(Graph(text="").summary(), (graph.summary().values() for graph in graphs), stream)


SUMMARY = Format("summary", ".csv", write_summaries, encoding=EXCEL_ENCODING, holds_elements=True, needs_roles=True)
