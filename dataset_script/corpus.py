"""What the builder needs to know of a corpus."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.model_code.graph import Component, Graph
from claimgraph.model_code.scheme import Scheme, misplaced_elements


class Essay(NamedTuple):
    graph: Graph
    prompt: str | None = None


@dataclass(frozen=True)
class Corpus:
    """`locate` turns the user's data folder, if any, into the file or folder that `read` turns into splits.

    With no `scheme`, the labels and links come from the data.
    """

    name: str
    locate: Callable[[Path | None], Path]
    read: Callable[[Path], dict[str, list[Essay]]]
    credit: str
    terms: str
    scheme: Scheme | None = None
    homepage: str = ""


def folder_with(marker: str, name: str, homepage: str) -> Callable[[Path | None], Path]:
    """A `locate` for a corpus that the user unpacks: the data folder, or its subfolder `name`, that has `marker`."""

    def locate(data_dir: Path | None) -> Path:
        for folder in [data_dir / name, data_dir] if data_dir else []:
            if (folder / marker).exists():
                return folder
        cause = f"{data_dir} holds neither {marker} nor {name}/{marker}" if data_dir else f"{name} needs its files"
        raise ClaimgraphError(
            f"{cause}. Get the corpus from {homepage}, and pass its folder as --data-dir (data_dir= in Python), "
            f"or put it in CLAIMGRAPH_DATA as {name}/."
        )

    return locate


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
        graph = Graph.from_dict({**record, "relations": record.get("relations") or ()})
        graph = replace(graph, elements=tuple(sorted(graph.elements, key=lambda element: element.start)))
        problem = next(_problems(graph), None)
    except KeyError as error:
        problem = f"it lacks the field {error}"
    except (AttributeError, TypeError, ValueError) as error:
        problem = f"it is not shaped like graph JSON ({first_line(error)})"
    if problem:
        raise ClaimgraphError(f"{place}: {problem}. Mend the annotation.")
    in_order = sorted(graph.components, key=lambda component: (component.start, component.end))
    ids = {component.id: index for index, component in enumerate(in_order)}
    relations = dict.fromkeys(replace(r, source=ids[r.source], target=ids[r.target]) for r in graph.relations)
    return replace(graph, components=tuple(replace(c, id=ids[c.id]) for c in in_order), relations=tuple(relations))


def _problems(graph: Graph) -> Iterator[str]:
    if not isinstance(graph.text, str):
        yield "its text is no string"
    ids = Counter(component.id for component in graph.components)
    for component in graph.components:
        name = f"component {component.id}"
        if ids[component.id] > 1:
            yield f"two components have the id {component.id}"
        if not 0 <= component.start < component.end <= len(graph.text):
            yield f"{name} is empty or lies outside the text"
        if graph.text[component.start : component.end] != component.text:
            yield f"{name} does not quote the text at its offsets"
        if not (component.type and isinstance(component.type, str) and isinstance(component.stance, str | None)):
            yield f"{name} has a type or stance that is no name"
    for relation in graph.relations:
        name = f"the relation from {relation.source} to {relation.target}"
        if relation.source == relation.target or not (ids[relation.source] and ids[relation.target]):
            yield f"{name} does not join two components"
        if not (relation.type and isinstance(relation.type, str)):
            yield f"{name} has no type"
    if not all(element.type and isinstance(element.type, str) for element in graph.elements):
        yield "an element has a type that is no name"
    yield from misplaced_elements(graph)
