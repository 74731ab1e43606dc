"""Run a network's stages, and turn their scores into probabilities.

Only NumPy arrays pass to and from a stage, so any backend can stand behind it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import log, prod
from typing import Any

import numpy as np

from .graph import Graph
from .processing_document import Document
from .processing_windows import EncodedPassages

Arrays = dict[str, np.ndarray]
Stage = Callable[..., Arrays]
_MARGIN = 5e-5  # half of a score's last digit


def run_stage(stage: Stage, encoded: EncodedPassages) -> dict[str, np.ndarray]:
    """The stage's outputs, with one row per word in reading order; nothing if there is no word."""
    outputs = [stage(**batch) for batch in encoded.batches]
    names = outputs[0] if outputs else []
    return {name: np.concatenate([output[name] for output in outputs])[encoded.word_order] for name in names}


def run_word_stage(
    stage: Stage, encoded: EncodedPassages, documents: Sequence[Document]
) -> list[dict[str, np.ndarray]]:
    """For each document, the stage's outputs with one row per word of its body."""
    outputs = run_stage(stage, encoded)
    bounds = np.cumsum([0, *(len(document.body) for document in documents)])
    return [{name: values[start:stop] for name, values in outputs.items()} for start, stop in pairwise(bounds)]


def as_score(*log_probabilities: float) -> float:
    """The product of some probabilities, as a graph reports it."""
    return round(float(np.exp(sum(log_probabilities))), 4)


def log_sigmoid(logits: Any) -> Any:
    return -np.logaddexp(0, -logits)


def logit(score: float) -> float:
    score = min(max(score, _MARGIN), 1 - _MARGIN)
    return log(score / (1 - score))


def span_probabilities(tags: np.ndarray, spans: Sequence[range]) -> list[float]:
    """Each span's share of all well-formed sequences, given the log-weights `tags` [n, 3] of O, B and I.

    This is the forward-backward algorithm with two states: outside a span, and inside one.
    """
    weights, inside = [], 0.0
    for outside, begins, continues in np.exp(tags.astype(float).clip(min=-100)).tolist():
        total = outside + begins + inside * continues
        weights.append((outside / total, begins / total, continues / total))
        inside = (begins + inside * continues) / total
    after_outside, after_inside = [1.0], 1.0  # the weight of all that can follow, from the last word back
    for outside, begins, continues in reversed(weights):
        after_outside.append(outside * after_outside[-1] + begins * after_inside)
        after_inside = after_outside[-1] + continues * after_inside
    return [
        weights[span.start][1] * prod(weights[word][2] for word in span[1:]) * after_outside[len(tags) - span.stop]
        for span in spans
    ]


def calibrated(graph: Graph, boundaries: Sequence[float], calibration: Mapping[str, Sequence[float]]) -> Graph:
    """The graph with calibrated scores. `boundaries` has the probability of each component's span."""

    def scaled(kind: str, score: float) -> float:
        slope, offset = calibration[kind]
        return as_score(log_sigmoid(slope * logit(score) + offset))

    components = [replace(c, score=scaled("component", (c.score or 0) * boundaries[c.id])) for c in graph.components]
    relations = [
        replace(r, score=scaled("relation", (r.score or 0) * boundaries[r.source] * boundaries[r.target]))
        for r in graph.relations
    ]
    return replace(graph, components=tuple(components), relations=tuple(relations))
