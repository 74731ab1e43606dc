"""Fit the scores of components and relations."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from claimgraph.calibration.regression import logistic_weights
from claimgraph.model_code.decoding_scores import logit
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document

Outcomes = list[tuple[float, bool]]  # a score, and whether its item is exactly right


def outcomes(graphs: Iterable[Graph], golds: Iterable[Graph]) -> dict[str, Outcomes]:
    """Each score, and whether its item is right: a component in words and type, a relation in label and ends."""
    found: dict[str, Outcomes] = {"component": [], "relation": []}
    for graph, gold in zip(graphs, golds, strict=True):
        right = {key for _, key, _ in _items(gold)}
        for kind, key, score in _items(graph):
            found[kind].append((score, key in right))
    return found


def _items(graph: Graph) -> list[tuple[str, tuple, Any]]:
    document = Document.from_text(graph.text)
    words = [document.touched(component.start, component.end) for component in graph.components]
    return [("component", (words[c.id], c.type), c.score) for c in graph.components] + [
        ("relation", (words[r.source], words[r.target], r.type), r.score) for r in graph.relations
    ]


def platt_scaling(items: Outcomes) -> list[float]:
    """The slope and offset of a logistic regression on the logit."""
    features = np.array([(logit(score), 1.0) for score, _ in items]).reshape(-1, 2)
    return logistic_weights(features, np.array([is_right for _, is_right in items], dtype=bool)).tolist()
