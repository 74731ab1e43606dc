"""Fit a parser's scores to how often they are right, on validation essays, and store that in its config.

python -m claimgraph.training.calibration CHECKPOINT CORPUS
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from claimgraph.checkpoints.folders import read_config
from claimgraph.checkpoints.models import load_predictor
from claimgraph.dataset_script.loading import load_split
from claimgraph.files import write_json
from claimgraph.inference.parser import Parser
from claimgraph.model_code.decoding_scores import logit
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document

Outcomes = list[tuple[float, bool]]  # a score, and whether its item is exactly right

_UNCHANGED = [1.0, 0.0]
_BINS = 10


def calibrate(checkpoint: Path, rows: Sequence[dict[str, Any]]) -> None:
    unchanged = {"component": _UNCHANGED, "relation": _UNCHANGED}
    graphs = Parser(load_predictor(checkpoint, None, calibration=unchanged))([row["text"] for row in rows])
    fitted = {kind: platt_scaling(own) for kind, own in outcomes(graphs, rows).items()}
    write_json(checkpoint / "config.json", read_config(checkpoint) | {"calibration": fitted})


def outcomes(graphs: Iterable[Graph], rows: Iterable[dict[str, Any]]) -> dict[str, Outcomes]:
    """A component is right in its words and type; a relation in its label and the words at both ends."""
    found: dict[str, Outcomes] = {"component": [], "relation": []}
    for graph, row in zip(graphs, rows, strict=True):
        gold = {key for _, key, _ in _items(Graph.from_dict(row))}
        for kind, key, score in _items(graph):
            found[kind].append((score, key in gold))
    return found


def _items(graph: Graph) -> list[tuple[str, tuple, Any]]:
    document = Document.from_text(graph.text)
    words = [document.touched(component.start, component.end) for component in graph.components]
    return [("component", (words[c.id], c.type), c.score) for c in graph.components] + [
        ("relation", (words[r.source], words[r.target], r.type), r.score) for r in graph.relations
    ]


def platt_scaling(items: Outcomes) -> list[float]:
    """The slope and offset of a logistic regression on the logit, by Newton's method with a slight ridge."""
    features = np.array([(logit(score), 1.0) for score, _ in items]).reshape(-1, 2)
    right, weights = np.array([is_right for _, is_right in items]), np.zeros(2)
    for _ in range(50):
        predicted = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (predicted * (1 - predicted)) @ features + 0.1 * np.eye(2)
        weights -= np.linalg.solve(curvature, features.T @ (predicted - right) + 0.1 * weights)
    return weights.round(4).tolist()


def calibration_error(items: Outcomes) -> float:
    """The gap between score and accuracy in ten bins of equal width, weighted by their items."""
    scores, right = np.array(items).T
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(items))


if __name__ == "__main__":
    calibrate(Path(sys.argv[1]), load_split(sys.argv[2], "validation", None))
