"""The HTML report: one file, with nothing to fetch, that shows each essay under the facts that a teacher looks for."""

import base64
import hashlib
import io
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from claimgraph.inputs.submission import Essay
from claimgraph.model_code.elements import TARGET_TYPES
from claimgraph.model_code.graph import Graph, TeacherNote
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Scheme
from claimgraph.report.argument_map import argument_map, outline
from claimgraph.report.facts import find_facts, has_elements, withheld
from claimgraph.report.glance import ANSWERS, glance
from claimgraph.report.handback.comments import comments_on
from claimgraph.report.handback.wording import Wording
from claimgraph.report.index import HEADINGS, NO_ARGUMENT, NO_POSITION, index_columns, index_row
from claimgraph.report.marked_text import (
    by_row,
    component_marks,
    element_marks,
    element_pieces,
    labels,
    legend,
    pieces,
    row_bounds,
)
from claimgraph.report.students import with_students
from claimgraph.report.summary import roster, summary_row

_TEMPLATES = Path(__file__).parent / "templates"
_NOT_FOR_HTML = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_LINE_BREAK = re.compile("[\v\f\x1c-\x1f\x85]")


class Correcting(NamedTuple):
    """Makes a report the demo's page of results, with corrections, the `formats` to download, and `messages`.

    `back` is the address of the page that takes essays. With a `wording`, it shows the comments to be handed back.
    """

    scheme: Scheme
    formats: Sequence[str] = ()
    messages: Sequence[str] = ()
    back: str = ""
    wording: Wording | None = None


def write_page(
    template: str,
    views: Iterable[dict[str, Any]],
    stream: TextIO,
    *,
    indexed: bool,
    correcting: Correcting | None = None,
    styles: Sequence[str] = (),
    links: Mapping[str, str] | None = None,
) -> None:
    """The template has the macros `essay`, `index` and `notice`. A view has a `summary`, which is its row of the index.

    A macro `above`, if there is one, goes over the index.
    The essays wait in a temporary file until the index above them is known.
    `styles` name more style sheets among the templates. `links`, each a text and its address, stand at the top.
    """
    macros: Any = _environment().get_template(template).module
    frame: Any = _environment().get_template("page.html").module
    controls: Any = _environment().get_template("correcting.html").module
    rows = []
    with TemporaryFile("w+", encoding="utf-8", newline="") as essays:
        for number, view in enumerate(views, 1):
            rows.append(view["summary"])
            essays.write(frame.essay(number, view["summary"], macros.essay(view), indexed))
        style, script = (_joined(["page", "correcting"] if correcting else ["page"], kind) for kind in ("css", "js"))
        style += _joined(list(styles), "css")
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        title = rows[0].get("name") or rows[0]["id"] or "essay" if len(rows) == 1 else f"{len(rows):,} essays"
        stream.write(frame.top(f"{macros.name}: {title}", style, script, digest, macros.notice(), bool(correcting)))
        if correcting:
            stream.write(controls.downloads(correcting))
        stream.write(frame.links(links) if links else "")
        if indexed:
            above = macros.above(rows) if hasattr(macros, "above") else ""
            stream.write(frame.index(title, above, macros.index(rows), sum(bool(row.get("problem")) for row in rows)))
        essays.seek(0)
        shutil.copyfileobj(essays, stream)
    if correcting:
        stream.write(controls.panel(labels(correcting.scheme)))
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
    environment.globals.update(
        ANSWERS=ANSWERS,
        HEADINGS=HEADINGS,
        NO_ARGUMENT=NO_ARGUMENT,
        NO_POSITION=NO_POSITION,
        TARGET_TYPES=TARGET_TYPES,
        glance=glance,
        index_columns=index_columns,
    )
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
    correcting: Correcting | None = None,
) -> None:
    views = (_view(graph, correcting) for graph in with_students(graphs))
    write_page("report.html", views, stream, indexed=indexed, correcting=correcting)


def framed_report(graphs: Sequence[Graph]) -> str:
    page = io.StringIO()
    write_report(graphs, page, indexed=len(graphs) > 1)
    return framed(page.getvalue(), "Argument report")


def framed(page: str, title: str) -> str:
    """The page in an iframe that grows to fit, for a notebook or another page with styles of its own."""
    style = "width: 100%; height: 40rem; border: 0; display: block"
    return f'<iframe title="{title}" style="{style}" srcdoc="{escape(page)}"></iframe>'


def _view(graph: Essay, correcting: Correcting | None) -> dict[str, Any]:
    """All that the template shows of one essay. It has `elements` if those are its picture."""
    document = Document.from_text(graph.text)
    facts, components = find_facts(graph, document), component_marks(graph)
    elements = element_marks(graph.elements, len(components), facts.doubts)
    bounds = row_bounds(document, graph.components)
    rows = by_row(components.values(), bounds)
    marks = {mark.component: mark for mark in [*components.values(), *elements]}
    by_elements = has_elements(graph) or bool(correcting and correcting.scheme.element_types and not components)
    # A correction may fill a column that is empty now.
    always = ["corrected", "evidence" if correcting.scheme.element_types else "premises"] if correcting else []

    def notes(start: int, end: int) -> list[TeacherNote]:
        return [note for note in graph.teacher_notes or () if start < note.end <= end]

    return {
        # Of a roster, which may hold addresses, a report shows only the columns that were asked for.
        "summary": index_row(summary_row(graph, facts), roster(graph) if graph.meta else {}) | {"always": always},
        "is_correctable": bool(correcting) and not graph.problem,
        "withheld": withheld(graph),
        "has_references": bool(document.references),
        "facts": facts,
        "text": graph.text,
        "comments": comments_on(graph, document, correcting.wording) if correcting and correcting.wording else None,
        "marks": marks,
        "marks_of": lambda passages: [marks[passage] for passage in passages],
        "elements": by_elements
        and {
            "legend": list({mark.name: mark for mark in elements}.values()),
            "has_doubts": any(mark.tag.endswith("?") for mark in elements),
            "outline": outline(graph, elements),
            "rows": [
                {"start": start, "pieces": element_pieces(graph.text, start, end, elements), "notes": notes(start, end)}
                for start, end in row_bounds(document, ())
            ],
        },
        "legend": legend(components.values()),
        "rows": [
            {"start": span[0], "pieces": pieces(graph.text, *span, row), "map": trees, "notes": notes(*span)}
            for span, row, trees in zip(bounds, rows, argument_map(graph, rows, facts), strict=True)
        ],
    }
