"""A page that sets predicted graphs beside the gold ones, and says how each component differs."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, TextIO

from claimgraph.evaluate_metric.annotation import Span
from claimgraph.evaluate_metric.matching import spans_match
from claimgraph.model_code.graph import Component, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Roles
from claimgraph.report.html import write_page
from claimgraph.report.marked_text import Mark, by_row, legend, make_mark, pieces, row_bounds

_KINDS = ["missed", "extra", "span", "label", "link"]


class _Note(NamedTuple):
    kind: str
    gold: str
    predicted: str


def write_differences(pairs: Iterable[tuple[Graph, Graph]], alpha: float, stream: TextIO, *, indexed: bool) -> None:
    """Each pair is a prediction and its gold. Two components are the same one if their spans match at `alpha`."""
    views = (_view(_on_text(predicted, gold.text), gold, Fraction(str(alpha))) for predicted, gold in pairs)
    write_page("differences.html", views, stream, indexed=indexed)


def _on_text(graph: Graph, text: str) -> Graph:
    """Move the graph's offsets to a text that differs from its own only in white space, as a tokenised one does."""
    own, other = ([at for at, character in enumerate(each) if not character.isspace()] for each in (graph.text, text))
    components = []
    for component in graph.components:
        start, end = other[bisect_left(own, component.start)], other[bisect_left(own, component.end) - 1] + 1
        components.append(replace(component, start=start, end=end, text=text[start:end]))
    return replace(graph, text=text, components=tuple(components))


def _view(predicted: Graph, gold: Graph, alpha: Fraction) -> dict[str, Any]:
    document = Document.from_text(gold.text)
    components = [*gold.components, *predicted.components]
    types = {component.type for component in components}
    roles = Roles.of(replace(gold, components=tuple(components), roles=gold.roles or predicted.roles))
    pairs = [
        [make_mark(component, key, key + 1, roles, types) if component else None for component in pair]
        for key, pair in enumerate(_paired(document, gold, predicted, alpha))
    ]
    sides = [[mark for pair in pairs if (mark := pair[side])] for side in (0, 1)]
    links = [_links(graph, marks) for graph, marks in zip((gold, predicted), sides, strict=True)]
    notes = {key: list(_notes(document, pair, [side[key] for side in links])) for key, pair in enumerate(pairs)}
    counts = Counter(note.kind for found in notes.values() for note in found)
    bounds = row_bounds(document, components)
    return {
        "summary": {"id": gold.id, "gold": len(gold.components), "same": sum(not found for found in notes.values())}
        | {kind: counts[kind] for kind in _KINDS},
        "legend": legend(mark for side in sides for mark in side),
        "notes": notes,
        "rows": [
            {
                "sides": [pieces(gold.text, start, end, row) for row in rows],
                "keys": sorted({mark.key for row in rows for mark in row if notes[mark.key]}),
            }
            for (start, end), *rows in zip(bounds, *(by_row(side, bounds) for side in sides), strict=True)
        ],
    }


def _words(document: Document, component: Component) -> Span:
    words = document.touched(component.start, component.end)
    return Span(words.start, words.stop)


def _paired(document: Document, gold: Graph, predicted: Graph, alpha: Fraction) -> list[list[Component | None]]:
    """Each gold component with its prediction, in text order. One of the two may be None."""
    free = {component: _words(document, component) for component in predicted.components}
    pairs: list[list[Component | None]] = []
    for component in gold.components:
        span = _words(document, component)
        twin = next((other for other, words in free.items() if spans_match(span, words, alpha)), None)
        pairs.append([component, twin])
        if twin:
            del free[twin]
    pairs += [[None, component] for component in free]
    return sorted(pairs, key=lambda pair: min(component.start for component in pair if component))


def _links(graph: Graph, marks: list[Mark]) -> dict[int, list[str]]:
    keys = {mark.component.id: mark.key for mark in marks}
    links = defaultdict(list)
    for relation in sorted(graph.relations, key=lambda relation: (keys[relation.target], relation.type)):
        links[keys[relation.source]].append(f"{relation.type} {keys[relation.target] + 1}")
    return links


def _notes(document: Document, pair: list[Mark | None], links: list[list[str]]) -> Iterator[_Note]:
    gold, predicted = pair
    if not gold or not predicted:
        yield _Note("missed" if gold else "extra", *(mark.name if mark else "nothing" for mark in pair))
        return
    ours, theirs = _words(document, predicted.component), _words(document, gold.component)
    if ours != theirs:
        yield _Note("span", *(f"“{mark.component.text}”" for mark in (gold, predicted)))
    if gold.name != predicted.name:
        yield _Note("label", gold.name, predicted.name)
    if links[0] != links[1]:
        yield _Note("link", *(", ".join(side) or "none" for side in links))
