"""Every format that graphs can be saved in: the tree, the report and the summary, and those of `claimgraph.formats`."""

from functools import partial
from typing import TextIO

from claimgraph import formats
from claimgraph.formats.base import COLUMNS, ELEMENTS, REASONS, Format, Graphs
from claimgraph.report.summary import summary_sheet


def _write_trees(graphs: Graphs, stream: TextIO) -> None:
    from claimgraph.report.tree import write_trees  # rich is slow to import

    write_trees(graphs, stream)


def _write_html(graphs: Graphs, stream: TextIO, *, indexed: bool = False) -> None:
    from claimgraph.report.html import write_report  # and so is jinja2

    write_report(graphs, stream, indexed=indexed)


_ALL = (ELEMENTS, COLUMNS, REASONS)
TREE = Format("tree", ".txt", _write_trees, holds=(ELEMENTS,), needs_roles=True)
HTML = Format("html", ".html", _write_html, partial(_write_html, indexed=True), holds=_ALL, needs_roles=True)
SUMMARY = Format("summary", ".csv", sheet=summary_sheet, holds=_ALL, needs_roles=True)
FORMATS = {format.name: format for format in [TREE, HTML, *formats.FORMATS, SUMMARY]}
