"""The discourse segmenter without its network: what it reads, and how its scores become EDUs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from .document import Document
from .graph import Component, Graph
from .scheme import Scheme
from .stages import Stage, as_score, log_sigmoid, run_word_stage
from .windows import Passage, WindowEncoder

EDU_SCHEME = Scheme(component_types=["EDU"])


def without_title(document: Document) -> Document:
    """A title and the lines above it are segmented too, as a paragraph of their own."""
    if not document.body.start:
        return document
    return replace(document, title=range(0), paragraphs=[range(document.body.start), *document.paragraphs])


def segmenter_passages(document: Document) -> list[Passage]:
    """Every word counts as spaced: corpora of EDUs are tokenised, so their spacing is not that of raw text."""
    words = [word._replace(spaced=True) for word in document.words]
    return [Passage(words[paragraph.start : paragraph.stop]) for paragraph in document.paragraphs]


def capitals(document: Document) -> np.ndarray:
    """For each word of the body, 1 if it begins with a capital. An uncased encoder cannot see that."""
    return np.array([document.words[index].form[0].isupper() for index in document.body], dtype=np.int64)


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
