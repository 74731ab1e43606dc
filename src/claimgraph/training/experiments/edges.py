"""How probable EDU-AP finds an edge and its reverse, for pairs with a gold relation and pairs without."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np

from claimgraph.dataset_script.gold import edu_labels
from claimgraph.dataset_script.segmentation import segment
from claimgraph.model_code.document import Document
from claimgraph.model_code.edu_decoding import EduApPredictor
from claimgraph.model_code.edu_inputs import edu_blocks
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.stages import log_sigmoid

_BINS = 50


def edge_histograms(predictor: EduApPredictor, rows: Sequence[dict[str, Any]]) -> dict[str, list[int]]:
    """Counts in equal bins from 0 to 1, over the pairs of gold components in one paragraph."""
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
