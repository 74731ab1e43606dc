"""What the builder needs to know of a corpus: how to find and read it, its gold graphs, and their rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from claimgraph.errors import ClaimgraphError
from claimgraph.evaluate_metric.checking import ScoringError, checked_graph
from claimgraph.formats.records import renumbered
from claimgraph.model_code.graph import Component, Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Scheme, faults


class CorpusEssay(NamedTuple):
    graph: Graph
    prompt: str | None = None


@dataclass(frozen=True)
class Corpus:
    """`locate` turns the user's data folder, if any, into the file or folder that `read` turns into splits.

    With no `scheme`, the labels and links come from the data.
    """

    name: str
    locate: Callable[[Path | None], Path]
    read: Callable[[Path], dict[str, list[CorpusEssay]]]
    credit: str
    terms: str
    scheme: Scheme | None = None
    homepage: str = ""


def running_text(name: str, units: Iterable[tuple[str, str]]) -> Graph:
    """One block of text, from its components as (text, type) pairs."""
    text, components = "", []
    for index, (piece, type_) in enumerate(units):
        piece = " ".join(piece.split())
        text += " " * bool(text) + piece
        components.append(Component(id=index, type=type_, start=len(text) - len(piece), end=len(text), text=piece))
    return Graph(id=name, text=text, components=tuple(components))


def gold_graph(record: dict[str, Any], place: str) -> Graph:
    """A gold graph with its components numbered in text order. `place` names it in errors.

    Relations keep their order, since a forest learns the first from each component.
    """
    try:
        graph = Graph.from_dict({**checked_graph(record), "roles": record.get("roles")})
        graph = replace(graph, elements=tuple(sorted(graph.elements, key=lambda element: element.start)))
        problem = "it lacks its text" if graph.text is None else next(faults(graph), None)
    except ScoringError as error:
        problem = str(error)
    except (KeyError, TypeError):
        problem = "it lacks its text, or a span lacks its offsets"
    if problem:
        raise ClaimgraphError(f"{place}: {problem}. Mend the annotation.")
    return renumbered(replace(graph, relations=tuple(dict.fromkeys(graph.relations))))


def document_row(essay: CorpusEssay) -> dict[str, Any]:
    graph = essay.graph
    document = Document.from_text(graph.text)
    return {
        "id": graph.id,
        "text": graph.text,
        "title": document.title_text,
        "prompt": essay.prompt,
        "paragraphs": document.paragraph_offsets(),
        "length": len(document.words),
        "components": [_without_score(component) for component in graph.components],
        "relations": [_without_score(relation) for relation in graph.relations],
        **({"elements": [_without_score(element) for element in graph.elements]} if graph.elements else {}),
    }


def _without_score(item: Any) -> dict[str, Any]:
    """An element's target goes too: it follows from its place."""
    left_out = ("score", "target") if isinstance(item, Element) else ("score",)
    return {name: value for name, value in vars(item).items() if name not in left_out}
