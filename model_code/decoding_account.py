"""Settle an essay's elements where the two heads disagree, and give the verdicts that go with them.

Whether there is a counter-argument or an answer is decided first, from the signs of both heads. The elements are then
chosen to fit that, and the graph to fit the elements.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .account import EVIDENCE_OF, Agreement, marked, without_early_rebuttals
from .decoding_elements import ElementScores
from .decoding_verdicts import Verdict, opposition_signs, thesis_signs
from .elements import CLAIM, CONCLUSION, COUNTERCLAIM, EVIDENCE, POSITION, REBUTTAL
from .graph import ANSWER, COUNTER_ARGUMENT, NO, THESIS, UNSURE, YES, Element
from .processing_lines import opens_a_point
from .processing_words import split_sentences

_POSSIBLE = 0.05
_LIKELY = 0.5  # from this probability, a component calls for an element that the element head missed


@dataclass(frozen=True)
class Account:
    """`theses` [N] and `opposition` [N, 2] have what the span stage says of the `spans`: see `ComponentDecoder`."""

    found: ElementScores
    spans: Sequence[range]
    theses: np.ndarray
    opposition: np.ndarray
    likeness: float
    fitted: Mapping[str, Any]

    def elements(self) -> list[Element]:
        """With no fitted verdicts, the element head alone decides whether there is a Counterclaim or a Rebuttal."""
        verdicts = {EVIDENCE_OF[question]: verdict for question, verdict in self._opposition_verdicts().items()}
        likely = {name for name, verdict in verdicts.items() if verdict.is_likely}
        elements = self._with_thesis(self.found.chosen([name for name, own in verdicts.items() if own.is_no]))
        if COUNTERCLAIM in likely and not _of_type(elements, COUNTERCLAIM):
            elements = self._with_best(elements, COUNTERCLAIM, self.opposition.max(axis=1, initial=0))
        elements = without_early_rebuttals(elements)
        if REBUTTAL in likely and _of_type(elements, COUNTERCLAIM) and not _of_type(elements, REBUTTAL):
            elements = self._with_best(elements, REBUTTAL, self.opposition[:, 1])
        return self._with_announced_claims(elements)

    def signs(self, elements: Sequence[Element]) -> dict[str, np.ndarray]:
        """For each question that the model's types let it answer; for the thesis, only if there is one."""
        signs = self._opposition_signs()
        for thesis in _of_type(elements, POSITION):
            agreement = Agreement(self.found.document, [thesis])
            inside = self.theses[[index for index, span in enumerate(self.spans) if agreement.type_of(span)]]
            signs[THESIS] = thesis_signs(self.found, thesis, float(inside.max(initial=0)))
        return signs

    def verdicts(self, elements: Sequence[Element], is_sure: bool = True) -> dict[str, str]:
        """Unless it `is_sure` that the text argues, nothing in it is a "yes"."""
        words = {THESIS: NO} if THESIS in self.fitted else {}
        for question, signs in self.signs(elements).items():
            if question in self.fitted:
                is_marked = bool(_of_type(elements, EVIDENCE_OF[question]))
                words[question] = Verdict.of(signs, self.fitted[question]).word(is_marked)
        # An answer is no surer than what it answers.
        if ANSWER in words and words.get(COUNTER_ARGUMENT) == NO:
            words[ANSWER] = NO
        elif words.get(ANSWER) == YES and words.get(COUNTER_ARGUMENT) != YES:
            words[ANSWER] = UNSURE
        return {question: UNSURE if word == YES and not is_sure else word for question, word in words.items()}

    def _opposition_signs(self) -> dict[str, np.ndarray]:
        questions = [name for name in (COUNTER_ARGUMENT, ANSWER) if EVIDENCE_OF[name] in self.found.names]
        return dict.fromkeys(questions, opposition_signs(self.found, self.opposition, self.likeness))

    def _opposition_verdicts(self) -> dict[str, Verdict]:
        signs = self._opposition_signs()
        return {name: Verdict.of(signs[name], self.fitted[name]) for name in signs if name in self.fitted}

    def _with_thesis(self, elements: list[Element]) -> list[Element]:
        """An essay with no Position takes one from a likely major claim in its conclusion."""
        if _of_type(elements, POSITION) or POSITION not in self.found.names:
            return elements
        agreement = Agreement(self.found.document, elements)
        chances = self.theses * [agreement.type_of(span) == CONCLUSION for span in self.spans]
        return self._with(elements, self._around_likeliest(POSITION, chances))

    def _with_announced_claims(self, elements: list[Element]) -> list[Element]:
        """A body paragraph that opens as a new point does, and would be all Evidence, begins with a Claim."""
        document = self.found.document
        for paragraph in document.prose[1:-1]:
            start, end = document.offsets(paragraph)
            is_plain = all(own.type == EVIDENCE or own.end <= start or end <= own.start for own in elements)
            if is_plain and opens_a_point(document.words[paragraph.start : paragraph.stop]):
                first, *rest = split_sentences(document.words, paragraph)
                claim = self._element(CLAIM, first)
                if rest and (claim.score or 0) >= _POSSIBLE:
                    elements = self._with(elements, claim)
        return elements

    def _with_best(self, elements: list[Element], name: str, chances: np.ndarray) -> list[Element]:
        """Add a type's best candidate or, if it has none, the sentence of the span with the best of `chances`."""
        kept = _of_type(elements, POSITION) + _of_type(elements, COUNTERCLAIM)[:1]
        after = kept[-1].end if name == REBUTTAL else 0
        best = self.found.best(name, kept, after) or self._around_likeliest(name, chances)
        is_free = best and best.start >= after and all(best.end <= own.start or own.end <= best.start for own in kept)
        return self._with(elements, best if is_free else None)

    def _around_likeliest(self, name: str, chances: np.ndarray) -> Element | None:
        if chances.max(initial=0) < _LIKELY:
            return None
        document, span = self.found.document, self.spans[int(chances.argmax())]
        sentences = split_sentences(document.words, document.paragraphs[document.paragraph_of(span.start)])
        own = [sentence for sentence in sentences if sentence.start < span.stop and span.start < sentence.stop]
        return self._element(name, range(own[0].start, own[-1].stop))

    def _element(self, name: str, words: range) -> Element:
        """One that was no candidate. Its score is the mean probability of its words' type."""
        element = Element(type=name, **self.found.document.place(words))
        return replace(element, score=round(float(self.found.of_type(name)[self.found.rows(element)].mean()), 4))

    def _with(self, elements: list[Element], new: Element | None) -> list[Element]:
        document = self.found.document
        return marked(document, elements, document.touched(new.start, new.end), new) if new else elements


def _of_type(elements: Sequence[Element], name: str) -> list[Element]:
    return [element for element in elements if element.type == name]
