"""The HTML report: one file, with nothing to fetch, that shows each essay under the facts that a teacher looks for."""

import base64
import hashlib
import io
import re
import shutil
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from claimgraph.inputs.essays import is_plainly_not_english
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.report.argument_map import argument_map
from claimgraph.report.facts import find_facts, is_unsure, summarise
from claimgraph.report.marked_text import (
    Mark,
    Piece,
    by_row,
    component_marks,
    element_marks,
    legend,
    pieces,
    row_bounds,
)

_TEMPLATES = Path(__file__).parent / "templates"
_NOT_FOR_HTML = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_LINE_BREAK = re.compile("[\v\f\x1c-\x1f\x85]")


def write_page(
    template: str, views: Iterable[dict[str, Any]], stream: TextIO, *, indexed: bool, failures: Sequence[object] = ()
) -> None:
    """The template has the macros `essay`, `index` and `notice`. A view has a `summary`, which is its row of the index.

    The essays wait in a temporary file until the index above them is known. `failures` may grow until then.
    """
    macros: Any = _environment().get_template(template).module
    frame: Any = _environment().get_template("page.html").module
    rows = []
    with TemporaryFile("w+", encoding="utf-8", newline="") as essays:
        for number, view in enumerate(views, 1):
            rows.append(view["summary"])
            essays.write(frame.essay(number, view["summary"], macros.essay(view), indexed))
        style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        title = rows[0]["id"] or "essay" if len(rows) == 1 else f"{len(rows):,} essays"
        stream.write(frame.top(f"{macros.name}: {title}", Markup(style), Markup(script), digest, macros.notice()))
        if indexed:
            stream.write(frame.index(title, macros.index(rows), list(map(str, failures))))
        essays.seek(0)
        shutil.copyfileobj(essays, stream)
    stream.write(frame.bottom())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_showable,
    )
    environment.tests["unsure"] = is_unsure
    return environment


def _showable(value: object) -> object:
    return _NOT_FOR_HTML.sub("\ufffd", _LINE_BREAK.sub("\n", value)) if type(value) is str else value


def write_report(graphs: Iterable[Graph], stream: TextIO, *, indexed: bool, failures: Sequence[object] = ()) -> None:
    write_page("report.html", map(_view, graphs), stream, indexed=indexed, failures=failures)


def framed_report(graphs: Sequence[Graph], failures: Sequence[object] = ()) -> str:
    """The report in an iframe that grows to fit, for a notebook or another page with styles of its own."""
    page = io.StringIO()
    write_report(graphs, page, indexed=len(graphs) + len(failures) > 1, failures=failures)
    style = "width: 100%; height: 40rem; border: 0; display: block"
    return f'<iframe title="Argument report" style="{style}" srcdoc="{escape(page.getvalue())}"></iframe>'


def _view(graph: Graph) -> dict[str, Any]:
    document = Document.from_text(graph.text)
    facts = find_facts(graph, document)
    marks = component_marks(graph)
    bounds = row_bounds(document, graph.components)
    rows = by_row(marks.values(), bounds)
    elements = element_marks(graph.elements, len(marks))
    return {
        "summary": summarise(graph, facts),
        "is_english": not is_plainly_not_english(graph.text),
        "is_predicted": any(mark.component.score is not None for mark in [*marks.values(), *elements]),
        "facts": facts,
        "marks": {mark.component: mark for mark in [*marks.values(), *elements]},
        "element_legend": list({mark.name: mark for mark in elements}.values()),
        "element_rows": [_element_row(graph.text, *span, elements) for span in row_bounds(document, ()) if elements],
        "links": len(graph.relations),
        "legend": legend(marks.values()),
        "rows": [
            {"pieces": pieces(graph.text, *span, row), "map": trees}
            for span, row, trees in zip(bounds, rows, argument_map(graph, rows, facts), strict=True)
        ],
    }


def _element_row(text: str, start: int, end: int, marks: list[Mark]) -> list[Piece]:
    """One paragraph's pieces. An element that crosses a paragraph break is marked in each paragraph."""
    first = bisect_right(marks, start, key=lambda mark: mark.component.end)
    return pieces(text, start, end, marks[first : bisect_left(marks, end, key=lambda mark: mark.component.start)])
