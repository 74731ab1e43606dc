"""Fit the verdict on whether a text argues at all."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from claimgraph.calibration.regression import logistic_weights
from claimgraph.dataset_script.other_writing import Source, shortened
from claimgraph.model_code.decoding_scores import log_sigmoid

_TEXTS = {"train": 250, "validation": 80}  # at most, of each source
_RIDGE = 0.7
_THRESHOLDS = [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]
_LOSS_OF_ARGUMENT = 2  # an argument left unmarked is as bad as this many other texts that are marked
_SURE = 0.9


def fit_argument(sources: Sequence[Source], signs_of: Callable[[list[str]], np.ndarray]) -> dict[str, Any]:
    """Fit the weights on the training texts, with both sides weighing alike, and the threshold on validation."""
    sides = [(signs_of(_texts(own, "train")), own.argues) for own in sources if own.train]
    argues = np.concatenate([[side] * len(signs) for signs, side in sides])
    counts = np.concatenate(
        [np.full(len(signs), len(signs) ** -0.5) for signs, _ in sides]
    )  # a small source counts too
    counts *= len(argues) / 2 / np.where(argues, counts[argues].sum(), counts[~argues].sum())
    weights = logistic_weights(np.vstack([signs for signs, _ in sides]), argues, _RIDGE, counts)
    held_out = [
        (np.exp(log_sigmoid(signs_of(_texts(own, "validation")) @ weights)), own.argues)
        for own in sources
        if own.validation
    ]

    def loss(threshold: float) -> float:
        errors = [(np.mean((chances < threshold) == side), side) for chances, side in held_out]
        return sum(error * (_LOSS_OF_ARGUMENT if side else 1) for error, side in errors)

    no = min(_THRESHOLDS, key=loss)
    return {"weights": weights.tolist(), "thresholds": [no, no, _SURE]}


def _texts(source: Source, split: str) -> list[str]:
    """A sample of the texts, whole and shortened."""
    generator, graphs = random.Random(0), getattr(source, split)
    sample = generator.sample(graphs, min(len(graphs), _TEXTS[split]))
    return [
        *dict.fromkeys(text for graph in sample for text in (graph.text, shortened(graph, source.argues, generator)))
    ]
