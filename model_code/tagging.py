"""The tagger without its network: what it reads, its gold tags, and how its scores become components."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .bio import best_tags, spans_to_tags, tags_to_spans
from .document import Document
from .graph import Component, Graph
from .scheme import Scheme
from .sentences import split_sentences
from .stages import Stage, as_score, run_word_stage
from .windows import Passage, WindowEncoder

LEVELS = ("sentence", "paragraph", "essay")
UNTYPED = "Argument"


def tagger_scheme(corpus_scheme: Scheme, labels: int, level: str) -> Scheme:
    """Check a tagger's settings, and give its scheme: one type for 3 labels, else the corpus's types."""
    if labels not in (3, 7):
        raise ValueError(f"labels is {labels!r}. Choose 3 (B, I and O) or 7 (B and I for each component type, and O).")
    if level not in LEVELS:
        raise ValueError(f"level is {level!r}. Choose one of: {', '.join(LEVELS)}.")
    return Scheme(component_types=[UNTYPED] if labels == 3 else corpus_scheme.component_types)


def tagger_units(document: Document, level: str) -> Sequence[range]:
    """The runs of words that are tagged together. They cover the body; a title is never tagged."""
    if level == "sentence":
        return [unit for paragraph in document.paragraphs for unit in split_sentences(document.words, paragraph)]
    if level == "essay" and document.paragraphs:
        return [document.body]
    return document.paragraphs


def tagger_passages(document: Document, level: str) -> list[Passage]:
    return [Passage(document.words[unit.start : unit.stop]) for unit in tagger_units(document, level)]


def gold_tags(document: Document, graph: Graph, unit: range, types: Sequence[str]) -> np.ndarray:
    """A unit's tags. Of a component that reaches past the unit, the part inside is a component."""
    spans = []
    for component in graph.components:
        words = document.touched(component.start, component.end)
        if inside := range(max(words.start, unit.start) - unit.start, min(words.stop, unit.stop) - unit.start):
            spans.append((inside, 0 if list(types) == [UNTYPED] else types.index(component.type)))
    return spans_to_tags(len(unit), spans)


@dataclass(frozen=True)
class TaggerPredictor:
    encode: WindowEncoder
    word_stage: Stage
    scheme: Scheme
    level: str

    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document. Given `spans`, ranges of words for each, those are the components."""
        encoded = self.encode([p for document in documents for p in tagger_passages(document, self.level)])
        graphs = []
        for index, words in enumerate(run_word_stage(self.word_stage, encoded, documents)):
            document = documents[index]
            found = self._find_spans(document, words) if spans is None else spans[index]
            components = (self._component(document, i, span, words["tags"]) for i, span in enumerate(found))
            graphs.append(Graph(text=document.text, components=tuple(components)))
        return graphs

    def _find_spans(self, document: Document, words: dict[str, np.ndarray]) -> Iterator[range]:
        first = document.body.start
        # Whatever the encoder read, a component stays inside its paragraph.
        for unit in tagger_units(document, "sentence" if self.level == "sentence" else "paragraph"):
            tags = best_tags(words["tags"][unit.start - first : unit.stop - first])
            yield from (span for span, _ in tags_to_spans(tags, unit.start))

    def _component(self, document: Document, index: int, span: range, tags: np.ndarray) -> Component:
        """The span takes the type whose B and I tags fit it best; its score is their geometric mean."""
        rows = tags[span.start - document.body.start : span.stop - document.body.start]
        by_type = (rows[0, 1::2] + rows[1:, 2::2].sum(axis=0)) / len(span)
        start, end = document.offsets(span)
        return Component(
            id=index,
            type=self.scheme.component_types[by_type.argmax()],
            start=start,
            end=end,
            text=document.text[start:end],
            score=as_score(by_type.max()),
        )
