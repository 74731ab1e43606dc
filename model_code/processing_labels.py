"""A gold graph as the models learn it: as spans of words, as labels on EDUs, and as labels for the element head."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .account import opposing_roles
from .elements import CONCLUSION, COUNTERCLAIM, POSITION, REBUTTAL
from .graph import Graph
from .processing_document import Document
from .processing_edu_ap import APPEND, DEFAULT, Block, edu_classes
from .processing_parser import element_owners
from .processing_words import split_sentences
from .scheme import Roles, Scheme
from .settings import ParserSettings

_USUAL_LENGTH = 45  # of an element, in words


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
    """The gold labels of each block. An EDU that touches two components goes to the one with more of its words."""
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


class Taught(NamedTuple):
    """A teacher's probabilities for the words that begin at the offsets `starts`, as the element head gives them."""

    starts: np.ndarray
    types: np.ndarray
    begins: np.ndarray


@dataclass(frozen=True)
class Example:
    document: Document
    graph: Graph
    edu_starts: Sequence[int] = ()  # for a model that reads EDUs
    edu_labels: Sequence[EduLabels] = ()  # of each block, in place of the graph's
    taught: Taught | None = None
    argues: bool | None = None  # if that is to be learnt; then a graph with nothing in it teaches nothing else

    def gold_spans(self) -> dict[int, range]:
        return gold_spans(self.document, self.graph)


def element_labels(example: Example, scheme: Scheme, settings: ParserSettings) -> dict[str, np.ndarray] | None:
    """What `element_loss` takes, for the words of the body. None if the essay has nothing to teach."""
    names = ["O", *scheme.element_types]
    if scheme.element_types and example.graph.elements:
        labels = _from_elements(example, names)
    elif POSITION in names and scheme.get_roles().thesis in scheme.component_types and example.graph.components:
        labels = _from_graph(example, names)
    else:
        return None
    if not example.taught:
        return labels | {"taught": np.zeros(labels["types"].shape, dtype=np.float32)}
    # Augmentation may have cut some of the words.
    starts = [word.start for word in example.document.words[example.document.body.start : example.document.body.stop]]
    rows, share = (
        np.searchsorted(example.taught.starts, starts).clip(max=len(example.taught.starts) - 1),
        settings.teacher_weight,
    )
    return labels | {
        "taught": share * example.taught.types[rows].astype(np.float32),
        "begins": (1 - share) * labels["begins"] + share * example.taught.begins[rows],
    }


def _from_elements(example: Example, names: list[str]) -> dict[str, np.ndarray]:
    """Labels from gold elements. A word of a short element weighs more, since scoring counts elements."""
    document, elements = example.document, example.graph.elements
    owners = 1 + element_owners(document, elements)
    for word in range(1, len(owners)):  # raters often stop before an element's full stop
        if not owners[word] and not document.words[word].spaced and not document.words[word].form[0].isalnum():
            owners[word] = owners[word - 1]
    owners = owners[document.body.start : document.body.stop]
    begins = np.diff(owners, prepend=-1) != 0
    lengths = np.array([stop - start for start, stop in pairwise([*np.flatnonzero(begins), len(owners)])])
    types = np.array([0, *(names.index(element.type) for element in elements)])[owners]
    weights = np.sqrt(_USUAL_LENGTH / np.repeat(lengths, lengths).clip(min=10))
    return {
        "types": np.eye(len(names), dtype=bool)[types],
        "type_weights": np.where(owners > 0, weights, 1).astype(np.float32),
        "begins": begins.astype(np.float32),
        "begin_weights": np.ones(len(owners), dtype=np.float32),
    }


def _from_graph(example: Example, names: list[str]) -> dict[str, np.ndarray]:
    """Partial labels from a graph, by which the two heads learn to agree.

    The first thesis is a Position, a later one may lie in a conclusion, and no other sentence is a Position. A claim
    or an attack that turns against the writer is a Counterclaim, and one that turns back a Rebuttal. An essay
    without those has neither.
    """
    document, graph = example.document, example.graph
    turns, thesis, holders = opposing_roles(graph), Roles.of(graph).thesis, [POSITION]
    types = np.tile(~np.isin(names, [POSITION, *{COUNTERCLAIM, REBUTTAL} - set(turns)]), (len(document.words), 1))
    for sentence in thesis_sentences(document, graph):
        types[sentence.start : sentence.stop, names.index(POSITION)] = True
    for id_, span in example.gold_spans().items():
        if graph.components[id_].type == thesis:
            types[span.start : span.stop], holders = np.isin(names, holders), [POSITION, CONCLUSION]
        elif turns[id_] in names:
            types[span.start : span.stop] = np.isin(names, [turns[id_]])
    nothing = np.zeros(len(document.body), dtype=np.float32)
    return {
        "types": types[document.body.start : document.body.stop],
        "type_weights": nothing + 1,
        "begins": nothing,
        "begin_weights": nothing,
    }


def thesis_sentences(document: Document, graph: Graph) -> list[range]:
    thesis = Roles.of(graph).thesis
    theses = [document.touched(c.start, c.end) for c in graph.components if c.type == thesis]
    theses += [document.touched(e.start, e.end) for e in graph.elements if e.type == POSITION]
    sentences = [
        sentence for paragraph in document.paragraphs for sentence in split_sentences(document.words, paragraph)
    ]
    return [s for s in sentences if any(own.start < s.stop and s.start < own.stop for own in theses)]
