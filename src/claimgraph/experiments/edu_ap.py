"""Analyses of EDU-AP: how probable it finds an edge and its reverse, and what a perfect one would give."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from claimgraph.dataset_script.segmentation import segment
from claimgraph.model_code.decoding_edu_ap import BlockScores, EduApPredictor, edu_graph
from claimgraph.model_code.decoding_scores import log_sigmoid
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_edu_ap import Block, edge_labels, edu_blocks, edu_classes
from claimgraph.model_code.processing_labels import EduLabels, edu_labels
from claimgraph.model_code.scheme import Scheme

_BINS = 50
_CERTAIN = 20.0  # a logit whose probability rounds to 1


def edge_histograms(predictor: EduApPredictor, rows: Sequence[dict[str, Any]]) -> dict[str, list[int]]:
    """Histograms of the edge probability, for each kind of ordered pair of gold components in one paragraph."""
    documents = [Document.from_text(row["text"], row["prompt"]) for row in rows]
    logits: dict[str, list[float]] = {"related": [], "reverse": [], "unrelated": []}
    for row, document, starts in zip(rows, documents, segment(documents, predictor.segmenter), strict=True):
        blocks = edu_blocks(document, starts)
        labels = edu_labels(document, Graph.from_dict(row), blocks, predictor.scheme)
        for scores, gold in zip(predictor.scores([document], [blocks]), labels, strict=True):
            edges = {(parent, child) for parent, child, _ in gold.edges}
            for pair in permutations(gold.last_nodes.values(), 2):
                kind = "related" if pair in edges else "reverse" if pair[::-1] in edges else "unrelated"
                logits[kind].append(scores.edges[pair])
    return {
        kind: np.histogram(np.exp(log_sigmoid(np.array(values))), _BINS, (0, 1))[0].tolist()
        for kind, values in logits.items()
    }


def ceiling_graph(document: Document, graph: Graph, starts: Iterable[int], scheme: Scheme) -> Graph:
    """What EDU-AP would decode if its scores were all right, given EDUs that begin at the words `starts`."""
    blocks = edu_blocks(document, starts)
    labels = edu_labels(document, graph, blocks, scheme)
    scores = [certain_scores(block, own, scheme) for block, own in zip(blocks, labels, strict=True)]
    return edu_graph(document, scores, scheme, "valid", None)


def certain_scores(block: Block, labels: EduLabels, scheme: Scheme) -> BlockScores:
    """The scores of a model that is certain of the gold labels."""
    size = 1 + len(block)
    classes = np.full((size, len(edu_classes(scheme))), -_CERTAIN)
    classes[np.arange(size), [0, *labels.classes]] = 0
    edges, names = np.full((size, size), -_CERTAIN), np.full((size, size, len(edge_labels(scheme))), -_CERTAIN)
    for parent, child, label in labels.edges:
        edges[parent, child], names[parent, child, label] = _CERTAIN, 0
    return BlockScores(block, np.where(labels.inside, _CERTAIN, -_CERTAIN), classes, edges, names)
