"""The report: each essay beside its argument map, under the facts that a teacher looks for."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, TextIO

from claimgraph.formats.language import is_plainly_not_english
from claimgraph.model_code.document import Document
from claimgraph.model_code.facts import find_facts, summarise
from claimgraph.model_code.graph import Component, Graph
from claimgraph.rendering.argument_map import argument_map
from claimgraph.rendering.marked_text import Mark, by_row, initial, legend, make_mark, pieces, row_bounds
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
    return {
        "summary": summarise(graph, facts),
        "is_english": not is_plainly_not_english(graph.text),
        "is_predicted": any(component.score is not None for component in graph.components),
        "facts": facts,
        "marks": marks,
        "links": len(graph.relations),
        "legend": legend(marks.values()),
        "rows": [
            {"pieces": pieces(graph.text, *span, row), "map": trees}
            for span, row, trees in zip(bounds, rows, argument_map(graph, rows, facts), strict=True)
        ],
    }


def _marks(components: Sequence[Component]) -> dict[int, Mark]:
    types = sorted({component.type for component in components})
    marks, counts = {}, Counter[str]()
    for key, component in enumerate(components):
        counts[initial(component)] += 1
        marks[component.id] = make_mark(component, key, counts[initial(component)], types)
    return marks
