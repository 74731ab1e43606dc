"""Run the parser's two stages over documents and decode their scores into graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .bio import best_tags, tags_to_spans
from .document import Document
from .forest import ROOT, Forest, best_forest
from .graph import Component, Graph, Relation
from .parser_inputs import parser_passages, span_inputs
from .scheme import Scheme
from .stages import Stage, as_score, run_word_stage
from .windows import WindowEncoder


@dataclass(frozen=True)
class ParserPredictor:
    encode: WindowEncoder
    word_stage: Stage
    span_stage: Stage
    scheme: Scheme
    max_link_distance: int

    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document. Given `spans`, ranges of words for each, those are the components."""
        encoded = self.encode([passage for document in documents for passage in parser_passages(document)])
        outputs = run_word_stage(self.word_stage, encoded, documents)
        if spans is None:
            spans = [list(_find_spans(*pair)) for pair in zip(documents, outputs, strict=True)]
        return [self._graph(*triple) for triple in zip(documents, spans, outputs, strict=True)]

    def _graph(self, document: Document, spans: Sequence[range], words: dict[str, np.ndarray]) -> Graph:
        if not spans:
            return Graph(text=document.text)
        inputs = span_inputs(document, spans, self.max_link_distance)
        scores = self.span_stage(word_vectors=words["vectors"], **inputs)
        forest = self._forest(scores, inputs)
        return Graph(
            text=document.text,
            components=tuple(self._components(document, spans, forest, scores)),
            relations=tuple(self._relations(forest, scores, inputs["candidates"])),
        )

    def _forest(self, scores: dict[str, np.ndarray], inputs: dict[str, np.ndarray]) -> Forest:
        """Links stay inside a paragraph, so each paragraph is a search of its own."""
        candidates = inputs["candidates"]
        types, heads = [], []
        for start, stop in pairwise([*np.flatnonzero(inputs["flags"][:, 0]), len(candidates)]):
            rows = slice(start, stop)
            local = np.maximum(candidates[rows] - start, -1)
            part = best_forest(scores["types"][rows], scores["heads"][rows], local, self.scheme)
            types.append(part.types)
            heads.append(np.where(part.heads == ROOT, ROOT, part.heads + start))
        return Forest(np.concatenate(types), np.concatenate(heads))

    def _components(
        self, document: Document, spans: Sequence[range], forest: Forest, scores: dict[str, np.ndarray]
    ) -> Iterator[Component]:
        for index, (span, type_index) in enumerate(zip(spans, forest.types, strict=True)):
            start, end = document.offsets(span)
            name = self.scheme.component_types[type_index]
            has_stance = name in self.scheme.stance_types
            yield Component(
                id=index,
                type=name,
                start=start,
                end=end,
                text=document.text[start:end],
                stance=self.scheme.stances[scores["stances"][index].argmax()] if has_stance else None,
                score=as_score(scores["types"][index, type_index]),
            )

    def _relations(self, forest: Forest, scores: dict[str, np.ndarray], candidates: np.ndarray) -> Iterator[Relation]:
        for source, target in enumerate(forest.heads.tolist()):
            if target != ROOT:
                slot = candidates[source].tolist().index(target)
                labels = scores["relations"][source, slot]
                yield Relation(
                    source=source,
                    target=target,
                    type=self.scheme.relation_types[labels.argmax()],
                    score=as_score(scores["heads"][source, 1 + slot], labels.max()),
                )


def _find_spans(document: Document, words: dict[str, np.ndarray]) -> Iterator[range]:
    first = document.body.start
    for paragraph in document.paragraphs:
        tags = best_tags(words["tags"][paragraph.start - first : paragraph.stop - first])
        yield from (span for span, _ in tags_to_spans(tags, paragraph.start))
