"""The report: each essay beside its argument map, under the facts that a teacher looks for."""

import io
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, TextIO

from claimgraph.formats.language import is_plainly_not_english
from claimgraph.model_code.document import Document
from claimgraph.model_code.facts import find_facts, summarise
from claimgraph.model_code.graph import Component, Graph
from claimgraph.rendering.argument_map import argument_map
from claimgraph.rendering.marked_text import (
    Mark,
    Piece,
    by_row,
    element_marks,
    initial,
    legend,
    make_mark,
    pieces,
    row_bounds,
)
from claimgraph.rendering.pages import write_page


def write_report(graphs: Iterable[Graph], stream: TextIO, *, indexed: bool, failures: Sequence[object] = ()) -> None:
    write_page("report.html", map(_view, graphs), stream, indexed=indexed, failures=failures)


def framed_report(graphs: Sequence[Graph], failures: Sequence[object] = ()) -> str:
    """For a notebook or another page, whose styles it must not meet. The frame grows to its content."""
    page = io.StringIO()
    write_report(graphs, page, indexed=len(graphs) + len(failures) > 1, failures=failures)
    style = "width: 100%; height: 40rem; border: 0; display: block"
    return f'<iframe title="Argument report" style="{style}" srcdoc="{escape(page.getvalue())}"></iframe>'


def _view(graph: Graph) -> dict[str, Any]:
    document = Document.from_text(graph.text)
    facts = find_facts(graph, document)
    marks = _marks(graph.components)
    bounds = row_bounds(document, graph.components)
    rows = by_row(marks.values(), bounds)
    elements = element_marks(graph.elements, len(marks))
    return {
        "summary": summarise(graph, facts),
        "is_english": not is_plainly_not_english(graph.text),
        "is_predicted": any(item.score is not None for item in (*graph.components, *graph.elements)),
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
    """An element that crosses a paragraph break is marked in each of its rows."""
    first = bisect_right(marks, start, key=lambda mark: mark.component.end)
    return pieces(text, start, end, marks[first : bisect_left(marks, end, key=lambda mark: mark.component.start)])


def _marks(components: Sequence[Component]) -> dict[int, Mark]:
    types = sorted({component.type for component in components})
    marks, counts = {}, Counter[str]()
    for key, component in enumerate(components):
        counts[initial(component)] += 1
        marks[component.id] = make_mark(component, key, counts[initial(component)], types)
    return marks
