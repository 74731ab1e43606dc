"""A gold graph as the models see it: as spans of words, and as labels on EDUs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from claimgraph.model_code.document import Document
from claimgraph.model_code.edu_inputs import APPEND, DEFAULT, Block, edu_classes
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Scheme


def gold_spans(document: Document, graph: Graph) -> dict[int, range]:
    """The words of each component that a model can find, by id.

    It must lie inside one paragraph, and share no word with the one before.
    """
    spans, taken = {}, 0
    for component in graph.components:
        span = document.touched(component.start, component.end)
        if span and span.start >= taken and document.in_one_paragraph(span):
            spans[component.id], taken = span, span.stop
    return spans


class EduLabels(NamedTuple):
    inside: np.ndarray  # [words] 1 where a word is part of its EDU's component
    classes: list[int]  # for each EDU, an index into `edu_classes`
    edges: list[tuple[int, int, int]]  # parent node, child node, and an index into `edge_labels`
    last_nodes: dict[int, int]  # of each component that has an EDU, by id


def edu_labels(document: Document, graph: Graph, blocks: Sequence[Block], scheme: Scheme) -> list[EduLabels]:
    """An EDU that touches two components goes to the one with which it shares more words."""
    owners = np.full(len(document.words), -1)
    for id_, span in gold_spans(document, graph).items():
        owners[span.start : span.stop] = id_
    return [_block_labels(block, owners, graph, scheme) for block in blocks]


def _block_labels(block: Block, owners: np.ndarray, graph: Graph, scheme: Scheme) -> EduLabels:
    inside, classes, nodes = [], [], defaultdict(list)
    for node, edu in enumerate(block, 1):
        own = owners[edu.start : edu.stop]
        if (own >= 0).any():
            owner = int(np.bincount(own[own >= 0]).argmax())
            nodes[owner].append(node)
            inside.append(own == owner)
            classes.append(edu_classes(scheme).index(graph.components[owner].type, 1))
        else:
            inside.append(own >= 0)
            classes.append(0)
    appends = [(node, node - 1, APPEND) for own_nodes in nodes.values() for node in own_nodes[1:]]
    last = {id_: own_nodes[-1] for id_, own_nodes in nodes.items()}
    return EduLabels(np.concatenate(inside).astype(np.int64), classes, [*appends, *_links(last, graph, scheme)], last)


def _links(last: dict[int, int], graph: Graph, scheme: Scheme) -> Iterator[tuple[int, int, int]]:
    """A claim hangs from the block's first major claim, else from ROOT."""
    theses = [id_ for id_ in last if graph.components[id_].type not in [*scheme.stance_types, *scheme.links]]
    sources = {relation.source for relation in graph.relations}
    for id_, node in last.items():
        if stance := graph.components[id_].stance:
            yield last[theses[0]] if theses else 0, node, DEFAULT + 1 + scheme.stances.index(stance)
        elif id_ not in sources:
            yield 0, node, DEFAULT
    for relation in graph.relations:
        if relation.source in last and relation.target in last:
            label = DEFAULT + 1 + len(scheme.stances) + scheme.relation_types.index(relation.type)
            yield last[relation.target], last[relation.source], label
