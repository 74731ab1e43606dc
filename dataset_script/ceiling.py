"""What a perfect EDU-AP would give: the gold labels on EDUs, turned back into a graph."""

from collections.abc import Iterable

import numpy as np

from claimgraph.dataset_script.gold import EduLabels, edu_labels
from claimgraph.model_code.document import Document
from claimgraph.model_code.edu_graph import BlockScores, edu_graph
from claimgraph.model_code.edu_inputs import Block, edge_labels, edu_blocks, edu_classes
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Scheme

_CERTAIN = 20.0


def ceiling_graph(document: Document, graph: Graph, starts: Iterable[int], scheme: Scheme) -> Graph:
    blocks = edu_blocks(document, starts)
    labels = edu_labels(document, graph, blocks, scheme)
    scores = [certain_scores(block, own, scheme) for block, own in zip(blocks, labels, strict=True)]
    return edu_graph(document, scores, scheme, "valid", None)


def certain_scores(block: Block, labels: EduLabels, scheme: Scheme) -> BlockScores:
    size = 1 + len(block)
    classes = np.full((size, len(edu_classes(scheme))), -_CERTAIN)
    classes[np.arange(size), [0, *labels.classes]] = 0
    edges, names = np.full((size, size), -_CERTAIN), np.full((size, size, len(edge_labels(scheme))), -_CERTAIN)
    for parent, child, label in labels.edges:
        edges[parent, child], names[parent, child, label] = _CERTAIN, 0
    return BlockScores(block, np.where(labels.inside, _CERTAIN, -_CERTAIN), classes, edges, names)
