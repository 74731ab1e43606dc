"""Turn a network's confidence into the probability that a component or a relation is exactly right."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import log

from .graph import Graph
from .stages import as_score, log_sigmoid

_MARGIN = 5e-5  # half of a score's last digit


def logit(score: float) -> float:
    score = min(max(score, _MARGIN), 1 - _MARGIN)
    return log(score / (1 - score))


def calibrated(graph: Graph, boundaries: Sequence[float], calibration: Mapping[str, Sequence[float]]) -> Graph:
    """`boundaries` is how sure each component's span is. A relation needs the spans at both its ends."""

    def scaled(kind: str, score: float) -> float:
        slope, offset = calibration[kind]
        return as_score(log_sigmoid(slope * logit(score) + offset))

    components = [replace(c, score=scaled("component", (c.score or 0) * boundaries[c.id])) for c in graph.components]
    relations = [
        replace(r, score=scaled("relation", (r.score or 0) * boundaries[r.source] * boundaries[r.target]))
        for r in graph.relations
    ]
    return replace(graph, components=tuple(components), relations=tuple(relations))
