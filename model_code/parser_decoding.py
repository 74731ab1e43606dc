"""Run the parser's two stages over documents and decode their scores into graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .bio import best_tags, tags_to_spans
from .calibration import calibrated, span_probabilities
from .document import Document
from .forest import ROOT, best_forest
from .graph import Component, Graph, Relation
from .parser_inputs import IMPOSSIBLE, parser_passages, span_inputs
from .scheme import Scheme
from .stages import Stage, as_score, run_word_stage
from .windows import WindowEncoder

# In a graph, a link is kept from this probability. F1 is highest at about half its own value, not at 0.5.
_LINK_THRESHOLD = 0.25

_Arrays = dict[str, np.ndarray]
_Links = list[tuple[int, int]]  # source and target


@dataclass(frozen=True)
class ParserPredictor:
    encode: WindowEncoder
    word_stage: Stage
    span_stage: Stage
    scheme: Scheme
    max_link_distance: int
    read_title: bool
    min_component_words: int = 1
    thesis_bonus: float = 0.0
    calibration: dict[str, list[float]] | None = None

    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document. Given `spans`, ranges of words for each, those are the components."""
        graphs = []
        for index, (document, words) in enumerate(zip(documents, self.read_words(documents), strict=True)):
            if spans is not None:
                graphs.append(self._graph(document, spans[index], words))
                continue
            found = [span for span in _find_spans(document, words) if len(span) >= self.min_component_words]
            graph = self._graph(document, found, words)
            if self.calibration and found:
                graph = calibrated(graph, _boundary_scores(document, found, words["tags"]), self.calibration)
            graphs.append(graph)
        return graphs

    def read_words(self, documents: Sequence[Document]) -> list[_Arrays]:
        encoded = self.encode([p for document in documents for p in parser_passages(document, self.read_title)])
        return run_word_stage(self.word_stage, encoded, documents)

    def _graph(self, document: Document, spans: Sequence[range], words: _Arrays) -> Graph:
        if not spans:
            return Graph(text=document.text)
        inputs = span_inputs(document, spans, self.max_link_distance, self.scheme.across_paragraphs)
        scores = self.span_stage(word_vectors=words["vectors"], **inputs)
        decode = self._forest_with_thesis if self.scheme.structure == "forest" else self._any_links
        types, links = decode(scores, inputs)
        return Graph(
            text=document.text,
            components=tuple(self._components(document, spans, types, scores)),
            relations=tuple(self._relations(links, scores, inputs["candidates"])),
        )

    def _forest_with_thesis(self, scores: _Arrays, inputs: _Arrays) -> tuple[list[int], _Links]:
        """Few essays have no thesis, so a near miss is more likely one. The bonus is no part of its score."""
        types, links = self._forest(scores, inputs)
        if not self.thesis_bonus or "MajorClaim" not in self.scheme.component_types:
            return types, links
        thesis = self.scheme.component_types.index("MajorClaim")
        if thesis in types:
            return types, links
        favoured = scores["types"].copy()
        favoured[favoured[:, thesis].argmax(), thesis] += self.thesis_bonus
        return self._forest(scores | {"types": favoured}, inputs)

    def _forest(self, scores: _Arrays, inputs: _Arrays) -> tuple[list[int], _Links]:
        """Where links stay inside a paragraph, each paragraph is a search of its own."""
        candidates = inputs["candidates"]
        starts = [0] if self.scheme.across_paragraphs else np.flatnonzero(inputs["flags"][:, 0]).tolist()
        types, links = [], []
        for start, stop in pairwise([*starts, len(candidates)]):
            rows = slice(start, stop)
            local = np.maximum(candidates[rows] - start, -1)
            part = best_forest(scores["types"][rows], scores["heads"][rows], local, self.scheme)
            types += part.types.tolist()
            links += [(start + span, start + head) for span, head in enumerate(part.heads.tolist()) if head != ROOT]
        return types, links

    def _any_links(self, scores: _Arrays, inputs: _Arrays) -> tuple[list[int], _Links]:
        types, candidates = scores["types"].argmax(axis=1).tolist(), inputs["candidates"]
        names = [self.scheme.component_types[index] for index in types]
        sources, slots = np.nonzero((scores["heads"][:, 1:] >= np.log(_LINK_THRESHOLD)) & (candidates >= 0))
        links = zip(sources.tolist(), candidates[sources, slots].tolist(), strict=True)
        return types, [
            (source, target) for source, target in links if self.scheme.may_link(names[source], names[target])
        ]

    def _components(
        self, document: Document, spans: Sequence[range], types: list[int], scores: _Arrays
    ) -> Iterator[Component]:
        for index, (span, type_index) in enumerate(zip(spans, types, strict=True)):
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

    def _relations(self, links: _Links, scores: _Arrays, candidates: np.ndarray) -> Iterator[Relation]:
        for source, target in links:
            slot = candidates[source].tolist().index(target)
            labels = scores["relations"][source, slot]
            yield Relation(
                source=source,
                target=target,
                type=self.scheme.relation_types[labels.argmax()],
                score=as_score(scores["heads"][source, 1 + slot], labels.max()),
            )


def _find_spans(document: Document, words: _Arrays) -> Iterator[range]:
    first = document.body.start
    for paragraph in document.paragraphs:
        tags = best_tags(words["tags"][paragraph.start - first : paragraph.stop - first])
        yield from (span for span, _ in tags_to_spans(tags, paragraph.start))


def _boundary_scores(document: Document, spans: Sequence[range], tags: np.ndarray) -> list[float]:
    first, tags = document.body.start, tags.copy()
    tags[[paragraph.start - first for paragraph in document.paragraphs], 2] = IMPOSSIBLE  # no span continues there
    return span_probabilities(tags, [range(span.start - first, span.stop - first) for span in spans])
