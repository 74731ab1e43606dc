"""A page that sets predicted graphs beside the gold ones, and says how each component differs."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, TextIO

from claimgraph.evaluate_metric.annotation import Span
from claimgraph.evaluate_metric.matching import Item, largest_matching
from claimgraph.formats.labels import of_elements
from claimgraph.model_code.graph import Component, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Roles
from claimgraph.report.html import write_page
from claimgraph.report.marked_text import (
    Label,
    Mark,
    Piece,
    by_row,
    component_looks,
    element_looks,
    legend,
    pieces,
    row_bounds,
)

_KINDS = ["missed", "extra", "span", "label", "link"]


class _Note(NamedTuple):
    kind: str
    gold: list[Piece]
    predicted: list[Piece]


def write_differences(pairs: Iterable[tuple[Graph, Graph]], alpha: float, stream: TextIO, *, indexed: bool) -> None:
    """Each pair is a prediction and its gold. Two components are the same one if their spans match at `alpha`."""
    views = (_view(predicted, gold, Fraction(str(alpha))) for predicted, gold in pairs)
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
    """Where the gold has only elements, those are compared."""
    by_elements = bool(gold.elements) and not gold.components
    if by_elements:
        predicted, gold = (replace(of_elements(graph), relations=()) for graph in (predicted, gold))
    document, predicted = Document.from_text(gold.text), _on_text(predicted, gold.text)
    components = [*gold.components, *predicted.components]
    found = [Label(component.type, component.stance) for component in components]
    roles = Roles.of(replace(gold, components=tuple(components), roles=gold.roles or predicted.roles))
    looks = element_looks(label.type for label in found) if by_elements else component_looks(found, roles)

    def numbered(component: Component, key: int) -> Mark:
        letters, name, style = looks[Label(component.type, component.stance)]
        return Mark(component, key, f"{letters}{key + 1}", name, style)

    pairs = [
        [numbered(component, key) if component else None for component in pair]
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
                "sides": [
                    pieces(
                        gold.text,
                        start,
                        end,
                        row,
                        [span for mark in row for span in _unshared(document, mark, pairs[mark.key])],
                    )
                    for row in rows
                ],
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
    ours, theirs = ([Item("", (_words(document, own),)) for own in graph.components] for graph in (predicted, gold))
    partners = largest_matching(ours, theirs, alpha)
    twins = {j: predicted.components[i] for i, j in partners.items()}
    pairs: list[list[Component | None]] = [[component, twins.get(j)] for j, component in enumerate(gold.components)]
    pairs += [[None, component] for i, component in enumerate(predicted.components) if i not in partners]
    return sorted(pairs, key=lambda pair: min(component.start for component in pair if component))


def _links(graph: Graph, marks: list[Mark]) -> dict[int, list[str]]:
    keys = {mark.component.id: mark.key for mark in marks}
    links = defaultdict(list)
    for relation in sorted(graph.relations, key=lambda relation: (keys[relation.target], relation.type)):
        links[keys[relation.source]].append(f"{relation.type} {keys[relation.target] + 1}")
    return links


def _unshared(document: Document, mark: Mark, pair: list[Mark | None]) -> list[range]:
    """The offsets of a component's words that the other of its pair lacks."""
    own, spans = _words(document, mark.component), [_words(document, each.component) for each in pair if each]
    ends = range(own.start, max(span.start for span in spans)), range(min(span.stop for span in spans), own.stop)
    return [range(*document.offsets(words)) for words in ends if words]


def _notes(document: Document, pair: list[Mark | None], links: list[list[str]]) -> Iterator[_Note]:
    def note(kind: str, sides: Iterable[str]) -> _Note:
        return _Note(kind, *([Piece(side, [], [])] for side in sides))

    def quote(mark: Mark) -> list[Piece]:
        return pieces(document.text, mark.component.start, mark.component.end, [], _unshared(document, mark, pair))

    gold, predicted = pair
    if not gold or not predicted:
        yield note("missed" if gold else "extra", (mark.name if mark else "nothing" for mark in pair))
        return
    if _words(document, predicted.component) != _words(document, gold.component):
        yield _Note("span", quote(gold), quote(predicted))
    if gold.name != predicted.name:
        yield note("label", [gold.name, predicted.name])
    if links[0] != links[1]:
        yield note("link", (", ".join(side) or "none" for side in links))
