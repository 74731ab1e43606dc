"""Turn the element head's scores into elements.

Every stretch between two likely beginnings is a candidate for each type that its words may have. A logistic regression
says how likely a rater would mark it, and the best candidates that do not overlap are kept.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .decoding_scores import as_score, log_sigmoid
from .graph import Element
from .processing_document import Document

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
