"""The ceiling of the `edu` view on AAEC's validation essays: its gold labels, turned back into graphs and scored.

CLAIMGRAPH_DATA=... python benchmarks/edu_ceiling.py [SEGMENTER]
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

import claimgraph
from claimgraph.dataset_script.segmentation import Segmentation
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.decoding_edu_ap import BlockScores, edu_graph
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_edu_ap import Block, edge_labels, edu_blocks, edu_classes
from claimgraph.model_code.processing_labels import EduLabels, edu_labels, gold_spans
from claimgraph.model_code.scheme import ESSAY_SCHEME, Scheme

_CERTAIN = 20.0  # a logit whose probability rounds to 1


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


def losses(document: Document, gold: claimgraph.Graph, ceiling: claimgraph.Graph, edus: list[range]) -> Iterator[str]:
    """The cause for each gold component that does not come back with its words and type."""
    kept = {(document.touched(c.start, c.end), c.type) for c in ceiling.components}
    for component in gold.components:
        words = document.touched(component.start, component.end)
        if (words, component.type) in kept:
            continue
        if any(span == words for span, _ in kept):
            yield "its type changed, since the component it points at was lost"
        elif component.id not in gold_spans(document, gold):
            yield "it lies in no one paragraph"
        elif any(set(span) & set(words) for span, _ in kept):
            yield "an EDU at its edge went to a neighbour"
        else:
            yield "its only EDU went to a neighbour" if len(touching(edus, words)) == 1 else "both its EDUs did"


def touching(edus: list[range], words: range) -> list[range]:
    return [edu for edu in edus if edu.start < words.stop and words.start < edu.stop]


def main() -> None:
    rows = claimgraph.load_corpus("aaec")["validation"].to_list()
    documents = {row["id"]: Document.from_text(row["text"]) for row in rows}
    starts = Segmentation(sys.argv[1] if sys.argv[1:] else None).starts(documents)
    graphs, causes, sizes = [], Counter(), []
    for row, document, own in zip(rows, documents.values(), starts, strict=True):
        gold, edus = claimgraph.Graph.from_dict(row), [edu for block in edu_blocks(document, own) for edu in block]
        graphs.append(ceiling_graph(document, gold, own, ESSAY_SCHEME))
        causes.update(losses(document, gold, graphs[-1], edus))
        sizes += [len(touching(edus, span)) for span in gold_spans(document, gold).values()]
    scores = Scorer()(graphs, rows)
    print(f"eger, exact: component {scores['component_100']['f1']:.1%}, relation {scores['relation_100']['f1']:.1%}")
    print(f"{sum(sizes) / len(sizes):.2f} EDUs per component. Of {len(sizes)} components, {causes.total()} are lost:")
    for cause, count in causes.most_common():
        print(f"  {count}: {cause}")


if __name__ == "__main__":
    main()
