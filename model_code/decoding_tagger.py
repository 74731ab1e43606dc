"""Run the tagger or the discourse segmenter over documents, and turn the words' scores into components."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .decoding_language import english_only
from .decoding_scores import Stage, as_score, log_sigmoid, run_word_stage
from .graph import Component, Graph
from .processing_document import Document
from .processing_tagger import (
    best_tags,
    capitals,
    segmenter_passages,
    tagger_passages,
    tagger_units,
    tags_to_spans,
    without_title,
)
from .processing_windows import WindowEncoder
from .scheme import Scheme


@dataclass(frozen=True)
class TaggerPredictor:
    encode: WindowEncoder
    word_stage: Stage
    scheme: Scheme
    level: str
    language: str | None = None

    @english_only
    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document. Given `spans`, ranges of words for each, those are the components."""
        encoded = self.encode([p for document in documents for p in tagger_passages(document, self.level)])
        graphs = []
        for index, words in enumerate(run_word_stage(self.word_stage, encoded, documents)):
            document = documents[index]
            found = self._find_spans(document, words) if spans is None else spans[index]
            components = (self._component(document, i, span, words["tags"]) for i, span in enumerate(found))
            graphs.append(Graph(text=document.text, components=tuple(components), roles=self.scheme.roles or None))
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


@dataclass(frozen=True)
class SegmenterPredictor:
    encode: WindowEncoder
    word_stage: Stage
    scheme: Scheme

    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document, whose components are EDUs. Every word is in one, unless `spans` fixes them."""
        graphs = []
        for index, (document, logits) in enumerate(zip(documents, self._logits(documents), strict=True)):
            starts = _starts(logits)
            found = [range(*pair) for pair in pairwise([*starts, len(logits)])] if spans is None else spans[index]
            components = (self._component(document, i, span, logits) for i, span in enumerate(found))
            graphs.append(Graph(text=document.text, components=tuple(components)))
        return graphs

    def starts(self, documents: Sequence[Document]) -> list[list[int]]:
        """For each document, the words that begin an EDU."""
        return [_starts(logits) for logits in self._logits(documents)]

    def _logits(self, documents: Sequence[Document]) -> list[np.ndarray]:
        documents = [without_title(document) for document in documents]
        encoded = self.encode([passage for document in documents for passage in segmenter_passages(document)])
        logits = []
        for document, words in zip(documents, run_word_stage(self.word_stage, encoded, documents), strict=True):
            own = words["starts"][np.arange(len(document.words)), capitals(document)] if words else np.zeros(0)
            own[[paragraph.start for paragraph in document.paragraphs]] = np.inf
            logits.append(own)
        return logits

    def _component(self, document: Document, index: int, span: range, logits: np.ndarray) -> Component:
        start, end = document.offsets(span)
        return Component(
            id=index,
            type=self.scheme.component_types[0],
            start=start,
            end=end,
            text=document.text[start:end],
            score=as_score(log_sigmoid(logits[span.start])),
        )


def _starts(logits: np.ndarray) -> list[int]:
    return np.flatnonzero(logits >= 0).tolist()
