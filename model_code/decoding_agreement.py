"""Make a graph agree with the elements of the same essay.

Each Position holds a major claim, and every major claim lies in a Position or a Concluding Statement. A component in
a Counterclaim is against the writer, and one in a Position, a Claim or a Rebuttal is on the writer's side.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .graph import Element
from .processing_document import Document
from .processing_parser import IMPOSSIBLE
from .processing_words import split_sentences
from .scheme import CLAIM, CONCLUSION, COUNTERCLAIM, POSITION, REBUTTAL

_OPPOSES = {COUNTERCLAIM: True, POSITION: False, CLAIM: False, REBUTTAL: False}


@dataclass(frozen=True)
class Agreement:
    """`owners` has, for each word of the document, the index of its element, or -1."""

    document: Document
    elements: Sequence[Element]
    owners: np.ndarray

    @classmethod
    def of(cls, document: Document, elements: Sequence[Element]) -> "Agreement":
        owners = np.full(len(document.words), -1)
        for index, element in enumerate(elements):
            words = document.touched(element.start, element.end)
            owners[words.start : words.stop] = index
        return cls(document, elements, owners)

    def with_thesis_spans(self, spans: Sequence[range]) -> list[range]:
        """A Position that holds no span gets its longest sentence as one, in place of those that this overlaps."""
        while empty := set(self._positions()) - set(map(self._owner, spans)):
            thesis = self._longest_sentence(min(empty))
            spans = [thesis, *(span for span in spans if span.stop <= thesis.start or thesis.stop <= span.start)]
        return sorted(spans, key=lambda span: span.start)

    def type_scores(self, spans: Sequence[range], scores: np.ndarray, thesis: int) -> np.ndarray:
        """`scores` [spans, types] with those ruled out that would contradict the elements on the thesis."""
        owners, scores = np.array([self._owner(span) for span in spans]), scores.copy()
        scores[[self._type(span) not in (POSITION, CONCLUSION) for span in spans], thesis] = IMPOSSIBLE
        for index in self._positions():
            if len(inside := np.flatnonzero(owners == index)):
                scores[inside[scores[inside, thesis].argmax()], np.arange(scores.shape[1]) != thesis] = IMPOSSIBLE
        return scores

    def oppositions(self, spans: Sequence[range], heads: dict[int, int], guesses: Sequence[bool]) -> list[bool]:
        """Whether each span of a forest opposes its head or, if it has none, the writer.

        `guesses` is what the network says. It stands where the elements do not tell a span's side.
        """
        children = defaultdict(list)
        for source, target in heads.items():
            children[target].append(source)
        opposes = list(guesses)
        waiting = [(index, False) for index in range(len(spans)) if index not in heads]
        while waiting:
            index, head_is_against = waiting.pop()
            is_against = _OPPOSES.get(self._type(spans[index]), head_is_against != guesses[index])
            opposes[index] = is_against != head_is_against
            waiting += [(child, is_against) for child in children[index]]
        return opposes

    def _positions(self) -> list[int]:
        """Those that have a word of the body. A gold one may lie in the title."""
        owners = np.unique(self.owners[self.document.body.start :]).tolist()
        return [index for index in owners if index >= 0 and self.elements[index].type == POSITION]

    def _owner(self, span: range) -> int:
        """The element that holds more than half of the span's words, or -1."""
        owners = self.owners[span.start : span.stop]
        middle = owners[len(span) // 2]
        return int(middle) if 2 * (owners == middle).sum() > len(span) else -1

    def _type(self, span: range) -> str:
        return self.elements[owner].type if (owner := self._owner(span)) >= 0 else ""

    def _longest_sentence(self, index: int) -> range:
        """Without the punctuation at its end, as components are."""
        words, own = self.document.words, np.flatnonzero(self.owners == index).tolist()
        parts = [range(max(p.start, own[0]), min(p.stop, own[-1] + 1)) for p in self.document.paragraphs]
        longest = max((s for part in parts if part for s in split_sentences(words, part)), key=len)
        while len(longest) > 1 and not words[longest[-1]].form[0].isalnum():
            longest = longest[:-1]
        return longest
