"""Fit the verdict on whether a text argues at all."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from claimgraph.calibration.regression import logistic_weights
from claimgraph.dataset_script.other_writing import Source, shortened
from claimgraph.model_code.decoding_scores import log_sigmoid
from claimgraph.model_code.graph import Graph

_TEXTS = 150  # at most, of each source and split
_RIDGE = 1.0
_LOST = 0.015  # the share of each source's arguments that may be left unmarked
_SURE = 0.9


def fit_argument(sources: Sequence[Source], signs_of: Callable[[list[str]], np.ndarray]) -> dict[str, Any]:
    """Fit the weights on the training texts, with both sides weighing alike, and the threshold on validation."""
    sides = [(signs_of(_texts(own.train, own.argues)), own.argues) for own in sources if own.train]
    argues = np.concatenate([[side] * len(signs) for signs, side in sides])
    counts = np.where(argues, 1 / argues.mean(), 1 / (1 - argues.mean())) / 2
    weights = logistic_weights(np.vstack([signs for signs, _ in sides]), argues, _RIDGE, counts)
    held_out = [signs_of(_texts(own.validation, True)) for own in sources if own.argues and own.validation]
    no = min(0.5, *(np.quantile(np.exp(log_sigmoid(own @ weights)), _LOST) for own in held_out))
    return {"weights": weights.tolist(), "thresholds": [round(float(no), 4)] * 2 + [_SURE]}


def _texts(graphs: Sequence[Graph], argues: bool) -> list[str]:
    """A sample of the texts, whole and shortened."""
    generator = random.Random(0)
    sample = generator.sample(graphs, min(len(graphs), _TEXTS))
    return [*dict.fromkeys(text for graph in sample for text in (graph.text, shortened(graph, argues, generator)))]
