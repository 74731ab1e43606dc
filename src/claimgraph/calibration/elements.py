"""Fit the elements' scores, and the thresholds from which a candidate is kept."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from claimgraph.calibration.regression import logistic_weights
from claimgraph.evaluate_metric.matching import share_halves
from claimgraph.model_code.decoding_elements import UNCALIBRATED, ElementScores, choose
from claimgraph.model_code.graph import Graph

_THRESHOLDS = [0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5]


def fit_elements(essays: Sequence[ElementScores], golds: Sequence[Graph]) -> dict[str, Any]:
    """Each threshold in turn is set for the best sum of two F1: of the elements, and of which types an essay has."""
    names = list(essays[0].names)
    matches = list(map(_matches, essays, golds))
    gold_types = [
        np.array([names.index(own.type) for own in gold.elements if own.type in names], int) for gold in golds
    ]
    features, types = (np.concatenate([getattr(e.found, name) for e in essays]) for name in ("features", "types"))
    right = np.concatenate(matches) >= 0
    weights = np.array([logistic_weights(features[types == own], right[types == own]) for own in range(len(names))])
    scores = [np.exp(essay.found.log_scores(weights)) for essay in essays]
    thresholds = np.tile(UNCALIBRATED["thresholds"], (len(names), 1))

    def quality(place: tuple[int, ...], value: float) -> float:
        thresholds[place] = value
        counts = np.zeros((len(essays), 3, len(names)))  # right, found and gold
        for own, essay, probabilities, partners, gold in zip(counts, essays, scores, matches, gold_types, strict=True):
            kept = choose(essay.found, probabilities, thresholds, names)
            sides = gold[sorted({*partners[kept]} - {-1})], essay.found.types[kept], gold
            own[:] = [np.bincount(side, minlength=len(names)) for side in sides]
        has = np.stack([counts[:, 1:].all(axis=1), counts[:, 1] > 0, counts[:, 2] > 0], axis=1)
        return sum((own[0] / own[1:].sum(axis=0).clip(min=1)).sum() for own in (counts.sum(axis=0), has.sum(axis=0)))

    for place in np.ndindex(thresholds.shape):
        thresholds[place] = max(_THRESHOLDS, key=partial(quality, place))
    return {
        name: {"weights": weights[own].tolist(), "thresholds": thresholds[own].tolist()}
        for own, name in enumerate(names)
    }


def _matches(essay: ElementScores, gold: Graph) -> np.ndarray:
    """For each candidate, the index of the gold element of a known type that it matches, or -1."""
    found, matches = essay.found, np.full(len(essay.found.types), -1)
    for index, element in enumerate(own for own in gold.elements if own.type in essay.names):
        rows = essay.rows(element)
        is_close = share_halves(found.starts, found.stops, rows.start, rows.stop)
        matches[is_close & (found.types == essay.names.index(element.type))] = index
    return matches
