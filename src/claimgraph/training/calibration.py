"""Fit a parser's scores to how often they are right, on validation essays, and store that in its config.

python -m claimgraph.training.calibration CHECKPOINT CORPUS
"""

import argparse
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from claimgraph.checkpoints.folders import read_config
from claimgraph.dataset_script.dataset_script import load_split
from claimgraph.errors import UsageError
from claimgraph.files import write_json
from claimgraph.inference.backends import Backend, open_backend
from claimgraph.inference.parser import Parser
from claimgraph.messages import printing_messages
from claimgraph.model_code.decoding_elements import UNCALIBRATED, Candidates, candidates, choose
from claimgraph.model_code.decoding_scores import log_sigmoid, logit
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import element_inputs
from claimgraph.model_code.settings import ParserSettings

Outcomes = list[tuple[float, bool]]  # a score, and whether its item is exactly right

_UNCHANGED = [1.0, 0.0]
_THRESHOLDS = [0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5]


def calibrate(checkpoint: Path, rows: Sequence[dict[str, Any]]) -> None:
    """Fit the graphs' scores, the elements' or both, as far as the rows have gold. Any other calibration stays."""
    config = read_config(checkpoint)
    if config["model_type"] != "claimgraph-parser":
        raise UsageError(
            f"{checkpoint} is a {config['model_type']}, which has no calibration. Give a claimgraph-parser."
        )
    if not (fitted := _fit_calibration(open_backend(checkpoint, "auto", None, None, None), rows)):
        raise UsageError(
            f"the validation essays have no gold of a kind that {checkpoint} finds. Give a corpus that it learnt from."
        )
    write_json(checkpoint / "config.json", config | {"calibration": (config.get("calibration") or {}) | fitted})


def _fit_calibration(backend: Backend, rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    backend = _with_calibration(backend, {"component": _UNCHANGED, "relation": _UNCHANGED})
    predict: Any = backend.predict
    fitted: dict[str, Any] = {}
    if with_graphs := [row for row in rows if row["components"]]:
        graphs = Parser(backend)([row["text"] for row in with_graphs])
        fitted |= {kind: platt_scaling(own) for kind, own in outcomes(graphs, with_graphs).items()}
    if predict.element_stage and (with_elements := [Graph.from_dict(row) for row in rows if row.get("elements")]):
        with ThreadPoolExecutor(backend.calls) as pool:
            essays = list(pool.map(partial(_read, predict), with_elements))
        fitted["elements"] = _element_calibration(essays, predict.scheme.element_types)
    return fitted


def _with_calibration(backend: Backend, parts: dict[str, Any]) -> Backend:
    """A copy in which these parts of the calibration replace the parser's own."""
    predict: Any = backend.predict
    settings = ParserSettings.of(vars(predict.settings) | {"calibration": (predict.settings.calibration or {}) | parts})
    return backend._replace(predict=replace(predict, settings=settings))


class _Essay(NamedTuple):
    """`matches` has, for each candidate, the index of a gold element that shares half of each one's words, or -1."""

    found: Candidates
    matches: np.ndarray
    gold_types: np.ndarray


def _read(predict: Any, gold: Graph) -> _Essay:
    document, names = Document.from_text(gold.text), predict.scheme.element_types
    [words] = predict.read_words([document])
    found = candidates(predict.element_stage(word_vectors=words["vectors"], **element_inputs(document)))
    known = [element for element in gold.elements if element.type in names]
    types, matches = np.array([names.index(element.type) for element in known], int), np.full(len(found.types), -1)
    starts, stops = found.starts + document.body.start, found.stops + document.body.start
    for index, element in enumerate(known):
        own = document.touched(element.start, element.end)
        shared = np.minimum(stops, own.stop) - np.maximum(starts, own.start)
        matches[(found.types == types[index]) & (2 * shared >= np.maximum(stops - starts, len(own)))] = index
    return _Essay(found, matches, types)


def _element_calibration(essays: list[_Essay], names: list[str]) -> dict[str, Any]:
    """Each threshold in turn is set for the best sum of two F1: of the elements, and of which types an essay has."""
    features, types = (np.concatenate([getattr(e.found, name) for e in essays]) for name in ("features", "types"))
    right = np.concatenate([essay.matches >= 0 for essay in essays])
    weights = np.array([_regression(features[types == own], right[types == own]) for own in range(len(names))])
    scores = [np.exp(essay.found.log_scores(weights)) for essay in essays]
    thresholds = np.tile(UNCALIBRATED["thresholds"], (len(names), 1))

    def quality(place: tuple[int, ...], value: float) -> float:
        thresholds[place] = value
        counts = np.zeros((len(essays), 3, len(names)))  # right, found and gold
        for own, essay, probabilities in zip(counts, essays, scores, strict=True):
            kept = choose(essay.found, probabilities, thresholds)
            hits = essay.gold_types[sorted({*essay.matches[kept]} - {-1})]
            sides = hits, essay.found.types[kept], essay.gold_types
            own[:] = [np.bincount(side, minlength=len(names)) for side in sides]
        has = np.stack([counts[:, 1:].all(axis=1), counts[:, 1] > 0, counts[:, 2] > 0], axis=1)
        return sum((own[0] / own[1:].sum(axis=0).clip(min=1)).sum() for own in (counts.sum(axis=0), has.sum(axis=0)))

    for place in np.ndindex(thresholds.shape):
        thresholds[place] = max(_THRESHOLDS, key=partial(quality, place))
    return {
        name: {"weights": weights[own].tolist(), "thresholds": thresholds[own].tolist()}
        for own, name in enumerate(names)
    }


def outcomes(graphs: Iterable[Graph], rows: Iterable[dict[str, Any]]) -> dict[str, Outcomes]:
    """Each score, and whether its item is right: a component in words and type, a relation in label and ends."""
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
    """The slope and offset of a logistic regression on the logit."""
    features = np.array([(logit(score), 1.0) for score, _ in items]).reshape(-1, 2)
    return _regression(features, np.array([is_right for _, is_right in items])).tolist()


def _regression(features: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Fit a logistic regression, by Newton's method with a slight ridge."""
    weights = np.zeros(features.shape[1])
    for _ in range(50):
        predicted = np.exp(log_sigmoid(features @ weights))
        curvature = features.T * (predicted * (1 - predicted)) @ features + 0.1 * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, features.T @ (predicted - right) + 0.1 * weights)
    return weights.round(4)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("checkpoint", type=Path)
    options.add_argument("corpus")
    given = options.parse_args()
    with printing_messages():
        calibrate(given.checkpoint, load_split(given.corpus, "validation", None))
