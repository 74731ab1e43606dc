"""Run the parser's two stages over documents and decode their scores into graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from .account import Agreement, without_early_rebuttals
from .decoding_elements import find_elements
from .decoding_forest import ROOT, best_forest
from .decoding_parts import joined, parts_of
from .decoding_scores import Stage, as_score, calibrated, run_word_stage, span_probabilities
from .elements import POSITION
from .graph import Component, Element, Graph, Relation, with_targets
from .processing_document import Document
from .processing_parser import IMPOSSIBLE, element_inputs, parser_passages, span_inputs
from .processing_tagger import best_tags, tags_to_spans
from .processing_windows import WindowEncoder
from .scheme import Scheme
from .settings import ParserSettings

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
    settings: ParserSettings
    element_stage: Stage | None = None

    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document. Given `spans`, ranges of words for each, those are the components."""
        parts = [[document] if spans else parts_of(document) for document in documents]
        if any(len(own) > 1 for own in parts):
            return [joined([self([part])[0] for part in own]) for own in parts]
        return [
            self._parse(document, words, None if spans is None else spans[index])
            for index, (document, words) in enumerate(zip(documents, self.read_words(documents), strict=True))
        ]

    def read_words(self, documents: Sequence[Document]) -> list[_Arrays]:
        passages = [own for document in documents for own in parser_passages(document, self.settings.read_title)]
        return run_word_stage(self.word_stage, self.encode(passages), documents)

    def read_elements(self, document: Document, words: _Arrays) -> tuple[Element, ...]:
        if not (self.element_stage and document.paragraphs):
            return ()
        scores = self.element_stage(word_vectors=words["vectors"], **element_inputs(document))
        calibration = (self.settings.calibration or {}).get("elements", {})
        elements = without_early_rebuttals(find_elements(document, scores, self.scheme.element_types, calibration))
        return with_targets(elements, [document.words[paragraph.start].start for paragraph in document.paragraphs])

    def _parse(self, document: Document, words: _Arrays, given: Sequence[range] | None) -> Graph:
        elements = self.read_elements(document, words)
        roles, sought = self.scheme.roles or None, bool(self.element_stage)
        graph = Graph(text=document.text, elements=elements, roles=roles, _sought_elements=sought)
        can_agree = POSITION in {*self.scheme.element_types, *(element.type for element in elements)}
        agreement = None
        if can_agree and self._thesis is not None:
            agreement = Agreement(document, elements)
        if given is not None:
            return self._with_components(graph, document, given, words, agreement)
        spans = [span for span in _find_spans(document, words) if len(span) >= self.settings.min_component_words]
        spans = agreement.with_thesis_spans(spans) if agreement else spans
        graph = self._with_components(graph, document, spans, words, agreement)
        if spans and self.settings.calibration and "component" in self.settings.calibration:
            return calibrated(graph, _boundary_scores(document, spans, words["tags"]), self.settings.calibration)
        return graph

    @cached_property
    def _thesis(self) -> int | None:
        """The index of the thesis's type, or None if the scheme has none or is no forest."""
        types, thesis = self.scheme.component_types, self.scheme.get_roles().thesis
        return types.index(thesis) if thesis in types and self.scheme.structure == "forest" else None

    @cached_property
    def _has_two_sides(self) -> bool:
        """Whether there are two stances and two relation types, of which the first supports and the second opposes."""
        roles = self.scheme.get_roles()
        pairs = self.scheme.stances, self.scheme.relation_types
        return all(len(pair) == 2 and pair[0] in roles.supports and pair[1] in roles.opposes for pair in pairs)

    def _with_components(
        self, graph: Graph, document: Document, spans: Sequence[range], words: _Arrays, agreement: Agreement | None
    ) -> Graph:
        if not spans:
            return graph
        inputs = span_inputs(document, spans, self.settings.max_link_distance, self.scheme.across_paragraphs)
        scores = self.span_stage(word_vectors=words["vectors"], **inputs)
        if self.scheme.structure != "forest":
            types, links = self._any_links(scores, inputs)
        elif agreement and self._thesis is not None:
            allowed = agreement.type_scores(spans, scores["types"], self._thesis)
            types, links = self._forest(scores | {"types": allowed}, inputs)
        else:
            types, links = self._forest_with_thesis(scores, inputs)
        slots = [inputs["candidates"][source].tolist().index(target) for source, target in links]
        stances = scores["stances"].argmax(axis=1).tolist()
        labels = [scores["relations"][source, slot].argmax() for (source, _), slot in zip(links, slots, strict=True)]
        if agreement and self._has_two_sides:
            has_stance = [self.scheme.component_types[index] in self.scheme.stance_types for index in types]
            guesses = [bool(stance) if has else None for stance, has in zip(stances, has_stance, strict=True)]
            for (source, _), label in zip(links, labels, strict=True):
                guesses[source] = bool(label)
            stances = [int(opposes) for opposes in agreement.oppositions(spans, dict(links), guesses)]
            labels = [stances[source] for source, _ in links]
        relations = [
            Relation(
                source=source,
                target=target,
                type=self.scheme.relation_types[label],
                score=as_score(scores["heads"][source, 1 + slot], scores["relations"][source, slot, label]),
            )
            for (source, target), slot, label in zip(links, slots, labels, strict=True)
        ]
        components = self._components(document, spans, types, stances, scores)
        return replace(graph, components=tuple(components), relations=tuple(relations))

    def _forest_with_thesis(self, scores: _Arrays, inputs: _Arrays) -> tuple[list[int], _Links]:
        """The best forest. If it has no thesis, search again with `thesis_bonus` for the likeliest one."""
        types, links = self._forest(scores, inputs)
        if not self.settings.thesis_bonus or self._thesis is None or self._thesis in types:
            return types, links
        favoured = scores["types"].copy()
        favoured[favoured[:, self._thesis].argmax(), self._thesis] += self.settings.thesis_bonus
        return self._forest(scores | {"types": favoured}, inputs)

    def _forest(self, scores: _Arrays, inputs: _Arrays) -> tuple[list[int], _Links]:
        """The best valid types and links. Where links stay inside a paragraph, each is searched alone."""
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
        self, document: Document, spans: Sequence[range], types: list[int], stances: list[int], scores: _Arrays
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
                stance=self.scheme.stances[stances[index]] if has_stance else None,
                score=as_score(scores["types"][index, type_index]),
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
