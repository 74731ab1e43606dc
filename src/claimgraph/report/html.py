"""The HTML report: one file, with nothing to fetch, that shows each essay under the facts that a teacher looks for."""

import base64
import hashlib
import io
import re
import shutil
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cache
from html import escape
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from claimgraph.inputs.essays import is_plainly_not_english
from claimgraph.model_code.elements import POSITION
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Scheme
from claimgraph.report.argument_map import argument_map
from claimgraph.report.facts import find_facts, is_unsure
from claimgraph.report.marked_text import (
    Mark,
    Piece,
    by_row,
    component_marks,
    element_marks,
    label_marks,
    legend,
    pieces,
    row_bounds,
)
from claimgraph.report.students import heading
from claimgraph.report.summary import summary_row

_TEMPLATES = Path(__file__).parent / "templates"
_NOT_FOR_HTML = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_LINE_BREAK = re.compile("[\v\f\x1c-\x1f\x85]")


class Correcting(NamedTuple):
    """Makes a report correctable. It sends corrections to `address`, and the `corrected` texts already have some."""

    address: str
    scheme: Scheme
    corrected: Container[str]


def write_page(
    template: str,
    views: Iterable[dict[str, Any]],
    stream: TextIO,
    *,
    indexed: bool,
    failures: Sequence[object] = (),
    correcting: Correcting | None = None,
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
        style, script = (_joined(["page", "correcting"] if correcting else ["page"], kind) for kind in ("css", "js"))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        title = rows[0].get("name") or rows[0]["id"] or "essay" if len(rows) == 1 else f"{len(rows):,} essays"
        stream.write(frame.top(f"{macros.name}: {title}", style, script, digest, macros.notice(), bool(correcting)))
        if indexed:
            problems = [row["problem"] for row in rows if row.get("problem")]
            without_row = (Counter(map(str, failures)) - Counter(problems)).elements()
            stream.write(frame.index(title, macros.index(rows), list(without_row), len(problems)))
        essays.seek(0)
        shutil.copyfileobj(essays, stream)
    if correcting:
        controls: Any = _environment().get_template("correcting.html").module
        stream.write(controls.panel(correcting.address, label_marks(correcting.scheme)))
    stream.write(frame.bottom())


def _joined(names: list[str], suffix: str) -> Markup:
    return Markup("".join((_TEMPLATES / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names))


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
    environment.tests["predicted"] = lambda passages: all(passage.score is not None for passage in passages)
    return environment


def _showable(value: object) -> object:
    """A text keeps its length in the browser, which would read CRLF as one character. Corrections count on that."""
    if type(value) is not str:
        return value
    return _NOT_FOR_HTML.sub("\ufffd", _LINE_BREAK.sub("\n", value.replace("\r\n", " \n")))


def write_report(
    graphs: Iterable[Graph],
    stream: TextIO,
    *,
    indexed: bool,
    failures: Sequence[object] = (),
    correcting: Correcting | None = None,
) -> None:
    views = (_view(graph, correcting) for graph in graphs)
    write_page("report.html", views, stream, indexed=indexed, failures=failures, correcting=correcting)


def framed_report(
    graphs: Sequence[Graph], failures: Sequence[object] = (), correcting: Correcting | None = None
) -> str:
    """The report in an iframe that grows to fit, for a notebook or another page with styles of its own.

    One that can be corrected keeps the reader's place in the address of the page around it.
    """
    page = io.StringIO()
    write_report(graphs, page, indexed=len(graphs) + len(failures) > 1, failures=failures, correcting=correcting)
    attributes = 'style="width: 100%; height: 40rem; border: 0; display: block"' + " data-keeps-place" * bool(
        correcting
    )
    return f'<iframe title="Argument report" {attributes} srcdoc="{escape(page.getvalue())}"></iframe>'


def _view(graph: Graph, correcting: Correcting | None) -> dict[str, Any]:
    document = Document.from_text(graph.text)
    facts = find_facts(graph, document)
    marks = component_marks(graph)
    bounds = row_bounds(document, graph.components)
    rows = by_row(marks.values(), bounds)
    elements = element_marks(graph.elements, len(marks))
    summary: dict[str, Any] = summary_row(graph, facts) | heading(graph) | {"kept": graph.meta or {}}
    summary["has_school_elements"] = facts.from_elements
    if correcting:
        summary["corrected"] = None if summary["problem"] else graph.text in correcting.corrected
        summary["has_school_elements"] |= POSITION in correcting.scheme.element_types
    has_elements = elements or (correcting and correcting.scheme.element_types)
    return {
        "summary": summary,
        "has_references": bool(document.references),
        "is_english": not is_plainly_not_english(graph.text),
        "is_predicted": any(mark.component.score is not None for mark in [*marks.values(), *elements]),
        "facts": facts,
        "marks": {mark.component: mark for mark in [*marks.values(), *elements]},
        "element_legend": list({mark.name: mark for mark in elements}.values()),
        "element_rows": [
            {"start": start, "pieces": _element_row(graph.text, start, end, elements)}
            for start, end in (row_bounds(document, ()) if has_elements else [])
        ],
        "links": len(graph.relations),
        "legend": legend(marks.values()),
        "rows": [
            {"start": span[0], "pieces": pieces(graph.text, *span, row), "map": trees}
            for span, row, trees in zip(bounds, rows, argument_map(graph, rows, facts), strict=True)
        ],
    }


def _element_row(text: str, start: int, end: int, marks: list[Mark]) -> list[Piece]:
    """One paragraph's pieces. An element that crosses a paragraph break is marked in each paragraph."""
    first = bisect_right(marks, start, key=lambda mark: mark.component.end)
    return pieces(text, start, end, marks[first : bisect_left(marks, end, key=lambda mark: mark.component.start)])
