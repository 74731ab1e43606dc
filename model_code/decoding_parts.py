"""Parse a very long text in parts, so that memory does not grow with its words' vectors and its pairs of spans."""

from collections.abc import Sequence
from dataclasses import replace

from .graph import NO, THESIS, UNSURE, YES, Component, Graph, Relation, with_targets
from .processing_document import Document
from .processing_words import split_sentences

MAX_WORDS = 10_000  # in a part; about twenty pages


def parts_of(document: Document) -> list[Document]:
    """Views of the document that share out its paragraphs. One that is too long alone is cut between sentences."""
    if len(document.body) <= MAX_WORDS:
        return [document]
    pieces = [piece for paragraph in document.paragraphs for piece in _pieces(document, paragraph)]
    return [replace(document, paragraphs=group) for group in _grouped(pieces)]


def _pieces(document: Document, paragraph: range) -> list[range]:
    if len(paragraph) <= MAX_WORDS:
        return [paragraph]
    sentences = split_sentences(document.words, paragraph)
    bounded = [own[first : first + MAX_WORDS] for own in sentences for first in range(0, len(own), MAX_WORDS)]
    return [range(group[0].start, group[-1].stop) for group in _grouped(bounded)]


def _grouped(runs: Sequence[range]) -> list[list[range]]:
    """Neighbouring runs of words, in groups that fit into a part."""
    groups: list[list[range]] = []
    for run in runs:
        if not groups or run.stop - groups[-1][0].start > MAX_WORDS:
            groups.append([])
        groups[-1].append(run)
    return groups


def joined(document: Document, graphs: Sequence[Graph]) -> Graph:
    """One graph from those of a document's parts."""
    components: list[Component] = []
    relations: list[Relation] = []
    for graph in graphs:
        before = len(components)
        components += [replace(own, id=before + own.id) for own in graph.components]
        relations += [replace(own, source=before + own.source, target=before + own.target) for own in graph.relations]
    elements = with_targets([element for graph in graphs for element in graph.elements], document.paragraph_starts)
    verdicts = {name: _joined_verdict(name, graphs) for graph in graphs for name in graph.verdicts or {}} or None
    return replace(
        graphs[0], components=tuple(components), relations=tuple(relations), elements=elements, verdicts=verdicts
    )


def _joined_verdict(question: str, graphs: Sequence[Graph]) -> str:
    """The text has what any part has. But each part has a thesis of its own, so none is surely the text's."""
    words = {(graph.verdicts or {}).get(question, NO) for graph in graphs}
    return NO if words == {NO} else YES if YES in words and question != THESIS else UNSURE
