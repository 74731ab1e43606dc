"""Every format that graphs can be saved in: those for people, which are here, and those of `claimgraph.formats`."""

from collections.abc import Iterator
from functools import partial
from typing import TextIO

from claimgraph import formats
from claimgraph.formats.base import COLUMNS, ELEMENTS, NOTES, REASONS, File, Format, Graphs
from claimgraph.report.handback.wording import Wording
from claimgraph.report.summary import summary_sheet


def _write_trees(graphs: Graphs, stream: TextIO) -> None:
    from claimgraph.report.tree import write_trees  # rich is slow to import

    write_trees(graphs, stream)


def _write_html(graphs: Graphs, stream: TextIO, *, indexed: bool = False) -> None:
    from claimgraph.report.html import write_report  # and so is jinja2

    write_report(graphs, stream, indexed=indexed)


def _returned_files(graphs: Graphs, wording: Wording | None) -> Iterator[File | str]:
    from claimgraph.report.handback.files import returned_files  # python-docx is an extra

    return returned_files(graphs, wording)


_ALL = (ELEMENTS, COLUMNS, REASONS)
TREE = Format("tree", ".txt", _write_trees, holds=(ELEMENTS,), needs_roles=True)
HTML = Format("html", ".html", _write_html, partial(_write_html, indexed=True), holds=(*_ALL, NOTES), needs_roles=True)
SUMMARY = Format("summary", ".csv", sheet=summary_sheet, holds=_ALL, needs_roles=True)
DOCX = Format("docx", ".docx", files=_returned_files, holds=(*_ALL, NOTES), needs_roles=True, is_worded=True)
FORMATS = {format.name: format for format in [TREE, HTML, DOCX, *formats.FORMATS, SUMMARY]}
