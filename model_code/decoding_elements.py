"""Turn the element head's scores into elements.

Every stretch between two likely beginnings is a candidate for each type that its words may have. A logistic regression
says how likely a rater would mark it, and the best candidates that do not overlap are kept.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from .decoding_denials import denial_after, denial_before
from .decoding_scores import Arrays, log_sigmoid
from .elements import CLAIM, POSITION
from .graph import Element
from .processing_document import Document
from .processing_words import Word, is_abbreviation

_LEAST_BEGINNING, _SURE_BEGINNING = -3, 5  # logits
_MAX_BRACKETED = 16  # words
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


@dataclass(frozen=True)
class ElementScores:
    """All that the element head says of a document, with the `probabilities` of its candidates."""

    document: Document
    names: Sequence[str]
    word_types: np.ndarray  # [n, 1 + T] probabilities
    found: Candidates
    probabilities: np.ndarray
    thresholds: np.ndarray

    @classmethod
    def of(cls, document: Document, scores: Arrays, names: Sequence[str], calibration: Mapping[str, Any]) -> Self:
        """`calibration` has, for each type, the keys of `UNCALIBRATED`."""
        weights, thresholds = (
            np.array([calibration.get(name, UNCALIBRATED)[key] for name in names]) for key in UNCALIBRATED
        )
        scores, headings = _with_whole_passages(document, scores)
        found = candidates(scores)
        before, breaks = np.append(0, headings.cumsum()), _paragraph_breaks(document)
        crosses = np.searchsorted(breaks, found.starts, "right") != np.searchsorted(breaks, found.stops)
        is_brief = np.array([name in (POSITION, CLAIM) for name in names])[found.types]
        fits = (before[found.starts] == before[found.stops]) & ~(crosses & is_brief)
        found = Candidates(*(part[fits] for part in found))
        return cls(document, names, np.exp(scores["types"]), found, np.exp(found.log_scores(weights)), thresholds)

    def chosen(self, ruled_out: Collection[str] = ()) -> list[Element]:
        """The best elements of the other types, with one Position at most."""
        is_allowed = np.array([name not in ruled_out for name in self.names])[self.found.types]
        return list(
            map(self._element, choose(self.found, self.probabilities * is_allowed, self.thresholds, self.names))
        )

    def best(self, name: str, outside: Sequence[Element] = (), after: int = 0) -> Element | None:
        """A type's likeliest candidate that touches none of the elements `outside`, and begins `after` an offset."""
        first = self.document.touched(after, len(self.document.text)).start - self.document.body.start
        fits = self._are(name) & (self.found.starts >= first)
        for rows in map(self.rows, outside):
            fits &= (self.found.stops <= rows.start) | (rows.stop <= self.found.starts)
        return self._element(int(np.where(fits, self.probabilities, -1).argmax())) if fits.any() else None

    def best_probability(self, name: str) -> float:
        return float(self.probabilities[self._are(name)].max(initial=0))

    def of_type(self, name: str) -> np.ndarray:
        """The probability that each word of the body has that type."""
        if name not in self.names:
            return np.zeros(len(self.word_types))
        return self.word_types[:, 1 + self.names.index(name)]

    def peak(self, name: str) -> float:
        return float(self.of_type(name).max())

    def rows(self, element: Element) -> slice:
        words, first = self.document.touched(element.start, element.end), self.document.body.start
        return slice(words.start - first, words.stop - first)

    def _are(self, name: str) -> np.ndarray:
        return self.found.types == (self.names.index(name) if name in self.names else -1)

    def _element(self, index: int) -> Element:
        words = self.document.body[self.found.starts[index] : self.found.stops[index]]
        name, score = self.names[self.found.types[index]], round(float(self.probabilities[index]), 4)
        return Element(type=name, score=score, **self.document.place(words))


def _with_whole_passages(document: Document, scores: Arrays) -> tuple[Arrays, np.ndarray]:
    """Scores by which no element begins in the middle of a unit or of a denial, and which words lie in headings."""
    words, first, begins = document.words, document.body.start, scores["begins"].copy()
    headings = np.ones(len(begins), dtype=bool)
    for paragraph in document.prose:
        headings[paragraph.start - first : paragraph.stop - first] = False
        likely = np.flatnonzero(begins[paragraph.start + 1 - first : paragraph.stop - first] > _LEAST_BEGINNING)
        for word in (paragraph.start + 1 + likely).tolist():
            logit, begins[word - first] = begins[word - first], -np.inf
            if not _splits_a_unit(words, word, paragraph.start) and denial_after(words, word, paragraph.stop) == word:
                start = denial_before(words, word, paragraph.start) - first
                begins[start] = max(begins[start], logit)
    begins[1:][headings[1:] != headings[:-1]] = _SURE_BEGINNING
    return scores | {"begins": begins}, headings


def _paragraph_breaks(document: Document) -> list[int]:
    """The words of the body that begin a paragraph after a whole sentence. No thesis or claim runs across one."""
    starts = [own.start for own in document.paragraphs[1:] if document.words[own.start - 1].form in {".", "!", "?"}]
    return [start - document.body.start for start in starts]


def _splits_a_unit(words: Sequence[Word], index: int, first: int) -> bool:
    """Whether a cut before a word would fall in a contraction, a number or brackets, or after an abbreviation."""
    word, before = words[index], words[index - 1]
    if before.form == "." and (is_abbreviation(words, index - 2) or (word.form[0].isdigit() and not word.spaced)):
        return True
    pair = [own.form for own in (before, word) if not own.form[0].isalnum()]
    if not word.spaced and pair in (["'"], ["-"]):
        return True
    brackets = [own.form for own in words[max(first, index - _MAX_BRACKETED) : index] if own.form in "()"]
    return brackets[-1:] == ["("] and any(own.form == ")" for own in words[index : index + _MAX_BRACKETED])


def candidates(scores: Arrays) -> Candidates:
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


def choose(found: Candidates, probabilities: np.ndarray, thresholds: np.ndarray, names: Sequence[str]) -> list[int]:
    """Pick candidates that do not overlap, first those that pass their threshold by most. Gives them in text order.

    A type's best candidate is weighed by its words' probability too, so that a thesis takes in few words beyond itself.
    An essay has at most one Position.
    """
    order = np.argsort(-probabilities * np.exp(found.features[:, 0]), kind="stable")
    is_further = np.ones(len(order), dtype=int)
    is_further[order[np.unique(found.types[order], return_index=True)[1]]] = 0
    margins = probabilities / thresholds[found.types, is_further]
    taken, kept = np.zeros(found.stops.max(initial=0), dtype=bool), list[int]()
    for index in np.argsort(-margins, kind="stable")[: (margins >= 1).sum()].tolist():
        is_second = names[found.types[index]] == POSITION and found.types[index] in found.types[kept]
        if not is_second and not (words := taken[found.starts[index] : found.stops[index]]).any():
            words[:] = True
            kept.append(index)
    return sorted(kept, key=lambda index: found.starts[index])
