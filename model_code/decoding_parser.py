"""Run the parser's stages over documents, and decode their scores into one account of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .account import Agreement, marked, without_early_rebuttals
from .decoding_account import Account
from .decoding_components import ComponentDecoder
from .decoding_denials import with_denials
from .decoding_elements import ElementScores
from .decoding_habits import with_habits
from .decoding_language import english_only
from .decoding_parts import joined, parts_of
from .decoding_scores import Arrays, Stage, calibrated, run_word_stage, span_probabilities
from .decoding_verdicts import Verdict, argument_signs, graph_likeness
from .elements import POSITION
from .graph import ARGUMENT, NO, UNSURE, Element, Graph, with_targets
from .processing_document import Document
from .processing_parser import IMPOSSIBLE, element_inputs, parser_passages, span_inputs
from .processing_tagger import best_tags, tags_to_spans
from .processing_windows import WindowEncoder
from .scheme import Scheme
from .settings import ParserSettings


@dataclass(frozen=True)
class ParserPredictor:
    encode: WindowEncoder
    word_stage: Stage
    span_stage: Stage
    scheme: Scheme
    settings: ParserSettings
    element_stage: Stage | None = None

    @property
    def language(self) -> str | None:
        return self.settings.language

    @english_only
    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document. Given `spans`, ranges of words for each, those are the components."""
        if not spans and any(len(parts_of(document)) > 1 for document in documents):
            return [self._parse_in_parts(document) for document in documents]
        return [
            self.parse(document, words, None if spans is None else spans[index])
            for index, (document, words) in enumerate(zip(documents, self.read_words(documents), strict=True))
        ]

    def read_words(self, documents: Sequence[Document]) -> list[Arrays]:
        """Each word's `vectors` and `tags` and, from any element head, its `types` and `begins`."""
        passages = [own for document in documents for own in parser_passages(document, self.settings)]
        read = run_word_stage(self.word_stage, self.encode(passages), documents)
        for document, words in zip(documents, read, strict=True):
            if self.element_stage and document.paragraphs:
                words |= self.element_stage(word_vectors=words["vectors"], **element_inputs(document))
        return read

    def parse(self, document: Document, words: Arrays, given: Sequence[range] | None = None) -> Graph:
        """The graph of a document, from what `read_words` gives."""
        if not (self.element_stage and document.paragraphs):
            return self.with_elements(document, words, (), given)
        found, verdicts = self.element_scores(document, words), {}
        if fitted := self._fitted("verdicts").get(ARGUMENT):
            argument = Verdict.of(argument_signs(words["vectors"], found), fitted)
            verdicts[ARGUMENT] = argument.word(argument.is_likely or document.always_mark or given is not None)
        if verdicts.get(ARGUMENT) == NO:
            return replace(self._empty(document), verdicts=verdicts)
        account, scores = self.account(found, words, given)
        elements = with_habits(found, account.elements(), self._fitted("habits"))
        if given is not None and self._has_thesis:
            elements = _with_thesis_in_spans(document, elements, given)
        graph = self._graph(document, words, elements, account.spans, scores, is_given=given is not None)
        verdicts |= account.verdicts(elements, is_sure=verdicts.get(ARGUMENT) != UNSURE)
        return replace(graph, elements=with_targets(elements, document.paragraph_starts), verdicts=verdicts or None)

    def with_elements(
        self, document: Document, words: Arrays, elements: Sequence[Element], given: Sequence[range] | None = None
    ) -> Graph:
        """The graph that agrees with known elements, if there are any."""
        spans = self._find_spans(document, words) if given is None else given
        return self._graph(document, words, elements, spans, None, is_given=given is not None)

    def element_scores(self, document: Document, words: Arrays) -> ElementScores:
        return ElementScores.of(document, words, self.scheme.element_types, self._fitted("elements"))

    def account(
        self, found: ElementScores, words: Arrays, given: Sequence[range] | None = None
    ) -> tuple[Account, Arrays]:
        """What both heads say, and the span stage's scores."""
        document, elements = found.document, found.chosen()
        spans = self._find_spans(document, words) if given is None else given
        if given is None and self._has_thesis:
            spans = Agreement(document, elements).with_thesis_spans(spans)
        theses, opposition = np.zeros(len(spans)), np.zeros((len(spans), 2))
        if scores := self._score_spans(document, words, spans):
            opposition = self._decoder.opposition(scores)
            theses = theses if self._decoder.thesis is None else np.exp(scores["types"][:, self._decoder.thesis])
        likeness = graph_likeness(words["vectors"], self._fitted("likeness"))
        return Account(found, spans, theses, opposition, likeness, self._fitted("verdicts")), scores

    @cached_property
    def _decoder(self) -> ComponentDecoder:
        return ComponentDecoder(self.scheme, self.settings.thesis_bonus)

    @property
    def _has_thesis(self) -> bool:
        """Whether both heads have a label for the thesis."""
        return self._decoder.thesis is not None and POSITION in self.scheme.element_types

    def _fitted(self, part: str) -> Any:
        return (self.settings.calibration or {}).get(part, {})

    def _empty(self, document: Document) -> Graph:
        return Graph(text=document.text, roles=self.scheme.roles or None, _sought_elements=bool(self.element_stage))

    def _parse_in_parts(self, document: Document) -> Graph:
        """If any part argues, all are marked."""

        def parsed(part: Document) -> Graph:
            return self.parse(part, self.read_words([part])[0])

        graphs = list(map(parsed, parts := parts_of(document)))
        abstains = [(graph.verdicts or {}).get(ARGUMENT) == NO for graph in graphs]
        for index in [] if all(abstains) else np.flatnonzero(abstains):
            graphs[index] = parsed(replace(parts[index], always_mark=True))
        return joined(document, graphs) if len(graphs) > 1 else graphs[0]

    def _find_spans(self, document: Document, words: Arrays) -> Sequence[range]:
        return list(_tagged_spans(document, words, self.settings.min_component_words))

    def _score_spans(self, document: Document, words: Arrays, spans: Sequence[range]) -> Arrays:
        if not spans:
            return {}
        inputs = span_inputs(document, spans, self.settings.max_link_distance, self.scheme.across_paragraphs)
        return inputs | self.span_stage(word_vectors=words["vectors"], **inputs)

    def _graph(
        self,
        document: Document,
        words: Arrays,
        elements: Sequence[Element],
        spans: Sequence[range],
        scores: Arrays | None,
        is_given: bool,
    ) -> Graph:
        """`scores` are those of the spans, if they are known."""
        graph, agreement = replace(self._empty(document), elements=tuple(elements)), None
        if self._has_thesis or (self._decoder.thesis is not None and any(own.type == POSITION for own in elements)):
            agreement = Agreement(document, elements)
            if not is_given and (with_thesis := agreement.with_thesis_spans(spans)) != spans:
                spans, scores = with_thesis, None
        if not spans:
            return graph
        scores = scores or self._score_spans(document, words, spans)
        components, relations = self._decoder(document, spans, scores, agreement)
        graph = replace(graph, components=components, relations=relations)
        if is_given or not self._fitted("component"):
            return graph
        return calibrated(graph, _boundary_scores(document, spans, words["tags"]), self.settings.calibration or {})


def _tagged_spans(document: Document, words: Arrays, least: int) -> Iterator[range]:
    first = document.body.start
    for paragraph in document.prose:
        tags = best_tags(words["tags"][paragraph.start - first : paragraph.stop - first])
        spans = [span for span, _ in tags_to_spans(tags, paragraph.start) if len(span) >= least]
        yield from with_denials(document.words, spans, paragraph)


def _with_thesis_in_spans(document: Document, elements: list[Element], given: Sequence[range]) -> list[Element]:
    """A Position must hold a span, and given ones cannot change. So it takes in one that it overlaps, or is dropped."""
    agreement = Agreement(document, elements)
    if POSITION in map(agreement.type_of, given):
        return elements
    others = [element for element in elements if element.type != POSITION]
    for thesis in set(elements) - set(others):
        own = document.touched(thesis.start, thesis.end)
        if span := next((span for span in given if span.start < own.stop and own.start < span.stop), None):
            words = range(min(own.start, span.start), max(own.stop, span.stop))
            return without_early_rebuttals(marked(document, others, words, replace(thesis, **document.place(words))))
    return others


def _boundary_scores(document: Document, spans: Sequence[range], tags: np.ndarray) -> list[float]:
    first, tags = document.body.start, tags.copy()
    tags[[paragraph.start - first for paragraph in document.paragraphs], 2] = IMPOSSIBLE  # no span continues there
    return span_probabilities(tags, [range(span.start - first, span.stop - first) for span in spans])
