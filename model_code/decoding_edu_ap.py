"""Run the segmenter and EDU-AP over documents, and turn the scores of their EDUs into components and relations."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

from .decoding_forest import ROOT, best_forest
from .decoding_language import english_only
from .decoding_scores import Stage, as_score, log_sigmoid, run_stage
from .decoding_tagger import SegmenterPredictor
from .graph import Component, Graph, Relation
from .processing_document import Document
from .processing_edu_ap import APPEND, DEFAULT, Block, edu_blocks, edu_inputs
from .processing_windows import WindowEncoder
from .scheme import Scheme

DECODINGS = ("valid", "paper")
_BLOCKS_AT_ONCE = 16


class BlockScores(NamedTuple):
    """EDU-AP's scores for a block of N nodes. Edges are indexed [parent, child]."""

    edus: Block
    inside: np.ndarray  # [words] logits
    classes: np.ndarray  # [N, classes] log-probabilities
    edges: np.ndarray  # [N, N] logits
    labels: np.ndarray  # [N, N, labels] log-probabilities


class _Unit(NamedTuple):
    words: range
    nodes: range  # the last one carries its links


class _Analysis(NamedTuple):
    """Of a block's units: indices into the scheme's types and stances, and (source, target, relation type)."""

    types: list[int]
    stances: list[int | None]
    links: list[tuple[int, int, int]]


def edu_graph(
    document: Document, blocks: Iterable[BlockScores], scheme: Scheme, decoding: str, spans: Sequence[range] | None
) -> Graph:
    """Decode a document's scores into its graph. Given `spans` are the components; no EDU may touch two."""
    components: list[Component] = []
    relations: list[Relation] = []
    for scores in blocks:
        if units := list(_appended_units(scores) if spans is None else _given_units(scores.edus, spans)):
            decoder = _Decoder(scores, units, scheme)
            analysis = decoder.as_in_the_paper() if decoding == "paper" else decoder.valid()
            relations += decoder.relations(analysis, len(components))
            components += decoder.components(analysis, len(components), document)
    return Graph(
        text=document.text, components=tuple(components), relations=tuple(relations), roles=scheme.roles or None
    )


def detected_edges(scores: BlockScores) -> Iterator[tuple[range, range | None]]:
    """The words of each component, with those of each parent that the edge detector gives it. None is ROOT."""
    units = list(_appended_units(scores))
    for child in units:
        for parent in [None, *units]:
            if parent != child and scores.edges[parent.nodes[-1] if parent else 0, child.nodes[-1]] >= 0:
                yield child.words, parent.words if parent else None


def _appended_units(scores: BlockScores) -> Iterator[_Unit]:
    """Runs of argumentative EDUs that Append joins, without their non-argumentative words at either end."""
    argumentative = scores.classes.argmax(axis=1) > 0
    runs: list[range] = []
    for node in np.flatnonzero(argumentative[1:]) + 1:
        appends = scores.edges[node, node - 1] >= 0 and scores.labels[node, node - 1].argmax() == APPEND
        runs.append(range(runs.pop().start if appends and runs and runs[-1].stop == node else node, node + 1))
    offset = scores.edus[0].start
    for nodes in runs:
        start, stop = scores.edus[nodes[0] - 1].start, scores.edus[nodes[-1] - 1].stop
        inside = np.flatnonzero(smoothed(scores.inside[start - offset : stop - offset] >= 0)).tolist()
        if inside:
            yield _Unit(range(start + inside[0], start + inside[-1] + 1), nodes)


def smoothed(inside: np.ndarray) -> np.ndarray:
    """A word between two neighbours that agree takes their label."""
    result = inside.copy()
    result[1:-1] = np.where(inside[:-2] == inside[2:], inside[2:], inside[1:-1])
    return result


def _given_units(edus: Block, spans: Sequence[range]) -> Iterator[_Unit]:
    starts = [edu.start for edu in edus]
    for span in spans:
        if edus[0].start < span.stop <= edus[-1].stop:
            first, last = np.searchsorted(starts, [span[0], span[-1]], side="right").tolist()
            yield _Unit(span, range(max(1, first), last + 1))


@dataclass
class _Decoder:
    scores: BlockScores
    units: list[_Unit]
    scheme: Scheme

    def __post_init__(self) -> None:
        """Keep the edges between units. Parent 0 is ROOT, and parent 1 + i is unit i."""
        last = [unit.nodes[-1] for unit in self.units]
        pairs = np.ix_([0, *last], last)
        self.edges, self.labels = self.scores.edges[pairs], self.scores.labels[pairs]
        self.edges[1 + np.arange(len(last)), np.arange(len(last))] = -np.inf
        self.types = np.array([self.scores.classes[unit.nodes, 1:].mean(axis=0) for unit in self.units])
        joint = log_sigmoid(self.edges)[:, :, None] + self.labels
        self.by_default, self.by_stance, self.by_relation = np.split(
            joint[:, :, DEFAULT:], [1, 1 + len(self.scheme.stances)], axis=2
        )

    def as_in_the_paper(self) -> _Analysis:
        """Only the edges that the detector finds. A premise may have no parent or several, and a claim no stance."""
        types = [self._majority_type(index) for index in range(len(self.units))]
        names = [self.scheme.component_types[index] for index in types]
        hangs = np.array([True, *(name not in [*self.scheme.stance_types, *self.scheme.links] for name in names)])
        stances = [
            self._stance(child, parents) if (parents := hangs & (self.edges[:, child] >= 0)).any() else None
            for child in range(len(types))
        ]
        found = [
            (source, target)
            for source, target in permutations(range(len(types)), 2)
            if self.edges[1 + target, source] >= 0 and self.scheme.may_link(names[source], names[target])
        ]
        found.sort(key=lambda link: -self.edges[1 + link[1], link[0]])
        return _Analysis(types, stances, [self._labelled(*link) for link in sorted(_acyclic(found, len(types)))])

    def valid(self) -> _Analysis:
        """The types and links that the scheme allows and that score best together."""
        size = len(self.units)
        stances = [self._stance(child, np.ones(1 + size, dtype=bool)) for child in range(size)]
        if self.scheme.structure == "graph":
            return self.as_in_the_paper()._replace(stances=stances)
        as_root = np.logaddexp.reduce(np.concatenate([self.by_default, self.by_stance], axis=2), axis=2).max(axis=0)
        as_child = np.logaddexp.reduce(self.by_relation[1:], axis=2).T
        candidates = np.where(np.eye(size, dtype=bool), -1, np.arange(size))
        forest = best_forest(self.types, np.column_stack([as_root, as_child]), candidates, self.scheme)
        links = [self._labelled(*link) for link in enumerate(forest.heads.tolist()) if link[1] != ROOT]
        return _Analysis(forest.types.tolist(), stances, links)

    def components(self, analysis: _Analysis, first_id: int, document: Document) -> Iterator[Component]:
        for index, unit in enumerate(self.units):
            name, stance = self.scheme.component_types[analysis.types[index]], analysis.stances[index]
            start, end = document.offsets(unit.words)
            yield Component(
                id=first_id + index,
                type=name,
                start=start,
                end=end,
                text=document.text[start:end],
                stance=self.scheme.stances[stance] if name in self.scheme.stance_types and stance is not None else None,
                score=as_score(self.types[index, analysis.types[index]]),
            )

    def relations(self, analysis: _Analysis, first_id: int) -> Iterator[Relation]:
        for source, target, label in analysis.links:
            yield Relation(
                source=first_id + source,
                target=first_id + target,
                type=self.scheme.relation_types[label],
                score=as_score(self.by_relation[1 + target, source, label]),
            )

    def _majority_type(self, unit: int) -> int:
        """A tie goes to the more probable type."""
        votes = self.scores.classes[self.units[unit].nodes, 1:].argmax(axis=1)
        return int(np.lexsort((self.types[unit], np.bincount(votes, minlength=self.types.shape[1])))[-1])

    def _stance(self, child: int, parents: np.ndarray) -> int | None:
        return int(self.by_stance[parents, child].max(axis=0).argmax()) if self.scheme.stances else None

    def _labelled(self, source: int, target: int) -> tuple[int, int, int]:
        return source, target, int(self.by_relation[1 + target, source].argmax())


def _acyclic(best_first: list[tuple[int, int]], size: int) -> Iterator[tuple[int, int]]:
    """Leave out each link that would close a cycle with better ones."""
    reaches = np.eye(size, dtype=bool)
    for source, target in best_first:
        if not reaches[target, source]:
            reaches |= np.outer(reaches[:, source], reaches[target])
            yield source, target


@dataclass(frozen=True)
class EduApPredictor:
    segmenter: SegmenterPredictor
    encode: WindowEncoder
    word_stage: Stage
    node_stage: Stage
    scheme: Scheme
    context: str
    decoding: str

    def __post_init__(self) -> None:
        if self.decoding not in DECODINGS:
            raise ValueError(f"there is no decoding {self.decoding!r}. Choose one of: {', '.join(DECODINGS)}.")

    language: str | None = None

    @english_only
    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document. Given `spans`, ranges of words for each, those are the components."""
        starts = self.segmenter.starts(documents)
        if spans is not None:
            starts = [own + list(_cuts_between(fixed, own)) for own, fixed in zip(starts, spans, strict=True)]
        blocks = [edu_blocks(*pair) for pair in zip(documents, starts, strict=True)]
        scores = self.scores(documents, blocks)
        given = [None] * len(documents) if spans is None else spans
        return [
            edu_graph(document, [next(scores) for _ in own_blocks], self.scheme, self.decoding, own_spans)
            for document, own_blocks, own_spans in zip(documents, blocks, given, strict=True)
        ]

    def scores(self, documents: Sequence[Document], blocks: Sequence[Sequence[Block]]) -> Iterator[BlockScores]:
        """Of each block of each document, in order."""
        inputs = edu_inputs(zip(documents, blocks, strict=True), self.context)
        words = run_stage(self.word_stage, self.encode(inputs.passages))
        flat = [block for own in blocks for block in own]
        for first in range(0, len(flat), _BLOCKS_AT_ONCE):
            some = slice(first, first + _BLOCKS_AT_ONCE)
            nodes = self.node_stage(word_vectors=words["vectors"], **inputs.padded(some))
            for row, (block, own_words) in enumerate(zip(flat[some], inputs.words[some], strict=True)):
                pairs = np.s_[row, : 1 + len(block), : 1 + len(block)]
                classes = nodes["classes"][pairs[:2]]
                yield BlockScores(
                    block, words["inside"][own_words], classes, nodes["edges"][pairs], nodes["labels"][pairs]
                )


def _cuts_between(spans: Sequence[range], starts: list[int]) -> Iterator[int]:
    """Further EDU starts, so that no EDU touches two spans."""
    for before, span in pairwise(spans):
        if bisect_right(starts, before[-1]) == bisect_right(starts, span.start):
            yield span.start
