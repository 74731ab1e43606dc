"""Turn the element head's scores into elements, and make the graph of the same essay agree with them.

Every stretch between two likely beginnings is a candidate for each type that its words may have. A logistic regression
says how likely a rater would mark it, and the best candidates that do not overlap are kept.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .decoding_scores import as_score, log_sigmoid
from .graph import Element
from .processing_document import Document
from .processing_parser import IMPOSSIBLE
from .processing_words import split_sentences
from .scheme import CLAIM, CONCLUSION, COUNTERCLAIM, POSITION, REBUTTAL

_LEAST_BEGINNING = -3  # a logit
_MAX_PIECES = 12  # between likely beginnings, in one element
_LEAST_EXTENT = -7  # a log-probability
_LEAST_SHARE = 0.05  # of its words' probability, for a type
# For a type that is not calibrated. The thresholds are for an essay's best candidate of the type, and for the others.
UNCALIBRATED = {"weights": [1, -0.5, 0, 0, 0.6, 0.6, 0.6, 0, 1], "thresholds": [0.25, 0.3]}


class Candidates(NamedTuple):
    """Words of the body from `starts` to `stops`, each with an index into the `types` and a row of `features`."""

    starts: np.ndarray
    stops: np.ndarray
    types: np.ndarray
    features: np.ndarray

    def log_scores(self, weights: np.ndarray) -> np.ndarray:
        return log_sigmoid((self.features * weights[self.types]).sum(axis=1))


def find_elements(
    document: Document, scores: dict[str, np.ndarray], types: Sequence[str], calibration: Mapping[str, Any]
) -> tuple[Element, ...]:
    """Decode one document's elements. `calibration` has, for each type, the keys of `UNCALIBRATED`."""
    weights, thresholds = (
        np.array([calibration.get(name, UNCALIBRATED)[key] for name in types]) for key in UNCALIBRATED
    )
    found, elements = candidates(scores), []
    log_scores = found.log_scores(weights)
    for index in choose(found, np.exp(log_scores), thresholds):
        start, end = document.offsets(document.body[found.starts[index] : found.stops[index]])
        name, score = types[found.types[index]], as_score(log_scores[index])
        elements.append(Element(type=name, start=start, end=end, text=document.text[start:end], score=score))
    return tuple(elements)


def candidates(scores: dict[str, np.ndarray]) -> Candidates:
    """All stretches that could be an element, with features of their words' types, their length and their edges."""
    logits = np.append(scores["begins"], np.inf).astype(float)
    logits[0] = np.inf
    edges = np.flatnonzero(logits > _LEAST_BEGINNING)
    at_edge, inside = log_sigmoid(logits[edges]), np.append(0, log_sigmoid(-logits[edges[1:-1]])).cumsum()
    first, last = (grid.ravel() for grid in np.indices((len(edges), _MAX_PIECES)))
    last = first + last + 1
    first, last = first[last < len(edges)], last[last < len(edges)]
    extent = np.column_stack([at_edge[first], at_edge[last], inside[last - 1] - inside[first]])

    totals = np.add.reduceat(np.exp(scores["types"][:, 1:]), edges[:-1], dtype=float).cumsum(axis=0)
    totals = np.vstack([np.zeros(totals.shape[1]), totals])
    mass, lengths = totals[last] - totals[first], edges[last] - edges[first]
    rows, types = np.nonzero((mass > _LEAST_SHARE * lengths[:, None]) & (extent.sum(axis=1) > _LEAST_EXTENT)[:, None])
    share, size = (mass[rows, types] / lengths[rows]).clip(max=1 - 1e-4), np.log(lengths[rows])
    of_essay = mass[rows, types] / totals[-1, types]
    features = [np.log(share), np.log1p(-share), size, size**2 / 4, extent[rows], of_essay, np.ones(len(rows))]
    return Candidates(edges[first[rows]], edges[last[rows]], types, np.column_stack(features))


def choose(found: Candidates, probabilities: np.ndarray, thresholds: np.ndarray) -> list[int]:
    """Pick candidates that do not overlap, first those that pass their threshold by most. Gives them in text order.

    A type's best candidate is weighed by its words' probability too, so that a thesis takes in few words beyond itself.
    """
    order = np.argsort(-probabilities * np.exp(found.features[:, 0]), kind="stable")
    is_further = np.ones(len(order), dtype=int)
    is_further[order[np.unique(found.types[order], return_index=True)[1]]] = 0
    margins = probabilities / thresholds[found.types, is_further]
    taken, kept = np.zeros(found.stops.max(initial=0), dtype=bool), []
    for index in np.argsort(-margins, kind="stable")[: (margins >= 1).sum()].tolist():
        if not (words := taken[found.starts[index] : found.stops[index]]).any():
            words[:] = True
            kept.append(index)
    return sorted(kept, key=lambda index: found.starts[index])


@dataclass(frozen=True)
class Agreement:
    """Each Position holds a major claim, and every major claim lies in a Position or a Concluding Statement.

    A component in a Counterclaim is against the writer. One in a Position, a Claim or a Rebuttal is on the writer's
    side if the element is gold; a predicted one is too often wrong. `owners` is from `element_owners`.
    """

    document: Document
    elements: Sequence[Element]
    owners: np.ndarray

    def with_thesis_spans(self, spans: Sequence[range]) -> list[range]:
        """A Position that holds no span gets its longest sentence as one, in place of those that this overlaps."""
        while empty := set(self._positions()) - set(map(self._owner, spans)):
            theses = [self._longest_sentence(index) for index in empty]
            taken = {word for thesis in theses for word in thesis}
            spans = [*theses, *(span for span in spans if taken.isdisjoint(span))]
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
        opposes, is_gold = list(guesses), all(element.score is None for element in self.elements)
        sides = {COUNTERCLAIM: True} | dict.fromkeys([POSITION, CLAIM, REBUTTAL] * is_gold, False)
        waiting = [(index, False) for index in range(len(spans)) if index not in heads]
        while waiting:
            index, head_is_against = waiting.pop()
            is_against = sides.get(self._type(spans[index]), head_is_against != guesses[index])
            opposes[index] = is_against != head_is_against
            waiting += [(child, is_against) for child in children[index]]
        return opposes

    def _positions(self) -> list[int]:
        """The indices of the Positions that have a word of the body. A gold one may lie in the title."""
        owners = np.unique(self.owners[self.document.body.start : self.document.body.stop]).tolist()
        return [index for index in owners if index >= 0 and self.elements[index].type == POSITION]

    def _owner(self, span: range) -> int:
        """The element that holds more than half of the span's words, or -1."""
        owners = self.owners[span.start : span.stop]
        middle = owners[len(span) // 2]
        return int(middle) if 2 * (owners == middle).sum() > len(span) else -1

    def _type(self, span: range) -> str:
        return self.elements[owner].type if (owner := self._owner(span)) >= 0 else ""

    def _longest_sentence(self, index: int) -> range:
        """An element's longest sentence, without its closing punctuation, which no component has."""
        words, own = self.document.words, np.flatnonzero(self.owners == index).tolist()
        parts = [range(max(p.start, own[0]), min(p.stop, own[-1] + 1)) for p in self.document.paragraphs]
        longest = max((s for part in parts if part for s in split_sentences(words, part)), key=len)
        while len(longest) > 1 and not words[longest[-1]].form[0].isalnum():
            longest = longest[:-1]
        return longest
