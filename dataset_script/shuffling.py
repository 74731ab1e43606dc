"""Sentence shuffling: move an essay's sentences, and their labels with them."""

import random
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from claimgraph.dataset_script.corpus import CorpusEssay, document_row
from claimgraph.errors import UsageError
from claimgraph.formats.records import renumbered
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_words import split_sentences

Row = Mapping[str, Any]
_Offsets = tuple[int, int]


def add_shuffled(documents: Iterable[Row], percent: float, *, mode: str = "closed", seed: int = 0) -> list[Row]:
    """Return a list of the `document` rows, then shuffled copies of `percent` of them. Use it on training data only.

    Past 100, every document gets one copy before any gets a second. `mode` and the errors are as for
    `shuffle_sentences`, and a negative `percent` raises ClaimgraphError too.

    >>> rows = [{"id": "cars", "text": "Ban cars. They pollute.", "components": []}]
    >>> [row["id"] for row in claimgraph.add_shuffled(rows, 100)]
    ['cars', 'cars-shuffled-1']
    """
    _check_mode(mode)
    if not 0 <= percent < float("inf"):
        raise UsageError(f"the share of shuffled copies is {percent}%. Give a percentage of 0 or more.")
    originals = list(documents)
    order = random.Random(seed).sample(originals, len(originals))
    copies = []
    for number in range(round(len(originals) * percent / 100)):
        lap, index = divmod(number, len(order))
        copy = shuffle_sentences(order[index], mode=mode, seed=f"{seed}-{lap}")
        copies.append({**copy, "id": f"{copy['id']}-shuffled-{lap + 1}"})
    return originals + copies


def shuffle_sentences(document: Row, *, mode: str = "closed", seed: int | str = 0) -> dict[str, Any]:
    """Return a copy of a row of the `document` view, with its sentences and their labels in random order.

    `closed` keeps each sentence in its paragraph. `open` moves it anywhere in the body, and paragraphs keep their
    number of sentences. The title stays. Sentences that share a component move as one. Elements are left out, since
    their types depend on where they stand. Raises ClaimgraphError for an unknown mode, a row of another view, or
    one that has only elements.

    >>> row = {"id": "cars", "text": "Ban cars. They pollute.", "components": []}
    >>> {claimgraph.shuffle_sentences(row, seed=seed)["text"] for seed in range(20)} - {row["text"]}
    {'They pollute. Ban cars.'}
    """
    _check_mode(mode)
    graph = _graph(document)
    paragraphs = _movable_sentences(graph)
    generator = random.Random(f"{seed}-{graph.id}")
    pools = paragraphs if mode == "closed" else [[s for paragraph in paragraphs for s in paragraph]]
    shuffled = iter([sentence for pool in pools for sentence in generator.sample(pool, len(pool))])
    moved = _rearranged(graph, paragraphs, [list(islice(shuffled, len(p))) for p in paragraphs])
    no_elements: Row = {"elements": []} if "elements" in document else {}
    return {**document, **no_elements, **document_row(CorpusEssay(moved, document.get("prompt")))}


def _graph(document: Row) -> Graph:
    if not isinstance(document, Mapping) or not {"text", "components"} <= document.keys():
        raise UsageError("only rows of the document view can be shuffled. Pass one split of it, or graph.to_dict().")
    graph = Graph.from_dict(document)
    if graph.elements and not graph.components:
        raise UsageError("an essay with elements alone has no label that shuffling would keep. Leave shuffling out.")
    return graph


def check_shuffling(mode: str, percent: float, level: str) -> None:
    """Check a recipe's or a view's settings. `level` is how much text the model reads at once."""
    if (mode == "none") != (percent == 0):
        raise UsageError("set both shuffling (closed or open) and a shuffling_percent above 0, or neither")
    if mode == "open" and level != "essay":
        raise UsageError(
            f"open shuffling moves sentences between paragraphs, but this model is trained one {level} at a time, "
            "and would learn from paragraphs that no longer hold an argument. "
            "Use closed shuffling, or a tagger with level essay"
        )


def _check_mode(mode: str) -> None:
    if mode not in ("closed", "open"):
        raise UsageError(f"there is no shuffling mode {mode!r}. Choose closed or open.")


def _movable_sentences(graph: Graph) -> list[list[_Offsets]]:
    """Per paragraph, the sentences' offsets, joined wherever a component would otherwise be cut."""
    document = Document.from_text(graph.text)
    paragraphs: list[list[_Offsets]] = []
    for paragraph in document.paragraphs:
        sentences = [document.offsets(s) for s in split_sentences(document.words, paragraph)]
        for start, end in sentences:
            touching = [c for c in graph.components if c.start < end and c.end > start]
            reach = min([start, *(c.start for c in touching)]), max([end, *(c.end for c in touching)])
            if paragraphs and reach[0] < paragraphs[-1][-1][1]:
                paragraphs[-1][-1] = (paragraphs[-1][-1][0], reach[1])
            elif start == sentences[0][0]:
                paragraphs.append([reach])
            else:
                paragraphs[-1].append(reach)
    return paragraphs


def _rearranged(graph: Graph, old: list[list[_Offsets]], new: list[list[_Offsets]]) -> Graph:
    text, copied_to = "", 0
    shifts = {-1: 0}  # by a sentence's old start; the first entry is for the title
    for places, sentences in zip(old, new, strict=True):
        text += graph.text[copied_to : places[0][0]]
        for number, (start, end) in enumerate(sentences):
            text += " " if number else ""
            shifts[start] = len(text) - start
            text += graph.text[start:end]
        copied_to = places[-1][1]
    text += graph.text[copied_to:]

    starts = sorted(shifts)
    components = []
    for component in graph.components:
        shift = shifts[starts[bisect_right(starts, component.start) - 1]]
        components.append(replace(component, start=component.start + shift, end=component.end + shift))
    moved = renumbered(Graph(id=graph.id, text=text, components=tuple(components), relations=graph.relations))
    return replace(moved, relations=tuple(sorted(moved.relations, key=lambda relation: relation.source)))
