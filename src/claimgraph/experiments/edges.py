"""What EDU-AP's edge detector gives, before any decoding."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np

from claimgraph.dataset_script.segmentation import segment
from claimgraph.evaluate_metric.annotation import NO_UNIT, ROOT, aligned
from claimgraph.evaluate_metric.checking import checked_graph
from claimgraph.evaluate_metric.counts import Tally
from claimgraph.evaluate_metric.matching import Item, count_items
from claimgraph.evaluate_metric.protocols import get_protocol
from claimgraph.model_code.decoding_edu_ap import EduApPredictor, detected_edges
from claimgraph.model_code.decoding_scores import log_sigmoid
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_edu_ap import edu_blocks
from claimgraph.model_code.processing_labels import edu_labels

EDGE_MEASURES = {"detected_edge_100": Fraction(1), "detected_edge_50": Fraction(1, 2)}
_BINS = 50


def edge_tally(predictor: EduApPredictor, row: dict[str, Any]) -> Tally:
    """As the `edu-ap` protocol's unlabelled relations, but an edge from ROOT counts only if it was detected."""
    document = Document.from_text(row["text"], row["prompt"])
    blocks = edu_blocks(document, predictor.segmenter.starts([document])[0])
    edges = [edge for scores in predictor.scores([document], [blocks]) for edge in detected_edges(scores)]
    spans = {words.start: document.offsets(words) for edge in edges for words in edge if words}
    graph = {
        "text": row["text"],
        "components": [{"id": id_, "type": "", "start": start, "end": end} for id_, (start, end) in spans.items()],
        "relations": [
            {"source": child.start, "target": parent and parent.start, "type": ""} for child, parent in edges
        ],
    }
    ours, theirs = aligned(checked_graph(graph), checked_graph(row))
    found = [Item("link", (own.source.span, ROOT if own.target == NO_UNIT else own.target.span)) for own in ours.links]
    gold = get_protocol("edu-ap").items["unlabelled_relation"](theirs, True)
    return {measure: count_items(found, gold, alpha) for measure, alpha in EDGE_MEASURES.items()}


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
